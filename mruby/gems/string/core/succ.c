// The String after a String: succ and upto.
#include <utf8proc.h>

#include "text.h"

typedef enum { OTHER, LETTER, DIGIT } char_kind;

static char_kind kind_of(uint32_t code, mrb_bool unicode) {
  if (code < 0x80 || !unicode) return ISDIGIT(code) ? DIGIT : ISALPHA(code) ? LETTER : OTHER;
  utf8proc_category_t category = utf8proc_category(code);
  if (category == UTF8PROC_CATEGORY_ND) return DIGIT;
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO ? LETTER : OTHER;
}

// One character of the String being advanced. It keeps its width.
typedef struct {
  char *p;
  int width;
  uint32_t code, lowest, highest;
  mrb_bool valid;
} character;

static character character_before(mrb_value str, mrb_int end) {
  static const uint32_t starts[] = {0, 0x80, 0x800, 0x10000, 0x110000};
  mrb_int start = str_char_start(str, end - 1);
  character c = {.p = RSTRING_PTR(str) + start, .width = end - start};
  c.code = utf8_decode(c.p, c.width);
  c.lowest = starts[c.width - 1];
  c.highest = mrb_str_encoding(str) == MRB_ENC_BINARY ? 0xff : starts[c.width] - 1;
  c.valid = c.code <= c.highest;
  return c;
}

static void store(character *c, uint32_t code) {
  c->code = code;
  if (c->width == 1) {
    *c->p = code;
  } else {
    mrb_utf8_encode(c->p, code);
  }
}

typedef enum { ADVANCED, WRAPPED, SKIPPED } step;

// Steps within the run of letters or digits that holds the character, crossing gaps of one.
static step advance_alphanumeric(character *c, char_kind kind) {
  mrb_bool unicode = c->width > 1;
  for (uint32_t next = c->code + 1; next <= c->code + 2 && next <= c->highest; next++) {
    if (kind_of(next, unicode) != kind) continue;
    store(c, next);
    return ADVANCED;
  }
  uint32_t first = c->code;
  while (first > c->lowest && kind_of(first - 1, unicode) == kind) first--;
  if (first == c->code) return SKIPPED;
  store(c, first);
  return WRAPPED;
}

static mrb_value insert_carry(mrb_state *mrb, mrb_value str, mrb_int at, uint32_t code) {
  char bytes[4];
  mrb_str_splice_bytes(mrb, str, at, 0, mrb_str_new(mrb, bytes, mrb_utf8_encode(bytes, code)));
  return str;
}

mrb_value mrb_str_succ(mrb_state *mrb, mrb_value original) {
  mrb_value str = mrb_str_set_encoding(mrb_str_new(mrb, RSTRING_PTR(original), RSTRING_LEN(original)),
                                       mrb_str_encoding(original));
  if (RSTRING_LEN(str) == 0) return str;
  mrb_int carry_at = -1;
  uint32_t carry = 0;
  mrb_bool after_gap = FALSE;
  for (mrb_int at = RSTRING_LEN(str); at > 0;) {
    character c = character_before(str, at);
    at -= c.width;
    char_kind kind = c.valid ? kind_of(c.code, c.width > 1) : OTHER;
    // A carry does not cross punctuation from digits to letters or back: "a-9" becomes "a-10".
    if (after_gap && carry_at >= 0 && kind != OTHER && c.code < 0x80 && carry < 0x80 &&
        kind != kind_of(carry, FALSE))
      break;
    step taken = kind == OTHER ? SKIPPED : advance_alphanumeric(&c, kind);
    if (taken == ADVANCED) return str;
    after_gap = taken == SKIPPED;
    if (taken == WRAPPED) {
      carry_at = at;
      carry = c.code + (kind == DIGIT);
    }
  }
  if (carry_at >= 0) return insert_carry(mrb, str, carry_at, carry);

  carry_at = 0;
  for (mrb_int at = RSTRING_LEN(str); at > 0;) {
    character c = character_before(str, at);
    at -= c.width;
    if (!c.valid) continue;
    store(&c, c.code == c.highest ? c.lowest : c.code == 0xd7ff ? 0xe000 : c.code + 1);
    if (c.code != c.lowest) return str;
    carry_at = at;
  }
  return insert_carry(mrb, str, carry_at, 1);
}

static mrb_value str_succ_bang(mrb_state *mrb, mrb_value self) {
  return mrb_str_replace(mrb, self, mrb_str_succ(mrb, self));
}

// Digits with no leading zero.
static mrb_bool plain_number_p(mrb_value str) {
  const char *p = RSTRING_PTR(str);
  mrb_int len = RSTRING_LEN(str), digits = 0;
  while (digits < len && ISDIGIT(p[digits])) digits++;
  return digits == len && len > 0 && (*p != '0' || len == 1);
}

static mrb_value str_upto(mrb_state *mrb, mrb_value self) {
  mrb_value last, block;
  mrb_bool exclusive = FALSE;
  mrb_int argc = mrb_get_args(mrb, "o|b^", &last, &exclusive, &block);
  if (mrb_nil_p(block)) {
    mrb_value call[] = {mrb_symbol_value(MRB_SYM(upto)), last, mrb_bool_value(exclusive)};
    return mrb_funcall_argv(mrb, self, MRB_SYM(to_enum), argc > 1 ? 3 : 2, call);
  }
  last = mrb_str_dup(mrb, mrb_str_coerce(mrb, last));
  mrb_encoding encoding = mrb_str_common_encoding(mrb, self, last);
  int arena = mrb_gc_arena_save(mrb);
  if (RSTRING_LEN(self) == 1 && RSTRING_LEN(last) == 1 && str_ascii_p(self) && str_ascii_p(last)) {
    for (int code = RSTRING_PTR(self)[0], end = RSTRING_PTR(last)[0] + !exclusive; code < end; code++) {
      mrb_value text = mrb_str_alloc(mrb, 1, encoding | MRB_CR_ASCII);
      RSTRING_PTR(text)[0] = code;
      mrb_yield(mrb, block, text);
      mrb_gc_arena_restore(mrb, arena);
    }
    return self;
  }
  mrb_bool by_length = plain_number_p(self) && plain_number_p(last) && RSTRING_LEN(self) != RSTRING_LEN(last);
  if (by_length ? RSTRING_LEN(self) > RSTRING_LEN(last) : mrb_str_cmp(mrb, self, last) > 0) return self;
  mrb_value after_last = mrb_str_succ(mrb, last), current = mrb_str_dup(mrb, self);
  arena = mrb_gc_arena_save(mrb);
  while (!mrb_str_equal(mrb, current, after_last)) {
    mrb_bool final = mrb_str_equal(mrb, current, last);
    if (final && exclusive) break;
    mrb_value next = mrb_str_succ(mrb, current);
    mrb_yield(mrb, block, current);
    if (final || RSTRING_LEN(next) > RSTRING_LEN(last) || RSTRING_LEN(next) == 0) break;
    current = next;
    mrb_gc_arena_restore(mrb, arena);
    mrb_gc_protect(mrb, current);
  }
  return self;
}

void mrb_init_string_succ(mrb_state *mrb) {
  STRING_METHOD(MRB_SYM(succ), mrb_str_succ, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(next), mrb_str_succ, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM_B(succ), str_succ_bang, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM_B(next), str_succ_bang, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(upto), str_upto, MRB_ARGS_ARG(1, 1) | MRB_ARGS_BLOCK());
}
