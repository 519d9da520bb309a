package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// hoist moves out of a loop the guards that every iteration makes on values that it does not change, and
// the reads that they need. A guard that fails early only sends the loop to the generic copy. A read moves
// only after all the guards before it on the same operands have, since those are what make it safe.
func hoist(fn *function) {
	graph := ir.Analyse(fn.f, false)
	for _, loop := range slices.Backward(graph.Loops) {
		preheader := fn.preheaderOf(loop)
		if preheader == nil {
			continue
		}
		var writers []*ir.Value
		for _, b := range loop.Blocks {
			for _, v := range b.Values {
				if v.Has(ir.Writes) {
					writers = append(writers, v)
				}
			}
		}
		held := map[*ir.Value]bool{} // operands of a guard that stays
		for _, b := range loop.Blocks {
			always := !slices.ContainsFunc(loop.Latches, func(latch *ir.Block) bool { return !graph.Dominates(b, latch) })
			b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
				e, movable := expressionOf(v)
				movable = movable && always && (!v.Unchecked || v.Rep != ir.Void) && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool {
					return arg.Block != nil && graph.Contains(loop, arg.Block) || held[arg]
				}) && (!v.Has(ir.Reads) || !slices.ContainsFunc(writers, func(w *ir.Value) bool { return clobbers(w, e) }))
				if movable {
					if guard := fn.regions[preheader]; guard != nil && v.Has(ir.Reads) {
						preheader.Add(ir.Assume, nil).With(guard)
					}
					if preheader.Append(v); v.Op == ir.UnboxInt {
						v.Unchecked = holdsFixnum(v.Args[0]) // The test of its arm may stay behind.
					}
				} else if v.Op == ir.CheckKind || v.Op == ir.CheckClass {
					held[v.Args[0]] = true
				} else if v.Op == ir.Check && len(v.Args[0].Args) > 0 {
					held[v.Args[0].Args[0]] = true
				}
				return movable
			})
		}
	}
}

// preheaderOf returns the one block that leads into a loop and nowhere else, if the loop's world guard holds there.
func (fn *function) preheaderOf(loop *ir.Loop) *ir.Block {
	preheader := loop.Header.Preds[0]
	if len(loop.Header.Preds) != len(loop.Latches)+1 || preheader.Kind != ir.Goto || fn.regions[preheader] != fn.regions[loop.Header] {
		return nil
	}
	return preheader
}
