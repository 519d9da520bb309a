package world

import (
	"math/big"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// maxFolded is the most bits that a folded Integer has.
const maxFolded = 256

// AsInteger returns an int64 or a *big.Int as the latter, and anything else as nil.
func AsInteger(constant any) *big.Int {
	if n, ok := constant.(int64); ok {
		return big.NewInt(n)
	}
	n, _ := constant.(*big.Int)
	return n
}

// FoldIntegers computes a built-in Integer operator on two constants. It returns an int64, a *big.Int or nil.
func FoldIntegers(operator string, x, y any) any {
	a, b, z := AsInteger(x), AsInteger(y), new(big.Int)
	if a == nil || b == nil || a.BitLen() > maxFolded {
		return nil
	}
	switch small := b.IsUint64() && b.Uint64() < maxFolded; {
	case operator == "+":
		z.Add(a, b)
	case operator == "-":
		z.Sub(a, b)
	case operator == "*":
		z.Mul(a, b)
	case operator == "/" && b.Sign() > 0:
		z.Div(a, b)
	case operator == "%" && b.Sign() > 0:
		z.Mod(a, b)
	case operator == "&":
		z.And(a, b)
	case operator == "|":
		z.Or(a, b)
	case operator == "^":
		z.Xor(a, b)
	case operator == "<<" && small:
		z.Lsh(a, uint(b.Uint64()))
	case operator == ">>" && small:
		z.Rsh(a, uint(b.Uint64()))
	case operator == "**" && small:
		z.Exp(a, b, nil)
	default:
		return nil
	}
	if z.IsInt64() {
		return z.Int64()
	} else if z.BitLen() > maxFolded {
		return nil
	}
	return z
}

// Evaluate returns the Integer that a lifted value spells with literals, constants and operators, or nil.
// It tells consulted the name of each constant that it looks up.
func (w *World) Evaluate(v *ir.Value, consulted func(name string)) *big.Int {
	const maxDepth = 3
	var evaluate func(*ir.Value, int) any
	evaluate = func(v *ir.Value, depth int) any {
		switch {
		case v.Op == ir.Const || v.Op == ir.Literal:
			return v.Aux
		case v.Op == ir.GetConst:
			consulted(v.Name)
			if constant := w.Constant(v.Pos.Body, v.Name); constant != nil {
				return constant.Value
			}
		case v.Op == ir.Send && len(v.Arguments()) == 1 && depth < maxDepth:
			return FoldIntegers(v.Name, evaluate(v.Args[0], depth+1), evaluate(v.Args[1], depth+1))
		}
		return nil
	}
	return AsInteger(evaluate(v, 0))
}
