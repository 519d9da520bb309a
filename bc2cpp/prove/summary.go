package prove

import (
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// native is a call of a built-in method, as its summary sees it.
type native struct {
	*Analysis
	*call
	self Type
}

// summary gives a built-in method's result, and accounts for what it stores and yields.
type summary func(native) Type

// summaries are keyed by "Class#method", "Class.method", or "#method" for every class that has no row of its own.
// Those of Enumerable serve every collection.
var summaries = map[string]summary{}

func describe(prefix, names string, s summary) {
	for _, name := range strings.Fields(names) {
		summaries[prefix+name] = s
	}
}

func gives(bits Bits) summary { return func(native) Type { return Type{Bits: bits} } }

func givesArrayOf(bits Bits) summary {
	return func(n native) Type {
		n.yields(Type{Bits: bits})
		return n.array(Type{Bits: bits})
	}
}

// maybe is for a method that gives nil when it finds nothing.
func maybe(s summary) summary { return func(n native) Type { return s(n).orNothing() } }

func givesSelf(n native) Type { return n.self }

func (n native) argument(i int) Type { return n.arg(n.call, i) }
func (n native) element() Type       { return n.elements(n.self) }
func (n native) array(t Type) Type   { return n.arrayOf(n.site, n.name, t) }
func (n native) hasBlock() bool      { return !n.block.without(Nil).empty() }

func (n native) nested(t Type) Type { return n.arrayOf(n.site, n.name+" inner", t) }

func (n native) pair(first, second Type) Type {
	return n.tuple(n.made(n.site, "Array", n.name+" pair"), first, second)
}

func (n native) hashOf(key, value Type) Type {
	return n.putPairs(n.of(n.made(n.site, "Hash", n.name)), []Type{key, value})
}

func (n native) enumerator(element Type) Type { return n.holding("Enumerator", element) }

// yields calls the block, which C code is taken to do many times.
func (n native) yields(args ...Type) Type {
	for _, o := range n.block.members() {
		if o.block != nil {
			n.heat(o.block)
		}
	}
	return n.yield(&call{site: n.site, args: args, block: Type{Bits: Nil}, depth: n.depth}, n.block)
}

// sends calls a method on the summary's behalf.
func (n native) sends(receiver Type, name string, args ...Type) Type {
	return n.send(&call{site: n.site, name: name, args: args, block: Type{Bits: Nil}, depth: n.depth + 1}, receiver)
}

// yieldedBy is what an object's own `each` yields.
func (n native) yieldedBy(collection Type) Type {
	collector := n.made(n.site, "Proc", "collector")
	n.send(&call{site: n.site, name: "each", block: n.of(collector), depth: n.depth + 1}, collection)
	return n.read(collector.element())
}

// constantArgument returns an argument that is a known Integer.
func (n native) constantArgument(i int) (int64, bool) {
	if n.site.Op != ir.Send || n.site.Name != n.name || i >= len(n.site.Arguments()) {
		return 0, false
	}
	if value := n.Evaluate(n.site.Arguments()[i], n.consult); value != nil {
		return value.Int64(), value.IsInt64()
	}
	return 0, false
}

// yieldsAnything accounts for a block that the summary knows nothing about.
func (n native) yieldsAnything() {
	yielded := n.element()
	if yielded.empty() {
		yielded = unknown
	}
	n.yields(yielded, unknown, unknown)
}

func (a *Analysis) isEnumerator(class *world.Class) bool {
	return class.Builtin && (class == a.Named("Enumerator") || class.Super == a.Named("Enumerator"))
}

// isCollection reports whether the analysis follows the elements of the class's instances.
func (a *Analysis) isCollection(class *world.Class) bool {
	kind := class.Kind
	return class.Builtin && (kind == ir.ArrayKind || kind == ir.HashKind || kind == ir.RangeKind || class == a.Named("Set") || a.isEnumerator(class))
}

// summaryOf returns the summary for a built-in method that is called on a class by a name, or nil.
func (a *Analysis) summaryOf(class *world.Class, method *world.Method, name string) summary {
	mark := "#"
	if method.Owner.Attached != nil {
		mark = "."
	}
	keys := []string{method.Owner.Name + mark + name}
	if class.Builtin {
		keys = append(keys, class.Name+mark+name)
	}
	if a.isCollection(class) {
		keys = append(keys, "Enumerable#"+name)
	}
	for _, key := range append(keys, "#"+name) {
		if s := summaries[key]; s != nil {
			return s
		} else if s := results[key]; s != nil && method.Kind != world.Ruby {
			return s
		}
	}
	if strings.HasSuffix(name, "?") && method.Kind != world.Ruby {
		return results["#=="]
	}
	return nil
}

// summarise accounts for a call of a built-in method, unless it is better to analyse its Ruby.
func (a *Analysis) summarise(c *call, self Type, method *world.Method) (Type, bool) {
	n := native{a, c, self}
	class := method.Owner
	if classes := a.Classes(self); len(classes) == 1 {
		class = classes[0]
	}
	// Without its block, an iterator only makes an Enumerator.
	analysed := method.Kind == world.Ruby && (n.hasBlock() || !method.Body.UsesBlock) && !a.isEnumerator(class) && (method.Name != "initialize" || class.Kind == ir.ArrayKind)
	if !method.Builtin || analysed {
		return Type{}, false
	}
	if method.Owner.Name == "Enumerable" && class != method.Owner && !a.isCollection(class) {
		n.self = n.array(n.yieldedBy(self))
	}
	if s := a.summaryOf(class, method, c.name); s != nil {
		return s(n), true
	} else if method.Kind == world.Ruby {
		return Type{}, false
	}
	return a.byName(c, self), true
}

// byName guesses what an unknown method gives, from the conventions that Ruby's names follow.
func (a *Analysis) byName(c *call, self Type) Type {
	n := native{a, c, self}
	n.yieldsAnything()
	switch c.name {
	case "to_s", "inspect", "to_str", "join", "name", "message", "pack", "chr":
		return Type{Bits: String}
	case "to_i", "to_int", "size", "length", "count", "hash", "ord", "bytesize", "<=>", "object_id", "arity":
		return Type{Bits: Int}
	case "to_f":
		return Type{Bits: Float}
	case "to_sym":
		return Type{Bits: AnySymbol}
	case "==", "!=", "===", "!", "<", "<=", ">", ">=":
		return Type{Bits: Bool}
	case "&", "|", "^", ">>", "+", "-", "*", "/", "%":
		if n.argument(0).Bits&Float != 0 {
			return Type{Bits: Float}
		} else if n.argument(0).Only(Int) && strings.ContainsAny(c.name, "&|^>") {
			return Type{Bits: Int}
		}
	}
	if strings.HasSuffix(c.name, "?") {
		return Type{Bits: Bool}
	}
	return unknown
}

func init() {
	describeObjects()
	describeNumbers()
	describeStrings()
	describeCollections()
	describeSets()
	describeRecords()
	describeEnumerators()
	describeRebinding()
	listResults()
}

func describeObjects() {
	describe("#", "dup clone freeze itself", givesSelf)
	describe("#", "raise fail exit abort throw exit!", gives(0))
	describe("#", "puts print printf warn display", gives(Nil))
	describe("#", "format sprintf String", gives(String))
	describe("#", "Integer", gives(Int))
	describe("#", "Float", gives(Float))
	describe("#", "p pp", func(n native) Type { return n.argument(0) })
	describe("#", "lambda proc", func(n native) Type { return n.block })
	describe("Proc.", "new", func(n native) Type { return n.block })
	describe("#", "tap", func(n native) Type { n.yields(n.self); return n.self })
	describe("#", "then yield_self", func(n native) Type { return n.yields(n.self) })
	describe("#", "Array", func(n native) Type { return n.array(n.splatted(n.argument(0), -1)) })
	describe("#", "rand random_number", func(n native) Type {
		if len(n.args) == 0 {
			return Type{Bits: Float}
		}
		return Type{Bits: n.splatted(n.argument(0), -1).Bits}
	})
	describe("#", "is_a? kind_of?", func(n native) Type { return n.isA(n.self, n.argument(0)) })
	describe("Comparable#", "clamp", func(n native) Type { return n.join(n.self, n.splatted(n.argsFrom(n.call, 0), -1)) })
	describe("Module#", "===", func(n native) Type { return n.isA(n.argument(0), n.self) })
	describe("#", "class", func(n native) Type {
		return n.join(ir.Map(n.Classes(n.self), func(class *world.Class) Type { return n.literal(class) })...)
	})
	describe("#", "send __send__ public_send", func(n native) Type {
		names := n.argument(0)
		result := n.gather(names, func(name *object) Type { return n.send(n.shifted(name.name), n.self) })
		// Which name reaches which site is not followed, so most of these results never come back here.
		const manyNames = 8
		if len(names.members()) >= manyNames {
			result = Type{Bits: result.Bits&(Int|Float) | Unknown}
		}
		if names.Bits&(AnySymbol|String) != 0 {
			result.Bits |= Unknown
		}
		return result
	})
	describe("#", "method", func(n native) Type {
		return n.gather(n.argument(0), func(name *object) Type {
			method := n.made(n.site, "Method", name.name)
			n.grow(method.element(), n.self)
			return n.of(method)
		})
	})
	for _, class := range []string{"Proc#", "Method#"} {
		describe(class, "call [] === yield", func(n native) Type { return n.yield(n.call, n.self) })
		describe(class, "to_proc", givesSelf)
	}
	describe("Class#", "new allocate", func(n native) Type {
		if made := n.Opened(n.site); made != nil {
			return n.literal(made)
		}
		return n.gather(n.self, n.instantiate)
	})
	describe("Struct.", "new", summaries["Class#new"])
	describe("Data.", "define", summaries["Class#new"])
	describe("Array.", "new", summaries["Class#new"])
	describe("Hash.", "new", summaries["Class#new"])
	describe("Fiber.", "new", summaries["Class#new"])
	describe("Process.", "clock_gettime", func(n native) Type { return Type{Bits: []Bits{Float, Float, Int}[min(len(n.args), 2)]} })
	for _, class := range []string{"IO.", "StringIO.", "Dir.", "Socket."} {
		describe(class, "open popen", func(n native) Type { return n.opened(n.gather(n.self, n.instantiate)) })
	}
	describe("#", "open", func(n native) Type { return n.opened(n.instanceOfNamed("File")) })

	// Which Fiber is running is not followed, so all of them share what they pass.
	exchange := func(out, in string) summary {
		return func(n native) Type {
			n.grow(global(out), n.argument(0))
			return n.join(n.read(global(in)), Type{Bits: Nil})
		}
	}
	describe("Fiber#", "resume", exchange("resumed", "yielded"))
	describe("Fiber.", "yield", exchange("yielded", "resumed"))
}

// opened is the result of a method that lends a stream to its block, or returns it if there is none.
func (n native) opened(stream Type) Type {
	if n.hasBlock() {
		return n.yields(stream)
	}
	return stream
}

func (n native) isA(t, class Type) Type {
	// A block's result comes a round later, and what both answers would lead to could not be taken back.
	if t.empty() && slices.ContainsFunc(n.site.Args, func(x *ir.Value) bool { return x.Op == ir.Yield }) {
		return Type{}
	}
	if t.Bits&Unknown != 0 || t.empty() || len(class.members()) != 1 {
		return Type{Bits: Bool}
	}
	return n.join(ir.Map(n.Classes(t), func(actual *world.Class) Type {
		return n.literal(slices.Contains(actual.Ancestors(), class.members()[0].class.Attached))
	})...)
}

func (n native) instantiate(meta *object) Type {
	class := meta.class.Attached
	switch {
	case class == nil:
		return unknown
	case class.Kind == ir.ArrayKind && n.hasBlock():
		made, initialize := n.array(n.values(n.argument(0))), *n.call
		initialize.name = "initialize"
		n.send(&initialize, made)
		return made
	case class.Kind == ir.ArrayKind:
		return n.array(n.join(n.argument(1), n.values(n.argument(0)), n.yields(Type{Bits: Int})))
	case class.Kind == ir.HashKind:
		hash := n.hashOf(Type{}, n.argument(0))
		n.put(hash, n.yields(hash, n.keys(hash)))
		return hash
	case class == n.Named("Fiber"):
		n.grow(global("yielded"), n.yields(n.read(global("resumed"))))
		return n.instanceOf(class)
	case class == n.Named("Enumerator"):
		yielder := n.of(n.made(n.site, "Enumerator::Yielder", ""))
		n.yields(yielder)
		return n.enumerator(n.values(yielder))
	case class == n.Named("Set"):
		return n.setFrom(n.argument(0))
	}
	made, initialize := n.instanceOf(class), *n.call
	if initialize.name = "initialize"; n.name == "new" {
		n.send(&initialize, made)
	}
	return made
}

func describeNumbers() {
	arithmetic := func(n native) Type {
		x, y := n.self.Bits, n.argument(0).Bits
		var result Bits
		if x&Float != 0 && !n.argument(0).empty() || y&Float != 0 {
			result |= Float
		}
		if x&(Int|Big) != 0 && y&(Int|Big) != 0 {
			result |= Int | n.magnitude()
		}
		if result == 0 && !n.argument(0).without(Nil).empty() {
			result = Unknown
		}
		return Type{Bits: result}
	}
	for _, class := range []string{"Integer#", "Float#"} {
		describe(class, "+ - * / % ** pow modulo remainder", arithmetic)
		describe(class, "-@ +@ abs magnitude", givesSelf)
		describe(class, "fdiv to_f", gives(Float))
		describe(class, "div", gives(Int))
		describe(class, "<=>", gives(Int))
		describe(class, "divmod", func(n native) Type { return n.pair(Type{Bits: Int}, arithmetic(n)) })
		describe(class, "step", func(n native) Type {
			return n.enumerator(Type{Bits: n.join(n.self, n.argsFrom(n.call, 0)).Bits & (Int | Float)})
		})
	}
	describe("Integer#", "& | ^ << >>", func(n native) Type {
		return Type{Bits: Int | n.magnitude()}
	})
	describe("Integer#", "~", func(n native) Type { return Type{Bits: n.self.Bits | n.self.Bits&Big*(Huge/Big)} })
	describe("Integer#", "succ pred next floor ceil round truncate to_i to_int ord numerator gcd lcm ceildiv", givesSelf)
	describe("Integer#", "[] bit_length", gives(Int))
	describe("Integer#", "digits", givesArrayOf(Int))
	describe("Integer#", "times upto downto", func(n native) Type { return n.enumerator(Type{Bits: Int}) })
	describe("Integer#", "gcdlcm", func(n native) Type { return n.pair(n.self, n.self) })
	describe("Integer.", "sqrt", gives(Int))
	for _, class := range []string{"Rational", "Complex"} {
		describe(class+"#", "+ - * / % ** pow quo modulo", func(n native) Type {
			if class == "Rational" && n.argument(0).Only(Float) {
				return Type{Bits: Float}
			}
			return n.self
		})
	}
	describe("Time#", "-", func(n native) Type {
		if n.argument(0).Only(Int | Float) {
			return n.self
		}
		return Type{Bits: Float}
	})
	describe("Float#", "floor ceil round truncate", func(n native) Type { return Type{Bits: []Bits{Int, Float}[min(len(n.args), 1)]} })
	for _, class := range []string{"Math.", "Math#"} {
		describe(class, `sqrt cbrt sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp expm1 log log1p log2 log10
			hypot erf erfc gamma ldexp`, gives(Float))
		describe(class, "frexp lgamma", func(n native) Type { return n.pair(Type{Bits: Float}, Type{Bits: Int}) })
	}
}
