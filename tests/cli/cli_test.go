// Package cli tests an installation as a user of the command line meets it.
package cli

import (
	"bytes"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var bin, testLibrary string

func TestMain(m *testing.M) {
	if tree := os.Getenv("INSTALLATION"); tree != "" {
		// The copy shows that an installation can be moved, even to a path with a space.
		prefix := filepath.Join(os.Getenv("TEST_TMPDIR"), "my tools")
		if output, err := exec.Command(os.Getenv("INSTALL"), tree, prefix).CombinedOutput(); err != nil {
			panic(string(output))
		}
		bin = filepath.Join(prefix, "bin")
		testLibrary, _ = filepath.Abs("rules/testing")
		os.Setenv("XDG_CACHE_HOME", filepath.Join(os.Getenv("TEST_TMPDIR"), "cache"))
	}
	m.Run()
}

// A folder is where a user's commands run.
type folder struct {
	t   *testing.T
	dir string
	env []string
}

func newFolder(t *testing.T, files map[string]string) *folder {
	if bin == "" {
		t.Skip("needs an installation: bazel test //tests/cli:all")
	}
	t.Parallel()
	f := &folder{t: t, dir: t.TempDir()}
	for name, text := range files {
		path := filepath.Join(f.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

// run returns what a command printed, on both streams, and checks its status.
func (f *folder) run(status int, program string, args ...string) string {
	f.t.Helper()
	if !strings.Contains(program, "/") {
		program = filepath.Join(bin, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = f.dir, append(os.Environ(), f.env...)
	output, err := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status {
		f.t.Fatalf("%s %q: status %d (%v), want %d\n%s", program, args, got, err, status, output)
	}
	return string(output)
}

func (f *folder) read(name string) []byte {
	f.t.Helper()
	text, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		f.t.Fatal(err)
	}
	return text
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestBuiltProgramNeedsNoSource(t *testing.T) {
	f := newFolder(t, map[string]string{
		"src/my app.rb": "\uFEFFrequire 'set'\r\nrequire 'shapes/square'\r\nrequire_relative 'util'\r\n" +
			"require_relative \"drivers/#{ARGV[0]}\"\r\nrequire ARGV[1]\r\np __FILE__, require_relative('util.rb')\r\n",
		"src/util.rb":              "puts :util; require_relative 'cycle'",
		"src/cycle.rb":             "require_relative 'util'",
		"src/unused.rb":            "def (",
		"src/drivers/null.rb":      "puts :null",
		"src/drivers/broken.rb":    "def (",
		"src/lib/shapes/square.rb": "puts :square",
		"src/plugins/extra.rb":     "puts :extra",
	})
	equal(t, f.run(0, "bc2cpp", "build", "src/my app.rb", "-I", "src/lib", "--include", "src/plugins"), "")
	if err := os.RemoveAll(filepath.Join(f.dir, "src")); err != nil {
		t.Fatal(err)
	}
	equal(t, f.run(0, "./my app", "null", "./src/plugins/extra"), "square\nutil\nnull\nextra\n\"src/my app.rb\"\nfalse\n")
}

func TestClangUsesThePrecompiledHeader(t *testing.T) {
	f := newFolder(t, map[string]string{"main.rb": "p 6 * 7"})
	clangs, _ := filepath.Glob("/usr/bin/clang++*")
	if clangs == nil {
		t.Skip("needs Clang")
	}
	f.env = []string{"CXX=" + clangs[0]}
	equal(t, f.run(0, "bc2cpp", "run", "main.rb"), "42\n")
}

func TestRunPassesArgumentsAndStatus(t *testing.T) {
	f := newFolder(t, map[string]string{
		"tool/main.rb":  `p ARGV, __FILE__ == $0; puts File.read(File.join(__dir__, "note.txt")); exit 3`,
		"tool/note.txt": "beside the script",
		"other/.keep":   "",
	})
	main := filepath.Join(f.dir, "tool/main.rb")
	f.dir = filepath.Join(f.dir, "other")
	equal(t, f.run(3, "bc2cpp", "run", main, "-I", "a b"), "[\"-I\", \"a b\"]\ntrue\nbeside the script\n")
}

func TestExplainPutsDynamicCallsInLoopsFirst(t *testing.T) {
	f := newFolder(t, map[string]string{"main.rb": "def twice(n) = n * 2\nsubject = Object.const_get(ARGV[0])\n9.times do |i|\n  twice(i)\n  subject.poke\nend\n"})
	got := f.run(0, "bc2cpp", "explain", "main.rb")
	if !strings.HasPrefix(got, "main.rb:5: poke: dynamic in a loop") || !strings.Contains(got, "main.rb:4: twice: inlined") {
		t.Errorf("got\n%s", got)
	}
}

func TestUncaughtException(t *testing.T) {
	f := newFolder(t, map[string]string{"main.rb": "def check\n  raise ArgumentError, 'no good'\nend\ncheck\n"})
	got := f.run(1, "bc2cpp", "run", "main.rb")
	if !strings.HasPrefix(got, "main.rb:2:") || !strings.Contains(got, "no good (ArgumentError)") {
		t.Errorf("got %q", got)
	}
	equal(t, got, f.run(1, "mruby", "main.rb"))
}

func TestOnlyTheEvalGemLinksAParser(t *testing.T) {
	f := newFolder(t, map[string]string{"main.rb": `x = 6; p eval("x * 7")`})
	f.run(0, "bc2cpp", "build", "main.rb", "-o", "closed")
	f.run(0, "bc2cpp", "build", "main.rb", "-o", "open", "--gem", "eval")
	f.run(1, "./closed")
	equal(t, f.run(0, "./open"), "42\n")
	for program, want := range map[string]bool{"closed": false, "open": true} {
		if got := bytes.Contains(f.read(program), []byte("mrb_parser_parse")); got != want {
			t.Errorf("%s has a parser: %v", program, got)
		}
	}
}

func TestBadInputGetsOneLineAndWritesNothing(t *testing.T) {
	f := newFolder(t, map[string]string{"main.rb": "require_relative 'bad'", "bad.rb": "1\nx = )\n", "script": "p 1"})
	for want, args := range map[string][]string{
		"bad.rb:2:5: syntax error":                {"main.rb"},
		"missing.rb: no such file or directory":   {"missing.rb"},
		".: not a regular file":                   {".", "-o", "out"},
		"nowhere: no such file or directory":      {"script", "-o", "out", "-I", "nowhere"},
		"script: will not overwrite Ruby source":  {"script"},
		"main.rb: will not overwrite Ruby source": {"script", "-o", "main.rb"},
		"cannot write nowhere/out":                {"script", "-o", "nowhere/out"},
		`unknown gem "evil"`:                      {"script", "-o", "out", "--gem", "evil"},
	} {
		if got := f.run(1, "bc2cpp", append([]string{"build"}, args...)...); !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("build %q printed %q, want one line that starts with %q", args, got, want)
		}
	}
	f.run(2, "bc2cpp", "build", "--frobnicate", "main.rb")
	if left, _ := filepath.Glob(filepath.Join(f.dir, "*")); len(left) != 3 {
		t.Errorf("the folder now holds %q", left)
	}
}

func TestTestLibraryFiltersAndReports(t *testing.T) {
	f := newFolder(t, map[string]string{"main.rb": `require "mruby/test"
test("passes") { assert true }
test("fails <&\"\e>") { assert_equal 1, 2 }
test("exits") { exit 0 }
`})
	f.run(0, "bc2cpp", "build", "main.rb", "-I", testLibrary)
	for _, c := range []struct {
		filter string
		status int
		want   []string
	}{
		{"", 1, []string{"passes: ", "fails <&\"\uFFFD>: expected 1, got 2", "exits: exit"}},
		{"pass,absent", 0, []string{"passes: "}},
		{"absent", 1, nil},
	} {
		f.env = []string{"XML_OUTPUT_FILE=report.xml", "TESTBRIDGE_TEST_ONLY=" + c.filter}
		f.run(c.status, "./main")
		var report struct {
			Cases []struct {
				Name    string `xml:"name,attr"`
				Failure struct {
					Message string `xml:"message,attr"`
				} `xml:"failure"`
			} `xml:"testsuite>testcase"`
		}
		if err := xml.Unmarshal(f.read("report.xml"), &report); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, testCase := range report.Cases {
			got = append(got, testCase.Name+": "+testCase.Failure.Message)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("filter %q: got %q, want %q", c.filter, got, c.want)
		}
	}
}
