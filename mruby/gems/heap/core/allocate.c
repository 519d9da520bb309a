// mruby's allocation API: malloc and its kin, objects, the arena and registered roots.
#include <string.h>

#include "collector.h"

#include <mruby/data.h>
#include <mruby/error.h>
#include <mruby/hash.h>
#include <mruby/proc.h>
#include <mruby/istruct.h>
#include <mruby/range.h>
#include <mruby/string.h>

mrb_noreturn void mrb_raise_nomemory(mrb_state *mrb);

static mrb_noreturn void out_of_memory(mrb_state *mrb) {
  mrb->gc.out_of_memory = TRUE;
  mrb_raise_nomemory(mrb);
}

MRB_API void *mrb_realloc_simple(mrb_state *mrb, void *block, size_t bytes) {
  mrb_heap *heap = mrb->gc.heap;
  void *result = raw_realloc(mrb, block, bytes);
  if (UNLIKELY(!heap)) return result;
  if (UNLIKELY(!result) && bytes) {
    mrb_heap_collect_full(mrb, FULL_EMERGENCY);
    if (!(result = raw_realloc(mrb, block, bytes))) return NULL;
  }
  heap->malloced_since_full += bytes;
  // Callers do not expect a collection here, so leave it to the next allocation of an object.
  if (UNLIKELY((heap->budget -= (ptrdiff_t)bytes) < 0)) mrb_heap_close_runs(mrb);
  return result;
}

MRB_API void *mrb_realloc(mrb_state *mrb, void *block, size_t bytes) {
  void *result = mrb_realloc_simple(mrb, block, bytes);
  if (UNLIKELY(!result) && bytes) out_of_memory(mrb);
  mrb->gc.out_of_memory = FALSE;
  return result;
}

MRB_API void *mrb_malloc(mrb_state *mrb, size_t bytes) { return mrb_realloc(mrb, NULL, bytes); }

MRB_API void *mrb_malloc_simple(mrb_state *mrb, size_t bytes) { return mrb_realloc_simple(mrb, NULL, bytes); }

MRB_API void *mrb_calloc(mrb_state *mrb, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes)) out_of_memory(mrb);
  return bytes ? memset(mrb_malloc(mrb, bytes), 0, bytes) : NULL;
}

MRB_API void mrb_free(mrb_state *mrb, void *block) { raw_realloc(mrb, block, 0); }

MRB_API void *mrb_alloca(mrb_state *mrb, size_t bytes) {
  static const mrb_data_type scratch = {"scratch memory", mrb_free};
  struct RData *owner = mrb_data_object_alloc(mrb, NULL, NULL, &scratch);
  return owner->data = mrb_malloc(mrb, bytes);
}

char *mrb_heap_refill_slowly(mrb_state *mrb, unsigned size_class) {
  mrb_heap *heap = mrb->gc.heap;
  if (heap->budget < 0) mrb_incremental_gc(mrb);
  size_t max_slots = heap->stress ? 1 : SIZE_MAX;
  if (UNLIKELY(!mrb_heap_open_run(mrb, size_class, max_slots))) {
    mrb_heap_collect_full(mrb, FULL_EMERGENCY);
    if (!mrb_heap_open_run(mrb, size_class, max_slots)) out_of_memory(mrb);
  }
  return mrb->gc.runs[size_class].next;
}

MRB_API void mrb_gc_needs_free(void *object) {
  heap_page *page = page_of(object);
  bit_set(page->owners, slot_index(page, object));
}

MRB_API struct RBasic *mrb_obj_alloc_sized(mrb_state *mrb, enum mrb_vtype tt, struct RClass *c,
                                           size_t bytes) {
  mrb_assert(bytes <= MRB_SLOT_MAX);
  struct RBasic *object = mrb_heap_alloc(mrb, bytes, tt, c, 0, 0);
  memset(object + 1, 0, mrb_slot_round(bytes) - sizeof *object);
  mrb_gc_needs_free(object);
  mrb_gc_arena_push(mrb, object);
  return object;
}

static void check_instance_type(mrb_state *mrb, enum mrb_vtype tt, struct RClass *c) {
  if (tt <= MRB_TT_FREE) mrb_raisef(mrb, E_TYPE_ERROR, "allocation failure of %C (type %d)", c, (int)tt);
  if (!c || tt == MRB_TT_ENV || c->tt == MRB_TT_ENV) return;
  if (c->tt != MRB_TT_CLASS && c->tt != MRB_TT_SCLASS && c->tt != MRB_TT_MODULE) {
    mrb_raise(mrb, E_TYPE_ERROR, "allocation failure");
  }
  enum mrb_vtype expected = MRB_INSTANCE_TT(c);
  if (expected == tt || expected == MRB_TT_FALSE) return;
  if (tt == MRB_TT_SCLASS || tt == MRB_TT_ICLASS || tt == MRB_TT_BIGINT) return;
  mrb_raisef(mrb, E_TYPE_ERROR, "allocation failure of %C", c);
}

mrb_static_assert(sizeof(struct RData) <= MRB_SLOT_MIN && sizeof(struct RIStruct) <= MRB_SLOT_MIN);

static size_t struct_size(enum mrb_vtype tt) {
  switch (tt) {
    case MRB_TT_PROC:
      return sizeof(struct RProc);
    case MRB_TT_ENV:
      return sizeof(struct REnv);
    case MRB_TT_METHOD:
      return sizeof(struct RMethod);
    case MRB_TT_FIBER:
      return sizeof(struct RFiber);
    case MRB_TT_BREAK:
      return sizeof(struct RBreak);
    case MRB_TT_EXCEPTION:
      return sizeof(struct RException);
    case MRB_TT_HASH:
      return sizeof(struct RHash);
    case MRB_TT_RANGE:
      return sizeof(struct RRange);
    default:
      return MRB_SLOT_MIN;
  }
}

MRB_HEAP_INLINE struct RBasic *new_instance(mrb_state *mrb, struct RClass *c, size_t slot_count) {
  struct RObject *object = mrb_heap_object(mrb, c, slot_count);
  mrb_gc_arena_push(mrb, object);
  return (struct RBasic *)object;
}

__attribute__((noinline)) static struct RBasic *new_of_any_type(mrb_state *mrb, enum mrb_vtype tt,
                                                                struct RClass *c) {
  check_instance_type(mrb, tt, c);
  switch (tt) {
    case MRB_TT_OBJECT:
      return new_instance(mrb, c, mrb_class_next_instance_slots(mrb, c));
    case MRB_TT_ARRAY:
    case MRB_TT_STRUCT:
      return (struct RBasic *)mrb_ary_alloc(mrb, tt, c, 0);
    case MRB_TT_STRING: {
      struct RString *s = (struct RString *)mrb_obj_alloc_sized(mrb, tt, c, sizeof *s);
      s->flags = MRB_STR_EMBED;
      s->ptr = RSTR_EMBED_PTR(s);
      return (struct RBasic *)s;
    }
    case MRB_TT_CLASS:
    case MRB_TT_MODULE:
    case MRB_TT_SCLASS:
    case MRB_TT_ICLASS: {
      struct RBasic *object = mrb_obj_alloc_sized(mrb, tt, c, sizeof(struct RClass));
      object->aux = ++mrb->gc.heap->last_class_id;
      return object;
    }
    default:
      return mrb_obj_alloc_sized(mrb, tt, c, struct_size(tt));
  }
}

MRB_API struct RBasic *mrb_obj_alloc(mrb_state *mrb, enum mrb_vtype tt, struct RClass *c) {
  if (tt == MRB_TT_OBJECT && c && c->layout && c->layout->next_slots)
    return new_instance(mrb, c, c->layout->next_slots);
  return new_of_any_type(mrb, tt, c);
}

MRB_API mrb_value mrb_heap_boxed_float(mrb_state *mrb, mrb_float f) {
  struct RFloat *box =
      mrb_heap_alloc(mrb, sizeof *box, MRB_TT_FLOAT, mrb->float_class, MRB_FL_OBJ_IS_FROZEN, 0);
  box->f = f;
  return mrb_obj_value(box);
}

MRB_API void mrb_gc_protect(mrb_state *mrb, mrb_value value) {
  if (mrb_immediate_p(value) || !mrb_basic_ptr(value)->gc) return;
  mrb_gc *gc = &mrb->gc;
  if (UNLIKELY(gc->arena_idx >= gc->arena_capa)) {
    if (gc->arena_capa > INT_MAX / 2) out_of_memory(mrb);
    int capacity = gc->arena_capa ? gc->arena_capa * 2 : MRB_GC_ARENA_SIZE;
    gc->arena = mrb_realloc(mrb, gc->arena, capacity * sizeof *gc->arena);
    gc->arena_capa = capacity;
  }
  gc->arena[gc->arena_idx++] = mrb_basic_ptr(value);
}

MRB_API void mrb_gc_register(mrb_state *mrb, mrb_value value) {
  if (mrb_immediate_p(value)) return;
  if (!stack_push(mrb, &mrb->gc.heap->registered, mrb_ptr(value))) out_of_memory(mrb);
}

MRB_API void mrb_gc_unregister(mrb_state *mrb, mrb_value value) {
  pointer_stack *registered = &mrb->gc.heap->registered;
  for (size_t i = registered->count; i-- > 0;) {
    if (registered->items[i] == mrb_ptr(value)) {
      registered->items[i] = registered->items[--registered->count];
      return;
    }
  }
}
