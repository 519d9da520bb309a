package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rules-mruby/rules_mruby/bc2cpp/standalone"
	"github.com/spf13/pflag"
)

const checkUsage = "have the program assert each fact that removed a guard"

func programFlags(synopsis string) (*pflag.FlagSet, *standalone.Options) {
	options := &standalone.Options{Log: os.Stderr}
	flags := newFlagSet(synopsis, os.Stdout)
	flags.StringArrayVarP(&options.LoadPath, "load-path", "I", nil, "build in a `folder`'s Ruby files, and let require search it")
	flags.StringArrayVar(&options.Include, "include", nil, "build in a Ruby file, or those of a `folder`")
	flags.StringSliceVar(&options.Gems, "gem", nil, "link a `gem` besides the standard ones, such as eval")
	flags.StringSliceVar(&options.Disable, "disable", nil, "switch off an `optimisation`")
	flags.BoolVarP(&options.Debug, "debug", "g", false, "let debuggers and profilers show Ruby lines")
	flags.StringVar(&options.SaveCpp, "save-cpp", "", "keep the generated C++ in a `folder`")
	flags.BoolVar(&options.Verify, "verify", false, "check the IR after every pass")
	flags.BoolVar(&options.Check, "check", false, checkUsage)
	flags.StringVar(&options.Dump, "dump", "", "print the IR of the body with this `label` after every pass")
	return flags, options
}

func ownInstallation() (*standalone.Installation, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return standalone.Open(filepath.Dir(filepath.Dir(executable)))
}

// buildProgram cleans up after itself when it is interrupted.
func buildProgram(ctx context.Context, options *standalone.Options, output string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	installation, err := ownInstallation()
	if err != nil {
		return err
	}
	err = installation.Build(ctx, *options, output)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

func build(ctx context.Context, args []string) error {
	flags, options := programFlags("build [OPTIONS] MAIN.rb")
	output := flags.StringP("output", "o", "", "the `program` to write (default: MAIN, in the working folder)")
	if err := parse(flags, args); err != nil {
		return err
	}
	if flags.NArg() != 1 {
		return usageError{errors.New("build takes one Ruby file; name the folders of others with -I or --include")}
	}
	options.Main = flags.Arg(0)
	if *output == "" {
		*output = strings.TrimSuffix(filepath.Base(options.Main), ".rb")
	}
	return buildProgram(ctx, options, *output)
}

func run(ctx context.Context, args []string) error {
	flags, options := programFlags("run [OPTIONS] MAIN.rb [ARGS...]")
	flags.SetInterspersed(false)
	if err := parse(flags, args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return usageError{errors.New("run takes a Ruby file")}
	}
	options.Main = flags.Arg(0)
	program, err := buildUnnamed(ctx, options)
	if err != nil {
		return err
	}
	defer program.Close()
	// The program takes this process's place, and so its signals and exit status.
	err = syscall.Exec(fmt.Sprintf("/proc/self/fd/%d", program.Fd()), flags.Args(), os.Environ())
	return fmt.Errorf("cannot run the program from %s: %w", os.TempDir(), err)
}

// buildUnnamed returns a program that is already deleted, and lasts while it is in use.
func buildUnnamed(ctx context.Context, options *standalone.Options) (*os.File, error) {
	dir, err := os.MkdirTemp("", "bc2cpp")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "program")
	if err := buildProgram(ctx, options, path); err != nil {
		return nil, err
	}
	return os.Open(path)
}
