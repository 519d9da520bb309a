// The insertion-ordered table inside a Hash.
//
// Entries lie in a row in the order they were added; a deleted one keeps its place, with an undef key, until
// the row is full and is rebuilt. Up to kLinear entries are searched one by one, usually inside the Hash's
// own slot. Beyond that an open-addressed index, at most half full, lies just before the header.
//
// A Hash's `aux` counts the iterations that hold it. While there are any, entries keep their places.
#ifndef MRUBY_COLLECTIONS_TABLE_H
#define MRUBY_COLLECTIONS_TABLE_H

#include <mruby/collections/support.h>

struct mrb_hash_table {
  static constexpr uint32_t kLinear = 8;

  struct Entry {
    mrb_value key;
    mrb_value value;
  };

  uint32_t size;
  uint32_t used;  // entries, deleted ones included
  uint32_t capacity;
  uint32_t mask;   // index slots less one, or 0 without an index
  uint32_t first;  // every entry before this one is deleted
  uint32_t allocated;

  Entry* entries() { return reinterpret_cast<Entry*>(this + 1); }
  uint32_t* hashes() { return reinterpret_cast<uint32_t*>(entries() + capacity); }
  // 0 if free; else an entry's position plus one, under those bits of its hash that are above the mask.
  uint32_t& slot(uint32_t i) { return reinterpret_cast<uint32_t*>(this)[~static_cast<intptr_t>(i)]; }
};

namespace collections {

using Table = mrb_hash_table;
using Entry = Table::Entry;

inline mrb_int hash_size(mrb_value hash) { return RHASH(hash)->table ? RHASH(hash)->table->size : 0; }
inline bool by_identity(mrb_value hash) { return RHASH(hash)->flags & MRB_HASH_IDENTITY; }
inline Optional lookup(mrb_state* mrb, mrb_value hash, mrb_value key) {
  return {mrb_hash_fetch(mrb, hash, key, mrb_undef_value())};
}

// The first entry, of those that may have this hash, that `matches` accepts.
template <class Matches>
inline __attribute__((always_inline)) Entry* probe(Table* table, uint32_t code, const Matches& matches) {
  uint32_t mask = table->mask;
  for (uint32_t i = code & mask;; i = (i + 1) & mask) {
    uint32_t slot = table->slot(i);
    if (slot == 0) return nullptr;
    uint32_t number = slot ^ (code & ~mask);
    if (number <= mask && matches(table->entries() + number - 1)) return table->entries() + number - 1;
  }
}

// The entry whose key is that very word.
inline __attribute__((always_inline)) Entry* find_word(Table* table, mrb_value key) {
  if (!table) return nullptr;
  if (table->mask != 0)
    return probe(table, mix(key.w), [&](Entry* entry) { return identical(entry->key, key); });
  for (Entry* entry = table->entries(); entry != table->entries() + table->used; entry++) {
    if (identical(entry->key, key)) return entry;
  }
  return nullptr;
}

// The entry for a plain String, in a Hash that does not compare by identity.
Entry* find_text(mrb_value hash, mrb_value key);
// The same, but a missing key is added with nil. The Hash is not frozen.
Entry* find_or_add_text(mrb_state* mrb, mrb_value hash, mrb_value key);

// A tuple is a plain Array of fixnums, Symbols, nil, true and false, which is `eql?` only to the same words.
struct TupleSearch {
  Entry* entry;
  uint32_t code;
  bool is_tuple;
};
// Takes a plain Array, and a Hash that does not compare by identity.
TupleSearch find_tuple(mrb_value hash, mrb_value key);

// In a Hash's flags: its keys are a Set's elements.
constexpr uint16_t kHashOfSet = 8;
// The slot in which a Set has that Hash, or nil at first.
constexpr int kSetTable = 0;

void refuse_if_held(mrb_state* mrb, mrb_value hash, const char* complaint);
// Runs `body`, during which the Hash refuses new keys.
void while_held(mrb_state* mrb, mrb_value hash, Function<void()> body);

// A cursor is an entry's position, as an Integer.
// The cursor of the entry after `cursor`'s, or of the first for nil. Nil at the end.
inline mrb_value cursor_after(mrb_state* mrb, mrb_value hash, mrb_value cursor) {
  Table* table = RHASH(hash)->table;
  if (!table) return nil();
  uint32_t position = mrb_nil_p(cursor) ? table->first : static_cast<uint32_t>(mrb_fixnum(cursor)) + 1;
  for (; position < table->used; position++) {
    if (!mrb_undef_p(table->entries()[position].key)) return fixnum(position);
  }
  return nil();
}

// Nil and nil if the entry is gone.
inline Entry entry_at(mrb_value hash, mrb_value cursor) {
  Table* table = RHASH(hash)->table;
  auto position = static_cast<uint32_t>(mrb_fixnum(cursor));
  if (!table || position >= table->used || mrb_undef_p(table->entries()[position].key)) return {nil(), nil()};
  return table->entries()[position];
}

// Calls `body(key, value)` for each entry, until it returns false if it returns anything.
template <class Body>
bool scan_entries(mrb_state* mrb, mrb_value hash, const Body& body) {
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_value at = cursor_after(mrb, hash, nil()); !mrb_nil_p(at); at = cursor_after(mrb, hash, at)) {
    Entry entry = entry_at(hash, at);
    if constexpr (std::is_void_v<decltype(body(entry.key, entry.value))>) {
      body(entry.key, entry.value);
    } else if (!body(entry.key, entry.value)) {
      return false;
    }
    mrb_gc_arena_restore(mrb, arena);
  }
  return true;
}

// The same, for a body that calls a block, which may not add keys.
template <class Body>
bool each_entry(mrb_state* mrb, mrb_value hash, const Body& body) {
  bool finished;
  while_held(mrb, hash, [&] { finished = scan_entries(mrb, hash, body); });
  return finished;
}

// The entry for `key`, which is added with `value` if there is none. Valid until Ruby code next runs.
Entry* find_or_add(mrb_state* mrb, mrb_value hash, mrb_value key, mrb_value value, bool* added);
Optional remove_key(mrb_state* mrb, mrb_value hash, mrb_value key);
// These two leave alone an entry that is gone.
void remove_at(mrb_state* mrb, mrb_value hash, mrb_value cursor);
void set_value_at(mrb_state* mrb, mrb_value hash, mrb_value cursor, mrb_value value);
// Gives `to` the entries of `from`, and its way of comparing keys.
void copy_entries(mrb_state* mrb, mrb_value to, mrb_value from);
// A Hash of `count` pairs, whose keys are different immediate values.
mrb_value hash_of_words(mrb_state* mrb, mrb_int count, const mrb_value* pairs);
// A plain Hash that compares keys as `hash` does: empty, or with its entries.
mrb_value empty_like(mrb_state* mrb, mrb_value hash);
mrb_value entries_of(mrb_state* mrb, mrb_value hash);
// Frees the room that deleted entries took, if that is most of it.
mrb_value shrink(mrb_state* mrb, mrb_value hash);
void rehash(mrb_state* mrb, mrb_value hash, bool identity);
// What `[]` gives for a key that has no entry by the same word or text.
mrb_value missing(mrb_state* mrb, mrb_value hash, mrb_value key);
mrb_value default_for(mrb_state* mrb, mrb_value hash, mrb_value key);
// Whether a Symbol can be written as `name:` without quotes.
bool is_plain_name(mrb_state* mrb, mrb_sym name, bool allow_suffix);
void append_pairs(mrb_state* mrb, mrb_value text, mrb_value hash);

}  // namespace collections

#endif
