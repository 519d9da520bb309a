package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// attachExits gives each guard the earliest Point that nothing has been written since. The generic copy
// repeats what lies between, so few Points remain, and what is computed between two need not outlive them.
func attachExits(fn *function) {
	if !fn.speculating {
		fn.f.Sweep(false)
		return
	}
	leaving := map[*ir.Block]*ir.Value{}
	allocatedAt := map[*ir.Value]*ir.Value{}
	for _, b := range fn.f.Blocks {
		var current *ir.Value
		if len(b.Preds) > 0 && !slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return leaving[pred] != leaving[b.Preds[0]] }) {
			current = leaving[b.Preds[0]]
		}
		for _, v := range b.Values {
			if v.Has(ir.Fails | ir.Checks) {
				if v.Exit = current; current == nil {
					panic("no exit for " + v.Definition())
				}
			}
			switch {
			case v.Op == ir.Point && v.Int == 0 && current == nil:
				current = v
			case v.Op == ir.NewObject:
				allocatedAt[v] = current
			case fillsSlot(v) && allocatedAt[v.Args[0]] == current:
				// Repeating this fills in another new object.
			case v.Has(ir.Writes) && v.Op != ir.Point:
				current = nil
			}
		}
		leaving[b] = current
	}
	fn.f.Sweep(false)
}

func fillsSlot(v *ir.Value) bool {
	return v.Op == ir.StoreSlot || v.Op == ir.NoteSet || v.Op == ir.NoteStore
}

// dropObjects deletes the objects that are only ever stored into, their reads having been forwarded.
func dropObjects(fn *function) {
	for dropped := true; dropped; {
		dropped = false
		uses := fn.f.Uses()
		var stores []*ir.Value
		fn.f.Each(func(v *ir.Value) {
			if fillsSlot(v) && v.Args[0].Op == ir.NewObject {
				uses[v.Args[0].ID]--
				stores = append(stores, v)
			}
		})
		for _, store := range stores {
			if uses[store.Args[0].ID] == 0 {
				store.Remove()
				dropped = true
			}
		}
		fn.f.Tidy()
		fn.f.Sweep(false)
	}
}

// pruneGeneric has the generic copy always make its calls, and drops it if nothing leads there.
func pruneGeneric(fn *function) {
	fn.f.Fuse()
	if fn.Generic == nil {
		return
	}
	for _, b := range fn.Generic.Blocks {
		if b.Kind == ir.If && (b.Control.Op == ir.Inlined || b.Control.Op == ir.Selects) {
			b.Take(1)
		}
	}
	for edge, landing := range fn.Reentry {
		if !slices.Contains(fn.f.Blocks, landing) || !slices.Contains(fn.f.Blocks[0].Succs, landing) {
			delete(fn.Reentry, edge)
		}
	}
	if !slices.ContainsFunc(fn.f.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.Point })
	}) && len(fn.Reentry) == 0 {
		fn.Generic = nil
	}
}
