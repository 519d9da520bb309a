package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// mathFunctions gives the number of arguments of those for which the C library has Ruby's answer.
var mathFunctions = map[string]int{
	"sin": 1, "cos": 1, "tan": 1, "atan": 1, "exp": 1, "tanh": 1, "sqrt": 1, "log": 1, "log2": 1, "log10": 1, "atan2": 2, "hypot": 2,
}

// fromZero are those of them that raise for a negative number.
var fromZero = []string{"sqrt", "log", "log2", "log10"}

// mathFunction compiles a call of one of Math's, or returns nil.
func (s *specialiser) mathFunction(t *target, self *ir.Value, args []*ir.Value) *ir.Value {
	if argc, ok := mathFunctions[t.name]; !ok || argc != len(args) || t.method.Owner.Name != "Math" ||
		slices.ContainsFunc(args, func(x *ir.Value) bool { return !s.isNumber(x) }) {
		return nil
	}
	s.checkTarget(self, t)
	args = ir.Map(args, s.float)
	if slices.Contains(fromZero, t.name) {
		s.add(ir.Check, s.add(ir.FloatLe, s.f.Const(0.0), args[0]))
		args[0] = s.add(ir.FloatAdd, args[0], s.f.Const(0.0)) // Makes -0.0 zero.
	}
	return s.add(ir.FloatFunction, args...).Named(t.name)
}

// floatPower compiles x ** y where one is a Float, or returns nil.
func (s *specialiser) floatPower(x, y *ir.Value) *ir.Value {
	if !s.isNumber(x) || !s.isNumber(y) || !s.isFloat(x) && !s.isFloat(y) || !s.intact(integer, "**") || !s.intact(ir.FloatKind, "**") {
		return nil
	}
	s.builtin(integer, "**")
	s.builtin(ir.FloatKind, "**")
	base, exponent := s.float(x), s.float(y)
	if !s.isInt(y) { // A negative base may give a Complex.
		s.add(ir.Check, s.add(ir.FloatLe, s.f.Const(0.0), base))
	}
	return s.add(ir.FloatFunction, base, exponent).Named("pow")
}

// ordered guards that a value is a Float other than NaN.
func (s *specialiser) ordered(x *ir.Value) *ir.Value {
	x = s.float(x)
	s.add(ir.Check, s.add(ir.FloatEq, x, x))
	return x
}

// extreme compiles [a, b].min and [a, b].max, of Integers or of Floats.
func (s *specialiser) extreme(t *target, array *ir.Value, args []*ir.Value) *ir.Value {
	op, ok := map[string]ir.Op{"__min": ir.IntMin, "__max": ir.IntMax}[t.name]
	if !ok || len(args) > 0 || array.Op != ir.NewArray || len(array.Args) == 0 || !s.intact(ir.ArrayKind, t.name[2:]) {
		return nil
	}
	kind, is, check, name := integer, s.isInt, s.int, ""
	if s.isFloat(array.Args[0]) {
		kind, is, check, op, name = ir.FloatKind, s.isFloat, s.ordered, ir.FloatFunction, t.name[2:]
	}
	if !s.intact(kind, "<=>") || slices.ContainsFunc(array.Args, func(x *ir.Value) bool { return !is(x) }) {
		return nil
	}
	s.checkTarget(array, t)
	s.builtin(ir.ArrayKind, t.name[2:])
	s.builtin(kind, "<=>")
	s.add(ir.Check, s.add(ir.IntEq, s.add(ir.ArrayLen, array), s.f.Const(int64(len(array.Args)))))
	var result *ir.Value
	for i, written := range array.Args {
		element := s.add(ir.Element, array).At(i)
		element.Hint = s.Narrowed(written, s.Classes(s.TypeOf(written)))
		if element = check(element); i > 0 {
			element = s.add(op, result, element).Named(name)
		}
		result = element
	}
	return result
}
