package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// wrap has a formula whose result is masked wrap round at 64 bits, since the low bits of a sum, a product or a
// left shift depend on no higher ones. It then neither overflows nor needs a bigint. A product that is reduced
// by some other modulus may take 128 bits.
func wrap(fn *function) {
	for _, b := range fn.f.Blocks {
		w := &wrapper{b: b}
		values := b.Values
		b.Values = nil
		for _, w.v = range values {
			w.v.ResolveArgs()
			w.rewrite(w.v)
			b.Append(w.v)
		}
	}
	fn.f.Tidy()
}

type wrapper struct {
	b *ir.Block
	v *ir.Value // being rewritten
}

const maxWrapped = 6

var wrappingOperators = []string{"+", "-", "*", "&", "|", "^", "<<"}

func (w *wrapper) rewrite(v *ir.Value) {
	switch v.Op {
	case ir.LowWord:
		if low := w.low(v.Args[0], 0); low != nil {
			v.ReplaceWith(low)
		}
	case ir.IntAnd:
		for i, mask := range v.Args {
			if x := v.Args[1-i]; v.Op == ir.IntAnd && mask.Min >= 0 && mayOverflow(x, 0) {
				v.Op, v.Name, v.Int, v.Args = ir.WordOp, "&", mask.Max, []*ir.Value{w.low(x, 0), mask}
			}
		}
	case ir.IntMod:
		x, modulus, addend := v.Args[0], v.Args[1], w.b.Func.Const(int64(0))
		if n, ok := modulus.IntConst(); ok && n > 0 && n&(n-1) == 0 && mayOverflow(x, 0) {
			v.Op, v.Name, v.Int, v.Args = ir.WordOp, "&", n-1, []*ir.Value{w.low(x, 0), w.b.Func.Const(n - 1)}
			return
		} else if x.Op == ir.IntAdd {
			x, addend = x.Args[0], x.Args[1]
		}
		if x.Op == ir.IntMul && !x.Unchecked && modulus.Max > 0 {
			v.Op, v.Args = ir.ProductMod, []*ir.Value{x.Args[0], x.Args[1], addend, modulus}
		}
	default:
	}
}

// wrappingName returns the operator of a value whose low bits follow from those of its operands, or "".
func wrappingName(v *ir.Value) string {
	name := integerOperators[v.Op]
	if v.Op == ir.IntegerOp {
		name = v.Name
	}
	if !slices.Contains(wrappingOperators, name) {
		return ""
	}
	return name
}

func mayOverflow(v *ir.Value, depth int) bool {
	return wrappingName(v) != "" && depth < maxWrapped &&
		(v.Has(ir.Fails) || mayOverflow(v.Args[0], depth+1) || mayOverflow(v.Args[1], depth+1))
}

// low returns a value with the same low 64 bits as an Integer. At depth 0 it returns nil if it has no better one.
func (w *wrapper) low(x *ir.Value, depth int) *ir.Value {
	// A longer shift would be refused as too large, or is one to the right.
	const maxShift = 1 << 20
	add := func(op ir.Op, args ...*ir.Value) *ir.Value { return w.b.Add(op, w.v.Pos, args...) }
	name := wrappingName(x)
	switch n := constantOf(x); {
	case n != nil && x.Rep == ir.Tagged:
		return add(ir.ConstWord).At(int(lowBits(n)))
	case name == "<<" && depth < maxWrapped:
		if count := x.Args[1]; count.Min < 0 || count.Max >= maxShift {
			add(ir.Check, compareWords(add(ir.WordOp, count, w.b.Func.Const(int64(maxShift))).Named("<")))
		}
		return add(ir.WordOp, w.low(x.Args[0], depth+1), x.Args[1]).Named(name)
	case name != "" && depth < maxWrapped:
		return add(ir.WordOp, w.low(x.Args[0], depth+1), w.low(x.Args[1], depth+1)).Named(name)
	case x.Rep != ir.Tagged:
		return x
	case depth == 0:
		return nil
	}
	return add(ir.LowWord, x)
}
