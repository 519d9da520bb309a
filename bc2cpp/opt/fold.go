package opt

import (
	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// fold replaces each operation whose result its operands settle, and takes the branches that this decides.
func fold(fn *function) {
	for again := true; again; {
		fn.f.Tidy()
		again = foldValues(fn.f)
		dropLandings(fn.f)
	}
	fn.f.Tidy()
	if fn.Main == nil {
		fn.f.Fuse()
	}
	fn.f.Sweep(true)
}

// dropLandings removes the ways back into loops that typed code has turned out not to reach.
func dropLandings(f *ir.Func) {
	entry := f.Blocks[0]
	if entry.Kind != ir.Entries {
		return
	}
	reached := map[*ir.Block]bool{}
	for work := entry.Succs[:1:1]; len(work) > 0; work = work[1:] {
		if b := work[0]; !reached[b] {
			reached[b], work = true, append(work, b.Succs...)
		}
	}
	for i := len(entry.Succs) - 1; i > 0; i-- {
		if landing := entry.Succs[i]; !reached[landing.Succs[0]] {
			entry.RemoveEdge(i)
		}
	}
}

// foldValues reports whether it removed a branch.
func foldValues(f *ir.Func) bool {
	f.Order()
	pruned := false
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			v.ResolveArgs()
			if simpler := simplify(f, v); simpler != nil {
				v.ReplaceWith(simpler)
			}
		}
		if b.Kind != ir.If {
			continue
		}
		for b.Control = b.Control.Resolve(); b.Control.Op == ir.Not; b.Control = b.Control.Args[0].Resolve() {
			b.Succs[0], b.Succs[1] = b.Succs[1], b.Succs[0]
		}
		if b.Control.Op == ir.Const {
			b.Take(map[bool]int{true: 0, false: 1}[b.Control.Is(true)])
			pruned = true
		}
	}
	f.Order()
	return pruned
}

var integerOperators = map[ir.Op]string{
	ir.IntAdd: "+", ir.IntSub: "-", ir.IntMul: "*", ir.IntDiv: "/", ir.IntMod: "%", ir.IntAnd: "&", ir.IntOr: "|",
	ir.IntXor: "^", ir.IntShl: "<<", ir.IntShr: ">>",
}

func simplify(f *ir.Func, v *ir.Value) *ir.Value {
	if len(v.Args) == 0 || v.Op == ir.Phi || v.Op == ir.Copy {
		return nil
	}
	x := v.Args[0]
	switch v.Op {
	case ir.Truthy:
		if x.Rep == ir.Bool {
			return x
		} else if x.Op == ir.Const || isObject(x) {
			return f.Const(!x.Is(ir.Nil{}) && !x.Is(ir.Undef{}))
		}
		v.Args[0] = raw(x)
	case ir.Not:
		switch x.Op {
		case ir.Const:
			return f.Const(x.Is(false))
		case ir.Not:
			return x.Args[0].Resolve()
		}
	case ir.Same:
		return simplifySame(f, v, x, v.Args[1])
	case ir.OrNil:
		if x.Is(ir.Undef{}) {
			return f.Nil()
		} else if !mayBeUndef(x, 0) {
			return x
		}
	case ir.NoteSet:
		if !mayBeUndef(v.Args[1], 0) {
			return f.Nil()
		}
	case ir.EnvUp, ir.EnvBlock:
		if x.Op == ir.NewEnv {
			return x.Args[map[ir.Op]int{ir.EnvUp: 0, ir.EnvBlock: 1}[v.Op]].Resolve()
		}
	case ir.Promote, ir.ToBlock:
		if x.Is(ir.Nil{}) || x.Op == ir.ToBlock {
			return x
		}
	case ir.Destructure, ir.Splat, ir.ToS:
		if v.Op == ir.ToS && kindOf(x) == ir.StringKind || v.Op != ir.ToS && kindOf(x) == ir.ArrayKind {
			return x
		}
	default:
		return simplifyTyped(f, v, x)
	}
	return nil
}

func simplifySame(f *ir.Func, v, x, y *ir.Value) *ir.Value {
	switch {
	case x.Rep == ir.Float || y.Rep == ir.Float:
		if y.Op == ir.Const && y.Rep != ir.Float {
			return f.Const(false)
		}
	case x.Rep == ir.Int && y.Rep == ir.Int:
		v.Op = ir.IntEq
		return simplifyTyped(f, v, x)
	case x.Op == ir.Const && y.Op == ir.Const:
		return f.Const(x == y)
	case y.Is(ir.Undef{}) && !mayBeUndef(x, 0), y.Is(ir.Nil{}) && (isObject(x) || x.Rep == ir.Bool):
		return f.Const(false)
	}
	return nil
}

func simplifyTyped(f *ir.Func, v, x *ir.Value) *ir.Value {
	switch v.Op {
	case ir.UnboxInt, ir.UnboxFloat, ir.NumberToFloat:
		if v.Args[0] = raw(x); x.Rep == v.Rep {
			return x
		} else if v.Op == ir.NumberToFloat && x.Rep == ir.Int {
			v.Op = ir.IntToFloat
		}
	case ir.UnboxWord:
		if n := constantOf(x); x.Rep == ir.Word {
			return x
		} else if n != nil && n.IsUint64() {
			v.Op, v.Args, v.Int = ir.ConstWord, nil, int64(n.Uint64())
			return nil
		}
	case ir.Fit:
		if n, ok := x.IntConst(); ok && n >= ir.MinFixnum && n <= ir.MaxFixnum || x.Op == ir.UnboxInt || x.Op == ir.Fit {
			return x
		}
	case ir.NoteStore:
		if hasKind(v.Args[1], v.Aux.(ir.Promise).Kind) && v.Args[1].Rep != ir.Int {
			return f.Nil()
		}
	case ir.Intrinsic:
		if v.Aux == both && (x.Is(true) || v.Args[1].Is(false)) {
			return v.Args[1]
		} else if v.Aux == both && (x.Is(false) || v.Args[1].Is(true)) {
			return x
		}
	case ir.CheckKind:
		if hasKind(x, ir.Kind(v.Int)) || ir.Kind(v.Int) == ir.IntegerKind && isInteger(x) {
			return f.Nil()
		}
	case ir.IsKind:
		if kind := kindOf(x); kind != ir.AnyKind {
			return f.Const(kind == ir.Kind(v.Int))
		}
	case ir.Check:
		if x.Is(true) {
			return f.Nil()
		}
	case ir.RangePart:
		if x.Op == ir.NewRange && v.Int == 2 {
			return f.Const(x.Int != 0)
		} else if x.Op == ir.NewRange {
			return x.Args[v.Int].Resolve()
		}
	default:
	}
	a, known := x.IntConst()
	if known && (v.Op == ir.IntToFloat || v.Op == ir.ExactFloat && int64(float64(a)) == a && a < 1<<53) {
		return f.Const(float64(a))
	}
	if len(v.Args) != 2 || v.Op < ir.IntAdd || v.Op > ir.IntMax {
		return nil
	}
	b, alsoKnown := v.Args[1].IntConst()
	switch {
	case !alsoKnown:
	case b == 0 && (v.Op == ir.IntAdd || v.Op == ir.IntSub || v.Op == ir.IntOr || v.Op == ir.IntShl || v.Op == ir.IntShr):
		return x
	case !known:
	case v.Op == ir.IntEq || v.Op == ir.IntLt || v.Op == ir.IntLe:
		return f.Const(a == b && v.Op != ir.IntLt || a < b && v.Op != ir.IntEq)
	default:
		if result, fits := world.FoldIntegers(integerOperators[v.Op], a, b).(int64); fits {
			return f.Const(result)
		}
	}
	return nil
}

// kindOf returns the kind that a value certainly has, or AnyKind.
func kindOf(v *ir.Value) ir.Kind {
	switch {
	case v.Rep == ir.Int:
		return ir.IntegerKind
	case v.Rep == ir.Float:
		return ir.FloatKind
	case v.IsSymbol():
		return ir.SymbolKind
	case v.Is(ir.Nil{}):
		return ir.NilKind
	}
	switch v.Op {
	case ir.NewArray, ir.Literals, ir.RestElements:
		return ir.ArrayKind
	case ir.NewString, ir.Interpolate:
		return ir.StringKind
	case ir.Literal:
		if _, ok := v.Aux.(string); ok {
			return ir.StringKind
		}
		return ir.AnyKind
	case ir.NewHash:
		return ir.HashKind
	case ir.NewRange:
		return ir.RangeKind
	case ir.KnownConst, ir.LoadSlot:
		if promise := promiseOf(v); promise.Certain() && promise.Kind != ir.HeapKind {
			return promise.Kind
		}
		return ir.AnyKind
	case ir.Intrinsic:
		return v.Aux.(*ir.Primitive).Kind
	default:
		return ir.AnyKind
	}
}

func hasKind(v *ir.Value, want ir.Kind) bool {
	switch kind := kindOf(v); want {
	case ir.HeapKind:
		return v.Op == ir.NewObject || kind >= ir.StringKind || promiseOf(v) == ir.Promise{Kind: ir.HeapKind, Set: true}
	case ir.IdentityKind:
		n, constant := v.IntConst()
		return v.Rep == ir.Bool || kind == ir.SymbolKind || kind == ir.NilKind || constant && n >= ir.MinFixnum && n <= ir.MaxFixnum
	default:
		return kind == want
	}
}

// isObject reports whether a value is certainly neither nil nor false.
func isObject(v *ir.Value) bool {
	kind := kindOf(v)
	return kind != ir.AnyKind && kind != ir.NilKind || v.Rep == ir.Word || v.Op == ir.NewObject || v.Op == ir.MakeBlock || v.Op == ir.MakeLambda ||
		v.Op == ir.ToBlock && v.Args[0].Resolve().IsSymbol()
}

func mayBeUndef(v *ir.Value, depth int) bool {
	const maxDepth = 4
	switch v = v.Resolve(); v.Op {
	case ir.Const:
		return v.Is(ir.Undef{})
	case ir.Param, ir.LoadSlot, ir.Resumed:
		return !promiseOf(v).Set
	case ir.Phi:
		for _, arg := range v.Args {
			if v.Rep == ir.Tagged && (depth == maxDepth || mayBeUndef(arg, depth+1)) {
				return true
			}
		}
	default:
	}
	return false
}
