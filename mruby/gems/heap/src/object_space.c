// The ObjectSpace module.
#include "../core/collector.h"

#include <mruby/hash.h>
#include <mruby/presym.h>
// Last, as it declares more for each header above.
#include <mruby/internal.h>

static mrb_bool visible_p(mrb_state *mrb, struct RBasic *object, struct RClass *kind) {
  if (!object->c || object->tt == MRB_TT_ENV || object->tt == MRB_TT_BREAK || object->tt == MRB_TT_ICLASS) {
    return FALSE;
  }
  return !kind || mrb_obj_is_kind_of(mrb, mrb_obj_value(object), kind);
}

static size_t memsize(mrb_state *mrb, mrb_value value) {
  if (mrb_immediate_p(value) || !mrb_basic_ptr(value)->gc) return 0;
  struct RBasic *object = mrb_basic_ptr(value);
  size_t bytes = mrb_slot_size(object) + mrb_heap_buffer_bytes(object) + mrb_obj_iv_tbl_memsize(value);
  if (mrb_class_p(value) || mrb_module_p(value) || mrb_sclass_p(value)) {
    bytes += mrb_class_mt_memsize(mrb, mrb_class_ptr(value));
  }
  return bytes;
}

typedef struct {
  struct RClass *kind;
  mrb_value block;
  size_t total;
} walk;

static int yield_object(mrb_state *mrb, struct RBasic *object, void *data) {
  walk *state = data;
  if (visible_p(mrb, object, state->kind)) {
    int arena = mrb_gc_arena_save(mrb);
    mrb_yield(mrb, state->block, mrb_obj_value(object));
    mrb_gc_arena_restore(mrb, arena);
    state->total++;
  }
  return MRB_EACH_OBJ_OK;
}

static mrb_value each_object(mrb_state *mrb, mrb_value self) {
  walk state = {0};
  mrb_get_args(mrb, "&|c", &state.block, &state.kind);
  if (mrb_nil_p(state.block)) {
    mrb_value arguments[] = {mrb_symbol_value(MRB_SYM(each_object)), mrb_obj_value(state.kind)};
    return mrb_funcall_argv(mrb, self, MRB_SYM(to_enum), state.kind ? 2 : 1, arguments);
  }
  mrb_objspace_each_objects(mrb, yield_object, &state);
  return mrb_fixnum_value(state.total);
}

static int add_memsize(mrb_state *mrb, struct RBasic *object, void *data) {
  walk *state = data;
  if (visible_p(mrb, object, state->kind)) state->total += memsize(mrb, mrb_obj_value(object));
  return MRB_EACH_OBJ_OK;
}

static mrb_value memsize_of_all(mrb_state *mrb, mrb_value self) {
  walk state = {0};
  mrb_get_args(mrb, "|c", &state.kind);
  mrb_objspace_each_objects(mrb, add_memsize, &state);
  return mrb_fixnum_value(state.total);
}

static mrb_value memsize_of(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(memsize(mrb, mrb_get_arg1(mrb)));
}

static void count_type(mrb_state *mrb, struct RBasic *object, void *counts) {
  ((size_t *)counts)[object->tt]++;
}

static void count_page(mrb_state *mrb, heap_page *page, void *counts) {
  ((size_t *)counts)[MRB_TT_FREE] += page->slot_count - mrb_heap_bitmap_count(page->live);
  mrb_heap_each_in_bitmap(mrb, page, page->live, count_type, counts);
}

static mrb_value count_objects(mrb_state *mrb, mrb_value self) {
#define TYPE_NAME(tt, type, name) &#tt[sizeof "MRB_T" - 1],
  static const char *const names[] = {MRB_VTYPE_FOREACH(TYPE_NAME)};
#undef TYPE_NAME
  mrb_value result;
  if (mrb_get_args(mrb, "|H", &result) == 0) result = mrb_hash_new(mrb);
  mrb_hash_clear(mrb, result);
  size_t counts[MRB_TT_MAXDEFINE] = {0}, total = 0;
  mrb_full_gc(mrb);
  mrb_heap_close_runs(mrb);
  mrb_heap_each_page(mrb, count_page, counts);
  for (int tt = 0; tt < MRB_TT_MAXDEFINE; tt++) total += counts[tt];
  mrb_hash_set(mrb, result, mrb_symbol_value(MRB_SYM(TOTAL)), mrb_fixnum_value(total));
  mrb_hash_set(mrb, result, mrb_symbol_value(MRB_SYM(FREE)), mrb_fixnum_value(counts[MRB_TT_FREE]));
  for (int tt = MRB_TT_FREE + 1; tt < MRB_TT_MAXDEFINE; tt++) {
    if (!counts[tt]) continue;
    mrb_sym name = tt == MRB_TT_CDATA ? MRB_SYM(T_DATA) : mrb_intern_cstr(mrb, names[tt]);
    mrb_hash_set(mrb, result, mrb_symbol_value(name), mrb_fixnum_value(counts[tt]));
  }
  return result;
}

static mrb_value garbage_collect(mrb_state *mrb, mrb_value self) {
  mrb_full_gc(mrb);
  return mrb_nil_value();
}

void mrb_rules_mruby_heap_gem_init(mrb_state *mrb) {
  struct RClass *space = mrb_define_module_id(mrb, MRB_SYM(ObjectSpace));
  mrb_define_class_method_id(mrb, space, MRB_SYM(each_object), each_object, MRB_ARGS_OPT(1));
  mrb_define_class_method_id(mrb, space, MRB_SYM(count_objects), count_objects, MRB_ARGS_OPT(1));
  mrb_define_class_method_id(mrb, space, MRB_SYM(memsize_of), memsize_of, MRB_ARGS_REQ(1));
  mrb_define_class_method_id(mrb, space, MRB_SYM(memsize_of_all), memsize_of_all, MRB_ARGS_OPT(1));
  mrb_define_class_method_id(mrb, space, MRB_SYM(garbage_collect), garbage_collect, MRB_ARGS_OPT(1));
}

void mrb_rules_mruby_heap_gem_final(mrb_state *mrb) {}
