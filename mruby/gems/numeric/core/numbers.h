// What the files of this gem share. Nothing here is public API.
#ifndef RULES_MRUBY_NUMERIC_NUMBERS_H_
#define RULES_MRUBY_NUMERIC_NUMBERS_H_

#include <math.h>
#include <initializer_list>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/data.h>
#include <mruby/error.h>
#include <mruby/hash.h>
#include <mruby/numeric.h>
#include <mruby/presym.h>
#include <mruby/range.h>
#include <mruby/string.h>
#include <mruby/variable.h>
#include <mruby/vm.h>
extern "C" {
#include <mruby/internal.h>
}

// A Rational (numerator, denominator) or a Complex (real, imaginary). The collector marks both values.
struct RNumberPair {
  MRB_OBJECT_HEADER;
  mrb_value first;
  mrb_value second;
};

namespace numeric {

using uint128 = unsigned __int128;

// Ordered so that the result of mixing two kinds is the greater.
enum class Kind { kInteger, kRational, kFloat, kComplex, kOther };

inline Kind kind_of(mrb_value x) {
  if (mrb_fixnum_p(x)) return Kind::kInteger;
  if (mrb_immediate_p(x)) return mrb_float_p(x) ? Kind::kFloat : Kind::kOther;
  mrb_vtype type = static_cast<mrb_vtype>(mrb_basic_ptr(x)->tt);
  if (type == MRB_TT_BIGINT) return Kind::kInteger;
  switch (type) {
    case MRB_TT_INTEGER:
      return Kind::kInteger;
    case MRB_TT_FLOAT:
      return Kind::kFloat;
    case MRB_TT_RATIONAL:
      return Kind::kRational;
    case MRB_TT_COMPLEX:
      return Kind::kComplex;
    default:
      return Kind::kOther;
  }
}

inline Kind common_kind(mrb_value x, mrb_value y) {
  Kind left = kind_of(x), right = kind_of(y);
  return left > right ? left : right;
}

inline bool is_integer(mrb_value x) { return kind_of(x) == Kind::kInteger; }
inline bool is_rational(mrb_value x) { return kind_of(x) == Kind::kRational; }
inline bool is_complex(mrb_value x) { return kind_of(x) == Kind::kComplex; }
inline bool is_exact(mrb_value x) { return kind_of(x) <= Kind::kRational; }
inline bool is_builtin_real(mrb_value x) { return kind_of(x) <= Kind::kFloat; }
inline mrb_value fixnum(mrb_int n) { return mrb_fixnum_value(n); }
inline bool is_fixnum(mrb_value x, mrb_int n) { return mrb_fixnum_p(x) && mrb_fixnum(x) == n; }

inline RNumberPair* pair_of(mrb_value x) { return static_cast<RNumberPair*>(mrb_ptr(x)); }
inline mrb_value numerator(mrb_value x) { return is_rational(x) ? pair_of(x)->first : x; }
inline mrb_value denominator(mrb_value x) { return is_rational(x) ? pair_of(x)->second : fixnum(1); }
inline mrb_value real_part(mrb_value x) { return is_complex(x) ? pair_of(x)->first : x; }
inline mrb_value imaginary_part(mrb_value x) { return is_complex(x) ? pair_of(x)->second : fixnum(0); }
inline bool is_exact_zero(mrb_value x) { return is_fixnum(numerator(x), 0); }

inline mrb_value send(mrb_state* mrb, mrb_value x, mrb_sym name) {
  return mrb_funcall_argv(mrb, x, name, 0, nullptr);
}
inline mrb_value send(mrb_state* mrb, mrb_value x, mrb_sym name, mrb_value y) {
  return mrb_funcall_argv(mrb, x, name, 1, &y);
}

// Lets go of the temporaries made since `arena` was saved, other than `live`.
inline void keep_only(mrb_state* mrb, int arena, std::initializer_list<mrb_value> live) {
  mrb_gc_arena_restore(mrb, arena);
  for (mrb_value value : live) mrb_gc_protect(mrb, value);
}

struct Division {
  mrb_value quotient;
  mrb_value remainder;
};

// bigint.cc: arithmetic on Integers of any size. A result that fits mrb_int is never a bigint.
constexpr mrb_int kMaxIntegerBits = mrb_int{1} << 30;
mrb_value int_from_magnitude(mrb_state* mrb, uint128 magnitude, bool negative);
mrb_value int_from_double(mrb_state* mrb, double x);
double int_to_double(mrb_value x);
uint64_t int_low_bits(mrb_value x);
uint64_t int_hash(mrb_value x);
mrb_int int_magnitude_bits(mrb_value x);
int int_sign(mrb_value x);
int int_compare(mrb_value x, mrb_value y);
mrb_value int_add(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_subtract(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_multiply(mrb_state* mrb, mrb_value x, mrb_value y);
Division int_divide_truncating(mrb_state* mrb, mrb_value x, mrb_value y);
Division int_divide(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_quotient(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_modulo(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_and(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_or(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_xor(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_shift(mrb_state* mrb, mrb_value x, mrb_int left);
mrb_value int_low_part(mrb_state* mrb, mrb_value x, mrb_int bits);
inline mrb_value int_negate(mrb_state* mrb, mrb_value x) { return int_subtract(mrb, fixnum(0), x); }
inline mrb_value int_abs(mrb_state* mrb, mrb_value x) { return int_sign(x) < 0 ? int_negate(mrb, x) : x; }
inline bool int_odd(mrb_value x) { return int_low_bits(x) & 1; }

// integer_algorithms.cc
mrb_value int_power(mrb_state* mrb, mrb_value base, mrb_value exponent);
mrb_value int_power_modulo(mrb_state* mrb, mrb_value base, mrb_value exponent, mrb_value modulus);
mrb_value int_gcd(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_lcm(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value int_sqrt(mrb_state* mrb, mrb_value x);
double int_ratio(mrb_state* mrb, mrb_value x, mrb_value y);
inline mrb_value power_of_ten(mrb_state* mrb, mrb_value exponent) {
  return int_power(mrb, fixnum(10), exponent);
}

// integer_digits.cc
mrb_value int_digits(mrb_state* mrb, mrb_value x, mrb_value base);

// arithmetic.cc: the operators, for operands of any class.
constexpr int kUnordered = -2;
mrb_value add(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value subtract(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value multiply(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value divide(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value quotient(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value power(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value negate(mrb_state* mrb, mrb_value x);
mrb_value absolute(mrb_state* mrb, mrb_value x);
bool equal(mrb_state* mrb, mrb_value x, mrb_value y);
bool less(mrb_state* mrb, mrb_value x, mrb_value y);
bool greater(mrb_state* mrb, mrb_value x, mrb_value y);
int compare_reals(mrb_state* mrb, mrb_value x, mrb_value y);
[[noreturn]] void refuse_coercion(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value coerce_operands(mrb_state* mrb, mrb_value x, mrb_value y, bool optional);
mrb_value coerce_and_send(mrb_state* mrb, mrb_value x, mrb_sym name, mrb_value y);
mrb_value hash_number(mrb_state* mrb, mrb_value x);

// conversions.cc
bool is_numeric(mrb_state* mrb, mrb_value x);
bool is_real(mrb_state* mrb, mrb_value x);
mrb_value describe(mrb_state* mrb, mrb_value x);
mrb_value convert(mrb_state* mrb, mrb_value x, mrb_sym method, Kind kind);
mrb_value to_integer(mrb_state* mrb, mrb_value x);
mrb_int to_int32(mrb_state* mrb, mrb_value x);
double to_double(mrb_state* mrb, mrb_value x);
mrb_value kernel_float(mrb_state* mrb, mrb_value x);

// Stores the running method's arguments, leaving alone those not given, and returns its one keyword or undef.
mrb_value read_arguments(mrb_state* mrb, mrb_int required, std::initializer_list<mrb_value*> places,
                         mrb_sym keyword);

// number_text.cc
mrb_value parse_rational(mrb_state* mrb, mrb_value text, bool strict);
mrb_value parse_complex(mrb_state* mrb, mrb_value text, bool strict);

// rational.cc: operands are Integers or Rationals.
mrb_value pair_new(mrb_state* mrb, mrb_vtype type, mrb_value first, mrb_value second);
mrb_value rational_new(mrb_state* mrb, mrb_value top, mrb_value bottom);
mrb_value to_rational(mrb_state* mrb, mrb_value real);
mrb_value rational_add(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value rational_multiply(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value rational_divide(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value rational_power(mrb_state* mrb, mrb_value x, mrb_value exponent);

// complex.cc: at least one operand is a Complex, and the other may be any real.
inline mrb_value complex_new(mrb_state* mrb, mrb_value real, mrb_value imaginary) {
  return pair_new(mrb, MRB_TT_COMPLEX, real, imaginary);
}
mrb_value complex_polar(mrb_state* mrb, mrb_value radius, mrb_value angle);
mrb_value complex_half_turns(mrb_state* mrb, double radius, double half_turns);
mrb_value complex_add(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value complex_subtract(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value complex_multiply(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value complex_divide(mrb_state* mrb, mrb_value x, mrb_value y);
mrb_value complex_power(mrb_state* mrb, mrb_value x, mrb_value y);

// rounding.cc
enum class Rounding { kFloor, kCeil, kTruncate, kHalfUp, kHalfDown, kHalfEven };
mrb_value round_to_integer(mrb_state* mrb, mrb_value real, Rounding mode);

// math.cc
[[noreturn]] void raise_domain_error(mrb_state* mrb, const char* function);
RClass* domain_error(mrb_state* mrb);

struct Method {
  mrb_sym name;
  mrb_func_t function;
  mrb_aspec arguments;
};
void define_methods(mrb_state* mrb, RClass* owner, std::initializer_list<Method> methods);

template <mrb_value (*operation)(mrb_state*, mrb_value, mrb_value)>
mrb_value binary(mrb_state* mrb, mrb_value self) {
  return operation(mrb, self, mrb_get_arg1(mrb));
}

// Rows of a method table whose body is an expression in `self` and, for BINARY, `other`.
#define UNARY(name, ...)                                                                           \
  {                                                                                                \
    name, [](mrb_state* mrb, mrb_value self) -> mrb_value { return __VA_ARGS__; }, MRB_ARGS_NONE() \
  }
#define BINARY(name, ...)                                 \
  {                                                       \
    name,                                                 \
        [](mrb_state* mrb, mrb_value self) -> mrb_value { \
          mrb_value other = mrb_get_arg1(mrb);            \
          return __VA_ARGS__;                             \
        },                                                \
        MRB_ARGS_REQ(1)                                   \
  }

void define_arithmetic(mrb_state* mrb, RClass* owner);
void define_real_arithmetic(mrb_state* mrb, RClass* owner);
void define_rounding(mrb_state* mrb, RClass* owner);
void define_rational_conversions(mrb_state* mrb, RClass* owner);
void init_integer(mrb_state* mrb, RClass* integer);
void init_float(mrb_state* mrb, RClass* flo);
void init_rational(mrb_state* mrb, RClass* rational);
void init_complex(mrb_state* mrb, RClass* complex);
void init_step(mrb_state* mrb, RClass* numeric);
void init_math(mrb_state* mrb);
void init_conversions(mrb_state* mrb);
void init_random(mrb_state* mrb);

}  // namespace numeric

#endif  // RULES_MRUBY_NUMERIC_NUMBERS_H_
