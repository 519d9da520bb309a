package main

import "fmt"

// A machine is an object whose instance variables seem to keep their types: `initialize` sets them and a hot
// method updates them. Then reflection, which the compiler cannot follow, changes one.

const machine = `class Machine
  attr_accessor :count, :total, :rate, :cells, :label, :peer
  def inspect = [@count, @total, @rate, @cells, @label, @peer.class].inspect§
end`

var machineNames = []string{"Machine", "Turbo", "Gauge", "Brake"}

func (g *generator) machineClasses() []*node {
	fields := []*node{
		statement("@count = start"), statement("@total = §", g.literal(integer)), statement("@rate = §", g.literal(float)),
		statement("@cells = [1, 2, §]", g.literal(integer)), statement(`@label = "ab"`), statement("@peer = §", g.pick("nil", "self", "self")),
	}
	g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	var methods []*node
	switch g.IntN(6) {
	case 0:
		methods, fields = []*node{statement("def reset(start)§\nend", body(fields...))}, []*node{statement("reset(start)")}
	case 1:
		fields = append(fields, statement("@total += @count"))
	}
	methods = append(methods, statement("def initialize(start)§\nend", body(fields...)), statement("def step(x)§\nend", g.step()),
		support("bump", statement("def bump(by) = (@count += by)")))
	own := func(name, ivar string) *node {
		return support(name, statement("class §\n  def initialize(start) = § = start\n  def inspect = §.inspect\n  def step(x) = § §= §\nend",
			name, ivar, ivar, ivar, g.pick("+", "-", "^"), g.pick("x", "1", "x & 3")))
	}
	turbo := g.pick("def step(x) = super(x + 1) + @count", "def bump(by) = (@total -= by)",
		"def initialize(start) = (@extra = 1; super)\n  def step(x) = (@extra += @total & 1) + super")
	return []*node{
		support("Machine", statement(machine, body(methods...))),
		support("Turbo", statement("class Turbo < Machine\n  §\nend", turbo)), own("Gauge", "@count"), own("Brake", "@total"),
	}
}

func (g *generator) step() *node {
	n := func() string {
		return g.pick("@count", "@count", "@total", "@total", "x", "3", "@cells[x & 1]", "@label.size", "@cells.size")
	}
	update := func() *node {
		target := g.pick("@count", "@total")
		switch g.IntN(9) {
		case 0:
			return statement("@rate = @rate * 0.5 + §", n())
		case 1:
			return statement("@cells[x % 3] = §", n())
		case 2:
			return statement("bump(§)", n())
		case 3:
			return statement("@count, @total = §, §", n(), n())
		case 4:
			return statement("§ += @peer.§ if @peer", target, g.pick("count", "total", "bump(1)"))
		case 5:
			return statement("§ { |y| § += y + § }", g.pick("@cells.each", "2.times", "(0..2).map"), target, n())
		case 6:
			return statement("§ = § * § + §", target, n(), g.literal(integer), n())
		default:
			return statement("§ §= § if § § §", target, g.pick("+", "-"), n(), n(), g.pick("<", ">=", "!="), n())
		}
	}
	list := []*node{update(), update(), update()}
	if g.oneIn(2) {
		list = append(list, statement("§ if x == §", g.meddling("self"), 2+g.IntN(8)))
		g.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	return body(append(list, statement("§ + §", n(), n()))...)
}

// meddling changes a machine behind the compiler's back.
func (g *generator) meddling(target string) *node {
	name := g.pick("count", "count", "total", "total", "rate", "cells", "label", "peer")
	value := g.pick("2.5", "2.5", "nil", "3r", "7", "(2**62 - 2)", "2**64")
	switch {
	case g.oneIn(4):
	case name == "cells":
		value = g.pick("{ 0 => 1, 1 => 2 }.values", "[0.5, 1.5]", "[4, 5].freeze", "Class.new(Array) { def [](i) = 9 }.new(2, 1)")
	case name == "label":
		value = g.pick(":abc", "[1]", "{}")
	}
	switch g.IntN(9) {
	case 0:
		return expression("§.instance_eval { @§ = § }", target, name, value)
	case 1:
		return expression("§.send(\"#{:§}=\", §)", target, name, value)
	case 2:
		return expression("§.remove_instance_variable(:@§)", target, name)
	case 3:
		return expression("§.freeze", target)
	case 4:
		return expression("§.extend(Module.new { def poke = (@§ = §) }).poke", target, name, value)
	case 5:
		return expression("§.send(\"initialize\", §)", target, value)
	default:
		return expression("§.instance_variable_set(:@§, §)", target, name, value)
	}
}

// drive calls machines of one to four classes from one site. One that fails is replaced, so that the loop goes on.
func (g *generator) drive(s scope) *node {
	kinds := 1 + g.IntN(len(machineNames))
	next := g.IntN(2)
	holes, made := list(kinds, func() *node {
		next++
		return expression("§.new(§)", machineNames[(next-1)%max(kinds, 2)], g.IntN(5))
	})
	all, i := g.fresh("machines"), g.fresh("i")
	const trips = 24
	inner := s.nested(trips).counting(i)
	at := func() string { return fmt.Sprintf("%s == %d", i, 2+g.IntN(trips-6)) }
	work := []*node{statement("n0 = m.step(§)", i), statement("§ if §", g.meddling("m"), at())}
	work = append(work, g.choose(
		option{2, always, func() *node { return statement("§ if §", g.meddling("m"), at()) }},
		option{1, always, func() *node { return statement("n1 = m.count + m.total if Machine === m") }},
		option{1, always, func() *node {
			return statement("§[0] = m.§ if §", all, g.pick("dup", "clone", "class.allocate"), at())
		}},
		option{2, always, func() *node { return g.statement(inner) }},
	))
	g.Shuffle(len(work), func(i, j int) { work[i], work[j] = work[j], work[i] })
	return statement("§ = §\n§.times do |§|\n  m = §[§ % §]§\nrescue => error\n  puts error.class\n  p §\n  §[§ % §] = m.class.new(1)\nend\np §",
		all, expression("["+holes+"]", made...), trips, i, all, i, kinds, body(work...), all, all, i, kinds, all)
}
