package main

// These statements tempt the compiler to drop an allocation, reuse a load or trust a range, and then
// check that it was right to.

const point = `class Point
  attr_accessor :x, :y
  def inspect = [@x, @y].inspect

  def initialize(x, y = 2)
    @x = x
    @y = y
  end§
end`

func shapes() []*node {
	return []*node{
		support("Point", statement(point, body(
			support("move", statement("def +(other) = Point.new(@x + other.x, @y + other.y)")),
			support("move", statement("def move(by) = (@x += by; self)")),
			support("visit", statement("def visit = (yield @x; yield @y; self)")),
			statement("def [](index) = index == 0 ? @x : @y")))),
		support("Pair", statement("Pair = Struct.new(:x, :y)")),
		support("twice", statement("def twice(x) = x + x")),
		support("less_one", statement("def less_one(x) = x - 1")),
		support("second", statement("def second(x, y = 4) = y")),
		support("both", statement("def both(x, y) = (return y, x)")),
		support("depth", statement("def depth(n, x) = n == 0 ? x : depth(n - 1, x + n) + 1")),
		support("CALLS", statement("CALLS = [[:twice, 3], [:second, 1, 9], [:less_one, 5], [:second, 2]]")),
		support("READERS", statement("READERS = [[4, 5, 6], method(:twice), 0b101, ->(x) { x + 3 }, Point.new(8), { 0 => 1, 1 => 2 }]")),
		support("GRID", statement("GRID = [[0, 0, 0], [0, 1, 2], [0, 2, 4]]")),
		support("$kept", statement("$kept = Point.new(0)")),
	}
}

func (g *generator) temporary(s scope) *node {
	t, u := g.fresh("t"), g.fresh("u")
	n := func() *node { return g.value(s, integer, 1) }
	target := g.variable(s, integer)
	class := g.pick("Point", "Point", "Pair")
	inner := s.nested(1)
	switch g.IntN(11) {
	case 0:
		return statement("§ = §.new(§, §)\nbegin§\nend\n$kept = § if §\n§.x += §\n§ = §.x + $kept.x + §.y",
			t, class, n(), n(), g.statements(inner, 1), t, g.occasionally(s), t, n(), target, t, t)
	case 1:
		return statement("§ = §.new(§, 1)\n§ = § ? § : $kept\n§.x = §\n§.x += §\n§ = §.x - §.x + §.x",
			t, class, n(), u, g.condition(s, 0), t, t, n(), u, n(), target, t, u, t)
	case 2:
		return statement("§ = (Point.new(§) + Point.new(§, §)).move(§)[§]", target, n(), n(), n(), n(), g.index(s))
	case 3:
		return statement("§ = [§, §]\n§ = § ? § : @list\n§[§] = §\n§.§\n§ = (§[§] || 0) + §.size",
			t, n(), n(), u, g.condition(s, 0), t, u, g.index(s), n(), t, g.pick("pop", "shift", "push(3)", "size", "reverse!"), target, t, g.index(s), t)
	case 4:
		x := g.fresh("x")
		return statement(g.pick("Point.new(§, §).visit", "[§, §].each")+" do |§|§\nend", n(), n(), x, g.few(s.loop(2).with(integer, x, x)))
	case 5:
		return statement("§ = GRID[§ % 3]\n§[§ % 3] = §\n§ += GRID[§ & 1][§ & 1] + §[0]", t, n(), t, n(), n(), target, n(), n(), t)
	case 6:
		return statement("§ = \"a#{§}é\"\n§ << \"z\" if §\n§ += §.§ + (§.getbyte(§) || 0) + (§ == \"a1é\" ? 1 : 0)",
			t, g.leaf(s, integer), t, g.condition(s, 0), target, t, g.pick("size", "bytesize"), t, g.index(s), t)
	case 7:
		return statement("§, §, § = §.divmod(§)", target, t, g.variable(s, anything), n(), g.literal(integer))
	case 8:
		return statement("§, § = "+g.pick("both(§, §)", "both(*[§, §])"), target, g.variable(s, integer), n(), n())
	case 9:
		return statement("§ += §.size if \"a#{§}\" =~ /(\\d)[0-4]/", target, g.pick("$1", "$&", "$~[1]", "$~.pre_match"), g.leaf(s, integer))
	default:
		return statement("§ = §\nif § § § && § § §§\nend", t, n(), t, g.pick(">", ">=", "!="), g.literal(integer), t, g.pick("<", "<=", "=="), g.literal(integer),
			g.few(inner.with(integer, t, t, t, t, t, t)))
	}
}

// indirect is an Integer that comes through a table or a recursion.
func (g *generator) indirect(s scope, n func() *node) *node {
	switch g.IntN(8) {
	case 0:
		return expression("send(*CALLS[§ & 3])", n())
	case 1:
		return expression("send(%i[twice less_one second][§ % 3], §)", n(), n())
	case 2:
		return expression("READERS[§ % §][§ & 1]", n(), 2+g.IntN(5), g.leaf(s, integer))
	case 3:
		return expression("depth(3, §)", n())
	case 5, 6:
		return expression("Point.new(§, §).§", g.leaf(s, integer), n(), g.pick("x", "y"))
	case 4:
		return expression("method(:§).call(§)", g.pick("twice", "second"), n())
	default:
		return expression("second(§, twice(§))", n(), n())
	}
}
