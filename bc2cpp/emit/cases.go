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

// jumpTable goes straight to the one of a row of comparisons that will succeed, or to the last.
func (p *printer) jumpTable(first *ir.Block) {
	x, constant := comparison(first)
	if x == nil || p.generic || p.tabled[first] {
		return
	}
	var tests []*ir.Block
	var constants []*ir.Value
	for b := first.Succs[1]; len(b.Preds) == 1 && len(b.Values) == 1 && b.Values[0] == b.Control && p.uses[b.Control.ID] == 1; b = b.Succs[1] {
		other, next := comparison(b)
		if other != x || next.IsSymbol() != constant.IsSymbol() || next == constant || slices.Contains(constants, next) {
			break
		}
		tests, constants = append(tests, b), append(constants, next)
	}
	if len(tests)+1 < map[bool]int{false: minIntegerCases, true: minSymbolCases}[constant.IsSymbol()] {
		return
	}
	constants = append([]*ir.Value{constant}, constants...)
	subject, labels := p.native(x), ir.Map(constants, p.native)
	if constant.IsSymbol() {
		names := ir.Map(constants, func(v *ir.Value) string { return p.symbolAddress(string(v.Aux.(ir.Symbol))) })
		list := p.static("const Value* const", "[] = {"+strings.Join(append(names, "nullptr"), ", ")+"}")
		subject = fmt.Sprintf("case_of(%s, %s, %s)", own(p.static("SymbolCases", "")), list, p.tagged(x))
		for i := range labels {
			labels[i] = fmt.Sprint(i)
		}
	}
	p.line("switch (%s) {", subject)
	p.line("  case %s: break;", labels[0])
	for i, b := range tests {
		p.line("  case %s: goto b%d;", labels[i+1], b.ID)
		p.tabled[b] = true
	}
	p.line("  default: goto b%d;\n  }", tests[len(tests)-1].ID)
}
