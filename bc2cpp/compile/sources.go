package compile

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/lift"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

func liftAll(in Input) (core, files []*ir.Body, err error) {
	// Core bodies are named for their bytecode, which a program and the compiled core have in common.
	lifted := map[[sha256.Size]byte]*ir.Body{}
	liftCore := func(sources []Source) (bodies []*ir.Body, err error) {
		for _, source := range sources {
			sum := sha256.Sum256(source.Bytecode)
			if lifted[sum] == nil {
				if lifted[sum], err = liftSource(source, lift.Options{Identity: string(sum[:])}); err != nil {
					return nil, err
				}
			}
			bodies = append(bodies, lifted[sum])
		}
		return bodies, nil
	}
	if core, err = liftCore(in.Core); err != nil {
		return nil, nil, err
	}
	if in.Main == "" {
		files, err = liftCore(in.Sources)
		return core, files, err
	}
	ireps, mentioned := make([]*rite.Irep, len(in.Sources)), mentions{}
	for i, source := range in.Sources {
		if ireps[i], err = read(source); err != nil {
			return nil, nil, err
		}
		mentioned.note(ireps[i])
	}
	options := lift.Options{
		Binding:   in.Open && mentioned.any("binding", "eval", "instance_eval", "class_eval", "module_eval"),
		Reloads:   mentioned.any("remove_const") && mentioned.any("load", "$LOADED_FEATURES"),
		OwnCall:   mentioned.any(singletonCall) || mentioned.any("Proc") && mentioned.any(namedCall),
		Protected: in.Open || mentioned.any("protected"),
	}
	files = make([]*ir.Body, len(in.Sources))
	return core, files, inParallel(len(files), func(i int) (err error) {
		name, options := in.Sources[i].Name, options
		options.Identity, options.File, options.Main = in.Init+" "+name, name, name == in.Main
		if files[i], err = lift.File(ireps[i], options); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}

// mentions is the set of names that a program's code holds.
type mentions map[string]bool

// These stand in it for a `def call` or `:call`, and for a `def x.call` where x is not self.
const namedCall, singletonCall = "def call", "def x.call"

func (m mentions) any(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return m[name] })
}

func (m mentions) note(irep *rite.Irep) {
	for _, name := range irep.Symbols {
		m[name] = true
	}
	for i, in := range irep.Code {
		if (in.Op == rite.Def || in.Op == rite.LoadSym) && irep.Symbols[in.B] == "call" {
			m[namedCall] = true
			if in.Op == rite.Def && i >= 3 && irep.Code[i-2].Op == rite.SClass && irep.Code[i-3].Op != rite.LoadSelf {
				m[singletonCall] = true
			}
		}
	}
	for _, child := range irep.Children {
		m.note(child)
	}
}

func read(source Source) (*rite.Irep, error) {
	irep, err := rite.Read(source.Bytecode)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	return irep, nil
}

func liftSource(source Source, options lift.Options) (*ir.Body, error) {
	irep, err := read(source)
	if err != nil {
		return nil, err
	}
	top, err := lift.File(irep, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	return top, nil
}

// Requires lists the calls in a file that load others.
func Requires(bytecode []byte) ([]Require, error) {
	top, err := liftSource(Source{"bytecode", bytecode}, lift.Options{File: "bytecode"})
	if err != nil {
		return nil, err
	}
	var requires []Require
	top.Walk(func(body *ir.Body) {
		body.Func.Each(func(v *ir.Value) {
			if require, ok := world.AsRequire(v); ok {
				requires = append(requires, require)
			}
		})
	})
	return requires, nil
}
