// Package ir is the compiler's SSA form.
package ir

import (
	"math"
	"slices"
)

// Rep is how a value is held. Any value may be used where a tagged one is expected, and is boxed there.
type Rep uint8

// The representations.
const (
	Void Rep = iota
	Tagged
	Int
	Word // an Integer from 0 to 2**64 - 1
	Float
	Bool
)

// Value is an operation and its result.
type Value struct {
	ID    int
	Op    Op
	Rep   Rep
	Args  []*Value
	Name  string
	Int   int64
	Aux   any
	Block *Block // nil for a constant
	Pos   *Pos
	Exit  *Value // the Point at which the generic copy resumes if this fails

	Hint       any   // what the analysis expects of it
	Min, Max   int64 // bounds of an Int
	Unchecked  bool  // cannot fail
	HeldTagged bool  // an Int phi whose variable holds the tagged form
}

// BlockKind says how a block ends.
type BlockKind uint8

// The kinds of block.
const (
	Goto        BlockKind = iota
	If                    // Control; successors: true, false
	Return                // Control
	Break                 // Control; leaves the call that the running block was given to
	ReturnOuter           // Control; leaves the method that the running block is in
	Unreachable
	Try     // successors: what follows, and a handler that may be entered from then on
	Entries // successors: the start, then each place where the generic copy comes back
)

// Block is a basic block.
type Block struct {
	ID       int
	Kind     BlockKind
	Values   []*Value
	Control  *Value
	Pos      *Pos
	Preds    []*Block
	Succs    []*Block
	Handler  *Block // catches what is raised here; a block of the generic copy
	Unlikely bool   // the analysis found no way into it
	Detour   bool   // makes a call that the code around it should not pay for
	Jumped   bool   // a `break`, `next`, `redo` or `retry` leads here
	Ensured  bool   // leaving it may have to run an ensure clause
	Func     *Func
}

// Func is a control-flow graph. Blocks[0] is its entry, and after Tidy they are in reverse postorder.
type Func struct {
	Body   *Body
	Blocks []*Block

	values, blocks int
	constants      map[any]*Value
}

// NumValues bounds the IDs of the function's values.
func (f *Func) NumValues() int { return f.values }

// NumBlocks bounds the IDs of the function's blocks.
func (f *Func) NumBlocks() int { return f.blocks }

// Size counts the values in blocks.
func (f *Func) Size() int {
	n := 0
	for _, b := range f.Blocks {
		n += len(b.Values)
	}
	return n
}

// NewBlock adds an empty block. It is in the same protected region as like, which may be nil.
func (f *Func) NewBlock(like *Block) *Block {
	b := &Block{ID: f.blocks, Func: f}
	if like != nil {
		b.Handler, b.Ensured = like.Handler, like.Ensured
	}
	f.blocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue makes a value that is in no block yet.
func (f *Func) NewValue(op Op, pos *Pos, args ...*Value) *Value {
	f.values++
	return &Value{ID: f.values - 1, Op: op, Rep: ops[op].rep, Args: args, Pos: pos, Min: math.MinInt64, Max: math.MaxInt64}
}

// Const returns the function's one value for a constant.
func (f *Func) Const(constant any) *Value {
	key := constant
	if x, ok := constant.(float64); ok {
		key = math.Float64bits(x)
	}
	if v := f.constants[key]; v != nil {
		return v
	}
	v := f.NewValue(Const, nil)
	v.Aux = constant
	switch x := constant.(type) {
	case int64:
		v.Rep, v.Min, v.Max = Int, x, x
	case float64:
		v.Rep = Float
	case bool:
		v.Rep = Bool
	}
	if f.constants == nil {
		f.constants = map[any]*Value{}
	}
	f.constants[key] = v
	return v
}

// Nil returns the constant nil.
func (f *Func) Nil() *Value { return f.Const(Nil{}) }

// Add appends a new value to the block.
func (b *Block) Add(op Op, pos *Pos, args ...*Value) *Value {
	return b.Append(b.Func.NewValue(op, pos, args...))
}

// Append puts v at the end of the block.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	b.Values = append(b.Values, v)
	return v
}

// NewPhi adds a phi with no arguments yet.
func (b *Block) NewPhi() *Value {
	phi := b.Func.NewValue(Phi, nil)
	phi.Block = b
	b.Values = slices.Insert(b.Values, 0, phi)
	return phi
}

// Phis returns the block's phis.
func (b *Block) Phis() []*Value {
	var phis []*Value
	for _, v := range b.Values {
		if v.Op == Phi {
			phis = append(phis, v)
		} else if v.Op != Copy {
			break
		}
	}
	return phis
}

// End sets how the block ends, and links it to its successors.
func (b *Block) End(kind BlockKind, control *Value, succs ...*Block) {
	b.Kind, b.Control, b.Succs = kind, control, succs
	for _, succ := range succs {
		succ.Preds = append(succ.Preds, b)
	}
}

// RemoveEdge unlinks the block from its i'th successor.
func (b *Block) RemoveEdge(i int) {
	succ := b.Succs[i]
	b.Succs = slices.Delete(b.Succs, i, i+1)
	at := slices.Index(succ.Preds, b)
	succ.Preds = slices.Delete(succ.Preds, at, at+1)
	for _, phi := range succ.Phis() {
		phi.Args = slices.Delete(phi.Args, at, at+1)
	}
}

// Take makes a two-way block always go to its i'th successor.
func (b *Block) Take(i int) {
	b.RemoveEdge(1 - i)
	b.Kind, b.Control = Goto, nil
}

// Split moves Values[i:] and the block's ending to a new block, and leaves the old one open.
func (b *Block) Split(i int) *Block {
	rest := b.Func.NewBlock(b)
	for _, v := range b.Values[i:] {
		rest.Append(v)
	}
	rest.Kind, rest.Control, rest.Succs, rest.Pos = b.Kind, b.Control, b.Succs, b.Pos
	for _, succ := range b.Succs {
		succ.Preds[slices.Index(succ.Preds, b)] = rest
	}
	b.Values, b.Succs, b.Control = b.Values[:i:i], nil, nil
	return rest
}

// With sets the value's Aux.
func (v *Value) With(aux any) *Value {
	v.Aux = aux
	return v
}

// Named sets the value's Name.
func (v *Value) Named(name string) *Value {
	v.Name = name
	return v
}

// At sets the value's Int.
func (v *Value) At(n int) *Value {
	v.Int = int64(n)
	return v
}

// ReplaceWith makes every use of v a use of other.
func (v *Value) ReplaceWith(other *Value) {
	v.Op, v.Args, v.Exit = Copy, []*Value{other}, nil
}

// Remove deletes a value that has no uses.
func (v *Value) Remove() { v.ReplaceWith(v.Block.Func.Nil()) }

// Resolve follows replacements.
func (v *Value) Resolve() *Value {
	end := v
	for end.Op == Copy {
		end = end.Args[0]
	}
	for v.Op == Copy {
		v, v.Args[0] = v.Args[0], end
	}
	return end
}

// ResolveArgs follows the replacements of the value's arguments.
func (v *Value) ResolveArgs() {
	for i, arg := range v.Args {
		v.Args[i] = arg.Resolve()
	}
}

// Effect returns what the value's operation may do.
func (v *Value) Effect() Effect {
	effect := v.Op.Effect()
	switch {
	case v.Op == Intrinsic:
		effect = v.Aux.(*Primitive).Effect
	case v.Op == Point && v.Int != 0:
		return Writes
	case v.Op == NewRange && v.Unchecked, v.Op == ToBlock && v.Args[0].IsSymbol(), v.IsRecord():
		return Allocates
	}
	if v.Unchecked {
		effect &^= Fails | Checks
	}
	return effect
}

// Has reports whether the value may have any of the effects.
func (v *Value) Has(effects Effect) bool { return v.Effect()&effects != 0 }

// Is reports whether the value is that constant.
func (v *Value) Is(constant any) bool { return v.Op == Const && v.Aux == constant }

// IsSymbol reports whether the value is a constant Symbol.
func (v *Value) IsSymbol() bool {
	_, ok := v.Aux.(Symbol)
	return ok && v.Op == Const
}

// IntConst returns the value of a constant Integer.
func (v *Value) IntConst() (int64, bool) {
	n, ok := v.Aux.(int64)
	return n, ok && v.Op == Const
}

// MakesCall reports whether the block may run Ruby code, and is no detour.
func (b *Block) MakesCall() bool {
	return !b.Detour && slices.ContainsFunc(b.Values, func(v *Value) bool { return v.Has(Calls) })
}

// TagAtHand reports whether the value is a fixnum whose tagged form costs nothing.
func (v *Value) TagAtHand() bool {
	return v.Op == UnboxInt || v.Op == Fit || v.HeldTagged || v.Op == Const && v.Rep == Int && v.Min >= MinFixnum && v.Max <= MaxFixnum
}

// IsRecord reports whether the value is a NewHash whose keys are a few different constant Symbols.
func (v *Value) IsRecord() bool {
	const maxFields = 16
	if v.Op != NewHash || len(v.Args) > 2*maxFields {
		return false
	}
	for i := 0; i < len(v.Args); i += 2 {
		for earlier := 0; earlier < i; earlier += 2 {
			if v.Args[earlier] == v.Args[i] {
				return false
			}
		}
		if !v.Args[i].IsSymbol() {
			return false
		}
	}
	return true
}

// IsClosure reports whether the value is an environment or block at a fixed place in the frame.
func (v *Value) IsClosure() bool { return v.Op == NewEnv || v.Op == MakeBlock }

// Call returns the shape of a Send, Super or Yield.
func (v *Value) Call() *Call { return v.Aux.(*Call) }

// Arguments returns what a Send, Super or Yield passes, but for the block.
func (v *Value) Arguments() []*Value { return v.Args[1 : len(v.Args)-2 : len(v.Args)-2] }

// BlockArgument returns the block that a Send, Super or Yield passes.
func (v *Value) BlockArgument() *Value { return v.Args[len(v.Args)-2] }

// Each visits every value that is in a block.
func (f *Func) Each(visit func(*Value)) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			visit(v)
		}
	}
}

// Uses counts the uses of each value, by ID.
func (f *Func) Uses() []int {
	uses := make([]int, f.values)
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				uses[arg.ID]++
			}
		}
		if b.Control != nil {
			uses[b.Control.ID]++
		}
	}
	return uses
}

// Import copies the blocks of src into f. It returns the copies of its values and blocks, by ID.
func (f *Func) Import(src *Func) ([]*Value, []*Block) {
	values, blocks := make([]*Value, src.values), make([]*Block, src.blocks)
	for _, b := range src.Blocks {
		twin := f.NewBlock(b)
		twin.Kind, twin.Pos, twin.Unlikely, twin.Jumped = b.Kind, b.Pos, b.Unlikely, b.Jumped
		blocks[b.ID] = twin
		for _, v := range b.Values {
			clone := *v
			clone.ID = f.values
			f.values++
			values[v.ID] = twin.Append(&clone)
		}
	}
	value := func(v *Value) *Value {
		if v.Op == Const {
			return f.Const(v.Aux)
		}
		return values[v.ID]
	}
	block := func(b *Block) *Block { return blocks[b.ID] }
	for _, b := range src.Blocks {
		twin := block(b)
		twin.Preds, twin.Succs = Map(b.Preds, block), Map(b.Succs, block)
		if b.Control != nil {
			twin.Control = value(b.Control)
		}
		if b.Handler != nil {
			twin.Handler = block(b.Handler)
		}
		for _, v := range twin.Values {
			v.Args = Map(v.Args, value)
		}
	}
	return values, blocks
}

// Map returns f of each element.
func Map[T, U any](elements []T, f func(T) U) []U {
	mapped := make([]U, len(elements))
	for i, element := range elements {
		mapped[i] = f(element)
	}
	return mapped
}
