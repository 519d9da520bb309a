// Package compile runs the compiler's stages: bytecode in, C++ out.
package compile

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/emit"
	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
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

// smallProgram is the size, in values, below which one shard compiles sooner than several.
const smallProgram = 1500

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
	analysis, err := prove.Analyse(ctx, w, files, prove.Options{Library: in.Init != "", Cache: in.Cache, NoPromises: slices.Contains(in.Disable, opt.IvarProof)})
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
	overrides, err := dropUnreachable(in, core, files, shards)
	return append(out, append(emit.Data(program, slices.DeleteFunc(shards, (*emit.Shard).Empty)), overrides...)), err
}

func emitAll(ctx context.Context, in Input, files []*ir.Body, analysis *prove.Analysis) ([]*emit.Shard, error) {
	var roots []*ir.Body
	size := 0
	for _, file := range files {
		file.Walk(func(body *ir.Body) {
			if size += body.Func.Size(); body.Kind != ir.BlockBody {
				roots = append(roots, body)
			}
		})
	}
	shards := make([]*emit.Shard, max(in.Shards, 1))
	for i := range shards {
		shards[i] = emit.NewShard(fmt.Sprintf("%s_shard%d", cmp.Or(in.Init, "main"), i), analysis, in.LineDirectives)
	}
	options := opt.Options{Disabled: in.Disable, Verify: in.Verify, Check: in.Check, Explain: in.Explain}
	options.Observe = func(pass string, f *ir.Func) {
		if f.Body.Label == in.Dump {
			_, _ = fmt.Fprintf(in.Log, "after %s: %s\n", pass, f)
		}
	}
	for _, root := range roots {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		units, err := opt.Optimise(root, analysis, options)
		if err != nil {
			return nil, err
		}
		hash := fnv.New32a()
		hash.Write([]byte(root.Name))
		shard := shards[hash.Sum32()>>8%uint32(len(shards))]
		if size < smallProgram {
			shard = shards[0]
		}
		for _, unit := range units {
			shard.Add(unit)
		}
	}
	return shards, nil
}
