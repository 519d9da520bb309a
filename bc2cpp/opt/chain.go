package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// A chain gives a call with a few possible targets an arm for each. Every arm holds the whole call and guards
// what it expects, so the tests that pick one bear on speed alone.
type chain struct {
	arms   []arm
	closed bool // nothing is expected to miss all the arms
}

type arm struct {
	operands [][]*world.Class // what the receiver, and maybe the argument, are; nil where there is no test
	target   *target
}

const maxArms = 4

// chainFor returns the chain for a call, or nil.
func (fn *function) chainFor(v *ir.Value) *chain {
	if fn.off(classChains) || v.Call().Breaks {
		return nil
	}
	if _, operator := operators[v.Name]; (operator || v.Name == "!=") && len(v.Arguments()) == 1 && v.Call().Plain() {
		if numeric := fn.numericChain(v, v.Args[0], v.Args[1]); numeric != nil {
			return numeric
		}
	}
	if c := fn.textChain(v); c != nil {
		return c
	}
	receiver := fn.TypeOf(v.Args[0])
	if slices.Contains(universalNames, v.Name) || v.Name == "[]" && fn.MayBeInt(receiver) || fn.predict(v) != nil ||
		len(v.Arguments()) == 1 && fn.IsIntegerOperation(v, receiver, fn.TypeOf(v.Args[1])) {
		return nil
	}
	var groups [][]*world.Class
	for _, class := range fn.Receivers(receiver, v.Name) {
		at := slices.IndexFunc(groups, func(group []*world.Class) bool {
			return class.Kind == ir.AnyKind && group[0].Kind == ir.AnyKind && fn.alike(group[0], class, v.Name)
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], class)
	}
	c := &chain{closed: receiver.Bits&(prove.Unknown|prove.Big) == 0}
	for _, group := range groups {
		if t := fn.targetIn(group, v); t != nil && fn.gainsFromArm(v, t) {
			c.arms = append(c.arms, arm{[][]*world.Class{group}, t})
		} else {
			c.closed = false
		}
	}
	if len(c.arms) == 0 || len(groups) > maxArms {
		return nil
	}
	// A tag is the cheapest test, and the program's own classes are all told apart at once.
	rank := func(a arm) int { return map[ir.Kind]int{ir.IntegerKind: -1, ir.AnyKind: 1}[a.target.kind()] }
	slices.SortStableFunc(c.arms, func(a, b arm) int { return rank(a) - rank(b) })
	return c
}

func (fn *function) gainsFromArm(v *ir.Value, t *target) bool {
	if t.kind() == ir.IntegerKind && fn.off(integerTagFirst) {
		return false
	}
	switch t.method.Kind {
	case world.Ruby:
		return t.method.Body.Direct() && binds(v, t.method.Body)
	case world.Native:
		return hasIntrinsic(t, len(v.Arguments()))
	default:
		_, ok := fn.commonSlot(t.classes, t.method.Ivar)
		return ok
	}
}

// numericChain splits an operator whose operands may be numbers, where no one pair of classes is likely.
func (fn *function) numericChain(v, x, y *ir.Value) *chain {
	const numbers = prove.Int | prove.Float
	left, right := fn.TypeOf(x), fn.TypeOf(y)
	operator := operators[v.Name]
	onFloats := operator.onFloats != ir.Invalid || v.Name == "!="
	switch {
	case left.Only(prove.Int) && right.Only(prove.Int), fn.IsIntegerOperation(v, left, right), fn.isWide(v, x, y),
		left.Only(numbers) && right.Only(prove.Float), left.Only(prove.Float) && right.Only(numbers),
		fn.TypeOf(v).Bits&prove.Big != 0, (v.Name == "==" || v.Name == "!=") && fn.hasIdentity(x) && fn.hasIdentity(y):
		return nil
	}
	// An operand of which nothing is known is taken to be like the other.
	kinds := func(t, other prove.Type) (classes []*world.Class) {
		bits := t.Bits & numbers
		if len(fn.Classes(t)) == 0 {
			if bits = other.Bits & numbers; len(fn.Classes(other)) == 0 && v.Name != "<<" && operator.onInts != ir.IntEq && v.Name != "!=" {
				bits = prove.Int
			}
		}
		if bits&prove.Int != 0 && !fn.off(integerTagFirst) {
			classes = append(classes, fn.Named("Integer"))
		}
		if bits&prove.Float != 0 && onFloats {
			classes = append(classes, fn.Named("Float"))
		}
		return classes
	}
	if v.Name == "<<" && left.Bits&prove.Int == 0 {
		return nil
	}
	c := &chain{closed: onFloats && (left.Bits|right.Bits)&^numbers == 0 && left.Only(numbers) && right.Only(numbers) && !fn.off(integerTagFirst)}
	for _, first := range kinds(left, right) {
		for _, second := range kinds(right, left) {
			c.arms = append(c.arms, arm{operands: [][]*world.Class{{first}, {second}}})
		}
	}
	if len(c.arms) == 0 {
		return nil
	}
	return c
}

// branch replaces a call by its chain.
func (in *inliner) branch(v *ir.Value, c *chain) {
	b, j := cut(v)
	call := func(b *ir.Block, args []*ir.Value) *ir.Value {
		send := b.Add(ir.Send, v.Pos, args...).Named(v.Name).With(v.Aux)
		send.Hint = v.Hint
		j.from(b, send)
		return send
	}
	for i, a := range c.arms {
		taken, next, args := in.f.NewBlock(b), in.f.NewBlock(b), slices.Clone(v.Args)
		b.End(ir.If, b.Add(ir.Selects, v.Pos, slices.Clone(args[:len(a.operands)])...).At(i).With(c), taken, next)
		for at, classes := range a.operands {
			if args[at].Op != ir.Const {
				args[at] = taken.Add(ir.Narrow, v.Pos, args[at])
				args[at].Hint = in.Narrowed(v.Args[at], classes)
			}
			if classes[0].Kind == ir.IntegerKind && args[at].Op == ir.Narrow {
				args[at].Aux = foundFixnum{}
			}
			if at == 0 && a.target != nil && a.target.kind() == ir.AnyKind {
				args[at].Aux = a.target
			}
		}
		call(taken, args).At(armed)
		b = next
	}
	call(b, slices.Clone(v.Args)).At(fallback)
	b.Unlikely = c.closed
	v.ReplaceWith(j.result)
}

// foundFixnum is the Aux of a Narrow in an arm for Integers, whose test lets through no tagged word but a fixnum.
type foundFixnum struct{}

var isFixnum = &ir.Primitive{Function: "is_fixnum", Rep: ir.Bool}
var both = &ir.Primitive{Function: "both", Rep: ir.Bool}

// selects builds the test for an arm.
func (s *specialiser) selects(v *ir.Value) *ir.Value {
	switch aux := v.Aux.(type) {
	case *menu:
		return s.add(ir.Same, raw(v.Args[0]), s.f.Const(ir.Symbol(aux.items[v.Int].name)))
	case spreadsTo:
		return s.add(ir.IntEq, s.add(ir.ArrayLen, v.Args[0]), s.f.Const(v.Int))
	}
	c := v.Aux.(*chain)
	if t := c.arms[v.Int].target; t != nil && t.kind() == ir.AnyKind {
		first := slices.IndexFunc(c.arms, func(a arm) bool { return a.target.kind() == ir.AnyKind })
		if s.choices[c] == nil {
			s.choices[c] = &ir.Choice{Guards: ir.Map(c.arms[first:], func(a arm) *ir.Guard {
				guard := s.classGuard(a.target.classes)
				guard.Add(s.claimFor(a.target))
				return guard
			})}
		}
		return s.add(ir.IntEq, s.add(ir.Choose, raw(v.Args[0])).With(s.choices[c]), s.f.Const(v.Int-int64(first)))
	}
	tests := make([]*ir.Value, len(v.Args))
	for i, x := range v.Args {
		if kind := c.arms[v.Int].operands[i][0].Kind; kind == ir.IntegerKind && x.Rep == ir.Tagged && !holdsFixnum(raw(x)) {
			tests[i] = s.primitive(isFixnum, raw(x))
		} else {
			tests[i] = s.add(ir.IsKind, x).At(int(kind))
		}
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return s.primitive(both, tests...)
}

// narrow passes on what the test of an arm has shown. The Narrow stays for its Hint until the pass ends.
func (s *specialiser) narrow(v *ir.Value) {
	s.narrowed = append(s.narrowed, v)
	if t, ok := v.Aux.(*target); ok {
		x := raw(v)
		s.add(ir.CheckKind, x).At(int(ir.HeapKind)).Unchecked = true
		s.add(ir.CheckClass, x).With(s.classGuard(t.classes)).Unchecked = true
	}
}
