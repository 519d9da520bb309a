// Package reach finds the parts of mruby that a program cannot run, so that the linker may drop them.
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

// Unreachable is what a program can do without.
type Unreachable struct {
	Functions, Gems []string   // weak symbols
	Methods         []*ir.Body // of core Ruby
}

type search struct {
	library *Library
	live    map[string]bool
	inRuby  map[string]bool       // the live names that Ruby code mentions
	waiting map[string][]*ir.Body // core methods whose name is not live yet
	aliases map[string][]string   // from a new name in core Ruby to the old ones
	stores  map[*ir.Variable][]*ir.Value
	needs   need
	uses    map[*ir.Func][]int
}

// Find returns what a closed program does not reach. Its generated code also uses the names in `emitted`.
func Find(library *Library, core []Unit, files []*ir.Body, emitted []string) Unreachable {
	s := &search{
		library: library, live: map[string]bool{}, inRuby: map[string]bool{}, waiting: map[string][]*ir.Body{},
		aliases: map[string][]string{}, stores: map[*ir.Variable][]*ir.Value{}, uses: map[*ir.Func][]int{},
	}
	s.reach("")
	for _, name := range emitted {
		s.mention(name)
	}
	for _, file := range files {
		s.noteStores(file)
		file.Walk(s.visit)
	}
	gems := s.load(core)
	if s.needs == everything {
		return Unreachable{}
	}
	var result Unreachable
	for _, gem := range gems {
		result.Gems = append(result.Gems, gem.Start)
	}
	for _, symbol := range slices.Sorted(maps.Keys(library.Functions)) {
		if !slices.ContainsFunc(library.Functions[symbol], func(name string) bool { return s.live[name] }) {
			result.Functions = append(result.Functions, symbol)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.waiting)) {
		result.Methods = append(result.Methods, s.waiting[name]...)
	}
	return result
}

// load visits the core Ruby of the gems that are needed, and returns the others.
func (s *search) load(core []Unit) []Gem {
	unneeded := slices.Clone(s.library.Gems)
	core = slices.Clone(core)
	for count := -1; count != len(unneeded); {
		count = len(unneeded)
		core = slices.DeleteFunc(core, func(unit Unit) bool {
			if slices.ContainsFunc(unneeded, func(gem Gem) bool { return gem.Unit == unit.Name }) {
				return false
			}
			s.noteStores(unit.Top)
			s.visitCore(unit.Top)
			return true
		})
		unneeded = slices.DeleteFunc(unneeded, func(gem Gem) bool {
			return s.needs != nothing || slices.ContainsFunc(gem.Names, func(name string) bool { return s.inRuby[name] })
		})
	}
	return unneeded
}

func (s *search) mention(name string) {
	s.inRuby[name] = true
	s.reach(name)
}

func (s *search) reach(name string) {
	if s.live[name] {
		return
	}
	s.live[name] = true
	bodies := s.waiting[name]
	delete(s.waiting, name)
	for _, body := range bodies {
		s.visitCore(body)
	}
	for _, next := range slices.Concat(s.aliases[name], s.library.Calls[name]) {
		s.reach(next)
	}
}

// visitCore visits a body of core Ruby and what is in it, but for methods that nothing calls yet.
func (s *search) visitCore(body *ir.Body) {
	s.visit(body)
	for _, child := range body.Children {
		if child.Kind != ir.MethodBody {
			s.visitCore(child)
		}
	}
}

func (s *search) visit(body *ir.Body) {
	// Nothing uses the name that `def` gives as the value of a core class's body.
	returnsNames := !body.Core || body.Kind != ir.ClassBody
	for _, block := range body.Func.Blocks {
		if block.Control != nil && returnsNames {
			s.mentionSymbols(block.Control.Aux)
		}
	}
	body.Func.Each(func(v *ir.Value) {
		switch {
		case body.Core && v.Op == ir.Define:
			if method := v.Aux.(*ir.Body); s.live[v.Name] {
				s.visitCore(method)
			} else {
				s.waiting[v.Name] = append(s.waiting[v.Name], method)
			}
		case body.Core && v.Op == ir.Alias:
			if s.aliases[v.Name] = append(s.aliases[v.Name], v.Aux.(string)); s.live[v.Name] {
				s.reach(v.Aux.(string))
			}
		case v.Op == ir.Const && !returnsNames:
		default:
			s.visitValue(v)
			if !body.Core || !accountedFor(body.Root()) {
				s.needs = max(s.needs, s.needOf(v, body))
			}
		}
	})
}

func (s *search) visitValue(v *ir.Value) {
	s.mention(v.Name)
	s.mentionSymbols(v.Aux)
	for _, arg := range v.Args {
		if arg.Op == ir.Const {
			s.mentionSymbols(arg.Aux)
		}
	}
	switch v.Op {
	case ir.Alias:
		s.mention(v.Aux.(string))
	case ir.RegexpLiteral, ir.EnvMatch, ir.SetMatch:
		s.mention("Regexp")
	}
}

func (s *search) mentionSymbols(constant any) {
	switch constant := constant.(type) {
	case ir.Symbol:
		s.mention(string(constant))
	case []any:
		for _, element := range constant {
			s.mentionSymbols(element)
		}
	}
}
