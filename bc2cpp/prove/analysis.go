package prove

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// Analysis is the fixpoint for one program. It goes in rounds. Each step of a round sees the facts as the
// last round left them, so a step is a function of its body, its context and what it reads, and the order of
// the steps does not matter.
type Analysis struct {
	*world.World
	sets
	Options
	facts     map[id]*fact
	objects   map[id]*object
	instances map[id]*Instance
	byBody    map[*ir.Body][]*Instance
	code      map[*ir.Body]*code
	lookups   map[lookupKey]*world.Method
	uses      map[*ir.Func][]int
	promises  map[*world.Class][]ir.Promise
	builders  map[*ir.Body]bool
	queue     []*Instance
	running   *step
	replayer
}

// Options configures the analysis.
type Options struct {
	Library    bool   // any method may be called from outside
	Cache      *Cache // may be nil
	NoPromises bool
	Unused     map[*ir.Body]bool // what nothing can call

	reorder func([]*Instance) // lets a test choose the order of a round
}

// fact is a Type that grows, and the instances to analyse again when it does.
type fact struct {
	Type
	readers map[*Instance]struct{}
}

// Instance is a body in one context. A method that takes a block, and any of core Ruby, has one for each
// call site: otherwise every `map` in the program would have the same result.
type Instance struct {
	id     id
	body   *ir.Body
	outer  *Instance // the caller; for a block, the instance that made it
	site   id        // of the call
	fanout int       // how many contexts its outermost call may have led to
	*step            // the latest
	queued bool
	hot    bool
}

// The facts of an instance.
func (in *Instance) self() id       { return in.id.and(1) }
func (in *Instance) block() id      { return in.id.and(2) }
func (in *Instance) result() id     { return in.id.and(3) }
func (in *Instance) breaks() id     { return in.id.and(4) }
func (in *Instance) param(i int) id { return in.id.and(5).and(id(i)) }

func (in *Instance) variable(v *ir.Variable) id { return in.id.and(6).and(id(v.Index)) }

// step is one pass over an instance.
type step struct {
	in      *Instance
	read    map[id]id // the digest of each fact as it was found
	written map[id]Type
	started []*Instance
	heated  []*Instance
	types   []Type
	reached []bool
	callees map[int][]*Instance // by the call's ID

	contexts []*Instance // that it named
	objects  []*object
}

type lookupKey struct {
	class *world.Class
	name  string
}

// maxFanout keeps the number of contexts linear in the number of calls.
const maxFanout = 3000

// callbacks are the methods that C code calls.
var callbacks = []string{
	"<=>", "==", "===", "eql?", "hash", "to_s", "inspect", "each", "call", "coerce", "succ", "to_proc", "method_missing",
	"respond_to_missing?", "initialize_copy", "to_str", "to_ary", "to_a",
}

// Analyse follows the program from each of its files.
func Analyse(ctx context.Context, w *world.World, files []*ir.Body, options Options) (*Analysis, error) {
	a := &Analysis{
		World: w, Options: options, sets: sets{map[id]*objectSet{}, map[[2]*objectSet]*objectSet{}},
		facts: map[id]*fact{}, objects: map[id]*object{}, instances: map[id]*Instance{}, byBody: map[*ir.Body][]*Instance{},
		code: map[*ir.Body]*code{}, lookups: map[lookupKey]*world.Method{}, uses: map[*ir.Func][]int{},
	}
	a.prepareReplay()
	a.running = newStep(nil)
	for _, file := range files {
		a.start(a.instance(file, nil, 0), a.instanceOf(w.Object))
	}
	if err := a.solve(ctx); err != nil {
		return nil, err
	}
	// What nothing was seen to call may still be called, by C or by a computed name.
	for _, file := range files {
		file.Walk(func(body *ir.Body) {
			if method := w.MethodOf(body); body.Kind == ir.MethodBody && method != nil && !a.Unused[body] && (a.Library || len(a.byBody[body]) == 0) {
				a.callFromOutside(method, a.Library || slices.Contains(callbacks, method.Name))
			}
		})
	}
	if err := a.solve(ctx); err != nil {
		return nil, err
	}
	a.running = nil
	for _, instances := range a.byBody {
		slices.SortFunc(instances, func(x, y *Instance) int { return cmp.Compare(x.id, y.id) })
	}
	a.findHot(files)
	if !a.NoPromises {
		a.makePromises(files)
	}
	a.settleWorld()
	return a, nil
}

// settleWorld has the world work out now what it would on first being asked, so that forks only read it.
func (a *Analysis) settleWorld() {
	for _, class := range slices.Clone(a.AllClasses()) {
		a.Meta(class).Ivars()
		class.Ivars()
		class.Initialises("")
	}
}

// Fork returns a finished analysis for another goroutine to ask. It has its own copy of each table that a
// question may add to, so a Type from one fork means nothing to another.
func (a *Analysis) Fork() *Analysis {
	fork := *a
	fork.sets = sets{maps.Clone(a.interned), map[[2]*objectSet]*objectSet{}}
	fork.objects, fork.code = maps.Clone(a.objects), maps.Clone(a.code)
	fork.lookups, fork.uses = map[lookupKey]*world.Method{}, map[*ir.Func][]int{}
	return &fork
}

func newStep(in *Instance) *step {
	return &step{in: in, read: map[id]id{}, written: map[id]Type{}, callees: map[int][]*Instance{}}
}

func (a *Analysis) callFromOutside(method *world.Method, hot bool) {
	in := a.instance(method.Body, nil, 0)
	in.hot = hot
	self, argument := unknown, unknown
	if !method.Owner.Module && method.Owner != a.Object {
		self = a.instanceOf(method.Owner)
	}
	if method.Name == "<=>" || method.Name == "==" || method.Name == "eql?" {
		argument = self
	}
	for i := range in.body.Params() {
		a.grow(in.param(i), a.join(argument, Type{Bits: Undef}))
	}
	a.grow(in.block(), Type{Bits: Unknown | Nil})
	a.start(in, self)
}

// solve takes in what has been written from outside, and runs rounds until no fact grows.
func (a *Analysis) solve(ctx context.Context) error {
	for steps := []*step{a.running}; len(steps) > 0; {
		for _, s := range steps {
			a.commit(s)
		}
		round := a.queue
		if a.queue, steps = nil, nil; a.reorder != nil {
			a.reorder(round)
		}
		for _, in := range round {
			if err := ctx.Err(); err != nil {
				return err
			}
			in.queued, in.step = false, a.advance(in)
			for read := range in.read {
				a.fact(read).readers[in] = struct{}{}
			}
			steps = append(steps, in.step)
		}
	}
	a.running = newStep(nil)
	return nil
}

func (a *Analysis) commit(s *step) {
	for written, t := range s.written {
		f := a.fact(written)
		if joined := a.join(f.Type, t); joined != f.Type {
			f.Type = joined
			for reader := range f.readers {
				a.enqueue(reader)
			}
		}
	}
	for _, in := range s.started {
		if in.step == nil && !in.queued {
			a.byBody[in.body] = append(a.byBody[in.body], in)
			a.enqueue(in)
		}
	}
	for _, in := range s.heated {
		in.hot = true
	}
	s.written, s.started, s.heated, s.contexts, s.objects = nil, nil, nil, nil, nil
}

func (a *Analysis) enqueue(in *Instance) {
	if !in.queued {
		in.queued, a.queue = true, append(a.queue, in)
	}
}

func (a *Analysis) fact(name id) *fact {
	f := a.facts[name]
	if f == nil {
		f = &fact{readers: map[*Instance]struct{}{}}
		a.facts[name] = f
	}
	return f
}

// known is a fact as the last round left it.
func (a *Analysis) known(name id) Type {
	if f := a.facts[name]; f != nil {
		return f.Type
	}
	return Type{}
}

func (a *Analysis) read(name id) Type {
	t := a.known(name)
	a.running.read[name] = t.digest()
	return a.join(t, a.running.written[name])
}

func (a *Analysis) grow(name id, t Type) {
	if a.running != nil && t != (Type{}) {
		a.running.written[name] = a.join(a.running.written[name], t)
	}
}

func (a *Analysis) instance(body *ir.Body, outer *Instance, site id) *Instance {
	name, fanout := a.codeOf(body).identity.and(site), 0
	if outer != nil {
		if name, fanout = name.and(outer.id), outer.fanout; site != 0 {
			fanout = a.fanoutFrom(outer)
		}
	}
	in := a.instances[name]
	if in == nil {
		in = &Instance{id: name, body: body, outer: outer, site: site, fanout: fanout}
		a.instances[name] = in
	}
	a.running.contexts = append(a.running.contexts, in)
	return in
}

func (a *Analysis) fanoutFrom(caller *Instance) int {
	return max(1, caller.fanout*max(2, a.codeOf(caller.body).calls))
}

func (a *Analysis) siteID(v *ir.Value) id { return a.codeOf(a.running.in.body).sites[v.ID] }

func (a *Analysis) start(in *Instance, self Type) {
	a.grow(in.self(), self)
	a.running.started = append(a.running.started, in)
}

// heat notes that C code may run an instance many times.
func (a *Analysis) heat(in *Instance) { a.running.heated = append(a.running.heated, in) }

// Lookup resolves a name for instances of a class.
func (a *Analysis) Lookup(class *world.Class, name string) *world.Method {
	a.consult(name)
	key := lookupKey{class, name}
	method, ok := a.lookups[key]
	if !ok {
		method = class.Lookup(name)
		a.lookups[key] = method
	}
	return method
}

// Graph returns the loops of a body as lifted.
func (a *Analysis) Graph(body *ir.Body) *ir.Graph { return a.codeOf(body).graph }
