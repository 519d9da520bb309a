// Division: a limb at a time with the reciprocals of Möller and Granlund, then by halves, and for the longest
// divisors by multiplying with an inverse (Barrett), which takes the time of a few multiplications.
#include <algorithm>
#include <utility>

#include "natural.h"

namespace natural {
namespace {

constexpr size_t kHalvingSize = 48;
constexpr size_t kInverseSize = 200;

// (2**128 - 1) / x - 2**64, where the top bit of x is set.
Limb reciprocal_of(Limb x) { return join(~x, ~Limb{0}) / x; }

// (2**192 - 1) / high:low - 2**64.
Limb reciprocal_of(Limb high, Limb low) {
  Limb reciprocal = reciprocal_of(high), rest = high * reciprocal + low;
  if (rest < low) {
    reciprocal--;
    if (rest >= high) reciprocal--, rest -= high;
    rest -= high;
  }
  uint128 product = uint128{reciprocal} * low;
  if (__builtin_add_overflow(rest, high_half(product), &rest))
    reciprocal -= 1 + (join(rest, product) >= join(high, low));
  return reciprocal;
}

// Divides rest:low by the divisor, which is greater than `rest`, and leaves the remainder there.
inline Limb divide_step(Limb& rest, Limb low, Limb divisor, Limb reciprocal) {
  uint128 product = uint128{reciprocal} * rest;
  Limb fraction,
      whole = high_half(product) + (rest + 1) + __builtin_add_overflow(Limb(product), low, &fraction);
  rest = low - whole * divisor;
  Limb over = -Limb{rest > fraction};
  whole += over;
  rest += over & divisor;
  if (__builtin_expect_with_probability(rest >= divisor, 1, 0.0)) whole++, rest -= divisor;
  return whole;
}

inline Limb divide_step(uint128& rest, Limb low, uint128 divisor, Limb reciprocal) {
  uint128 estimate = uint128{reciprocal} * high_half(rest) + rest;
  Limb whole = high_half(estimate);
  rest = join(Limb(rest) - whole * high_half(divisor), low) - uint128{whole} * Limb(divisor) - divisor;
  Limb over = -Limb{high_half(rest) >= Limb(estimate)};
  whole += 1 + over;
  rest += join(high_half(divisor) & over, Limb(divisor) & over);
  if (__builtin_expect(rest >= divisor, 0)) whole++, rest -= divisor;
  return whole;
}

void divide_by_two_limbs(Limb* quotient, Limb* remainder, const Limb* x, size_t size, uint128 divisor) {
  int shift = __builtin_clzll(high_half(divisor));
  divisor <<= shift;
  Limb reciprocal = reciprocal_of(high_half(divisor), divisor);
  auto scaled = [shift](Limb high, Limb low) { return high << shift | low >> 1 >> (63 - shift); };
  Limb next = x[size - 2];
  uint128 rest = join(scaled(0, x[size - 1]), scaled(x[size - 1], next));
  for (size_t i = size - 1; i--;) {
    Limb limb = std::exchange(next, i ? x[i - 1] : 0);
    quotient[i] = divide_step(rest, scaled(limb, next), divisor, reciprocal);
  }
  rest >>= shift;
  remainder[0] = rest;
  remainder[1] = high_half(rest);
}

// A longer inverse takes longer to find, but gives more of the quotient at a step.
size_t inverse_size_for(size_t size, size_t quotient_size, size_t uses) {
  size_t total = quotient_size * uses;
  size_t best = total >= 4 * size ? size : std::min(size, total) / 2 + 1;
  return best >= (total >= 4 * size ? kInverseSize : 2 * kInverseSize) ? best : 0;
}

}  // namespace

LimbDivisor::LimbDivisor(Limb divisor)
    : shift_(__builtin_clzll(divisor)), scaled_(divisor << shift_), reciprocal_(reciprocal_of(scaled_)) {}

Limb LimbDivisor::divide(Limb* quotient, const Limb* x, size_t size) const {
  Limb divisor = scaled_, reciprocal = reciprocal_, rest = 0;
  if (shift_) rest = shift_left(quotient, x, size, shift_), x = quotient;
  while (size--) quotient[size] = divide_step(rest, x[size], divisor, reciprocal);
  return rest >> shift_;
}

Limb remainder(const Limb* x, size_t size, Limb divisor) {
  if (size <= 2) return window(x, size, 0) % divisor;
  // Two limbs stay congruent to what has been read, with no division in the loop.
  Limb once = -divisor % divisor, twice = join(once, 0) % divisor;
  uint128 rest = 0;
  while (size--) rest = uint128{Limb(rest)} * once + x[size] + uint128{high_half(rest)} * twice;
  return rest % divisor;
}

Divisor::Divisor(Workspace& space, const Limb* limbs, size_t size, size_t quotient_size, size_t uses)
    : space_(space),
      size_(size),
      inverse_size_(inverse_size_for(size, quotient_size, uses)),
      shift_(__builtin_clzll(limbs[size - 1])),
      scaled_(space, size),
      inverse_(space, inverse_size_ + 1) {
  shift_left(scaled_, limbs, size, shift_);
  reciprocal_ = reciprocal_of(scaled_[size - 1], scaled_[size - 2]);
  if (size_t count = inverse_size_) {
    // Its leading limb is always one.
    Buffer ones(space, 2 * count);
    memset(ones, 0xff, 2 * count * sizeof(Limb));
    natural::divide(space, inverse_, ones, ones, 2 * count, leading(count), count);
  }
}

void Divisor::divide(Limb* quotient, Limb* remainder, const Limb* x, size_t x_size) const {
  Buffer rest(space_, x_size + 1);
  rest[x_size] = shift_left(rest, x, x_size, shift_);
  size_t left = x_size - size_ + 1, block = inverse_size_ ? inverse_size_ : std::max(size_, kHalvingSize);
  if (rest[x_size] == 0 && rest[x_size - 1] < scaled_[size_ - 1]) quotient[--left] = 0;
  while (left) {
    size_t count = left <= block ? left : (left - 1) % block + 1;
    left -= count;
    if (inverse_size_ && count >= kInverseSize / 2) {
      divide_by_inverse(quotient + left, rest + left, count);
    } else {
      divide_block(quotient + left, rest + left, count, size_);
    }
  }
  shift_right(remainder, rest, size_, shift_);
}

// This and the next three divide count + size limbs of x by the leading `size` of the divisor, for a quotient
// that fits `count` limbs. They leave the remainder in the low `size` of x.
void Divisor::divide_block(Limb* quotient, Limb* x, size_t count, size_t size) const {
  if (count < kHalvingSize / 2 || size < kHalvingSize) return divide_by_limbs(quotient, x, count, size);
  if (count < size) return divide_by_leading_part(quotient, x, count, size);
  size_t low = count / 2;
  divide_block(quotient + low, x + low, count - low, size);
  divide_block(quotient, x, low, size);
}

void Divisor::divide_by_limbs(Limb* quotient, Limb* x, size_t count, size_t size) const {
  const Limb* divisor = leading(size);
  uint128 divisor_top = join(divisor[size - 1], divisor[size - 2]);
  uint128 top = join(x[count + size - 1], x[count + size - 2]);
  while (count--) {
    Limb *row = x + count, digit = ~Limb{0};
    if (__builtin_expect(top == divisor_top, 0)) {
      row[size - 1] = top;
      subtract_row(row, divisor, size, digit);
      top = join(row[size - 1], row[size - 2]);
    } else {
      digit = divide_step(top, row[size - 2], divisor_top, reciprocal_);
      if (__builtin_sub_overflow(top, subtract_row(row, divisor, size - 2, digit), &top)) {
        top += divisor_top + add(row, row, size - 2, divisor, size - 2);
        digit--;
      }
    }
    quotient[count] = digit;
  }
  x[size - 1] = high_half(top);
  x[size - 2] = top;
}

// The leading `count` limbs give a quotient that is at most two too large.
void Divisor::divide_by_leading_part(Limb* quotient, Limb* x, size_t count, size_t size) const {
  const Limb* divisor = leading(size);
  size_t ignored = size - count;
  bool overflows = compare(x + size, leading(count), count) >= 0;
  if (overflows) subtract(x + size, x + size, count, leading(count), count);
  divide_block(quotient, x + ignored, count, count);
  Buffer product(space_, size);
  multiply(space_, product, quotient, count, divisor, ignored);
  Limb owed = subtract(x, x, size, product, size);
  if (overflows) owed += subtract(x + count, x + count, ignored, divisor, ignored);
  for (; owed; owed -= add(x, x, size, divisor, size)) decrease(quotient, count, 1);
}

// The estimate is off by a few, either way.
void Divisor::divide_by_inverse(Limb* quotient, Limb* x, size_t count) const {
  Buffer product(space_, size_ + count);
  multiply(space_, product, x + size_, count, inverse_ + (inverse_size_ - count), count);
  add(quotient, product + count, count, x + size_, count);
  multiply(space_, product, quotient, count, scaled_, size_);
  subtract(x, x, size_ + 1, product, size_ + 1);
  for (; int64_t(x[size_]) < 0; add(x, x, size_ + 1, scaled_, size_)) decrease(quotient, count, 1);
  for (; x[size_] || compare(x, scaled_, size_) >= 0; subtract(x, x, size_ + 1, scaled_, size_))
    increase(quotient, count, 1);
}

void divide(Workspace& space, Limb* quotient, Limb* remainder, const Limb* x, size_t x_size, const Limb* y,
            size_t y_size) {
  if (y_size == 1) {
    remainder[0] = LimbDivisor(y[0]).divide(quotient, x, x_size);
  } else if (y_size == 2) {
    divide_by_two_limbs(quotient, remainder, x, x_size, join(y[1], y[0]));
  } else {
    Divisor(space, y, y_size, x_size - y_size + 1, 1).divide(quotient, remainder, x, x_size);
  }
}

}  // namespace natural
