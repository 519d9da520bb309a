package main

import "fmt"

// longestArray bounds what the statements here can grow an Array to.
const longestArray = 10

func (g *generator) statements(s scope, count int) *node {
	list := make([]*node, count)
	for i := range list {
		list[i] = g.statement(s)
	}
	return body(list...)
}

func (g *generator) few(s scope) *node { return g.statements(s, 1+g.IntN(3)) }

func (g *generator) statement(s scope) *node {
	nests := s.depth > 0
	changes := nests && s.canDefine && (g.enabled[redefinition] || g.enabled[coreRedefinition])
	return g.choose(
		option{16, always, func() *node { return g.assignment(s) }},
		option{2, always, func() *node { return statement("p(§)", g.value(s, flavor(g.IntN(3)), 2)) }},
		option{5, collections, func() *node { return g.mutation(s) }},
		option{3, objects, func() *node { return g.objectStatement(s) }},
		option{when(s.canBreak || s.canNext || s.canReturn, 3), exits, func() *node { return g.exit(s) }},
		option{1, exceptions, func() *node { return statement(`raise Oops, "at #{§}" if §`, g.leaf(s, integer), g.occasionally(s)) }},
		option{1, fibers, func() *node {
			return statement("§ = Fiber.yield(§) if $in_fiber", g.variable(s, integer), g.leaf(s, integer))
		}},
		option{when(s.depth > 1 && s.callable > 2, 1), freezing, func() *node { return g.freeze(s) }},
		option{when(nests, 4), always, func() *node { return g.branch(s) }},
		option{when(nests && s.budget >= 3, 5), always, func() *node { return g.loop(s) }},
		option{when(nests, 4), exceptions, func() *node { return g.handler(s) }},
		option{when(nests, 2), mixedTypes, func() *node { return g.recovery(s) }},
		option{when(nests, 1), exits, func() *node { return g.catch(s) }},
		option{when(nests && s.budget >= 3, 3), closures, func() *node { return g.closure(s) }},
		option{when(nests, 2), argumentForms, func() *node { return g.blockArity(s) }},
		option{when(nests && s.budget >= 3, 2), fibers, func() *node { return g.fiber(s) }},
		option{when(nests, 12), temporaries, func() *node { return g.temporary(s) }},
		option{when(nests && s.budget >= 3, 16), idioms, func() *node { return g.idiom(s) }},
		option{when(nests && s.budget >= 3, 16), kernels, func() *node { return g.kernel(s) }},
		option{when(changes, 4), always, func() *node { return g.change(s) }},
	)
}

func (g *generator) assignment(s scope) *node {
	n := g.variable(s, integer)
	return g.choose(
		option{6, always, func() *node { return statement("§ = §", n, g.value(s, integer, 3)) }},
		option{6, always, func() *node { return statement("§ §= §", n, g.pick("+", "+", "-", "^"), g.value(s, integer, 2)) }},
		option{2, edges, func() *node {
			return statement("§ = § * § + §", n, n, g.pick("3", "-5", "65537"), g.leaf(s, integer))
		}},
		option{6, floats, func() *node {
			return statement("§ §= §", g.variable(s, float), g.pick("", "+", "-"), g.value(s, float, 2))
		}},
		option{2, always, func() *node {
			return statement("§ §= §", g.variable(s, anything), g.pick("", "", "||", "&&"), g.value(s, anything, 2))
		}},
		option{2, always, func() *node {
			return statement("§, § = §, §", n, g.variable(s, integer), g.value(s, integer, 1), g.pick(n, "n0"))
		}},
		option{1, collections, func() *node { return statement("§, § = §", n, g.variable(s, anything), g.array()) }},
	)
}

func (g *generator) mutation(s scope) *node {
	a := g.array()
	switch g.IntN(8) {
	case 0, 1:
		return statement("§[§] = §", a, g.index(s), g.value(s, integer, 2))
	case 2:
		return statement("§[§] §= §", a, g.index(s), g.pick("+", "||"), g.value(s, integer, 1))
	case 3:
		return statement("§.§(§) if §.size < §", a, g.pick("<<", "push", "unshift"), g.value(s, integer, 1), a, longestArray)
	case 4:
		return statement("§.§ if §", a, g.pick("pop", "pop", "shift", "rotate!", "reverse!", "compact!", "delete_at(1)", "clear"), g.occasionally(s))
	case 5:
		return statement("§ = § if §", g.pick("a", "@list"), g.choose(option{1, always, g.arrayLiteral},
			option{1, always, func() *node { return expression(g.array() + g.pick("", ".dup")) }}), g.occasionally(s))
	case 6:
		return statement("h.delete(§)", g.index(s))
	default:
		return statement("h[§] = §", g.index(s), g.value(s, integer, 1))
	}
}

func (g *generator) objectStatement(s scope) *node {
	switch g.IntN(5) {
	case 0:
		return statement("o = OBJECTS[§ % 3]", g.pick(append([]string{"4"}, s.counters...)...))
	case 1:
		return statement("o = § if §", g.pick("Base.new", "Derived.new", "o.dup"), g.occasionally(s))
	case 2:
		return statement("o.v = §", g.value(s, anything, 1))
	default:
		return statement("o.n §= §", g.pick("", "+"), g.value(s, integer, 1))
	}
}

func (g *generator) freeze(s scope) *node {
	targets := []string{"@list", "TABLE"}
	if g.enabled[collections] {
		targets = append(targets, "a", "a", "h")
	}
	if g.enabled[objects] {
		targets = append(targets, "o", "o", "o")
	}
	return statement("§.freeze if §", g.pick(targets...), g.occasionally(s))
}

func (g *generator) exit(s scope) *node {
	var words []string
	for _, exit := range []struct {
		word    string
		allowed bool
	}{{"break ", s.canBreak}, {"next ", s.canNext}, {"return ", s.canReturn}} {
		if exit.allowed {
			words = append(words, exit.word)
		}
	}
	for _, tag := range s.tags {
		words = append(words, "throw :"+tag+", ")
	}
	return statement("§§ if §", g.pick(words...), g.value(s, integer, 1), g.occasionally(s))
}

func (g *generator) branch(s scope) *node {
	inner := s.nested(1)
	switch g.IntN(5) {
	case 2:
		keys := [][]any{{"0", "1", "2, 7", "3", "-1"}, {":k", "nil", "1", "2", "5"}}[g.IntN(2)]
		return statement("§ += case §\n"+fmt.Sprintf("when %s then 3\nwhen %s then §\nwhen %s then 5\nwhen %s then 8\nwhen %s then 13\n", keys...)+"else 1\nend",
			g.variable(s, integer), g.value(s, flavor(2*g.IntN(2)), 1), g.leaf(s, integer))
	case 0:
		return statement("if §§\nelse§\nend", g.condition(s, 1), g.few(inner), g.few(inner))
	case 1:
		return statement("case §\nwhen §§\nwhen §§\nelse§\nend", g.value(s, integer, 1), g.pick("0", "1, 2", "0..3", "3, 5.0"), g.statements(inner, 1),
			g.pick("4", "Float", "nil, :k", "Integer", "7777"), g.statements(inner, 1), g.statements(inner, 1))
	default:
		return statement("§ §§\nend", g.pick("if", "if", "unless"), g.condition(s, 1), g.few(inner))
	}
}

func (g *generator) loop(s scope) *node {
	trips := min(s.budget, []int{3, 5, 5, 8, 20, 70}[g.IntN(6)])
	i, x := g.fresh("i"), g.fresh("x")
	counted := func() *node { return g.statements(s.loop(trips).counting(i), 2+g.IntN(3)) }
	element := s.loop(longestArray/2).with(integer, x, x)
	target := g.variable(s, anything)
	return g.choose(
		option{4, always, func() *node { return statement("§ = -1\nwhile (§ += 1) < §§\nend", i, i, trips, counted()) }},
		option{3, always, func() *node {
			inner := s.loop(trips).counting(i)
			inner.canNext = false // it would skip the increment
			return statement("§ = 0\nwhile § < §§\n  § += 1\nend", i, i, trips, g.few(inner), i)
		}},
		option{1, always, func() *node { return statement("§ = 0\nbegin§\nend until (§ += 1) >= §", i, counted(), i, trips) }},
		option{1, always, func() *node {
			return statement("§ = 0\nloop do\n  break if (§ += 1) > §§\nend", i, i, trips, counted())
		}},
		option{2, always, func() *node {
			receiver := g.pick("repeat(§)", "repeat(§)", "send(%i[repeat][0], §)")
			return statement("§ = "+receiver+" §", target, trips, g.block(s.loop(trips).counting(i), i))
		}},
		option{2, always, func() *node {
			inner := s.loop(trips).counting(i)
			return statement("§ = § = -1\nwhile (§ += 1) < §\n  begin\n    § = § & 7\n    § if §\n  ensure\n    n1 = §\n  end§\n  § = 3\nend\nn0 = § + 1",
				x, i, i, trips, x, i, g.pick("break", "break", "next"), g.occasionally(inner), g.leaf(inner, integer), g.few(inner), x, x)
		}},
		option{2, always, func() *node {
			inner := s.loop(trips).counting(i)
			return statement("n0 = 1 + §.times do |§|§\n  break § if §\nend", trips, i, g.few(inner), g.value(inner, integer, 1), g.occasionally(inner))
		}},
		option{2, always, func() *node {
			return statement("p([§, §].map §)", g.leaf(s, integer), g.leaf(s, integer), g.block(s.loop(2).with(integer, x, x), x))
		}},
		option{2, always, func() *node { return g.chain(s) }},
		option{1, always, func() *node { return statement("for § in 0...§§\nend", i, trips, counted()) }},
		option{6, always, func() *node {
			head := g.pick("§.times", "§.times", "1.upto(§)", "§.downto(1)", "(0...§).each", "(1..§).each", "0.step(§, 2)", "Array.new(§)", "(0..§).map")
			return statement(head+" do |§|§\nend", trips, i, counted())
		}},
		option{1, exits, func() *node {
			again := g.fresh("again")
			return statement("§ = 0\n§.times do |§|§\n  redo if (§ += 1) == 2\nend", again, trips, i, counted(), again)
		}},
		option{2, always, func() *node {
			return statement("p((§§§).map §)", g.pick("0", "1", "-2"), g.pick("..", "..."), min(trips, 5), g.block(s.loop(min(trips, 8)).counting(i), i))
		}},
		option{2, edges, func() *node {
			head := g.pick("§.upto(§ + 3)", "§.downto(§ - 3)", "(§..§ + 3).each", "(§...§ + 4).each", "§.step(§ + 5, 2)")
			start := "(" + g.edge() + ")"
			return statement(head+" do |§|§\nend", start, start, x, g.few(element))
		}},
		option{1, floats, func() *node {
			return statement("0.5.step(2.0, 0.4) do |§|§\nend", x, g.few(s.loop(4).with(float, x, x)))
		}},
		option{3, collections, func() *node {
			return statement("§.§ do |§|§\nend", g.array(), g.pick("each", "each", "each_index", "reverse_each"), x, g.few(element))
		}},
		option{2, collections, func() *node {
			return statement("§.each_with_index do |§, §|§\nend", g.array(), x, i, g.few(element.counting(i)))
		}},
		option{2, collections, func() *node {
			return statement("p(§.§ §)", g.array(), g.pick("map", "map!", "select", "count", "all?", "find", "sum"), g.block(element, x))
		}},
		option{1, collections, func() *node {
			return statement("§ = §.inject(0) §", target, g.array(), g.block(element.with(integer, i), i+", "+x))
		}},
		option{1, collections, func() *node { return statement("h.each do |_, §|§\nend", x, g.few(element)) }},
	)
}

// recovery makes variables Integers again after a type error, so that a loop goes back to its usual path.
func (g *generator) recovery(s scope) *node {
	return statement("begin§\nrescue TypeError, NoMethodError, ArgumentError => error\n  failed(error)\n  p [n0, n1, @n, @m]\n  n0 = n1 = @n = @m = $n = 2\nend", g.few(s.nested(1)))
}

func (g *generator) handler(s scope) *node {
	inner := s.nested(1)
	one := func() *node { return g.statements(inner, 1) }
	rescued := g.pick("", "", " Oops", " Oops, ZeroDivisionError", " TypeError, FrozenError")
	tries := g.fresh("tries")
	switch g.IntN(6) {
	case 0:
		return statement("begin§\nensure§\nend", g.few(inner), one())
	case 1:
		return statement("begin§\nrescue§ => error\n  failed(error)§\nelse§\nensure§\nend", g.few(inner), rescued, one(), one(), one())
	case 2:
		return statement("§ = 0\nbegin§\n  raise Oops if § < 1\nrescue§§\n  retry if (§ += 1) < 3\nend", tries, g.few(s.nested(2)), tries, rescued, one(), tries)
	case 3:
		return statement("§ = (§ rescue §)", g.variable(s, integer), g.value(s, integer, 3), g.literal(integer))
	default:
		return statement("begin§\nrescue§\n  p $!.class§\nend", g.few(inner), rescued, one())
	}
}

func (g *generator) catch(s scope) *node {
	inner := s.loop(1)
	tag := g.fresh("tag")
	inner.tags = []string{tag, tag}
	return statement("§ = catch(:§) §", g.variable(s, anything), tag, g.block(inner, "_"))
}

func (g *generator) closure(s scope) *node {
	name, x := g.fresh("closure"), g.fresh("x")
	inner := s.detached(3).with(integer, x, x)
	switch g.IntN(4) {
	case 0:
		// Each turn captures a variable of its own.
		return statement("§ = []\n3.times { |§| § << -> { § += § } }\np §.map(&:call), §.map(&:call)", name, x, name, x, g.leaf(s, integer), name, name)
	case 1:
		return statement("§ = proc §\np [1, 2].map(&§)", name, g.block(inner, x), name)
	default:
		maker := g.pick("lambda", "proc")
		inner.canReturn = maker == "lambda" || s.canReturn
		return statement("§ = § §\n§ = §.call(§)\nbegin§\nend\n§ = §[§]", name, maker, g.block(inner, x),
			g.variable(s, integer), name, g.leaf(s, integer), g.statements(s.nested(1), 1), g.variable(s, integer), name, g.leaf(s, integer))
	}
}

func (g *generator) blockArity(s scope) *node {
	shapes := [][2]string{
		{"", "0"}, {"|b0|", "b0"}, {"|b0,|", "b0"}, {"|b0, b1|", "b0, b1"}, {"|b0, b1, b2|", "b0, b1, b2"}, {"|*b0|", "b0"},
		{"|b0, *b1|", "b0, b1"}, {"|*b0, b1|", "b0, b1"}, {"|b0 = 7|", "b0"}, {"|b0, b1 = 7, b2|", "b0, b1, b2"},
		{"|(b0, b1), b2|", "b0, b1, b2"}, {"|b0, (b1, *b2)|", "b0, b1, b2"}, {"|b0, k: 5|", "b0, k"},
		{"|b0, b1, **b2|", "b0, b1, b2.to_a"}, {"|b0, &b1|", "b0, b1"},
	}
	shape := shapes[g.IntN(len(shapes))]
	caller := g.pick("give_two(§, §)", "give_pair(§, §)", "give_call(§, §)", "give([§, §], 3)", "give_named(§, k: §)", "give([§, §])",
		"[[§, §], [3], 4].map", "[[§, §]].each_with_index.map", "{ § => § }.map")
	return statement("p("+caller+" { § [§] })", g.literal(integer), g.leaf(s, integer), shape[0], shape[1])
}

func (g *generator) fiber(s scope) *node {
	name, x := g.fresh("fiber"), g.fresh("x")
	if g.oneIn(4) {
		return statement("§ = [§, §].each\nloop { § += §.next }", name, g.leaf(s, integer), g.leaf(s, integer), g.variable(s, integer), name)
	}
	inner := s.detached(3).with(integer, x, x)
	i := g.fresh("i")
	return statement("§ = Fiber.new do |§|\n  3.times do |§|\n    § = Fiber.yield(§)\n    begin§\n    end\n  end\nend\n§.times do\n  p resume(§, §)§\nend",
		name, x, i, x, g.value(inner, integer, 1), g.few(inner.counting(i)), 2+g.IntN(4), name, g.leaf(s, integer), g.statements(s.loop(3), 1))
}
