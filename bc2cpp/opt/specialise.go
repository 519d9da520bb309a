package opt

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/prove"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// specialiser rewrites one typed block at a time.
type specialiser struct {
	*function
	b         *ir.Block
	v         *ir.Value // being rewritten
	world     *ir.Guard // what holds of the program here
	standing  bool      // world holds all through a region, and needs no check for this operation
	guards    map[guardKey]*ir.Guard
	constants map[*ir.Assumption]*world.Constant
	choices   map[*chain]*ir.Choice
	fitted    map[*ir.Value]*ir.Value // the Ints of this block that have been shown to be fixnums
	narrowed  []*ir.Value
	looping   bool
}

type guardKey struct {
	world *ir.Guard
	what  string
}

// specialise replaces operations by guards and cheaper operations for the types that are likely. What
// they assume of methods and constants goes into one guard for the function; in code that runs once,
// where definitions are still being made, into one for each outermost loop.
func specialise(fn *function) {
	s := &specialiser{function: fn, guards: map[guardKey]*ir.Guard{}, constants: map[*ir.Assumption]*world.Constant{}, choices: map[*chain]*ir.Choice{}}
	graph := ir.Analyse(fn.f, false)
	fn.findRegions(graph)
	fn.self = selfOf(fn.f)
	fn.settling = fn.worthSettling()
	for _, s.b = range fn.f.Blocks {
		values := s.b.Values
		s.b.Values, s.fitted = nil, map[*ir.Value]*ir.Value{}
		for _, s.v = range values {
			for i, arg := range s.v.Args {
				if s.v.Args[i] = arg.Resolve(); s.v.Op != ir.Phi {
					s.v.Args[i] = s.latest(arg)
				}
			}
			if s.world = fn.regions[s.b]; s.world == nil {
				s.world = &ir.Guard{}
			}
			s.standing, s.looping = fn.regions[s.b] != nil, graph.LoopOf(s.b) != nil
			result := simplify(fn.f, s.v)
			// Outside the regions, only what leads up to an inlined loop is worth a guard of its own.
			if result == nil && (s.standing || s.v.Op == ir.Inlined || s.v.Op == ir.Selects || s.v.Op == ir.Narrow || s.v.Pos != nil && s.v.Pos.InlinedIn != nil) {
				result = s.rewrite(s.v)
			}
			if fn.options.Explain != nil && (s.standing || s.v.Op == ir.Inlined) {
				s.remark(result)
			}
			spendLiterals(s.v)
			if result == nil {
				s.b.Append(s.v)
				continue
			}
			if result.Hint == nil && result.Op != ir.Const {
				result.Hint = s.v.Hint
			}
			s.v.ReplaceWith(result)
		}
		if s.b.Control != nil {
			s.b.Control = s.latest(s.b.Control)
		}
	}
	for _, v := range s.narrowed {
		v.ReplaceWith(v.Args[0])
	}
	fn.f.Tidy()
}

func selfOf(f *ir.Func) *ir.Value {
	entry := f.Blocks[0]
	if at := slices.IndexFunc(entry.Values, func(v *ir.Value) bool { return v.Op == ir.Self }); at >= 0 {
		return entry.Values[at]
	}
	return nil
}

func (fn *function) findRegions(graph *ir.Graph) {
	fn.regions = map[*ir.Block]*ir.Guard{}
	whole := &ir.Guard{}
	if entry := fn.f.Blocks[0]; fn.Hot {
		for _, b := range fn.f.Blocks {
			fn.regions[b] = whole
		}
		if fn.entries = []*ir.Block{entry}; entry.Kind == ir.Entries {
			fn.entries = slices.Clone(entry.Succs)
		}
		return
	}
	for _, loop := range graph.Loops {
		if loop.Parent == nil {
			guard, preheader := &ir.Guard{}, loop.Header.Preds[0]
			fn.entries, fn.regions[preheader] = append(fn.entries, preheader), guard
			for _, b := range loop.Blocks {
				fn.regions[b] = guard
			}
		}
	}
}

func (s *specialiser) add(op ir.Op, args ...*ir.Value) *ir.Value {
	return s.b.Add(op, s.v.Pos, args...)
}

// rely notes that what follows needs the world guard to hold.
func (s *specialiser) rely() {
	if s.standing {
		s.add(ir.Assume).With(s.world)
	} else {
		s.add(ir.CheckWorld).With(s.world)
	}
}

func (s *specialiser) assume(a ir.Assumption) *ir.Assumption {
	s.rely()
	return s.world.Add(a)
}

// builtin assumes that methods of a core class are the built-in ones.
func (s *specialiser) builtin(kind ir.Kind, names ...string) {
	for _, name := range names {
		s.assume(ir.Assumption{Claim: ir.IsBuiltin, Kind: kind, Name: name, Access: ir.Private})
	}
}

// intact reports whether the program leaves methods of a core class alone, as far as can be seen.
func (fn *function) intact(kind ir.Kind, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		method := fn.Lookup(fn.Named(kind.String()), name)
		return method == nil || !method.Builtin
	})
}

// neverRedefined assumes that all methods of these names are built in, if the program defines none.
func (s *specialiser) neverRedefined(names ...string) bool {
	if slices.ContainsFunc(names, func(name string) bool { return len(s.Definitions(name)) > 0 }) {
		return false
	}
	for _, name := range names {
		s.assume(ir.Assumption{Claim: ir.NeverRedefined, Name: name})
	}
	return true
}

func (s *specialiser) guardFor(what string) *ir.Guard {
	key := guardKey{s.world, what}
	if s.guards[key] == nil {
		s.guards[key] = &ir.Guard{}
	}
	return s.guards[key]
}

func (s *specialiser) classGuard(classes []*world.Class) *ir.Guard {
	guard := s.guardFor(fmt.Sprint(ir.Map(classes, func(class *world.Class) string { return fmt.Sprintf("%p", class) })))
	guard.Polymorphic = len(classes) > 1
	return guard
}

// raw looks through the nil that an unset slot reads as, for a guard that nil would fail too.
func raw(x *ir.Value) *ir.Value {
	for x.Op == ir.OrNil || x.Op == ir.Narrow {
		x = x.Args[0].Resolve()
	}
	return x
}

// checkKind guards that x is of a kind, and returns it as such.
func (s *specialiser) checkKind(x *ir.Value, kind ir.Kind) *ir.Value {
	tested := x.Op == ir.Narrow && x.Aux == foundFixnum{} && x.Args[0].Rep == ir.Tagged
	if kind != ir.NilKind && kind != ir.IdentityKind {
		x = raw(x)
	}
	switch promise := promiseOf(x); {
	case kind == ir.IntegerKind && x.Rep != ir.Int:
		unboxed := s.add(ir.UnboxInt, x)
		unboxed.Unchecked = holdsFixnum(x) || tested && x.Rep == ir.Tagged
		return unboxed
	case hasKind(x, kind):
	case promise.Kind == kind && kind != ir.AnyKind:
		s.add(ir.Check, s.add(ir.Truthy, x))
	case kind == ir.FloatKind:
		return s.add(ir.UnboxFloat, x)
	default:
		s.add(ir.CheckKind, x).At(int(kind))
	}
	return x
}

// checkClass guards that x's class passes the guard for these classes, and returns both.
func (s *specialiser) checkClass(x *ir.Value, classes []*world.Class) (*ir.Value, *ir.Guard) {
	guard := s.classGuard(classes)
	passes := ir.Assumption{Claim: ir.Passes, Guard: guard}
	// What holds in one arm of a chain must not be asked of the whole function.
	everywhere := s.standing && x.Op != ir.Narrow
	switch x = raw(x); {
	case x == s.self && everywhere:
		s.world.Polymorphic = s.world.Polymorphic || guard.Polymorphic
		s.assume(passes)
		s.b.Values[len(s.b.Values)-1].Args = []*ir.Value{x} // Keeps self for the checks to come.
	case x.Op == ir.KnownConst && everywhere && slices.Contains(s.world.Assumptions, x.Aux.(*ir.Assumption)):
		s.rely()
		x.Aux.(*ir.Assumption).Guard.Add(passes)
	default:
		s.add(ir.CheckClass, s.checkKind(x, ir.HeapKind)).With(guard)
	}
	return x, guard
}

// claimFor is the assumption that a name resolves to the target.
func (s *specialiser) claimFor(t *target) ir.Assumption {
	claim := ir.Assumption{Claim: ir.IsBody, Name: t.name, Body: t.method.Body, Access: t.access}
	switch t.method.Kind {
	case world.Native:
		claim.Claim, claim.Value = ir.IsBuiltin, t.method.Owner.Name
	case world.Reader, world.Writer:
		found, _ := s.commonSlot(t.classes, t.method.Ivar)
		claim.Claim, claim.Int, claim.Promise = ir.IsReader, int64(found.index), found.promise
		if t.method.Kind == world.Writer {
			claim.Claim = ir.IsWriter
		}
	default:
	}
	return claim
}

var isArrayClass = &ir.Primitive{Function: "is_array_class", Rep: ir.Bool}

// checkTarget guards that a call on x reaches the target, and returns x as it is then known.
func (s *specialiser) checkTarget(x *ir.Value, t *target) *ir.Value {
	claim := s.claimFor(t)
	if claim.Kind = t.kind(); claim.Kind != ir.AnyKind {
		claim.Value = nil
		s.assume(claim)
		return s.checkKind(x, claim.Kind)
	}
	x, guard := s.checkClass(x, t.classes)
	guard.Add(claim)
	if t.creates != nil && !t.creates.Plain() {
		s.add(ir.Check, s.primitive(isArrayClass, x))
	} else if t.creates != nil {
		instances := s.classGuard([]*world.Class{t.creates})
		guard.Add(ir.Assumption{Claim: ir.Instantiates, Int: int64(len(t.creates.Ivars())), Guard: instances})
	}
	return x
}

func (s *specialiser) likely(x *ir.Value, kind ir.Kind) bool {
	classes := slices.DeleteFunc(s.Classes(s.TypeOf(x)), func(class *world.Class) bool { return class.Kind == ir.NilKind })
	return kindOf(x) == kind || len(classes) == 1 && classes[0].Kind == kind && s.TypeOf(x).Bits&prove.Big == 0
}

// rewrite returns what replaces v, or nil.
func (s *specialiser) rewrite(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Inlined:
		s.checkTarget(v.Args[0], v.Aux.(*target))
		for _, assumption := range v.Aux.(*target).alongside {
			s.assume(assumption)
		}
		return s.f.Const(true)
	case ir.Selects:
		return s.selects(v)
	case ir.Narrow:
		s.narrow(v)
	case ir.NewObject:
		class := v.Aux.(*target).creates
		v.Aux, s.slotNames[v] = s.classGuard([]*world.Class{class}), class.Ivars()
	case ir.Send:
		return s.send(v)
	case ir.GetIvar, ir.SetIvar:
		return s.ivar(v)
	case ir.Yield:
		return s.yield(v)
	case ir.GetConst:
		if v.Args[0].Op == ir.StaticProc {
			return s.constant(s.Constant(v.Pos.Body, v.Name), ir.Assumption{Body: v.Args[0].Aux.(*ir.Body)})
		}
	case ir.GetConstIn:
		if scope, class := s.knownClass(v.Args[0]); class != nil && slices.Contains(s.world.Assumptions, scope) {
			return s.constant(class.Constant(v.Name), ir.Assumption{Scope: scope})
		}
	case ir.Destructure, ir.Splat:
		if s.TypeOf(v.Args[0]).Bits&prove.Nil == 0 && s.likely(v.Args[0], ir.ArrayKind) {
			return s.checkKind(v.Args[0], ir.ArrayKind)
		}
	case ir.NewRange:
		if s.isInt(v.Args[0]) && s.isInt(v.Args[1]) && (s.TypeOf(v.Args[0]).Bits|s.TypeOf(v.Args[1]).Bits)&prove.Nil == 0 {
			v.Args, v.Unchecked = []*ir.Value{s.int(v.Args[0]), s.int(v.Args[1])}, true
		}
	default:
	}
	return nil
}

// knownClass returns the class that a value is expected to be, if it is a constant's.
func (s *specialiser) knownClass(x *ir.Value) (*ir.Assumption, *world.Class) {
	if x.Op != ir.KnownConst {
		return nil, nil
	}
	assumption := x.Aux.(*ir.Assumption)
	if constant := s.constants[assumption]; constant != nil {
		class, _ := constant.Value.(*world.Class)
		return assumption, class
	}
	return nil, nil
}

func (s *specialiser) constant(constant *world.Constant, claim ir.Assumption) *ir.Value {
	builtinFloat := constant == nil && claim.Scope != nil && s.TypeOf(s.v).Bits == prove.Float
	if !builtinFloat && (constant == nil || !s.Settled(constant, s.Body)) {
		return nil
	}
	claim.Claim, claim.Name = ir.HasConstant, s.v.Name
	claim.Guard = s.guardFor(fmt.Sprintf("%p %p %s", claim.Body, claim.Scope, claim.Name))
	if constant != nil {
		switch value := constant.Value.(type) {
		case int64, float64, ir.Symbol:
			if s.off(constProof) {
				break
			}
			claim.Value = value
			s.assume(claim)
			return s.f.Const(value)
		case *big.Int:
			claim.Value = value
		case *world.Class:
			if value.Kind != ir.AnyKind {
				claim.Value = value.Name
			}
		}
	}
	for _, kind := range []ir.Kind{ir.ArrayKind, ir.HashKind, ir.StringKind, ir.IntegerKind} {
		if bits := s.TypeOf(s.v).Bits; s.likely(s.v, kind) && bits&prove.Nil == 0 && (kind == ir.IntegerKind && !s.off(constProof) || kind != ir.IntegerKind && bits&prove.Unknown == 0) {
			claim.Kind = kind
		}
	}
	assumption := s.assume(claim)
	s.constants[assumption] = constant
	return s.add(ir.KnownConst).With(assumption)
}

func (s *specialiser) send(v *ir.Value) *ir.Value {
	plain := v.Call().Plain() && v.BlockArgument().Is(ir.Nil{})
	if v.Int == fallback {
		return nil
	} else if plain {
		if result := s.universal(v.Name, v.Args[0], v.Arguments()); result != nil {
			return result
		}
	}
	t := s.predict(v)
	if t == nil || v.Call().Breaks || t.kind() == ir.IntegerKind && s.TypeOf(v.Args[0]).Bits&prove.Big != 0 {
		return nil
	}
	args := v.Arguments()
	switch method := t.method; {
	case t.isSend():
		return s.computedSend(v, t)
	case method.Builtin && plain:
		shared := s.shareLiterals(t, args)
		if result := s.intrinsic(t, v.Args[0], shared); result != nil {
			return result
		} else if !slices.Equal(shared, args) {
			s.checkTarget(v.Args[0], t)
			copy(args, shared)
		}
		if method.Kind != world.Ruby {
			return nil
		}
		fallthrough
	case method.Kind == world.Ruby:
		if body := method.Body; body.Direct() && binds(v, body) && s.mayCallDirectly(v, t) {
			self := s.checkTarget(v.Args[0], t)
			return s.add(ir.CallDirect, slices.Concat([]*ir.Value{self}, bind(s.b, v, body), []*ir.Value{v.BlockArgument()})...).With(body)
		}
	case plain && (method.Kind == world.Reader && len(args) == 0 || method.Kind == world.Writer && len(args) == 1):
		if found, ok := s.commonSlot(t.classes, method.Ivar); ok {
			return s.access(s.checkTarget(v.Args[0], t), s.classGuard(t.classes), found, args)
		}
	}
	return nil
}

// maxDirectArguments is the most that the runtime passes in registers to a function that it finds.
const maxDirectArguments = 4

// yield splits a yield in a loop into finding the block's function, which can be hoisted, and calling it.
func (s *specialiser) yield(v *ir.Value) *ir.Value {
	if call := v.Call(); !s.looping || s.off(collectYieldHoist) || !call.Plain() || call.Explicit || call.Breaks ||
		!v.BlockArgument().Is(ir.Nil{}) || len(v.Arguments()) > maxDirectArguments || v.Args[0].IsClosure() {
		return nil
	}
	return s.callBlock(v.Args[0], v.Arguments())
}

func (s *specialiser) callBlock(block *ir.Value, args []*ir.Value) *ir.Value {
	return s.add(ir.YieldThrough, append([]*ir.Value{s.add(ir.Yielder, block).At(len(args)), block}, args...)...)
}
