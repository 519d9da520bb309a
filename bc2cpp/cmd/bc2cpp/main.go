// Command bc2cpp compiles Ruby to native code, from a shell or as Bazel's worker.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rules-mruby/rules_mruby/bc2cpp/compile"
	"github.com/spf13/pflag"
)

const usage = `Usage:
  bc2cpp build [OPTIONS] MAIN.rb [-o PROGRAM]   build a native program
  bc2cpp run [OPTIONS] MAIN.rb [ARGS...]        build a program and run it
  bc2cpp explain [OPTIONS] MAIN.rb [--json]     say what became of each call in hot code
  bc2cpp switches                               list what --disable accepts
  bc2cpp translate @FILE                        turn bytecode into C++, for Bazel

"bc2cpp COMMAND --help" lists a command's options.
`

// A usageError is a mistake on the command line.
type usageError struct{ error }

func main() {
	err := dispatch(context.Background(), os.Args[1:])
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return
	}
	if errors.As(err, new(usageError)) {
		fmt.Fprintf(os.Stderr, "bc2cpp: %v\n\n%s", err, usage)
		os.Exit(2)
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

func dispatch(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return usageError{errors.New("no command given")}
	}
	switch args[0] {
	case "build":
		return build(ctx, args[1:])
	case "run":
		return run(ctx, args[1:])
	case "explain":
		return explain(ctx, args[1:])
	case "switches":
		for _, name := range compile.Switches() {
			fmt.Println(name)
		}
		return nil
	case "translate":
		return translateCommand(ctx, args[1:])
	case "help", "--help", "-h":
		fmt.Print(usage)
		return nil
	}
	return usageError{fmt.Errorf("unknown command %q", args[0])}
}

func newFlagSet(synopsis string, help io.Writer) *pflag.FlagSet {
	flags := pflag.NewFlagSet("bc2cpp", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Usage = func() { fmt.Fprintf(help, "Usage: bc2cpp %s\n\n%s", synopsis, flags.FlagUsages()) }
	return flags
}

func parse(flags *pflag.FlagSet, args []string) error {
	err := flags.Parse(args)
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return err
	}
	return usageError{err}
}
