// Command droppable prepares a build of mruby so that each program can leave out what it does not reach.
//
//	droppable label --in OBJECT --out OBJECT --lean OBJECT ... --caller OBJECT ...
//	droppable table --out JSON --probe PROGRAM --gem JSON ... SCANNED...
//
// `label` makes start-up code refer to functions through weak symbols, which a program may override.
// `table` says which of those are methods, and under what names, from what the probes print.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"

	"github.com/spf13/pflag"
)

func main() {
	log.SetFlags(0)
	commands := map[string]func(*pflag.FlagSet, []string) error{"label": labelCommand, "table": tableCommand}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		log.Fatal("usage: droppable label|table OPTIONS")
	}
	if err := commands[os.Args[1]](pflag.NewFlagSet(os.Args[1], pflag.ExitOnError), os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func labelCommand(flags *pflag.FlagSet, args []string) error {
	ins := flags.StringArray("in", nil, "an object `file` of mruby")
	outs := flags.StringArray("out", nil, "the `file` to write for each --in")
	leans := flags.StringArray("lean", nil, "likewise, but without unwind tables")
	callers := flags.StringArray("caller", nil, "an object `file` that calls mruby")
	if err := flags.Parse(args); err != nil || len(*ins) != len(*outs) || len(*ins) != len(*leans) {
		return errors.Join(err, errors.New("label takes an --out and a --lean for each --in"))
	}
	var objects []*object
	for _, path := range append(*ins, *callers...) {
		o, err := readObject(path)
		if err != nil {
			return err
		}
		objects = append(objects, o)
	}
	label(objects)
	for i, out := range *outs {
		data := objects[i].bytes()
		if err := errors.Join(os.WriteFile(out, data, 0o666), os.WriteFile((*leans)[i], objects[i].withoutUnwindTables(data), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

func tableCommand(flags *pflag.FlagSet, args []string) error {
	out := flags.String("out", "", "the `file` to write")
	base := flags.String("probe", "", "the probe `program` that has no optional gem")
	descriptions := flags.StringArray("gem", nil, "an optional gem, as `JSON`")
	if err := flags.Parse(args); err != nil {
		return err
	}
	gems := make([]optionalGem, len(*descriptions))
	for i, description := range *descriptions {
		if err := json.Unmarshal([]byte(description), &gems[i]); err != nil {
			return err
		}
	}
	library, err := table(*base, gems, flags.Args())
	if err != nil {
		return err
	}
	text, err := json.Marshal(library)
	if err != nil {
		return err
	}
	return os.WriteFile(*out, text, 0o666)
}
