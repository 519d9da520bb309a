package opt

import "github.com/rules-mruby/rules_mruby/bc2cpp/ir"

// trips is how many times a loop is taken to run.
const trips = 8

// detours is how often a detour is taken to be made.
const detours = 0.02

// frequencies guesses how often each block runs, by ID, for one entry to the function.
func frequencies(f *ir.Func, graph *ir.Graph) []float64 {
	often := make([]float64, f.NumBlocks())
	often[f.Blocks[0].ID] = 1
	for _, b := range f.Blocks {
		loop := graph.LoopOf(b)
		if isHeader(graph, b) {
			often[b.ID] *= trips
		}
		weights, total := make([]float64, len(b.Succs)), 0.0
		for i, succ := range b.Succs {
			switch {
			case succ.Unlikely || i > 0 && (b.Kind == ir.Try || b.Kind == ir.If && b.Control.Resolve().Op == ir.Inlined):
			case succ.Detour && !b.Detour, i == 1 && b.Kind == ir.If && b.Control.Aux == spreadsTo{}:
				weights[i] = detours
			case loop != nil && !graph.Contains(loop, succ):
				weights[i] = 1.0 / (trips - 1)
			default:
				weights[i] = 1
			}
			if i == 1 && b.Kind == ir.If {
				if m, ok := b.Control.Aux.(*menu); ok {
					weights[i] = float64(len(m.items)-1-int(b.Control.Int)) + detours
				}
			}
			total += weights[i]
		}
		for i, succ := range b.Succs {
			if weights[i] > 0 && !graph.Retreats(b, succ) {
				often[succ.ID] += often[b.ID] * weights[i] / total
			}
		}
	}
	return often
}
