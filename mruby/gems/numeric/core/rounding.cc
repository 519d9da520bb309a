// floor, ceil, truncate and round, for Integer, Float and Rational.
#include <float.h>
#include <string_view>

#include "numbers.h"

namespace numeric {
namespace {

// top / bottom, for a positive bottom.
mrb_value round_quotient(mrb_state* mrb, mrb_value top, mrb_value bottom, Rounding mode) {
  Division parts = int_divide(mrb, top, bottom);
  if (is_fixnum(parts.remainder, 0) || mode == Rounding::kFloor) return parts.quotient;
  bool negative = int_sign(top) < 0;
  bool up = mode == Rounding::kCeil || negative;
  if (mode >= Rounding::kHalfUp) {
    int side = int_compare(int_shift(mrb, parts.remainder, 1), bottom);
    bool tie_goes_up =
        mode == Rounding::kHalfEven ? int_odd(parts.quotient) : negative == (mode == Rounding::kHalfDown);
    up = side ? side > 0 : tie_goes_up;
  }
  return up ? int_add(mrb, parts.quotient, fixnum(1)) : parts.quotient;
}

mrb_value round_exact(mrb_state* mrb, mrb_value x, mrb_int digits, Rounding mode) {
  if (digits > 0) {
    if (is_integer(x)) return x;
    mrb_value scale = power_of_ten(mrb, fixnum(digits));
    return rational_new(
        mrb, round_quotient(mrb, int_multiply(mrb, numerator(x), scale), denominator(x), mode), scale);
  }
  bool towards_zero = mode == Rounding::kFloor ? int_sign(numerator(x)) >= 0
                                               : mode != Rounding::kCeil || int_sign(numerator(x)) <= 0;
  if (towards_zero && -digits > int_magnitude_bits(numerator(x))) return fixnum(0);
  mrb_value scale = power_of_ten(mrb, fixnum(-digits));
  return int_multiply(mrb, round_quotient(mrb, numerator(x), int_multiply(mrb, denominator(x), scale), mode),
                      scale);
}

// x * scale as a whole number. The product has been rounded once already, so in the cases where CRuby does, a
// neighbouring candidate is scaled back and compared with x itself.
double round_scaled(double x, double scale, Rounding mode) {
  double scaled = x * scale;
  if (mode == Rounding::kTruncate) mode = signbit(x) ? Rounding::kCeil : Rounding::kFloor;
  if (signbit(x) && mode >= Rounding::kHalfUp) {
    double size = round_scaled(-x, scale, mode);
    return size == 0 && mode == Rounding::kHalfDown && round(scaled) != 0 ? 0 : -size;
  }
  if (scale == 1 && scaled == floor(scaled)) return scaled;
  switch (mode) {
    case Rounding::kFloor:
      return floor(scaled) + ((floor(scaled) + 1) / scale <= x);
    case Rounding::kCeil:
      return ceil(scaled);
    case Rounding::kHalfUp:
      return round(scaled) + ((round(scaled) + 0.5) / scale <= x);
    case Rounding::kHalfDown:
      return round(scaled) - ((round(scaled) - 0.5) / scale >= x);
    default:
      double whole, fraction = modf(x, &whole) * scale;
      double below = whole * scale + floor(fraction), rest = fraction - floor(fraction);
      bool tie = rest == 0.5 || (below + 0.5) / scale <= x;
      return whole * scale + (floor(fraction) + (rest > 0.5 ? 1 : tie ? fmod(below, 2) : 0));
  }
}

mrb_value round_float(mrb_state* mrb, mrb_value self, mrb_int digits, Rounding mode) {
  if (digits < 0) {
    return round_exact(mrb,
                       round_to_integer(mrb, self, mode >= Rounding::kHalfUp ? Rounding::kTruncate : mode),
                       digits, mode);
  }
  double x = mrb_float(self);
  if (x == 0 || !isfinite(x)) return self;
  int exponent;
  frexp(x, &exponent);
  // No Float of this size has a digit that far right.
  if (digits >= DBL_DIG + 2 - (exponent > 0 ? exponent / 4 : exponent / 3 - 1)) return self;
  bool towards_zero = mode != (x > 0 ? Rounding::kCeil : Rounding::kFloor);
  if (towards_zero && digits < -(exponent > 0 ? exponent / 3 + 1 : exponent / 4))
    return mrb_float_value(mrb, 0);
  if (digits >= DBL_DIG)
    return mrb_float_value(mrb, to_double(mrb, round_exact(mrb, to_rational(mrb, self), digits, mode)));
  double scale = 1;
  while (digits-- > 0) scale *= 10;
  return mrb_float_value(mrb, round_scaled(x, scale, mode) / scale);
}

mrb_value round_to_digits(mrb_state* mrb, mrb_value self, mrb_value precision, Rounding mode) {
  if (is_rational(self) && !is_integer(precision)) mrb_raise(mrb, E_TYPE_ERROR, "not an integer");
  mrb_int digits = to_int32(mrb, precision);
  if (digits == 0) return round_to_integer(mrb, self, mode);
  return mrb_float_p(self) ? round_float(mrb, self, digits, mode) : round_exact(mrb, self, digits, mode);
}

template <Rounding mode>
mrb_value directed_method(mrb_state* mrb, mrb_value self) {
  if (mrb_get_argc(mrb) == 0) return round_to_integer(mrb, self, mode);
  mrb_value precision = fixnum(0);
  mrb_get_args(mrb, "|o", &precision);
  return round_to_digits(mrb, self, precision, mode);
}

Rounding tie_rule(mrb_state* mrb, mrb_value half) {
  if (mrb_undef_p(half) || mrb_nil_p(half)) return Rounding::kHalfUp;
  mrb_value text = mrb_symbol_p(half) ? mrb_sym_str(mrb, mrb_symbol(half)) : half;
  if (mrb_string_p(text)) {
    std::string_view name(RSTRING_PTR(text), RSTRING_LEN(text));
    if (name == "up") return Rounding::kHalfUp;
    if (name == "down") return Rounding::kHalfDown;
    if (name == "even") return Rounding::kHalfEven;
  }
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid rounding mode: %v", half);
}

mrb_value round_method(mrb_state* mrb, mrb_value self) {
  mrb_value precision = fixnum(0);
  mrb_value half = read_arguments(mrb, 0, {&precision}, MRB_SYM(half));
  return round_to_digits(mrb, self, precision, tie_rule(mrb, half));
}

}  // namespace

mrb_value round_to_integer(mrb_state* mrb, mrb_value real, Rounding mode) {
  if (is_integer(real)) return real;
  if (is_rational(real)) return round_quotient(mrb, numerator(real), denominator(real), mode);
  return int_from_double(
      mrb, mode == Rounding::kTruncate ? mrb_float(real) : round_scaled(mrb_float(real), 1, mode));
}

void define_rounding(mrb_state* mrb, RClass* owner) {
  define_methods(mrb, owner,
                 {
                     {MRB_SYM(floor), directed_method<Rounding::kFloor>, MRB_ARGS_OPT(1)},
                     {MRB_SYM(ceil), directed_method<Rounding::kCeil>, MRB_ARGS_OPT(1)},
                     {MRB_SYM(truncate), directed_method<Rounding::kTruncate>, MRB_ARGS_OPT(1)},
                     {MRB_SYM(round), round_method, MRB_ARGS_OPT(1) | MRB_ARGS_KEY(1, 0)},
                 });
}

}  // namespace numeric
