// Package lift turns bytecode into SSA form.
package lift

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/rite"
)

// Options says what the rest of the program may do.
type Options struct {
	Identity  string // tells this file's bodies from all others
	File      string // "" for core Ruby
	Main      bool
	Binding   bool // any block may be asked for its binding
	Reloads   bool // a file may be run again to make other classes
	OwnCall   bool // `call` may be redefined for a Proc, so `block.call` is no mere yield
	Protected bool // some method may be protected, so calls carry their sender
}

// frameReaders are the C methods that look at their caller's self, proc or environment.
var frameReaders = words(`private public protected module_function attr attr_reader attr_writer attr_accessor
	define_method nesting constants __method__ __callee__ __defined_const? __defined_cvar? __defined_super? autoload`)

// localsReaders are those that see its local variables too. All but the first need the eval gem.
var localsReaders = words("local_variables binding eval instance_eval class_eval module_eval")

var notIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)

func words(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(text) {
		set[word] = true
	}
	return set
}

// scope is a body while it is being lifted.
type scope struct {
	*ir.Body
	irep     *rite.Irep
	parent   *scope
	children []*scope
	path     string
	lambda   bool
	module   bool
	captured map[int]*ir.Variable // by register
	assigned map[int]bool
	readsAll bool // of a root: something in it sees every local variable
	matches  bool // of a root: something in it reads `$~`
	shared   bool // of a root: a block needs its environment
}

// unliftable unwinds the lifter when the bytecode is not what mrbc writes.
type unliftable string

// File lifts a file's top level and all within it.
func File(irep *rite.Irep, options Options) (top *ir.Body, err error) {
	defer func() {
		if r := recover(); r != nil {
			reason, ok := r.(unliftable)
			if !ok {
				panic(r)
			}
			top, err = nil, fmt.Errorf("corrupt bytecode: %s", reason)
		}
	}()
	label := "<top (required)>"
	if options.Main {
		label = "<main>"
	}
	root := newScope(irep, nil, &ir.Body{Kind: ir.TopBody, Label: label, Once: !options.Reloads}, "top", options)
	root.walk(func(s *scope) { s.discover(options) })
	root.walk(func(s *scope) { s.findCaptures(options) })
	root.walk(func(s *scope) { s.layOut() })
	root.walk(func(s *scope) { s.Func = translate(s, options) })
	return root.Body, nil
}

func newScope(irep *rite.Irep, parent *scope, body *ir.Body, path string, options Options) *scope {
	sum := sha256.Sum256([]byte(options.Identity + "\x00" + path))
	readable := strings.Trim(notIdentifier.ReplaceAllString(path[max(0, len(path)-60):], "_"), "_")
	body.Name = fmt.Sprintf("r_%s_%x", strings.TrimPrefix(readable, "top_"), sum[:6])
	body.File, body.Core, body.Line, body.Locals = options.File, options.File == "", irep.Code[0].Line, irep.Locals
	s := &scope{Body: body, irep: irep, parent: parent, path: path, captured: map[int]*ir.Variable{}, assigned: map[int]bool{}}
	if parent != nil {
		body.Parent = parent.Body
		parent.Children = append(parent.Children, body)
	}
	return s
}

func (s *scope) walk(visit func(*scope)) {
	visit(s)
	for _, child := range s.children {
		if child != nil {
			child.walk(visit)
		}
	}
}

func (s *scope) root() *scope {
	for s.Kind == ir.BlockBody {
		s = s.parent
	}
	return s
}

// outer returns the scope that is levels out from a block.
func (s *scope) outer(levels int) *scope {
	for ; levels > 0; levels-- {
		if s.Kind != ir.BlockBody {
			panic(unliftable("a variable outside any scope"))
		}
		s = s.parent
	}
	return s
}

// discover makes the scopes of the children, whose kinds and names show in how they are used.
func (s *scope) discover(options Options) {
	code, symbols := s.irep.Code, s.irep.Symbols
	s.children = make([]*scope, len(s.irep.Children))
	repeated := repeatedInstructions(code)
	taken := map[string]int{}
	for i, in := range code {
		body, name := &ir.Body{}, "block"
		switch in.Op {
		case rite.Block, rite.Lambda:
			body.Kind, body.Label = ir.BlockBody, s.blockLabel()
		case rite.Method:
			if i+1 == len(code) || code[i+1].Op != rite.Def {
				panic(unliftable("a method without a name"))
			}
			name = symbols[code[i+1].B]
			body.Kind, body.Label = ir.MethodBody, name
		case rite.Exec:
			body.Kind, body.Label, name = ir.ClassBody, "singleton class", "singleton"
			if opener := code[max(i-1, 0)]; opener.Op == rite.Class || opener.Op == rite.Module {
				name = symbols[opener.B]
				body.Label = map[rite.Opcode]string{rite.Class: "<class:", rite.Module: "<module:"}[opener.Op] + name + ">"
			}
		default:
			continue
		}
		if s.children[in.B] != nil {
			panic(unliftable("a child used twice"))
		}
		body.Once = body.Kind != ir.BlockBody && s.Once && s.Kind != ir.MethodBody && !repeated[i]
		if body.Kind == ir.MethodBody && s.module && callsSuper(s.irep.Children[in.B]) {
			body.Once = false // A module may be among a class's ancestors twice, with a proc for each place.
		}
		if body.Kind == ir.MethodBody && namesCallee(s.irep.Children[in.B]) {
			body.Once = false // Each alias has a proc of its own.
		}
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s %d", name, taken[name])
		}
		s.children[in.B] = newScope(s.irep.Children[in.B], s, body, s.path+"/"+name, options)
		s.children[in.B].lambda, s.children[in.B].module = in.Op == rite.Lambda, in.Op == rite.Exec && code[max(i-1, 0)].Op == rite.Module
	}
}

func callsSuper(irep *rite.Irep) bool {
	return slices.ContainsFunc(irep.Code, func(in rite.Instruction) bool { return in.Op == rite.Super }) || slices.ContainsFunc(irep.Children, callsSuper)
}

func namesCallee(irep *rite.Irep) bool {
	return slices.Contains(irep.Symbols, "__callee__") || slices.ContainsFunc(irep.Children, namesCallee)
}

func (s *scope) blockLabel() string {
	levels := 1
	for outer := s; outer.Kind == ir.BlockBody; outer = outer.parent {
		levels++
	}
	if levels == 1 {
		return "block in " + s.Label
	}
	return fmt.Sprintf("block (%d levels) in %s", levels, s.root().Label)
}

// repeatedInstructions marks those that a backward jump spans.
func repeatedInstructions(code []rite.Instruction) []bool {
	repeated := make([]bool, len(code))
	from := len(code)
	for i := len(code) - 1; i >= 0; i-- {
		if target, ok := code[i].Target(); ok {
			from = min(from, *target)
		}
		repeated[i] = from <= i
	}
	return repeated
}

func (s *scope) capture(levels, register int) *ir.Variable {
	owner := s.outer(levels)
	if owner.captured[register] == nil {
		if register < 1 || register > len(owner.Locals) {
			panic(unliftable("no such local variable"))
		}
		owner.captured[register] = &ir.Variable{Name: owner.Locals[register-1]}
	}
	return owner.captured[register]
}

// findCaptures notes the signature, and what the scope needs from those around it.
func (s *scope) findCaptures(options Options) {
	root := s.root()
	usesBlock := func() { root.UsesBlock, root.shared = true, root.shared || s != root }
	s.Reflects = s.Kind == ir.TopBody || s.Kind == ir.ClassBody
	s.HasEnsure = slices.ContainsFunc(s.irep.Handlers, func(h rite.Handler) bool { return h.Ensure })
	for _, in := range s.irep.Code {
		switch in.Op {
		case rite.Enter:
			s.HasSignature, s.Aspec, s.Signature = true, in.A, rite.DecodeSignature(in.A)
			s.UsesBlock = s.UsesBlock || s.Signature.Block
		case rite.KeyP, rite.KArg:
			if name := s.irep.Symbols[in.B]; !slices.Contains(s.Keywords, name) {
				if in.Op == rite.KArg {
					s.RequiredKeywords |= 1 << len(s.Keywords)
				}
				s.Keywords = append(s.Keywords, name)
			}
		case rite.GetUpvar, rite.SetUpvar:
			variable := s.capture(in.C+1, in.B)
			variable.Users = append(variable.Users, s.Body)
			if in.Op == rite.SetUpvar {
				variable.Writers = append(variable.Writers, s.Body)
				s.outer(in.C + 1).assigned[in.B] = true
			}
		case rite.BlkPush, rite.Super:
			usesBlock()
		case rite.GetGV, rite.SetGV:
			root.matches = root.matches || s.irep.Symbols[in.B] == "$~"
		case rite.Def, rite.Class, rite.Module, rite.Alias, rite.Undef:
			s.Reflects = true
		case rite.Break:
			s.Breaks = !s.lambda
		case rite.ReturnBlk:
			for block := s; block.Kind == ir.BlockBody && !block.lambda; block = block.parent {
				block.Returns = true
			}
		case rite.SSend, rite.SSendB, rite.Send, rite.SendB, rite.LoadSym:
			name := s.irep.Symbols[in.B]
			if name == "block_given?" {
				usesBlock()
				s.Reflects = s.Reflects || in.Op != rite.SSend
			}
			root.matches = root.matches || name == "last_match"
			s.Reflects = s.Reflects || frameReaders[name] && !s.Core
			if localsReaders[name] && !s.Core && (options.Binding || name == "local_variables") {
				s.Reflects, root.readsAll, root.UsesBlock = true, true, true
				root.matches = root.matches || options.Binding
			}
		default:
		}
		if writesA(in.Op) {
			s.assigned[in.A] = true
		}
	}
	root.shared = root.shared || s.Reflects
	if s.Kind == ir.BlockBody && options.Binding && !s.Core {
		root.readsAll = true
	}
}

func writesA(op rite.Opcode) bool {
	switch op {
	case rite.Nop, rite.Enter, rite.Jmp, rite.JmpUW, rite.JmpIf, rite.JmpNot, rite.JmpNil, rite.Return, rite.ReturnBlk,
		rite.Break, rite.SetGV, rite.SetIV, rite.SetCV, rite.SetConst, rite.SetUpvar, rite.Alias, rite.Undef, rite.Err:
		return false
	default:
		return true
	}
}

// fixedBlock reports whether the register is a method's &block, which always holds the method's block.
func (s *scope) fixedBlock(register int) bool {
	return s.Kind == ir.MethodBody && register == s.Signature.BlockRegister() && !s.assigned[register] && !s.readsAll
}

// layOut decides whether the scope has an environment, and where each variable is in it.
func (s *scope) layOut() {
	const head = 2
	root := s.root()
	s.Scoped = s.Reflects || root.matches
	if register := s.Signature.BlockRegister(); s.fixedBlock(register) && s.captured[register] != nil {
		delete(s.captured, register)
		s.shared, s.UsesBlock = true, true
	}
	if len(s.captured) == 0 && !s.Scoped && !s.shared && !s.CatchesReturn() && !root.readsAll {
		return
	}
	s.Env = &ir.Env{Body: s.Body, Head: s == root, Full: root.readsAll}
	if s.Env.Head || s.Env.Full {
		s.Env.Size = head
	}
	if s.Env.Full {
		s.Env.Vars = append(s.Env.Vars, &ir.Variable{Env: s.Env, Index: head, Name: "self"})
		s.captured[0] = s.Env.Vars[0]
		s.Env.Size++
	}
	for register := 1; register <= len(s.Locals); register++ {
		if s.Env.Full {
			s.capture(0, register)
		}
		if variable := s.captured[register]; variable != nil {
			variable.Env, variable.Index = s.Env, s.Env.Size
			s.Env.Vars = append(s.Env.Vars, variable)
			s.Env.Size++
		}
	}
}
