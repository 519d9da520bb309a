package prove

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// Fusion is two calls in a row, `a.b { }`, that core Ruby also has as the one method `__a__b`.
type Fusion struct {
	First  *ir.Value
	Class  *world.Class // of the first one's receiver
	Method *world.Method
}

// FusionAt returns the fusion that ends in a call, or nil. It does not say whether anything else uses the first's result.
func (a *Analysis) FusionAt(second *ir.Value, typeOf func(*ir.Value) Type) *Fusion {
	first := second.Args[0]
	if second.Op != ir.Send || second.BlockArgument().Op != ir.MakeBlock || !second.Call().Plain() || second.Call().Breaks ||
		first.Op != ir.Send || !first.BlockArgument().Is(ir.Nil{}) || !first.Call().Plain() || first.Block != second.Block {
		return nil
	}
	classes := slices.DeleteFunc(a.Classes(typeOf(first.Args[0])), func(class *world.Class) bool { return a.Lookup(class, first.Name) == nil })
	if len(classes) != 1 || classes[0].Kind == ir.AnyKind {
		return nil
	}
	method := a.Lookup(classes[0], "__"+first.Name+"__"+second.Name)
	if method == nil || !method.Builtin || method.Kind != world.Ruby ||
		len(first.Arguments()) != method.Body.Signature.Required || len(second.Arguments()) > method.Body.Signature.Optional {
		return nil
	}
	values := second.Block.Values
	between := values[slices.Index(values, first)+1 : slices.Index(values, second)]
	if slices.ContainsFunc(between, func(v *ir.Value) bool { return v.Has(ir.Writes|ir.Reads) || slices.Contains(v.Args, first) }) {
		return nil
	}
	return &Fusion{first, classes[0], method}
}

// fused accounts for a call as its fusion would make it.
func (a *Analysis) fused(c *call, f *Fusion) Type {
	both := *c
	both.args = append(ir.Map(f.First.Arguments(), a.typeOf), c.args...)
	self := a.narrow(a.typeOf(f.First.Args[0]), f.Class)
	return a.enter(&both, a.calleeInstance(c, self, f.Method), self)
}
