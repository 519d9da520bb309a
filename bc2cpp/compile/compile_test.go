package compile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rules-mruby/rules_mruby/bc2cpp/rite/ritetest"
)

const core = `
class Array
  def each
    i = 0
    while i < size
      yield self[i]
      i += 1
    end
    self
  end
end`

func input(t *testing.T, source string) Input {
	return Input{
		Sources: []Source{{"main.rb", ritetest.Compile(t, source)}}, Main: "main.rb",
		Core: []Source{{"core", ritetest.Compile(t, core)}}, Shards: 4, Verify: true,
	}
}

func mustCompile(t *testing.T, in Input) [][]byte {
	t.Helper()
	files, err := Compile(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// finalIR returns the typed copy of the method f, which the source is made to call in a loop.
func finalIR(t *testing.T, source, argument string, disable ...string) string {
	var log strings.Builder
	in := input(t, fmt.Sprintf("%s\nf(%s) while rand < 2", source, argument))
	in.Dump, in.Log, in.Disable = "f", &log, disable
	mustCompile(t, in)
	return log.String()[strings.LastIndex(log.String(), "after prune"):]
}

const sum = "def f(a) = (t = 0; a.each { |x| t += x }; t)"

func TestSwitches(t *testing.T) {
	const pair = "class P; attr_reader :x; def initialize(x) = @x = x; end\n"
	cases := []struct {
		name, source, argument, text string
		on, off                      int
	}{
		{"speculate", "def f(a) = a + 1", "1", "IntAdd", 1, 0},
		{"inline", sum, "[1]", "MakeBlock", 0, 1},
		{"unbox", sum, "[1]", ":int = Phi", 4, 0},
		{"reuse", "def f(a) = a[0] + a[0]", "[1]", "ArrayAt", 1, 2},
		{"hoist", "def f(a) = (i = 0; i += 1 while i < a; i)", "9", "UnboxInt v", 2, 2},
		{"ranges", "def f(a) = (a & 7) * 3", "1", "unchecked", 1, 0},
		{"scalar_objects", pair + "def f(a) = P.new(a).x", "1", "NewObject", 0, 1},
	}
	for _, c := range cases {
		on, off := finalIR(t, c.source, c.argument), finalIR(t, c.source, c.argument, c.name)
		if strings.Count(on, c.text) != c.on || strings.Count(off, c.text) != c.off || on == off {
			t.Errorf("%s: want %q %d times in\n%s\nand %d times in\n%s", c.name, c.text, c.on, on, c.off, off)
		}
	}
	if len(cases) != len(Switches()) {
		t.Errorf("%d cases for the switches %v", len(cases), Switches())
	}
}

func TestRedefinitionWithdrawsIntrinsics(t *testing.T) {
	if ir := finalIR(t, sum, "[1]"); !strings.Contains(ir, "ArrayLen") {
		t.Errorf("no ArrayLen in\n%s", ir)
	}
	for _, change := range []string{
		"class Array; def size = 0; end",
		"module M; def size = 0; end; Array.prepend M",
		"class Array; define_method(:size) { 0 }; end",
	} {
		if ir := finalIR(t, change+"\n"+sum, "[1]"); strings.Contains(ir, "ArrayLen") {
			t.Errorf("ArrayLen despite %q in\n%s", change, ir)
		}
	}
}

func TestExplain(t *testing.T) {
	in := input(t, "def f(a) = a.flatten\nf([1]) while rand < 2")
	var remarks []Remark
	in.Explain = func(r Remark) { remarks = append(remarks, r) }
	mustCompile(t, in)
	for _, want := range []Remark{
		{File: "main.rb", Line: 2, Name: "f", Outcome: "inlined", Reason: "on Object", InLoop: true},
		{File: "main.rb", Line: 1, Name: "flatten", Outcome: "dynamic", Reason: "Array#flatten() is a C function", InLoop: true},
	} {
		if !slices.Contains(remarks, want) {
			t.Errorf("no %+v in %+v", want, remarks)
		}
	}
}

func manyMethods(edited int) string {
	var source strings.Builder
	for i := range 150 {
		fmt.Fprintf(&source, "def m%d(a) = (t = 0; a.each { |x| t += x * %d rescue 0 }; t)\np m%[1]d([1, 2])\n", i, map[bool]int{true: 3, false: 2}[i == edited])
	}
	return source.String()
}

func TestShardsAreStable(t *testing.T) {
	before := mustCompile(t, input(t, manyMethods(-1)))
	for source, want := range map[string]int{manyMethods(-1): 0, "# moved\n" + manyMethods(-1): 1, manyMethods(7): 1} {
		changed := 0
		for i, file := range mustCompile(t, input(t, source)) {
			if file == nil {
				t.Errorf("file %d is empty", i)
			} else if !bytes.Equal(file, before[i]) {
				changed++
			}
		}
		if changed != want {
			t.Errorf("%d files changed, want %d", changed, want)
		}
	}
}

func TestTextStaysData(t *testing.T) {
	in := input(t, `p "*/ \" ??/ \0 \\", :"*/\n"`)
	in.Sources[0].Name, in.Main, in.LineDirectives = "a\"\n??/.rb", "a\"\n??/.rb", true
	code := string(bytes.Join(mustCompile(t, in), nil))
	for _, want := range []string{`"*/ \042 \077\077/ \000 \134"`, `*/\012`, `"a\042\012\077\077/.rb"`} {
		if !strings.Contains(code, want) {
			t.Errorf("no %s in\n%s", want, code)
		}
	}
}

func TestRequires(t *testing.T) {
	got, err := Requires(ritetest.Compile(t, `require "a"; require_relative "b/#{x}"; require_relative x; x.require "c"`))
	want := []Require{{Name: "a"}, {Name: "b/", Relative: true, Computed: true}, {Relative: true, Computed: true}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestCorruptBytecodeIsOneLine(t *testing.T) {
	in := input(t, sum+"\nclass A\n def g(a, b = 1, *c, d: 2)\n yield a\n rescue\n retry\n ensure\n p b\n end\n end\n a, b = f([1])")
	original, random, refused := in.Sources[0].Bytecode, rand.New(rand.NewPCG(1, 2)), 0
	for range 1500 {
		in.Sources[0].Bytecode = slices.Clone(original)
		in.Sources[0].Bytecode[random.IntN(len(original))] = byte(random.IntN(256))
		if _, err := Compile(t.Context(), in); err != nil {
			if refused++; !strings.HasPrefix(err.Error(), "main.rb") || strings.Contains(err.Error(), "\n") {
				t.Fatalf("want one line that names the file, got %q", err)
			}
		}
	}
	if refused == 0 {
		t.Error("nothing was refused")
	}
}
