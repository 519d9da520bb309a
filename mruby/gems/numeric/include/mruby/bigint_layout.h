// How an Integer beyond mrb_int is held.
#ifndef MRUBY_BIGINT_LAYOUT_H
#define MRUBY_BIGINT_LAYOUT_H

#include <mruby.h>

// The limbs follow it in its slot, or come from mrb_malloc so that the collector knows of them.
struct RBigint {
  MRB_OBJECT_HEADER;
  uint32_t size;  // with no leading zero, though there are always two limbs to read
  mrb_bool negative;
  uint64_t *limbs;
};

// Whether a value is a bigint that a uint64_t holds. Compiled code may box one twice, so such an Integer is
// known by its value, like any smaller one.
static inline mrb_bool mrb_bigint_word_p(mrb_value value) {
  const struct RBigint *big = (const struct RBigint *)mrb_ptr(value);
  return mrb_bigint_p(value) && big->size == 1 && !big->negative;
}

static inline uint64_t mrb_bigint_word(mrb_value value) {
  return ((struct RBigint *)mrb_ptr(value))->limbs[0];
}

#endif
