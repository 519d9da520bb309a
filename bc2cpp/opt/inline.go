package opt

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// Sizes, in values.
const (
	menuArm        = 3
	trivialMethod  = 8
	smallMethod    = 28
	methodInLoop   = 120
	iterator       = 220
	maxGrowth      = 4000
	straightGrowth = 200 // of that, for calls outside loops
	maxRounds      = 60
)

type inliner struct {
	*function
	budget int
	breaks map[*ir.Value]*join // where a `break` in each block goes
	tried  map[*ir.Value]bool
}

// candidate is a call that may be inlined.
type candidate struct {
	call    *ir.Value
	looping bool
	seldom  bool    // most runs of the function do not get to it
	worth   float64 // calls saved for each value added
}

// join is where the results of an inlined call meet.
type join struct {
	block  *ir.Block
	result *ir.Value
}

func (j *join) from(b *ir.Block, result *ir.Value) {
	b.End(ir.Goto, nil, j.block)
	j.result.Args = append(j.result.Args, result)
}

// inline copies methods and blocks into their callers. A call becomes a branch on Inlined between the
// callee's code and the call itself, so the copy runs only where a guard has shown it to be the callee.
// A yield to a block literal needs no guard.
func inline(fn *function) {
	in := &inliner{function: fn, budget: maxGrowth, breaks: map[*ir.Value]*join{}, tried: map[*ir.Value]bool{}}
	for round, progress := 0, true; progress; round++ {
		graph := ir.Analyse(fn.f, false)
		markUnlikely(fn.f, graph)
		progress = false
		// What one round uncovers competes in the next with all that is worth much less than its best.
		least := 0.0
		for _, c := range in.candidates(graph, round < maxRounds) {
			if c.worth < least {
				break
			}
			if c.call.ResolveArgs(); c.call.Op == ir.Yield && in.yield(c.call) || c.call.Op == ir.Send && in.send(c) {
				progress, least = true, max(least, c.worth/3)
			}
		}
		// Joins must outlast the rounds, so there is no Tidy until the end.
		foldValues(fn.f)
	}
	fold(fn)
}

// candidates lists the calls, best first. Iterators and blocks lead, since it is they that show where the loops are.
func (in *inliner) candidates(graph *ir.Graph, sends bool) (all []candidate) {
	often := frequencies(in.f, graph)
	in.f.Each(func(v *ir.Value) {
		if v.Op != ir.Yield && (v.Op != ir.Send || !sends || in.tried[v]) || v.Block.Unlikely && in.breaks[v.Args[0].Resolve()] == nil {
			return
		}
		v.ResolveArgs()
		c := candidate{v, graph.LoopOf(v.Block) != nil, often[v.Block.ID] <= 0.5, math.Inf(1)}
		if v.Op == ir.Send && !passesLiteral(v) {
			if t := in.predict(v); t != nil && t.method.Body != nil {
				c.worth = often[v.Block.ID] / float64(t.method.Body.Func.Size()+trivialMethod)
			}
		}
		all = append(all, c)
	})
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.worth, a.worth) })
	return all
}

func isSmallBlock(block *ir.Value) bool {
	return block.Op != ir.MakeBlock || block.Aux.(*ir.Body).Func.Size() <= smallMethod
}

func passesLiteral(v *ir.Value) bool {
	block := v.BlockArgument()
	return block.Op == ir.MakeBlock || block.Op == ir.ToBlock && block.Args[0].IsSymbol()
}

// markUnlikely marks what a comparison of two constants rules out, unless Integer is redefined, and all that
// only unlikely blocks lead to.
func markUnlikely(f *ir.Func, graph *ir.Graph) {
	for _, b := range f.Blocks[1:] {
		b.Unlikely = b.Unlikely || !slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool {
			return !pred.Unlikely && !graph.Retreats(pred, b) && !ruledOut(pred, b)
		})
	}
}

func ruledOut(from, to *ir.Block) bool {
	if from.Kind != ir.If || from.Control.Resolve().Op != ir.Truthy {
		return false
	}
	test := from.Control.Resolve().Args[0].Resolve()
	if test.Op != ir.Send || len(test.Arguments()) != 1 {
		return false
	}
	x, known := test.Args[0].Resolve().IntConst()
	y, alsoKnown := test.Args[1].Resolve().IntConst()
	outcome, ok := map[string]bool{"==": x == y, "!=": x != y, "<": x < y, ">": x > y}[test.Name]
	return known && alsoKnown && ok && outcome == (to == from.Succs[1])
}

// cut takes a value out of its block. It returns the part before, left open, and a join for the part after.
func cut(v *ir.Value) (*ir.Block, *join) {
	before := v.Block
	at := slices.Index(before.Values, v)
	after := before.Split(at + 1)
	before.Values = before.Values[:at]
	result := after.NewPhi()
	result.Hint = v.Hint
	return before, &join{after, result}
}

func (in *inliner) send(c candidate) bool {
	v, looping := c.call, c.looping
	block, iterates := v.BlockArgument(), passesLiteral(v)
	if in.tried[v] = true; v.Int == fallback || !in.Hot && !looping && !iterates {
		return false
	}
	if arms := in.chainFor(v); arms != nil && v.Int != armed && (!iterates || arms.closed || isSmallBlock(block)) && in.budget > 0 {
		in.budget -= len(arms.arms) * trivialMethod
		in.branch(v, arms)
		return true
	}
	if in.fuse(v) {
		return true
	}
	t := in.predict(v)
	switch {
	case t == nil:
		return false
	case in.expectedSplat(v, t) >= 0:
		in.unsplat(v, in.expectedSplat(v, t))
		return true
	case t.isSend():
		m := in.menuFor(v, t, looping)
		if m == nil || in.budget < len(m.items)*menuArm {
			return false
		}
		in.budget -= len(m.items) * menuArm
		in.serve(v, t, m)
		return true
	case t.creates != nil && !v.Call().Breaks && (in.Hot || looping || !t.creates.Plain()):
		in.guarded(v, v.Args[0], t, func(b, _ *ir.Block, j *join) { in.instantiate(b, j, v, t) })
		return true
	case t.method.Kind != world.Ruby || !in.mayInline(v, t) || !in.worthInlining(v, t.method.Body, looping, iterates):
		return false
	}
	body := t.method.Body
	if c.seldom && in.Hot && hasHandlers(body.Func) && !hasHandlers(in.f) {
		return false // Every run would have to set up a catch point.
	}
	in.guarded(v, v.Args[0], t, func(b, called *ir.Block, j *join) {
		entered := frame{self: v.Args[0], block: block, params: bind(b, v, body)}
		if v.Call().Breaks {
			in.breaks[block], entered.afresh = j, called
			j.block.Jumped = true
		}
		in.splice(b, j, v, body, entered)
	})
	return true
}

// The Int of a Send that runs when no inlined arm or arm of a chain does, and of one in an arm of a chain.
const fallback, armed = 1, 2

func (in *inliner) guarded(v, receiver *ir.Value, t *target, fill func(inlined, called *ir.Block, j *join)) {
	before, j := cut(v)
	inlined, called := in.f.NewBlock(before), in.f.NewBlock(before)
	before.End(ir.If, before.Add(ir.Inlined, v.Pos, receiver).With(t), inlined, called)
	call := called.Add(ir.Send, v.Pos, slices.Clone(v.Args)...).Named(v.Name).With(v.Aux).At(fallback)
	call.Hint = v.Hint
	j.from(called, call)
	fill(inlined, called, j)
	v.ReplaceWith(j.result)
}

func (in *inliner) instantiate(b *ir.Block, j *join, v *ir.Value, t *target) {
	var object *ir.Value
	if t.creates.Plain() {
		object = b.Add(ir.NewObject, v.Pos, v.Args[0]).At(len(t.creates.Ivars())).With(t)
	} else {
		object = b.Add(ir.NewArray, v.Pos)
	}
	shape := *v.Call()
	shape.Private = true
	initialize := b.Add(ir.Send, v.Pos, append([]*ir.Value{object}, v.Args[1:]...)...).Named("initialize").With(&shape)
	object.Hint, initialize.Hint = v.Hint, v.Hint
	j.from(b, object)
}

func (in *inliner) worthInlining(v *ir.Value, body *ir.Body, looping, iterates bool) bool {
	if !body.Direct() || body.Scoped || body.CatchesReturn() || !binds(v, body) || recurs(v, body) {
		return false
	}
	limit, block := smallMethod, v.BlockArgument()
	if body.Core && body.UsesBlock && block.Is(ir.Nil{}) {
		return false
	}
	// An inlined `break` is a jump, which would skip the ensure clause.
	if body.HasEnsure && (v.Call().Breaks || block.Op == ir.MakeBlock && block.Aux.(*ir.Body).Returns) {
		return false
	}
	if iterates && body.UsesBlock {
		limit = iterator
		if block.Op == ir.MakeBlock && !blockInlines(block.Aux.(*ir.Body), v.Block) {
			return false
		}
	} else if len(in.Graph(body).Loops) > 0 || hasHandlers(body.Func) || len(body.Children) > 0 {
		return false
	} else if looping {
		limit = methodInLoop
	} else if body == in.Body {
		limit = 2 * smallMethod
	} else if maxGrowth-in.budget > straightGrowth {
		limit = trivialMethod
	}
	size := body.Func.Size()
	return size <= limit && size <= in.budget && (!v.Call().Breaks || onlyYields(body))
}

func hasHandlers(f *ir.Func) bool {
	return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.Kind == ir.Try })
}

// recurs reports whether the call is itself in an inlined copy of the body. A function may take in one
// level of itself, and core iterators nest all the time.
func recurs(v *ir.Value, body *ir.Body) bool {
	for pos := v.Pos; pos != nil; pos = pos.InlinedIn {
		if pos.Body == body && (pos.InlinedIn != nil || body.Env != nil) {
			return true
		}
		if pos.Body.Kind == ir.BlockBody && !pos.Body.Core && body.Core {
			return false
		}
	}
	return false
}

func blockInlines(block *ir.Body, at *ir.Block) bool {
	return !block.Reflects && block.Simple() && !block.Signature.Block && (!block.Returns || !at.Ensured)
}

// onlyYields reports whether all that a method does with its block is yield to it, so that a `break`
// is certain to become a jump.
func onlyYields(body *ir.Body) bool {
	for _, b := range body.Func.Blocks {
		if !handsOver(b) && slices.ContainsFunc(b.Values, sharesBlock) {
			return false
		}
	}
	return true
}

// sharesBlock reports whether a value lets other code at its method's block.
func sharesBlock(v *ir.Value) (shares bool) {
	if v.Op == ir.MakeBlock || v.Op == ir.MakeLambda {
		v.Aux.(*ir.Body).Walk(func(inner *ir.Body) {
			inner.Func.Each(func(v *ir.Value) { shares = shares || v.Op == ir.EnvBlock })
		})
	}
	for i, arg := range v.Args {
		shares = shares || arg.Op == ir.BlockParam && v.Op != ir.Truthy && v.Op != ir.Same && v.Op != ir.NewEnv && (v.Op != ir.Yield || i > 0 || !v.Call().Plain())
	}
	return shares
}

// handsOver reports whether this is where a core method, having only examined its arguments, leaves all the
// work to C. An inlined copy can make the whole call instead.
func handsOver(b *ir.Block) bool {
	at := slices.IndexFunc(b.Values, func(v *ir.Value) bool {
		return v.Op == ir.Send && strings.HasPrefix(v.Name, "__") && v.BlockArgument().Op == ir.MakeBlock
	})
	if !b.Func.Body.Core || at < 0 || b.Kind != ir.Return || b.Control != b.Values[at] {
		return false
	}
	examines := func(v *ir.Value) bool {
		return !v.Has(ir.Calls) || v.Op == ir.GetConst || v.Op == ir.Send && slices.Contains([]string{"begin", "end", "is_a?", "===", ">", "__items"}, v.Name)
	}
	for earlier := []*ir.Block{b}; len(earlier) > 0; earlier = earlier[1:] {
		for _, pred := range earlier[0].Preds {
			if slices.Index(b.Func.Blocks, pred) >= slices.Index(b.Func.Blocks, earlier[0]) || slices.ContainsFunc(pred.Values, func(v *ir.Value) bool { return !examines(v) }) {
				return false
			}
			earlier = append(earlier, pred)
		}
	}
	return true
}

func (in *inliner) yield(v *ir.Value) bool {
	block, args := v.Args[0], v.Arguments()
	if !v.Call().Plain() {
		return false
	}
	if block.Op == ir.ToBlock && block.Args[0].IsSymbol() && len(args) > 0 {
		v.Op, v.Name, v.Args, v.Aux = ir.Send, string(block.Args[0].Aux.(ir.Symbol)), v.Args[1:], &ir.Call{}
		v.Args[len(v.Args)-1] = in.f.Nil()
		return true
	}
	if block.Op != ir.MakeBlock {
		return false
	}
	body := block.Aux.(*ir.Body)
	if in.breaks[block] == nil && (body.Breaks || !blockInlines(body, v.Block) || in.inlined[body] && body.Func.Size() > in.budget) {
		return false
	}
	before, j := cut(v)
	params := make([]*ir.Value, body.Params())
	var spread *ir.Value
	if len(args) == 1 && len(params) > 1 {
		spread = before.Add(ir.Destructure, v.Pos, args[0])
	}
	for i := range params {
		switch {
		case spread != nil:
			params[i] = before.Add(ir.Element, v.Pos, spread).At(i)
		case i < len(args):
			params[i] = args[i]
		default:
			params[i] = in.f.Nil()
		}
	}
	in.inlined[body] = true
	in.splice(before, j, v, body, frame{
		env: block.Args[0], self: block.Args[1], proc: block.Args[2], block: in.f.Nil(), params: params, breaks: in.breaks[block],
	})
	v.ReplaceWith(j.result)
	return true
}

// frame is what an inlined body is entered with.
type frame struct {
	env, self, proc, block *ir.Value
	params                 []*ir.Value
	breaks                 *join
	afresh                 *ir.Block // makes the call after all
}

// splice ends the open block b with a copy of the body, whose results go to j.
func (in *inliner) splice(b *ir.Block, j *join, call *ir.Value, body *ir.Body, entered frame) {
	in.budget -= body.Func.Size()
	values, blocks := in.f.Import(body.Func)
	view := in.CalleeView(call, body)
	prove.Annotate(body, values, view)
	markLiterals(body, values)
	positions := map[*ir.Pos]*ir.Pos{nil: nil}
	inlinedAt := func(pos *ir.Pos) *ir.Pos {
		if _, ok := positions[pos]; !ok {
			positions[pos] = &ir.Pos{Body: pos.Body, Line: pos.Line, InlinedIn: call.Pos, Implicit: pos.Implicit}
		}
		return positions[pos]
	}
	b.End(ir.Goto, nil, blocks[body.Func.Blocks[0].ID])
	for _, original := range body.Func.Blocks {
		block := blocks[original.ID]
		if block.Handler == nil {
			block.Handler = b.Handler
		}
		block.Ensured, block.Pos, block.Unlikely = block.Ensured || b.Ensured, inlinedAt(block.Pos), view.Unlikely(original)
		for _, v := range block.Values {
			v.Pos = inlinedAt(v.Pos)
			entered.substitute(v)
		}
		switch {
		case entered.afresh != nil && handsOver(original):
			for block.Values = block.Phis(); len(block.Succs) > 0; {
				block.RemoveEdge(0)
			}
			block.End(ir.Goto, nil, entered.afresh)
		case block.Kind == ir.Return:
			j.from(block, block.Control)
		case block.Kind == ir.Break:
			entered.breaks.from(block, block.Control)
		case block.Kind == ir.ReturnOuter && in.Body.Kind != ir.BlockBody:
			block.Kind = ir.Return
		}
	}
}

func (entered frame) substitute(v *ir.Value) {
	var actual *ir.Value
	switch v.Op {
	case ir.Self:
		actual = entered.self
	case ir.Param:
		actual = entered.params[v.Int]
	case ir.BlockParam:
		actual = entered.block
	case ir.Proc:
		actual = entered.proc
	case ir.OuterEnv:
		actual = entered.env
	case ir.NewEnv:
		v.Int = 0 // Only the function's own is shown in its frame.
		return
	default:
		return
	}
	if actual.Hint == nil && actual.Op != ir.Const {
		actual.Hint = v.Hint
	}
	if raw(actual).Op == ir.NewString {
		raw(actual).Int = 0 // The callee may do anything to it.
	}
	v.ReplaceWith(actual)
}
