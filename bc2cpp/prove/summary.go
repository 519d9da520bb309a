package prove

import (
	"math"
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

// summaries are keyed by "Class#method" or "Class.method". Those of Enumerable serve every collection.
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

func (n native) enumerator(element Type) Type {
	made := n.made(n.site, "Enumerator", n.name)
	n.grow(made.element(), element)
	return n.of(made)
}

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

// constantArgument returns an argument that is written as an Integer.
func (n native) constantArgument(i int) (int64, bool) {
	if n.site.Op != ir.Send || n.site.Name != n.name || i >= len(n.site.Arguments()) {
		return 0, false
	}
	if arg := n.site.Arguments()[i]; arg.Op == ir.GetConst {
		n.consult(arg.Name)
		if constant := n.Constant(n.running.in.body, arg.Name); constant != nil {
			value, ok := constant.Value.(int64)
			return value, ok
		}
	}
	return n.site.Arguments()[i].IntConst()
}

// summarise accounts for a call of a built-in method, unless it is better to analyse its Ruby.
func (a *Analysis) summarise(c *call, self Type, method *world.Method) (Type, bool) {
	n := native{a, c, self}
	class := a.Classes(self)
	enumerator := len(class) == 1 && class[0] == a.Named("Enumerator")
	if !method.Builtin || method.Kind == world.Ruby && n.hasBlock() && !enumerator && method.Name != "initialize" {
		return Type{}, false
	}
	mark := "#"
	if method.Owner.Attached != nil {
		mark = "."
	}
	keys := []string{method.Owner.Name + mark + c.name}
	if len(class) == 1 && class[0].Builtin {
		keys = append(keys, class[0].Name+mark+c.name)
		if kind := class[0].Kind; enumerator || kind == ir.ArrayKind || kind == ir.HashKind || kind == ir.RangeKind {
			keys = append(keys, "Enumerable#"+c.name)
		}
	}
	if method.Owner.Name == "Enumerable" && len(class) == 1 && !class[0].Builtin {
		n.self = n.array(n.yieldedBy(self))
	}
	for _, key := range append(keys, "#"+c.name) {
		if s := summaries[key]; s != nil {
			return s(n), true
		}
	}
	if method.Kind == world.Ruby {
		return Type{}, false
	}
	return a.byName(c, self), true
}

// byName guesses what an unknown method gives, from the conventions that Ruby's names follow.
func (a *Analysis) byName(c *call, self Type) Type {
	n := native{a, c, self}
	yielded := a.elements(self)
	if yielded.empty() {
		yielded = unknown
	}
	n.yields(yielded, unknown, unknown)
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
}

func describeObjects() {
	describe("#", "dup clone freeze itself", givesSelf)
	describe("#", "raise fail exit abort throw exit!", gives(0))
	describe("#", "puts print warn srand", gives(Nil))
	describe("#", "format sprintf String gets", gives(String))
	describe("#", "Integer", gives(Int))
	describe("#", "Float", gives(Float))
	describe("#", "p pp", func(n native) Type { return n.argument(0) })
	describe("#", "lambda proc", func(n native) Type { return n.block })
	describe("Proc.", "new", func(n native) Type { return n.block })
	describe("#", "tap", func(n native) Type { n.yields(n.self); return n.self })
	describe("#", "then yield_self", func(n native) Type { return n.yields(n.self) })
	describe("#", "Array", func(n native) Type { return n.array(n.splatted(n.argument(0), -1)) })
	describe("#", "rand", func(n native) Type {
		if len(n.args) == 0 {
			return Type{Bits: Float}
		}
		return Type{Bits: n.splatted(n.argument(0), -1).Bits}
	})
	describe("#", "is_a? kind_of?", func(n native) Type { return n.isA(n.self, n.argument(0)) })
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
	describe("File.", "read binread join basename dirname extname expand_path", gives(String))
	describe("IO.", "read binread", gives(String))
	describe("IO.", "readlines foreach", givesArrayOf(String))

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

func (n native) isA(t, class Type) Type {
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
		n.yields(unknown)
		return n.enumerator(unknown)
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
			result |= Int | n.overflows(x&Big != 0, y&Big != 0)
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
		describe(class, "divmod", func(n native) Type { return n.pair(Type{Bits: Int}, arithmetic(n)) })
		describe(class, "clamp", func(n native) Type { return n.join(n.self, n.splatted(n.argsFrom(n.call, 0), -1)) })
		describe(class, "step", func(n native) Type {
			return n.enumerator(Type{Bits: n.join(n.self, n.argsFrom(n.call, 0)).Bits & (Int | Float)})
		})
	}
	describe("Integer#", "& | ^ << >>", func(n native) Type {
		return Type{Bits: Int | n.overflows(n.self.Bits&Big != 0, n.argument(0).Bits&Big != 0)}
	})
	describe("Integer#", "~ succ pred next floor ceil round truncate to_i gcd lcm", givesSelf)
	describe("Integer#", "[] bit_length", gives(Int))
	describe("Integer#", "digits", givesArrayOf(Int))
	describe("Integer#", "times upto downto", func(n native) Type { return n.enumerator(Type{Bits: Int}) })
	describe("Integer.", "sqrt", gives(Int))
	describe("Float#", "floor ceil round truncate", func(n native) Type { return Type{Bits: []Bits{Int, Float}[min(len(n.args), 1)]} })
	for _, class := range []string{"Math.", "Math#"} {
		describe(class, "sqrt cbrt sin cos tan asin acos atan atan2 sinh cosh tanh exp log log2 log10 hypot", gives(Float))
	}
}

// overflows says whether an Integer operator can be expected to give a bigint.
func (n native) overflows(bigReceiver, bigArgument bool) Bits {
	operand, constant := n.constantArgument(0)
	big := bigReceiver || bigArgument
	switch n.name {
	case "%":
		big = bigArgument
	case "&":
		big = bigReceiver && bigArgument
	case ">>":
		big = bigReceiver && (!constant || operand < 2)
	case "<<":
		big = big || constant && operand >= 60
	case "*":
		big = big || constant && operand > math.MaxInt64>>8
	case "**", "pow":
		big = len(n.args) == 1 && (big || constant && operand > 60)
	}
	if big {
		return Big
	}
	return 0
}

func describeStrings() {
	describe("String#", `+ * % << [] slice slice! byteslice concat prepend insert replace reverse upcase downcase capitalize swapcase
		strip lstrip rstrip chomp chop center ljust rjust tr delete squeeze succ next b force_encoding encode -@ +@ clear
		delete_prefix delete_suffix`, gives(String))
	describe("String#", "sub gsub sub! gsub!", func(n native) Type {
		n.yields(Type{Bits: String})
		return Type{Bits: String}
	})
	describe("String#", "getbyte setbyte index rindex sum hex oct =~", gives(Int))
	describe("String#", "bytes codepoints each_byte each_codepoint", givesArrayOf(Int))
	describe("String#", "chars lines split each_char each_line partition rpartition", givesArrayOf(String))
	describe("String#", "unpack", givesArrayOf(Int|Unknown))
	describe("String#", "unpack1", gives(Int|Unknown))
	describe("String#", "scan", func(n native) Type {
		match := n.join(Type{Bits: String}, n.nested(Type{Bits: String}))
		n.yields(match)
		return n.array(match)
	})
	match := func(n native) Type { return n.instanceOfNamed("MatchData") }
	describe("String#", "match", match)
	describe("Regexp#", "match", match)
	describe("MatchData#", "[] __group __pre_match __post_match __last_group pre_match post_match", gives(String))
	describe("MatchData#", "captures to_a", givesArrayOf(String))
}
