// What the files that hold Array's methods share.
#ifndef MRUBY_COLLECTIONS_ARRAY_H
#define MRUBY_COLLECTIONS_ARRAY_H

#include <mruby/collections/support.h>

namespace collections {

constexpr mrb_int kMaxArrayLength = ARY_MAX_SIZE;

// The storage of `array`, ready to be written until the next allocation.
inline mrb_value* writable(mrb_state* mrb, mrb_value array) {
  mrb_ary_modify(mrb, RARRAY(array));
  return elements(array);
}

// A new Array of `size` elements, which the caller writes before anything else is allocated.
inline __attribute__((always_inline)) mrb_value unfilled_array(mrb_state* mrb, mrb_int size) {
  if (size > 0 && size <= MRB_ARY_EMBED_LEN_MAX) {
    RArray* small = mrb_heap_array(mrb, MRB_TT_ARRAY, mrb->array_class, size, size);
    mrb_gc_arena_push(mrb, small);
    return mrb_obj_value(small);
  }
  mrb_value array = mrb_ary_new_capa(mrb, size);
  ARY_SET_LEN(RARRAY(array), size);
  return array;
}

// Up to `count` elements from `start`, which is not negative.
mrb_value subarray(mrb_state* mrb, mrb_value array, mrb_int start, mrb_int count);
// Takes on the elements of a filtered copy. Gives nil if it lacks none.
mrb_value shrink_to(mrb_state* mrb, mrb_value array, mrb_value kept);

void define_array_access(const Methods& array, mrb_state* mrb);
void define_array_search(const Methods& array, mrb_state* mrb);
void define_array_reshaping(const Methods& array, mrb_state* mrb);
void define_array_combinations(const Methods& array, mrb_state* mrb);
void define_array_reductions(const Methods& array, mrb_state* mrb);

}  // namespace collections

#endif
