// Freeing what marking did not reach. Only objects that own something are looked at.
#include <string.h>

#include "collector.h"

#include <mruby/data.h>
#include <mruby/hash.h>
#include <mruby/string.h>
// Last, as it declares more for each header above.
#include <mruby/internal.h>

// A page with a smaller share of free slots is not worth allocating from.
enum { MIN_FREE_SHARE = 8 };

// The work of sweeping, as the bytes that could be marked in the same time.
enum { PAGE_COST = 2048, OWNER_COST = 128 };

static void free_object(mrb_state *mrb, struct RBasic *object, void *data) {
  switch (object->tt) {
    case MRB_TT_ARRAY:
    case MRB_TT_STRUCT:
      mrb_ary_free_buffer(mrb, (struct RArray *)object);
      break;
    case MRB_TT_STRING:
      mrb_gc_free_str(mrb, (struct RString *)object);
      break;
    case MRB_TT_HASH:
      mrb_gc_free_hash(mrb, (struct RHash *)object);
      break;
    case MRB_TT_BIGINT:
      mrb_gc_free_bint(mrb, object);
      break;
    case MRB_TT_CDATA: {
      struct RData *wrapper = (struct RData *)object;
      if (wrapper->type && wrapper->type->dfree) wrapper->type->dfree(mrb, wrapper->data);
      break;
    }
    case MRB_TT_ICLASS:
      mrb_vm_free_object(mrb, object);
      return;  // Its variables are its module's.
    case MRB_TT_CLASS:
    case MRB_TT_MODULE:
    case MRB_TT_SCLASS:
      mrb_class_free_layout(mrb, (struct RClass *)object);
      mrb_vm_free_object(mrb, object);
      break;
    case MRB_TT_EXCEPTION:
    case MRB_TT_METHOD:
    case MRB_TT_PROC:
    case MRB_TT_ENV:
    case MRB_TT_FIBER:
    case MRB_TT_BREAK:
      mrb_vm_free_object(mrb, object);
      break;
    default:
      break;
  }
  mrb_iv_table_free(mrb, mrb_obj_iv_table(object));
}

static void poison_slot(mrb_state *mrb, struct RBasic *object, void *data) {
  memset(object, 0xdb, mrb_slot_size(object));
  object->tt = MRB_TT_FREE;
  ASAN_POISON_MEMORY_REGION(object, mrb_slot_size(object));
}

static mrb_bool poisoning(const mrb_state *mrb) {
#ifdef HEAP_ASAN
  return !mrb->gc.closing;
#else
  return mrb->gc.heap->stress && !mrb->gc.closing;
#endif
}

// Returns the number of objects that had something to free.
static size_t sweep_page(mrb_state *mrb, heap_page *page) {
  mrb_heap *heap = mrb->gc.heap;
  uint64_t dead[BITMAP_WORDS], any_owner = 0;
  for (size_t i = 0; i < BITMAP_WORDS; i++) {
    any_owner |= dead[i] = page->owners[i] & ~page->marks[i];
    page->owners[i] &= page->marks[i];
  }
  size_t owners = any_owner ? mrb_heap_bitmap_count(dead) : 0;
  if (any_owner) mrb_heap_each_in_bitmap(mrb, page, dead, free_object, NULL);
  if (poisoning(mrb)) {
    for (size_t i = 0; i < BITMAP_WORDS; i++) dead[i] = page->live[i] & ~page->marks[i];
    mrb_heap_each_in_bitmap(mrb, page, dead, poison_slot, NULL);
  }
  memcpy(page->live, page->marks, sizeof page->live);
  page->cursor = 0;
  if (heap->sweep_unmarks) memset(page->marks, 0, sizeof page->marks);

  size_t free_slots = page->slot_count - mrb_heap_bitmap_count(page->live);
  if (free_slots == page->slot_count) {
    mrb_heap_free_page(mrb, page);
  } else if (free_slots * MIN_FREE_SHARE >= page->slot_count) {
    page->next = heap->available[page->size_class];
    heap->available[page->size_class] = page;
  }
  return owners;
}

// Hands over the pages allocated from since the last sweep, and stops using them.
static heap_page *take_dirty(mrb_heap *heap) {
  heap_page *dirty = heap->dirty;
  heap->dirty = NULL;
  memset(heap->current, 0, sizeof heap->current);
  return dirty;
}

void mrb_heap_sweep_dirty(mrb_state *mrb) {
  for (heap_page *page = take_dirty(mrb->gc.heap), *next; page; page = next) {
    next = page->next;
    sweep_page(mrb, page);
  }
}

void mrb_heap_begin_sweep(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  take_dirty(heap);
  memset(heap->available, 0, sizeof heap->available);
  for (size_t i = 0; i < heap->chunk_count; i++) heap->chunks[i].unswept = heap->chunks[i].used;
  heap->first_unswept_chunk = 0;
}

mrb_bool mrb_heap_sweep(mrb_state *mrb, size_t work) {
  for (size_t done = 0; done < work;) {
    heap_page *page = mrb_heap_take_unswept(mrb->gc.heap);
    if (!page) return TRUE;
    done += PAGE_COST + OWNER_COST * sweep_page(mrb, page);
  }
  return FALSE;
}

MRB_API mrb_bool mrb_object_dead_p(mrb_state *mrb, struct RBasic *object) {
  if (mrb_heap_find(mrb->gc.heap, object) != object) return TRUE;
  heap_page *page = page_of(object);
  const struct mrb_slot_run *run = &mrb->gc.runs[page->size_class];
  if (run->next <= (char *)object && (char *)object < run->end) return TRUE;
  return !bit_test(mrb_heap_occupied(mrb->gc.heap, page), slot_index(page, object));
}
