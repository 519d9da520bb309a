package prove

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// rebinders are the methods that run their block with another self.
var rebinders = []string{"instance_eval", "instance_exec", "define_singleton_method", "define_method"}

// reboundBy returns the literal block that a value hands to one of those, or nil.
func reboundBy(v *ir.Value) *ir.Value {
	if v.Op == ir.Send && slices.Contains(rebinders, v.Name) && v.BlockArgument().Op == ir.MakeBlock {
		return v.BlockArgument()
	}
	return nil
}

func describeRebinding() {
	runOn := func(n native, self Type, args ...Type) Type {
		for _, o := range n.block.members() {
			if o.block != nil {
				n.grow(o.block.self(), self)
			}
		}
		return n.yields(args...)
	}
	describe("#", "instance_eval instance_exec", func(n native) Type {
		if !n.hasBlock() {
			return unknown
		} else if n.name == "instance_eval" {
			return runOn(n, n.self, n.self)
		}
		return runOn(n, n.self, n.argument(0), n.argument(1), n.argsFrom(n.call, 2))
	})
	describe("#", "define_singleton_method define_method", func(n native) Type {
		self := n.self
		if n.name == "define_method" {
			self = n.gather(n.self, func(o *object) Type {
				if class := o.class.Attached; class != nil && !class.Module {
					return n.instanceOf(class)
				}
				return unknown
			})
		}
		runOn(n, self, unknown, unknown, unknown)
		return Type{Bits: AnySymbol}
	})
}
