// Integer and Float arithmetic. A function that returns false leaves the work to the built-in method.
#ifndef RUNTIME_NUMBERS_H_
#define RUNTIME_NUMBERS_H_

#include <mruby/collections/rounding_error.h>

#include "runtime/value.h"

namespace rb {

RB_INLINE Value add_to_fixnum(Value x, Int n) {
  Int sum;
  if (RB_UNLIKELY(__builtin_add_overflow(Int(x), n * 2, &sum))) return box_cold((Int(x) >> 1) + n);
  return Value(sum);
}

// These give a tagged sum or difference of two fixnums, or a tagged Int, if it is a fixnum.
RB_INLINE bool add_fixnums(Value x, Value y, Value& sum) {
  return !__builtin_add_overflow(Int(x), Int(y - 1), reinterpret_cast<Int*>(&sum));
}
RB_INLINE bool subtract_fixnums(Value x, Value y, Value& difference) {
  return !__builtin_sub_overflow(Int(x), Int(y - 1), reinterpret_cast<Int*>(&difference));
}
RB_INLINE bool tag(Int n, Value& tagged) {
  Int doubled;
  if (RB_UNLIKELY(__builtin_add_overflow(n, n, &doubled))) return false;
  tagged = Value(doubled) + 1;
  return true;
}

// These two take a positive divisor.
RB_INLINE Int floor_divide(Int x, Int y) {
  if (__builtin_constant_p(y) && (y & (y - 1)) == 0) return x >> __builtin_ctzll(y);
  Int sign = x >> 63;
  return Int(Value(x ^ sign) / Value(y)) ^ sign;
}
RB_INLINE Int floor_modulo(Int x, Int y) {
  if (__builtin_constant_p(y) && (y & (y - 1)) == 0) return x & (y - 1);
  Int remainder = x % y;
  return remainder + (remainder >> 63 & y);
}

RB_INLINE bool divide(Int x, Int y, Int& quotient) {
  if (RB_LIKELY(y > 0)) {
    quotient = floor_divide(x, y);
  } else {
    if (y == 0 || x == INT64_MIN) return false;
    quotient = x / y - (x > 0 && x % y != 0);
  }
  return true;
}
RB_INLINE bool modulo(Int x, Int y, Int& remainder) {
  if (RB_LIKELY(y > 0)) {
    remainder = floor_modulo(x, y);
  } else {
    if (y == 0 || x == INT64_MIN) return false;
    remainder = x % y + (x % y > 0 ? y : 0);
  }
  return true;
}

RB_INLINE Int shift_left(Int x, Int count) { return Int(Value(x) << count); }
RB_INLINE bool shift_left(Int x, Int count, Int& result) {
  if (Value(count) > 63) return false;
  result = shift_left(x, count);
  return result >> count == x;
}
RB_INLINE bool shift_right(Int x, Int count, Int& result) {
  result = x >> (Value(count) > 63 ? 63 : count);
  return count >= 0;
}
RB_INLINE Int bit_at(Int x, Int index) { return Value(index) < 64 ? x >> index & 1 : index > 0 && x < 0; }
inline bool power(Int base, Int exponent, Int& result) {
  if (exponent < 0) return false;
  for (result = 1;; exponent >>= 1) {
    if ((exponent & 1) && __builtin_mul_overflow(result, base, &result)) return false;
    if (exponent <= 1) return true;
    if (__builtin_mul_overflow(base, base, &base)) return false;
  }
}
RB_INLINE bool absolute(Int x, Int& result) {
  result = Int(x < 0 ? -Value(x) : Value(x));
  return x != INT64_MIN;
}

RB_INLINE bool exact_float(Int n, double& x) {
  x = double(n);
  return Value(n) + (Value{1} << 53) <= Value{1} << 54;
}
RB_INLINE bool is_exact_float(Value number) {
  double x;
  return !is_fixnum(number) || exact_float(Int(number) >> 1, x);
}
RB_INLINE bool number_to_float(Value number, double& x) {
  if (!is_fixnum(number)) return unbox(number, x);
  x = double(Int(number) >> 1);
  return true;
}
RB_INLINE bool truncate(double x, Int& n) {
  if (!(__builtin_fabs(x) < 0x1p62)) return false;
  n = Int(x);
  return true;
}

RB_INLINE double float_from_bits(uint64_t bits) {
  double x;
  __builtin_memcpy(&x, &bits, sizeof x);
  return x;
}
RB_INLINE double float_rounding_error(double a, double b) { return collections::rounding_error(a, b); }
RB_INLINE double float_negate(double x) { return -x; }

// The C++ compiler would fold these with more precision than the C library, which the interpreter uses.
RB_INLINE double unknown(double x) {
  if (__builtin_constant_p(x)) __asm__("" : "+m"(x));
  return x;
}
RB_INLINE double float_sin(double x) { return __builtin_sin(unknown(x)); }
RB_INLINE double float_cos(double x) { return __builtin_cos(unknown(x)); }
RB_INLINE double float_tan(double x) { return __builtin_tan(unknown(x)); }
RB_INLINE double float_atan(double x) { return __builtin_atan(unknown(x)); }
RB_INLINE double float_tanh(double x) { return __builtin_tanh(unknown(x)); }
RB_INLINE double float_exp(double x) { return __builtin_exp(unknown(x)); }
RB_INLINE double float_log(double x) { return __builtin_log(unknown(x)); }
RB_INLINE double float_log2(double x) { return __builtin_log2(unknown(x)); }
RB_INLINE double float_log10(double x) { return __builtin_log10(unknown(x)); }
RB_INLINE double float_atan2(double y, double x) { return __builtin_atan2(unknown(y), unknown(x)); }
RB_INLINE double float_hypot(double x, double y) { return __builtin_hypot(unknown(x), unknown(y)); }
RB_INLINE double float_pow(double x, double y) { return __builtin_pow(unknown(x), unknown(y)); }
RB_INLINE double float_min(double x, double y) { return y < x ? y : x; }
RB_INLINE double float_max(double x, double y) { return y > x ? y : x; }
RB_INLINE double float_sqrt(double x) { return __builtin_sqrt(x); }
RB_INLINE double float_fabs(double x) { return __builtin_fabs(x); }
RB_INLINE double float_floor(double x) { return __builtin_floor(x); }
RB_INLINE double float_ceil(double x) { return __builtin_ceil(x); }
RB_INLINE double float_round(double x) { return __builtin_round(x); }

}  // namespace rb

#endif  // RUNTIME_NUMBERS_H_
