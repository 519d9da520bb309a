package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
)

// unbox keeps a phi as an Integer, Float or boolean when all that flows into it is one. An input that is
// only likely to be one is guarded on its edge, if the phi's uses would guard it anyway.
func unbox(fn *function) {
	graph := ir.Analyse(fn.f, false)
	unboxAs(fn, graph, ir.Int, ir.UnboxInt, prove.Int)
	unboxAs(fn, graph, ir.Float, ir.UnboxFloat, prove.Float)
	unboxAs(fn, graph, ir.Bool, ir.Invalid, 0)
	unboxWords(fn)
	fold(fn)
}

func unboxAs(fn *function, graph *ir.Graph, rep ir.Rep, guard ir.Op, bits prove.Bits) {
	var phis []*ir.Value
	guards := map[*ir.Value][]*ir.Value{}
	wanted, tested := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	var spread func(map[*ir.Value]bool, *ir.Value)
	spread = func(marks map[*ir.Value]bool, v *ir.Value) {
		if v.Op == ir.Phi && !marks[v] {
			marks[v] = true
			for _, arg := range v.Args {
				spread(marks, arg)
			}
		}
	}
	fn.f.Each(func(v *ir.Value) {
		switch v.Op {
		case ir.Phi:
			if v.Rep == ir.Tagged && (!fn.off(factsAcrossJumps) || !isJumpedTo(graph, v.Block)) {
				phis = append(phis, v)
			}
		case guard:
			guards[v.Args[0]] = append(guards[v.Args[0]], v)
			spread(wanted, v.Args[0])
		case ir.Truthy, ir.Same, ir.IsKind:
			spread(tested, v.Args[0])
		default:
		}
	})
	guarded := func(x *ir.Value, at *ir.Block) *ir.Value {
		for _, v := range guards[raw(x)] {
			if graph.Dominates(v.Block, at) {
				return v
			}
		}
		return nil
	}
	certain := func(x *ir.Value) bool { return fn.TypeOf(x).Bits&^prove.Unknown == bits && fn.TypeOf(x).Only(bits) }
	chosen := map[*ir.Value]bool{}
	doomed := map[*ir.Value]bool{} // any other sort of value would fail a guard anyway
	for _, phi := range slices.Backward(phis) {
		chosen[phi] = true
		doomed[phi] = doomed[phi] || slices.ContainsFunc(guards[phi], func(guard *ir.Value) bool { return follows(graph, guard.Block, phi.Block) })
		for i, arg := range phi.Args {
			if doomed[phi] && arg.Op == ir.Phi && !isHeader(graph, phi.Block) && follows(graph, phi.Block.Preds[i], arg.Block) {
				doomed[arg] = true
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, phi := range phis {
			for i, arg := range phi.Args {
				pred := phi.Block.Preds[i]
				speculable := wanted[phi] && !tested[phi] && arg.Rep == ir.Tagged && arg.Op != ir.Const && pred.Kind == ir.Goto &&
					(certain(arg) || doomed[phi] || arg.Op == ir.Resumed || pred == phi.Block.Preds[0] && isHeader(graph, phi.Block) && fn.TypeOf(arg).Only(bits) && certain(phi))
				if chosen[phi] && arg.Rep != rep && !chosen[arg] && guarded(arg, pred) == nil && !speculable {
					chosen[phi], changed = false, true
				}
			}
		}
	}
	for _, phi := range phis {
		if chosen[phi] {
			phi.Rep = rep
		}
	}
	for _, phi := range slices.DeleteFunc(phis, func(phi *ir.Value) bool { return !chosen[phi] }) {
		for i, arg := range phi.Args {
			if pred := phi.Block.Preds[i]; arg.Rep != rep {
				if phi.Args[i] = guarded(arg, pred); phi.Args[i] == nil {
					phi.Args[i] = pred.Add(guard, nil, raw(arg))
					phi.Args[i].Unchecked = rep == ir.Int && holdsFixnum(raw(arg))
				}
			}
		}
	}
}

// follows reports whether every way on from the earlier block soon leads to the later.
func follows(graph *ir.Graph, later, earlier *ir.Block) bool {
	const maxBlocks = 16
	for seen, next := []*ir.Block{earlier}, 0; next < len(seen); next++ {
		b := seen[next]
		if b == later {
			continue
		} else if len(b.Succs) == 0 || len(seen) > maxBlocks {
			return false
		}
		for _, succ := range b.Succs {
			if graph.Retreats(b, succ) {
				return false
			} else if !slices.Contains(seen, succ) {
				seen = append(seen, succ)
			}
		}
	}
	return true
}

// isJumpedTo reports whether a join is where a `break`, `next`, `redo` or `retry` lands.
func isJumpedTo(graph *ir.Graph, b *ir.Block) bool {
	left := graph.LoopOf(graph.Dominator(b))
	return b.Jumped || left != nil && !graph.Contains(left, b) || isHeader(graph, b) && len(graph.LoopOf(b).Latches) > 1
}

func isHeader(graph *ir.Graph, b *ir.Block) bool {
	loop := graph.LoopOf(b)
	return loop != nil && loop.Header == b
}
