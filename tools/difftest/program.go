package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A program is Ruby source, and the way that it is to be compiled.
type program struct {
	seed      uint64
	tree      *node
	source    string
	disabled  []string
	optimised bool // by the C++ compiler, as a user's program is
}

func newProgram(o options, switches []string, seed uint64) program {
	p := program{seed: seed, tree: generate(seed, o.sections)}
	p.source = render(p.tree, nil)
	random := rand.New(rand.NewPCG(seed, 1))
	p.optimised = random.Float64() < o.optimised
	if random.Float64() < o.disabled {
		for _, name := range switches {
			if random.IntN(4) == 0 {
				p.disabled = append(p.disabled, name)
			}
		}
	}
	return p
}

func (p program) settings() string {
	var text string
	if p.optimised {
		text += ", optimised"
	}
	if p.disabled != nil {
		text += ", --disable=" + strings.Join(p.disabled, ",")
	}
	return text
}

// A batch is programs that share a folder and, once compiled, one binary for each installation.
type batch struct {
	programs []program
	folder   string
	refusals map[int]error // why a program has no C++
	objects  *built
	binaries map[*installation]*built
}

// built is the result of a step that is taken once.
type built struct {
	files []string
	err   error
}

// sourceName is the same for all, so that a program's output does not depend on its batch.
const sourceName = "program.rb"

// withBatch lets work use the programs' files, and then deletes them.
func withBatch(programs []program, work func(*batch)) error {
	folder, err := os.MkdirTemp("", "difftest")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	b := &batch{programs: programs, folder: folder, refusals: map[int]error{}, binaries: map[*installation]*built{}}
	for i, p := range programs {
		if err := os.Mkdir(b.path(i, ""), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(b.path(i, sourceName), []byte(p.source), 0o644); err != nil {
			return err
		}
	}
	work(b)
	return nil
}

func (b *batch) path(index int, name string) string {
	return filepath.Join(b.folder, fmt.Sprint(index), name)
}

func (e engine) runAlone(ctx context.Context, p program) (result outcome) {
	if err := withBatch([]program{p}, func(b *batch) { result = e.run(ctx, b, 0) }); err != nil {
		return outcome{trouble: err.Error()}
	}
	return result
}
