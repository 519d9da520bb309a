#include <mruby.h>

extern "C" {
#include <mruby/internal.h>
}

#include "runtime/internal.h"

namespace rb {
namespace {

template <auto kOperation, class Operand>
RB_INLINE Value apply(Here here, Value x, Operand y) {
  return call_mruby(here, [&](mrb_state* mrb) { return kOperation(mrb, {x}, y); });
}

}  // namespace

Value box_large_word(Word n) {
  mrb_state* mrb = state();
  if (Int(n) >= 0) return box_cold(Int(n));
  auto* big = static_cast<RBigint*>(mrb_heap_alloc(mrb, sizeof(RBigint) + 2 * sizeof n, MRB_TT_BIGINT,
                                                   mrb->integer_class, MRB_FL_OBJ_IS_FROZEN, 0));
  big->size = 1, big->negative = false, big->limbs = reinterpret_cast<Word*>(big + 1);
  big->limbs[0] = n, big->limbs[1] = 0;
  return word(big);
}

Int wide_modulo(Int x, Int y, Int z, Int modulus) {
  Int remainder = Int((__int128{x} * y + z) % modulus);
  return remainder < 0 ? remainder + modulus : remainder;
}

Value integer_add(Here here, Value x, Value y) {
  return is_fixnum(x & y) ? box((Int(x) >> 1) + (Int(y) >> 1)) : apply<mrb_bint_add>(here, x, mrb_value{y});
}

Value integer_subtract(Here here, Value x, Value y) {
  return is_fixnum(x & y) ? box((Int(x) >> 1) - (Int(y) >> 1)) : apply<mrb_bint_sub>(here, x, mrb_value{y});
}

Value integer_multiply(Here here, Value x, Value y) {
  if (Int product; is_fixnum(x & y) && !__builtin_mul_overflow(Int(x) >> 1, Int(y) >> 1, &product))
    return box(product);
  return apply<mrb_bint_mul>(here, x, mrb_value{y});
}

Value integer_and(Here here, Value x, Value y) {
  return is_fixnum(x & y) ? x & y : apply<mrb_bint_and>(here, x, mrb_value{y});
}

Value integer_or(Here here, Value x, Value y) {
  return is_fixnum(x & y) ? x | y : apply<mrb_bint_or>(here, x, mrb_value{y});
}

Value integer_xor(Here here, Value x, Value y) {
  return is_fixnum(x & y) ? x ^ y ^ 1 : apply<mrb_bint_xor>(here, x, mrb_value{y});
}

Value integer_shift_left(Here here, Value x, Value y) { return apply<mrb_bint_lshift>(here, x, Int(y) >> 1); }
Value integer_shift_right(Here here, Value x, Value y) {
  return apply<mrb_bint_rshift>(here, x, Int(y) >> 1);
}

Int integer_compare(Value x, Value y) {
  if (is_fixnum(x & y)) return (Int(x) > Int(y)) - (Int(x) < Int(y));
  if (Word a, b; unbox_word(x, a) && unbox_word(y, b)) return (a > b) - (a < b);
  return mrb_bint_cmp(state(), {x}, {y});
}

}  // namespace rb
