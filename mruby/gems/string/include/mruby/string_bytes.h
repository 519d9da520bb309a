// Hashing and comparing a String's bytes, inline for the sake of Hash lookups.
#ifndef MRUBY_STRING_BYTES_H
#define MRUBY_STRING_BYTES_H

#include <mruby.h>
#include <mruby/string.h>
#include <string.h>

MRB_BEGIN_DECL

// Tables hash with a secret, so that no one can craft keys that collide. Their order does not depend on it.
extern uint64_t mrb_hash_secret;

static inline uint64_t load64(const char *p) {
  uint64_t word;
  memcpy(&word, p, sizeof word);
  return word;
}

static inline uint32_t load32(const char *p) {
  uint32_t word;
  memcpy(&word, p, sizeof word);
  return word;
}

static inline uint64_t mrb_fold_product(uint64_t a, uint64_t b) {
  unsigned __int128 product = (unsigned __int128)a * b;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Sixteen bytes a multiplication. The constants are the first digits of pi and of the golden ratio.
static inline __attribute__((always_inline)) uint32_t mrb_hash_bytes(const char *p, mrb_int len,
                                                                     uint64_t seed) {
  const uint64_t first = 0x243f6a8885a308d3 + seed, second = 0x13198a2e03707344, spread = 0x9e3779b97f4a7c15;
  uint64_t state = seed ^ second, a = 0, b = 0;
  if (len > 16) {
    const char *last = p + len - 16;
    for (; p < last; p += 16) state += mrb_fold_product(load64(p) ^ first, load64(p + 8) ^ state);
    a = load64(last);
    b = load64(last + 8);
  } else if (len >= 8) {
    a = load64(p);
    b = load64(p + len - 8);
  } else if (len >= 4) {
    a = load32(p);
    b = load32(p + len - 4);
  } else if (len > 0) {
    a = (uint8_t)p[0] << 16 | (uint8_t)p[len / 2] << 8 | (uint8_t)p[len - 1];
  }
  return mrb_fold_product(mrb_fold_product(a ^ first, b ^ state) + len, spread);
}

static inline mrb_bool mrb_same_bytes_p(const char *a, const char *b, mrb_int len) {
  if (len > 16) return a == b || memcmp(a, b, len) == 0;
  if (len >= 8) return load64(a) == load64(b) && load64(a + len - 8) == load64(b + len - 8);
  if (len >= 4) return load32(a) == load32(b) && load32(a + len - 4) == load32(b + len - 4);
  return len == 0 || (a[0] == b[0] && a[len / 2] == b[len / 2] && a[len - 1] == b[len - 1]);
}

// mrb_str_equal
static inline __attribute__((always_inline)) mrb_bool mrb_str_same_p(mrb_value a, mrb_value b) {
  return mrb_string_p(b) && RSTRING_LEN(a) == RSTRING_LEN(b) &&
         mrb_same_bytes_p(RSTRING_PTR(a), RSTRING_PTR(b), RSTRING_LEN(a)) &&
         (mrb_str_encoding(a) == mrb_str_encoding(b) || mrb_str_coderange(a) == MRB_CR_ASCII);
}

MRB_END_DECL

#endif
