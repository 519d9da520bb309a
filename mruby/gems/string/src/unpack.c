// String#unpack and #unpack1.
#include "template.h"

typedef struct {
  mrb_state *mrb;
  const char *start, *p, *end;
  mrb_value result;  // the Array; for unpack1 the first value, undef until there is one
  mrb_value block;
  mrb_bool only_first;
  int arena;
  pack_template t;
} unpacker;

// Returns whether more values are wanted.
static inline mrb_bool emit(unpacker *u, mrb_value value) {
  if (u->only_first) {
    u->result = value;
    return FALSE;
  }
  if (mrb_nil_p(u->block)) {
    mrb_ary_push(u->mrb, u->result, value);
  } else {
    mrb_yield(u->mrb, u->block, value);
  }
  mrb_gc_arena_restore(u->mrb, u->arena);
  return TRUE;
}

static inline mrb_value read_number(mrb_state *mrb, const pack_template *t, const char *p) {
  uint64_t bits = t->size == 1   ? (uint8_t)p[0]
                  : t->size == 2 ? (uint8_t)p[0] | (uint32_t)(uint8_t)p[1] << 8
                  : t->size == 4 ? load32(p)
                                 : load64(p);
  bits = template_order(t, bits);
  if (t->is_float) {
    union {
      uint64_t bits;
      double wide;
      float narrow;
    } number = {bits};
    return mrb_float_value(mrb, t->size == 8 ? number.wide : number.narrow);
  }
  int unused = 64 - 8 * t->size;
  if (t->is_signed) return mrb_int_value(mrb, (int64_t)(bits << unused) >> unused);
  return bits > MRB_INT_MAX ? mrb_bint_new_uint64(mrb, bits) : mrb_int_value(mrb, bits);
}

static void unpack_numbers(unpacker *u) {
  const pack_template t = u->t;
  mrb_int present = (u->end - u->p) / t.size, count = t.star ? present : t.count;
  if (present > count) present = count;
  for (mrb_int i = 0; i < present; i++, u->p += t.size) {
    if (!emit(u, read_number(u->mrb, &t, u->p))) return;
  }
  if (u->only_first || !mrb_nil_p(u->block)) return;
  for (; present < count; present++) emit(u, mrb_nil_value());
}

// Unlike a String's characters, these may be surrogates and take up to six bytes.
static mrb_value read_utf8(unpacker *u) {
  mrb_state *mrb = u->mrb;
  uint8_t lead = *u->p;
  int width = lead < 0x80 ? 1 : __builtin_clz(~((uint32_t)lead << 24));
  if (lead >= 0x80 && (width == 1 || width > 6))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "malformed UTF-8 character");
  if (width > u->end - u->p) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "malformed UTF-8 character (expected %d bytes, given %d bytes)", width,
               (int)(u->end - u->p));
  }
  for (int i = 1; i < width; i++) {
    if (!utf8_continuation_p(u->p[i])) mrb_raise(mrb, E_ARGUMENT_ERROR, "malformed UTF-8 character");
  }
  uint32_t code = utf8_decode(u->p, width);
  char shortest[6];
  if (width > 1 && mrb_utf8_encode(shortest, code) != width)
    mrb_raise(mrb, E_ARGUMENT_ERROR, "redundant UTF-8 sequence");
  u->p += width;
  return mrb_fixnum_value(code);
}

// Undef if the number is cut short.
static mrb_value read_ber(unpacker *u) {
  mrb_value binary = str_buffer(u->mrb, 63, MRB_ENC_ASCII);
  while (u->p < u->end) {
    uint8_t byte = *u->p++;
    char *out = mrb_str_extend(u->mrb, binary, 7);
    for (int i = 0; i < 7; i++) out[i] = '0' + (byte >> (6 - i) & 1);
    if (byte < 0x80) return mrb_str_to_integer(u->mrb, binary, 2, FALSE);
  }
  return mrb_undef_value();
}

static void unpack_each(unpacker *u, mrb_value (*read)(unpacker *)) {
  for (mrb_int i = 0; (u->t.star || i < u->t.count) && u->p < u->end; i++) {
    mrb_value value = read(u);
    if (mrb_undef_p(value) || !emit(u, value)) return;
  }
}

static mrb_value read_text(unpacker *u) {
  const char *start = u->p, *stop = u->t.star || u->t.count > u->end - start ? u->end : start + u->t.count;
  u->p = stop;
  if (u->t.letter == 'A') {
    while (stop > start && (stop[-1] == ' ' || stop[-1] == '\0')) stop--;
  } else if (u->t.letter == 'Z') {
    const char *nul = memchr(start, '\0', stop - start);
    if (nul) stop = nul;
    if (nul && u->t.star) u->p = nul + 1;
  }
  return mrb_str_set_encoding(mrb_str_new(u->mrb, start, stop - start), MRB_ENC_BINARY);
}

static inline mrb_value read_digits(unpacker *u, int bits) {
  int per_byte = 8 / bits;
  mrb_int present = (u->end - u->p) * per_byte,
          count = u->t.star || u->t.count > present ? present : u->t.count;
  mrb_value digits = mrb_str_alloc(u->mrb, count, MRB_ENC_ASCII | MRB_CR_ASCII);
  char *out = RSTRING_PTR(digits);
  const uint8_t *p = (const uint8_t *)u->p;
  int reversal = ISUPPER(u->t.letter) ? 8 - bits : 0;
  for (size_t i = 0; i < (size_t)count; i++) {
    out[i] = mrb_digitmap[p[i / per_byte] >> (i % per_byte * bits ^ reversal) & ((1 << bits) - 1)];
  }
  u->p += (count + per_byte - 1) / per_byte;
  return digits;
}

static mrb_value read_base64(unpacker *u) {
  mrb_state *mrb = u->mrb;
  int8_t values[256];
  memset(values, -1, sizeof values);
  for (int i = 0; i < 64; i++) values[(uint8_t)BASE64_DIGITS[i]] = i;
  mrb_bool strict = u->t.count == 0;
  mrb_value bytes = mrb_str_alloc(mrb, (u->end - u->p) * 3 / 4, MRB_ENC_BINARY);
  char *out = RSTRING_PTR(bytes);
  const uint8_t *p = (const uint8_t *)u->p, *end = (const uint8_t *)u->end;
  uint32_t group = 0;
  int held = 0;  // bits of `group` not yet written
  for (; p < end; p++) {
    for (; held == 0 && end - p > 4 && (values[p[0]] | values[p[1]] | values[p[2]] | values[p[3]]) >= 0;
         p += 4) {
      group = values[p[0]] << 18 | values[p[1]] << 12 | values[p[2]] << 6 | values[p[3]];
      *out++ = group >> 16;
      *out++ = group >> 8;
      *out++ = group;
    }
    if (values[*p] >= 0) {
      group = group << 6 | values[*p];
      held += 6;
      if (held >= 8) *out++ = group >> (held -= 8);
    } else if (strict || (*p == '=' && (held == 4 || held == 2))) {
      break;
    }
  }
  if (strict &&
      (held == 6 || group & ((1 << held) - 1) || end - p != held / 2 || memcmp(p, "==", held / 2) != 0)) {
    mrb_raise(mrb, E_ARGUMENT_ERROR, "invalid base64");
  }
  u->p = (const char *)p;
  return str_finish(bytes, out);
}

static mrb_value read_uuencoded(unpacker *u) {
  mrb_value bytes = str_buffer(u->mrb, 0, MRB_ENC_BINARY);
  mrb_int room = (u->end - u->p) * 3 / 4;
  while (u->p<u->end && * u->p> ' ' && *u->p < 'a') {
    int len = (*u->p++ - ' ') & 63;
    if (len > room) len = room;
    room -= len;
    char *out = mrb_str_extend(u->mrb, bytes, len);
    for (int done = 0; done < len;) {
      uint32_t group = 0;
      for (int i = 0; i < 4; i++) {
        mrb_bool present = u->p < u->end && *u->p != '\r' && *u->p != '\n' && (uint8_t)*u->p < 'a';
        group = group << 6 | (present ? (*u->p++ - ' ') & 63 : 0);
      }
      for (int shift = 16; shift >= 0 && done < len; shift -= 8) out[done++] = group >> shift;
    }
    if (u->p < u->end && *u->p != '\r' && *u->p != '\n') u->p++;  // a checksum
    if (u->p < u->end && *u->p == '\r') u->p++;
    if (u->p < u->end && *u->p == '\n') u->p++;
  }
  return bytes;
}

// From the first malformed escape on, the text is taken as it is.
static mrb_value read_quoted_printable(unpacker *u) {
  mrb_value bytes = mrb_str_alloc(u->mrb, u->end - u->p, MRB_ENC_BINARY);
  char *out = RSTRING_PTR(bytes);
  for (mrb_bool decoding = TRUE; u->p < u->end;) {
    const char *p = u->p;
    mrb_int left = decoding && *p == '=' ? u->end - p : 0;
    if (left > 1 && p[1] == '\n') {
      u->p += 2;
    } else if (left > 2 && p[1] == '\r' && p[2] == '\n') {
      u->p += 3;
    } else if (left > 2 && digit_value(p[1]) < 16 && digit_value(p[2]) < 16) {
      *out++ = digit_value(p[1]) << 4 | digit_value(p[2]);
      u->p += 3;
    } else {
      decoding &= *p != '=';
      *out++ = *u->p++;
    }
  }
  return str_ascii_p(str_finish(bytes, out)) ? mrb_str_set_ascii(bytes) : bytes;
}

static void move(unpacker *u) {
  mrb_state *mrb = u->mrb;
  char letter = u->t.letter;
  mrb_int count = u->t.star ? u->end - u->p : letter == '@' && !u->t.counted ? 0 : u->t.count;
  const char *from = letter == '@' ? u->start : u->p;
  if (count > (letter == 'X' ? from - u->start : u->end - from))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "%c outside of string", letter);
  u->p = letter == 'X' ? from - count : from + count;
}

static void unpack_directive(unpacker *u) {
  if (u->t.size) return unpack_numbers(u);
  switch (u->t.letter) {
    case 'U':
      return unpack_each(u, read_utf8);
    case 'w':
      return unpack_each(u, read_ber);
    case 'x':
    case 'X':
    case '@':
      return move(u);
    case 'a':
    case 'A':
    case 'Z':
      emit(u, read_text(u));
      break;
    case 'b':
    case 'B':
      emit(u, read_digits(u, 1));
      break;
    case 'h':
    case 'H':
      emit(u, read_digits(u, 4));
      break;
    case 'm':
      emit(u, read_base64(u));
      break;
    case 'u':
      emit(u, read_uuencoded(u));
      break;
    case 'M':
      emit(u, read_quoted_printable(u));
      break;
    default:
      mrb_template_unknown(u->mrb, &u->t);
  }
}

static mrb_value unpack(mrb_state *mrb, mrb_value self, mrb_bool only_first) {
  const mrb_sym name = MRB_SYM(offset);
  mrb_value text =
      argument_count(mrb) == 1 && !mrb_vm_args(mrb)->keywords ? only_argument(mrb) : mrb_undef_value();
  mrb_value given = mrb_undef_value(), block = given_block(mrb);
  const mrb_kwargs keywords = {1, 0, &name, &given, NULL};
  if (mrb_undef_p(text)) mrb_get_args(mrb, "o:", &text, &keywords);
  text = mrb_str_coerce(mrb, text);
  mrb_int offset = mrb_undef_p(given) ? 0 : to_index(mrb, given);
  if (offset < 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "offset can't be negative");
  if (offset > RSTRING_LEN(self)) mrb_raise(mrb, E_ARGUMENT_ERROR, "offset outside of string");
  if (!mrb_nil_p(block)) self = mrb_str_dup(mrb, self);
  mrb_value result = only_first || !mrb_nil_p(block) ? mrb_undef_value() : mrb_ary_new(mrb);
  unpacker u = {
      mrb,        RSTRING_PTR(self),      RSTRING_PTR(self) + offset,      RSTRING_END(self), result, block,
      only_first, mrb_gc_arena_save(mrb), {.text = text, .verb = "unpack"}};
  while (!(only_first && !mrb_undef_p(u.result)) && mrb_template_next(mrb, &u.t)) unpack_directive(&u);
  return mrb_undef_p(u.result) ? mrb_nil_value() : u.result;
}

static mrb_value str_unpack(mrb_state *mrb, mrb_value self) { return unpack(mrb, self, FALSE); }
static mrb_value str_unpack1(mrb_state *mrb, mrb_value self) { return unpack(mrb, self, TRUE); }

void mrb_init_unpack(mrb_state *mrb) {
  STRING_METHOD(MRB_SYM(unpack), str_unpack, MRB_ARGS_ANY() | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM(unpack1), str_unpack1, MRB_ARGS_ANY());
}
