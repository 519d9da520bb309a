package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// keepTags spares Integers a trip out of their tagged form and back. A phi of values that are all at hand as
// tagged words joins those words, and whatever needs a tagged word takes one that has been made already.
func keepTags(fn *function) {
	graph := ir.Analyse(fn.f, false)
	fitted := map[*ir.Value][]*ir.Value{}
	var phis []*ir.Value
	fn.f.Each(func(v *ir.Value) {
		if v.Op == ir.Fit {
			fitted[v.Args[0]] = append(fitted[v.Args[0]], v)
		} else if v.Op == ir.Phi && v.Rep == ir.Int {
			phis = append(phis, v)
		}
	})
	latest := func(x *ir.Value, at *ir.Block, before func(*ir.Value) bool) *ir.Value {
		for _, fit := range fitted[x] {
			if graph.Dominates(fit.Block, at) && (fit.Block != at || before(fit)) {
				return fit
			}
		}
		return x
	}
	always := func(*ir.Value) bool { return true }
	passed := map[*ir.Value]bool{}
	for _, b := range fn.f.Blocks {
		for _, v := range b.Values {
			for i, x := range v.Args {
				if v.Op == ir.Phi {
					v.Args[i] = latest(x, b.Preds[i], always)
				} else {
					v.Args[i] = latest(x, b, func(fit *ir.Value) bool { return passed[fit] })
				}
			}
			passed[v] = v.Op == ir.Fit
		}
		if b.Control != nil {
			b.Control = latest(b.Control, b, always)
		}
	}
	for _, phi := range phis {
		phi.HeldTagged = slices.ContainsFunc(phi.Args, func(x *ir.Value) bool { return x.Op != ir.Const })
	}
	for changed := true; changed; {
		changed = false
		for _, phi := range phis {
			if phi.HeldTagged && slices.ContainsFunc(phi.Args, func(x *ir.Value) bool { return !x.TagAtHand() }) {
				phi.HeldTagged, changed = false, true
			}
		}
	}
}
