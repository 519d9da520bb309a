package compile

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

func TestOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	in := input(t, manyMethods(-1)+"class A; def initialize = @a = [1]; def f = m1(@a); end; A.new.f while m2([1.5])")
	in.Sources = append(in.Sources, Source{"other.rb", input(t, "class A; def g = (m3([:a]) while f); end; A.new.g").Sources[0].Bytecode})
	compile := func(cores int) (files [][]byte, remarks []Remark) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		in.Explain = func(r Remark) { remarks = append(remarks, r) }
		return mustCompile(t, in), remarks
	}
	files, remarks := compile(1)
	again, remarksAgain := compile(4)
	if !slices.EqualFunc(files, again, bytes.Equal) || !slices.Equal(remarks, remarksAgain) || len(remarks) == 0 {
		t.Error("one core and four give different code or remarks")
	}
}

func TestUnusedMethodsHaveNoCode(t *testing.T) {
	const source = `def used = "seen"; def unused(a, key: 1) = [a].each { "hidden" }; used`
	for name, test := range map[string]struct {
		change  func(*Input)
		dropped bool
	}{
		"closed":       {func(*Input) {}, true},
		"open":         {func(in *Input) { in.Open = true }, false},
		"library":      {func(in *Input) { in.Init = "start" }, false},
		"switched off": {func(in *Input) { in.Droppable = nil }, false},
	} {
		in := input(t, source)
		in.Droppable = []byte("{}")
		test.change(&in)
		code := string(bytes.Join(mustCompile(t, in), nil))
		if !strings.Contains(code, "seen") || strings.Contains(code, "hidden") == test.dropped {
			t.Errorf("%s: want the method dropped %t in\n%s", name, test.dropped, code)
		}
	}
}

func TestAnUnusedMethodThatCodeRefersToIsCompiled(t *testing.T) {
	in := input(t, `def guess = (p "guessed" rescue 0); def other = "hidden"; guess while rand < 2`)
	core, files, err := liftAll(in)
	if err != nil {
		t.Fatal(err)
	}
	analysis, err := prove.Analyse(t.Context(), world.Build(core, files, files[0]), files, prove.Options{})
	if err != nil {
		t.Fatal(err)
	}
	analysis.Unused = map[*ir.Body]bool{files[0].Children[0]: true, files[0].Children[1]: true}
	shards, err := emitAll(t.Context(), in, files, analysis)
	if code := string(shards[0].Bytes()); err != nil || !strings.Contains(code, "guessed") || strings.Contains(code, "hidden") {
		t.Errorf("got %v and\n%s", err, code)
	}
}
