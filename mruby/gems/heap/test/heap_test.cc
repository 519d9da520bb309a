// The heap as a host program sees it.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <malloc.h>
#include <thread>
#include <vector>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/error.h>
#include <mruby/heap.h>
#include <mruby/ivar.h>
#include <mruby/string.h>

#define CHECK(condition)                                                   \
  do {                                                                     \
    if (!(condition)) {                                                    \
      std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
      std::abort();                                                        \
    }                                                                      \
  } while (0)

namespace {

void size_classes() {
  for (size_t bytes = 1; bytes <= MRB_SLOT_MAX; bytes++) {
    unsigned size_class = mrb_size_class(bytes);
    CHECK(size_class < MRB_SIZE_CLASSES);
    CHECK(mrb_size_class_bytes(size_class) == mrb_slot_round(bytes));
    CHECK(mrb_slot_round(bytes) >= bytes);
    CHECK(size_class == 0 || mrb_size_class_bytes(size_class - 1) < bytes);
  }
}

void declared_slots(mrb_state *mrb) {
  mrb_sym names[MRB_IVAR_SLOTS_MAX + 1];
  for (int i = 0; i <= MRB_IVAR_SLOTS_MAX; i++) names[i] = mrb_intern_str(mrb, mrb_format(mrb, "@v%d", i));
  RClass *base = mrb_class_new(mrb, mrb->object_class);
  mrb_class_declare_ivars(mrb, base, names, 2);
  RClass *derived = mrb_class_new(mrb, base);
  mrb_class_declare_ivars(mrb, derived, names + 1, MRB_IVAR_SLOTS_MAX);
  mrb_class_declare_ivars(mrb, base, names + 2, 1);
  CHECK(mrb_class_ivar_slot(mrb, base, names[2]) == -1);
  CHECK(mrb_class_ivar_slot(mrb, derived, names[MRB_IVAR_SLOTS_MAX]) == -1);

  mrb_value object = mrb_obj_new(mrb, derived, 0, nullptr);
  RClass *singleton = mrb_class_ptr(mrb_singleton_class(mrb, object));
  for (int i = 0; i < MRB_IVAR_SLOTS_MAX; i++) {
    CHECK(mrb_class_ivar_slot(mrb, singleton, names[i]) == i);
    mrb_obj_slot_set(mrb, mrb_obj_ptr(object), i, mrb_fixnum_value(i));
    CHECK(mrb_fixnum(mrb_iv_get(mrb, object, names[i])) == i);
  }
}

void allocation_sites(mrb_state *mrb) {
  mrb_alloc_site site = {};
  for (int length : {30, 1}) {
    RArray *last = nullptr;
    for (int i = 0; i < 200; i++) {
      last = mrb_heap_array_at(mrb, &site);
      mrb_ary_resize(mrb, mrb_obj_value(last), length);
    }
    CHECK(ARY_EMBED_P(last) && ARY_CAPA(last) <= 2 * length);
  }
  site = {};
  mrb_value text;
  for (int i = 0; i < 10; i++) {
    text = mrb_obj_value(mrb_heap_string_at(mrb, &site, "key", 3));
    mrb_str_cat_lit(mrb, text, " and a value that is too long for the smallest slot");
  }
  CHECK(RSTR_EMBED_P(RSTRING(text)) && std::strncmp(RSTRING_PTR(text), "key and", 7) == 0);
}

__attribute__((noinline)) mrb_value *elements_of_new_array(mrb_state *mrb) {
  RArray *array = mrb_heap_array(mrb, MRB_TT_ARRAY, mrb->array_class, 2, 2);
  array->ptr[0] = array->ptr[1] = mrb_fixnum_value(7);
  return array->ptr;
}

void interior_pointers(mrb_state *mrb) {
  mrb_value *volatile second = elements_of_new_array(mrb) + 1;
  mrb_full_gc(mrb);
  for (int i = 0; i < 100000; i++) mrb_heap_boxed_float(mrb, i);
  CHECK(mrb_fixnum(*second) == 7);
}

// Fills `list` with Arrays that have outgrown their slots.
__attribute__((noinline)) void add_misfits(mrb_state *mrb, mrb_value list) {
  int arena = mrb_gc_arena_save(mrb);
  for (int i = 0; i < 100; i++) {
    mrb_ary_push(mrb, list, mrb_ary_resize(mrb, mrb_ary_new(mrb), 20));
    mrb_gc_arena_restore(mrb, arena);
  }
}

int count_embedded(mrb_value list) {
  int count = 0;
  for (mrb_int i = 0; i < RARRAY_LEN(list); i++) count += ARY_EMBED_P(RARRAY(RARRAY_PTR(list)[i]));
  return count;
}

void permissions(mrb_state *mrb) {
  mrb_value list = mrb_ary_new(mrb);
  add_misfits(mrb, list);
  mrb_full_gc(mrb);
  CHECK(count_embedded(list) == 0);

  mrb_value *volatile in_use = RARRAY_PTR(RARRAY_PTR(list)[50]) + 3;
  mrb_gc_allow(mrb, MRB_GC_REEMBED | MRB_GC_MOVE);
  mrb_full_gc(mrb);
  CHECK(count_embedded(list) >= 90);
  CHECK(in_use == RARRAY_PTR(RARRAY_PTR(list)[50]) + 3);

  mrb_ary_clear(mrb, list);
  mrb_gc_allow(mrb, 0);
  add_misfits(mrb, list);
  mrb_full_gc(mrb);
  CHECK(count_embedded(list) == 0);
}

// Each adds a String to `list`. All but the first must be left alone, for the reason in its name.
using StringMaker = void (*)(mrb_state *, mrb_value list);

mrb_value add_buffered(mrb_state *mrb, mrb_value list, mrb_int length) {
  mrb_value text = mrb_str_resize(mrb, mrb_str_resize(mrb, mrb_str_new_lit(mrb, ""), 2000), length);
  mrb_ary_push(mrb, list, text);
  return text;
}

void ordinary(mrb_state *mrb, mrb_value list) { add_buffered(mrb, list, 100); }
void frozen(mrb_state *mrb, mrb_value list) { mrb_obj_freeze(mrb, add_buffered(mrb, list, 100)); }
void registered(mrb_state *mrb, mrb_value list) { mrb_gc_register(mrb, add_buffered(mrb, list, 100)); }

void shared_with_its_root(mrb_state *mrb, mrb_value list) {
  mrb_value root = add_buffered(mrb, list, 1000), copy = mrb_str_dup(mrb, root);
  mrb_ary_push(mrb, list, copy);
  for (mrb_value text : {root, copy}) {
    RSTRING(text)->len = 100;
    CHECK(RSTR_SHARED_P(RSTRING(text)));
  }
}

void not_ours(mrb_state *mrb, mrb_value list) {
  static const char text[100] = {};
  mrb_ary_push(mrb, list, mrb_str_new_static(mrb, text, sizeof text - 1));
}

// The number of Strings whose contents are elsewhere after a full collection.
__attribute__((noinline)) int count_reshaped(mrb_state *mrb, StringMaker add) {
  mrb_value list = mrb_ary_new(mrb);
  int arena = mrb_gc_arena_save(mrb), count = 0;
  mrb_gc_allow(mrb, 0);
  while (RARRAY_LEN(list) < 100) add(mrb, list);
  mrb_gc_arena_restore(mrb, arena);
  std::vector<const char *> before;
  for (int i = 0; i < 100; i++) before.push_back(RSTRING_PTR(RARRAY_PTR(list)[i]));
  mrb_gc_allow(mrb, MRB_GC_REEMBED | MRB_GC_MOVE);
  mrb_full_gc(mrb);
  for (int i = 0; i < 100; i++) count += before[i] != RSTRING_PTR(RARRAY_PTR(list)[i]);
  return count;
}

void exclusions(mrb_state *mrb) {
  CHECK(count_reshaped(mrb, ordinary) >= 90);
  CHECK(count_reshaped(mrb, frozen) == 0);
  CHECK(count_reshaped(mrb, registered) == 0);
  CHECK(count_reshaped(mrb, shared_with_its_root) == 0);
  CHECK(count_reshaped(mrb, not_ours) == 0);
}

struct Quota {
  size_t used, limit;
};

void *limited_realloc(mrb_state *, void *block, size_t bytes, void *data) {
  Quota *quota = static_cast<Quota *>(data);
  size_t others = quota->used - malloc_usable_size(block);
  if (bytes == 0) {
    std::free(block);
    block = nullptr;
  } else if (others + bytes > quota->limit || !(block = std::realloc(block, bytes))) {
    return nullptr;
  }
  quota->used = others + malloc_usable_size(block);
  return block;
}

// Builds an endless chain of Arrays of the given length, each with a twig to load the mark stack.
mrb_value fill_memory(mrb_state *mrb, void *length) {
  mrb_value chain = mrb_nil_value();
  for (int arena = mrb_gc_arena_save(mrb);; mrb_gc_arena_restore(mrb, arena)) {
    mrb_value link = mrb_ary_resize(mrb, mrb_ary_new_capa(mrb, 2), *static_cast<int *>(length));
    mrb_ary_set(mrb, link, 0, mrb_ary_new(mrb));
    mrb_ary_set(mrb, link, 1, chain);
    chain = link;
  }
}

void out_of_memory(int length) {
  Quota quota = {0, 16 << 20};
  mrb_state *mrb = mrb_open_allocf(limited_realloc, &quota);
  CHECK(mrb);
  mrb_bool failed;
  mrb_value error = mrb_protect_error(mrb, fill_memory, &length, &failed);
  CHECK(failed && mrb_obj_is_kind_of(mrb, error, mrb_exc_get(mrb, "NoMemoryError")));
  CHECK(quota.used > quota.limit * 3 / 4);
  mrb_close(mrb);
  CHECK(quota.used == 0);
}

void with_state() {
  mrb_state *mrb = mrb_open();
  declared_slots(mrb);
  allocation_sites(mrb);
  interior_pointers(mrb);
  permissions(mrb);
  exclusions(mrb);
  mrb_close(mrb);
}

}  // namespace

int main() {
  size_classes();
  std::thread other(with_state);
  with_state();
  other.join();
  out_of_memory(2);
  out_of_memory(500);
}
