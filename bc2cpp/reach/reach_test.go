package reach

import (
	"slices"
	"strings"
	"testing"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/lift"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite/ritetest"
)

var library = &Library{
	Calls: map[string][]string{"": {"to_s"}, "sort": {"compare"}},
	Functions: map[string][]string{
		"to_s": {"to_s"}, "sort": {"sort"}, "compare": {"compare"}, "size": {"size", "length"}, "pack": {"pack"}, "push": {"push"},
	},
	Constants: []string{"String"},
	Gems:      []Gem{{Start: "regexp", Names: []string{"Regexp", "gsub"}}, {Start: "socket", Unit: "socket", Names: []string{"Socket", "socket"}}},
}

const coreRuby = `
class Array
  def collect(&block) = each { |x| push(x, &block) }
  alias map collect
  def __call(name) = __send__(name)
  def measure = __call(:size)
  def pluck(name) = __send__(name)
end`

func liftRuby(t *testing.T, source, file string) *ir.Body {
	irep, err := rite.Read(ritetest.Compile(t, source))
	if err != nil {
		t.Fatal(err)
	}
	top, err := lift.File(irep, lift.Options{Identity: source, File: file})
	if err != nil {
		t.Fatal(err)
	}
	return top
}

func TestWhatStays(t *testing.T) {
	core := []Unit{{"core", liftRuby(t, coreRuby, "")}, {"socket", liftRuby(t, `"a".gsub("a", "b")`, "")}}
	const gems, everything = "regexp socket", "collect compare pack push regexp size socket sort"
	for source, want := range map[string]string{
		"1":                                      "",
		"x.length":                               "size",
		"x.sort":                                 "compare sort",
		"x.map { 1 }":                            "collect push",
		"x.measure":                              "size",
		"def pack = super; pack":                 "pack",
		"def f = x.pack.send(y)":                 "",
		"x.respond_to?(:pack)":                   "",
		"x.respond_to?(:gsub)":                   "regexp",
		"def f = to_enum(__method__); f":         "",
		`x.send("#{y}ap")`:                       "collect push regexp socket",
		`x.send(:"so#{y}")`:                      "compare regexp socket sort",
		`x.send("s#{y}")`:                        everything,
		`s = "pa#{y}"; s.clear; x.send(s)`:       everything,
		"alias other pack":                       "pack",
		"x.each(&:pack)":                         "pack",
		"x.send(:pack, y)":                       "pack",
		`x.send("pack")`:                         "pack",
		"x.inject(:pack)":                        "pack",
		"x.inject(y) { 1 }":                      "",
		"def f(&b) = x.each { y.each(&b) }; f":   "",
		"x.each(&method(:pack))":                 "pack",
		"/a/":                                    "regexp",
		"$~":                                     "regexp",
		"defined?(Regexp)":                       "regexp",
		`Object.const_get("Regexp::EXTENDED")`:   "regexp",
		`require "socket"`:                       gems,
		`require "socket.rb"`:                    gems,
		`autoload :X, "socket"`:                  gems,
		"x.default_proc = y":                     everything,
		"def method(x) = y":                      everything,
		"Object.const_get(x)":                    gems,
		"Object.constants":                       gems,
		"x.respond_to?(y)":                       gems,
		"x.send(:const_get, y)":                  gems,
		"x.send(y)":                              everything,
		"x.send(*y)":                             everything,
		"x.send(:send, y)":                       everything,
		`s = "p"; s << "ack"; x.send(s)`:         everything,
		`x.method("pa#{y}")`:                     "pack regexp socket",
		"x.inject(y)":                            everything,
		"x.inject(y, &nil)":                      everything,
		"x.each(&y)":                             everything,
		"x.each(&:to_proc)":                      everything,
		"def f(&b) = x.each { b = y; z(&b) }; f": everything,
		"alias call send":                        everything,
		"def send(x) = super; send(:a)":          everything,
		"define_method(x) { super() }":           everything,
		"x.pluck(y)":                             everything,
	} {
		found := Find(library, core, []*ir.Body{liftRuby(t, source, "main.rb")}).Finish(nil)
		dropped := slices.Concat(found.Functions, found.Gems, ir.Map(found.Methods, func(b *ir.Body) string { return b.Label }))
		kept := slices.DeleteFunc(strings.Fields(everything), func(name string) bool { return slices.Contains(dropped, name) })
		if got := strings.Join(kept, " "); got != want || slices.Contains(dropped, "to_s") {
			t.Errorf("%s keeps %q, want %q, and drops %v", source, got, want, dropped)
		}
	}
}

func TestWhichOwnMethodsStay(t *testing.T) {
	core := []Unit{{"core", liftRuby(t, coreRuby, "")}}
	for source, want := range map[string]string{
		"def a = b; def b = a":               "",
		"def a = b; def b = 1; def c = 1; a": "a b",
		"class A; def a = 1; def b = 1; end": "",
		"Struct.new(:x) { def a = 1 }":       "",
		"class A; def to_s = b; def self.to_s = 1; class << self; def c = 1; end; end; def b = 1; c":                      "",
		"module A; extend self; include B; attr_reader :x; X = 3.times.map { [1].map { 2 } }; def to_s = 1; private; end": "",
		"class A; def to_s = 1; end; def b = A":                             "",
		"class A; def to_s = 1; end; def b = A; b":                          "to_s b",
		"class A; def to_s = 1; end; class B < A; def a = 1; end; a":        "to_s",
		`class A; def to_s = 1; end; x.const_get("A")`:                      "to_s",
		"class A; def to_s = 1; end; Object.subclasses":                     "to_s",
		"class String; def to_s = 1; end":                                   "to_s",
		"class A; def B.to_s = 1; end":                                      "to_s",
		"class A; class << B; def to_s = 1; end; end":                       "to_s",
		"class A; def to_s = 1; end; class A; new; end":                     "to_s",
		"class A; def to_s = 1; $x = include(B); end":                       "to_s",
		"class A; def to_s = 1; B.include(self); end":                       "to_s",
		"class A; def to_s = 1; X = -> { -> { self } }; end":                "to_s",
		"class A; def to_s = 1; class << self; $x = self; end; end":         "to_s",
		"class A; def to_s = 1; $x = Module.nesting; end":                   "to_s",
		"x = class A; def to_s = 1; self; end; p x":                         "to_s",
		"class A < B; def to_s = 1; end; def B.inherited(x) = 1":            "to_s",
		"class A < B; def to_s = 1; private; end; def B.private = 1":        "to_s private",
		`x = Struct.new("A"); class Struct::A; def to_s = 1; end`:           "to_s",
		"def a = (def b = 1); b":                                            "",
		"def a = (def b = 1); a; b":                                         "a b",
		"def a = x { b }; def b = 1":                                        "",
		"def to_s = a; def a = 1; def compare = 1":                          "to_s a",
		"def compare = 1; x.sort":                                           "compare",
		"def each = 1; def size = 1; x.map":                                 "each",
		"def a = 1; def b = 1; x.each(&:a)":                                 "a",
		"def a = 1; def b = 1; alias c a":                                   "a",
		`def a = 1; def b = 1; method("a").arity`:                           "a",
		"private def a = 1; def b = 1; private :b":                          "",
		"def a = 1; respond_to?(:a); methods":                               "",
		"def a = send(x); def b = 1":                                        "",
		"def a = send(x); def b = 1; a":                                     "a b",
		`def on_a = 1; send("on_#{x}"); def on_b = c; def c = 1; def d = 1`: "on_a on_b c",
	} {
		file := liftRuby(t, source, "main.rb")
		unused := Find(library, core, []*ir.Body{file}).Unused()
		var kept []string
		file.Walk(func(body *ir.Body) {
			if body.Kind == ir.MethodBody && !unused[body] {
				kept = append(kept, body.Label)
			}
		})
		if got := strings.Join(kept, " "); got != want {
			t.Errorf("%s keeps %q, want %q", source, got, want)
		}
	}
}
