package compile

import (
	"encoding/json"
	"fmt"

	"github.com/rules-mruby/rules_mruby/bc2cpp/emit"
	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/reach"
)

// dropUnreachable returns the C++ that lets the linker drop what only code that is not in the program could run.
func dropUnreachable(in Input, core, files []*ir.Body, shards []*emit.Shard) ([]byte, error) {
	if in.Droppable == nil || in.Open || in.Init != "" {
		return nil, nil
	}
	var library reach.Library
	if err := json.Unmarshal(in.Droppable, &library); err != nil {
		return nil, fmt.Errorf("the table of what can be dropped: %w", err)
	}
	units := make([]reach.Unit, len(core))
	for i, top := range core {
		units[i] = reach.Unit{Name: in.Core[i].Name, Top: top}
	}
	var emitted []string
	for _, shard := range shards {
		emitted = append(emitted, shard.Names()...)
	}
	return emit.Overrides(reach.Find(&library, units, files, emitted)), nil
}
