// Package reach finds what a program cannot run: its own methods, which need no code, and the parts of mruby
// that the linker may drop.
//
// It goes by names alone. A dropped method stays in its class's table, so only a call could tell; a
// dropped gem leaves no trace, so a program that lists constants or methods keeps them all.
package reach

import (
	"maps"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// Library says what can be dropped from one build of mruby. tools/droppable writes it.
type Library struct {
	Calls     map[string][]string `json:"calls"`     // the names that C methods of a name may call; for "", that other C may
	Functions map[string][]string `json:"functions"` // from a C function's weak symbol to all its names
	Constants []string            `json:"constants"` // in any scope
	Gems      []Gem               `json:"gems"`
}

// Gem is an optional gem.
type Gem struct {
	Start string   `json:"start"` // the weak function that initialises it
	Unit  string   `json:"unit"`  // the name of its Ruby, if it has any
	Names []string `json:"names"` // Ruby code that mentions none of them cannot tell that it is there
}

// Unit is a part of core Ruby.
type Unit struct {
	Name string
	Top  *ir.Body
}

// Unreachable is the part of mruby that a program can do without.
type Unreachable struct {
	Functions, Gems []string   // weak symbols
	Methods         []*ir.Body // of core Ruby
}

// Search follows names through a closed program.
type Search struct {
	library  *Library
	unloaded []Unit
	unneeded []Gem
	live     map[string]bool
	patterns []pattern              // every name that fits one is live
	inRuby   map[string]bool        // the names that Ruby code mentions
	waiting  map[string][]*ir.Body  // methods whose name is not live yet
	aliases  map[string][]string    // from a new name in core Ruby to the old ones
	owners   map[*ir.Body]string    // from the body of a class that may be dormant to its name
	dormant  map[string][]*ir.Value // the Defines in such classes
	stores   map[*ir.Variable][]*ir.Value
	needs    need
	uses     map[*ir.Func][]int
	unused   map[*ir.Body]bool
}

// Find searches from the top level of each file.
func Find(library *Library, core []Unit, files []*ir.Body) *Search {
	s := &Search{
		library: library, unloaded: slices.Clone(core), unneeded: slices.Clone(library.Gems),
		live: map[string]bool{}, inRuby: map[string]bool{}, waiting: map[string][]*ir.Body{}, aliases: map[string][]string{},
		stores: map[*ir.Variable][]*ir.Value{}, uses: map[*ir.Func][]int{}, unused: map[*ir.Body]bool{},
		owners: map[*ir.Body]string{}, dormant: map[string][]*ir.Value{},
	}
	s.reach("")
	for _, file := range files {
		s.noteStores(file)
		s.visitTree(file)
	}
	if s.load(); s.needs != nothing || findsUnnamedClasses(files) {
		s.wakeAll()
		s.load()
	}
	if s.needs != everything {
		s.setAsideUnused()
	}
	return s
}

// setAsideUnused keeps the program's waiting methods from being woken by the code that defines them.
func (s *Search) setAsideUnused() {
	isOwn := func(method *ir.Body) bool {
		if !method.Core {
			method.Walk(func(body *ir.Body) { s.unused[body] = true })
		}
		return !method.Core
	}
	for name, methods := range s.waiting {
		s.waiting[name] = slices.DeleteFunc(methods, isOwn)
	}
	for _, defines := range s.dormant {
		for _, v := range defines {
			isOwn(v.Aux.(*ir.Body))
		}
	}
	clear(s.dormant)
}

// Unused returns the program's own methods that nothing can call, and all the bodies in them.
func (s *Search) Unused() map[*ir.Body]bool { return s.unused }

// Finish returns what can go from mruby, given that generated code also uses the names in `emitted`.
func (s *Search) Finish(emitted []string) Unreachable {
	for _, name := range emitted {
		s.mention(name)
	}
	if s.load(); s.needs == everything {
		return Unreachable{}
	}
	var result Unreachable
	for _, gem := range s.unneeded {
		result.Gems = append(result.Gems, gem.Start)
	}
	for _, symbol := range slices.Sorted(maps.Keys(s.library.Functions)) {
		if !slices.ContainsFunc(s.library.Functions[symbol], s.isLive) {
			result.Functions = append(result.Functions, symbol)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.waiting)) {
		result.Methods = append(result.Methods, s.waiting[name]...)
	}
	return result
}

// load visits the core Ruby of the gems that are needed.
func (s *Search) load() {
	for count := -1; count != len(s.unneeded); {
		count = len(s.unneeded)
		s.unloaded = slices.DeleteFunc(s.unloaded, func(unit Unit) bool {
			if slices.ContainsFunc(s.unneeded, func(gem Gem) bool { return gem.Unit == unit.Name }) {
				return false
			}
			s.noteStores(unit.Top)
			s.visitTree(unit.Top)
			return true
		})
		s.unneeded = slices.DeleteFunc(s.unneeded, func(gem Gem) bool {
			return s.needs != nothing || slices.ContainsFunc(gem.Names, func(name string) bool { return s.inRuby[name] })
		})
	}
}

func (s *Search) isLive(name string) bool {
	return s.live[name] || slices.ContainsFunc(s.patterns, func(p pattern) bool { return p.fits(name) })
}

// reachAll makes live each name that fits, whether it is known yet or not.
func (s *Search) reachAll(p pattern) {
	if slices.Contains(s.patterns, p) {
		return
	}
	s.patterns = append(s.patterns, p)
	// In order, since the order of the methods that wait under one name reaches the output.
	names := slices.Concat(slices.Sorted(maps.Keys(s.waiting)), slices.Sorted(maps.Keys(s.aliases)), slices.Sorted(maps.Keys(s.library.Calls)))
	for _, name := range names {
		if p.fits(name) {
			s.reach(name)
		}
	}
}

func (s *Search) mention(name string) {
	s.inRuby[name] = true
	s.reach(name)
}

func (s *Search) reach(name string) {
	if s.live[name] {
		return
	}
	s.live[name] = true
	bodies, defines := s.waiting[name], s.dormant[name]
	delete(s.waiting, name)
	delete(s.dormant, name)
	for _, v := range defines {
		s.define(v)
	}
	for _, body := range bodies {
		s.visitTree(body)
	}
	for _, next := range slices.Concat(s.aliases[name], s.library.Calls[name]) {
		s.reach(next)
	}
}

// visitTree visits a body and what is in it, but for methods that nothing calls yet.
func (s *Search) visitTree(body *ir.Body) {
	s.visit(body)
	for _, child := range body.Children {
		if child.Kind != ir.MethodBody {
			s.visitTree(child)
		}
	}
}

func (s *Search) visit(body *ir.Body) {
	defined := map[ir.Symbol]bool{}
	body.Func.Each(func(v *ir.Value) {
		switch {
		case v.Op == ir.Define:
			defined[ir.Symbol(v.Name)] = true
			s.define(v)
		case !body.Core && (v.Op == ir.OpenClass || v.Op == ir.OpenModule):
			s.inRuby[v.Name] = true
		case !body.Core && v.Op == ir.Exec:
			s.noteClass(v, body)
		case body.Core && v.Op == ir.Alias:
			if s.aliases[v.Name] = append(s.aliases[v.Name], v.Aux.(string)); s.isLive(v.Name) {
				s.reach(v.Aux.(string))
			}
		default:
			s.visitValue(v)
		}
		if !body.Core || v.Op != ir.Define && v.Op != ir.Alias && !accountedFor(body.Root()) {
			s.needs = max(s.needs, s.needOf(v, body))
		}
	})
	for _, block := range body.Func.Blocks {
		if block.Control == nil {
			continue
		}
		// The name that `def` gives as a body's value can be called only as a computed one.
		if name, ok := block.Control.Aux.(ir.Symbol); !ok || !defined[name] {
			s.mentionSymbols(block.Control.Aux)
		}
	}
}

func (s *Search) visitValue(v *ir.Value) {
	s.mention(v.Name)
	s.mentionSymbols(v.Aux)
	for _, arg := range v.Args {
		if arg.Op == ir.Const && (v.Op != ir.Send || !reflectors[v.Name].inert) {
			s.mentionSymbols(arg.Aux)
		} else if arg.IsSymbol() {
			s.inRuby[string(arg.Aux.(ir.Symbol))] = true
		}
	}
	switch v.Op {
	case ir.Alias:
		s.mention(v.Aux.(string))
	case ir.RegexpLiteral, ir.EnvMatch, ir.SetMatch:
		s.mention("Regexp")
	}
}

func (s *Search) mentionSymbols(constant any) {
	switch constant := constant.(type) {
	case ir.Symbol:
		s.mention(string(constant))
	case []any:
		for _, element := range constant {
			s.mentionSymbols(element)
		}
	}
}
