package opt

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

type interval struct{ min, max int64 }

var (
	anyInt     = interval{math.MinInt64, math.MaxInt64}
	anyFixnum  = interval{ir.MinFixnum, ir.MaxFixnum}
	anyLength  = interval{0, 1 << 59}
	notReached = interval{1, 0}
)

// ranges bounds each Integer, and drops the checks that cannot fail.
func ranges(fn *function) {
	const growthLimit = 3
	bounds, grown := make([]interval, fn.f.NumValues()), make([]int, fn.f.NumValues())
	for i := range bounds {
		bounds[i] = notReached
	}
	of := func(v *ir.Value) interval {
		if n, ok := v.IntConst(); ok {
			return interval{n, n}
		}
		return bounds[v.ID]
	}
	graph := ir.Analyse(fn.f, false)
	for changed := true; changed; {
		changed = false
		fn.f.Each(func(v *ir.Value) {
			if v.Rep != ir.Int {
				return
			}
			old := bounds[v.ID]
			next, safe := bound(v, func(arg *ir.Value) interval { return narrow(graph, v, arg, of) })
			if next = next.join(old); v.Op == ir.Phi && next != old && old != notReached {
				if grown[v.ID]++; grown[v.ID] >= growthLimit {
					next = widen(old, next)
				}
			}
			changed = changed || next != old
			bounds[v.ID], v.Min, v.Max, v.Unchecked = next, next.min, next.max, safe || v.Op == ir.UnboxInt && v.Unchecked
		})
	}
	fn.f.Each(func(v *ir.Value) {
		if v.Op == ir.Fit && v.Args[0].Min >= ir.MinFixnum && v.Args[0].Max <= ir.MaxFixnum {
			v.ReplaceWith(v.Args[0])
		}
	})
	fn.f.Tidy()
}

func (a interval) join(b interval) interval {
	if a == notReached {
		return b
	} else if b == notReached {
		return a
	}
	return interval{min(a.min, b.min), max(a.max, b.max)}
}

// widen jumps to the next limit that matters, so that loops settle.
func widen(old, next interval) interval {
	for _, limit := range []int64{0, ir.MinFixnum, math.MinInt64} {
		if next.min < old.min && next.min >= limit {
			next.min = limit
			break
		}
	}
	for _, limit := range []int64{anyLength.max, ir.MaxFixnum, math.MaxInt64} {
		if next.max > old.max && next.max <= limit {
			next.max = limit
			break
		}
	}
	return next
}

// narrow bounds an operand by the comparisons on the way to its user, as far back as there is one way.
func narrow(graph *ir.Graph, user, x *ir.Value, of func(*ir.Value) interval) interval {
	const maxSteps = 40
	r := of(x)
	if user.Op == ir.Phi || x.Op == ir.Const || r == notReached {
		return r
	}
	for b, steps := user.Block, 0; b != x.Block && steps < maxSteps; b, steps = graph.Dominator(b), steps+1 {
		if len(b.Preds) != 1 || b.Preds[0].Kind != ir.If {
			continue
		}
		test := b.Preds[0].Control
		if test.Op != ir.IntLt && test.Op != ir.IntLe {
			continue
		}
		low, high, strict := test.Args[0], test.Args[1], test.Op == ir.IntLt
		if b.Preds[0].Succs[1] == b {
			low, high, strict = high, low, !strict
		}
		gap := map[bool]int64{true: 1}[strict]
		if other := of(high); low == x && other != notReached && other.max > r.min {
			r.max = min(r.max, other.max-gap)
		} else if other := of(low); high == x && other != notReached && other.min < r.max {
			r.min = max(r.min, other.min+gap)
		}
	}
	return r
}

// bound returns the values that an operation can give, and whether it is certain to succeed.
func bound(v *ir.Value, of func(*ir.Value) interval) (interval, bool) {
	switch v.Op {
	case ir.Phi:
		all := notReached
		for _, arg := range v.Args {
			all = all.join(of(arg))
		}
		return all, false
	case ir.UnboxInt:
		return anyFixnum, false
	case ir.Fit:
		x := of(v.Args[0])
		if x == notReached {
			return x, false
		}
		return interval{min(max(x.min, ir.MinFixnum), ir.MaxFixnum), max(min(x.max, ir.MaxFixnum), ir.MinFixnum)}, false
	case ir.ArrayLen, ir.Intrinsic:
		if p, ok := v.Aux.(*ir.Primitive); ok && p.Signed {
			return anyInt, false
		}
		return anyLength, false
	case ir.WordOp:
		return interval{0, v.Int}, false
	case ir.IntBit:
		return interval{0, 1}, false
	case ir.IntCompare:
		return interval{-1, 1}, false
	default:
	}
	if len(v.Args) != 2 {
		return anyInt, false
	}
	x, y := of(v.Args[0]), of(v.Args[1])
	if x == notReached || y == notReached {
		return notReached, false
	}
	switch shift := y.min >= 0 && y.max < 64; {
	case v.Op == ir.IntAdd:
		return corners(x, y, (*big.Int).Add)
	case v.Op == ir.IntSub:
		return corners(x, y, (*big.Int).Sub)
	case v.Op == ir.IntMul:
		return corners(x, y, (*big.Int).Mul)
	case v.Op == ir.IntDiv && y.min > 0:
		return corners(x, y, (*big.Int).Div)
	case v.Op == ir.IntMod && y.min > 0:
		return interval{0, y.max - 1}, true
	case v.Op == ir.IntShl && shift:
		return corners(x, y, func(z, a, b *big.Int) *big.Int { return z.Lsh(a, uint(b.Int64())) })
	case v.Op == ir.IntShr && shift:
		return corners(x, y, func(z, a, b *big.Int) *big.Int { return z.Rsh(a, uint(b.Int64())) })
	case v.Op == ir.IntShr:
		return x.join(interval{0, 0}), false
	case v.Op == ir.IntAnd && (x.min >= 0 || y.min >= 0):
		if x.min < 0 || y.min >= 0 && y.max < x.max {
			x = y
		}
		return interval{0, x.max}, false
	case v.Op == ir.IntAnd || v.Op == ir.IntOr || v.Op == ir.IntXor:
		both := x.join(y)
		mask := int64(1)<<bits.Len64(uint64(max(both.max, 0, ^both.min))) - 1
		if both.min >= 0 {
			return interval{0, mask}, false
		}
		return interval{^mask, mask}, false
	case v.Op == ir.IntMin || v.Op == ir.IntMax || v.Op == ir.IntMod:
		return x.join(y).join(interval{0, 0}), false
	}
	return anyInt, false
}

// corners bounds an operation that is monotonic in each operand.
func corners(x, y interval, op func(z, a, b *big.Int) *big.Int) (interval, bool) {
	all, safe := notReached, true
	for _, a := range []int64{x.min, x.max} {
		for _, b := range []int64{y.min, y.max} {
			z := op(new(big.Int), big.NewInt(a), big.NewInt(b))
			n := z.Int64()
			if !z.IsInt64() {
				n, safe = map[bool]int64{true: math.MaxInt64, false: math.MinInt64}[z.Sign() > 0], false
			}
			all = all.join(interval{n, n})
		}
	}
	return all, safe
}
