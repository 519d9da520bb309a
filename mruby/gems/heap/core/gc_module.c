// The GC module.
#include <malloc.h>

#include "collector.h"

#include <mruby/hash.h>
#include <mruby/presym.h>

// Takes, and ignores, CRuby's keywords: every requested collection is full and immediate.
static mrb_value gc_start(mrb_state *mrb, mrb_value self) {
  mrb_full_gc(mrb);
  return mrb_nil_value();
}

static mrb_value switch_off(mrb_state *mrb, mrb_bool disabled) {
  mrb_bool was_disabled = mrb->gc.disabled;
  mrb->gc.disabled = disabled;
  return mrb_bool_value(was_disabled);
}

static mrb_value gc_enable(mrb_state *mrb, mrb_value self) { return switch_off(mrb, FALSE); }

static mrb_value gc_disable(mrb_state *mrb, mrb_value self) { return switch_off(mrb, TRUE); }

static mrb_value set_ratio(mrb_state *mrb, int *ratio) {
  mrb_int percent = mrb_as_int(mrb, mrb_get_arg1(mrb));
  if (percent < 1 || percent > INT_MAX) mrb_raisef(mrb, E_ARGUMENT_ERROR, "ratio out of range: %i", percent);
  *ratio = (int)percent;
  return mrb_fixnum_value(percent);
}

static mrb_value gc_interval_ratio(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(mrb->gc.heap->interval_ratio);
}

static mrb_value gc_set_interval_ratio(mrb_state *mrb, mrb_value self) {
  return set_ratio(mrb, &mrb->gc.heap->interval_ratio);
}

static mrb_value gc_step_ratio(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(mrb->gc.heap->step_ratio);
}

static mrb_value gc_set_step_ratio(mrb_state *mrb, mrb_value self) {
  return set_ratio(mrb, &mrb->gc.heap->step_ratio);
}

static mrb_value gc_generational_mode(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb->gc.heap->generational);
}

static mrb_value gc_set_generational_mode(mrb_state *mrb, mrb_value self) {
  mrb_heap_set_generational(mrb, mrb_test(mrb_get_arg1(mrb)));
  return gc_generational_mode(mrb, self);
}

static mrb_value gc_stress(mrb_state *mrb, mrb_value self) { return mrb_bool_value(mrb->gc.heap->stress); }

static mrb_value gc_set_stress(mrb_state *mrb, mrb_value self) {
  mrb_gc_stress(mrb, mrb_test(mrb_get_arg1(mrb)));
  return gc_stress(mrb, self);
}

static mrb_value gc_count(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(mrb->gc.heap->stats.minor + mrb->gc.heap->stats.full);
}

static void put_count(mrb_state *mrb, mrb_value hash, mrb_sym key, size_t count) {
  mrb_hash_set(mrb, hash, mrb_symbol_value(key), mrb_fixnum_value(count));
}

static mrb_value gc_compact(mrb_state *mrb, mrb_value self) {
  const mrb_heap *heap = mrb->gc.heap;
  size_t reembedded = heap->stats.reembedded, moved = heap->stats.moved;
  mrb_heap_collect_full(mrb, FULL_COMPACT);
  reembedded = heap->stats.reembedded - reembedded;
  moved = heap->stats.moved - moved;
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  mrb_value result = mrb_hash_new(mrb);
  put_count(mrb, result, MRB_SYM(reembedded), reembedded);
  put_count(mrb, result, MRB_SYM(moved), moved);
  return result;
}

typedef struct {
  size_t pages, slots, live_slots;
} usage;

// Adds to the page's size class, and to the total after the last.
static void count_page(mrb_state *mrb, heap_page *page, void *data) {
  usage *by_size = data, *counts[] = {&by_size[page->size_class], &by_size[MRB_SIZE_CLASSES]};
  size_t live = mrb_heap_bitmap_count(mrb_heap_occupied(mrb->gc.heap, page));
  for (size_t i = 0; i < 2; i++) {
    counts[i]->pages++;
    counts[i]->slots += page->slot_count;
    counts[i]->live_slots += live;
  }
}

static mrb_value put_usage(mrb_state *mrb, mrb_value hash, usage counts) {
  put_count(mrb, hash, MRB_SYM(heap_allocated_pages), counts.pages);
  put_count(mrb, hash, MRB_SYM(heap_available_slots), counts.slots);
  put_count(mrb, hash, MRB_SYM(heap_live_slots), counts.live_slots);
  put_count(mrb, hash, MRB_SYM(heap_free_slots), counts.slots - counts.live_slots);
  return hash;
}

static mrb_value gc_stat(mrb_state *mrb, mrb_value self) {
  mrb_value request = mrb_nil_value();
  mrb_get_args(mrb, "|o", &request);
  if (!mrb_nil_p(request) && !mrb_hash_p(request) && !mrb_symbol_p(request)) {
    mrb_raise(mrb, E_TYPE_ERROR, "non-hash or symbol given");
  }
  usage by_size[MRB_SIZE_CLASSES + 1] = {0};
  mrb_heap_close_runs(mrb);
  mrb_heap_each_page(mrb, count_page, by_size);
  const mrb_heap heap = *mrb->gc.heap;

  mrb_value stat = mrb_hash_p(request) ? request : mrb_hash_new(mrb);
  put_count(mrb, stat, MRB_SYM(count), heap.stats.minor + heap.stats.full);
  put_count(mrb, stat, MRB_SYM(minor_gc_count), heap.stats.minor);
  put_count(mrb, stat, MRB_SYM(major_gc_count), heap.stats.full);
  put_count(mrb, stat, MRB_SYM(time), heap.stats.nanoseconds / 1000000);
  put_count(mrb, stat, MRB_SYM(longest_pause_us), heap.stats.longest_pause / 1000);
  put_usage(mrb, stat, by_size[MRB_SIZE_CLASSES]);
  put_count(mrb, stat, MRB_SYM(old_objects), heap.old_objects);
  put_count(mrb, stat, MRB_SYM(old_bytes), heap.old_bytes);
  put_count(mrb, stat, MRB_SYM(total_freed_pages), heap.stats.released_pages);
  put_count(mrb, stat, MRB_SYM(total_reembedded_objects), heap.stats.reembedded);
  put_count(mrb, stat, MRB_SYM(total_moved_objects), heap.stats.moved);
  put_count(mrb, stat, MRB_SYM(total_allocated_objects), heap.stats.allocated);
  put_count(mrb, stat, MRB_SYM(total_freed_objects),
            heap.stats.allocated - by_size[MRB_SIZE_CLASSES].live_slots);
  if (mrb_symbol_p(request) && mrb_hash_key_p(mrb, stat, request)) return mrb_hash_get(mrb, stat, request);

  mrb_value sizes = mrb_hash_new(mrb);
  for (unsigned i = 0; i < MRB_SIZE_CLASSES; i++) {
    mrb_value counts = put_usage(mrb, mrb_hash_new(mrb), by_size[i]);
    mrb_hash_set(mrb, sizes, mrb_fixnum_value(mrb_size_class_bytes(i)), counts);
  }
  mrb_hash_set(mrb, stat, mrb_symbol_value(MRB_SYM(slot_sizes)), sizes);
  if (!mrb_symbol_p(request)) return stat;
  if (mrb_symbol(request) != MRB_SYM(slot_sizes))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "unknown key: %v", request);
  return sizes;
}

static mrb_value gc_total_time(mrb_state *mrb, mrb_value self) {
  return mrb_int_value(mrb, mrb->gc.heap->stats.nanoseconds);
}

void mrb_init_gc(mrb_state *mrb) {
  struct RClass *gc = mrb_define_module_id(mrb, MRB_SYM(GC));
  mrb_define_class_method_id(mrb, gc, MRB_SYM(start), gc_start, MRB_ARGS_OPT(1));
  mrb_define_class_method_id(mrb, gc, MRB_SYM(compact), gc_compact, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, gc, MRB_SYM(enable), gc_enable, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, gc, MRB_SYM(disable), gc_disable, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, gc, MRB_SYM(count), gc_count, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, gc, MRB_SYM(stat), gc_stat, MRB_ARGS_OPT(1));
  mrb_define_class_method_id(mrb, gc, MRB_SYM(total_time), gc_total_time, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, gc, MRB_SYM(stress), gc_stress, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, gc, MRB_SYM_E(stress), gc_set_stress, MRB_ARGS_REQ(1));
  mrb_define_class_method_id(mrb, gc, MRB_SYM(interval_ratio), gc_interval_ratio, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, gc, MRB_SYM_E(interval_ratio), gc_set_interval_ratio, MRB_ARGS_REQ(1));
  mrb_define_class_method_id(mrb, gc, MRB_SYM(step_ratio), gc_step_ratio, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, gc, MRB_SYM_E(step_ratio), gc_set_step_ratio, MRB_ARGS_REQ(1));
  mrb_define_class_method_id(mrb, gc, MRB_SYM(generational_mode), gc_generational_mode, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, gc, MRB_SYM_E(generational_mode), gc_set_generational_mode,
                             MRB_ARGS_REQ(1));
}
