package main

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
)

const labelPrefix = "mrb_droppable_"

// The functions that mrb_open runs to define the built-in classes.
var startsUp = regexp.MustCompile(`^mrb_(init_core|\w+_gem_init)$`)

// A graph has the sections of all objects, joined by their relocations.
type graph struct {
	sections    []*section
	definitions map[string][]*section // of each global symbol; several objects may have a C++ template
}

func (g *graph) targets(s *section, r relocation) []*section {
	symbol := s.owner.symbols[elf.R_SYM64(r.Info)]
	if elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
		return g.definitions[symbol.Name]
	}
	if target := s.owner.sectionOf(symbol); target != nil {
		return []*section{target}
	}
	return nil
}

// functionPointer returns the copies of the function whose address the relocation takes, if it does.
func (g *graph) functionPointer(s *section, r relocation) []*section {
	targets := g.targets(s, r)
	if !s.takesAddress(r) || slices.ContainsFunc(targets, func(target *section) bool { return target.function == nil }) {
		return nil
	}
	return targets
}

func (g *graph) reachable(roots []*section, follow func(s *section, r relocation, target *section) bool) map[*section]bool {
	found := map[*section]bool{}
	for len(roots) > 0 {
		s := roots[len(roots)-1]
		if roots = roots[:len(roots)-1]; found[s] {
			continue
		}
		found[s] = true
		for _, r := range s.relocations {
			for _, target := range g.targets(s, r) {
				if follow(s, r, target) {
					roots = append(roots, target)
				}
			}
		}
	}
	return found
}

func isEntry(s *section) bool { return s.function != nil && startsUp.MatchString(s.function.Name) }

// startUpOnly returns the code and data that nothing but start-up uses.
func (g *graph) startUpOnly() []*section {
	entries := slices.DeleteFunc(slices.Clone(g.sections), func(s *section) bool { return !isEntry(s) })
	var later []*section
	early := g.reachable(entries, func(s *section, r relocation, target *section) bool {
		if g.functionPointer(s, r) == nil {
			return true
		}
		later = append(later, target)
		return false
	})
	for _, s := range g.sections {
		if !early[s] {
			later = append(later, s)
		}
	}
	late := g.reachable(later, func(_ *section, _ relocation, target *section) bool { return !isEntry(target) })
	return slices.DeleteFunc(slices.Clone(g.sections), func(s *section) bool { return late[s] })
}

// labelOf names a function the same way for every processor.
func labelOf(s *section) string {
	name := s.function.Name
	if elf.ST_BIND(s.function.Info) == elf.STB_LOCAL {
		name += " " + s.owner.name
	}
	return fmt.Sprintf("%s%.6x", labelPrefix, sha256.Sum256([]byte(name)))
}

// label gives a weak name to each function whose address start-up takes, and has start-up alone use that name.
func label(objects []*object) {
	g := &graph{definitions: map[string][]*section{}}
	for _, o := range objects {
		if o.file == nil {
			return
		}
		g.sections = append(g.sections, o.sections...)
		for _, symbol := range o.symbols {
			if s := o.sectionOf(symbol); s != nil && elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
				g.definitions[symbol.Name] = append(g.definitions[symbol.Name], s)
			}
		}
	}
	for _, s := range g.startUpOnly() {
		for _, r := range s.relocations {
			copies := g.functionPointer(s, r)
			if copies == nil {
				continue
			}
			name := labelOf(copies[0])
			for _, function := range copies {
				function.owner.weakSymbol(name, function.index)
			}
			s.owner.retarget(r, s.owner.weakSymbol(name, elf.SHN_UNDEF))
		}
	}
}
