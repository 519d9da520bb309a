package main

import (
	"context"
	"errors"
	"os"

	"github.com/rules-mruby/rules_mruby/bc2cpp/compile"
)

func explain(ctx context.Context, args []string) error {
	flags, options := programFlags("explain [OPTIONS] MAIN.rb")
	asJSON := flags.Bool("json", false, "print a JSON array")
	if err := parse(flags, args); err != nil {
		return err
	}
	if flags.NArg() != 1 {
		return usageError{errors.New("explain takes one Ruby file")}
	}
	options.Main = flags.Arg(0)
	installation, err := ownInstallation()
	if err != nil {
		return err
	}
	remarks, err := installation.Explain(ctx, *options)
	if err != nil {
		return err
	}
	return compile.WriteRemarks(os.Stdout, remarks, *asJSON)
}
