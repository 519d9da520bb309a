package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// A feature is a family of constructs. Each program uses a random few, so that some programs are plain enough
// for the compiler's proofs and others break its guesses.
type feature int

const (
	always feature = iota
	edges
	floats
	mixedTypes
	collections
	objects
	closures
	argumentForms
	exits
	exceptions
	fibers
	redefinition
	coreRedefinition
	freezing
	temporaries
	idioms
	machines
	kernels
	featureCount
)

type generator struct {
	*rand.Rand
	enabled [featureCount]bool
	methods []signature
	names   int
}

// A flavor is the type that an expression usually has. Values are never Strings or Arrays, which could
// double in size on each turn of a loop.
type flavor int

const (
	integer flavor = iota
	float
	anything
)

// A scope is what generated code may use at one place.
type scope struct {
	variables [3][]string // assignable, by flavor
	counters  []string    // small Integers that only their loop assigns
	callable  int         // the methods before this index, so that nothing recurses
	// budget bounds the product of the trip counts of the loops, and the costs of the methods, nested here.
	budget    int
	depth     int
	canReturn bool
	canBreak  bool
	canNext   bool
	canYield  bool
	canDefine bool     // never within a redefinition, so that generation ends
	tags      []string // of the catch blocks around this place
}

func (s scope) nested(trips int) scope {
	s.budget /= trips
	s.depth--
	return s
}

func (s scope) loop(trips int) scope {
	s = s.nested(trips)
	s.canBreak, s.canNext = true, true
	return s
}

// detached is the scope of a block that may outlive its frame, or run on another stack.
func (s scope) detached(trips int) scope {
	s = s.nested(trips)
	s.canReturn, s.canBreak, s.canNext, s.canYield, s.tags = false, false, true, false, nil
	return s
}

func (s scope) counting(name string) scope {
	s.counters = append(slices.Clip(s.counters), name)
	return s
}

func (s scope) with(f flavor, names ...string) scope {
	s.variables[f] = append(slices.Clip(s.variables[f]), names...)
	return s
}

// An option is one way to make a node, with its odds.
type option struct {
	weight int
	needs  feature
	make   func() *node
}

func when(condition bool, weight int) int {
	if condition {
		return weight
	}
	return 0
}

func (g *generator) choose(options ...option) *node {
	total := 0
	for _, o := range options {
		total += when(g.enabled[o.needs], o.weight)
	}
	roll := g.IntN(total)
	for _, o := range options {
		if roll -= when(g.enabled[o.needs], o.weight); roll < 0 {
			return o.make()
		}
	}
	panic("unreachable")
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// A program is worth its fixed costs, but quick to compile.
const leastBytes, sectionBytes, machineBytes = 650, 1700, 700

// generate makes the program for a seed. It always ends, prints the same on every run, and raises nothing
// that it does not rescue.
func generate(seed uint64, sections int) *node {
	random := rand.New(rand.NewPCG(seed, 0))
	var enabled [featureCount]bool
	for f := range featureCount {
		enabled[f] = f == always || random.IntN(5) < 2
	}
	enabled[machines] = random.IntN(4) == 0 // They leave little room for the rest.
	// The features are kept through each try, or the wordy ones would be rare.
	for slack := when(enabled[machines], machineBytes); ; slack += 25 {
		g := &generator{Rand: random, enabled: enabled}
		statements := g.definitions()
		for i := range sections {
			statements = append(statements, g.section(i == 0)...)
		}
		program := withoutUnused(body(statements...))
		if size := len(render(program, nil)); size >= leastBytes && size <= sections*sectionBytes+slack {
			return program
		}
	}
}
