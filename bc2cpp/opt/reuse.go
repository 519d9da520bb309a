package opt

import (
	"maps"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// expression identifies a computation.
type expression struct {
	op   ir.Op
	x, y *ir.Value
	name string
	n    int64
	aux  any
}

func expressionOf(v *ir.Value) (expression, bool) {
	if v.Has(ir.Allocates|ir.Writes|ir.Pinned|ir.Raises) || len(v.Args) > 2 || v.Op == ir.Copy || v.Op == ir.Literal {
		return expression{}, false
	}
	e := expression{op: v.Op, name: v.Name, n: v.Int, aux: v.Aux}
	if len(v.Args) > 0 {
		e.x = v.Args[0]
	}
	if len(v.Args) > 1 {
		e.y = v.Args[1]
	}
	switch v.Op {
	case ir.LoadSlot:
		e.aux = nil
	case ir.Element:
		e.op, e.y, e.n = ir.ArrayAt, v.Block.Func.Const(v.Int), 0
	default:
	}
	return e, true
}

// memory holds the results of reads and checks that nothing has invalidated since.
type memory map[expression]*ir.Value

// maxRemembered keeps the pass linear.
const maxRemembered = 200

type reuser struct {
	*function
	graph *ir.Graph
	pure  map[expression][]*ir.Value
	order map[*ir.Value]int
}

// reuse removes what has been computed, read or checked already on every path, and forwards stores to loads.
func reuse(fn *function) {
	r := &reuser{function: fn, graph: ir.Analyse(fn.f, false), pure: map[expression][]*ir.Value{}, order: map[*ir.Value]int{}}
	leaving := map[*ir.Block]memory{}
	for _, b := range fn.f.Blocks {
		m := r.entering(b, leaving)
		values := b.Values
		b.Values = nil
		for _, v := range values {
			r.order[v] = len(r.order) + 1
			r.visit(v, m)
			b.Append(v)
		}
		leaving[b] = m
	}
	fold(fn)
}

func (r *reuser) entering(b *ir.Block, leaving map[*ir.Block]memory) memory {
	if len(b.Preds) == 0 || leaving[b.Preds[0]] == nil {
		return memory{}
	}
	m := maps.Clone(leaving[b.Preds[0]])
	if isHeader(r.graph, b) {
		for _, inner := range r.graph.LoopOf(b).Blocks {
			for _, v := range inner.Values {
				r.forget(m, v, true)
			}
		}
		return m
	}
	// Phis are made in the order of their first inputs, so that the output does not depend on the map's.
	var differing []expression
	for e, first := range m {
		for _, pred := range b.Preds[1:] {
			if other := leaving[pred][e]; other == nil {
				delete(m, e)
			} else if other != first && first.Rep != ir.Void && !slices.Contains(differing, e) {
				differing = append(differing, e)
			}
		}
	}
	differing = slices.DeleteFunc(differing, func(e expression) bool {
		if e.op != ir.LoadSlot {
			delete(m, e)
		}
		return m[e] == nil
	})
	slices.SortFunc(differing, func(a, b expression) int { return (a.x.ID-b.x.ID)<<8 + int(a.n-b.n) })
	for _, e := range differing {
		phi := b.NewPhi()
		phi.Args = ir.Map(b.Preds, func(pred *ir.Block) *ir.Value { return leaving[pred][e] })
		m[e] = phi
	}
	return m
}

func (r *reuser) known(e expression, at *ir.Block) *ir.Value {
	for _, earlier := range r.pure[e] {
		if r.graph.Dominates(earlier.Block, at) {
			return earlier
		}
	}
	return nil
}

// defined is the expression that any guard on x makes known: x is not Undef.
func defined(x *ir.Value) expression { return expression{op: ir.OrNil, x: x, name: "defined"} }

func (r *reuser) visit(v *ir.Value, m memory) {
	if v.ResolveArgs(); r.confirming[v] {
		return
	}
	if simpler := simplify(r.f, v); simpler != nil {
		v.ReplaceWith(simpler)
		return
	}
	if (v.Op == ir.NoteSet || v.Op == ir.OrNil) && r.known(defined(v.Args[len(v.Args)-1]), v.Block) != nil {
		v.ReplaceWith(v.Args[0])
		return
	}
	if v.Op == ir.NoteStore && m[unsettled(v.Args[0])] != nil {
		v.Remove()
		return
	}
	e, reusable := expressionOf(v)
	switch {
	case !reusable:
		r.forget(m, v, false)
		r.remember(m, v)
	case v.Has(ir.Reads) && m[e] != nil && (v.Rep == ir.Tagged || v.Rep == m[e].Rep):
		r.confirm(v, m[e])
		v.ReplaceWith(m[e])
	case v.Has(ir.Reads):
		if len(m) < maxRemembered {
			m[e] = v
		}
	case r.known(e, v.Block) != nil:
		v.ReplaceWith(r.known(e, v.Block))
	default:
		r.pure[e] = append(r.pure[e], v)
		if v.Op == ir.UnboxInt || v.Op == ir.UnboxFloat || v.Op == ir.CheckKind {
			r.pure[defined(e.x)] = append(r.pure[defined(e.x)], v)
		}
	}
}

// unsettled stands for the knowledge that a new object has not been handed to any code that could settle it.
func unsettled(object *ir.Value) expression { return expression{op: ir.NoteStore, x: object} }

var sameValue = &ir.Primitive{Function: "is_same_value", Rep: ir.Bool, Effect: ir.Reads | ir.Pinned}

// confirm has the checking mode make a read after all, and compare it. It leaves alone what may never be built.
func (r *reuser) confirm(read, known *ir.Value) {
	if !r.Check || read.Rep == ir.Void || known.Rep == ir.Float || len(read.Args) > 0 && read.Args[0].Has(ir.Allocates) {
		return
	}
	again := read.Block.Add(read.Op, read.Pos, slices.Clone(read.Args)...).Named(read.Name).With(read.Aux).At(int(read.Int))
	again.Rep = read.Rep
	same := read.Block.Add(ir.Intrinsic, read.Pos, again, known).With(sameValue)
	same.Rep = ir.Bool
	read.Block.Add(ir.Confirm, read.Pos, same)
	r.confirming[again] = true
}

// remember notes what a store or an allocation has put in memory.
func (r *reuser) remember(m memory, v *ir.Value) {
	switch v.Op {
	case ir.StoreSlot:
		m[expression{op: ir.LoadSlot, x: v.Args[0], name: v.Name, n: v.Int}] = v.Args[1]
	case ir.Store:
		m[expression{op: ir.Load, x: v.Args[0], aux: v.Aux}] = v.Args[1]
	case ir.SetGlobal:
		m[expression{op: ir.GetGlobal, name: v.Name}] = v.Args[0]
	case ir.NewArray:
		m[expression{op: ir.ArrayLen, x: v}] = r.f.Const(int64(len(v.Args)))
		for i, element := range v.Args {
			m[expression{op: ir.ArrayAt, x: v, y: r.f.Const(int64(i))}] = element
		}
	case ir.NewObject:
		checked := r.f.NewValue(ir.Check, nil)
		m[expression{op: ir.CheckClass, x: v, aux: v.Aux}], m[expression{op: ir.CheckUnfrozen, x: v}] = checked, checked
		m[unsettled(v)] = checked
		for slot, name := range r.slotNames[v] {
			m[expression{op: ir.LoadSlot, x: v, name: name, n: int64(slot)}] = r.f.Const(ir.Undef{})
		}
	default:
	}
}

func (r *reuser) forget(m memory, writer *ir.Value, ahead bool) {
	if !writer.Has(ir.Writes) || len(m) == 0 {
		return
	}
	maps.DeleteFunc(m, func(e expression, _ *ir.Value) bool {
		if writer.Op == ir.StoreSlot && e.op == ir.LoadSlot && !ahead && r.distinct(writer.Args[0], e.x) {
			return false
		}
		return clobbers(writer, e)
	})
}

// distinct reports whether one object was allocated after the other was already known.
func (r *reuser) distinct(a, b *ir.Value) bool {
	if r.order[a] < r.order[b] {
		a, b = b, a
	}
	return a != b && a.Op == ir.NewObject && r.order[b] != 0
}

// clobbers reports whether an operation may change the result of a read.
func clobbers(writer *ir.Value, e expression) bool {
	if writer.Has(ir.Calls) {
		return true
	}
	switch e.op {
	case ir.LoadSlot, ir.GetIvar:
		return (writer.Op == ir.StoreSlot || writer.Op == ir.SetIvar) && writer.Name == e.name
	case ir.Load:
		return writer.Op == ir.Store && writer.Aux == e.aux
	case ir.GetGlobal:
		return writer.Op == ir.SetGlobal && writer.Name == e.name
	case ir.ArrayLen, ir.ArrayAt, ir.PostElement:
		return writer.Has(ir.WritesArrays)
	case ir.Intrinsic, ir.EqualsText:
		return writer.Op == ir.Intrinsic || writer.Has(ir.WritesArrays)
	default:
		return false
	}
}
