// Package prove infers which classes each value of a program has. The answers choose what typed code is built
// for, and what the runtime holds instance variables to. A wrong one costs a side exit, and never a wrong result.
package prove

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// Bits are the values that need no further description.
type Bits uint16

// The members of Bits.
const (
	Nil Bits = 1 << iota
	True
	False
	Int
	Big  // an Integer that can be expected not to fit a fixnum
	Huge // with Big, one that can be expected not to fit a uint64 either
	Float
	String
	AnySymbol
	Undef
	Unknown

	Bool = True | False
)

// Type is a set of values. Equal sets are equal Types.
type Type struct {
	Bits    Bits
	unsure  bool // may also be the nil that a lookup gives when it finds nothing, which Bits leave out
	objects *objectSet
}

type objectSet struct {
	id      id
	members []*object // in the order of their ids
}

// object stands for the instances of a class, for one class or Symbol, or for what one site makes.
type object struct {
	id    id
	class *world.Class
	name  string // of a Symbol or Method
	block *Instance
}

// The facts of an object. A collection's elements are those of its literal, if it had one, and what was put in since.
func (o *object) element() id         { return o.id.and(1) }
func (o *object) key() id             { return o.id.and(2) }
func (o *object) wholeTuple() id      { return o.id.and(3) }
func (o *object) tuple(i int) id      { return o.id.and(4).and(id(i)) }
func (o *object) ivar(name string) id { return o.id.and(5).named(name) }

// maxObjects keeps sets small enough for unions to be cheap. Past it, those with the highest ids are left out.
const maxObjects = 400

type sets struct {
	interned map[id]*objectSet
	unions   map[[2]*objectSet]*objectSet
}

func (s *sets) setOf(members []*object) *objectSet {
	if len(members) == 0 {
		return nil
	}
	var name id
	for _, member := range members {
		name = name.and(member.id)
	}
	if s.interned[name] == nil {
		s.interned[name] = &objectSet{name, members}
	}
	return s.interned[name]
}

func (s *sets) of(o *object) Type { return Type{objects: s.setOf([]*object{o})} }

func (s *sets) join(types ...Type) Type {
	var all Type
	for _, t := range types {
		all = Type{all.Bits | t.Bits, all.unsure || t.unsure, s.union(all.objects, t.objects)}
	}
	return all
}

func (s *sets) union(a, b *objectSet) *objectSet {
	if a == nil || a == b {
		return b
	} else if b == nil {
		return a
	}
	key := [2]*objectSet{a, b}
	if s.unions[key] == nil {
		members := slices.Concat(a.members, b.members)
		slices.SortFunc(members, func(x, y *object) int { return cmp.Compare(x.id, y.id) })
		members = slices.Compact(members)
		s.unions[key] = s.setOf(members[:min(len(members), maxObjects)])
	}
	return s.unions[key]
}

func (t Type) digest() id {
	digest := id(t.Bits) << 1
	if t.unsure {
		digest++
	}
	if t.objects != nil {
		return digest.and(t.objects.id)
	}
	return digest
}

func (t Type) members() []*object {
	if t.objects == nil {
		return nil
	}
	return t.objects.members
}

func (t Type) without(bits Bits) Type { return Type{t.Bits &^ bits, t.unsure, t.objects} }

func (t Type) orNothing() Type { return Type{t.Bits, true, t.objects} }

func (t Type) empty() bool { return t.Bits == 0 && t.objects == nil }

// Only reports whether the type holds some of these bits, and nothing else but nil or the unknown.
func (t Type) Only(bits Bits) bool {
	return t.objects == nil && t.Bits&bits != 0 && t.Bits&^(bits|Nil|Unknown|Undef) == 0
}

// Immediate reports whether the type's values are seldom on the heap.
func (t Type) Immediate() bool {
	return t.Bits&(Int|Float|Bool|AnySymbol) != 0 && t.Bits&(Big|String) == 0 && t.objects == nil
}

var bitClasses = []struct {
	bits Bits
	kind ir.Kind
}{
	{Nil, ir.NilKind}, {True, ir.TrueKind}, {False, ir.FalseKind}, {Int | Big | Huge, ir.IntegerKind},
	{Float, ir.FloatKind}, {String, ir.StringKind}, {AnySymbol, ir.SymbolKind},
}

// Classes lists the classes of the type's values; for a class or module, its singleton class.
func (a *Analysis) Classes(t Type) []*world.Class {
	var classes []*world.Class
	for _, entry := range bitClasses {
		if t.Bits&entry.bits != 0 {
			classes = append(classes, a.Named(entry.kind.String()))
		}
	}
	for _, o := range t.members() {
		if !slices.Contains(classes, o.class) {
			classes = append(classes, o.class)
		}
	}
	return classes
}

// object returns the one for a class and name, and the place that makes it, which may be 0.
func (a *Analysis) object(class *world.Class, name string, place id) *object {
	return a.intern(object{id: place.named(class.Key).named(name), class: class, name: name})
}

func (a *Analysis) intern(description object) *object {
	o := a.objects[description.id]
	if o == nil {
		o = new(description)
		a.objects[o.id] = o
	}
	if a.running != nil && a.Cache != nil {
		a.running.objects = append(a.running.objects, o)
	}
	return o
}

// instanceOf returns the type of a class's instances.
func (a *Analysis) instanceOf(class *world.Class) Type {
	for _, entry := range bitClasses {
		if class.Kind == entry.kind {
			return Type{Bits: entry.bits &^ (Big | Huge)}
		}
	}
	o := a.object(class, "", 0)
	if class.Kind != ir.AnyKind {
		a.grow(o.element(), unknown)
		a.grow(o.key(), unknown)
	}
	return a.of(o)
}

// literal returns the type of a constant.
func (a *Analysis) literal(value any) Type {
	switch value := value.(type) {
	case ir.Nil:
		return Type{Bits: Nil}
	case ir.Undef:
		return Type{Bits: Undef}
	case bool:
		if value {
			return Type{Bits: True}
		}
		return Type{Bits: False}
	case int64, *big.Int:
		return Type{Bits: magnitudeOf(world.AsInteger(value))}
	case float64:
		return Type{Bits: Float}
	case string:
		return Type{Bits: String}
	case ir.Symbol:
		return a.of(a.object(a.Named("Symbol"), string(value), 0))
	case *world.Class:
		return a.instanceOf(a.Meta(value))
	}
	return Type{Bits: Unknown}
}

// narrow returns the part of a type that is of one class.
func (a *Analysis) narrow(t Type, class *world.Class) Type {
	part := Type{objects: a.setOf(slices.DeleteFunc(slices.Clone(t.members()), func(o *object) bool { return o.class != class }))}
	for _, entry := range bitClasses {
		if entry.kind == class.Kind {
			part.Bits = t.Bits & entry.bits
		}
	}
	return part
}

// tested returns the part of a type that passes, or fails, a test of whether it is an instance of a class.
func (a *Analysis) tested(t, classes Type, passes bool) Type {
	if classes.empty() {
		return Type{}
	} else if classes.Bits != 0 || len(classes.members()) != 1 || classes.members()[0].class.Attached == nil {
		return t
	}
	wanted, part := classes.members()[0].class.Attached, Type{Bits: t.Bits & Unknown, unsure: t.unsure && !passes}
	for _, class := range a.Classes(t) {
		if slices.Contains(class.Ancestors(), wanted) == passes {
			part = a.join(part, a.narrow(t, class))
		}
	}
	if passes && t.Bits&Unknown != 0 && !wanted.Module && (wanted.Kind != ir.AnyKind || wanted.Plain() || wanted.Members != nil) {
		return a.join(part.without(Unknown), a.instanceOf(wanted))
	}
	return part
}
