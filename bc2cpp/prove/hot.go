package prove

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// findHot marks what may run often: whatever a loop or a recursion reaches, and blocks that C calls.
func (a *Analysis) findHot(files []*ir.Body) {
	var heat func(*Instance)
	seen := map[*Instance]bool{}
	heat = func(in *Instance) {
		if seen[in] {
			return
		}
		seen[in], in.hot = true, true
		for _, callees := range in.callees {
			for _, callee := range callees {
				heat(callee)
			}
		}
	}
	const open, closed = 1, 2
	state := map[*Instance]int{}
	var search func(*Instance)
	search = func(in *Instance) {
		if in.hot || state[in] == open {
			heat(in)
		}
		if state[in] != 0 {
			return
		}
		state[in] = open
		in.body.Func.Each(func(v *ir.Value) {
			for _, callee := range in.callees[v.ID] {
				callee.hot = callee.hot || a.Graph(in.body).LoopOf(v.Block) != nil
				search(callee)
			}
		})
		state[in] = closed
	}
	for _, file := range files {
		file.Walk(func(body *ir.Body) {
			for _, in := range a.byBody[body] {
				search(in)
			}
		})
	}
}

// IsHot reports whether a body may be entered often.
func (a *Analysis) IsHot(body *ir.Body) bool {
	if len(a.byBody[body]) == 0 && body.Kind == ir.BlockBody {
		return len(a.byBody[body.Parent]) > 0 || a.IsHot(body.Parent)
	}
	return slices.ContainsFunc(a.byBody[body], func(in *Instance) bool { return in.hot })
}
