// Multiplies by a number-theoretic transform, in time n log n.
//
// The factors are cut into coefficients of 10 or 11 bytes, and convolved modulo four primes just under 2**49,
// one in each lane of a vector of doubles. Fused multiply-add makes each modular product exact, so there is
// no rounding error to bound: the comments only bound sizes, as multiples of the prime p.
#include <algorithm>

#include "natural.h"

#ifdef __x86_64__
#define VECTOR_CODE __attribute__((target("avx2,fma")))
#else
#define VECTOR_CODE
#endif
#define VECTOR_INLINE VECTOR_CODE inline __attribute__((always_inline))

namespace natural {
namespace {

constexpr int kLanes = 4;
constexpr int kMaxDepth = 30;  // 2**30 divides p - 1
constexpr Limb kPrimes[kLanes] = {0x1ffffc0000001, 0x1fffe00000001, 0x1fffc00000001, 0x1fff180000001};

struct alignas(32) Row {
  double lanes[kLanes];
};

struct Constants {
  Row prime, reciprocal, half;
  Row roots[kMaxDepth + 1];  // of order 2**index
  Row cofactor_inverse;
  // The product of the other primes, and last minus the product of all, in three limbs: modulo 2**192.
  Limb cofactors[3][kLanes + 1];
};

constexpr Limb power(Limb base, Limb exponent, Limb prime) {
  Limb result = 1;
  for (; exponent; exponent /= 2, base = uint128{base} * base % prime) {
    if (exponent % 2) result = uint128{result} * base % prime;
  }
  return result;
}

constexpr void scale_column(Limb (&limbs)[3][kLanes + 1], int column, Limb factor) {
  uint128 carry = 0;
  for (auto& row : limbs) row[column] = carry = (carry >> 64) + uint128{row[column]} * factor;
}

constexpr Constants make_constants() {
  Constants c = {};
  for (auto& row : c.cofactors) row[kLanes] = ~Limb{0};
  for (int lane = 0; lane < kLanes; lane++) {
    Limb p = kPrimes[lane], nonsquare = 2, cofactor = 1;
    auto centred = [p](Limb x) { return x > p / 2 ? -double(p - x) : double(x); };
    c.prime.lanes[lane] = p;
    c.reciprocal.lanes[lane] = 1.0 / p;
    c.half.lanes[lane] = centred(p / 2 + 1);
    while (power(nonsquare, p / 2, p) == 1) nonsquare++;
    for (int depth = 0; depth <= kMaxDepth; depth++)
      c.roots[depth].lanes[lane] = centred(power(nonsquare, (p - 1) >> depth, p));
    scale_column(c.cofactors, kLanes, p);
    c.cofactors[0][lane] = 1;
    for (Limb other : kPrimes) {
      if (other == p) continue;
      scale_column(c.cofactors, lane, other);
      cofactor = uint128{cofactor} * other % p;
    }
    c.cofactor_inverse.lanes[lane] = centred(power(cofactor, p - 2, p));
  }
  return c;
}

constexpr Constants kConstants = make_constants();

using Lanes = double __attribute__((vector_size(32)));

VECTOR_INLINE Lanes load(const Row& row) { return *reinterpret_cast<const Lanes*>(&row); }
VECTOR_INLINE Lanes spread(double x) { return Lanes{x, x, x, x}; }

// x * y + z, rounded once.
VECTOR_INLINE Lanes fused(Lanes x, Lanes y, Lanes z) {
#ifdef __x86_64__
  return __builtin_ia32_vfmaddpd256(x, y, z);
#else
  using Half = double __attribute__((vector_size(16)));
  Half low = {z[0], z[1]}, high = {z[2], z[3]};
  asm("fmla %0.2d, %1.2d, %2.2d" : "+w"(low) : "w"(Half{x[0], x[1]}), "w"(Half{y[0], y[1]}));
  asm("fmla %0.2d, %1.2d, %2.2d" : "+w"(high) : "w"(Half{x[2], x[3]}), "w"(Half{y[2], y[3]}));
  return Lanes{low[0], low[1], high[0], high[1]};
#endif
}

// The same residue, within about p / 2 of zero. |x| < 2**51 * p.
VECTOR_INLINE Lanes reduce(Lanes x) {
  Lanes rounder = spread(0x1.8p52);
  Lanes quotient = fused(x, load(kConstants.reciprocal), rounder) - rounder;
  return fused(-quotient, load(kConstants.prime), x);
}

// With |x| <= a * p for some a < 8, and y reduced, the result is at most (1/2 + a/16) * p.
VECTOR_INLINE Lanes times(Lanes x, Lanes y) {
  Lanes product = x * y;
  return reduce(product) + fused(x, y, -product);
}

// A block of `size` points at `node` is a polynomial modulo x**size - w**2, where w is the node's twiddle.
// Its halves become the remainders by x**(size/2) - w and x**(size/2) + w, at nodes 2 * node and 2 * node
// + 1. Going forward, values stay below 3p. Going back, they stay below 1.5p and gain a factor of `size`.
class Transform {
 public:
  // `room` holds size / 2 + 1 twiddles.
  VECTOR_CODE Transform(Lanes* room, size_t size) : twiddles_(room + 1) {
    twiddles_[-1] = spread(-1);
    twiddles_[0] = spread(1);
    for (size_t known = 1, depth = 2; known < size / 2; known *= 2, depth++) {
      Lanes root = load(kConstants.roots[depth]);
      for (size_t i = 0; i < known; i++) twiddles_[known + i] = reduce(times(twiddles_[i], root));
    }
  }

  // Works out only the first `wanted` points. Coefficients from `filled` on are zero, and need not be set.
  VECTOR_CODE void forward(Lanes* x, size_t size, size_t node, size_t filled, size_t wanted) const {
    if (filled == size && wanted == size) return forward_whole(x, size, node);
    size_t half = size / 2, pairs = filled > half ? filled - half : 0, kept = filled - pairs;
    Lanes w = twiddles_[node];
    if (wanted <= half) {
      for (size_t i = 0; i < pairs; i++) x[i] = reduce(x[i]) + times(x[half + i], w);
      return forward(x, half, 2 * node, kept, wanted);
    }
    for (size_t i = 0; i < pairs; i++) forward_pair(x[i], x[half + i], w);
    for (size_t i = pairs; i < kept; i++) x[half + i] = x[i];
    forward(x, half, 2 * node, kept, half);
    forward(x + half, half, 2 * node + 1, kept, wanted - half);
  }

  // Finds the first `known` coefficients from as many points, which the other coefficients follow, already
  // scaled (van der Hoeven). Those are left as they were, modulo p.
  VECTOR_CODE void inverse(Lanes* x, size_t size, size_t node, size_t known) const {
    if (known == size) return inverse_whole(x, size, node);
    if (known == 0) return;
    size_t half = size / 2;
    Lanes w = twiddles_[node], *upper = x + half;
    if (known < half) {
      for (size_t i = known; i < half; i++) x[i] = times(x[i] + times(upper[i], w), load(kConstants.half));
      inverse(x, half, 2 * node, known);
      for (size_t i = 0; i < half; i++) x[i] = reduce(x[i] + x[i] - times(upper[i], w));
      return;
    }
    inverse_whole(x, half, 2 * node);
    for (size_t i = known - half; i < half; i++) upper[i] = reduce(x[i] - times(upper[i], w));
    inverse(upper, half, 2 * node + 1, known - half);
    w = negated_inverse(node);
    for (size_t i = 0; i < half; i++) inverse_pair(x[i], upper[i], w);
  }

 private:
  // A block of this size stays in the nearest cache, so it is worked a level at a time.
  static constexpr size_t kCachedSize = 256;

  // -1 / w is the twiddle at the mirror image of the node in its level.
  VECTOR_INLINE Lanes negated_inverse(size_t node) const {
    return node ? twiddles_[node ^ (~size_t{0} >> 1 >> __builtin_clzll(node))] : twiddles_[-1];
  }

  VECTOR_INLINE static void forward_pair(Lanes& x, Lanes& y, Lanes w) {
    Lanes left = reduce(x), right = times(y, w);
    x = left + right;
    y = left - right;
  }

  VECTOR_INLINE static void inverse_pair(Lanes& x, Lanes& y, Lanes w) {
    Lanes sum = reduce(x + y);
    y = times(y - x, w);
    x = sum;
  }

  // Two levels, for `count` blocks in a row.
  VECTOR_CODE void forward_fours(Lanes* x, size_t size, size_t node, size_t count) const {
    size_t quarter = size / 4;
    for (; count--; node++, x += 3 * quarter) {
      Lanes w = twiddles_[node], left = twiddles_[2 * node], right = twiddles_[2 * node + 1];
      for (Lanes* end = x + quarter; x != end; x++) {
        Lanes a = reduce(x[0]), b = x[quarter], c = times(x[2 * quarter], w), d = times(x[3 * quarter], w);
        Lanes sum = times(b + d, left), difference = times(b - d, right);
        x[0] = a + c + sum;
        x[quarter] = a + c - sum;
        x[2 * quarter] = a - c + difference;
        x[3 * quarter] = a - c - difference;
      }
    }
  }

  VECTOR_CODE void inverse_fours(Lanes* x, size_t size, size_t node, size_t count) const {
    size_t quarter = size / 4;
    for (; count--; node++, x += 3 * quarter) {
      Lanes w = negated_inverse(node), left = negated_inverse(2 * node),
            right = negated_inverse(2 * node + 1);
      for (Lanes* end = x + quarter; x != end; x++) {
        Lanes a = x[0] + x[quarter], b = times(x[quarter] - x[0], left);
        Lanes c = x[2 * quarter] + x[3 * quarter], d = times(x[3 * quarter] - x[2 * quarter], right);
        x[0] = reduce(a + c);
        x[quarter] = b + d;
        x[2 * quarter] = times(c - a, w);
        x[3 * quarter] = times(d - b, w);
      }
    }
  }

  VECTOR_CODE void forward_whole(Lanes* x, size_t size, size_t node) const {
    if (size > kCachedSize) {
      forward_fours(x, size, node, 1);
      for (size_t i = 0; i < 4; i++) forward_whole(x + i * (size / 4), size / 4, 4 * node + i);
      return;
    }
    size_t count = 1;
    for (; size >= 4; size /= 4, count *= 4) forward_fours(x, size, node * count, count);
    if (size == 1) return;
    for (size_t i = 0; i < count; i++) forward_pair(x[2 * i], x[2 * i + 1], twiddles_[node * count + i]);
  }

  VECTOR_CODE void inverse_whole(Lanes* x, size_t size, size_t node) const {
    if (size > kCachedSize) {
      for (size_t i = 0; i < 4; i++) inverse_whole(x + i * (size / 4), size / 4, 4 * node + i);
      return inverse_fours(x, size, node, 1);
    }
    size_t done = 1 + __builtin_ctzll(size) % 2, count = size / done;
    if (done == 2) {
      for (size_t i = 0; i < count; i++)
        inverse_pair(x[2 * i], x[2 * i + 1], negated_inverse(node * count + i));
    }
    while (done *= 4, count /= 4) inverse_fours(x, done, node * count, count);
  }

  Lanes* twiddles_;
};

size_t coefficient_count(size_t size, size_t width) { return (size * sizeof(Limb) + width - 1) / width; }

// Cuts a number into coefficients of `width` bytes.
VECTOR_CODE void cut(Lanes* out, const Limb* x, size_t size, size_t width) {
  const char* bytes = reinterpret_cast<const char*>(x);
  Limb high_mask = ~Limb{0} >> (64 - 8 * (width - 5));
  for (size_t at = 0, end = size * sizeof(Limb); at < end; at += width) {
    Limb low, high;
    if (at + 13 <= end) {
      memcpy(&low, bytes + at, sizeof low);
      memcpy(&high, bytes + at + 5, sizeof high);
    } else {
      low = window(x, size, 8 * at);
      high = window(x, size, 8 * at + 40);
    }
    *out++ = reduce(spread(int64_t(high & high_mask) * 0x1p40)) + spread(int64_t(low << 24 >> 24));
  }
}

// Adds up the coefficients of a product, whose residues are divided by their cofactors. By the Chinese
// remainder theorem, each is the sum of residue * cofactor, less a multiple of the product of the primes.
VECTOR_CODE __attribute__((noinline)) void paste(Limb* out, size_t size, Lanes* x, size_t count,
                                                 size_t width) {
  using Integers = Limb __attribute__((vector_size(sizeof(Lanes))));
  Lanes unit = spread(0x1p52);
  for (size_t i = 0; i < count; i++)
    x[i] = Lanes(Integers(reduce(x[i]) + (load(kConstants.prime) + unit)) - Integers(unit));
  char* bytes = reinterpret_cast<char*>(out);
  const Limb* residues = reinterpret_cast<Limb*>(x);
  Limb low = 0, middle = 0, high = 0;
  for (size_t at = 0, end = size * sizeof(Limb); at < end; at += width, residues += kLanes) {
    if (count) {
      count--;
      // The residues as shares of their primes, all near 2**49, add up to that multiple and less than 1/8.
      Limb multiple = (residues[0] + residues[1] + residues[2] + residues[3] + (Limb{1} << 48)) >> 49;
      auto column = [&](const Limb* cofactors) {
        return uint128{residues[0]} * cofactors[0] + uint128{residues[1]} * cofactors[1] +
               uint128{residues[2]} * cofactors[2] + uint128{residues[3]} * cofactors[3] +
               uint128{multiple} * cofactors[4];
      };
      uint128 first = column(kConstants.cofactors[0]);
      middle += high_half(first) + __builtin_add_overflow(Limb(first), low, &low);
      uint128 second = column(kConstants.cofactors[1]);
      high = Limb(column(kConstants.cofactors[2])) + high_half(second);
      high += __builtin_add_overflow(Limb(second), middle, &middle);
    }
    if (at + 16 <= end) {
      memcpy(bytes + at, &low, 8);
      memcpy(bytes + at + 8, &middle, 8);
    } else {
      for (size_t i = 0; i < end - at; i++) bytes[at + i] = (i < 8 ? low : middle) >> i % 8 * 8;
    }
    low = middle >> (8 * width - 64) | high << (128 - 8 * width);
    middle = high >> (8 * width - 64);
    high = 0;
  }
}

}  // namespace

bool can_transform() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return true;
#endif
}

VECTOR_CODE void transform_multiply(Workspace& space, Limb* out, const Limb* x, size_t x_size, const Limb* y,
                                    size_t y_size) {
  // A coefficient of the product must fit 192 bits.
  size_t width = coefficient_count(y_size, 11) <= 1 << 16 ? 11 : 10;
  size_t x_count = coefficient_count(x_size, width), y_count = coefficient_count(y_size, width);
  size_t count = x_count + y_count - 1, depth = bit_count(Limb{count - 1}), size = size_t{1} << depth;
  size_t points = (count + 15) / 16 * 16;
  bool squaring = x == y && x_size == y_size;
  Buffer room(space, ((squaring ? 1 : 2) * size + size / 2 + 2) * kLanes);
  Lanes* left = reinterpret_cast<Lanes*>((reinterpret_cast<uintptr_t>(&room[0]) + 31) & ~uintptr_t{31});
  Lanes* right = squaring ? left : left + size;
  Transform transform(right + size, size);

  cut(left, x, x_size, width);
  transform.forward(left, size, 0, x_count, points);
  if (!squaring) {
    cut(right, y, y_size, width);
    transform.forward(right, size, 0, y_count, points);
  }
  Lanes scale = load(kConstants.cofactor_inverse);
  for (size_t i = 0; i < depth; i++) scale = reduce(times(scale, load(kConstants.half)));
  for (size_t i = 0; i < points; i++) left[i] = times(left[i], times(right[i], scale));
  memset(left + points, 0, (size - points) * sizeof(Lanes));
  transform.inverse(left, size, 0, points);
  paste(out, x_size + y_size, left, count, width);
}

}  // namespace natural
