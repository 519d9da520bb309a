package opt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// Remark says what became of one call or instance variable in hot code.
type Remark struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Name    string `json:"name"`
	Outcome string `json:"outcome"` // "inlined", "direct", "proven", "typed" or "dynamic"
	Reason  string `json:"reason"`
	InLoop  bool   `json:"in_loop"`
}

// remark reports on the value being rewritten, given what replaces it.
func (s *specialiser) remark(result *ir.Value) {
	v, pos := s.v, s.v.Pos
	if !slices.Contains([]ir.Op{ir.Inlined, ir.Send, ir.GetIvar, ir.SetIvar}, v.Op) {
		return
	}
	// Of the insides of an inlined core method, only a call that it makes for the program is of interest.
	if pos.Body.Core && (result != nil || strings.HasPrefix(v.Name, "__")) {
		return
	}
	for pos.Body.Core && pos.InlinedIn != nil {
		pos = pos.InlinedIn
	}
	remark := Remark{File: pos.Body.File, Line: pos.Line, Name: v.Name, Outcome: "typed", Reason: "on " + s.describe(v.Args[0]), InLoop: s.looping}
	switch {
	case v.Op == ir.Inlined:
		remark.Name, remark.Outcome = v.Aux.(*target).name, "inlined"
	case result == nil:
		remark.Outcome, remark.Reason = "dynamic", s.obstacle(v)
	case promiseOf(raw(result)).Certain():
		remark.Outcome, remark.Reason = "proven", "it holds "+s.describe(v)
	case result.Op == ir.CallDirect || result.Has(ir.Calls) && (result.Aux == sendNamed || result.Aux == sendArray):
		remark.Outcome = "direct"
	}
	s.options.Explain(remark)
}

func (s *specialiser) describe(x *ir.Value) string {
	t := s.TypeOf(x)
	names := ir.Map(s.Classes(t), (*world.Class).String)
	if t.Bits&prove.Big != 0 {
		names = append(names, "a bigint")
	}
	if t.Bits&prove.Unknown != 0 || len(names) == 0 {
		names = append(names, "an unknown class")
	}
	return strings.Join(names, " or ")
}

// obstacle says why an operation stayed dynamic.
func (s *specialiser) obstacle(v *ir.Value) string {
	receiver := s.describe(v.Args[0])
	if v.Op != ir.Send {
		return "it has no one slot in " + receiver
	}
	switch t := s.predict(v); {
	case t == nil:
		return "the receiver may be " + receiver
	case t.kind() != ir.AnyKind && !t.method.Builtin && t.method.Body != nil:
		return fmt.Sprintf("`%s` is redefined on %s at %s:%d", v.Name, t.method.Owner, t.method.Body.File, t.method.Body.Line)
	case t.method.Kind == world.Native:
		return fmt.Sprintf("%s#%s(%s) is a C function", t.method.Owner, v.Name, strings.Join(ir.Map(v.Arguments(), s.describe), ", "))
	case v.Call().Breaks:
		return "its block may `break`, and is not inlined"
	}
	return "its arguments are matched to parameters at run time"
}
