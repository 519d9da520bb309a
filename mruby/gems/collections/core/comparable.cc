#include "enumerable.h"

namespace collections {
namespace {

mrb_value sign(mrb_state* mrb, mrb_value self, mrb_value order, mrb_value other) {
  return fixnum(sign_of_order(mrb, order, self, other));
}

bool equals(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (identical(self, other)) return true;
  mrb_value order = guard_recursion(mrb, MRB_OPSYM(eq), self, other, nil(),
                                    [&] { return send(mrb, self, MRB_OPSYM(cmp), other); });
  return !mrb_nil_p(order) && sign_of_order(mrb, order, self, other) == 0;
}

bool between(mrb_state* mrb, mrb_value self, mrb_value low, mrb_value high) {
  Order order(mrb);
  return order(self, low) >= 0 && order(self, high) <= 0;
}

mrb_value clamp(mrb_state* mrb, mrb_value self, mrb_value low, Optional upper) {
  mrb_value high = upper.value;
  if (!upper) {
    if (!mrb_range_p(low)) mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %Y (expected Range)", low);
    RRange* range = mrb_range_ptr(mrb, low);
    low = RANGE_BEG(range);
    high = RANGE_END(range);
    if (RANGE_EXCL(range) && !mrb_nil_p(high))
      mrb_raise(mrb, E_ARGUMENT_ERROR, "cannot clamp with an exclusive range");
  }
  Order order(mrb);
  if (!mrb_nil_p(low) && !mrb_nil_p(high) && order(low, high) > 0) {
    mrb_raise(mrb, E_ARGUMENT_ERROR, "min argument must be less than or equal to max argument");
  }
  int sign = mrb_nil_p(low) ? 1 : order(self, low);
  if (sign <= 0) return sign == 0 ? self : low;
  return !mrb_nil_p(high) && order(self, high) > 0 ? high : self;
}

}  // namespace

void define_comparable(mrb_state* mrb) {
  Methods comparable(mrb, mrb_define_module_id(mrb, MRB_SYM(Comparable)));
  comparable.define<sign>(MRB_SYM(__sign));
  comparable.define<equals>(MRB_OPSYM(eq));
  comparable.define<between>(MRB_SYM_Q(between));
  comparable.define<clamp>(MRB_SYM(clamp));
}

}  // namespace collections
