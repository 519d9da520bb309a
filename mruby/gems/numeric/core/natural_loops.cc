// The inner loops. Those with a chain of carries are assembly, since gcc cannot keep a carry in the flags.
#include "natural.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

namespace natural {
namespace {

// What becomes of a number times a limb.
enum Row { kStore, kAdd, kSubtract };

template <Row row>
__attribute__((noinline)) Limb portable_row(Limb* out, const Limb* x, size_t size, Limb factor) {
  Limb carry = 0;
#pragma GCC unroll 2
  for (size_t i = 0; i < size; i++) {
    uint128 product = uint128{x[i]} * factor;
    Limb low = product, high = high_half(product);
    high += __builtin_add_overflow(low, carry, &low);
    if (row == kAdd) high += __builtin_add_overflow(out[i], low, &low);
    if (row == kSubtract) high += __builtin_sub_overflow(out[i], low, &low);
    out[i] = low;
    carry = high;
  }
  return carry;
}

// Each loop takes size % 4 limbs one at a time, and then four at a time.
// clang-format off
#ifdef __x86_64__

#define CHAIN_STEP(op, at) "mov " at "(%[x]), %[a]; " op " " at "(%[y]), %[a]; mov %[a], " at "(%[out]);"
#define CHAIN_NEXT(bytes) "lea " bytes "(%[x]), %[x]; lea " bytes "(%[y]), %[y]; lea " bytes "(%[out]), %[out];"
#define CHAIN(op)                                                                                  \
  "test %[ones], %[ones]; jz 2f;"                                                                  \
  "1:" CHAIN_STEP(op, "0") CHAIN_NEXT("8") "dec %[ones]; jnz 1b;"                                  \
  "2: inc %[fours]; dec %[fours]; jz 4f; .p2align 4;"                                              \
  "3:" CHAIN_STEP(op, "0") CHAIN_STEP(op, "8") CHAIN_STEP(op, "16") CHAIN_STEP(op, "24")           \
  CHAIN_NEXT("32") "dec %[fours]; jnz 3b;"                                                         \
  "4: setc %b[ones]"
#define ADD_CHAIN CHAIN("adc")
#define SUBTRACT_CHAIN CHAIN("sbb")

// `one` finishes the product h0:l0, and `four` the products h0:l0 to h3:l3.
#define ROW(one, four)                                                                             \
  asm volatile(                                                                                    \
      "test $3, %b[size]; jz 2f;"                                                                  \
      "1: mulx (%[x]), %[l0], %[h0];" one "mov %[h0], %[carry];"                                   \
      "add $8, %[x]; add $8, %[out]; dec %[size]; test $3, %b[size]; jnz 1b;"                      \
      "2: test %[size], %[size]; jz 4f;"                                                           \
      "3: mulx (%[x]), %[l0], %[h0]; mulx 8(%[x]), %[l1], %[h1];"                                  \
      "mulx 16(%[x]), %[l2], %[h2]; mulx 24(%[x]), %[l3], %[h3];" four "mov %[h3], %[carry];"      \
      "add $32, %[x]; add $32, %[out]; sub $4, %[size]; jnz 3b;"                                   \
      "4:"                                                                                         \
      : [out] "+&r"(out), [x] "+&r"(x), [size] "+&r"(size), [carry] "+&r"(carry),                  \
        [l0] "=&r"(l0), [l1] "=&r"(l1), [l2] "=&r"(l2), [l3] "=&r"(l3),                            \
        [h0] "=&r"(h0), [h1] "=&r"(h1), [h2] "=&r"(h2), [h3] "=&r"(h3)                             \
      : "d"(factor) : "cc", "memory")
#define CARRY_1 "add %[carry], %[l0]; adc $0, %[h0];"
#define CARRY_4 "add %[carry], %[l0]; adc %[h0], %[l1]; adc %[h1], %[l2]; adc %[h2], %[l3]; adc $0, %[h3];"
#define STORE_1 "mov %[l0], (%[out]);"
#define STORE_4 STORE_1 "mov %[l1], 8(%[out]); mov %[l2], 16(%[out]); mov %[l3], 24(%[out]);"
#define ADD_1 "add (%[out]), %[l0]; adc $0, %[h0];"
#define ADD_4 \
  "add (%[out]), %[l0]; adc 8(%[out]), %[l1]; adc 16(%[out]), %[l2]; adc 24(%[out]), %[l3]; adc $0, %[h3];"
#define TAKE(op, low, at) "mov " at "(%[out]), %[carry];" op " " low ", %[carry]; mov %[carry], " at "(%[out]);"
#define SUBTRACT_1 TAKE("sub", "%[l0]", "0") "adc $0, %[h0];"
#define SUBTRACT_4 \
  TAKE("sub", "%[l0]", "0") TAKE("sbb", "%[l1]", "8") TAKE("sbb", "%[l2]", "16") TAKE("sbb", "%[l3]", "24") \
  "adc $0, %[h3];"

template <Row row>
ALWAYS_INLINE Limb run_row(Limb* out, const Limb* x, size_t size, Limb factor) {
  if (__builtin_expect(!__builtin_cpu_supports("bmi2"), 0)) return portable_row<row>(out, x, size, factor);
  Limb carry = 0, l0, l1, l2, l3, h0, h1, h2, h3;
  if (row == kStore) ROW(CARRY_1 STORE_1, CARRY_4 STORE_4);
  if (row == kAdd) ROW(ADD_1 CARRY_1 STORE_1, ADD_4 CARRY_4 STORE_4);
  if (row == kSubtract) ROW(CARRY_1 SUBTRACT_1, CARRY_4 SUBTRACT_4);
  return carry;
}

#else

#define CHAIN_PAIR(op)                                                                             \
  "ldp %[a], %[b], [%[x]], 16; ldp %[c], %[d], [%[y]], 16;"                                        \
  op " %[a], %[a], %[c];" op " %[b], %[b], %[d]; stp %[a], %[b], [%[out]], 16;"
#define CHAIN(start, op, overflow)                                                                 \
  start " xzr, xzr; cbz %[ones], 2f;"                                                              \
  "1: ldr %[a], [%[x]], 8; ldr %[c], [%[y]], 8;" op " %[a], %[a], %[c]; str %[a], [%[out]], 8;"    \
  "sub %[ones], %[ones], 1; cbnz %[ones], 1b;"                                                     \
  "2: cbz %[fours], 4f;"                                                                           \
  "3:" CHAIN_PAIR(op) CHAIN_PAIR(op) "sub %[fours], %[fours], 1; cbnz %[fours], 3b;"               \
  "4: cset %[ones], " overflow
#define ADD_CHAIN CHAIN("cmn", "adcs", "cs")
#define SUBTRACT_CHAIN CHAIN("cmp", "sbcs", "cc")

template <Row row>
ALWAYS_INLINE Limb run_row(Limb* out, const Limb* x, size_t size, Limb factor) {
  return portable_row<row>(out, x, size, factor);
}

#endif

// The carry is left in `ones`.
#define RUN_CHAIN(text)                                                                            \
  asm volatile(text : [out] "+r"(out), [x] "+r"(x), [y] "+r"(y), [ones] "+r"(ones), [fours] "+r"(fours), \
               [a] "=&r"(a), [b] "=&r"(b), [c] "=&r"(c), [d] "=&r"(d) : : "cc", "memory")
// clang-format on

template <bool subtracting>
ALWAYS_INLINE Limb run_chain(Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size) {
  Limb ones = y_size % 4, fours = y_size / 4, a, b, c, d;
  if (subtracting) RUN_CHAIN(SUBTRACT_CHAIN);
  if (!subtracting) RUN_CHAIN(ADD_CHAIN);
  size_t rest = x_size - y_size;
  if (rest && out != x) copy(out, x, rest);
  return subtracting ? decrease(out, rest, ones) : increase(out, rest, ones);
}

}  // namespace

Limb add(Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size) {
  return run_chain<false>(out, x, x_size, y, y_size);
}

Limb subtract(Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size) {
  return run_chain<true>(out, x, x_size, y, y_size);
}

Limb multiply_row(Limb* out, const Limb* x, size_t size, Limb factor) {
  return run_row<kStore>(out, x, size, factor);
}

Limb add_row(Limb* to, const Limb* x, size_t size, Limb factor) { return run_row<kAdd>(to, x, size, factor); }

Limb subtract_row(Limb* from, const Limb* x, size_t size, Limb factor) {
  return run_row<kSubtract>(from, x, size, factor);
}

Limb shift_left(Limb* out, const Limb* x, size_t size, int bits) {
  if (bits == 0) return copy(out, x, size), 0;
  Limb carry = x[size - 1] >> (64 - bits);
  for (; size > 2; size -= 2)
    pair_at(out + size - 2) = pair_at(x + size - 2) << bits | pair_at(x + size - 3) >> (64 - bits);
  if (size == 2) out[1] = x[1] << bits | x[0] >> (64 - bits);
  out[0] = x[0] << bits;
  return carry;
}

void shift_right(Limb* out, const Limb* x, size_t size, int bits) {
  if (bits == 0) return copy(out, x, size);
  size_t i = 0;
  for (; i + 2 < size; i += 2) pair_at(out + i) = pair_at(x + i) >> bits | pair_at(x + i + 1) << (64 - bits);
  if (i + 2 == size) out[i] = x[i] >> bits | x[i + 1] << (64 - bits);
  out[size - 1] = x[size - 1] >> bits;
}

void long_multiply(Limb* out, const Limb* x, size_t x_size, const Limb* y, size_t y_size) {
  out[x_size] = run_row<kStore>(out, x, x_size, y[0]);
  for (const Limb* end = y + y_size; out++, ++y != end;) out[x_size] = run_row<kAdd>(out, x, x_size, *y);
}

void long_square(Limb* out, const Limb* x, size_t size) {
  // The products of unlike limbs, once each.
  out[0] = out[2 * size - 1] = 0;
  out[size] = run_row<kStore>(out + 1, x + 1, size - 1, x[0]);
  for (size_t i = 1; i + 1 < size; i++)
    out[size + i] = run_row<kAdd>(out + 2 * i + 1, x + i + 1, size - i - 1, x[i]);
  // Twice those, and the squares.
  Limb carry = 0, top_bit = 0;
  for (size_t i = 0; i < size; i++, out += 2) {
    uint128 doubled = join(out[1] << 1 | out[0] >> 63, out[0] << 1 | top_bit);
    top_bit = out[1] >> 63;
    uint128 sum = uint128{x[i]} * x[i] + carry + doubled;
    carry = sum < doubled;
    out[0] = sum;
    out[1] = high_half(sum);
  }
}

void reduce_from_below(Limb* out, Limb* x, const Limb* modulus, size_t size, Limb factor) {
  // Each row clears a limb, which then keeps the row's carry.
  for (Limb *row = x, *end = x + size; row != end; row++)
    *row = run_row<kAdd>(row, modulus, size, *row * factor);
  if (add(out, x + size, size, x, size)) subtract(out, out, size, modulus, size);
}

}  // namespace natural
