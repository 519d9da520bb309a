// Integer arithmetic in three tiers: mrb_int, a 128-bit magnitude held in the object, and libtommath.
//
// An object's digits follow it in its slot, or come from mrb_malloc so that the collector knows of them.
// libtommath reads them in place, and what it allocates itself is copied and freed before anything can raise.
#include <string.h>
#include <algorithm>
#include <iterator>

#include <tommath.h>

#include "numbers.h"

#include <mruby/heap.h>

struct RBigint {
  MRB_OBJECT_HEADER;
  int32_t used;  // 0 when the magnitude fits `halves`
  bool negative;
  union {
    uint64_t halves[2];
    mp_digit* digits;
  };
};

namespace numeric {
namespace {

static_assert(MP_DIGIT_BIT == 60, "three digits must hold 128 bits");

// Below this size of dividend, long division beats splitting.
constexpr mrb_int kLongDivisionBits = 12000;

RBigint* bigint_of(mrb_value x) { return static_cast<RBigint*>(mrb_ptr(x)); }

struct Wide {
  uint128 magnitude;
  bool negative;

  uint128 twos_complement() const { return negative ? -magnitude : magnitude; }
};

inline bool read_wide(mrb_value x, Wide* wide) {
  if (mrb_integer_p(x)) {
    mrb_int n = mrb_integer(x);
    *wide = {n < 0 ? -static_cast<uint64_t>(n) : static_cast<uint64_t>(n), n < 0};
    return true;
  }
  const RBigint* big = bigint_of(x);
  *wide = {static_cast<uint128>(big->halves[1]) << 64 | big->halves[0], big->negative};
  return big->used == 0;
}

int bit_count(uint128 n) {
  if (n >> 64) return 128 - __builtin_clzll(n >> 64);
  return n ? 64 - __builtin_clzll(n) : 0;
}

// Any Integer as libtommath's input. Make it after allocating: it does not keep its Integer alive.
class View {
 public:
  explicit View(mrb_value x) {
    Wide wide;
    if (read_wide(x, &wide)) {
      number_.dp = local_;
      number_.used = 0;
      for (uint128 rest = wide.magnitude; rest; rest >>= MP_DIGIT_BIT)
        local_[number_.used++] = rest & MP_MASK;
    } else {
      number_.dp = bigint_of(x)->digits;
      number_.used = bigint_of(x)->used;
    }
    number_.alloc = std::max(number_.used, 1);
    number_.sign = wide.negative ? MP_NEG : MP_ZPOS;
  }
  View(const View&) = delete;
  const mp_int* get() const { return &number_; }

 private:
  mp_int number_;
  mp_digit local_[3] = {};
};

int digit_count(mrb_value x) { return mrb_integer_p(x) || bigint_of(x)->used == 0 ? 3 : bigint_of(x)->used; }

mp_digit* embedded_digits(RBigint* big) { return reinterpret_cast<mp_digit*>(big + 1); }

inline RBigint* allocate(mrb_state* mrb, size_t digits = 0) {
  auto* big =
      static_cast<RBigint*>(mrb_heap_alloc(mrb, sizeof(RBigint) + digits * sizeof(mp_digit), MRB_TT_BIGINT,
                                           mrb->integer_class, MRB_FL_OBJ_IS_FROZEN, 0));
  big->used = 0;
  mrb_gc_arena_push(mrb, big);
  return big;
}

// An Integer yet to be worked out, with room for that many digits.
RBigint* allocate_with_digits(mrb_state* mrb, size_t count) {
  bool fits = sizeof(RBigint) + count * sizeof(mp_digit) <= MRB_SLOT_MAX;
  RBigint* big = allocate(mrb, fits ? count : 0);
  if (!fits) mrb_gc_needs_free(big);
  big->digits =
      fits ? embedded_digits(big) : static_cast<mp_digit*>(mrb_malloc(mrb, count * sizeof(mp_digit)));
  return big;
}

void store_wide(RBigint* big, uint128 magnitude, bool negative) {
  big->used = 0;
  big->negative = negative;
  big->halves[0] = magnitude;
  big->halves[1] = magnitude >> 64;
}

bool fits_int(uint128 magnitude, bool negative) { return magnitude <= uint128{MRB_INT_MAX} + negative; }

bool fits_wide(const mp_int* n) {
  return n->used < 3 || (n->used == 3 && n->dp[2] >> (128 - 2 * MP_DIGIT_BIT) == 0);
}

uint128 low_magnitude(const mp_int* n) {
  uint128 magnitude = 0;
  for (int i = std::min(n->used, 3); i-- > 0;) magnitude = magnitude << MP_DIGIT_BIT | n->dp[i];
  return magnitude;
}

// Makes an Integer of `result`, which is in the digits of `big`.
mrb_value finish(mrb_state* mrb, RBigint* big, const mp_int* result) {
  big->negative = result->sign == MP_NEG;
  if (!fits_wide(result)) {
    big->used = result->used;
    return mrb_obj_value(big);
  }
  uint128 magnitude = low_magnitude(result);
  if (big->digits != embedded_digits(big)) mrb_free(mrb, big->digits);
  return int_from_magnitude(mrb, magnitude, big->negative);
}

// Runs an operation straight into the object's digits. It must be one that leaves its result's buffer alone
// when that holds `capacity` digits, and so cannot fail.
template <class Operation>
mrb_value compute_in_place(mrb_state* mrb, int capacity, Operation operation) {
  RBigint* big = allocate_with_digits(mrb, capacity);
  mp_int result = {0, capacity, MP_ZPOS, big->digits};
  [[maybe_unused]] mp_err status = operation(&result);
  return finish(mrb, big, &result);
}

// Runs a libtommath operation on a result that the library allocates, and that has at most `capacity` digits.
template <class Operation>
mrb_value compute(mrb_state* mrb, int capacity, Operation operation) {
  mp_err status;
  mrb_value x = compute_in_place(mrb, capacity, [&](mp_int* copy) {
    mp_int result = {};
    if ((status = mp_init_size(&result, capacity)) == MP_OKAY) status = operation(&result);
    if (status == MP_OKAY) status = mp_copy(&result, copy);
    mp_clear(&result);
    return status;
  });
  if (status != MP_OKAY) mrb_exc_raise(mrb, mrb_obj_value(mrb->nomem_err));
  return x;
}

mrb_value combine(mrb_state* mrb, mrb_value x, mrb_value y,
                  mp_err (*operation)(const mp_int*, const mp_int*, mp_int*)) {
  return compute_in_place(mrb, std::max(digit_count(x), digit_count(y)) + 1,
                          [&](mp_int* result) { return operation(View(x).get(), View(y).get(), result); });
}

mrb_value from_signed(mrb_state* mrb, __int128 n) {
  return int_from_magnitude(mrb, n < 0 ? -static_cast<uint128>(n) : n, n < 0);
}

mrb_value add_or_subtract(mrb_state* mrb, mrb_value x, mrb_value y, bool subtracting) {
  Wide a, b;
  if (read_wide(x, &a) && read_wide(y, &b)) {
    if (a.negative != (b.negative != subtracting)) {
      return a.magnitude >= b.magnitude ? int_from_magnitude(mrb, a.magnitude - b.magnitude, a.negative)
                                        : int_from_magnitude(mrb, b.magnitude - a.magnitude, !a.negative);
    }
    uint128 sum;
    if (!__builtin_add_overflow(a.magnitude, b.magnitude, &sum))
      return int_from_magnitude(mrb, sum, a.negative);
  }
  return combine(mrb, x, y, subtracting ? mp_sub : mp_add);
}

template <class Operation>
mrb_value bitwise(mrb_state* mrb, mrb_value x, mrb_value y,
                  mp_err (*slow)(const mp_int*, const mp_int*, mp_int*), Operation operation) {
  if (mrb_integer_p(x) && mrb_integer_p(y))
    return mrb_int_value(mrb, operation(mrb_integer(x), mrb_integer(y)));
  Wide a, b;
  if (read_wide(x, &a) && read_wide(y, &b)) {
    uint128 bits = operation(a.twos_complement(), b.twos_complement());
    bool negative = operation(a.negative, b.negative);
    // The one result that does not fit is -(2**128).
    if (bits || !negative) return int_from_magnitude(mrb, negative ? -bits : bits, negative);
  }
  return combine(mrb, x, y, slow);
}

bool is_one_digit(mrb_value x) {
  return mrb_fixnum_p(x) && mrb_fixnum(x) >= 0 && mrb_fixnum(x) <= mrb_int{MP_MASK};
}

// Divides by multiplying (Möller and Granlund). The divisor's top bit is set, and the quotient fits a word.
struct Reciprocal {
  uint64_t divisor, inverse;

  explicit Reciprocal(uint64_t divisor) : divisor(divisor), inverse(~uint128{0} / divisor) {}

  uint64_t divide(uint128 dividend) const {
    uint128 estimate = uint128{inverse} * static_cast<uint64_t>(dividend >> 64) + dividend;
    uint64_t whole = (estimate >> 64) + 1, rest = static_cast<uint64_t>(dividend) - whole * divisor;
    uint64_t over = -static_cast<uint64_t>(rest > static_cast<uint64_t>(estimate));
    return whole + over + (rest + (over & divisor) >= divisor);
  }
};

// A borrow is kept apart from the chain of carries, so that the next product need not wait for it.
inline mp_digit subtract_multiple(mp_digit* from, const mp_digit* digits, int length, mp_digit factor) {
  int64_t carry = 0;
  for (int i = 0; i < length; i++) {
    uint128 product = uint128{factor << (64 - MP_DIGIT_BIT)} * digits[i];
    int64_t difference = from[i] - (static_cast<uint64_t>(product) >> (64 - MP_DIGIT_BIT)) + carry;
    from[i] = difference & MP_MASK;
    carry = (difference >> MP_DIGIT_BIT) - static_cast<int64_t>(product >> 64);
  }
  return -carry;
}

mp_err multiply_by_digit(const mp_int* n, mp_digit factor, mp_int* result) {
  mp_digit carry = 0, *out = result->dp;
  int length = n->used;
  for (const mp_digit *digit = n->dp, *end = digit + length; digit != end; digit++) {
    uint128 product = uint128{factor << (64 - MP_DIGIT_BIT)} * *digit;
    mp_digit sum = (static_cast<uint64_t>(product) >> (64 - MP_DIGIT_BIT)) + carry;
    *out++ = sum & MP_MASK;
    carry = static_cast<uint64_t>(product >> 64) + (sum >> MP_DIGIT_BIT);
  }
  *out = carry;
  result->used = length + 1;
  result->sign = n->sign;
  mp_clamp(result);
  return MP_OKAY;
}

Division divide_by_digit(mrb_state* mrb, mrb_value x, mp_digit divisor) {
  mp_digit rest = 0;
  mrb_value whole = compute_in_place(mrb, digit_count(x), [&](mp_int* result) {
    View dividend(x);
    int shift = __builtin_clzll(divisor);
    Reciprocal by(divisor << shift);
    for (int i = result->used = dividend.get()->used; i-- > 0;) {
      uint128 top = (uint128{rest} << MP_DIGIT_BIT | dividend.get()->dp[i]);
      result->dp[i] = by.divide(top << shift);
      rest = static_cast<mp_digit>(top) - result->dp[i] * divisor;
    }
    result->sign = dividend.get()->sign;
    mp_clamp(result);
    return MP_OKAY;
  });
  return {whole, int_from_magnitude(mrb, rest, int_sign(x) < 0)};
}

// A number no longer than a long division's, on the stack.
struct Scratch {
  mp_digit digits[kLongDivisionBits / MP_DIGIT_BIT + 3];
  mp_int number = {};

  Scratch() {
    number.dp = digits;
    number.alloc = std::size(digits);
  }
  Scratch(const Scratch&) = delete;

  // Leaves room above for a carry, which may be a zero digit.
  void set_shifted(const mp_int* n, int left) {
    mp_digit carry = 0;
    for (int i = 0; i < n->used; i++) {
      digits[i] = (n->dp[i] << left | carry) & MP_MASK;
      carry = n->dp[i] >> (MP_DIGIT_BIT - left);
    }
    digits[n->used] = carry;
  }

  mrb_value to_integer(mrb_state* mrb, int used, bool negative) {
    number.used = used;
    mp_clamp(&number);
    if (fits_wide(&number)) return int_from_magnitude(mrb, low_magnitude(&number), negative);
    number.sign = negative ? MP_NEG : MP_ZPOS;
    return compute_in_place(mrb, number.used, [&](mp_int* result) { return mp_copy(&number, result); });
  }
};

// Knuth's algorithm D. libtommath's own allocates five numbers and makes three passes for each digit.
Division long_division(mrb_state* mrb, mrb_value x, mrb_value y) {
  View dividend(x), divisor(y);
  int length = divisor.get()->used, steps = dividend.get()->used - length + 1;
  int shift = MP_DIGIT_BIT - bit_count(divisor.get()->dp[length - 1]);
  Scratch rest, scaled, whole;
  rest.set_shifted(dividend.get(), shift);
  scaled.set_shifted(divisor.get(), shift);
  const mp_digit* v = scaled.digits;
  for (int step = steps; step-- > 0;) {
    mp_digit* u = rest.digits + step;
    // The estimate is at most two too large.
    mp_digit digit =
        std::min<mp_digit>((uint128{u[length]} << MP_DIGIT_BIT | u[length - 1]) / v[length - 1], MP_MASK);
    mp_digit borrow = digit ? subtract_multiple(u, v, length, digit) : 0;
    for (int64_t top = u[length] - borrow; top < 0; digit--) {
      mp_digit carry = 0;
      for (int i = 0; i < length; i++) {
        carry += u[i] + v[i];
        u[i] = carry & MP_MASK;
        carry >>= MP_DIGIT_BIT;
      }
      top += carry;
    }
    u[length] = 0;
    whole.digits[step] = digit;
  }
  for (int i = 0; i < length; i++) {
    rest.digits[i] = (rest.digits[i] >> shift | rest.digits[i + 1] << (MP_DIGIT_BIT - shift)) & MP_MASK;
  }
  bool negative = int_sign(x) < 0, signs_differ = int_sign(x) != int_sign(y);
  return {whole.to_integer(mrb, steps, signs_differ), rest.to_integer(mrb, length, negative)};
}

// Divides non-negative operands in the time of a few multiplications.
Division split_division(mrb_state* mrb, mrb_value x, mrb_value y) {
  constexpr mrb_int kGuardBits = 32;
  int arena = mrb_gc_arena_save(mrb);
  mrb_int divisor_bits = int_magnitude_bits(y);
  mrb_int quotient_bits = int_magnitude_bits(x) - divisor_bits;
  Division result;
  if (divisor_bits > quotient_bits + 2 * kGuardBits) {
    // Leading bits alone give the quotient, or one more.
    mrb_int dropped = divisor_bits - quotient_bits - kGuardBits;
    result.quotient =
        int_divide_truncating(mrb, int_shift(mrb, x, -dropped), int_shift(mrb, y, -dropped)).quotient;
    result.remainder = int_subtract(mrb, x, int_multiply(mrb, y, result.quotient));
    if (int_sign(result.remainder) < 0) {
      result = {int_subtract(mrb, result.quotient, fixnum(1)), int_add(mrb, result.remainder, y)};
    }
  } else {
    mrb_int half = quotient_bits / 2 / MP_DIGIT_BIT * MP_DIGIT_BIT;
    Division high = int_divide_truncating(mrb, int_shift(mrb, x, -half), y);
    mrb_value rest = int_add(mrb, int_shift(mrb, high.remainder, half), int_low_part(mrb, x, half));
    Division low = int_divide_truncating(mrb, rest, y);
    result = {int_add(mrb, int_shift(mrb, high.quotient, half), low.quotient), low.remainder};
  }
  keep_only(mrb, arena, {result.quotient, result.remainder});
  return result;
}

// The 128 bits of the magnitude that start at bit `from`.
uint128 magnitude_window(const mp_int* n, mrb_int from) {
  int index = from / MP_DIGIT_BIT, offset = from % MP_DIGIT_BIT;
  uint128 window = n->dp[index] >> offset;
  for (int at = MP_DIGIT_BIT - offset; at < 128 && ++index < n->used; at += MP_DIGIT_BIT) {
    window |= uint128{n->dp[index]} << at;
  }
  return window;
}

}  // namespace

mrb_value int_from_magnitude(mrb_state* mrb, uint128 magnitude, bool negative) {
  if (fits_int(magnitude, negative))
    return mrb_int_value(mrb, static_cast<mrb_int>(negative ? -magnitude : magnitude));
  RBigint* big = allocate(mrb);
  store_wide(big, magnitude, negative);
  return mrb_obj_value(big);
}

mrb_value int_from_double(mrb_state* mrb, double x) {
  if (FIXABLE_FLOAT(x)) return mrb_int_value(mrb, static_cast<mrb_int>(x));
  mrb_check_num_exact(mrb, x);
  int exponent;
  double mantissa = ldexp(frexp(x, &exponent), 53);
  return int_shift(mrb, fixnum(static_cast<mrb_int>(mantissa)), exponent - 53);
}

double int_to_double(mrb_value x) {
  if (mrb_integer_p(x)) return static_cast<double>(mrb_integer(x));
  View view(x);
  int dropped = std::max(mp_count_bits(view.get()) - 64, 0);
  // The lowest bit stands for all that were dropped, so that the conversion rounds once.
  uint64_t leading = magnitude_window(view.get(), dropped) | (mp_cnt_lsb(view.get()) < dropped);
  return int_sign(x) * ldexp(static_cast<double>(leading), dropped);
}

uint64_t int_low_bits(mrb_value x) {
  Wide wide;
  if (!read_wide(x, &wide)) wide.magnitude = low_magnitude(View(x).get());
  return wide.twos_complement();
}

uint64_t int_hash(mrb_value x) {
  View view(x);
  uint64_t hash = view.get()->sign == MP_NEG;
  for (int i = 0; i < view.get()->used; i++)
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + view.get()->dp[i];
  return hash;
}

mrb_int int_magnitude_bits(mrb_value x) {
  Wide wide;
  if (read_wide(x, &wide)) return bit_count(wide.magnitude);
  const RBigint* big = bigint_of(x);
  return mrb_int{big->used - 1} * MP_DIGIT_BIT + bit_count(big->digits[big->used - 1]);
}

int int_sign(mrb_value x) {
  if (mrb_integer_p(x)) return (mrb_integer(x) > 0) - (mrb_integer(x) < 0);
  return bigint_of(x)->negative ? -1 : 1;
}

int int_compare(mrb_value x, mrb_value y) {
  if (mrb_integer_p(x) && mrb_integer_p(y))
    return (mrb_integer(x) > mrb_integer(y)) - (mrb_integer(x) < mrb_integer(y));
  if (mrb_integer_p(x)) return -int_sign(y);
  if (mrb_integer_p(y)) return int_sign(x);
  return mp_cmp(View(x).get(), View(y).get());
}

mrb_value int_add(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (mrb_fixnum_p(x) && mrb_fixnum_p(y)) return mrb_int_value(mrb, mrb_fixnum(x) + mrb_fixnum(y));
  return add_or_subtract(mrb, x, y, false);
}

mrb_value int_subtract(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (mrb_fixnum_p(x) && mrb_fixnum_p(y)) return mrb_int_value(mrb, mrb_fixnum(x) - mrb_fixnum(y));
  return add_or_subtract(mrb, x, y, true);
}

mrb_value int_multiply(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (mrb_integer_p(x) && mrb_integer_p(y))
    return from_signed(mrb, __int128{mrb_integer(x)} * mrb_integer(y));
  Wide a, b;
  uint128 product;
  if (read_wide(x, &a) && read_wide(y, &b) && !__builtin_mul_overflow(a.magnitude, b.magnitude, &product)) {
    return int_from_magnitude(mrb, product, a.negative != b.negative);
  }
  if (is_one_digit(x)) std::swap(x, y);
  if (is_fixnum(y, 1)) return x;
  if (is_one_digit(y)) {
    return compute_in_place(mrb, digit_count(x) + 1, [&](mp_int* result) {
      return multiply_by_digit(View(x).get(), mrb_fixnum(y), result);
    });
  }
  if (int_magnitude_bits(x) + int_magnitude_bits(y) > kMaxIntegerBits)
    mrb_int_overflow(mrb, "multiplication");
  return compute(mrb, digit_count(x) + digit_count(y) + 1, [&](mp_int* result) {
    return mrb_ptr(x) == mrb_ptr(y) ? mp_sqr(View(x).get(), result)
                                    : mp_mul(View(x).get(), View(y).get(), result);
  });
}

Division int_divide_truncating(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (is_fixnum(y, 0)) mrb_int_zerodiv(mrb);
  if (is_fixnum(y, 1)) return {x, fixnum(0)};
  if (mrb_fixnum_p(x) && mrb_fixnum_p(y)) {
    return {mrb_int_value(mrb, mrb_fixnum(x) / mrb_fixnum(y)), fixnum(mrb_fixnum(x) % mrb_fixnum(y))};
  }
  Wide a, b;
  if (read_wide(x, &a) && read_wide(y, &b)) {
    uint128 whole = a.magnitude / b.magnitude;
    return {int_from_magnitude(mrb, whole, a.negative != b.negative),
            int_from_magnitude(mrb, a.magnitude - whole * b.magnitude, a.negative)};
  }
  mrb_int bits = int_magnitude_bits(x);
  if (bits < int_magnitude_bits(y)) return {fixnum(0), x};
  if (is_one_digit(y)) return divide_by_digit(mrb, x, mrb_fixnum(y));
  if (bits <= kLongDivisionBits) return long_division(mrb, x, y);
  Division result = split_division(mrb, int_abs(mrb, x), int_abs(mrb, y));
  if (int_sign(x) != int_sign(y)) result.quotient = int_negate(mrb, result.quotient);
  if (int_sign(x) < 0) result.remainder = int_negate(mrb, result.remainder);
  return result;
}

Division int_divide(mrb_state* mrb, mrb_value x, mrb_value y) {
  Division result = int_divide_truncating(mrb, x, y);
  if (int_sign(result.remainder) * int_sign(y) >= 0) return result;
  return {int_subtract(mrb, result.quotient, fixnum(1)), int_add(mrb, result.remainder, y)};
}

mrb_value int_and(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (mrb_integer_p(y) && mrb_integer(y) >= 0) return mrb_int_value(mrb, int_low_bits(x) & mrb_integer(y));
  return bitwise(mrb, x, y, mp_and, [](auto a, auto b) { return a & b; });
}

mrb_value int_or(mrb_state* mrb, mrb_value x, mrb_value y) {
  return bitwise(mrb, x, y, mp_or, [](auto a, auto b) { return a | b; });
}

mrb_value int_xor(mrb_state* mrb, mrb_value x, mrb_value y) {
  return bitwise(mrb, x, y, mp_xor, [](auto a, auto b) { return a ^ b; });
}

mrb_value int_shift(mrb_state* mrb, mrb_value x, mrb_int left) {
  if (left == 0 || is_fixnum(x, 0)) return x;
  mrb_int bits = int_magnitude_bits(x);
  if (left <= -bits) return fixnum(int_sign(x) < 0 ? -1 : 0);
  Wide wide;
  bool is_wide = read_wide(x, &wide);
  if (left > 0) {
    if (left > kMaxIntegerBits - bits) mrb_raise(mrb, E_RANGE_ERROR, "shift width too big");
    if (bits + left <= 128) return int_from_magnitude(mrb, wide.magnitude << left, wide.negative);
    return compute_in_place(mrb, digit_count(x) + left / MP_DIGIT_BIT + 2,
                            [&](mp_int* result) { return mp_mul_2d(View(x).get(), left, result); });
  }
  if (is_wide) {
    return wide.negative ? int_from_magnitude(mrb, ((wide.magnitude - 1) >> -left) + 1, true)
                         : int_from_magnitude(mrb, wide.magnitude >> -left, false);
  }
  if (!wide.negative && bits + left <= 128)
    return int_from_magnitude(mrb, magnitude_window(View(x).get(), -left), false);
  if (wide.negative) {
    mrb_value complement = int_shift(mrb, int_subtract(mrb, fixnum(-1), x), left);
    return int_subtract(mrb, fixnum(-1), complement);
  }
  int dropped = -left / MP_DIGIT_BIT, offset = -left % MP_DIGIT_BIT, kept = digit_count(x) - dropped;
  return compute_in_place(mrb, kept, [&](mp_int* result) {
    const mp_digit* from = bigint_of(x)->digits + dropped;
    mp_digit* to = result->dp;
    for (int i = 0; i + 1 < kept; i++)
      to[i] = (from[i] >> offset | from[i + 1] << (MP_DIGIT_BIT - offset)) & MP_MASK;
    to[kept - 1] = from[kept - 1] >> offset;
    result->used = kept;
    mp_clamp(result);
    return MP_OKAY;
  });
}

// x modulo 2**bits.
mrb_value int_low_part(mrb_state* mrb, mrb_value x, mrb_int bits) {
  if (int_sign(x) >= 0 && bits >= int_magnitude_bits(x)) return x;
  return int_and(mrb, x, int_subtract(mrb, int_shift(mrb, fixnum(1), bits), fixnum(1)));
}

mrb_value int_power_modulo(mrb_state* mrb, mrb_value base, mrb_value exponent, mrb_value modulus) {
  mrb_value size = int_abs(mrb, modulus);
  base = int_divide(mrb, base, size).remainder;
  mrb_value result;
  if (mrb_integer_p(size) && mrb_integer_p(exponent)) {
    uint64_t limit = mrb_integer(size), square = mrb_integer(base), product = 1 % limit;
    for (mrb_int rest = mrb_integer(exponent); rest; rest >>= 1) {
      if (rest & 1) product = uint128{product} * square % limit;
      square = uint128{square} * square % limit;
    }
    result = mrb_int_value(mrb, product);
  } else {
    result = compute(mrb, digit_count(size), [&](mp_int* out) {
      return mp_exptmod(View(base).get(), View(exponent).get(), View(size).get(), out);
    });
  }
  return int_divide(mrb, result, modulus).remainder;
}

}  // namespace numeric

void mrb_gc_free_bint(mrb_state* mrb, RBasic* object) {
  RBigint* big = reinterpret_cast<RBigint*>(object);
  if (big->used && big->digits != numeric::embedded_digits(big)) mrb_free(mrb, big->digits);
}

size_t mrb_bint_memsize(mrb_value x) {
  RBigint* big = numeric::bigint_of(x);
  return big->digits == numeric::embedded_digits(big) ? 0 : big->used * sizeof(mp_digit);
}

void mrb_bint_copy(mrb_state* mrb, mrb_value to, mrb_value from) {
  RBigint *copy = numeric::bigint_of(to), *source = numeric::bigint_of(from);
  if (source->used) {
    size_t size = source->used * sizeof(mp_digit);
    copy->digits = static_cast<mp_digit*>(mrb_malloc(mrb, size));
    memcpy(copy->digits, source->digits, size);
  } else {
    memcpy(copy->halves, source->halves, sizeof copy->halves);
  }
  copy->used = source->used;
  copy->negative = source->negative;
}
