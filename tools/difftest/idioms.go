package main

// These statements use the parts of the core library and the language that have typed code of their own.

const version = `class Version
  include Comparable
  attr_reader :n
  def initialize(n) = @n = n
  def <=>(other) = §
end`

const tally = `class Tally
  @@count = 0
  def self.add(x) = @@count += x
  def add(x) = (@@count += x; @@count)
end
class SubTally < Tally; end`

func (g *generator) idiomSupport() []*node {
	order := g.pick("@n <=> other.n", "@n - other.n", "(@n - other.n) * 0.5", "(@n == 5 ? nil : @n <=> other.n)")
	return []*node{
		support("Version", statement(version, order)), support("Tally", statement(tally)),
		support("TEXT", statement("TEXT = +§", g.pick(`"ab 1a"`, `"abé1"`, `"a\xffb".b`, `"ba" * 40`))),
		support("gather", statement("def gather(x, y = 1, k: 2, **others) = [x, y, k, others.delete(:z), others.size]")),
		support("configure", statement("def configure(x, options = {}) = [x, options.fetch(:k, 2), (options[:z] ||= 3), options.size]")),
	}
}

func (g *generator) idiom(s scope) *node {
	n := func() *node { return g.value(s, integer, 1) }
	target := g.variable(s, integer)
	switch g.IntN(10) {
	case 0, 1:
		return g.chain(s)
	case 2:
		x := g.fresh("x")
		inner := s.loop(longestArray/2).with(integer, x, x)
		return statement("p(§.sum§ { |§| § ? § : § })", g.pick(g.array(), "(1..4)", "4.times"), g.pick("", "", "(0.0)", "(1)", "(1r)"), x,
			g.condition(inner, 0), g.value(inner, float, 1), g.value(inner, flavor(g.IntN(2)), 1))
	case 3:
		return statement("p §(§§)", g.pick("gather", "configure"), n(), g.choose(
			option{1, always, func() *node { return expression("§", g.pick("", ", { k: 1 }", ", **{ z: 1 }", ", **{}")) }},
			option{3, always, func() *node {
				return expression(g.pick(", k: §, z: §", ", z: §, k: §", ", z: §, y: §"), n(), n())
			}}))
	case 4:
		// CRuby 4.0.6 crashes on a class variable that has been removed.
		return statement("§ = §.add(§)\nTally.§ if §", target, g.pick("Tally", "SubTally", "Tally.new"), n(),
			g.pick("class_variable_set(:@@count, 2.5)", "class_variable_set(:@@count, 1)", "freeze"), g.occasionally(s))
	case 5:
		return statement("p(Version.new(§) § Version.new(§))", n(), g.pick("<", "<=", ">", ">=", "==", "!="), n())
	default:
		return g.text(s, target)
	}
}

// chain is two iterators, of which the first has no block.
func (g *generator) chain(s scope) *node {
	x, i := g.fresh("x"), g.fresh("i")
	one := s.loop(longestArray/2).with(integer, x, x)
	switch g.IntN(5) {
	case 0, 1:
		return statement("p(§ §)", g.pick("4.times.map", "4.times.flat_map", "4.times.select", "4.times.sum", "1.upto(4).map", "3.downto(0).map",
			g.array()+".each_index."+g.pick("map", "select", "sum")), g.block(one.counting(x), x))
	case 2:
		return statement("p(TEXT[0, 4].each_char.with_index§ §)", g.pick("", "(1)"), g.block(s.loop(4).counting(i), "_, "+i))
	default:
		second := g.pick("each_with_index.map", "each_with_index.sum", "map.with_index", "each.with_index(1)", "map.with_index(2.5)",
			"zip(@list).map", "zip(a).sum", "zip(1..9).map")
		return statement("p(§.§ §)", g.array(), second, g.block(one.with(integer, i), g.pick(x+", "+i, x+", "+i, "("+x+", *), "+i)))
	}
}

func (g *generator) text(s scope, target string) *node {
	literal := func() string { return g.pick(`"a"`, `"a"`, `"b"`, `" "`, `"ab"`, `""`, `"é"`) }
	t := g.fresh("t")
	switch g.IntN(6) {
	case 0:
		return statement("§ += case TEXT[§]\nwhen \"a\" then 1\nwhen \"b\", \"1\" then 2\nwhen § then 3\nwhen \"z\" then 4\nelse 5\nend", target, g.index(s), literal())
	case 1:
		return statement("§ = § ? § : TEXT[§]\np(§ § §, § == §)", t, g.occasionally(s), g.pick("nil", ":a", "97", `"a".b`, `Class.new(String).new("a")`),
			g.index(s), t, g.pick("==", "!="), literal(), literal(), t)
	case 2:
		return statement("TEXT << § if TEXT.bytesize < 90\n§ += TEXT.size", g.pick(literal(), literal(), "TEXT[0]", "TEXT", "98"), target)
	case 3:
		return statement("§ = TEXT.dup\nTEXT.setbyte(§, § & 127)\np §.bytes.sum, TEXT.getbyte(§), TEXT.size, TEXT <=> §", t, g.index(s), g.leaf(s, integer), t, g.index(s), t)
	case 4:
		return statement("§ = §\n§ << § if §\np §, § + §", t, g.pick(`+"a"`, `"a" + "b"`, `"a".to_s`, `["a"].join("b")`), t, literal(), g.condition(s, 0), t, literal(), t)
	default:
		return statement("TEXT.§ if §\n§ += TEXT[§]&.ord || 0", g.pick("freeze", "chop!", "clear", `replace("ba")`), g.occasionally(s), target, g.index(s))
	}
}
