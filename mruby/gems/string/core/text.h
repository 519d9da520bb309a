// Helpers shared by the files of the string gem.
#ifndef RULES_MRUBY_STRING_TEXT_H
#define RULES_MRUBY_STRING_TEXT_H

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/error.h>
#include <mruby/globals.h>
#include <mruby/hash.h>
#include <mruby/numeric.h>
#include <mruby/range.h>
#include <mruby/string.h>
#include <mruby/string_bytes.h>
#include <mruby/variable.h>
#include <mruby/vm_direct.h>
#include <mruby/internal.h>
#include <mruby/presym.h>
#include <stdio.h>
#include <string.h>

// UTF-8

#define HIGH_BITS UINT64_C(0x8080808080808080)

static inline mrb_bool utf8_continuation_p(char byte) { return (byte & 0xc0) == 0x80; }

// The length of the character at p. If there is none: minus the length of the bytes that could begin
// one, or -1.
int mrb_utf8_measure(const char *p, const char *end);
int mrb_utf8_encode(char *out, uint32_t code);  // up to 6 bytes, as pack("U") needs
const char *mrb_utf8_char_start(const char *start, const char *p, const char *end);
const char *mrb_skip_ascii(const char *p, const char *end);
mrb_coderange mrb_bytes_coderange(const char *p, mrb_int len, mrb_encoding encoding);

// An invalid byte counts as one character.
static inline int utf8_width(const char *p, const char *end) {
  if ((uint8_t)*p < 0x80) return 1;
  int width = mrb_utf8_measure(p, end);
  return width < 0 ? 1 : width;
}

static inline uint32_t utf8_decode(const char *p, int width) {
  if (width == 1) return (uint8_t)*p;
  uint32_t code = (uint8_t)*p & (0x7f >> width);
  for (int i = 1; i < width; i++) code = code << 6 | (p[i] & 0x3f);
  return code;
}

static inline mrb_bool unicode_scalar_p(mrb_int code) {
  return code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

static inline mrb_bool space_p(char byte) {
  return (uint8_t)byte <= ' ' && (byte == ' ' || (uint8_t)(byte - '\t') < 5);
}

// 36 for a byte that is a digit in no base.
static inline int digit_value(char byte) {
  // Without branches, which hexadecimal text would mispredict.
  unsigned digit = (uint8_t)byte - '0', letter = ((uint8_t)byte | 0x20) - 'a';
  return 36 - (-(digit < 10) & (36 - digit)) - (-(letter < 26) & (26 - letter));
}

mrb_bool mrb_unicode_printable_p(uint32_t code);

// Characters

static inline mrb_bool str_utf8_p(mrb_value str) { return mrb_str_encoding(str) == MRB_ENC_UTF8; }
static inline mrb_bool str_ascii_p(mrb_value str) { return mrb_str_coderange(str) == MRB_CR_ASCII; }
static inline mrb_bool str_broken_p(mrb_value str) { return mrb_str_coderange(str) == MRB_CR_BROKEN; }

static inline int str_width_at(mrb_value str, mrb_int offset) {
  return str_utf8_p(str) ? utf8_width(RSTRING_PTR(str) + offset, RSTRING_END(str)) : 1;
}

static inline uint32_t str_next_code(mrb_value str, mrb_int *offset) {
  int width = str_width_at(str, *offset);
  *offset += width;
  return utf8_decode(RSTRING_PTR(str) + *offset - width, width);
}

// The offset of the character that holds the byte at `offset`.
static inline mrb_int str_char_start(mrb_value str, mrb_int offset) {
  const char *p = RSTRING_PTR(str);
  if (offset >= RSTRING_LEN(str) || !utf8_continuation_p(p[offset]) || !str_utf8_p(str)) return offset;
  return mrb_utf8_char_start(p, p + offset, RSTRING_END(str)) - p;
}

static inline mrb_bool str_boundary_p(mrb_value str, mrb_int offset) {
  return str_char_start(str, offset) == offset;
}

static inline void str_check_compatible(mrb_state *mrb, mrb_value a, mrb_value b) {
  if (mrb_str_encoding(a) != mrb_str_encoding(b)) mrb_str_common_encoding(mrb, a, b);
}

mrb_bool mrb_str_try_common_encoding(mrb_value a, mrb_value b, mrb_encoding *common);
const char *mrb_encoding_label(mrb_encoding encoding);  // as inspect and messages spell it
struct RClass *mrb_encoding_error(mrb_state *mrb, mrb_sym name);
mrb_bool mrb_encoding_look_up(mrb_state *mrb, mrb_value name_or_encoding, mrb_encoding *encoding);
void mrb_str_check_valid(mrb_state *mrb, mrb_value str);
int mrb_encode_code(mrb_state *mrb, char *out, mrb_int code, mrb_encoding encoding);
mrb_int mrb_str_find(mrb_state *mrb, mrb_value str, mrb_value part, mrb_int from);
mrb_int mrb_str_rfind(mrb_state *mrb, mrb_value str, mrb_value part, mrb_int from);
mrb_value mrb_str_succ(mrb_state *mrb, mrb_value str);
void str_copy_cursor(mrb_state *mrb, mrb_value copy, mrb_value original);

static inline mrb_bool newline_p(mrb_value str) {
  return RSTRING_LEN(str) == 1 && RSTRING_PTR(str)[0] == '\n';
}

// The length without a final LF or CR LF.
static inline mrb_int without_newline(const char *p, mrb_int len) {
  if (len == 0 || p[len - 1] != '\n') return len;
  return len > 1 && p[len - 2] == '\r' ? len - 2 : len - 1;
}

// The characters that every argument of `count`, `delete`, `squeeze` or `strip` names.
typedef struct {
  mrb_bool low[256];
  // For higher codes: runs of (first, last) pairs, each led by (pair count, negated).
  const uint32_t *high, *high_end;
} char_selector;

void mrb_selector_from_arguments(mrb_state *mrb, mrb_value str, char_selector *selector);
mrb_bool mrb_selector_has_high(const char_selector *selector, uint32_t code);

static inline mrb_bool selector_has(const char_selector *selector, uint32_t code) {
  return code < 256 ? selector->low[code] : mrb_selector_has_high(selector, code);
}

// Storage

struct mrb_str_cursor {
  mrb_int length;  // in characters
  mrb_int chars, bytes;
};

// A String of `len` unset bytes. `flags` holds its encoding and, if known, its code range.
mrb_value mrb_str_alloc(mrb_state *mrb, mrb_int len, uint32_t flags);
// Lengthens the String and returns the new, unset bytes.
char *mrb_str_extend(mrb_state *mrb, mrb_value str, mrb_int extra);
// Drops all but the given bytes.
void mrb_str_keep(mrb_state *mrb, mrb_value str, mrb_int start, mrb_int len);
void mrb_str_splice_bytes(mrb_state *mrb, mrb_value str, mrb_int start, mrb_int len, mrb_value replacement);
// Appends bytes whatever the encodings are.
void mrb_str_cat_bytes(mrb_state *mrb, mrb_value str, const char *p, mrb_int len);
mrb_noreturn void mrb_str_too_long(mrb_state *mrb);

static inline mrb_value str_buffer(mrb_state *mrb, mrb_int capacity, mrb_encoding encoding) {
  mrb_value str = mrb_str_alloc(mrb, capacity, encoding);
  RSTRING_LEN(str) = 0;
  RSTRING_PTR(str)[0] = '\0';
  return str;
}

// Shortens a String that is being built.
static inline mrb_value str_finish(mrb_value str, char *end) {
  RSTRING_LEN(str) = end - RSTRING_PTR(str);
  *end = '\0';
  return str;
}

// The encoding, and the code range if every part of the String has it too.
static inline uint32_t str_inherited_flags(mrb_value str) {
  return mrb_str_encoding(str) | (RSTR_ASCII_P(RSTRING(str)) ? MRB_CR_ASCII : 0);
}

static inline void str_check_frozen(mrb_state *mrb, mrb_value str) {
  if (mrb_frozen_p(RSTRING(str))) mrb_check_frozen(mrb, RSTRING(str));
}

// memcpy, without the call for the short lengths that most Strings have.
static inline void copy_bytes(char *to, const char *from, mrb_int len) {
  if (len > 16) {
    memcpy(to, from, len);
  } else if (len > 0) {
    mrb_copy_short(to, from, len);
  }
}

// Writes the digits so that they end at `end`, and returns their start.
char *mrb_write_decimal(char *end, mrb_int n);

// Arguments

static inline mrb_int argument_count(mrb_state *mrb) { return mrb_vm_args(mrb)->argc; }
static inline const mrb_value *argument_list(mrb_state *mrb) { return mrb_vm_args(mrb)->argv; }
static inline mrb_value given_block(mrb_state *mrb) { return mrb_vm_args(mrb)->block; }  // may be nil

static inline const mrb_value *str_arguments(mrb_state *mrb, mrb_int *argc, int min, int max) {
  *argc = argument_count(mrb);
  if (*argc < min || *argc > max) mrb_argnum_error(mrb, *argc, min, max);
  return argument_list(mrb);
}

// Up to two arguments; one that was not passed is undef.
typedef struct {
  mrb_value first, second;
} argument_pair;

static inline argument_pair str_argument_pair(mrb_state *mrb, int min, int max) {
  mrb_int argc;
  const mrb_value *argv = str_arguments(mrb, &argc, min, max);
  return (argument_pair){argc > 0 ? argv[0] : mrb_undef_value(), argc > 1 ? argv[1] : mrb_undef_value()};
}

static inline mrb_value optional_argument(mrb_state *mrb) { return str_argument_pair(mrb, 0, 1).first; }

static inline mrb_value only_argument(mrb_state *mrb) { return str_argument_pair(mrb, 1, 1).first; }

mrb_value mrb_str_enumerator(mrb_state *mrb, mrb_value self, mrb_sym method, mrb_sym size_method);

static inline mrb_int to_index(mrb_state *mrb, mrb_value value) {
  return mrb_fixnum_p(value) ? mrb_fixnum(value) : mrb_as_int(mrb, value);
}

// The low 64 bits of any Integer.
uint64_t mrb_str_coerce_wrapped(mrb_state *mrb, mrb_value value);

static inline uint64_t to_wrapped(mrb_state *mrb, mrb_value value) {
  return mrb_fixnum_p(value) ? (uint64_t)mrb_fixnum(value) : mrb_str_coerce_wrapped(mrb, value);
}

static inline mrb_value string_argument(mrb_state *mrb) { return mrb_str_coerce(mrb, only_argument(mrb)); }

// The result of a method such as `upcase!`, given that of `upcase`.
mrb_value mrb_str_update(mrb_state *mrb, mrb_value self, mrb_value changed);

#define DEFINE_BANG(name)                                        \
  static mrb_value name##_bang(mrb_state *mrb, mrb_value self) { \
    str_check_frozen(mrb, self);                                 \
    return mrb_str_update(mrb, self, name(mrb, self));           \
  }

#define STRING_METHOD(name, function, arguments) \
  mrb_define_method_id(mrb, mrb->string_class, name, function, arguments)

void mrb_init_string_case(mrb_state *mrb);
void mrb_init_string_edit(mrb_state *mrb);
void mrb_init_string_inspect(mrb_state *mrb);
void mrb_init_string_number(mrb_state *mrb);
void mrb_init_string_search(mrb_state *mrb);
void mrb_init_string_slice(mrb_state *mrb);
void mrb_init_string_split(mrb_state *mrb);
void mrb_init_string_substitute(mrb_state *mrb);
void mrb_init_string_succ(mrb_state *mrb);
void mrb_init_string_translate(mrb_state *mrb);
void mrb_init_encoding(mrb_state *mrb);
void mrb_init_format(mrb_state *mrb);
void mrb_init_pack(mrb_state *mrb);
void mrb_init_symbol_text(mrb_state *mrb);
void mrb_init_transcode(mrb_state *mrb);
void mrb_init_unpack(mrb_state *mrb);

#endif
