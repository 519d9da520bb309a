package emit

import (
	"fmt"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// operators have a runtime function that tries the built-in cases before it calls. The key ends in the
// number of arguments.
var operators = map[string]string{
	"+1": "add", "-1": "subtract", "*1": "multiply", "/1": "divide", "%1": "modulo", "&1": "and", "|1": "or", "^1": "xor",
	"<<1": "shift_left", ">>1": "shift_right", "==1": "equal", "!=1": "unequal", "<1": "less", "<=1": "at_most",
	">1": "greater", ">=1": "at_least", "[]1": "index", "[]=2": "index_assign",
}

// shortcuts are the functions of runtime/shortcuts.cc, keyed in the same way.
var shortcuts = map[string]string{
	"!0": "negate", "+1": "plus", "<<1": "append", "<=>1": "compare", "==1": "equal", "===1": "case_equal", "[]1": "index", "[]2": "slice",
	"__group1": "group", "abs0": "abs", "byteslice2": "byteslice", "chr0": "chr", "class0": "class", "cover?1": "cover", "empty?0": "empty",
	"end_with?1": "end_with", "even?0": "even", "fetch1": "fetch", "first0": "first", "has_key?1": "key", "include?1": "include",
	"instance_variable_get1": "ivar_get", "instance_variable_set2": "ivar_set", "is_a?1": "is_a", "key?1": "key", "kind_of?1": "is_a",
	"last0": "last", "length0": "size", "nil?0": "nil", "odd?0": "odd", "ord0": "ord", "pop0": "pop", "public_send1": "public_send0",
	"public_send2": "public_send1", "public_send3": "public_send2", "push1": "push", "respond_to?1": "respond_to", "resume0": "resume0",
	"resume1": "resume1", "shift0": "shift", "size0": "size", "start_with?1": "start_with", "to_i0": "to_i", "to_s0": "to_s",
	"to_sym0": "to_sym", "yield0": "yield0", "yield1": "yield1", "zero?0": "zero",
	"new0": "new", "new1": "new", "new2": "new", "new3": "new", "new4": "new",
}

// cache names the method cache for a call. argc is -1 if the arguments are not simple.
func (p *printer) cache(name string, argc int, access string) string {
	initialiser := fmt.Sprintf("%s, %d, Cache::%s", p.symbolAddress(name), argc, access)
	// Every program links core Ruby, whose typed code has little use for them.
	if shortcut := shortcuts[fmt.Sprint(name, argc)]; shortcut != "" && !p.Body.Core {
		initialiser += ", shortcut_" + shortcut
	}
	return p.shared("Cache", initialiser, "")
}

func (p *printer) call(v *ir.Value) string {
	call, args, block := v.Call(), v.Arguments(), v.BlockArgument()
	receiver, last := p.tagged(v.Args[0]), v.Args[len(v.Args)-1]
	simple := call.Plain() && len(args) <= maxSharedEntry && !call.Breaks
	spelled := p.commas(append([]*ir.Value{v.Args[0]}, args...))
	inline := map[bool]string{true: "_inline"}[(p.Hot || v.Pos.InlinedIn != nil) && !p.generic]
	switch {
	case v.Op == ir.Yield && call.Explicit && simple && block.Is(ir.Nil{}):
		return fmt.Sprintf("call_block(%s, %s)", p.here(), spelled)
	case v.Op == ir.Yield && simple && block.Is(ir.Nil{}):
		return fmt.Sprintf("yield%s(%s, %s)", inline, p.here(), spelled)
	case v.Op == ir.Yield:
		return fmt.Sprintf("yield_with(%s, %s, %t, %s)", p.here(), receiver, call.Explicit, p.arguments(v))
	case v.Op == ir.Super && simple:
		return fmt.Sprintf("send_super(%s, %s, %s, %s, %s)", p.here(), own(p.static("SuperSite", "")), p.tagged(last), p.tagged(block), spelled)
	case v.Op == ir.Super:
		return fmt.Sprintf("super_with(%s, %s, %s, %s, %s)", p.here(), own(p.static("SuperSite", "")), p.tagged(last), receiver, p.arguments(v))
	}
	access, argc := "kPublic", len(args)
	if call.Private {
		access = "kPrivate"
	} else if !last.Is(ir.Nil{}) {
		access = "kFromSender"
		p.line("RB_OWN(sender) = %s;", p.tagged(last))
	}
	if !simple {
		argc = -1
	}
	cache := p.cache(v.Name, argc, access)
	operator := operators[fmt.Sprint(v.Name, len(args))]
	switch {
	case !simple && call.Splat && len(args) == 1 && !call.Breaks:
		return fmt.Sprintf("send_array(%s, %s, %s, %s)", p.here(), cache, spelled, p.tagged(block))
	case !simple:
		return fmt.Sprintf("send_with(%s, %s, %s, %s)", p.here(), cache, receiver, p.arguments(v))
	case operator != "" && block.Is(ir.Nil{}):
		if v.Name[0] == '[' {
			operator += inline
		}
		return fmt.Sprintf("op_%s(%s, %s, %s)", operator, p.here(), cache, spelled)
	}
	return fmt.Sprintf("send%s(%s, %s, %s, %s)", inline, p.here(), cache, p.tagged(block), spelled)
}

// arguments spells any call's arguments as an Arguments.
func (p *printer) arguments(v *ir.Value) string {
	call := v.Call()
	flags := "0"
	for flag, set := range []bool{call.Splat, call.KeywordHash, call.Breaks} {
		if set {
			flags += " | Arguments::" + []string{"kSplat", "kKeywordHash", "kBreaks"}[flag]
		}
	}
	names := ir.Map(call.Keywords, func(name string) *ir.Value { return p.f.Const(ir.Symbol(name)) })
	return fmt.Sprintf("{%s, %d, %s, %s}", p.list(slices.Concat(v.Arguments(), names)), len(names), p.tagged(v.BlockArgument()), flags)
}
