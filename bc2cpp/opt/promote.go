package opt

import (
	"cmp"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// promote keeps in registers what an innermost loop reads again and again: slots of self, and where the elements
// of its Arrays are. Stores still go to memory, so a side exit owes nothing. Whatever may change one of these
// reads it again, which costs the loop nothing where that is on a detour.
func promote(fn *function) {
	graph := ir.Analyse(fn.f, false)
	often := frequencies(fn.f, graph)
	for _, loop := range graph.Loops {
		preheader := fn.preheaderOf(loop)
		if preheader != nil && !slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return graph.LoopOf(b) != loop }) {
			p := &promoter{function: fn, graph: graph, loop: loop, views: map[*ir.Value]*resident{}}
			if p.choose(preheader, often); len(p.residents) > 0 {
				p.rewrite(preheader)
			}
		}
	}
	fn.f.Tidy()
}

// There are few registers to go round.
const maxPromotedScalars, maxPromotedArrays = 1, 3

type promoter struct {
	*function
	graph     *ir.Graph
	loop      *ir.Loop
	residents []*resident
	views     map[*ir.Value]*resident // of the accesses to promoted Arrays
}

// resident is a slot, a constant or a value from before the loop.
type resident struct {
	sample        ir.Value  // one read of it
	value         *ir.Value // or the value
	array, pushed bool
	gain          float64                // in reads saved
	parts         []ir.Op                // of an Array, that accesses go through
	registers     map[ir.Op]*ir.Register // by part; the resident itself is under Invalid
}

func (r *resident) register(part ir.Op) *ir.Register {
	if r.registers[part] == nil {
		r.registers[part] = &ir.Register{Part: part}
	}
	return r.registers[part]
}

func (r *resident) isReadBy(v *ir.Value) bool {
	return r.value == nil && v.Op == r.sample.Op && v.Int == r.sample.Int && v.Aux == r.sample.Aux && slices.Equal(v.Args, r.sample.Args)
}

// changedBy reports whether an operation may make the resident another object.
func (r *resident) changedBy(v *ir.Value) bool {
	return r.value == nil && v.Has(ir.Writes) && clobbers(v, expression{op: r.sample.Op, name: r.sample.Name})
}

// movesElements reports whether an operation may give an Array another buffer, share the one it has, or shorten it.
func movesElements(v *ir.Value) bool {
	return v.Has(ir.WritesArrays) || v.Op == ir.RestElements || v.Op == ir.Intrinsic && v.Has(ir.Allocates) && v.Aux.(*ir.Primitive).Kind != ir.StringKind
}

var limits = map[ir.Op]ir.Op{ir.ArrayAt: ir.ArrayBound, ir.ArrayPut: ir.ArrayWritable, ir.ArrayPush: ir.ArrayRoom}

func isArrayStore(v *ir.Value) bool { return v.Op == ir.ArrayPut || v.Op == ir.ArrayPush }

// resident returns the one that a value comes from, or nil.
func (p *promoter) resident(x *ir.Value) *resident {
	fixed := x.Block != nil && !p.graph.Contains(p.loop, x.Block)
	if at := slices.IndexFunc(p.residents, func(r *resident) bool { return r.value == x || !fixed && r.isReadBy(x) }); at >= 0 {
		return p.residents[at]
	} else if !fixed && (promiseOf(x) == ir.Promise{} || p.confirming[x] || !p.isStanding(x)) {
		return nil
	}
	r := &resident{sample: *x, registers: map[ir.Op]*ir.Register{}}
	if p.residents = append(p.residents, r); fixed {
		r.value = x
	}
	return r
}

// isStanding reports whether the loop's world guard is all that makes a read safe.
func (p *promoter) isStanding(read *ir.Value) bool {
	guard := p.regions[p.loop.Header]
	return guard != nil && (read.Op == ir.LoadSlot || slices.Contains(guard.Assumptions, read.Aux.(*ir.Assumption)))
}

func (p *promoter) each(visit func(*ir.Value)) {
	for _, b := range p.loop.Blocks {
		for _, v := range b.Values {
			visit(v)
		}
	}
}

func (p *promoter) choose(preheader *ir.Block, often []float64) {
	checked := map[*ir.Value]bool{}
	for b := preheader; b != p.f.Blocks[0]; b = p.graph.Dominator(b) {
		for _, v := range b.Values {
			if v.Op == ir.CheckKind && ir.Kind(v.Int) == ir.ArrayKind {
				checked[v.Args[0]] = true
			}
		}
	}
	p.each(func(v *ir.Value) {
		switch {
		case v.Op == ir.LoadSlot:
			if r := p.resident(v); r != nil {
				r.gain += often[v.Block.ID] / 2
			}
		case (v.Op == ir.ArrayAt || isArrayStore(v)) && (checked[v.Args[0]] || kindOf(v.Args[0]) == ir.ArrayKind):
			if r := p.resident(v.Args[0]); r != nil && p.isCurrent(r, v) {
				r.array, r.pushed, r.gain, p.views[v] = true, r.pushed || v.Op == ir.ArrayPush, r.gain+often[v.Block.ID], r
			}
		}
	})
	p.each(func(v *ir.Value) {
		// A push in place leaves the limits of other accesses too low, which is safe but slow.
		if r := p.views[v]; r != nil && r.pushed && v.Op != ir.ArrayPush {
			r.gain -= often[v.Block.ID]
			delete(p.views, v)
		} else if r != nil && !slices.Contains(r.parts, limits[v.Op]) {
			r.parts = append(r.parts, limits[v.Op])
		}
	})
	for _, r := range p.residents {
		r.gain -= often[preheader.ID]
		p.each(func(v *ir.Value) {
			if r.changedBy(v) && (r.array || !p.storesOwn(v)) || r.array && movesElements(v) && !isArrayStore(v) {
				r.gain -= often[v.Block.ID]
			}
		})
	}
	slices.SortStableFunc(p.residents, func(a, b *resident) int { return cmp.Compare(b.gain, a.gain) })
	room := map[bool]int{false: maxPromotedScalars, true: maxPromotedArrays}
	p.residents = slices.DeleteFunc(p.residents, func(r *resident) bool {
		room[r.array]--
		return room[r.array] < 0 || r.gain < often[p.loop.Header.ID]/4 || r.value != nil && !r.array
	})
}

func (p *promoter) storesOwn(v *ir.Value) bool { return v.Op == ir.StoreSlot && v.Args[0] == p.self }

// isCurrent reports whether the resident is sure still to be the Array that an access has read from it.
func (p *promoter) isCurrent(r *resident, access *ir.Value) bool {
	read := access.Args[0]
	if r.value != nil {
		return true
	}
	for way := []*ir.Block{access.Block}; len(way) > 0; way = way[1:] {
		b, values := way[0], way[0].Values
		if b == access.Block {
			values = values[:slices.Index(values, access)]
		}
		if slices.ContainsFunc(values[slices.Index(values, read)+1:], r.changedBy) {
			return false
		}
		for _, pred := range b.Preds {
			if b != read.Block && !slices.Contains(way, pred) {
				way = append(way, pred)
			}
		}
		slices.SortFunc(way[1:], p.graph.Later)
	}
	return true
}

func (p *promoter) rewrite(preheader *ir.Block) {
	p.refresh(preheader, func(*resident) bool { return true }, true)
	arrays := slices.ContainsFunc(p.residents, func(r *resident) bool { return r.array })
	for _, b := range p.loop.Blocks {
		for at := 0; at < len(b.Values); at++ {
			v := b.Values[at]
			if i := slices.IndexFunc(p.residents, func(r *resident) bool { return r.isReadBy(v) }); i >= 0 && !p.confirming[v] {
				v.Op, v.Args, v.Aux = ir.Held, nil, p.residents[i].register(ir.Invalid)
				continue
			}
			switch {
			case v.Op == ir.ArrayAt:
				at += insert(b, at, func() { v.Args = append(v.Args, p.view(b, v)...) })
			case isArrayStore(v) && arrays:
				b, at = p.splitStore(b, at), -1
			case v.Has(ir.Writes | ir.Allocates):
				if v.Has(ir.Calls) || v.Op == ir.SetIvar {
					at += slices.IndexFunc(b.Values[at:], func(v *ir.Value) bool { return v.Op == ir.Point })
				}
				at += insert(b, at+1, func() { p.after(b, v) })
			}
		}
	}
}

// insert has add's values go before an index of the block, and counts them.
func insert(b *ir.Block, at int, add func()) int {
	rest := slices.Clone(b.Values[at:])
	b.Values = b.Values[:at]
	add()
	count := len(b.Values) - at
	b.Values = append(b.Values, rest...)
	return count
}

// view returns the two registers that an access goes through, or nothing.
func (p *promoter) view(b *ir.Block, access *ir.Value) []*ir.Value {
	r := p.views[access]
	if !slices.Contains(p.residents, r) {
		return nil
	}
	return []*ir.Value{b.Add(ir.Held, nil).With(r.register(ir.ArrayData)), b.Add(ir.Held, nil).With(r.register(limits[access.Op]))}
}

// splitStore makes a detour of the case in which a store has to find its Array more room. It returns the block after.
func (p *promoter) splitStore(b *ir.Block, at int) *ir.Block {
	store := b.Values[at]
	rest, slow := b.Split(at+1), p.f.NewBlock(b)
	b.Values, rest.Detour, slow.Detour = b.Values[:at], b.Detour, true
	p.regions[rest], p.regions[slow] = p.regions[b], p.regions[b]
	op := map[ir.Op]ir.Op{ir.ArrayPut: ir.PutInPlace, ir.ArrayPush: ir.PushInPlace}[store.Op]
	b.End(ir.If, b.Add(op, store.Pos, slices.Concat(store.Args, p.view(b, store))...), rest, slow)
	slow.Append(store).At(ir.Slowly)
	p.after(slow, store)
	slow.End(ir.Goto, nil, rest)
	return rest
}

// after brings the registers up to date with what an operation may have done.
func (p *promoter) after(b *ir.Block, v *ir.Value) {
	if p.storesOwn(v) {
		for _, r := range p.residents {
			if r.changedBy(v) {
				p.hold(b, r, v.Args[1])
			}
		}
		return
	}
	p.refresh(b, func(r *resident) bool { return r.changedBy(v) }, movesElements(v))
}

func (p *promoter) refresh(b *ir.Block, changed func(*resident) bool, moved bool) {
	for _, r := range p.residents {
		switch {
		case r.value != nil && moved:
			p.hold(b, r, r.value)
		case r.value == nil && changed(r):
			b.Add(ir.Assume, nil).With(p.regions[p.loop.Header])
			p.hold(b, r, b.Add(r.sample.Op, r.sample.Pos, slices.Clone(r.sample.Args)...).Named(r.sample.Name).With(r.sample.Aux).At(int(r.sample.Int)))
		case r.array && moved:
			p.hold(b, r, b.Add(ir.Held, nil).With(r.register(ir.Invalid)))
		}
	}
}

func (p *promoter) hold(b *ir.Block, r *resident, x *ir.Value) {
	if r.value == nil && x.Aux != r.register(ir.Invalid) {
		b.Add(ir.Hold, nil, x).With(r.register(ir.Invalid))
	}
	if r.array {
		for _, part := range append([]ir.Op{ir.ArrayData}, r.parts...) {
			b.Add(ir.Hold, nil, b.Add(part, nil, x)).With(r.register(part))
		}
	}
}
