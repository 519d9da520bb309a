package prove

import (
	"fmt"
	"hash/fnv"
	"math/bits"

	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
)

// id is a hash of what something is. It does not depend on when the thing was found, nor on the rest of the program.
type id uint64

func idOf(text string) id {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return id(hash.Sum64())
}

func (x id) and(y id) id {
	high, low := bits.Mul64(uint64(x)^0x9e3779b97f4a7c15, 0xd6e8feb86659fd93)
	high, low = bits.Mul64(high^low^uint64(y), 0xa0761d6478bd642f)
	return id(high ^ low)
}

func (x id) named(name string) id { return x.and(idOf(name)) }

// identity covers all that a caller or a parent sees of a body.
func identity(body *ir.Body) id {
	return idOf(fmt.Sprint(body.Name, body.Kind, body.Signature, body.Keywords, body.UsesBlock, isSmall(body)))
}

// code is what is worked out once for each body.
type code struct {
	graph    *ir.Graph
	identity id
	sites    []id // by value; an edit to one call leaves those of other names as they were
	calls    int
	rebound  map[*ir.Value]bool // the blocks whose self is not that of the code around them
	digest   id                 // 0 until the cache needs it
}

func (a *Analysis) codeOf(body *ir.Body) *code {
	c := a.code[body]
	if c == nil {
		c = &code{graph: ir.Analyse(body.Func, false), identity: identity(body), sites: make([]id, body.Func.NumValues())}
		c.rebound = map[*ir.Value]bool{}
		seen := map[id]id{}
		body.Func.Each(func(v *ir.Value) {
			sort := id(v.Op).named(v.Name)
			seen[sort]++
			if block := reboundBy(v); block != nil {
				c.rebound[block] = true
			}
			if c.sites[v.ID] = sort.and(seen[sort]); v.Op == ir.Send || v.Op == ir.Super {
				c.calls++
			}
		})
		a.code[body] = c
	}
	return c
}

// digestOf covers a body's code, less its line numbers, and where in the program's classes it stands.
func (a *Analysis) digestOf(body *ir.Body) id {
	c := a.codeOf(body)
	if c.digest != 0 {
		return c.digest
	}
	digest := c.identity.named(a.Surroundings(body)).and(id(body.Func.NumValues())).and(id(body.Func.NumBlocks()))
	operand := func(v *ir.Value) {
		if digest = digest.and(id(v.ID)); v.Op == ir.Const {
			digest = digest.named(fmt.Sprintf("%T %[1]v", v.Aux))
		}
	}
	for _, b := range body.Func.Blocks {
		digest = digest.and(id(b.ID)).and(id(b.Kind))
		for _, v := range b.Values {
			digest = digest.and(id(v.ID)).and(c.sites[v.ID]).and(id(v.Int)).and(auxID(v.Aux)).named(a.Effect(v))
			for _, arg := range v.Args {
				operand(arg)
			}
		}
		if b.Control != nil {
			operand(b.Control)
		}
		for _, edges := range [][]*ir.Block{b.Preds, b.Succs} {
			digest = digest.and(id(len(edges)))
			for _, other := range edges {
				digest = digest.and(id(other.ID))
			}
		}
	}
	c.digest = digest
	return digest
}

func auxID(aux any) id {
	switch aux := aux.(type) {
	case nil, *ir.Env:
		return 0
	case *ir.Body:
		return identity(aux)
	case *ir.Variable:
		return idOf(aux.Env.Body.Name).and(id(aux.Index))
	case *ir.Call:
		return idOf(fmt.Sprintf("%#v", *aux))
	case []any:
		all := id(len(aux))
		for _, element := range aux {
			all = all.and(auxID(element))
		}
		return all
	}
	return idOf(fmt.Sprintf("%T %[1]v", aux))
}
