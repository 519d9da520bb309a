package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// liveness says which of the generic copy's values, and which variables of its own environments, are
// needed at each place. A value's number is its ID, and variables are numbered after the values.
type liveness struct {
	f      *ir.Func
	values []*ir.Value
	slots  []ir.Slot
	number map[ir.Slot]int
	in     []ir.Set // by block, after its phis
}

func newLiveness(f *ir.Func) *liveness {
	l := &liveness{f: f, values: make([]*ir.Value, f.NumValues()), number: map[ir.Slot]int{}, in: make([]ir.Set, f.NumBlocks())}
	f.Each(func(v *ir.Value) {
		l.values[v.ID] = v
		if v.Op == ir.NewEnv {
			for _, variable := range v.Aux.(*ir.Env).Vars {
				slot := ir.Slot{Env: v, Var: variable}
				l.number[slot], l.slots = len(l.values)+len(l.slots), append(l.slots, slot)
			}
		}
	})
	for _, b := range f.Blocks {
		l.in[b.ID] = l.newSet()
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.Blocks) {
			changed = l.in[b.ID].Merge(l.walk(b, func(int, ir.Set) {})) || changed
		}
	}
	return l
}

func (l *liveness) newSet() ir.Set { return ir.NewSet(len(l.values) + len(l.slots)) }

func slotOf(v *ir.Value) (ir.Slot, bool) {
	if v.Op != ir.Load && v.Op != ir.Store || v.Args[0].Op != ir.NewEnv {
		return ir.Slot{}, false
	}
	return ir.Slot{Env: v.Args[0], Var: v.Aux.(*ir.Variable)}, true
}

// walk goes backward through a block as far as its phis, showing what is live before each index.
func (l *liveness) walk(b *ir.Block, visit func(index int, live ir.Set)) ir.Set {
	live := l.newSet()
	for _, succ := range b.Succs {
		entering, phis := slices.Clone(l.in[succ.ID]), succ.Phis()
		for _, phi := range phis {
			entering.Delete(phi.ID)
		}
		for _, phi := range phis {
			l.use(entering, phi.Args[slices.Index(succ.Preds, b)])
		}
		live.Merge(entering)
	}
	if b.Control != nil {
		l.use(live, b.Control)
	}
	for i := len(b.Values); ; i-- {
		visit(i, live)
		if i == 0 || b.Values[i-1].Op == ir.Phi {
			return live
		}
		v := b.Values[i-1]
		live.Delete(v.ID)
		slot, local := slotOf(v)
		switch {
		case local && v.Op == ir.Load:
			live.Add(l.number[slot])
		case local:
			live.Delete(l.number[slot])
		}
		for j, arg := range v.Args {
			if v.IsClosure() || local && j == 0 {
				l.keep(live, arg)
			} else {
				l.use(live, arg)
			}
		}
	}
}

// keep makes a value live, and for a closure what it is rebuilt from.
func (l *liveness) keep(live ir.Set, v *ir.Value) {
	if v.Op != ir.Const {
		live.Add(v.ID)
	}
	if v.IsClosure() {
		for _, arg := range v.Args {
			l.keep(live, arg)
		}
	}
}

// use is keep for a value that code outside the function may get hold of.
func (l *liveness) use(live ir.Set, v *ir.Value) {
	l.keep(live, v)
	reach(v, nil, func(env *ir.Value, by *ir.Body) {
		for _, variable := range env.Aux.(*ir.Env).Vars {
			if by == nil || variable.Env.Full || anyWithin(variable.Users, by) {
				live.Add(l.number[ir.Slot{Env: env, Var: variable}])
			}
		}
	})
}

// reach visits the environments that a closure leads to, each with the block that sees it, if that is known.
func reach(v *ir.Value, by *ir.Body, visit func(env *ir.Value, by *ir.Body)) {
	switch v.Op {
	case ir.MakeBlock:
		reach(v.Args[0], v.Aux.(*ir.Body), visit)
	case ir.NewEnv:
		visit(v, by)
		reach(v.Args[0], by, visit)
		reach(v.Args[1], nil, visit)
	default:
	}
}

func anyWithin(bodies []*ir.Body, outer *ir.Body) bool {
	return slices.ContainsFunc(bodies, func(body *ir.Body) bool { return body.Within(outer) })
}
