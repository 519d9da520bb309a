// Set: a plain object whose elements are the keys of a hidden Hash.
#include <mruby/collections/table.h>

#include "gem.h"

namespace collections {
namespace {

RClass* set_class(mrb_state* mrb) { return mrb_class_get_id(mrb, MRB_SYM(Set)); }
bool is_set(mrb_state* mrb, mrb_value value) {
  return mrb_object_p(value) && mrb_obj_is_kind_of(mrb, value, set_class(mrb));
}

mrb_value set_table(mrb_state* mrb, mrb_value self, mrb_value table) {
  if (mrb_value old = slot_of(self, kSetTable); !mrb_nil_p(old))
    refuse_if_held(mrb, old, "cannot replace set");
  RHASH(table)->flags |= kHashOfSet;
  set_slot(mrb, self, kSetTable, table);
  return self;
}

mrb_value table_of(mrb_state* mrb, mrb_value self) {
  mrb_value table = slot_of(self, kSetTable);
  if (!mrb_nil_p(table)) return table;
  table = mrb_hash_new(mrb);
  if (!mrb_frozen_p(mrb_basic_ptr(self))) set_table(mrb, self, table);
  return table;
}

mrb_value writable_table(mrb_state* mrb, mrb_value self) {
  check_frozen(mrb, self);
  return table_of(mrb, self);
}

mrb_value new_set(mrb_state* mrb, RClass* type, mrb_value table) {
  return set_table(mrb, mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, type)), table);
}

mrb_value empty_set(mrb_state* mrb, mrb_value self) {
  return new_set(mrb, mrb_obj_class(mrb, self), mrb_hash_new(mrb));
}

// It also compares elements as `self` does.
mrb_value empty_set_like(mrb_state* mrb, mrb_value self) {
  return new_set(mrb, mrb_obj_class(mrb, self), empty_like(mrb, table_of(mrb, self)));
}

template <class Body>
bool each_member(mrb_state* mrb, mrb_value set, const Body& body) {
  return each_entry(mrb, table_of(mrb, set), [&](mrb_value member, mrb_value) { return body(member); });
}

void each_in(mrb_state* mrb, mrb_value source, Function<void(mrb_value)> body) {
  if (mrb_array_p(source)) return for_each(mrb, {source, true}, body);
  if (is_set(mrb, source)) {
    each_member(mrb, source, body);
    return;
  }
  mrb_sym walk = responds(mrb, source, MRB_SYM(each_entry)) ? MRB_SYM(each_entry) : MRB_SYM(each);
  if (!responds(mrb, source, walk)) mrb_raise(mrb, E_ARGUMENT_ERROR, "value must be enumerable");
  visit_call(mrb, source, walk, {}, [&](Rest values) {
    body(packed(mrb, values));
    return true;
  });
}

mrb_value merge(mrb_state* mrb, mrb_value self, Rest sources) {
  if (sources.keywords) mrb_raise(mrb, E_ARGUMENT_ERROR, "no keywords accepted");
  mrb_value table = writable_table(mrb, self);
  refuse_if_held(mrb, table, "cannot add to set");
  for (mrb_value source : sources) each_in(mrb, source, [&](mrb_value item) { add_key(mrb, table, item); });
  return self;
}

mrb_value initialize(mrb_state* mrb, mrb_value self, Optional source, Block block) {
  mrb_value table = writable_table(mrb, self);
  if (!source.given_and_not_nil()) return self;
  each_in(mrb, source.value,
          [&](mrb_value item) { add_key(mrb, table, block ? yield(mrb, block, item) : item); });
  return self;
}

mrb_value initialize_copy(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (!is_set(mrb, other)) mrb_raise(mrb, E_TYPE_ERROR, "initialize_copy should take same class object");
  return set_table(mrb, self, entries_of(mrb, table_of(mrb, other)));
}

mrb_value create(mrb_state* mrb, mrb_value type, Rest items) {
  mrb_value table = mrb_hash_new_capa(mrb, items.size);
  for (mrb_value item : items) add_key(mrb, table, item);
  return new_set(mrb, mrb_class_ptr(type), table);
}

mrb_value to_set(mrb_state* mrb, mrb_value self, Rest given, Block block) {
  if (mrb_range_p(self) && mrb_nil_p(mrb_range_end(mrb, self)))
    mrb_raise(mrb, E_RANGE_ERROR, "cannot convert endless range to a set");
  mrb_value type = given.size > 0 ? given[0] : mrb_obj_value(set_class(mrb));
  if (given.size <= 1 && !block && identical(mrb_obj_value(mrb_obj_class(mrb, self)), type)) return self;
  mrb_value values = array_of(mrb, given);
  mrb_ary_set(mrb, values, 0, self);
  return send_all(mrb, type, MRB_SYM(new), spread(values), block);
}

mrb_int size(mrb_state* mrb, mrb_value self) { return hash_size(table_of(mrb, self)); }
bool is_empty(mrb_state* mrb, mrb_value self) { return size(mrb, self) == 0; }
bool includes(mrb_state* mrb, mrb_value self, mrb_value item) {
  return mrb_hash_key_p(mrb, table_of(mrb, self), item);
}
mrb_value to_a(mrb_state* mrb, mrb_value self) { return mrb_hash_keys(mrb, table_of(mrb, self)); }
bool is_by_identity(mrb_state* mrb, mrb_value self) { return by_identity(table_of(mrb, self)); }
mrb_value join(mrb_state* mrb, mrb_value self, Optional separator) {
  return mrb_ary_join(mrb, to_a(mrb, self), separator.or_nil());
}

template <bool nil_if_unchanged>
mrb_value add_item(mrb_state* mrb, mrb_value self, mrb_value item) {
  return add_key(mrb, writable_table(mrb, self), item) || !nil_if_unchanged ? self : nil();
}

template <bool nil_if_unchanged>
mrb_value delete_item(mrb_state* mrb, mrb_value self, mrb_value item) {
  return remove_key(mrb, writable_table(mrb, self), item) || !nil_if_unchanged ? self : nil();
}

mrb_value clear(mrb_state* mrb, mrb_value self) {
  mrb_hash_clear(mrb, writable_table(mrb, self));
  return self;
}

mrb_value replace(mrb_state* mrb, mrb_value self, mrb_value source) {
  check_frozen(mrb, self);
  if (!is_set(mrb, source)) source = merge(mrb, empty_set_like(mrb, self), {1, &source});
  return initialize_copy(mrb, self, source);
}

mrb_value reset(mrb_state* mrb, mrb_value self) {
  refuse_if_held(mrb, table_of(mrb, self), "reset");
  rehash(mrb, writable_table(mrb, self), is_by_identity(mrb, self));
  return self;
}

mrb_value compare_by_identity(mrb_state* mrb, mrb_value self) {
  if (is_by_identity(mrb, self)) return self;
  refuse_if_held(mrb, table_of(mrb, self), "compare_by_identity");
  rehash(mrb, writable_table(mrb, self), true);
  return self;
}

template <bool keep_when, bool nil_if_unchanged>
mrb_value filter_in_place(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  mrb_value table = writable_table(mrb, self);
  mrb_int before = hash_size(table);
  each_member(mrb, self, [&](mrb_value item) {
    if (mrb_test(yield(mrb, block, item)) != keep_when) remove_key(mrb, table, item);
  });
  return nil_if_unchanged && hash_size(table) == before ? nil() : self;
}

mrb_value map_in_place(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  check_frozen(mrb, self);
  return set_table(mrb, self, table_of(mrb, initialize(mrb, empty_set(mrb, self), {self}, block)));
}

mrb_value subtract(mrb_state* mrb, mrb_value self, mrb_value source) {
  mrb_value table = writable_table(mrb, self);
  each_in(mrb, source, [&](mrb_value item) { remove_key(mrb, table, item); });
  return self;
}

mrb_value either(mrb_state* mrb, mrb_value self, mrb_value source) {
  return merge(mrb, mrb_obj_dup(mrb, self), {1, &source});
}
mrb_value minus(mrb_state* mrb, mrb_value self, mrb_value source) {
  return subtract(mrb, mrb_obj_dup(mrb, self), source);
}

// Puts the smaller first, if both are Sets.
void order_by_size(mrb_state* mrb, mrb_value* walked, mrb_value* searched) {
  if (is_set(mrb, *walked) && size(mrb, *walked) > size(mrb, *searched)) std::swap(*walked, *searched);
}

mrb_value common(mrb_state* mrb, mrb_value self, mrb_value source) {
  mrb_value result = empty_set(mrb, self);
  mrb_value table = table_of(mrb, result);
  order_by_size(mrb, &source, &self);
  each_in(mrb, source, [&](mrb_value item) {
    if (includes(mrb, self, item)) add_key(mrb, table, item);
  });
  return result;
}

mrb_value exclusive(mrb_state* mrb, mrb_value self, mrb_value source) {
  mrb_value result = mrb_obj_dup(mrb, self);
  mrb_value table = table_of(mrb, result);
  each_member(mrb, merge(mrb, empty_set_like(mrb, self), {1, &source}), [&](mrb_value item) {
    if (!remove_key(mrb, table, item)) add_key(mrb, table, item);
  });
  return result;
}

template <bool answer>
bool intersects(mrb_state* mrb, mrb_value self, mrb_value source) {
  if (!mrb_obj_is_kind_of(mrb, source, mrb_module_get_id(mrb, MRB_SYM(Enumerable)))) {
    mrb_raise(mrb, E_ARGUMENT_ERROR, "value must be enumerable");
  }
  order_by_size(mrb, &source, &self);
  bool found = false;
  for_each(mrb, source, [&](mrb_value item) { return !(found = includes(mrb, self, item)); });
  return found == answer;
}

template <bool superset, bool proper>
bool is_within(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (!is_set(mrb, other)) mrb_raise(mrb, E_ARGUMENT_ERROR, "value must be a set");
  if (superset) std::swap(self, other);
  return size(mrb, self) + proper <= size(mrb, other) &&
         each_member(mrb, self, [&](mrb_value item) { return includes(mrb, other, item); });
}

bool equals(mrb_state* mrb, mrb_value self, mrb_value other) {
  return is_set(mrb, other) && equal(mrb, table_of(mrb, self), table_of(mrb, other));
}

mrb_value hash_code(mrb_state* mrb, mrb_value self) { return send(mrb, table_of(mrb, self), MRB_SYM(hash)); }

mrb_value compare(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (!is_set(mrb, other)) return nil();
  if (is_within<false, false>(mrb, self, other)) return fixnum(size(mrb, self) == size(mrb, other) ? 0 : -1);
  return is_within<true, true>(mrb, self, other) ? fixnum(1) : nil();
}

mrb_value flatten_into(mrb_state* mrb, mrb_value result, mrb_value set) {
  mrb_value done = guard_recursion(mrb, MRB_SYM(flatten), set, nil(), nil(), [&] {
    each_member(mrb, set, [&](mrb_value item) {
      is_set(mrb, item) ? flatten_into(mrb, result, item) : add_item<false>(mrb, result, item);
    });
    return result;
  });
  if (mrb_nil_p(done)) mrb_raise(mrb, E_ARGUMENT_ERROR, "tried to flatten recursive Set");
  return result;
}

mrb_value flatten(mrb_state* mrb, mrb_value self) { return flatten_into(mrb, empty_set(mrb, self), self); }

mrb_value flatten_in_place(mrb_state* mrb, mrb_value self) {
  if (each_member(mrb, self, [&](mrb_value item) { return !is_set(mrb, item); })) return nil();
  return replace(mrb, self, flatten(mrb, self));
}

mrb_value group(mrb_state* mrb, mrb_value self, Function<mrb_value(mrb_value)> key_of) {
  mrb_value groups = mrb_hash_new(mrb);
  each_member(mrb, self, [&](mrb_value item) {
    mrb_value key = key_of(item);
    if (!lookup(mrb, groups, key)) mrb_hash_set(mrb, groups, key, empty_set(mrb, self));
    add_item<false>(mrb, mrb_hash_get(mrb, groups, key), item);
  });
  return groups;
}

mrb_value classify(mrb_state* mrb, mrb_value self, Block block) {
  return block ? group(mrb, self, [&](mrb_value item) { return yield(mrb, block, item); })
               : enumerator(mrb, self);
}

// Groups the elements that are linked, directly or not, by pairs that the block accepts both ways.
mrb_value connect(mrb_state* mrb, mrb_value self, Block block) {
  mrb_value items = to_a(mrb, self);
  mrb_value parents = mrb_ary_new(mrb);
  auto root = [&](mrb_int i) {
    while (mrb_fixnum(elements(parents)[i]) != i) i = mrb_fixnum(elements(parents)[i]);
    return i;
  };
  for (mrb_int i = 0; i < length(items); i++) {
    mrb_ary_push(mrb, parents, fixnum(i));
    for (mrb_int j = 0; j < i; j++) {
      bool forward = mrb_test(yield(mrb, block, elements(items)[j], elements(items)[i]));
      if (mrb_test(yield(mrb, block, elements(items)[i], elements(items)[j])) && forward)
        elements(parents)[root(i)] = fixnum(root(j));
    }
  }
  mrb_int index = 0;
  return group(mrb, self, [&](mrb_value) { return index < length(items) ? fixnum(root(index++)) : nil(); });
}

mrb_value divide(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  bool pairwise = identical(send(mrb, block.kept(mrb), MRB_SYM(arity)), fixnum(2));
  mrb_value groups = mrb_hash_values(mrb, pairwise ? connect(mrb, self, block) : classify(mrb, self, block));
  return create(mrb, mrb_obj_value(set_class(mrb)), spread(groups));
}

mrb_value inspect(mrb_state* mrb, mrb_value self) {
  mrb_value list = guard_recursion(mrb, MRB_SYM(inspect), self, nil(), mrb_str_new_lit(mrb, "[...]"),
                                   [&] { return mrb_inspect(mrb, to_a(mrb, self)); });
  if (mrb_obj_class(mrb, self) == set_class(mrb)) return mrb_format(mrb, "Set%v", list);
  return mrb_format(mrb, "#<%T: {%l}>", self, RSTRING_PTR(list) + 1,
                    static_cast<size_t>(RSTRING_LEN(list) - 2));
}

}  // namespace

void define_set(mrb_state* mrb) {
  RClass* enumerable = mrb_module_get_id(mrb, MRB_SYM(Enumerable));
  RClass* type = mrb_define_class_id(mrb, MRB_SYM(Set), mrb->object_class);
  mrb_include_module(mrb, type, enumerable);
  const mrb_sym slots[] = {MRB_SYM(__table)};
  mrb_class_declare_ivars(mrb, type, slots, 1);
  Methods(mrb, enumerable).define<to_set>(MRB_SYM(to_set));
  Methods set(mrb, type);
  set.singleton().define<create>(MRB_OPSYM(aref));
  set.define<table_of>(MRB_SYM(__table));
  set.define<initialize>(MRB_SYM(initialize));
  set.define<initialize_copy>(MRB_SYM(initialize_copy));
  set.define<size>(MRB_SYM(size), MRB_SYM(length));
  set.define<is_empty>(MRB_SYM_Q(empty));
  set.define<includes>(MRB_SYM_Q(include), MRB_SYM_Q(member), MRB_OPSYM(eqq));
  set.define<to_a>(MRB_SYM(to_a));
  set.define<join>(MRB_SYM(join));
  set.define<add_item<false>>(MRB_SYM(add), MRB_OPSYM(lshift));
  set.define<add_item<true>>(MRB_SYM_Q(add));
  set.define<delete_item<false>>(MRB_SYM(delete));
  set.define<delete_item<true>>(MRB_SYM_Q(delete));
  set.define<clear>(MRB_SYM(clear));
  set.define<replace>(MRB_SYM(replace));
  set.define<reset>(MRB_SYM(reset));
  set.define<compare_by_identity>(MRB_SYM(compare_by_identity));
  set.define<is_by_identity>(MRB_SYM_Q(compare_by_identity));
  set.define<filter_in_place<true, true>>(MRB_SYM_B(select), MRB_SYM_B(filter));
  set.define<filter_in_place<true, false>>(MRB_SYM(keep_if));
  set.define<filter_in_place<false, true>>(MRB_SYM_B(reject));
  set.define<filter_in_place<false, false>>(MRB_SYM(delete_if));
  set.define<map_in_place>(MRB_SYM_B(map), MRB_SYM_B(collect));
  set.define<merge>(MRB_SYM(merge));
  set.define<subtract>(MRB_SYM(subtract));
  set.define<either>(MRB_OPSYM(or), MRB_OPSYM(add), MRB_SYM(union));
  set.define<minus>(MRB_OPSYM(sub), MRB_SYM(difference));
  set.define<common>(MRB_OPSYM(and), MRB_SYM(intersection));
  set.define<exclusive>(MRB_OPSYM(xor));
  set.define<intersects<true>>(MRB_SYM_Q(intersect));
  set.define<intersects<false>>(MRB_SYM_Q(disjoint));
  set.define<is_within<false, false>>(MRB_OPSYM(le), MRB_SYM_Q(subset));
  set.define<is_within<false, true>>(MRB_OPSYM(lt), MRB_SYM_Q(proper_subset));
  set.define<is_within<true, false>>(MRB_OPSYM(ge), MRB_SYM_Q(superset));
  set.define<is_within<true, true>>(MRB_OPSYM(gt), MRB_SYM_Q(proper_superset));
  set.define<equals>(MRB_OPSYM(eq), MRB_SYM_Q(eql));
  set.define<hash_code>(MRB_SYM(hash));
  set.define<compare>(MRB_OPSYM(cmp));
  set.define<flatten>(MRB_SYM(flatten));
  set.define<flatten_in_place>(MRB_SYM_B(flatten));
  set.define<classify>(MRB_SYM(classify));
  set.define<divide>(MRB_SYM(divide));
  set.define<inspect>(MRB_SYM(inspect), MRB_SYM(to_s));
}

}  // namespace collections
