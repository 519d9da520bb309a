package compile

import (
	"encoding/json"
	"fmt"

	"github.com/rules-mruby/rules_mruby/bc2cpp/emit"
	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/reach"
)

// search follows the names of a program. It returns nil if nothing may be dropped.
func search(in Input, core, files []*ir.Body) (*reach.Search, error) {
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
	return reach.Find(&library, units, files), nil
}

// overrides returns the C++ that lets the linker drop what only code that is not in the program could run.
func overrides(found *reach.Search, shards []*emit.Shard) []byte {
	if found == nil {
		return nil
	}
	var emitted []string
	for _, shard := range shards {
		emitted = append(emitted, shard.Names()...)
	}
	return emit.Overrides(found.Finish(emitted))
}
