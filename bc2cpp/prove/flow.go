package prove

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

var unknown = Type{Bits: Unknown}

// run goes over the running instance's graph until its own values stop growing.
func (a *Analysis) run() {
	in, f := a.running, a.running.in.body.Func
	in.types, in.reached = make([]Type, f.NumValues()), make([]bool, f.NumBlocks())
	in.reached[f.Blocks[0].ID] = true
	for again := true; again; {
		again = false
		grew := false
		for _, b := range f.Blocks {
			if !in.reached[b.ID] {
				continue
			}
			for _, v := range b.Values {
				t := a.join(in.types[v.ID], a.evaluate(v))
				grew = grew || t != in.types[v.ID]
				in.types[v.ID] = t
			}
			for _, succ := range a.leave(b) {
				grew = grew || !in.reached[succ.ID]
				in.reached[succ.ID] = true
				again = again || a.Graph(f.Body).Retreats(b, succ)
			}
		}
		again = again && grew
	}
}

// leave accounts for the end of a block, and returns where it may go.
func (a *Analysis) leave(b *ir.Block) []*ir.Block {
	in := a.running.in
	switch b.Kind {
	case ir.Return:
		a.grow(in.result(), a.typeOf(b.Control))
	case ir.Break:
		a.grow(in.breaks(), a.typeOf(b.Control))
	case ir.ReturnOuter:
		a.grow(a.enclosing(in.body.Root()).result(), a.typeOf(b.Control))
	case ir.If:
		switch a.typeOf(b.Control).Bits {
		case 0:
			return nil
		case True:
			return b.Succs[:1]
		case False:
			return b.Succs[1:]
		}
	default:
	}
	return b.Succs
}

func (a *Analysis) typeOf(v *ir.Value) Type {
	if v.Op == ir.Const {
		return a.literal(v.Aux)
	}
	return a.running.types[v.ID]
}

// enclosing returns the instance of a body that the running block was made in.
func (a *Analysis) enclosing(body *ir.Body) *Instance {
	in := a.running.in
	for in.body != body {
		in = in.outer
	}
	return in
}

func (a *Analysis) variable(v *ir.Value) id {
	variable := v.Aux.(*ir.Variable)
	return a.enclosing(variable.Env.Body).variable(variable)
}

// mayStayNil reports whether a captured variable may be read before anything replaces its initial nil.
func (a *Analysis) mayStayNil(initial *ir.Value) bool {
	variable, f := initial.Aux.(*ir.Variable), initial.Block.Func
	graph := a.Graph(f.Body)
	var assignments []*ir.Block
	unassigned := false
	f.Each(func(v *ir.Value) {
		block, _ := v.Aux.(*ir.Body)
		if v.Op == ir.Store && v.Aux == variable && v != initial {
			assignments = append(assignments, v.Block)
		} else if v.Aux == variable && v.Op == ir.Load || slices.ContainsFunc(variable.Users, func(user *ir.Body) bool { return block != nil && block != f.Body && user.Within(block) }) {
			unassigned = unassigned || !slices.ContainsFunc(assignments, func(b *ir.Block) bool { return graph.Dominates(b, v.Block) })
		}
	})
	return unassigned
}

// global is the fact for a global, class variable or constant.
func global(name string) id {
	return id(8).named(name)
}

// made returns the object for what a site of the running instance makes.
func (a *Analysis) made(site *ir.Value, class, role string) *object {
	return a.object(a.Named(class), role, a.running.in.id.and(a.siteID(site)))
}

// test gives the outcomes of a question about an argument that a call may have left out. A program's other
// conditions are not followed, since a nil that an index or an unset variable may give is left out of types.
func (a *Analysis) test(x *ir.Value, absent Bits) Type {
	t := a.typeOf(x)
	var outcome Type
	if t.Bits&absent != 0 {
		outcome.Bits |= True
	}
	if !t.without(absent).empty() {
		outcome.Bits |= False
	}
	return outcome
}

func negate(t Type) Type { return Type{Bits: t.Bits&True<<1 | t.Bits&False>>1} }

func (a *Analysis) evaluate(v *ir.Value) Type {
	in := a.running.in
	arg := func(i int) Type { return a.typeOf(v.Args[i]) }
	switch v.Op {
	case ir.Phi:
		var all Type
		for i, pred := range v.Block.Preds {
			if a.running.reached[pred.ID] {
				all = a.join(all, arg(i))
			}
		}
		return all
	case ir.Self:
		return a.read(in.self())
	case ir.Param:
		return a.read(in.param(int(v.Int)))
	case ir.BlockParam:
		return a.read(in.block())
	case ir.EnvBlock:
		return a.read(a.enclosing(in.body.Root()).block())
	case ir.EnvMatch:
		return a.instanceOfNamed("MatchData")
	case ir.RegexpLiteral:
		return a.instanceOfNamed("Regexp")
	case ir.Load:
		return a.read(a.variable(v))
	case ir.Store:
		// A program's variable is seldom read while it still holds the nil that it starts with.
		if v.Int != ir.Initial || in.body.Core && a.mayStayNil(v) {
			a.grow(a.variable(v), arg(1))
		}
	case ir.MakeBlock, ir.MakeLambda:
		block := a.instance(v.Aux.(*ir.Body), in, 0)
		if !a.codeOf(in.body).rebound[v] {
			a.grow(block.self(), arg(1))
		}
		return a.of(a.intern(object{id: block.id.and(0), class: a.Named("Proc"), block: block}))
	case ir.Promote, ir.ToBlock:
		return arg(0)
	case ir.Narrow:
		test := v.Aux.(ir.ClassTest)
		return a.tested(arg(0), a.typeOf(test.Class), test.Passed)
	case ir.OrNil:
		return arg(0).without(Undef)
	case ir.Truthy:
		if x := v.Args[0]; x.Op == ir.BlockParam || x.Op == ir.EnvBlock {
			return negate(a.test(x, Nil))
		} else if t := arg(0); in.body.Core && t.objects == nil && t.Bits&^(Nil|Bool) == 0 && x.Op != ir.Yield && x.Name != "__at" {
			return Type{Bits: t.Bits&Bool | t.Bits&Nil*False}
		} else if in.body.Core && x.Name == "__items" {
			return Type{Bits: True}
		}
		return Type{Bits: Bool}
	case ir.Same:
		if v.Args[1].Is(ir.Undef{}) {
			return a.test(v.Args[0], Undef)
		}
		return Type{Bits: Bool}
	case ir.Not:
		return negate(arg(0))
	case ir.Rescues:
		return Type{Bits: Bool}
	case ir.Send, ir.Super, ir.Yield:
		return a.call(v)
	case ir.GetIvar:
		return a.ivar(arg(0), v.Name)
	case ir.SetIvar:
		a.setIvar(arg(0), v.Name, arg(1))
	case ir.GetGlobal, ir.GetClassVar:
		if v.Name == "$stdout" || v.Name == "$stderr" || v.Name == "$stdin" {
			return unknown
		}
		return a.read(global(v.Name))
	case ir.SetGlobal, ir.SetClassVar:
		a.grow(global(v.Name), arg(len(v.Args)-1))
	case ir.GetConst:
		return a.constant(a.Constant(in.body, v.Name), "", v.Name)
	case ir.GetConstIn:
		var all Type
		for _, scope := range arg(0).members() {
			if class := scope.class.Attached; class != nil {
				all = a.join(all, a.constant(class.Constant(v.Name), class.Name+"::", v.Name))
			}
		}
		return a.join(all, Type{Bits: arg(0).Bits & Unknown})
	case ir.SetConst, ir.SetConstIn:
		if constant := a.Assigned(v); constant != nil {
			a.grow(global(constant.Key), arg(1))
		}
	case ir.NewString, ir.Literal:
		return a.literal(v.Aux)
	case ir.ToS:
		a.send(&call{site: v, name: "to_s", block: Type{Bits: Nil}}, arg(0))
		return Type{Bits: String}
	case ir.Interpolate:
		return Type{Bits: String}
	case ir.Intern:
		return Type{Bits: AnySymbol}
	case ir.ObjectClass:
		return a.literal(a.Object)
	case ir.OpenClass, ir.OpenModule:
		if class := a.Opened(v); class != nil {
			return a.literal(class)
		}
		return unknown
	case ir.Exec:
		body, self := a.instance(v.Aux.(*ir.Body), nil, 0), unknown
		if class := a.ClassOf(body.body); class != nil {
			self = a.literal(class)
		}
		a.start(body, self)
		return unknown
	default:
		return a.collection(v)
	}
	return Type{}
}

func (a *Analysis) instanceOfNamed(name string) Type {
	if class := a.Named(name); class != nil {
		return a.instanceOf(class)
	}
	return unknown
}

var floatConstants = []string{"Math::PI", "Math::E", "Float::INFINITY", "Float::NAN", "Float::EPSILON", "Float::MAX", "Float::MIN"}

func (a *Analysis) constant(constant *world.Constant, scope, name string) Type {
	a.consult(name)
	switch {
	case constant == nil && slices.Contains(floatConstants, scope+name):
		return Type{Bits: Float}
	case constant == nil && name == "ARGV":
		arguments := a.object(a.Named("Array"), name, 0)
		a.grow(arguments.element(), Type{Bits: String})
		return a.of(arguments)
	case constant == nil || constant.Builtin && constant.Value == nil:
		return unknown
	case constant.Value != nil:
		return a.literal(constant.Value)
	}
	// The guard of typed code looks at a constant's value once, so a doubt about it ends here.
	t := a.read(global(constant.Key))
	t.unsure = false
	return t
}

// ivar is the type of an instance variable.
func (a *Analysis) ivar(self Type, name string) Type {
	all := Type{Bits: self.Bits & Unknown}
	for _, o := range self.members() {
		all = a.join(all, a.read(o.ivar(name)))
	}
	return all
}

func (a *Analysis) setIvar(self Type, name string, t Type) {
	for _, o := range self.members() {
		a.grow(o.ivar(name), t)
	}
}
