package prove

import (
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// habit is how a program treats the instance variables of one name. What comes out of a table might be nil, as far
// as types can tell; a program that computes with it, and never asks whether it is, knows better.
type habit struct {
	computed bool // is an operand of arithmetic, or an index
	called   bool
	doubted  bool // is tested, or assigned nil
}

var questions = []string{"nil?", "!", "is_a?", "kind_of?", "instance_of?", "respond_to?", "===", "class", "to_i", "to_a"}

// ivarIn returns the name of the instance variable that a value reads, or would if it calls an attribute reader.
func ivarIn(v *ir.Value) string {
	switch {
	case v.Op == ir.GetIvar:
		return v.Name
	case v.Op == ir.Send && len(v.Arguments()) == 0:
		return "@" + v.Name
	}
	return ""
}

func findHabits(files []*ir.Body) map[string]habit {
	habits := map[string]habit{}
	note := func(v *ir.Value) {
		if name, assigned := assignmentIn(v); assigned != nil && mayBeLiteralNil(assigned) {
			habits[name] = habit{doubted: true}
		}
		for i, arg := range v.Args {
			name := ivarIn(arg)
			if name == "" {
				continue
			}
			h, binary := habits[name], v.Op == ir.Send && len(v.Arguments()) == 1
			switch {
			case v.Op == ir.Truthy, v.Op == ir.Same, v.Op == ir.Send && slices.Contains(questions, v.Name),
				binary && (v.Name == "==" || v.Name == "!=") && slices.ContainsFunc(v.Args[:2], mayBeLiteralNil):
				h.doubted = true
			case v.Op == ir.Send:
				h.called = h.called || i == 0
				h.computed = h.computed || binary && i < 2 && (slices.Contains(integerOperators, v.Name) || v.Name == "[]" && i == 1)
			}
			habits[name] = h
		}
	}
	for _, file := range files {
		file.Walk(func(body *ir.Body) { body.Func.Each(note) })
	}
	return habits
}

// assignmentIn returns the instance variable that a value assigns, directly or as an attribute, and what to.
func assignmentIn(v *ir.Value) (string, *ir.Value) {
	if v.Op == ir.SetIvar {
		return v.Name, v.Args[1]
	} else if name, assigns := strings.CutSuffix(v.Name, "="); assigns && v.Op == ir.Send && len(v.Arguments()) == 1 {
		return "@" + name, v.Args[1]
	}
	return "", nil
}

func mayBeLiteralNil(v *ir.Value) bool {
	return v.Is(ir.Nil{}) || v.Op == ir.Phi && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Is(ir.Nil{}) })
}
