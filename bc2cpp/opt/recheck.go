package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// recheck checks each region's world guard where the region starts and after each call, which is the only
// way that a definition can change. It leaves out the checks that nothing relies on before the next.
func recheck(fn *function) {
	needed := make([]bool, fn.f.NumBlocks())
	scan := func(b *ir.Block, afterCall func(index int)) bool {
		need := slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool {
			return needed[succ.ID] && fn.regions[succ] == fn.regions[b] && !slices.Contains(fn.entries, succ)
		})
		for i, v := range slices.Backward(b.Values) {
			if v.Has(ir.Calls) || v.Op == ir.SetIvar && fn.settling {
				if need {
					afterCall(i)
				}
				need = false
			}
			need = need || v.Op == ir.Assume
		}
		return need
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(fn.f.Blocks) {
			if !needed[b.ID] && scan(b, func(int) {}) {
				needed[b.ID], changed = true, true
			}
		}
	}
	for _, b := range fn.f.Blocks {
		guard := fn.regions[b]
		// A check goes after the next Point, so that its exit does not repeat the call.
		insert := func(from int) {
			at := from + slices.IndexFunc(b.Values[from:], func(v *ir.Value) bool { return v.Op == ir.Point }) + 1
			b.Values = slices.Insert(b.Values, at, fn.worldCheck(b, guard)...)
		}
		scan(b, insert)
		if needed[b.ID] && slices.Contains(fn.entries, b) {
			insert(0)
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Assume })
	}
}

func (fn *function) worldCheck(b *ir.Block, guard *ir.Guard) []*ir.Value {
	check := fn.f.NewValue(ir.CheckWorld, nil).With(guard)
	checks := []*ir.Value{check}
	if slices.ContainsFunc(guard.Assumptions, func(a *ir.Assumption) bool { return a.Claim == ir.Passes }) {
		check.Args = []*ir.Value{fn.self}
		if method := fn.MethodOf(fn.Body); fn.Body.Kind != ir.MethodBody || !fn.Body.Once || method == nil || !method.Owner.OnHeap() {
			checks = slices.Insert(checks, 0, fn.f.NewValue(ir.CheckKind, nil, fn.self).At(int(ir.HeapKind)))
		}
	}
	for _, v := range checks {
		v.Block = b
	}
	return checks
}
