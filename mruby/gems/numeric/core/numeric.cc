// Numeric, whose methods are written in terms of what a subclass defines, and the start-up of all number
// classes.
#include "numbers.h"

namespace numeric {
namespace {

bool is_zero(mrb_state* mrb, mrb_value x) { return mrb_equal(mrb, x, fixnum(0)); }

bool compared_with_zero(mrb_state* mrb, mrb_value x, mrb_sym relation) {
  if (!mrb_respond_to(mrb, x, relation))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "comparison of %T with 0 failed", x);
  return mrb_test(send(mrb, x, relation, fixnum(0)));
}

bool is_negative(mrb_state* mrb, mrb_value x) { return compared_with_zero(mrb, x, MRB_OPSYM(lt)); }
bool is_positive(mrb_state* mrb, mrb_value x) { return compared_with_zero(mrb, x, MRB_OPSYM(gt)); }

mrb_value coerce(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (mrb_class(mrb, x) == mrb_class(mrb, y)) return mrb_assoc_new(mrb, y, x);
  return mrb_assoc_new(mrb, kernel_float(mrb, y), kernel_float(mrb, x));
}

mrb_value floor_divide(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (equal(mrb, fixnum(0), y)) mrb_int_zerodiv(mrb);
  return send(mrb, divide(mrb, x, y), MRB_SYM(floor));
}

mrb_value modulo(mrb_state* mrb, mrb_value x, mrb_value y) {
  return subtract(mrb, x, multiply(mrb, y, send(mrb, x, MRB_SYM(div), y)));
}

mrb_value remainder(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (common_kind(x, y) == Kind::kInteger) return int_divide_truncating(mrb, x, y).remainder;
  if (!is_numeric(mrb, y)) {
    mrb_value pair = coerce_operands(mrb, x, y, false);
    x = RARRAY_PTR(pair)[0];
    y = RARRAY_PTR(pair)[1];
  }
  mrb_value rest = send(mrb, x, MRB_OPSYM(mod), y);
  if (is_zero(mrb, rest)) return rest;
  if (!(is_negative(mrb, x) && is_positive(mrb, y)) && !(is_positive(mrb, x) && is_negative(mrb, y)))
    return rest;
  return mrb_float_p(y) && isinf(mrb_float(y)) ? x : subtract(mrb, rest, y);
}

mrb_value magnitude(mrb_state* mrb, mrb_value x) { return is_negative(mrb, x) ? negate(mrb, x) : x; }

mrb_value angle(mrb_state* mrb, mrb_value x) {
  if (mrb_float_p(x) && isnan(mrb_float(x))) return x;
  return (mrb_float_p(x) ? signbit(mrb_float(x)) : is_negative(mrb, x)) ? mrb_float_value(mrb, M_PI)
                                                                        : fixnum(0);
}

mrb_value round_as_float(mrb_state* mrb, mrb_value self, mrb_sym method) {
  mrb_value digits;
  mrb_int count = mrb_get_args(mrb, "|o", &digits);
  return mrb_funcall_argv(mrb, kernel_float(mrb, self), method, count, &digits);
}

mrb_value clone(mrb_state* mrb, mrb_value self) {
  mrb_value freeze = read_arguments(mrb, 0, {}, MRB_SYM(freeze));
  if (mrb_undef_p(freeze) || mrb_nil_p(freeze) || mrb_true_p(freeze)) return self;
  if (mrb_false_p(freeze)) mrb_raisef(mrb, E_ARGUMENT_ERROR, "can't unfreeze %T", self);
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "unexpected value for freeze: %T", freeze);
}

mrb_value itself(mrb_state*, mrb_value self) { return self; }
mrb_value imaginary(mrb_state*, mrb_value self) { return imaginary_part(self); }
mrb_value rectangular(mrb_state* mrb, mrb_value self) { return mrb_assoc_new(mrb, self, fixnum(0)); }

void init_numeric(mrb_state* mrb, RClass* numeric) {
  mrb_include_module(mrb, numeric, mrb_define_module_id(mrb, MRB_SYM(Comparable)));
  define_methods(
      mrb, numeric,
      {
          {MRB_SYM(coerce), binary<coerce>, MRB_ARGS_REQ(1)},
          {MRB_OPSYM(plus), itself, MRB_ARGS_NONE()},
          UNARY(MRB_OPSYM(minus), coerce_and_send(mrb, fixnum(0), MRB_OPSYM(sub), self)),
          BINARY(MRB_OPSYM(cmp), mrb_obj_eq(mrb, self, other) ? fixnum(0) : mrb_nil_value()),
          BINARY(MRB_SYM_Q(eql), mrb_bool_value(mrb_obj_class(mrb, self) == mrb_obj_class(mrb, other) &&
                                                mrb_equal(mrb, self, other))),
          {MRB_SYM(div), binary<floor_divide>, MRB_ARGS_REQ(1)},
          {MRB_OPSYM(mod), binary<modulo>, MRB_ARGS_REQ(1)},
          {MRB_SYM(modulo), binary<modulo>, MRB_ARGS_REQ(1)},
          {MRB_SYM(remainder), binary<remainder>, MRB_ARGS_REQ(1)},
          BINARY(MRB_SYM(divmod),
                 mrb_assoc_new(mrb, floor_divide(mrb, self, other), modulo(mrb, self, other))),
          BINARY(MRB_SYM(fdiv), divide(mrb, kernel_float(mrb, self), other)),
          BINARY(MRB_SYM(quo), mrb_float_p(other) ? send(mrb, self, MRB_SYM(fdiv), other)
                                                  : divide(mrb, to_rational(mrb, self), other)),
          {MRB_SYM(abs), magnitude, MRB_ARGS_NONE()},
          {MRB_SYM(magnitude), magnitude, MRB_ARGS_NONE()},
          UNARY(MRB_SYM(abs2), multiply(mrb, self, self)),
          {MRB_SYM(floor),
           [](mrb_state* mrb, mrb_value self) { return round_as_float(mrb, self, MRB_SYM(floor)); },
           MRB_ARGS_OPT(1)},
          {MRB_SYM(ceil),
           [](mrb_state* mrb, mrb_value self) { return round_as_float(mrb, self, MRB_SYM(ceil)); },
           MRB_ARGS_OPT(1)},
          {MRB_SYM(round),
           [](mrb_state* mrb, mrb_value self) { return round_as_float(mrb, self, MRB_SYM(round)); },
           MRB_ARGS_OPT(1)},
          {MRB_SYM(truncate),
           [](mrb_state* mrb, mrb_value self) { return round_as_float(mrb, self, MRB_SYM(truncate)); },
           MRB_ARGS_OPT(1)},
          UNARY(MRB_SYM_Q(zero), mrb_bool_value(is_zero(mrb, self))),
          UNARY(MRB_SYM_Q(nonzero), mrb_test(send(mrb, self, MRB_SYM_Q(zero))) ? mrb_nil_value() : self),
          UNARY(MRB_SYM_Q(positive), mrb_bool_value(is_positive(mrb, self))),
          UNARY(MRB_SYM_Q(negative), mrb_bool_value(is_negative(mrb, self))),
          UNARY(MRB_SYM_Q(integer), mrb_false_value()),
          UNARY(MRB_SYM_Q(finite), mrb_true_value()),
          UNARY(MRB_SYM_Q(infinite), mrb_nil_value()),
          UNARY(MRB_SYM_Q(real), mrb_true_value()),
          UNARY(MRB_SYM(to_int), send(mrb, self, MRB_SYM(to_i))),
          UNARY(MRB_SYM(to_c), is_complex(self) ? self : complex_new(mrb, self, fixnum(0))),
          UNARY(MRB_SYM(i), complex_new(mrb, fixnum(0), self)),
          UNARY(MRB_SYM(numerator), send(mrb, send(mrb, self, MRB_SYM(to_r)), MRB_SYM(numerator))),
          UNARY(MRB_SYM(denominator), send(mrb, send(mrb, self, MRB_SYM(to_r)), MRB_SYM(denominator))),
          UNARY(MRB_SYM(real), real_part(self)),
          {MRB_SYM(imag), imaginary, MRB_ARGS_NONE()},
          {MRB_SYM(imaginary), imaginary, MRB_ARGS_NONE()},
          {MRB_SYM(conj), itself, MRB_ARGS_NONE()},
          {MRB_SYM(conjugate), itself, MRB_ARGS_NONE()},
          {MRB_SYM(arg), angle, MRB_ARGS_NONE()},
          {MRB_SYM(angle), angle, MRB_ARGS_NONE()},
          {MRB_SYM(phase), angle, MRB_ARGS_NONE()},
          {MRB_SYM(rect), rectangular, MRB_ARGS_NONE()},
          {MRB_SYM(rectangular), rectangular, MRB_ARGS_NONE()},
          UNARY(MRB_SYM(polar), mrb_assoc_new(mrb, absolute(mrb, self), angle(mrb, self))),
          {MRB_SYM(dup), itself, MRB_ARGS_NONE()},
          {MRB_SYM(clone), clone, MRB_ARGS_KEY(1, 0)},
      });
  init_step(mrb, numeric);
}

RClass* define_number_class(mrb_state* mrb, mrb_sym name, RClass* numeric, mrb_vtype type) {
  RClass* number = mrb_define_class_id(mrb, name, numeric);
  MRB_SET_INSTANCE_TT(number, type);
  MRB_UNDEF_ALLOCATOR(number);
  mrb_undef_class_method_id(mrb, number, MRB_SYM(new));
  return number;
}

}  // namespace

void define_methods(mrb_state* mrb, RClass* owner, std::initializer_list<Method> methods) {
  for (const Method& method : methods)
    mrb_define_method_id(mrb, owner, method.name, method.function, method.arguments);
}

}  // namespace numeric

extern "C" void mrb_init_numeric(mrb_state* mrb) {
  using namespace numeric;
  RClass* base = mrb_define_class_id(mrb, MRB_SYM(Numeric), mrb->object_class);
  mrb->integer_class = define_number_class(mrb, MRB_SYM(Integer), base, MRB_TT_INTEGER);
  mrb->float_class = define_number_class(mrb, MRB_SYM(Float), base, MRB_TT_FLOAT);
  init_numeric(mrb, base);
  init_integer(mrb, mrb->integer_class);
  init_float(mrb, mrb->float_class);
  init_rational(mrb, define_number_class(mrb, MRB_SYM(Rational), base, MRB_TT_RATIONAL));
  init_complex(mrb, define_number_class(mrb, MRB_SYM(Complex), base, MRB_TT_COMPLEX));
  init_math(mrb);
}
