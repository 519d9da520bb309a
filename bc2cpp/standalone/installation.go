// Package standalone builds programs without Bazel, from an installation and
// the system's C++ compiler.
package standalone

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/compile"
)

// An Installation is the tree that //:install writes. The exported fields are
// its manifest, whose paths are relative to the manifest's folder.
type Installation struct {
	prefix string

	CompileFlags []string `json:"compile_flags"`
	LinkFlags    []string `json:"link_flags"`
	Includes     []string `json:"includes"`
	Headers      []string `json:"headers"`
	Droppable    string   `json:"droppable"`
	// Lean gives, for a library, the same without unwind tables.
	Lean map[string]string `json:"lean"`
	// GemSets are prebuilt; each one holds the gems of those before it.
	GemSets []GemSet `json:"gem_sets"`
}

// A GemSet is mruby with one choice of gems.
type GemSet struct {
	Gems      []string                      `json:"gems"`
	Open      bool                          `json:"open"`
	Core      []struct{ Name, Path string } `json:"core"`
	Libraries []string                      `json:"libraries"`
}

// Open reads the installation whose programs are in prefix/bin.
func Open(prefix string) (*Installation, error) {
	in := &Installation{prefix: prefix}
	text, err := os.ReadFile(in.path("manifest.json"))
	if err == nil {
		err = json.Unmarshal(text, in)
	}
	if err != nil {
		return nil, fmt.Errorf("bc2cpp is not part of a complete installation (see \"bazel run //:install\"): %w", err)
	}
	return in, nil
}

func (in *Installation) path(name string) string {
	return filepath.Join(in.prefix, "lib", "rules_mruby", name)
}

// gemSet returns the smallest set that has all of gems.
func (in *Installation) gemSet(gems []string) (GemSet, error) {
	chosen := 0
	for _, gem := range gems {
		index := slices.IndexFunc(in.GemSets, func(set GemSet) bool { return slices.Contains(set.Gems, gem) })
		if index < 0 {
			return GemSet{}, fmt.Errorf("unknown gem %q; the gems are %s", gem, strings.Join(in.GemSets[len(in.GemSets)-1].Gems, ", "))
		}
		chosen = max(chosen, index)
	}
	return in.GemSets[chosen], nil
}

func (in *Installation) core(set GemSet) ([]compile.Source, error) {
	var core []compile.Source
	for _, unit := range set.Core {
		bytecode, err := os.ReadFile(in.path(unit.Path))
		if err != nil {
			return nil, err
		}
		core = append(core, compile.Source{Name: unit.Name, Bytecode: bytecode})
	}
	return core, nil
}
