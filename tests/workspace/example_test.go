//go:build workspace

package workspace

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

const (
	example    = "//examples/optcarrot"
	editedFile = "examples/optcarrot/lib/runner.rb"
)

// editOneMethod changes no fact. Each call gives text that no cache has seen.
func (w *workspace) editOneMethod() {
	w.replace(editedFile, `puts "checksum`, fmt.Sprintf(`puts "checksum %x`, rand.Uint32()))
}

var proofCache = regexp.MustCompile(`main\.rb: proof cache: (\d+) ireps hit, (\d+) missed`)

// rebuildExample returns what the worker's cache did, and the compiles that were due.
func (w *workspace) rebuildExample(args ...string) (hits, misses int, compiles []action) {
	actions, messages := w.buildAndLog(append(args, example, "--worker_verbose")...)
	report := proofCache.FindStringSubmatch(messages)
	if report == nil {
		w.t.Fatalf("the worker reported nothing:\n%s", messages)
	}
	hits, _ = strconv.Atoi(report[1])
	misses, _ = strconv.Atoi(report[2])
	return hits, misses, slices.DeleteFunc(actions, func(a action) bool { return a.Mnemonic != "CppCompile" })
}

func TestAnEditRedoesLittle(t *testing.T) {
	w := newWorkspace(t, checkout(t), sharedCache)
	w.editOneMethod()
	w.rebuildExample()

	w.editOneMethod()
	hits, misses, compiles := w.rebuildExample()
	t.Logf("one method: %d ireps hit, %d missed, %d files recompiled", hits, misses, len(compiles))
	if misses == 0 || hits < 19*misses || len(compiles) == 0 || len(compiles) > 2 {
		t.Error("want at least 95% to hit, and 1 or 2 files")
	}

	w.write(editedFile, "# A comment.\n"+w.read(editedFile))
	if hits, misses, _ := w.rebuildExample("--output_groups=cpp"); hits == 0 || misses > 0 {
		t.Errorf("a comment: %d ireps hit, %d missed", hits, misses)
	}
}
