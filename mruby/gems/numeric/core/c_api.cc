// mruby's C interface to numbers, for its core and for other gems.
#include "numbers.h"

using namespace numeric;

namespace {

void copy_pair(mrb_state* mrb, mrb_value to, mrb_value from) {
  pair_of(to)->first = pair_of(from)->first;
  pair_of(to)->second = pair_of(from)->second;
  mrb_write_barrier(mrb, mrb_basic_ptr(to));
}

mrb_value from_wide(mrb_state* mrb, __int128 n) {
  return int_from_magnitude(mrb, n < 0 ? -static_cast<uint128>(n) : n, n < 0);
}

}  // namespace

extern "C" {

void mrb_int_zerodiv(mrb_state* mrb) { mrb_raise(mrb, E_ZERODIV_ERROR, "divided by 0"); }
void mrb_int_overflow(mrb_state* mrb, const char* reason) {
  mrb_raisef(mrb, E_RANGE_ERROR, "integer overflow in %s", reason);
}

void mrb_check_num_exact(mrb_state* mrb, mrb_float x) {
  if (!isfinite(x)) mrb_raise(mrb, E_FLOATDOMAIN_ERROR, isnan(x) ? "NaN" : x < 0 ? "-Infinity" : "Infinity");
}

mrb_int mrb_cmp(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (common_kind(x, y) <= Kind::kFloat) return compare_reals(mrb, x, y);
  if (mrb_string_p(x) && mrb_string_p(y)) return mrb_str_cmp(mrb, x, y);
  if (!mrb_respond_to(mrb, x, MRB_OPSYM(cmp))) return kUnordered;
  mrb_value order = send(mrb, x, MRB_OPSYM(cmp), y);
  if (is_integer(order)) return int_sign(order);
  if (mrb_nil_p(order)) return kUnordered;
  return greater(mrb, order, fixnum(0)) ? 1 : -less(mrb, order, fixnum(0));
}

mrb_int mrb_div_int(mrb_int x, mrb_int y) { return x / y - ((x ^ y) < 0 && x % y != 0); }
mrb_float mrb_div_float(mrb_float x, mrb_float y) { return x / y; }

mrb_value mrb_div_int_value(mrb_state* mrb, mrb_int x, mrb_int y) {
  if (y == 0) mrb_int_zerodiv(mrb);
  return y == -1 ? from_wide(mrb, -__int128{x}) : mrb_int_value(mrb, mrb_div_int(x, y));
}

// False on overflow.
mrb_bool mrb_num_shift(mrb_state*, mrb_int x, mrb_int left, mrb_int* result) {
  if (left <= 0) {
    *result = x >> (left < -63 ? 63 : -left);
    return TRUE;
  }
  return left < 63 && !__builtin_mul_overflow(x, mrb_int{1} << left, result);
}

mrb_value mrb_float_to_integer(mrb_state* mrb, mrb_value x) {
  if (!mrb_float_p(x)) mrb_raise(mrb, E_TYPE_ERROR, "non float value");
  return int_from_double(mrb, mrb_float(x));
}

#define FORWARD(name, operation) \
  mrb_value name(mrb_state* mrb, mrb_value x, mrb_value y) { return operation(mrb, x, y); }
FORWARD(mrb_num_add, add)
FORWARD(mrb_num_sub, subtract)
FORWARD(mrb_num_mul, multiply)
FORWARD(mrb_int_add, add)
FORWARD(mrb_int_sub, subtract)
FORWARD(mrb_int_mul, multiply)
FORWARD(mrb_int_pow, power)
FORWARD(mrb_bint_add, add)
FORWARD(mrb_bint_sub, subtract)
FORWARD(mrb_bint_add_d, add)
FORWARD(mrb_bint_sub_d, subtract)
FORWARD(mrb_bint_mul, multiply)
FORWARD(mrb_bint_div, divide)
FORWARD(mrb_bint_pow, power)
FORWARD(mrb_bint_and, int_and)
FORWARD(mrb_bint_or, int_or)
FORWARD(mrb_bint_xor, int_xor)
FORWARD(mrb_rational_add, add)
FORWARD(mrb_rational_sub, subtract)
FORWARD(mrb_rational_mul, multiply)
FORWARD(mrb_rational_div, divide)
FORWARD(mrb_complex_add, add)
FORWARD(mrb_complex_sub, subtract)
FORWARD(mrb_complex_mul, multiply)
FORWARD(mrb_complex_div, divide)

mrb_value mrb_bint_new_int(mrb_state* mrb, mrb_int x) { return mrb_int_value(mrb, x); }
mrb_value mrb_bint_new_uint64(mrb_state* mrb, uint64_t x) { return int_from_magnitude(mrb, x, false); }
mrb_value mrb_bint_new_float(mrb_state* mrb, mrb_float x) { return int_from_double(mrb, x); }
mrb_value mrb_as_bint(mrb_state* mrb, mrb_value x) { return to_integer(mrb, x); }
mrb_value mrb_bint_add_ii(mrb_state* mrb, mrb_int x, mrb_int y) { return from_wide(mrb, __int128{x} + y); }
mrb_value mrb_bint_sub_ii(mrb_state* mrb, mrb_int x, mrb_int y) { return from_wide(mrb, __int128{x} - y); }
mrb_value mrb_bint_mul_ii(mrb_state* mrb, mrb_int x, mrb_int y) { return from_wide(mrb, __int128{x} * y); }
mrb_value mrb_bint_mod(mrb_state* mrb, mrb_value x, mrb_value y) {
  return int_modulo(mrb, x, to_integer(mrb, y));
}
mrb_value mrb_bint_rem(mrb_state* mrb, mrb_value x, mrb_value y) {
  return int_divide_truncating(mrb, x, to_integer(mrb, y)).remainder;
}
mrb_value mrb_bint_divmod(mrb_state* mrb, mrb_value x, mrb_value y) {
  return send(mrb, x, MRB_SYM(divmod), y);
}
mrb_value mrb_bint_powm(mrb_state* mrb, mrb_value x, mrb_value y, mrb_value z) {
  return mrb_funcall_id(mrb, x, MRB_SYM(pow), 2, y, z);
}
mrb_value mrb_bint_rev(mrb_state* mrb, mrb_value x) { return int_subtract(mrb, fixnum(-1), x); }
mrb_value mrb_bint_lshift(mrb_state* mrb, mrb_value x, mrb_int width) { return int_shift(mrb, x, width); }
mrb_value mrb_bint_rshift(mrb_state* mrb, mrb_value x, mrb_int width) {
  return int_shift(mrb, x, width == MRB_INT_MIN ? MRB_INT_MAX : -width);
}
mrb_value mrb_bint_to_s(mrb_state* mrb, mrb_value x, mrb_int base) {
  return mrb_integer_to_str(mrb, x, base);
}
mrb_value mrb_bint_hash(mrb_state* mrb, mrb_value x) { return hash_number(mrb, x); }
mrb_float mrb_bint_as_float(mrb_state*, mrb_value x) { return int_to_double(x); }
mrb_int mrb_bint_cmp(mrb_state* mrb, mrb_value x, mrb_value y) {
  return is_builtin_real(y) ? compare_reals(mrb, x, y) : kUnordered;
}

mrb_int mrb_bint_as_int(mrb_state* mrb, mrb_value x) {
  if (!mrb_integer_p(x)) mrb_raise(mrb, E_RANGE_ERROR, "bignum too big to convert into 'long'");
  return mrb_integer(x);
}

uint64_t mrb_bint_as_uint64(mrb_state* mrb, mrb_value x) {
  if (int_sign(x) < 0 || int_magnitude_bits(x) > 64)
    mrb_raise(mrb, E_RANGE_ERROR, "bignum out of range of unsigned long");
  return int_low_bits(x);
}

mrb_value mrb_rational_new(mrb_state* mrb, mrb_int top, mrb_int bottom) {
  return rational_new(mrb, mrb_int_value(mrb, top), mrb_int_value(mrb, bottom));
}
mrb_value mrb_rational_to_i(mrb_state* mrb, mrb_value x) { return to_integer(mrb, x); }
mrb_value mrb_rational_to_f(mrb_state* mrb, mrb_value x) { return kernel_float(mrb, x); }
void mrb_rational_copy(mrb_state* mrb, mrb_value to, mrb_value from) { copy_pair(mrb, to, from); }

mrb_value mrb_complex_new(mrb_state* mrb, mrb_float real, mrb_float imaginary) {
  return complex_new(mrb, mrb_float_value(mrb, real), mrb_float_value(mrb, imaginary));
}
mrb_value mrb_complex_to_i(mrb_state* mrb, mrb_value x) { return to_integer(mrb, x); }
mrb_value mrb_complex_to_f(mrb_state* mrb, mrb_value x) { return kernel_float(mrb, x); }
void mrb_complex_copy(mrb_state* mrb, mrb_value to, mrb_value from) { copy_pair(mrb, to, from); }

void mrb_complex_get(mrb_state* mrb, mrb_value x, mrb_float* real, mrb_float* imaginary) {
  *real = to_double(mrb, real_part(x));
  *imaginary = to_double(mrb, imaginary_part(x));
}

}  // extern "C"
