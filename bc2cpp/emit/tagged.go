package emit

import (
	"fmt"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// An Int can be spelled natively or tagged. The tagged spellings here work on tagged operands where those are at
// hand, and the C++ compiler drops whichever form goes unused.

func isFixnum(v *ir.Value) bool {
	return v.Rep == ir.Int && (v.TagAtHand() || v.Min >= ir.MinFixnum && v.Max <= ir.MaxFixnum)
}

// onTagged are right in their low bits even where a part of a formula overflows.
var onTagged = map[ir.Op]string{
	ir.IntAdd: "(%s + %s - 1)", ir.IntSub: "(%s - %s + 1)", ir.IntAnd: "(%s & %s)", ir.IntOr: "(%s | %s)", ir.IntXor: "(%s ^ %s ^ 1)",
}

const maxFormula = 3

// isTaggedFormula reports whether an Int can be worked out from tagged words with no shifts.
func isTaggedFormula(v *ir.Value, depth int) bool {
	return v.TagAtHand() || depth < maxFormula && onTagged[v.Op] != "" && (v.Unchecked || !v.Has(ir.Fails)) &&
		isTaggedFormula(v.Args[0], depth+1) && isTaggedFormula(v.Args[1], depth+1)
}

// tagIsKept reports whether an Int's tagged form costs no more than its native one.
func tagIsKept(v *ir.Value) bool { return isFixnum(v) && isTaggedFormula(v, 0) }

func (p *printer) taggedFormula(v *ir.Value) string {
	if v.TagAtHand() {
		return p.tagged(v)
	}
	return fmt.Sprintf(onTagged[v.Op], p.taggedFormula(v.Args[0]), p.taggedFormula(v.Args[1]))
}

// tagged spells a value as a tagged word.
func (p *printer) tagged(v *ir.Value) string {
	switch {
	case p.repOf(v) == ir.Tagged && v.Op != ir.Const, v.Op == ir.Fit, v.HeldTagged:
		return p.variable(v)
	case v.Rep == ir.Tagged:
		return p.native(v)
	case v.Op == ir.UnboxInt || v.Op == ir.UnboxFloat || v.Op == ir.UnboxWord:
		return p.tagged(v.Args[0])
	case v.Rep == ir.Word:
		return "box_word(" + p.native(v) + ")"
	case v.Op != ir.Const && tagIsKept(v):
		return p.taggedFormula(v)
	case isFixnum(v):
		return "fixnum(" + p.native(v) + ")"
	case (v.Op == ir.IntAdd || v.Op == ir.IntSub) && tagIsKept(v.Args[0]) && v.Args[1].Op == ir.Const && isFixnum(v.Args[1]):
		return p.expand(map[ir.Op]string{ir.IntAdd: "add_to_fixnum($0, #1)", ir.IntSub: "add_to_fixnum($0, -#1)"}[v.Op], v)
	}
	return "box(" + p.native(v) + ")"
}

// fit spells the condition of a Fit, whose variable holds the tagged form.
func (p *printer) fit(v *ir.Value) string {
	x := v.Args[0]
	if function := map[ir.Op]string{ir.IntAdd: "add_fixnums", ir.IntSub: "subtract_fixnums"}[x.Op]; function != "" && tagIsKept(x.Args[0]) && tagIsKept(x.Args[1]) {
		return p.expand(function+"($0, $1, ", x) + p.variable(v) + ")"
	}
	return p.expand("tag(#0, $R)", v)
}

// immediate reports whether a value is certain not to need a write barrier.
func immediate(v *ir.Value) bool {
	return isFixnum(v) || v.Rep == ir.Bool || v.Op == ir.Const && v.Rep == ir.Tagged
}
