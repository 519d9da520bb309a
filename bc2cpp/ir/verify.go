package ir

import (
	"fmt"
	"slices"
)

// Verify checks the invariants of a tidy function.
func Verify(f *Func) error {
	g := Analyse(f, true)
	index := make([]int, f.NumValues())
	for _, b := range f.Blocks {
		if err := verifyEdges(b); err != nil {
			return fmt.Errorf("%s: %w", b, err)
		}
		for i, v := range b.Values {
			index[v.ID] = i + 1
		}
	}
	// Closures are addresses in the frame, which the generic copy may have filled in.
	available := func(v *Value, b *Block, before int) bool {
		switch {
		case v.Op == Const:
			return true
		case v.Block == nil || v.Block.Func != f || index[v.ID] == 0:
			return false
		case v.Block == b:
			return index[v.ID] <= before
		}
		return v.IsClosure() || g.Dominates(v.Block, b)
	}
	for _, b := range f.Blocks {
		phis := len(b.Phis())
		for i, v := range b.Values {
			if v.Block != b || v.Op == Copy || v.Op == Phi && (i >= phis || len(v.Args) != len(b.Preds)) {
				return fmt.Errorf("%s: malformed: %s", b, v.Definition())
			}
			for j, arg := range v.Args {
				at, before := b, i
				if v.Op == Phi {
					at, before = b.Preds[j], len(b.Preds[j].Values)
				}
				if !available(arg, at, before) || arg.Rep == Void || !accepts(v, arg) {
					return fmt.Errorf("%s: bad operand %s in %s", b, arg, v.Definition())
				}
			}
			if v.Exit != nil && !available(v.Exit, b, i) {
				return fmt.Errorf("%s: bad exit in %s", b, v.Definition())
			}
		}
		if b.Control != nil && !available(b.Control, b, len(b.Values)) {
			return fmt.Errorf("%s: bad control %s", b, b.Control)
		}
	}
	return nil
}

// accepts reports whether the operand is held as the operation needs.
func accepts(v, arg *Value) bool {
	switch {
	case v.Op >= IntAdd && v.Op <= ExactFloat:
		return arg.Rep == Int
	case v.Op == WordOp:
		return arg.Rep == Int || arg.Rep == Word
	case v.Op >= FloatAdd && v.Op <= FloatToInt:
		return arg.Rep == Float
	case v.Op == Not || v.Op == Check || v.Op == Confirm:
		return arg.Rep == Bool
	case v.Op == Phi && v.Rep != Tagged:
		return arg.Rep == v.Rep
	}
	return true
}

func verifyEdges(b *Block) error {
	want := map[BlockKind]int{Goto: 1, If: 2, Try: 2, Entries: len(b.Succs)}[b.Kind]
	if len(b.Succs) != want {
		return fmt.Errorf("%s with %d successors", blockKinds[b.Kind], len(b.Succs))
	}
	if b.Kind == If && (b.Control.Rep != Bool || b.Succs[0] == b.Succs[1]) {
		return fmt.Errorf("malformed branch on %s", b.Control)
	}
	for _, succ := range b.Succs {
		if !slices.Contains(succ.Preds, b) {
			return fmt.Errorf("not a predecessor of its successor %s", succ)
		}
	}
	for _, pred := range b.Preds {
		if !slices.Contains(pred.Succs, b) {
			return fmt.Errorf("not a successor of its predecessor %s", pred)
		}
	}
	return nil
}
