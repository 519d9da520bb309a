package prove

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	pb "github.com/rules-mruby/rules_mruby/proto"
	"google.golang.org/protobuf/proto"
)

// Cache keeps steps for later analyses, which may run at the same time. It lives and dies with the process,
// and no switch reaches a step, so neither is part of a key.
type Cache struct {
	mu          sync.Mutex
	records     *simplelru.LRU[id, []byte]
	bytes, room int
}

// entryOverhead is about what the list and map take for each record.
const entryOverhead = 128

// NewCache returns a cache that holds at most so many bytes.
func NewCache(room int) *Cache {
	c := &Cache{room: room}
	c.records, _ = simplelru.NewLRU(math.MaxInt, func(_ id, record []byte) { c.bytes -= cap(record) + entryOverhead })
	return c
}

func (c *Cache) get(key id) ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.records.Get(key)
}

func (c *Cache) put(key id, record []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.records.Remove(key)
	c.records.Add(key, record)
	for c.bytes += cap(record) + entryOverhead; c.bytes > c.room; {
		c.records.RemoveOldest()
	}
}

// replayer is what an analysis needs to use a cache.
type replayer struct {
	hierarchy    id
	declarations map[id]id // for each name, a digest of the methods and constants that have it
	missed       map[*ir.Body]bool
}

// Hits counts the ireps whose every step came from the cache, and the others.
func (a *Analysis) Hits() (hits, misses int) { return len(a.byBody) - len(a.missed), len(a.missed) }

func declared(name string) id { return id(7).named(name) }

func (a *Analysis) prepareReplay() {
	a.missed, a.declarations = map[*ir.Body]bool{}, map[id]id{}
	if a.Cache == nil {
		return
	}
	a.hierarchy = idOf(a.Hierarchy())
	a.EachDeclaration(func(name, description string, body *ir.Body) {
		digest := a.declarations[declared(name)].named(description)
		if body != nil {
			digest = digest.and(identity(body))
		}
		a.declarations[declared(name)] = digest
	})
}

// consult notes that the running step depends on the methods and constants of a name.
func (a *Analysis) consult(name string) {
	if a.running != nil && a.Cache != nil {
		a.running.read[declared(name)] = a.digest(declared(name))
	}
}

func (a *Analysis) digest(name id) id {
	if digest, ok := a.declarations[name]; ok {
		return digest
	}
	return a.known(name).digest()
}

// advance takes an instance's next step. What a step reads is not known beforehand, so its key has what the
// one before it read, and its record has the rest.
func (a *Analysis) advance(in *Instance) *step {
	a.running = newStep(in)
	if a.Cache == nil {
		a.missed[in.body] = true
		a.run()
		return a.running
	}
	var inputs id
	if in.step != nil {
		for name := range in.read {
			inputs += name.and(a.digest(name))
		}
	}
	key := a.hierarchy.and(in.id).and(id(in.fanout)).and(a.digestOf(in.body)).and(inputs)
	var record pb.Step
	if encoded, ok := a.Cache.get(key); ok && proto.Unmarshal(encoded, &record) == nil && a.holds(&record) {
		a.replay(&record)
		return a.running
	}
	a.missed[in.body] = true
	a.run()
	if encoded, err := proto.Marshal(a.record()); err == nil {
		a.Cache.put(key, encoded)
	}
	return a.running
}

func (a *Analysis) holds(record *pb.Step) bool {
	for i, name := range record.Read {
		if a.digest(id(name)) != id(record.ReadDigests[i]) {
			return false
		}
	}
	return true
}

func instanceID(in *Instance) uint64 {
	if in == nil {
		return 0
	}
	return uint64(in.id)
}

func distinct[T comparable](all []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool {
		old := seen[x]
		seen[x] = true
		return old
	})
}

func (a *Analysis) record() *pb.Step {
	s, numbers := a.running, map[Type]uint32{}
	record := &pb.Step{Reached: s.reached, Started: ir.Map(distinct(s.started), instanceID), Heated: ir.Map(distinct(s.heated), instanceID)}
	number := func(t Type) uint32 {
		if _, ok := numbers[t]; !ok {
			numbers[t] = uint32(len(record.Types))
			objects := ir.Map(t.members(), func(o *object) uint64 { return uint64(o.id) })
			record.Types = append(record.Types, &pb.Type{Bits: uint32(t.Bits), Unsure: t.unsure, Objects: objects})
		}
		return numbers[t]
	}
	for name, digest := range s.read {
		record.Read, record.ReadDigests = append(record.Read, uint64(name)), append(record.ReadDigests, uint64(digest))
	}
	for name, t := range s.written {
		record.Written, record.WrittenTypes = append(record.Written, uint64(name)), append(record.WrittenTypes, number(t))
	}
	record.ValueTypes = ir.Map(s.types, number)
	record.Contexts = ir.Map(distinct(s.contexts), func(in *Instance) *pb.Context {
		return &pb.Context{Body: in.body.Name, Outer: instanceID(in.outer), Site: uint64(in.site)}
	})
	record.Objects = ir.Map(distinct(s.objects), func(o *object) *pb.Object {
		return &pb.Object{Id: uint64(o.id), Class: o.class.Key, Name: []byte(o.name), Block: instanceID(o.block)}
	})
	for _, call := range slices.Sorted(maps.Keys(s.callees)) {
		for _, callee := range s.callees[call] {
			record.Calls, record.Callees = append(record.Calls, uint32(call)), append(record.Callees, instanceID(callee))
		}
	}
	return record
}

func (a *Analysis) replay(record *pb.Step) {
	s, instance := a.running, func(name uint64) *Instance { return a.instances[id(name)] }
	for _, context := range record.Contexts {
		a.instance(a.Body(context.Body), instance(context.Outer), id(context.Site))
	}
	for _, o := range record.Objects {
		a.intern(object{id: id(o.Id), class: a.Class(o.Class), name: string(o.Name), block: instance(o.Block)})
	}
	types := ir.Map(record.Types, func(t *pb.Type) Type {
		return Type{Bits: Bits(t.Bits), unsure: t.Unsure, objects: a.setOf(ir.Map(t.Objects, func(name uint64) *object { return a.objects[id(name)] }))}
	})
	for i, name := range record.Read {
		s.read[id(name)] = id(record.ReadDigests[i])
	}
	for i, name := range record.Written {
		s.written[id(name)] = types[record.WrittenTypes[i]]
	}
	for i, call := range record.Calls {
		s.callees[int(call)] = append(s.callees[int(call)], instance(record.Callees[i]))
	}
	s.started, s.heated, s.reached = ir.Map(record.Started, instance), ir.Map(record.Heated, instance), record.Reached
	s.types = ir.Map(record.ValueTypes, func(number uint32) Type { return types[number] })
}
