package world

import (
	"math/big"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// loader follows a top level or class body in the order that it is written.
type loader struct {
	*World
	file, body     *ir.Body
	scopes         []*Class
	self           *Class // nil at the top level
	access         ir.Access
	moduleFunction bool
	values         map[*ir.Value]any
}

func (w *World) load(file *ir.Body) {
	if !w.loaded[file] {
		w.loaded[file] = true
		(&loader{World: w, file: file, body: file, access: ir.Private}).run()
	}
}

func (l *loader) run() {
	l.values = map[*ir.Value]any{}
	l.body.Walk(func(body *ir.Body) { l.World.scopes[body], l.bodies[body.Name] = l.scopes, body })
	l.body.Func.Each(func(v *ir.Value) { l.values[v] = l.evaluate(v) })
	if l.self != nil && declaresComputedReaders(l.body) {
		l.self.computedReaders = l.body
	}
}

func (l *loader) enter(body *ir.Body, class *Class, scopes []*Class) {
	(&loader{World: l.World, file: l.file, body: body, scopes: scopes, self: class}).run()
}

func (l *loader) value(v *ir.Value) any {
	if v.Op == ir.Const {
		return v.Aux
	}
	return l.values[v]
}

func (l *loader) class(v *ir.Value) *Class {
	class, _ := l.value(v).(*Class)
	return class
}

func (l *loader) innermost() *Class {
	if len(l.scopes) == 0 {
		return l.Object
	}
	return l.scopes[len(l.scopes)-1]
}

func (l *loader) definee() *Class {
	if l.self == nil {
		return l.Object
	}
	return l.self
}

func (l *loader) evaluate(v *ir.Value) any {
	var constant *Constant
	switch v.Op {
	case ir.Self:
		if l.self != nil {
			return l.self
		}
	case ir.ObjectClass:
		return l.Object
	case ir.Definee:
		return l.definee()
	case ir.SingletonClass:
		if class := l.class(v.Args[0]); class != nil {
			return l.Meta(class)
		}
	case ir.NewString:
		return v.Aux
	case ir.Literal:
		if n := AsInteger(v.Aux); n != nil {
			return n
		}
	case ir.GetConst:
		constant = l.Constant(l.body, v.Name)
	case ir.GetConstIn:
		if scope := l.class(v.Args[0]); scope != nil {
			constant = scope.Constant(v.Name)
		}
	case ir.SetConst:
		l.assigned[v] = l.assign(l.innermost(), v.Name, l.value(v.Args[1]))
	case ir.SetConstIn:
		if scope := l.class(v.Args[0]); scope != nil {
			l.assigned[v] = l.assign(scope, v.Name, l.value(v.Args[1]))
		}
	case ir.OpenClass, ir.OpenModule:
		l.opened[v] = l.open(v)
		l.declared[statement{v.Pos, v.Name}] = l.opened[v]
		return l.opened[v]
	case ir.Exec:
		if class := l.class(v.Args[0]); class != nil {
			l.enter(v.Aux.(*ir.Body), class, append(slices.Clip(l.scopes), class))
		}
	case ir.Define:
		l.defineBody(v)
	case ir.Alias:
		l.alias(l.definee(), v.Name, v.Aux.(string))
	case ir.UndefMethod:
		l.define(l.definee(), v.Name, Method{Kind: Obscure})
	case ir.Send:
		return l.send(v)
	default:
	}
	if constant != nil {
		return constant.Value
	}
	return nil
}

func (l *loader) assign(scope *Class, name string, value any) *Constant {
	constant := scope.constants[name]
	if constant == nil {
		constant = &Constant{Key: scope.Key + "::" + name, File: l.file, Builtin: l.body.Core}
		scope.constants[name] = constant
	}
	constant.Value = nil
	if constant.assignments++; constant.assignments == 1 {
		switch value.(type) {
		case *Class, int64, *big.Int, float64, ir.Symbol:
			constant.Value = value
		}
	}
	return constant
}

func (l *loader) open(v *ir.Value) *Class {
	scope := l.class(v.Args[1])
	if scope == nil {
		scope = l.innermost()
	}
	var class *Class
	if constant := scope.constants[v.Name]; constant != nil {
		class, _ = constant.Value.(*Class)
	}
	if class == nil {
		class = l.register(newClass(v.Name, nil), scope.Key+"::"+v.Name)
		class.Builtin, class.Module, class.declared = l.body.Core, v.Op == ir.OpenModule, !l.body.Core
		class.constant = l.assign(scope, v.Name, class)
		if !class.Module {
			class.Super = l.Object
		}
	}
	// A file that a computed name loads may have been read before its superclass's.
	if v.Op == ir.OpenClass && class.Super == l.Object {
		if super := l.superclass(v.Args[2]); super != nil && !super.Module && !slices.Contains(super.Ancestors(), class) {
			class.Super = super
		}
	}
	return class
}

// superclass evaluates a superclass, reading further files if that is what it takes.
func (l *loader) superclass(v *ir.Value) *Class {
	for _, file := range l.files {
		if l.class(v) != nil || v.Op != ir.GetConst && v.Op != ir.GetConstIn || l.body.Core {
			break
		}
		l.load(file)
		l.values[v] = l.evaluate(v)
	}
	return l.class(v)
}

func (l *loader) define(class *Class, name string, method Method) *Method {
	if method.Name == "" {
		method.Name = name
	}
	method.Owner, method.Builtin = class, l.body.Core
	class.methods[name] = &method
	if !l.body.Core {
		l.byName[name] = append(l.byName[name], &method)
	}
	return &method
}

func (l *loader) defineBody(v *ir.Value) {
	body, class := v.Aux.(*ir.Body), l.class(v.Args[0])
	method := Method{Kind: Ruby, Body: body}
	if class == nil {
		class = l.register(newClass("", l.Object), body.Name)
	} else if v.Args[0].Op == ir.Definee {
		method.Access = l.access
		if l.moduleFunction {
			l.define(l.Meta(class), v.Name, Method{Kind: Ruby, Body: body})
			method.Access = ir.Private
		}
	}
	class.bodies = append(class.bodies, body)
	l.methodOf[body] = l.define(class, v.Name, method)
}

func (l *loader) alias(class *Class, name, original string) {
	method := Method{Kind: Obscure}
	if old := class.Lookup(original); old != nil && (old.Kind != Native || l.body.Core) {
		method = *old
	}
	l.define(class, name, method)
}

// names returns the arguments that are literal Symbols or Strings.
func (l *loader) names(v *ir.Value) []string {
	var names []string
	for _, arg := range v.Arguments() {
		switch name := l.value(arg).(type) {
		case ir.Symbol:
			names = append(names, string(name))
		case string:
			names = append(names, name)
		}
	}
	return names
}

func (l *loader) send(v *ir.Value) any {
	if file := l.required(v); file != nil {
		l.load(file)
		return nil
	}
	args := v.Arguments()
	if x := l.value(v.Args[0]); AsInteger(x) != nil && len(args) == 1 {
		return FoldIntegers(v.Name, x, l.value(args[0]))
	}
	class := l.class(v.Args[0])
	if v.Call().Private {
		class = l.definee()
	}
	if class == nil {
		return nil
	}
	if made := l.makeClass(v, class); made != nil {
		l.opened[v] = made
		return made
	}
	l.declaration(v, class)
	return nil
}

// makeClass follows Struct.new, Data.define and Class.new.
func (l *loader) makeClass(v *ir.Value, maker *Class) *Class {
	var made *Class
	switch maker.Name + "." + v.Name {
	case "Struct.new", "Data.define":
		made = l.register(newClass("", maker), l.body.Name)
		made.Members = l.names(v)
		l.define(l.Meta(made), "new", Method{Kind: Constructor})
		for _, member := range made.Members {
			l.define(made, member, Method{Kind: Reader, Ivar: member})
			l.define(made, member+"=", Method{Kind: Writer, Ivar: member})
		}
	case "Class.new":
		made = l.register(newClass("", l.Object), l.body.Name)
		if args := v.Arguments(); len(args) == 1 && l.class(args[0]) != nil && !l.class(args[0]).Module {
			made.Super = l.class(args[0])
		}
	default:
		return nil
	}
	if block := v.BlockArgument(); block.Op == ir.MakeBlock {
		l.enter(block.Aux.(*ir.Body), made, l.scopes)
	}
	return made
}

// declaration follows the calls that shape a class.
func (l *loader) declaration(v *ir.Value, class *Class) {
	names := l.names(v)
	switch v.Name {
	case "attr", "attr_reader", "attr_writer", "attr_accessor":
		for _, name := range names {
			if v.Name != "attr_writer" {
				l.define(class, name, Method{Kind: Reader, Ivar: "@" + name, Access: l.access})
			}
			if v.Name == "attr_writer" || v.Name == "attr_accessor" {
				l.define(class, name+"=", Method{Kind: Writer, Ivar: "@" + name, Access: l.access})
			}
		}
	case "include", "prepend", "extend":
		for _, arg := range slices.Backward(v.Arguments()) {
			switch module := l.class(arg); {
			case module == nil || !module.Module:
			case v.Name == "include":
				class.includes = append(class.includes, module)
			case v.Name == "prepend":
				class.prepends = append(class.prepends, module)
			default:
				l.Meta(class).includes = append(l.Meta(class).includes, module)
			}
		}
	case "alias_method":
		if len(names) == 2 {
			l.alias(class, names[0], names[1])
		}
	case "define_method", "undef_method", "remove_method":
		for _, name := range names {
			l.define(class, name, Method{Kind: Obscure})
		}
	case "public", "protected", "private", "module_function":
		access := map[string]ir.Access{"protected": ir.Protected, "private": ir.Private}[v.Name]
		if len(v.Arguments()) == 0 {
			l.access, l.moduleFunction = access, v.Name == "module_function"
		}
		for _, name := range names {
			if method := class.methods[name]; method != nil && v.Name == "module_function" {
				l.define(l.Meta(class), name, Method{Kind: method.Kind, Body: method.Body, Ivar: method.Ivar})
			} else if method != nil {
				method.Access = access
			}
		}
	}
}
