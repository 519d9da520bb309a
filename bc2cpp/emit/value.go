package emit

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// In these, $0 is an argument as a tagged word and #0 as it is held. $* is all of them as a list, and $+
// all but the first. $H is the place in the source, $N the Name as a Symbol, $I the Int, $B the Body, and
// $R the result.
var expressions = map[ir.Op]string{
	ir.BlockParam: "block", ir.Proc: "proc", ir.Param: "p$I", ir.Caught: "s.caught",
	ir.OuterEnv: "outer_env($0)", ir.EnvUp: "env_up($0)", ir.EnvBlock: "load(#0, MRB_ENV_BLOCK)", ir.EnvMatch: "load($0, MRB_ENV_MATCH)",
	ir.MakeLambda: "make_lambda($B, $0, $1, $2)", ir.Promote: "promote($0)", ir.ToBlock: "to_block($H, $0)",
	ir.Narrow: "$0", ir.Confirm: "confirm($H, #0)", ir.UnboxInt: "Int($0) >> 1", ir.Truthy: "truthy($0)", ir.Same: "$0 == $1", ir.Not: "!#0", ir.OrNil: "or_nil($0)",
	ir.SetMatch: "set_match($H, $0)",
	ir.SetConst: "set_constant($H, $0, $N, $1)", ir.SetConstIn: "set_constant_in($H, $0, $N, $1)",
	ir.ToS: "to_s($H, $0)", ir.Interpolate: "interpolate($H, $*)", ir.Intern: "intern($H, $0)",
	ir.ArrayExtend: "array_extend($0, $+)", ir.ArrayAppend: "array_append($H, $0, $1)", ir.Splat: "splat($H, $0)",
	ir.Destructure: "destructure($H, $0)", ir.Element: "array_from_front($0, $I)",
	ir.NewHash: "hash_extend($H, kNil, $*)", ir.HashExtend: "hash_extend($H, $0, $+)", ir.HashOfPairs: "hash_of_pairs($H, $0, $1)",
	ir.HashAppend: "hash_append($H, $0, $1)", ir.NewRange: "new_range($H, $0, $1, $I)",
	ir.ObjectClass: "word(state()->object_class)", ir.Definee: "definee($H, $0)", ir.SingletonClass: "singleton_class($H, $0)",
	ir.OpenModule: "open_module($H, $0, $1, $N)", ir.Exec: "exec($H, $0, $B, $1)", ir.UndefMethod: "undef_method($H, $0, $N)",
	ir.Rescues: "rescues($H, $0, $1)", ir.Rethrow: "rethrow($H, $0, $I)",

	ir.IntAdd: "#0 + #1", ir.IntSub: "#0 - #1", ir.IntMul: "#0 * #1", ir.IntDiv: "floor_divide(#0, #1)", ir.IntMod: "floor_modulo(#0, #1)",
	ir.IntAnd: "#0 & #1", ir.IntOr: "#0 | #1", ir.IntXor: "#0 ^ #1", ir.IntShl: "shift_left(#0, #1)", ir.IntShr: "#0 >> #1",
	ir.IntBit: "bit_at(#0, #1)", ir.IntEq: "#0 == #1", ir.IntLt: "#0 < #1", ir.IntLe: "#0 <= #1",
	ir.IntCompare: "(#0 > #1) - (#0 < #1)", ir.IntMin: "#0 < #1 ? #0 : #1", ir.IntMax: "#0 > #1 ? #0 : #1", ir.IntToFloat: "double(#0)",
	ir.LowWord: "low_word($0)", ir.ProductMod: "product_modulo(#0, #1, #2, #3)",
	ir.FloatAdd: "#0 + #1", ir.FloatSub: "#0 - #1", ir.FloatMul: "#0 * #1", ir.FloatDiv: "#0 / #1",
	ir.FloatEq: "#0 == #1", ir.FloatLt: "#0 < #1", ir.FloatLe: "#0 <= #1",

	ir.LoadSlot: "slots($0)[$I]", ir.NoteSet: "note_set($0, $I, $1)", ir.NewObject: "new_object($0, $I)",
	ir.ArrayData: "word(elements($0))", ir.ArrayBound: "array_length($0)", ir.ArrayWritable: "array_writable($0)", ir.ArrayRoom: "array_room($0)",
	ir.ArrayLen: "array_length($0)", ir.ArrayAt: "array_at($0, #1)", ir.RangePart: "range_part($0, $I)",
}

var wordShifts = map[string]string{"<<": "word_shift_left(#0, #1)", ">>": "word_shift_right(#0, #1)"}

func (p *printer) expand(template string, v *ir.Value) string {
	var out strings.Builder
	for {
		at := strings.IndexAny(template, "$#")
		if at < 0 {
			return out.String() + template
		}
		out.WriteString(template[:at])
		out.WriteString(p.placeholder(template[at], template[at+1], v))
		template = template[at+2:]
	}
}

func (p *printer) placeholder(sigil, name byte, v *ir.Value) string {
	switch name {
	case '*':
		return p.list(v.Args)
	case '+':
		return p.list(v.Args[1:])
	case 'H':
		return p.here()
	case 'N':
		return p.symbol(v.Name)
	case 'I':
		return strconv.FormatInt(v.Int, 10)
	case 'B':
		return p.body(v.Aux.(*ir.Body))
	case 'R':
		return p.variable(v)
	}
	if sigil == '#' {
		return p.native(v.Args[name-'0'])
	}
	return p.tagged(v.Args[name-'0'])
}

func (p *printer) here() string { return fmt.Sprintf("RB_AT(%d)", p.site(p.pos, p.Body)) }

func (p *printer) list(values []*ir.Value) string { return "{" + p.commas(values) + "}" }

func (p *printer) commas(values []*ir.Value) string {
	return strings.Join(ir.Map(values, p.tagged), ", ")
}

func (p *printer) inSlot(v *ir.Value) bool {
	_, ok := p.slots[v]
	return ok
}

func (p *printer) repOf(v *ir.Value) ir.Rep {
	if p.inSlot(v) {
		return ir.Tagged
	}
	return v.Rep
}

func (p *printer) variable(v *ir.Value) string {
	switch {
	case v.Op == ir.StaticProc:
		return own(p.home(v.Aux.(*ir.Body)))
	case v.IsClosure():
		return "word(&" + p.closure(v) + ")"
	case p.inSlot(v):
		return p.slot(v)
	case p.isSpelledInPlace(v):
		return p.expression(v)
	}
	return fmt.Sprintf("v%d", v.ID)
}

// isSpelledInPlace reports whether a value is worked out where it is used, since that is mostly off the usual path.
func (p *printer) isSpelledInPlace(v *ir.Value) bool { return v.Op == ir.OrNil && !p.generic }

func (p *printer) declare(v *ir.Value) {
	if v.Op == ir.Fit || v.HeldTagged {
		p.locals[ir.Tagged] = append(p.locals[ir.Tagged], p.variable(v))
	} else if !p.inSlot(v) {
		p.locals[v.Rep] = append(p.locals[v.Rep], p.variable(v))
	}
}

func (p *printer) as(v *ir.Value, rep ir.Rep) string {
	if rep == ir.Tagged {
		return p.tagged(v)
	}
	return p.native(v)
}

// native spells a value in its own representation.
func (p *printer) native(v *ir.Value) string {
	if v.Op != ir.Const {
		if p.repOf(v) != v.Rep {
			return "truthy(" + p.variable(v) + ")"
		} else if v.Op == ir.Fit || v.HeldTagged {
			return "(Int(" + p.variable(v) + ") >> 1)"
		}
		return p.variable(v)
	}
	switch constant := v.Aux.(type) {
	case int64:
		return integer(constant)
	case float64:
		return "(" + float(constant) + ")"
	case bool:
		return fmt.Sprint(constant)
	case ir.Symbol:
		return p.symbol(string(constant))
	case ir.Undef:
		return "kUndef"
	}
	return "kNil"
}

func (p *printer) value(v *ir.Value) {
	switch {
	case v.Op == ir.Inlined || v.Op == ir.Selects || v.Op == ir.StaticProc || p.isSpelledInPlace(v):
	case v.Op == ir.Point:
		if v.Int != 0 {
			p.line("%s", strings.Join(p.saves(v), " "))
		}
	case v.IsClosure():
		if p.line("%s;", p.build(v)); v.Op == ir.NewEnv && len(v.Aux.(*ir.Env).Vars) > 0 {
			p.line("%s.clear(%d);", p.closure(v), v.Aux.(*ir.Env).Vars[0].Index)
		}
	case v.Exit != nil && v.Has(ir.Fails|ir.Checks):
		if v.Rep != ir.Void {
			p.declare(v)
		}
		n, _ := p.exits.number(v.Exit)
		p.line("if (RB_UNLIKELY(!(%s))) goto x%d;", p.condition(v), n)
	default:
		p.watchingEscapes(v, func() { p.assign(v, p.expression(v)) })
	}
	if p.Check && !p.generic {
		p.confirm(v)
	}
}

func (p *printer) assign(v *ir.Value, expression string) {
	switch {
	case v.Rep == ir.Void:
		p.line("%s;", expression)
	case p.repOf(v) != v.Rep:
		p.line("%s = box(%s);", p.variable(v), expression)
	default:
		p.declare(v)
		p.line("%s = %s;", p.variable(v), expression)
	}
}

// watchingEscapes has generic code note when a closure that the typed copy does not know of outlives a
// call. From then on the typed copy's idea of the variables would be wrong.
func (p *printer) watchingEscapes(v *ir.Value, print func()) {
	var kept []string
	for _, arg := range v.Args {
		if p.generic && len(p.Reentry) > 0 && arg.Op == ir.MakeBlock && p.Virtual[arg] {
			kept = append(kept, p.closure(arg)+".promoted != nullptr")
		} else if p.generic && len(p.Reentry) > 0 && v.Op == ir.MakeLambda {
			kept = []string{"true"}
		}
	}
	if len(kept) == 0 {
		print()
		return
	}
	p.line("s.escaped++;")
	print()
	p.line("if (!(%s)) s.escaped--;", strings.Join(kept, " || "))
}

// build fills in the header of an environment or block.
func (p *printer) build(v *ir.Value) string {
	if v.Op == ir.MakeBlock {
		return p.closure(v) + p.expand(".init($B, $0, $1, $2)", v)
	}
	env, flags := v.Aux.(*ir.Env), "0"
	if env == p.Body.Env && v.Pos.InlinedIn == nil && p.catchesReturn {
		if flags = "MRB_ENV_RETURN"; p.Body.Kind == ir.BlockBody {
			flags, p.keepsProc = "(is_lambda(s.proc) ? MRB_ENV_RETURN : 0)", true
		}
	}
	text := fmt.Sprintf("%s.init(%s, %s)", p.closure(v), p.tagged(v.Args[0]), flags)
	if env.Head || env.Full {
		text += fmt.Sprintf(".head(%s)", p.tagged(v.Args[1]))
	}
	if env.Full {
		text += fmt.Sprintf(".name_with(%s)", p.body(env.Body))
	}
	return text
}

func (p *printer) expression(v *ir.Value) string {
	if template := p.special(v); template != "" {
		return template
	}
	template, ok := expressions[v.Op]
	if !ok {
		panic("cannot print " + v.Definition())
	}
	return p.expand(template, v)
}

// barrier is the template argument that says whether a store may put a heap object into another.
func (p *printer) barrier(stored *ir.Value) string {
	switch {
	case immediate(stored):
		return "<Barrier::kNever>"
	case p.World.TypeOf(stored).Immediate():
		return "<Barrier::kSeldom>"
	}
	return "<Barrier::kOften>"
}

func (p *printer) register(access *ir.Value) string {
	n, added := p.registers.number(access.Aux.(*ir.Register))
	name := fmt.Sprint("r", n)
	if added {
		p.locals[ir.Tagged] = append(p.locals[ir.Tagged], name)
	}
	return name
}

// manner completes the name of the function for a store into an Array.
func (p *printer) manner(store *ir.Value) string {
	if store.Int == ir.Slowly {
		return "_slowly"
	}
	return p.barrier(store.Args[len(store.Args)-1])
}

// special prints the operations that a template cannot, and returns "" for the rest.
func (p *printer) special(v *ir.Value) string {
	x := func(template string) string { return p.expand(template, v) }
	switch v.Op {
	case ir.Self:
		return map[bool]string{false: "self", true: "block_self(proc)"}[p.Body.Kind == ir.BlockBody]
	case ir.BlockParam:
		if !takesBlock(p.Body) {
			return "kNil"
		}
	case ir.Resumed:
		if slot, ok := v.Aux.(ir.Slot); ok {
			return fmt.Sprintf("load(word(&%s), %d)", p.closure(slot.Env), slot.Var.Index)
		}
		return p.variable(v.Aux.(*ir.Value))
	case ir.Load:
		return fmt.Sprintf("load(%s, %d)", x("$0"), v.Aux.(*ir.Variable).Index)
	case ir.Store:
		return fmt.Sprintf("store%s(%s, %d, %s)", p.barrier(v.Args[1]), x("$0"), v.Aux.(*ir.Variable).Index, x("$1"))
	case ir.StoreSlot:
		return "store_slot" + p.barrier(v.Args[1]) + x("($0, $I, $1)")
	case ir.ArrayPut:
		return "array_put" + p.manner(v) + x("($H, $0, #1, $2)")
	case ir.ArrayPush:
		return "array_push" + p.manner(v) + x("($H, $0, $1)")
	case ir.Hold:
		return p.register(v) + x(" = $0")
	case ir.Held:
		return p.register(v)
	case ir.PutInPlace:
		return "put_in_place" + p.barrier(v.Args[2]) + x("($0, #1, ") + p.commas(v.Args[2:]) + ")"
	case ir.PushInPlace:
		return "push_in_place" + p.barrier(v.Args[1]) + "(" + p.commas(v.Args) + ")"
	case ir.ArrayAt:
		if len(v.Args) > 2 {
			return x("array_at($0, #1, $2, $3)")
		} else if v.Args[1].Min >= 0 {
			return x("array_from_front($0, #1)")
		}
	case ir.IntEq, ir.IntLt, ir.IntLe:
		if tagIsKept(v.Args[0]) && tagIsKept(v.Args[1]) {
			return x(strings.NewReplacer("#0", "Int($0)", "#1", "Int($1)").Replace(expressions[v.Op]))
		}
	case ir.IntDiv, ir.IntMod:
		if v.Args[0].Min >= 0 {
			return x(map[ir.Op]string{ir.IntDiv: "Int(Value(#0) / Value(#1))", ir.IntMod: "Int(Value(#0) % Value(#1))"}[v.Op])
		}
	case ir.ConstWord:
		return fmt.Sprintf("%#xu", uint64(v.Int))
	case ir.WordOp:
		return x(cmp.Or(wordShifts[v.Name], "Word(#0) "+v.Name+" Word(#1)"))
	case ir.IntegerOp:
		return "integer_" + operators[v.Name+"1"] + x("($H, $0, $1)")
	case ir.IsKind:
		return p.condition(&ir.Value{Op: ir.CheckKind, Int: v.Int, Args: v.Args})
	case ir.Choose:
		return p.choose(v)
	case ir.NoteStore:
		return x(fmt.Sprintf("note_store($0, %d, $1)", v.Aux.(ir.Promise).Byte()))
	case ir.Yielder:
		return x("yielder<" + strings.TrimSuffix(strings.Repeat("Value, ", int(v.Int)), ", ") + ">($0)")
	case ir.YieldThrough:
		return x("yield_through($H, ") + p.commas(v.Args) + ")"
	case ir.FloatFunction:
		return "float_" + v.Name + "(" + strings.Join(ir.Map(v.Args, p.native), ", ") + ")"
	case ir.EqualsText:
		return x("equals_ascii($0, ") + sized(v.Aux.(string)) + ")"
	case ir.KnownConst:
		return own(p.knownConstant(v.Aux.(*ir.Assumption)))
	case ir.Intrinsic:
		return p.intrinsic(v)
	case ir.Send, ir.Super, ir.Yield:
		if v.Call().Retained {
			p.retained++
			return fmt.Sprintf("retain(s.retained[%d], %s)", p.retained-1, p.call(v))
		}
		return p.call(v)
	case ir.CallDirect:
		return fmt.Sprintf("%s(%s.enter(), %s)", p.function(v.Aux.(*ir.Body)), p.here(), p.commas(v.Args))
	default:
		return p.cached(v)
	}
	return ""
}

func (p *printer) intrinsic(v *ir.Value) string {
	primitive := v.Aux.(*ir.Primitive)
	var args []string
	if v.Has(ir.Raises) {
		args = append(args, p.here())
	}
	return fmt.Sprintf("%s(%s)", primitive.Function, strings.Join(append(args, ir.Map(v.Args, p.tagged)...), ", "))
}
