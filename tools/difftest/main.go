// Difftest generates seeded random Ruby programs, runs each under two or three of CRuby, the interpreter and
// the compiler, and shrinks any program on which they disagree.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

type options struct {
	engines    []engine // each is checked against the one before it
	firstSeed  uint64
	count      uint64
	sections   int
	jobs       int
	shrinkTime time.Duration
	failures   string
	printOnly  bool
}

func parseOptions(arguments []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("difftest", flag.ExitOnError)
	ruby := flags.String("ruby", "", "CRuby's `command`")
	interpreter := flags.String("interpreter", "", "the interpreter's `command`")
	build := flags.String("build", "", "the `command` that compiles {source} to {binary}")
	flags.Uint64Var(&o.firstSeed, "seed", 1, "the first program's seed")
	flags.Uint64Var(&o.count, "count", 100, "how many programs to try")
	flags.IntVar(&o.sections, "sections", 4, "how many top-level sections each program has")
	flags.IntVar(&o.jobs, "jobs", 1, "how many programs to try at once")
	flags.DurationVar(&o.shrinkTime, "shrink", 2*time.Minute, "the longest to spend shrinking one failure")
	flags.StringVar(&o.failures, "failures", "", "a `directory` for failing programs, which are otherwise printed")
	flags.BoolVar(&o.printOnly, "print", false, "print the program for -seed and run nothing")
	if err := flags.Parse(arguments); err != nil || o.printOnly {
		return o, err
	}
	for _, e := range []engine{
		{name: "CRuby", command: strings.Fields(*ruby)},
		{name: "interpreted", command: strings.Fields(*interpreter), ours: true},
		{name: "compiled", command: strings.Fields(*build), ours: true, compiles: true},
	} {
		if len(e.command) == 0 {
			continue
		}
		if _, err := exec.LookPath(e.command[0]); err != nil {
			return o, err
		}
		if !e.compiles {
			e.command = append(e.command, "{source}")
		}
		o.engines = append(o.engines, e)
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case len(o.engines) < 2:
		return o, errors.New("give at least two of -ruby, -interpreter and -build")
	case *build != "" && (!strings.Contains(*build, "{source}") || !strings.Contains(*build, "{binary}")):
		return o, errors.New("-build must mention {source} and {binary}")
	case o.jobs < 1 || o.count < 1:
		return o, errors.New("-jobs and -count must be at least 1")
	}
	return o, nil
}

// A failure is a program, and an account of what is wrong with it.
type failure struct {
	source, account string
}

// check returns nil if all engines agree on the program for a seed.
func check(ctx context.Context, o options, seed uint64) *failure {
	program := generate(seed, o.sections)
	source := render(program, nil)
	want := o.engines[0].run(ctx, source)
	if want.trouble != "" {
		return &failure{source, fmt.Sprintf("%s did not finish: %s\n%.2000s", o.engines[0].name, want.trouble, want.stderr)}
	}
	for i, subject := range o.engines[1:] {
		got := subject.run(ctx, source)
		if found := compare(want, got, o.engines[i].ours); found != nil {
			ctx, cancel := context.WithTimeout(ctx, o.shrinkTime)
			defer cancel()
			return minimize(ctx, program, o.engines[i], subject, found)
		}
		want = got
	}
	return nil
}

func minimize(ctx context.Context, program *node, reference, subject engine, found *difference) *failure {
	original := *found
	// Deleting a definition that is still used would turn this failure into another.
	misnamed := strings.Contains(reference.run(ctx, render(program, nil)).output, "NameError")
	sound := func(want outcome) bool {
		return want.trouble == "" && (misnamed || !strings.Contains(want.output, "NameError"))
	}
	finishes := func(source string) bool { return sound(reference.run(ctx, source)) }
	printsLine := func(source string) bool {
		want := reference.run(ctx, source)
		return sound(want) && strings.Contains("\n"+want.output+endOfOutput+"\n", "\n"+original.want+"\n")
	}
	fails := func(source string) bool {
		d := compare(reference.run(ctx, source), subject.run(ctx, source), reference.ours)
		if d == nil || d.trouble != original.trouble || ctx.Err() != nil {
			return false
		}
		found = d
		return true
	}
	source := shrink(ctx, program, fails, printsLine, finishes)
	return &failure{source, fmt.Sprintf("%s differs from %s\n%s", subject.name, reference.name, found)}
}

func report(out io.Writer, directory string, seed uint64, f *failure) error {
	fmt.Fprintf(out, "seed %d: %s\n", seed, f.account)
	if directory == "" {
		_, err := fmt.Fprintln(out, f.source)
		return err
	}
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(directory, fmt.Sprintf("seed_%d.rb", seed)), []byte(f.source), 0o644)
}

func run(ctx context.Context, o options, out io.Writer) error {
	if o.printOnly {
		_, err := io.WriteString(out, render(generate(o.firstSeed, o.sections), nil))
		return err
	}
	var (
		workers       sync.WaitGroup
		lock          sync.Mutex
		tried, failed int
		problems      error
	)
	slots := make(chan struct{}, o.jobs)
	for i := uint64(0); i < o.count && ctx.Err() == nil; i++ {
		slots <- struct{}{}
		workers.Add(1)
		go func() {
			defer func() { <-slots; workers.Done() }()
			f := check(ctx, o, o.firstSeed+i)
			lock.Lock()
			defer lock.Unlock()
			if ctx.Err() != nil {
				return
			}
			if tried++; f != nil {
				failed++
				problems = errors.Join(problems, report(out, o.failures, o.firstSeed+i, f))
			}
		}()
	}
	workers.Wait()
	fmt.Fprintf(out, "%d of %d programs agree\n", tried-failed, tried)
	if failed > 0 {
		problems = errors.Join(problems, fmt.Errorf("%d failed", failed))
	}
	return errors.Join(problems, ctx.Err())
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	o, err := parseOptions(os.Args[1:])
	if err == nil {
		err = run(ctx, o, os.Stdout)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "difftest:", err)
		os.Exit(1)
	}
}
