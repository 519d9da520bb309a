// The Math module.
#include <float.h>

#include "numbers.h"

namespace numeric {
namespace {

double argument(mrb_state* mrb) { return to_double(mrb, mrb_get_arg1(mrb)); }

// Returns x unless it is outside [low, high]; NaN is inside.
double within(mrb_state* mrb, double x, double low, double high, const char* function) {
  if (x < low || x > high) raise_domain_error(mrb, function);
  return x;
}

template <double (*function)(double)>
mrb_value total(mrb_state* mrb, mrb_value) {
  return mrb_float_value(mrb, function(argument(mrb)));
}

#define PARTIAL(name, function, low, high)                                              \
  [](mrb_state* mrb, mrb_value) {                                                       \
    return mrb_float_value(mrb, function(within(mrb, argument(mrb), low, high, name))); \
  }

// A positive number as fraction * 2**exponent, so that an Integer past Float's range has a logarithm.
struct Scaled {
  double fraction;
  mrb_int exponent;
};

Scaled scale_down(mrb_state* mrb, mrb_value x, const char* function) {
  mrb_int excess = 0;
  if (mrb_bigint_p(x) && int_sign(x) > 0 && int_magnitude_bits(x) >= DBL_MAX_EXP) {
    excess = int_magnitude_bits(x) - DBL_MANT_DIG;
    x = int_shift(mrb, x, -excess);
  }
  return {within(mrb, to_double(mrb, x), 0, HUGE_VAL, function), excess};
}

mrb_value logarithm(mrb_state* mrb, double (*function)(double), const char* name) {
  Scaled x = scale_down(mrb, mrb_get_arg1(mrb), name);
  return mrb_float_value(mrb, function(x.fraction) + x.exponent * function(2));
}

mrb_value log_method(mrb_state* mrb, mrb_value) {
  if (mrb_get_argc(mrb) == 1) return logarithm(mrb, log, "log");
  mrb_value number, base = mrb_nil_value();
  mrb_get_args(mrb, "o|o", &number, &base);
  Scaled x = scale_down(mrb, number, "log"), b = scale_down(mrb, base, "log");
  if (b.fraction == 1) return mrb_float_value(mrb, NAN);
  return mrb_float_value(mrb, (log2(x.fraction) + x.exponent) / (log2(b.fraction) + b.exponent));
}

mrb_value log1p_method(mrb_state* mrb, mrb_value) {
  if (mrb_bigint_p(mrb_get_arg1(mrb))) return logarithm(mrb, log, "log1p");
  return mrb_float_value(mrb, log1p(within(mrb, argument(mrb), -1, HUGE_VAL, "log1p")));
}

double square_root(double x) { return x == 0 ? 0 : sqrt(x); }

// The C library's root can be off in its last place; a Newton step mends that.
double cube_root(double x) {
  double root = cbrt(x);
  return isfinite(root) && root != 0 ? (2 * root + x / root / root) / 3 : root;
}

mrb_value gamma_method(mrb_state* mrb, mrb_value) {
  double x = argument(mrb);
  if (x != floor(x) || x == 0 || x > 23) return mrb_float_value(mrb, tgamma(x));
  // Up to 22!, a factorial is exactly a Float.
  double factorial = 1;
  for (x = within(mrb, x, 0, HUGE_VAL, "gamma"); x > 1;) factorial *= --x;
  return mrb_float_value(mrb, factorial);
}

mrb_value lgamma_method(mrb_state* mrb, mrb_value) {
  int sign = 1;
  double result = lgamma_r(within(mrb, argument(mrb), -DBL_MAX, HUGE_VAL, "lgamma"), &sign);
  return mrb_assoc_new(mrb, mrb_float_value(mrb, result), fixnum(sign));
}

mrb_value frexp_method(mrb_state* mrb, mrb_value) {
  int exponent = 0;
  double fraction = frexp(argument(mrb), &exponent);
  return mrb_assoc_new(mrb, mrb_float_value(mrb, fraction), fixnum(exponent));
}

mrb_value ldexp_method(mrb_state* mrb, mrb_value) {
  mrb_value fraction, exponent;
  mrb_get_args(mrb, "oo", &fraction, &exponent);
  return mrb_float_value(mrb, ldexp(to_double(mrb, fraction), to_int32(mrb, exponent)));
}

template <double (*function)(double, double)>
mrb_value of_two(mrb_state* mrb, mrb_value) {
  mrb_value x, y;
  mrb_get_args(mrb, "oo", &x, &y);
  double first = to_double(mrb, x);
  return mrb_float_value(mrb, function(first, to_double(mrb, y)));
}

}  // namespace

RClass* domain_error(mrb_state* mrb) {
  return mrb_class_get_under_id(mrb, mrb_module_get_id(mrb, MRB_SYM(Math)), MRB_SYM(DomainError));
}

void raise_domain_error(mrb_state* mrb, const char* function) {
  mrb_raisef(mrb, domain_error(mrb), "Numerical argument is out of domain - %s", function);
}

void init_math(mrb_state* mrb) {
  RClass* math = mrb_define_module_id(mrb, MRB_SYM(Math));
  mrb_define_class_under_id(mrb, math, MRB_SYM(DomainError), mrb->eStandardError_class);
  mrb_define_const_id(mrb, math, MRB_SYM(PI), mrb_float_value(mrb, M_PI));
  mrb_define_const_id(mrb, math, MRB_SYM(E), mrb_float_value(mrb, M_E));
  constexpr mrb_aspec kOne = MRB_ARGS_REQ(1), kTwo = MRB_ARGS_REQ(2);
  const Method functions[] = {
      {MRB_SYM(sin), total<sin>, kOne},
      {MRB_SYM(cos), total<cos>, kOne},
      {MRB_SYM(tan), total<tan>, kOne},
      {MRB_SYM(asin), PARTIAL("asin", asin, -1, 1), kOne},
      {MRB_SYM(acos), PARTIAL("acos", acos, -1, 1), kOne},
      {MRB_SYM(atan), total<atan>, kOne},
      {MRB_SYM(atan2), of_two<atan2>, kTwo},
      {MRB_SYM(sinh), total<sinh>, kOne},
      {MRB_SYM(cosh), total<cosh>, kOne},
      {MRB_SYM(tanh), total<tanh>, kOne},
      {MRB_SYM(asinh), total<asinh>, kOne},
      {MRB_SYM(acosh), PARTIAL("acosh", acosh, 1, HUGE_VAL), kOne},
      {MRB_SYM(atanh), PARTIAL("atanh", atanh, -1, 1), kOne},
      {MRB_SYM(exp), total<exp>, kOne},
      {MRB_SYM(expm1), total<expm1>, kOne},
      {MRB_SYM(log), log_method, MRB_ARGS_ARG(1, 1)},
      {MRB_SYM(log2), [](mrb_state* mrb, mrb_value) { return logarithm(mrb, log2, "log2"); }, kOne},
      {MRB_SYM(log10), [](mrb_state* mrb, mrb_value) { return logarithm(mrb, log10, "log10"); }, kOne},
      {MRB_SYM(log1p), log1p_method, kOne},
      {MRB_SYM(sqrt), PARTIAL("sqrt", square_root, 0, HUGE_VAL), kOne},
      {MRB_SYM(cbrt), total<cube_root>, kOne},
      {MRB_SYM(hypot), of_two<hypot>, kTwo},
      {MRB_SYM(frexp), frexp_method, kOne},
      {MRB_SYM(ldexp), ldexp_method, kTwo},
      {MRB_SYM(erf), total<erf>, kOne},
      {MRB_SYM(erfc), total<erfc>, kOne},
      {MRB_SYM(gamma), gamma_method, kOne},
      {MRB_SYM(lgamma), lgamma_method, kOne},
  };
  for (const Method& f : functions) mrb_define_module_function_id(mrb, math, f.name, f.function, f.arguments);
}

}  // namespace numeric
