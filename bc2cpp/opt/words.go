package opt

import (
	"math"
	"math/big"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// Arithmetic beyond a fixnum is done on unsigned words where its result is sure to be one, and else by an
// IntegerOp, which is exact at any size. An IntegerOp that only a mask reads is dropped by `wrap`.

var (
	comparisons = []string{"==", "<", "<=", ">", ">="}
	twoToThe64  = new(big.Int).Lsh(big.NewInt(1), 64)
)

// isWide reports whether an operator has Integers for operands, and it or they may go beyond a fixnum.
func (fn *function) isWide(v, x, y *ir.Value) bool {
	left, right := fn.TypeOf(x), fn.TypeOf(y)
	return !fn.off(wideIntegers) && left.IsIntegral() && right.IsIntegral() && (left.Bits|right.Bits|fn.TypeOf(v).Bits)&prove.Big != 0
}

// constantOf returns the Integer that a typed value is certain to be, or nil.
func constantOf(v *ir.Value) *big.Int {
	switch v.Op {
	case ir.Const, ir.Literal, ir.IntegerOp:
		return world.AsInteger(v.Aux)
	case ir.KnownConst:
		return world.AsInteger(v.Aux.(*ir.Assumption).Value)
	case ir.ConstWord:
		return new(big.Int).SetUint64(uint64(v.Int))
	default:
		return nil
	}
}

// wide compiles an operator for which isWide holds, or returns nil.
func (s *specialiser) wide(name string, x, y *ir.Value) *ir.Value {
	if name == "**" {
		// A power of two is a shift, which needs no more than an IntegerOp has.
		if !x.Is(int64(2)) || y.Op != ir.Const || y.Min < 0 || y.Max > 1<<12 || !s.intact(integer, name) {
			return nil
		}
		s.builtin(integer, name)
		return s.exact("<<", s.f.Const(int64(1)), y)
	}
	if _, ok := operators[name]; !ok || !s.intact(integer, name) {
		return nil
	}
	result := s.onWords(name, x, y)
	switch {
	case result != nil:
	case name == "/" || name == "%":
		return nil
	case slices.Contains(comparisons, name):
		order, zero := s.primitive(compareIntegers, s.integer(x), s.integer(y)), s.f.Const(int64(0))
		if operators[name].swapped {
			order, zero = zero, order
		}
		result = s.add(operators[name].onInts, order, zero)
	case name == "<<" || name == ">>":
		result = s.exact(name, x, s.fit(s.int(y)))
	default:
		result = s.exact(name, x, y)
	}
	s.builtin(integer, name)
	return result
}

var compareIntegers = &ir.Primitive{Function: "integer_compare", Rep: ir.Int, Signed: true}

func (s *specialiser) integer(x *ir.Value) *ir.Value {
	if s.isInt(x) && x.Rep == ir.Tagged && constantOf(x) == nil {
		return s.int(x)
	} else if x = raw(x); !isInteger(x) {
		s.add(ir.CheckKind, x).At(int(integer))
	}
	return x
}

// isInteger reports whether a value is certain to be an Integer, of any size.
func isInteger(v *ir.Value) bool {
	return v.Rep == ir.Int || v.Rep == ir.Word || v.Op == ir.IntegerOp || constantOf(v) != nil
}

func (s *specialiser) exact(name string, x, y *ir.Value) *ir.Value {
	var folded any
	if a, b := constantOf(x), constantOf(y); a != nil && b != nil {
		folded = world.FoldIntegers(name, a, b)
	}
	if n, small := folded.(int64); small {
		return s.f.Const(n)
	}
	return s.add(ir.IntegerOp, s.integer(x), s.integer(y)).Named(name).With(folded)
}

// fitsWord reports whether an operand is to be guarded as a word. That a fixnum is not negative is a guess.
func (s *specialiser) fitsWord(x *ir.Value) bool {
	if n := constantOf(x); n != nil {
		return n.IsUint64()
	}
	return x.Op != ir.IntegerOp && s.TypeOf(x).IsWord()
}

func (s *specialiser) word(x *ir.Value) *ir.Value {
	if n := constantOf(x); n != nil {
		return s.add(ir.ConstWord).At(int(n.Uint64()))
	} else if x.Rep == ir.Word {
		return x
	}
	return s.add(ir.UnboxWord, raw(x))
}

// onWords compiles an operator whose result no word overflows, or returns nil.
func (s *specialiser) onWords(name string, x, y *ir.Value) *ir.Value {
	op := func(name string, most uint64, a, b *ir.Value) *ir.Value {
		v := s.add(ir.WordOp, a, b).Named(name)
		if most <= math.MaxInt64 {
			v.Rep, v.Int = ir.Int, int64(most)
		}
		return v
	}
	most := func(x *ir.Value) uint64 {
		if n := constantOf(x); n != nil {
			return n.Uint64()
		}
		return math.MaxUint64
	}
	if name == "&" && s.fitsWord(x) && (constantOf(x) != nil || !s.fitsWord(y)) {
		x, y = y, x
	}
	switch operand := constantOf(y); {
	case constantOf(x) != nil && operand != nil:
	case name == "&" && s.fitsWord(y) && (operand != nil || !s.isInt(y)):
		return op(name, most(y), s.add(ir.LowWord, s.integer(x)), s.word(y))
	case name == "%" && operand != nil && operand.Sign() > 0 && operand.Cmp(twoToThe64) <= 0 && operand.TrailingZeroBits() == uint(operand.BitLen()-1):
		mask := operand.Uint64() - 1
		return op("&", mask, s.add(ir.LowWord, s.integer(x)), s.add(ir.ConstWord).At(int(mask)))
	case name == "<<" && x.Is(int64(1)) && s.TypeOf(s.v).IsWord():
		count := s.int(y)
		s.add(ir.Check, s.add(ir.IntEq, s.add(ir.IntShr, count, s.f.Const(int64(6))), s.f.Const(int64(0))))
		return op(name, math.MaxUint64, x, count)
	case !s.fitsWord(x) || !s.fitsWord(y):
	case name == ">>":
		limit := uint64(math.MaxUint64)
		if operand != nil {
			limit >>= operand.Uint64()
		}
		return op(name, limit, s.word(x), s.word(y))
	case name == "%" || name == "/":
		divisor, limit := s.word(y), uint64(math.MaxUint64)
		if name == "%" && s.isInt(y) {
			divisor, limit = s.word(s.int(y)), min(most(y), ir.MaxFixnum)
		}
		s.add(ir.Check, compareWords(s.add(ir.WordOp, divisor, s.f.Const(int64(0))).Named(">")))
		return op(name, limit, s.word(x), divisor)
	case name == "|" || name == "^":
		return op(name, math.MaxUint64, s.word(x), s.word(y))
	case slices.Contains(comparisons, name) && (x.Rep == ir.Word || y.Rep == ir.Word):
		return compareWords(op(name, math.MaxUint64, s.word(x), s.word(y)))
	}
	return nil
}

func compareWords(v *ir.Value) *ir.Value {
	v.Rep = ir.Bool
	return v
}

// unboxWords keeps a phi as a word if it is likely to be one, and a word flows into it.
func unboxWords(fn *function) {
	for changed := true; changed; {
		changed = false
		fn.f.Each(func(phi *ir.Value) {
			if phi.Op != ir.Phi || phi.Rep != ir.Tagged || !slices.ContainsFunc(phi.Args, func(x *ir.Value) bool { return x.Rep == ir.Word }) ||
				fn.TypeOf(phi).Bits&^(prove.Int|prove.Big) != 0 || !fn.TypeOf(phi).IsWord() {
				return
			}
			for i, x := range phi.Args {
				if n := constantOf(x); x.Rep != ir.Word && phi.Block.Preds[i].Kind != ir.Goto || n != nil && !n.IsUint64() || n == nil && x.Op == ir.Const {
					return
				}
			}
			phi.Rep, changed = ir.Word, true
			for i, x := range phi.Args {
				if x.Rep != ir.Word {
					phi.Args[i] = phi.Block.Preds[i].Add(ir.UnboxWord, nil, raw(x))
				}
			}
		})
	}
}

func lowBits(n *big.Int) uint64 { return new(big.Int).Mod(n, twoToThe64).Uint64() }
