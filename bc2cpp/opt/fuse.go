package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// fuse inlines one core method in the place of two calls, such as `times.map { }`, and reports whether it did.
// The guard covers both calls, and `each`, through which the second would have seen the first's result.
func (in *inliner) fuse(second *ir.Value) bool {
	second.Args[0].ResolveArgs()
	f := in.FusionAt(second, in.TypeOf)
	if f == nil || recurs(second, f.Method.Body) || in.off(fuseChains) || in.off(blockCoreDirect) || in.f.Uses()[f.First.ID] != 1 {
		return false
	}
	first, body, block := f.First, f.Method.Body, second.BlockArgument()
	t := &target{name: f.Method.Name, classes: []*world.Class{f.Class}, method: f.Method}
	rely := func(kind ir.Kind, names ...string) {
		for _, name := range names {
			t.alongside = append(t.alongside, ir.Assumption{Claim: ir.IsBuiltin, Kind: kind, Name: name})
		}
	}
	if rely(f.Class.Kind, first.Name); f.Class.Kind == ir.ArrayKind {
		rely(ir.ArrayKind, "each")
	}
	if first.Name == "zip" {
		rely(ir.ArrayKind, second.Name)
	} else {
		rely(ir.EnumeratorKind, second.Name, "each")
	}
	redefined := func(a ir.Assumption) bool { return !in.intact(a.Kind, a.Name) }
	if slices.ContainsFunc(t.alongside, redefined) || !blockInlines(block.Aux.(*ir.Body), second.Block) || body.Func.Size() > in.budget {
		return false
	}
	first.Block.Values = slices.DeleteFunc(first.Block.Values, func(v *ir.Value) bool { return v == first })
	both := in.f.NewValue(ir.Send, second.Pos, slices.Concat(first.Args[:len(first.Args)-2], second.Args[1:])...).With(second.Aux)
	in.guarded(second, first.Args[0], t, func(b, called *ir.Block, j *join) {
		first.Block, first.Int = called, fallback
		called.Values = slices.Insert(called.Values, 0, first)
		in.splice(b, j, second, body, frame{self: first.Args[0], block: block, params: bind(b, both, body)})
	})
	return true
}
