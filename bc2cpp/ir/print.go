package ir

import (
	"fmt"
	"strings"
)

var (
	repNames   = [...]string{Int: ":int", Word: ":word", Float: ":float", Bool: ":bool"}
	blockKinds = [...]string{"Goto", "If", "Return", "Break", "ReturnOuter", "Unreachable", "Try", "Entries"}
)

// String prints the function, a line for each value.
func (f *Func) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "func %s\n", f.Body.Label)
	for _, b := range f.Blocks {
		fmt.Fprintf(&out, "%s:", b)
		if len(b.Preds) > 0 {
			fmt.Fprintf(&out, " from %v", b.Preds)
		}
		if b.Handler != nil {
			fmt.Fprintf(&out, " handler %s", b.Handler)
		}
		out.WriteString("\n")
		for _, v := range b.Values {
			fmt.Fprintf(&out, "  %s\n", v.Definition())
		}
		fmt.Fprintf(&out, "  %s", blockKinds[b.Kind])
		if b.Control != nil {
			fmt.Fprintf(&out, " %s", b.Control)
		}
		for _, succ := range b.Succs {
			fmt.Fprintf(&out, " %s", succ)
		}
		out.WriteString("\n")
	}
	return out.String()
}

func (b *Block) String() string { return fmt.Sprintf("b%d", b.ID) }

// String names the value, or spells a constant.
func (v *Value) String() string {
	if v.Op != Const {
		return fmt.Sprintf("v%d", v.ID)
	}
	switch x := v.Aux.(type) {
	case Nil:
		return "nil"
	case Undef:
		return "undef"
	case Symbol:
		return ":" + string(x)
	case float64:
		return fmt.Sprintf("%#g", x)
	}
	return fmt.Sprint(v.Aux)
}

// Definition prints the value's operation and operands.
func (v *Value) Definition() string {
	words := []string{v.Op.String()}
	if v.Rep != Void {
		words = []string{v.String() + repNames[v.Rep], "=", v.Op.String()}
	}
	if v.Name != "" {
		words = append(words, v.Name)
	}
	switch aux := v.Aux.(type) {
	case *Body:
		words = append(words, "<"+aux.Label+">")
	case *Variable:
		words = append(words, aux.Name)
	case *Primitive:
		words = append(words, aux.Function)
	case *Assumption:
		words = append(words, aux.Name)
	case Promise:
		words = append(words, "promised", aux.Kind.String())
	case string:
		words = append(words, fmt.Sprintf("%q", aux))
	}
	if v.Op == CheckKind || v.Op == IsKind {
		words = append(words, Kind(v.Int).String())
	} else if v.Int != 0 || v.Op == Param {
		words = append(words, fmt.Sprintf("#%d", v.Int))
	}
	words = append(words, Map(v.Args, (*Value).String)...)
	if v.Unchecked {
		words = append(words, "unchecked")
	}
	if v.Exit != nil {
		words = append(words, "else", v.Exit.String())
	}
	return strings.Join(words, " ")
}
