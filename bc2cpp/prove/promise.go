package prove

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// A promise says what a slot holds in every settled object of a class. The runtime checks an object once and
// marks it settled; typed code stores only what keeps the promises, and any other store that might break one
// takes the mark away. So a read needs no test, whatever reflection, `eval` or C code does.

// minUpdates is how many assignments outside `initialize` make a class worth settling, though it has many instances.
const minUpdates = 3

// family is a class of the program's own, and all below it. They share slots, and so promises.
type family struct {
	classes  []*world.Class
	numerous bool
	updates  int
}

func founder(class *world.Class) *world.Class {
	for !class.Super.Builtin {
		class = class.Super
	}
	return class
}

func (a *Analysis) makePromises(files []*ir.Body) {
	a.promises, a.builders = map[*world.Class][]ir.Promise{}, map[*ir.Body]bool{}
	families, instantiated := map[*world.Class]*family{}, map[*world.Class]bool{}
	for _, class := range a.AllClasses() {
		if !class.Plain() {
			continue
		}
		if families[founder(class)] == nil {
			families[founder(class)] = &family{}
		}
		families[founder(class)].classes = append(families[founder(class)].classes, class)
		for _, body := range class.Builders() {
			a.builders[body] = true
		}
	}
	for _, file := range files {
		file.Walk(func(body *ir.Body) { a.survey(body, families, instantiated) })
	}
	habits := findHabits(files)
	for _, f := range families {
		if f.numerous && f.updates < minUpdates {
			continue
		}
		members := slices.DeleteFunc(slices.Clone(f.classes), func(class *world.Class) bool { return !instantiated[class] })
		for _, class := range f.classes {
			a.promises[class] = ir.Map(class.Ivars(), func(name string) ir.Promise { return a.promise(members, name, habits[name]) })
		}
	}
}

// survey notes which families a body makes instances of, and which it updates.
func (a *Analysis) survey(body *ir.Body, families map[*world.Class]*family, instantiated map[*world.Class]bool) {
	body.Func.Each(func(v *ir.Value) {
		creates := v.Op == ir.Send && v.Name == "new"
		if !creates && (v.Op != ir.SetIvar || a.Builds(body)) {
			return
		}
		for _, in := range a.byBody[body] {
			t := in.types[v.ID]
			if !creates {
				t = a.known(in.self())
			}
			for _, class := range slices.DeleteFunc(a.Classes(t), func(class *world.Class) bool { return !class.Plain() }) {
				if f := families[founder(class)]; creates {
					instantiated[class], f.numerous = true, f.numerous || in.hot || a.Graph(body).LoopOf(v.Block) != nil
				} else {
					f.updates++
					return
				}
			}
		}
	})
}

func (a *Analysis) promise(classes []*world.Class, ivar string, h habit) ir.Promise {
	var t Type
	set := true
	for _, class := range classes {
		if class.Slot(ivar) >= 0 {
			t, set = a.join(t, a.known(a.object(class, "", 0).ivar(ivar))), set && class.Initialises(ivar)
		}
	}
	if t.empty() {
		return ir.Promise{}
	}
	if t.unsure && !h.doubted && h.computed && a.MayBeInt(t) && t.Bits&(Bool|String|AnySymbol) == 0 {
		t = Type{Bits: Int}
	} else if t.unsure && !h.doubted && h.called {
		t.unsure = false
	}
	promise := ir.Promise{Set: set, Nilable: t.unsure || t.Bits&Nil != 0}
	kinds := a.Classes(t.without(Nil))
	if t.Bits == Unknown && len(kinds) == 1 && h.called && !h.doubted {
		t.Bits = 0
	}
	switch {
	case t.Bits&^Unknown == Int && t.objects == nil && set && !promise.Nilable:
		promise.Kind = ir.IntegerKind
	case t.Bits&^(Nil|String) != 0 || len(kinds) == 0 || slices.ContainsFunc(kinds, func(class *world.Class) bool { return class.Kind == ir.SymbolKind }):
		promise.Nilable = false
	case len(kinds) == 1 && kinds[0].Kind != ir.AnyKind:
		promise.Kind = kinds[0].Kind
	default:
		promise.Kind = ir.HeapKind
	}
	return promise
}

// Promises returns the promise for each of a class's slots, or nil if it has none.
func (a *Analysis) Promises(class *world.Class) []ir.Promise { return a.promises[class] }

// Builds reports whether a body may run as part of an `initialize`, when its object cannot be settled yet.
func (a *Analysis) Builds(body *ir.Body) bool { return a.builders[body.Root()] }
