package reach

import (
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// need is what must stay for the sake of a name that is not known until the program runs.
type need uint8

const (
	nothing    need = iota
	allGems         // the name is looked up
	everything      // or may be called
)

// A reflector is a built-in method that takes names as values, or lists them.
type reflector struct {
	need need
	// names picks those of a call's arguments that are names. It is nil if no argument bounds what the call sees.
	names func(args []*ir.Value, hasBlock bool) []*ir.Value
	inert bool // they are of methods, which it neither calls nor hands out
}

// A pattern stands for the names that an interpolation can make.
type pattern struct{ prefix, suffix string }

func (p pattern) fits(name string) bool {
	return strings.HasPrefix(name, p.prefix) && strings.HasSuffix(name[len(p.prefix):], p.suffix)
}

func first(args []*ir.Value, _ bool) []*ir.Value { return args[:min(len(args), 1)] }
func all(args []*ir.Value, _ bool) []*ir.Value   { return args }

func operator(args []*ir.Value, hasBlock bool) []*ir.Value {
	if len(args) == 0 || len(args) == 1 && hasBlock {
		return nil
	}
	return args[len(args)-1:]
}

// reflectors must hold each built-in method that turns a value into a method or constant.
var reflectors = func() map[string]reflector {
	table := map[string]reflector{}
	for names, r := range map[string]reflector{
		"send __send__ public_send method public_method singleton_method instance_method public_instance_method " +
			"to_enum enum_for define_method define_singleton_method default_proc=": {need: everything, names: first},
		"alias_method":  {need: everything, names: all},
		"inject reduce": {need: everything, names: operator},
		"to_proc":       {need: everything},

		"const_get const_defined? const_set const_source_location remove_const require": {need: allGems, names: first},
		"private_constant public_constant deprecate_constant autoload":                  {need: allGems, names: all},
		"respond_to? method_defined? public_method_defined? private_method_defined? " +
			"protected_method_defined?": {need: allGems, names: first, inert: true},
		"public private protected module_function public_class_method private_class_method " +
			"undef_method remove_method": {need: allGems, names: all, inert: true},
		"methods public_methods private_methods protected_methods singleton_methods instance_methods public_instance_methods " +
			"private_instance_methods protected_instance_methods constants subclasses each_object count_objects all_symbols " +
			"global_variables": {need: allGems},
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = r
		}
	}
	return table
}()

// accountedFor reports whether the names that a core method computes are judged where it is called:
// it is a reflector, or an internal method, whose callers spell them out.
func accountedFor(method *ir.Body) bool {
	return method.Kind == ir.MethodBody && (strings.HasPrefix(method.Label, "__") || reflectors[method.Label].need != nothing)
}

func (s *Search) needOf(v *ir.Value, body *ir.Body) need {
	switch v.Op {
	case ir.ToBlock:
		return s.needOfBlock(v.Args[0], map[*ir.Value]bool{})
	case ir.Define, ir.Alias:
		if v.Name == "method" || v.Name == "__method__" {
			return everything // What they give is taken for granted below.
		}
		old, _ := v.Aux.(string)
		return reflectors[old].need
	case ir.Super:
		return reflectors[body.Root().Label].need
	case ir.Send:
		return s.needOfSend(v)
	default:
		return nothing
	}
}

func (s *Search) needOfSend(v *ir.Value) need {
	r, call := reflectors[v.Name], v.Call()
	if r.names == nil || call.Splat {
		return r.need
	}
	args, block := v.Arguments(), v.BlockArgument()
	hasBlock := block.Op == ir.MakeBlock || block.Op == ir.ToBlock && block.Args[0].Op == ir.Const
	result := nothing
	for _, arg := range r.names(args, hasBlock) {
		if !r.inert || !arg.IsSymbol() {
			result = max(result, s.needOfName(arg, r.need))
		}
	}
	return result
}

// needOfName is `unknown` unless the name is bounded. A reflector that is named gets no better judged arguments.
func (s *Search) needOfName(v *ir.Value, unknown need) need {
	if v.Op == ir.Intern {
		return s.needOfName(v.Args[0], unknown)
	} else if v.Op == ir.Interpolate && unknown == everything && s.usesOf(v) == 1 {
		return s.needOfPattern(pattern{literalText(v.Args[0]), literalText(v.Args[len(v.Args)-1])})
	}
	var name string
	switch literal := v.Aux.(type) {
	case ir.Symbol:
		name = string(literal)
	case string:
		if v.Op != ir.NewString && v.Op != ir.Literal || v.Op == ir.NewString && s.usesOf(v) > 1 {
			return unknown // Another use may change it.
		}
		name = literal
	default:
		if v.Op != ir.Send || v.Name != "__method__" || !v.Call().Private || v.Pos.Body.Kind != ir.MethodBody {
			return unknown
		}
		name = v.Pos.Body.Label
	}
	for part := range strings.SplitSeq(strings.TrimSuffix(name, ".rb"), "::") {
		s.mention(part)
	}
	return reflectors[name].need
}

func literalText(part *ir.Value) string {
	if text, ok := part.Aux.(string); ok && part.Op == ir.Literal {
		return text
	}
	return ""
}

func (s *Search) needOfPattern(p pattern) need {
	s.reachAll(p)
	for name, r := range reflectors {
		if r.need == everything && p.fits(name) {
			return everything
		}
	}
	return allGems
}

// usesOf counts once per function, which may hold thousands of literals.
func (s *Search) usesOf(v *ir.Value) int {
	f := v.Block.Func
	if s.uses[f] == nil {
		s.uses[f] = f.Uses()
	}
	return s.uses[f][v.ID]
}

// needOfBlock judges the x of `&x`, which calls a method if it is a Symbol.
func (s *Search) needOfBlock(v *ir.Value, seen map[*ir.Value]bool) need {
	if seen[v] {
		return nothing
	}
	seen[v] = true
	var sources []*ir.Value
	switch v.Op {
	case ir.MakeBlock, ir.MakeLambda, ir.BlockParam, ir.EnvBlock, ir.Promote:
		return nothing
	case ir.Const:
		return s.needOfName(v, nothing)
	case ir.Send:
		if v.Call().Private && v.Name == "method" && len(v.Arguments()) == 1 {
			return nothing
		}
	case ir.Phi:
		sources = v.Args
	case ir.Load:
		sources = s.stores[v.Aux.(*ir.Variable)]
	}
	if len(sources) == 0 {
		return everything
	}
	return slices.Max(ir.Map(sources, func(source *ir.Value) need { return s.needOfBlock(source, seen) }))
}

func (s *Search) noteStores(top *ir.Body) {
	top.Walk(func(body *ir.Body) {
		body.Func.Each(func(v *ir.Value) {
			if v.Op == ir.Store {
				variable := v.Aux.(*ir.Variable)
				s.stores[variable] = append(s.stores[variable], v.Args[1])
			}
		})
	})
}
