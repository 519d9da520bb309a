package main

// A kernel is a tight loop of the sort that typed code treats specially: arithmetic under a mask, or work on
// Arrays that it keeps in registers while something rare changes them.

const buffers = `class Buffers
  attr_accessor :from, :to, :at
  def initialize(from, to) = (@from, @to, @at = from, to, 0)
  def inspect = [@from.first(9), @to.last(9), @at].inspect
  def run(count)
    count.times do |i|§
    end
  end
end`

const sorter = `def sort_out(x)
  case x
  when § then §
  when § then §
  else x.is_a?(§) ? § : x.inspect.size
  end
end`

const commands = `class Commands
  def up(n = 1) = n + 1
  def pair(a, b) = a - b
  def none = 7
  def go(list) = send(*list)
  def with(name, n) = __send__(name, n)
  def spread(list) = pair(*list)
end`

func (g *generator) kernelSupport() []*node {
	kind := func() string {
		return g.pick("Integer", "Integer", "Float", "Numeric", "Array", "String", "Symbol", "Comparable", "NilClass", "Range")
	}
	use := func() string { return g.pick("x + x", "x.size", "x[0]", "x * 2", "x == 3", "x.nil?") }
	return []*node{
		support("Buffers", statement(buffers, g.bufferSteps())),
		support("sort_out", statement(sorter, kind(), use(), kind(), use(), kind(), use())),
		support("Commands", statement(commands)),
	}
}

func (g *generator) bufferSteps() *node {
	read := func() string {
		return g.pick("@from[i]", "@from[i & 3]", "@from[@at]", "@from[-i]", "@to[i - 1]", "@to.last", "@at", "@from.size")
	}
	steps := []*node{statement("yield self if i == §", 1+g.IntN(6))}
	for range 2 + g.IntN(2) {
		switch g.IntN(7) {
		case 0, 1:
			steps = append(steps, statement("@to << §", read()))
		case 2, 3:
			steps = append(steps, statement("§[§] = §", g.pick("@to", "@to", "@from"), g.pick("i", "i + 2", "i % 3", "-1"), read()))
		case 4:
			steps = append(steps, statement("@at += §", g.pick("1", "i & 1", "@from[0]")))
		default:
			steps = append(steps, statement("§ if i % 4 == §", g.pick("@to.pop", "@from.rotate!(2)", "@to[1, 2] = [i, i]", "@from, @to = @to, @from", "@to = @to[0, 99]"), g.IntN(4)))
		}
	}
	g.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	return body(steps...)
}

func (g *generator) kernel(s scope) *node {
	name, item := g.fresh("k"), g.fresh("x")
	switch g.IntN(6) {
	case 0, 1:
		change := g.pick("from = [5] * 40", "to = "+item+".from", "from.clear", "to.freeze", "from.shift", "to.concat([1] * 90)", "at = -2", "from[1] = 0.5",
			"from.unshift(8)", `instance_variable_set("@#{:from}", { 0 => 1 })`, "at = 2**62 - 2")
		return statement("§ = Buffers.new([3, 1, 4, 1, 5, 9, 2, 6], [0, 0])\np((§.run(10) { |§| §.§ } rescue $!.class))\np((§.inspect rescue 0))",
			name, name, item, item, change, name)
	case 2:
		return statement("p([§, §, §, §].map { |§| sort_out(§) rescue $!.class })", g.value(s, anything, 1), g.pick("[2]", `"a"`, ":b"),
			g.pick("nil", "1..2", "2**64"), g.value(s, integer, 0), item, item)
	case 3:
		return statement("§ = Commands.new\np([[:up, 2], [:pair, 5, §], [:none], §].map { |§| §.§ rescue $!.class })", name, g.value(s, integer, 0),
			g.pick("[:up]", "[:none, 1]", "[1, 2]", `["up", 3]`, "[]"), item, name,
			g.pick("go("+item+")", "go("+item+")", "with("+item+"[0], 4)", "spread("+item+".drop(1))"))
	default:
		return statement("§ = §\n9.times { |§| § = (§) § }\np §, § §", name, g.wordLiteral(), item, name, g.formula(name, item, 3),
			g.pick("& 0xffffffffffffffff", "& (1 << 64) - 1", "% 2**64", "& 0xffffffff", "% 2**48", "% 2305843009213693951", "& 0x7fffffffffffffff"),
			name, name, g.pick("% 1000", ">> 33", "/ 7", "< 2**63", "== 0", "& -256"))
	}
}

func (g *generator) wordLiteral() string {
	return g.pick("1", "-7", "0xcc9e2d51", "6364136223846793005", "0x9e3779b97f4a7c15", "0x8000000000000000", "0xffffffffffffffff", "2**64", "-2**63", "3**50")
}

func (g *generator) formula(state, counter string, depth int) string {
	if depth == 0 || g.oneIn(5) {
		return g.pick(state, state, state, counter, "("+g.wordLiteral()+")")
	}
	x := g.formula(state, counter, depth-1)
	switch g.IntN(6) {
	case 0:
		return "(" + x + g.pick(" << ", " >> ") + g.pick("1", "13", "32", "63", "64", counter, "("+counter+" * 9 - 3)") + ")"
	case 1:
		return g.pick("(~"+x+")", "("+x+" ^ 1 << "+counter+" * 8)")
	default:
		return "(" + x + g.pick(" + ", " - ", " * ", " * ", " ^ ", " | ", " & ") + g.formula(state, counter, depth-1) + ")"
	}
}
