package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// printer prints one of a unit's two functions.
type printer struct {
	*unit
	f         *ir.Func
	generic   bool
	out       strings.Builder
	locals    [ir.Bool + 1][]string
	handler   string // what s.handler is known to hold
	pos       *ir.Pos
	exits     table[*ir.Value]
	registers table[*ir.Register]
	uses      []int
	tabled    map[*ir.Block]bool // the comparisons that a jump table has made

	checksStack bool // on entry, and not before each call
}

func (u *unit) newPrinter(f *ir.Func) *printer {
	return &printer{unit: u, f: f, generic: f == u.Generic, tabled: map[*ir.Block]bool{}}
}

func (p *printer) line(format string, args ...any) {
	if p.LineDirectives && p.pos != nil && !p.pos.Body.Core {
		fmt.Fprintf(&p.out, "#line %d %s\n", max(p.pos.Line, 1), quote(p.pos.Body.File))
	}
	fmt.Fprintf(&p.out, "  "+format+"\n", args...)
}

func (p *printer) label(format string, args ...any) {
	fmt.Fprintf(&p.out, format+":;\n", args...)
	p.handler = ""
}

func (p *printer) text(header string) string {
	for rep, cppType := range []string{ir.Tagged: "Value", ir.Int: "Int", ir.Word: "Word", ir.Float: "double", ir.Bool: "bool"} {
		for names := range slices.Chunk(p.locals[rep], 16) {
			header += fmt.Sprintf("  %s %s;\n", cppType, strings.Join(names, ", "))
		}
	}
	return p.atDefinition(header) + p.out.String() + "}\n"
}

// atDefinition puts code that belongs to no statement on the line where the body starts.
func (p *printer) atDefinition(code string) string {
	if !p.LineDirectives || p.Body.Core {
		return code
	}
	return fmt.Sprintf("#line %d %s\n%s\n", max(p.Body.Line, 1), quote(p.Body.File), strings.ReplaceAll(code, "\n", ""))
}

func (p *printer) mainFunction() string {
	p.checksStack = p.protected || slices.ContainsFunc(p.f.Blocks, (*ir.Block).MakesCall)
	p.uses = p.f.Uses()
	p.pos = &ir.Pos{Body: p.Body, Line: p.Body.Line}
	for _, b := range p.f.Blocks {
		if !p.tabled[b] {
			p.block(b, 0)
		}
	}
	p.exitStubs()
	p.function(p.Body)
	target, attributes := p.returnTarget(), map[bool]string{true: "RB_COLD "}[!p.Hot && p.Generic == nil]
	opening := p.opening()
	if p.checksStack {
		opening = "  check_stack(up);\n" + opening
	}
	if !p.protected {
		return p.text(attributes + signature(p.Body) + " {\n" + opening)
	}
	generic := "nullptr"
	if p.Generic != nil {
		generic = p.name + "_generic"
	}
	header := fmt.Sprintf("%sstatic Value %s_main(Frame& frame) {\n  auto& s = static_cast<%[2]s_frame&>(frame);\n", attributes, p.name)
	for _, name := range parameters(p.Body) {
		header += fmt.Sprintf("  Value %s = s.%[1]s;\n", name)
		opening += fmt.Sprintf("  s.%s = %[1]s;\n", name)
	}
	return p.text(header) + p.atDefinition(fmt.Sprintf("%s {\n%s  return run_protected(s, %s_main, %s, %s);\n}\n", signature(p.Body), opening, p.name, generic, target))
}

func (p *printer) block(b *ir.Block, start int) {
	p.label("b%d", b.ID)
	for _, phi := range b.Phis() {
		p.declare(phi)
	}
	for i := start; ; i++ {
		if n, ok := p.points.numbers[place{b, i}]; ok {
			p.label("p%d", n+1)
		}
		if i == len(b.Values) {
			break
		}
		if v := b.Values[i]; v.Op != ir.Phi {
			if v.Pos != nil {
				p.pos = v.Pos
			}
			if v.Has(ir.Raises) {
				p.protect(b)
			}
			if v.Has(ir.Calls) && !p.generic && !p.checksStack {
				p.line("check_stack(s.link.up);")
			}
			p.value(v)
		}
	}
	p.ending(b)
}

// protect says which handler catches what is raised next.
func (p *printer) protect(b *ir.Block) {
	handler := "0"
	if b.Handler != nil {
		handler = fmt.Sprint(p.point(p.Handlers[b.Handler]))
	}
	if len(p.Handlers) > 0 && handler != p.handler {
		p.line("s.handler = %s;", handler)
		p.handler = handler
	}
}

func (p *printer) ending(b *ir.Block) {
	switch b.Kind {
	case ir.If:
		if p.jumpTable(b) {
			return
		}
		condition := p.native(b.Control)
		if taken, other := b.Succs[0], b.Succs[1]; !b.Detour && taken.Detour != other.Detour {
			condition = map[bool]string{true: "RB_UNLIKELY(", false: "RB_LIKELY("}[taken.Detour] + condition + ")"
		}
		p.line("if (%s) { %s }", condition, p.edge(b, b.Succs[0]))
		p.line("%s", p.edge(b, b.Succs[1]))
	case ir.Goto, ir.Try:
		p.line("%s", p.edge(b, b.Succs[0]))
	case ir.Entries:
		if p.protected {
			p.land()
		}
		p.line("%s", p.edge(b, b.Succs[0]))
	case ir.Return:
		p.line("return %s;", p.tagged(b.Control))
	case ir.Break, ir.ReturnOuter:
		proc := "proc"
		if p.generic {
			proc, p.keepsProc = "s.proc", true
		}
		p.pos = b.Pos
		p.protect(b)
		p.line("return %s(%s, %s, %s);", map[bool]string{true: "break_from", false: "return_from"}[b.Kind == ir.Break], p.here(), proc, p.tagged(b.Control))
	default:
		p.line("__builtin_unreachable();")
	}
}

// edge assigns the phis, all at once, and jumps.
func (p *printer) edge(from, to *ir.Block) string {
	var reads, writes []string
	at := slices.Index(to.Preds, from)
	phis := to.Phis()
	for i, phi := range phis {
		arg := p.as(phi.Args[at], p.repOf(phi))
		if phi.HeldTagged {
			arg = p.tagged(phi.Args[at])
		}
		if len(phis) > 1 && phi.Args[at].Op != ir.Const {
			reads, arg = append(reads, fmt.Sprintf("auto t%d = %s;", i, arg)), fmt.Sprintf("t%d", i)
		}
		writes = append(writes, fmt.Sprintf("%s = %s;", p.variable(phi), arg))
	}
	if landing := p.Reentry[ir.Edge{From: from, To: to}]; landing != nil {
		writes = append(writes, fmt.Sprintf("if (!s.escaped) return s.hand_back(%d);", p.landings.numbers[landing]))
	}
	jump := fmt.Sprintf("goto b%d;", to.ID)
	if p.pieces[from] != p.pieces[to] {
		jump = fmt.Sprintf("return s.hand_back(%d);", p.points.numbers[place{to, len(phis)}]+1)
	}
	statements := strings.Join(slices.Concat(reads, writes, []string{jump}), " ")
	if len(reads) > 0 {
		return "{ " + statements + " }"
	}
	return statements
}

// land goes to the loop at which the generic copy handed back.
func (p *printer) land() {
	for i, landing := range p.landings.items[min(1, len(p.landings.items)):] {
		p.line("if (s.point == %d) goto b%d;", i+1, landing.ID)
	}
}

// saves lists the statements that put a Point's values where the generic copy finds them.
func (p *printer) saves(point *ir.Value) []string {
	resume := point.Aux.(*ir.Resume)
	var statements []string
	for i, v := range resume.Values {
		if v.Op != ir.StaticProc {
			statements = append(statements, fmt.Sprintf("%s = %s;", p.slot(v), p.saved(point.Args[i])))
		}
	}
	for i, slot := range resume.Slots {
		x := p.saved(point.Args[len(resume.Values)+i])
		if p.Virtual[slot.Env] {
			statements = append(statements, fmt.Sprintf("%s.storage[%d] = %s;", p.closure(slot.Env), slot.Var.Index, x))
		} else {
			statements = append(statements, fmt.Sprintf("save_variable(word(&%s), %d, %s);", p.closure(slot.Env), slot.Var.Index, x))
		}
	}
	return statements
}

// saved is tagged, in as little code as may be.
func (p *printer) saved(v *ir.Value) string {
	if v.Op != ir.Const && (v.Rep == ir.Float || v.Rep == ir.Int && !isFixnum(v)) {
		return "box_cold(" + p.native(v) + ")"
	} else if v.Op == ir.UnboxInt {
		return "fixnum(" + p.native(v) + ")"
	}
	return p.tagged(v)
}

// exitStubs prints the side exits. Each ends in the saves that it has in common with earlier ones.
func (p *printer) exitStubs() {
	if len(p.exits.items) == 0 {
		return
	}
	p.pos = nil
	type tail struct {
		statement string
		next      int
	}
	saves := ir.Map(p.exits.items, p.saves)
	counts := map[string]int{}
	for _, statement := range slices.Concat(saves...) {
		counts[statement]++
	}
	var tails table[tail]
	for i, statements := range saves {
		slices.SortStableFunc(statements, func(a, b string) int { return counts[b] - counts[a] })
		next := 0
		for _, statement := range statements {
			n, _ := tails.number(tail{statement, next})
			next = n + 1
		}
		p.line("x%d: s.point = %d; goto t%d;", i, p.point(p.exits.items[i].Aux.(*ir.Resume)), next)
	}
	for i, t := range slices.Backward(tails.items) {
		p.line("t%d: %s goto t%d;", i+1, t.statement, t.next)
	}
	p.label("t0")
	if p.protected {
		p.line("return kUndef;")
		return
	}
	finish := p.name + "_generic(s)"
	if p.catchesReturn {
		finish = fmt.Sprintf("run_catching_return(s, %s_generic, %s)", p.name, p.returnTarget())
	}
	if len(p.Reentry) == 0 {
		p.line("return %s;", finish)
		return
	}
	p.line("if (Value result = %s; result != kUndef) return result;", finish)
	p.land()
	p.line("__builtin_unreachable();")
}
