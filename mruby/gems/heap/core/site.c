// Sizing new Arrays and Strings by how long the earlier ones from the same place became.
#include <string.h>

#include "collector.h"

#include <mruby/string.h>

enum {
  // An estimate is a length in these fractions, and falls by this fraction of its excess at a time.
  ESTIMATE_SCALE = 32,
  STRING_HEADER_BYTES = offsetof(struct RString, as),
};

// Rises quickly, since a buffer costs more than unused room, but not far for one long object.
MRB_HEAP_INLINE size_t revise(mrb_alloc_site *site, size_t reached, size_t max) {
  size_t expected = site->estimate / ESTIMATE_SCALE, ceiling = 2 * expected + 8;
  if (reached > max) reached = 0;  // No slot would have held it.
  if (reached > expected) {
    site->estimate = (reached < ceiling ? reached : ceiling) * ESTIMATE_SCALE + ESTIMATE_SCALE - 1;
  } else {
    site->estimate -= expected - reached;
  }
  return site->estimate / ESTIMATE_SCALE;
}

// The last object is sure to be where it was only until the next collection.
MRB_HEAP_INLINE mrb_bool last_is_valid(const mrb_state *mrb, const mrb_alloc_site *site) {
  return site->epoch == mrb->gc.epoch;
}

MRB_HEAP_INLINE void *record(const mrb_state *mrb, mrb_alloc_site *site, void *object) {
  site->last = object;
  site->epoch = mrb->gc.epoch;
  return object;
}

MRB_API struct RArray *mrb_heap_array_at(mrb_state *mrb, mrb_alloc_site *site) {
  size_t capa = last_is_valid(mrb, site)
                    ? revise(site, ((const struct RArray *)site->last)->len, MRB_ARY_EMBED_LEN_MAX)
                    : site->estimate / ESTIMATE_SCALE;
  return record(mrb, site, mrb_heap_array(mrb, MRB_TT_ARRAY, mrb->array_class, capa, 0));
}

MRB_API struct RString *mrb_heap_string_at(mrb_state *mrb, mrb_alloc_site *site, const char *text,
                                           mrb_int len) {
  size_t capa = last_is_valid(mrb, site) ? revise(site, ((const struct RString *)site->last)->len,
                                                  MRB_SLOT_EMBED_MAX - STRING_HEADER_BYTES - 1)
                                         : site->estimate / ESTIMATE_SCALE;
  struct RString *s;
  if (capa <= (size_t)len) {  // It is not expected to grow, so it borrows the text.
    s = mrb_heap_alloc(mrb, sizeof *s, MRB_TT_STRING, mrb->string_class, MRB_STR_NOFREE, 0);
    s->ptr = (char *)text;
  } else {
    size_t bytes = STRING_HEADER_BYTES + capa + 1;
    s = mrb_heap_alloc(mrb, bytes, MRB_TT_STRING, mrb->string_class, MRB_STR_EMBED,
                       mrb_slot_round(bytes) - STRING_HEADER_BYTES);
    s->ptr = memcpy(RSTR_EMBED_PTR(s), text, len + 1);
  }
  s->len = len;
  return record(mrb, site, s);
}
