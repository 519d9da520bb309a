// Package compile runs the compiler's stages: bytecode in, C++ out.
package compile

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/emit"
	"github.com/rules-mruby/rules_mruby/bc2cpp/opt"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// Source is the bytecode of one Ruby file.
type Source struct {
	Name     string
	Bytecode []byte
}

// Input is a program, or with no Main a part of core Ruby.
type Input struct {
	Sources        []Source
	Main           string
	LoadPath       []string
	Core           []Source // all the core Ruby that is linked, in the order that it runs
	Open           bool     // the eval gem or foreign C code is linked
	Init           string   // the C function that runs the code; "" defines main
	Shards         int
	Disable        []string
	LineDirectives bool
	Droppable      []byte // a reach.Library as JSON, if the link may drop what the program cannot reach
	Check          bool   // has the program assert each fact that removed a guard

	Cache  *Cache                 // may be nil
	Report func(hits, misses int) // hears how many ireps the cache had proofs for; may be nil

	Verify bool      // checks the IR after every pass
	Dump   string    // the label of the bodies whose IR is printed after every pass
	Log    io.Writer // where to

	Explain func(Remark) // hears what became of each call in hot code; may be nil
}

// Cache keeps proofs from one compilation for the next, and changes no output.
type Cache = prove.Cache

// NewCache returns a cache that holds at most so many bytes.
func NewCache(bytes int) *Cache { return prove.NewCache(bytes) }

// Require is a call that loads a file.
type Require = world.Require

// Switches lists the names that Input.Disable takes.
func Switches() []string { return opt.Switches() }

// Compile returns Shards files of code, of which those that are not needed are nil, and then one of data.
// The result depends on nothing but the input.
func Compile(ctx context.Context, in Input) ([][]byte, error) {
	for _, name := range in.Disable {
		if !slices.Contains(Switches(), name) {
			return nil, fmt.Errorf("there is no switch %q; the switches are %v", name, Switches())
		}
	}
	core, files, err := liftAll(in)
	if err != nil {
		return nil, err
	}
	program := emit.Program{Files: files, LoadPath: in.LoadPath, Init: in.Init}
	program.Main = slices.IndexFunc(in.Sources, func(s Source) bool { return s.Name == in.Main })
	var w *world.World
	switch {
	case in.Main == "":
		w, program.Main = world.Build(slices.Concat(core, files), nil, nil), -1
	case program.Main < 0:
		return nil, fmt.Errorf("the main file %s is not among the sources", in.Main)
	default:
		w = world.Build(core, files, files[program.Main])
	}
	found, err := search(in, core, files)
	if err != nil {
		return nil, err
	}
	options := prove.Options{Library: in.Init != "", Cache: in.Cache, NoPromises: slices.Contains(in.Disable, opt.IvarProof)}
	if found != nil {
		options.Unused = found.Unused()
	}
	analysis, err := prove.Analyse(ctx, w, files, options)
	if err != nil {
		return nil, err
	}
	if in.Report != nil {
		in.Report(analysis.Hits())
	}
	shards, err := emitAll(ctx, in, files, analysis)
	if err != nil {
		return nil, err
	}
	out := make([][]byte, len(shards), len(shards)+1)
	for i, shard := range shards {
		if !shard.Empty() {
			out[i] = shard.Bytes()
		}
	}
	shards = slices.DeleteFunc(shards, (*emit.Shard).Empty)
	return append(out, append(emit.Data(program, shards), overrides(found, shards)...)), nil
}
