package standalone

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/compile"
)

// maxFolderEntries keeps a computed require_relative from searching a whole home folder.
const maxFolderEntries = 20_000

// A syntaxError holds what mrbc printed.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

// A collector finds the Ruby files of a program. It names each one by its path
// from the working folder, so that __FILE__ and __dir__ lead to the file.
type collector struct {
	mrbc     string
	workDir  string
	loadPath []string
	warnings io.Writer

	bytecode map[string][]byte
	invalid  map[string]error
}

func (c *collector) name(path string) string {
	if filepath.IsAbs(path) {
		path, _ = filepath.Rel(c.workDir, path) // cannot fail for two absolute paths
	}
	return filepath.Clean(path)
}

// collect fills in the sources, main file and load path of in.
func collect(ctx context.Context, mrbc string, options Options, in *compile.Input) error {
	workDir, err := os.Getwd()
	if err == nil {
		// The system resolves ".." from the real folder, not from $PWD.
		workDir, err = filepath.EvalSymlinks(workDir)
	}
	if err != nil {
		return err
	}
	c := &collector{mrbc: mrbc, workDir: workDir, warnings: options.Log, bytecode: map[string][]byte{}, invalid: map[string]error{}}
	for _, folder := range options.LoadPath {
		c.loadPath = append(c.loadPath, c.name(folder))
	}
	in.Main, in.LoadPath = c.name(options.Main), c.loadPath
	if err := checkFile(options.Main); err != nil {
		return err
	}
	if err := c.add(ctx, in.Main); err != nil {
		return err
	}
	for _, path := range slices.Concat(options.LoadPath, options.Include) {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return pathError(err)
		case info.IsDir():
			err = c.addFolder(ctx, c.name(path), "", c.warnings)
		default:
			err = c.add(ctx, c.name(path))
		}
		if err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.bytecode)) {
		in.Sources = append(in.Sources, compile.Source{Name: name, Bytecode: c.bytecode[name]})
	}
	return nil
}

// add takes in a file and all that it requires. A syntax error in any of them
// is an error, since the program would reach it.
func (c *collector) add(ctx context.Context, name string) error {
	if c.bytecode[name] != nil {
		return nil
	}
	if err := c.invalid[name]; err != nil {
		return err
	}
	bytecode, err := c.compile(ctx, name)
	if err != nil {
		c.invalid[name] = err
		return err
	}
	c.bytecode[name] = bytecode
	requires, err := compile.Requires(bytecode)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, require := range requires {
		if err := c.follow(ctx, name, require); err != nil {
			return err
		}
	}
	return nil
}

// follow leaves a file that it cannot find to the running program, which may
// have the feature built in, or rescue the LoadError.
func (c *collector) follow(ctx context.Context, from string, require compile.Require) error {
	bases := c.loadPath
	switch {
	case filepath.IsAbs(require.Name):
		bases = []string{"/"}
	case require.Relative:
		bases = []string{filepath.Dir(from)}
	case strings.HasPrefix(require.Name, "./"), strings.HasPrefix(require.Name, "../"):
		bases = []string{"."}
	case require.Computed:
		return nil // the whole load path is built in
	}
	for _, base := range bases {
		if require.Computed {
			folder, prefix := filepath.Split(require.Name)
			return c.addFolder(ctx, c.name(filepath.Join(base, folder)), prefix, io.Discard)
		}
		if name := c.name(filepath.Join(base, strings.TrimSuffix(require.Name, ".rb")+".rb")); checkFile(name) == nil {
			return c.add(ctx, name)
		}
	}
	return nil
}

// addFolder takes in the Ruby files under those entries of a folder that start
// with prefix. The program may never load them, so invalid ones are left out.
func (c *collector) addFolder(ctx context.Context, folder, prefix string, warnings io.Writer) error {
	var names []string
	entries := 0
	// The trailing slash follows a folder that is itself a link.
	err := filepath.WalkDir(folder+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == folder+"/" {
			return nil // the program could not read it either
		}
		if entries++; entries > maxFolderEntries {
			return fmt.Errorf("%s: more than %d files to search for Ruby; give the program a folder of its own", folder, maxFolderEntries)
		}
		skip := strings.HasPrefix(entry.Name(), ".") || filepath.Dir(path) == folder && !strings.HasPrefix(entry.Name(), prefix)
		if skip && entry.IsDir() {
			return fs.SkipDir
		}
		if !skip && filepath.Ext(path) == ".rb" && checkFile(path) == nil {
			names = append(names, path)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := c.add(ctx, name); errors.As(err, new(syntaxError)) {
			fmt.Fprintf(warnings, "warning: leaving out a file that does not compile:\n%v\n", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) compile(ctx context.Context, name string) ([]byte, error) {
	var messages bytes.Buffer
	// With "./", a name that starts with a dash is not an option.
	cmd := exec.CommandContext(ctx, c.mrbc, "-g", "--filename", name, "-o", "-", "./"+name)
	cmd.Stderr = &messages
	bytecode, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() > 0 {
		return nil, syntaxError(strings.TrimSpace(messages.String()))
	} else if err != nil {
		return nil, fmt.Errorf("%s: mrbc: %w", name, err)
	}
	return bytecode, nil
}

func checkFile(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return pathError(err)
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s: not a regular file", path)
	}
	return nil
}

// pathError drops the name of the system call, which means nothing to a user.
func pathError(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", e.Path, e.Err)
	}
	return err
}
