//go:build workspace

package workspace

import (
	"bufio"
	"fmt"
	"path/filepath"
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
	w := newWorkspace(t, checkout(t), first.flags...)
	w.writeApp(3)
	if ran := w.build(app); len(ran) > 0 {
		t.Errorf("the second checkout ran %v", ran)
	}

	output(t, w.bazel("clean"))
	w.build(app, "--modify_execution_info=(Cpp.*|BytecodeToCpp|RubyToBytecode|Presym)=+no-cache")
	if err := command(w.dir, "cmp", "bazel-bin/app/app", filepath.Join(first.dir, "bazel-bin/app/app")).Run(); err != nil {
		t.Errorf("built again at another path, the binary differs: %v", err)
	}
	w.build(app)

	firstSwitch, _, _ := strings.Cut(output(t, command(w.dir, "bash", "-c", "bazel-out/*-exec-*/bin/bc2cpp/cmd/bc2cpp/bc2cpp_/bc2cpp switches")), "\n")
	ran := w.build(app, "--//rules:disable="+firstSwitch)
	if len(ran) == 0 {
		t.Error("a switch changed nothing")
	}
	for _, a := range ran {
		if a.TargetLabel != "//app:app" || a.Mnemonic == "RubyToBytecode" {
			t.Errorf("a switch reran %v", a)
		}
	}
	if ran := w.build(app); len(ran) > 0 {
		t.Errorf("flipping it back ran %v", ran)
	}

	killWorkerMidRequest(w)
	w.wantRun(w.writeApp(4), app)

	stopCache()
	w.wantRun(w.writeApp(5), app)
	w.wantRun(w.writeApp(6), app, "--strategy=BytecodeToCpp=sandboxed")
	w.wantRun(w.writeApp(7), app, "--worker_sandboxing", "--experimental_worker_multiplex_sandboxing")
}

// killWorkerMidRequest pauses this workspace's worker, so that the request is still open when it dies.
func killWorkerMidRequest(w *workspace) {
	t := w.t
	server := output(t, w.bazel("info", "server_pid"))
	worker, err := strconv.Atoi(output(t, command(w.dir, "pgrep", "--parent", server, "--exact", "bc2cpp")))
	check(t, err)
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
	w := newWorkspace(t, t.TempDir(), "--disk_cache="+t.TempDir())

	w.write("MODULE.bazel", header+fmt.Sprintf("bazel_dep(name = \"rules_mruby\")\ngit_override(module_name = \"rules_mruby\", remote = %q, commit = %q)\n",
		"file://"+repository, output(t, command(repository, "git", "rev-parse", "HEAD"))))
	w.wantRun(w.writeApp(3), app)

	w.write("MODULE.bazel", header+output(t, command(repository, filepath.Join(repository, "tools/release"), t.TempDir())))
	want := w.writeApp(4)
	w.wantRun(want, app)

	// Settings of a target's own rebuild mruby, but no tool and nothing that a tool generates.
	for _, a := range w.build(app, "//app:stressed") {
		if a.TargetLabel != "//app:stressed" && !strings.HasSuffix(a.TargetLabel, ":libmruby") && !strings.HasSuffix(a.TargetLabel, ":runtime") {
			t.Errorf("a target's settings ran %v", a)
		}
	}
	w.wantRun(want, "//app:stressed")

	w.wantFailure("not for the platform @@//app:riscv", app, "--platforms=//app:riscv")
	w.write("app/main.rb", "1\nx = )\n")
	w.wantFailure("\napp/main.rb:2:5: syntax error", app)
}
