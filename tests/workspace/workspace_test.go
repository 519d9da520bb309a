//go:build workspace

package workspace

import (
	"bufio"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const (
	app      = "//app"
	appBuild = `load("@rules_mruby//rules:defs.bzl", "mruby_cpp_binary")
mruby_cpp_binary(name = "app", srcs = ["main.rb"])
mruby_cpp_binary(name = "stressed", srcs = ["main.rb"], gc_stress = "on", sanitizer = "undefined")
platform(name = "riscv", constraint_values = ["@platforms//cpu:riscv64", "@platforms//os:linux"])
`
)

// writeApp returns what the program prints.
func (w *workspace) writeApp(n int) string {
	w.write("app/BUILD.bazel", appBuild)
	w.write("app/main.rb", fmt.Sprintf("def twice(n) = n * 2\nputs (1..%d).sum { |n| twice(n) }\n", n))
	return strconv.Itoa(n * (n + 1))
}

func TestCheckoutsShareARemoteCache(t *testing.T) {
	url, stopCache := startCache(t)
	first := newWorkspace(t, checkout(t), "--disk_cache=", "--remote_cache="+url)
	first.writeApp(3)
	if len(first.build(app)) == 0 {
		t.Fatal("an empty cache had every action")
	}
	output(t, command(first.dir, first.wrapper, "shutdown"))
	w := newWorkspace(t, checkout(t), sharedCache)
	w.writeApp(3)

	// Nothing that the first checkout made is in the disk cache.
	w.build(app)
	if w.read("bazel-bin/app/app") != first.read("bazel-bin/app/app") {
		t.Error("built at another path, the binary differs")
	}

	output(t, w.bazel("clean"))
	w.flags = first.flags
	if ran := w.build(app); len(ran) > 0 {
		t.Errorf("the second checkout ran %v", ran)
	}
	flipASwitch(w)
	killWorkerMidRequest(w)
	w.wantRun(w.writeApp(4), app)

	stopCache()
	w.wantRun(w.writeApp(5), app)
	w.wantRun(w.writeApp(6), app, "--worker_sandboxing", "--experimental_worker_multiplex_sandboxing")
	want := w.writeApp(7)
	if ran := w.build(app, "--spawn_strategy=sandboxed"); !slices.ContainsFunc(ran, func(a action) bool {
		return a.Mnemonic == "BytecodeToCpp" && strings.HasSuffix(a.Runner, "-sandbox")
	}) {
		t.Errorf("bc2cpp did not run in a sandbox: %v", ran)
	}
	w.wantRun(want, app)
}

func flipASwitch(w *workspace) {
	ran := w.build(app, "--no//rules:inline")
	if !slices.ContainsFunc(ran, func(a action) bool { return a.Mnemonic == "CppCompile" }) {
		w.t.Error("a switch changed no C++")
	}
	for _, a := range ran {
		if a.TargetLabel != "//app:app" || a.Mnemonic == "RubyToBytecode" {
			w.t.Errorf("a switch reran %v", a)
		}
	}
	if ran := w.build(app); len(ran) > 0 {
		w.t.Errorf("flipping it back ran %v", ran)
	}
}

// killWorkerMidRequest pauses this workspace's worker, so that the request is still open when it dies.
func killWorkerMidRequest(w *workspace) {
	t := w.t
	_, worker := w.processes()
	check(t, syscall.Kill(worker, syscall.SIGSTOP))
	w.writeApp(4)
	build := w.bazel("build", app, "--progress_report_interval=1")
	progress, err := build.StderrPipe()
	check(t, err)
	check(t, build.Start())
	killed := false
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if !killed && strings.Contains(lines.Text(), "Translating //app") && strings.Contains(lines.Text(), "worker") {
			killed = syscall.Kill(worker, syscall.SIGKILL) == nil
		}
	}
	_ = build.Wait() // This build may fail; the next one must not.
	if !killed {
		t.Error("no request reached the worker")
	}
}

func TestAnotherModule(t *testing.T) {
	repository := checkout(t)
	const header = "module(name = \"consumer\")\nbazel_dep(name = \"platforms\", version = \"1.0.0\")\n"
	w := newWorkspace(t, t.TempDir(), sharedCache)

	w.write("MODULE.bazel", header+fmt.Sprintf("bazel_dep(name = \"rules_mruby\")\ngit_override(module_name = \"rules_mruby\", remote = %q, commit = %q)\n",
		"file://"+repository, output(t, command(repository, "git", "rev-parse", "HEAD"))))
	w.wantRun(w.writeApp(3), app)

	w.write("MODULE.bazel", header+output(t, command(repository, filepath.Join(repository, "tools/release"), t.TempDir())))
	w.wantRun(w.writeApp(4), app)

	w.wantFailure("not for the platform @@//app:riscv", app, "--platforms=//app:riscv")
	w.write("app/main.rb", "1\nx = )\n")
	w.wantFailure("\napp/main.rb:2:5: syntax error", app)
}

func TestSettingsSideBySide(t *testing.T) {
	w := newWorkspace(t, checkout(t), sharedCache)
	w.writeApp(3)
	w.write("app/main.rb", "p GC.stress\n")
	w.build(app)

	// A sanitizer rebuilds mruby and the runtime, but no tool and nothing that a tool generates.
	rebuilt := []string{"//app:stressed", "//mruby:libmruby", "//mruby:libruntime", "//mruby:runtime"}
	actions, _ := w.buildAndLog(app, "//app:stressed")
	for _, a := range actions {
		if !slices.Contains(rebuilt, a.TargetLabel) {
			t.Errorf("a target's settings ran %v", a)
		}
	}
	for program, chosen := range map[string]bool{"app": false, "stressed": true} {
		path := "bazel-bin/app/" + program
		stressed, sanitized := output(t, command(w.dir, path)), strings.Contains(w.read(path), "__ubsan_handle")
		if stressed != strconv.FormatBool(chosen) || sanitized != chosen {
			t.Errorf("%s: GC stress is %s and the sanitizer %v, want both %v", program, stressed, sanitized, chosen)
		}
	}
}
