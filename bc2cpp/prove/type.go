// Package prove infers which classes each value of a program is likely to have. The answers choose
// what typed code is built for. A wrong one costs a side exit, and never a wrong result.
package prove

import (
	"encoding/binary"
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
	Big // an Integer that can be expected not to fit a fixnum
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
	objects *objectSet
}

type objectSet struct{ members []*object }

// object stands for the instances of a class, for one class or Symbol, or for what one site makes.
type object struct {
	id    int
	class *world.Class
	name  string // of a Symbol or Method

	// A collection's elements are those of its literal, if it had one, and what was put in since.
	tuple        []*cell
	element, key *cell
	pair         *object // how a Hash yields its entries

	block *Instance
	ivars map[string]*cell
}

// cell is a Type that grows, and the instances to analyse again when it does.
type cell struct {
	Type
	readers []*Instance
}

// maxObjects keeps sets small enough for unions to be cheap. Past it, further members are left out.
const maxObjects = 400

type sets struct {
	interned map[string]*objectSet
	unions   map[[2]*objectSet]*objectSet
}

func (s *sets) intern(members []*object) *objectSet {
	var key []byte
	for _, member := range members {
		key = binary.AppendUvarint(key, uint64(member.id))
	}
	if s.interned[string(key)] == nil {
		s.interned[string(key)] = &objectSet{members}
	}
	return s.interned[string(key)]
}

func (s *sets) of(o *object) Type { return Type{objects: s.intern([]*object{o})} }

func (s *sets) join(types ...Type) Type {
	var all Type
	for _, t := range types {
		all = Type{all.Bits | t.Bits, s.union(all.objects, t.objects)}
	}
	return all
}

func (s *sets) union(a, b *objectSet) *objectSet {
	if a == nil || a == b {
		return b
	}
	if b == nil || len(a.members) >= maxObjects {
		return a
	}
	key := [2]*objectSet{a, b}
	if s.unions[key] == nil {
		members := slices.Concat(a.members, b.members)
		slices.SortFunc(members, func(x, y *object) int { return x.id - y.id })
		s.unions[key] = s.intern(slices.Compact(members))
	}
	return s.unions[key]
}

func (t Type) members() []*object {
	if t.objects == nil {
		return nil
	}
	return t.objects.members
}

func (t Type) without(bits Bits) Type { return Type{t.Bits &^ bits, t.objects} }

func (t Type) empty() bool { return t == Type{} }

// Only reports whether the type holds some of these bits, and nothing else but nil or the unknown.
func (t Type) Only(bits Bits) bool {
	return t.objects == nil && t.Bits&bits != 0 && t.Bits&^(bits|Nil|Unknown|Undef) == 0
}

var bitClasses = []struct {
	bits Bits
	kind ir.Kind
}{
	{Nil, ir.NilKind}, {True, ir.TrueKind}, {False, ir.FalseKind}, {Int | Big, ir.IntegerKind},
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

// objectKey tells the objects apart: by class and name, or by the site that makes them.
type objectKey struct {
	class    *world.Class
	name     string
	instance *Instance
	site     *ir.Value
}

func (a *Analysis) object(key objectKey) *object {
	if a.objects[key] == nil {
		a.objects[key] = &object{
			id: len(a.objects), class: key.class, name: key.name, element: &cell{}, key: &cell{}, ivars: map[string]*cell{},
		}
	}
	return a.objects[key]
}

// instanceOf returns the type of a class's instances.
func (a *Analysis) instanceOf(class *world.Class) Type {
	for _, entry := range bitClasses {
		if class.Kind == entry.kind {
			return Type{Bits: entry.bits &^ Big}
		}
	}
	o := a.object(objectKey{class: class})
	if class.Kind != ir.AnyKind {
		o.element.Bits, o.key.Bits = o.element.Bits|Unknown, o.key.Bits|Unknown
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
	case int64:
		if value < ir.MinFixnum || value > ir.MaxFixnum {
			return Type{Bits: Big}
		}
		return Type{Bits: Int}
	case *big.Int:
		return Type{Bits: Big}
	case float64:
		return Type{Bits: Float}
	case string:
		return Type{Bits: String}
	case ir.Symbol:
		return a.of(a.object(objectKey{class: a.Named("Symbol"), name: string(value)}))
	case *world.Class:
		return a.instanceOf(a.Meta(value))
	}
	return Type{Bits: Unknown}
}
