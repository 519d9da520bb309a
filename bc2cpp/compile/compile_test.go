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

// core has the shape of the real one. The tests of every Ruby program cover that.
const core = `
class Array
  def initialize(size) = (i = -1; __put(i, yield(i)) while (i += 1) < size)

  def each
    i = 0
    while i < __size
      yield __at(i)
      i += 1
    end
    self
  end

  def map
    result = __sized
    each { |x| result.__push(yield(x)) }
    result
  end

  def __map__with_index = (i = -1; map { |x| yield x, i += 1 })
end

class Range
  def each
    i = self.begin
    return __each { |x| yield x } unless i.is_a?(Integer)
    while i <= self.end
      yield i
      i += 1
    end
  end

  def map
    result = []
    each { |x| result.__push(yield(x)) }
    result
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

const sum = "def f(a) = (t = 0; a.each { |x| t += x }; t)"

func TestCaseIsAJumpTable(t *testing.T) {
	for arms, want := range map[string]bool{"1 2 3 4": true, ":a :b :c :d :e :f": true, "1 2": false} {
		source := "def f(x) = case x"
		for i, arm := range strings.Fields(arms) {
			source += fmt.Sprintf(" when %s then %d", arm, i)
		}
		code := bytes.Join(mustCompile(t, hot(t, source+" end", "f(["+strings.ReplaceAll(arms, " ", ", ")+"].sample)")), nil)
		if (bytes.Contains(code, []byte("case Int{4}:")) || bytes.Contains(code, []byte("case_of("))) != want {
			t.Errorf("%s: want a table %t in\n%s", arms, want, code)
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
