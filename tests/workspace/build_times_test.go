//go:build workspace

package workspace

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// cpuSeconds returns the time that processes, and the children that they have waited for, have used.
func (w *workspace) cpuSeconds(ids ...int) float64 {
	const ticksPerSecond, firstTime = 100, 11
	total := 0
	for _, id := range ids {
		_, afterName, _ := strings.Cut(output(w.t, command("", "cat", fmt.Sprintf("/proc/%d/stat", id))), ") ")
		for _, field := range strings.Fields(afterName)[firstTime:][:4] {
			ticks, err := strconv.Atoi(field)
			check(w.t, err)
			total += ticks
		}
	}
	return float64(total) / ticksPerSecond
}

func (w *workspace) timeExample(b *testing.B, prepare func()) {
	total := 0.0
	for b.Loop() {
		b.StopTimer()
		prepare()
		server, worker := w.processes()
		before := w.cpuSeconds(server, worker)
		b.StartTimer()
		output(b, w.bazel("build", example))
		total += w.cpuSeconds(server, worker) - before
	}
	b.ReportMetric(total/float64(b.N), "cpu-s/op")
}

func timeCommand(b *testing.B, cmd func() *exec.Cmd) {
	total, peak := 0.0, int64(0)
	for b.Loop() {
		c := cmd()
		output(b, c)
		total += (c.ProcessState.UserTime() + c.ProcessState.SystemTime()).Seconds()
		peak = max(peak, c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(total/float64(b.N), "cpu-s/op")
	b.ReportMetric(float64(peak)/1024, "peak-MiB")
}

// writeLargeProgram copies the example's library, under other module names, until there are so many lines.
func (w *workspace) writeLargeProgram(lines int) {
	files, err := filepath.Glob(filepath.Join(w.dir, "examples/optcarrot/lib/*.rb"))
	check(w.t, err)
	main := ""
	for n := 0; lines > 0; n++ {
		for _, file := range files {
			text := w.read("examples/optcarrot/lib/" + filepath.Base(file))
			w.write(fmt.Sprintf("large/lib%d/%s", n, filepath.Base(file)), strings.ReplaceAll(text, "Optcarrot", fmt.Sprint("Copy", n)))
			lines -= strings.Count(text, "\n")
		}
		main += fmt.Sprintf("require_relative 'lib%[1]d/optcarrot'\n"+
			"Copy%[1]d::Runner.new(Copy%[1]d::Cartridge.load(ARGV[0]), Copy%[1]d::Options.new(ARGV)).run\n", n)
	}
	w.write("large/main.rb", main)
}

// BenchmarkBuildTimes starts from a running Bazel server, with mruby and the tools built.
func BenchmarkBuildTimes(b *testing.B) {
	w := newWorkspace(b, checkout(b), sharedCache, "--no//rules:verify")
	installation := b.TempDir()
	output(b, w.bazel("run", "//:install", "--", installation))
	w.build("//examples/optcarrot:demo_rom")
	w.flags = []string{"--disk_cache=", "--no//rules:verify"}
	w.writeApp(3)
	w.build(app)

	b.Run("example", func(b *testing.B) {
		w.timeExample(b, func() {
			output(b, command(w.dir, "bash", "-c", "rm -rf bazel-bin/examples/optcarrot/{_objs,lib,optcarrot*}"))
		})
	})
	b.Run("example_after_an_edit", func(b *testing.B) {
		w.build(example)
		w.timeExample(b, w.editOneMethod)
	})

	bc2cpp := func(args ...string) func() *exec.Cmd {
		return func() *exec.Cmd { return command(w.dir, filepath.Join(installation, "bin/bc2cpp"), args...) }
	}
	b.Run("run_hello", func(b *testing.B) {
		w.write("hello.rb", "puts 'Hello, world'\n")
		output(b, bc2cpp("run", "hello.rb")()) // The first run precompiles the runtime's header.
		timeCommand(b, bc2cpp("run", "hello.rb"))
	})
	b.Run("50000_lines_without_c++", func(b *testing.B) {
		w.writeLargeProgram(50_000)
		timeCommand(b, bc2cpp("explain", "large/main.rb"))
	})
}
