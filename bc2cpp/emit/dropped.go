package emit

import (
	"bytes"
	"fmt"

	"github.com/rules-mruby/rules_mruby/bc2cpp/reach"
)

// Symbols lists the names that the shard interns.
func (s *Shard) Symbols() []string { return s.symbols.items }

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
