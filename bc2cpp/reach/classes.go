package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// A class or module of the program's own is dormant while no code can get hold of it: nothing that runs names it,
// and its body gives it only to built-in declarations. Its methods then wait, though their names be live.

var (
	// declarations are what a dormant class's body may call on it. Those that are true may return it.
	declarations = map[string]bool{
		"attr": false, "attr_reader": false, "attr_writer": false, "attr_accessor": false,
		"include": true, "prepend": true, "extend": true, "public": true, "private": true, "protected": true,
		"module_function": true, "private_class_method": true, "private_constant": true, "alias_method": false,
	}
	// hooks are given a class as its body runs.
	hooks = strings.Fields(`inherited included prepended extended append_features prepend_features extend_object
		method_added singleton_method_added const_added const_missing`)
	// finders give a class with no need of its name. Those that list classes are reflectors.
	finders = []string{"nesting", "receiver"}
)

// findsUnnamedClasses reports whether a program may have some way to a class other than its name and its body's self.
func findsUnnamedClasses(files []*ir.Body) (found bool) {
	special := func(name string) bool {
		_, declares := declarations[name]
		return declares || slices.Contains(hooks, name) || slices.Contains(finders, name)
	}
	for _, file := range files {
		file.Walk(func(body *ir.Body) {
			body.Func.Each(func(v *ir.Value) {
				text, _ := v.Aux.(string)
				found = found || special(text) || special(v.Name) && (v.Op != ir.Send || slices.Contains(finders, v.Name))
				for i, arg := range v.Args {
					symbol, _ := arg.Aux.(ir.Symbol)
					// Struct.new("Name") makes a class that a later statement can reopen.
					namesStruct := arg.Name == "Struct" && (i > 0 || v.Op != ir.Send || v.Name != "new" || !v.Args[1].IsSymbol())
					found = found || special(string(symbol)) || arg.Op == ir.Exec || namesStruct
				}
			})
			for _, block := range body.Func.Blocks {
				found = found || block.Control != nil && block.Control.Op == ir.Exec && body.Kind != ir.TopBody && body.Kind != ir.ClassBody
			}
		})
	}
	return found
}

// isSelf reports whether a value of a class's body may be that class, or its singleton class.
func isSelf(v *ir.Value) bool {
	switch v.Op {
	case ir.Self, ir.Definee:
		return true
	case ir.SingletonClass:
		return isSelf(v.Args[0])
	default:
		return v.Op == ir.Send && declarations[v.Name] && isSelf(v.Args[0])
	}
}

// keepsSelf reports whether a class's body, or a block in it, gives the class to nothing but declarations.
func keepsSelf(body *ir.Body) bool {
	keeps := true
	body.Func.Each(func(v *ir.Value) {
		passed := v.Args
		switch v.Op {
		case ir.MakeBlock, ir.MakeLambda:
			passed, keeps = nil, keeps && keepsSelf(v.Aux.(*ir.Body))
		case ir.Exec:
			passed, keeps = nil, keeps && (!isSelf(v.Args[0]) || keepsSelf(v.Aux.(*ir.Body)))
		case ir.GetIvar, ir.SetIvar, ir.SingletonClass, ir.Define:
			passed = passed[1:]
		case ir.Send:
			if _, declares := declarations[v.Name]; declares && isSelf(v.Args[0]) {
				return
			}
			passed = passed[:len(passed)-1] // The caller is only compared.
		default:
		}
		keeps = keeps && !slices.ContainsFunc(passed, isSelf)
	})
	return keeps && (body.Kind == ir.ClassBody || !slices.ContainsFunc(body.Func.Blocks, func(block *ir.Block) bool {
		return block.Control != nil && isSelf(block.Control)
	}))
}

// noteClass takes in the Exec of a class statement of the program's.
func (s *Search) noteClass(exec *ir.Value, outer *ir.Body) {
	class, body := exec.Args[0], exec.Aux.(*ir.Body)
	switch {
	case class.Op != ir.OpenClass && class.Op != ir.OpenModule:
		if isSelf(class) {
			s.owners[body] = s.owners[outer]
		}
	case keepsSelf(body) && !slices.Contains(s.library.Constants, class.Name):
		s.owners[body] = class.Name
	default:
		s.reach(class.Name)
	}
}

// define has a method wait for its class, and then for its name.
func (s *Search) define(v *ir.Value) {
	method := v.Aux.(*ir.Body)
	// What has no owner is under "", which is always live.
	switch owner := s.owners[method.Parent]; {
	case !s.live[owner] && isSelf(v.Args[0]):
		s.dormant[owner] = append(s.dormant[owner], v)
	case s.isLive(v.Name):
		s.visitTree(method)
	default:
		s.waiting[v.Name] = append(s.waiting[v.Name], method)
	}
}

func (s *Search) wakeAll() {
	for len(s.dormant) > 0 {
		s.reach(slices.Min(slices.Collect(maps.Keys(s.dormant))))
	}
}
