package emit

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// cached prints the operations that need data of their own.
func (p *printer) cached(v *ir.Value) string {
	x := func(template string) string { return p.expand(template, v) }
	site := func(cppType string) string { return p.shared(cppType, p.symbolAddress(v.Name), v.Pos.Body.Root().Name) }
	switch v.Op {
	case ir.GetIvar:
		return "get_ivar(" + site("IvarSite") + x(", $0)")
	case ir.SetIvar:
		return x("set_ivar($H, ") + site("IvarSite") + x(", $0, $1)")
	case ir.GetClassVar:
		return x("get_class_variable($H, ") + site("ClassVariableSite") + x(", $0)")
	case ir.SetClassVar:
		return x("set_class_variable($H, ") + site("ClassVariableSite") + x(", $0, $1)")
	case ir.GetConst:
		return x("get_constant($H, ") + site("ConstantSite") + x(", $0)")
	case ir.GetConstIn:
		return x("get_constant_in($H, ") + own(p.static("ConstantSite", "{"+p.symbolAddress(v.Name)+"}")) + x(", $0)")
	case ir.GetGlobal:
		if v.Name == "$!" {
			return "state()->errinfo.w"
		}
		return p.global(v.Name) + "->w"
	case ir.SetGlobal:
		if v.Name == "$!" {
			return x("state()->errinfo.w = $0")
		}
		return "mrb_gv_cell_set(" + p.global(v.Name) + x(", {$0})")
	case ir.ToBlock:
		if v.Args[0].IsSymbol() {
			return "symbol_block(" + own(p.static("Value", "")) + x(", $0)")
		}
	case ir.NewString:
		if p.Hot && !p.generic {
			return fmt.Sprintf("new_string(%s, %s)", p.allocationSite(), sized(v.Aux.(string)))
		}
		return "new_string(" + sized(v.Aux.(string)) + ")"
	case ir.Literal:
		return fmt.Sprintf("literal(%s, %s)", own(p.static("Value", "")), p.literal(v.Aux))
	case ir.Literals:
		if p.Hot && !slices.ContainsFunc(v.Aux.([]any), hasIdentity) {
			return fmt.Sprintf("array_copy(literal(%s, %s))", own(p.static("Value", "")), p.literal(v.Aux))
		}
		return "build(" + p.literal(v.Aux) + ")"
	case ir.RegexpLiteral:
		return fmt.Sprintf("regexp_literal(%s, %s, %s, %d)", p.here(), own(p.static("Value", "")), p.literal(v.Aux), v.Int)
	case ir.NewArray:
		if len(v.Args) == 0 {
			return "new_empty_array(" + p.allocationSite() + ")"
		} else if p.Hot && !p.generic && len(v.Args) <= 8 {
			return "new_small_array(" + p.commas(v.Args) + ")"
		}
		return x("new_array($*)")
	case ir.NewHash:
		if v.IsRecord() {
			return x("new_record($*)")
		}
	case ir.NewRange:
		if v.Unchecked {
			return x("new_integer_range($0, $1, $I)")
		}
	case ir.PostElement, ir.RestElements:
		split := v.Aux.(ir.Split)
		return fmt.Sprintf(x(map[ir.Op]string{ir.PostElement: "post_element($0, $I", ir.RestElements: "rest_elements($0"}[v.Op])+", %d, %d)", split.Pre, split.Post)
	case ir.OpenClass:
		var ivars []string
		promises := "nullptr"
		if class := p.World.Declared(v); class != nil {
			if ivars = ir.Map(class.Ivars(), p.symbol); len(p.World.Promises(class)) > 0 {
				promises = quote(string(ir.Map(p.World.Promises(class), ir.Promise.Byte)))
			}
		}
		return x("open_class($H, $0, $1, $2, $N, {") + strings.Join(ivars, ", ") + "}, " + promises + ")"
	case ir.Define:
		home := "nullptr"
		if body := v.Aux.(*ir.Body); hasHome(body) {
			home = "&" + own(p.home(body))
		}
		return x("define($H, $0, $N, $B, $1, ") + home + ")"
	case ir.Alias:
		return x("alias($H, $0, $N, ") + p.symbol(v.Aux.(string)) + ")"
	case ir.JumpError:
		return x("jump_error($H, ") + quote(v.Aux.(string)) + ")"
	default:
	}
	return ""
}

// hasIdentity reports whether an element of a literal table must be made anew each time.
func hasIdentity(literal any) bool {
	switch literal.(type) {
	case string, []any, *big.Int:
		return true
	}
	return false
}
