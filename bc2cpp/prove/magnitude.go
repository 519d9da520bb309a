package prove

import (
	"math"
	"math/big"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// magnitudeOf returns the Bits of a constant Integer.
func magnitudeOf(n *big.Int) Bits {
	switch {
	case n.IsInt64() && n.Int64() >= ir.MinFixnum && n.Int64() <= ir.MaxFixnum:
		return Int
	case n.IsUint64():
		return Big
	}
	return Big | Huge
}

// magnitude says how far beyond a fixnum the result of an Integer operator can be expected to go.
func (n native) magnitude() Bits {
	x, y := n.self.Bits&(Big|Huge), n.argument(0).Bits&(Big|Huge)
	var left, right *big.Int
	if n.site.Op == ir.Send && n.site.Name == n.name && len(n.site.Arguments()) > 0 {
		if whole := n.Evaluate(n.site, n.consult); whole != nil {
			return magnitudeOf(whole) &^ Int
		}
		left, right = n.Evaluate(n.site.Args[0], n.consult), n.Evaluate(n.site.Args[1], n.consult)
	}
	above := func(limit int64) bool { return right != nil && right.Cmp(big.NewInt(limit)) > 0 }
	grows := x|y != 0
	switch n.name {
	case "%", "modulo":
		if above(0) {
			return magnitudeOf(new(big.Int).Sub(right, big.NewInt(1))) &^ Int
		}
		return y
	case "&":
		// A wide mask is there because the other side can be expected to reach it.
		if left != nil && left.Sign() >= 0 {
			return x &^ (Huge &^ y)
		} else if right != nil && right.Sign() >= 0 {
			return y &^ (Huge &^ x)
		}
		return x & y
	case "|", "^":
		return x | y
	case "/":
		return x
	case ">>":
		if x == Big && above(1) {
			return 0
		}
		return x
	case "<<":
		if !grows && right == nil && left != nil && left.Cmp(big.NewInt(1)) == 0 && n.amongWords() {
			return Big
		}
		grows = grows || above(59)
	case "*":
		grows = grows || above(math.MaxInt64>>8)
	case "**", "pow":
		if len(n.args) == 2 {
			return n.argument(1).Bits & (Big | Huge)
		}
		grows = grows || above(60)
	}
	if grows {
		return Big | Huge
	}
	return 0
}

// amongWords reports whether the running body deals in unsigned words, so that a single bit may be one too.
func (a *Analysis) amongWords() bool {
	return slices.ContainsFunc(a.running.types, func(t Type) bool { return t.Bits&(Big|Huge) == Big })
}

// IsIntegral reports whether a type holds Integers of any size, and nothing else but nil or the unknown.
func (t Type) IsIntegral() bool { return t.Only(Int | Big | Huge) }

// IsWord reports whether a type holds Integers that a uint64 can be expected to hold.
func (t Type) IsWord() bool { return t.Only(Int | Big) }
