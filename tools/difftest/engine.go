package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	runTimeout   = 2 * time.Minute
	buildTimeout = 10 * time.Minute
	outputLimit  = 8 << 20
)

// An engine is one way to run a program of a batch.
type engine struct {
	name string
	run  func(ctx context.Context, b *batch, index int) outcome
	// ours is set for engines that must also agree on the wording of error messages.
	ours bool
}

func interpreted(name string, ours bool, command ...string) engine {
	return engine{name: name, ours: ours, run: func(ctx context.Context, b *batch, index int) outcome {
		return execute(ctx, b.path(index, ""), runTimeout, append(slices.Clip(command), sourceName)...)
	}}
}

func compiled(name string, c *compiler, with *installation) engine {
	e := engine{name: name, ours: true}
	e.run = func(ctx context.Context, b *batch, index int) outcome {
		binary := c.binary(ctx, b, with)
		switch {
		case b.refusals[index] != nil:
			return outcome{trouble: "translation failed", stderr: b.refusals[index].Error()}
		case binary.err == nil:
			return execute(ctx, b.path(index, ""), runTimeout, binary.files[0], fmt.Sprint(index))
		case len(b.programs) > 1:
			return e.runAlone(ctx, b.programs[index]) // to find which of them is at fault
		}
		return outcome{trouble: "the build failed", stderr: binary.err.Error()}
	}
	return e
}

type outcome struct {
	output string
	// trouble is empty if the program ran to its end, and else says what stopped it.
	trouble string
	stderr  string
}

func (o outcome) err() error {
	if o.trouble == "" {
		return nil
	}
	return fmt.Errorf("%s\n%s%s", o.trouble, o.output, o.stderr)
}

// boundedBuffer keeps a runaway program from filling memory.
type boundedBuffer struct{ kept bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.kept.Len() > outputLimit {
		return 0, bytes.ErrTooLarge
	}
	return b.kept.Write(p)
}

func execute(ctx context.Context, folder string, timeout time.Duration, command ...string) outcome {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stdout, stderr boundedBuffer
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	process.Dir, process.Stdout, process.Stderr, process.WaitDelay = folder, &stdout, &stderr, time.Second
	err := process.Run()
	result := outcome{output: stdout.kept.String(), stderr: stderr.kept.String()}
	if err != nil && ctx.Err() != nil {
		result.trouble = "timed out"
	} else if err != nil {
		result.trouble = err.Error()
	}
	return result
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
