// Turning objects into numbers: implicitly, and by Kernel#Integer, Float, Rational and Complex.

#include "numbers.h"

namespace numeric {
namespace {

bool is_keyword_constant(mrb_value x) { return !mrb_test(x) || mrb_true_p(x); }

// How conversion errors name a value.
mrb_value source_name(mrb_state* mrb, mrb_value x) {
  return is_keyword_constant(x) ? mrb_inspect(mrb, x) : mrb_obj_value(mrb_obj_class(mrb, x));
}

// x.method if it has one and that gives a String, else x.
mrb_value as_text(mrb_state* mrb, mrb_value x) {
  if (mrb_string_p(x) || !mrb_respond_to(mrb, x, MRB_SYM(to_str))) return x;
  mrb_value text = send(mrb, x, MRB_SYM(to_str));
  return mrb_string_p(text) ? text : x;
}

void refuse_nil(mrb_state* mrb, mrb_value x, const char* target) {
  if (mrb_nil_p(x)) mrb_raisef(mrb, E_TYPE_ERROR, "can't convert nil into %s", target);
}

// In these, a second argument that was not given is undef.

mrb_value make_integer(mrb_state* mrb, mrb_value x, mrb_value base) {
  if (!mrb_undef_p(base) && !mrb_nil_p(base)) {
    x = as_text(mrb, x);
    if (!mrb_string_p(x)) mrb_raise(mrb, E_ARGUMENT_ERROR, "base specified for non string value");
    return mrb_str_to_integer(mrb, x, to_int32(mrb, base), TRUE);
  }
  if (is_builtin_real(x)) return round_to_integer(mrb, x, Rounding::kTruncate);
  refuse_nil(mrb, x, "Integer");
  if (!mrb_string_p(x) && mrb_respond_to(mrb, x, MRB_SYM(to_int))) {
    mrb_value result = send(mrb, x, MRB_SYM(to_int));
    if (is_integer(result)) return result;
  }
  x = as_text(mrb, x);
  return mrb_string_p(x) ? mrb_str_to_integer(mrb, x, 0, TRUE)
                         : convert(mrb, x, MRB_SYM(to_i), Kind::kInteger);
}

mrb_value make_float(mrb_state* mrb, mrb_value x, mrb_value) { return kernel_float(mrb, x); }

mrb_value rational_term(mrb_state* mrb, mrb_value x) {
  refuse_nil(mrb, x, "Rational");
  if (is_exact_zero(imaginary_part(x))) x = real_part(x);
  if (mrb_float_p(x)) return to_rational(mrb, x);
  if (is_numeric(mrb, x)) return x;
  x = as_text(mrb, x);
  if (mrb_string_p(x)) return parse_rational(mrb, x, true);
  if (!mrb_respond_to(mrb, x, MRB_SYM(to_r)) && mrb_respond_to(mrb, x, MRB_SYM(to_int)))
    return to_integer(mrb, x);
  return to_rational(mrb, x);
}

mrb_value make_rational(mrb_state* mrb, mrb_value top, mrb_value bottom) {
  top = rational_term(mrb, top);
  if (mrb_undef_p(bottom)) return to_rational(mrb, top);
  bottom = rational_term(mrb, bottom);
  if (common_kind(top, bottom) == Kind::kInteger) return rational_new(mrb, top, bottom);
  return quotient(mrb, top, bottom);
}

mrb_value complex_term(mrb_state* mrb, mrb_value x) {
  refuse_nil(mrb, x, "Complex");
  if (mrb_string_p(x)) x = parse_complex(mrb, x, true);
  return is_exact_zero(imaginary_part(x)) ? real_part(x) : x;
}

mrb_value make_complex(mrb_state* mrb, mrb_value real, mrb_value imaginary) {
  real = complex_term(mrb, real);
  if (mrb_undef_p(imaginary)) {
    if (!is_numeric(mrb, real)) return convert(mrb, real, MRB_SYM(to_c), Kind::kComplex);
    return is_real(mrb, real) ? complex_new(mrb, real, fixnum(0)) : real;
  }
  imaginary = complex_term(mrb, imaginary);
  if (is_real(mrb, real) && is_real(mrb, imaginary)) return complex_new(mrb, real, imaginary);
  if (!is_numeric(mrb, real) || !is_numeric(mrb, imaginary)) mrb_raise(mrb, E_TYPE_ERROR, "not a real");
  return add(mrb, real, multiply(mrb, imaginary, complex_new(mrb, fixnum(0), fixnum(1))));
}

// With `exception: false`, a failed conversion is nil.
template <mrb_value (*make)(mrb_state*, mrb_value, mrb_value)>
mrb_value kernel_function(mrb_state* mrb, mrb_value) {
  mrb_value arguments[2] = {mrb_undef_value(), mrb_undef_value()};
  mrb_value raising = make == make_float
                          ? read_arguments(mrb, 1, {&arguments[0]}, MRB_SYM(exception))
                          : read_arguments(mrb, 1, {&arguments[0], &arguments[1]}, MRB_SYM(exception));
  if (mrb_undef_p(raising) || mrb_true_p(raising)) return make(mrb, arguments[0], arguments[1]);
  if (!mrb_false_p(raising))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "expected true or false as exception: %!v", raising);
  auto attempt = [](mrb_state* mrb, void* data) {
    mrb_value* given = static_cast<mrb_value*>(data);
    return make(mrb, given[0], given[1]);
  };
  mrb_bool failed;
  mrb_value result = mrb_protect_error(mrb, attempt, arguments, &failed);
  if (!failed) return result;
  if (!mrb_exception_p(result) || !mrb_obj_is_kind_of(mrb, result, mrb->eStandardError_class))
    mrb_exc_raise(mrb, result);
  return mrb_nil_value();
}

mrb_value nil_rationalize(mrb_state* mrb, mrb_value) {
  mrb_value tolerance;
  mrb_get_args(mrb, "|o", &tolerance);
  return to_rational(mrb, fixnum(0));
}

}  // namespace

mrb_value read_arguments(mrb_state* mrb, mrb_int required, std::initializer_list<mrb_value*> places,
                         mrb_sym keyword) {
  const mrb_callinfo* call = mrb_vm_args(mrb);
  mrb_int count = call->argc - call->keywords, most = places.size();
  if (count < required || count > most) mrb_argnum_error(mrb, count, required, most);
  for (mrb_int i = 0; i < count; i++) *places.begin()[i] = call->argv[i];
  mrb_value value = mrb_undef_value();
  if (call->keywords) {
    const mrb_value* rest;
    mrb_kwargs keywords = {1, 0, &keyword, &value, nullptr};
    mrb_get_args(mrb, "*!:", &rest, &count, &keywords);
  }
  return value;
}

bool is_numeric(mrb_state* mrb, mrb_value x) {
  return kind_of(x) != Kind::kOther || mrb_obj_is_kind_of(mrb, x, mrb_class_get_id(mrb, MRB_SYM(Numeric)));
}

bool is_real(mrb_state* mrb, mrb_value x) {
  return is_builtin_real(x) || (is_numeric(mrb, x) && mrb_test(send(mrb, x, MRB_SYM_Q(real))));
}

// How the errors of operators name an operand.
mrb_value describe(mrb_state* mrb, mrb_value x) {
  return mrb_fixnum_p(x) || mrb_float_p(x) || mrb_symbol_p(x) ? mrb_inspect(mrb, x) : source_name(mrb, x);
}

mrb_value convert(mrb_state* mrb, mrb_value x, mrb_sym method, Kind kind) {
  static const char* const kNames[] = {"Integer", "Rational", "Float", "Complex"};
  const char* target = kNames[static_cast<int>(kind)];
  if (!mrb_respond_to(mrb, x, method))
    mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %v into %s", source_name(mrb, x), target);
  mrb_value result = send(mrb, x, method);
  if (kind_of(result) == kind) return result;
  mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %T to %s (%T#%n gives %T)", x, target, x, method, result);
}

mrb_value to_integer(mrb_state* mrb, mrb_value x) {
  if (is_builtin_real(x)) return round_to_integer(mrb, x, Rounding::kTruncate);
  if (mrb_respond_to(mrb, x, MRB_SYM(to_int))) return convert(mrb, x, MRB_SYM(to_int), Kind::kInteger);
  mrb_raisef(mrb, E_TYPE_ERROR, "no implicit conversion of %v into Integer", source_name(mrb, x));
}

mrb_int to_int32(mrb_state* mrb, mrb_value x) {
  if (mrb_nil_p(x)) mrb_raise(mrb, E_TYPE_ERROR, "no implicit conversion from nil to integer");
  if (mrb_float_p(x) && !FIXABLE_FLOAT(mrb_float(x)))
    mrb_raisef(mrb, E_RANGE_ERROR, "float %v out of range of integer", x);
  mrb_int n = mrb_bint_as_int(mrb, to_integer(mrb, x));
  if (n == static_cast<int32_t>(n)) return n;
  mrb_raisef(mrb, E_RANGE_ERROR, "integer %i too %s to convert to 'int'", n, n < 0 ? "small" : "big");
}

double to_double(mrb_state* mrb, mrb_value x) {
  if (mrb_fixnum_p(x)) return static_cast<double>(mrb_fixnum(x));
  if (mrb_float_p(x)) return mrb_float(x);
  if (is_integer(x)) return int_to_double(x);
  if (is_rational(x)) return int_ratio(mrb, numerator(x), denominator(x));
  if (!is_numeric(mrb, x)) mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %v into Float", source_name(mrb, x));
  return mrb_float(convert(mrb, x, MRB_SYM(to_f), Kind::kFloat));
}

mrb_value kernel_float(mrb_state* mrb, mrb_value x) {
  if (mrb_float_p(x)) return x;
  if (is_builtin_real(x)) return mrb_float_value(mrb, to_double(mrb, x));
  refuse_nil(mrb, x, "Float");
  if (mrb_string_p(x)) return mrb_float_value(mrb, mrb_str_to_dbl(mrb, x, TRUE));
  return convert(mrb, x, MRB_SYM(to_f), Kind::kFloat);
}

void init_conversions(mrb_state* mrb) {
  constexpr mrb_aspec kOneOrTwo = MRB_ARGS_ARG(1, 1) | MRB_ARGS_KEY(1, 0);
  mrb_define_module_function_id(mrb, mrb->kernel_module, MRB_SYM(Integer), kernel_function<make_integer>,
                                kOneOrTwo);
  mrb_define_module_function_id(mrb, mrb->kernel_module, MRB_SYM(Float), kernel_function<make_float>,
                                MRB_ARGS_REQ(1) | MRB_ARGS_KEY(1, 0));
  mrb_define_module_function_id(mrb, mrb->kernel_module, MRB_SYM(Rational), kernel_function<make_rational>,
                                kOneOrTwo);
  mrb_define_module_function_id(mrb, mrb->kernel_module, MRB_SYM(Complex), kernel_function<make_complex>,
                                kOneOrTwo);
  define_methods(mrb, mrb->string_class,
                 {
                     UNARY(MRB_SYM(to_r), parse_rational(mrb, self, false)),
                     UNARY(MRB_SYM(to_c), parse_complex(mrb, self, false)),
                 });
  define_methods(mrb, mrb->nil_class,
                 {
                     UNARY(MRB_SYM(to_r), to_rational(mrb, fixnum(0))),
                     UNARY(MRB_SYM(to_c), complex_new(mrb, fixnum(0), fixnum(0))),
                     {MRB_SYM(rationalize), nil_rationalize, MRB_ARGS_OPT(1)},
                 });
}

}  // namespace numeric
