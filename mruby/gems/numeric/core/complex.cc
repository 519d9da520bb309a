// Complex: a pair of real numbers of any class, exact where they are.
#include "numbers.h"

namespace numeric {
namespace {

bool is_zero(mrb_state* mrb, mrb_value x) { return equal(mrb, x, fixnum(0)); }
bool is_infinite(mrb_value x) { return mrb_float_p(x) && isinf(mrb_float(x)); }
bool is_nan(mrb_value x) { return mrb_float_p(x) && isnan(mrb_float(x)); }
mrb_value widen(mrb_state* mrb, mrb_value x) { return is_complex(x) ? x : complex_new(mrb, x, fixnum(0)); }

// A Rational that is whole becomes an Integer.
mrb_value simplify(mrb_value x) { return is_fixnum(denominator(x), 1) ? numerator(x) : x; }

// An exact 0 or 1 keeps the other operand as it is, and so keeps a part exact, or its zero's sign.
mrb_value add_parts(mrb_state* mrb, mrb_value x, mrb_value y) {
  return is_fixnum(x, 0) ? y : is_fixnum(y, 0) ? x : add(mrb, x, y);
}

// Zero times infinity is zero here, so that an infinite part does not make the other NaN.
mrb_value multiply_parts(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (is_infinite(x) && is_zero(mrb, y)) x = mrb_float_value(mrb, copysign(1, mrb_float(x)));
  if (is_infinite(y) && is_zero(mrb, x)) y = mrb_float_value(mrb, copysign(1, mrb_float(y)));
  return multiply(mrb, x, y);
}

mrb_value float_quotient(mrb_state* mrb, mrb_value x, mrb_value y) { return send(mrb, x, MRB_SYM(fdiv), y); }

// Smith's method, which scales by the larger part to stay in range.
mrb_value divide_with(mrb_state* mrb, mrb_value x, mrb_value y,
                      mrb_value (*over)(mrb_state*, mrb_value, mrb_value)) {
  mrb_value a = real_part(x), b = imaginary_part(x), c = real_part(y), d = imaginary_part(y), scale = y;
  if (is_complex(y)) {
    bool wide = greater(mrb, absolute(mrb, c), absolute(mrb, d));
    mrb_value ratio = wide ? over(mrb, d, c) : over(mrb, c, d);
    scale = multiply(mrb, wide ? c : d, add(mrb, fixnum(1), multiply(mrb, ratio, ratio)));
    mrb_value scaled_a = multiply(mrb, a, ratio), scaled_b = multiply(mrb, b, ratio);
    mrb_value real = wide ? add_parts(mrb, a, scaled_b) : add_parts(mrb, scaled_a, b);
    b = wide ? subtract(mrb, b, scaled_a) : subtract(mrb, scaled_b, a);
    a = real;
  }
  return complex_new(mrb, simplify(over(mrb, a, scale)), simplify(over(mrb, b, scale)));
}

mrb_value angle(mrb_state* mrb, mrb_value x) {
  return mrb_float_value(mrb, atan2(to_double(mrb, imaginary_part(x)), to_double(mrb, real_part(x))));
}

mrb_value whole_power(mrb_state* mrb, mrb_value x, mrb_int count) {
  mrb_value result = x;
  int arena = mrb_gc_arena_save(mrb);
  for (count--; count > 0; count--) {
    for (; count % 2 == 0; count /= 2) x = complex_multiply(mrb, x, x);
    result = complex_multiply(mrb, result, x);
    keep_only(mrb, arena, {x, result});
  }
  return result;
}

mrb_value real_argument(mrb_state* mrb, mrb_value x) {
  if (is_complex(x) && is_zero(mrb, imaginary_part(x))) return real_part(x);
  if (!is_real(mrb, x)) mrb_raise(mrb, E_TYPE_ERROR, "not a real");
  return x;
}

template <mrb_value (*make)(mrb_state*, mrb_value, mrb_value)>
mrb_value constructor(mrb_state* mrb, mrb_value) {
  mrb_value first, second = fixnum(0);
  mrb_get_args(mrb, "o|o", &first, &second);
  return make(mrb, real_argument(mrb, first), real_argument(mrb, second));
}

mrb_value to_text(mrb_state* mrb, mrb_value self, mrb_sym method) {
  mrb_value imaginary = imaginary_part(self);
  bool minus = mrb_float_p(imaginary) ? !is_nan(imaginary) && signbit(mrb_float(imaginary))
                                      : less(mrb, imaginary, fixnum(0));
  mrb_value real = send(mrb, real_part(self), method);
  mrb_value text =
      mrb_format(mrb, "%v%s%v", real, minus ? "-" : "+", send(mrb, absolute(mrb, imaginary), method));
  return mrb_str_cat_cstr(mrb, text, ISDIGIT(RSTRING_END(text)[-1]) ? "i" : "*i");
}

// The real part, when there is nothing else.
mrb_value only_real(mrb_state* mrb, mrb_value self, const char* target) {
  if (mrb_float_p(imaginary_part(self)) || !is_zero(mrb, imaginary_part(self))) {
    mrb_raisef(mrb, E_RANGE_ERROR, "can't convert %v into %s", self, target);
  }
  return real_part(self);
}

mrb_value rationalize(mrb_state* mrb, mrb_value self) {
  mrb_value tolerance;
  mrb_int count = mrb_get_args(mrb, "|o", &tolerance);
  return mrb_funcall_argv(mrb, only_real(mrb, self, "Rational"), MRB_SYM(rationalize), count, &tolerance);
}

mrb_value common_denominator(mrb_state* mrb, mrb_value self) {
  return send(mrb, send(mrb, real_part(self), MRB_SYM(denominator)), MRB_SYM(lcm),
              send(mrb, imaginary_part(self), MRB_SYM(denominator)));
}

mrb_value common_numerator(mrb_state* mrb, mrb_value self) {
  mrb_value common = common_denominator(mrb, self);
  auto scaled = [&](mrb_value part) {
    return multiply(mrb, send(mrb, part, MRB_SYM(numerator)),
                    divide(mrb, common, send(mrb, part, MRB_SYM(denominator))));
  };
  return complex_new(mrb, scaled(real_part(self)), scaled(imaginary_part(self)));
}

mrb_value spaceship(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (!is_numeric(mrb, y) || !is_zero(mrb, imaginary_part(x)) || !is_zero(mrb, imaginary_part(y)))
    return mrb_nil_value();
  return send(mrb, real_part(x), MRB_OPSYM(cmp), real_part(y));
}

mrb_value coerce(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (!is_complex(y) && !is_real(mrb, y)) mrb_raisef(mrb, E_TYPE_ERROR, "%T can't be coerced into %T", y, x);
  return mrb_assoc_new(mrb, widen(mrb, y), x);
}

mrb_value fdiv(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (!is_complex(y) && !is_real(mrb, y)) return coerce_and_send(mrb, x, MRB_SYM(fdiv), y);
  return divide_with(mrb, x, y, float_quotient);
}

int parts_that(mrb_state* mrb, mrb_value x, mrb_sym predicate) {
  return mrb_test(send(mrb, real_part(x), predicate)) + mrb_test(send(mrb, imaginary_part(x), predicate));
}

mrb_value conjugate(mrb_state* mrb, mrb_value x) {
  return complex_new(mrb, real_part(x), negate(mrb, imaginary_part(x)));
}
mrb_value rectangular(mrb_state* mrb, mrb_value x) {
  return mrb_assoc_new(mrb, real_part(x), imaginary_part(x));
}

}  // namespace

mrb_value complex_polar(mrb_state* mrb, mrb_value radius, mrb_value turn) {
  mrb_value zero = mrb_float_value(mrb, 0);
  if (is_zero(mrb, radius) || is_zero(mrb, turn)) return complex_new(mrb, radius, zero);
  double radians = to_double(mrb, turn);
  if (radians == M_PI) return complex_new(mrb, negate(mrb, radius), zero);
  if (radians == M_PI / 2) return complex_new(mrb, zero, radius);
  return complex_new(mrb, multiply(mrb, radius, mrb_float_value(mrb, cos(radians))),
                     multiply(mrb, radius, mrb_float_value(mrb, sin(radians))));
}

// The angle is a multiple of pi, so that a square root lies exactly on the axis.
mrb_value complex_half_turns(mrb_state* mrb, double radius, double half_turns) {
  double whole, fraction = modf(half_turns, &whole);
  if (fabs(fraction) != 0.5)
    return mrb_complex_new(mrb, radius * cos(half_turns * M_PI), radius * sin(half_turns * M_PI));
  return mrb_complex_new(mrb, 0, (fmod(whole, 2) != 0) == (fraction > 0) ? -radius : radius);
}

mrb_value complex_add(mrb_state* mrb, mrb_value x, mrb_value y) {
  return complex_new(mrb, add_parts(mrb, real_part(x), real_part(y)),
                     add_parts(mrb, imaginary_part(x), imaginary_part(y)));
}

mrb_value complex_subtract(mrb_state* mrb, mrb_value x, mrb_value y) {
  return complex_new(mrb, subtract(mrb, real_part(x), real_part(y)),
                     subtract(mrb, imaginary_part(x), imaginary_part(y)));
}

mrb_value complex_multiply(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (is_integer(x)) return complex_multiply(mrb, y, x);
  mrb_value a = real_part(x), b = imaginary_part(x), c = real_part(y), d = imaginary_part(y);
  if (!is_complex(y)) return complex_new(mrb, multiply(mrb, a, y), multiply(mrb, b, y));
  return complex_new(mrb, subtract(mrb, multiply_parts(mrb, a, c), multiply_parts(mrb, b, d)),
                     add_parts(mrb, multiply_parts(mrb, a, d), multiply_parts(mrb, b, c)));
}

mrb_value complex_divide(mrb_state* mrb, mrb_value x, mrb_value y) {
  return divide_with(mrb, x, y, quotient);
}

mrb_value complex_power(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (is_exact_zero(y)) return complex_new(mrb, fixnum(1), fixnum(0));
  y = simplify(y);
  if (is_exact_zero(imaginary_part(y))) y = real_part(y);
  if (is_fixnum(y, 1)) return x;
  if (!is_complex(y) && is_zero(mrb, x)) return complex_new(mrb, fixnum(0), fixnum(0));
  if (mrb_fixnum_p(y)) {
    if (mrb_fixnum(y) == 0) return complex_new(mrb, fixnum(1), fixnum(0));
    if (mrb_fixnum(y) > 0) return whole_power(mrb, x, mrb_fixnum(y));
    return whole_power(mrb, quotient(mrb, fixnum(1), x), -mrb_fixnum(y));
  }
  mrb_value radius = absolute(mrb, x), turn = angle(mrb, x);
  if (!is_complex(y)) return complex_polar(mrb, power(mrb, radius, y), multiply(mrb, turn, y));
  if (is_zero(mrb, x))
    return greater(mrb, real_part(y), fixnum(0)) ? mrb_complex_new(mrb, 0, 0)
                                                 : mrb_complex_new(mrb, NAN, NAN);
  double a = to_double(mrb, real_part(y)), b = to_double(mrb, imaginary_part(y)),
         logarithm = log(mrb_float(radius));
  return complex_polar(mrb, mrb_float_value(mrb, exp(a * logarithm - b * mrb_float(turn))),
                       mrb_float_value(mrb, mrb_float(turn) * a + b * logarithm));
}

void init_complex(mrb_state* mrb, RClass* complex) {
  mrb_iv_set(mrb, mrb_obj_value(mrb->integer_class), MRB_SYM(__complex__), mrb_obj_value(complex));
  define_arithmetic(mrb, complex);
  define_methods(mrb, complex,
                 {
                     {MRB_SYM(pow), binary<power>, MRB_ARGS_REQ(1)},
                     {MRB_SYM(fdiv), binary<fdiv>, MRB_ARGS_REQ(1)},
                     {MRB_OPSYM(cmp), binary<spaceship>, MRB_ARGS_REQ(1)},
                     {MRB_SYM(coerce), binary<coerce>, MRB_ARGS_REQ(1)},
                     UNARY(MRB_SYM(abs2), add(mrb, multiply(mrb, real_part(self), real_part(self)),
                                              multiply(mrb, imaginary_part(self), imaginary_part(self)))),
                     {MRB_SYM(arg), angle, MRB_ARGS_NONE()},
                     {MRB_SYM(angle), angle, MRB_ARGS_NONE()},
                     {MRB_SYM(phase), angle, MRB_ARGS_NONE()},
                     {MRB_SYM(conj), conjugate, MRB_ARGS_NONE()},
                     {MRB_SYM(conjugate), conjugate, MRB_ARGS_NONE()},
                     {MRB_SYM(rect), rectangular, MRB_ARGS_NONE()},
                     {MRB_SYM(rectangular), rectangular, MRB_ARGS_NONE()},
                     UNARY(MRB_SYM(polar), mrb_assoc_new(mrb, absolute(mrb, self), angle(mrb, self))),
                     UNARY(MRB_SYM_Q(real), mrb_false_value()),
                     UNARY(MRB_SYM_Q(finite), mrb_bool_value(parts_that(mrb, self, MRB_SYM_Q(finite)) == 2)),
                     UNARY(MRB_SYM_Q(infinite),
                           parts_that(mrb, self, MRB_SYM_Q(infinite)) ? fixnum(1) : mrb_nil_value()),
                     {MRB_SYM(numerator), common_numerator, MRB_ARGS_NONE()},
                     {MRB_SYM(denominator), common_denominator, MRB_ARGS_NONE()},
                     {MRB_SYM(rationalize), rationalize, MRB_ARGS_OPT(1)},
                     UNARY(MRB_SYM(to_i), send(mrb, only_real(mrb, self, "Integer"), MRB_SYM(to_i))),
                     UNARY(MRB_SYM(to_f), send(mrb, only_real(mrb, self, "Float"), MRB_SYM(to_f))),
                     UNARY(MRB_SYM(to_r), to_rational(mrb, is_zero(mrb, imaginary_part(self))
                                                               ? real_part(self)
                                                               : only_real(mrb, self, "Rational"))),
                     UNARY(MRB_SYM(to_s), to_text(mrb, self, MRB_SYM(to_s))),
                     UNARY(MRB_SYM(inspect), mrb_format(mrb, "(%v)", to_text(mrb, self, MRB_SYM(inspect)))),
                 });
  define_methods(mrb, mrb_singleton_class_ptr(mrb, mrb_obj_value(complex)),
                 {
                     {MRB_SYM(rect), constructor<complex_new>, MRB_ARGS_ARG(1, 1)},
                     {MRB_SYM(rectangular), constructor<complex_new>, MRB_ARGS_ARG(1, 1)},
                     {MRB_SYM(polar), constructor<complex_polar>, MRB_ARGS_ARG(1, 1)},
                 });
  for (mrb_sym needs_order :
       {MRB_OPSYM(mod), MRB_OPSYM(lt), MRB_OPSYM(le), MRB_OPSYM(gt), MRB_OPSYM(ge), MRB_SYM_Q(between),
        MRB_SYM(clamp), MRB_SYM(div), MRB_SYM(divmod), MRB_SYM(modulo), MRB_SYM(remainder), MRB_SYM(floor),
        MRB_SYM(ceil), MRB_SYM(round), MRB_SYM(truncate), MRB_SYM(step), MRB_SYM(i), MRB_SYM_Q(positive),
        MRB_SYM_Q(negative)}) {
    mrb_define_method_raw(mrb, complex, needs_order, mrb_method_t{});
  }
  mrb_define_const_id(mrb, complex, MRB_SYM(I), complex_new(mrb, fixnum(0), fixnum(1)));
}

}  // namespace numeric
