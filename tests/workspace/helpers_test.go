//go:build workspace

// Package workspace builds whole workspaces from nothing, which takes minutes:
//
//	go test -timeout=60m -tags=workspace ./tests/workspace
//	go test -timeout=60m -tags=workspace ./tests/workspace -run='^$' -bench=. -benchtime=1x
package workspace

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	return cmd
}

// output returns the standard output of a command that must succeed.
func output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var messages strings.Builder
	cmd.Stderr = &messages
	text, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &messages)
	}
	return strings.TrimSuffix(string(text), "\n")
}

// checkout returns a new git repository that holds the working tree.
func checkout(t testing.TB) string {
	dir := t.TempDir()
	output(t, command("../..", "bash", "-ec", `
		git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$0"
		cd "$0"
		git init -q
		git add -A
		git -c user.name=test -c user.email=test@example.com commit -qm test`, dir))
	return dir
}

// The one that .bazelrc names. It spares the checks that need no cold build from making one.
const sharedCache = "--disk_cache=~/.cache/rules_mruby/disk_cache"

// A workspace has an output base of its own.
type workspace struct {
	t       testing.TB
	dir     string
	wrapper string
	flags   []string // for every command that builds
}

func newWorkspace(t testing.TB, dir string, flags ...string) *workspace {
	wrapper, err := filepath.Abs("../../tools/bazelw")
	check(t, err)
	w := &workspace{t, dir, wrapper, flags}
	t.Cleanup(func() { output(t, command(dir, wrapper, "clean", "--expunge")) })
	return w
}

func (w *workspace) write(name, text string) {
	path := filepath.Join(w.dir, name)
	check(w.t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(w.t, os.WriteFile(path, []byte(text), 0o666))
}

func (w *workspace) read(name string) string {
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	check(w.t, err)
	return string(text)
}

func (w *workspace) replace(name, old, text string) {
	if !strings.Contains(w.read(name), old) {
		w.t.Fatalf("%s has no %q", name, old)
	}
	w.write(name, strings.Replace(w.read(name), old, text, 1))
}

func (w *workspace) bazel(verb string, args ...string) *exec.Cmd {
	return command(w.dir, w.wrapper, append(append([]string{verb}, w.flags...), args...)...)
}

func (w *workspace) wantRun(want string, args ...string) {
	w.t.Helper()
	if got := output(w.t, w.bazel("run", args...)); got != want {
		w.t.Errorf("run %q printed %q, want %q", args, got, want)
	}
}

func (w *workspace) wantFailure(want string, args ...string) {
	w.t.Helper()
	if got, err := w.bazel("build", args...).CombinedOutput(); err == nil || !strings.Contains(string(got), want) {
		w.t.Errorf("build %q gave %v, want a failure with %q:\n%s", args, err, want, got)
	}
}

type action struct {
	Mnemonic, TargetLabel, Runner string
	CacheHit                      bool
}

// build returns the actions that ran, as opposed to being found in a cache.
func (w *workspace) build(args ...string) []action {
	w.t.Helper()
	actions, _ := w.buildAndLog(args...)
	return slices.DeleteFunc(actions, func(a action) bool { return a.CacheHit })
}

// buildAndLog returns the actions whose outputs were out of date, and what Bazel printed.
func (w *workspace) buildAndLog(args ...string) ([]action, string) {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), "log.json")
	messages, err := w.bazel("build", append(args, "--execution_log_json_file="+path)...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("build %q: %v\n%s", args, err, messages)
	}
	log, err := os.Open(path)
	check(w.t, err)
	defer log.Close()
	var actions []action
	for decoder := json.NewDecoder(log); decoder.More(); {
		var a action
		check(w.t, decoder.Decode(&a))
		actions = append(actions, a)
	}
	return actions, string(messages)
}

// processes returns the ids of this workspace's Bazel server and of its worker.
func (w *workspace) processes() (server, worker int) {
	server, err := strconv.Atoi(output(w.t, w.bazel("info", "server_pid")))
	check(w.t, err)
	worker, err = strconv.Atoi(output(w.t, command(w.dir, "pgrep", "--newest", "--parent", strconv.Itoa(server), "--exact", "bc2cpp")))
	check(w.t, err)
	return server, worker
}

// startCache serves a Bazel cache on loopback until stop is called.
func startCache(t testing.TB) (url string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	address := listener.Addr().String()
	listener.Close()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, `
		daemon off; master_process off; pid nginx.pid; events {}
		http {
			access_log off;
			client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			server { listen %s; root cache; dav_methods PUT; create_full_put_path on; client_max_body_size 1G; }
		}`, address), 0o666))
	nginx := command(dir, "nginx", "-p", dir, "-c", "nginx.conf", "-e", "error.log")
	check(t, nginx.Start())
	stop = func() {
		// A second call finds it gone.
		_ = nginx.Process.Signal(syscall.SIGTERM)
		_ = nginx.Wait()
	}
	t.Cleanup(stop)
	for range 100 {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			return "http://" + address, stop
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("nginx did not start")
	return
}
