// Modular powers, by a sliding window over the exponent.
#include <algorithm>

#include "natural.h"

namespace natural {
namespace {

// Montgomery's reduction is quadratic, so from this size division is quicker.
constexpr size_t kDivisionSize = 160;

// Montgomery's product for a few limbs, which stay in registers.
template <size_t size>
void multiply_short(Limb* out, const Limb* x, const Limb* y, const Limb* modulus, Limb factor) {
  Limb sum[size + 1] = {};
#pragma GCC unroll 4
  for (size_t i = 0; i < size; i++) {
    Limb multiple = 0, carry = 0, other_carry = 0;
    auto step = [](Limb a, Limb b, Limb& limb, Limb& carry) {
      uint128 product = uint128{a} * b;
      Limb high = high_half(product) + __builtin_add_overflow(Limb(product), limb, &limb);
      carry = high + __builtin_add_overflow(limb, carry, &limb);
    };
#pragma GCC unroll 4
    for (size_t j = 0; j < size; j++) {
      Limb limb = sum[j];
      step(x[j], y[i], limb, carry);
      if (j == 0) multiple = limb * factor;
      step(modulus[j], multiple, limb, other_carry);
      if (j > 0) sum[j - 1] = limb;
    }
    Limb overflow = __builtin_add_overflow(carry, sum[size], &carry);
    sum[size] = overflow + __builtin_add_overflow(carry, other_carry, &sum[size - 1]);
  }
#pragma GCC unroll 4
  for (size_t j = 0; j < size; j++) out[j] = sum[j];
  if (sum[size]) subtract(out, out, size, modulus, size);
}

// Residues modulo a number. Those of an odd one are kept multiplied by 2**(64 * size).
class Ring {
 public:
  Ring(Workspace& space, const Limb* modulus, size_t size, size_t uses)
      : space_(space),
        modulus_(modulus),
        size_(size),
        power_of_two_(!trimmed(modulus, size - 1) && __builtin_popcountll(modulus[size - 1]) == 1),
        divisor_(space, modulus, size, size, uses),
        product_(space, 2 * size),
        quotient_(space, size + 1) {
    if (modulus[0] % 2 == 0 || size >= kDivisionSize) return;
    // Each step of Newton's doubles the bits that are right.
    Limb inverse = modulus[0];
    for (int bits = 3; bits < 64; bits *= 2) inverse *= 2 - inverse * modulus[0];
    factor_ = -inverse;
  }

  void enter(Limb* out, const Limb* x) {
    if (!factor_) return copy(out, x, size_);
    clear(product_, size_);
    copy(product_ + size_, x, size_);
    divisor_.divide(quotient_, out, product_, 2 * size_);
  }

  void leave(Limb* x) {
    if (!factor_) return;
    copy(product_, x, size_);
    clear(product_ + size_, size_);
    reduce_from_below(x, product_, modulus_, size_, factor_);
    if (compare(x, modulus_, size_) >= 0) subtract(x, x, size_, modulus_, size_);
  }

  void multiply(Limb* out, const Limb* x, const Limb* y) {
    if (factor_ && size_ == 2) return multiply_short<2>(out, x, y, modulus_, factor_);
    if (factor_ && size_ == 3) return multiply_short<3>(out, x, y, modulus_, factor_);
    if (factor_ && size_ == 4) return multiply_short<4>(out, x, y, modulus_, factor_);
    natural::multiply(space_, product_, x, size_, y, size_);
    if (factor_) return reduce_from_below(out, product_, modulus_, size_, factor_);
    if (!power_of_two_) return divisor_.divide(quotient_, out, product_, 2 * size_);
    copy(out, product_, size_);
    out[size_ - 1] &= modulus_[size_ - 1] - 1;
  }

 private:
  Workspace& space_;
  const Limb* modulus_;
  size_t size_;
  bool power_of_two_;
  Limb factor_ = 0;
  Divisor divisor_;
  Buffer product_, quotient_;
};

// Widening the window doubles the table, and saves about bits / (width + 1) / (width + 2) products.
size_t window_width(size_t bits) {
  size_t width = 1;
  while (width < 7 && (width + 1) * (width + 2) << (width - 1) < bits) width++;
  return width;
}

}  // namespace

void power_modulo(Workspace& space, Limb* out, const Limb* base, const Limb* exponent, size_t exponent_size,
                  const Limb* modulus, size_t size) {
  size_t left = bit_count(exponent, exponent_size), width = window_width(left);
  Ring ring(space, modulus, size, left);
  Buffer odd_powers(space, size << (width - 1));
  ring.enter(odd_powers, base);
  if (width > 1) ring.multiply(out, odd_powers, odd_powers);
  for (size_t i = 1; i < size_t{1} << (width - 1); i++)
    ring.multiply(odd_powers + i * size, odd_powers + (i - 1) * size, out);

  for (bool started = false; left; started = true) {
    for (; left && !(exponent[(left - 1) / 64] >> (left - 1) % 64 & 1); left--) ring.multiply(out, out, out);
    if (!left) break;
    size_t taken = std::min(width, left);
    Limb bits = window(exponent, exponent_size, left - taken) & ((1 << taken) - 1);
    for (; bits % 2 == 0; bits /= 2) taken--;
    left -= taken;
    const Limb* power = odd_powers + bits / 2 * size;
    if (started) {
      while (taken--) ring.multiply(out, out, out);
      ring.multiply(out, out, power);
    } else {
      copy(out, power, size);
    }
  }
  ring.leave(out);
}

}  // namespace natural
