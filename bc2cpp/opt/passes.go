// Package opt builds each body's typed copy. Typed code checks what it expects, and where a check fails
// it leaves for the same point of the generic copy, which is the body as lifted and inlined.
package opt

import (
	"fmt"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
)

// pass is one step. Those before "split" work on the generic copy, and the rest on the typed one.
type pass struct {
	name   string
	run    func(*function)
	gate   string // the switch that turns it off, if any
	always bool   // also runs on code that is not worth speculating on
}

var passes = []pass{
	{name: "inline", run: inline, gate: "inline"},
	{name: "heap_blocks", run: heapBlocks, always: true},
	{name: "split", run: split, always: true},
	{name: "fold", run: fold},
	{name: "specialise", run: specialise},
	{name: "fold", run: fold},
	{name: "unbox", run: unbox, gate: "numeric_operand_proof"},
	{name: "reuse", run: reuse, gate: "reuse"},
	{name: "unbox", run: unbox, gate: "numeric_operand_proof"},
	{name: "hoist", run: hoist, gate: "hoist"},
	{name: "reuse", run: reuse, gate: "reuse"},
	{name: "ranges", run: ranges, gate: "ranges"},
	{name: "wrap", run: wrap},
	{name: "box", run: boxFloats},
	{name: "tags", run: keepTags},
	{name: "detours", run: markDetours},
	{name: "promote", run: promote, gate: "promote"},
	{name: "recheck", run: recheck},
	{name: "exits", run: attachExits, always: true},
	{name: "scalar_objects", run: dropObjects, gate: "scalar_objects"},
	{name: "prune", run: pruneGeneric, always: true},
}

// Options configures the passes.
type Options struct {
	Disabled []string
	Verify   bool                          // check the IR after every pass
	Check    bool                          // have the program assert what is taken as proven
	Explain  func(Remark)                  // hears what became of each call in hot code; may be nil
	Observe  func(pass string, f *ir.Func) // sees the IR after every pass; may be nil
}

// function is a body on its way through the passes.
type function struct {
	*ir.Unit
	*prove.Analysis
	f           *ir.Func // the copy that the passes are at
	self        *ir.Value
	options     Options
	speculating bool
	settling    bool                    // trusts the promises of self
	inlined     map[*ir.Body]bool       // the blocks whose code is now part of this
	regions     map[*ir.Block]*ir.Guard // the guard that must hold in each typed block
	entries     []*ir.Block             // where each region starts
	confirming  map[*ir.Value]bool      // the reads that only the checking mode makes
	slotNames   map[*ir.Value][]string  // of each NewObject
}

// maxSpeculated is the size past which a body is only compiled generically, to keep the C++ compiler's work linear.
const maxSpeculated = 4000

// Optimise compiles a method, class body or top level, and the blocks in it.
func Optimise(root *ir.Body, analysis *prove.Analysis, options Options) ([]*ir.Unit, error) {
	var units []*ir.Unit
	covered := map[*ir.Body]bool{}
	for bodies := []*ir.Body{root}; len(bodies) > 0; bodies = bodies[1:] {
		body := bodies[0]
		fn, err := optimiseBody(body, analysis, options, covered[body])
		if err != nil {
			return nil, err
		}
		units = append(units, fn.Unit)
		for _, child := range body.Children {
			if child.Kind == ir.BlockBody {
				bodies = append(bodies, child)
			}
		}
		// A block whose code is all inlined runs by itself only after a side exit.
		for block := range fn.inlined {
			covered[block] = true
		}
		fn.Main.Each(func(v *ir.Value) {
			if v.Op == ir.MakeBlock && fn.speculating {
				v.Aux.(*ir.Body).Walk(func(block *ir.Body) { covered[block] = false })
			}
		})
	}
	return units, nil
}

func optimiseBody(body *ir.Body, analysis *prove.Analysis, options Options, covered bool) (*function, error) {
	fn := &function{
		Unit: &ir.Unit{Body: body, Check: options.Check, Hot: analysis.IsHot(body) && !covered && body.Func.Size() < maxSpeculated}, Analysis: analysis, f: &ir.Func{Body: body},
		options: options, confirming: map[*ir.Value]bool{}, inlined: map[*ir.Body]bool{}, slotNames: map[*ir.Value][]string{},
	}
	values, _ := fn.f.Import(body.Func)
	prove.Annotate(body, values, analysis.ViewOf(body))
	markLiterals(body, values)
	iterates := len(analysis.Graph(body).Loops) > 0 ||
		slices.ContainsFunc(body.Children, func(child *ir.Body) bool { return child.Kind == ir.BlockBody && analysis.IsHot(child) })
	fn.speculating = (fn.Hot || iterates && !covered) && fn.f.Size() < maxSpeculated && !fn.off(speculate)
	for _, p := range passes {
		if !p.always && !fn.speculating || fn.off(p.gate) {
			continue
		}
		p.run(fn)
		if options.Observe != nil {
			options.Observe(p.name, fn.f)
		}
		if options.Verify {
			if err := ir.Verify(fn.f); err != nil {
				return nil, fmt.Errorf("%s:%d: internal error after %s in %s: %w", body.File, body.Line, p.name, body.Label, err)
			}
		}
	}
	return fn, nil
}
