// Finding what is reachable: roots, the references of each type, and the write barriers.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector.h"

#include <mruby/error.h>
#include <mruby/hash.h>
#include <mruby/range.h>
#include <mruby/string.h>
// Last, as it declares more for each header above.
#include <mruby/internal.h>

// A container longer than this is not traced again for the sake of one new reference.
enum { RETRACE_MAX_LENGTH = 128 };

// The work of looking up a stack word, as the bytes that could be marked in the same time.
enum { AMBIGUOUS_WORD_COST = 32 };

// How firmly a reference holds its object in place.
typedef enum { HOLD_LOOSE, HOLD_ADDRESS, HOLD_CONTENTS } hold;

// Without memory to grow, the stack forgets its older half. They are found again by a pass over the
// heap, while the newer half carries on to the end of any long chain.
__attribute__((noinline)) static void overflow(mrb_heap *heap, pointer_stack *stack, struct RBasic *object) {
  heap->overflowed = TRUE;
  if (!stack->count) return;
  size_t kept = stack->count / 2;
  memmove(stack->items, stack->items + stack->count - kept, kept * sizeof *stack->items);
  stack->items[kept] = object;
  stack->count = kept + 1;
}

MRB_HEAP_INLINE void push_marked(mrb_state *mrb, pointer_stack *stack, struct RBasic *object) {
  if (UNLIKELY(!stack_push(mrb, stack, object))) overflow(mrb->gc.heap, stack, object);
}

// Marks an unmarked object, and returns the size of its slot.
MRB_HEAP_INLINE size_t paint(struct RBasic *object, uint8_t colour) {
  heap_page *page = page_of(object);
  bit_set(page->marks, slot_index(page, object));
  object->gc = (object->gc & ~(MRB_GC_YOUNG | MRB_GC_EVEN | MRB_GC_ODD | MRB_GC_WATCHED)) | colour;
  return page->slot_size;
}

MRB_HEAP_INLINE void shade(mrb_state *mrb, mrb_heap *heap, struct RBasic *object) {
  if (!(object->gc & heap->unmarked)) return;
  heap->old_bytes += paint(object, heap->colour);
  heap->old_objects++;
  push_marked(mrb, &heap->gray, object);
}

static void verify_reference(mrb_heap *heap, struct RBasic *object) {
  const char *fault;
  if (mrb_heap_find(heap, object) != object) {
    if (!object->gc) return;
    fault = "a free slot";
  } else if (object->gc & heap->unmarked) {
    fault = "an unmarked object, so a write barrier is missing";
  } else {
    return;
  }
  fprintf(stderr, "heap verifier: %p (type %d) refers to %p (type %d), %s\n", (const void *)heap->verified,
          heap->verified ? (int)heap->verified->tt : -1, (void *)object, (int)object->tt, fault);
  abort();
}

// Returns where the object now is.
MRB_HEAP_INLINE struct RBasic *visit(mrb_state *mrb, mrb_heap *heap, trace_mode mode, struct RBasic *object,
                                     hold firmness) {
  if (mode == TRACE_FORWARD) return object->tt == MRB_TT_FREE ? (struct RBasic *)object->c : object;
  if (mode == TRACE_VERIFY) {
    verify_reference(heap, object);
    return object;
  }
  if (mode == TRACE_MARK_AND_PIN && firmness != HOLD_LOOSE && object->gc) {
    heap_page *page = page_of(object);
    size_t index = slot_index(page, object);
    bit_set(page->pinned, index);
    if (firmness == HOLD_CONTENTS) bit_set(page->held, index);
  }
  shade(mrb, heap, object);
  return object;
}

MRB_HEAP_INLINE void visit_slots(mrb_state *mrb, mrb_heap *heap, trace_mode mode, mrb_value *slots,
                                 size_t count) {
  for (mrb_value *slot = slots, *end = slots + count; slot < end; slot++) {
    if (mrb_immediate_p(*slot)) continue;
    struct RBasic *object = visit(mrb, heap, mode, mrb_basic_ptr(*slot), HOLD_LOOSE);
    if (mode == TRACE_FORWARD) *slot = mrb_obj_value(object);
  }
}

MRB_API void mrb_gc_mark(mrb_state *mrb, struct RBasic *object) {
  if (object) visit(mrb, mrb->gc.heap, mrb->gc.heap->mode, object, HOLD_CONTENTS);
}

MRB_API void mrb_gc_mark_slot(mrb_state *mrb, mrb_value *slot) {
  visit_slots(mrb, mrb->gc.heap, mrb->gc.heap->mode, slot, 1);
}

void mrb_heap_mark_in_place(mrb_state *mrb, mrb_value value) {
  if (!mrb_immediate_p(value))
    visit(mrb, mrb->gc.heap, mrb->gc.heap->mode, mrb_basic_ptr(value), HOLD_ADDRESS);
}

// Constants are cached, and C data keeps copies of what its variables keep alive, so none moves.
void mrb_heap_mark_table(mrb_state *mrb, const iv_tbl *table) {
  if (!table) return;
  for (size_t i = 0; i < table->used; i++) mrb_heap_mark_in_place(mrb, table->values[i]);
  mrb->gc.heap->traced_bytes += table->used * sizeof(mrb_value);
}

static void mark_word(mrb_state *mrb, mrb_heap *heap, void *word) {
  struct RBasic *object = mrb_heap_find(heap, word);
  if (object) {
    visit(mrb, heap, heap->mode, object, HOLD_CONTENTS);
  } else if (heap->mode == TRACE_MARK_AND_PIN && !stack_push(mrb, &heap->raw_words, word)) {
    heap->mode = TRACE_MARK;  // Without every word, no buffer is known to be unused.
  }
}

__attribute__((no_sanitize_address)) static void scan_words(mrb_state *mrb, const void *from, const void *to,
                                                            void *fake_stack) {
  mrb_heap *heap = mrb->gc.heap;
  void *const *word = (void *const *)(((uintptr_t)from + sizeof(void *) - 1) & ~(sizeof(void *) - 1));
  for (; (const void *)(word + 1) <= to; word++) {
    heap->traced_bytes += AMBIGUOUS_WORD_COST;
    if ((uintptr_t)*word < MRB_PAGE_BYTES) continue;
    mark_word(mrb, heap, *word);
#ifdef HEAP_ASAN
    // ASan may keep a frame's variables off the stack.
    void *frame, *frame_end;
    if (fake_stack && __asan_addr_is_in_fake_stack(fake_stack, *word, &frame, &frame_end)) {
      scan_words(mrb, frame, frame_end, NULL);
    }
#endif
  }
}

MRB_API void mrb_gc_scan_range(mrb_state *mrb, const void *from, const void *to) {
  if (mrb->gc.heap->mode > TRACE_MARK_AND_PIN) return;
#ifdef HEAP_ASAN
  scan_words(mrb, from, to, __asan_get_current_fake_stack());
#else
  scan_words(mrb, from, to, NULL);
#endif
}

MRB_API const void *mrb_gc_thread_stack_base(void) {
  static _Thread_local const char *base;
  if (base) return base;
  pthread_attr_t attributes;
  void *low;
  size_t size;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) {
    fputs("mruby: cannot find the bounds of this thread's stack (is /proc mounted?)\n", stderr);
    abort();
  }
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return base = (const char *)low + size;
}

__attribute__((noinline)) static void scan_callers(mrb_state *mrb) {
  const void *base = mrb->gc.stack_base ? mrb->gc.stack_base : mrb_gc_thread_stack_base();
  mrb_gc_scan_range(mrb, __builtin_frame_address(0), base);
}

__attribute__((noinline)) static void scan_native_stack(mrb_state *mrb) {
  __builtin_unwind_init();  // Saves the registers in this frame; setjmp would scramble some.
  scan_callers(mrb);
  mrb_gc_keep(mrb);  // Rules out a tail call, which would drop the frame.
}

void mrb_heap_mark_roots(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  void *const named[] = {
      mrb->object_class, mrb->class_class,   mrb->module_class,     mrb->proc_class,
      mrb->string_class, mrb->array_class,   mrb->hash_class,       mrb->range_class,
      mrb->float_class,  mrb->integer_class, mrb->true_class,       mrb->false_class,
      mrb->nil_class,    mrb->symbol_class,  mrb->kernel_module,    mrb->top_self,
      mrb->exc,          mrb->nomem_err,     mrb->eException_class, mrb->eStandardError_class,
      mrb->stack_err};
  for (size_t i = 0; i < sizeof named / sizeof *named; i++) mrb_gc_mark(mrb, named[i]);
  for (int i = 0; i < mrb->gc.arena_idx; i++) mrb_gc_mark(mrb, mrb->gc.arena[i]);
  for (size_t i = 0; i < heap->registered.count; i++) mrb_gc_mark(mrb, heap->registered.items[i]);
  heap->traced_bytes += (mrb->gc.arena_idx + heap->registered.count) * sizeof(void *);
  mrb_gc_mark_gv(mrb);
  mrb_vm_mark_roots(mrb);
  scan_native_stack(mrb);
}

size_t mrb_heap_buffer_bytes(struct RBasic *object) {
  switch (object->tt) {
    case MRB_TT_ARRAY:
    case MRB_TT_STRUCT:
      return mrb_ary_buffer_bytes((struct RArray *)object);
    case MRB_TT_STRING:
      return mrb_str_memsize((struct RString *)object);
    case MRB_TT_HASH:
      return mrb_hash_memsize(mrb_obj_value(object));
    case MRB_TT_BIGINT:
      return mrb_bint_memsize(mrb_obj_value(object));
    default:
      return 0;
  }
}

static void trace_other_types(mrb_state *mrb, struct RBasic *object) {
  switch (object->tt) {
    case MRB_TT_ICLASS:
      mrb_vm_mark_object(mrb, object);
      return;  // Its variables are its module's.
    case MRB_TT_CLASS:
    case MRB_TT_MODULE:
    case MRB_TT_SCLASS:
    case MRB_TT_EXCEPTION:
    case MRB_TT_METHOD:
    case MRB_TT_PROC:
    case MRB_TT_ENV:
    case MRB_TT_FIBER:
    case MRB_TT_BREAK:
      mrb_vm_mark_object(mrb, object);
      break;
    case MRB_TT_HASH:
      mrb_gc_mark_hash(mrb, (struct RHash *)object);
      break;
    case MRB_TT_RANGE:
      mrb_gc_mark_range(mrb, (struct RRange *)object);
      break;
    case MRB_TT_RATIONAL:
    case MRB_TT_COMPLEX:
      for (int part = 0; part < 2; part++) mrb_heap_mark_in_place(mrb, ((mrb_value *)(object + 1))[part]);
      break;
    default:
      break;
  }
  mrb_heap_mark_table(mrb, mrb_obj_iv_table(object));
}

// The number of leading elements, in fours, that are fixnums. Tables of them are common and large.
MRB_HEAP_INLINE size_t leading_fixnums(const struct RArray *a) {
  const mrb_value *four = a->ptr, *end = four + (a->len & ~3);
  while (four < end && four[0].w & four[1].w & four[2].w & four[3].w & WORDBOX_FIXNUM_FLAG) four += 4;
  return four - a->ptr;
}

// Visits an object's references, and returns the bytes of its buffer.
MRB_HEAP_INLINE size_t trace(mrb_state *mrb, mrb_heap *heap, trace_mode mode, struct RBasic *object) {
  if (object->c) visit(mrb, heap, mode, (struct RBasic *)object->c, HOLD_LOOSE);
  if (object->tt == MRB_TT_OBJECT) {
    struct RObject *o = (struct RObject *)object;
    visit_slots(mrb, heap, mode, o->slots, o->slot_count);
    if (LIKELY(!o->iv)) return 0;
    visit_slots(mrb, heap, mode, o->iv->values, o->iv->used);
    return mrb_iv_table_bytes(o->iv);
  }
  if (object->tt == MRB_TT_ARRAY || object->tt == MRB_TT_STRUCT) {
    struct RArray *a = (struct RArray *)object;
    size_t skipped = leading_fixnums(a);
    visit_slots(mrb, heap, mode, a->ptr + skipped, a->len - skipped);
    if (UNLIKELY(object->gc & MRB_GC_SIDE_IVARS)) mrb_heap_mark_table(mrb, mrb_obj_iv_table(object));
    return ARY_EMBED_P(a) ? 0 : mrb_ary_buffer_bytes(a);
  }
  trace_other_types(mrb, object);
  return mrb_heap_buffer_bytes(object);
}

MRB_HEAP_INLINE void watch(mrb_state *mrb, mrb_heap *heap, struct RBasic *object) {
  if (UNLIKELY(object->gc & MRB_GC_UNBARRIERED)) {
    push_marked(mrb, &heap->remembered, object);
  } else {
    object->gc |= MRB_GC_WATCHED;
  }
}

// Strings and numbers cost the same to trace however long they are.
static inline size_t tracing_cost(const struct RBasic *object, size_t buffer_bytes) {
  return MRB_SLOT_MIN + (object->tt == MRB_TT_STRING || object->tt == MRB_TT_BIGINT ? 0 : buffer_bytes);
}

// Whether an Array or String might fit a slot of half the size.
MRB_HEAP_INLINE mrb_bool oversized_p(const void *object, size_t content_bytes) {
  size_t half = mrb_slot_size(object) / 2;
  return half >= MRB_SLOT_MIN && half >= offsetof(struct RArray, as) + content_bytes;
}

// Finds the references of an object that has no others but its class, and needs no other care.
// Only objects of the VM's types are ever unbarriered.
MRB_HEAP_INLINE mrb_bool simple_p(struct RBasic *object, mrb_bool reshaping, const mrb_value **slots,
                                  size_t *count) {
  if (object->tt == MRB_TT_OBJECT) {
    const struct RObject *o = (struct RObject *)object;
    *slots = o->slots;
    *count = o->slot_count;
    return !o->iv;
  }
  if (object->gc & MRB_GC_SIDE_IVARS) return FALSE;
  if (object->tt == MRB_TT_STRING) {
    const struct RString *s = (struct RString *)object;
    *slots = (const mrb_value *)s;
    *count = 0;
    return RSTR_EMBED_P(s) && !(reshaping && oversized_p(s, s->len + 1));
  }
  if (object->tt == MRB_TT_HASH) {
    mrb_words entries = mrb_hash_few_entries((struct RHash *)object, reshaping);
    *slots = entries.first;
    *count = entries.count;
    return entries.first != NULL;
  }
  if (object->tt != MRB_TT_ARRAY && object->tt != MRB_TT_STRUCT) return FALSE;
  const struct RArray *a = (struct RArray *)object;
  if (!ARY_EMBED_P(a) ||
      (reshaping && object->tt == MRB_TT_ARRAY && oversized_p(a, a->len * sizeof(mrb_value))))
    return FALSE;
  size_t skipped = leading_fixnums(a);
  *slots = a->ptr + skipped;
  *count = a->len - skipped;
  return TRUE;
}

MRB_HEAP_INLINE struct RBasic **push_objects(struct RBasic **top, const mrb_value *slots, size_t count) {
  for (const mrb_value *end = slots + count; slots < end; slots++) {
    if (!mrb_immediate_p(*slots)) *top++ = mrb_basic_ptr(*slots);
  }
  return top;
}

__attribute__((noinline)) static void leave_gray(mrb_state *mrb, struct RBasic *object) {
  shade(mrb, mrb->gc.heap, object);
}

MRB_HEAP_INLINE void shade_class(mrb_state *mrb, const struct RBasic *object, uint8_t unmarked) {
  if (object->c && UNLIKELY(object->c->gc & unmarked)) leave_gray(mrb, (struct RBasic *)object->c);
}

enum { SLICE_SLOTS = MRB_SLOT_MAX / sizeof(mrb_value) };

// Marks depth first from at most SLICE_SLOTS values through simple objects, which are most of a
// heap, leaving the others gray. Each reference waits in a short queue while its object is fetched
// from memory. It stops soon after heap->old_bytes passes `limit`.
MRB_HEAP_INLINE void mark_simple_in(mrb_state *mrb, mrb_bool reshaping, const mrb_value *slots, size_t count,
                                    size_t limit) {
  enum { QUEUE = 8, STACK = 512 };
  struct RBasic *queue[QUEUE], *stack[STACK + SLICE_SLOTS];
  struct RBasic **top = push_objects(stack, slots, count);
  mrb_heap *heap = mrb->gc.heap;
  const uint8_t unmarked = heap->unmarked, colour = heap->colour | MRB_GC_WATCHED;
  size_t head = 0, tail = 0;
  for (;;) {
    if (top > stack) {
      __builtin_prefetch(queue[tail++ % QUEUE] = *--top, 1);
      if (tail - head < QUEUE) continue;
    } else if (head == tail) {
      return;
    }
    struct RBasic *object = queue[head++ % QUEUE];
    if (!(object->gc & unmarked)) continue;
    if (UNLIKELY(!simple_p(object, reshaping, &slots, &count) ||
                 (count && (top >= stack + STACK || heap->old_bytes >= limit)))) {
      leave_gray(mrb, object);
      continue;
    }
    heap->old_bytes += paint(object, colour);
    heap->old_objects++;
    top = push_objects(top, slots, count);
    shade_class(mrb, object, unmarked);
  }
}

__attribute__((noinline)) static void mark_simple(mrb_state *mrb, const mrb_value *slots, size_t count,
                                                  size_t limit) {
  if (mrb->gc.heap->mode == TRACE_MARK_AND_PIN) {
    mark_simple_in(mrb, TRUE, slots, count, limit);
  } else {
    mark_simple_in(mrb, FALSE, slots, count, limit);
  }
}

MRB_HEAP_INLINE uintptr_t common_tags(const mrb_value *four) {
  return four[0].w & four[1].w & four[2].w & four[3].w;
}

MRB_HEAP_INLINE mrb_bool all_fixnums_p(const struct RArray *a) {
  const mrb_value *next = a->ptr;
  uintptr_t tags = WORDBOX_FIXNUM_FLAG;
  if (a->len < 4) return a->len == 0 || (tags & next[0].w & next[a->len / 2].w & next[a->len - 1].w);
  const mrb_value *last = next + a->len - 4;
  for (tags &= common_tags(last); next < last && tags; next += 4) tags &= common_tags(next);
  return tags;
}

// Whether an object is a String or an Array of fixnums that needs no care but its mark.
MRB_HEAP_INLINE mrb_bool leaf_p(const mrb_state *mrb, const struct RBasic *object, mrb_bool reshaping) {
  if (object->gc & MRB_GC_SIDE_IVARS) return FALSE;
  if (object->tt == MRB_TT_ARRAY && object->c == mrb->array_class) {
    const struct RArray *a = (const struct RArray *)object;
    return ARY_EMBED_P(a) && all_fixnums_p(a) && !(reshaping && oversized_p(a, a->len * sizeof(mrb_value)));
  }
  const struct RString *s = (const struct RString *)object;
  return object->tt == MRB_TT_STRING && object->c == mrb->string_class && RSTR_EMBED_P(s) &&
         !(reshaping && oversized_p(s, s->len + 1));
}

// Marks a run of leaves, such as the rows of a table, and returns where it ends. Their classes are roots.
__attribute__((noinline)) static const mrb_value *mark_leaves(mrb_state *mrb, const mrb_value *slot,
                                                              const mrb_value *end) {
  enum { AHEAD = 8 };
  mrb_heap *heap = mrb->gc.heap;
  const uint8_t unmarked = heap->unmarked, colour = heap->colour | MRB_GC_WATCHED;
  const mrb_bool reshaping = heap->mode == TRACE_MARK_AND_PIN;
  size_t bytes = 0, objects = 0;
  for (; slot + AHEAD < end; slot++) {
    if (mrb_immediate_p(*slot)) continue;
    __builtin_prefetch((void *)slot[AHEAD].w, 1);
    struct RBasic *object = mrb_basic_ptr(*slot);
    if (!(object->gc & unmarked)) continue;
    if (!leaf_p(mrb, object, reshaping)) break;
    bytes += paint(object, colour);
    objects++;
  }
  heap->old_bytes += bytes;
  heap->old_objects += objects;
  return slot;
}

static void mark_elements(mrb_state *mrb, const struct RArray *a, size_t limit) {
  const mrb_value *slot = a->ptr + leading_fixnums(a), *end = a->ptr + a->len;
  for (size_t count; slot < end; slot += count) {
    slot = mark_leaves(mrb, slot, end);
    count = end - slot < SLICE_SLOTS ? end - slot : SLICE_SLOTS;
    mark_simple(mrb, slot, count, limit);
  }
}

// Traces a gray object of any kind, and returns the cost. `limit` is as for mark_simple.
__attribute__((noinline)) static size_t blacken(mrb_state *mrb, mrb_heap *heap, struct RBasic *object,
                                                size_t limit) {
  watch(mrb, heap, object);
  size_t before = heap->old_bytes, buffer_bytes;
  if (object->tt == MRB_TT_ARRAY && !(object->gc & MRB_GC_SIDE_IVARS)) {
    shade_class(mrb, object, heap->unmarked);
    mark_elements(mrb, (struct RArray *)object, limit);
    buffer_bytes = mrb_ary_buffer_bytes((struct RArray *)object);
  } else {
    // Loose references are marked alike in both marking modes.
    buffer_bytes = trace(mrb, heap, TRACE_MARK, object);
  }
  size_t cost = tracing_cost(object, buffer_bytes) + heap->old_bytes - before;
  heap->old_bytes += buffer_bytes;
  if (heap->mode == TRACE_MARK_AND_PIN && mrb_heap_misfit_p(object)) stack_push(mrb, &heap->misfits, object);
  return cost;
}

mrb_bool mrb_heap_drain(mrb_state *mrb, size_t bytes) {
  mrb_heap *heap = mrb->gc.heap;
  for (size_t done = 0; heap->gray.count && done < bytes;) {
    struct RBasic *object = heap->gray.items[--heap->gray.count];
    size_t before = heap->old_bytes, count;
    const mrb_value *slots;
    if (!simple_p(object, heap->mode == TRACE_MARK_AND_PIN, &slots, &count)) {
      done += blacken(mrb, heap, object, before + (bytes - done));
      continue;
    }
    object->gc |= MRB_GC_WATCHED;
    shade_class(mrb, object, heap->unmarked);
    if (count) mark_simple(mrb, slots, count, before + (bytes - done));
    done += mrb_slot_size(object) + heap->old_bytes - before;
  }
  return !heap->gray.count;
}

static void retrace_object(mrb_state *mrb, struct RBasic *object, void *data) {
  mrb_heap *heap = mrb->gc.heap;
  if (object->tt == MRB_TT_FREE) return;
  heap->verified = object;
  if (heap->mode <= TRACE_MARK_AND_PIN && !(object->gc & MRB_GC_UNBARRIERED)) object->gc |= MRB_GC_WATCHED;
  heap->traced_bytes += tracing_cost(object, trace(mrb, heap, heap->mode, object));
}

static void retrace_page(mrb_state *mrb, heap_page *page, void *data) {
  mrb_heap_each_in_bitmap(mrb, page, page->marks, retrace_object, NULL);
}

void mrb_heap_retrace(mrb_state *mrb, trace_mode mode) {
  mrb_heap *heap = mrb->gc.heap;
  trace_mode outer = heap->mode;
  heap->mode = mode;
  heap->verified = NULL;
  mrb_heap_mark_roots(mrb);
  mrb_heap_each_page(mrb, retrace_page, NULL);
  heap->mode = outer;
}

static void retrace_remembered(mrb_state *mrb) {
  pointer_stack *remembered = &mrb->gc.heap->remembered;
  size_t kept = 0;
  for (size_t i = 0; i < remembered->count; i++) {
    struct RBasic *object = remembered->items[i];
    retrace_object(mrb, object, NULL);
    if (object->gc & MRB_GC_UNBARRIERED) remembered->items[kept++] = object;
  }
  remembered->count = kept;
}

void mrb_heap_finish_marking(mrb_state *mrb) {
  mrb_heap *heap = mrb->gc.heap;
  retrace_remembered(mrb);
  mrb_heap_mark_roots(mrb);
  mrb_heap_drain(mrb, PTRDIFF_MAX);
  while (heap->overflowed) {
    heap->overflowed = FALSE;
    heap->needs_full = TRUE;  // The remembered set may be incomplete.
    heap->mode = TRACE_MARK;
    size_t marked = heap->old_objects;
    mrb_heap_retrace(mrb, TRACE_MARK);
    mrb_heap_drain(mrb, PTRDIFF_MAX);
    if (heap->old_objects == marked) heap->overflowed = FALSE;
  }
  if (heap->stress) mrb_heap_retrace(mrb, TRACE_VERIFY);
}

// Whether the next collection, or the one under way, relies on having traced `parent`.
static mrb_bool counts_as_traced(const mrb_heap *heap, const struct RBasic *parent) {
  return heap->generational || (heap->phase == MRB_GC_STATE_MARK && !(parent->gc & heap->unmarked));
}

MRB_API void mrb_write_barrier(mrb_state *mrb, struct RBasic *parent) {
  if (!(parent->gc & MRB_GC_WATCHED)) return;
  parent->gc &= ~MRB_GC_WATCHED;
  if (counts_as_traced(mrb->gc.heap, parent)) push_marked(mrb, &mrb->gc.heap->remembered, parent);
}

static mrb_bool long_container_p(mrb_state *mrb, struct RBasic *object) {
  if (object->tt == MRB_TT_ARRAY) return ((struct RArray *)object)->len > RETRACE_MAX_LENGTH;
  return object->tt == MRB_TT_HASH && mrb_hash_size(mrb, mrb_obj_value(object)) > RETRACE_MAX_LENGTH;
}

MRB_API void mrb_gc_remember(mrb_state *mrb, struct RBasic *parent, struct RBasic *child) {
  mrb_heap *heap = mrb->gc.heap;
  if (counts_as_traced(heap, parent) && (!heap->generational || long_container_p(mrb, parent))) {
    shade(mrb, heap, child);
  } else {
    mrb_write_barrier(mrb, parent);
  }
}

MRB_API void mrb_field_write_barrier(mrb_state *mrb, struct RBasic *parent, struct RBasic *child) {
  if (parent->gc & MRB_GC_WATCHED && child) mrb_gc_remember(mrb, parent, child);
}
