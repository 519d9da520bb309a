package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

var universalNames = []string{"!", "nil?", "equal?", "is_a?", "kind_of?", "===", "==", "!="}

// universal replaces the calls that need no one class of receiver, or returns nil.
func (s *specialiser) universal(name string, x *ir.Value, args []*ir.Value) *ir.Value {
	switch {
	case len(args) == 0 && name == "!" && s.neverRedefined(name):
		return s.add(ir.Not, s.add(ir.Truthy, x))
	case len(args) == 0 && name == "nil?" && !s.mayBeBasic(x) && s.neverRedefined(name):
		s.add(ir.Check, s.primitive(hasKernel, x))
		return s.add(ir.Same, x, s.f.Nil())
	case len(args) == 0 && name == "~" && s.isWide(s.v, x, x) && s.intact(integer, name):
		s.builtin(integer, name)
		return s.exact("^", x, s.f.Const(int64(-1)))
	case len(args) != 1:
		return nil
	}
	y := args[0]
	switch name {
	case "equal?":
		if s.neverRedefined(name) {
			return s.primitive(isEqual, x, y)
		}
	case "is_a?", "kind_of?":
		if constant, class := s.knownClass(y); class != nil && !s.mayBeBasic(x) && s.neverRedefined(name) {
			s.add(ir.Check, s.primitive(hasKernel, x))
			return s.isA(x, y, constant, class)
		}
	case "===":
		if constant, class := s.knownClass(x); class != nil {
			if t := s.predict(s.v); t != nil && t.method.Kind == world.Native && t.method.Owner.Name == "Module" {
				return s.isA(y, s.checkTarget(x, t), constant, class)
			}
			return nil
		}
		return s.equal(x, y, "==", name)
	case "==":
		return s.equal(x, y, name)
	case "!=":
		if s.off(unequalIsNegated) {
			return nil
		} else if equal := s.equal(x, y, "==", name); equal != nil {
			return s.add(ir.Not, equal)
		}
	case "[]":
		return s.bitOrElement(x, y)
	default:
		return s.arithmetic(name, x, y)
	}
	return nil
}

var (
	isIndexable  = &ir.Primitive{Function: "is_fixnum_or_array", Rep: ir.Bool}
	bitOrElement = &ir.Primitive{Function: "bit_or_element", Rep: ir.Tagged, Effect: ir.Reads}
)

// bitOrElement compiles x[index] where x may be an Integer or an Array.
func (s *specialiser) bitOrElement(x, index *ir.Value) *ir.Value {
	if !s.MayBeInt(s.TypeOf(x)) || !s.MayBeInt(s.TypeOf(index)) || !s.intact(integer, "[]") || !s.intact(ir.ArrayKind, "[]") {
		return nil
	}
	if s.IsIntegerOperation(s.v, s.TypeOf(x), s.TypeOf(index)) {
		s.builtin(integer, "[]")
		return s.add(ir.IntBit, s.int(x), s.int(index))
	}
	kinds := ir.Map(s.Receivers(s.TypeOf(x), "[]"), func(class *world.Class) ir.Kind { return class.Kind })
	if !slices.Contains(kinds, ir.ArrayKind) || slices.Contains(kinds, ir.AnyKind) || slices.Contains(kinds, ir.HashKind) {
		return nil
	}
	s.builtin(integer, "[]")
	s.builtin(ir.ArrayKind, "[]")
	s.add(ir.Check, s.primitive(isIndexable, x))
	return s.primitive(bitOrElement, x, s.int(index))
}

var isEqual = &ir.Primitive{Function: "is_same_value", Rep: ir.Bool}

var hasKernel = &ir.Primitive{Function: "has_kernel", Rep: ir.Bool, Effect: ir.Reads}

// mayBeBasic reports whether x is expected to lack Kernel's methods at times.
func (s *specialiser) mayBeBasic(x *ir.Value) bool {
	return slices.ContainsFunc(s.Classes(s.TypeOf(x)), func(class *world.Class) bool { return s.Lookup(class, "nil?") == nil })
}

var isAnObjectOf = &ir.Primitive{Function: "is_an_object_of", Rep: ir.Bool, Effect: ir.Reads}

func (s *specialiser) isA(x, module *ir.Value, constant *ir.Assumption, class *world.Class) *ir.Value {
	switch {
	case class.Kind == ir.IntegerKind || class.Kind == ir.FloatKind || class.Kind == ir.SymbolKind:
		return s.add(ir.IsKind, x).At(int(class.Kind))
	case class.Kind >= ir.StringKind || !class.Builtin && !class.Module:
		constant.Guard.Add(ir.Assumption{Claim: ir.IsModule, Name: constant.Name, Int: 1})
		return s.primitive(isAnObjectOf, x, module)
	}
	constant.Guard.Add(ir.Assumption{Claim: ir.IsModule, Name: constant.Name})
	return s.primitive(isA, x, module)
}

var identityKinds = []ir.Kind{ir.IntegerKind, ir.SymbolKind, ir.NilKind, ir.TrueKind, ir.FalseKind}

// hasIdentity reports whether a value is expected to be equal to nothing but itself.
func (fn *function) hasIdentity(v *ir.Value) bool {
	classes := fn.Classes(fn.TypeOf(v))
	return len(classes) > 0 && fn.TypeOf(v).Bits&prove.Big == 0 &&
		!slices.ContainsFunc(classes, func(class *world.Class) bool { return !slices.Contains(identityKinds, class.Kind) })
}

// equal compiles x == y, given the methods that the comparison goes through.
func (s *specialiser) equal(x, y *ir.Value, names ...string) *ir.Value {
	if result := s.equalsLiteral(x, y, names); result != nil {
		return result
	}
	mayBeNil := (s.TypeOf(x).Bits|s.TypeOf(y).Bits)&prove.Nil != 0
	if !mayBeNil && s.isWide(s.v, x, y) && s.intact(integer, names...) {
		s.builtin(integer, names...)
		return s.wide("==", x, y)
	}
	if !mayBeNil && (s.isInt(x) || s.isFloat(x)) && s.isNumber(y) && s.intact(integer, names...) && s.intact(ir.FloatKind, names...) {
		if result := s.arithmetic("==", x, y); result != nil {
			s.builtin(map[bool]ir.Kind{true: integer, false: ir.FloatKind}[s.isInt(x)], names...)
			return result
		}
	}
	if !mayBeNil && names[len(names)-1] == "!=" && s.likely(x, text) && s.likely(y, text) && s.intact(text, names...) {
		s.builtin(text, names...)
		return equalText.build(s, s.checkKind(x, text), []*ir.Value{s.checkKind(y, text)})
	}
	identical := func(v *ir.Value) bool {
		return s.MayBeInt(s.TypeOf(v)) && (s.isInt(x) || s.isInt(y)) || s.hasIdentity(v)
	}
	// An Integer asks what it is compared with, unless that is a number.
	asks := s.TypeOf(x).Bits&prove.Int != 0
	if identical(x) && (identical(y) || !asks) && !slices.ContainsFunc(identityKinds, func(kind ir.Kind) bool { return !s.intact(kind, names...) }) {
		for _, kind := range identityKinds {
			s.builtin(kind, names...)
		}
		s.checkKind(x, ir.IdentityKind)
		if asks {
			s.checkKind(y, ir.IdentityKind)
		} else if x.Op != ir.Const && (y.Op != ir.Const || y.Rep == ir.Int || y.Rep == ir.Float) {
			s.add(ir.Check, s.add(ir.Not, s.add(ir.IsKind, x).At(int(integer))))
		}
		return s.add(ir.Same, x, y)
	}
	if names[len(names)-1] != "===" && (y.Is(ir.Nil{}) || y.IsSymbol()) && s.neverRedefined(append(names, "<=>", "respond_to?", "to_str", "to_ary", "to_hash")...) {
		return s.add(ir.Same, x, y)
	}
	return nil
}

func (s *specialiser) isInt(x *ir.Value) bool   { return s.TypeOf(x).Only(prove.Int) }
func (s *specialiser) isFloat(x *ir.Value) bool { return s.TypeOf(x).Only(prove.Float) }
func (s *specialiser) isNumber(x *ir.Value) bool {
	return s.TypeOf(x).Only(prove.Int | prove.Float)
}

func (s *specialiser) int(x *ir.Value) *ir.Value { return s.checkKind(x, integer) }

func (s *specialiser) float(x *ir.Value) *ir.Value {
	switch {
	case s.isInt(x):
		return s.add(ir.IntToFloat, s.int(x))
	case s.isFloat(x):
		return s.checkKind(x, ir.FloatKind)
	}
	return s.add(ir.NumberToFloat, raw(x))
}

type operator struct {
	onInts, onFloats ir.Op
	swapped          bool
}

var operators = map[string]operator{
	"+": {ir.IntAdd, ir.FloatAdd, false}, "-": {ir.IntSub, ir.FloatSub, false}, "*": {ir.IntMul, ir.FloatMul, false},
	"/": {ir.IntDiv, ir.FloatDiv, false}, "%": {onInts: ir.IntMod}, "&": {onInts: ir.IntAnd}, "|": {onInts: ir.IntOr},
	"^": {onInts: ir.IntXor}, "<<": {onInts: ir.IntShl}, ">>": {onInts: ir.IntShr}, "==": {ir.IntEq, ir.FloatEq, false},
	"<": {ir.IntLt, ir.FloatLt, false}, "<=": {ir.IntLe, ir.FloatLe, false},
	">": {ir.IntLt, ir.FloatLt, true}, ">=": {ir.IntLe, ir.FloatLe, true},
}

// arithmetic compiles an operator on two numbers, or returns nil.
func (s *specialiser) arithmetic(name string, x, y *ir.Value) *ir.Value {
	if s.isWide(s.v, x, y) {
		return s.wide(name, x, y)
	}
	operator, ok := operators[name]
	if name == "**" && y.Is(int64(2)) {
		operator, ok, y = operators["*"], true, x
	} else if name == "**" {
		return s.floatPower(x, y)
	}
	if !ok || !s.intact(integer, name) || s.TypeOf(s.v).Bits&prove.Big != 0 {
		return nil
	}
	// Only Integers have bitwise operators that take Integers.
	unexplained := func(v *ir.Value) bool { return len(s.Classes(s.TypeOf(v))) == 0 }
	bitwise := operator.onFloats == ir.Invalid && name != "%"
	switch {
	case s.isInt(x) && (s.isInt(y) || bitwise && unexplained(y)), bitwise && name != "<<" && unexplained(x) && s.isInt(y),
		s.IsIntegerOperation(s.v, s.TypeOf(x), s.TypeOf(y)):
		s.builtin(integer, name)
		x, y = s.int(x), s.int(y)
		operator.onFloats = operator.onInts
	case operator.onFloats == ir.Invalid || !s.isNumber(x) || !s.isNumber(y) || !s.isFloat(x) && !s.isFloat(y) || !s.intact(ir.FloatKind, name):
		return nil
	default:
		s.builtin(integer, name)
		s.builtin(ir.FloatKind, name)
		convert := s.float
		if operator.onFloats >= ir.FloatEq {
			convert = s.exactFloat
		}
		x, y = convert(x), convert(y)
	}
	if operator.swapped {
		x, y = y, x
	}
	return s.add(operator.onFloats, x, y)
}

var exactNumber = &ir.Primitive{Function: "is_exact_float", Rep: ir.Bool}

// exactFloat converts a number for a comparison, which must not round it.
func (s *specialiser) exactFloat(x *ir.Value) *ir.Value {
	if s.isInt(x) {
		return s.add(ir.ExactFloat, s.int(x))
	} else if !s.isFloat(x) {
		s.add(ir.Check, s.primitive(exactNumber, x))
	}
	return s.float(x)
}
