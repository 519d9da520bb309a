// When to collect, and the order of each kind of collection.
#include <string.h>
#include <time.h>

#include "collector.h"

enum {
  NURSERY_MIN_BYTES = 1 << 20,
  NURSERY_PER_SURVIVOR = 32,  // the nursery aims at this multiple of what survived it
  // A full collection is due when only this fraction of the room that the last one left remains.
  LAST_SHARE = 4,
  HEADROOM_MIN_BYTES = 4 << 20,
  // Marking cannot see all malloced memory, so this multiple of the limit forces a full collection.
  MALLOC_PER_OLD = 16,
  STEP_BYTES = 16 << 10,        // allocated between incremental steps
  RELEASE_COST = 256 << 10,     // of giving back a chunk, in bytes marked
  SMALL_HEAP_BYTES = 16 << 20,  // what is kept beyond this earns half as much room
  GROWTH_MAX_BYTES = 16 << 20,
  STRESS_ROUND_BYTES = 64 << 20,
  STRESS_FULL_ROUNDS = 32,
  GRAY_MIN_CAPACITY = 1024,
  DEFAULT_INTERVAL_RATIO = 160,
  DEFAULT_STEP_RATIO = 200,
};

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void grant(mrb_heap *heap, size_t bytes) {
  heap->budget = heap->granted = (ptrdiff_t)bytes;
  heap->old_at_grant = heap->old_bytes;
}

static size_t allocated_since_grant(const mrb_heap *heap) { return heap->granted - heap->budget; }

static mrb_bool can_collect(const mrb_state *mrb) {
  return !mrb->gc.disabled && !mrb->gc.heap->busy && mrb->c;
}

static uint64_t begin_pause(mrb_state *mrb) {
  mrb->gc.heap->busy = TRUE;
  mrb->gc.heap->traced_bytes = 0;
  mrb_heap_close_runs(mrb);
  return now();
}

// Verifying the heap at every allocation takes quadratic time, so after many rounds of that each further
// round doubles the gap between collections.
static void pace_stress(mrb_heap *heap) {
  size_t rounds = (heap->traced_under_stress += heap->traced_bytes) / STRESS_ROUND_BYTES;
  size_t doublings = smaller(larger(rounds, STRESS_FULL_ROUNDS) - STRESS_FULL_ROUNDS, 24);
  grant(heap, smaller(((size_t)MRB_SLOT_MIN << doublings) - MRB_SLOT_MIN, heap->granted));
  heap->budget--;  // With no gap, even the next allocation collects.
}

static void end_pause(mrb_state *mrb, uint64_t start) {
  mrb_heap *heap = mrb->gc.heap;
  mrb_heap_close_runs(mrb);  // A finalizer may have allocated.
  uint64_t pause = now() - start;
  heap->stats.nanoseconds += pause;
  heap->stats.longest_pause = larger(heap->stats.longest_pause, pause);
  heap->busy = FALSE;
  if (heap->stress) pace_stress(heap);
  if (!++mrb->gc.epoch) mrb->gc.epoch = 1;  // 0 is that of an unused allocation site.
}

// Whether a minor collection would leave so little room that a full one must soon mark it all again.
static mrb_bool filling_up(const mrb_heap *heap) {
  size_t survivors = (size_t)(heap->survival * (float)allocated_since_grant(heap));
  return heap->old_at_grant + survivors + heap->headroom / LAST_SHARE > heap->limit;
}

static void collect_minor(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  size_t old_bytes = heap->old_bytes, allocated = allocated_since_grant(heap) + 1;
  mrb_heap_finish_marking(mrb);
  mrb_heap_sweep_dirty(mrb);
  heap->stats.minor++;
  mrb->gc.live = heap->old_objects;
  // A small nursery stays in the cache; a large one gives objects time to die.
  size_t wanted = (heap->old_bytes - old_bytes) * NURSERY_PER_SURVIVOR;
  heap->nursery = larger(larger(wanted, heap->nursery / 2), NURSERY_MIN_BYTES);
  heap->survival = (float)smaller(heap->old_bytes - heap->old_at_grant, allocated) / (float)allocated;
  size_t room = heap->limit > heap->old_bytes ? heap->limit - heap->old_bytes : 0;
  // Allocation must pay for the roots and remembered objects, which may be traced every time.
  grant(heap, larger(smaller(heap->nursery, room), heap->traced_bytes));
}

static void unmark_page(mrb_state *mrb, heap_page *page, void *data) {
  memset(page->marks, 0, sizeof page->marks);
  if (mrb->gc.heap->mode != TRACE_MARK_AND_PIN) return;
  memset(page->pinned, 0, sizeof page->pinned);
  memset(page->held, 0, sizeof page->held);
}

static void begin_full(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  heap->unmarked = MRB_GC_YOUNG | heap->colour;
  heap->colour ^= MRB_GC_EVEN | MRB_GC_ODD;
  heap->gray.count = heap->remembered.count = 0;
  heap->old_bytes = heap->old_objects = heap->malloced_since_full = 0;
  heap->overflowed = heap->needs_full = FALSE;
  if (!heap->sweep_unmarks || heap->mode == TRACE_MARK_AND_PIN) mrb_heap_each_page(mrb, unmark_page, NULL);
  heap->sweep_unmarks = FALSE;
  heap->phase = MRB_GC_STATE_MARK;
}

static void end_marking(mrb_state *mrb) {
  mrb_heap_finish_marking(mrb);
  mrb_heap_begin_sweep(mrb);
  mrb->gc.heap->phase = MRB_GC_STATE_SWEEP;
}

static void free_stack(mrb_state *mrb, pointer_stack *stack) {
  mrb_free(mrb, stack->items);
  *stack = (pointer_stack){0};
}

// Some of it always stays, so that marking works when memory has run out.
static void shrink_gray(mrb_state *mrb) {
  pointer_stack *gray = &mrb->gc.heap->gray;
  if (gray->count || gray->capacity == GRAY_MIN_CAPACITY) return;
  void **items = raw_realloc(mrb, gray->items, GRAY_MIN_CAPACITY * sizeof *items);
  if (items) *gray = (pointer_stack){.items = items, .capacity = GRAY_MIN_CAPACITY};
}

// The bytes that may be added to what a full collection has kept before the next is due.
static size_t next_headroom(const mrb_heap *heap) {
  size_t counted = (heap->old_bytes + smaller(heap->old_bytes, SMALL_HEAP_BYTES)) / 2;
  return larger(counted / 100 * heap->interval_ratio, counted + HEADROOM_MIN_BYTES) - counted;
}

static void end_full(mrb_state *mrb, size_t min_headroom) {
  mrb_heap *heap = mrb->gc.heap;
  heap->phase = MRB_GC_STATE_ROOT;
  heap->stats.full++;
  mrb->gc.live = heap->old_objects;
  heap->headroom = larger(next_headroom(heap), min_headroom);
  heap->limit = heap->old_bytes + heap->headroom;
  grant(heap, heap->generational ? smaller(heap->nursery, heap->headroom) : heap->headroom);
}

static void finish_incremental(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  if (heap->phase == MRB_GC_STATE_MARK) end_marking(mrb);
  if (heap->phase != MRB_GC_STATE_SWEEP) return;
  mrb_heap_sweep(mrb, SIZE_MAX);
  mrb_heap_close_runs(mrb);
  end_full(mrb, 0);
}

static void collect_full(mrb_state *mrb, full_reason reason) {
  mrb_heap *heap = mrb->gc.heap;
  finish_incremental(mrb);
  if (heap->permissions && reason != FULL_EMERGENCY) heap->mode = TRACE_MARK_AND_PIN;
  begin_full(mrb);
  end_marking(mrb);
  mrb_heap_sweep(mrb, SIZE_MAX);
  // An object made by a finalizer is unmarked, so its references would not be forwarded.
  if (heap->mode == TRACE_MARK_AND_PIN && !heap->dirty) mrb_heap_reshape(mrb, reason);
  heap->mode = TRACE_MARK;
  free_stack(mrb, &heap->misfits);
  free_stack(mrb, &heap->raw_words);
  shrink_gray(mrb);
  // If live data took over half the room, the program is still building it: let the heap triple.
  mrb_bool growing = reason == FULL_AUTOMATIC && heap->old_bytes + heap->headroom / 2 > heap->limit;
  if (!growing) heap->survival = 0;
  end_full(mrb, growing ? smaller(2 * heap->old_bytes, GROWTH_MAX_BYTES) : 0);
  size_t spare_bytes = reason == FULL_AUTOMATIC ? heap->headroom : NURSERY_MIN_BYTES;
  mrb_heap_release(mrb, reason == FULL_EMERGENCY ? 0 : spare_bytes, SIZE_MAX);
  // The caller of malloc may go on filling a new object without barriers.
  if (reason == FULL_EMERGENCY) heap->needs_full = TRUE;
}

// Does work in proportion to what was allocated since the last step.
static void step(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  size_t allocated = larger(heap->stress ? MRB_SLOT_MAX : STEP_BYTES, allocated_since_grant(heap));
  size_t work = allocated / 50 * heap->step_ratio + 1;
  switch (heap->phase) {
    case MRB_GC_STATE_ROOT:
      begin_full(mrb);
      heap->sweep_unmarks = TRUE;
      mrb_heap_mark_roots(mrb);
      break;
    case MRB_GC_STATE_MARK:
      if (mrb_heap_drain(mrb, work)) end_marking(mrb);
      break;
    case MRB_GC_STATE_SWEEP:
      if (mrb_heap_sweep(mrb, work) && mrb_heap_release(mrb, next_headroom(heap), work / RELEASE_COST + 1)) {
        end_full(mrb, 0);
        return;
      }
      break;
  }
  grant(heap, STEP_BYTES);
}

MRB_API void mrb_incremental_gc(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  if (!can_collect(mrb)) {
    if (!heap->busy && !heap->stress) grant(heap, NURSERY_MIN_BYTES);
    return;
  }
  uint64_t start = begin_pause(mrb);
  if (!heap->generational) {
    step(mrb);
  } else if (heap->stress && mrb->gc.epoch % 3 == 0) {
    collect_full(mrb, FULL_COMPACT);
  } else if (heap->needs_full || filling_up(heap) ||
             heap->malloced_since_full / MALLOC_PER_OLD > heap->limit) {
    collect_full(mrb, FULL_AUTOMATIC);
  } else {
    collect_minor(mrb);
  }
  end_pause(mrb, start);
}

void mrb_heap_collect_full(mrb_state *mrb, full_reason reason) {
  if (!can_collect(mrb)) return;
  uint64_t start = begin_pause(mrb);
  collect_full(mrb, reason);
  end_pause(mrb, start);
}

MRB_API void mrb_full_gc(mrb_state *mrb) { mrb_heap_collect_full(mrb, FULL_REQUESTED); }

MRB_API void mrb_garbage_collect(mrb_state *mrb) { mrb_full_gc(mrb); }

MRB_API void mrb_gc_allow(mrb_state *mrb, unsigned permissions) { mrb->gc.heap->permissions = permissions; }

MRB_API void mrb_gc_stress(mrb_state *mrb, mrb_bool stress) {
  mrb_heap *heap = mrb->gc.heap;
  heap->stress = stress;
  heap->traced_under_stress = 0;
  mrb_heap_close_runs(mrb);
  if (stress) pace_stress(heap);
}

void mrb_heap_set_generational(mrb_state *mrb, mrb_bool generational) {
  mrb_heap *heap = mrb->gc.heap;
  if (heap->generational == generational) return;
  if (!can_collect(mrb)) mrb_raise(mrb, E_RUNTIME_ERROR, "generational mode changed when GC disabled");
  uint64_t start = begin_pause(mrb);
  finish_incremental(mrb);
  heap->generational = generational;
  heap->sweep_unmarks = FALSE;
  heap->needs_full = TRUE;
  end_pause(mrb, start);
}

void mrb_gc_init(mrb_state *mrb, mrb_gc *gc) {
  mrb_heap *heap = mrb_malloc(mrb, sizeof *heap);
  *heap = (mrb_heap){.colour = MRB_GC_EVEN,
                     .unmarked = MRB_GC_YOUNG | MRB_GC_ODD,
                     .generational = TRUE,
                     .interval_ratio = DEFAULT_INTERVAL_RATIO,
                     .step_ratio = DEFAULT_STEP_RATIO,
                     .nursery = NURSERY_MIN_BYTES,
                     .limit = HEADROOM_MIN_BYTES,
                     .headroom = HEADROOM_MIN_BYTES};
  grant(heap, 2 * NURSERY_MIN_BYTES);  // Most of what start-up allocates stays.
  gc->heap = heap;
  gc->epoch = 1;
  shrink_gray(mrb);
}

void mrb_gc_destroy(mrb_state *mrb, mrb_gc *gc) {
  mrb_heap *heap = gc->heap;
  if (!heap) return;
  gc->closing = heap->busy = TRUE;
  mrb_heap_sweep(mrb, SIZE_MAX);
  while (heap->used_pages) {  // Finalizers may allocate.
    mrb_heap_close_runs(mrb);
    mrb_heap_each_page(mrb, unmark_page, NULL);
    mrb_heap_begin_sweep(mrb);
    mrb_heap_sweep(mrb, SIZE_MAX);
  }
  mrb_heap_release(mrb, 0, SIZE_MAX);
  free_stack(mrb, &heap->gray);
  free_stack(mrb, &heap->remembered);
  free_stack(mrb, &heap->registered);
  mrb_iv_table_free(mrb, heap->orders);
  mrb_free(mrb, heap->chunks);
  mrb_free(mrb, gc->arena);
  gc->heap = NULL;
  mrb_free(mrb, heap);
}

static void count_live(mrb_state *mrb, heap_page *page, void *count) {
  *(size_t *)count += mrb_heap_bitmap_count(page->live);
}

static void list_object(mrb_state *mrb, struct RBasic *object, void *list) {
  struct RArray *a = list;
  if (object != list) a->ptr[a->len++] = mrb_obj_value(object);
}

static void list_page(mrb_state *mrb, heap_page *page, void *list) {
  mrb_heap_each_in_bitmap(mrb, page, mrb_heap_occupied(mrb->gc.heap, page), list_object, list);
}

// Works from a list, so that the callback may allocate, collect and raise.
void mrb_objspace_each_objects(mrb_state *mrb, mrb_each_object_callback *callback, void *data) {
  mrb_full_gc(mrb);
  struct RArray *list = mrb_ary_alloc(mrb, MRB_TT_ARRAY, NULL, 0);
  size_t count = 0;
  mrb_heap_close_runs(mrb);
  mrb_heap_each_page(mrb, count_live, &count);
  mrb_ary_reserve(mrb, list, count);
  mrb_heap_each_page(mrb, list_page, list);
  for (mrb_int i = 0; i < list->len; i++) {
    if (callback(mrb, mrb_basic_ptr(list->ptr[i]), data) == MRB_EACH_OBJ_BREAK) break;
  }
  list->len = 0;
}

size_t mrb_objspace_page_slot_size(void) { return MRB_SLOT_MIN; }
