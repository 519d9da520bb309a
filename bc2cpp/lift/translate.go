package lift

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite"
)

// translator builds one body's graph. Registers are variables until promoteRegisters.
type translator struct {
	*scope
	options Options
	f       *ir.Func
	block   *ir.Block // being filled; nil after a jump
	pos     *ir.Pos
	at      int // the instruction being translated

	leaders   map[int]*ir.Block
	work      []int
	registers map[int]*ir.Variable
	stored    map[*ir.Variable]*ir.Value // the last Store, so that instructions that belong together stay so
	unwinding

	self, proc, blockParam, env, frameEnv *ir.Value
	params                                []*ir.Value
}

func translate(s *scope, options Options) *ir.Func {
	t := &translator{
		scope: s, options: options, f: &ir.Func{Body: s.Body}, pos: &ir.Pos{Body: s.Body, Line: s.Line},
		leaders: map[int]*ir.Block{}, registers: map[int]*ir.Variable{}, stored: map[*ir.Variable]*ir.Value{},
	}
	t.block = t.f.NewBlock(nil)
	t.prologue()
	t.findLeaders()
	t.openHandlers()
	t.jump(0)
	t.drain()
	t.closeEnsures()
	t.promoteRegisters()
	tighten(t.f, options)
	if !t.f.Body.Core {
		narrow(t.f)
	}
	t.f.Each(func(v *ir.Value) { s.NeedsProc = s.NeedsProc || v.Op == ir.Proc || s.Scoped })
	return t.f
}

func (t *translator) add(op ir.Op, args ...*ir.Value) *ir.Value {
	return t.block.Add(op, t.pos, args...)
}

func (t *translator) prologue() {
	t.self, t.blockParam = t.add(ir.Self), t.add(ir.BlockParam)
	if t.Kind == ir.MethodBody && t.Once {
		t.proc = t.add(ir.StaticProc).With(t.Body)
	} else {
		t.proc = t.add(ir.Proc)
	}
	for i := range t.Params() {
		t.params = append(t.params, t.add(ir.Param).At(i))
	}
	t.env = t.f.Nil()
	if t.Kind == ir.BlockBody && t.envAround(t.scope) != nil {
		t.env = t.add(ir.OuterEnv, t.proc)
	}
	if t.Env != nil {
		block := t.f.Nil()
		if t.Env.Head {
			block = t.blockParam
		}
		t.env = t.add(ir.NewEnv, t.env, block).With(t.Env)
		if t.Scoped {
			t.env.At(1)
		}
		for _, variable := range t.Env.Vars {
			t.add(ir.Store, t.env, t.f.Nil()).With(variable).At(ir.Initial)
		}
		if t.Env.Full {
			t.set(0, t.self)
		}
	}
	t.frameEnv = t.add(ir.NewEnv, t.f.Nil(), t.f.Nil()).With(&ir.Env{Body: t.Body})
	signature := t.Signature
	for i, param := range t.params[:signature.Positional()] {
		if i >= signature.Required && i < signature.Required+signature.Optional {
			param = t.add(ir.OrNil, param)
		}
		t.set(i+1, param)
	}
	if signature.KeywordRest {
		t.set(signature.Positional()+1, t.params[len(t.params)-1])
	}
	if register := signature.BlockRegister(); t.HasSignature && !t.fixedBlock(register) && (signature.Block || t.Kind == ir.MethodBody) {
		t.set(register, t.add(ir.Promote, t.blockParam))
	}
}

// envAround returns the nearest scope around a block that has an environment.
func (t *translator) envAround(s *scope) *scope {
	for s.Kind == ir.BlockBody {
		if s = s.parent; s.Env != nil {
			return s
		}
	}
	return nil
}

// envOf walks the chain of environments to the one of owner.
func (t *translator) envOf(owner *scope) *ir.Value {
	env, s := t.env, t.scope
	if s.Env == nil {
		s = t.envAround(s)
	}
	for ; s != owner; s = t.envAround(s) {
		env = t.add(ir.EnvUp, env)
	}
	return env
}

// methodBlock returns the block of the method that the code is in.
func (t *translator) methodBlock() *ir.Value {
	if t.Kind != ir.BlockBody {
		return t.blockParam
	}
	return t.add(ir.EnvBlock, t.envOf(t.root()))
}

// lexicalProc returns a proc that looks up constants as the running one does.
func (t *translator) lexicalProc() *ir.Value {
	if root := t.Root(); root.Once {
		return t.add(ir.StaticProc).With(root)
	}
	return t.proc
}

func (t *translator) variable(owner *scope, register int) (*ir.Value, *ir.Variable) {
	if variable := owner.captured[register]; variable != nil {
		return t.envOf(owner), variable
	}
	if t.registers[register] == nil {
		t.registers[register] = &ir.Variable{Index: len(t.registers)}
		if register >= 1 && register <= len(t.Locals) {
			t.registers[register].Name = t.Locals[register-1]
		}
	}
	return t.frameEnv, t.registers[register]
}

func (t *translator) getFrom(owner *scope, register int) *ir.Value {
	switch {
	case register == 0:
		return t.self
	case owner.HasSignature && owner.fixedBlock(register):
		return t.add(ir.Promote, t.methodBlock())
	}
	env, variable := t.variable(owner, register)
	if stored := t.stored[variable]; stored != nil && stored.Block == t.block && env == t.frameEnv {
		return stored.Args[1]
	}
	return t.add(ir.Load, env).With(variable)
}

func (t *translator) setIn(owner *scope, register int, x *ir.Value) {
	if x.Op == ir.Send && register > 0 && register <= len(owner.Locals) && (x.Args[0].Op == ir.GetConst || x.Args[0].Op == ir.GetConstIn) {
		x.Call().Retained = true
	}
	env, variable := t.variable(owner, register)
	t.stored[variable] = t.add(ir.Store, env, x).With(variable)
}

func (t *translator) get(register int) *ir.Value    { return t.getFrom(t.scope, register) }
func (t *translator) set(register int, x *ir.Value) { t.setIn(t.scope, register, x) }

func (t *translator) getRange(first, count int) []*ir.Value {
	values := make([]*ir.Value, count)
	for i := range values {
		values[i] = t.get(first + i)
	}
	return values
}

func (t *translator) findLeaders() {
	t.leaders[0] = nil
	for i := range t.irep.Code {
		if target, ok := t.irep.Code[i].Target(); ok {
			t.leaders[*target] = nil
		}
	}
	for _, h := range t.irep.Handlers {
		t.leaders[h.Begin], t.leaders[h.End], t.leaders[h.Target] = nil, nil, nil
	}
}

// leader returns the block that starts at an instruction, and has it translated in due course.
func (t *translator) leader(index int) *ir.Block {
	if index >= len(t.irep.Code) {
		panic(unliftable("code runs off its end"))
	}
	if t.leaders[index] == nil {
		t.leaders[index] = t.f.NewBlock(nil)
		t.protect(t.leaders[index], index)
		t.work = append(t.work, index)
	}
	return t.leaders[index]
}

func (t *translator) end(kind ir.BlockKind, control *ir.Value, succs ...*ir.Block) {
	t.block.Pos = t.pos
	t.block.End(kind, control, succs...)
	t.block = nil
}

func (t *translator) jump(index int) {
	t.enterNormally(index)
	t.end(ir.Goto, nil, t.leader(index))
}

// when runs taken in a block that is entered if the condition holds, and goes on in the other.
func (t *translator) when(condition *ir.Value, taken func()) {
	yes, no := t.f.NewBlock(t.block), t.f.NewBlock(t.block)
	t.end(ir.If, condition, yes, no)
	t.block = yes
	taken()
	t.block = no
}

// drain translates the blocks that are waiting, and reports whether there were any.
func (t *translator) drain() bool {
	waiting := len(t.work) > 0
	for len(t.work) > 0 {
		next := t.work[len(t.work)-1]
		t.work = t.work[:len(t.work)-1]
		t.translateFrom(next)
	}
	return waiting
}

func (t *translator) translateFrom(start int) {
	t.block = t.leaders[start]
	for t.at = start; t.block != nil; t.at++ {
		if _, leads := t.leaders[t.at]; leads && t.at != start || t.at == len(t.irep.Code) {
			t.jump(t.at)
			return
		}
		in := t.irep.Code[t.at]
		// mrbc puts a NOP before an implicit call.
		implicit := (in.Op == rite.Send || in.Op == rite.SSend) && t.at > 0 && t.irep.Code[t.at-1].Op == rite.Nop
		if in.Line != t.pos.Line || implicit != t.pos.Implicit {
			t.pos = &ir.Pos{Body: t.Body, Line: in.Line, Implicit: implicit}
		}
		if !t.control(in) && !t.call(in) && !t.definition(in) && !t.variableAccess(in) {
			t.data(in)
		}
	}
}

func (t *translator) control(in rite.Instruction) bool {
	jump := func() { t.jump(in.B) }
	switch in.Op {
	case rite.Nop, rite.KeyEnd, rite.Debug, rite.SetSV:
	case rite.Enter:
		// A table of jumps follows: one to each optional parameter's default, then one past them all.
		signature := t.Signature
		if signature.Optional > 0 {
			for i := range signature.Optional {
				t.when(t.missing(signature.Required+i), func() { t.jump(t.at + 1 + i) })
			}
			t.jump(t.at + 1 + signature.Optional)
		}
	case rite.KeyP:
		t.set(in.A, t.add(ir.Not, t.missing(t.keyword(in.B))))
	case rite.KArg:
		t.set(in.A, t.params[t.keyword(in.B)])
	case rite.Jmp:
		t.leaveClause(t.at, in.A)
		t.jump(in.A)
	case rite.JmpIf:
		t.when(t.add(ir.Truthy, t.get(in.A)), jump)
	case rite.JmpNot:
		t.when(t.add(ir.Not, t.add(ir.Truthy, t.get(in.A))), jump)
	case rite.JmpNil:
		t.when(t.add(ir.Same, t.get(in.A), t.f.Nil()), jump)
	case rite.JmpUW:
		t.leave(t.at, departure{ir.Goto, in.A}, nil)
	case rite.Return, rite.ReturnBlk, rite.Break:
		kind := ir.Return
		if t.Kind == ir.BlockBody && !t.lambda && in.Op != rite.Return {
			kind = map[rite.Opcode]ir.BlockKind{rite.ReturnBlk: ir.ReturnOuter, rite.Break: ir.Break}[in.Op]
		}
		t.leave(t.at, departure{kind: kind}, t.get(in.A))
	case rite.Stop:
		t.end(ir.Return, t.f.Nil())
	case rite.Err:
		t.add(ir.JumpError).With(t.irep.Pool[in.A])
		t.end(ir.Unreachable, nil)
	case rite.Except:
		t.set(in.A, t.get(inFlight))
		t.enterClause()
	case rite.Rescue:
		t.set(in.B, t.add(ir.Rescues, t.get(in.A), t.get(in.B)))
	case rite.RaiseIf:
		t.raiseIf(in.A)
	default:
		return false
	}
	return true
}

func (t *translator) missing(param int) *ir.Value {
	return t.add(ir.Same, t.params[param], t.f.Const(ir.Undef{}))
}

func (t *translator) keyword(symbol int) int {
	return t.Signature.Positional() + slices.Index(t.Keywords, t.irep.Symbols[symbol])
}

func (t *translator) variableAccess(in rite.Instruction) bool {
	name := func() string { return t.irep.Symbols[in.B] }
	switch in.Op {
	case rite.Move:
		t.set(in.A, t.get(in.B))
	case rite.GetUpvar:
		t.set(in.A, t.getFrom(t.outer(in.C+1), in.B))
	case rite.SetUpvar:
		t.setIn(t.outer(in.C+1), in.B, t.get(in.A))
	case rite.GetGV:
		if name() == "$~" {
			t.set(in.A, t.add(ir.EnvMatch, t.envOf(t.root())))
		} else {
			t.set(in.A, t.add(ir.GetGlobal).Named(name()))
		}
	case rite.SetGV:
		if name() == "$~" {
			t.add(ir.SetMatch, t.get(in.A))
		} else {
			t.add(ir.SetGlobal, t.get(in.A)).Named(name())
		}
	case rite.GetIV:
		t.set(in.A, t.add(ir.GetIvar, t.self).Named(name()))
	case rite.SetIV:
		t.add(ir.SetIvar, t.self, t.get(in.A)).Named(name())
	case rite.GetCV:
		t.set(in.A, t.add(ir.GetClassVar, t.lexicalProc()).Named(name()))
	case rite.SetCV:
		t.add(ir.SetClassVar, t.lexicalProc(), t.get(in.A)).Named(name())
	case rite.GetConst:
		t.set(in.A, t.add(ir.GetConst, t.lexicalProc()).Named(name()))
	case rite.SetConst:
		t.add(ir.SetConst, t.lexicalProc(), t.get(in.A)).Named(name())
	case rite.GetMConst:
		t.set(in.A, t.add(ir.GetConstIn, t.get(in.A)).Named(name()))
	case rite.SetMConst:
		t.add(ir.SetConstIn, t.get(in.A+1), t.get(in.A)).Named(name())
	default:
		return false
	}
	return true
}

func (t *translator) definition(in rite.Instruction) bool {
	symbols := t.irep.Symbols
	switch in.Op {
	case rite.Block:
		t.set(in.A, t.add(ir.MakeBlock, t.env, t.self, t.proc).With(t.children[in.B].Body))
	case rite.Lambda:
		t.set(in.A, t.add(ir.MakeLambda, t.env, t.self, t.proc).With(t.children[in.B].Body))
	case rite.Method:
	case rite.Def:
		method := t.irep.Code[max(t.at-1, 0)]
		if method.Op != rite.Method {
			panic(unliftable("a name without a method"))
		}
		t.add(ir.Define, t.get(in.A), t.proc).Named(symbols[in.B]).With(t.children[method.B].Body)
		t.set(in.A, t.f.Const(ir.Symbol(symbols[in.B])))
	case rite.OClass:
		t.set(in.A, t.add(ir.ObjectClass))
	case rite.TClass:
		t.set(in.A, t.add(ir.Definee, t.proc))
	case rite.SClass:
		t.set(in.A, t.add(ir.SingletonClass, t.get(in.A)))
	case rite.Class:
		t.set(in.A, t.add(ir.OpenClass, t.proc, t.get(in.A), t.get(in.A+1)).Named(symbols[in.B]))
	case rite.Module:
		t.set(in.A, t.add(ir.OpenModule, t.proc, t.get(in.A)).Named(symbols[in.B]))
	case rite.Exec:
		t.set(in.A, t.add(ir.Exec, t.get(in.A), t.proc).With(t.children[in.B].Body))
	case rite.Alias:
		t.add(ir.Alias, t.proc).Named(symbols[in.A]).With(symbols[in.B])
	case rite.Undef:
		t.add(ir.UndefMethod, t.proc).Named(symbols[in.A])
	default:
		return false
	}
	return true
}

func (t *translator) data(in rite.Instruction) {
	var result *ir.Value
	switch in.Op {
	case rite.LoadI:
		result = t.f.Const(int64(in.B))
	case rite.LoadL:
		switch literal := t.irep.Pool[in.B]; literal.(type) {
		case int64, float64:
			result = t.f.Const(literal)
		default:
			result = t.add(ir.Literal).With(literal)
		}
	case rite.LoadSym:
		result = t.f.Const(ir.Symbol(t.irep.Symbols[in.B]))
	case rite.Symbol:
		result = t.f.Const(ir.Symbol(t.irep.Pool[in.B].(string)))
	case rite.LoadNil, rite.GetSV:
		result = t.f.Nil()
	case rite.LoadT, rite.LoadF:
		result = t.f.Const(in.Op == rite.LoadT)
	case rite.LoadSelf:
		result = t.self
	case rite.String:
		result = t.add(ir.NewString).With(t.irep.Pool[in.B])
	case rite.StrCat:
		result = t.add(ir.Interpolate, t.get(in.A), t.add(ir.ToS, t.get(in.A+1)))
	case rite.Intern:
		result = t.add(ir.Intern, t.get(in.A))
	case rite.Array:
		result = t.add(ir.NewArray, t.getRange(in.A, in.B)...)
	case rite.Array2:
		result = t.add(ir.NewArray, t.getRange(in.B, in.C)...)
	case rite.AryCat:
		result = t.add(ir.ArrayAppend, t.get(in.A), t.get(in.A+1))
	case rite.ArySplat:
		result = t.add(ir.ArrayAppend, t.f.Nil(), t.get(in.A))
	case rite.AryPush:
		t.add(ir.ArrayExtend, t.getRange(in.A, in.B+1)...)
	case rite.ARef:
		result = t.add(ir.Element, t.add(ir.Destructure, t.get(in.B)).At(min(in.C, continued))).At(in.C)
	case rite.APost:
		array, split := t.add(ir.Destructure, t.get(in.A)).At(min(in.B, continued)), ir.Split{Pre: in.B, Post: in.C}
		for i := range in.C {
			t.set(in.A+1+i, t.add(ir.PostElement, array).At(i).With(split))
		}
		result = t.add(ir.RestElements, array).With(split)
	case rite.Hash:
		result = t.add(ir.NewHash, t.getRange(in.A, 2*in.B)...)
	case rite.HashAdd:
		t.add(ir.HashExtend, t.getRange(in.A, 2*in.B+1)...)
	case rite.HashCat:
		t.add(ir.HashAppend, t.get(in.A), t.get(in.A+1))
	case rite.RangeInc:
		result = t.add(ir.NewRange, t.get(in.A), t.get(in.A+1))
	case rite.RangeExc:
		result = t.add(ir.NewRange, t.get(in.A), t.get(in.A+1)).At(1)
	case rite.BlkPush:
		result = t.add(ir.Promote, t.methodBlock()).At(yielded)
	default:
		panic(unliftable("an instruction that mrbc does not write"))
	}
	if result != nil {
		t.set(in.A, result)
	}
}
