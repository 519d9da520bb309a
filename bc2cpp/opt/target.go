package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// target is the one method that a call is expected to reach.
type target struct {
	name    string
	classes []*world.Class // of the receiver
	method  *world.Method
	access  ir.Access
	creates *world.Class // for `new`

	alongside []ir.Assumption // what a fusion relies on
}

// kind returns the receiver's kind, if it is of one core class.
func (t *target) kind() ir.Kind { return t.classes[0].Kind }

// predict returns a Send's target, or nil if it may have several or none.
func (fn *function) predict(v *ir.Value) *target {
	return fn.targetIn(fn.Receivers(fn.TypeOf(v.Args[0]), v.Name), v)
}

// targetIn is predict for a receiver of these classes.
func (fn *function) targetIn(classes []*world.Class, v *ir.Value) *target {
	if len(classes) == 0 {
		return nil
	}
	t := &target{name: v.Name, classes: classes, method: fn.Lookup(classes[0], v.Name)}
	for _, class := range classes[1:] {
		if !fn.alike(classes[0], class, v.Name) || class.Kind != ir.AnyKind || t.kind() != ir.AnyKind {
			return nil
		}
	}
	caller := fn.MethodOf(v.Pos.Body)
	switch {
	case v.Call().Private:
		t.access = ir.Private
	case t.method.Access == ir.Protected && v.Pos.Body.Kind == ir.MethodBody && caller != nil && caller.Owner == t.method.Owner:
		t.access = ir.Protected
	}
	if t.method.Access > t.access || t.method.Kind == world.Obscure || t.method.Kind == world.Constructor {
		return nil
	}
	if class := classes[0].Attached; v.Name == "new" && len(classes) == 1 && t.method.Owner == fn.Named("Class") &&
		t.method.Builtin && class != nil && (class.Plain() && class.OnHeap() || class.Kind == ir.ArrayKind && v.BlockArgument().Op == ir.MakeBlock) {
		t.creates = class
	}
	return t
}

// alike reports whether a name does the same for two classes: it is one method, or reads or writes one slot.
func (fn *function) alike(a, b *world.Class, name string) bool {
	x, y := fn.Lookup(a, name), fn.Lookup(b, name)
	if x == y || x.Kind != y.Kind || x.Kind != world.Reader && x.Kind != world.Writer || x.Ivar != y.Ivar || x.Access != ir.Public || y.Access != ir.Public {
		return x == y
	}
	_, common := fn.commonSlot([]*world.Class{a, b}, x.Ivar)
	return common
}

// keywordsAsHash reports whether a call's keywords are one more positional argument to a method.
func keywordsAsHash(v *ir.Value, body *ir.Body) bool {
	return len(v.Call().Keywords) > 0 && body.Params() == body.Signature.Positional()
}

// binds reports whether a call's arguments fit a method's parameters in a way that is known now.
func binds(v *ir.Value, body *ir.Body) bool {
	call, signature := v.Call(), body.Signature
	given, open := len(v.Arguments())-len(call.Keywords), signature.KeywordRest
	if keywordsAsHash(v, body) {
		given, open = given+1, true
	}
	if call.Splat || call.KeywordHash || given < signature.Required+signature.Post || given > signature.Positional() && !signature.Rest ||
		len(slices.Compact(slices.Sorted(slices.Values(call.Keywords)))) < len(call.Keywords) {
		return false
	}
	for i, name := range body.Keywords {
		if body.RequiredKeywords>>i&1 != 0 && !slices.Contains(call.Keywords, name) {
			return false
		}
	}
	return open || !slices.ContainsFunc(call.Keywords, func(name string) bool { return !slices.Contains(body.Keywords, name) })
}

// bind returns the parameters for a call that binds. It may add values to the block.
func bind(b *ir.Block, v *ir.Value, body *ir.Body) []*ir.Value {
	call, signature, args := v.Call(), body.Signature, v.Arguments()
	positional, named := args[:len(args)-len(call.Keywords)], args[len(args)-len(call.Keywords):]
	unclaimed := func() *ir.Value {
		hash := b.Add(ir.NewHash, v.Pos)
		for i, name := range call.Keywords {
			if !slices.Contains(body.Keywords, name) {
				hash.Args = append(hash.Args, b.Func.Const(ir.Symbol(name)), named[i])
			}
		}
		return hash
	}
	if keywordsAsHash(v, body) {
		positional = append(slices.Clip(positional), unclaimed())
	}
	leading := positional[:len(positional)-signature.Post]
	undef := b.Func.Const(ir.Undef{})
	var params []*ir.Value
	for range signature.Required + signature.Optional {
		if len(leading) == 0 {
			params = append(params, undef)
		} else {
			params, leading = append(params, leading[0]), leading[1:]
		}
	}
	if signature.Rest {
		params = append(params, b.Add(ir.NewArray, v.Pos, slices.Clone(leading)...))
	}
	params = append(params, positional[len(positional)-signature.Post:]...)
	for _, name := range body.Keywords {
		if i := slices.Index(call.Keywords, name); i >= 0 {
			params = append(params, named[i])
		} else {
			params = append(params, undef)
		}
	}
	if signature.KeywordRest {
		params = append(params, unclaimed())
	}
	return params
}
