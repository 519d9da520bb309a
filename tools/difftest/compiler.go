package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rules-mruby/rules_mruby/bc2cpp/standalone"
)

// An installation is a tree that //:install wrote.
type installation struct {
	*standalone.Installation
	prefix string
}

func openInstallation(prefix string) (*installation, error) {
	prefix, err := filepath.Abs(prefix)
	if err != nil {
		return nil, err
	}
	manifest, err := standalone.Open(prefix)
	return &installation{manifest, prefix}, err
}

func (in *installation) tool(name string) string { return filepath.Join(in.prefix, "bin", name) }

func (in *installation) file(name string) string {
	return filepath.Join(in.prefix, "lib", "rules_mruby", name)
}

// A compiler turns a batch into one binary, which takes the number of a program as its argument.
type compiler struct {
	*installation
	flags    []string // for bc2cpp
	quickCxx []string
	switches []string

	lock sync.Mutex
	idle []string // the switches that have changed no program yet
}

func newCompiler(ctx context.Context, in *installation, o options) (*compiler, error) {
	listed := execute(ctx, "", runTimeout, in.tool("bc2cpp"), "switches")
	switches := strings.Fields(listed.output)
	return &compiler{installation: in, flags: o.flags, quickCxx: o.quickCxx, switches: switches, idle: slices.Clone(switches)}, listed.err()
}

func build(ctx context.Context, folder string, command ...string) error {
	return execute(ctx, folder, buildTimeout, command...).err()
}

func systemCxx() []string { return strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++")) }

// translate returns the C++ for the bytecode in a program's folder.
func (c *compiler) translate(ctx context.Context, folder string, disabled []string) ([]byte, error) {
	// It ends too soon for collecting garbage, or a second thread, to pay.
	command := []string{"env", "GOGC=800", "GOMAXPROCS=1", c.tool("bc2cpp"), "translate", "--source=program.mrb", "--source-name=" + sourceName, "--main=" + sourceName, "--out=code.cc", "--out=data.cc"}
	for _, unit := range c.GemSets[0].Core {
		command = append(command, "--core="+c.file(unit.Path), "--core-name="+unit.Name)
	}
	for _, name := range disabled {
		command = append(command, "--disable="+name)
	}
	if err := build(ctx, folder, append(command, c.flags...)...); err != nil {
		return nil, err
	}
	code, codeErr := os.ReadFile(filepath.Join(folder, "code.cc"))
	data, dataErr := os.ReadFile(filepath.Join(folder, "data.cc"))
	return append(code, data...), errors.Join(codeErr, dataErr)
}

func (c *compiler) idleSwitches() []string {
	c.lock.Lock()
	defer c.lock.Unlock()
	return slices.Clone(c.idle)
}

// probeSwitches finds out which of the idle switches make a difference to a program's code.
func (c *compiler) probeSwitches(ctx context.Context, folder string, code []byte) error {
	for _, name := range c.idleSwitches() {
		without, err := c.translate(ctx, folder, []string{name})
		if err != nil {
			return err
		}
		if !bytes.Equal(without, code) {
			c.lock.Lock()
			c.idle = slices.DeleteFunc(c.idle, func(idle string) bool { return idle == name })
			c.lock.Unlock()
		}
	}
	return nil
}

// generate returns the C++ for a program of a batch.
func (c *compiler) generate(ctx context.Context, b *batch, index int) ([]byte, error) {
	folder, disabled := b.path(index, ""), b.programs[index].disabled
	if err := build(ctx, folder, c.tool("mrbc"), "-g", "-o", "program.mrb", sourceName); err != nil {
		return nil, err
	}
	code, err := c.translate(ctx, folder, disabled)
	if err == nil && disabled == nil && len(b.programs) > 1 {
		err = c.probeSwitches(ctx, folder, code)
	}
	return code, err
}

// Calling the runtime's inline functions, in place of copying them, halves the C++ compiler's time.
var quickFlags = strings.Fields("-O0 -Dalways_inline=unused -fno-function-sections -fno-data-sections -fno-asynchronous-unwind-tables")

const prelude = "#include <cstdlib>\n#include \"runtime/program.h\"\n#include \"runtime/runtime.h\"\n"

const isolated = `namespace rb {
%[2]s
namespace program%[1]d { using namespace rb; }
}
#define rb rb::program%[1]d
#define main main%[1]d
%[3]s
#undef rb
#undef main
`

// declaration matches that of a body's function, descriptor or proc, and captures the body's name.
var declaration = regexp.MustCompile(`(?m)^(?:extern [\w ]+|\w+) (r_\w+_[0-9a-f]{12})[^={\n]*;\n`)

// isolate gives a program's C++ a namespace of its own, but for what it declares of core Ruby, and renames main.
func isolate(number int, code string) string {
	var core strings.Builder
	own := declaration.ReplaceAllStringFunc(code, func(line string) string {
		if strings.Contains(code, declaration.FindStringSubmatch(line)[1]+"_body = ") {
			return line
		}
		core.WriteString(line)
		return ""
	})
	return fmt.Sprintf(isolated, number, &core, own)
}

const dispatcher = `%sint main(int, char** argv) {
  int (*const mains[])(int, char**) = {%s};
  return mains[std::atoi(argv[1])](1, argv);
}
`

// compile returns object files. Many programs go in each, so the runtime's headers are read once for all.
func (c *compiler) compile(ctx context.Context, b *batch) (objects []string, err error) {
	var quick, optimised, declarations, mains strings.Builder
	for i, p := range b.programs {
		code, err := c.generate(ctx, b, i)
		if err != nil {
			b.refusals[i] = err
			mains.WriteString("nullptr, ")
			continue
		}
		unit := &quick
		if p.optimised {
			unit = &optimised
		}
		unit.WriteString(isolate(i, string(code)))
		fmt.Fprintf(&declarations, "int main%d(int, char**);\n", i)
		fmt.Fprintf(&mains, "main%d, ", i)
	}
	fmt.Fprintf(&quick, dispatcher, &declarations, &mains)
	flags := slices.Clone(c.CompileFlags)
	for _, folder := range c.Includes {
		flags = append(flags, "-I"+c.file(folder))
	}
	for _, unit := range []struct {
		name, code string
		command    []string
	}{
		{"quick", quick.String(), slices.Concat(c.quickCxx, flags, quickFlags)},
		{"optimised", optimised.String(), slices.Concat(systemCxx(), flags)},
	} {
		if unit.code == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(b.folder, unit.name+".cc"), []byte(prelude+unit.code), 0o644); err != nil {
			return nil, err
		}
		if err := build(ctx, b.folder, append(unit.command, "-pipe", "-c", unit.name+".cc")...); err != nil {
			return nil, err
		}
		objects = append(objects, unit.name+".o")
	}
	return objects, nil
}

// binary links a batch with an installation's mruby. However many there are, the batch is compiled once.
func (c *compiler) binary(ctx context.Context, b *batch, with *installation) *built {
	if b.objects == nil {
		objects, err := c.compile(ctx, b)
		b.objects = &built{objects, err}
	}
	if b.objects.err != nil {
		return b.objects
	}
	if b.binaries[with] == nil {
		binary := filepath.Join(b.folder, fmt.Sprint("programs", len(b.binaries)))
		libraries := []string{"-Wl,--start-group"}
		for _, library := range with.GemSets[0].Libraries {
			libraries = append(libraries, with.file(library))
		}
		err := build(ctx, b.folder, slices.Concat(systemCxx(), []string{"-o", binary}, b.objects.files, libraries, []string{"-Wl,--end-group"}, with.LinkFlags)...)
		b.binaries[with] = &built{[]string{binary}, err}
	}
	return b.binaries[with]
}
