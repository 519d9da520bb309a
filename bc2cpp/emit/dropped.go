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
