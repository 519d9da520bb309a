package emit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// unit prints one body: its frame's struct, its main and generic functions, and its descriptor.
type unit struct {
	*Shard
	*ir.Unit
	name string

	slots    map[*ir.Value]int // where the frame holds the generic values that outlive a switch of copies
	points   table[place]
	resumes  map[place]*ir.Resume
	pieces   map[*ir.Block]int // which C++ function each generic block that can run is in
	closures map[int]*ir.Value // by the generic copy's ID
	retained int
	landings table[*ir.Block]

	// A protected unit runs under a catch point, so its frame belongs to a wrapper.
	protected, catchesReturn, keepsProc bool
}

type place struct {
	block *ir.Block
	index int
}

// maxSharedEntry is the most parameters for which the runtime has an entry that any body can use.
const maxSharedEntry = 4

func takesBlock(body *ir.Body) bool { return body.Kind != ir.BlockBody || body.Signature.Block }

func parameters(body *ir.Body) []string {
	names := []string{"self"}
	if body.Kind == ir.BlockBody {
		names[0] = "proc"
	}
	for i := range body.Params() {
		names = append(names, fmt.Sprintf("p%d", i))
	}
	if takesBlock(body) {
		names = append(names, "block")
	}
	if body.Kind != ir.BlockBody && !body.Direct() {
		names = append(names, "proc")
	}
	return names
}

func signature(body *ir.Body) string {
	return fmt.Sprintf("Value %s(Up up, Value %s)", body.Name, strings.Join(parameters(body), ", Value "))
}

// hasHome reports whether any code reads the body's proc from its static variable.
func hasHome(body *ir.Body) bool {
	used := body.Scoped
	body.Walk(func(inner *ir.Body) {
		inner.Func.Each(func(v *ir.Value) { used = used || v.Op == ir.StaticProc && v.Aux == body })
	})
	return body.Once && used
}

// Add prints a body.
func (s *Shard) Add(optimised *ir.Unit) {
	u := &unit{
		Shard: s, Unit: optimised, name: optimised.Body.Name,
		slots: map[*ir.Value]int{}, resumes: map[place]*ir.Resume{}, closures: map[int]*ir.Value{},
	}
	u.findEntries()
	var generic string
	if u.Generic != nil {
		generic = u.genericFunction()
	}
	main := u.newPrinter(u.Main).mainFunction()
	if hasHome(u.Body) {
		fmt.Fprintf(&s.code, "\nRB_PER_STATE Value %s;", s.home(u.Body))
	}
	u.frameStruct()
	s.code.WriteString(generic + main)
	u.descriptor()
}

func (u *unit) point(resume *ir.Resume) int {
	at := place{resume.Block, resume.Index}
	n, added := u.points.number(at)
	if added {
		u.resumes[at] = resume
		for _, v := range resume.Values {
			u.slot(v)
		}
	}
	return n + 1
}

func (u *unit) slot(v *ir.Value) string {
	if _, ok := u.slots[v]; !ok {
		u.slots[v] = len(u.slots)
	}
	return fmt.Sprintf("s.r[%d]", u.slots[v])
}

func (u *unit) findEntries() {
	ownEnv := false
	u.Main.Each(func(v *ir.Value) {
		switch aux := v.Aux.(type) {
		case *ir.Resume:
			u.point(aux)
		case *ir.Value:
			u.slot(aux)
		case *ir.Env:
			ownEnv = ownEnv || aux == u.Body.Env
		}
	})
	for _, handler := range slices.SortedFunc(maps.Keys(u.Handlers), func(a, b *ir.Block) int { return a.ID - b.ID }) {
		u.point(u.Handlers[handler])
	}
	if entry := u.Main.Blocks[0]; entry.Kind == ir.Entries {
		for _, landing := range entry.Succs {
			u.landings.number(landing)
		}
	}
	u.catchesReturn = u.Body.CatchesReturn()
	u.protected = len(u.Handlers) > 0 || u.catchesReturn && ownEnv
}

// closure returns the member of the frame that holds an environment or block.
func (u *unit) closure(v *ir.Value) string {
	if origin := u.Origin[v]; origin != nil {
		v = origin
	}
	u.closures[v.ID] = v
	return fmt.Sprintf("s.c%d", v.ID)
}

// ownEnv returns the address of the body's own environment.
func (u *unit) ownEnv() string {
	address := "nullptr"
	f := u.Main
	if u.Generic != nil {
		f = u.Generic
	}
	f.Each(func(v *ir.Value) {
		if v.Op == ir.NewEnv && v.Aux == u.Body.Env && v.Pos.InlinedIn == nil {
			address = "&" + u.closure(v) + ".env"
		}
	})
	return address
}

func (u *unit) frameStruct() {
	base := map[bool]string{false: "Frame", true: "ScopedFrame"}[u.Body.Scoped]
	fmt.Fprintf(&u.code, "\nstruct %s_frame : %s {\n", u.name, base)
	if u.protected {
		fmt.Fprintf(&u.code, "  Value %s;\n", strings.Join(parameters(u.Body), ", "))
	} else if u.keepsProc {
		u.code.WriteString("  Value proc;\n")
	}
	for _, id := range slices.Sorted(maps.Keys(u.closures)) {
		if env, ok := u.closures[id].Aux.(*ir.Env); ok {
			fmt.Fprintf(&u.code, "  Env<%d> c%d;\n", env.Size, id)
		} else {
			fmt.Fprintf(&u.code, "  Block c%d;\n", id)
		}
	}
	if u.retained > 0 {
		fmt.Fprintf(&u.code, "  volatile Value retained[%d];\n", u.retained)
	}
	if len(u.slots) > 0 {
		fmt.Fprintf(&u.code, "  Value r[%d];\n", len(u.slots))
	}
	u.code.WriteString("};\n")
}

// opening sets up the frame.
func (u *unit) opening() string {
	body := u.Body
	text := fmt.Sprintf("  %s_frame s;\n  s.link.up = up;\n", u.name)
	self, proc := "self", "proc"
	if body.Kind == ir.BlockBody {
		self = "block_self(proc)"
	} else if body.Direct() && body.Scoped {
		proc = own(u.home(body))
	} else if body.Kind != ir.MethodBody && hasHome(body) {
		text += fmt.Sprintf("  settle(%s, proc);\n", own(u.home(body)))
	}
	if body.Scoped {
		text += fmt.Sprintf("  s.show(%s, %s, %s);\n", self, proc, u.ownEnv())
	}
	if len(u.Reentry) > 0 {
		text += "  s.escaped = 0;\n"
	}
	if u.keepsProc && !u.protected {
		text += "  s.proc = proc;\n"
	}
	return text
}

// returnTarget returns the environment at which a `return` from one of the body's blocks ends, if any.
func (u *unit) returnTarget() string {
	switch {
	case !u.catchesReturn:
		return "nullptr"
	case u.Body.Kind == ir.BlockBody:
		u.keepsProc = true
		return "is_lambda(s.proc) ? " + u.ownEnv() + " : nullptr"
	}
	return u.ownEnv()
}

func (u *unit) descriptor() {
	body := u.Body
	entry, direct, argc := u.name+"_entry", "nullptr", -1
	if body.Simple() && (body.Direct() || body.Kind == ir.BlockBody && !takesBlock(body)) {
		direct, argc = "reinterpret_cast<void (*)()>("+u.name+")", body.Params()
	}
	if argc >= 0 && argc <= maxSharedEntry {
		entry = fmt.Sprintf("enter_%s<%d>", map[bool]string{true: "block", false: "method"}[body.Kind == ir.BlockBody], argc)
	} else {
		args := ir.Map(parameters(body), func(name string) string {
			if name == "proc" {
				return "word(call->proc)"
			} else if name[0] == 'p' {
				return "p[" + name[1:] + "]"
			}
			return "call->" + name + ".w"
		})
		fmt.Fprintf(&u.code, "static mrb_value %s(mrb_state* mrb, const mrb_call* call) {\n  return {within(mrb, [=] {\n", entry)
		if body.Kind == ir.MethodBody || body.Kind == ir.BlockBody {
			fmt.Fprintf(&u.code, "    Value p[%d];\n    bind_arguments(call, %s, p);\n", body.Params()+1, u.body(body))
		}
		fmt.Fprintf(&u.code, "    return %s(call->up, %s);\n  })};\n}\n", u.name, strings.Join(args, ", "))
	}
	u.describe(body, entry, direct, argc)
}

// describe prints the mrb_body through which the rest of mruby knows a body.
func (s *Shard) describe(body *ir.Body, entry, direct string, argc int) {
	flags := "0"
	if !body.HasSignature {
		flags = "MRB_BODY_NO_ENTER"
	}
	s.body(body)
	if body.Core && body.Kind == ir.MethodBody {
		s.code.WriteString("[[gnu::weak]] extern ") // A program that cannot reach it overrides it.
	}
	fmt.Fprintf(&s.code, "const mrb_body %s_body = {%s, %s, %d, %#x, %#x, %s, %s, sites + %d, %s};\n",
		body.Name, entry, direct, argc, body.Aspec, body.RequiredKeywords, quote(strings.Join(body.Keywords, " ")),
		quote(strings.Join(body.Locals, " ")), s.site(&ir.Pos{Body: body, Line: body.Line}, body), flags)
}
