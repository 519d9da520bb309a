package main

import (
	"fmt"
	"slices"
	"strings"
)

const (
	sectionBudget = 400
	// marker is the operand for which a redefined core method answers differently. Loops never count that far,
	// so the library's own use of the method is not disturbed.
	marker = 7777
)

// A signature is shared by all the definitions of one method name.
type signature struct {
	name               string
	required, optional int
	rest               bool
	keywords           bool
	yields             bool
	cost               int
	defined            bool
}

func (m signature) positional() []string {
	return []string{"p0", "p1", "p2", "p3", "p4"}[:m.required+m.optional]
}

func (m signature) parameters() string {
	var list []string
	for i, name := range m.positional() {
		if i >= m.required {
			name += fmt.Sprint(" = ", i+3)
		}
		list = append(list, name)
	}
	if m.rest {
		list = append(list, "*rest")
	}
	if m.keywords {
		list = append(list, "k0:", "k1: k0")
	}
	return strings.Join(list, ", ")
}

func (g *generator) newScope(callable, budget, depth int) scope {
	return scope{callable: callable, budget: budget, depth: depth}.
		with(integer, "n0", "n1", "n0", "n1", "@n", "@m", "$n").with(float, "f0", "f0", "@f").with(anything, "v0", "@v")
}

// locals starts a method or a section.
func (g *generator) locals() []*node {
	local := func(name string, value *node) *node { return support(name, statement("§ = §", name, value)) }
	return []*node{
		local("n0", g.literal(integer)), local("n1", g.literal(integer)), local("f0", g.literal(float)), local("v0", g.literal(anything)),
		local("a", g.arrayLiteral()), local("h", expression("{ 0 => 1, 2 => 3, k: 4 }")), local("o", expression("OBJECTS[§]", g.IntN(3))),
	}
}

func (g *generator) instanceVariables() *node {
	list := []*node{statement("@n = §", g.literal(integer)), statement("@m = §", g.literal(integer)),
		statement("@f = §", g.literal(float)), statement("@list = §", g.arrayLiteral())}
	if g.oneIn(2) {
		list = append(list, statement("@v = §", g.literal(anything)))
	}
	g.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return body(list...)
}

// method defines the method at an index. An overriding one may call the definition that it hides.
func (g *generator) method(index int, receiver string, overriding bool) *node {
	m := g.methods[index]
	s := g.newScope(index, m.cost, min(index, 2)).with(integer, m.positional()...).with(integer, m.positional()...)
	s.canReturn, s.canYield, s.canDefine = true, m.yields, !m.defined
	g.methods[index].defined = true
	if m.keywords {
		s = s.with(integer, "k0", "k1")
	}
	list := g.locals()
	if m.rest {
		list = append(list, statement("n1 = rest[0] || rest.size"))
	}
	list = append(list, g.statements(s, g.IntN(index+2)).children...)
	if m.yields {
		list = append(list, statement("n0 = §", g.yield(s)))
	}
	if overriding {
		list = append(list, statement("n1 = super"))
	}
	list = append(list, statement("§", g.value(s, integer, 2)))
	if g.enabled[exceptions] && g.oneIn(4) {
		return withoutUnused(statement("def §§(§)§\nensure§\nend", receiver, m.name, m.parameters(), body(list...), g.statements(s.nested(1), 1)))
	}
	return withoutUnused(statement("def §§(§)§\nend", receiver, m.name, m.parameters(), body(list...)))
}

func (g *generator) class(header string, inherits bool) *node {
	list := []*node{statement("attr_accessor :n, :f, :v")}
	if !inherits || g.oneIn(2) {
		list = append(list, statement("def initialize§\nend", g.instanceVariables()))
	}
	for index, m := range g.methods {
		if g.oneIn(3) {
			list = append(list, support(m.name, g.method(index, "", inherits && g.oneIn(2))))
		} else if !inherits {
			list = append(list, support(m.name, statement("public :§", m.name)))
		}
	}
	if inherits {
		return statement("class §§\nend", header, body(list...))
	}
	// inspect is not a statement of its own, or shrinking could leave addresses in the output.
	return statement("class §\n  def inspect = [self.class, @n, @m, @f, @v, @list].inspect§\nend", header, body(list...))
}

const reporter = `def failed(error)
  puts error.class, "` + messagePrefix + `#{error.message.inspect}"
end`

const resumer = `def resume(fiber, value)
  outer, $in_fiber = $in_fiber, true
  fiber.alive? ? fiber.resume(value) : -1
ensure
  $in_fiber = outer
end`

const userNumber = `class Unit
  def +(other) = 11
  def -(other) = 12.5
  def <(other) = nil
  def ==(other) = other.equal?(1)
  def coerce(other) = [other, 3]
  def inspect = "unit"
  alias to_s inspect
end`

func (g *generator) definitions() []*node {
	for index, cost := range []int{1, 1, 6, 24} {
		m := signature{name: fmt.Sprint("m", index), required: g.IntN(3), yields: g.oneIn(3), cost: cost}
		if g.enabled[argumentForms] {
			m.optional, m.rest, m.keywords = g.IntN(3), g.oneIn(4), g.oneIn(2)
		}
		g.methods = append(g.methods, m)
	}
	list := []*node{
		statement(reporter), support("Oops", statement("class Oops < StandardError; end")),
		support("UNIT", statement(userNumber)), support("UNIT", statement("UNIT = Unit.new")),
		statement("$n = §", g.literal(integer)), statement("K0 = §", g.literal(integer)), statement("K1 = §", g.literal(integer)),
		support("TABLE", statement("TABLE = §", g.arrayLiteral())), support("resume", statement(resumer)),
		support("repeat", statement("def repeat(n) = (i = 0; last = yield(i) while (i += 1) < n; last)")),
		support("give", statement("def give(*values) = yield(*values)")),
		support("give_named", statement("def give_named(x, **options) = yield(x, **options)")),
		support("give_two", statement("def give_two(x, y) = yield(x, y)")),
		support("give_pair", statement("def give_pair(x, y) = yield([x, y])")),
		support("give_call", statement("def give_call(x, y, &block) = block.call(x, y)")),
	}
	list = slices.Concat(list, g.instanceVariables().children, shapes(), g.machineClasses(), g.idiomSupport(), g.kernelSupport())
	for index, m := range g.methods {
		list = append(list, support(m.name, g.method(index, "", false)))
	}
	return append(list, support("Base", g.class("Base", false)), support("Derived", g.class("Derived < Base", true)),
		support("Other", g.class("Other", false)), support("OBJECTS", statement("OBJECTS = [Base.new, Derived.new, Other.new]")))
}

// section is a piece of the main program: at top level, in a block, or in a method that is called twice.
func (g *generator) section(first bool) []*node {
	s := g.newScope(len(g.methods), sectionBudget, 4)
	form := g.IntN(4)
	s.canReturn, s.canDefine = form >= 2, true
	loop := g.loop
	if g.enabled[machines] {
		loop = g.drive
	}
	work := append(g.statements(s, g.IntN(2)).children, loop(s))
	work = append(work, g.statements(s, g.IntN(2)).children...)
	state := []*node{statement("p [n0, n1, f0, v0, @n, @m, @f, @v, $n, @list]"), support("h", statement("p h.to_a"))}
	for _, name := range []string{"a", "TABLE", "OBJECTS", "$kept", "GRID"} {
		state = append(state, support(name, statement("p §", name)))
	}
	guarded := func(n ...*node) *node { return statement("begin§\nrescue => error\n  failed(error)\nend", body(n...)) }
	if form < 3 {
		work = []*node{guarded(work...)}
	}
	list := g.locals()
	if !first && !g.oneIn(4) {
		// Otherwise a nil left by one section would stop all the later ones early.
		list = append(append(list, statement("$n = §", g.literal(integer))), g.instanceVariables().children...)
	}
	list = append(append(list, work...), state...)
	name := g.fresh("section")
	switch form {
	case 0:
		return list
	case 1:
		return []*node{statement("2.times do§\nend", body(list...))}
	default:
		return []*node{statement("def §§\nend", name, body(list...)), guarded(statement("p §", name)), guarded(statement("p §", name))}
	}
}

// change alters a method table or a constant, usually once, in the middle of a loop.
func (g *generator) change(s scope) *node {
	index := g.IntN(len(g.methods))
	owner := func() string {
		if g.enabled[objects] {
			return g.pick("Object", "Base", "Derived", "Other")
		}
		return "Object"
	}
	changed := g.choose(
		option{4, redefinition, func() *node {
			return statement("§.class_eval do§\nend", owner(), body(g.method(index, "", false)))
		}},
		option{2, redefinition, func() *node {
			return statement("§.send(:define_method, :§) { |*, **| § }", owner(), g.methods[index].name, g.literal(anything))
		}},
		option{2, redefinition, func() *node {
			name := g.pick("K0", "K1")
			return statement("§.const_set(:§, §)", owner(), name, g.value(s, integer, 1))
		}},
		option{when(g.enabled[collections], 1), redefinition, func() *node { return statement("Object.const_set(:TABLE, §)", g.arrayLiteral()) }},
		option{1, redefinition, func() *node { return g.method(index, "self.", g.oneIn(2)) }},
		option{when(g.enabled[objects], 4), redefinition, func() *node { return g.objectChange(index) }},
		option{when(g.enabled[temporaries], 5), redefinition, func() *node {
			return statement(g.pick("Point.class_eval { def x = @y }", "Point.class_eval { def x=(value); @y = value; end }", "Pair.class_eval { def y = 6 }",
				"def Point.new(*) = $kept", "Point.class_eval { def initialize(y, x = 1) = (@y = y; @x = x) }", "Object.class_eval { def twice(x) = x }", "$kept.freeze"))
		}},
		option{8, coreRedefinition, g.coreChange},
	)
	if len(s.counters) > 0 && g.oneIn(2) {
		return statement("if § == §§\nend", g.pick(s.counters...), 1+g.IntN(3), body(changed))
	}
	visits := g.fresh("$visits")
	return statement("if (§ = (§ || 0) + 1) == §§\nend", visits, visits, 1+g.IntN(4), body(changed))
}

func (g *generator) objectChange(index int) *node {
	switch g.IntN(5) {
	case 0:
		return g.method(index, "o.", g.oneIn(2))
	case 1:
		return statement("§(Module.new do§\nend)", g.pick("o.extend", "Base.prepend", "Derived.include"), body(g.method(index, "", true)))
	case 2:
		return statement("Derived.send(:§, :§)", g.pick("remove_method", "undef_method", "private"), g.methods[index].name)
	case 3:
		return statement("o.instance_variable_set(:§, §)", g.pick("@n", "@v", "@late"), g.literal(anything))
	default:
		return statement("def §.n = §", g.pick("o", "o", "self"), g.literal(integer))
	}
}

func (g *generator) coreChange() *node {
	old := g.fresh("old")
	redefine := func(class, name, definition string) *node {
		return statement("unless §.method_defined?(:§)\n  §.class_eval do\n    alias_method :§, :§\n    §\n  end\nend", class, old, class, old, name, definition)
	}
	binary := func(class, name, answer string) *node {
		return redefine(class, name, fmt.Sprintf("def %s(other) = %d.equal?(other) ? %s : %s(other)", name, marker, answer, old))
	}
	switch g.IntN(12 + when(g.enabled[idioms], 4)) {
	case 12:
		return redefine("Enumerator", "with_index", fmt.Sprintf("def with_index(first = 0, &block) = %s(first + 1, &block)", old))
	case 13:
		return statement("Enumerator.class_eval { def §(*) = [9] }", g.pick("map", "sum", "select"))
	case 14:
		return redefine("String", "[]", fmt.Sprintf(`def [](index, *more) = 1.equal?(index) ? "z" : %s(index, *more)`, old))
	case 15:
		return redefine("String", "==", fmt.Sprintf(`def ==(other) = eql?("b") || %s(other)`, old))
	case 8:
		return binary("Integer", g.pick("!=", "===", "<<", ">>", "[]", "div"), "1")
	case 9:
		return binary("Hash", "[]", "8")
	case 10:
		name := g.pick("first", "last", "min", "max", "pop")
		return redefine("Array", name, fmt.Sprintf("def %s = %d.equal?(at(0)) ? 4 : %s", name, marker, old))
	case 11:
		return redefine("Range", "each", fmt.Sprintf("def each(&block) = (self.end.equal?(5) ? 2..3 : self).%s(&block)", old))
	case 0, 1, 2:
		return binary("Integer", g.pick("+", "-", "*", "/", "%", "&", "|", "^"), g.pick("5", "2.5"))
	case 3:
		return binary(g.pick("Integer", "Float"), g.pick("<", ">", "<=", ">=", "=="), g.pick("true", "nil"))
	case 4:
		return binary("Float", g.pick("+", "-", "*", "/"), "0.25")
	case 5:
		name := g.pick("abs", "-@", "~", "to_f", "pred", "even?", "zero?", "nil?", "!")
		return redefine("Integer", name, fmt.Sprintf("def %s = equal?(%d) ? 9 : %s", name, marker, old))
	case 6:
		return redefine("Array", "[]", fmt.Sprintf("def [](index, *more) = %d.equal?(index) ? 6 : %s(index, *more)", marker, old))
	default:
		return redefine("Integer", "times", fmt.Sprintf("def times(&block) = (equal?(5) ? 2 : self).%s(&block)", old))
	}
}
