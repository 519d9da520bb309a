package prove

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// call is what one call passes.
type call struct {
	site     *ir.Value
	name     string
	args     []Type
	spread   *Type // an Array whose elements from skip onward follow args
	skip     int
	keywords []string
	named    []Type
	hash     Type
	block    Type
	depth    int // of computed sends and Symbol procs
}

// maxCandidates is how many of the program's methods a call on an unknown receiver is taken to reach.
const maxCandidates = 4

func (a *Analysis) call(v *ir.Value) Type {
	shape := v.Call()
	c := &call{site: v, name: v.Name, args: ir.Map(v.Arguments(), a.typeOf), block: a.typeOf(v.BlockArgument())}
	if positional := len(c.args) - len(shape.Keywords); shape.KeywordHash {
		c.args, c.hash = c.args[:positional-1], c.args[positional-1]
	} else {
		c.args, c.keywords, c.named = c.args[:positional], shape.Keywords, c.args[positional:]
	}
	if shape.Splat {
		c.spread, c.args = &c.args[0], nil
	}
	receiver := a.typeOf(v.Args[0])
	var result Type
	switch v.Op {
	case ir.Yield:
		return a.yield(c, receiver)
	case ir.Super:
		method := a.MethodOf(a.running.in.body)
		if method == nil {
			return unknown
		}
		c.name = method.Name
		a.consult(c.name)
		result = a.dispatch(c, receiver, func(class *world.Class) *world.Method { return class.LookupAfter(method.Owner, c.name) })
	default:
		if f := a.FusionAt(v, a.typeOf); f != nil {
			return a.fused(c, f)
		}
		result = a.send(c, receiver)
	}
	if shape.Breaks {
		result = a.join(result, a.gather(c.block, func(o *object) Type { return a.read(o.block.breaks()) }))
	}
	return result
}

// arg is the type of a positional argument, or nothing if there is none.
func (a *Analysis) arg(c *call, i int) Type {
	switch {
	case i < len(c.args):
		return c.args[i]
	case c.spread != nil:
		return a.splatted(*c.spread, i-len(c.args)+c.skip)
	}
	return Type{}
}

func (a *Analysis) argsFrom(c *call, first int) Type {
	all := a.join(c.args[min(first, len(c.args)):]...)
	if c.spread != nil {
		all = a.join(all, a.splatted(*c.spread, -1))
	}
	return all
}

// shifted is the call without its first argument.
func (c call) shifted(name string) *call {
	c.name, c.depth = name, c.depth+1
	if len(c.args) > 0 {
		c.args = c.args[1:]
	} else {
		c.skip++
	}
	return &c
}

func (a *Analysis) send(c *call, receiver Type) Type {
	const maxDepth = 3
	if c.depth > maxDepth {
		return unknown
	}
	if len(c.args) == 1 && c.site.Name == c.name && a.IsIntegerOperation(c.site, receiver, c.args[0]) {
		receiver = Type{Bits: Int}
	}
	result := a.dispatch(c, receiver, func(class *world.Class) *world.Method { return a.Lookup(class, c.name) })
	if receiver.Bits&Unknown == 0 {
		return result
	}
	a.consult(c.name)
	candidates := a.Definitions(c.name)
	if len(candidates) > 0 && len(candidates) <= maxCandidates && !a.isBuiltinName(c.name) {
		for _, method := range candidates {
			self := unknown
			if !method.Owner.Module {
				self = a.instanceOf(method.Owner)
			}
			result = a.join(result, a.invoke(c, self, method))
		}
		return result
	}
	return a.join(result, a.byName(c, unknown))
}

// MayBeInt reports whether a value is best taken for a fixnum where an operator needs a number. Types
// spread through tables and computed calls, so they often hold collections that never get this far.
func (a *Analysis) MayBeInt(t Type) bool {
	return t.Bits&(Int|Big|Float) == Int && !slices.ContainsFunc(t.members(), func(o *object) bool {
		return o.class.Kind == ir.RangeKind || o.class.Kind == ir.AnyKind && a.Lookup(o.class, "+") != nil
	})
}

var integerOperators = []string{"+", "-", "*", "/", "%", "&", "|", "^", ">>", "<", "<=", ">", ">="}

// IsIntegerOperation reports whether a Send of one argument is best taken for an operator on two fixnums.
func (a *Analysis) IsIntegerOperation(send *ir.Value, x, y Type) bool {
	if !a.MayBeInt(x) || !a.MayBeInt(y) {
		return false
	}
	if h, ok := send.Hint.(*hint); ok && h.original != nil {
		send = h.original
	}
	if send.Name == "[]" {
		return !slices.ContainsFunc(x.members(), func(o *object) bool { return o.class.Kind != ir.SymbolKind })
	}
	// A shift is there for its value, which goes on to be a number. An append is usually a statement.
	return slices.Contains(integerOperators, send.Name) || send.Name == "<<" && (x.Only(Int) || a.isUsed(send))
}

func (a *Analysis) isUsed(v *ir.Value) bool {
	f := v.Block.Func
	if a.uses[f] == nil {
		a.uses[f] = f.Uses()
	}
	return a.uses[f][v.ID] > 0
}

func (a *Analysis) isBuiltinName(name string) bool {
	return slices.ContainsFunc([]string{"Integer", "Float", "String", "Array", "Hash", "Proc"}, func(class string) bool {
		method := a.Lookup(a.Named(class), name)
		return method != nil && method.Builtin
	})
}

// Receivers lists the classes that a call can be expected to succeed on, if the analysis has any idea.
func (a *Analysis) Receivers(receiver Type, name string) []*world.Class {
	classes := slices.DeleteFunc(a.Classes(receiver), func(class *world.Class) bool { return a.Lookup(class, name) == nil })
	if candidates := a.Definitions(name); len(classes) == 0 && len(candidates) == 1 && !a.isBuiltinName(name) {
		if owner := candidates[0].Owner; !owner.Module && owner.Name != "" {
			return []*world.Class{owner}
		}
	}
	return classes
}

// dispatch splits a receiver by class, and invokes what each resolves to.
func (a *Analysis) dispatch(c *call, receiver Type, resolve func(*world.Class) *world.Method) Type {
	var result Type
	for _, class := range a.Classes(receiver) {
		self := a.narrow(receiver, class)
		if method := resolve(class); method != nil {
			result = a.join(result, a.invoke(c, self, method))
		} else if missing := a.Lookup(class, "method_missing"); missing != nil && missing.Kind == world.Ruby && !missing.Builtin {
			named := *c
			named.args = append([]Type{a.literal(ir.Symbol(c.name))}, c.args...)
			result = a.join(result, a.invoke(&named, self, missing), unknown) // The method may also have been defined since.
		} else if class.Kind == ir.AnyKind && receiver.Bits&^Nil == 0 && len(receiver.members()) == 1 {
			result = a.join(result, a.byName(c, self))
		}
	}
	return result
}

func (a *Analysis) invoke(c *call, self Type, method *world.Method) Type {
	switch method.Kind {
	case world.Reader:
		return a.ivar(self, method.Ivar)
	case world.Writer:
		a.setIvar(self, method.Ivar, a.arg(c, 0))
		return a.arg(c, 0)
	case world.Constructor:
		return a.construct(c, self, method.Owner.Attached.Members)
	case world.Obscure:
		return a.byName(c, self)
	default:
	}
	if result, ok := a.summarise(c, self, method); ok {
		return result
	}
	return a.enter(c, a.calleeInstance(c, self, method), self)
}

func (a *Analysis) construct(c *call, self Type, members []string) Type {
	return a.gather(self, func(class *object) Type {
		made := a.instanceOf(class.class.Attached)
		for i, member := range members {
			a.setIvar(made, member, a.join(a.arg(c, i), a.keyword(c, member).without(Undef)))
		}
		return made
	})
}

func (a *Analysis) keyword(c *call, name string) Type {
	if i := slices.Index(c.keywords, name); i >= 0 {
		return c.named[i]
	}
	return a.join(a.values(c.hash), Type{Bits: Undef})
}

// enter binds a call's arguments to an instance's parameters, and returns its result.
func (a *Analysis) enter(c *call, in *Instance, self Type) Type {
	body, signature := in.body, in.body.Signature
	bound := *c
	hash := c.hash
	if len(c.keywords) > 0 {
		hash = a.putPairs(a.of(a.made(c.site, "Hash", "keywords")), []Type{{Bits: AnySymbol}, a.join(c.named...)})
	}
	if body.Params() == signature.Positional() && !hash.empty() {
		bound.args = append(slices.Clip(c.args), hash)
	}
	if body.Kind == ir.BlockBody && len(bound.args) == 1 && signature.Positional() > 1 {
		bound.spread, bound.args, bound.skip = &bound.args[0], nil, 0
	}
	given, fixed := len(bound.args), signature.Required+signature.Post
	if body.Kind == ir.MethodBody && bound.spread == nil && (given < fixed || given > signature.Positional() && !signature.Rest) {
		return Type{}
	}
	for i := range body.Params() {
		t := a.arg(&bound, i)
		switch optionalEnd := signature.Required + signature.Optional; {
		case i < signature.Required:
		case i < optionalEnd && i >= given-signature.Post:
			t.Bits |= Undef
		case i < optionalEnd:
		case i == optionalEnd && signature.Rest:
			t = a.arrayOf(c.site, "rest", a.argsFrom(&bound, i))
		case i < signature.Positional():
			t = a.argsFrom(&bound, signature.Required)
		case i < signature.Positional()+len(body.Keywords):
			t = a.keyword(c, body.Keywords[i-signature.Positional()])
		default:
			t = a.join(hash, a.of(a.made(c.site, "Hash", "keywords")))
		}
		a.grow(in.param(i), t)
	}
	a.grow(in.block(), c.block)
	a.start(in, self)
	if callees := a.running.callees[c.site.ID]; !slices.Contains(callees, in) {
		a.running.callees[c.site.ID] = append(callees, in)
	}
	return a.read(in.result())
}

// yield calls blocks, Symbols and Methods.
func (a *Analysis) yield(c *call, block Type) Type {
	result := a.gather(block, func(o *object) Type {
		switch {
		case o.block != nil:
			return a.enter(c, o.block, Type{})
		case o.class.Kind == ir.ProcKind && o.name == "collector":
			a.heat(a.running.in)
			if len(c.args) > 1 {
				a.grow(o.element(), a.tuple(a.made(c.site, "Array", "yielded"), c.args...))
			} else {
				a.grow(o.element(), a.arg(c, 0))
			}
		case o.class.Kind == ir.SymbolKind:
			return a.send(c.shifted(o.name), a.arg(c, 0))
		case o.class.Name == "Method" && o.class.Builtin:
			forwarded := *c
			forwarded.name, forwarded.depth = o.name, c.depth+1
			return a.send(&forwarded, a.read(o.element()))
		}
		return unknown
	})
	if block.Bits&AnySymbol != 0 {
		result.Bits |= Unknown
	}
	return result
}
