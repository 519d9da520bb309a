package world

import (
	"maps"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// declaresComputedReaders reports whether a class body, or a block in it, passes attr_reader a name that is not a literal.
func declaresComputedReaders(body *ir.Body) (found bool) {
	body.Func.Each(func(v *ir.Value) {
		if v.Op == ir.MakeBlock {
			found = found || declaresComputedReaders(v.Aux.(*ir.Body))
		} else if v.Op == ir.Send && v.Call().Private && (v.Name == "attr_reader" || v.Name == "attr_accessor") {
			found = found || slices.ContainsFunc(v.Arguments(), func(name *ir.Value) bool { return !name.IsSymbol() && name.Op != ir.NewString })
		}
	})
	return found
}

// guessReaders gives a class with computed attributes a reader for each name that the program calls with no
// arguments, that nothing else defines, and that the class spells as a Symbol or an instance variable.
func (w *World) guessReaders() {
	classes := slices.DeleteFunc(slices.Clone(w.classes), func(class *Class) bool { return class.computedReaders == nil || !class.Plain() })
	if len(classes) == 0 {
		return
	}
	undefined := map[string]bool{}
	for _, file := range w.files {
		eachValue(file, func(v *ir.Value) {
			if v.Op == ir.Send && len(v.Arguments()) == 0 && len(w.byName[v.Name]) == 0 {
				undefined[v.Name] = true
			}
		})
	}
	for _, class := range classes {
		spelled := map[string]bool{}
		eachValue(class.computedReaders, func(v *ir.Value) {
			if v.Op == ir.GetIvar || v.Op == ir.SetIvar {
				spelled[v.Name[1:]] = true
			}
			noteSymbols(v.Aux, spelled)
			for _, arg := range v.Args {
				if arg.IsSymbol() {
					noteSymbols(arg.Aux, spelled)
				}
			}
		})
		for _, name := range slices.Sorted(maps.Keys(spelled)) {
			if undefined[name] && class.Lookup(name) == nil && !w.isBuiltinName(name) {
				class.methods[name] = &Method{Kind: Reader, Name: name, Owner: class, Ivar: "@" + name}
			}
		}
	}
}

func eachValue(outer *ir.Body, visit func(*ir.Value)) {
	outer.Walk(func(body *ir.Body) { body.Func.Each(visit) })
}

func noteSymbols(constant any, names map[string]bool) {
	switch constant := constant.(type) {
	case ir.Symbol:
		names[string(constant)] = true
	case []any:
		for _, element := range constant {
			noteSymbols(element, names)
		}
	}
}

func (w *World) isBuiltinName(name string) bool {
	return slices.ContainsFunc(w.classes, func(class *Class) bool { return class.Builtin && class.methods[name] != nil })
}
