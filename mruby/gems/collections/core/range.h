// What the files that hold Range's methods share.
#ifndef MRUBY_COLLECTIONS_RANGE_H
#define MRUBY_COLLECTIONS_RANGE_H

#include "enumerable.h"

namespace collections {

struct Bounds {
  mrb_value first;
  mrb_value last;
  bool exclusive;

  bool integers() const { return is_integer(first) && is_integer(last); }
  bool small() const {
    return mrb_fixnum_p(first) && mrb_fixnum_p(last) && mrb_fixnum(last) < MRB_FIXNUM_MAX;
  }
  // Only for small bounds.
  mrb_int count() const {
    mrb_int total = mrb_fixnum(last) - mrb_fixnum(first) + !exclusive;
    return total > 0 ? total : 0;
  }
};

Bounds bounds_of(mrb_state* mrb, mrb_value range);

constexpr int kUnordered = 2;
// -1, 0, 1 or kUnordered.
int loose_order(mrb_state* mrb, mrb_value a, mrb_value b);
mrb_value count_steps(mrb_state* mrb, Bounds numbers, mrb_value stride);

}  // namespace collections

#endif
