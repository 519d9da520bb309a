package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// boxFloats has typed code leave a NaN to the generic copy instead of boxing it. A NaN equals no other object,
// so `[x].include?(x)` would show that it had been boxed twice. Typed code does not unbox one either.
func boxFloats(fn *function) {
	boxed := func(x *ir.Value, b *ir.Block, at int) *ir.Value {
		if x.Rep != ir.Float || x.Op == ir.Const || x.Op == ir.UnboxFloat {
			return x
		}
		box := fn.f.NewValue(ir.BoxFloat, x.Pos, x)
		box.Block, box.Hint = b, fn.Narrowed(x, fn.Classes(fn.TypeOf(x)))
		b.Values = slices.Insert(b.Values, at, box)
		return box
	}
	for _, b := range fn.f.Blocks {
		for _, v := range slices.Clone(b.Values) {
			if v.Op == ir.Point || v.Op >= ir.FloatAdd && v.Op <= ir.FloatToInt || v.Op == ir.Phi && v.Rep == ir.Float || v.Op == ir.NoteSet {
				continue
			}
			for i, x := range v.Args {
				switch {
				case x.Rep != ir.Float:
				case v.Op == ir.Phi:
					v.Args[i] = boxed(x, b.Preds[i], len(b.Preds[i].Values))
				default:
					// The box goes before all the parts of a store, so that its exit repeats none.
					at := slices.Index(b.Values, v)
					for at > 0 && (b.Values[at-1].Op == ir.NoteSet || b.Values[at-1].Op == ir.NoteStore) {
						at--
					}
					v.Args[i] = boxed(x, b, at)
				}
			}
		}
	}
}
