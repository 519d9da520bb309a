// The collector's state, shared by its parts. docs/heap.md explains the design.
#ifndef MRUBY_HEAP_COLLECTOR_H
#define MRUBY_HEAP_COLLECTOR_H

#include <mruby.h>
#include <mruby/heap.h>
#include <mruby/ivar.h>

#if defined(__SANITIZE_ADDRESS__)
#define HEAP_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HEAP_ASAN
#endif
#endif

#ifdef HEAP_ASAN
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { PAGE_HEADER_BYTES = 512, BITMAP_WORDS = 11, CHUNK_PAGES = 32 };

// Slots of one size follow this header. Each bitmap has a bit for each slot.
typedef struct heap_page {
  uint32_t slot_size;   // first, for mrb_slot_size
  uint32_t reciprocal;  // 2**32 / slot_size, rounded up
  uint16_t slot_count;
  uint16_t cursor;  // the allocator has used every free slot before this one
  uint8_t size_class;
  struct heap_page *next;
  iv_tbl **side_ivars;            // by slot, or NULL
  uint64_t marks[BITMAP_WORDS];   // kept between minor collections: a marked object is old
  uint64_t live[BITMAP_WORDS];    // allocated, or part of a run
  uint64_t owners[BITMAP_WORDS];  // has something to free
  uint64_t pinned[BITMAP_WORDS];  // may not move in this collection
  uint64_t held[BITMAP_WORDS];    // may not be re-embedded either
} heap_page;

mrb_static_assert(sizeof(heap_page) <= PAGE_HEADER_BYTES);
mrb_static_assert((MRB_PAGE_BYTES - PAGE_HEADER_BYTES) / MRB_SLOT_MIN < BITMAP_WORDS * 64);

// One block from the state's allocator, cut into aligned pages.
typedef struct heap_chunk {
  char *pages;
  void *block;
  uint32_t used, resident, unswept;  // a bit for each page
} heap_chunk;

typedef struct pointer_stack {
  void **items;
  size_t count, capacity;
} pointer_stack;

typedef struct mrb_layout {
  iv_tbl names;         // a name's position is its slot
  uint32_t guaranteed;  // every instance of the class and its subclasses has this many slots
  uint32_t next_slots;  // what the next instance gets, or 0 if that must be worked out
  mrb_bool sealed;      // an instance or a subclass depends on `guaranteed`
  mrb_bool instantiated;
} mrb_layout;

// What tracing does with each reference.
typedef enum { TRACE_MARK, TRACE_MARK_AND_PIN, TRACE_FORWARD, TRACE_VERIFY } trace_mode;

typedef enum {
  FULL_AUTOMATIC,
  FULL_REQUESTED,  // also gives back all the memory it can
  FULL_COMPACT,    // also reshapes whatever it may
  FULL_EMERGENCY,  // inside a failed malloc, so nothing may change place
} full_reason;

typedef struct mrb_heap {
  ptrdiff_t budget;     // bytes to allocate, in slots or by malloc, before the collector next runs
  ptrdiff_t granted;    // what the budget started at
  size_t old_at_grant;  // and old_bytes then
  mrb_gc_state phase;   // other than ROOT between the steps of an incremental collection
  trace_mode mode;
  uint8_t colour;    // the `gc` bit of marked objects
  uint8_t unmarked;  // the `gc` bits of the rest
  mrb_bool busy, generational, stress, runs_open;
  mrb_bool overflowed;  // a marked object is on neither stack, for want of memory
  mrb_bool needs_full;
  mrb_bool sweep_unmarks;  // the sweep clears the marks, sparing the next collection a pause to do it
  unsigned permissions;
  int interval_ratio, step_ratio;

  pointer_stack gray;        // marked, not yet traced
  pointer_stack remembered;  // marked, to be traced again
  pointer_stack misfits;     // Arrays and Strings that another slot, or their own, would suit
  pointer_stack raw_words;   // stack words that may point into malloced buffers
  pointer_stack registered;
  const struct RBasic *verified;  // the object whose references are being checked

  heap_chunk *chunks;  // by address
  size_t chunk_count, chunk_capacity;
  size_t first_free_chunk, used_pages;
  heap_page *current[MRB_SIZE_CLASSES], *available[MRB_SIZE_CLASSES];
  heap_page *dirty;  // allocated from since the last sweep
  size_t first_unswept_chunk;

  size_t old_bytes, old_objects;  // of marked objects, with their buffers
  size_t limit;                   // what old and new objects may take together until the next full collection
  size_t headroom;                // how much of that was free after the last
  size_t nursery;                 // the bytes to allocate between minor collections, if there is room
  float survival;                 // the share of what was allocated that the last minor collection kept
  size_t traced_bytes, traced_under_stress;
  size_t malloced_since_full;

  iv_tbl *orders;  // the trie of orders of assignment
  uint32_t last_class_id;

  struct {
    size_t minor, full, allocated, reembedded, moved, released_pages;
    uint64_t nanoseconds, longest_pause;
  } stats;
} mrb_heap;

static inline heap_page *page_of(const void *object) {
  return (heap_page *)((uintptr_t)object & ~(MRB_PAGE_BYTES - 1));
}

static inline size_t slot_index(const heap_page *page, const void *address) {
  return ((uintptr_t)address - (uintptr_t)page - PAGE_HEADER_BYTES) * page->reciprocal >> 32;
}

static inline struct RBasic *slot_at(const heap_page *page, size_t index) {
  return (struct RBasic *)((char *)page + PAGE_HEADER_BYTES + index * page->slot_size);
}

static inline mrb_bool bit_test(const uint64_t *bits, size_t i) { return bits[i / 64] >> i % 64 & 1; }
static inline void bit_set(uint64_t *bits, size_t i) { bits[i / 64] |= (uint64_t)1 << i % 64; }
static inline void bit_clear(uint64_t *bits, size_t i) { bits[i / 64] &= ~((uint64_t)1 << i % 64); }

// The collector's own memory is not counted, and its failure starts no collection.
static inline void *raw_realloc(mrb_state *mrb, void *block, size_t bytes) {
  return mrb->allocf(mrb, block, bytes, mrb->allocf_ud);
}

mrb_bool mrb_heap_stack_grow(mrb_state *mrb, pointer_stack *stack);

static inline mrb_bool stack_push(mrb_state *mrb, pointer_stack *stack, void *item) {
  if (UNLIKELY(stack->count == stack->capacity) && !mrb_heap_stack_grow(mrb, stack)) return FALSE;
  stack->items[stack->count++] = item;
  return TRUE;
}

// allocate.c
// mrb_heap_refill, which may collect first.
char *mrb_heap_refill_slowly(mrb_state *mrb, unsigned size_class);

// pages.c
typedef void page_visitor(mrb_state *mrb, heap_page *page, void *data);
typedef void object_visitor(mrb_state *mrb, struct RBasic *object, void *data);
void mrb_heap_each_page(mrb_state *mrb, page_visitor *visit, void *data);
void mrb_heap_each_in_bitmap(mrb_state *mrb, heap_page *page, const uint64_t *bitmap, object_visitor *visit,
                             void *data);
size_t mrb_heap_bitmap_count(const uint64_t *bitmap);
// The allocated slot that `address` is in, or NULL. Runs must be closed.
struct RBasic *mrb_heap_find(const mrb_heap *heap, const void *address);
// Opens a run of at most `max_slots`, or fails for want of memory.
mrb_bool mrb_heap_open_run(mrb_state *mrb, unsigned size_class, size_t max_slots);
void mrb_heap_close_runs(mrb_state *mrb);
void mrb_heap_free_page(mrb_state *mrb, heap_page *page);
// Gives free pages back to the system, except `spare_bytes` of them, from at most `max_chunks`
// chunks. TRUE if there are no more to give.
mrb_bool mrb_heap_release(mrb_state *mrb, size_t spare_bytes, size_t max_chunks);
// Takes a page off the list of those to sweep, or returns NULL.
heap_page *mrb_heap_take_unswept(mrb_heap *heap);
// The slots that hold objects, without those that are only waiting for the sweep.
const uint64_t *mrb_heap_occupied(const mrb_heap *heap, const heap_page *page);

// mark.c
void mrb_heap_mark_roots(mrb_state *mrb);
// Traces gray objects until about `bytes` of them are done. TRUE if none is left.
mrb_bool mrb_heap_drain(mrb_state *mrb, size_t bytes);
// Marks from the roots and the remembered objects until nothing is gray.
void mrb_heap_finish_marking(mrb_state *mrb);
// Visits the references of the roots and of every marked object.
void mrb_heap_retrace(mrb_state *mrb, trace_mode mode);
void mrb_heap_mark_table(mrb_state *mrb, const iv_tbl *table);
void mrb_heap_mark_in_place(mrb_state *mrb, mrb_value value);
// The bytes that an object holds outside its slot, as far as its type can tell quickly.
size_t mrb_heap_buffer_bytes(struct RBasic *object);

// sweep.c
void mrb_heap_sweep_dirty(mrb_state *mrb);
void mrb_heap_begin_sweep(mrb_state *mrb);
// TRUE if no page is left.
mrb_bool mrb_heap_sweep(mrb_state *mrb, size_t work);

// reshape.c
mrb_bool mrb_heap_misfit_p(struct RBasic *object);
void mrb_heap_reshape(mrb_state *mrb, full_reason reason);

// collect.c
void mrb_heap_collect_full(mrb_state *mrb, full_reason reason);
void mrb_heap_set_generational(mrb_state *mrb, mrb_bool generational);

// array.c
void mrb_ary_free_buffer(mrb_state *mrb, struct RArray *a);
size_t mrb_ary_buffer_bytes(const struct RArray *a);
// Copies the elements into the slot, which has room, and frees their buffer if `owned`.
void mrb_ary_embed(mrb_state *mrb, struct RArray *a, mrb_bool owned);

// iv_table.c, layout.c, ivar.c
size_t mrb_iv_table_bytes(const iv_tbl *table);
void mrb_class_free_layout(mrb_state *mrb, struct RClass *c);
size_t mrb_class_next_instance_slots(mrb_state *mrb, struct RClass *c);
int mrb_class_learn_ivar(mrb_state *mrb, struct RClass *c, mrb_sym name);
mrb_sym mrb_class_slot_name(mrb_state *mrb, struct RClass *c, unsigned slot);
iv_tbl *mrb_obj_iv_table(struct RBasic *object);

#endif
