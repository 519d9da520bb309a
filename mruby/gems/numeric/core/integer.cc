// The methods that only Integer has.
#include <algorithm>

#include "numbers.h"

namespace numeric {
namespace {

mrb_value integer_argument(mrb_state* mrb, mrb_value x) {
  if (!is_integer(x)) mrb_raise(mrb, E_TYPE_ERROR, "not an integer");
  return x;
}

// A count of bits. Any past the largest Integer's has the same effect, so the result is safe to negate.
mrb_int bit_distance(mrb_state* mrb, mrb_value x) {
  x = to_integer(mrb, x);
  constexpr mrb_int kFar = 2 * kMaxIntegerBits;
  return mrb_integer_p(x) ? std::clamp(mrb_integer(x), -kFar, kFar) : int_sign(x) * kFar;
}

template <mrb_value (*operation)(mrb_state*, mrb_value, mrb_value)>
mrb_value bit_operator(mrb_state* mrb, mrb_value x, mrb_sym name, mrb_value y) {
  if (is_integer(y)) return operation(mrb, x, y);
  if (kind_of(y) != Kind::kOther) refuse_coercion(mrb, x, y);
  return coerce_and_send(mrb, x, name, y);
}

mrb_value successor(mrb_state* mrb, mrb_value x) { return int_add(mrb, x, fixnum(1)); }
mrb_value complement(mrb_state* mrb, mrb_value x) { return int_subtract(mrb, fixnum(-1), x); }

mrb_value bit_at(mrb_state* mrb, mrb_value x, mrb_int index) {
  if (index < 0) return fixnum(0);
  if (mrb_integer_p(x)) return fixnum(mrb_integer(x) >> std::min<mrb_int>(index, 63) & 1);
  return fixnum(int_odd(int_shift(mrb, x, -index)));
}

// A negative length takes every bit from `start` up.
mrb_value bit_field(mrb_state* mrb, mrb_value x, mrb_int start, mrb_int length) {
  mrb_value shifted = int_shift(mrb, x, -start);
  return length < 0 ? shifted : int_low_part(mrb, shifted, length);
}

mrb_value bit_range(mrb_state* mrb, mrb_value x, RRange* range) {
  mrb_value first = RANGE_BEG(range), last = RANGE_END(range);
  if (mrb_nil_p(last)) return bit_field(mrb, x, bit_distance(mrb, first), -1);
  mrb_int end = bit_distance(mrb, last), inclusive = !RANGE_EXCL(range);
  if (mrb_nil_p(first)) {
    if (end < 0 || is_fixnum(bit_field(mrb, x, 0, end + inclusive), 0)) return fixnum(0);
    mrb_raise(mrb, E_ARGUMENT_ERROR, "The beginless range for Integer#[] results in infinity");
  }
  mrb_int start = bit_distance(mrb, first);
  return bit_field(mrb, x, start, end < start ? -1 : end - start + inclusive);
}

mrb_value bit_reference(mrb_state* mrb, mrb_value self) {
  mrb_value index, length;
  if (mrb_get_argc(mrb) == 1) {
    index = mrb_get_arg1(mrb);
  } else if (mrb_get_args(mrb, "o|o", &index, &length) == 2) {
    return bit_field(mrb, self, bit_distance(mrb, index), bit_distance(mrb, length));
  }
  if (mrb_range_p(index)) return bit_range(mrb, self, mrb_range_ptr(mrb, index));
  return bit_at(mrb, self, bit_distance(mrb, index));
}

mrb_value all_bits(mrb_state* mrb, mrb_value self) {
  mrb_value mask = to_integer(mrb, mrb_get_arg1(mrb));
  return mrb_bool_value(int_compare(int_and(mrb, self, mask), mask) == 0);
}

bool no_bits(mrb_state* mrb, mrb_value x, mrb_value mask) {
  return is_fixnum(int_and(mrb, x, to_integer(mrb, mask)), 0);
}

mrb_value pow_method(mrb_state* mrb, mrb_value self) {
  mrb_value exponent, modulus;
  if (mrb_get_args(mrb, "o|o", &exponent, &modulus) == 1) return power(mrb, self, exponent);
  if (!is_integer(exponent)) {
    mrb_raise(mrb, E_TYPE_ERROR, "Integer#pow() 2nd argument not allowed unless a 1st argument is integer");
  }
  if (int_sign(exponent) < 0) {
    mrb_raise(mrb, E_RANGE_ERROR,
              "Integer#pow() 1st argument cannot be negative when 2nd argument specified");
  }
  if (!is_integer(modulus)) {
    mrb_raise(mrb, E_TYPE_ERROR, "Integer#pow() 2nd argument not allowed unless all arguments are integers");
  }
  return int_power_modulo(mrb, self, exponent, modulus);
}

mrb_value digits_method(mrb_state* mrb, mrb_value self) {
  mrb_value base = fixnum(10);
  mrb_get_args(mrb, "|o", &base);
  base = to_integer(mrb, base);
  if (int_sign(self) < 0) mrb_raise(mrb, domain_error(mrb), "out of domain");
  if (int_sign(base) < 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "negative radix");
  if (int_magnitude_bits(base) < 2) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid radix %v", base);

  return int_digits(mrb, self, base);
}

mrb_value square_root(mrb_state* mrb, mrb_value x) {
  if (int_sign(x) < 0) raise_domain_error(mrb, "\"isqrt\"");
  return int_sqrt(mrb, x);
}

mrb_value try_convert(mrb_state* mrb, mrb_value x) {
  if (is_integer(x)) return x;
  if (!mrb_respond_to(mrb, x, MRB_SYM(to_int))) return mrb_nil_value();
  mrb_value result = send(mrb, x, MRB_SYM(to_int));
  if (mrb_nil_p(result) || is_integer(result)) return result;
  mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %T to Integer (%T#to_int gives %T)", x, x, result);
}

mrb_value to_string(mrb_state* mrb, mrb_value self) {
  mrb_value base = fixnum(10);
  if (mrb_get_argc(mrb) > 0) mrb_get_args(mrb, "|o", &base);
  return mrb_integer_to_str(mrb, self, to_int32(mrb, base));
}

mrb_value coerce_method(mrb_state* mrb, mrb_value self) {
  mrb_value other = mrb_get_arg1(mrb);
  if (is_integer(other)) return mrb_assoc_new(mrb, other, self);
  return mrb_assoc_new(mrb, kernel_float(mrb, other), kernel_float(mrb, self));
}

}  // namespace

void init_integer(mrb_state* mrb, RClass* integer) {
  define_real_arithmetic(mrb, integer);
  define_methods(
      mrb, integer,
      {
          BINARY(MRB_OPSYM(and), bit_operator<int_and>(mrb, self, MRB_OPSYM(and), other)),
          BINARY(MRB_OPSYM(or), bit_operator<int_or>(mrb, self, MRB_OPSYM(or), other)),
          BINARY(MRB_OPSYM(xor), bit_operator<int_xor>(mrb, self, MRB_OPSYM(xor), other)),
          BINARY(MRB_OPSYM(lshift), int_shift(mrb, self, bit_distance(mrb, other))),
          BINARY(MRB_OPSYM(rshift), int_shift(mrb, self, -bit_distance(mrb, other))),
          {MRB_OPSYM(neg), complement, MRB_ARGS_NONE()},
          {MRB_OPSYM(aref), bit_reference, MRB_ARGS_ARG(1, 1)},
          {MRB_SYM_Q(allbits), all_bits, MRB_ARGS_REQ(1)},
          BINARY(MRB_SYM_Q(anybits), mrb_bool_value(!no_bits(mrb, self, other))),
          BINARY(MRB_SYM_Q(nobits), mrb_bool_value(no_bits(mrb, self, other))),
          UNARY(MRB_SYM(bit_length),
                fixnum(int_magnitude_bits(int_sign(self) < 0 ? complement(mrb, self) : self))),
          UNARY(MRB_SYM(size),
                fixnum(std::max<mrb_int>((int_magnitude_bits(self) + 7) / 8, sizeof(mrb_int)))),
          UNARY(MRB_SYM_Q(even), mrb_bool_value(!int_odd(self))),
          UNARY(MRB_SYM_Q(odd), mrb_bool_value(int_odd(self))),
          UNARY(MRB_SYM_Q(integer), mrb_true_value()),
          {MRB_SYM(succ), successor, MRB_ARGS_NONE()},
          {MRB_SYM(next), successor, MRB_ARGS_NONE()},
          UNARY(MRB_SYM(pred), int_subtract(mrb, self, fixnum(1))),
          UNARY(MRB_SYM(ord), self),
          BINARY(MRB_SYM(ceildiv),
                 negate(mrb, send(mrb, self, MRB_SYM(div), subtract(mrb, fixnum(0), other)))),
          BINARY(MRB_SYM(gcd), int_gcd(mrb, self, integer_argument(mrb, other))),
          BINARY(MRB_SYM(lcm), int_lcm(mrb, self, integer_argument(mrb, other))),
          BINARY(MRB_SYM(gcdlcm), (integer_argument(mrb, other),
                                   mrb_assoc_new(mrb, int_gcd(mrb, self, other), int_lcm(mrb, self, other)))),
          {MRB_SYM(pow), pow_method, MRB_ARGS_ARG(1, 1)},
          {MRB_SYM(digits), digits_method, MRB_ARGS_OPT(1)},
          {MRB_SYM(coerce), coerce_method, MRB_ARGS_REQ(1)},
          {MRB_SYM(to_s), to_string, MRB_ARGS_OPT(1)},
          {MRB_SYM(inspect), to_string, MRB_ARGS_OPT(1)},
      });
  define_methods(mrb, mrb_singleton_class_ptr(mrb, mrb_obj_value(integer)),
                 {
                     BINARY(MRB_SYM(sqrt), square_root(mrb, to_integer(mrb, other))),
                     BINARY(MRB_SYM(try_convert), try_convert(mrb, other)),
                 });
}

}  // namespace numeric
