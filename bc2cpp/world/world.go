package world

import (
	_ "embed"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// builtins lists the classes and methods of a fresh interpreter. list_builtins.rb writes it.
//
//go:embed builtins.txt
var builtins string

// World is what a program defines.
type World struct {
	Object *Class

	named    map[string]*Class // the built-in classes
	classes  []*Class
	byKey    map[string]*Class
	bodies   map[string]*ir.Body
	scopes   map[*ir.Body][]*Class
	methodOf map[*ir.Body]*Method
	opened   map[*ir.Value]*Class
	declared map[statement]*Class
	assigned map[*ir.Value]*Constant
	byName   map[string][]*Method // those that the program itself defines
	files    []*ir.Body
	loaded   map[*ir.Body]bool
	lazy     map[*ir.Body]bool
}

// Build reads the core's files, then the program's as main requires them, then any others.
func Build(core, program []*ir.Body, main *ir.Body) *World {
	w := &World{
		named: map[string]*Class{}, scopes: map[*ir.Body][]*Class{}, methodOf: map[*ir.Body]*Method{},
		opened: map[*ir.Value]*Class{}, assigned: map[*ir.Value]*Constant{}, byName: map[string][]*Method{},
		declared: map[statement]*Class{}, files: program, loaded: map[*ir.Body]bool{}, lazy: map[*ir.Body]bool{},
		byKey: map[string]*Class{}, bodies: map[string]*ir.Body{},
	}
	w.readBuiltins()
	for _, file := range core {
		w.load(file)
	}
	if main != nil {
		w.load(main)
	}
	w.findLazyFiles()
	for _, file := range program {
		w.load(file)
	}
	w.guessReaders()
	return w
}

func (w *World) readBuiltins() {
	named := func(name string) *Class {
		if w.named[name] == nil && name != "-" {
			w.named[name] = w.register(newClass(name, nil), name)
			w.named[name].Builtin = true
		}
		return w.named[name]
	}
	w.Object = named("Object")
	lines := ir.Map(strings.Split(strings.TrimSpace(builtins), "\n"), strings.Fields)
	for _, words := range lines {
		if class := named(words[0]); words[1] == "<" {
			class.Super, class.includes = named(words[2]), ir.Map(words[3:], named)
			class.Module = class.Super == nil && class.Name != "BasicObject"
			scope, name := w.Object, class.Name
			if outer, inner, nested := strings.Cut(name, "::"); nested {
				scope, name = named(outer), inner
			}
			scope.constants[name] = &Constant{Key: class.Key, Value: class, Builtin: true}
		}
	}
	for _, words := range lines {
		class := named(words[0])
		if words[1] == "." {
			class = w.Meta(class)
		} else if words[1] != "#" {
			continue
		}
		for _, name := range words[2:] {
			class.methods[name] = &Method{Name: name, Owner: class, Builtin: true}
		}
	}
	for kind := ir.IntegerKind; kind < ir.IdentityKind; kind++ {
		named(kind.String()).Kind = kind
	}
}

// Named returns a built-in class.
func (w *World) Named(name string) *Class { return w.named[name] }

// Meta returns the singleton class of a class or module.
func (w *World) Meta(c *Class) *Class {
	if c.meta == nil {
		super := w.named["Class"]
		if c.Module {
			super = w.named["Module"]
		} else if c.Super != nil && c.Attached == nil {
			super = w.Meta(c.Super)
		}
		c.meta = w.register(newClass(c.Name, super), c.Key+metaSuffix)
		c.meta.Attached, c.meta.Builtin = c, c.Builtin
	}
	return c.meta
}

// MethodOf returns the method that a body, or the body around a block, was defined as. It may be nil.
func (w *World) MethodOf(body *ir.Body) *Method { return w.methodOf[body.Root()] }

// ClassOf returns the class whose body this is, or nil.
func (w *World) ClassOf(body *ir.Body) *Class {
	if scopes := w.scopes[body]; body.Kind == ir.ClassBody && len(scopes) > 0 {
		return scopes[len(scopes)-1]
	}
	return nil
}

// Opened returns the class that a class statement, or a call such as Struct.new, makes or opens, or nil.
func (w *World) Opened(v *ir.Value) *Class { return w.opened[v] }

// Declared returns the class whose slots a class statement declares, or nil. The statement may be a copy.
func (w *World) Declared(v *ir.Value) *Class {
	if class := w.declared[statement{v.Pos, v.Name}]; class != nil && class.declared && class.Plain() {
		return class
	}
	return nil
}

type statement struct {
	pos  *ir.Pos
	name string
}

// Assigned returns the constant that a SetConst assigns, or nil.
func (w *World) Assigned(v *ir.Value) *Constant { return w.assigned[v] }

// Definitions lists the program's own methods of that name.
func (w *World) Definitions(name string) []*Method { return w.byName[name] }

// Constant resolves a name as it is written in a body.
func (w *World) Constant(from *ir.Body, name string) *Constant {
	scopes := w.scopes[from.Root()]
	for _, scope := range slices.Backward(scopes) {
		if constant := scope.constants[name]; constant != nil {
			return constant
		}
	}
	if len(scopes) > 0 {
		inner := scopes[len(scopes)-1]
		if inner.Attached != nil {
			inner = inner.Attached
		}
		if constant := inner.Constant(name); constant != nil {
			return constant
		}
	}
	return w.Object.Constant(name)
}

// Constant resolves Class::name.
func (c *Class) Constant(name string) *Constant {
	for _, ancestor := range c.Ancestors() {
		if constant := ancestor.constants[name]; constant != nil {
			return constant
		}
	}
	return nil
}

// Settled reports whether a constant can be expected to exist whenever a body runs.
func (w *World) Settled(constant *Constant, from *ir.Body) bool {
	for from.Parent != nil {
		from = from.Parent
	}
	return constant.Builtin || constant.File == from || !w.lazy[constant.File]
}

// findLazyFiles marks the files that only methods ask for by name, and which may never be loaded.
func (w *World) findLazyFiles() {
	for _, file := range w.files {
		file.Walk(func(body *ir.Body) {
			body.Func.Each(func(v *ir.Value) {
				if required := w.required(v); required != nil && !w.loaded[required] && body.Root().Kind == ir.MethodBody {
					w.lazy[required] = true
				}
			})
		})
	}
}

// required returns the file that a call loads by a literal name, or nil.
func (w *World) required(v *ir.Value) *ir.Body {
	require, ok := AsRequire(v)
	if !ok || require.Computed {
		return nil
	}
	name := strings.TrimSuffix(require.Name, ".rb") + ".rb"
	if require.Relative {
		name = path.Join(path.Dir(v.Pos.Body.File), name)
	}
	for _, file := range w.files {
		if file.File == name || !require.Relative && strings.HasSuffix(file.File, "/"+name) {
			return file
		}
	}
	return nil
}

// Require is a call that loads a file.
type Require struct {
	Name     string // as written; of a computed name, the literal text that it starts with
	Relative bool
	Computed bool
}

// AsRequire recognises a call of require, require_relative, load or autoload.
func AsRequire(v *ir.Value) (Require, bool) {
	if v.Op != ir.Send || len(v.Arguments()) == 0 || !v.Call().Private && v.Args[0].Name != "Kernel" {
		return Require{}, false
	}
	args := v.Arguments()
	name := args[0]
	switch v.Name {
	case "require", "require_relative", "load":
	case "autoload":
		name = args[len(args)-1]
	default:
		return Require{}, false
	}
	require := Require{Relative: v.Name == "require_relative"}
	if name.Op == ir.Interpolate || name.Op == ir.Send && name.Name == "+" {
		name, require.Computed = name.Args[0], true
	}
	text, literal := name.Aux.(string)
	require.Name, require.Computed = text, require.Computed || !literal
	return require, true
}

func sortedMethods(c *Class) []*Method {
	return ir.Map(slices.Sorted(maps.Keys(c.methods)), func(name string) *Method { return c.methods[name] })
}
