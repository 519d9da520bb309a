// Hashing, the table that table.h describes, and the C API of mruby/hash.h.
#include <mruby/collections/keywords.h>
#include <mruby/collections/table.h>
#include <mruby/string_bytes.h>
#include <string.h>

#include <algorithm>
#include <cmath>
#include <new>

namespace collections {
namespace {

constexpr uint32_t kMaxCapacity = 1U << 30;

// 0.0 is the one immediate key that equals another object, -0.0.
mrb_value zero() {
  mrb_value value;
  mrb_flonum_encode(0.0, &value);
  return value;
}

uint64_t spread_hash(mrb_value code) { return identical(code, hash_result(kCyclic)) ? kCyclic : mix(code.w); }

bool has_builtin(mrb_state* mrb, mrb_value object, RClass* plain, mrb_sym name) {
  return mrb_basic_ptr(object)->c == plain || mrb_vm_builtin_p(mrb, object, name);
}

}  // namespace

uint64_t hash_of(mrb_state* mrb, mrb_value object) {
  if (mrb_immediate_p(object)) return mix(object.w);
  if (mrb_string_p(object) && has_builtin(mrb, object, mrb->string_class, MRB_SYM(hash))) {
    return mrb_str_stable_hash(object);
  }
  if (mrb_basic_ptr(object)->c == mrb->array_class) return spread_hash(array_hash(mrb, object));
  if (mrb_integer_p(object)) return mix(mrb_integer(object));
  if (mrb_float_p(object)) {
    mrb_float number = mrb_float(object);
    if (number == 0) return mix(zero().w);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return mix(bits);
  }
  mrb_value hash = send(mrb, object, MRB_SYM(hash));
  if (mrb_fixnum_p(hash)) return spread_hash(hash);
  return hash_of(mrb, convert(mrb, hash, mrb->integer_class, MRB_SYM(to_int)));
}

bool eql(mrb_state* mrb, mrb_value a, mrb_value b) {
  if (identical(a, b)) return true;
  if (mrb_float_p(a)) return mrb_float_p(b) && mrb_float(a) == mrb_float(b);
  if (mrb_immediate_p(a)) return false;
  if (mrb_basic_ptr(a)->c == mrb->string_class) return mrb_string_p(b) && mrb_str_equal(mrb, a, b);
  if (mrb_basic_ptr(a)->c == mrb->array_class) return arrays_eql(mrb, a, b);
  return mrb_test(send(mrb, a, MRB_SYM_Q(eql), b));
}

namespace {

uint32_t code_of_object(mrb_state* mrb, mrb_value key) {
  bool text = mrb_string_p(key) && mrb_vm_builtin_p(mrb, key, MRB_SYM(hash));
  return text ? mrb_str_hash(mrb, key) : hash_of(mrb, key);
}

// A number on the heap may have been boxed more than once, so mrb_obj_eq says which are identical.
bool compared_as_word(RHash* hash, mrb_value key) {
  if (mrb_immediate_p(key)) return true;
  return hash->flags & MRB_HASH_IDENTITY && !mrb_integer_p(key) && !mrb_float_p(key) && !mrb_bigint_p(key);
}

uint32_t code_of_number(mrb_state* mrb, mrb_value key) {
  if (mrb_bigint_p(key))
    return mix(std::fabs(mrb_bint_as_float(mrb, key)) <= 0x1p64 ? mrb_bint_hash(mrb, key).w : key.w);
  return mrb_float_p(key) && std::isnan(mrb_float(key)) ? mix(key.w) : hash_of(mrb, key);
}

// The first entry with this hash that `matches` accepts.
template <class Matches>
inline __attribute__((always_inline)) Entry* search(Table* table, uint32_t code, const Matches& matches) {
  if (table->mask != 0) return probe(table, code, matches);
  for (uint32_t i = 0; i < table->used; i++) {
    if (table->hashes()[i] == code && matches(table->entries() + i)) return table->entries() + i;
  }
  return nullptr;
}

bool is_plain_string(mrb_state* mrb, mrb_value key) { return mrb_basic_ptr(key)->c == mrb->string_class; }

inline __attribute__((always_inline)) Entry* find_string(Table* table, mrb_value key, uint32_t code) {
  if (!table) return nullptr;
  return search(table, code,
                [&](Entry* entry) { return identical(entry->key, key) || mrb_str_same_p(key, entry->key); });
}

// `eql?` may change the Hash, in which case the search starts again.
Entry* find_object(mrb_state* mrb, RHash* hash, mrb_value key, uint32_t code) {
  for (;;) {
    Table* table = hash->table;
    if (!table) return nullptr;
    Table before = *table;
    bool changed = false;
    auto matches = [&](Entry* entry) {
      mrb_value other = entry->key;
      if (identical(other, key)) return true;
      if (mrb_undef_p(other)) return false;
      bool same = eql(mrb, key, other);
      changed = hash->table != table || memcmp(table, &before, sizeof before) != 0;
      return same || changed;
    };
    Entry* found = search(table, code, matches);
    if (!changed) return found;
  }
}

__attribute__((noinline)) Entry* find_identical_number(mrb_state* mrb, RHash* hash, mrb_value key) {
  if (!hash->table) return nullptr;
  return search(hash->table, code_of_number(mrb, key),
                [&](Entry* entry) { return mrb_obj_eq(mrb, key, entry->key); });
}

inline __attribute__((always_inline)) Entry* find_as_word(mrb_state* mrb, RHash* hash, mrb_value key) {
  Entry* entry = find_word(hash->table, key);
  if (entry || !identical(key, zero()) || hash->flags & MRB_HASH_IDENTITY) return entry;
  return find_object(mrb, hash, key, mix(key.w));
}

TupleSearch try_tuple(mrb_state* mrb, RHash* hash, mrb_value key) {
  return mrb_basic_ptr(key)->c == mrb->array_class ? find_tuple(mrb_obj_value(hash), key) : TupleSearch{};
}

__attribute__((noinline)) Entry* hash_and_find(mrb_state* mrb, RHash* hash, mrb_value key) {
  if (hash->flags & MRB_HASH_IDENTITY) return find_identical_number(mrb, hash, key);
  if (is_plain_string(mrb, key)) return find_text(mrb_obj_value(hash), key);
  if (!hash->table || hash->table->size == 0) return nullptr;
  if (TupleSearch found = try_tuple(mrb, hash, key); found.is_tuple) return found.entry;
  return find_object(mrb, hash, key, code_of_object(mrb, key));
}

inline __attribute__((always_inline)) Entry* find(mrb_state* mrb, RHash* hash, mrb_value key) {
  return compared_as_word(hash, key) ? find_as_word(mrb, hash, key) : hash_and_find(mrb, hash, key);
}

size_t row_bytes(size_t capacity) { return sizeof(Table) + capacity * (sizeof(Entry) + sizeof(uint32_t)); }
size_t index_bytes(size_t capacity) {
  return capacity > Table::kLinear ? 2 * capacity * sizeof(uint32_t) : 0;
}
char* start_of(Table* table) { return reinterpret_cast<char*>(table) - index_bytes(table->capacity); }

Table* allocate_table(mrb_state* mrb, mrb_int wanted) {
  if (wanted > kMaxCapacity) mrb_raise(mrb, E_ARGUMENT_ERROR, "hash too big");
  uint32_t capacity = Table::kLinear;
  while (capacity < wanted) capacity *= 2;
  size_t index = index_bytes(capacity);
  auto* memory = static_cast<char*>(mrb_malloc(mrb, index + row_bytes(capacity)));
  memset(memory, 0, index);
  auto* table = reinterpret_cast<Table*>(memory + index);
  *table = {0, 0, capacity, index ? 2 * capacity - 1 : 0, 0, true};
  return table;
}

void replace_table(mrb_state* mrb, RHash* hash, Table* table) {
  if (hash->table && hash->table->allocated) mrb_free(mrb, start_of(hash->table));
  hash->table = table;
  if (table) mrb_gc_needs_free(hash);
}

inline __attribute__((always_inline)) Entry* append(Table* table, Entry entry, uint32_t code) {
  uint32_t position = table->used++;
  table->size++;
  table->entries()[position] = entry;
  table->hashes()[position] = code;
  if (uint32_t mask = table->mask) {
    uint32_t i = code & mask;
    while (table->slot(i) != 0) i = (i + 1) & mask;
    table->slot(i) = (code & ~mask) | (position + 1);
  }
  return table->entries() + position;
}

// `to` is empty.
void append_all(Table* to, Table* from) {
  if (to->mask == from->mask && from->size == from->used) {
    memcpy(start_of(to), start_of(from), index_bytes(to->capacity));
    memcpy(to->entries(), from->entries(), from->size * sizeof(Entry));
    memcpy(to->hashes(), from->hashes(), from->size * sizeof(uint32_t));
    to->size = to->used = from->size;
    return;
  }
  for (uint32_t i = from->first; i < from->used; i++) {
    if (!mrb_undef_p(from->entries()[i].key)) append(to, from->entries()[i], from->hashes()[i]);
  }
}

__attribute__((noinline)) void make_room(mrb_state* mrb, RHash* hash) {
  mrb_int size = hash->table ? hash->table->size : 0;
  Table* table = allocate_table(mrb, size + size / 2 + 1);
  if (hash->table) append_all(table, hash->table);
  replace_table(mrb, hash, table);
}

__attribute__((noinline)) mrb_value frozen_copy(mrb_state* mrb, mrb_value key) {
  if (mrb_obj_class(mrb, key) != mrb->string_class) return key;
  int arena = mrb_gc_arena_save(mrb);
  key = mrb_str_dup(mrb, key);
  MRB_SET_FROZEN_FLAG(mrb_basic_ptr(key));
  mrb_gc_arena_restore(mrb, arena);
  return key;
}

__attribute__((noinline)) Entry* insert(mrb_state* mrb, RHash* hash, mrb_value key, mrb_value value,
                                        uint32_t code) {
  if (hash->aux != 0) {
    mrb_raise(mrb, E_RUNTIME_ERROR,
              hash->flags & kHashOfSet ? "can't add a new item into set during iteration"
                                       : "can't add a new key into hash during iteration");
  }
  if (!hash->table || hash->table->used == hash->table->capacity) make_room(mrb, hash);
  mrb_gc_barrier(mrb, hash, key);
  mrb_gc_barrier(mrb, hash, value);
  return append(hash->table, {key, value}, code);
}

// Frees an entry's index slot, and moves later slots of its run back so that no probe passes a gap.
void unindex(Table* table, uint32_t position) {
  uint32_t mask = table->mask;
  uint32_t gap = table->hashes()[position] & mask;
  while ((table->slot(gap) & mask) != position + 1) gap = (gap + 1) & mask;
  for (uint32_t i = (gap + 1) & mask; table->slot(i) != 0; i = (i + 1) & mask) {
    uint32_t home = table->hashes()[(table->slot(i) & mask) - 1];
    if (((i - home) & mask) < ((i - gap) & mask)) continue;
    table->slot(gap) = table->slot(i);
    gap = i;
  }
  table->slot(gap) = 0;
}

void remove(Table* table, Entry* entry) {
  if (table->mask != 0) unindex(table, entry - table->entries());
  *entry = {mrb_undef_value(), nil()};
  if (--table->size == 0) table->used = table->first = 0;
  while (table->first < table->used && mrb_undef_p(table->entries()[table->first].key)) table->first++;
}

Entry* live_entry(mrb_state* mrb, mrb_value hash, mrb_value cursor) {
  check_frozen(mrb, hash);
  Table* table = RHASH(hash)->table;
  auto position = static_cast<uint32_t>(mrb_fixnum(cursor));
  if (!table) return nullptr;
  return position < table->used && !mrb_undef_p(table->entries()[position].key) ? table->entries() + position
                                                                                : nullptr;
}

// With a table for `capacity` entries in its slot, or for 0 with none.
inline __attribute__((always_inline)) RHash* allocate_hash(mrb_state* mrb, RClass* type, uint32_t capacity) {
  size_t bytes = sizeof(RHash) + (capacity > 0 ? row_bytes(capacity) : 0);
  auto* hash = static_cast<RHash*>(mrb_heap_alloc(mrb, bytes, MRB_TT_HASH, type, 0, 0));
  hash->iv = nullptr;
  hash->ifnone = nil();
  hash->table = capacity > 0 ? new (hash + 1) Table{0, 0, capacity, 0, 0, false} : nullptr;
  mrb_gc_arena_push(mrb, hash);
  return hash;
}

__attribute__((noinline)) RHash* new_large_hash(mrb_state* mrb, RClass* type, mrb_int wanted) {
  if (wanted <= Table::kLinear) return allocate_hash(mrb, type, wanted);
  RHash* hash = allocate_hash(mrb, type, 0);
  replace_table(mrb, hash, allocate_table(mrb, wanted));
  return hash;
}

mrb_value new_hash(mrb_state* mrb, RClass* type, mrb_int wanted) {
  constexpr uint32_t kLeast = 4;
  return mrb_obj_value(wanted <= kLeast ? allocate_hash(mrb, type, kLeast)
                                        : new_large_hash(mrb, type, wanted));
}

__attribute__((noinline)) mrb_value get_object(mrb_state* mrb, mrb_value hash, mrb_value key) {
  Entry* entry = find(mrb, RHASH(hash), key);
  return entry ? entry->value : missing(mrb, hash, key);
}

__attribute__((noinline)) void set_slowly(mrb_state* mrb, mrb_value hash, mrb_value key, mrb_value value) {
  check_frozen(mrb, hash);
  bool added;
  find_or_add(mrb, hash, key, value, &added)->value = value;
  mrb_gc_barrier(mrb, RHASH(hash), value);
}

// Merges as far as the keys are Symbols and there is room, and says whether that was all.
bool merge_symbols(mrb_state* mrb, RHash* to, Table* from) {
  Table* table = to->table;
  if (!table || !from || to->aux != 0) return false;
  mrb_gc_barrier_all(mrb, to);
  bool distinct = table->size == 0;
  for (uint32_t i = from->first; i < from->used; i++) {
    Entry entry = from->entries()[i];
    if (!mrb_symbol_p(entry.key)) return false;
    if (Entry* old = distinct ? nullptr : find_word(table, entry.key)) {
      old->value = entry.value;
    } else if (table->used < table->capacity) {
      append(table, entry, from->hashes()[i]);
    } else {
      return false;
    }
  }
  return true;
}

template <mrb_value Entry::*part>
mrb_value column(mrb_state* mrb, mrb_value hash) {
  mrb_value array = mrb_ary_new_capa(mrb, hash_size(hash));
  mrb_value* out = elements(array);
  Table* table = RHASH(hash)->table;
  for (uint32_t i = table ? table->first : 0; table && i < table->used; i++) {
    if (!mrb_undef_p(table->entries()[i].key)) *out++ = table->entries()[i].*part;
  }
  ARY_SET_LEN(RARRAY(array), out - elements(array));
  return array;
}

}  // namespace

void refuse_if_held(mrb_state* mrb, mrb_value hash, const char* complaint) {
  if (RHASH(hash)->aux != 0) mrb_raisef(mrb, E_RUNTIME_ERROR, "%s during iteration", complaint);
}

void while_held(mrb_state* mrb, mrb_value hash, Function<void()> body) {
  RHASH(hash)->aux++;
  ensure(mrb, body, [&] { RHASH(hash)->aux--; });
}

Entry* find_or_add(mrb_state* mrb, mrb_value self, mrb_value key, mrb_value value, bool* added) {
  RHash* hash = RHASH(self);
  uint32_t code;
  Entry* entry;
  if (compared_as_word(hash, key)) {
    code = mix(key.w);
    entry = find_as_word(mrb, hash, key);
  } else if (by_identity(self)) {
    code = code_of_number(mrb, key);
    entry = find_identical_number(mrb, hash, key);
  } else if (is_plain_string(mrb, key)) {
    code = mrb_str_hash(mrb, key);
    entry = find_string(hash->table, key, code);
  } else if (TupleSearch found = try_tuple(mrb, hash, key); found.is_tuple) {
    code = found.code;
    entry = found.entry;
  } else {
    code = code_of_object(mrb, key);
    entry = find_object(mrb, hash, key, code);
  }
  *added = !entry;
  if (entry) return entry;
  if (mrb_string_p(key) && !mrb_frozen_p(mrb_basic_ptr(key)) && !by_identity(self))
    key = frozen_copy(mrb, key);
  return insert(mrb, hash, key, value, code);
}

bool add_key(mrb_state* mrb, mrb_value hash, mrb_value key) {
  bool added;
  find_or_add(mrb, hash, key, mrb_true_value(), &added);
  return added;
}

Optional remove_key(mrb_state* mrb, mrb_value hash, mrb_value key) {
  check_frozen(mrb, hash);
  Entry* entry = find(mrb, RHASH(hash), key);
  if (!entry) return {};
  mrb_value value = entry->value;
  remove(RHASH(hash)->table, entry);
  return {value};
}

void remove_at(mrb_state* mrb, mrb_value hash, mrb_value cursor) {
  if (Entry* entry = live_entry(mrb, hash, cursor)) remove(RHASH(hash)->table, entry);
}

void set_value_at(mrb_state* mrb, mrb_value hash, mrb_value cursor, mrb_value value) {
  if (Entry* entry = live_entry(mrb, hash, cursor)) entry->value = value;
  mrb_gc_barrier(mrb, RHASH(hash), value);
}

void copy_entries(mrb_state* mrb, mrb_value to, mrb_value from) {
  if (identical(to, from)) return;
  refuse_if_held(mrb, to, "can't replace hash");
  RHash* hash = RHASH(to);
  mrb_hash_clear(mrb, to);
  hash->flags = (hash->flags & ~MRB_HASH_IDENTITY) | (RHASH(from)->flags & MRB_HASH_IDENTITY);
  if (hash_size(from) == 0) return;
  if (!hash->table || hash->table->capacity < hash_size(from)) {
    replace_table(mrb, hash, allocate_table(mrb, hash_size(from)));
  }
  append_all(hash->table, RHASH(from)->table);
  mrb_gc_barrier_all(mrb, hash);
}

mrb_value empty_like(mrb_state* mrb, mrb_value hash) {
  mrb_value result = mrb_hash_new(mrb);
  RHASH(result)->flags |= RHASH(hash)->flags & MRB_HASH_IDENTITY;
  return result;
}

mrb_value entries_of(mrb_state* mrb, mrb_value hash) {
  mrb_value result = new_hash(mrb, mrb->hash_class, hash_size(hash));
  copy_entries(mrb, result, hash);
  return result;
}

mrb_value shrink(mrb_state* mrb, mrb_value hash) {
  Table* table = RHASH(hash)->table;
  if (table && table->mask != 0 && table->size < table->capacity / 4 && RHASH(hash)->aux == 0)
    make_room(mrb, RHASH(hash));
  return hash;
}

void rehash(mrb_state* mrb, mrb_value hash, bool identity) {
  check_frozen(mrb, hash);
  mrb_value fresh = new_hash(mrb, mrb->hash_class, hash_size(hash));
  if (identity) RHASH(fresh)->flags |= MRB_HASH_IDENTITY;
  mrb_hash_merge(mrb, fresh, hash);
  copy_entries(mrb, hash, fresh);
}

mrb_value hash_of_words(mrb_state* mrb, mrb_int count, const mrb_value* pairs) {
  mrb_value hash = new_hash(mrb, mrb->hash_class, count);
  for (; count > 0; count--, pairs += 2) append(RHASH(hash)->table, {pairs[0], pairs[1]}, mix(pairs[0].w));
  mrb_gc_barrier_all(mrb, RHASH(hash));
  return hash;
}

__attribute__((noinline)) mrb_value missing(mrb_state* mrb, mrb_value hash, mrb_value key) {
  if (Entry* entry = identical(key, zero()) ? find_as_word(mrb, RHASH(hash), key) : nullptr)
    return entry->value;
  if (has_builtin(mrb, hash, mrb->hash_class, MRB_SYM(default))) return default_for(mrb, hash, key);
  return send(mrb, hash, MRB_SYM(default), key);
}

__attribute__((flatten)) Entry* find_text(mrb_value hash, mrb_value key) {
  return find_string(RHASH(hash)->table, key,
                     mrb_hash_bytes(RSTRING_PTR(key), RSTRING_LEN(key), mrb_hash_secret));
}

TupleSearch find_tuple(mrb_value hash, mrb_value key) {
  const mrb_value* words = elements(key);
  mrb_int count = length(key);
  uint64_t combined = count;  // as array_hash has it
  for (mrb_int i = 0; i < count; i++) {
    if (!mrb_fixnum_p(words[i]) && (!mrb_immediate_p(words[i]) || mrb_float_p(words[i]))) return {};
    combined = combine(combined, mix(words[i].w));
  }
  auto code = static_cast<uint32_t>(spread_hash(hash_result(combined)));
  auto matches = [&](Entry* entry) {
    if (!mrb_array_p(entry->key) || length(entry->key) != count) return false;
    mrb_int i = 0;
    while (i < count && identical(elements(entry->key)[i], words[i])) i++;
    return i == count;
  };
  Table* table = RHASH(hash)->table;
  return {table ? search(table, code, matches) : nullptr, code, true};
}

Entry* find_or_add_text(mrb_state* mrb, mrb_value hash, mrb_value key) {
  uint32_t code = mrb_hash_bytes(RSTRING_PTR(key), RSTRING_LEN(key), mrb_hash_secret);
  if (Entry* entry = find_string(RHASH(hash)->table, key, code)) return entry;
  return insert(mrb, RHASH(hash), mrb_frozen_p(RSTRING(key)) ? key : frozen_copy(mrb, key), nil(), code);
}

mrb_value default_for(mrb_state* mrb, mrb_value hash, mrb_value key) {
  mrb_value fallback = RHASH(hash)->ifnone;
  return MRB_RHASH_PROCDEFAULT_P(hash) ? yield(mrb, {fallback}, hash, key) : fallback;
}

mrb_value iterate_hash(mrb_state* mrb, mrb_value hash, Visitor visit) {
  each_entry(mrb, hash, [&](mrb_value key, mrb_value value) { return emit(visit, pair(mrb, key, value)); });
  return hash;
}

}  // namespace collections

using namespace collections;

MRB_API mrb_value mrb_hash_new(mrb_state* mrb) { return new_hash(mrb, mrb->hash_class, 0); }
MRB_API mrb_value mrb_hash_new_capa(mrb_state* mrb, mrb_int capa) {
  return new_hash(mrb, mrb->hash_class, capa);
}
MRB_API mrb_int mrb_hash_size(mrb_state* mrb, mrb_value hash) { return hash_size(hash); }
MRB_API mrb_bool mrb_hash_empty_p(mrb_state* mrb, mrb_value hash) { return hash_size(hash) == 0; }
MRB_API mrb_value mrb_hash_keys(mrb_state* mrb, mrb_value hash) { return column<&Entry::key>(mrb, hash); }
MRB_API mrb_value mrb_hash_values(mrb_state* mrb, mrb_value hash) { return column<&Entry::value>(mrb, hash); }

MRB_API mrb_value mrb_hash_get(mrb_state* mrb, mrb_value hash, mrb_value key) {
  if (!mrb_immediate_p(key)) return get_object(mrb, hash, key);
  Entry* entry = find_word(RHASH(hash)->table, key);
  return entry ? entry->value : missing(mrb, hash, key);
}

MRB_API mrb_value mrb_hash_fetch(mrb_state* mrb, mrb_value hash, mrb_value key, mrb_value fallback) {
  Entry* entry = find(mrb, RHASH(hash), key);
  return entry ? entry->value : fallback;
}

MRB_API mrb_bool mrb_hash_key_p(mrb_state* mrb, mrb_value hash, mrb_value key) {
  return find(mrb, RHASH(hash), key) != nullptr;
}

MRB_API void mrb_hash_set(mrb_state* mrb, mrb_value self, mrb_value key, mrb_value value) {
  RHash* hash = RHASH(self);
  if (!mrb_immediate_p(key) || mrb_frozen_p(hash)) return set_slowly(mrb, self, key, value);
  if (Entry* entry = find_word(hash->table, key)) {
    entry->value = value;
    mrb_gc_barrier(mrb, hash, value);
  } else if (identical(key, zero())) {
    set_slowly(mrb, self, key, value);
  } else {
    insert(mrb, hash, key, value, mix(key.w));
  }
}

MRB_API mrb_value mrb_hash_delete_key(mrb_state* mrb, mrb_value hash, mrb_value key) {
  return remove_key(mrb, hash, key).or_nil();
}

MRB_API mrb_value mrb_hash_clear(mrb_state* mrb, mrb_value hash) {
  check_frozen(mrb, hash);
  Table* table = RHASH(hash)->table;
  if (!table || table->size == 0) return hash;
  if (table->mask != 0) {
    replace_table(mrb, RHASH(hash), nullptr);
  } else {
    table->size = table->used = table->first = 0;
  }
  return hash;
}

MRB_API mrb_value mrb_hash_dup(mrb_state* mrb, mrb_value hash) {
  mrb_value copy = new_hash(mrb, mrb_obj_class(mrb, hash), hash_size(hash));
  copy_entries(mrb, copy, hash);
  return copy;
}

MRB_API void mrb_hash_merge(mrb_state* mrb, mrb_value to, mrb_value from) {
  check_frozen(mrb, to);
  from = to_hash(mrb, from);
  if (!merge_symbols(mrb, RHASH(to), RHASH(from)->table))
    scan_entries(mrb, from, [&](mrb_value key, mrb_value value) { mrb_hash_set(mrb, to, key, value); });
}

mrb_value mrb_hash_claim_keywords(mrb_state* mrb, mrb_value hash, const mrb_sym* names, int count,
                                  mrb_value* values) {
  mrb_value others = nil();
  for (uint32_t at = 0; RHASH(hash)->table && at < RHASH(hash)->table->used; at++) {
    Entry entry = RHASH(hash)->table->entries()[at];
    int i = 0;
    while (i < count && !identical(entry.key, mrb_symbol_value(names[i]))) i++;
    if (i < count) {
      values[i] = entry.value;
    } else if (!mrb_undef_p(entry.key)) {
      if (mrb_nil_p(others)) {
        others = new_hash(mrb, mrb->hash_class, RHASH(hash)->table->used - at);
        RHASH(others)->flags |= RHASH(hash)->flags & MRB_HASH_IDENTITY;
        mrb_gc_barrier_all(mrb, RHASH(others));
      }
      append(RHASH(others)->table, entry, RHASH(hash)->table->hashes()[at]);
    }
  }
  return others;
}

MRB_API void mrb_hash_foreach(mrb_state* mrb, RHash* hash, mrb_hash_foreach_func* visit, void* data) {
  for (uint32_t i = 0; hash->table && i < hash->table->used; i++) {
    Entry entry = hash->table->entries()[i];
    if (!mrb_undef_p(entry.key) && visit(mrb, entry.key, entry.value, data) != 0) return;
  }
}

void mrb_gc_mark_hash(mrb_state* mrb, RHash* hash) {
  mrb_gc_mark_value(mrb, hash->ifnone);
  Table* table = hash->table;
  if (!table) return;
  for (Entry* entry = table->entries() + table->first; entry != table->entries() + table->used; entry++) {
    mrb_gc_mark_value(mrb, entry->key);
    if (!mrb_immediate_p(entry->value)) mrb_gc_mark_slot(mrb, &entry->value);
  }
}

mrb_words mrb_hash_few_entries(RHash* hash, mrb_bool pinning) {
  Table* table = hash->table;
  if (!table || table->allocated || hash->iv || !mrb_immediate_p(hash->ifnone)) return {};
  Entry *first = table->entries() + table->first, *end = table->entries() + table->used;
  if (pinning && !std::all_of(first, end, [](const Entry& entry) { return mrb_immediate_p(entry.key); }))
    return {};
  return {&first->key, static_cast<size_t>(2 * (end - first))};
}

void mrb_gc_free_hash(mrb_state* mrb, RHash* hash) { replace_table(mrb, hash, nullptr); }

size_t mrb_hash_memsize(mrb_value hash) {
  Table* table = RHASH(hash)->table;
  return table && table->allocated ? index_bytes(table->capacity) + row_bytes(table->capacity) : 0;
}
