package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	runTimeout   = 20 * time.Second
	buildTimeout = 10 * time.Minute
	outputLimit  = 8 << 20
)

// An engine is one way to run a Ruby file.
type engine struct {
	name string
	// command runs the file, or if compiles is set builds it. {source} and {binary} stand for the two paths.
	command  []string
	compiles bool
	// ours is set for engines that must also agree on the wording of error messages.
	ours bool
}

type outcome struct {
	output string
	// trouble is empty if the program ran to its end, and else says what stopped it.
	trouble string
	stderr  string
}

// boundedBuffer keeps a runaway program from filling memory.
type boundedBuffer struct{ kept bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.kept.Len() > outputLimit {
		return 0, bytes.ErrTooLarge
	}
	return b.kept.Write(p)
}

func execute(ctx context.Context, timeout time.Duration, command ...string) outcome {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stdout, stderr boundedBuffer
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	process.Stdout, process.Stderr, process.WaitDelay = &stdout, &stderr, time.Second
	err := process.Run()
	result := outcome{output: stdout.kept.String(), stderr: stderr.kept.String()}
	if err != nil && ctx.Err() != nil {
		result.trouble = "timed out"
	} else if err != nil {
		result.trouble = err.Error()
	}
	return result
}

func (e engine) run(ctx context.Context, source string) outcome {
	directory, err := os.MkdirTemp("", "difftest")
	if err != nil {
		return outcome{trouble: err.Error()}
	}
	defer os.RemoveAll(directory)
	file, binary := filepath.Join(directory, "program.rb"), filepath.Join(directory, "program")
	if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
		return outcome{trouble: err.Error()}
	}
	paths := strings.NewReplacer("{source}", file, "{binary}", binary)
	command := make([]string, len(e.command))
	for i, word := range e.command {
		command[i] = paths.Replace(word)
	}
	if !e.compiles {
		return execute(ctx, runTimeout, command...)
	}
	if built := execute(ctx, buildTimeout, command...); built.trouble != "" {
		return outcome{trouble: "build: " + built.trouble, stderr: built.output + built.stderr}
	}
	return execute(ctx, runTimeout, binary)
}

// A difference is the first point at which an engine departs from its reference.
type difference struct {
	want, got string
	trouble   string
	stderr    string
}

func (d *difference) String() string {
	text := fmt.Sprintf("want: %.300s\ngot:  %.300s\n", d.want, d.got)
	if d.trouble != "" {
		text += fmt.Sprintf("%s\n%.2000s", d.trouble, d.stderr)
	}
	return text
}

// messagePrefix starts a line of output that holds an error's message.
const messagePrefix = "# "

const endOfOutput = "(end of output)"

func lines(output string, withMessages bool) []string {
	var kept []string
	for line := range strings.Lines(output) {
		if withMessages || !strings.HasPrefix(line, messagePrefix) {
			kept = append(kept, strings.TrimSuffix(line, "\n"))
		}
	}
	return append(kept, endOfOutput)
}

// compare returns nil if got agrees with want, which is the outcome of a program that ran to its end.
func compare(want, got outcome, withMessages bool) *difference {
	wanted, gotten := lines(want.output, withMessages), lines(got.output, withMessages)
	i := 0
	for i < min(len(wanted), len(gotten))-1 && wanted[i] == gotten[i] {
		i++
	}
	if wanted[i] == gotten[i] && got.trouble == "" {
		return nil
	}
	return &difference{want: wanted[i], got: gotten[i], trouble: got.trouble, stderr: got.stderr}
}
