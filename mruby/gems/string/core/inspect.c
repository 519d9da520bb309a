// A String as a quoted literal, and back.
#include <utf8proc.h>

#include "text.h"

static const char escaped[] = "\n\r\t\f\v\b\a\033\"\\#";
static const char escape_letters[] = "nrtfvbae\"\\#";

mrb_bool mrb_unicode_printable_p(uint32_t code) {
  utf8proc_category_t category = utf8proc_category(code);
  return category != UTF8PROC_CATEGORY_CN && category != UTF8PROC_CATEGORY_CC &&
         category != UTF8PROC_CATEGORY_ZL && category != UTF8PROC_CATEGORY_ZP;
}

static inline mrb_bool plain_p(const char *p, const char *end) {
  if (*p == '#') return p + 1 == end || (p[1] != '{' && p[1] != '$' && p[1] != '@');
  return (uint8_t)(*p - ' ') < 0x7f - ' ' && *p != '"' && *p != '\\';
}

static void append_escape(mrb_state *mrb, mrb_value out, uint32_t code, mrb_bool unicode) {
  char text[16];
  const char *named = code < 0x80 ? memchr(escaped, code, sizeof escaped - 1) : NULL;
  int len = 0;
  text[len++] = '\\';
  if (named) {
    text[len++] = escape_letters[named - escaped];
  } else {
    int digits = !unicode ? 2 : code > 0xfffff ? 6 : code > 0xffff ? 5 : 4;
    text[len++] = unicode ? 'u' : 'x';
    if (digits > 4) text[len++] = '{';
    for (int i = digits - 1; i >= 0; i--) text[len++] = "0123456789ABCDEF"[code >> 4 * i & 15];
    if (digits > 4) text[len++] = '}';
  }
  mrb_str_cat_bytes(mrb, out, text, len);
}

static mrb_value quote(mrb_state *mrb, mrb_value str, mrb_bool dump) {
  mrb_value out = str_buffer(mrb, RSTRING_LEN(str) + 10, dump ? mrb_str_encoding(str) : MRB_ENC_UTF8);
  const char *p = RSTRING_PTR(str), *end = RSTRING_END(str), *copied = p;
  mrb_str_cat_lit(mrb, out, "\"");
  while (p < end) {
    if (plain_p(p, end)) {
      p++;
      continue;
    }
    int width = str_utf8_p(str) ? utf8_width(p, end) : 1;
    uint32_t code = utf8_decode(p, width);
    if (dump || width == 1 || !mrb_unicode_printable_p(code)) {
      mrb_str_cat_bytes(mrb, out, copied, p - copied);
      append_escape(mrb, out, code, width > 1 || (!dump && code < 0x80 && str_utf8_p(str)));
      copied = p + width;
    }
    p += width;
  }
  mrb_str_cat_bytes(mrb, out, copied, end - copied);
  return mrb_str_cat_lit(mrb, out, "\"");
}

mrb_value mrb_str_inspect(mrb_state *mrb, mrb_value str) { return quote(mrb, str, FALSE); }
mrb_value mrb_str_dump(mrb_state *mrb, mrb_value str) { return quote(mrb, str, TRUE); }

static mrb_noreturn void bad_dump(mrb_state *mrb, const char *message) {
  mrb_raise(mrb, E_RUNTIME_ERROR, message);
}

static uint32_t read_hex(mrb_state *mrb, const char **p, const char *end, int min, int max,
                         const char *error) {
  uint32_t code = 0;
  int count = 0;
  for (; count < max && *p < end && digit_value(**p) < 16; count++) code = code * 16 + digit_value(*(*p)++);
  if (count < min) bad_dump(mrb, error);
  return code;
}

static const char *undump_unicode(mrb_state *mrb, mrb_value out, const char *p, const char *end) {
  mrb_bool braces = p < end && *p == '{';
  p += braces;
  do {
    while (braces && p < end && space_p(*p)) p++;
    if (braces && p == end) bad_dump(mrb, "unterminated Unicode escape");
    if (braces && *p == '}') return p + 1;
    uint32_t code = read_hex(mrb, &p, end, braces ? 1 : 4, braces ? 7 : 4, "invalid Unicode escape");
    if (code > 0x10ffff) bad_dump(mrb, "invalid Unicode codepoint (too large)");
    if (!unicode_scalar_p(code)) bad_dump(mrb, "invalid Unicode codepoint");
    char bytes[4];
    mrb_str_cat_bytes(mrb, out, bytes, mrb_utf8_encode(bytes, code));
  } while (braces);
  return p;
}

static mrb_value str_undump(mrb_state *mrb, mrb_value self) {
  const char *malformed =
      "invalid dumped string; not wrapped with '\"' nor '\"...\".force_encoding(\"...\")' form";
  const char *p = RSTRING_PTR(self), *end = RSTRING_END(self);
  if (!str_ascii_p(self)) bad_dump(mrb, "non-ASCII character detected");
  if (memchr(p, '\0', end - p)) bad_dump(mrb, "string contains null byte");
  if (end - p < 2 || *p++ != '"') bad_dump(mrb, malformed);
  mrb_value out = str_buffer(mrb, end - p, mrb_str_encoding(self));
  mrb_bool unicode = FALSE, binary = FALSE;
  while (p < end && *p != '"') {
    char byte = *p++;
    if (byte == '\\') {
      if (p == end) bad_dump(mrb, "invalid escape");
      const char *named = strchr(escape_letters, *p);
      if (named) {
        byte = escaped[named - escape_letters];
        p++;
      } else if (*p == 'x') {
        p++;
        byte = read_hex(mrb, &p, end, 2, 2, "invalid hex escape");
        binary |= (uint8_t)byte > 0x7f;
      } else if (*p == 'u') {
        p = undump_unicode(mrb, out, p + 1, end);
        unicode = TRUE;
        continue;
      }
    }
    mrb_str_cat_bytes(mrb, out, &byte, 1);
  }
  if (unicode && binary) bad_dump(mrb, "hex escape and Unicode escape are mixed");
  if (p == end) bad_dump(mrb, "unterminated dumped string");
  if (p + 1 != end) bad_dump(mrb, malformed);
  return unicode ? mrb_str_set_encoding(out, MRB_ENC_UTF8) : out;
}

void mrb_init_string_inspect(mrb_state *mrb) {
  STRING_METHOD(MRB_SYM(inspect), mrb_str_inspect, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(dump), mrb_str_dump, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(undump), str_undump, MRB_ARGS_NONE());
}
