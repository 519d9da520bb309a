package main

import (
	"cmp"
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rules-mruby/rules_mruby/bc2cpp/reach"
)

// An optionalGem's Names start as those that no probe can find.
type optionalGem struct {
	reach.Gem
	Probe   string   `json:"probe"`   // has this gem too
	Extends []string `json:"extends"` // methods that it replaces, but that act as before without its objects
}

// A member is a constant or method.
type member struct{ owner, name string }

// probe returns the function of each member, as its label if it has one, or else what tells its Ruby from other Ruby.
func probe(program string) (map[member]string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil && err != elf.ErrNoSymbols {
		return nil, err
	}
	functions := map[string]string{}
	for _, symbol := range symbols {
		address := fmt.Sprintf("%x", symbol.Value)
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Section != elf.SHN_UNDEF && !strings.HasPrefix(functions[address], labelPrefix) {
			functions[address] = symbol.Name
		}
	}
	command := exec.Command(program)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	members := map[member]string{}
	for line := range strings.Lines(string(output)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) != 4 {
			return nil, fmt.Errorf("%s printed %q", program, line)
		}
		members[member{fields[0], fields[1]}] = cmp.Or(functions[fields[2]], fields[3])
	}
	return members, nil
}

// visibleNames returns the names by which Ruby code could notice a gem: those that it adds to, or changes in,
// the classes that were there.
func visibleNames(gem optionalGem, without, with map[member]string) []string {
	owners := map[string]bool{}
	for m := range without {
		owners[m.owner] = true
	}
	names := gem.Names
	for m, function := range with {
		if old, existed := without[m]; owners[m.owner] && (!existed || old != function && !slices.Contains(gem.Extends, m.name)) {
			names = append(names, m.name)
		}
	}
	return union(names)
}

func table(baseProbe string, gems []optionalGem, scanned []string) (*reach.Library, error) {
	base, err := probe(baseProbe)
	if err != nil {
		return nil, err
	}
	library := &reach.Library{Functions: map[string][]string{}, Calls: map[string][]string{}}
	all := []map[member]string{base}
	for _, gem := range gems {
		members, err := probe(gem.Probe)
		if err != nil {
			return nil, err
		}
		gem.Names = visibleNames(gem, base, members)
		library.Gems, all = append(library.Gems, gem.Gem), append(all, members)
	}
	methods := map[string]bool{}
	for _, members := range all {
		for m, function := range members {
			if unicode.IsUpper(rune(m.name[0])) {
				library.Constants = union(library.Constants, m.name)
			}
			if methods[m.name] = true; strings.HasPrefix(function, labelPrefix) {
				library.Functions[function] = union(library.Functions[function], m.name)
			}
		}
	}
	for _, path := range scanned {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		library.Calls[""] = union(library.Calls[""], otherNames(string(text), methods)...)
		graph := scan(string(text), func(name string) bool { return methods[name] })
		for from := range graph {
			if from.function == "" {
				library.Calls[from.name] = union(library.Calls[from.name], graph.names(from)...)
			}
		}
	}
	maps.DeleteFunc(library.Calls, func(_ string, names []string) bool { return len(names) == 0 })
	return library, nil
}

// otherNames returns the strings that no built-in method has for a name, but that a program's own may.
func otherNames(text string, builtIn map[string]bool) []string {
	var names []string
	for _, t := range tokenise(text) {
		if t.value != "" && !builtIn[t.value] && !strings.ContainsAny(t.value, " \n") && utf8.ValidString(t.value) {
			names = append(names, t.value)
		}
	}
	return names
}

func union(names []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(append(names, more...))))
}
