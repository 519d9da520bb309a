package opt

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// readers are the built-in methods that neither change, keep nor return a String that they are given.
var readers = map[ir.Kind][]string{
	ir.StringKind: strings.Fields(`+ << == <=> center chomp concat count delete delete_prefix delete_suffix end_with? eql? gsub include?
		index ljust rindex rjust split squeeze start_with? sub tr unpack unpack1`),
	ir.ArrayKind: {"join", "pack"},
}

// seenOnce is the Int of a NewString that only the next call sees, so that no one can have changed it.
const seenOnce = 1

// markLiterals finds those in a body as lifted, given the copies of its values.
func markLiterals(body *ir.Body, copies []*ir.Value) {
	uses := body.Func.Uses()
	body.Func.Each(func(v *ir.Value) {
		for _, arg := range v.Args {
			if v.Op == ir.Send && arg.Op == ir.NewString && uses[arg.ID] == 1 && arg.Block == v.Block {
				copies[arg.ID].Int = seenOnce
			}
		}
	})
}

// spendLiterals takes the marks off a call's operands, since it may have given one back as its result.
func spendLiterals(v *ir.Value) {
	for _, arg := range v.Args {
		if x := raw(arg); v.Op == ir.Send && x.Op == ir.NewString {
			x.Int = 0
		}
	}
}

// literalText returns the text of a String that is certain to hold what was written.
func (s *specialiser) literalText(x *ir.Value) (string, bool) {
	x = raw(x)
	text, ok := x.Aux.(string)
	return text, ok && (x.Op == ir.Literal || x.Op == ir.NewString && x.Int == seenOnce)
}

// shareLiterals returns the arguments, with one frozen String in the place of each that the target only reads.
func (s *specialiser) shareLiterals(t *target, args []*ir.Value) []*ir.Value {
	if !slices.Contains(readers[t.kind()], t.name) {
		return args
	}
	return ir.Map(args, func(x *ir.Value) *ir.Value {
		if text, ok := s.literalText(x); ok && x.Op == ir.NewString {
			shared := s.add(ir.Literal).With(text)
			shared.Hint = x.Hint
			return shared
		}
		return x
	})
}

var (
	isStringOrNil = &ir.Primitive{Function: "is_string_or_nil", Rep: ir.Bool}
	soleByte      = &ir.Primitive{Function: "sole_byte", Rep: ir.Int, Effect: ir.Reads}
)

// equalsLiteral compiles the comparison of a likely String with ASCII text, or returns nil. Single characters
// become Integers, so that a `case` over them can be a jump table.
func (s *specialiser) equalsLiteral(x, y *ir.Value, names []string) *ir.Value {
	other := x
	literal, ok := s.literalText(y)
	if !ok {
		other = y
		literal, ok = s.literalText(x)
	}
	ascii := !strings.ContainsFunc(literal, func(r rune) bool { return r >= utf8.RuneSelf })
	if !ok || !ascii || !s.TypeOf(other).Only(prove.String) || !s.intact(text, names...) || !s.intact(ir.NilKind, names...) ||
		other == y && !s.neverRedefined("to_str") {
		return nil
	}
	s.builtin(text, names...)
	s.builtin(ir.NilKind, names...)
	if other == y {
		s.builtin(ir.NilKind, "respond_to?", "respond_to_missing?")
	}
	if !hasKind(other, text) {
		s.add(ir.Check, s.primitive(isStringOrNil, other))
	}
	if len(literal) == 1 {
		return s.add(ir.IntEq, s.primitive(soleByte, other), s.f.Const(int64(literal[0])))
	}
	return s.add(ir.EqualsText, other).With(literal)
}

// textChain gives a comparison with a literal an arm for Strings, where the other side is not likely to be one.
func (fn *function) textChain(v *ir.Value) *chain {
	if v.Name != "==" && v.Name != "!=" && v.Name != "===" || len(v.Arguments()) != 1 || !v.Call().Plain() {
		return nil
	}
	for i, x := range v.Args[:2] {
		other := fn.TypeOf(v.Args[1-i])
		if _, literal := x.Aux.(string); literal && (x.Op == ir.NewString || x.Op == ir.Literal) && !other.Only(prove.String) && other.Bits&(prove.String|prove.Unknown) != 0 {
			class := []*world.Class{fn.Named("String")}
			return &chain{arms: []arm{{operands: [][]*world.Class{class, class}}}}
		}
	}
	return nil
}
