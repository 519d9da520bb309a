// Rational: always in lowest terms, with a positive denominator.
#include <utility>

#include "numbers.h"

namespace numeric {
namespace {

// For terms with no common factor.
mrb_value reduced(mrb_state* mrb, mrb_value top, mrb_value bottom) {
  if (int_sign(bottom) == 0) mrb_int_zerodiv(mrb);
  if (int_sign(bottom) < 0)
    return pair_new(mrb, MRB_TT_RATIONAL, int_negate(mrb, top), int_negate(mrb, bottom));
  return pair_new(mrb, MRB_TT_RATIONAL, top, bottom);
}

mrb_value cancel(mrb_state* mrb, mrb_value x, mrb_value factor) {
  return int_divide_truncating(mrb, x, factor).quotient;
}

// (a / b) * (c / d), cancelling before multiplying.
mrb_value product(mrb_state* mrb, mrb_value a, mrb_value b, mrb_value c, mrb_value d) {
  mrb_value outer = int_gcd(mrb, a, d), inner = int_gcd(mrb, b, c);
  return reduced(mrb, int_multiply(mrb, cancel(mrb, a, outer), cancel(mrb, c, inner)),
                 int_multiply(mrb, cancel(mrb, b, inner), cancel(mrb, d, outer)));
}

// The fraction with the smallest terms from `low` up to `high`, by their continued fractions.
mrb_value simplest_between(mrb_state* mrb, mrb_value low, mrb_value high) {
  if (equal(mrb, low, high)) return low;
  mrb_value top = fixnum(1), bottom = fixnum(0), earlier_top = fixnum(0), earlier_bottom = fixnum(1);
  for (int arena = mrb_gc_arena_save(mrb);;) {
    mrb_value term = round_to_integer(mrb, low, Rounding::kCeil);
    bool last = less(mrb, term, high);
    if (!last) term = int_subtract(mrb, term, fixnum(1));
    earlier_top = std::exchange(top, int_add(mrb, int_multiply(mrb, term, top), earlier_top));
    earlier_bottom = std::exchange(bottom, int_add(mrb, int_multiply(mrb, term, bottom), earlier_bottom));
    if (last) return rational_new(mrb, top, bottom);
    mrb_value next_low = rational_divide(mrb, fixnum(1), subtract(mrb, high, term));
    high = rational_divide(mrb, fixnum(1), subtract(mrb, low, term));
    low = next_low;
    keep_only(mrb, arena, {top, bottom, earlier_top, earlier_bottom, low, high});
  }
}

mrb_value rationalize(mrb_state* mrb, mrb_value self) {
  mrb_value tolerance;
  bool given = mrb_get_args(mrb, "|o", &tolerance) == 1;
  mrb_value exact = to_rational(mrb, self);
  if (is_integer(self) || (!given && is_rational(self))) return exact;
  if (given) {
    tolerance = convert(mrb, absolute(mrb, tolerance), MRB_SYM(to_r), Kind::kRational);
  } else {
    int exponent;
    frexp(mrb_float(self), &exponent);
    if (exponent >= 53 || mrb_float(self) == 0) return exact;
    // Half of the last place: whatever is nearer reads back as this Float.
    tolerance = reduced(mrb, fixnum(1), int_shift(mrb, fixnum(1), 54 - exponent));
  }
  mrb_value size = absolute(mrb, exact);
  mrb_value simplest = simplest_between(mrb, subtract(mrb, size, tolerance), add(mrb, size, tolerance));
  return int_sign(numerator(exact)) < 0 ? negate(mrb, simplest) : simplest;
}

mrb_value coerce_method(mrb_state* mrb, mrb_value self) {
  mrb_value other = mrb_get_arg1(mrb);
  if (is_complex(other)) {
    if (!is_exact_zero(imaginary_part(other)))
      return mrb_assoc_new(mrb, other, complex_new(mrb, self, fixnum(0)));
    return mrb_assoc_new(mrb, to_rational(mrb, real_part(other)), self);
  }
  if (is_exact(other)) return mrb_assoc_new(mrb, to_rational(mrb, other), self);
  if (mrb_float_p(other)) return mrb_assoc_new(mrb, other, kernel_float(mrb, self));
  mrb_raisef(mrb, E_TYPE_ERROR, "%T can't be coerced into %T", other, self);
}

bool has_fraction(mrb_value real) { return !mrb_float_p(real) || isfinite(mrb_float(real)); }

}  // namespace

mrb_value pair_new(mrb_state* mrb, mrb_vtype type, mrb_value first, mrb_value second) {
  // Found by hidden names, so that arithmetic outlives a change to the constants.
  mrb_value owner = mrb_iv_get(mrb, mrb_obj_value(mrb->integer_class),
                               type == MRB_TT_RATIONAL ? MRB_SYM(__rational__) : MRB_SYM(__complex__));
  RNumberPair* pair = reinterpret_cast<RNumberPair*>(mrb_obj_alloc(mrb, type, mrb_class_ptr(owner)));
  pair->first = first;
  pair->second = second;
  MRB_SET_FROZEN_FLAG(pair);
  return mrb_obj_value(pair);
}

mrb_value rational_new(mrb_state* mrb, mrb_value top, mrb_value bottom) {
  mrb_value common = int_gcd(mrb, top, bottom);
  return reduced(mrb, cancel(mrb, top, common), cancel(mrb, bottom, common));
}

mrb_value to_rational(mrb_state* mrb, mrb_value real) {
  if (is_rational(real)) return real;
  if (is_integer(real)) return reduced(mrb, real, fixnum(1));
  if (!mrb_float_p(real)) return convert(mrb, real, MRB_SYM(to_r), Kind::kRational);
  int exponent = 0;
  mrb_value mantissa = int_from_double(mrb, ldexp(frexp(mrb_float(real), &exponent), 53));
  if (exponent >= 53) return reduced(mrb, int_shift(mrb, mantissa, exponent - 53), fixnum(1));
  return rational_new(mrb, mantissa, int_shift(mrb, fixnum(1), 53 - exponent));
}

// Only a factor that the denominators share can divide the sum (Knuth, 4.5.1).
mrb_value rational_add(mrb_state* mrb, mrb_value x, mrb_value y) {
  mrb_value shared = int_gcd(mrb, denominator(x), denominator(y));
  mrb_value x_only = cancel(mrb, denominator(x), shared), y_only = cancel(mrb, denominator(y), shared);
  mrb_value top =
      int_add(mrb, int_multiply(mrb, numerator(x), y_only), int_multiply(mrb, numerator(y), x_only));
  mrb_value common = int_gcd(mrb, top, shared);
  return reduced(mrb, cancel(mrb, top, common),
                 int_multiply(mrb, x_only, cancel(mrb, denominator(y), common)));
}

mrb_value rational_multiply(mrb_state* mrb, mrb_value x, mrb_value y) {
  return product(mrb, numerator(x), denominator(x), numerator(y), denominator(y));
}

mrb_value rational_divide(mrb_state* mrb, mrb_value x, mrb_value y) {
  return product(mrb, numerator(x), denominator(x), denominator(y), numerator(y));
}

mrb_value rational_power(mrb_state* mrb, mrb_value x, mrb_value exponent) {
  mrb_value count = int_abs(mrb, exponent);
  mrb_value top = int_power(mrb, numerator(x), count), bottom = int_power(mrb, denominator(x), count);
  return int_sign(exponent) < 0 ? reduced(mrb, bottom, top) : reduced(mrb, top, bottom);
}

void define_rational_conversions(mrb_state* mrb, RClass* owner) {
  define_methods(
      mrb, owner,
      {
          {MRB_SYM(to_r), to_rational, MRB_ARGS_NONE()},
          {MRB_SYM(rationalize), rationalize, MRB_ARGS_OPT(1)},
          UNARY(MRB_SYM(numerator), has_fraction(self) ? numerator(to_rational(mrb, self)) : self),
          UNARY(MRB_SYM(denominator), has_fraction(self) ? denominator(to_rational(mrb, self)) : fixnum(1)),
      });
}

void init_rational(mrb_state* mrb, RClass* rational) {
  mrb_iv_set(mrb, mrb_obj_value(mrb->integer_class), MRB_SYM(__rational__), mrb_obj_value(rational));
  define_real_arithmetic(mrb, rational);
  define_methods(mrb, rational,
                 {
                     {MRB_SYM(coerce), coerce_method, MRB_ARGS_REQ(1)},
                     UNARY(MRB_SYM(to_s), mrb_format(mrb, "%v/%v", numerator(self), denominator(self))),
                     UNARY(MRB_SYM(inspect), mrb_format(mrb, "(%v/%v)", numerator(self), denominator(self))),
                 });
}

}  // namespace numeric
