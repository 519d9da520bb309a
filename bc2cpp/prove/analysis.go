package prove

import (
	"context"
	"slices"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// Analysis is the fixpoint for one program.
type Analysis struct {
	*world.World
	sets
	objects   map[objectKey]*object
	instances map[instanceKey]*Instance
	byBody    map[*ir.Body][]*Instance
	cells     map[any]*cell // of globals, constants and class variables
	lookups   map[lookupKey]*world.Method
	loops     map[*ir.Body]*ir.Graph
	uses      map[*ir.Func][]int
	queue     []*Instance
	running   *Instance
}

// Instance is a body in one context. A method that takes a block, and any of core Ruby, has one for each
// call site: otherwise every `map` in the program would have the same result.
type Instance struct {
	instanceKey
	depth       int
	params      []*cell
	self, block *cell
	result      *cell
	breaks      *cell
	variables   map[*ir.Variable]*cell
	types       []Type
	reached     []bool
	callees     map[*ir.Value][]*Instance
	called      bool
	queued      bool
	hot         bool
}

type instanceKey struct {
	body  *ir.Body
	outer *Instance // the caller; for a block, the instance that made it
	site  *ir.Value
}

type lookupKey struct {
	class *world.Class
	name  string
}

const (
	maxContextDepth = 5
	maxInstances    = 40000
)

// callbacks are the methods that C code calls.
var callbacks = []string{
	"<=>", "==", "===", "eql?", "hash", "to_s", "inspect", "each", "call", "coerce", "succ", "to_proc", "method_missing",
	"respond_to_missing?", "initialize_copy", "to_str", "to_ary", "to_a",
}

// Analyse follows the program from each of its files. With library set, any method may be called from outside.
func Analyse(ctx context.Context, w *world.World, files []*ir.Body, library bool) (*Analysis, error) {
	a := &Analysis{
		World: w, sets: sets{map[string]*objectSet{}, map[[2]*objectSet]*objectSet{}},
		objects: map[objectKey]*object{}, instances: map[instanceKey]*Instance{}, byBody: map[*ir.Body][]*Instance{},
		uses: map[*ir.Func][]int{}, cells: map[any]*cell{}, lookups: map[lookupKey]*world.Method{}, loops: map[*ir.Body]*ir.Graph{},
	}
	for _, file := range files {
		a.start(a.instance(instanceKey{body: file}), a.instanceOf(w.Object))
	}
	if err := a.solve(ctx); err != nil {
		return nil, err
	}
	// What nothing was seen to call may still be called, by C or by a computed name.
	for _, file := range files {
		file.Walk(func(body *ir.Body) {
			if method := w.MethodOf(body); body.Kind == ir.MethodBody && method != nil && (library || len(a.byBody[body]) == 0) {
				a.callFromOutside(method, library || slices.Contains(callbacks, method.Name))
			}
		})
	}
	if err := a.solve(ctx); err != nil {
		return nil, err
	}
	a.findHot(files)
	return a, nil
}

func (a *Analysis) callFromOutside(method *world.Method, hot bool) {
	in := a.instance(instanceKey{body: method.Body})
	in.hot = hot
	self, argument := Type{Bits: Unknown}, Type{Bits: Unknown}
	if !method.Owner.Module && method.Owner != a.Object {
		self = a.instanceOf(method.Owner)
	}
	if method.Name == "<=>" || method.Name == "==" || method.Name == "eql?" {
		argument = self
	}
	for _, param := range in.params {
		a.grow(param, a.join(argument, Type{Bits: Undef}))
	}
	a.grow(in.block, Type{Bits: Unknown | Nil})
	a.start(in, self)
}

func (a *Analysis) solve(ctx context.Context) error {
	for len(a.queue) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		a.running, a.queue = a.queue[0], a.queue[1:]
		a.running.queued = false
		a.run(a.running)
	}
	a.running = nil
	return nil
}

func (a *Analysis) instance(key instanceKey) *Instance {
	in := a.instances[key]
	if in == nil {
		in = &Instance{
			instanceKey: key, self: &cell{}, block: &cell{}, result: &cell{}, breaks: &cell{},
			variables: map[*ir.Variable]*cell{}, callees: map[*ir.Value][]*Instance{},
		}
		for range key.body.Params() {
			in.params = append(in.params, &cell{})
		}
		if key.outer != nil {
			in.depth = key.outer.depth
			if key.site != nil {
				in.depth++
			}
		}
		a.instances[key] = in
	}
	return in
}

// calleeInstance chooses the context in which a call analyses a method.
func (a *Analysis) calleeInstance(body *ir.Body, site *ir.Value) *Instance {
	key := instanceKey{body, a.running, site}
	if in := a.instances[key]; in != nil {
		return in
	}
	for caller := a.running; caller != nil; caller = caller.outer {
		if caller.body == body {
			return caller
		}
	}
	if !body.Core && !body.UsesBlock || a.running.depth >= maxContextDepth || len(a.instances) > maxInstances {
		key = instanceKey{body: body}
	}
	return a.instance(key)
}

func (a *Analysis) start(in *Instance, self Type) {
	a.grow(in.self, self)
	if !in.called {
		in.called = true
		in.types, in.reached = make([]Type, in.body.Func.NumValues()), make([]bool, in.body.Func.NumBlocks())
		a.byBody[in.body] = append(a.byBody[in.body], in)
		a.enqueue(in)
	}
}

func (a *Analysis) enqueue(in *Instance) {
	if !in.queued {
		in.queued, a.queue = true, append(a.queue, in)
	}
}

func (a *Analysis) read(c *cell) Type {
	key := readKey{c, a.running}
	if a.cells[key] == nil {
		a.cells[key], c.readers = c, append(c.readers, a.running)
	}
	return c.Type
}

type readKey struct {
	cell   *cell
	reader *Instance
}

func (a *Analysis) grow(c *cell, t Type) {
	if joined := a.join(c.Type, t); joined != c.Type {
		c.Type = joined
		for _, reader := range c.readers {
			a.enqueue(reader)
		}
	}
}

func cellIn[K comparable](cells map[K]*cell, key K) *cell {
	if cells[key] == nil {
		cells[key] = &cell{}
	}
	return cells[key]
}

// Lookup resolves a name for instances of a class.
func (a *Analysis) Lookup(class *world.Class, name string) *world.Method {
	key := lookupKey{class, name}
	method, ok := a.lookups[key]
	if !ok {
		method = class.Lookup(name)
		a.lookups[key] = method
	}
	return method
}

// Graph returns the loops of a body as lifted.
func (a *Analysis) Graph(body *ir.Body) *ir.Graph {
	if a.loops[body] == nil {
		a.loops[body] = ir.Analyse(body.Func, false)
	}
	return a.loops[body]
}

// findHot marks what may run often: whatever a loop or a recursion reaches, and blocks that C calls.
func (a *Analysis) findHot(files []*ir.Body) {
	var heat func(*Instance)
	seen := map[*Instance]bool{}
	heat = func(in *Instance) {
		if seen[in] {
			return
		}
		seen[in], in.hot = true, true
		for _, callees := range in.callees {
			for _, callee := range callees {
				heat(callee)
			}
		}
	}
	const open, closed = 1, 2
	state := map[*Instance]int{}
	var search func(*Instance)
	search = func(in *Instance) {
		if in.hot || state[in] == open {
			heat(in)
		}
		if state[in] != 0 {
			return
		}
		state[in] = open
		in.body.Func.Each(func(v *ir.Value) {
			for _, callee := range in.callees[v] {
				callee.hot = callee.hot || a.Graph(in.body).LoopOf(v.Block) != nil
				search(callee)
			}
		})
		state[in] = closed
	}
	for _, file := range files {
		file.Walk(func(body *ir.Body) {
			for _, in := range a.byBody[body] {
				search(in)
			}
		})
	}
}

// IsHot reports whether a body may be entered often.
func (a *Analysis) IsHot(body *ir.Body) bool {
	if len(a.byBody[body]) == 0 && body.Kind == ir.BlockBody {
		return len(a.byBody[body.Parent]) > 0 || a.IsHot(body.Parent)
	}
	return slices.ContainsFunc(a.byBody[body], func(in *Instance) bool { return in.hot })
}
