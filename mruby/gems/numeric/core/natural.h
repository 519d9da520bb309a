// Arithmetic on natural numbers, held as arrays of 64-bit limbs with the lowest first. Nothing here is
// public.
//
// Unless a comment says otherwise, an operand may have leading zeros, and a result may be the same array as
// an operand but must not overlap it in another way.
#ifndef RULES_MRUBY_NUMERIC_NATURAL_H_
#define RULES_MRUBY_NUMERIC_NATURAL_H_

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct mrb_state;

namespace natural {

using Limb = uint64_t;
using uint128 = unsigned __int128;

// Where the Buffers of one operation come from: first the native stack, and then the state's allocator.
class Workspace {
 public:
  explicit Workspace(mrb_state* mrb) : mrb_(mrb) {}
  Workspace(const Workspace&) = delete;

 private:
  friend class Buffer;
  static constexpr size_t kLocalSize = 512;

  // Frees every block before it raises NoMemoryError, since unwinding may skip destructors.
  Limb* push_block(size_t size);
  void pop_block();

  mrb_state* mrb_;
  void** newest_block_ = nullptr;  // starts with the address of the one before
  size_t used_ = 0;
  Limb local_[kLocalSize];
};

// Temporary limbs, of no set value. Nothing but making a Buffer may raise while there is one.
class Buffer {
 public:
  Buffer(Workspace& space, size_t size)
      : space_(space),
        mark_(space.used_),
        local_(size <= Workspace::kLocalSize - mark_),
        limbs_(local_ ? space.local_ + mark_ : space.push_block(size)) {
    if (local_) space.used_ += size;
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() {
    space_.used_ = mark_;
    if (!local_) space_.pop_block();
  }
  operator Limb*() const { return limbs_; }

 private:
  Workspace& space_;
  size_t mark_;
  bool local_;
  Limb* limbs_;
};

inline uint128 join(Limb high, Limb low) { return uint128{high} << 64 | low; }
inline Limb high_half(uint128 x) { return x >> 64; }
inline int bit_count(Limb x) { return x ? 64 - __builtin_clzll(x) : 0; }
inline int bit_count(uint128 x) { return high_half(x) ? 64 + bit_count(high_half(x)) : bit_count(Limb(x)); }
inline void copy(Limb* to, const Limb* from, size_t size) { memmove(to, from, size * sizeof(Limb)); }
inline void clear(Limb* x, size_t size) { memset(x, 0, size * sizeof(Limb)); }

// The size without leading zeros.
inline size_t trimmed(const Limb* x, size_t size) {
  while (size && !x[size - 1]) size--;
  return size;
}

inline size_t bit_count(const Limb* x, size_t size) {
  size = trimmed(x, size);
  return size ? 64 * (size - 1) + bit_count(x[size - 1]) : 0;
}

// The 128 bits from bit `from` up.
inline uint128 window(const Limb* x, size_t size, size_t from) {
  auto at = [&](size_t i) { return from / 64 + i < size ? x[from / 64 + i] : 0; };
  return join(at(1), at(0)) >> from % 64 | uint128{at(2)} << 1 << (127 - from % 64);
}

inline bool has_bits_below(const Limb* x, size_t bit) {
  return x[bit / 64] << 1 << (63 - bit % 64) || trimmed(x, bit / 64);
}

using TwoLimbs = Limb __attribute__((vector_size(16), aligned(8)));
inline TwoLimbs& pair_at(Limb* x) { return *reinterpret_cast<TwoLimbs*>(x); }
inline TwoLimbs pair_at(const Limb* x) { return *reinterpret_cast<const TwoLimbs*>(x); }

inline int compare(const Limb* x, const Limb* y, size_t size) {
  while (size--) {
    if (x[size] != y[size]) return x[size] < y[size] ? -1 : 1;
  }
  return 0;
}

// natural_loops.cc. Each returns what is carried or borrowed out of the top, and x is no shorter than y.
Limb add(Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size);
Limb subtract(Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size);
Limb multiply_row(Limb* out, const Limb* x, size_t size, Limb factor);
Limb add_row(Limb* to, const Limb* x, size_t size, Limb factor);
Limb subtract_row(Limb* from, const Limb* x, size_t size, Limb factor);
Limb shift_left(Limb* out, const Limb* x, size_t size, int bits);  // by 0 to 63
void shift_right(Limb* out, const Limb* x, size_t size, int bits);

inline Limb increase(Limb* x, size_t size, Limb amount) {
  for (size_t i = 0; amount && i < size; i++) amount = __builtin_add_overflow(x[i], amount, &x[i]);
  return amount;
}

inline Limb decrease(Limb* x, size_t size, Limb amount) {
  for (size_t i = 0; amount && i < size; i++) amount = __builtin_sub_overflow(x[i], amount, &x[i]);
  return amount;
}

// A product has as many limbs as both factors, neither of which is empty, and overlaps neither.
void long_multiply(Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size);
void long_square(Limb* out, const Limb* x, size_t size);

// Divides the 2 * size limbs of x by 2**(64 * size) modulo an odd number, and spoils them (Montgomery).
// `factor` times the modulus is -1 modulo 2**64. The result fits `size` limbs, but may exceed the modulus.
void reduce_from_below(Limb* out, Limb* x, const Limb* modulus, size_t size, Limb factor);

// natural_transform.cc
bool can_transform();
void transform_multiply(Workspace&, Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size);

// natural_multiply.cc
void multiply(Workspace&, Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size);

// natural_divide.cc
class LimbDivisor {
 public:
  explicit LimbDivisor(Limb divisor);
  // Returns the remainder.
  Limb divide(Limb* quotient, const Limb* x, size_t size) const;

 private:
  int shift_;
  Limb scaled_, reciprocal_;
};

// The divisor is less than 2**63.
Limb remainder(const Limb* x, size_t size, Limb divisor);

// A divisor of two limbs or more, with no leading zero.
class Divisor {
 public:
  // It will be used so many times, for quotients of about that size.
  Divisor(Workspace&, const Limb* limbs, size_t size, size_t quotient_size, size_t uses);

  // x is no shorter than the divisor. The quotient has x_size - size + 1 limbs. Both results may overlap x.
  void divide(Limb* quotient, Limb* remainder, const Limb* x, size_t x_size) const;

 private:
  void divide_block(Limb* quotient, Limb* x, size_t count, size_t size) const;
  void divide_by_limbs(Limb* quotient, Limb* x, size_t count, size_t size) const;
  void divide_by_leading_part(Limb* quotient, Limb* x, size_t count, size_t size) const;
  void divide_by_inverse(Limb* quotient, Limb* x, size_t count) const;
  const Limb* leading(size_t size) const { return scaled_ + (size_ - size); }

  Workspace& space_;
  size_t size_, inverse_size_;
  int shift_;
  Limb reciprocal_;  // of the two leading limbs
  Buffer scaled_, inverse_;
};

// Divides once, by any y with no leading zero. The sizes are as for Divisor.
void divide(Workspace&, Limb* quotient, Limb* remainder, const Limb* x, size_t x_size, const Limb* y,
            size_t y_size);

// natural_radix.cc: both work in place, between a number of `count` limbs and its `count` digits in a base.
void to_digits(Workspace&, Limb* x, size_t count, Limb base);
void from_digits(Workspace&, Limb* x, size_t count, Limb base);

// natural_power.cc. The base and `out` have the size of the modulus, which has no leading zero and is greater
// than the base. They may be the same array. The exponent is not zero.
void power_modulo(Workspace&, Limb* out, const Limb* base, const Limb* exponent, size_t exponent_size,
                  const Limb* modulus, size_t size);

// natural_gcd.cc
Limb gcd(Limb x, Limb y);
// x and y are not zero, and are spoilt. The result is in x.
void gcd(Workspace&, Limb* x, Limb* y, size_t size);

}  // namespace natural

#endif  // RULES_MRUBY_NUMERIC_NATURAL_H_
