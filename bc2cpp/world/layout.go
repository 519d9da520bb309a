package world

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// maxSlots is MRB_IVAR_SLOTS_MAX of mruby/ivar.h.
const maxSlots = 250

// Ivars lists the instance variables that have slots, the inherited ones first.
func (c *Class) Ivars() []string {
	if c.Members != nil || c.Super == nil || c.Builtin || c.Attached != nil {
		return c.Members
	} else if c.laidOut {
		return c.ivars
	}
	c.laidOut, c.ivars = true, slices.Clone(c.Super.Ivars())
	if !c.declared || !c.Plain() {
		return c.ivars
	}
	// Slots in the order of first assignment cost nothing to keep track of.
	assigned := func(v *ir.Value) {
		if v.Op == ir.SetIvar {
			c.addIvar(v.Name)
		}
	}
	c.followInitialize(assigned)
	for _, ancestor := range c.Ancestors() {
		if ancestor.Builtin {
			continue
		}
		for _, body := range ancestor.bodies {
			body.Walk(func(inner *ir.Body) { inner.Func.Each(assigned) })
		}
		for _, method := range sortedMethods(ancestor) {
			if method.Kind == Writer || method.Kind == Reader {
				c.addIvar(method.Ivar)
			}
		}
	}
	return c.ivars
}

func (c *Class) addIvar(name string) {
	if !slices.Contains(c.ivars, name) && len(c.ivars) < maxSlots {
		c.ivars = append(c.ivars, name)
	}
}

// Slot returns where instances keep an instance variable, or -1.
func (c *Class) Slot(ivar string) int { return slices.Index(c.Ivars(), ivar) }

func ownRuby(method *Method) bool { return method != nil && method.Kind == Ruby && !method.Builtin }

// calledOnSelf returns the program's method that a value in another calls on the same object, or nil.
func (c *Class) calledOnSelf(v *ir.Value, from *Method) *Method {
	var method *Method
	if v.Op == ir.Super {
		method = c.LookupAfter(from.Owner, from.Name)
	} else if v.Op == ir.Send && v.Call().Private {
		method = c.Lookup(v.Name)
	}
	if !ownRuby(method) {
		return nil
	}
	return method
}

// followInitialize visits the values of `initialize` and of all that it calls on self, and returns those methods.
func (c *Class) followInitialize(visit func(*ir.Value)) []*ir.Body {
	var methods []*ir.Body
	var scan func(*ir.Body, *Method)
	enter := func(method *Method) {
		if ownRuby(method) && !slices.Contains(methods, method.Body) {
			methods = append(methods, method.Body)
			scan(method.Body, method)
		}
	}
	scan = func(body *ir.Body, method *Method) {
		body.Func.Each(func(v *ir.Value) {
			if visit(v); v.Op == ir.MakeBlock || v.Op == ir.MakeLambda {
				scan(v.Aux.(*ir.Body), method)
			}
			enter(c.calledOnSelf(v, method))
		})
	}
	enter(c.Lookup("initialize"))
	return methods
}

// Builders lists `initialize`, and the methods that it may call on self.
func (c *Class) Builders() []*ir.Body { return c.followInitialize(func(*ir.Value) {}) }

// Initialises reports whether every way through `initialize` assigns an instance variable.
func (c *Class) Initialises(ivar string) bool {
	if c.initialised != nil {
		return c.initialised[ivar]
	}
	c.initialised = map[string]bool{}
	seen := map[*Method]bool{}
	var scan func(*Method)
	scan = func(method *Method) {
		if !ownRuby(method) || seen[method] {
			return
		}
		seen[method] = true
		f := method.Body.Func
		graph := ir.Analyse(f, true)
		returns := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return b.Kind != ir.Return })
		for _, b := range f.Blocks {
			if slices.ContainsFunc(returns, func(end *ir.Block) bool { return !graph.Dominates(b, end) }) {
				continue
			}
			for _, v := range b.Values {
				if scan(c.calledOnSelf(v, method)); v.Op == ir.SetIvar {
					c.initialised[v.Name] = true
				}
			}
		}
	}
	scan(c.Lookup("initialize"))
	return c.initialised[ivar]
}
