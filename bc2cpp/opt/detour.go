package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// markDetours finds the arms that make a call and do little else, where the other arm makes none. Saving and
// restoring registers there adds little to the call's cost, so the code around is built as if they never ran.
func markDetours(fn *function) {
	graph := ir.Analyse(fn.f, false)
	for _, b := range fn.f.Blocks {
		if b.Kind != ir.If || b.Detour {
			continue
		}
		for i, head := range b.Succs {
			arm, other := armFrom(graph, b, head), b.Succs[1-i]
			rest := armFrom(graph, b, other)
			if len(arm) > 0 && rest != nil && slices.ContainsFunc(arm, (*ir.Block).MakesCall) && !slices.ContainsFunc(rest, (*ir.Block).MakesCall) &&
				(work(rest) == 0 && rejoins(graph, head, arm) || slices.ContainsFunc(head.Values, isFallback)) {
				for _, member := range arm {
					member.Detour = true
				}
			}
		}
	}
}

// armFrom lists the blocks that only one side of a branch leads to, or returns nil if they are many or loop.
func armFrom(graph *ir.Graph, branch, head *ir.Block) []*ir.Block {
	const maxBlocks, maxWork = 24, 40
	if len(head.Preds) > 1 {
		return []*ir.Block{}
	}
	arm := []*ir.Block{head}
	for next := 0; next < len(arm); next++ {
		if len(arm) > maxBlocks || graph.LoopOf(arm[next]) != graph.LoopOf(branch) {
			return nil
		}
		for _, succ := range arm[next].Succs {
			if graph.Dominates(head, succ) && !slices.Contains(arm, succ) {
				arm = append(arm, succ)
			}
		}
	}
	if work(arm) > maxWork {
		return nil
	}
	return arm
}

func rejoins(graph *ir.Graph, head *ir.Block, arm []*ir.Block) bool {
	return slices.ContainsFunc(arm, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !graph.Dominates(head, succ) })
	})
}

func work(blocks []*ir.Block) (values int) {
	for _, b := range blocks {
		for _, v := range b.Values {
			if v.Op != ir.Point && v.Op != ir.Phi && v.Op != ir.Assume {
				values++
			}
		}
	}
	return values
}

func isFallback(v *ir.Value) bool { return v.Op == ir.Send && v.Int == fallback }
