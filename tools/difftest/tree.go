package main

import (
	"fmt"
	"regexp"
	"strings"
)

// A kind says what may stand in a node's place while shrinking.
type kind int

const (
	expressionKind kind = iota
	statementKind
	bodyKind
	// A fragment cannot stand alone, so only its children shrink.
	fragmentKind
)

// A node is Ruby text with holes, each filled by a child. A tree is never changed once built.
type node struct {
	kind     kind
	texts    []string // one more than children
	children []*node
	serves   string // if set, the statement is wanted only where other code mentions this name
}

const hole = "§"

// fill puts each argument into a hole of the template: a node as a child, anything else as text.
func fill(k kind, template string, arguments []any) *node {
	pieces := strings.Split(template, hole)
	if len(pieces) != len(arguments)+1 {
		panic(fmt.Sprintf("%d arguments for %q", len(arguments), template))
	}
	n := &node{kind: k, texts: pieces[:1:1]}
	for i, argument := range arguments {
		if child, ok := argument.(*node); ok {
			n.children = append(n.children, child)
			n.texts = append(n.texts, pieces[i+1])
		} else {
			n.texts[len(n.texts)-1] += fmt.Sprint(argument) + pieces[i+1]
		}
	}
	return n
}

func expression(template string, arguments ...any) *node {
	return fill(expressionKind, template, arguments)
}

func statement(template string, arguments ...any) *node {
	return fill(statementKind, template, arguments)
}

// body is a run of statements, each on a new line and indented.
func body(statements ...*node) *node {
	return &node{kind: bodyKind, children: statements}
}

// support is a statement that withoutUnused drops unless other code mentions the name.
func support(name string, n *node) *node {
	marked := *n
	marked.serves = name
	return &marked
}

var word = regexp.MustCompile(`[$@]?\w+`)

// withoutUnused saves compiling code that cannot run.
func withoutUnused(root *node) *node {
	mentioned, waiting := map[string]bool{"": true}, map[string][]*node{}
	var visit func(n *node)
	visit = func(n *node) {
		if !mentioned[n.serves] {
			waiting[n.serves] = append(waiting[n.serves], n)
			return
		}
		for _, name := range word.FindAllString(strings.Join(n.texts, " "), -1) {
			if !mentioned[name] {
				mentioned[name] = true
				for _, wanted := range waiting[name] {
					visit(wanted)
				}
			}
		}
		for _, child := range n.children {
			visit(child)
		}
	}
	visit(root)
	var rebuild func(n *node) *node
	rebuild = func(n *node) *node {
		kept := &node{kind: n.kind, texts: n.texts}
		for _, child := range n.children {
			if mentioned[child.serves] {
				kept.children = append(kept.children, rebuild(child))
			}
		}
		return kept
	}
	return rebuild(root)
}

// edits maps a node to what is printed in its place; nil deletes a statement.
type edits map[*node]*node

func (e edits) resolve(n *node) *node {
	for {
		replacement, edited := e[n]
		if !edited {
			return n
		}
		n = replacement
	}
}

// render prints a program, whose root is a body.
func render(root *node, e edits) string {
	var out strings.Builder
	e.write(&out, root, "")
	return strings.TrimPrefix(out.String(), "\n") + "\n"
}

func (e edits) write(out *strings.Builder, n *node, indent string) {
	for i, text := range n.texts {
		out.WriteString(strings.ReplaceAll(text, "\n", "\n"+indent))
		if i == len(n.children) {
			return
		}
		if child := e.resolve(n.children[i]); child.kind == bodyKind {
			e.write(out, child, indent+"  ")
		} else {
			e.write(out, child, indent)
		}
	}
	for _, child := range n.children {
		if child = e.resolve(child); child == nil {
			continue
		}
		if child.kind != bodyKind {
			out.WriteString("\n" + indent)
		}
		e.write(out, child, indent)
	}
}
