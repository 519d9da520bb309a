package opt

import (
	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

var (
	arrayFilled  = &ir.Primitive{Function: "array_filled", Rep: ir.Tagged, Effect: ir.Allocates | ir.Raises, Kind: ir.ArrayKind}
	arrayReserve = &ir.Primitive{Function: "array_reserve", Effect: mutates | ir.WritesArrays}
)

// makeArray compiles Array.new with a size, and the start of the same with a block. Otherwise it returns nil.
func (s *specialiser) makeArray(t *target, self *ir.Value, args []*ir.Value) *ir.Value {
	if len(args) == 0 || !s.isInt(args[0]) {
		return nil
	}
	switch {
	case t.name == "new" && len(args) <= 2 && len(t.classes) == 1 && t.classes[0].Attached == s.Named("Array") && s.intact(ir.ArrayKind, "initialize"):
		s.add(ir.Check, s.primitive(isArrayClass, s.checkTarget(self, t)))
		s.builtin(ir.ArrayKind, "initialize")
		return s.primitive(arrayFilled, s.arraySize(args[0]), append(args, s.f.Nil())[1])
	case t.name == "__prepare" && len(args) == 3 && t.kind() == ir.ArrayKind && args[2].Is(true):
		array, size := s.checkTarget(self, t), s.arraySize(args[0])
		s.add(ir.Check, s.add(ir.IntEq, s.add(ir.ArrayLen, array), s.f.Const(int64(0))))
		s.primitive(arrayReserve, array, size)
		return size
	}
	return nil
}

// arraySize guards that a size is one that no error is raised for.
func (s *specialiser) arraySize(size *ir.Value) *ir.Value {
	const bits = int64(32)
	size = s.int(size)
	s.add(ir.Check, s.add(ir.IntEq, s.add(ir.IntShr, size, s.f.Const(bits)), s.f.Const(int64(0))))
	return size
}
