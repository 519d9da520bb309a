// After a full collection, brings the contents of Arrays and Strings back into their slots, and
// moves them to slots of the right size.
#include <stdlib.h>
#include <string.h>

#include "collector.h"

#include <mruby/string.h>

// Moving costs a second pass over the heap, so it waits until one object in this many would gain.
enum { MOVE_MIN_SHARE = 16 };

// The slot that would hold the object with its contents, or 0 if it must stay as it is.
static size_t wanted_slot(struct RBasic *object) {
  size_t bytes = 0;
  if (mrb_frozen_p(object)) return 0;
  if (object->tt == MRB_TT_ARRAY && !ARY_SHARED_P(object)) {
    bytes = offsetof(struct RArray, as) + ((struct RArray *)object)->len * sizeof(mrb_value);
  } else if (object->tt == MRB_TT_STRING) {
    bytes = mrb_str_wanted_slot((struct RString *)object);
  }
  return bytes && bytes <= MRB_SLOT_EMBED_MAX ? mrb_slot_round(bytes) : 0;
}

static mrb_bool wrong_size_p(const struct RBasic *object, size_t wanted) {
  return wanted > mrb_slot_size(object) || wanted * 2 <= mrb_slot_size(object);
}

mrb_bool mrb_heap_misfit_p(struct RBasic *object) {
  size_t wanted = wanted_slot(object);
  return wanted && (wrong_size_p(object, wanted) || mrb_heap_buffer_bytes(object));
}

static int compare_addresses(const void *a, const void *b) {
  uintptr_t x = *(const uintptr_t *)a, y = *(const uintptr_t *)b;
  return (x > y) - (x < y);
}

// Whether native code may be using the object's contents. Strings keep `ptr` where Arrays do.
static mrb_bool held_p(const mrb_heap *heap, struct RBasic *object) {
  const heap_page *page = page_of(object);
  if (bit_test(page->held, slot_index(page, object))) return TRUE;
  size_t bytes = mrb_heap_buffer_bytes(object);
  if (!bytes) return FALSE;
  uintptr_t start;
  size_t field =
      object->tt == MRB_TT_ARRAY ? offsetof(struct RArray, as.heap.base) : offsetof(struct RArray, ptr);
  memcpy(&start, (char *)object + field, sizeof start);
  size_t low = 0, high = heap->raw_words.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)heap->raw_words.items[middle] < start) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < heap->raw_words.count && (uintptr_t)heap->raw_words.items[low] <= start + bytes;
}

static mrb_bool movable_p(const struct RBasic *object) {
  const heap_page *page = page_of(object);
  return !(object->gc & (MRB_GC_PINNED | MRB_GC_SIDE_IVARS | MRB_GC_UNBARRIERED)) &&
         !bit_test(page->pinned, slot_index(page, object));
}

// Fills the object's slot with its contents, which are in a buffer or in the slot it has left.
static void embed(mrb_state *mrb, struct RBasic *object, size_t buffer_bytes, mrb_bool moved) {
  if (object->tt == MRB_TT_ARRAY) {
    mrb_ary_embed(mrb, (struct RArray *)object, buffer_bytes > 0);
  } else {
    if (moved) mrb_str_moved((struct RString *)object);
    mrb_str_reembed(mrb, (struct RString *)object);
  }
  object->gc |= MRB_GC_RESHAPED;
  mrb->gc.heap->old_bytes -= buffer_bytes;
}

// Leaves a free object behind whose class is the new address.
static mrb_bool move(mrb_state *mrb, struct RBasic *object, size_t size) {
  unsigned size_class = mrb_size_class(size);
  struct mrb_slot_run *run = &mrb->gc.runs[size_class];
  if (run->next == run->end && !mrb_heap_open_run(mrb, size_class, SIZE_MAX)) return FALSE;
  struct RBasic *copy = (struct RBasic *)run->next;
  run->next += size;
  size_t old_size = mrb_slot_size(object);
  memcpy(copy, object, size < old_size ? size : old_size);
  embed(mrb, copy, mrb_heap_buffer_bytes(object), TRUE);
  bit_set(page_of(copy)->marks, slot_index(page_of(copy), copy));
  mrb->gc.heap->old_bytes += size - old_size;

  heap_page *page = page_of(object);
  bit_clear(page->marks, slot_index(page, object));
  bit_clear(page->owners, slot_index(page, object));
  object->tt = MRB_TT_FREE;
  object->c = (struct RClass *)copy;
  return TRUE;
}

void mrb_heap_reshape(mrb_state *mrb, full_reason reason) {
  mrb_heap *heap = mrb->gc.heap;
  if (!heap->misfits.count) return;
  if (heap->raw_words.count)
    qsort(heap->raw_words.items, heap->raw_words.count, sizeof(void *), compare_addresses);
  mrb_bool moving = heap->permissions & MRB_GC_MOVE &&
                    (reason == FULL_COMPACT ||
                     (heap->generational && (reason == FULL_REQUESTED ||
                                             heap->misfits.count * MOVE_MIN_SHARE >= heap->old_objects)));
  size_t moved = 0;
  for (size_t i = 0; i < heap->misfits.count; i++) {
    struct RBasic *object = heap->misfits.items[i];
    if (object->gc & MRB_GC_RESHAPED && reason != FULL_COMPACT) {
      object->gc &= ~MRB_GC_RESHAPED;
      continue;
    }
    size_t wanted = wanted_slot(object);
    if (!wanted || held_p(heap, object)) continue;
    size_t buffer_bytes = mrb_heap_buffer_bytes(object);
    if (moving && wrong_size_p(object, wanted) && movable_p(object) && move(mrb, object, wanted)) {
      moved++;
    } else if (heap->permissions & MRB_GC_REEMBED && buffer_bytes && wanted <= mrb_slot_size(object)) {
      embed(mrb, object, buffer_bytes, FALSE);
      heap->stats.reembedded++;
    }
  }
  if (!moved) return;
  heap->stats.moved += moved;
  heap->stats.allocated -= moved;
  mrb_heap_close_runs(mrb);
  mrb_heap_retrace(mrb, TRACE_FORWARD);
  mrb_heap_begin_sweep(mrb);
  mrb_heap_sweep(mrb, SIZE_MAX);
  if (heap->stress) mrb_heap_retrace(mrb, TRACE_VERIFY);
}
