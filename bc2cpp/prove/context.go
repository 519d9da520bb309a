package prove

import (
	"github.com/rules-mruby/rules_mruby/bc2cpp/ir"
	"github.com/rules-mruby/rules_mruby/bc2cpp/world"
)

// maxSpecialised is the size, in values, up to which a method is analysed apart for each sort of call.
const maxSpecialised = 200

func isSmall(body *ir.Body) bool { return body.Func.NumValues() <= maxSpecialised }

// calleeInstance chooses the context in which a call analyses a method.
func (a *Analysis) calleeInstance(c *call, self Type, method *world.Method) *Instance {
	in, body := a.running.in, method.Body
	for caller := in; caller != nil; caller = caller.outer {
		if caller.body == body {
			return caller
		}
	}
	switch {
	case !body.Core && !body.UsesBlock && isSmall(body):
		return a.instance(body, nil, sortOfCall(c, self, method))
	case !body.Core && !body.UsesBlock || a.fanoutFrom(in) > maxFanout:
		return a.instance(body, nil, 0)
	}
	return a.instance(body, in, a.siteID(c.site))
}

// sortOfCall tells apart the classes that inherit a method, and calls that pass it Floats or Strings. Each copy
// that is inlined is then specialised for its own, and one caller's result does not blur another's.
func sortOfCall(c *call, self Type, method *world.Method) (sort id) {
	const maxArguments = 4
	if members := self.members(); len(members) == 1 && members[0].class != method.Owner && members[0].class.Plain() {
		sort = sort.named(members[0].class.Key)
	}
	for i, arg := range c.args[:min(len(c.args), maxArguments)] {
		if arg.Bits&(Float|String) != 0 {
			sort = sort.and(id(i)).and(id(arg.Bits & (Int | Float | String)))
		}
	}
	return sort
}
