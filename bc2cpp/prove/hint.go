package prove

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// View is the contexts that one copy of a body will run in.
type View []*Instance

// hint ties a copy of a value to what was inferred for the original.
type hint struct {
	view     View
	original *ir.Value
	narrowed Type // if there is no view
}

// ViewOf returns every context of a body.
func (a *Analysis) ViewOf(body *ir.Body) View { return a.byBody[body] }

// Annotate sets the Hint of each copy of a body's values, which are indexed by the originals' IDs.
func Annotate(body *ir.Body, copies []*ir.Value, view View) {
	body.Func.Each(func(v *ir.Value) { copies[v.ID].Hint = &hint{view: view, original: v} })
}

// Unlikely reports whether a lifted block is known to be out of the way in all of a view. That is known only
// of core Ruby, whose branches test what sort of arguments it was given.
func (view View) Unlikely(b *ir.Block) bool {
	return len(view) > 0 && b.Func.Body.Core && !slices.ContainsFunc(view, func(in *Instance) bool { return in.reached[b.ID] })
}

// CalleeView returns the contexts in which an annotated call runs a body.
func (a *Analysis) CalleeView(call *ir.Value, body *ir.Body) View {
	var view View
	if h, ok := call.Hint.(*hint); ok {
		for _, in := range h.view {
			for _, callee := range in.callees[h.original.ID] {
				if callee.body == body && !slices.Contains(view, callee) {
					view = append(view, callee)
				}
			}
		}
	}
	if view == nil && !body.Core {
		return a.ViewOf(body)
	}
	return view
}

// TypeOf returns what is likely of a constant or an annotated value.
func (a *Analysis) TypeOf(v *ir.Value) Type {
	switch {
	case v.Op == ir.Const:
		return a.literal(v.Aux)
	case v.Rep == ir.Int:
		return Type{Bits: Int}
	case v.Rep == ir.Word:
		return Type{Bits: Int | Big}
	case v.Rep == ir.Float:
		return Type{Bits: Float}
	case v.Rep == ir.Bool:
		return Type{Bits: Bool}
	}
	var all Type
	if h, ok := v.Hint.(*hint); ok {
		all = h.narrowed
		for _, in := range h.view {
			all = a.join(all, in.types[h.original.ID])
		}
	}
	return all
}

// Narrowed returns the Hint for a value where it is known to be of one of some classes.
func (a *Analysis) Narrowed(v *ir.Value, classes []*world.Class) any {
	var all Type
	for _, class := range classes {
		part := a.narrow(a.TypeOf(v), class).without(Big | Huge)
		if part.empty() {
			part = a.instanceOf(class)
		}
		all = a.join(all, part)
	}
	return &hint{narrowed: all}
}

// FirstOf returns what is likely of the first element of a type's Arrays.
func (a *Analysis) FirstOf(arrays Type) Type {
	return a.gather(arrays, func(o *object) Type { return a.join(a.known(o.element()), a.known(o.tuple(0))) })
}

// Symbols lists the Symbols that a type is known to hold.
func (a *Analysis) Symbols(t Type) []string {
	var names []string
	for _, o := range t.members() {
		if o.class.Kind == ir.SymbolKind && o.name != "" {
			names = append(names, o.name)
		}
	}
	slices.Sort(names)
	return names
}
