// Package world works out, without running a program, which classes, methods and constants it is
// likely to have. Nothing here is trusted: typed code verifies what it uses at run time.
package world

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// Class is a class, module or singleton class.
type Class struct {
	Name     string
	Key      string // unique, and unchanged by edits elsewhere
	Module   bool
	Builtin  bool
	Kind     ir.Kind // of its instances, if it is one of the classes that have one
	Super    *Class
	Attached *Class   // of a singleton class
	Members  []string // of a Struct or Data

	includes, prepends []*Class
	methods            map[string]*Method
	constants          map[string]*Constant
	meta               *Class
	constant           *Constant // that its class statement assigned
	bodies             []*ir.Body
	ivars              []string
	initialised        map[string]bool
	laidOut            bool
	computedReaders    *ir.Body // its body, if that passes attr_reader a name that is not a literal
	declared           bool     // a class statement that runs once can declare its slots
}

// MethodKind says how a method is implemented.
type MethodKind uint8

// The kinds of method.
const (
	Native MethodKind = iota // built in, in C
	Ruby
	Reader
	Writer
	Constructor // of a Struct or Data
	Obscure
)

// Method is an entry of a method table.
type Method struct {
	Kind    MethodKind
	Name    string // that it was defined with
	Owner   *Class
	Body    *ir.Body
	Ivar    string
	Access  ir.Access
	Builtin bool
}

// Constant is a constant and what its assignments show of it.
type Constant struct {
	Key         string
	Value       any // *Class, int64, *big.Int, float64 or ir.Symbol; nil if it is something else or varies
	File        *ir.Body
	Builtin     bool
	assignments int
}

func newClass(name string, super *Class) *Class {
	return &Class{Name: name, Super: super, methods: map[string]*Method{}, constants: map[string]*Constant{}}
}

// Ancestors lists the class and what it inherits from, in the order of method lookup.
func (c *Class) Ancestors() []*Class {
	var ancestors []*Class
	var add func(*Class, []*Class)
	add = func(c *Class, open []*Class) {
		if slices.Contains(ancestors, c) || slices.Contains(open, c) {
			return
		}
		open = append(open, c)
		for _, module := range slices.Backward(c.prepends) {
			add(module, open)
		}
		ancestors = append(ancestors, c)
		for _, module := range slices.Backward(c.includes) {
			add(module, open)
		}
	}
	for ; c != nil; c = c.Super {
		add(c, nil)
	}
	return ancestors
}

// Lookup resolves a name for instances of the class.
func (c *Class) Lookup(name string) *Method { return lookupIn(c.Ancestors(), name) }

// LookupAfter resolves `super` in a method of owner.
func (c *Class) LookupAfter(owner *Class, name string) *Method {
	ancestors := c.Ancestors()
	at := slices.Index(ancestors, owner)
	if at < 0 {
		return nil
	}
	return lookupIn(ancestors[at+1:], name)
}

func lookupIn(classes []*Class, name string) *Method {
	for _, class := range classes {
		if method, ok := class.methods[name]; ok {
			return method
		}
	}
	return nil
}

// Plain reports whether instances are ordinary objects with slots.
func (c *Class) Plain() bool {
	if c.Module || c.Attached != nil || c.Builtin {
		return false
	}
	for !c.Builtin {
		c = c.Super
	}
	return c.Name == "Object" || c.Name == "BasicObject"
}

// OnHeap reports whether it is certain that instances are never immediate values.
func (c *Class) OnHeap() bool {
	return c.Attached != nil || c.declared && c.Plain() && c.constant.assignments == 1
}

// String is the class's name as Ruby shows it.
func (c *Class) String() string {
	switch {
	case c.Attached != nil:
		return "#<Class:" + c.Attached.String() + ">"
	case c.Name == "":
		return "an anonymous class"
	}
	return c.Name
}
