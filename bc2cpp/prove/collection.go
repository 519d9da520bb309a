package prove

import (
	"fmt"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// maxTuple is the length up to which an Array literal's elements are told apart.
const maxTuple = 8

// collection evaluates the operations that build and take apart Arrays, Hashes and Ranges.
func (a *Analysis) collection(v *ir.Value) Type {
	args := ir.Map(v.Args, a.typeOf)
	switch v.Op {
	case ir.NewArray:
		return a.tuple(a.made(v, "Array", ""), args...)
	case ir.Literals:
		return a.table(v, v.Aux.([]any), 0)
	case ir.ArrayExtend:
		a.put(args[0], a.join(args[1:]...))
	case ir.ArrayAppend:
		if v.Args[0].Is(ir.Nil{}) {
			return a.copyOf(a.made(v, "Array", ""), args[1])
		}
		a.put(args[0].without(Nil), a.splatted(args[1], -1))
		return args[0].without(Nil)
	case ir.Splat, ir.Destructure:
		return args[0]
	case ir.Element:
		return a.splatted(args[0], int(v.Int))
	case ir.PostElement:
		return a.splatted(args[0], -1)
	case ir.RestElements:
		return a.arrayOf(v, "", a.splatted(args[0], -1))
	case ir.NewHash:
		return a.putPairs(a.of(a.made(v, "Hash", "")), args)
	case ir.HashExtend:
		a.putPairs(args[0], args[1:])
	case ir.HashOfPairs:
		hash := args[0].without(Nil)
		if v.Args[0].Is(ir.Nil{}) {
			hash = a.of(a.made(v, "Hash", ""))
		}
		return a.putPairs(hash, a.tableTypes(v, v.Args[1].Aux.([]any), 0))
	case ir.HashAppend:
		a.putPairs(args[0], []Type{a.keys(args[1]), a.values(args[1])})
	case ir.NewRange:
		made := a.made(v, "Range", "")
		a.grow(made.element(), a.join(args...).without(Nil))
		return a.of(made)
	default:
		return unknown
	}
	return Type{}
}

func (a *Analysis) tuple(array *object, elements ...Type) Type {
	if len(elements) > maxTuple {
		a.grow(array.element(), a.join(elements...))
		return a.of(array)
	}
	for i, element := range elements {
		a.grow(array.tuple(i), element)
	}
	a.grow(array.wholeTuple(), a.join(elements...))
	return a.of(array)
}

// copyOf is the Array that * makes of a value, with a literal's elements still told apart.
func (a *Analysis) copyOf(array *object, source Type) Type {
	for _, o := range source.members() {
		if o.class.Kind != ir.ArrayKind && o.class.Kind != ir.RangeKind {
			a.grow(array.tuple(0), a.of(o))
			continue
		}
		a.grow(array.element(), a.read(o.element()))
		for i := range maxTuple {
			a.grow(array.tuple(i), a.read(o.tuple(i)))
		}
	}
	a.grow(array.element(), Type{Bits: source.Bits & Unknown})
	a.grow(array.tuple(0), Type{Bits: source.Bits &^ Nil})
	a.grow(array.wholeTuple(), a.splatted(source, -1))
	return a.of(array)
}

func (a *Analysis) table(site *ir.Value, literals []any, depth int) Type {
	return a.tuple(a.made(site, "Array", fmt.Sprint(depth)), a.tableTypes(site, literals, depth)...)
}

func (a *Analysis) tableTypes(site *ir.Value, literals []any, depth int) []Type {
	return ir.Map(literals, func(literal any) Type {
		if nested, ok := literal.([]any); ok {
			return a.table(site, nested, depth+1)
		}
		return a.literal(literal)
	})
}

func (a *Analysis) arrayOf(site *ir.Value, role string, element Type) Type {
	array := a.made(site, "Array", role)
	a.grow(array.element(), element)
	return a.of(array)
}

func (a *Analysis) put(collections, element Type) {
	for _, o := range collections.members() {
		a.grow(o.element(), element)
	}
}

func (a *Analysis) putPairs(hashes Type, pairs []Type) Type {
	for _, o := range hashes.members() {
		for i, t := range pairs {
			a.grow([]id{o.key(), o.element()}[i%2], t)
		}
	}
	return hashes
}

// at is the type of an element; of any, for a negative index.
func (a *Analysis) at(o *object, index int) Type {
	if index < 0 {
		return a.join(a.read(o.element()), a.read(o.wholeTuple()))
	}
	literal := a.read(o.tuple(index))
	literal.unsure = literal.unsure || literal.empty() && !a.read(o.element()).empty()
	return a.join(a.read(o.element()), literal)
}

// splatted is what * or a multiple assignment takes from a value.
func (a *Analysis) splatted(t Type, index int) Type {
	all := Type{Bits: t.Bits & Unknown}
	if index <= 0 {
		all.Bits = t.Bits &^ Nil
	}
	for _, o := range t.members() {
		if o.class.Kind == ir.ArrayKind || o.class.Kind == ir.RangeKind {
			all = a.join(all, a.at(o, index))
		} else if index <= 0 {
			all = a.join(all, a.of(o))
		}
	}
	return all
}

// gather joins something of each object in a type.
func (a *Analysis) gather(t Type, part func(*object) Type) Type {
	return a.join(append(ir.Map(t.members(), part), Type{Bits: t.Bits & Unknown})...)
}

func (a *Analysis) keys(t Type) Type {
	return a.gather(t, func(o *object) Type { return a.read(o.key()) })
}

func (a *Analysis) values(t Type) Type {
	return a.gather(t, func(o *object) Type { return a.at(o, -1) })
}

// elements is what `each` yields.
func (a *Analysis) elements(t Type) Type {
	return a.gather(t, func(o *object) Type {
		if o.class.Kind != ir.HashKind {
			return a.at(o, -1)
		}
		return a.tuple(a.object(a.Named("Array"), "pair", o.id), a.read(o.key()), a.read(o.element()))
	})
}
