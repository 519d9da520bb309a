package standalone

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/compile"
	"golang.org/x/sync/errgroup"
)

const shards = 8

// Options describe a program.
type Options struct {
	Main     string
	LoadPath []string // folders that are built in and searched by require
	Include  []string // more files and folders to build in
	Gems     []string
	Disable  []string
	Debug    bool
	SaveCpp  string // a folder for the generated C++, if it is wanted
	Verify   bool
	Check    bool
	Dump     string
	Log      io.Writer // for warnings and dumps
}

// prepare gathers the compiler's input.
func (in *Installation) prepare(ctx context.Context, options Options) (input compile.Input, set GemSet, err error) {
	if set, err = in.gemSet(options.Gems); err != nil {
		return input, set, err
	}
	input = compile.Input{
		Open: set.Open, Shards: shards, Disable: options.Disable, LineDirectives: options.Debug,
		Verify: options.Verify, Check: options.Check, Dump: options.Dump, Log: options.Log,
	}
	if input.Droppable, err = os.ReadFile(in.path(in.Droppable)); err != nil {
		return input, set, err
	}
	if input.Core, err = in.core(set); err == nil {
		err = collect(ctx, filepath.Join(in.prefix, "bin", "mrbc"), options, &input)
	}
	return input, set, err
}

func translate(ctx context.Context, input compile.Input, options Options) ([][]byte, error) {
	files, err := compile.Compile(ctx, input)
	if err == nil && options.SaveCpp != "" {
		_, err = writeCpp(options.SaveCpp, files)
	}
	return files, err
}

// Explain returns what the compiler makes of a program's calls, without building it.
func (in *Installation) Explain(ctx context.Context, options Options) ([]compile.Remark, error) {
	input, _, err := in.prepare(ctx, options)
	if err != nil {
		return nil, err
	}
	var remarks []compile.Remark
	input.Explain = func(remark compile.Remark) { remarks = append(remarks, remark) }
	_, err = translate(ctx, input, options)
	return remarks, err
}

// Build writes a native program to output, or leaves output as it was.
func (in *Installation) Build(ctx context.Context, options Options, output string) error {
	input, set, err := in.prepare(ctx, options)
	if err != nil {
		return err
	}
	if err := checkOutput(output, input.Sources); err != nil {
		return err
	}
	// Beside the output, so that a rename can put the finished program in place.
	dir, err := os.MkdirTemp(filepath.Dir(output), ".bc2cpp")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", output, pathError(err))
	}
	defer os.RemoveAll(dir)

	files, err := translate(ctx, input, options)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(code []byte) bool { return code == nil })
	// Largest first, so that no core starts a long job last.
	slices.SortStableFunc(files, func(a, b []byte) int { return len(b) - len(a) })
	paths, err := writeCpp(dir, files)
	if err != nil {
		return err
	}
	cxx, err := newCompiler(ctx, in, options.Debug)
	if err != nil {
		return err
	}
	objects := make([]string, len(paths))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		objects[i] = path + ".o"
		group.Go(func() error { return cxx.compile(groupCtx, path, objects[i]) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	program := filepath.Join(dir, "program")
	if err := cxx.link(ctx, objects, set, program); err != nil {
		return err
	}
	return os.Rename(program, output)
}

func checkOutput(output string, sources []compile.Source) error {
	existing, err := os.Stat(output)
	if err != nil {
		return nil
	}
	if !existing.Mode().IsRegular() {
		return fmt.Errorf("%s: not a regular file; name another output with -o", output)
	}
	isOutput := func(source compile.Source) bool {
		info, err := os.Stat(source.Name)
		return err == nil && os.SameFile(info, existing)
	}
	if filepath.Ext(output) == ".rb" || slices.ContainsFunc(sources, isOutput) {
		return fmt.Errorf("%s: will not overwrite Ruby source; name another output with -o", output)
	}
	return nil
}

func writeCpp(dir string, files [][]byte) ([]string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return nil, pathError(err)
	}
	paths := make([]string, len(files))
	for i, code := range files {
		paths[i] = filepath.Join(dir, fmt.Sprintf("program.%d.cc", i))
		if err := os.WriteFile(paths[i], code, 0o666); err != nil {
			return nil, pathError(err)
		}
	}
	return paths, nil
}
