#include <mruby.h>
#include <mruby/collections/table.h>

#include <algorithm>

#include "runtime/internal.h"

namespace rb {
namespace {

bool is_array(Value value) { return is_heap(value) && as(value)->tt == MRB_TT_ARRAY; }

// `pair_at` reads the pairs afresh each time, since storing a key may move them.
template <class PairAt>
Value add_pairs(Here here, Value hash, Int count, const PairAt& pair_at) {
  return call_mruby(here, [&](mrb_state* mrb) {
    mrb_value result = hash == kNil ? mrb_hash_new_capa(mrb, count) : mrb_value{hash};
    for (Int i = 0; i < count; i++) mrb_hash_set(mrb, result, {pair_at(i)[0]}, {pair_at(i)[1]});
    return result;
  });
}

RB_INLINE bool is_text_key(Value hash, Value key) {
  return as(key)->c == state()->string_class && !collections::by_identity({hash});
}

struct Search {
  collections::Entry* entry;
  bool settled;  // with no entry, the Hash lacks the key
};

// Looks for the keys that need no Ruby code. 0.0 may still equal a key on the heap.
RB_INLINE Search find_quickly(Value hash, Value key) {
  if (!is_heap(key)) return {collections::find_word(as<RHash>(hash)->table, {key}), !is_flonum(key)};
  if (is_text_key(hash, key)) return {collections::find_text({hash}, {key}), true};
  if (collections::by_identity({hash}))
    return is_boxed_number(key) ? Search{}
                                : Search{collections::find_word(as<RHash>(hash)->table, {key}), true};
  if (as(key)->c != state()->array_class) return {};
  collections::TupleSearch found = collections::find_tuple({hash}, {key});
  return {found.entry, found.is_tuple};
}

RB_NOINLINE Value get_slowly(Here here, Value hash, Value key, bool is_absent) {
  return call_mruby(here, [&](mrb_state* mrb) {
    return is_absent ? collections::missing(mrb, {hash}, {key}) : mrb_hash_get(mrb, {hash}, {key});
  });
}

RB_NOINLINE Value fetch_slowly(Here here, Value hash, Value key, Value fallback) {
  return call_mruby(here, [&](mrb_state* mrb) {
    mrb_value found = mrb_hash_fetch(mrb, {hash}, {key}, {fallback});
    return RB_LIKELY(found.w != kUndef) ? found
                                        : mrb_funcall_id(mrb, {hash}, MRB_SYM(fetch), 1, mrb_value{key});
  });
}

RB_NOINLINE Value set_slowly(Here here, Value hash, Value key, Value value) {
  call_mruby(here, [&](mrb_state* mrb) { mrb_hash_set(mrb, {hash}, {key}, {value}); });
  return value;
}

// Where `[]` last found a String, since `hash[key] += 1` soon looks for it again. It is only a guess.
RB_PER_STATE uint32_t last_position;

RB_NOINLINE Value get_by_object(Here here, Value hash, Value key) {
  auto [entry, settled] = find_quickly(hash, key);
  if (!entry) return get_slowly(here, hash, key, settled);
  RB_OWN(last_position) = uint32_t(entry - as<RHash>(hash)->table->entries());
  return entry->value.w;
}

RB_INLINE Value set_entry(Value hash, collections::Entry* entry, Value value) {
  entry->value.w = value;
  barrier<Barrier::kOften>(as(hash), value);
  return value;
}

RB_NOINLINE Value set_by_text(Here here, Value hash, Value key, Value value) {
  state()->frame = here.enter();
  return set_entry(hash, collections::find_or_add_text(state(), {hash}, {key}), value);
}

RB_NOINLINE Value set_by_object(Here here, Value hash, Value key, Value value) {
  if (!is_text_key(hash, key) || is_frozen(hash)) return set_slowly(here, hash, key, value);
  collections::Table* table = as<RHash>(hash)->table;
  if (table && RB_OWN(last_position) < table->used) {
    collections::Entry* guess = table->entries() + RB_OWN(last_position);
    const RString *wanted = as<RString>(key), *known = as<RString>(guess->key.w);
    if (is_kind<Kind::kString>(guess->key.w) && wanted->len == known->len && wanted->len <= 16 &&
        mrb_str_encoding({key}) == mrb_str_encoding(guess->key) &&
        mrb_same_bytes_p(wanted->ptr, known->ptr, wanted->len)) {
      return set_entry(hash, guess, value);
    }
  }
  return set_by_text(here, hash, key, value);
}

RB_NOINLINE bool has_slowly(Here here, Value hash, Value key) {
  return truthy(
      call_mruby(here, [&](mrb_state* mrb) { return mrb_bool_value(mrb_hash_key_p(mrb, {hash}, {key})); }));
}

}  // namespace

void array_put_slowly(Here here, Value array, Int index, Value value) {
  if (index == array_length(array)) return array_push<Barrier::kOften>(here, array, value);
  call_mruby(here, [&](mrb_state* mrb) { mrb_ary_set(mrb, {array}, index, {value}); });
}

void array_push_slowly(Here here, Value array, Value value) {
  call_mruby(here, [&](mrb_state* mrb) { mrb_ary_push(mrb, {array}, {value}); });
}

Value array_filled(Here here, Value size, Value element) {
  Value array = call_mruby(here, [&](mrb_state* mrb) { return mrb_ary_new_capa(mrb, size >> 1); });
  std::fill_n(elements(array), size >> 1, element);
  as<RArray>(array)->len = size >> 1;
  mrb_gc_barrier_all(state(), as(array));
  return array;
}

Value array_copy(Value array) {
  return without_arena([&](mrb_state* mrb) {
    return mrb_ary_new_from_values(mrb, array_length(array), values(elements(array)));
  });
}

void array_reserve_slowly(Here here, Value array, Value size) {
  call_mruby(here, [&](mrb_state* mrb) { mrb_ary_reserve(mrb, as<RArray>(array), size >> 1); });
}

Value array_pop_slowly(Here here, Value array) {
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_ary_pop(mrb, {array}); });
}

Value array_shift(Here here, Value array) {
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_ary_shift(mrb, {array}); });
}

Value array_splice_slowly(Here here, Value array, Value start, Value count, Value other) {
  call_mruby(here, [&](mrb_state* mrb) {
    return mrb_ary_splice(mrb, {array}, mrb_integer(mrb_value{start}), mrb_integer(mrb_value{count}),
                          {other});
  });
  return other;
}

Value array_rotate_slowly(Here here, Value array, Value count) {
  return call_mruby(here, [&](mrb_state* mrb) {
    return mrb_funcall_id(mrb, {array}, MRB_SYM_B(rotate), 1, mrb_value{count});
  });
}

Value new_array(Int length, const Value* first) {
  constexpr Int kFew = 4;
  if (length > kFew)
    return without_arena([&](mrb_state* mrb) { return mrb_ary_new_from_values(mrb, length, values(first)); });
  Value array = word(mrb_heap_array(state(), MRB_TT_ARRAY, state()->array_class, kFew, length));
  for (Int i = 0; i < length; i++) elements(array)[i] = opaque(first[i]);
  return array;
}

Value new_array(Values each) { return new_array(each.size(), each.begin()); }

Value array_sized(Value like) {
  Int length = array_length(like);
  if (length <= MRB_ARY_EMBED_LEN_MAX)
    return word(mrb_heap_array(state(), MRB_TT_ARRAY, state()->array_class, length, 0));
  return without_arena([&](mrb_state* mrb) { return mrb_ary_new_capa(mrb, length); });
}

void array_extend(Value array, Values more) {
  for (Value element : more) mrb_ary_push(state(), {array}, {element});
}

Value array_append(Here here, Value array_or_nil, Value splatted) {
  return call_mruby(here,
                    [&](mrb_state* mrb) { return mrb_vm_array_append(mrb, {array_or_nil}, {splatted}); });
}

Value splat(Here here, Value value) { return is_array(value) ? value : array_append(here, kNil, value); }

Value destructure(Here here, Value value) {
  if (is_array(value)) return value;
  Value converted = call_mruby(here, [&](mrb_state* mrb) { return mrb_vm_destructure(mrb, {value}); });
  return converted == kUndef ? new_small_array(value) : converted;
}

Value post_element(Value array, int index, int pre, int post) {
  return array_at(array, std::max<Int>(pre, array_length(array) - post) + index);
}

Value rest_elements(Value array, int pre, int post) {
  Int length = array_length(array) - pre - post;
  if (length <= 0) return new_array({});
  return without_arena([&](mrb_state* mrb) { return mrb_ary_subseq(mrb, {array}, pre, length); });
}

Value new_record(Int count, const Value* pairs) {
  return without_arena([&](mrb_state* mrb) { return collections::hash_of_words(mrb, count, values(pairs)); });
}

Value new_record(Values pairs) { return new_record(pairs.size() / 2, pairs.begin()); }

Value hash_extend(Here here, Value hash_or_nil, Values pairs) {
  return add_pairs(here, hash_or_nil, pairs.size() / 2, [&](Int i) { return pairs.begin() + 2 * i; });
}

Value hash_of_pairs(Here here, Value hash_or_nil, Value pairs) {
  return add_pairs(here, hash_or_nil, array_length(pairs) / 2,
                   [&](Int i) { return elements(pairs) + 2 * i; });
}

void hash_append(Here here, Value hash, Value splatted) {
  if (is_kind<Kind::kHash>(splatted) && hash_size(splatted) == 0) return;
  call_mruby(here, [&](mrb_state* mrb) { mrb_vm_hash_append(mrb, {hash}, {splatted}); });
}

Value hash_find(Value hash, Value key) {
  collections::Entry* entry = find_quickly(hash, key).entry;
  return entry ? entry->value.w : kUndef;
}

Value hash_get(Here here, Value hash, Value key) {
  if (is_heap(key)) return get_by_object(here, hash, key);
  collections::Entry* entry = collections::find_word(as<RHash>(hash)->table, {key});
  return RB_LIKELY(entry) ? entry->value.w : get_slowly(here, hash, key, !is_flonum(key));
}

Value hash_fetch(Here here, Value hash, Value key) {
  collections::Entry* entry = find_quickly(hash, key).entry;
  return RB_LIKELY(entry) ? entry->value.w : fetch_slowly(here, hash, key, kUndef);
}

Value hash_fetch_or(Here here, Value hash, Value key, Value fallback) {
  auto [entry, settled] = find_quickly(hash, key);
  return entry ? entry->value.w : settled ? fallback : fetch_slowly(here, hash, key, fallback);
}

Value hash_set(Here here, Value hash, Value key, Value value) {
  if (is_heap(key)) return set_by_object(here, hash, key, value);
  collections::Entry* entry = collections::find_word(as<RHash>(hash)->table, {key});
  return !entry || is_frozen(hash) ? set_slowly(here, hash, key, value) : set_entry(hash, entry, value);
}

bool hash_has(Here here, Value hash, Value key) {
  auto [entry, settled] = find_quickly(hash, key);
  return entry || (!settled && has_slowly(here, hash, key));
}

Int hash_size(Value hash) { return collections::hash_size({hash}); }

Value hash_after(Here here, Value hash, Value cursor) {
  state()->frame = here.enter();
  return collections::cursor_after(state(), {hash}, {cursor}).w;
}

Value hash_key_at(Value hash, Value cursor) { return collections::entry_at({hash}, {cursor}).key.w; }
Value hash_value_at(Value hash, Value cursor) { return collections::entry_at({hash}, {cursor}).value.w; }

Value new_range(Here here, Value first, Value last, bool exclusive) {
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_range_new(mrb, {first}, {last}, exclusive); });
}

Value new_integer_range(Value first, Value last, bool exclusive) {
  return without_arena([&](mrb_state* mrb) { return mrb_range_new(mrb, {first}, {last}, exclusive); });
}

}  // namespace rb
