// Tables keyed by Symbol. One block holds the values, the keys, and, for all but the smallest
// tables, an open-addressed index of twice their capacity.
#include <string.h>

#include "collector.h"

enum { MIN_CAPACITY = 4, UNINDEXED_MAX_CAPACITY = 8 };

static size_t block_bytes(size_t capacity) {
  size_t index_bytes = capacity > UNINDEXED_MAX_CAPACITY ? 2 * capacity * sizeof(uint32_t) : 0;
  return capacity * (sizeof(mrb_value) + sizeof(mrb_sym)) + index_bytes;
}

// The place in the index that holds the key's position plus one, or else 0.
static inline uint32_t *probe(const iv_tbl *table, mrb_sym key) {
  uint32_t *index = table->keys + table->capacity, mask = 2 * table->capacity - 1;
  uint32_t i = key * UINT64_C(0x9e3779b97f4a7c15) >> 32 & mask;
  while (index[i] && table->keys[index[i] - 1] != key) i = (i + 1) & mask;
  return &index[i];
}

MRB_API iv_tbl *mrb_iv_table_new(mrb_state *mrb) { return mrb_calloc(mrb, 1, sizeof(iv_tbl)); }

MRB_API void mrb_iv_table_free(mrb_state *mrb, iv_tbl *table) {
  if (!table) return;
  mrb_free(mrb, table->values);
  mrb_free(mrb, table);
}

size_t mrb_iv_table_bytes(const iv_tbl *table) {
  return table ? sizeof *table + block_bytes(table->capacity) : 0;
}

MRB_API mrb_value *mrb_iv_table_find(const iv_tbl *table, mrb_sym key) {
  if (!table) return NULL;
  if (table->capacity > UNINDEXED_MAX_CAPACITY) {
    uint32_t position = *probe(table, key);
    return position ? &table->values[position - 1] : NULL;
  }
  for (uint32_t i = 0; i < table->used; i++) {
    if (table->keys[i] == key) return &table->values[i];
  }
  return NULL;
}

static void append(iv_tbl *table, mrb_sym key, mrb_value value) {
  if (table->capacity > UNINDEXED_MAX_CAPACITY) *probe(table, key) = table->used + 1;
  table->keys[table->used] = key;
  table->values[table->used++] = value;
}

static void rebuild(mrb_state *mrb, iv_tbl *table) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < table->used; i++) count += table->keys[i] != 0;
  iv_tbl rebuilt = {.capacity = MIN_CAPACITY};
  while (rebuilt.capacity < count * 2) rebuilt.capacity *= 2;
  rebuilt.values = mrb_calloc(mrb, 1, block_bytes(rebuilt.capacity));
  rebuilt.keys = (mrb_sym *)(rebuilt.values + rebuilt.capacity);
  for (uint32_t i = 0; i < table->used; i++) {
    if (table->keys[i]) append(&rebuilt, table->keys[i], table->values[i]);
  }
  mrb_free(mrb, table->values);
  *table = rebuilt;
}

MRB_API void mrb_iv_table_put(mrb_state *mrb, iv_tbl *table, mrb_sym key, mrb_value value) {
  mrb_value *found = mrb_iv_table_find(table, key);
  if (found) {
    *found = value;
    return;
  }
  if (table->used == table->capacity) rebuild(mrb, table);
  append(table, key, value);
}

MRB_API mrb_value mrb_iv_table_remove(iv_tbl *table, mrb_sym key) {
  mrb_value *found = mrb_iv_table_find(table, key);
  if (!found) return mrb_undef_value();
  mrb_value value = *found;
  *found = mrb_nil_value();
  table->keys[found - table->values] = 0;
  return value;
}

MRB_API void mrb_iv_table_each(mrb_state *mrb, const iv_tbl *table, mrb_iv_foreach_func *visit, void *data) {
  for (uint32_t i = 0; table && i < table->used; i++) {
    if (table->keys[i] && visit(mrb, table->keys[i], table->values[i], data)) return;
  }
}
