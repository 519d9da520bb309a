// Powers, roots and common divisors of Integers.
#include <algorithm>

#include "bigint.h"

namespace numeric {
namespace {

using natural::Buffer;
using natural::Workspace;

Limb root_of(uint128 x) {
  Limb root =
      std::min(sqrt(x >> 64 ? static_cast<double>(x) : static_cast<double>(Limb(x))), 0x1.fffffffffffffp63);
  // One step of Newton's makes up the bits that a double lacks.
  if (root >> 52) root = std::min<uint128>((root + x / root) / 2, ~Limb{0});
  while (uint128{root} * root > x) root--;
  while (x - uint128{root} * root > uint128{root} * 2) root++;
  return root;
}

struct Root {
  mrb_value root, remainder;
};

// The root of the upper half, and a division, give the root or a little more (Zimmermann).
Root root_and_remainder(mrb_state* mrb, mrb_value x) {
  mrb_int bits = int_magnitude_bits(x), quarter = bits / 4;
  if (bits <= 128) {
    View view(x);
    uint128 square = natural::join(view.limbs[1], view.limbs[0]), root = root_of(square);
    return {int_from_magnitude(mrb, root, false), int_from_magnitude(mrb, square - root * root, false)};
  }
  int arena = mrb_gc_arena_save(mrb);
  auto append = [&](mrb_value high, mrb_value low) {
    return int_add(mrb, int_shift(mrb, high, quarter), low);
  };
  mrb_value lower = int_low_part(mrb, x, 2 * quarter);
  Root upper = root_and_remainder(mrb, int_shift(mrb, x, -2 * quarter));
  Division step = int_divide_truncating(mrb, append(upper.remainder, int_shift(mrb, lower, -quarter)),
                                        int_shift(mrb, upper.root, 1));
  mrb_value root = append(upper.root, step.quotient);
  mrb_value remainder = int_subtract(mrb, append(step.remainder, int_low_part(mrb, lower, quarter)),
                                     int_multiply(mrb, step.quotient, step.quotient));
  while (int_sign(remainder) < 0) {
    remainder = int_add(mrb, remainder, root);
    root = int_subtract(mrb, root, fixnum(1));
    remainder = int_add(mrb, remainder, root);
  }
  keep_only(mrb, arena, {root, remainder});
  return {root, remainder};
}

Limb power_modulo_limb(Limb base, const View& exponent, Limb modulus) {
  Limb product = 1 % modulus;
  for (size_t bit = 0, bits = natural::bit_count(exponent.limbs, exponent.size); bit < bits; bit++) {
    if (exponent.limbs[bit / 64] >> bit % 64 & 1) product = uint128{product} * base % modulus;
    base = uint128{base} * base % modulus;
  }
  return product;
}

// The modulus is positive, and the exponent too.
mrb_value power_by_limbs(mrb_state* mrb, mrb_value base, mrb_value exponent, mrb_value modulus) {
  View x(int_modulo(mrb, base, modulus)), count(exponent), limit(modulus);
  if (limit.size == 1)
    return int_from_magnitude(mrb, power_modulo_limb(x.limbs[0], count, limit.limbs[0]), false);
  RBigint* out = new_bigint(mrb, limit.size);
  x.widen(out->limbs, limit.size);
  Workspace space(mrb);
  natural::power_modulo(space, out->limbs, out->limbs, count.limbs, count.size, limit.limbs, limit.size);
  return finish(mrb, out, false);
}

// The same modulo odd * 2**twos, from the powers modulo each factor, neither of which needs division.
mrb_value power_by_factors(mrb_state* mrb, mrb_value base, mrb_value exponent, mrb_value odd, mrb_int twos) {
  mrb_value even = int_shift(mrb, fixnum(1), twos), first = power_by_limbs(mrb, base, exponent, odd);
  // From that exponent on, the powers repeat with that period.
  if (int_compare(exponent, even) > 0) exponent = int_add(mrb, int_low_part(mrb, exponent, twos), even);
  mrb_value second = power_by_limbs(mrb, base, exponent, even), inverse = fixnum(1);
  auto product = [&](mrb_value x, mrb_value y, mrb_int bits) {
    return int_low_part(mrb, int_multiply(mrb, x, y), bits);
  };
  for (mrb_int bits = 1; bits < twos; bits *= 2)
    inverse = product(inverse, int_subtract(mrb, fixnum(2), product(inverse, odd, 2 * bits)), 2 * bits);
  return int_add(mrb, first,
                 int_multiply(mrb, odd, product(int_subtract(mrb, second, first), inverse, twos)));
}

mrb_int trailing_zeros(mrb_value nonzero) {
  View x(nonzero);
  size_t i = 0;
  while (!x.limbs[i]) i++;
  return 64 * i + __builtin_ctzll(x.limbs[i]);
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
  mrb_int twos = trailing_zeros(base);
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

// The exponent is not negative.
mrb_value int_power_modulo(mrb_state* mrb, mrb_value base, mrb_value exponent, mrb_value modulus) {
  if (is_fixnum(exponent, 0) || is_fixnum(modulus, 0)) return int_modulo(mrb, fixnum(1), modulus);
  mrb_value size = int_abs(mrb, modulus);
  mrb_int twos = trailing_zeros(size);
  mrb_value result = twos && int_magnitude_bits(size) > 64 && int_magnitude_bits(exponent) > 32
                         ? power_by_factors(mrb, base, exponent, int_shift(mrb, size, -twos), twos)
                         : power_by_limbs(mrb, base, exponent, size);
  return int_sign(modulus) < 0 ? int_modulo(mrb, result, modulus) : result;
}

mrb_value int_gcd(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (mrb_fixnum_p(x)) std::swap(x, y);
  if (is_fixnum(y, 0)) return int_abs(mrb, x);
  if (mrb_fixnum_p(y)) {
    mrb_int size = std::abs(mrb_fixnum(y));
    mrb_value other = mrb_fixnum_p(x) ? x : int_modulo(mrb, x, mrb_int_value(mrb, size));
    return mrb_int_value(mrb, natural::gcd(size, std::abs(mrb_integer(other))));
  }
  View a(x), b(y);
  size_t size = std::max(a.size, b.size);
  RBigint* out = new_bigint(mrb, size);
  {
    Workspace space(mrb);
    Buffer other(space, size);
    a.widen(out->limbs, size);
    b.widen(other, size);
    natural::gcd(space, out->limbs, other, size);
  }
  return finish(mrb, out, false);
}

mrb_value int_lcm(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (is_fixnum(x, 0)) return x;
  return int_abs(mrb, int_multiply(mrb, int_divide(mrb, x, int_gcd(mrb, x, y)).quotient, y));
}

mrb_value int_sqrt(mrb_state* mrb, mrb_value x) {
  return mrb_fixnum_p(x) ? fixnum(root_of(mrb_fixnum(x))) : root_and_remainder(mrb, x).root;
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

}  // namespace numeric
