// The operators that Integer, Float, Rational and Complex share, and the coerce protocol behind them.
#include <string.h>

#include "numbers.h"

namespace numeric {
namespace {

mrb_value send_coerced(mrb_state* mrb, mrb_value pair, mrb_sym name) {
  return mrb_nil_p(pair) ? pair : send(mrb, RARRAY_PTR(pair)[0], name, RARRAY_PTR(pair)[1]);
}

using Operation = mrb_value (*)(mrb_state*, mrb_value, mrb_value);

// An operator where one operand is not a built-in number.
mrb_value foreign(mrb_state* mrb, mrb_value x, mrb_sym name, mrb_value y, Operation on_complex) {
  if (kind_of(x) == Kind::kOther) return send(mrb, x, name, y);
  if (is_complex(x) && is_real(mrb, y)) return on_complex(mrb, x, y);
  return coerce_and_send(mrb, x, name, y);
}

struct FloatDivision {
  double quotient;
  double remainder;
};

// fmod, which glibc works out a bit at a time. With a whole quotient that is right, one fused step is exact.
double truncated_remainder(double x, double y) {
  double size = fabs(x), unit = fabs(y), ratio = size / unit;
  if (ratio < 0x1p52 && isfinite(unit)) {
    double rest = fma(-static_cast<double>(static_cast<int64_t>(ratio)), unit, size);
    if (rest >= 0 && rest < unit) return copysign(rest, x);
  }
  return fmod(x, y);
}

FloatDivision divide_floats(double x, double y) {
  double rest = truncated_remainder(x, y);
  double whole = isinf(x) && !isinf(y) ? x : round((x - rest) / y);
  if (rest != 0 && (rest < 0) != (y < 0)) return {whole - 1, rest + y};
  return {whole, rest};
}

double nonzero_divisor(mrb_state* mrb, mrb_value y) {
  double divisor = to_double(mrb, y);
  if (divisor == 0) mrb_int_zerodiv(mrb);
  return divisor;
}

mrb_value floor_divide(mrb_state* mrb, mrb_value x, mrb_value y) {
  Kind kind = common_kind(x, y);
  if (kind == Kind::kInteger) return int_quotient(mrb, x, y);
  if (kind > Kind::kFloat) return coerce_and_send(mrb, x, MRB_SYM(div), y);
  if (kind == Kind::kFloat) nonzero_divisor(mrb, y);
  return round_to_integer(mrb, divide(mrb, x, y), Rounding::kFloor);
}

mrb_value modulo(mrb_state* mrb, mrb_value x, mrb_value y) {
  Kind kind = common_kind(x, y);
  if (kind == Kind::kInteger) return int_modulo(mrb, x, y);
  if (kind > Kind::kFloat) return coerce_and_send(mrb, x, MRB_OPSYM(mod), y);
  if (kind == Kind::kRational || is_rational(x))
    return subtract(mrb, x, multiply(mrb, y, floor_divide(mrb, x, y)));
  return mrb_float_value(mrb, divide_floats(to_double(mrb, x), nonzero_divisor(mrb, y)).remainder);
}

mrb_value divmod(mrb_state* mrb, mrb_value x, mrb_value y) {
  Kind kind = common_kind(x, y);
  if (kind > Kind::kFloat) return coerce_and_send(mrb, x, MRB_SYM(divmod), y);
  Division result;
  if (kind == Kind::kInteger) {
    result = int_divide(mrb, x, y);
  } else if (kind == Kind::kRational || is_rational(x)) {
    result = {floor_divide(mrb, x, y), modulo(mrb, x, y)};
  } else {
    FloatDivision floats = divide_floats(to_double(mrb, x), nonzero_divisor(mrb, y));
    result = {int_from_double(mrb, floats.quotient), mrb_float_value(mrb, floats.remainder)};
  }
  return mrb_assoc_new(mrb, result.quotient, result.remainder);
}

mrb_value float_divide(mrb_state* mrb, mrb_value x, mrb_value y) {
  Kind kind = common_kind(x, y);
  if (kind > Kind::kFloat) return coerce_and_send(mrb, x, MRB_SYM(fdiv), y);
  // Cancelling first matters only where an operand is not exactly a Float.
  bool plain = kind == Kind::kFloat || is_exact_zero(y) ||
               (kind == Kind::kInteger && int_magnitude_bits(x) <= 53 && int_magnitude_bits(y) <= 53);
  return mrb_float_value(
      mrb, plain ? to_double(mrb, x) / to_double(mrb, y) : to_double(mrb, rational_divide(mrb, x, y)));
}

mrb_value float_power(mrb_state* mrb, double base, double exponent) {
  if (base < 0 && exponent != round(exponent)) return complex_half_turns(mrb, pow(-base, exponent), exponent);
  return mrb_float_value(mrb, pow(base, exponent));
}

int compare_doubles(double x, double y) { return x < y ? -1 : x > y ? 1 : x == y ? 0 : kUnordered; }

int compare_integer_to_double(mrb_state* mrb, mrb_value x, double y) {
  if (!isfinite(y)) return compare_doubles(0, y);
  // Rounding keeps order, so only a tie needs a closer look, and then y is whole.
  int order = compare_doubles(int_to_double(x), y);
  return order ? order : int_compare(x, int_from_double(mrb, y));
}

mrb_value spaceship(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (is_builtin_real(y)) {
    int order = compare_reals(mrb, x, y);
    return order == kUnordered ? mrb_nil_value() : fixnum(order);
  }
  if (mrb_float_p(x) && isinf(mrb_float(x)) && mrb_respond_to(mrb, y, MRB_SYM_Q(infinite))) {
    mrb_value side = send(mrb, y, MRB_SYM_Q(infinite));
    bool positive = mrb_float(x) > 0;
    if (mrb_test(side) && less(mrb, side, fixnum(0)) != positive) return fixnum(0);
    return fixnum(positive ? 1 : -1);
  }
  return send_coerced(mrb, coerce_operands(mrb, x, y, true), MRB_OPSYM(cmp));
}

template <int wanted, bool or_equal>
mrb_value relation(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (common_kind(x, y) <= Kind::kFloat) {
    int order = compare_reals(mrb, x, y);
    return mrb_bool_value(order == wanted || (or_equal && order == 0));
  }
  mrb_sym name =
      wanted < 0 ? (or_equal ? MRB_OPSYM(le) : MRB_OPSYM(lt)) : (or_equal ? MRB_OPSYM(ge) : MRB_OPSYM(gt));
  if (!is_builtin_real(x)) return send(mrb, x, name, y);
  mrb_value answer = send_coerced(mrb, coerce_operands(mrb, x, y, true), name);
  if (mrb_nil_p(answer))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "comparison of %T with %v failed", x, describe(mrb, y));
  return answer;
}

mrb_value equal_method(mrb_state* mrb, mrb_value self) {
  return mrb_bool_value(equal(mrb, self, mrb_get_arg1(mrb)));
}

bool same_class_and_value(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (kind_of(x) != kind_of(y)) return false;
  if (is_complex(x) && (kind_of(real_part(x)) != kind_of(real_part(y)) ||
                        kind_of(imaginary_part(x)) != kind_of(imaginary_part(y)))) {
    return false;
  }
  return equal(mrb, x, y);
}

uint64_t hash_bits(mrb_state* mrb, mrb_value x) {
  switch (kind_of(x)) {
    case Kind::kInteger:
      return mrb_integer_p(x) ? mrb_integer(x) : int_hash(x);
    case Kind::kFloat: {
      double unsigned_zero = mrb_float(x) + 0.0;
      uint64_t bits;
      memcpy(&bits, &unsigned_zero, sizeof bits);
      return ~bits;
    }
    case Kind::kOther:
      return int_low_bits(to_integer(mrb, send(mrb, x, MRB_SYM(hash))));
    default:
      return hash_bits(mrb, pair_of(x)->first) * 0xff51afd7ed558ccd + hash_bits(mrb, pair_of(x)->second) +
             mrb_type(x);
  }
}

}  // namespace

// Asks y for [x, y] in a common class. Where `optional`, nil means that y has no such answer.
mrb_value coerce_operands(mrb_state* mrb, mrb_value x, mrb_value y, bool optional) {
  mrb_value pair = mrb_vm_try_send(mrb, y, MRB_SYM(coerce), 1, &x);
  if (mrb_undef_p(pair)) {
    if (optional) return mrb_nil_value();
    refuse_coercion(mrb, x, y);
  }

  if (optional && mrb_nil_p(pair)) return pair;
  if (!mrb_array_p(pair) || RARRAY_LEN(pair) != 2) mrb_raise(mrb, E_TYPE_ERROR, "coerce must return [x, y]");
  return pair;
}

void refuse_coercion(mrb_state* mrb, mrb_value x, mrb_value y) {
  mrb_raisef(mrb, E_TYPE_ERROR, "%v can't be coerced into %T", describe(mrb, y), x);
}

mrb_value coerce_and_send(mrb_state* mrb, mrb_value x, mrb_sym name, mrb_value y) {
  return send_coerced(mrb, coerce_operands(mrb, x, y, false), name);
}

mrb_value add(mrb_state* mrb, mrb_value x, mrb_value y) {
  switch (common_kind(x, y)) {
    case Kind::kInteger:
      return int_add(mrb, x, y);
    case Kind::kRational:
      return rational_add(mrb, x, y);
    case Kind::kFloat:
      return mrb_float_value(mrb, to_double(mrb, x) + to_double(mrb, y));
    case Kind::kComplex:
      return complex_add(mrb, x, y);
    default:
      return foreign(mrb, x, MRB_OPSYM(add), y, complex_add);
  }
}

mrb_value subtract(mrb_state* mrb, mrb_value x, mrb_value y) {
  switch (common_kind(x, y)) {
    case Kind::kInteger:
      return int_subtract(mrb, x, y);
    case Kind::kRational:
      return rational_add(mrb, x, negate(mrb, y));
    case Kind::kFloat:
      return mrb_float_value(mrb, to_double(mrb, x) - to_double(mrb, y));
    case Kind::kComplex:
      return complex_subtract(mrb, x, y);
    default:
      return foreign(mrb, x, MRB_OPSYM(sub), y, complex_subtract);
  }
}

mrb_value multiply(mrb_state* mrb, mrb_value x, mrb_value y) {
  switch (common_kind(x, y)) {
    case Kind::kInteger:
      return int_multiply(mrb, x, y);
    case Kind::kRational:
      return rational_multiply(mrb, x, y);
    case Kind::kFloat:
      return mrb_float_value(mrb, to_double(mrb, x) * to_double(mrb, y));
    case Kind::kComplex:
      return complex_multiply(mrb, x, y);
    default:
      return foreign(mrb, x, MRB_OPSYM(mul), y, complex_multiply);
  }
}

mrb_value divide(mrb_state* mrb, mrb_value x, mrb_value y) {
  switch (common_kind(x, y)) {
    case Kind::kInteger:
      return int_quotient(mrb, x, y);
    case Kind::kRational:
      return rational_divide(mrb, x, y);
    case Kind::kFloat:
      return mrb_float_value(mrb, to_double(mrb, x) / to_double(mrb, y));
    case Kind::kComplex:
      return complex_divide(mrb, x, y);
    default:
      return foreign(mrb, x, is_complex(x) ? MRB_SYM(quo) : MRB_OPSYM(div), y, complex_divide);
  }
}

// Division that does not round Integers.
mrb_value quotient(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (kind_of(x) == Kind::kOther) return send(mrb, x, MRB_SYM(quo), y);
  return divide(mrb, is_integer(x) ? to_rational(mrb, x) : x, y);
}

mrb_value power(mrb_state* mrb, mrb_value x, mrb_value y) {
  switch (common_kind(x, y)) {
    case Kind::kInteger:
      return int_sign(y) >= 0             ? int_power(mrb, x, y)
             : int_magnitude_bits(x) == 1 ? int_power(mrb, x, int_negate(mrb, y))
                                          : rational_power(mrb, x, y);
    case Kind::kRational:
      if (is_fixnum(denominator(y), 1)) return rational_power(mrb, x, numerator(y));
      if (is_exact_zero(x) || equal(mrb, x, fixnum(1))) return rational_power(mrb, x, numerator(y));
      [[fallthrough]];
    case Kind::kFloat:
      return float_power(mrb, to_double(mrb, x), to_double(mrb, y));
    case Kind::kComplex:
      return complex_power(mrb, is_complex(x) ? x : complex_new(mrb, x, fixnum(0)), y);
    default:
      return foreign(mrb, x, MRB_OPSYM(pow), y, complex_power);
  }
}

mrb_value negate(mrb_state* mrb, mrb_value x) {
  switch (kind_of(x)) {
    case Kind::kInteger:
      return int_negate(mrb, x);
    case Kind::kRational:
      return pair_new(mrb, MRB_TT_RATIONAL, int_negate(mrb, numerator(x)), denominator(x));
    case Kind::kFloat:
      return mrb_float_value(mrb, -mrb_float(x));
    case Kind::kComplex:
      return complex_new(mrb, negate(mrb, real_part(x)), negate(mrb, imaginary_part(x)));
    default:
      return send(mrb, x, MRB_OPSYM(minus));
  }
}

mrb_value absolute(mrb_state* mrb, mrb_value x) {
  if (is_exact(x)) return int_sign(numerator(x)) < 0 ? negate(mrb, x) : x;
  if (mrb_float_p(x)) return mrb_float_value(mrb, fabs(mrb_float(x)));
  if (!is_complex(x)) return send(mrb, x, MRB_SYM(abs));
  return mrb_float_value(mrb, hypot(to_double(mrb, real_part(x)), to_double(mrb, imaginary_part(x))));
}

int compare_reals(mrb_state* mrb, mrb_value x, mrb_value y) {
  Kind kind = common_kind(x, y);
  if (kind == Kind::kInteger) return int_compare(x, y);
  if (kind == Kind::kRational) {
    return int_compare(int_multiply(mrb, numerator(x), denominator(y)),
                       int_multiply(mrb, numerator(y), denominator(x)));
  }
  if (is_integer(x)) return compare_integer_to_double(mrb, x, mrb_float(y));
  if (!is_integer(y)) return compare_doubles(to_double(mrb, x), to_double(mrb, y));
  int reversed = compare_integer_to_double(mrb, y, mrb_float(x));
  return reversed == kUnordered ? reversed : -reversed;
}

bool equal(mrb_state* mrb, mrb_value x, mrb_value y) {
  Kind kind = common_kind(x, y);
  if (kind <= Kind::kFloat) return compare_reals(mrb, x, y) == 0;
  if (kind == Kind::kComplex || (is_complex(x) && is_real(mrb, y))) {
    return equal(mrb, real_part(x), real_part(y)) && equal(mrb, imaginary_part(x), imaginary_part(y));
  }
  return mrb_test(kind_of(x) == Kind::kOther ? send(mrb, x, MRB_OPSYM(eq), y)
                                             : send(mrb, y, MRB_OPSYM(eq), x));
}

bool less(mrb_state* mrb, mrb_value x, mrb_value y) { return mrb_test((relation<-1, false>(mrb, x, y))); }
bool greater(mrb_state* mrb, mrb_value x, mrb_value y) { return mrb_test((relation<1, false>(mrb, x, y))); }

mrb_value hash_number(mrb_state* mrb, mrb_value x) {
  uint128 product = uint128{hash_bits(mrb, x) ^ 0x2d358dccaa6c78a5} * 0x9e3779b97f4a7c15;
  return fixnum(static_cast<mrb_int>(product ^ product >> 64) >> 2);
}

void define_arithmetic(mrb_state* mrb, RClass* owner) {
  define_methods(mrb, owner,
                 {
                     {MRB_OPSYM(add), binary<add>, MRB_ARGS_REQ(1)},
                     {MRB_OPSYM(sub), binary<subtract>, MRB_ARGS_REQ(1)},
                     {MRB_OPSYM(mul), binary<multiply>, MRB_ARGS_REQ(1)},
                     {MRB_OPSYM(div), binary<divide>, MRB_ARGS_REQ(1)},
                     {MRB_OPSYM(pow), binary<power>, MRB_ARGS_REQ(1)},
                     {MRB_SYM(quo), binary<quotient>, MRB_ARGS_REQ(1)},
                     {MRB_OPSYM(eq), equal_method, MRB_ARGS_REQ(1)},
                     {MRB_OPSYM(eqq), equal_method, MRB_ARGS_REQ(1)},
                     BINARY(MRB_SYM_Q(eql), mrb_bool_value(same_class_and_value(mrb, self, other))),
                     {MRB_SYM(hash), hash_number, MRB_ARGS_NONE()},
                     {MRB_OPSYM(minus), negate, MRB_ARGS_NONE()},
                     {MRB_SYM(abs), absolute, MRB_ARGS_NONE()},
                     {MRB_SYM(magnitude), absolute, MRB_ARGS_NONE()},
                 });
}

void define_real_arithmetic(mrb_state* mrb, RClass* owner) {
  define_arithmetic(mrb, owner);
  define_rounding(mrb, owner);
  define_rational_conversions(mrb, owner);
  define_methods(
      mrb, owner,
      {
          {MRB_OPSYM(mod), binary<modulo>, MRB_ARGS_REQ(1)},
          {MRB_SYM(modulo), binary<modulo>, MRB_ARGS_REQ(1)},
          {MRB_SYM(div), binary<floor_divide>, MRB_ARGS_REQ(1)},
          {MRB_SYM(divmod), binary<divmod>, MRB_ARGS_REQ(1)},
          {MRB_SYM(fdiv), binary<float_divide>, MRB_ARGS_REQ(1)},
          {MRB_OPSYM(cmp), binary<spaceship>, MRB_ARGS_REQ(1)},
          {MRB_OPSYM(lt), binary<relation<-1, false>>, MRB_ARGS_REQ(1)},
          {MRB_OPSYM(le), binary<relation<-1, true>>, MRB_ARGS_REQ(1)},
          {MRB_OPSYM(gt), binary<relation<1, false>>, MRB_ARGS_REQ(1)},
          {MRB_OPSYM(ge), binary<relation<1, true>>, MRB_ARGS_REQ(1)},
          UNARY(MRB_SYM_Q(zero), mrb_bool_value(compare_reals(mrb, self, fixnum(0)) == 0)),
          UNARY(MRB_SYM_Q(positive), mrb_bool_value(compare_reals(mrb, self, fixnum(0)) == 1)),
          UNARY(MRB_SYM_Q(negative), mrb_bool_value(compare_reals(mrb, self, fixnum(0)) == -1)),
          UNARY(MRB_SYM(to_f), mrb_float_p(self) ? self : mrb_float_value(mrb, to_double(mrb, self))),
          {MRB_SYM(to_i), to_integer, MRB_ARGS_NONE()},
          {MRB_SYM(to_int), to_integer, MRB_ARGS_NONE()},
      });
}

}  // namespace numeric
