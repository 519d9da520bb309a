package emit

import (
	"fmt"
	"math"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// conditions are what must hold for an operation not to take its side exit.
var conditions = map[ir.Op]string{
	ir.Check: "#0", ir.CheckUnfrozen: "!is_frozen($0)",
	ir.UnboxInt: "unbox($0, $R)", ir.UnboxFloat: "unbox($0, $R)", ir.NumberToFloat: "number_to_float($0, $R)",
	ir.IntAdd: "!__builtin_add_overflow(#0, #1, &$R)", ir.IntSub: "!__builtin_sub_overflow(#0, #1, &$R)",
	ir.IntMul: "!__builtin_mul_overflow(#0, #1, &$R)", ir.IntDiv: "divide(#0, #1, $R)", ir.IntMod: "modulo(#0, #1, $R)",
	ir.IntShl: "shift_left(#0, #1, $R)", ir.IntShr: "shift_right(#0, #1, $R)", ir.IntAbs: "absolute(#0, $R)",
	ir.IntPow: "power(#0, #1, $R)", ir.ExactFloat: "exact_float(#0, $R)", ir.FloatToInt: "truncate(#0, $R)",
	ir.BoxFloat: "box_number(#0, $R)", ir.UnboxWord: "unbox_word($0, $R)",
	ir.ProductMod: "#3 > 0 && ($R = product_modulo(#0, #1, #2, #3), true)",
}

func (p *printer) condition(v *ir.Value) string {
	switch v.Op {
	case ir.CheckKind:
		return p.expand("is_kind<Kind::k"+ir.Kind(v.Int).String()+">($0)", v)
	case ir.Fit:
		return p.fit(v)
	case ir.UnboxWord:
		if v.Args[0].Rep == ir.Int {
			return p.expand("($R = #0, #0 >= 0)", v)
		}
		return p.expand(conditions[v.Op], v)
	case ir.CheckWorld, ir.CheckClass:
		guard := v.Aux.(*ir.Guard)
		if len(v.Args) == 0 {
			return "holds(" + own(p.guard(guard)) + ")"
		}
		if guard.Settled {
			return p.expand(fmt.Sprintf("(RB_LIKELY(%s) && RB_LIKELY(is_settled<%t>($0))) || judge_settled(%s, $0, %[2]t)", p.hasPassed(guard), guard.Unfrozen, own(p.guard(guard))), v)
		}
		return p.expand(fmt.Sprintf("RB_LIKELY(%s) || judge(%s, $0)", p.hasPassed(guard), own(p.guard(guard))), v)
	default:
		return p.expand(conditions[v.Op], v)
	}
}

// hasPassed is a template for the quick half of a guard's test.
func (p *printer) hasPassed(guard *ir.Guard) string {
	name := p.guard(guard)
	if guard.Polymorphic {
		name = p.verdicts[guard]
	}
	return "has_passed(" + own(name) + ", $0)"
}

func (p *printer) choose(v *ir.Value) string {
	template, guards := "!is_heap($0) ? -1", v.Aux.(*ir.Choice).Guards
	for i, guard := range guards {
		test := p.hasPassed(guard)
		if i == len(guards)-1 {
			test = "RB_LIKELY(" + test + ")"
		}
		template += fmt.Sprintf(" : %s ? %d", test, i)
	}
	addresses := ir.Map(guards, func(guard *ir.Guard) string { return "&" + own(p.guard(guard)) })
	return p.expand(template+" : choose($0, {"+strings.Join(addresses, ", ")+"})", v)
}

// confirm asserts what has been proven of a value.
func (p *printer) confirm(v *ir.Value) {
	if promise, ok := v.Aux.(ir.Promise); ok && v.Op == ir.LoadSlot {
		p.line("confirm(%s, keeps(%d, %s));", p.here(), promise.Byte(), p.variable(v))
	}
	if template := conditions[v.Op]; template != "" && v.Unchecked {
		p.line("confirm(%s, %s);", p.here(), p.expand(template, v))
	}
	if v.Rep == ir.Int && v.Min <= v.Max && (v.Min > math.MinInt64 || v.Max < math.MaxInt64) {
		p.line("confirm_range(%s, %s, %s, %s);", p.here(), p.native(v), integer(v.Min), integer(v.Max))
	}
}
