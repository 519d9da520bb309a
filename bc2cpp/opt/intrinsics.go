package opt

import (
	"fmt"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
)

// intrinsic is what the compiler knows of a built-in method.
type intrinsic struct {
	params []ir.Kind // that the arguments must be expected to have
	build  func(s *specialiser, self *ir.Value, args []*ir.Value) *ir.Value
}

func op(op ir.Op, params ...ir.Kind) intrinsic {
	return intrinsic{params, func(s *specialiser, self *ir.Value, args []*ir.Value) *ir.Value {
		return s.add(op, append([]*ir.Value{self}, args...)...)
	}}
}

func primitive(p ir.Primitive, params ...ir.Kind) intrinsic {
	return intrinsic{params, func(s *specialiser, self *ir.Value, args []*ir.Value) *ir.Value {
		return s.primitive(&p, append([]*ir.Value{self}, args...)...)
	}}
}

func (s *specialiser) primitive(p *ir.Primitive, args ...*ir.Value) *ir.Value {
	v := s.add(ir.Intrinsic, args...).With(p)
	v.Rep = p.Rep
	return v
}

// formula is an intrinsic without arguments.
func formula(build func(s *specialiser, x *ir.Value) *ir.Value) intrinsic {
	return intrinsic{nil, func(s *specialiser, self *ir.Value, _ []*ir.Value) *ir.Value { return build(s, self) }}
}

// with applies an operation to the receiver and a constant.
func with(op ir.Op, constant any) intrinsic {
	return formula(func(s *specialiser, x *ir.Value) *ir.Value { return s.add(op, x, s.f.Const(constant)) })
}

// from applies an operation to a constant and the receiver.
func from(op ir.Op, constant any) intrinsic {
	return formula(func(s *specialiser, x *ir.Value) *ir.Value { return s.add(op, s.f.Const(constant), x) })
}

// then applies one intrinsic to the result of another.
func then(first, second intrinsic) intrinsic {
	return intrinsic{first.params, func(s *specialiser, self *ir.Value, args []*ir.Value) *ir.Value {
		return second.build(s, first.build(s, self, args), nil)
	}}
}

func floatFunction(name string) intrinsic {
	return formula(func(s *specialiser, x *ir.Value) *ir.Value { return s.add(ir.FloatFunction, x).Named(name) })
}

func rangePart(part int) intrinsic {
	return formula(func(s *specialiser, x *ir.Value) *ir.Value { return s.add(ir.RangePart, x).At(part) })
}

// storing is an operation that stores its last argument, and gives that or the receiver.
func storing(store ir.Op, givesSelf bool, params ...ir.Kind) intrinsic {
	return intrinsic{params, func(s *specialiser, self *ir.Value, args []*ir.Value) *ir.Value {
		last := len(args) - 1
		args[last] = s.fit(args[last])
		s.add(store, append([]*ir.Value{self}, args...)...)
		if givesSelf {
			return self
		}
		return args[last]
	}}
}

const (
	anything = ir.AnyKind
	integer  = ir.IntegerKind
	text     = ir.StringKind
	mutates  = ir.Reads | ir.Writes | ir.Raises
)

var (
	itself     = formula(func(_ *specialiser, x *ir.Value) *ir.Value { return x })
	isZero     = with(ir.IntEq, int64(0))
	stringSize = primitive(ir.Primitive{Function: "string_bytesize", Rep: ir.Int, Effect: ir.Reads})
	hashSize   = primitive(ir.Primitive{Function: "hash_size", Rep: ir.Int, Effect: ir.Reads})
	hashHas    = primitive(ir.Primitive{Function: "hash_has", Rep: ir.Bool, Effect: ir.Opaque}, anything)
	hashSet    = primitive(ir.Primitive{Function: "hash_set", Rep: ir.Tagged, Effect: ir.Opaque}, anything, anything)
	charCount  = primitive(ir.Primitive{Function: "string_size", Rep: ir.Int, Effect: ir.Reads})
	equalText  = primitive(ir.Primitive{Function: "string_equal", Rep: ir.Bool, Effect: ir.Reads}, text)
	clamp      = intrinsic{[]ir.Kind{integer, integer}, func(s *specialiser, x *ir.Value, args []*ir.Value) *ir.Value {
		s.builtin(integer, "<=>")
		s.add(ir.Check, s.add(ir.IntLe, args[0], args[1]))
		return s.add(ir.IntMin, s.add(ir.IntMax, x, args[0]), args[1])
	}}
	isA = &ir.Primitive{Function: "is_a", Rep: ir.Bool, Effect: ir.Reads}
)

// intrinsics are keyed by class, method and number of arguments. Operators on two numbers are in arithmetic.
var intrinsics = map[string]intrinsic{
	"Integer#-@/0": from(ir.IntSub, int64(0)), "Integer#~/0": with(ir.IntXor, int64(-1)),
	"Integer#succ/0": with(ir.IntAdd, int64(1)), "Integer#pred/0": with(ir.IntSub, int64(1)),
	"Integer#abs/0": op(ir.IntAbs), "Integer#to_f/0": op(ir.IntToFloat), "Integer#[]/1": op(ir.IntBit, integer),
	"Integer#to_i/0": itself, "Integer#floor/0": itself, "Integer#ceil/0": itself, "Integer#round/0": itself,
	"Integer#zero?/0": isZero, "Integer#positive?/0": from(ir.IntLt, int64(0)), "Integer#negative?/0": with(ir.IntLt, int64(0)),
	"Integer#even?/0": then(with(ir.IntAnd, int64(1)), isZero),
	"Integer#odd?/0":  then(with(ir.IntAnd, int64(1)), with(ir.IntEq, int64(1))),
	"Integer#**/1":    op(ir.IntPow, integer), "Integer#pow/1": op(ir.IntPow, integer),
	"Integer#between?/2": {clamp.params, func(s *specialiser, x *ir.Value, args []*ir.Value) *ir.Value {
		return s.add(ir.IntEq, clamp.build(s, x, args), x)
	}},
	"Integer#<=>/1": op(ir.IntCompare, integer), "Integer#div/1": op(ir.IntDiv, integer),
	"Integer#divmod/1": {[]ir.Kind{integer}, func(s *specialiser, x *ir.Value, args []*ir.Value) *ir.Value {
		return s.add(ir.NewArray, s.add(ir.IntDiv, x, args[0]), s.add(ir.IntMod, x, args[0]))
	}},
	"Integer#clamp/2": clamp,

	"Float#__rounding_error/1": {[]ir.Kind{ir.FloatKind}, func(s *specialiser, x *ir.Value, args []*ir.Value) *ir.Value {
		return s.add(ir.FloatFunction, x, args[0]).Named("rounding_error")
	}},
	"Float#-@/0": floatFunction("negate"), "Float#abs/0": floatFunction("fabs"), "Float#to_f/0": itself,
	"Float#to_i/0": op(ir.FloatToInt), "Float#truncate/0": op(ir.FloatToInt),
	"Float#floor/0": then(floatFunction("floor"), op(ir.FloatToInt)), "Float#ceil/0": then(floatFunction("ceil"), op(ir.FloatToInt)),
	"Float#round/0": then(floatFunction("round"), op(ir.FloatToInt)), "Float#zero?/0": with(ir.FloatEq, 0.0),

	"Array#size/0": op(ir.ArrayLen), "Array#length/0": op(ir.ArrayLen), "Array#__size/0": op(ir.ArrayLen),
	"Array#empty?/0": then(op(ir.ArrayLen), isZero),
	"Array#[]/1":     op(ir.ArrayAt, integer), "Array#at/1": op(ir.ArrayAt, integer), "Array#__at/1": op(ir.ArrayAt, integer),
	"Array#first/0": with(ir.ArrayAt, int64(0)), "Array#last/0": with(ir.ArrayAt, int64(-1)),
	"Array#[]=/2": storing(ir.ArrayPut, false, integer, anything), "Array#__put/2": storing(ir.ArrayPut, false, integer, anything),
	"Array#<</1": storing(ir.ArrayPush, true, anything), "Array#push/1": storing(ir.ArrayPush, true, anything),
	"Array#__push/1":  storing(ir.ArrayPush, true, anything),
	"Array#pop/0":     primitive(ir.Primitive{Function: "array_pop", Rep: ir.Tagged, Effect: mutates | ir.WritesArrays}),
	"Array#shift/0":   primitive(ir.Primitive{Function: "array_shift", Rep: ir.Tagged, Effect: mutates | ir.WritesArrays}),
	"Array#[]=/3":     primitive(ir.Primitive{Function: "array_splice", Rep: ir.Tagged, Effect: mutates | ir.WritesArrays}, integer, integer, ir.ArrayKind),
	"Array#rotate!/1": primitive(ir.Primitive{Function: "array_rotate", Rep: ir.Tagged, Effect: mutates | ir.WritesArrays}, integer),
	"Array#__sized/0": primitive(ir.Primitive{Function: "array_sized", Rep: ir.Tagged, Effect: ir.Reads | ir.Allocates, Kind: ir.ArrayKind}),

	"Array#__items/0": formula(func(s *specialiser, x *ir.Value) *ir.Value { s.builtin(ir.ArrayKind, "each"); return x }),

	"Hash#__after/1": primitive(ir.Primitive{Function: "hash_after", Rep: ir.Tagged, Effect: ir.Reads | ir.Raises}, anything),
	"Hash#__key/1":   primitive(ir.Primitive{Function: "hash_key_at", Rep: ir.Tagged, Effect: ir.Reads}, anything),
	"Hash#__value/1": primitive(ir.Primitive{Function: "hash_value_at", Rep: ir.Tagged, Effect: ir.Reads}, anything),

	"Range#begin/0": rangePart(0), "Range#end/0": rangePart(1), "Range#exclude_end?/0": rangePart(2),

	"Hash#[]/1":    primitive(ir.Primitive{Function: "hash_get", Rep: ir.Tagged, Effect: ir.Opaque}, anything),
	"Hash#fetch/1": primitive(ir.Primitive{Function: "hash_fetch", Rep: ir.Tagged, Effect: ir.Opaque}, anything),
	"Hash#fetch/2": primitive(ir.Primitive{Function: "hash_fetch_or", Rep: ir.Tagged, Effect: ir.Opaque}, anything, anything),
	"Hash#[]=/2":   hashSet, "Hash#store/2": hashSet, "Hash#key?/1": hashHas, "Hash#has_key?/1": hashHas, "Hash#include?/1": hashHas,
	"Hash#size/0": hashSize, "Hash#length/0": hashSize, "Hash#empty?/0": then(hashSize, isZero),

	"String#bytesize/0": stringSize, "String#empty?/0": then(stringSize, isZero), "String#size/0": charCount, "String#length/0": charCount,
	"String#==/1": equalText, "String#===/1": equalText,
	"String#[]/1":        primitive(ir.Primitive{Function: "string_at", Rep: ir.Tagged, Effect: ir.Reads | ir.Allocates}, integer),
	"String#__char_at/1": primitive(ir.Primitive{Function: "string_at_offset", Rep: ir.Tagged, Effect: ir.Reads | ir.Allocates}, integer),
	"String#<</1":        primitive(ir.Primitive{Function: "string_append", Rep: ir.Tagged, Effect: mutates, Kind: text}, text),
	"String#+/1":         primitive(ir.Primitive{Function: "string_plus", Rep: ir.Tagged, Effect: mutates, Kind: text}, text),
	"String#<=>/1":       primitive(ir.Primitive{Function: "string_compare", Rep: ir.Tagged, Effect: ir.Reads}, text),
	"String#ord/0":       primitive(ir.Primitive{Function: "string_ord", Rep: ir.Tagged, Effect: mutates}),
	"String#setbyte/2":   primitive(ir.Primitive{Function: "string_setbyte", Rep: ir.Tagged, Effect: mutates}, integer, integer),
	"String#to_s/0":      itself,
	"String#getbyte/1":   primitive(ir.Primitive{Function: "string_getbyte", Rep: ir.Tagged, Effect: ir.Reads}, integer),
}

func intrinsicKey(t *target, argc int) string { return fmt.Sprintf("%s#%s/%d", t.kind(), t.name, argc) }

func callsProc(t *target, argc int) bool {
	return t.kind() == ir.ProcKind && (t.name == "call" || t.name == "[]") && argc <= maxDirectArguments
}

func hasIntrinsic(t *target, argc int) bool {
	_, known := intrinsics[intrinsicKey(t, argc)]
	_, operator := operators[t.name]
	return known || callsProc(t, argc) || operator && argc == 1 && (t.kind() == ir.IntegerKind || t.kind() == ir.FloatKind)
}

// intrinsic replaces a call of a built-in method, or returns nil.
func (s *specialiser) intrinsic(t *target, self *ir.Value, args []*ir.Value) *ir.Value {
	if result := s.mathFunction(t, self, args); result != nil {
		return result
	}
	if result := s.makeArray(t, self, args); result != nil {
		return result
	}
	if t.method.Owner.Name == "BasicObject" && t.kind() == ir.AnyKind {
		if t.name == "initialize" && len(args) == 0 {
			return s.checkTarget(self, t)
		} else if t.name == "==" && len(args) == 1 && s.TypeOf(self).Bits&prove.Nil == 0 {
			return s.add(ir.Same, s.checkTarget(self, t), args[0])
		}
	}
	if callsProc(t, len(args)) {
		return s.callBlock(s.checkTarget(self, t), args)
	}
	if t.name == "+@" && self.Op == ir.NewString && self.Int == seenOnce {
		return s.checkTarget(self, t)
	}
	if extreme := s.extreme(t, self, args); extreme != nil {
		return extreme
	}
	if covers := s.covers(t, self, args); covers != nil {
		return covers
	}
	known, ok := intrinsics[intrinsicKey(t, len(args))]
	if !ok || s.TypeOf(s.v).Bits&prove.Big != 0 && t.kind() == integer || t.name == "__items" && !s.intact(ir.ArrayKind, "each") {
		return nil
	}
	for i, kind := range known.params {
		index := kind == integer && (t.kind() != integer || t.name == "[]") && (len(s.Classes(s.TypeOf(args[i]))) == 0 || s.MayBeInt(s.TypeOf(args[i])))
		if kind != anything && !s.likely(args[i], kind) && !index || kind == text && s.TypeOf(args[i]).Bits&prove.Nil != 0 && (t.name[0] == '=' || t.name == "<=>") {
			return nil
		}
	}
	self, args = s.checkTarget(self, t), slices.Clone(args)
	for i, kind := range known.params {
		if kind != anything {
			args[i] = s.checkKind(args[i], kind)
		}
	}
	return known.build(s, self, args)
}

// covers compiles the test of an Integer against a Range of Integers that is written out.
func (s *specialiser) covers(t *target, span *ir.Value, args []*ir.Value) *ir.Value {
	if !slices.Contains([]string{"===", "cover?", "include?"}, t.name) || len(args) != 1 || span.Op != ir.NewRange || !span.Unchecked ||
		!s.isInt(args[0]) || s.TypeOf(args[0]).Bits&prove.Nil != 0 || !s.intact(integer, "<=>") {
		return nil
	}
	s.checkTarget(span, t)
	s.builtin(integer, "<=>")
	x, below := s.int(args[0]), map[bool]ir.Op{false: ir.IntLe, true: ir.IntLt}[span.Int != 0]
	return s.primitive(both, s.add(ir.IntLe, span.Args[0], x), s.add(below, x, span.Args[1]))
}
