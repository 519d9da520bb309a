// Enumerable: walking a collection, and the methods that search, filter, map and group.
#include "enumerable.h"

#include <mruby/collections/table.h>

namespace collections {
namespace {

bool has_builtin_each(mrb_state* mrb, mrb_value source) {
  return mrb_vm_builtin_p(mrb, source, MRB_SYM(each));
}

mrb_value visit_until_refused(mrb_state* mrb, const mrb_call* call, void* data) {
  if (!(*static_cast<Visitor*>(data))({call->argc, call->argv, call->keywords != 0}))
    mrb_vm_break(mrb, call->proc, nil());
  return nil();
}

}  // namespace

mrb_value iterate(mrb_state* mrb, Items items, Visitor visit, Rest arguments) {
  mrb_value source = items.source;
  if (items.direct || (arguments.size == 0 && has_builtin_each(mrb, source))) {
    if (mrb_array_p(source)) {
      int arena = mrb_gc_arena_save(mrb);
      for (mrb_int i = 0; i < length(source) && emit(visit, elements(source)[i]); i++)
        mrb_gc_arena_restore(mrb, arena);
      return source;
    }
    if (mrb_hash_p(source)) return iterate_hash(mrb, source, visit);
    if (mrb_range_p(source)) return iterate_range(mrb, source, visit);
    if (Optional result = iterate_generated(mrb, source, visit)) return result.value;
  }
  return visit_call(mrb, source, MRB_SYM(each), arguments, visit);
}

bool iterate_by_name(mrb_state* mrb, mrb_value receiver, mrb_sym name, Visitor visit) {
  bool counts = mrb_array_p(receiver)
                    ? name == MRB_SYM(each) || name == MRB_SYM(each_index) ||
                          (name == MRB_SYM(each_with_index) && has_builtin_each(mrb, receiver))
                    : mrb_fixnum_p(receiver) && name == MRB_SYM(times);
  if (!counts || !mrb_vm_builtin_p(mrb, receiver, name)) return false;
  int arena = mrb_gc_arena_save(mrb);
  bool with_element = name == MRB_SYM(each) || name == MRB_SYM(each_with_index);
  mrb_int count = name == MRB_SYM(each_with_index) ? 2 : 1;
  for (mrb_int i = 0; i < (mrb_fixnum_p(receiver) ? mrb_fixnum(receiver) : length(receiver)); i++) {
    const mrb_value both[] = {with_element ? elements(receiver)[i] : fixnum(i), fixnum(i)};
    if (!visit({count, both})) break;
    mrb_gc_arena_restore(mrb, arena);
  }
  return true;
}

mrb_value visit_call(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values, Visitor visit) {
  return mrb_vm_iterate(mrb, receiver, name, values.size, values.values, values.keywords, visit_until_refused,
                        &visit);
}

mrb_value all_items(mrb_state* mrb, Items items, Rest arguments) {
  mrb_value result = mrb_ary_new(mrb);
  auto collect = [&](Rest values) {
    mrb_ary_push(mrb, result, packed(mrb, values));
    return true;
  };
  iterate(mrb, items, collect, arguments);
  return result;
}

mrb_value first_items(mrb_state* mrb, Items items, mrb_int count) {
  mrb_value result = mrb_ary_new(mrb);
  if (count == 0) return result;
  for_each(mrb, items, [&](mrb_value item) {
    mrb_ary_push(mrb, result, item);
    return length(result) < count;
  });
  return result;
}

mrb_value add_to_group(mrb_state* mrb, mrb_value groups, mrb_value key, mrb_value item) {
  Optional group = lookup(mrb, groups, key);
  if (group && mrb_array_p(group.value)) {
    mrb_ary_push(mrb, group.value, item);
  } else {
    mrb_hash_set(mrb, groups, key, array_of(mrb, {1, &item}));
  }
  return groups;
}

void check_zippable(mrb_state* mrb, mrb_value other) {
  if (!responds(mrb, other, MRB_SYM(each))) {
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (must respond to :each)", other);
  }
}

mrb_value zip_sources(mrb_state* mrb, Rest others) {
  mrb_value sources = mrb_ary_new_capa(mrb, others.size);
  for (mrb_value other : others) {
    mrb_value source = try_array(mrb, other);
    if (mrb_nil_p(source)) {
      check_zippable(mrb, other);
      source = send(mrb, other, MRB_SYM(to_enum), mrb_symbol_value(MRB_SYM(each)));
    }
    mrb_ary_push(mrb, sources, source);
  }
  return sources;
}

mrb_value zip_row(mrb_state* mrb, mrb_value sources, mrb_int index, mrb_value first) {
  mrb_value row = mrb_ary_new_capa(mrb, length(sources) + 1);
  mrb_ary_push(mrb, row, first);
  for (mrb_int i = 0; i < length(sources); i++) {
    mrb_value source = elements(sources)[i];
    mrb_ary_push(mrb, row,
                 mrb_array_p(source) ? mrb_ary_entry(source, index) : next_or_none(mrb, source).or_nil());
  }
  return row;
}

namespace {

// Builds an Array from what the block gives for each `yield`, whose values it is passed as they came.
template <class Collect>
mrb_value map_with(mrb_state* mrb, Items items, Block block, const Collect& collect) {
  if (!block) return enumerator(mrb, items.source);
  mrb_value result = mrb_ary_new(mrb);
  iterate(mrb, items, [&](Rest values) {
    collect(result, yield_all(mrb, block, values));
    return true;
  });
  return result;
}

// A lambda or Method of two parameters is given a Hash's key and value apart.
mrb_value map_pairs(mrb_state* mrb, mrb_value hash, Block block) {
  mrb_value result = mrb_ary_new_capa(mrb, hash_size(hash));
  each_entry(mrb, hash, [&](mrb_value key, mrb_value value) {
    mrb_ary_push(mrb, result, yield(mrb, block, key, value));
  });
  return result;
}

mrb_value map(mrb_state* mrb, Items items, Block block) {
  if (block && mrb_hash_p(items.source) && mrb_basic_ptr(block.proc)->flags & MRB_PROC_STRICT &&
      identical(send(mrb, block.kept(mrb), MRB_SYM(arity)), fixnum(2))) {
    return map_pairs(mrb, items.source, block);
  }
  return map_with(mrb, items, block,
                  [&](mrb_value result, mrb_value value) { mrb_ary_push(mrb, result, value); });
}

mrb_value flat_map(mrb_state* mrb, Items items, Block block) {
  return map_with(mrb, items, block,
                  [&](mrb_value result, mrb_value value) { append_flat(mrb, result, value); });
}

mrb_value filter_map(mrb_state* mrb, Items items, Block block) {
  return map_with(mrb, items, block, [&](mrb_value result, mrb_value value) {
    if (mrb_test(value)) mrb_ary_push(mrb, result, value);
  });
}

mrb_value filter(mrb_state* mrb, Items items, Function<bool(mrb_value)> keep, Block transform = {}) {
  mrb_value result = mrb_ary_new(mrb);
  for_each(mrb, items, [&](mrb_value item) {
    if (keep(item)) mrb_ary_push(mrb, result, transform ? yield(mrb, transform, item) : item);
  });
  return result;
}

template <bool keep_when>
mrb_value select(mrb_state* mrb, Items items, Block block) {
  if (!block) return enumerator(mrb, items.source);
  return filter(mrb, items, [&](mrb_value item) { return mrb_test(yield(mrb, block, item)) == keep_when; });
}

template <bool keep_when>
mrb_value grep(mrb_state* mrb, Items items, mrb_value pattern, Block block) {
  mrb_value last_match = mrb_vm_match_get(mrb);
  mrb_value found = filter(
      mrb, items, [&](mrb_value item) { return matches(mrb, pattern, item) == keep_when; }, block);
  if (!block) mrb_vm_match_set(mrb, last_match);
  return found;
}

mrb_value compact(mrb_state* mrb, Items items) {
  return filter(mrb, items, [](mrb_value item) { return !mrb_nil_p(item); });
}

mrb_value drop(mrb_state* mrb, Items items, mrb_value count) {
  mrb_int left = to_count(mrb, count, "attempt to drop negative size");
  return filter(mrb, items, [&](mrb_value) { return left-- <= 0; });
}

mrb_value drop_while(mrb_state* mrb, Items items, Block block) {
  if (!block) return enumerator(mrb, items.source);
  bool keeping = false;
  return filter(mrb, items,
                [&](mrb_value item) { return keeping = keeping || !mrb_test(yield(mrb, block, item)); });
}

mrb_value uniq(mrb_state* mrb, Items items, Block block) {
  mrb_value seen = mrb_hash_new(mrb);
  mrb_value result = mrb_ary_new(mrb);
  iterate(mrb, items, [&](Rest values) {
    mrb_value item = packed(mrb, values);
    if (add_key(mrb, seen, block ? yield_all(mrb, block, values) : item)) mrb_ary_push(mrb, result, item);
    return true;
  });
  return result;
}

mrb_value take(mrb_state* mrb, Items items, mrb_value count) {
  return first_items(mrb, items, to_count(mrb, count, "attempt to take negative size"));
}

mrb_value first(mrb_state* mrb, Items items, Optional count) {
  return count ? take(mrb, items, count.value) : mrb_ary_entry(first_items(mrb, items, 1), 0);
}

mrb_value take_while(mrb_state* mrb, Items items, Block block) {
  if (!block) return enumerator(mrb, items.source);
  mrb_value result = mrb_ary_new(mrb);
  iterate(mrb, items, [&](Rest values) {
    if (!mrb_test(yield_all(mrb, block, values))) return false;
    mrb_ary_push(mrb, result, packed(mrb, values));
    return true;
  });
  return result;
}

mrb_value find(mrb_state* mrb, Items items, Optional if_none, Block block) {
  if (!block) return enumerator(mrb, items.source);
  Optional found;
  for_each(mrb, items, [&](mrb_value item) {
    if (mrb_test(yield(mrb, block, item))) found.value = item;
    return !found;
  });
  return !found && if_none.given_and_not_nil() ? send(mrb, if_none.value, MRB_SYM(call)) : found.or_nil();
}

mrb_value find_index(mrb_state* mrb, Items items, Optional wanted, Block block) {
  if (!wanted && !block) return enumerator(mrb, items.source);
  mrb_int index = -1;
  bool found = false;
  iterate(mrb, items, [&](Rest values) {
    index++;
    found = wanted ? equal(mrb, packed(mrb, values), wanted.value) : mrb_test(yield_all(mrb, block, values));
    return !found;
  });
  return found ? fixnum(index) : nil();
}

bool includes(mrb_state* mrb, Items items, mrb_value wanted) {
  return !mrb_nil_p(find_index(mrb, items, {wanted}, {}));
}

mrb_value partition(mrb_state* mrb, Items items, Block block) {
  if (!block) return enumerator(mrb, items.source);
  mrb_value accepted = mrb_ary_new(mrb);
  mrb_value refused = mrb_ary_new(mrb);
  for_each(mrb, items, [&](mrb_value item) {
    mrb_ary_push(mrb, mrb_test(yield(mrb, block, item)) ? accepted : refused, item);
  });
  return pair(mrb, accepted, refused);
}

mrb_value group_by(mrb_state* mrb, Items items, Block block) {
  if (!block) return enumerator(mrb, items.source);
  mrb_value groups = mrb_hash_new(mrb);
  for_each(mrb, items, [&](mrb_value item) { add_to_group(mrb, groups, yield(mrb, block, item), item); });
  return groups;
}

mrb_value tally(mrb_state* mrb, Items items, Optional given) {
  mrb_value counts = given ? to_hash(mrb, given.value) : mrb_hash_new(mrb);
  check_frozen(mrb, counts);
  for_each(mrb, items, [&](mrb_value item) {
    bool added;
    Entry* entry = find_or_add(mrb, counts, item, fixnum(0), &added);
    mrb_value count = entry->value;
    if (mrb_fixnum_p(count) && mrb_fixnum(count) < MRB_FIXNUM_MAX) {
      entry->value = fixnum(mrb_fixnum(count) + 1);
    } else if (is_integer(count)) {
      mrb_hash_set(mrb, counts, item, add(mrb, count, fixnum(1)));
    } else {
      mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %Y (expected Integer)", count);
    }
  });
  return counts;
}

mrb_value to_h(mrb_state* mrb, Items items, Rest arguments, Block block) {
  mrb_value hash = mrb_hash_new(mrb);
  auto store = [&](Rest values) {
    store_pair(mrb, hash, block ? yield_all(mrb, block, values) : packed(mrb, values));
    return true;
  };
  iterate(mrb, items, store, arguments);
  return hash;
}

mrb_value sorted(mrb_state* mrb, Items items, Block block) {
  mrb_value result = all_items(mrb, items, {});
  sort(mrb, result, block);
  return result;
}

mrb_value sort_by(mrb_state* mrb, Items items, Block block) {
  if (!block) return enumerator(mrb, items.source);
  mrb_value values = mrb_ary_new(mrb);
  mrb_value keys = mrb_ary_new(mrb);
  for_each(mrb, items, [&](mrb_value item) {
    mrb_ary_push(mrb, keys, yield(mrb, block, item));
    mrb_ary_push(mrb, values, item);
  });
  return sort_by_keys(mrb, values, keys);
}

mrb_value zip(mrb_state* mrb, Items items, Rest others, Block block) {
  mrb_value sources = zip_sources(mrb, others);
  mrb_value rows = block ? nil() : mrb_ary_new(mrb);
  mrb_int index = 0;
  for_each(mrb, items, [&](mrb_value item) {
    mrb_value row = zip_row(mrb, sources, index++, item);
    if (block) {
      yield(mrb, block, row);
    } else {
      mrb_ary_push(mrb, rows, row);
    }
  });
  return rows;
}

template <bool with_index>
mrb_value each_item(mrb_state* mrb, Items items, Rest arguments, Block block) {
  if (!block) return enumerator(mrb, items.source);
  mrb_int index = 0;
  auto pass = [&](Rest values) {
    const mrb_value both[] = {packed(mrb, values), fixnum(index++)};
    yield_all(mrb, block, {with_index ? 2 : 1, both});
    return true;
  };
  iterate(mrb, items, pass, arguments);
  return items.source;
}

mrb_value each_with_object(mrb_state* mrb, Items items, mrb_value memo, Block block) {
  if (!block) return enumerator(mrb, items.source);
  for_each(mrb, items, [&](mrb_value item) { yield(mrb, block, item, memo); });
  return memo;
}

mrb_value reverse_each(mrb_state* mrb, Items items, Rest arguments, Block block) {
  if (!block) return enumerator(mrb, items.source);
  mrb_value all = all_items(mrb, items, arguments);
  for (mrb_int i = length(all); i-- > 0;) yield(mrb, block, elements(all)[i]);
  return items.source;
}

mrb_value cycle(mrb_state* mrb, Items items, Optional count, Block block) {
  if (!block) return enumerator(mrb, items.source);
  mrb_value again = nil();
  if (count.given_and_not_nil()) {
    mrb_int rounds = to_int(mrb, count.value);
    if (rounds <= 0) return nil();
    again = mrb_int_value(mrb, rounds - 1);
  }
  mrb_value seen = mrb_ary_new(mrb);
  for_each(mrb, items, [&](mrb_value item) {
    mrb_ary_push(mrb, seen, item);
    yield(mrb, block, item);
  });
  return send_all(mrb, seen, MRB_SYM(cycle), {1, &again}, block);
}

}  // namespace
}  // namespace collections

extern "C" void mrb_init_enumerable(mrb_state* mrb) {
  using namespace collections;
  Methods enumerable(mrb, mrb_define_module_id(mrb, MRB_SYM(Enumerable)));
  enumerable.define<all_items>(MRB_SYM(to_a), MRB_SYM(entries));
  enumerable.define<map>(MRB_SYM(map), MRB_SYM(collect));
  enumerable.define<flat_map>(MRB_SYM(flat_map), MRB_SYM(collect_concat));
  enumerable.define<filter_map>(MRB_SYM(filter_map));
  enumerable.define<select<true>>(MRB_SYM(select), MRB_SYM(filter), MRB_SYM(find_all));
  enumerable.define<select<false>>(MRB_SYM(reject));
  enumerable.define<grep<true>>(MRB_SYM(grep));
  enumerable.define<grep<false>>(MRB_SYM(grep_v));
  enumerable.define<compact>(MRB_SYM(compact));
  enumerable.define<drop>(MRB_SYM(drop));
  enumerable.define<drop_while>(MRB_SYM(drop_while));
  enumerable.define<uniq>(MRB_SYM(uniq));
  enumerable.define<take>(MRB_SYM(take));
  enumerable.define<first>(MRB_SYM(first));
  enumerable.define<take_while>(MRB_SYM(take_while));
  enumerable.define<find>(MRB_SYM(find), MRB_SYM(detect));
  enumerable.define<find_index>(MRB_SYM(find_index));
  enumerable.define<includes>(MRB_SYM_Q(include), MRB_SYM_Q(member));
  enumerable.define<partition>(MRB_SYM(partition));
  enumerable.define<group_by>(MRB_SYM(group_by));
  enumerable.define<tally>(MRB_SYM(tally));
  enumerable.define<to_h>(MRB_SYM(to_h));
  enumerable.define<sorted>(MRB_SYM(sort));
  enumerable.define<sort_by>(MRB_SYM(sort_by));
  enumerable.define<zip>(MRB_SYM(zip));
  enumerable.define<each_item<true>>(MRB_SYM(each_with_index));
  enumerable.define<each_item<false>>(MRB_SYM(each_entry));
  enumerable.define<each_with_object>(MRB_SYM(each_with_object));
  enumerable.define<reverse_each>(MRB_SYM(reverse_each));
  enumerable.define<cycle>(MRB_SYM(cycle));
  define_reductions(enumerable, mrb);
  define_slicing(enumerable, mrb);
  define_comparable(mrb);
  define_enumerator(mrb);
}
