package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// A menu gives a `send` an arm for each method that its Symbol is expected to name, in which it is a plain call.
type menu struct{ items []menuItem }

type menuItem struct {
	name string
	argc int
}

// spreadsTo is the Aux of the Selects that tests how many elements a splat has. Its Int is that number.
type spreadsTo struct{}

// maxMenu is where the C++ compiler's time comes to outweigh the gain, since most arms of a long menu never run.
const maxMenu = 16

// menuFor returns the menu for a call of the built-in `send`, or nil.
func (in *inliner) menuFor(v *ir.Value, t *target, looping bool) *menu {
	call, args := v.Call(), v.Arguments()
	if !t.isSend() || in.off(sendMenus) || len(args) == 0 || call.KeywordHash || len(call.Keywords) > 0 || call.Breaks || passesLiteral(v) {
		return nil
	}
	names := in.TypeOf(args[0])
	if call.Splat {
		names = in.FirstOf(names)
	}
	m, symbols := &menu{}, in.Symbols(names)
	for _, name := range symbols {
		if slices.ContainsFunc(t.classes, func(class *world.Class) bool { return in.Lookup(class, name) == nil }) {
			continue
		}
		item := menuItem{name, len(args) - 1}
		body := in.Lookup(t.classes[0], name).Body
		if call.Splat && body != nil {
			item.argc = body.Signature.Required
		}
		plain := &ir.Value{Name: name, Pos: v.Pos, Args: make([]*ir.Value, item.argc+3), Aux: &ir.Call{Private: true}}
		plain.Args[item.argc+1] = v.BlockArgument()
		plain.Args[0], plain.Block = v.Args[0], v.Block
		named := in.targetIn(t.classes, plain)
		if named == nil || named.method.Builtin || !in.gainsFromArm(plain, named) {
			continue
		} else if body != nil && len(symbols) > 1 && !in.worthInlining(plain, body, looping, false) {
			return nil // The runtime's table finds a method as quickly as a menu does.
		}
		m.items = append(m.items, item)
	}
	if len(m.items) == 0 || len(m.items) > maxMenu {
		return nil
	}
	return m
}

// serve replaces a `send` by its menu.
func (in *inliner) serve(v *ir.Value, t *target, m *menu) {
	in.guarded(v, v.Args[0], t, func(b, _ *ir.Block, j *join) {
		args, splat, other := v.Arguments(), v.Call().Splat, in.f.NewBlock(b)
		name := args[0]
		if splat {
			name = b.Add(ir.Element, v.Pos, args[0])
		}
		for i, item := range m.items {
			taken, next, passed := in.f.NewBlock(b), in.f.NewBlock(b), args[1:]
			b.End(ir.If, b.Add(ir.Selects, v.Pos, name).At(i).With(m), taken, next)
			if splat {
				taken, passed = spread(taken, other, v, 1+item.argc)
				passed = passed[1:]
			}
			operands := slices.Concat(v.Args[:1], passed, []*ir.Value{v.BlockArgument(), in.f.Nil()})
			call := taken.Add(ir.Send, v.Pos, operands...).Named(item.name).With(&ir.Call{Private: true})
			call.Hint = v.Hint
			j.from(taken, call)
			b = next
		}
		b.End(ir.Goto, nil, other)
		call := other.Add(ir.Send, v.Pos, slices.Clone(v.Args)...).Named(v.Name).With(v.Aux)
		call.Hint, in.tried[call] = v.Hint, true
		j.from(other, call)
	})
}

// spread ends a block with the test that a call's splat has so many elements. It returns the block that runs if
// it has, and the elements.
func spread(b, otherwise *ir.Block, call *ir.Value, count int) (*ir.Block, []*ir.Value) {
	array, fits, misfits := call.Args[1], b.Func.NewBlock(b), b.Func.NewBlock(b)
	b.End(ir.If, b.Add(ir.Selects, call.Pos, array).At(count).With(spreadsTo{}), fits, misfits)
	misfits.End(ir.Goto, nil, otherwise)
	elements := make([]*ir.Value, count)
	for i := range elements {
		elements[i] = fits.Add(ir.Element, call.Pos, array).At(i)
	}
	return fits, elements
}

// expectedSplat returns how many elements a call's splat is likely to have, or -1.
func (in *inliner) expectedSplat(v *ir.Value, t *target) int {
	const most = 8
	call, count := v.Call(), -1
	if !call.Splat || call.KeywordHash || len(call.Keywords) > 0 || call.Breaks || t.isSend() {
		return count
	}
	if array := v.Args[1]; array.Op == ir.Splat && array.Args[0].Resolve().Op == ir.NewArray {
		count = len(array.Args[0].Resolve().Args)
	} else if t.method.Kind == world.Ruby && t.method.Body.Simple() {
		count = t.method.Body.Params()
	}
	if count > most {
		return -1
	}
	return count
}

// unsplat gives a call with a splat an arm that spells out the arguments.
func (in *inliner) unsplat(v *ir.Value, count int) {
	b, j := cut(v)
	other, shape := in.f.NewBlock(b), *v.Call()
	b, args := spread(b, other, v, count)
	shape.Splat = false
	plain := b.Add(ir.Send, v.Pos, slices.Concat(v.Args[:1], args, v.Args[2:])...).Named(v.Name).With(&shape)
	splatted := other.Add(ir.Send, v.Pos, slices.Clone(v.Args)...).Named(v.Name).With(v.Aux).At(fallback)
	plain.Hint, splatted.Hint = v.Hint, v.Hint
	j.from(b, plain)
	j.from(other, splatted)
	v.ReplaceWith(j.result)
}

func (t *target) isSend() bool {
	return t.method.Builtin && (t.name == "send" || t.name == "__send__") && t.kind() == ir.AnyKind
}

var (
	sendNamed = &ir.Primitive{Function: "send_to_object", Rep: ir.Tagged, Effect: ir.Opaque}
	sendArray = &ir.Primitive{Function: "send_array_to_object", Rep: ir.Tagged, Effect: ir.Opaque}
)

// computedSend rewrites a call of the built-in `send`, or returns nil.
func (s *specialiser) computedSend(v *ir.Value, t *target) *ir.Value {
	call, args, function := v.Call(), v.Arguments(), sendNamed
	if call.Splat {
		function = sendArray
	}
	if call.KeywordHash || len(call.Keywords) > 0 || len(args) == 0 || len(args) > maxDirectArguments {
		return nil
	}
	return s.primitive(function, append([]*ir.Value{s.checkTarget(v.Args[0], t), v.BlockArgument()}, args...)...)
}
