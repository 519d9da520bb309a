package main

import (
	"fmt"
	"math/big"
	"strings"
)

// edge is an Integer beside a power of two at which some representation runs out.
func (g *generator) edge() string {
	bits := []uint{31, 32, 53, 61, 62, 62, 62, 63, 63, 63, 64, 127}
	n := new(big.Int).Lsh(big.NewInt(1), bits[g.IntN(len(bits))])
	n.Add(n, big.NewInt(int64(g.IntN(6)-4)))
	if g.oneIn(3) {
		n.Neg(n)
	}
	return n.String()
}

func (g *generator) literal(f flavor) *node {
	var text string
	switch {
	case f == anything && g.enabled[mixedTypes] && g.oneIn(2):
		text = g.pick("nil", "nil", "true", "false", ":k", "UNIT", "2.5", "3r")
	case f == anything:
		return g.literal(flavor(g.IntN(2)))
	case f == float && g.enabled[edges] && g.oneIn(3):
		// The first four straddle the range of Floats that need no allocation.
		text = g.pick("1.7e-77", "1.8e-77", "1.1e77", "1.2e77", "0.0", "-0.0", "1e308", "5e-324", "9007199254740992.0",
			"4611686018427387904.0", "-9223372036854775808.0", "Float::INFINITY", "Float::NAN")
	case f == float:
		text = g.pick("0.5", "1.5", "-2.25", "0.1", "3.0", "1.0", "100.75", "-0.3")
	case g.enabled[coreRedefinition] && g.oneIn(3):
		text = fmt.Sprint(marker)
	case g.enabled[edges] && g.oneIn(3):
		text = g.edge()
	default:
		text = g.pick("0", "1", "1", "2", "3", "5", "7", "-1", "-4", "13", "255", "1000", "65537")
	}
	if strings.HasPrefix(text, "-") {
		text = "(" + text + ")"
	}
	return expression(text)
}

// list is a template of count holes between commas, and the values that fill them.
func list(count int, item func() *node) (string, []any) {
	holes, items := make([]string, count), make([]any, count)
	for i := range count {
		holes[i], items[i] = hole, item()
	}
	return strings.Join(holes, ", "), items
}

func (g *generator) arrayLiteral() *node {
	holes, items := list(2+g.IntN(5), func() *node { return g.literal(g.drift(integer)) })
	return expression("["+holes+"]", items...)
}

// drift now and then gives another flavor than was asked for, which makes variables type-unstable.
func (g *generator) drift(f flavor) flavor {
	if g.enabled[mixedTypes] && g.oneIn(25) {
		return anything
	}
	return f
}

func (g *generator) variable(s scope, f flavor) string { return g.pick(s.variables[f]...) }

func (g *generator) array() string { return g.pick("a", "a", "@list", "TABLE") }

// index is small, and may be outside an Array on either side.
func (g *generator) index(s scope) *node {
	return g.choose(
		option{2, always, func() *node { return expression("§", g.IntN(9)-3) }},
		option{when(len(s.counters) > 0, 3), always, func() *node { return expression("§ % §", g.pick(s.counters...), 2+g.IntN(8)) }},
		option{when(len(s.counters) > 0, 1), always, func() *node { return expression("2 - § % 9", g.pick(s.counters...)) }},
		option{2, always, func() *node { return expression("§ & §", g.variable(s, integer), g.pick("1", "3", "7")) }},
	)
}

func (g *generator) leaf(s scope, f flavor) *node {
	return g.choose(
		option{3, always, func() *node { return g.literal(f) }},
		option{6, always, func() *node { return expression(g.variable(s, f)) }},
		option{when(f == integer && len(s.counters) > 0, 3), always, func() *node { return expression(g.pick(s.counters...)) }},
		option{when(f == integer, 1), always, func() *node { return expression(g.pick("K0", "K1")) }},
		option{when(f == integer, 1), objects, func() *node { return expression("o.n") }},
	)
}

func (g *generator) value(s scope, f flavor, depth int) *node {
	f = g.drift(f)
	if depth == 0 || g.oneIn(5) {
		return g.leaf(s, f)
	}
	depth--
	same := func() *node { return g.value(s, f, depth) }
	return g.choose(
		option{when(f == integer, 24), always, func() *node { return g.integerValue(s, depth) }},
		option{when(f == float, 24), always, func() *node { return g.floatValue(s, depth) }},
		option{when(f == anything, 8), always, func() *node { return g.value(s, flavor(g.IntN(2)), depth) }},
		option{when(f == anything, 4), mixedTypes, func() *node { return g.condition(s, depth) }},
		option{when(f == anything, 4), collections, func() *node { return expression("§[§]", g.array(), g.value(s, integer, 0)) }},
		option{2, always, func() *node { return expression("(§ ? § : §)", g.condition(s, depth), same(), same()) }},
		option{1, always, func() *node { return expression("(§ = §)", g.variable(s, f), same()) }},
		option{1, mixedTypes, func() *node { return expression("(§ || §)", g.value(s, anything, depth), same()) }},
		option{when(len(s.counters) > 0, 2), mixedTypes, func() *node {
			return expression("(§ == § ? § : §)", g.pick(s.counters...), 2+g.IntN(4), g.literal(anything), same())
		}},
	)
}

func (g *generator) integerValue(s scope, depth int) *node {
	n := func() *node { return g.value(s, integer, depth) }
	return g.choose(
		option{10, always, func() *node { return expression("(§ § §)", n(), g.pick("+", "+", "-"), n()) }},
		option{4, always, func() *node { return expression("(§ § §)", n(), g.pick("&", "|", "^"), n()) }},
		option{2, always, func() *node { return expression("(§ * §)", n(), g.literal(integer)) }},
		// A product of two variables is cut down, or a loop would square it out of all bounds.
		option{3, always, func() *node {
			return expression("((§ * §) §)", n(), n(), g.pick("& 0xffff", "& 0xffffffff", "& 0xffffffffffffffff", "& 0x7fffffffffffffff"))
		}},
		option{3, always, func() *node {
			return expression("(§ § §)", n(), g.pick("/", "%"), g.pick("2", "3", "8", "-1", "-7", "1000003"))
		}},
		option{1, always, func() *node {
			return expression("(§ § (§ | §))", n(), g.pick("/", "%"), n(), g.pick("1", "1", "0"))
		}},
		option{2, always, func() *node {
			return expression("(§ § §)", n(), g.pick("<<", ">>", ">>"), g.pick("1", "3", "8", "-2"))
		}},
		option{2, edges, func() *node { return expression("(§ § (§ % 70 - 3))", n(), g.pick("<<", ">>"), n()) }},
		option{2, always, func() *node {
			return expression("§.§", n(), g.pick("abs", "succ", "pred", "-@", "~", "to_i", "floor", "bit_length"))
		}},
		option{1, always, func() *node { return expression("§[§]", n(), g.pick("0", "1", "7", "62", "63", "64", "-1")) }},
		option{1, always, func() *node { return expression("(§ <=> §)", n(), n()) }},
		option{1, always, func() *node { return expression(`"#{§}:#{§}".size`, g.leaf(s, integer), g.leaf(s, anything)) }},
		option{2, floats, func() *node {
			return expression("§.§", g.value(s, float, depth), g.pick("to_i", "floor", "ceil", "round"))
		}},
		option{4, collections, func() *node { return expression("(§[§] || §)", g.array(), g.index(s), g.literal(integer)) }},
		option{2, collections, func() *node { return expression("§[§]", g.array(), g.pick("0", "1", "-1", "n0 & 1", "n1 & 3")) }},
		option{2, collections, func() *node {
			return expression("§.§", g.array(), g.pick("size", "length", "first", "last", "count(1)", "count(&:nil?)", "map(&:to_i).size", "map(&:abs).first"))
		}},
		option{1, collections, func() *node { return expression("(h[§] || 0)", g.index(s)) }},
		option{1, always, func() *node { return expression("Point.new(§).x", n()) }},
		option{4, temporaries, func() *node { return g.indirect(s, n) }},
		option{2, always, func() *node { return expression("[§, §].§", n(), n(), g.pick("min", "max", "first", "last")) }},
		option{1, always, func() *node {
			return expression("§.§", n(), g.pick("clamp(-3, 100)", "clamp(0, 255)", "div(-3)", "%(70000).**(2)"))
		}},
		option{when(s.callable > 0, 6), always, func() *node { return g.call(s, depth) }},
		option{when(s.canYield, 4), always, func() *node { return g.yield(s) }},
	)
}

func (g *generator) floatValue(s scope, depth int) *node {
	x := func() *node { return g.value(s, float, depth) }
	n := func() *node { return g.value(s, integer, depth) }
	operator := g.pick("+", "+", "-", "*", "*", "/")
	switch g.IntN(10) {
	case 0:
		return expression("(§ § §)", n(), operator, g.literal(float))
	case 1:
		return expression("(§.to_f § §)", x(), operator, n())
	case 2:
		return expression("§.to_f", n())
	case 3:
		return expression("§.§", x(), g.pick("abs", "-@"))
	case 4:
		return expression("Math.§(§§)", g.pick("sqrt", "sqrt", "log", "atan"), x(), g.pick(".abs", ".abs", ""))
	case 5:
		return expression("(§ % §)", x(), g.literal(float))
	default:
		if g.enabled[mixedTypes] && (operator == "*" || operator == "/") {
			return expression("(§ § §.to_f)", x(), operator, x()) // two Integers could grow without bound
		}
		return expression("(§ § §)", x(), operator, x())
	}
}

func (g *generator) condition(s scope, depth int) *node {
	relation := g.pick("<", "<=", ">", ">=", "==", "!=")
	return g.choose(
		option{6, always, func() *node {
			return expression("(§ § §)", g.value(s, integer, depth), relation, g.leaf(s, integer))
		}},
		option{3, floats, func() *node {
			return expression("(§ § §)", g.value(s, flavor(g.IntN(2)), depth), relation, g.leaf(s, flavor(g.IntN(2))))
		}},
		option{when(len(s.counters) > 0, 6), always, func() *node { return g.occasionally(s) }},
		option{2, always, func() *node {
			return expression("(§.§)", g.leaf(s, integer), g.pick("even?", "odd?", "zero?", "negative?"))
		}},
		option{2, mixedTypes, func() *node {
			return expression("(§§)", g.variable(s, anything), g.pick("", ".nil?", ".is_a?(Integer)", ".is_a?(Numeric)", " == 1", " != 2", " == :k", " == nil", ".equal?(1)", "&.frozen?"))
		}},
		option{when(depth > 0, 2), always, func() *node {
			return expression("(§ § §)", g.condition(s, depth-1), g.pick("&&", "||"), g.condition(s, depth-1))
		}},
		option{when(depth > 0, 1), always, func() *node { return expression("(!§)", g.condition(s, depth-1)) }},
	)
}

// occasionally holds on some turns of a loop, but not the first.
func (g *generator) occasionally(s scope) *node {
	if len(s.counters) == 0 {
		return g.condition(s, 0)
	}
	period := 3 + g.IntN(5)
	return expression("(§ % § == §)", g.pick(s.counters...), period, period-1)
}

func (g *generator) yield(s scope) *node {
	holes, values := list(1+g.IntN(2), func() *node { return g.leaf(s, integer) })
	return expression(g.pick("yield("+holes+")", "(block_given? ? yield("+holes+") : 0)"), values...)
}

// block is a literal block that returns an Integer. It starts at its opening brace.
func (g *generator) block(s scope, parameters string) *node {
	list := g.statements(s, when(s.depth > 0, g.IntN(3))).children
	last := statement("§", g.value(s, integer, when(s.depth >= 0, 2)))
	return fill(fragmentKind, "{ |§|§\n}", []any{parameters, body(append(list, last)...)})
}

func (g *generator) call(s scope, depth int) *node {
	m := g.methods[g.IntN(s.callable)]
	if m.cost > s.budget {
		m = g.methods[0]
	}
	count := m.required + g.IntN(m.optional+1+when(m.rest, 2))
	if g.enabled[exceptions] && g.oneIn(40) {
		count++
	}
	holes, arguments := list(count, func() *node { return g.value(s, integer, depth) })
	var template []string
	if count > 0 && g.enabled[argumentForms] && g.oneIn(4) {
		template = append(template, "*["+holes+"]")
	} else if count > 0 {
		template = append(template, holes)
	}
	if m.keywords {
		template = append(template, g.pick("k0: §", "k0: §, k1: 2", "k1: 9, k0: §", "**{ k0: § }"))
		arguments = append(arguments, g.value(s, integer, depth))
	}
	receiver := ""
	if g.enabled[objects] {
		receiver = g.pick("", "o.", "o.", "OBJECTS[n0 & 1].")
	}
	text := receiver + m.name + "(" + strings.Join(template, ", ") + ")"
	if g.oneIn(8) {
		text = receiver + "send(" + strings.Join(append([]string{":" + m.name}, template...), ", ") + ")"
	}
	if m.yields {
		x := g.fresh("x")
		text += " " + hole
		arguments = append(arguments, g.block(s.loop(2*m.cost).with(integer, x, x), x+g.pick("", "", ", _", ", *")))
	}
	return expression(text, arguments...)
}
