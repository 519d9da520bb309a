package main

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// What comes before the arguments of a call that defines methods, such as `define<size>`.
	definer = regexp.MustCompile(`define\w*\s*(?:<[^;(){}]*>\s*)?$`)
	// What comes before a Symbol that is only compared with another, or before a list of such.
	comparison = regexp.MustCompile(`(?:[=!]=\s*<@!|\bis_one_of\(\w+,)\s*$`)
	called     = regexp.MustCompile(`^\s*(?:<[^;(){}]*>\s*)?\(`)
)

const longestCallee = 200

func before(text string, t token) string { return text[max(t.start-longestCallee, 0):t.start] }

// A node is a function that only its own file can refer to, or a name. The zero node is all the other code.
type node struct{ function, name string }

// mentions leads from code to the functions and names in it, and from a method's name to its function.
type mentions map[node][]node

// A group is what is directly inside a pair of brackets.
type group struct {
	open     token
	nodes    []node
	starts   []int // of each
	leadName bool  // whether a name comes first
}

// scan reads C or C++ that was preprocessed with -DMRB_PRESYM_SCANNING, in which Symbols are strings. A string
// that is not clearly there to name a method that is being defined may name one to call.
func scan(text string, isMethod func(string) bool) mentions {
	all, internal, graph := declarations(text), map[string]bool{}, mentions{}
	for _, d := range all {
		internal[d.function] = true
	}
	for _, d := range all {
		owner, groups := node{function: d.function}, []*group{{}}
		for i, t := range d.tokens {
			top := groups[len(groups)-1]
			switch word := text[t.start:t.end]; {
			case t.kind == '(' || t.kind == '{':
				groups = append(groups, &group{open: t})
			case (t.kind == ')' || t.kind == '}') && len(groups) > 1:
				if !graph.define(text, groups) {
					graph[owner] = append(graph[owner], top.nodes...)
				}
				groups = groups[:len(groups)-1]
			case t.kind == '"' && isMethod(t.value):
				if comparison.MatchString(before(text, t)) || top.open.kind == '{' && comparison.MatchString(before(text, top.open)) {
					continue
				}
				top.leadName = top.leadName || i > 0 && d.tokens[i-1] == top.open
				top.nodes, top.starts = append(top.nodes, node{name: t.value}), append(top.starts, t.start)
			case t.kind == wordToken && internal[word] && called.MatchString(text[t.end:min(t.end+longestCallee, len(text))]):
				graph[owner] = append(graph[owner], node{function: word})
			case t.kind == wordToken && internal[word]:
				top.nodes, top.starts = append(top.nodes, node{function: word}), append(top.starts, t.start)
			}
		}
		for _, g := range groups {
			graph[owner] = append(graph[owner], g.nodes...)
		}
	}
	return graph
}

// define joins names to functions if the innermost group is a definer's arguments, or a row of a table in them.
func (m mentions) define(text string, groups []*group) bool {
	top, call := groups[len(groups)-1], len(groups)-1
	isName := func(n node) bool { return n.name != "" }
	if top.open.kind == '{' && top.leadName && call > 2 && groups[call-1].open.kind == '{' {
		call -= 2
	}
	open := groups[call].open
	if open.kind != '(' || !slices.ContainsFunc(top.nodes, isName) {
		return false
	}
	callee := definer.FindString(before(text, open))
	// An alias needs the old method, and `mrb_const_defined` only asks.
	if callee == "" || strings.Contains(callee, "alias") || strings.HasPrefix(callee, "defined") {
		return false
	}
	functions := slices.DeleteFunc(slices.Clone(top.nodes), isName)
	if outer := groups[call-1]; groups[call] == top {
		// Template arguments came before the bracket.
		n, _ := slices.BinarySearch(outer.starts, open.start-len(callee))
		functions, outer.nodes, outer.starts = append(functions, outer.nodes[n:]...), outer.nodes[:n], outer.starts[:n]
	}
	for _, n := range top.nodes {
		if isName(n) {
			m[n] = append(m[n], functions...)
		}
	}
	return true
}

// names returns those that the code behind a node may call.
func (m mentions) names(from node) []string {
	var names []string
	seen := map[node]bool{}
	for pending := slices.Clone(m[from]); len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if seen[n] {
			continue
		}
		if seen[n] = true; n.name != "" {
			names = append(names, n.name)
		} else {
			pending = append(pending, m[n]...)
		}
	}
	return names
}
