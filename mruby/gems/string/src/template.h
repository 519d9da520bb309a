// The templates of Array#pack and String#unpack.
#ifndef RULES_MRUBY_STRING_TEMPLATE_H
#define RULES_MRUBY_STRING_TEMPLATE_H

#include "../core/text.h"

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

typedef struct {
  mrb_value text;
  mrb_int offset;
  const char *verb;  // "pack" or "unpack", for messages

  // The current directive.
  char letter;
  mrb_bool star, counted;
  mrb_int count;  // 1 if none is given
  int size;       // in bytes; 0 unless it is a number of fixed size
  mrb_bool is_float, is_signed, big_endian;
} pack_template;

mrb_bool mrb_template_next(mrb_state *mrb, pack_template *t);
mrb_noreturn void mrb_template_unknown(mrb_state *mrb, const pack_template *t);

// Both targets are little-endian.
static inline uint64_t template_order(const pack_template *t, uint64_t bits) {
  return t->big_endian ? __builtin_bswap64(bits) >> (64 - 8 * t->size) : bits;
}

#endif
