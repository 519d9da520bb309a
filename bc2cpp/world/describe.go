package world

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// What follows puts the world into words that mean the same in every build, for the keys of cached proofs.

const metaSuffix = ".singleton"

// register gives a class a key that no other has.
func (w *World) register(c *Class, key string) *Class {
	c.Key = key
	for n := 2; w.byKey[c.Key] != nil; n++ {
		c.Key = fmt.Sprint(key, " ", n)
	}
	w.byKey[c.Key], w.classes = c, append(w.classes, c)
	return c
}

// Class returns the class that has a key.
func (w *World) Class(key string) *Class {
	if attached, meta := strings.CutSuffix(key, metaSuffix); meta {
		return w.Meta(w.Class(attached))
	}
	return w.byKey[key]
}

// AllClasses lists the classes in the order that they are made.
func (w *World) AllClasses() []*Class { return w.classes }

// Body returns the body that has a name.
func (w *World) Body(name string) *ir.Body { return w.bodies[name] }

func keyOf(c *Class) string {
	if c == nil {
		return "-"
	}
	return c.Key
}

// Hierarchy describes the classes, less their methods and constants.
func (w *World) Hierarchy() string {
	var text strings.Builder
	for _, c := range w.classes {
		fmt.Fprintln(&text, c.Key, c.Module, c.Builtin, keyOf(c.Super), ir.Map(c.includes, keyOf), ir.Map(c.prepends, keyOf), c.Members)
	}
	return text.String()
}

// EachDeclaration describes each method and constant. The body is that of a method written in Ruby.
func (w *World) EachDeclaration(visit func(name, description string, body *ir.Body)) {
	method := func(name string, m *Method) {
		visit(name, fmt.Sprintln(m.Owner.Key, m.Kind, m.Name, m.Ivar, m.Builtin), m.Body)
	}
	for _, c := range w.classes {
		for name, m := range c.methods {
			method(name, m)
		}
		for name, constant := range c.constants {
			value := constant.Value
			if class, ok := value.(*Class); ok {
				value = class.Key
			}
			visit(name, fmt.Sprintf("%s %t %T %[3]v", constant.Key, constant.Builtin, value), nil)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.byName)) {
		for _, m := range w.byName[name] {
			method(name, m)
		}
	}
}

// Surroundings describes the classes and the method that a body is in.
func (w *World) Surroundings(body *ir.Body) string {
	text := fmt.Sprint(ir.Map(w.scopes[body.Root()], keyOf))
	if method := w.MethodOf(body); method != nil {
		text += method.Owner.Key + "#" + method.Name
	}
	return text
}

// Effect describes the class or constant that a statement makes, if any.
func (w *World) Effect(v *ir.Value) string {
	if constant := w.assigned[v]; constant != nil {
		return constant.Key
	} else if v.Op == ir.Exec {
		return keyOf(w.ClassOf(v.Aux.(*ir.Body)))
	}
	return keyOf(w.opened[v])
}
