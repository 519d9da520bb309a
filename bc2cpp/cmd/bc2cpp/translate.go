package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/compile"
	"github.com/rules-mruby/rules_mruby/bc2cpp/worker"
)

// cacheBytes bounds the proofs that a worker keeps.
const cacheBytes = 256 << 20

func translateCommand(ctx context.Context, args []string) error {
	if slices.Contains(args, "--persistent_worker") {
		// A stray print must not corrupt the protocol.
		responses := os.Stdout
		os.Stdout = os.Stderr
		cache := compile.NewCache(cacheBytes)
		return worker.Serve(ctx, os.Stdin, responses, func(ctx context.Context, request worker.Request, output io.Writer) error {
			return translate(ctx, request, cache, output)
		})
	}
	if len(args) == 1 && strings.HasPrefix(args[0], "@") {
		text, err := os.ReadFile(args[0][1:])
		if err != nil {
			return err
		}
		args = strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	}
	return translate(ctx, worker.Request{Args: args}, nil, os.Stdout)
}

// translate is the one action that Bazel asks of bc2cpp, with or without a worker.
func translate(ctx context.Context, request worker.Request, cache *compile.Cache, output io.Writer) error {
	in := compile.Input{Cache: cache}
	flags := newFlagSet("translate OPTIONS | @FILE | --persistent_worker", output)
	sources := flags.StringArray("source", nil, "a `file` of bytecode to translate")
	sourceNames := flags.StringArray("source-name", nil, "the Ruby file `name` of each --source")
	core := flags.StringArray("core", nil, "a bytecode `file` of core Ruby, in initialisation order")
	coreNames := flags.StringArray("core-name", nil, "the `name` of each --core")
	outs := flags.StringArray("out", nil, "a C++ `file` to write: each shard, then the data")
	droppable := flags.String("droppable", "", "a `file` that lists what the link may drop from mruby")
	flags.StringVar(&in.Main, "main", "", "the `name` of the source to run")
	flags.StringVar(&in.Init, "init", "", "define this `function` instead of main()")
	flags.StringArrayVar(&in.LoadPath, "load-path", nil, "a `folder` that require searches")
	flags.StringArrayVar(&in.Disable, "disable", nil, "switch off an `optimisation`")
	flags.BoolVar(&in.Open, "open", false, "assume that unseen code can redefine anything")
	flags.BoolVar(&in.LineDirectives, "line-directives", false, "map the C++ to Ruby lines")
	flags.BoolVar(&in.Verify, "verify", false, "check the IR after every pass")
	flags.BoolVar(&in.Check, "check", false, checkUsage)
	reports := []*string{
		flags.String("explain", "", "write to a `file` what became of each call in hot code"),
		flags.String("explain-json", "", "the same as JSON, to a `file`"),
	}
	if err := parse(flags, request.Args); err != nil {
		return err
	}
	var remarks []compile.Remark
	if *reports[0] != "" || *reports[1] != "" {
		in.Explain = func(remark compile.Remark) { remarks = append(remarks, remark) }
	}
	if flags.NArg() > 0 || len(*outs) < 2 && (in.Explain == nil || len(*outs) > 0) || len(*sources) != len(*sourceNames) || len(*core) != len(*coreNames) {
		return usageError{errors.New("translate takes at least two --out or a report, a name for each --source and --core, and no other arguments")}
	}
	in.Shards = len(*outs) - 1
	if cache != nil {
		in.Report = func(hits, misses int) {
			line := fmt.Sprintf("%s: proof cache: %d ireps hit, %d missed", cmp.Or(in.Main, in.Init), hits, misses)
			if log.Print(line); request.Verbose {
				_, _ = fmt.Fprintln(output, line)
			}
		}
	}

	var err error
	if *droppable != "" {
		if in.Droppable, err = os.ReadFile(filepath.Join(request.Dir, *droppable)); err != nil {
			return err
		}
	}
	if in.Sources, err = readSources(request.Dir, *sourceNames, *sources); err != nil {
		return err
	}
	if in.Core, err = readSources(request.Dir, *coreNames, *core); err != nil {
		return err
	}
	files, err := compile.Compile(ctx, in)
	if err != nil {
		return err
	}
	for i, out := range *outs {
		if err := os.WriteFile(filepath.Join(request.Dir, out), files[i], 0o666); err != nil {
			return err
		}
	}
	for i, report := range reports {
		if *report == "" {
			continue
		}
		var text bytes.Buffer
		if err := errors.Join(compile.WriteRemarks(&text, remarks, i == 1), os.WriteFile(filepath.Join(request.Dir, *report), text.Bytes(), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

func readSources(dir string, names, paths []string) ([]compile.Source, error) {
	sources := make([]compile.Source, len(paths))
	for i, path := range paths {
		bytecode, err := os.ReadFile(filepath.Join(dir, path))
		if err != nil {
			return nil, err
		}
		sources[i] = compile.Source{Name: names[i], Bytecode: bytecode}
	}
	return sources, nil
}
