package lift

import (
	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite"
)

// yielded marks the Promote that stands for the receiver of a `yield`.
const yielded = 1

var operators = map[rite.Opcode]string{
	rite.Add: "+", rite.AddI: "+", rite.Sub: "-", rite.SubI: "-", rite.Mul: "*", rite.Div: "/", rite.Eq: "==",
	rite.Lt: "<", rite.Le: "<=", rite.Gt: ">", rite.Ge: ">=", rite.GetIdx: "[]", rite.SetIdx: "[]=",
}

func (t *translator) call(in rite.Instruction) bool {
	switch in.Op {
	case rite.Send, rite.SendB:
		args, call := t.arguments(in.A+1, in.C, in.Op == rite.SendB)
		t.set(in.A, t.send(t.irep.Symbols[in.B], call, t.get(in.A), args...))
	case rite.SSend, rite.SSendB:
		name := t.irep.Symbols[in.B]
		if name == "block_given?" && in.C == 0 {
			t.set(in.A, t.add(ir.Truthy, t.methodBlock()))
			break
		}
		args, call := t.arguments(in.A+1, in.C, in.Op == rite.SSendB)
		call.Private = true
		t.set(in.A, t.send(name, call, t.self, args...))
	case rite.Super:
		args, call := t.arguments(in.A+1, in.B, true)
		t.set(in.A, t.add(ir.Super, append(append([]*ir.Value{t.self}, args...), t.proc)...).With(call))
	case rite.AddI, rite.SubI:
		t.set(in.A, t.send(operators[in.Op], &ir.Call{}, t.get(in.A), t.f.Const(int64(in.B)), t.f.Nil()))
	case rite.SetIdx:
		t.set(in.A, t.send("[]=", &ir.Call{}, t.get(in.A), t.get(in.A+1), t.get(in.A+2), t.f.Nil()))
	case rite.ASet:
		t.send("[]=", &ir.Call{}, t.get(in.B), t.f.Const(int64(in.C)), t.get(in.A), t.f.Nil())
	default:
		name, ok := operators[in.Op]
		if !ok {
			return false
		}
		t.set(in.A, t.send(name, &ir.Call{}, t.get(in.A), t.get(in.A+1), t.f.Nil()))
	}
	return true
}

func (t *translator) send(name string, call *ir.Call, receiver *ir.Value, argsAndBlock ...*ir.Value) *ir.Value {
	caller := t.f.Nil()
	if t.options.Protected && !call.Private {
		caller = t.self
	}
	return t.add(ir.Send, append(append([]*ir.Value{receiver}, argsAndBlock...), caller)...).Named(name).With(call)
}

// arguments reads the arguments and block of a call, whose counts are packed as positional | keywords << 4.
func (t *translator) arguments(register, counts int, hasBlock bool) ([]*ir.Value, *ir.Call) {
	positional, keywords := counts&15, counts>>4&15
	call := &ir.Call{Splat: positional == rite.Packed, KeywordHash: keywords > 0}
	if call.Splat {
		positional = 1
	}
	args := t.getRange(register, positional)
	register += positional
	if keywords == rite.Packed {
		args = append(args, t.get(register))
		register++
	} else if keywords > 0 {
		args = append(args, t.add(ir.NewHash, t.getRange(register, 2*keywords)...).At(literalKeywords))
		register += 2 * keywords
	}
	if hasBlock {
		return append(args, t.add(ir.ToBlock, t.get(register))), call
	}
	return append(args, t.f.Nil()), call
}

// literalKeywords marks a NewHash that was written as the keywords of a call.
const literalKeywords = 1
