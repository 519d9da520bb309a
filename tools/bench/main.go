// Command bench compares compiled programs with the interpreter, and with CRuby
// and YJIT where they are installed.
//
//	bazel run //tools/bench -- [--runs N] [--scale N] [--rate NAME | --cases] [FILE.rb...] [-- ARGS...]
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/pflag"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	prefix := pflag.String("installation", "", "the `folder` that //:install wrote")
	host := pflag.String("host", "", "the `program` //benchmarks/host")
	scale := pflag.Int("scale", 1, "multiply by this `factor` the size that each program gives as ARGV[0] || N")
	runs := pflag.Int("runs", 3, "how many times to run each program; the fastest counts")
	rate := pflag.String("rate", "", "compare the figure on the output line \"`name`: N\" instead of the time")
	cases := pflag.Bool("cases", false, "compare each output line \"NAME: CALLS PER MILLISECOND\" instead of the time")
	pflag.Parse()
	if *cases {
		*rate = "/ms"
	}
	programs, args := pflag.Args(), []string(nil)
	if dash := pflag.CommandLine.ArgsLenAtDash(); dash >= 0 {
		programs, args = programs[:dash], programs[dash:]
	}
	if *runs < 1 || *scale < 1 || *prefix == "" {
		return errors.New("bench needs an --installation, and --runs and --scale of at least 1")
	}
	bin, err := filepath.Abs(filepath.Join(*prefix, "bin"))
	if err != nil {
		return err
	}
	hosting, err := filepath.Abs(*host)
	if err != nil {
		return err
	}
	if dir := os.Getenv("BUILD_WORKING_DIRECTORY"); dir != "" {
		if err := os.Chdir(dir); err != nil {
			return err
		}
	}
	suite, whole := filepath.Join(os.Getenv("BUILD_WORKSPACE_DIRECTORY"), "benchmarks"), len(programs) == 0
	if whole {
		if programs, _ = filepath.Glob(filepath.Join(suite, "*.rb")); programs == nil {
			return errors.New("no program given, and none in benchmarks/")
		}
	}
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	peers := append([]engine{{"mruby", []string{filepath.Join(bin, "mruby")}}}, installedRubies()...)
	names := []string{"compiled"}
	for _, peer := range peers {
		names = append(names, peer.name)
	}
	var rows []row
	for _, program := range programs {
		log.Printf("measuring %s", program)
		args, err := scaled(program, *scale, args)
		if err != nil {
			return err
		}
		compiled := filepath.Join(scratch, "program")
		if output, err := exec.Command(filepath.Join(bin, "bc2cpp"), "build", "-o", compiled, "--", program).CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build %s: %w\n%s", program, err, output)
		}
		engines := []engine{{names[0], slices.Concat([]string{compiled}, args)}}
		for _, peer := range peers {
			engines = append(engines, engine{peer.name, slices.Concat(peer.command, []string{program}, args)})
		}
		if *cases {
			timed, err := compareCases(engines, *runs)
			if err != nil {
				return fmt.Errorf("%s: %w", program, err)
			}
			rows = append(rows, timed...)
			continue
		}
		results, err := compare(engines, *runs, *rate)
		if err != nil {
			return fmt.Errorf("%s: %w", program, err)
		}
		rows = append(rows, row{filepath.Base(program), results})
	}
	if whole && *host != "" {
		frames := strconv.Itoa(hostFrames * *scale)
		results, err := compare([]engine{
			{names[0], []string{hosting, frames}},
			{names[1], []string{hosting, frames, filepath.Join(suite, "host", "rules.rb")}},
		}, *runs, *rate)
		if err != nil {
			return fmt.Errorf("host: %w", err)
		}
		rows = append(rows, row{"host", results})
	}
	report(os.Stdout, names, rows, *rate)
	return nil
}

func installedRubies() []engine {
	var found []engine
	if exec.Command("ruby", "-e", "").Run() == nil {
		found = append(found, engine{"CRuby", []string{"ruby"}})
	}
	if exec.Command("ruby", "--yjit", "-e", "exit RubyVM::YJIT.enabled?").Run() == nil {
		found = append(found, engine{"YJIT", []string{"ruby", "--yjit"}})
	}
	return found
}
