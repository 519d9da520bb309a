package ir

import "math/bits"

// Graph holds the dominators and loops of a function whose blocks are in reverse postorder.
type Graph struct {
	Loops []*Loop // outer ones first

	order       []int
	idom        []*Block
	children    [][]*Block
	enter, exit []int
	loop        []*Loop
}

// Loop is a natural loop.
type Loop struct {
	Header  *Block
	Latches []*Block
	Blocks  []*Block // in reverse postorder, inner loops' included
	Parent  *Loop
}

// Depth counts the loop and those around it. It is 0 for nil.
func (l *Loop) Depth() int {
	if l == nil {
		return 0
	}
	return l.Parent.Depth() + 1
}

// Analyse finds the dominators and loops. With handlers false, it disregards the edges into handlers.
func Analyse(f *Func, handlers bool) *Graph {
	n := f.NumBlocks()
	g := &Graph{
		order: make([]int, n), idom: make([]*Block, n), children: make([][]*Block, n),
		enter: make([]int, n), exit: make([]int, n), loop: make([]*Loop, n),
	}
	for i, b := range f.Blocks {
		g.order[b.ID] = i
	}
	g.findDominators(f, handlers)
	clock := 0
	var number func(*Block)
	number = func(b *Block) {
		clock++
		g.enter[b.ID] = clock
		for _, child := range g.children[b.ID] {
			number(child)
		}
		g.exit[b.ID] = clock
	}
	number(f.Blocks[0])
	g.findLoops(f)
	return g
}

func (g *Graph) findDominators(f *Func, handlers bool) {
	g.idom[f.Blocks[0].ID] = f.Blocks[0]
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var idom *Block
			for _, pred := range b.Preds {
				if g.idom[pred.ID] == nil || !handlers && pred.Kind == Try && pred.Succs[0] != b {
					continue
				}
				for idom != nil && idom != pred {
					if g.order[idom.ID] > g.order[pred.ID] {
						idom = g.idom[idom.ID]
					} else {
						pred = g.idom[pred.ID]
					}
				}
				idom = pred
			}
			changed = changed || idom != g.idom[b.ID]
			g.idom[b.ID] = idom
		}
	}
	for _, b := range f.Blocks[1:] {
		if idom := g.idom[b.ID]; idom != nil {
			g.children[idom.ID] = append(g.children[idom.ID], b)
		}
	}
}

func (g *Graph) findLoops(f *Func) {
	for _, header := range f.Blocks {
		loop := &Loop{Header: header, Parent: g.loop[header.ID]}
		for _, pred := range header.Preds {
			if g.Dominates(header, pred) {
				loop.Latches = append(loop.Latches, pred)
			}
		}
		if len(loop.Latches) == 0 {
			continue
		}
		g.loop[header.ID] = loop
		for work := append([]*Block(nil), loop.Latches...); len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if g.loop[b.ID] != loop && g.Dominates(header, b) {
				g.loop[b.ID] = loop
				work = append(work, b.Preds...)
			}
		}
		g.Loops = append(g.Loops, loop)
	}
	for _, b := range f.Blocks {
		for loop := g.loop[b.ID]; loop != nil; loop = loop.Parent {
			loop.Blocks = append(loop.Blocks, b)
		}
	}
}

// Dominates reports whether every path to b passes through a.
func (g *Graph) Dominates(a, b *Block) bool {
	return g.enter[a.ID] != 0 && g.enter[a.ID] <= g.enter[b.ID] && g.enter[b.ID] <= g.exit[a.ID]
}

// Dominator returns the block's immediate dominator; for the entry, itself.
func (g *Graph) Dominator(b *Block) *Block { return g.idom[b.ID] }

// Retreats reports whether the edge goes back in reverse postorder.
func (g *Graph) Retreats(from, to *Block) bool { return g.order[to.ID] <= g.order[from.ID] }

// Later orders blocks from the last in reverse postorder to the first.
func (g *Graph) Later(a, b *Block) int { return g.order[b.ID] - g.order[a.ID] }

// LoopOf returns the innermost loop that holds the block, or nil.
func (g *Graph) LoopOf(b *Block) *Loop { return g.loop[b.ID] }

// Contains reports whether the block is in the loop.
func (g *Graph) Contains(loop *Loop, b *Block) bool {
	for inner := g.loop[b.ID]; inner != nil; inner = inner.Parent {
		if inner == loop {
			return true
		}
	}
	return false
}

// Set is a set of small integers.
type Set []uint64

// NewSet returns an empty set for the integers below n.
func NewSet(n int) Set { return make(Set, (n+63)/64) }

// Has reports whether i is in the set.
func (s Set) Has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }

// Add puts i in the set.
func (s Set) Add(i int) { s[i/64] |= 1 << (i % 64) }

// Delete takes i out of the set.
func (s Set) Delete(i int) { s[i/64] &^= 1 << (i % 64) }

// Merge adds the members of other, and reports whether any was new.
func (s Set) Merge(other Set) bool {
	grew := false
	for i, word := range other {
		grew = grew || word&^s[i] != 0
		s[i] |= word
	}
	return grew
}

// All yields the members in increasing order.
func (s Set) All(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*64 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
