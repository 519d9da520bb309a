package opt

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// The switches that gate part of a pass. Those that gate a whole one are in the table of passes.
const (
	speculate          = "speculate"
	blockCoreDirect    = "block_core_direct"
	collectDirect      = "collect_direct"
	collectYieldHoist  = "collect_yield_hoist"
	rangeCollectDirect = "range_collect_direct"
	rangeMapInline     = "range_map_inline"
	stackBlocks        = "stack_blocks"
	constProof         = "numeric_const_proof"
	factsAcrossJumps   = "numeric_jmpuw"
	unequalIsNegated   = "neq_op_eq"
	integerTagFirst    = "poly_integer_tag"
	classChains        = "class_chains"
	fuseChains         = "fuse"
	sendMenus          = "send_menus"
	wideIntegers       = "wide_integers"

	// IvarProof gates the promises of slots, which the analysis makes.
	IvarProof = "numeric_ivar_proof"
)

// Switches lists what can be turned off.
func Switches() []string {
	names := []string{
		speculate, blockCoreDirect, collectDirect, collectYieldHoist, rangeCollectDirect, rangeMapInline, stackBlocks,
		constProof, factsAcrossJumps, unequalIsNegated, integerTagFirst, classChains, fuseChains, sendMenus, wideIntegers, IvarProof,
	}
	for _, p := range passes {
		if p.gate != "" {
			names = append(names, p.gate)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (fn *function) off(name string) bool { return slices.Contains(fn.options.Disabled, name) }

// inlineGates are the switches for inlining one core method or another.
var inlineGates = map[string][]string{
	"Array#map": {collectDirect}, "Range#each": {rangeCollectDirect}, "Range#map": {rangeCollectDirect, rangeMapInline},
}

// mayInline and mayCallDirectly apply the switches to a call of a method in Ruby.
func (fn *function) mayInline(v *ir.Value, t *target) bool {
	return fn.mayCallDirectly(v, t) && (!t.method.Builtin || !slices.ContainsFunc(inlineGates[t.method.Owner.Name+"#"+t.method.Name], fn.off))
}

func (fn *function) mayCallDirectly(v *ir.Value, t *target) bool {
	return !t.method.Builtin || v.BlockArgument().Is(ir.Nil{}) || !fn.off(blockCoreDirect)
}

// heapBlocks puts each literal block on the heap before it is passed, if stack_blocks is off.
func heapBlocks(fn *function) {
	if !fn.off(stackBlocks) {
		return
	}
	for _, b := range fn.f.Blocks {
		values := b.Values
		b.Values = nil
		for _, v := range values {
			if v.Op == ir.Send && v.BlockArgument().Op == ir.MakeBlock && !v.Call().Breaks {
				v.Args[len(v.Args)-2] = b.Add(ir.Promote, v.Pos, v.BlockArgument())
			}
			b.Append(v)
		}
	}
}
