package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// genericFunction prints the part of the generic copy that its points lead to.
func (u *unit) genericFunction() string {
	starts := u.reachGeneric()
	pieces := u.cutIntoPieces(starts)
	opening := func(name string) string {
		return fmt.Sprintf("RB_COLD RB_NOINLINE static Value %s(Frame& frame) {\n  auto& s = static_cast<%s_frame&>(frame);\n", name, u.name)
	}
	name, check := u.name+"_generic", "  check_stack(s.link.up);\n"
	if len(pieces) == 1 {
		return u.piece(0, pieces[0], starts).text(opening(name) + check)
	}
	var text strings.Builder
	for i, blocks := range pieces {
		text.WriteString(u.piece(i, blocks, starts).text(opening(fmt.Sprint(name, i))))
	}
	byPoint := ir.Map(u.points.items, func(at place) string { return fmt.Sprint(name, u.pieces[at.block]) })
	fmt.Fprintf(&text, "%s%s  static constexpr Copy pieces[] = {nullptr, %s};\n  return run_pieces(s, pieces);\n}\n", opening(name), check, strings.Join(byPoint, ", "))
	return text.String()
}

// reachGeneric returns the index from which each block can run.
func (u *unit) reachGeneric() map[*ir.Block]int {
	starts := map[*ir.Block]int{}
	for work := slices.Clone(u.points.items); len(work) > 0; work = work[1:] {
		at := work[0]
		start, reached := starts[at.block]
		if !reached || at.index < start {
			starts[at.block] = at.index
		}
		for _, succ := range at.block.Succs {
			if !reached {
				work = append(work, place{succ, 0})
			}
		}
	}
	return starts
}

// cutIntoPieces groups the blocks, and gives a point to each edge and a slot to each value that leaves its
// group. A copy that typed code exits to stays whole, because its points rebuild closures.
func (u *unit) cutIntoPieces(starts map[*ir.Block]int) [][]*ir.Block {
	pieces, size := [][]*ir.Block{nil}, 0
	u.pieces = map[*ir.Block]int{}
	for _, b := range u.Generic.Blocks {
		if _, reached := starts[b]; !reached {
			continue
		}
		if size > ir.PieceSize && u.Origin == nil {
			pieces, size = append(pieces, nil), 0
		}
		last := len(pieces) - 1
		pieces[last], u.pieces[b], size = append(pieces[last], b), last, size+len(b.Values)+1
	}
	// A piece may be left and entered again, so what it does not use in the block that defines it is kept too.
	share := func(v *ir.Value, user *ir.Block) {
		if v != nil && v.Block != nil && v.Block != user && !v.IsClosure() {
			u.slot(v)
		}
	}
	for _, b := range slices.Concat(pieces...) {
		if len(pieces) == 1 {
			break
		}
		share(b.Control, b)
		for _, v := range b.Values[len(b.Phis()):] {
			for _, arg := range v.Args {
				share(arg, b)
			}
		}
		for _, succ := range b.Succs {
			for _, phi := range succ.Phis() {
				u.slot(phi)
				share(phi.Args[slices.Index(succ.Preds, b)], b)
			}
			if u.pieces[succ] != u.pieces[b] {
				u.point(&ir.Resume{Block: succ, Index: len(succ.Phis())})
			}
		}
	}
	return pieces
}

func (u *unit) piece(number int, blocks []*ir.Block, starts map[*ir.Block]int) *printer {
	p := u.newPrinter(u.Generic)
	p.line("switch (s.point) {")
	for i, at := range u.points.items {
		if u.pieces[at.block] != number {
			continue
		}
		p.line("case %d:", i+1)
		for _, closure := range inDependencyOrder(u.resumes[at].Closures) {
			p.line("  %s;", p.build(closure))
		}
		p.line("  goto p%d;", i+1)
	}
	p.line("default: __builtin_unreachable();\n  }")
	for _, b := range blocks {
		p.block(b, starts[b])
	}
	return p
}

// inDependencyOrder puts each closure after those that it refers to.
func inDependencyOrder(closures []*ir.Value) []*ir.Value {
	var ordered []*ir.Value
	var add func(*ir.Value)
	add = func(v *ir.Value) {
		if slices.Contains(closures, v) && !slices.Contains(ordered, v) {
			for _, arg := range v.Args {
				add(arg)
			}
			ordered = append(ordered, v)
		}
	}
	for _, v := range closures {
		add(v)
	}
	return ordered
}
