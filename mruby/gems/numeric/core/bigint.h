// How the limbs of an Integer beyond mrb_int are read and written.
#ifndef RULES_MRUBY_NUMERIC_BIGINT_H_
#define RULES_MRUBY_NUMERIC_BIGINT_H_

#include "natural.h"
#include "numbers.h"

#include <mruby/bigint_layout.h>
#include <mruby/heap.h>

namespace numeric {

using natural::Limb;

inline RBigint* bigint_of(mrb_value x) { return static_cast<RBigint*>(mrb_ptr(x)); }

inline Limb* embedded_limbs(RBigint* big) { return reinterpret_cast<Limb*>(big + 1); }

// The sign and magnitude of any Integer, which it keeps alive.
class View {
 public:
  explicit View(mrb_value x) {
    if (mrb_integer_p(x)) {
      mrb_int n = mrb_integer(x);
      negative = n < 0;
      local_[0] = negative ? -static_cast<Limb>(n) : n;
      local_[1] = 0;
      limbs = local_;
      size = n != 0;
    } else {
      negative = bigint_of(x)->negative;
      limbs = bigint_of(x)->limbs;
      size = bigint_of(x)->size;
    }
    owner_ = x;
  }
  View(const View&) = delete;
  ~View() { mrb_gc_keep(mrb_ptr(owner_)); }

  // Writes the magnitude in so many limbs, which are no fewer than it has.
  void widen(Limb* out, size_t count) const {
    natural::copy(out, limbs, size);
    natural::clear(out + size, count - size);
  }

  const Limb* limbs;
  size_t size;
  bool negative;

 private:
  mrb_value owner_;
  Limb local_[2];
};

// An Integer yet to be worked out. It has room for that many limbs, and no fewer than two.
RBigint* new_bigint(mrb_state* mrb, size_t size);

// The Integer that all of its limbs now hold.
mrb_value finish(mrb_state* mrb, RBigint* big, bool negative);

}  // namespace numeric

#endif  // RULES_MRUBY_NUMERIC_BIGINT_H_
