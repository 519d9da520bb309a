// Difftest generates seeded random Ruby programs, runs each under CRuby, the interpreter and the compiler,
// and shrinks any program on which they disagree.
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

	"golang.org/x/sync/errgroup"
)

type options struct {
	installations       []string // the first has the compiler
	ruby, flags         []string
	quickCxx            []string
	firstSeed, count    uint64
	sections            int
	batchSize           uint64
	jobs                int
	optimised, disabled float64
	shrinkTime          time.Duration
	failures            string
	printOnly           bool
}

func parseOptions(arguments []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("difftest", flag.ExitOnError)
	flags.Func("installation", "a `folder` that //:install wrote; the first has the compiler, and each has an mruby to run with", func(folder string) error {
		o.installations = append(o.installations, folder)
		return nil
	})
	ruby := flags.String("ruby", "", "CRuby's `command`")
	compilerFlags := flags.String("flags", "--verify", "more `options` for bc2cpp translate")
	quickCxx := flags.String("quick", strings.Join(systemCxx(), " "), "the C++ compiler's `command` for programs that are not optimised")
	flags.Uint64Var(&o.firstSeed, "seed", 1, "the first program's seed")
	flags.Uint64Var(&o.count, "count", 100, "how many programs to try")
	flags.IntVar(&o.sections, "sections", 1, "how many top-level sections each program has")
	flags.Uint64Var(&o.batchSize, "batch", 100, "how many programs share a binary")
	flags.IntVar(&o.jobs, "jobs", 1, "how many batches to try at once")
	flags.Float64Var(&o.optimised, "optimised", 0.06, "the `share` of programs that the C++ compiler optimises")
	flags.Float64Var(&o.disabled, "disabled", 0.3, "the `share` of programs that have random switches off")
	flags.DurationVar(&o.shrinkTime, "shrink", time.Minute, "the longest to spend shrinking one failure")
	flags.StringVar(&o.failures, "failures", "", "a `directory` for failing programs, which are otherwise printed")
	flags.BoolVar(&o.printOnly, "print", false, "print the program for -seed and run nothing")
	if err := flags.Parse(arguments); err != nil || o.printOnly {
		return o, err
	}
	o.ruby, o.flags, o.quickCxx = strings.Fields(*ruby), strings.Fields(*compilerFlags), strings.Fields(*quickCxx)
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.installations == nil:
		return o, errors.New("give at least one -installation")
	case o.jobs < 1 || o.count < 1 || o.batchSize < 1:
		return o, errors.New("-jobs, -count and -batch must be at least 1")
	}
	return o, nil
}

// newEngines returns the ways to run a program. Each is checked against the one before it.
func newEngines(ctx context.Context, o options) (engines []engine, c *compiler, err error) {
	if len(o.ruby) > 0 {
		path, err := exec.LookPath(o.ruby[0])
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return nil, nil, err
		}
		engines = append(engines, interpreted("CRuby", false, append([]string{path}, o.ruby[1:]...)...))
	}
	for _, folder := range o.installations {
		in, err := openInstallation(folder)
		suffix := " with " + folder
		if err == nil && c == nil {
			c, err = newCompiler(ctx, in, o)
			suffix = ""
		}
		if err != nil {
			return nil, nil, err
		}
		engines = append(engines, interpreted("interpreted"+suffix, true, in.tool("mruby")), compiled("compiled"+suffix, c, in))
	}
	return engines, c, nil
}

// A failure is a program, and an account of what is wrong with it.
type failure struct {
	source, account string
}

// check returns nil if all engines agree on a program.
func check(ctx context.Context, o options, engines []engine, b *batch, index int) *failure {
	want := engines[0].run(ctx, b, index)
	if want.trouble != "" {
		return &failure{b.programs[index].source, fmt.Sprintf("%s did not finish: %s\n%.2000s", engines[0].name, want.trouble, want.stderr)}
	}
	for i, subject := range engines[1:] {
		got := subject.run(ctx, b, index)
		if found := compare(want, got, engines[i].ours); found != nil {
			ctx, cancel := context.WithTimeout(ctx, o.shrinkTime)
			defer cancel()
			return minimize(ctx, b.programs[index], engines[i], subject, found)
		}
		want = got
	}
	return nil
}

func minimize(ctx context.Context, p program, reference, subject engine, found *difference) *failure {
	run := func(e engine, source string) outcome {
		variant := p
		variant.source = source
		return e.runAlone(ctx, variant)
	}
	original := *found
	// Deleting a definition that is still used would turn this failure into another.
	misnamed := strings.Contains(run(reference, p.source).output, "NameError")
	sound := func(want outcome) bool {
		return want.trouble == "" && (misnamed || !strings.Contains(want.output, "NameError"))
	}
	finishes := func(source string) bool { return sound(run(reference, source)) }
	printsLine := func(source string) bool {
		want := run(reference, source)
		return sound(want) && strings.Contains("\n"+want.output+endOfOutput+"\n", "\n"+original.want+"\n")
	}
	fails := func(source string) bool {
		d := compare(run(reference, source), run(subject, source), reference.ours)
		if d == nil || d.trouble != original.trouble || ctx.Err() != nil {
			return false
		}
		found = d
		return true
	}
	source := shrink(ctx, p.tree, fails, printsLine, finishes)
	return &failure{source, fmt.Sprintf("%s differs from %s\n%s", subject.name, reference.name, found)}
}

func report(out io.Writer, directory string, p program, f *failure) error {
	fmt.Fprintf(out, "seed %d%s: %s\n", p.seed, p.settings(), f.account)
	if directory == "" {
		_, err := fmt.Fprintln(out, f.source)
		return err
	}
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(directory, fmt.Sprintf("seed_%d.rb", p.seed)), []byte(f.source), 0o644)
}

// tryAll reports the programs on which the engines disagree.
func tryAll(ctx context.Context, o options, engines []engine, switches []string, out io.Writer) error {
	var (
		workers                            errgroup.Group
		lock                               sync.Mutex
		tried, failed, optimised, disabled int
		problems                           error
	)
	record := func(p program, f *failure) {
		lock.Lock()
		defer lock.Unlock()
		tried++
		optimised += when(p.optimised, 1)
		disabled += when(p.disabled != nil, 1)
		if f != nil {
			failed++
			problems = errors.Join(problems, report(out, o.failures, p, f))
		}
	}
	workers.SetLimit(o.jobs)
	for first := uint64(0); first < o.count && ctx.Err() == nil; first += o.batchSize {
		workers.Go(func() error {
			programs := make([]program, min(o.batchSize, o.count-first))
			for i := range programs {
				programs[i] = newProgram(o, switches, o.firstSeed+first+uint64(i))
			}
			return withBatch(programs, func(b *batch) {
				for i, p := range programs {
					if f := check(ctx, o, engines, b, i); ctx.Err() == nil {
						record(p, f)
					}
				}
			})
		})
	}
	err := workers.Wait()
	fmt.Fprintf(out, "%d of %d programs agree; %d were optimised, and %d had switches off\n", tried-failed, tried, optimised, disabled)
	if failed > 0 {
		problems = errors.Join(problems, fmt.Errorf("%d failed", failed))
	}
	return errors.Join(problems, err, ctx.Err())
}

func run(ctx context.Context, o options, out io.Writer) error {
	if o.printOnly {
		_, err := io.WriteString(out, render(generate(o.firstSeed, o.sections), nil))
		return err
	}
	engines, c, err := newEngines(ctx, o)
	if err != nil {
		return err
	}
	err = tryAll(ctx, o, engines, c.switches, out)
	if idle := c.idleSwitches(); len(idle) > 0 && o.count > 1 && o.batchSize > 1 {
		err = errors.Join(err, fmt.Errorf("these optimisations changed no program: %s", strings.Join(idle, ", ")))
	}
	return err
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
