package prove

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/lift"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite/ritetest"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

func lifted(t *testing.T, file, source string) []*ir.Body {
	irep, err := rite.Read(ritetest.Compile(t, source))
	if err != nil {
		t.Fatal(err)
	}
	body, err := lift.File(irep, lift.Options{Identity: file, File: file})
	if err != nil {
		t.Fatal(err)
	}
	return []*ir.Body{body}
}

func TestOrderDoesNotMatter(t *testing.T) {
	core := lifted(t, "", "class Array; def map = (r = []; i = -1; r << yield(self[i]) while (i += 1) < size; r); end")
	files := lifted(t, "main.rb", `
		class Box
		  def initialize = @items = []
		  def add(x) = @items << (x << 1)
		  def all = @items.map { |x| yield x, @last = x }
		end
		def even(n) = n == 0 ? [n] : odd(n - 1)
		def odd(n) = n == 0 ? n * 0.5 : even(n - 1)
		box = Box.new
		[1, [2], "s", even(4)].map { |x| box.add(x) }
		$all = box.all { |x, y| { x => odd(y) } }.map { |h| h.keys.map(&:to_s) }`)
	facts := func(reorder func([]*Instance)) map[id]id {
		a, err := Analyse(t.Context(), world.Build(core, files, files[0]), files, Options{reorder: reorder})
		if err != nil {
			t.Fatal(err)
		}
		digests := map[id]id{}
		for name, f := range a.facts {
			digests[name] = f.digest()
		}
		for _, in := range a.instances {
			for i, valueType := range in.types {
				digests[in.id.named("value").and(id(i))] = valueType.digest()
			}
		}
		return digests
	}
	rank := func(in *Instance) int { return map[bool]int{false: 1}[in.body.Core] }
	want := facts(func(round []*Instance) {
		slices.SortStableFunc(round, func(x, y *Instance) int { return rank(x) - rank(y) })
	})
	if len(want) < 100 {
		t.Fatalf("only %d facts", len(want))
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		got := facts(func(round []*Instance) {
			random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		})
		if !maps.Equal(got, want) {
			t.Fatal("the facts depend on the order")
		}
	}
}
