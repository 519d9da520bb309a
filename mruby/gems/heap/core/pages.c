// Memory for slots: chunks from the state's allocator, the pages in them, and runs of free slots.
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector.h"

#define CHUNK_BYTES (CHUNK_PAGES * MRB_PAGE_BYTES)

mrb_bool mrb_heap_stack_grow(mrb_state *mrb, pointer_stack *stack) {
  size_t capacity = stack->capacity ? stack->capacity * 2 : 256;
  void **items = raw_realloc(mrb, stack->items, capacity * sizeof *items);
  if (!items) return FALSE;
  stack->items = items;
  stack->capacity = capacity;
  return TRUE;
}

static heap_page *page_at(const heap_chunk *chunk, unsigned index) {
  return (heap_page *)(chunk->pages + index * MRB_PAGE_BYTES);
}

static uint32_t page_bit(const heap_chunk *chunk, const heap_page *page) {
  return 1u << ((const char *)page - chunk->pages) / MRB_PAGE_BYTES;
}

// The number of chunks that start at or below `address`.
static size_t chunks_up_to(const mrb_heap *heap, const void *address) {
  size_t low = 0, high = heap->chunk_count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)heap->chunks[middle].pages <= (uintptr_t)address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

struct RBasic *mrb_heap_find(const mrb_heap *heap, const void *address) {
  if (!heap->chunk_count || (uintptr_t)address < (uintptr_t)heap->chunks[0].pages) return NULL;
  const heap_chunk *chunk = &heap->chunks[chunks_up_to(heap, address) - 1];
  uintptr_t offset = (uintptr_t)address - (uintptr_t)chunk->pages;
  if (offset >= CHUNK_BYTES || offset % MRB_PAGE_BYTES < PAGE_HEADER_BYTES) return NULL;
  if (!(chunk->used >> offset / MRB_PAGE_BYTES & 1)) return NULL;
  const heap_page *page = page_of(address);
  size_t index = slot_index(page, address);
  return bit_test(page->live, index) ? slot_at(page, index) : NULL;
}

static mrb_bool add_chunk(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  if (heap->chunk_count == heap->chunk_capacity) {
    size_t capacity = heap->chunk_capacity * 2 + 8;
    heap_chunk *chunks = raw_realloc(mrb, heap->chunks, capacity * sizeof *chunks);
    if (!chunks) return FALSE;
    heap->chunks = chunks;
    heap->chunk_capacity = capacity;
  }
  char *block = raw_realloc(mrb, NULL, CHUNK_BYTES + MRB_PAGE_BYTES);
  if (!block) return FALSE;
  char *pages = (char *)page_of(block + MRB_PAGE_BYTES - 1);
  size_t at = chunks_up_to(heap, pages);
  memmove(&heap->chunks[at + 1], &heap->chunks[at], (heap->chunk_count++ - at) * sizeof(heap_chunk));
  heap->chunks[at] = (heap_chunk){.pages = pages, .block = block};
  heap->first_free_chunk = at;
  return TRUE;
}

// Takes the lowest free page, as the highest are the ones given back to the system.
static heap_page *new_page(mrb_state *mrb, unsigned size_class) {
  mrb_heap *heap = mrb->gc.heap;
  if (heap->used_pages == heap->chunk_count * CHUNK_PAGES && !add_chunk(mrb)) return NULL;
  while (heap->chunks[heap->first_free_chunk].used == UINT32_MAX) heap->first_free_chunk++;
  heap_chunk *chunk = &heap->chunks[heap->first_free_chunk];
  unsigned index = __builtin_ctz(~chunk->used);
  chunk->used |= 1u << index;
  chunk->resident |= 1u << index;
  heap->used_pages++;

  heap_page *page = page_at(chunk, index);
  uint32_t size = mrb_size_class_bytes(size_class);
  *page = (heap_page){.slot_size = size,
                      .reciprocal = UINT32_MAX / size + 1,
                      .slot_count = (MRB_PAGE_BYTES - PAGE_HEADER_BYTES) / size,
                      .size_class = size_class};
  ASAN_POISON_MEMORY_REGION(slot_at(page, 0), MRB_PAGE_BYTES - PAGE_HEADER_BYTES);
  return page;
}

void mrb_heap_free_page(mrb_state *mrb, heap_page *page) {
  mrb_heap *heap = mrb->gc.heap;
  if (page->side_ivars) mrb_free(mrb, page->side_ivars);
  size_t at = chunks_up_to(heap, page) - 1;
  heap->chunks[at].used &= ~page_bit(&heap->chunks[at], page);
  heap->used_pages--;
  if (at < heap->first_free_chunk) heap->first_free_chunk = at;
}

// Discards the pages in `mask`, a span at a time. The system's pages may be larger than ours.
static void discard_pages(mrb_heap *heap, heap_chunk *chunk, uint32_t mask) {
  uintptr_t rounding = (uintptr_t)sysconf(_SC_PAGESIZE) - 1;
  chunk->resident &= ~mask;
  heap->stats.released_pages += __builtin_popcount(mask);
  for (uint64_t rest = mask; rest;) {
    unsigned first = __builtin_ctzll(rest), end = first + __builtin_ctzll(~(rest >> first));
    uintptr_t from = ((uintptr_t)page_at(chunk, first) + rounding) & ~rounding;
    uintptr_t to = (uintptr_t)page_at(chunk, end) & ~rounding;
    if (from < to) madvise((void *)from, to - from, MADV_DONTNEED);
    rest = rest >> end << end;
  }
}

mrb_bool mrb_heap_release(mrb_state *mrb, size_t spare_bytes, size_t max_chunks) {
  mrb_heap *heap = mrb->gc.heap;
  size_t kept = 0, spared = 0;
  for (size_t i = 0; i < heap->chunk_count; i++) {
    heap_chunk chunk = heap->chunks[i];
    uint32_t idle = chunk.resident & ~chunk.used;
    if (spared < spare_bytes) {
      spared += __builtin_popcount(idle) * MRB_PAGE_BYTES;
    } else if (max_chunks > 0 && (idle || !chunk.used)) {
      max_chunks--;
      if (idle && !mrb->gc.closing) discard_pages(heap, &chunk, idle);
      if (!chunk.used) {
        ASAN_UNPOISON_MEMORY_REGION(chunk.pages, CHUNK_BYTES);
        mrb_free(mrb, chunk.block);
        continue;
      }
    }
    heap->chunks[kept++] = chunk;
  }
  heap->chunk_count = kept;
  heap->first_free_chunk = 0;
  return max_chunks > 0;
}

// A chunk added meanwhile can only push the unswept ones up.
heap_page *mrb_heap_take_unswept(mrb_heap *heap) {
  for (; heap->first_unswept_chunk < heap->chunk_count; heap->first_unswept_chunk++) {
    heap_chunk *chunk = &heap->chunks[heap->first_unswept_chunk];
    if (!chunk->unswept) continue;
    unsigned index = __builtin_ctz(chunk->unswept);
    chunk->unswept &= chunk->unswept - 1;
    return page_at(chunk, index);
  }
  return NULL;
}

const uint64_t *mrb_heap_occupied(const mrb_heap *heap, const heap_page *page) {
  const heap_chunk *chunk = &heap->chunks[chunks_up_to(heap, page) - 1];
  return chunk->unswept & page_bit(chunk, page) ? page->marks : page->live;
}

void mrb_heap_each_page(mrb_state *mrb, page_visitor *visit, void *data) {
  mrb_heap *heap = mrb->gc.heap;
  for (size_t i = 0; i < heap->chunk_count; i++) {
    for (uint32_t used = heap->chunks[i].used; used; used &= used - 1) {
      visit(mrb, page_at(&heap->chunks[i], __builtin_ctz(used)), data);
    }
  }
}

void mrb_heap_each_in_bitmap(mrb_state *mrb, heap_page *page, const uint64_t *bitmap, object_visitor *visit,
                             void *data) {
  for (size_t word = 0; word < BITMAP_WORDS; word++) {
    for (uint64_t bits = bitmap[word]; bits; bits &= bits - 1) {
      visit(mrb, slot_at(page, word * 64 + __builtin_ctzll(bits)), data);
    }
  }
}

size_t mrb_heap_bitmap_count(const uint64_t *bitmap) {
  size_t count = 0;
  for (size_t word = 0; word < BITMAP_WORDS; word++) {
    if (bitmap[word]) count += __builtin_popcountll(bitmap[word]);
  }
  return count;
}

// The first index in [from, end) whose bit is `wanted`, or `end`.
static inline size_t find_bit(const uint64_t *bitmap, size_t from, size_t end, mrb_bool wanted) {
  for (; from < end; from = (from | 63) + 1) {
    uint64_t bits = (wanted ? bitmap[from / 64] : ~bitmap[from / 64]) >> from % 64;
    if (bits) {
      from += __builtin_ctzll(bits);
      break;
    }
  }
  return from < end ? from : end;
}

static inline void flip_bits(uint64_t *bitmap, size_t from, size_t end) {
  size_t word = from / 64;
  uint64_t mask = UINT64_MAX << from % 64;
  for (; word < end / 64; word++, mask = UINT64_MAX) bitmap[word] ^= mask;
  bitmap[word] ^= mask & ~(UINT64_MAX << end % 64);
}

static heap_page *next_page(mrb_state *mrb, unsigned size_class) {
  mrb_heap *heap = mrb->gc.heap;
  heap_page *page = heap->available[size_class];
  if (page) {
    heap->available[size_class] = page->next;
  } else if (!(page = new_page(mrb, size_class))) {
    return NULL;
  }
  page->next = heap->dirty;
  heap->dirty = page;
  return heap->current[size_class] = page;
}

// The caller has set the run's bits.
MRB_HEAP_INLINE char *hand_out(mrb_state *mrb, unsigned size_class, heap_page *page, size_t first,
                               size_t end) {
  mrb_heap *heap = mrb->gc.heap;
  char *start = (char *)slot_at(page, first);
  size_t bytes = (end - first) * page->slot_size;
  page->cursor = end;
  mrb->gc.runs[size_class] = (struct mrb_slot_run){start, start + bytes};
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  heap->budget -= bytes;
  heap->stats.allocated += end - first;
  heap->runs_open = TRUE;
  return start;
}

// Among survivors runs are short, and the next one often ends within the same word of the bitmap.
MRB_API char *mrb_heap_refill(mrb_state *mrb, unsigned size_class) {
  mrb_heap *heap = mrb->gc.heap;
  heap_page *page = heap->current[size_class];
  if (!page || heap->budget < 0 || heap->stress) return mrb_heap_refill_slowly(mrb, size_class);
  size_t base = page->cursor & ~63u;
  uint64_t *live = &page->live[base / 64], free = ~*live & UINT64_MAX << page->cursor % 64;
  uint64_t carried = free + (free & -free);  // The carry stops just past the first run.
  if (!carried) return mrb_heap_refill_slowly(mrb, size_class);
  *live |= free & ~carried;
  return hand_out(mrb, size_class, page, base + __builtin_ctzll(free), base + __builtin_ctzll(carried));
}

mrb_bool mrb_heap_open_run(mrb_state *mrb, unsigned size_class, size_t max_slots) {
  mrb_heap *heap = mrb->gc.heap;
  heap_page *page = heap->current[size_class];
  size_t first;
  while (!page || (first = find_bit(page->live, page->cursor, page->slot_count, FALSE)) == page->slot_count) {
    if (!(page = next_page(mrb, size_class))) return FALSE;
  }
  size_t end = find_bit(page->live, first, page->slot_count, TRUE);
  if (end - first > max_slots) end = first + max_slots;
  flip_bits(page->live, first, end);
  hand_out(mrb, size_class, page, first, end);
  return TRUE;
}

void mrb_heap_close_runs(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  if (!heap->runs_open) return;
  heap->runs_open = FALSE;
  for (struct mrb_slot_run *run = mrb->gc.runs; run < mrb->gc.runs + MRB_SIZE_CLASSES; run++) {
    if (run->next == run->end) continue;
    heap_page *page = page_of(run->next);
    size_t first = slot_index(page, run->next);
    flip_bits(page->live, first, page->cursor);
    heap->stats.allocated -= page->cursor - first;
    page->cursor = first;
    ASAN_POISON_MEMORY_REGION(run->next, run->end - run->next);
    run->end = run->next;
  }
}
