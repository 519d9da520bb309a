package lift

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// narrowable are the operations whose results may be of many classes.
var narrowable = []ir.Op{ir.Param, ir.Phi, ir.Send, ir.Yield, ir.Element, ir.GetIvar, ir.Load}

// narrow gives a value a new name on each side of a test of its class, so that the analysis can tell them apart.
func narrow(f *ir.Func) {
	var graph *ir.Graph
	names := map[*ir.Value][]*ir.Value{}
	nameAt := func(x *ir.Value, b *ir.Block) *ir.Value {
		for _, name := range slices.Backward(names[x]) {
			if graph.Dominates(name.Block, b) {
				return name
			}
		}
		return x
	}
	// Each branch is seen before the blocks that it leads to, and loops are closed last.
	for _, b := range f.Blocks {
		subject, test, passes := classTest(b)
		for _, v := range b.Values[len(b.Phis()):] {
			for i, x := range v.Args {
				if v.Op != ir.Narrow {
					v.Args[i] = nameAt(x, b)
				}
			}
		}
		if b.Control != nil {
			b.Control = nameAt(b.Control, b)
		}
		if subject == nil {
			continue
		} else if graph == nil {
			graph = ir.Analyse(f, true)
		}
		for i, succ := range b.Succs {
			if len(succ.Preds) == 1 {
				name := f.NewValue(ir.Narrow, b.Control.Pos, nameAt(subject, b)).With(ir.ClassTest{Class: test, Passed: i == passes})
				name.Block, succ.Values, names[subject] = succ, slices.Insert(succ.Values, 0, name), append(names[subject], name)
			}
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			for i, x := range phi.Args {
				phi.Args[i] = nameAt(x, b.Preds[i])
			}
		}
	}
	f.Sweep(false)
}

// classTest returns what a block's branch asks the class of, the constant that it is compared with,
// and the successor for an instance.
func classTest(b *ir.Block) (subject, class *ir.Value, passes int) {
	if b.Kind != ir.If {
		return nil, nil, 0
	}
	condition := b.Control
	if condition.Op == ir.Not {
		condition, passes = condition.Args[0], 1
	}
	if condition.Op != ir.Truthy {
		return nil, nil, 0
	}
	call := condition.Args[0]
	if call.Op != ir.Send || call.Block != b || len(call.Arguments()) != 1 || !call.Call().Plain() {
		return nil, nil, 0
	}
	switch call.Name {
	case "is_a?", "kind_of?":
		subject, class = call.Args[0], call.Args[1]
	case "===":
		subject, class = call.Args[1], call.Args[0]
	default:
		return nil, nil, 0
	}
	if class.Op != ir.GetConst && class.Op != ir.GetConstIn || !slices.Contains(narrowable, subject.Op) {
		return nil, nil, 0
	}
	return subject, class, passes
}
