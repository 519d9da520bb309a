// Hash's methods.
#include <mruby/collections/table.h>

namespace collections {

bool is_plain_name(mrb_state* mrb, mrb_sym name, bool allow_suffix) {
  mrb_int size;
  const char* text = mrb_sym_name_len(mrb, name, &size);
  if (allow_suffix && size > 1 && (text[size - 1] == '?' || text[size - 1] == '!')) size--;
  if (size == 0 || ISDIGIT(text[0])) return false;
  for (mrb_int i = 0; i < size; i++) {
    if (ISASCII(text[i]) && !ISALNUM(text[i]) && text[i] != '_') return false;
  }
  return true;
}

void append_pairs(mrb_state* mrb, mrb_value text, mrb_value hash) {
  bool first = true;
  each_entry(mrb, hash, [&](mrb_value key, mrb_value value) {
    if (!std::exchange(first, false)) mrb_str_cat_lit(mrb, text, ", ");
    if (mrb_symbol_p(key)) {
      mrb_value name = mrb_sym_str(mrb, mrb_symbol(key));
      mrb_str_cat_str(mrb, text,
                      is_plain_name(mrb, mrb_symbol(key), true) ? name : mrb_str_inspect(mrb, name));
      mrb_str_cat_lit(mrb, text, ": ");
    } else {
      append_inspection(mrb, text, key);
      mrb_str_cat_lit(mrb, text, " => ");
    }
    append_inspection(mrb, text, value);
  });
}

namespace {

constexpr uint16_t kDefaultFlags = MRB_HASH_DEFAULT | MRB_HASH_PROC_DEFAULT;

void set_fallback(mrb_state* mrb, mrb_value self, mrb_value fallback, uint16_t flags) {
  check_frozen(mrb, self);
  RHASH(self)->flags = (RHASH(self)->flags & ~kDefaultFlags) | (mrb_nil_p(fallback) ? 0 : flags);
  RHASH(self)->ifnone = fallback;
  mrb_gc_barrier(mrb, RHASH(self), fallback);
}

mrb_value copy_with_default(mrb_state* mrb, mrb_value copy, mrb_value self) {
  set_fallback(mrb, copy, RHASH(self)->ifnone, RHASH(self)->flags & kDefaultFlags);
  return copy;
}

mrb_value set_default(mrb_state* mrb, mrb_value self, mrb_value value) {
  set_fallback(mrb, self, value, MRB_HASH_DEFAULT);
  return value;
}

mrb_value set_default_proc(mrb_state* mrb, mrb_value self, mrb_value given) {
  mrb_value proc = mrb_nil_p(given) ? given : try_convert(mrb, given, mrb->proc_class, MRB_SYM(to_proc));
  if (!mrb_nil_p(given) && mrb_nil_p(proc)) {
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong default_proc type %T (expected Proc)", given);
  }
  if (!mrb_nil_p(proc) && mrb_basic_ptr(proc)->flags & MRB_PROC_STRICT) {
    mrb_int arity = to_int(mrb, send(mrb, proc, MRB_SYM(arity)));
    if (arity != 2 && (arity >= 0 || arity < -3)) {
      mrb_raisef(mrb, E_TYPE_ERROR, "default_proc takes two arguments (2 for %i)",
                 arity < 0 ? -arity - 1 : arity);
    }
  }
  set_fallback(mrb, self, proc, kDefaultFlags);
  return given;
}

mrb_value get_default(mrb_state* mrb, mrb_value self, Optional key) {
  return !key && MRB_RHASH_PROCDEFAULT_P(self) ? nil() : default_for(mrb, self, key.value);
}

mrb_value default_proc(mrb_state* mrb, mrb_value self) {
  return MRB_RHASH_PROCDEFAULT_P(self) ? RHASH(self)->ifnone : nil();
}

mrb_value initialize(mrb_state* mrb, mrb_value self, Rest values, Block block) {
  if (Optional capacity = take_keyword(mrb, &values, MRB_SYM(capacity))) to_int(mrb, capacity.value);
  int most = block ? 0 : 1;
  if (values.size > most) mrb_argnum_error(mrb, values.size, 0, most);
  if (block) {
    set_default_proc(mrb, self, block.kept(mrb));
  } else {
    set_default(mrb, self, values.size ? values[0] : nil());
  }
  return self;
}

mrb_value replace(mrb_state* mrb, mrb_value self, mrb_value other) {
  check_frozen(mrb, self);
  other = to_hash(mrb, other);
  copy_entries(mrb, self, other);
  return copy_with_default(mrb, self, other);
}

mrb_value try_convert_hash(mrb_state* mrb, mrb_value type, mrb_value object) {
  return try_convert(mrb, object, mrb->hash_class, MRB_SYM(to_hash));
}

mrb_value create(mrb_state* mrb, mrb_value type, Rest values) {
  mrb_value hash = mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_HASH, mrb_class_ptr(type)));
  mrb_value source = values.size == 1 ? try_convert_hash(mrb, type, values[0]) : nil();
  if (!mrb_nil_p(source)) {
    mrb_hash_merge(mrb, hash, source);
    return hash;
  }
  if (values.size == 1) source = try_array(mrb, values[0]);
  if (mrb_nil_p(source)) {
    if (values.size % 2 != 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "odd number of arguments for Hash");
    for (mrb_int i = 0; i < values.size; i += 2) mrb_hash_set(mrb, hash, values[i], values[i + 1]);
    return hash;
  }
  for (mrb_int i = 0; i < length(source); i++) {
    mrb_value element = elements(source)[i];
    mrb_value row = try_array(mrb, element);
    if (mrb_nil_p(row))
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "wrong element type %Y at %i (expected array)", element, i);
    if (length(row) < 1 || length(row) > 2) {
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid number of elements (%i for 1..2)", length(row));
    }
    mrb_hash_set(mrb, hash, elements(row)[0], mrb_ary_entry(row, 1));
  }
  return hash;
}

mrb_value next_cursor(mrb_state* mrb, mrb_value self, mrb_value cursor) {
  return cursor_after(mrb, self, cursor);
}
mrb_value hold(mrb_state* mrb, mrb_value self) { return RHASH(self)->aux++, self; }
mrb_value release(mrb_state* mrb, mrb_value self) { return RHASH(self)->aux--, self; }
mrb_value drop_at(mrb_state* mrb, mrb_value self, mrb_value cursor) {
  return remove_at(mrb, self, cursor), self;
}
mrb_value key_at(mrb_state* mrb, mrb_value self, mrb_value cursor) { return entry_at(self, cursor).key; }
mrb_value value_at(mrb_state* mrb, mrb_value self, mrb_value cursor) { return entry_at(self, cursor).value; }
mrb_int size(mrb_state* mrb, mrb_value self) { return hash_size(self); }
bool is_empty(mrb_state* mrb, mrb_value self) { return hash_size(self) == 0; }
bool has_key(mrb_state* mrb, mrb_value self, mrb_value key) { return mrb_hash_key_p(mrb, self, key); }
bool is_by_identity(mrb_state* mrb, mrb_value self) { return by_identity(self); }
mrb_value itself(mrb_state* mrb, mrb_value self) { return self; }
mrb_value deconstruct_keys(mrb_state* mrb, mrb_value self, mrb_value keys) { return self; }

mrb_value store(mrb_state* mrb, mrb_value self, mrb_value key, mrb_value value) {
  mrb_hash_set(mrb, self, key, value);
  return value;
}

[[noreturn]] void key_not_found(mrb_state* mrb, mrb_value self, mrb_value key) {
  mrb_value error = mrb_exc_new_str(mrb, E_KEY_ERROR, mrb_format(mrb, "key not found: %!v", key));
  mrb_iv_set(mrb, error, MRB_SYM(receiver), self);
  mrb_iv_set(mrb, error, MRB_SYM(key), key);
  mrb_exc_raise(mrb, error);
}

mrb_value fetch(mrb_state* mrb, mrb_value self, mrb_value key, Optional fallback, Block block) {
  if (Optional found = lookup(mrb, self, key)) return found.value;
  if (block) return yield(mrb, block, key);
  if (!fallback) key_not_found(mrb, self, key);
  return fallback.value;
}

mrb_value fetch_values(mrb_state* mrb, mrb_value self, Rest keys, Block block) {
  mrb_value result = mrb_ary_new_capa(mrb, keys.size);
  for (mrb_value key : keys) mrb_ary_push(mrb, result, fetch(mrb, self, key, {}, block));
  return result;
}

mrb_value values_at(mrb_state* mrb, mrb_value self, Rest keys) {
  mrb_value result = mrb_ary_new_capa(mrb, keys.size);
  for (mrb_value key : keys) mrb_ary_push(mrb, result, mrb_hash_get(mrb, self, key));
  return result;
}

mrb_value dig_hash(mrb_state* mrb, mrb_value self, mrb_value key, Rest keys) {
  return dig(mrb, mrb_hash_get(mrb, self, key), keys);
}

// The first [key, value] whose `part` equals `wanted`.
template <mrb_value Entry::*part>
mrb_value search(mrb_state* mrb, mrb_value self, mrb_value wanted) {
  mrb_value found = nil();
  scan_entries(mrb, self, [&](mrb_value key, mrb_value value) {
    if (equal(mrb, Entry{key, value}.*part, wanted)) found = pair(mrb, key, value);
    return mrb_nil_p(found);
  });
  return found;
}

mrb_value assoc(mrb_state* mrb, mrb_value self, mrb_value key) {
  if (Optional found = lookup(mrb, self, key)) return pair(mrb, key, found.value);
  return by_identity(self) ? nil() : search<&Entry::key>(mrb, self, key);
}

bool has_value(mrb_state* mrb, mrb_value self, mrb_value value) {
  return !mrb_nil_p(search<&Entry::value>(mrb, self, value));
}

mrb_value key_of(mrb_state* mrb, mrb_value self, mrb_value value) {
  mrb_value found = search<&Entry::value>(mrb, self, value);
  return mrb_nil_p(found) ? found : elements(found)[0];
}

mrb_value delete_key(mrb_state* mrb, mrb_value self, mrb_value key, Block block) {
  Optional removed = remove_key(mrb, self, key);
  return !removed && block ? yield(mrb, block, key) : removed.or_nil();
}

mrb_value shift(mrb_state* mrb, mrb_value self) {
  check_frozen(mrb, self);
  mrb_value at = cursor_after(mrb, self, nil());
  if (mrb_nil_p(at)) return nil();
  Entry entry = entry_at(self, at);
  remove_at(mrb, self, at);
  return pair(mrb, entry.key, entry.value);
}

template <class Body>
void each_cursor(mrb_state* mrb, mrb_value self, const Body& body) {
  check_frozen(mrb, self);
  while_held(mrb, self, [&] {
    for (mrb_value at = cursor_after(mrb, self, nil()); !mrb_nil_p(at); at = cursor_after(mrb, self, at)) {
      body(at, entry_at(self, at));
    }
  });
}

template <bool keep_when, bool nil_if_unchanged>
mrb_value filter_in_place(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  mrb_int before = hash_size(self);
  each_cursor(mrb, self, [&](mrb_value at, Entry entry) {
    if (mrb_test(yield(mrb, block, entry.key, entry.value)) != keep_when) remove_at(mrb, self, at);
  });
  return nil_if_unchanged && hash_size(self) == before ? nil() : self;
}

mrb_value compact_in_place(mrb_state* mrb, mrb_value self) {
  mrb_int before = hash_size(self);
  each_cursor(mrb, self, [&](mrb_value at, Entry entry) {
    if (mrb_nil_p(entry.value)) remove_at(mrb, self, at);
  });
  return hash_size(self) == before ? nil() : self;
}

mrb_value compact(mrb_state* mrb, mrb_value self) {
  mrb_value result = copy_with_default(mrb, entries_of(mrb, self), self);
  compact_in_place(mrb, result);
  return result;
}

mrb_value slice(mrb_state* mrb, mrb_value self, Rest keys) {
  mrb_value result = empty_like(mrb, self);
  for (mrb_value key : keys) {
    if (Optional found = lookup(mrb, self, key)) mrb_hash_set(mrb, result, key, found.value);
  }
  return result;
}

mrb_value except(mrb_state* mrb, mrb_value self, Rest keys) {
  mrb_value result = entries_of(mrb, self);
  for (mrb_value key : keys) remove_key(mrb, result, key);
  return result;
}

mrb_value transform_values_in_place(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) return enumerator(mrb, self);
  each_cursor(mrb, self, [&](mrb_value at, Entry entry) {
    set_value_at(mrb, self, at, yield(mrb, block, entry.value));
  });
  return self;
}

mrb_value transform_values(mrb_state* mrb, mrb_value self, Block block) {
  return block ? transform_values_in_place(mrb, entries_of(mrb, self), block) : enumerator(mrb, self);
}

mrb_value new_key(mrb_state* mrb, mrb_value key, Optional renames, Block block) {
  if (Optional renamed = renames ? lookup(mrb, renames.value, key) : Optional{}) return renamed.value;
  return block ? yield(mrb, block, key) : key;
}

mrb_value transform_keys(mrb_state* mrb, mrb_value self, Optional renames, Block block) {
  if (!renames && !block) return enumerator(mrb, self);
  if (renames) renames.value = to_hash(mrb, renames.value);
  mrb_value result = mrb_hash_new_capa(mrb, hash_size(self));
  each_entry(mrb, self, [&](mrb_value key, mrb_value value) {
    mrb_hash_set(mrb, result, new_key(mrb, key, renames, block), value);
  });
  return result;
}

mrb_value transform_keys_in_place(mrb_state* mrb, mrb_value self, Optional renames, Block block) {
  if (!renames && !block) return enumerator(mrb, self);
  if (renames) renames.value = to_hash(mrb, renames.value);
  check_frozen(mrb, self);
  mrb_value written = empty_like(mrb, self);
  scan_entries(mrb, entries_of(mrb, self), [&](mrb_value key, mrb_value value) {
    mrb_value renamed = new_key(mrb, key, renames, block);
    if (!has_key(mrb, written, key)) remove_key(mrb, self, key);
    mrb_hash_set(mrb, self, renamed, value);
    add_key(mrb, written, renamed);
  });
  return self;
}

mrb_value update(mrb_state* mrb, mrb_value self, Rest others, Block block) {
  check_frozen(mrb, self);
  for (mrb_value other : others) {
    other = to_hash(mrb, other);
    if (!block) {
      mrb_hash_merge(mrb, self, other);
      continue;
    }
    each_entry(mrb, other, [&](mrb_value key, mrb_value value) {
      Optional old = lookup(mrb, self, key);
      mrb_hash_set(mrb, self, key, old ? yield(mrb, block, key, old.value, value) : value);
    });
  }
  return self;
}

mrb_value merge(mrb_state* mrb, mrb_value self, Rest others, Block block) {
  mrb_value copy = copy_with_default(mrb, mrb_hash_dup(mrb, self), self);
  if (RHASH(self)->c != mrb->hash_class) mrb_iv_copy(mrb, copy, self);
  return update(mrb, copy, others, block);
}

mrb_value invert(mrb_state* mrb, mrb_value self) {
  mrb_value result = mrb_hash_new_capa(mrb, hash_size(self));
  scan_entries(mrb, self, [&](mrb_value key, mrb_value value) { mrb_hash_set(mrb, result, value, key); });
  return result;
}

mrb_value to_a(mrb_state* mrb, mrb_value self) {
  mrb_value result = mrb_ary_new_capa(mrb, hash_size(self));
  scan_entries(mrb, self,
               [&](mrb_value key, mrb_value value) { mrb_ary_push(mrb, result, pair(mrb, key, value)); });
  return result;
}

mrb_value to_h(mrb_state* mrb, mrb_value self, Block block) {
  if (!block) {
    return mrb_obj_class(mrb, self) == mrb->hash_class ? self
                                                       : copy_with_default(mrb, entries_of(mrb, self), self);
  }
  mrb_value result = mrb_hash_new_capa(mrb, hash_size(self));
  each_entry(mrb, self,
             [&](mrb_value key, mrb_value value) { store_pair(mrb, result, yield(mrb, block, key, value)); });
  return result;
}

mrb_value flatten(mrb_state* mrb, mrb_value self, Optional depth) {
  mrb_value levels = mrb_int_value(mrb, depth ? to_int(mrb, depth.value) : 1);
  return send(mrb, to_a(mrb, self), MRB_SYM(flatten), levels);
}

mrb_value call_as_proc(mrb_state* mrb, mrb_value self) {
  return mrb_hash_get(mrb, mrb_proc_cfunc_env_get(mrb, 0), arguments(mrb, 1, 1).all[0]);
}

mrb_value to_proc(mrb_state* mrb, mrb_value self) {
  RProc* proc = mrb_proc_new_cfunc_with_env(mrb, call_as_proc, 1, &self);
  proc->flags |= MRB_PROC_STRICT;
  return mrb_obj_value(proc);
}

mrb_value rehash_keys(mrb_state* mrb, mrb_value self) {
  refuse_if_held(mrb, self, "rehash");
  rehash(mrb, self, by_identity(self));
  return self;
}

mrb_value compare_by_identity(mrb_state* mrb, mrb_value self) {
  if (by_identity(self)) return self;
  refuse_if_held(mrb, self, "compare_by_identity");
  rehash(mrb, self, true);
  return self;
}

template <bool (*same)(mrb_state*, mrb_value, mrb_value)>
bool is_within(mrb_state* mrb, mrb_value self, mrb_value other) {
  return scan_entries(mrb, self, [&](mrb_value key, mrb_value value) {
    Optional found = lookup(mrb, other, key);
    return found && same(mrb, value, found.value);
  });
}

template <bool (*same)(mrb_state*, mrb_value, mrb_value)>
bool equals(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (identical(self, other)) return true;
  if (!mrb_hash_p(other)) return responds(mrb, other, MRB_SYM(to_hash)) && same(mrb, other, self);
  if (hash_size(self) != hash_size(other)) return false;
  if (hash_size(self) == 0) return true;
  if (by_identity(self) != by_identity(other)) return false;
  return mrb_test(guard_recursion(mrb, MRB_OPSYM(eq), self, other, mrb_true_value(),
                                  [&] { return mrb_bool_value(is_within<same>(mrb, self, other)); }));
}

template <bool superset, bool proper>
bool includes(mrb_state* mrb, mrb_value self, mrb_value other) {
  other = to_hash(mrb, other);
  if (superset) std::swap(self, other);
  return hash_size(self) + proper <= hash_size(other) && is_within<equal>(mrb, self, other);
}

mrb_value hash_code(mrb_state* mrb, mrb_value self) {
  return guard_recursion(mrb, MRB_SYM(hash), self, nil(), hash_result(kCyclic), [&] {
    uint64_t total = hash_size(self);
    bool acyclic = scan_entries(mrb, self, [&](mrb_value key, mrb_value value) {
      uint64_t code = hash_of(mrb, key);
      code = combine(code, hash_of(mrb, value));
      total += code;
      return code != kCyclic;
    });
    return hash_result(acyclic ? mix(total + 1) : kCyclic);
  });
}

mrb_value inspect(mrb_state* mrb, mrb_value self) {
  mrb_value text = guard_recursion(mrb, MRB_SYM(inspect), self, nil(), nil(), [&] {
    mrb_value list = mrb_str_new_lit(mrb, "{");
    append_pairs(mrb, list, self);
    return mrb_str_cat_lit(mrb, list, "}");
  });
  return mrb_nil_p(text) ? mrb_str_new_lit(mrb, "{...}") : text;
}

}  // namespace
}  // namespace collections

extern "C" void mrb_init_hash(mrb_state* mrb) {
  using namespace collections;
  mrb->hash_class = mrb_define_class_id(mrb, MRB_SYM(Hash), mrb->object_class);
  MRB_SET_INSTANCE_TT(mrb->hash_class, MRB_TT_HASH);
  mrb_include_module(mrb, mrb->hash_class, mrb_module_get_id(mrb, MRB_SYM(Enumerable)));
  Methods hash(mrb, mrb->hash_class);
  hash.singleton().define<create>(MRB_OPSYM(aref));
  hash.singleton().define<try_convert_hash>(MRB_SYM(try_convert));
  hash.define<next_cursor>(MRB_SYM(__after));
  hash.define<key_at>(MRB_SYM(__key));
  hash.define<value_at>(MRB_SYM(__value));
  hash.define<hold>(MRB_SYM(__hold));
  hash.define<release>(MRB_SYM(__release));
  hash.define<entries_of>(MRB_SYM(__copy));
  hash.define<drop_at>(MRB_SYM(__drop));
  hash.define<shrink>(MRB_SYM(__shrink));
  hash.define<add_to_group>(MRB_SYM(__group));
  hash.define<initialize>(MRB_SYM(initialize));
  hash.define<replace>(MRB_SYM(replace), MRB_SYM(initialize_copy));
  hash.define<get_default>(MRB_SYM(default));
  hash.define<set_default>(MRB_SYM_E(default));
  hash.define<default_proc>(MRB_SYM(default_proc));
  hash.define<set_default_proc>(MRB_SYM_E(default_proc));
  hash.define<mrb_hash_get>(MRB_OPSYM(aref));
  hash.define<store>(MRB_OPSYM(aset), MRB_SYM(store));
  hash.define<size>(MRB_SYM(size), MRB_SYM(length));
  hash.define<is_empty>(MRB_SYM_Q(empty));
  hash.define<has_key>(MRB_SYM_Q(key), MRB_SYM_Q(has_key), MRB_SYM_Q(include), MRB_SYM_Q(member));
  hash.define<has_value>(MRB_SYM_Q(value), MRB_SYM_Q(has_value));
  hash.define<mrb_hash_keys>(MRB_SYM(keys));
  hash.define<mrb_hash_values>(MRB_SYM(values));
  hash.define<mrb_hash_clear>(MRB_SYM(clear));
  hash.define<itself>(MRB_SYM(to_hash));
  hash.define<deconstruct_keys>(MRB_SYM(deconstruct_keys));
  hash.define<fetch>(MRB_SYM(fetch));
  hash.define<fetch_values>(MRB_SYM(fetch_values));
  hash.define<values_at>(MRB_SYM(values_at));
  hash.define<dig_hash>(MRB_SYM(dig));
  hash.define<assoc>(MRB_SYM(assoc));
  hash.define<search<&Entry::value>>(MRB_SYM(rassoc));
  hash.define<key_of>(MRB_SYM(key));
  hash.define<delete_key>(MRB_SYM(delete));
  hash.define<shift>(MRB_SYM(shift));
  hash.define<filter_in_place<true, true>>(MRB_SYM_B(select), MRB_SYM_B(filter));
  hash.define<filter_in_place<true, false>>(MRB_SYM(keep_if));
  hash.define<filter_in_place<false, true>>(MRB_SYM_B(reject));
  hash.define<filter_in_place<false, false>>(MRB_SYM(delete_if));
  hash.define<compact>(MRB_SYM(compact));
  hash.define<compact_in_place>(MRB_SYM_B(compact));
  hash.define<slice>(MRB_SYM(slice));
  hash.define<except>(MRB_SYM(except));
  hash.define<transform_values>(MRB_SYM(transform_values));
  hash.define<transform_values_in_place>(MRB_SYM_B(transform_values));
  hash.define<transform_keys>(MRB_SYM(transform_keys));
  hash.define<transform_keys_in_place>(MRB_SYM_B(transform_keys));
  hash.define<update>(MRB_SYM(update), MRB_SYM_B(merge));
  hash.define<merge>(MRB_SYM(merge));
  hash.define<invert>(MRB_SYM(invert));
  hash.define<to_a>(MRB_SYM(to_a));
  hash.define<to_h>(MRB_SYM(to_h));
  hash.define<flatten>(MRB_SYM(flatten));
  hash.define<to_proc>(MRB_SYM(to_proc));
  hash.define<rehash_keys>(MRB_SYM(rehash));
  hash.define<compare_by_identity>(MRB_SYM(compare_by_identity));
  hash.define<is_by_identity>(MRB_SYM_Q(compare_by_identity));
  hash.define<equals<equal>>(MRB_OPSYM(eq));
  hash.define<equals<eql>>(MRB_SYM_Q(eql));
  hash.define<includes<false, true>>(MRB_OPSYM(lt));
  hash.define<includes<false, false>>(MRB_OPSYM(le));
  hash.define<includes<true, true>>(MRB_OPSYM(gt));
  hash.define<includes<true, false>>(MRB_OPSYM(ge));
  hash.define<hash_code>(MRB_SYM(hash));
  hash.define<inspect>(MRB_SYM(inspect), MRB_SYM(to_s));
}
