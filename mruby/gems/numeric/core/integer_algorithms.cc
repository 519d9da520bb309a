// Powers, roots, common divisors and changes of base, built on the arithmetic of bigint.cc.
#include <string.h>
#include <algorithm>
#include <charconv>
#include <numeric>

#include "numbers.h"

namespace numeric {
namespace {

// Replaces x >= y by the pair many steps further on in Euclid's algorithm, found from leading bits (Lehmer).
// False when those bits settle no step.
bool skip_euclid_steps(mrb_state* mrb, mrb_value* x, mrb_value* y) {
  mrb_int dropped = int_magnitude_bits(*x) - 59;
  mrb_int u = mrb_integer(int_shift(mrb, *x, -dropped)), v = mrb_integer(int_shift(mrb, *y, -dropped));
  mrb_int a = 1, b = 0, c = 0, d = 1;
  while (v + c != 0 && v + d != 0) {
    mrb_int q = (u + a) / (v + c);
    if (q != (u + b) / (v + d)) break;
    std::swap(a -= q * c, c);
    std::swap(b -= q * d, d);
    std::swap(u -= q * v, v);
  }
  if (b == 0) return false;
  // The two factors of a row have opposite signs.
  auto row = [&](mrb_int p, mrb_int q) {
    mrb_value left = int_multiply(mrb, *x, fixnum(std::abs(p))),
              right = int_multiply(mrb, *y, fixnum(std::abs(q)));
    return q <= 0 ? int_subtract(mrb, left, right) : int_subtract(mrb, right, left);
  };
  mrb_value next = row(a, b);
  *y = row(c, d);
  *x = next;
  return true;
}

// The powers unit**(2**level), by which a number is cut into digits of base `unit`, or joined from them.
class Ladder {
 public:
  Ladder(mrb_state* mrb, mrb_value unit) : mrb_(mrb) { powers_[0] = unit; }

  int level_for(mrb_value x) {
    int level = 0;
    while (int_magnitude_bits(x) >= 2 * int_magnitude_bits(powers_[level]) - 1) reach(++level);
    return level;
  }

  void reach(int level) {
    for (; known_ <= level; known_++)
      powers_[known_] = int_multiply(mrb_, powers_[known_ - 1], powers_[known_ - 1]);
  }

  // Reports each non-zero digit with its position, lowest first.
  template <class Visitor>
  void cut(mrb_value x, int level, mrb_int position, const Visitor& visit) const {
    if (is_fixnum(x, 0)) return;
    if (level < 0) return visit(position, x);
    int arena = mrb_gc_arena_save(mrb_);
    Division halves = int_divide_truncating(mrb_, x, powers_[level]);
    cut(halves.remainder, level - 1, position, visit);
    cut(halves.quotient, level - 1, position + (mrb_int{1} << level), visit);
    mrb_gc_arena_restore(mrb_, arena);
  }

  template <class Reader>
  mrb_value join(int level, mrb_int position, mrb_int count, const Reader& read) const {
    if (position >= count) return fixnum(0);
    if (level < 0) return read(position);
    int arena = mrb_gc_arena_save(mrb_);
    mrb_value high = join(level - 1, position + (mrb_int{1} << level), count, read);
    high = int_multiply(mrb_, high, powers_[level]);
    mrb_value whole = int_add(mrb_, high, join(level - 1, position, count, read));
    keep_only(mrb_, arena, {whole});
    return whole;
  }

 private:
  mrb_state* mrb_;
  mrb_value powers_[32];
  int known_ = 1;
};

// The largest run of characters in a base whose value is one libtommath digit.
struct Chunk {
  mrb_int unit = 1;
  int length = 0;

  explicit Chunk(mrb_int base) {
    for (; unit < (mrb_int{1} << 60) / base; unit *= base) length++;
  }
};

mrb_value bigint_to_string(mrb_state* mrb, mrb_value x, int base) {
  Chunk chunk(base);
  Ladder ladder(mrb, fixnum(chunk.unit));
  int level = ladder.level_for(x);
  mrb_int capacity = static_cast<mrb_int>(int_magnitude_bits(x) / log2(base)) + 3;
  mrb_value text = mrb_str_new(mrb, nullptr, capacity);
  memset(RSTRING_PTR(text), '0', capacity);
  mrb_int start = capacity;
  ladder.cut(int_abs(mrb, x), level, 0, [&](mrb_int position, mrb_value digit) {
    char run[64];
    mrb_int length = std::to_chars(run, run + sizeof run, mrb_fixnum(digit), base).ptr - run;
    start = capacity - position * chunk.length - length;
    memcpy(RSTRING_PTR(text) + start, run, length);
  });
  if (int_sign(x) < 0) RSTRING_PTR(text)[--start] = '-';
  memmove(RSTRING_PTR(text), RSTRING_PTR(text) + start, capacity - start);
  return mrb_str_resize(mrb, text, capacity - start);
}

}  // namespace

// The exponent is not negative.
mrb_value int_power(mrb_state* mrb, mrb_value base, mrb_value exponent) {
  if (is_fixnum(exponent, 0)) return fixnum(1);
  mrb_int bits = int_magnitude_bits(base);
  if (bits <= 1) return int_odd(exponent) ? base : int_abs(mrb, base);
  if (!mrb_fixnum_p(exponent) || mrb_fixnum(exponent) > kMaxIntegerBits / (bits - 1)) {
    mrb_raise(mrb, E_ARGUMENT_ERROR, "exponent is too large");
  }
  mrb_int count = mrb_fixnum(exponent);
  // Factors of two are a shift.
  int twos = int_low_bits(base) ? __builtin_ctzll(int_low_bits(base)) : 64;
  base = int_shift(mrb, base, -twos);
  mrb_value result = base;
  int arena = mrb_gc_arena_save(mrb);
  for (int bit = 63 - __builtin_clzll(count); bit-- > 0;) {
    result = int_multiply(mrb, result, result);
    if (count >> bit & 1) result = int_multiply(mrb, result, base);
    if (!mrb_fixnum_p(result)) keep_only(mrb, arena, {result});
  }
  return int_shift(mrb, result, twos * count);
}

mrb_value int_gcd(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (mrb_fixnum_p(x) && mrb_fixnum_p(y)) return mrb_int_value(mrb, std::gcd(mrb_fixnum(x), mrb_fixnum(y)));
  int arena = mrb_gc_arena_save(mrb);
  x = int_abs(mrb, x);
  y = int_abs(mrb, y);
  if (int_compare(x, y) < 0) std::swap(x, y);
  while (!is_fixnum(y, 0)) {
    if (mrb_fixnum_p(x)) return int_gcd(mrb, x, y);
    if (mrb_fixnum_p(y) || !skip_euclid_steps(mrb, &x, &y)) {
      x = int_divide_truncating(mrb, x, y).remainder;
      std::swap(x, y);
    }
    keep_only(mrb, arena, {x, y});
  }
  return x;
}

mrb_value int_lcm(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (is_fixnum(x, 0)) return x;
  return int_abs(mrb, int_multiply(mrb, int_divide(mrb, x, int_gcd(mrb, x, y)).quotient, y));
}

mrb_value int_sqrt(mrb_state* mrb, mrb_value x) {
  mrb_int bits = int_magnitude_bits(x);
  if (bits <= 52) return fixnum(static_cast<mrb_int>(sqrt(int_to_double(x))));
  // One Newton step from the root of the upper half gives the root, or one more.
  mrb_int half = (bits - 3) / 4;
  mrb_value guess = int_shift(mrb, int_sqrt(mrb, int_shift(mrb, x, -2 * half)), half);
  mrb_value root = int_shift(mrb, int_add(mrb, guess, int_divide(mrb, x, guess).quotient), -1);
  return int_compare(int_multiply(mrb, root, root), x) > 0 ? int_subtract(mrb, root, fixnum(1)) : root;
}

// x / y as a Float, also when neither fits one. Both are cut short as CRuby cuts them, for the same last
// digit.
double int_ratio(mrb_state* mrb, mrb_value x, mrb_value y) {
  double top = int_to_double(x);
  bool exact_divisor = int_magnitude_bits(y) <= 53 || (mrb_fixnum_p(y) && !mrb_fixnum_p(x));
  if (is_fixnum(y, 0) || (exact_divisor && isfinite(top))) return top / int_to_double(y);
  mrb_int top_shift = 128 - int_magnitude_bits(x), bottom_shift = 64 - int_magnitude_bits(y);
  if (top_shift < 0) top_shift = std::min<mrb_int>(top_shift + 32, 0);
  Division scaled = int_divide_truncating(mrb, int_shift(mrb, x, top_shift), int_shift(mrb, y, bottom_shift));
  return ldexp(int_to_double(scaled.quotient), bottom_shift - top_shift);
}

mrb_value int_digits(mrb_state* mrb, mrb_value x, mrb_value base) {
  mrb_value digits = mrb_ary_new(mrb);
  if (mrb_fixnum_p(x) && mrb_fixnum_p(base)) {
    mrb_int rest = mrb_fixnum(x);
    do {
      mrb_ary_push(mrb, digits, fixnum(rest % mrb_fixnum(base)));
    } while (rest /= mrb_fixnum(base));
    return digits;
  }
  Ladder ladder(mrb, base);
  ladder.cut(x, ladder.level_for(x), 0, [&](mrb_int position, mrb_value digit) {
    while (RARRAY_LEN(digits) < position) mrb_ary_push(mrb, digits, fixnum(0));
    mrb_ary_push(mrb, digits, digit);
  });
  if (RARRAY_LEN(digits) == 0) mrb_ary_push(mrb, digits, fixnum(0));
  return digits;
}

}  // namespace numeric

using namespace numeric;

char* mrb_int_to_cstr(char* buffer, size_t size, mrb_int n, mrb_int base) {
  if (base < 2 || base > 36 || size < 2) return nullptr;
  std::to_chars_result result = std::to_chars(buffer, buffer + size - 1, n, base);
  if (result.ec != std::errc()) return nullptr;
  *result.ptr = '\0';
  return buffer;
}

mrb_value mrb_integer_to_str(mrb_state* mrb, mrb_value x, mrb_int base) {
  if (base < 2 || base > 36) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid radix %i", base);
  if (!mrb_integer_p(x)) return mrb_str_set_ascii(bigint_to_string(mrb, x, base));
  char text[MRB_INT_BIT + 1];
  return mrb_str_set_ascii(
      mrb_str_new(mrb, text, std::to_chars(text, text + sizeof text, mrb_integer(x), base).ptr - text));
}

// A negative base makes the number negative. Reading stops at the first character that is neither digit nor
// `_`.
mrb_value mrb_bint_new_str(mrb_state* mrb, const char* text, mrb_int length, mrb_int signed_base) {
  int base = std::abs(signed_base);
  bool negative = signed_base < 0;
  const char* end = text + length;
  if (text < end && (*text == '-' || *text == '+')) negative |= *text++ == '-';
  auto value_of = [](char c) { return ISDIGIT(c) ? c - '0' : ISALPHA(c) ? (c | 0x20) - 'a' + 10 : 36; };
  const char* cursor = std::find_if(text, end, [&](char c) { return c != '_' && value_of(c) >= base; });

  if ((cursor - text) * (64 - __builtin_clzll(base - 1)) <= 128) {
    uint128 magnitude = 0;
    for (; text < cursor; text++) {
      if (*text != '_') magnitude = magnitude * base + value_of(*text);
    }
    return int_from_magnitude(mrb, magnitude, negative);
  }
  Chunk chunk(base);
  mrb_value runs = mrb_ary_new(mrb);
  while (cursor > text) {
    mrb_int run = 0;
    for (mrb_int weight = 1; weight < chunk.unit && cursor > text;) {
      if (*--cursor == '_') continue;
      run += value_of(*cursor) * weight;
      weight *= base;
    }
    mrb_ary_push(mrb, runs, fixnum(run));
  }
  Ladder ladder(mrb, fixnum(chunk.unit));
  int level = 0;
  while (mrb_int{2} << level < RARRAY_LEN(runs)) level++;
  ladder.reach(level);
  mrb_value x =
      ladder.join(level, 0, RARRAY_LEN(runs), [&](mrb_int position) { return RARRAY_PTR(runs)[position]; });
  return negative ? int_negate(mrb, x) : x;
}
