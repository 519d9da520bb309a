package lift

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite"
)

// An ensure clause is entered with what is in flight: nil, something thrown, or the number of a jump
// or return that has to go on afterwards. Registers below zero are the lifter's own.
const (
	inFlight   = -1
	outerError = -2 // `$!` outside every clause
)

// carried holds the value of a return that waits for an ensure clause.
func carried(handler int) int { return -3 - 2*handler }

// errorIn holds `$!` in a handler's clause, or for -1 outside them all.
func errorIn(handler int) int { return outerError - 2*(handler+1) }

// departure is a way out of a protected region: a Goto to an instruction, or some return.
type departure struct {
	kind   ir.BlockKind
	target int
}

type unwinding struct {
	handlers   []*ir.Block
	clauses    []int               // by instruction: one more than the innermost handler whose clause it is in
	departures map[int][]departure // that wait for each handler
	clauseEnds map[int]clauseEnd   // by handler
}

// clauseEnd is where an ensure clause has run with something in flight.
type clauseEnd struct {
	block  *ir.Block
	thrown *ir.Value
	at     int
	pos    *ir.Pos
}

// openHandlers hangs every handler off the entry, so that the only values that reach one are the entry's.
func (t *translator) openHandlers() {
	t.departures, t.clauseEnds = map[int][]departure{}, map[int]clauseEnd{}
	t.findClauses()
	for range t.irep.Handlers {
		t.handlers = append(t.handlers, t.f.NewBlock(nil))
	}
	for i, h := range t.irep.Handlers {
		next := t.f.NewBlock(nil)
		t.end(ir.Try, nil, next, t.handlers[i])
		t.block = t.handlers[i]
		t.protect(t.block, h.Target)
		caught := t.add(ir.Caught)
		if !h.Ensure {
			t.add(ir.Rethrow, caught).At(1)
		}
		t.set(inFlight, caught)
		t.end(ir.Goto, nil, t.leader(h.Target))
		t.block = next
	}
}

// findClauses marks each clause's code. A rescue clause ends where the protected code jumps when it
// succeeds, and an ensure clause at its RaiseIf.
func (t *translator) findClauses() {
	code := t.irep.Code
	t.clauses = make([]int, len(code)+1)
	for i, h := range t.irep.Handlers {
		end := 0
		if h.Ensure {
			end = h.Target + 1 + slices.IndexFunc(code[h.Target:], func(in rite.Instruction) bool {
				return in.Op == rite.RaiseIf && in.A == code[h.Target].A
			})
		} else if h.End < len(code) && code[h.End].Op == rite.Jmp {
			end = code[h.End].A
		}
		for at := h.Target + 1; at < end; at++ {
			t.clauses[at] = i + 1
		}
	}
	if len(t.irep.Handlers) > 0 {
		t.set(outerError, t.add(ir.GetGlobal).Named("$!"))
	}
}

// enterClause remembers `$!`, which the runtime set if the handler caught an exception.
func (t *translator) enterClause() {
	if clause := t.clauses[t.at+1]; clause != t.clauses[t.at] {
		t.set(errorIn(clause-1), t.add(ir.GetGlobal).Named("$!"))
	}
}

// leaveClause puts `$!` back on the way from one instruction to another.
func (t *translator) leaveClause(from, to int) {
	if t.clauses[from] != t.clauses[to] {
		t.add(ir.SetGlobal, t.get(errorIn(t.clauses[to]-1))).Named("$!")
	}
}

// covering returns the innermost handler of an instruction, or -1.
func (t *translator) covering(index int, ensureOnly bool) int {
	for i, h := range slices.Backward(t.irep.Handlers) {
		if h.Begin <= index && index < h.End && (h.Ensure || !ensureOnly) {
			return i
		}
	}
	return -1
}

func (t *translator) protect(b *ir.Block, index int) {
	if i := t.covering(index, false); i >= 0 {
		b.Handler, b.Ensured = t.handlers[i], t.covering(index, true) >= 0
	}
}

func (t *translator) enterNormally(index int) {
	if index < len(t.irep.Code) && t.irep.Code[index].Op == rite.Except {
		t.set(inFlight, t.f.Nil())
	}
}

// leave ends the block with a departure from an instruction, by way of the ensure clauses that it crosses.
func (t *translator) leave(from int, d departure, value *ir.Value) {
	i := t.covering(from, true)
	if i < 0 || d.kind == ir.Goto && d.target >= t.irep.Handlers[i].Begin && d.target <= t.irep.Handlers[i].End {
		if d.kind == ir.Goto {
			t.leaveClause(from, d.target)
			t.leader(d.target).Jumped = true
			t.jump(d.target)
		} else {
			t.leaveClause(from, len(t.irep.Code))
			t.end(d.kind, value)
		}
		return
	}
	if !slices.Contains(t.departures[i], d) {
		t.departures[i] = append(t.departures[i], d)
	}
	if value != nil {
		t.set(carried(i), value)
	}
	t.leaveClause(from, t.irep.Handlers[i].Target)
	t.set(inFlight, t.f.Const(int64(slices.Index(t.departures[i], d))))
	t.end(ir.Goto, nil, t.leader(t.irep.Handlers[i].Target))
}

func (t *translator) raiseIf(register int) {
	thrown := t.get(register)
	t.when(t.add(ir.Not, t.add(ir.Same, thrown, t.f.Nil())), func() {
		if i := t.clauseEndedBy(register); i >= 0 {
			t.clauseEnds[i] = clauseEnd{t.block, thrown, t.at, t.pos}
		} else {
			t.rethrow(thrown)
		}
	})
	t.leaveClause(t.at, t.at+1)
}

// clauseEndedBy returns the ensure handler whose clause the current RaiseIf ends, or -1.
func (t *translator) clauseEndedBy(register int) int {
	for start := t.at - 1; start >= 0; start-- {
		if in := t.irep.Code[start]; in.A == register && in.Op == rite.Except {
			return slices.IndexFunc(t.irep.Handlers, func(h rite.Handler) bool { return h.Ensure && h.Target == start })
		}
	}
	return -1
}

func (t *translator) rethrow(thrown *ir.Value) {
	t.add(ir.Rethrow, thrown)
	t.end(ir.Unreachable, nil)
}

// closeEnsures continues each departure after its clause. Doing so may reach more code, and more departures.
func (t *translator) closeEnsures() {
	done := map[int]int{}
	for progress := true; progress; {
		progress = false
		for i := range slices.Backward(t.irep.Handlers) {
			end, reached := t.clauseEnds[i]
			for ; reached && done[i] < len(t.departures[i]); done[i]++ {
				t.block, t.pos = end.block, end.pos
				t.when(t.add(ir.Same, end.thrown, t.f.Const(int64(done[i]))), func() {
					t.leave(end.at, t.departures[i][done[i]], t.get(carried(i)))
				})
				end.block, progress = t.block, true
				t.clauseEnds[i] = end
			}
		}
		progress = t.drain() || progress
	}
	for i := range t.irep.Handlers {
		if end, reached := t.clauseEnds[i]; reached {
			t.block, t.pos = end.block, end.pos
			t.rethrow(end.thrown)
		}
	}
}

// promoteRegisters makes registers SSA values, but for those that a handler reads, which stay in the frame.
func (t *translator) promoteRegisters() {
	t.f.Order()
	frame := t.frameEnv.Aux.(*ir.Env)
	if len(t.handlers) > 0 {
		read := t.readByHandlers()
		byIndex := make([]*ir.Variable, len(t.registers))
		for _, variable := range t.registers {
			byIndex[variable.Index] = variable
		}
		entry := t.frameEnv.Block
		for index := range read.All {
			variable := byIndex[index]
			variable.Env, variable.Index = frame, frame.Size
			frame.Vars, frame.Size = append(frame.Vars, variable), frame.Size+1
			store := t.f.NewValue(ir.Store, t.frameEnv.Pos, t.frameEnv, t.f.Nil()).With(variable)
			store.Block = entry
			entry.Values = slices.Insert(entry.Values, slices.Index(entry.Values, t.frameEnv)+1, store)
		}
	}
	t.f.Lift(func(v *ir.Value) (any, bool, bool) {
		if variable, ok := v.Aux.(*ir.Variable); ok && variable.Env == nil {
			return variable, v.Op == ir.Store, false
		}
		return nil, false, false
	})
}

// readByHandlers returns the registers that are live on entry to some handler. It drops the stores that
// nothing reads, which would otherwise stay once their register is in memory.
func (t *translator) readByHandlers() ir.Set {
	live := make([]ir.Set, t.f.NumBlocks())
	for _, b := range t.f.Blocks {
		live[b.ID] = ir.NewSet(len(t.registers))
	}
	scan := func(b *ir.Block, dead func(*ir.Value)) ir.Set {
		set, caught := ir.NewSet(len(t.registers)), ir.NewSet(len(t.registers))
		if b.Handler != nil {
			caught = live[b.Handler.ID]
		}
		set.Merge(caught)
		for _, succ := range b.Succs {
			set.Merge(live[succ.ID])
		}
		for _, v := range slices.Backward(b.Values) {
			switch variable, ok := v.Aux.(*ir.Variable); {
			case !ok || variable.Env != nil:
			case v.Op == ir.Load:
				set.Add(variable.Index)
			case !set.Has(variable.Index):
				dead(v)
			case !caught.Has(variable.Index):
				set.Delete(variable.Index)
			}
		}
		return set
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(t.f.Blocks) {
			changed = live[b.ID].Merge(scan(b, func(*ir.Value) {})) || changed
		}
	}
	for _, b := range t.f.Blocks {
		scan(b, func(store *ir.Value) { store.With(nil).Remove() })
	}
	read := ir.NewSet(len(t.registers))
	for _, handler := range t.handlers {
		read.Merge(live[handler.ID])
	}
	return read
}
