package prove

import "github.com/rules-mruby/rules_mruby/bc2cpp/ir"

// iterating is the summary of a method that yields something, and is an Enumerator without a block.
func iterating(yielded func(native) []Type, result func(n native, blockValue Type) Type) summary {
	return func(n native) Type {
		args := yielded(n)
		switch {
		case n.hasBlock():
			return result(n, n.yields(args...))
		case len(args) == 2:
			return n.enumerator(n.pair(args[0], args[1]))
		}
		return n.enumerator(args[0])
	}
}

func eachElement(n native) []Type         { return []Type{n.element()} }
func returningSelf(n native, _ Type) Type { return n.self }

// oneOrSome is an element, or an Array of them if a count is given.
func oneOrSome(n native) Type {
	n.yields(n.element(), n.element())
	if len(n.args) > 0 {
		return n.array(n.element())
	}
	return n.element().orNothing()
}

func someElements(n native) Type {
	n.yields(n.element(), n.element())
	return n.array(n.element())
}

func describeCollections() {
	describeEnumerable()
	describeArrays()
	describeHashes()
	describe("Range#", "begin end", native.element)
	describe("Range#", "step %", iterating(eachElement, returningSelf))
	describe("Enumerator#", "next peek", native.element)
	describe("Enumerator#", "with_index", func(n native) Type { return n.array(n.yields(n.element(), Type{Bits: Int})) })
}

func describeEnumerable() {
	const e = "Enumerable#"
	describe(e, "each reverse_each each_entry cycle", iterating(eachElement, returningSelf))
	describe(e, "each_with_index", iterating(func(n native) []Type { return []Type{n.element(), {Bits: Int}} }, returningSelf))
	describe(e, "each_slice each_cons combination permutation", iterating(
		func(n native) []Type { return []Type{n.nested(n.element())} }, returningSelf))
	describe(e, "each_with_object with_object", func(n native) Type {
		n.yields(n.element(), n.argument(0))
		return n.argument(0)
	})
	describe(e, "map collect filter_map", iterating(eachElement, native.array))
	describe(e, "flat_map collect_concat", iterating(eachElement, func(n native, t Type) Type { return n.array(n.splatted(t, -1)) }))
	describe(e, "to_a entries sort sort_by select filter find_all reject take drop take_while drop_while uniq compact grep minmax", someElements)
	describe(e, "first last min max __min __max min_by max_by find detect", oneOrSome)
	describe(e, "find_index index rindex count", func(n native) Type {
		n.yields(n.element())
		return Type{Bits: Int, unsure: n.name != "count"}
	})
	describe(e, "partition", func(n native) Type { return n.nested(someElements(n)) })
	describe(e, "group_by", iterating(eachElement, func(n native, key Type) Type { return n.hashOf(key, n.array(n.element())) }))
	describe(e, "tally", func(n native) Type { return n.hashOf(n.element(), Type{Bits: Int}) })
	describe(e, "to_h", func(n native) Type {
		pairs := n.element()
		if n.hasBlock() {
			pairs = n.yields(pairs)
		}
		return n.hashOf(n.splatted(pairs, 0), n.splatted(pairs, 1))
	})
	describe(e, "zip product", func(n native) Type {
		row := n.tuple(n.made(n.site, "Array", "row"), ir.Map(append([]Type{n.self}, n.args...), n.elements)...)
		n.yields(row)
		return n.array(row)
	})
	describe(e, "sum", func(n native) Type {
		if n.hasBlock() {
			return n.join(n.argument(0), n.yields(n.element()))
		}
		return n.join(n.argument(0), n.element())
	})
	describe(e, "inject reduce", func(n native) Type {
		total := n.made(n.site, "Array", "total").element()
		if operators := len(n.args); n.hasBlock() || operators == 0 {
			n.grow(total, []Type{n.element(), n.argument(0)}[min(operators, 1)])
			n.grow(total, n.yields(n.read(total), n.element()))
		} else {
			n.grow(total, []Type{n.element(), n.argument(0)}[min(operators-1, 1)])
			n.grow(total, n.gather(n.args[operators-1], func(name *object) Type { return n.sends(n.read(total), name.name, n.element()) }))
		}
		return n.read(total)
	})
}

func describeArrays() {
	const a = "Array#"
	storing := func(stored func(native) Type) summary {
		return func(n native) Type {
			n.put(n.self, stored(n))
			return n.self
		}
	}
	describe(a, "[] slice slice! at __at", func(n native) Type {
		index, constant := n.constantArgument(0)
		if !constant {
			index = -1
		}
		if len(n.args) > 1 || n.argument(0).objects != nil && n.argument(0).Bits&Int == 0 {
			return n.array(n.element())
		}
		element := n.gather(n.self, func(o *object) Type { return n.at(o, int(index)) })
		element.unsure = element.unsure || index < 0 && n.name != "__at"
		return element
	})
	describe(a, "[]= __put", func(n native) Type {
		stored := n.argsFrom(n.call, max(len(n.args)-1, 0))
		if len(n.args) > 2 || n.argument(0).objects != nil && n.argument(0).Bits&Int == 0 {
			n.put(n.self, n.splatted(stored, -1))
		} else {
			n.put(n.self, stored)
		}
		return stored
	})
	describe(a, "fetch delete delete_at bsearch", func(n native) Type { return n.join(n.element(), n.argument(1)).orNothing() })
	describe(a, "dig", func(n native) Type {
		found := n.self
		for range n.args {
			found = n.values(found)
		}
		return found.orNothing()
	})
	describe(a, "pop shift sample", oneOrSome)
	describe(a, "<< push append unshift prepend __push", storing(func(n native) Type { return n.argsFrom(n.call, 0) }))
	describe(a, "insert", storing(func(n native) Type { return n.argsFrom(n.call, 1) }))
	describe(a, "concat replace", storing(func(n native) Type { return n.values(n.argsFrom(n.call, 0)) }))
	describe(a, "map! collect!", storing(func(n native) Type { return n.yields(n.element()) }))
	describe(a, "fill", storing(func(n native) Type {
		if n.hasBlock() {
			return n.yields(Type{Bits: Int})
		}
		return n.argument(0)
	}))
	describe(a, "clear rotate! reverse! shuffle! sort! sort_by! uniq! compact! select! reject! keep_if delete_if to_ary", func(n native) Type {
		n.yields(n.element(), n.element())
		return n.self
	})
	describe(a, "reverse rotate shuffle values_at - &", someElements)
	describe(a, "+ |", func(n native) Type { return n.array(n.join(n.element(), n.values(n.argument(0)))) })
	describe(a, "*", func(n native) Type {
		if n.argument(0).Only(String) {
			return n.argument(0)
		}
		return n.array(n.element())
	})
	describe(a, "flatten flatten!", func(n native) Type {
		flat := n.element()
		for range 4 {
			flat = n.splatted(flat, -1)
		}
		return n.array(flat)
	})
	describe(a, "transpose", func(n native) Type { return n.array(n.nested(n.values(n.element()))) })
	describe(a, "each_index", iterating(func(native) []Type { return []Type{{Bits: Int}} }, returningSelf))
	describe(a, "__size", gives(Int))
	describe(a, "__items", givesSelf)
	describe(a, "__take __sort_by_keys", someElements)
	describe(a, "__push_flat", storing(func(n native) Type { return n.splatted(n.argument(0), -1) }))
	describe(a, "__add_term", storing(func(n native) Type { return n.argument(0) }))
	describe(a, "__total", native.element)
	describe(a, "__min_by_keys __max_by_keys", func(n native) Type {
		if n.argument(1).without(Nil).empty() {
			return n.element()
		}
		return n.array(n.element())
	})
	describe(a, "__sized", func(n native) Type { return n.array(Type{}) })
}

func describeHashes() {
	const h = "Hash#"
	keys := func(n native) Type { return n.keys(n.self) }
	values := func(n native) Type { return n.values(n.self) }
	describe(h, "[] delete", func(n native) Type {
		n.putPairs(n.self, []Type{n.argument(0)}) // A default block sees the key.
		return values(n).orNothing()
	})
	describe(h, "fetch", func(n native) Type { return n.join(values(n), n.argument(1), n.yields(n.argument(0))) })
	describe(h, "dig", summaries["Array#dig"])
	describe(h, "[]= store", func(n native) Type {
		n.putPairs(n.self, []Type{n.argument(0), n.argument(1)})
		return n.argument(1)
	})
	describe(h, "key __key", keys)
	describe(h, "__value", values)
	describe(h, "__after", gives(Int|Nil))
	describe(h, "__hold __release __drop __shrink", givesSelf)
	describe(h, "__copy", func(n native) Type { return n.hashOf(keys(n), values(n)) })
	describe(h, "__group", func(n native) Type { return n.putPairs(n.self, []Type{n.argument(0), n.array(n.argument(1))}) })
	describe(h, "keys", func(n native) Type { return n.array(keys(n)) })
	describe(h, "values values_at fetch_values", func(n native) Type { return n.array(values(n)) })
	describe(h, "each_pair", summaries["Enumerable#each"])
	describe(h, "each_key", iterating(func(n native) []Type { return []Type{keys(n)} }, returningSelf))
	describe(h, "each_value", iterating(func(n native) []Type { return []Type{values(n)} }, returningSelf))
	describe(h, "select filter reject select! reject! delete_if keep_if clear compare_by_identity slice except compact", func(n native) Type {
		n.yields(keys(n), values(n))
		return n.self
	})
	describe(h, "merge merge! update replace", func(n native) Type {
		other := n.argsFrom(n.call, 0)
		merged := n.join(n.values(other), n.yields(keys(n), values(n), n.values(other)))
		return n.putPairs(n.self, []Type{n.keys(other), merged})
	})
	describe(h, "transform_values", func(n native) Type { return n.hashOf(keys(n), n.yields(values(n))) })
	describe(h, "transform_keys", func(n native) Type { return n.hashOf(n.yields(keys(n)), values(n)) })
	describe(h, "invert", func(n native) Type { return n.hashOf(values(n), keys(n)) })
}
