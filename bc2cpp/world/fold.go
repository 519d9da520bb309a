package world

import "math/big"

// FoldIntegers computes a built-in Integer operator. It returns nil unless the result is an int64.
func FoldIntegers(operator string, x, y int64) any {
	a, b := big.NewInt(x), big.NewInt(y)
	switch small := y >= 0 && y < 64; {
	case operator == "+":
		a.Add(a, b)
	case operator == "-":
		a.Sub(a, b)
	case operator == "*":
		a.Mul(a, b)
	case operator == "/" && y > 0:
		a.Div(a, b)
	case operator == "%" && y > 0:
		a.Mod(a, b)
	case operator == "&":
		a.And(a, b)
	case operator == "|":
		a.Or(a, b)
	case operator == "^":
		a.Xor(a, b)
	case operator == "<<" && small:
		a.Lsh(a, uint(y))
	case operator == ">>" && small:
		a.Rsh(a, uint(y))
	case operator == "**" && small:
		a.Exp(a, b, nil)
	default:
		return nil
	}
	if !a.IsInt64() {
		return nil
	}
	return a.Int64()
}
