package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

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
	slices.SortFunc(remarks, slowestFirst)
	remarks = slices.Compact(remarks)
	if *asJSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(append([]compile.Remark{}, remarks...))
	}
	for _, r := range remarks {
		line := fmt.Sprintf("%s:%d: %s: %s", r.File, r.Line, r.Name, r.Outcome)
		if r.InLoop {
			line += " in a loop"
		}
		if r.Reason != "" {
			line += ", " + r.Reason
		}
		fmt.Println(line)
	}
	return nil
}

// slowestFirst puts sites in loops before the others, and dynamic ones first within each.
func slowestFirst(a, b compile.Remark) int {
	rank := func(r compile.Remark) (n int) {
		if !r.InLoop {
			n += 2
		}
		if r.Outcome != "dynamic" {
			n++
		}
		return n
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.File, b.File), a.Line-b.Line,
		cmp.Compare(a.Name, b.Name), cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Reason, b.Reason))
}
