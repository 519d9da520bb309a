// Integer arithmetic in three tiers: mrb_int, a magnitude of 128 bits, and the limbs of natural.h.
#include "bigint.h"

#include <algorithm>

namespace numeric {
namespace {

using natural::bit_count;
using natural::Buffer;
using natural::Workspace;

struct Wide {
  uint128 magnitude;
  bool negative;

  uint128 twos_complement() const { return negative ? -magnitude : magnitude; }
};

// False if the magnitude is longer, in which case `wide` has its low bits.
inline bool read_wide(mrb_value x, Wide* wide) {
  if (mrb_fixnum_p(x) || mrb_basic_ptr(x)->tt != MRB_TT_BIGINT) {
    mrb_int n = mrb_integer(x);
    *wide = {n < 0 ? -static_cast<uint64_t>(n) : static_cast<uint64_t>(n), n < 0};
    return true;
  }
  const RBigint* big = bigint_of(x);
  *wide = {natural::join(big->limbs[1], big->limbs[0]), big->negative};
  return big->size <= 2;
}

inline __attribute__((always_inline)) RBigint* allocate_bigint(mrb_state* mrb, size_t size) {
  size_t bytes = sizeof(RBigint) + size * sizeof(Limb);
  bool fits = bytes <= MRB_SLOT_MAX;
  auto* big = static_cast<RBigint*>(mrb_heap_alloc(mrb, fits ? bytes : sizeof(RBigint), MRB_TT_BIGINT,
                                                   mrb->integer_class, MRB_FL_OBJ_IS_FROZEN, 0));
  big->size = size;
  big->limbs = embedded_limbs(big);
  mrb_gc_arena_push(mrb, big);
  if (!fits) {
    mrb_gc_needs_free(big);
    big->limbs = static_cast<Limb*>(mrb_malloc(mrb, size * sizeof(Limb)));
  }
  return big;
}

bool fits_int(uint128 magnitude, bool negative) { return magnitude <= uint128{MRB_INT_MAX} + negative; }

mrb_value from_signed(mrb_state* mrb, __int128 n) {
  return int_from_magnitude(mrb, n < 0 ? -static_cast<uint128>(n) : n, n < 0);
}

int compare_magnitudes(const View& x, const View& y) {
  if (x.size != y.size) return x.size < y.size ? -1 : 1;
  return natural::compare(x.limbs, y.limbs, x.size);
}

// The general cases are apart, so that the short ones need no frame.
#define GENERAL_CASE __attribute__((noinline))

GENERAL_CASE mrb_value add_limbs(mrb_state* mrb, mrb_value x, mrb_value y, bool subtracting) {
  View left(x), right(y);
  right.negative ^= subtracting;
  bool alike = left.negative == right.negative;
  bool swapped = alike ? left.size < right.size : compare_magnitudes(left, right) < 0;
  const View &a = swapped ? right : left, &b = swapped ? left : right;
  RBigint* out = new_bigint(mrb, a.size + 1);
  out->limbs[a.size] =
      (alike ? natural::add : natural::subtract)(out->limbs, a.limbs, a.size, b.limbs, b.size);
  return finish(mrb, out, a.negative);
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
  return add_limbs(mrb, x, y, subtracting);
}

mrb_value multiply_wide(mrb_state* mrb, Wide x, Wide y) {
  using natural::high_half;
  Limb x0 = x.magnitude, x1 = high_half(x.magnitude), y0 = y.magnitude, y1 = high_half(y.magnitude);
  uint128 first = uint128{x0} * y0, second = uint128{x1} * y0 + high_half(first);
  uint128 third = uint128{x0} * y1 + Limb(second),
          high = uint128{x1} * y1 + high_half(second) + high_half(third);
  bool negative = x.negative != y.negative;
  if (!high) return int_from_magnitude(mrb, natural::join(third, first), negative);
  RBigint* out = allocate_bigint(mrb, 4);
  out->size = high_half(high) ? 4 : 3;
  out->negative = negative;
  Limb* limbs = out->limbs;
  limbs[0] = first, limbs[1] = third, limbs[2] = high, limbs[3] = high_half(high);
  return mrb_obj_value(out);
}

GENERAL_CASE mrb_value multiply_limbs(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (mrb_fixnum_p(x)) std::swap(x, y);
  if (is_fixnum(y, 0)) return y;
  if (is_fixnum(y, 1)) return x;
  View a(x), b(y);
  if (64 * (a.size + b.size) > kMaxIntegerBits &&
      int_magnitude_bits(x) + int_magnitude_bits(y) > kMaxIntegerBits)
    mrb_int_overflow(mrb, "multiplication");
  RBigint* out = new_bigint(mrb, a.size + b.size);
  if (b.size == 1) {
    out->limbs[a.size] = natural::multiply_row(out->limbs, a.limbs, a.size, b.limbs[0]);
  } else {
    Workspace space(mrb);
    natural::multiply(space, out->limbs, a.limbs, a.size, b.limbs, b.size);
  }
  return finish(mrb, out, a.negative != b.negative);
}

GENERAL_CASE Division divide_limbs(mrb_state* mrb, mrb_value x, mrb_value y) {
  View a(x), b(y);
  if (a.size < b.size) return {fixnum(0), x};
  RBigint *quotient = new_bigint(mrb, a.size - b.size + 1), *remainder = new_bigint(mrb, b.size);
  Workspace space(mrb);
  natural::divide(space, quotient->limbs, remainder->limbs, a.limbs, a.size, b.limbs, b.size);
  return {finish(mrb, quotient, a.negative != b.negative), finish(mrb, remainder, a.negative)};
}

// x modulo a y that is no longer, with no object for the quotient.
GENERAL_CASE mrb_value modulo_limbs(mrb_state* mrb, mrb_value x, mrb_value y) {
  View a(x), b(y);
  RBigint* out = new_bigint(mrb, b.size);
  {
    Workspace space(mrb);
    natural::divide(space, Buffer(space, a.size - b.size + 1), out->limbs, a.limbs, a.size, b.limbs, b.size);
  }
  if (a.negative != b.negative && natural::trimmed(out->limbs, b.size))
    natural::subtract(out->limbs, b.limbs, b.size, out->limbs, b.size);
  return finish(mrb, out, b.negative);
}

// The floor of x / y from their leading limbs. Undef if that saves nothing, or the others could change it.
GENERAL_CASE mrb_value short_quotient(mrb_state* mrb, mrb_value x, mrb_value y) {
  View a(x), b(y);
  size_t size = a.size - b.size + 1, kept = size + 2, dropped = b.size - kept;
  if (a.size < b.size || b.size < 2 * kept) return mrb_undef_value();
  RBigint* out = new_bigint(mrb, size + 1);
  {
    Workspace space(mrb);
    Buffer rest(space, kept);
    natural::divide(space, out->limbs, rest, a.limbs + dropped, a.size - dropped, b.limbs + dropped, kept);
    // The dropped limbs of y take less than the quotient from this remainder.
    if (natural::trimmed(rest, kept) <= size) return mrb_undef_value();
  }
  bool negative = a.negative != b.negative;
  out->limbs[size] = natural::increase(out->limbs, size, negative);
  return finish(mrb, out, negative);
}

void negate_limbs(Limb* x, size_t size) {
  for (size_t i = 0; i < size; i++) x[i] = ~x[i];
  natural::increase(x, size, 1);
}

template <class Operation>
GENERAL_CASE mrb_value bitwise_limbs(mrb_state* mrb, mrb_value x, mrb_value y, Operation operation) {
  View left(x), right(y);
  const View &a = left.size < right.size ? right : left, &b = left.size < right.size ? left : right;
  bool negative = operation(a.negative, b.negative), masking = !b.negative && !operation(1, 0);
  size_t size = masking ? b.size : a.size;
  RBigint* out = new_bigint(mrb, size + 1);
  Limb* limbs = out->limbs;
  size_t i = 0;
  if (!a.negative && !b.negative) {
    for (; i + 1 < b.size; i += 2)
      natural::pair_at(limbs + i) = operation(natural::pair_at(a.limbs + i), natural::pair_at(b.limbs + i));
  }
  // Two's complement flips the bits of one less than the magnitude.
  auto next = [&](const View& from, bool& borrow) {
    Limb limb = i < from.size ? from.limbs[i] : 0, bits = (limb - borrow) ^ -Limb{from.negative};
    borrow &= limb == 0;
    return bits;
  };
  for (bool a_borrow = a.negative, b_borrow = b.negative; i <= size; i++)
    limbs[i] = operation(next(a, a_borrow), next(b, b_borrow));
  if (negative) negate_limbs(limbs, size + 1);
  return finish(mrb, out, negative);
}

template <class Operation>
mrb_value bitwise(mrb_state* mrb, mrb_value x, mrb_value y, Operation operation) {
  if (mrb_integer_p(x) && mrb_integer_p(y))
    return mrb_int_value(mrb, operation(mrb_integer(x), mrb_integer(y)));
  Wide a, b;
  if (read_wide(x, &a) && read_wide(y, &b)) {
    uint128 bits = operation(a.twos_complement(), b.twos_complement());
    bool negative = operation(a.negative, b.negative);
    // The one result that does not fit is -(2**128).
    if (bits || !negative) return int_from_magnitude(mrb, negative ? -bits : bits, negative);
  }
  return bitwise_limbs(mrb, x, y, operation);
}

GENERAL_CASE mrb_value shift_limbs(mrb_state* mrb, mrb_value x, mrb_int left) {
  View a(x);
  size_t whole = std::abs(left) / 64, bits = std::abs(left) % 64;
  size_t size = left > 0 ? a.size + whole : a.size - whole;
  RBigint* out = new_bigint(mrb, size + 1);
  if (left > 0) {
    natural::clear(out->limbs, whole);
    out->limbs[size] = natural::shift_left(out->limbs + whole, a.limbs, a.size, bits);
  } else {
    natural::shift_right(out->limbs, a.limbs + whole, size, bits);
    bool round_up = a.negative && natural::has_bits_below(a.limbs, -left);
    out->limbs[size] = natural::increase(out->limbs, size, round_up);
  }
  return finish(mrb, out, a.negative);
}

}  // namespace

RBigint* new_bigint(mrb_state* mrb, size_t size) {
  // With a constant, the size class is one too.
  RBigint* big = size <= 2   ? allocate_bigint(mrb, 2)
                 : size <= 4 ? allocate_bigint(mrb, 4)
                             : allocate_bigint(mrb, size);
  big->size = size;
  return big;
}

mrb_value finish(mrb_state* mrb, RBigint* big, bool negative) {
  const Limb* limbs = big->limbs;
  size_t size = natural::trimmed(limbs, big->size);
  if (size <= 1 && fits_int(limbs[0], negative)) return mrb_int_value(mrb, negative ? -limbs[0] : limbs[0]);
  if (size + 4 < big->size / 2) {
    // Much cancelled, so the room is not worth keeping.
    big = new_bigint(mrb, size);
    natural::copy(big->limbs, limbs, size);
  }
  if (size == 1) big->limbs[1] = 0;
  big->size = size;
  big->negative = negative;
  return mrb_obj_value(big);
}

mrb_value int_from_magnitude(mrb_state* mrb, uint128 magnitude, bool negative) {
  if (fits_int(magnitude, negative))
    return mrb_int_value(mrb, static_cast<mrb_int>(negative ? -magnitude : magnitude));
  RBigint* big = allocate_bigint(mrb, 2);
  big->size = magnitude >> 64 ? 2 : 1;
  big->negative = negative;
  embedded_limbs(big)[0] = magnitude;
  embedded_limbs(big)[1] = magnitude >> 64;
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
  const RBigint* big = bigint_of(x);
  int dropped = int_magnitude_bits(x) - 64;
  // The lowest bit stands for all that were dropped, so that the conversion rounds once.
  Limb leading =
      natural::window(big->limbs, big->size, dropped) | natural::has_bits_below(big->limbs, dropped);
  return int_sign(x) * ldexp(static_cast<double>(leading), dropped);
}

uint64_t int_low_bits(mrb_value x) {
  Wide wide;
  read_wide(x, &wide);
  return wide.twos_complement();
}

uint64_t int_hash(mrb_value x) {
  View view(x);
  uint64_t hash = view.negative;
  for (size_t i = 0; i < view.size; i++) hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + view.limbs[i];
  return hash;
}

mrb_int int_magnitude_bits(mrb_value x) {
  Wide wide;
  if (read_wide(x, &wide)) return bit_count(wide.magnitude);
  return bit_count(bigint_of(x)->limbs, bigint_of(x)->size);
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
  View a(x), b(y);
  int order = a.negative != b.negative ? 1 : compare_magnitudes(a, b);
  return a.negative ? -order : order;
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
  if (read_wide(x, &a) && read_wide(y, &b)) return multiply_wide(mrb, a, b);
  return multiply_limbs(mrb, x, y);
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
  return divide_limbs(mrb, x, y);
}

Division int_divide(mrb_state* mrb, mrb_value x, mrb_value y) {
  Division result = int_divide_truncating(mrb, x, y);
  if (int_sign(result.remainder) * int_sign(y) >= 0) return result;
  return {int_subtract(mrb, result.quotient, fixnum(1)), int_add(mrb, result.remainder, y)};
}

mrb_value int_quotient(mrb_state* mrb, mrb_value x, mrb_value y) {
  mrb_value quotient = mrb_fixnum_p(y) ? mrb_undef_value() : short_quotient(mrb, x, y);
  return mrb_undef_p(quotient) ? int_divide(mrb, x, y).quotient : quotient;
}

mrb_value int_modulo(mrb_state* mrb, mrb_value x, mrb_value y) {
  if (mrb_integer_p(x)) return int_divide(mrb, x, y).remainder;
  const RBigint* big = bigint_of(x);
  if (!mrb_integer_p(y) && big->size > 2 && big->size >= bigint_of(y)->size) return modulo_limbs(mrb, x, y);
  if (!mrb_integer_p(y) || mrb_integer(y) <= 0) return int_divide(mrb, x, y).remainder;
  mrb_int rest = natural::remainder(big->limbs, big->size, mrb_integer(y));
  return mrb_int_value(mrb, rest && big->negative ? mrb_integer(y) - rest : rest);
}

mrb_value int_and(mrb_state* mrb, mrb_value x, mrb_value y) {
  Wide bits, mask;
  if (read_wide(y, &mask) && !mask.negative) {
    read_wide(x, &bits);
    return int_from_magnitude(mrb, bits.twos_complement() & mask.magnitude, false);
  }
  return bitwise(mrb, x, y, [](auto a, auto b) { return a & b; });
}

mrb_value int_or(mrb_state* mrb, mrb_value x, mrb_value y) {
  return bitwise(mrb, x, y, [](auto a, auto b) { return a | b; });
}

mrb_value int_xor(mrb_state* mrb, mrb_value x, mrb_value y) {
  return bitwise(mrb, x, y, [](auto a, auto b) { return a ^ b; });
}

mrb_value int_shift(mrb_state* mrb, mrb_value x, mrb_int left) {
  if (left == 0 || is_fixnum(x, 0)) return x;
  mrb_int bits = int_magnitude_bits(x);
  if (left <= -bits) return fixnum(int_sign(x) < 0 ? -1 : 0);
  if (left > 0 && left > kMaxIntegerBits - bits) mrb_raise(mrb, E_RANGE_ERROR, "shift width too big");
  Wide wide;
  if (!read_wide(x, &wide) || bits + left > 128) return shift_limbs(mrb, x, left);
  if (left > 0) return int_from_magnitude(mrb, wide.magnitude << left, wide.negative);
  return int_from_magnitude(mrb, ((wide.magnitude - wide.negative) >> -left) + wide.negative, wide.negative);
}

// x modulo 2**bits.
mrb_value int_low_part(mrb_state* mrb, mrb_value x, mrb_int bits) {
  if (bits < 63) return fixnum(int_low_bits(x) & ~(~Limb{0} << bits));
  View a(x);
  if (a.negative) return int_and(mrb, x, int_subtract(mrb, int_shift(mrb, fixnum(1), bits), fixnum(1)));
  if (bits >= int_magnitude_bits(x)) return x;
  RBigint* out = new_bigint(mrb, bits / 64 + 1);
  natural::copy(out->limbs, a.limbs, out->size);
  out->limbs[bits / 64] &= ~(~Limb{0} << bits % 64);
  return finish(mrb, out, false);
}

}  // namespace numeric

void mrb_gc_free_bint(mrb_state* mrb, RBasic* object) {
  RBigint* big = reinterpret_cast<RBigint*>(object);
  if (big->limbs != numeric::embedded_limbs(big)) mrb_free(mrb, big->limbs);
}

size_t mrb_bint_memsize(mrb_value x) {
  RBigint* big = numeric::bigint_of(x);
  return big->limbs == numeric::embedded_limbs(big) ? 0 : big->size * sizeof(natural::Limb);
}

void mrb_bint_copy(mrb_state* mrb, mrb_value to, mrb_value from) {
  RBigint *copy = numeric::bigint_of(to), *source = numeric::bigint_of(from);
  size_t size = std::max<size_t>(source->size, 2);
  copy->limbs = static_cast<natural::Limb*>(mrb_malloc(mrb, size * sizeof(natural::Limb)));
  natural::copy(copy->limbs, source->limbs, size);
  copy->size = source->size;
  copy->negative = source->negative;
}
