package emit

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/reach"
)

// Names lists those that the shard interns, and those of the core methods whose code it uses without a lookup.
func (s *Shard) Names() []string { return slices.Concat(s.symbols.items, s.coreMethods) }

func (s *Shard) refersTo(body *ir.Body) {
	if body.Core {
		s.coreMethods = append(s.coreMethods, body.Root().Label)
	}
}

// NeedsCode reports whether the shards use more of a method or class body than AddDropped prints. Typed code may
// hold a guess at a call that cannot happen.
func NeedsCode(shards []*Shard, root *ir.Body) bool {
	var declarations []string
	root.Walk(func(body *ir.Body) {
		if body.Root() != root {
			return
		}
		if declarations = append(declarations, signature(body)); body.Kind != ir.MethodBody {
			declarations = append(declarations, "extern const mrb_body "+body.Name+"_body", "extern RB_PER_STATE Value "+body.Name+"_proc")
		}
	})
	return slices.ContainsFunc(shards, func(s *Shard) bool {
		return slices.ContainsFunc(declarations, func(declaration string) bool { return s.declarations[declaration] })
	})
}

// AddDropped prints what reflection sees of a method that nothing can call.
func (s *Shard) AddDropped(method *ir.Body) {
	if hasHome(method) {
		fmt.Fprintf(&s.code, "RB_PER_STATE Value %s;\n", s.home(method))
	}
	s.declarations["mrb_value enter_dropped(mrb_state*, const mrb_call*)"] = true
	s.describe(method, "enter_dropped", "nullptr", -1)
}

// Overrides returns definitions that displace mruby's weak ones, and so leave them to the linker to discard.
func Overrides(unreachable reach.Unreachable) []byte {
	var out bytes.Buffer
	out.WriteString("\n// What the program cannot reach.\n#include \"runtime/dropped.h\"\n\n")
	for _, gem := range unreachable.Gems {
		fmt.Fprintf(&out, "RB_DROP_GEM(%s)\n", gem)
	}
	for _, method := range unreachable.Methods {
		fmt.Fprintf(&out, "RB_DROP_BODY(%s_body)\n", method.Name)
	}
	for _, function := range unreachable.Functions {
		fmt.Fprintf(&out, "RB_DROP_FUNCTION(%s)\n", function)
	}
	return out.Bytes()
}
