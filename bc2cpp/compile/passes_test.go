package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-mruby/rules_mruby/bc2cpp/rite/ritetest"
)

// hot is a program that calls f in a loop.
func hot(t *testing.T, source, call string) Input {
	return input(t, fmt.Sprintf("%s\n%s while rand < 2", source, call))
}

// finalIR returns the typed copy of the method f.
func finalIR(t *testing.T, in Input, disable ...string) string {
	var log strings.Builder
	in.Dump, in.Log, in.Disable = "f", &log, disable
	mustCompile(t, in)
	return log.String()[strings.LastIndex(log.String(), "after prune"):]
}

func count(pattern, ir string) int { return len(regexp.MustCompile(pattern).FindAllString(ir, -1)) }

const (
	mapped  = "def f(a) = a.map { |x| x + 1 }"
	ranged  = "def f(a) = (t = 0; (1..a).each { |x| t += x }; t)"
	counter = "class C; def initialize = reset; def reset = @n = 0; def f = @n += 1; end; c = C.new"
	anyCall = `Send|CallDirect|MakeBlock`
	tagTest = `UnboxInt v\d+ else`
	intPhi  = `:int = Phi`
)

func TestSwitches(t *testing.T) {
	cases := []struct {
		name, source, call, pattern string
		on, off                     int
	}{
		{"speculate", "def f(a) = a + 1", "f(1)", "IntAdd", 1, 0},
		{"fuse", "def f(a) = a.map.with_index { |x, i| x + i }", "f([1])", "Send with_index", 0, 1},
		{"inline", sum, "f([1])", "MakeBlock", 0, 1},
		{"reuse", "def f(a) = a[0] + a[0]", "f([1])", "ArrayAt", 1, 2},
		{"hoist", "def f(a) = (i = 0; i += 1 while i < a; i)", "f(9)", `UnboxInt v0 else.*\n.*IntLt`, 0, 1},
		{"ranges", "def f(a) = (a & 7) * 3", "f(1)", "IntMul.*unchecked", 1, 0},
		{"scalar_objects", "class P; attr_reader :x; def initialize(x) = @x = x; end\ndef f(a) = P.new(a).x", "f(1)", "NewObject", 0, 1},
		{"class_chains", "class A; def g = 1; end; class B; def g = 2; end\ndef f(a) = a.g", "f(A.new) + f(B.new)", "Send g", 0, 1},
		{"block_core_direct", sum, "f([1])", "Send each", 0, 1},
		{"collect_direct", mapped, "f([1])", "CallDirect <map>", 0, 1},
		{"collect_yield_hoist", "def f(a) = (i = 0; yield i while (i += 1) < a)", "f(9) { 1 }", `(?s)Yielder.*Phi.*YieldThrough`, 1, 0},
		{"range_collect_direct", ranged, "f(9)", "CallDirect <each>", 0, 1},
		{"range_map_inline", "def f(a) = [a].map { |y| (0..7).map { |x| x + y } }", "f(9)", "CallDirect <map>", 0, 1},
		{"stack_blocks", "def f(a) = a.sort { |x, y| x <=> y }", "f([1])", "Promote", 0, 1},
		{"numeric_operand_proof", "def f(a) = (a > 0 ? 1 : 2) + 1", "f(1)", tagTest, 1, 2},
		{"numeric_ivar_proof", counter, "c.f", tagTest, 0, 1},
		{"numeric_const_proof", "N = [2].size\nM = 3\ndef f = N * M", "f", tagTest, 0, 2},
		{"numeric_jmpuw", "def f(a) = (n = 1; while a > 0; a -= 1; n = 2; break if a == 5; n = 3; end; n + 1)", "f(9)", `[^t] = Phi`, 0, 1},
		{"promote", "def f(a) = (i = 0; (a[i] = a[i - 1]; p i if i == 5) while (i += 1) < a.size)", "f([1])", "PutInPlace", 1, 0},
		{"send_menus", "class C; def a = 1; def b = 2; def f(m) = send(m); end; c = C.new", "c.f(:a) + c.f(:b)", `Same v\d+ :[ab]`, 2, 0},
		{"wide_integers", "def f(a) = a * 0x9e3779b97f4a7c15 & 0xffffffffffffffff", "f(1)", "Send|IntegerOp", 0, 2},
		{"neq_op_eq", "def f(a) = a != 1", "f(1)", "Send !=", 0, 1},
		{"poly_integer_tag", "def f(a) = a < 1", "f(unknown)", "IntLt", 1, 0},
	}
	var covered []string
	for _, c := range cases {
		in := hot(t, c.source, c.call)
		on, off := finalIR(t, in), finalIR(t, in, c.name)
		if count(c.pattern, on) != c.on || count(c.pattern, off) != c.off {
			t.Errorf("%s: want %q %d times in\n%s\nand %d times in\n%s", c.name, c.pattern, c.on, on, c.off, off)
		}
		covered = append(covered, c.name)
	}
	if slices.Sort(covered); !slices.Equal(covered, Switches()) {
		t.Errorf("cases for %v, but the switches are %v", covered, Switches())
	}
}

func TestWithdrawals(t *testing.T) {
	for _, loop := range []struct{ class, method, source, call string }{
		{"Array", "each", sum, "f([1])"},
		{"Array", "map", mapped, "f([1])"},
		{"Range", "each", ranged, "f(9)"},
		{"Range", "map", "def f(a) = (1..a).map { |x| x }", "f(9)"},
	} {
		if ir := finalIR(t, hot(t, loop.source, loop.call)); count(anyCall, ir) > 0 || count(intPhi, ir) == 0 {
			t.Errorf("%s#%s is not a loop in\n%s", loop.class, loop.method, ir)
		}
		for _, change := range []string{
			"class %s; def %s = 0; end",
			"%s.prepend M\nmodule M; def %s = 0; end",
			"class %s; define_method(:%s) { 0 }; end",
		} {
			change = "module M; end\n" + fmt.Sprintf(change, loop.class, loop.method)
			if ir := finalIR(t, hot(t, change+"\n"+loop.source, loop.call)); count("IntLt|IntLe", ir) > 0 {
				t.Errorf("a loop despite %q in\n%s", change, ir)
			}
		}
	}
	if ir := finalIR(t, hot(t, "class Sub < Array; def each = 0; end\n"+sum, "f(Sub.new)")); count("ArrayLen", ir) > 0 {
		t.Errorf("Array's loop for a subclass in\n%s", ir)
	}
}

func TestInlinedLoopFollowsCoreSource(t *testing.T) {
	in := hot(t, sum, "f([1])")
	before := finalIR(t, in)
	in.Core = []Source{{"core", ritetest.Compile(t, strings.ReplaceAll(core, "i += 1", "i += 17"))}}
	if after, step := finalIR(t, in), `IntAdd v\d+ 17`; count(step, before) != 0 || count(step, after) != 1 {
		t.Errorf("want the new step only in the second of\n%s\n%s", before, after)
	}
}

func TestWhatDisappears(t *testing.T) {
	for _, c := range []struct{ source, call, pattern string }{
		{"def f(a) = (1..a).each { |x| break x if x == 5 }", "f(9)", anyCall},
		{"def f(a) = Array.new(a) { |i| i + 1 }", "f(9)", anyCall},
		{"def f(a) = a.map(&:succ)", "f([1])", anyCall},
		{"def g(a) = [a, a + 1]\ndef f(a) = (x, y = g(a); x * y)", "f(1)", "NewArray"},
		{"class C; def a = 1; def b = 2; def f(m) = send(m); end; c = C.new", "c.f(:a) + c.f(:b)", "Send"},
		{"T = [1, 2]\nclass C; def initialize = (@a, @b = T); def f = @a + @b; end; c = C.new", "c.f", tagTest},
		{"class C; def initialize(t) = @n = t[0]; def f = @n + 1; end; c = C.new([1].map { |x| x })", "c.f", tagTest},
		{"class C; %i[a b].each { |name| attr_reader name }; end\ndef f(c) = c.a\nc = C.new", "f(c)", "Send"},
		{"def f(a) = case a; when Integer then a + 1; when Array then a.size; else 0; end", "[1, [2], 'a', :b, 2.5].each { |x| f(x) }", "Send"},
		{"def twice(x) = x + x\ndef f(a) = twice(a) + 1", "twice(0.5) + f(1)", "Float"},
		{"def g(a, b) = a + b\ndef f(a) = g(*a)", "f([1, 2])", "CallDirect|Intrinsic"},
		{"def f(a) = a * 0xcc9e2d51 & 0xffffffff", "f(1)", "IntMul"},
		{"class C; def initialize(n) = @n = n; def f = @n + 1; end; c = C.new(1)", "c.f", tagTest},
		{"def f(a) = (n = 0; while n < a; begin; n += 1; break if n == 5; ensure; a -= 1; end; end; n + 1)", "f(9)", "Send"},
	} {
		if ir := finalIR(t, hot(t, c.source, c.call)); count(c.pattern, ir) > 0 {
			t.Errorf("%s: %s in\n%s", c.source, c.pattern, ir)
		}
	}
}

func TestNoPromiseForWhatMayBeNil(t *testing.T) {
	for _, assignment := range []string{"@n = 0 if rand < 1", "@n = [1].pop; @n || exit", "@n = [1].pop; @n = nil if rand > 1", "@n = rand < 1 ? 1 : nil"} {
		if ir := finalIR(t, hot(t, "class C; def initialize = ("+assignment+"); def f = @n + 1; end; c = C.new", "c.f")); count(tagTest, ir) != 1 {
			t.Errorf("%s: no tag test in\n%s", assignment, ir)
		}
	}
}
