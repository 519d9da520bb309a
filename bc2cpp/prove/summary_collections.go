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
	describe("Range#", "bsearch", func(n native) Type { n.yields(n.element()); return n.element().orNothing() })
}

func describeEnumerable() {
	const e = "Enumerable#"
	describe(e, "each reverse_each each_entry cycle", iterating(eachElement, returningSelf))
	describe(e, "each_with_index", iterating(func(n native) []Type { return []Type{n.element(), {Bits: Int}} }, returningSelf))
	describe(e, "each_slice each_cons combination permutation repeated_combination repeated_permutation", iterating(
		func(n native) []Type { return []Type{n.nested(n.element())} }, returningSelf))
	describe(e, "each_with_object with_object", func(n native) Type {
		n.yields(n.element(), n.argument(0))
		return n.argument(0)
	})
	describe(e, "map collect filter_map", iterating(eachElement, native.array))
	describe(e, "flat_map collect_concat", iterating(eachElement, func(n native, t Type) Type { return n.array(n.splatted(t, -1)) }))
	describe(e, "to_a entries sort sort_by select filter find_all reject take drop take_while drop_while uniq compact grep grep_v minmax minmax_by", someElements)
	describe(e, "first last min max __min __max min_by max_by find detect rfind", oneOrSome)
	describe(e, "find_index index rindex bsearch_index count", func(n native) Type {
		n.yields(n.element())
		return Type{Bits: Int, unsure: n.name != "count"}
	})
	describe(e, "chunk_while slice_when slice_before slice_after", func(n native) Type { return n.enumerator(someElements(n)) })
	describe(e, "chunk", func(n native) Type { return n.enumerator(n.pair(n.yields(n.element()), n.array(n.element()))) })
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
	describe(e, "inject reduce __inject", func(n native) Type {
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

func storing(stored summary) summary {
	return func(n native) Type {
		n.put(n.self, stored(n))
		return n.self
	}
}

func describeArrays() {
	const a = "Array#"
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
	describe(a, "fetch delete delete_at bsearch assoc rassoc", func(n native) Type {
		n.yields(n.element())
		return n.join(n.element(), n.argument(1)).orNothing()
	})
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
	describe(a, "clear rotate! reverse! shuffle! sort! sort_by! uniq! compact! select! filter! reject! keep_if delete_if to_ary deconstruct", func(n native) Type {
		n.yields(n.element(), n.element())
		return n.self
	})
	describe(a, "reverse rotate shuffle values_at fetch_values - & difference intersection", someElements)
	describe(a, "+ | union", func(n native) Type { return n.array(n.join(n.element(), n.values(n.argsFrom(n.call, 0)))) })
	describe("Array.", "[]", func(n native) Type { return n.array(n.argsFrom(n.call, 0)) })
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
	describe(a, "__size __prepare", gives(Int))
	describe(a, "__items", givesSelf)
	describe(a, "__take __sort_by_keys", someElements)
	describe(a, "__push_flat", storing(func(n native) Type { return n.splatted(n.argument(0), -1) }))
	describe("Float#", "__rounding_error", gives(Float))
	describe("Comparable#", "__sign", gives(Int))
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
	describe(h, "key", maybe(keys))
	describe(h, "__key", keys)
	describe(h, "shift assoc rassoc", maybe(native.element))
	describe(h, "flatten", func(n native) Type { return n.array(n.join(keys(n), values(n))) })
	describe(h, "default", maybe(values))
	describe(h, "default=", func(n native) Type { n.put(n.self, n.argument(0)); return n.argument(0) })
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
	describe(h, `select filter reject select! filter! reject! delete_if keep_if clear compare_by_identity slice except compact compact!
		rehash to_hash deconstruct_keys`, func(n native) Type {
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
	describe(h, "transform_values!", func(n native) Type { n.put(n.self, n.yields(values(n))); return n.self })
	describe(h, "transform_keys!", func(n native) Type { return n.putPairs(n.self, []Type{n.yields(keys(n))}) })
	describe("Hash.", "[]", func(n native) Type {
		pairs := n.elements(n.argument(0))
		return n.hashOf(n.splatted(pairs, 0), n.splatted(pairs, 1))
	})
	describe(h, "invert", func(n native) Type { return n.hashOf(values(n), keys(n)) })
}

// holding is an object of a class whose elements are followed.
func (n native) holding(class string, element Type) Type {
	made := n.of(n.made(n.site, class, n.name))
	n.put(made, element)
	return made
}

// setFrom is a Set of a collection's elements, or of what the block makes of them.
func (n native) setFrom(collection Type) Type {
	if n.hasBlock() {
		return n.holding("Set", n.yields(n.elements(collection)))
	}
	return n.holding("Set", n.elements(collection))
}

func describeSets() {
	const s = "Set#"
	describe("Enumerable#", "to_set", func(n native) Type { return n.setFrom(n.self) })
	describe("Set.", "[]", func(n native) Type { return n.holding("Set", n.argsFrom(n.call, 0)) })
	adding := storing(func(n native) Type { return n.argument(0) })
	describe(s, "add <<", adding)
	describe(s, "add?", maybe(adding))
	describe(s, "delete?", maybe(givesSelf))
	describe(s, "merge replace | + union ^", storing(func(n native) Type { return n.elements(n.argsFrom(n.call, 0)) }))
	describe(s, "map! collect!", summaries["Array#map!"])
	describe(s, `& - intersection difference subtract delete delete_if keep_if select! filter! reject! clear reset compare_by_identity
		flatten flatten!`, summaries["Array#clear"])
	describe(s, "classify", func(n native) Type { return n.hashOf(n.yields(n.element()), n.self) })
	describe(s, "divide", func(n native) Type { n.yields(n.element(), n.element()); return n.holding("Set", n.self) })
	describe(s, "__table", func(n native) Type { return n.hashOf(n.element(), Type{Bits: True}) })
}

func describeEnumerators() {
	const e, l = "Enumerator#", "Enumerator::Lazy#"
	describe(e, "next peek", native.element)
	describe(e, "next_values peek_values", someElements)
	describe(e, "rewind __rewind", givesSelf)
	describe(e, "with_index", func(n native) Type {
		if n.hasBlock() {
			return n.array(n.yields(n.element(), Type{Bits: Int}))
		}
		return n.enumerator(n.pair(n.element(), Type{Bits: Int}))
	})
	chain := func(n native) Type { return n.enumerator(n.elements(n.join(n.self, n.argsFrom(n.call, 0)))) }
	describe(e, "+", chain)
	describe("Enumerable#", "chain", chain)
	describe("Enumerator.", "produce", func(n native) Type {
		made := n.enumerator(n.argument(0))
		n.put(made, n.yields(n.values(made)))
		return made
	})
	describe("Enumerator::Yielder#", "<< yield", storing(func(n native) Type {
		if len(n.args) > 1 {
			return n.tuple(n.made(n.site, "Array", "yielded"), n.args...)
		}
		return n.argument(0)
	}))

	lazy := func(element summary) summary {
		return func(n native) Type { return n.holding("Enumerator::Lazy", element(n)) }
	}
	describe("Enumerable#", "lazy", lazy(native.element))
	describe(l, "map collect filter_map", lazy(func(n native) Type { return n.yields(n.element()) }))
	describe(l, "flat_map collect_concat", lazy(func(n native) Type { return n.splatted(n.yields(n.element()), -1) }))
	describe(l, "select filter find_all reject grep grep_v take take_while drop drop_while uniq compact", summaries["Array#clear"])
	describe(l, "with_index each_with_index", lazy(func(n native) Type {
		if n.hasBlock() {
			n.yields(n.element(), Type{Bits: Int})
			return n.element()
		}
		return n.pair(n.element(), Type{Bits: Int})
	}))
	describe(l, "zip", lazy(func(n native) Type { return n.values(summaries["Enumerable#zip"](n)) }))
	describe(l, "force", someElements)
	describe(l, "eager", func(n native) Type { return n.enumerator(n.element()) })
}

// memberNames lists the members of the receiver, a Struct or Data.
func (n native) memberNames() []string {
	for _, class := range n.Classes(n.self) {
		for ; class != nil; class = class.Super {
			if class.Members != nil {
				return class.Members
			}
		}
	}
	return nil
}

// indexedMembers lists the members that the first argument may name.
func (n native) indexedMembers() []string {
	names := n.memberNames()
	if i, constant := n.constantArgument(0); constant && i >= 0 && int(i) < len(names) {
		return names[i : i+1]
	} else if key := n.argument(0); key.Bits == 0 && key.objects != nil {
		return ir.Map(key.members(), func(symbol *object) string { return symbol.name })
	}
	return names
}

func describeRecords() {
	read := func(n native, names []string) []Type {
		if names == nil {
			return []Type{unknown}
		}
		return ir.Map(names, func(name string) Type { return n.ivar(n.self, name) })
	}
	anyMember := func(n native) Type { return n.join(read(n, n.memberNames())...) }
	for _, class := range []string{"Struct#", "Data#"} {
		describe(class, "to_a values deconstruct", func(n native) Type {
			return n.tuple(n.made(n.site, "Array", n.name), read(n, n.memberNames())...)
		})
		describe(class, "to_h deconstruct_keys", func(n native) Type {
			if n.hasBlock() {
				pair := n.yields(Type{Bits: AnySymbol}, anyMember(n))
				return n.hashOf(n.splatted(pair, 0), n.splatted(pair, 1))
			}
			return n.hashOf(Type{Bits: AnySymbol}, anyMember(n))
		})
	}
	describe("Struct#", "[]", func(n native) Type { return n.join(read(n, n.indexedMembers())...) })
	describe("Struct#", "[]=", func(n native) Type {
		for _, name := range n.indexedMembers() {
			n.setIvar(n.self, name, n.argument(1))
		}
		return n.argument(1)
	})
	describe("Struct#", "values_at", func(n native) Type { return n.array(anyMember(n)) })
	describe("Struct#", "each", iterating(func(n native) []Type { return []Type{anyMember(n)} }, returningSelf))
	describe("Struct#", "each_pair", iterating(func(n native) []Type { return []Type{{Bits: AnySymbol}, anyMember(n)} }, returningSelf))
	describe("Data#", "with", func(n native) Type {
		for _, name := range n.memberNames() {
			n.setIvar(n.self, name, n.keyword(n.call, name).without(Undef))
		}
		return n.self
	})
}
