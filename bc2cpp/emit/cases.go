package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// The least number of comparisons that a jump table saves time on.
const minIntegerCases, minSymbolCases = 4, 6

// comparison returns what a block's branch compares, if that is a value and a constant Integer or Symbol.
func comparison(b *ir.Block) (x, constant *ir.Value) {
	if b.Kind != ir.If || b.Control.Op != ir.IntEq && b.Control.Op != ir.Same {
		return nil, nil
	}
	if x, constant = b.Control.Args[0], b.Control.Args[1]; x.Op == ir.Const {
		x, constant = constant, x
	}
	if _, integer := constant.IntConst(); integer && b.Control.Op == ir.IntEq || constant.IsSymbol() {
		return x, constant
	}
	return nil, nil
}

// jumpTable prints a row of comparisons as a switch, and reports whether the block starts one.
func (p *printer) jumpTable(first *ir.Block) bool {
	x, constant := comparison(first)
	if x == nil || p.generic {
		return false
	}
	tests, constants := []*ir.Block{first}, []*ir.Value{constant}
	for b := first.Succs[1]; len(b.Preds) == 1 && len(b.Values) == 1 && b.Values[0] == b.Control && p.uses[b.Control.ID] == 1; b = b.Succs[1] {
		other, next := comparison(b)
		if other != x || next.IsSymbol() != constant.IsSymbol() || slices.Contains(constants, next) {
			break
		}
		tests, constants = append(tests, b), append(constants, next)
	}
	if len(tests) < map[bool]int{false: minIntegerCases, true: minSymbolCases}[constant.IsSymbol()] {
		return false
	}
	last := tests[len(tests)-1]
	subject, labels, otherwise := p.native(x), ir.Map(constants, p.native), "default"
	if constant.IsSymbol() {
		names := ir.Map(constants, func(v *ir.Value) string { return p.symbolAddress(string(v.Aux.(ir.Symbol))) })
		list := p.static("const Value* const", "[] = {"+strings.Join(append(names, "nullptr"), ", ")+"}")
		subject = fmt.Sprintf("case_of(%s, %s, %s)", own(p.static(fmt.Sprintf("SymbolCases<%d>", len(names)), "")), list, p.tagged(x))
		for i := range labels {
			labels[i] = fmt.Sprint(i)
		}
		otherwise = fmt.Sprintf("default: __builtin_unreachable(); case %d", len(labels))
	}
	p.line("switch (%s) {", subject)
	for i, b := range tests {
		p.line("  case %s: %s", labels[i], p.edge(b, b.Succs[0]))
		p.tabled[b] = true
	}
	p.line("  %s: %s\n  }", otherwise, p.edge(last, last.Succs[1]))
	return true
}
