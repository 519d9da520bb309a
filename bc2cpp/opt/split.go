package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// splitter makes the typed copy.
type splitter struct {
	*function
	live     *liveness
	twins    []*ir.Value // by the generic value's ID
	blocks   []*ir.Block
	expected map[*ir.Block]bool // the conditions of the branches that became guards

	// The variables that typed code need not load, and among them those that it need not store either.
	forwarded, private map[ir.Slot]bool
}

// split copies the function, without its handlers and without the calls that were inlined. The copy gets
// a Point wherever the generic one could take over, and an entry at each outermost loop where it can hand
// back. Environments and blocks that only the generic copy has a use for become SSA values or vanish.
func split(fn *function) {
	generic := fn.f
	if !fn.speculating && generic.Size() > ir.PieceSize {
		handOver(fn)
		return
	} else if !fn.speculating && !hasHandlers(generic) {
		fn.Main = generic
		return
	}
	addPreheaders(generic)
	s := &splitter{function: fn, live: newLiveness(generic), forwarded: map[ir.Slot]bool{}, private: map[ir.Slot]bool{}}
	fn.Generic, fn.Main = generic, &ir.Func{Body: fn.Body}
	fn.Origin, fn.Virtual, fn.Reentry = map[*ir.Value]*ir.Value{}, map[*ir.Value]bool{}, map[ir.Edge]*ir.Block{}
	fn.f, fn.Handlers, s.expected = fn.Main, map[*ir.Block]*ir.Resume{}, map[*ir.Block]bool{}
	s.twins, s.blocks = fn.f.Import(generic)
	for _, b := range generic.Blocks {
		typed := s.blocks[b.ID]
		typed.Handler = b.Handler
		if b.Kind == ir.Try || b.Kind == ir.If && b.Control.Op == ir.Inlined {
			typed.Take(0)
		} else if b.Kind == ir.If && b.Succs[0].Unlikely != b.Succs[1].Unlikely {
			s.expected[b] = b.Succs[1].Unlikely
			typed.Take(map[bool]int{true: 0, false: 1}[s.expected[b]])
		}
		if b.Kind == ir.Try {
			fn.Handlers[b.Succs[1]] = nil
		}
	}
	fn.f.Order()
	s.findVirtual()
	for handler := range fn.Handlers {
		fn.Handlers[handler] = s.resume(handler, 0, s.live.in[handler.ID])
	}
	for _, b := range generic.Blocks {
		s.addPoints(b)
	}
	resumed := s.addEntries()
	s.liftVariables(resumed)
	fn.f.Sweep(true)
}

// handOver leaves all of a long function to the generic copy, which can be emitted in pieces.
func handOver(fn *function) {
	generic := fn.f
	for i := 0; i < len(generic.Blocks); i++ {
		if b, at := generic.Blocks[i], ir.PieceSize; len(b.Values) > at+len(b.Phis()) {
			b.End(ir.Goto, nil, b.Split(at+len(b.Phis())))
		}
	}
	generic.Order()
	fn.Generic, fn.Main, fn.Handlers = generic, &ir.Func{Body: fn.Body}, map[*ir.Block]*ir.Resume{}
	fn.f = fn.Main
	s := &splitter{function: fn, live: newLiveness(generic), twins: make([]*ir.Value, generic.NumValues())}
	for _, b := range generic.Blocks {
		if b.Kind == ir.Try {
			fn.Handlers[b.Succs[1]] = s.resume(b.Succs[1], 0, s.live.in[b.Succs[1].ID])
		}
	}
	entry, typed := generic.Blocks[0], fn.f.NewBlock(nil)
	start := prologueLength(entry)
	for _, v := range entry.Values[:start] {
		s.twins[v.ID] = typed.Add(v.Op, v.Pos, ir.Map(v.Args, s.twin)...).With(v.Aux).At(int(v.Int))
	}
	s.live.walk(entry, func(index int, live ir.Set) {
		if index == start {
			point := s.point(typed, entry, start, live, s.twin)
			typed.Add(ir.Check, nil, fn.f.Const(false)).Exit = point
		}
	})
	typed.End(ir.Unreachable, nil)
}

// addPreheaders gives each loop one way in, from a block that leads nowhere else.
func addPreheaders(f *ir.Func) {
	for _, loop := range ir.Analyse(f, false).Loops {
		header, preheader := loop.Header, f.NewBlock(loop.Header)
		preds, phis := header.Preds, header.Phis()
		header.Preds = nil
		inputs, outer := ir.Map(phis, func(phi *ir.Value) []*ir.Value { return phi.Args }), make([]*ir.Value, len(phis))
		for i, phi := range phis {
			outer[i] = preheader.NewPhi()
			outer[i].Hint, phi.Args = phi.Hint, []*ir.Value{outer[i]}
		}
		preheader.End(ir.Goto, nil, header)
		for at, pred := range preds {
			to, receivers := header, phis
			if !slices.Contains(loop.Latches, pred) {
				to, receivers = preheader, outer
				pred.Succs[slices.Index(pred.Succs, header)] = preheader
			}
			to.Preds = append(to.Preds, pred)
			for i, phi := range receivers {
				phi.Args = append(phi.Args, inputs[i][at])
			}
		}
	}
	f.Tidy()
}

func (s *splitter) twin(v *ir.Value) *ir.Value {
	if v.Op == ir.Const {
		return s.f.Const(v.Aux)
	}
	return s.twins[v.ID]
}

// findVirtual decides which closures the typed copy must build, and so which variables others can see.
func (s *splitter) findVirtual() {
	s.Generic.Each(func(v *ir.Value) {
		if v.IsClosure() {
			s.Origin[s.twin(v)], s.Virtual[v] = v, true
		}
	})
	var build func(*ir.Value)
	var running []*ir.Body // the blocks that may run out of line
	build = func(v *ir.Value) {
		if v.IsClosure() && s.Virtual[s.Origin[v]] {
			delete(s.Virtual, s.Origin[v])
			if v.Op == ir.MakeBlock {
				running = append(running, v.Aux.(*ir.Body))
			}
			for _, arg := range v.Args {
				build(arg)
			}
		}
	}
	handlers := hasHandlers(s.Generic)
	s.f.Each(func(v *ir.Value) {
		if v.Op == ir.NewEnv && (v.Int != 0 || handlers) {
			build(v)
		} else if v.Op == ir.MakeLambda {
			running = append(running, v.Aux.(*ir.Body))
		}
		_, local := slotOf(v)
		for i, arg := range v.Args {
			if !v.IsClosure() && (!local || i > 0) {
				build(arg)
			}
		}
	})
	for _, slot := range s.live.slots {
		touched := func(bodies []*ir.Body) bool {
			return !s.Virtual[slot.Env] && (slot.Var.Env.Full || slices.ContainsFunc(running, func(block *ir.Body) bool { return anyWithin(bodies, block) }))
		}
		s.forwarded[slot], s.private[slot] = !touched(slot.Var.Writers), !touched(slot.Var.Users) && !handlers
	}
}

// resume describes a place in the generic copy.
func (s *splitter) resume(b *ir.Block, index int, live ir.Set) *ir.Resume {
	resume := &ir.Resume{Block: b, Index: index}
	for n := range live.All {
		if n >= len(s.live.values) {
			break
		}
		v := s.live.values[n]
		if !v.IsClosure() {
			resume.Values = append(resume.Values, v)
		} else if s.Virtual[v] {
			resume.Closures = append(resume.Closures, v)
		} else {
			resume.Built = append(resume.Built, v)
		}
		for _, variable := range varsOf(v) {
			if slot := (ir.Slot{Env: v, Var: variable}); s.Virtual[v] || s.private[slot] && live.Has(s.live.number[slot]) {
				resume.Slots = append(resume.Slots, slot)
			}
		}
	}
	return resume
}

// point appends to a typed block the Point for a place in the generic copy.
func (s *splitter) point(typed, b *ir.Block, index int, live ir.Set, twin func(*ir.Value) *ir.Value) *ir.Value {
	resume := s.resume(b, index, live)
	args := ir.Map(resume.Values, twin)
	for _, slot := range resume.Slots {
		if live.Has(s.live.number[slot]) {
			args = append(args, typed.Add(ir.Load, nil, s.twin(slot.Env)).With(slot.Var))
		} else {
			args = append(args, s.f.Nil())
		}
	}
	return typed.Add(ir.Point, nil, append(args, ir.Map(resume.Built, s.twin)...)...).With(resume)
}

func varsOf(closure *ir.Value) []*ir.Variable {
	if env, ok := closure.Aux.(*ir.Env); ok {
		return env.Vars
	}
	return nil
}

func (s *splitter) addPoints(b *ir.Block) {
	typed := s.blocks[b.ID]
	if len(typed.Preds) == 0 && b != s.Generic.Blocks[0] {
		return
	}
	start := len(b.Phis())
	if len(b.Preds) == 0 {
		start = prologueLength(b)
	}
	live := map[int]ir.Set{}
	s.live.walk(b, func(index int, set ir.Set) {
		if s.speculating && (index == start || index > start && b.Values[index-1].Has(ir.Writes)) {
			live[index] = slices.Clone(set)
		}
	})
	typed.Values = slices.DeleteFunc(typed.Values, func(v *ir.Value) bool { return v.Op != ir.Phi })
	for index := len(b.Phis()); ; index++ {
		if live[index] != nil {
			s.point(typed, b, index, live[index], s.twin)
		}
		if index == len(b.Values) {
			break
		}
		typed.Append(s.twin(b.Values[index]))
	}
	if b.Kind == ir.Try {
		handler := b.Succs[1]
		s.point(typed, handler, 0, s.live.in[handler.ID], s.twin).At(1)
	} else if expected, ok := s.expected[b]; ok {
		condition := s.twin(b.Control)
		if !expected {
			condition = typed.Add(ir.Not, b.Pos, condition)
		}
		typed.Add(ir.Check, b.Pos, condition)
	}
}

// prologueLength counts the values at the start of the entry block that stay the same throughout a call.
func prologueLength(entry *ir.Block) int {
	n := slices.IndexFunc(entry.Values, func(v *ir.Value) bool {
		return !slices.Contains([]ir.Op{ir.Self, ir.Param, ir.BlockParam, ir.Proc, ir.StaticProc, ir.OuterEnv}, v.Op)
	})
	if n < 0 {
		return len(entry.Values)
	}
	return n
}

// addEntries lets the generic copy come back at the outermost loops. It returns the typed values that
// are defined anew there.
func (s *splitter) addEntries() map[*ir.Value]bool {
	resumed := map[*ir.Value]bool{}
	graph, genericGraph := ir.Analyse(s.f, false), ir.Analyse(s.Generic, false)
	if len(graph.Loops) == 0 || !s.speculating {
		return resumed
	}
	entry := s.f.Blocks[0]
	entry.End(ir.Entries, nil, entry.Split(prologueLength(entry)))
	for _, genericLoop := range genericGraph.Loops {
		header, typed := genericLoop.Header, s.blocks[genericLoop.Header.ID]
		if loop := graph.LoopOf(typed); loop == nil || loop.Header != typed || loop.Parent != nil {
			continue
		}
		// Exits at the loop's start resume in its header, and so run an iteration before they are back.
		preheader, live, phis := typed.Preds[0], s.live.in[header.ID], header.Phis()
		landing, merge := s.f.NewBlock(typed), preheader.Split(len(preheader.Values))
		merge.Handler = typed.Handler
		preheader.End(ir.Goto, nil, merge)
		landing.End(ir.Goto, nil, merge)
		entry.Succs, landing.Preds = append(entry.Succs, landing), []*ir.Block{entry}
		arriving, merged := map[*ir.Value]*ir.Value{}, map[*ir.Value]*ir.Value{}
		arrive := func(from any, hint any) *ir.Value {
			v := landing.Add(ir.Resumed, nil).With(from)
			v.Hint = hint
			return v
		}
		for _, phi := range phis {
			arriving[phi], merged[phi] = arrive(phi, phi.Hint), merge.NewPhi()
			merged[phi].Args, merged[phi].Hint = []*ir.Value{s.twin(phi).Args[0], arriving[phi]}, phi.Hint
			s.twin(phi).Args[0] = merged[phi]
		}
		for n := range live.All {
			if n >= len(s.live.values) {
				if slot := s.live.slots[n-len(s.live.values)]; s.forwarded[slot] {
					landing.Add(ir.Store, nil, s.twin(slot.Env), arrive(slot, nil)).With(slot.Var).At(redefinition)
				}
			} else if v := s.live.values[n]; arriving[v] == nil && !v.IsClosure() && s.twin(v).Block != entry {
				resumed[s.twin(v)] = true
				landing.Add(ir.Store, nil, arrive(v, v.Hint)).With(s.twin(v))
			}
		}
		s.point(landing, header, len(phis), live, s.twinOr(arriving))
		s.point(merge, header, len(phis), live, s.twinOr(merged))
		for _, latch := range genericLoop.Latches {
			s.Reentry[ir.Edge{From: latch, To: header}] = landing
		}
	}
	s.f.Order()
	return resumed
}

// redefinition marks a Store that only tells what a variable already holds.
const redefinition = 1

func (s *splitter) twinOr(others map[*ir.Value]*ir.Value) func(*ir.Value) *ir.Value {
	return func(v *ir.Value) *ir.Value {
		if other := others[v]; other != nil {
			return other
		}
		return s.twin(v)
	}
}

// liftVariables puts back into SSA form the forwarded variables, and the values that entries define anew,
// which are made variables for the purpose.
func (s *splitter) liftVariables(resumed map[*ir.Value]bool) {
	read := func(b *ir.Block, v *ir.Value) *ir.Value {
		if !resumed[v] {
			return v
		}
		load := b.Add(ir.Load, nil).With(v)
		load.Hint = v.Hint
		return load
	}
	for _, b := range s.f.Blocks {
		values, phis := b.Values, b.Phis()
		b.Values = slices.Clone(phis)
		for i, v := range values {
			if i >= len(phis) {
				v.Args = ir.Map(v.Args, func(arg *ir.Value) *ir.Value { return read(b, arg) })
				b.Append(v)
			}
			if resumed[v] {
				b.Add(ir.Store, nil, v).With(v)
			}
		}
		if b.Control != nil {
			b.Control = read(b, b.Control)
		}
		for _, succ := range b.Succs {
			at := slices.Index(succ.Preds, b)
			for _, phi := range succ.Phis() {
				phi.Args[at] = read(b, phi.Args[at])
			}
		}
	}
	hints := map[*ir.Variable]any{}
	s.f.Each(func(v *ir.Value) {
		if variable, ok := v.Aux.(*ir.Variable); ok && v.Op == ir.Load && v.Hint != nil {
			hints[variable] = v.Hint
		}
	})
	s.f.Each(func(v *ir.Value) {
		if variable, ok := v.Aux.(*ir.Variable); ok && v.Op == ir.Load && v.Hint == nil {
			v.Hint = hints[variable]
		} else if slot, ok := v.Aux.(ir.Slot); ok {
			v.Hint = hints[slot.Var]
		}
	})
	s.f.Lift(func(v *ir.Value) (any, bool, bool) {
		if defined, ok := v.Aux.(*ir.Value); ok && v.Op != ir.Resumed {
			return defined, v.Op == ir.Store, false
		}
		slot, local := slotOf(v)
		if slot.Env = s.Origin[slot.Env]; !local || !s.forwarded[slot] {
			return nil, false, false
		}
		return slot, v.Op == ir.Store, !s.private[slot] && v.Int != redefinition
	})
	// A condition that comes back from the generic copy is a tagged word.
	for _, b := range s.f.Blocks {
		values := b.Values
		b.Values = nil
		for _, v := range values {
			if (v.Op == ir.Not || v.Op == ir.Check) && v.Args[0].Rep != ir.Bool {
				v.Args[0] = b.Add(ir.Truthy, v.Pos, v.Args[0])
			}
			b.Append(v)
		}
		if b.Kind == ir.If && b.Control.Rep != ir.Bool {
			b.Control = b.Add(ir.Truthy, b.Pos, b.Control)
		}
	}
}
