package lift

import (
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// tableSize is the number of literal elements from which they are data and not code.
const tableSize = 8

// tighten recovers what the source said from the instruction sequences that mrbc spells it with.
func tighten(f *ir.Func, options Options) {
	f.Fuse()
	f.Sweep(false)
	uses := f.Uses()
	sole := func(v *ir.Value, op ir.Op) bool { return v.Op == op && uses[v.ID] == 1 }
	for _, b := range f.Blocks {
		var lastDestructure *ir.Value
		for i, v := range b.Values {
			v.ResolveArgs()
			switch v.Op {
			case ir.Send, ir.Super:
				tightenCall(v, b.Values[:i], sole, options)
			case ir.ToBlock:
				if x := v.Args[0]; x.Op == ir.Promote {
					v.ReplaceWith(x.Args[0])
				} else if x.Op == ir.MakeBlock || x.Op == ir.MakeLambda || x.Is(ir.Nil{}) {
					v.ReplaceWith(x)
				}
			case ir.Truthy, ir.Same:
				if x := v.Args[0]; x.Op == ir.Promote {
					v.Args[0] = x.Args[0]
				}
			case ir.Destructure:
				// One multiple assignment reads an element at a time, and converts only once.
				if lastDestructure != nil && v.Int == continued {
					v.ReplaceWith(lastDestructure)
				} else {
					lastDestructure = v
				}
			case ir.ToS:
				if x := v.Args[0]; x.Op == ir.NewString || x.Op == ir.Interpolate {
					v.ReplaceWith(x)
				}
			case ir.Interpolate:
				if first := v.Args[0]; sole(first, ir.Interpolate) {
					v.Args = append(first.Args, v.Args[1])
				}
			default:
			}
		}
	}
	f.Tidy()
	f.Sweep(false)
	uses = f.Uses()
	for _, b := range f.Blocks {
		tabulate(b, sole)
	}
	f.Tidy()
	f.Sweep(false)
}

// continued marks the Destructure for an element other than the first.
const continued = 1

func tightenCall(v *ir.Value, before []*ir.Value, sole func(*ir.Value, ir.Op) bool, options Options) {
	call, receiver, args := v.Call(), v.Args[0], v.Arguments()
	if body, ok := v.BlockArgument().Aux.(*ir.Body); ok {
		call.Breaks = body.Breaks
	}
	if call.KeywordHash {
		spellKeywords(v)
	}
	// The arguments of f(*a) need no copy of a, if nothing can change it before the call.
	if call.Splat && sole(args[0], ir.ArrayAppend) && args[0].Args[0].Is(ir.Nil{}) {
		if at := slices.Index(before, args[0]); at >= 0 && !slices.ContainsFunc(before[at+1:], changesArrays) {
			args[0].Op, args[0].Args = ir.Splat, args[0].Args[1:]
		}
	}
	switch {
	case v.Op == ir.Super:
	case v.Name == "call" && receiver.Op == ir.Promote && (receiver.Int == yielded || !options.OwnCall):
		v.Op, v.Name, v.Args[0], call.Explicit = ir.Yield, "", receiver.Args[0], receiver.Int != yielded
	case v.Name == "__frozen_literal" && receiver.Op == ir.NewString:
		v.Op, v.Name, v.Args, v.Aux = ir.Literal, "", nil, receiver.Aux
	case v.Name == "__regexp_literal" && receiver.Op == ir.NewString && len(args) == 1:
		if flags, ok := args[0].IntConst(); ok {
			v.Op, v.Name, v.Args, v.Aux, v.Int = ir.RegexpLiteral, "", nil, receiver.Aux, flags
		}
	}
}

func changesArrays(v *ir.Value) bool { return v.Has(ir.WritesArrays) }

// spellKeywords passes keywords by name when all their keys are distinct literal Symbols.
func spellKeywords(v *ir.Value) {
	last := len(v.Args) - 3
	hash := v.Args[last]
	if hash.Op != ir.NewHash || hash.Int != literalKeywords {
		return
	}
	var names []string
	var values []*ir.Value
	for pair := range slices.Chunk(hash.Args, 2) {
		name, ok := pair[0].Aux.(ir.Symbol)
		if !ok || slices.Contains(names, string(name)) {
			return
		}
		names, values = append(names, string(name)), append(values, pair[1])
	}
	v.Args = slices.Replace(v.Args, last, last+1, values...)
	v.Call().Keywords, v.Call().KeywordHash = names, false
	hash.Remove()
}

// tabulate turns long runs of literal elements into tables, and the literal parts of a string into
// values that are made once.
func tabulate(b *ir.Block, sole func(*ir.Value, ir.Op) bool) {
	var table func(values []*ir.Value) ([]any, bool)
	table = func(values []*ir.Value) ([]any, bool) {
		var literals []any
		for _, v := range values {
			literal, ok := v.Aux, v.Op == ir.Const || sole(v, ir.NewString) || sole(v, ir.Literals)
			if sole(v, ir.NewArray) && v.Block == b {
				literal, ok = table(v.Args)
			}
			if !ok {
				return nil, false
			}
			literals = append(literals, literal)
		}
		return literals, true
	}
	values := b.Values
	b.Values = nil
	tables := map[*ir.Value]*ir.Value{} // of each collection, the table that its last elements came from
	for _, v := range values {
		switch v.Op {
		case ir.Interpolate:
			for _, part := range v.Args {
				if sole(part, ir.NewString) {
					part.Op = ir.Literal
				}
			}
		case ir.NewArray, ir.NewHash:
			if literals, ok := table(v.Args); ok && len(literals) >= tableSize {
				if v.Op == ir.NewArray {
					v.Op, v.Args, v.Aux, tables[v] = ir.Literals, nil, literals, v
				} else {
					tables[v] = b.Add(ir.Literals, v.Pos).With(literals)
					v.Op, v.Args = ir.HashOfPairs, []*ir.Value{b.Func.Nil(), tables[v]}
				}
			}
		case ir.ArrayExtend, ir.HashExtend:
			collection := v.Args[0]
			literals, ok := table(v.Args[1:])
			switch last := tables[collection]; {
			case !ok:
				delete(tables, collection)
			case last != nil:
				last.Aux = append(last.Aux.([]any), literals...)
				continue
			case len(literals) >= tableSize:
				tables[collection] = b.Add(ir.Literals, v.Pos).With(literals)
				v.Op = map[ir.Op]ir.Op{ir.ArrayExtend: ir.ArrayAppend, ir.HashExtend: ir.HashOfPairs}[v.Op]
				v.Rep, v.Args = ir.Tagged, []*ir.Value{collection, tables[collection]}
			}
		case ir.NewString:
		default:
			clear(tables)
		}
		b.Append(v)
	}
}
