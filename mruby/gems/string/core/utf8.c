// UTF-8, code ranges, and the conversion between character and byte offsets.
#include "text.h"

int mrb_utf8_measure(const char *p, const char *end) {
  uint8_t lead = *p;
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return -1;
  int width = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // The second byte rules out overlong forms, surrogates and codes past U+10FFFF.
  uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (end - p < 2 || (uint8_t)p[1] < low || (uint8_t)p[1] > high) return -1;
  for (int i = 2; i < width; i++) {
    if (p + i == end || !utf8_continuation_p(p[i])) return -i;
  }
  return width;
}

int mrb_utf8_encode(char *out, uint32_t code) {
  if (code < 0x80) {
    *out = code;
    return 1;
  }
  int width = 2;
  while (width < 6 && code >> (5 * width + 1)) width++;
  for (int i = width - 1; i > 0; i--, code >>= 6) out[i] = 0x80 | (code & 0x3f);
  out[0] = (0xff00 >> width) | code;
  return width;
}

const char *mrb_utf8_char_start(const char *start, const char *p, const char *end) {
  const char *lead = p;
  while (lead > start && p - lead < 3 && utf8_continuation_p(*lead)) lead--;
  return lead + utf8_width(lead, end) > p ? lead : p;
}

mrb_int mrb_utf8len(const char *p, const char *end) { return utf8_width(p, end); }

const char *mrb_skip_ascii(const char *p, const char *end) {
  while (end - p >= 32 && !((load64(p) | load64(p + 8) | load64(p + 16) | load64(p + 24)) & HIGH_BITS))
    p += 32;
  while (end - p >= 8 && !(load64(p) & HIGH_BITS)) p += 8;
  while (p < end && (uint8_t)*p < 0x80) p++;
  return p;
}

mrb_int mrb_utf8_strlen(const char *p, mrb_int len) {
  const char *end = p + len;
  mrb_int count = mrb_skip_ascii(p, end) - p;
  for (p += count; p < end; p += utf8_width(p, end)) count++;
  return count;
}

mrb_coderange mrb_bytes_coderange(const char *p, mrb_int len, mrb_encoding encoding) {
  const char *end = p + len;
  p = mrb_skip_ascii(p, end);
  if (p == end) return MRB_CR_ASCII;
  if (encoding != MRB_ENC_UTF8) return encoding == MRB_ENC_BINARY ? MRB_CR_VALID : MRB_CR_BROKEN;
  while (p < end) {
    if (end - p >= 8 && (uint8_t)*p < 0x80) {
      uint64_t high = load64(p) & HIGH_BITS;
      p += high ? __builtin_ctzll(high) / 8 : 8;
    } else if (end - p >= 2 && (uint8_t)(*p - 0xc2) < 0x1e && utf8_continuation_p(p[1])) {
      p += 2;
    } else {
      int width = mrb_utf8_measure(p, end);
      if (width < 0) return MRB_CR_BROKEN;
      p += width;
    }
  }
  return MRB_CR_VALID;
}

MRB_API mrb_coderange mrb_str_scan_coderange(struct RString *s) {
  mrb_coderange range = mrb_bytes_coderange(s->ptr, s->len, s->flags & MRB_STR_ENCODING_MASK);
  s->flags |= range;
  return range;
}

// How many of the eight bytes begin a character.
static inline int leads_in_word(uint64_t word) {
  return (((~word >> 7 | word >> 6) & (HIGH_BITS >> 7)) * (HIGH_BITS >> 7)) >> 56;
}

static mrb_int count_chars(mrb_value str, mrb_int from, mrb_int to) {
  const char *p = RSTRING_PTR(str) + from, *end = RSTRING_PTR(str) + to;
  if (str_broken_p(str)) return mrb_utf8_strlen(p, end - p);
  mrb_int count = 0;
  for (; end - p >= 8; p += 8) count += leads_in_word(load64(p));
  for (; p < end; p++) count += !utf8_continuation_p(*p);
  return count;
}

static mrb_int advance(mrb_value str, mrb_int offset, mrb_int chars) {
  const char *p = RSTRING_PTR(str) + offset, *end = RSTRING_END(str);
  if (chars >= 8 && !str_broken_p(str)) {
    for (; chars >= 8 && end - p >= 8; p += 8) chars -= leads_in_word(load64(p));
    while (p < end && utf8_continuation_p(*p)) p++;
  }
  for (; chars > 0 && p < end; chars--) p += utf8_width(p, end);
  return p - RSTRING_PTR(str);
}

static mrb_int retreat(mrb_value str, mrb_int offset, mrb_int chars) {
  if (!str_broken_p(str)) {
    for (; chars > 8; offset -= 8) chars -= leads_in_word(load64(RSTRING_PTR(str) + offset - 8));
  }
  for (; chars > 0; chars--) offset = str_char_start(str, offset - 1);
  return offset;
}

// NULL for a String so short that counting from its start costs no more.
static struct mrb_str_cursor *cursor_of(mrb_state *mrb, mrb_value str) {
  struct RString *s = RSTRING(str);
  if (s->flags & MRB_STR_CURSOR_VALID) return s->as.heap.cursor;
  if (s->len < 128 || !RSTR_OWNS_MEMORY_P(s)) return NULL;
  if (!(s->flags & MRB_STR_HAS_CURSOR)) {
    struct mrb_str_cursor *cursor = mrb_malloc(mrb, sizeof *cursor);
    s->as.heap.cursor = cursor;
  }
  *s->as.heap.cursor = (struct mrb_str_cursor){.length = -1};
  s->flags |= MRB_STR_HAS_CURSOR | MRB_STR_CURSOR_VALID;
  return s->as.heap.cursor;
}

void str_copy_cursor(mrb_state *mrb, mrb_value copy, mrb_value original) {
  struct mrb_str_cursor *cursor = cursor_of(mrb, copy);
  if (cursor) *cursor = *RSTRING(original)->as.heap.cursor;
}

// Text that is consumed from the front is new at each step, and scanning it all would be quadratic.
static inline mrb_bool near_unscanned_start_p(mrb_value str, mrb_int offset) {
  return !(RSTRING(str)->flags & MRB_STR_CR_MASK) && str_utf8_p(str) && offset < 4096 &&
         offset < RSTRING_LEN(str) / 16;
}

MRB_API mrb_int mrb_str_char_len(mrb_state *mrb, mrb_value str) {
  if (mrb_str_single_byte_p(str)) return RSTRING_LEN(str);
  struct mrb_str_cursor *cursor = cursor_of(mrb, str);
  if (!cursor) return count_chars(str, 0, RSTRING_LEN(str));
  if (cursor->length < 0) cursor->length = count_chars(str, 0, RSTRING_LEN(str));
  return cursor->length;
}

MRB_API mrb_int mrb_str_char_to_byte(mrb_state *mrb, mrb_value str, mrb_int chars) {
  mrb_int len = RSTRING_LEN(str);
  if (chars >= len) return len;
  if (near_unscanned_start_p(str, chars)) {
    mrb_int offset = mrb_skip_ascii(RSTRING_PTR(str), RSTRING_PTR(str) + chars) - RSTRING_PTR(str);
    for (chars -= offset; chars > 0; chars--) offset += str_width_at(str, offset);
    return offset;
  }
  if (chars == 0 || mrb_str_single_byte_p(str)) return chars;
  struct mrb_str_cursor *cursor = cursor_of(mrb, str);
  if (!cursor) return advance(str, 0, chars);
  mrb_int offset;
  if (cursor->length >= 0 && chars >= cursor->length) {
    return len;
  } else if (cursor->length >= 0 && cursor->length - chars < chars - cursor->chars) {
    offset = retreat(str, len, cursor->length - chars);
  } else if (chars >= cursor->chars) {
    offset = advance(str, cursor->bytes, chars - cursor->chars);
  } else if (cursor->chars - chars < chars) {
    offset = retreat(str, cursor->bytes, cursor->chars - chars);
  } else {
    offset = advance(str, 0, chars);
  }
  if (offset < len) {
    cursor->chars = chars;
    cursor->bytes = offset;
  }
  return offset;
}

MRB_API mrb_int mrb_str_byte_to_char(mrb_state *mrb, mrb_value str, mrb_int bytes) {
  if (near_unscanned_start_p(str, bytes)) return mrb_utf8_strlen(RSTRING_PTR(str), bytes);
  if (bytes == 0 || mrb_str_single_byte_p(str)) return bytes;
  struct mrb_str_cursor *cursor = str_boundary_p(str, bytes) ? cursor_of(mrb, str) : NULL;
  if (!cursor) return count_chars(str, 0, bytes);
  if (bytes >= cursor->bytes) {
    cursor->chars += count_chars(str, cursor->bytes, bytes);
  } else if (cursor->bytes - bytes < bytes) {
    cursor->chars -= count_chars(str, bytes, cursor->bytes);
  } else {
    cursor->chars = count_chars(str, 0, bytes);
  }
  cursor->bytes = bytes;
  return cursor->chars;
}
