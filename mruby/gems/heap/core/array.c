// The storage of Arrays: in the slot, in a buffer with room at both ends, or in a shared buffer.
#include <string.h>

#include "collector.h"

#include <mruby/presym.h>

enum {
  DEFAULT_CAPACITY = 4,
  MIN_BUFFER_CAPACITY = 16,
  DOUBLING_MAX_LENGTH = 1 << 17,
  KEPT_MAX_CAPACITY = 1 << 17,  // an emptied Array keeps a buffer up to this size for its next use
  // A small part of an Array is copied up to this length, as sharing costs a copy of the whole
  // at its next change.
  SLICE_COPY_MAX_LENGTH = 1024,
};

static void copy_values(mrb_value *to, const mrb_value *from, mrb_int count) {
  if (count > 0) memmove(to, from, count * sizeof *to);
}

static void fill_nil(mrb_value *to, mrb_int count) {
  if (count > 0) memset(to, 0, count * sizeof *to);
}

static mrb_int checked_sum(mrb_state *mrb, mrb_int a, mrb_int b) {
  if (a < 0 || a > ARY_MAX_SIZE - b) mrb_raise(mrb, E_ARGUMENT_ERROR, "array size too big");
  return a + b;
}

static mrb_int slot_capacity(const struct RArray *a) {
  return (mrb_slot_size(a) - offsetof(struct RArray, as)) / sizeof(mrb_value);
}

static mrb_bool owns_buffer_p(const struct RArray *a) { return !ARY_EMBED_P(a) && !ARY_SHARED_P(a); }

static mrb_int front_room(const struct RArray *a) { return owns_buffer_p(a) ? a->ptr - a->as.heap.base : 0; }

MRB_API mrb_int mrb_ary_capa(const struct RArray *a) {
  return ARY_EMBED_P(a) ? slot_capacity(a) : ARY_SHARED_P(a) ? a->len : a->as.heap.capa;
}

size_t mrb_ary_buffer_bytes(const struct RArray *a) {
  if (ARY_EMBED_P(a)) return 0;
  if (ARY_SHARED_P(a)) return a->as.shared->len * sizeof(mrb_value) / a->as.shared->refcnt;
  return (front_room(a) + a->as.heap.capa) * sizeof(mrb_value);
}

static void set_writable(struct RArray *a, mrb_int capa) { a->aux = capa < UINT32_MAX ? capa : UINT32_MAX; }

static void use_buffer(struct RArray *a, mrb_value *base, mrb_int front, mrb_int capa) {
  a->ptr = base + front;
  a->as.heap.base = base;
  a->as.heap.capa = capa;
  set_writable(a, capa);
}

static void slide_start(struct RArray *a, mrb_int by) {
  use_buffer(a, a->as.heap.base, front_room(a) + by, a->as.heap.capa - by);
}

void mrb_ary_free_buffer(mrb_state *mrb, struct RArray *a) {
  if (owns_buffer_p(a)) {
    mrb_free(mrb, a->as.heap.base);
  } else if (ARY_SHARED_P(a) && --a->as.shared->refcnt == 0) {
    mrb_free(mrb, a->as.shared->ptr);
    mrb_free(mrb, a->as.shared);
  }
  ARY_UNSET_SHARED_FLAG(a);
}

static void make_empty(mrb_state *mrb, struct RArray *a) {
  mrb_ary_free_buffer(mrb, a);
  a->len = 0;
  a->ptr = ARY_EMBED_PTR(a);
  a->aux = slot_capacity(a);
}

void mrb_ary_embed(mrb_state *mrb, struct RArray *a, mrb_bool owned) {
  mrb_value *buffer = a->as.heap.base;
  copy_values(ARY_EMBED_PTR(a), a->ptr, a->len);
  a->ptr = ARY_EMBED_PTR(a);
  a->aux = slot_capacity(a);
  if (owned) mrb_free(mrb, buffer);
}

// Gives the elements a buffer of their own, with room for `front` before them and `capa` from them on.
static void rebuffer(mrb_state *mrb, struct RArray *a, mrb_int front, mrb_int capa) {
  size_t bytes = ((size_t)front + capa) * sizeof(mrb_value);
  mrb_value *base;
  if (front == 0 && owns_buffer_p(a) && front_room(a) == 0) {
    base = mrb_realloc(mrb, a->as.heap.base, bytes);
  } else {
    base = mrb_malloc(mrb, bytes);
    copy_values(base + front, a->ptr, a->len);
    mrb_ary_free_buffer(mrb, a);
    mrb_gc_needs_free(a);
  }
  use_buffer(a, base, front, capa);
}

static void unshare(mrb_state *mrb, struct RArray *a, mrb_int capa) {
  mrb_shared_array *shared = a->as.shared;
  if (shared->refcnt > 1 || a->len < shared->len / 4) {
    if (capa < a->len) capa = a->len;
    rebuffer(mrb, a, 0, capa > 0 ? capa : 1);
    return;
  }
  ARY_UNSET_SHARED_FLAG(a);
  mrb_int front = a->ptr - shared->ptr;
  use_buffer(a, shared->ptr, front, shared->len - front);
  mrb_free(mrb, shared);
}

static void grow(mrb_state *mrb, struct RArray *a, mrb_int needed) {
  mrb_int front = front_room(a);
  if (front > a->len / 2 && front + a->as.heap.capa >= needed) {  // Earlier shifts pay for this copy.
    copy_values(a->as.heap.base, a->ptr, a->len);
    slide_start(a, -front);
    return;
  }
  mrb_int capa = a->len + (a->len < DOUBLING_MAX_LENGTH ? a->len : a->len / 2);
  if (capa < MIN_BUFFER_CAPACITY) capa = MIN_BUFFER_CAPACITY;
  rebuffer(mrb, a, 0, capa > needed ? capa : checked_sum(mrb, needed, 0));
}

__attribute__((noinline)) static void make_writable(mrb_state *mrb, struct RArray *a, mrb_int capa) {
  mrb_check_frozen(mrb, a);
  if (ARY_SHARED_P(a)) unshare(mrb, a, checked_sum(mrb, capa, 0));
  if (mrb_ary_capa(a) < capa) grow(mrb, a, capa);
  set_writable(a, mrb_ary_capa(a));
}

static inline void reserve(mrb_state *mrb, struct RArray *a, mrb_int capa) {
  if (UNLIKELY(a->aux == 0 || capa > a->aux)) make_writable(mrb, a, capa);
}

static inline void check_frozen(mrb_state *mrb, struct RArray *a) {
  if (UNLIKELY(mrb_frozen_p(a))) mrb_check_frozen(mrb, a);
}

MRB_API void mrb_ary_reserve(mrb_state *mrb, struct RArray *a, mrb_int capa) { reserve(mrb, a, capa); }

MRB_API void mrb_ary_modify(mrb_state *mrb, struct RArray *a) {
  reserve(mrb, a, 0);
  mrb_gc_barrier_all(mrb, a);
}

static void store_values(mrb_state *mrb, struct RArray *a, mrb_int at, const mrb_value *values,
                         mrb_int count) {
  copy_values(a->ptr + at, values, count);
  for (mrb_int i = 0; i < count && a->gc & MRB_GC_WATCHED; i++) mrb_gc_barrier(mrb, a, a->ptr[at + i]);
}

MRB_API struct RArray *mrb_ary_alloc(mrb_state *mrb, enum mrb_vtype tt, struct RClass *c, mrb_int capa) {
  mrb_bool fits = (mrb_uint)capa <= MRB_ARY_EMBED_LEN_MAX;
  struct RArray *a = mrb_heap_array(mrb, tt, c, !fits ? 0 : capa ? capa : DEFAULT_CAPACITY, 0);
  mrb_gc_arena_push(mrb, a);
  if (!fits) rebuffer(mrb, a, 0, checked_sum(mrb, capa, 0));
  return a;
}

MRB_API mrb_value mrb_ary_new_capa(mrb_state *mrb, mrb_int capa) {
  return mrb_obj_value(mrb_ary_alloc(mrb, MRB_TT_ARRAY, mrb->array_class, capa));
}

MRB_API mrb_value mrb_ary_new(mrb_state *mrb) { return mrb_ary_new_capa(mrb, 0); }

MRB_API mrb_value mrb_ary_new_from_values(mrb_state *mrb, mrb_int count, const mrb_value *values) {
  struct RArray *a = mrb_ary_alloc(mrb, MRB_TT_ARRAY, mrb->array_class, count);
  copy_values(a->ptr, values, count);
  a->len = count;
  return mrb_obj_value(a);
}

MRB_API mrb_value mrb_assoc_new(mrb_state *mrb, mrb_value first, mrb_value second) {
  struct RArray *a = mrb_heap_array(mrb, MRB_TT_ARRAY, mrb->array_class, 2, 2);
  a->ptr[0] = first;
  a->ptr[1] = second;
  mrb_gc_arena_push(mrb, a);
  return mrb_obj_value(a);
}

// Makes `view`, which has no buffer, show part of the buffer of `a`.
static void share(mrb_state *mrb, struct RArray *view, struct RArray *a, mrb_int start, mrb_int len) {
  if (!ARY_SHARED_P(a)) {
    mrb_shared_array *shared = mrb_malloc(mrb, sizeof *shared);
    *shared = (mrb_shared_array){.refcnt = 1, .len = front_room(a) + a->as.heap.capa, .ptr = a->as.heap.base};
    a->as.shared = shared;
    a->aux = 0;
    ARY_SET_SHARED_FLAG(a);
  }
  a->as.shared->refcnt++;
  view->as.shared = a->as.shared;
  view->ptr = a->ptr + start;
  view->len = len;
  view->aux = 0;
  ARY_SET_SHARED_FLAG(view);
  mrb_gc_needs_free(view);
  mrb_gc_barrier_all(mrb, view);
}

MRB_API mrb_value mrb_ary_subseq(mrb_state *mrb, mrb_value array, mrb_int start, mrb_int len) {
  struct RArray *a = mrb_ary_ptr(array);
  mrb_value part;
  if (len <= MRB_ARY_EMBED_LEN_MAX || (len <= SLICE_COPY_MAX_LENGTH && len < a->len / 4)) {
    part = mrb_ary_new_from_values(mrb, len, a->ptr + start);
  } else {
    part = mrb_ary_new_capa(mrb, 1);
    share(mrb, mrb_ary_ptr(part), a, start, len);
  }
  mrb_gc_keep(a);
  return part;
}

MRB_API void mrb_ary_replace(mrb_state *mrb, mrb_value array, mrb_value other) {
  struct RArray *a = mrb_ary_ptr(array), *source = mrb_ary_ptr(other);
  check_frozen(mrb, a);
  if (a == source) return;
  mrb_bool sharing = source->len > MRB_ARY_EMBED_LEN_MAX;
  if (sharing || ARY_SHARED_P(a)) make_empty(mrb, a);
  if (sharing) {
    share(mrb, a, source, 0, source->len);
  } else {
    a->len = 0;
    mrb_ary_concat(mrb, array, other);
  }
}

MRB_API mrb_value mrb_ary_entry(mrb_value array, mrb_int index) {
  struct RArray *a = mrb_ary_ptr(array);
  if (index < 0) index += a->len;
  return (mrb_uint)index < (mrb_uint)a->len ? a->ptr[index] : mrb_nil_value();
}

MRB_API void mrb_ary_push(mrb_state *mrb, mrb_value array, mrb_value value) {
  struct RArray *a = mrb_ary_ptr(array);
  if (UNLIKELY(a->len >= a->aux)) make_writable(mrb, a, a->len + 1);
  a->ptr[a->len++] = value;
  mrb_gc_barrier(mrb, a, value);
}

MRB_API mrb_value mrb_ary_pop(mrb_state *mrb, mrb_value array) {
  struct RArray *a = mrb_ary_ptr(array);
  check_frozen(mrb, a);
  return a->len ? a->ptr[--a->len] : mrb_nil_value();
}

MRB_API void mrb_ary_drop_front(mrb_state *mrb, struct RArray *a, mrb_int count) {
  check_frozen(mrb, a);
  if (count > a->len) count = a->len;
  a->len -= count;
  if (ARY_EMBED_P(a)) {
    copy_values(a->ptr, a->ptr + count, a->len);
  } else if (ARY_SHARED_P(a)) {
    a->ptr += count;
  } else {
    slide_start(a, count);
  }
}

MRB_API mrb_value mrb_ary_shift(mrb_state *mrb, mrb_value array) {
  mrb_value first = mrb_ary_entry(array, 0);
  mrb_ary_drop_front(mrb, mrb_ary_ptr(array), 1);
  return first;
}

// Adds `count` elements at the front, for the caller to fill.
static void open_front(mrb_state *mrb, struct RArray *a, mrb_int count) {
  mrb_int len = checked_sum(mrb, a->len, count);
  reserve(mrb, a, 0);
  if (ARY_EMBED_P(a) && len <= slot_capacity(a)) {
    copy_values(a->ptr + count, a->ptr, a->len);
  } else {
    mrb_int spare = a->len / 2 + DEFAULT_CAPACITY;
    if (front_room(a) < count) rebuffer(mrb, a, count + spare, a->len + spare);
    slide_start(a, -count);
  }
  a->len = len;
}

MRB_API mrb_value mrb_ary_unshift(mrb_state *mrb, mrb_value array, mrb_value value) {
  struct RArray *a = mrb_ary_ptr(array);
  open_front(mrb, a, 1);
  a->ptr[0] = value;
  mrb_gc_barrier(mrb, a, value);
  return array;
}

MRB_API mrb_value mrb_ary_resize(mrb_state *mrb, mrb_value array, mrb_int len) {
  struct RArray *a = mrb_ary_ptr(array);
  if (checked_sum(mrb, len, 0) == 0) return mrb_ary_clear(mrb, array);
  reserve(mrb, a, len);
  fill_nil(a->ptr + a->len, len - a->len);
  a->len = len;
  if (a->aux > KEPT_MAX_CAPACITY && len < a->aux / 4) rebuffer(mrb, a, 0, len * 2);
  return array;
}

MRB_API mrb_value mrb_ary_clear(mrb_state *mrb, mrb_value array) {
  struct RArray *a = mrb_ary_ptr(array);
  check_frozen(mrb, a);
  if (ARY_SHARED_P(a) || mrb_ary_buffer_bytes(a) > KEPT_MAX_CAPACITY * sizeof(mrb_value)) make_empty(mrb, a);
  a->len = 0;
  return array;
}

static mrb_int absolute_index(mrb_state *mrb, const struct RArray *a, mrb_int index) {
  if (index < -a->len)
    mrb_raisef(mrb, E_INDEX_ERROR, "index %i too small for array; minimum: -%i", index, a->len);
  if (index >= ARY_MAX_SIZE) mrb_raisef(mrb, E_INDEX_ERROR, "index %i too big", index);
  return index < 0 ? index + a->len : index;
}

MRB_API void mrb_ary_set(mrb_state *mrb, mrb_value array, mrb_int index, mrb_value value) {
  struct RArray *a = mrb_ary_ptr(array);
  check_frozen(mrb, a);
  index = absolute_index(mrb, a, index);
  reserve(mrb, a, index + 1);
  if (index >= a->len) {
    fill_nil(a->ptr + a->len, index - a->len);
    a->len = index + 1;
  }
  a->ptr[index] = value;
  mrb_gc_barrier(mrb, a, value);
}

// Turns the `removed` elements at `head` into room for `added`, moving the shorter side if it can.
static void resize_gap(mrb_state *mrb, struct RArray *a, mrb_int head, mrb_int removed, mrb_int added) {
  mrb_int tail = a->len - head - removed, change = added - removed;
  if (head >= tail || ARY_EMBED_P(a) || change == 0) {
    reserve(mrb, a, checked_sum(mrb, head + tail, added));
    if (change) copy_values(a->ptr + head + added, a->ptr + head + removed, tail);
    a->len += change;
  } else if (change > 0) {
    open_front(mrb, a, change);
    copy_values(a->ptr, a->ptr + change, head);
  } else {
    if (head + added > 0) reserve(mrb, a, 0);
    copy_values(a->ptr - change, a->ptr, head);
    mrb_ary_drop_front(mrb, a, -change);
  }
}

MRB_API void mrb_ary_splice_values(mrb_state *mrb, struct RArray *a, mrb_int head, mrb_int len,
                                   const mrb_value *values, mrb_int count) {
  check_frozen(mrb, a);
  struct RArray *copy = NULL;
  if (count > 0 && (uintptr_t)values - (uintptr_t)a->ptr < a->len * sizeof(mrb_value)) {
    copy = mrb_ary_ptr(mrb_ary_new_from_values(mrb, count, values));
    values = copy->ptr;
  }
  if (head >= a->len) {
    if (head > ARY_MAX_SIZE - count) mrb_raisef(mrb, E_INDEX_ERROR, "index %i too big", head);
    reserve(mrb, a, head + count);
    fill_nil(a->ptr + a->len, head - a->len);
    a->len = head + count;
  } else {
    resize_gap(mrb, a, head, len < a->len - head ? len : a->len - head, count);
  }
  store_values(mrb, a, head, values, count);
  mrb_gc_keep(copy);
}

MRB_API mrb_value mrb_ary_splice(mrb_state *mrb, mrb_value array, mrb_int head, mrb_int len,
                                 mrb_value replacement) {
  struct RArray *a = mrb_ary_ptr(array);
  check_frozen(mrb, a);
  if (len < 0) mrb_raisef(mrb, E_INDEX_ERROR, "negative length (%i)", len);
  head = absolute_index(mrb, a, head);
  if (mrb_array_p(replacement)) {
    mrb_ary_splice_values(mrb, a, head, len, RARRAY_PTR(replacement), RARRAY_LEN(replacement));
    mrb_gc_keep(mrb_ptr(replacement));
  } else {
    mrb_ary_splice_values(mrb, a, head, len, &replacement, mrb_undef_p(replacement) ? 0 : 1);
  }
  return array;
}

MRB_API void mrb_ary_cat(mrb_state *mrb, mrb_value array, const mrb_value *values, mrb_int count) {
  mrb_ary_splice_values(mrb, mrb_ary_ptr(array), RARRAY_LEN(array), 0, values, count);
}

MRB_API void mrb_ary_concat(mrb_state *mrb, mrb_value array, mrb_value other) {
  mrb_ary_cat(mrb, array, RARRAY_PTR(other), RARRAY_LEN(other));
  mrb_gc_keep(mrb_ptr(other));
}

MRB_API mrb_value mrb_ary_splat(mrb_state *mrb, mrb_value value) {
  mrb_value array = value;
  if (!mrb_array_p(value)) {
    array = mrb_respond_to(mrb, value, MRB_SYM(to_a)) ? mrb_funcall_argv(mrb, value, MRB_SYM(to_a), 0, NULL)
                                                      : mrb_nil_value();
    if (mrb_nil_p(array)) return mrb_ary_new_from_values(mrb, 1, &value);
    if (!mrb_array_p(array)) {
      mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %t to Array (%t#to_a gives %t)", value, value, array);
    }
  }
  mrb_value copy = mrb_ary_new_from_values(mrb, RARRAY_LEN(array), RARRAY_PTR(array));
  mrb_gc_keep(mrb_ptr(array));
  return copy;
}
