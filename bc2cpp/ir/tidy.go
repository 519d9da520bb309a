package ir

import "slices"

// Tidy drops unreachable blocks, replaced values and phis of one value, and orders the blocks.
func (f *Func) Tidy() {
	f.Order()
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				if only := soleInput(phi); only != nil {
					phi.ReplaceWith(only)
					changed = true
				}
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.Op == Copy })
		for _, v := range b.Values {
			v.ResolveArgs()
		}
		if b.Control != nil {
			b.Control = b.Control.Resolve()
		}
	}
}

func soleInput(phi *Value) *Value {
	phi.ResolveArgs()
	var only *Value
	for _, arg := range phi.Args {
		if arg != phi && arg != only {
			if only != nil {
				return nil
			}
			only = arg
		}
	}
	return only
}

// Order drops unreachable blocks and puts the rest in reverse postorder.
func (f *Func) Order() {
	reached := make([]bool, f.blocks)
	var order []*Block
	var visit func(*Block)
	visit = func(b *Block) {
		reached[b.ID] = true
		for _, succ := range slices.Backward(b.Succs) {
			if !reached[succ.ID] {
				visit(succ)
			}
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	for _, b := range f.Blocks {
		for !reached[b.ID] && len(b.Succs) > 0 {
			b.RemoveEdge(0)
		}
	}
	slices.Reverse(order)
	f.Blocks = order
}

// Fuse joins each block to its predecessor where control always passes from the one to the other.
func (f *Func) Fuse() {
	for _, b := range f.Blocks {
		for b.Kind == Goto && len(b.Succs) == 1 {
			next := b.Succs[0]
			if len(next.Preds) != 1 || next.Handler != b.Handler || next.Ensured != b.Ensured || len(next.Phis()) > 0 {
				break
			}
			for _, v := range next.Values {
				b.Append(v)
			}
			b.Kind, b.Control, b.Succs, b.Pos = next.Kind, next.Control, next.Succs, next.Pos
			for _, succ := range b.Succs {
				succ.Preds[slices.Index(succ.Preds, next)] = b
			}
			next.Kind, next.Succs, next.Preds = Unreachable, nil, nil
		}
	}
	f.Order()
}

// Sweep deletes the values that nothing observable depends on. Points stay only while keepPoints is set,
// or for the guards that exit through them; so do the checks that cannot fail, which `reuse` learns from.
func (f *Func) Sweep(keepPoints bool) {
	live := make([]bool, f.values)
	var work []*Value
	mark := func(v *Value) {
		if v != nil && !live[v.ID] {
			live[v.ID] = true
			work = append(work, v)
		}
	}
	for _, b := range f.Blocks {
		mark(b.Control)
		for _, v := range b.Values {
			if v.Has(Writes|Checks) || v.Op == Assume || v.Op == Hold || v.Op == Confirm || (v.Op == Point || v.Op == CheckClass || v.Op == CheckKind) && keepPoints || v.Op == NewEnv && v.Int != 0 {
				mark(v)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		mark(v.Exit)
		for _, arg := range v.Args {
			mark(arg)
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return !live[v.ID] })
	}
}

// Lift turns the loads and stores of variables into SSA values, with phis where they are needed.
// variable names what a value reads or writes, or returns nil to leave it alone. A store's value is its
// last argument; with keep it stays in place. A variable that nothing has stored reads as nil.
func (f *Func) Lift(variable func(*Value) (key any, store, keep bool)) {
	type place struct {
		block *Block
		key   any
	}
	atEnd, atStart := map[place]*Value{}, map[place]*Value{}
	type exposed struct {
		load *Value
		key  any
	}
	var loads []exposed
	f.Each(func(v *Value) {
		key, store, keep := variable(v)
		switch at := (place{v.Block, key}); {
		case key == nil:
		case store:
			atEnd[at] = v.Args[len(v.Args)-1]
			if !keep {
				v.Remove()
			}
		case atEnd[at] != nil:
			v.ReplaceWith(atEnd[at])
		default:
			loads = append(loads, exposed{v, key})
		}
	})
	var entering func(place, any) *Value
	leaving := func(at place, hint any) *Value {
		if v := atEnd[at]; v != nil {
			return v
		}
		return entering(at, hint)
	}
	entering = func(at place, hint any) *Value {
		if v := atStart[at]; v != nil {
			return v
		}
		switch preds := at.block.Preds; len(preds) {
		case 0:
			return f.Nil()
		case 1:
			atStart[at] = leaving(place{preds[0], at.key}, hint)
		default:
			phi := at.block.NewPhi()
			phi.Hint, atStart[at] = hint, phi
			phi.Args = Map(preds, func(pred *Block) *Value { return leaving(place{pred, at.key}, hint) })
		}
		return atStart[at]
	}
	for _, e := range loads {
		e.load.ReplaceWith(entering(place{e.load.Block, e.key}, e.load.Hint))
	}
	f.Tidy()
}
