// Hashing, comparing and copying a String's bytes, inline since most Strings are short.
#ifndef MRUBY_STRING_BYTES_H
#define MRUBY_STRING_BYTES_H

#include <mruby.h>
#include <mruby/heap.h>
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
    a = (uint8_t)p[0] << 16 | (uint8_t)p[len >> 1] << 8 | (uint8_t)p[len - 1];
  }
  return mrb_fold_product(mrb_fold_product(a ^ first, b ^ state) + len, spread);
}

static inline mrb_bool mrb_same_bytes_p(const char *a, const char *b, mrb_int len) {
  if (len > 16) return a == b || memcmp(a, b, len) == 0;
  if (len >= 8) return load64(a) == load64(b) && load64(a + len - 8) == load64(b + len - 8);
  if (len >= 4) return load32(a) == load32(b) && load32(a + len - 4) == load32(b + len - 4);
  return len == 0 || (a[0] == b[0] && a[len >> 1] == b[len >> 1] && a[len - 1] == b[len - 1]);
}

// mrb_str_equal
static inline __attribute__((always_inline)) mrb_bool mrb_str_same_p(mrb_value a, mrb_value b) {
  return mrb_string_p(b) && RSTRING_LEN(a) == RSTRING_LEN(b) &&
         mrb_same_bytes_p(RSTRING_PTR(a), RSTRING_PTR(b), RSTRING_LEN(a)) &&
         (mrb_str_encoding(a) == mrb_str_encoding(b) || mrb_str_coderange(a) == MRB_CR_ASCII);
}

#define MRB_SHORT_TEXT 32

// Copies at most MRB_SHORT_TEXT bytes, and says whether all of them are ASCII.
static inline __attribute__((always_inline)) mrb_bool mrb_copy_short(char *to, const char *from, size_t len) {
  if (len < 4) {
    if (len == 0) return TRUE;
    char first = from[0], middle = from[len / 2], last = from[len - 1];
    to[0] = first, to[len / 2] = middle, to[len - 1] = last;
    return !((first | middle | last) & 0x80);
  }
  if (len < 8) {
    uint32_t first = load32(from), last = load32(from + len - 4);
    memcpy(to, &first, 4), memcpy(to + len - 4, &last, 4);
    return !((first | last) & 0x80808080);
  }
  uint64_t first = load64(from), last = load64(from + len - 8), seen = first | last;
  memcpy(to, &first, 8), memcpy(to + len - 8, &last, 8);
  if (len > 16) {
    first = load64(from + 8), last = load64(from + len - 16), seen |= first | last;
    memcpy(to + 8, &first, 8), memcpy(to + len - 16, &last, 8);
  }
  return !(seen & UINT64_C(0x8080808080808080));
}

// A String of `len` unset bytes, inside a slot that has `size` bytes or a few more. It is not in the arena.
static inline __attribute__((always_inline)) struct RString *mrb_str_in_slot(mrb_state *mrb, size_t size,
                                                                             mrb_int len, uint32_t flags) {
  struct RString *s =
      (struct RString *)mrb_heap_alloc(mrb, size, MRB_TT_STRING, mrb->string_class, MRB_STR_EMBED | flags,
                                       mrb_slot_round(size) - offsetof(struct RString, as));
  s->len = len;
  s->ptr = RSTR_EMBED_PTR(s);
  RSTR_EMBED_PTR(s)[len] = '\0';
  return s;
}

// Appends short ASCII text, which suits any encoding, if the String may be written and has the room.
static inline __attribute__((always_inline)) mrb_bool mrb_str_try_append(struct RString *s, const char *p,
                                                                         size_t len) {
  size_t total = s->len + len;
  if (len > MRB_SHORT_TEXT || total >= s->aux) return FALSE;
  char *tail = s->ptr + s->len;
  if (!mrb_copy_short(tail, p, len)) return *tail = '\0', FALSE;
  tail[len] = '\0';
  s->len = total;
  s->flags &= ~MRB_STR_CURSOR_VALID;
  return TRUE;
}

// The number that a String of a few digits and nothing else stands for, else -1.
static inline mrb_int mrb_str_plain_number(mrb_value str) {
  if (RSTRING_LEN(str) > 18) return -1;
  mrb_int n = 0;
  for (const char *p = RSTRING_PTR(str), *end = RSTRING_END(str); p < end; p++) {
    if (!ISDIGIT(*p)) return -1;
    n = n * 10 + (*p - '0');
  }
  return n;
}

// A Symbol's or an Integer's to_s.
MRB_API mrb_value mrb_symbol_text(mrb_state *mrb, mrb_sym symbol);
MRB_API mrb_value mrb_decimal_text(mrb_state *mrb, mrb_int n);

MRB_END_DECL

#endif
