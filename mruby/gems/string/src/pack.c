// Array#pack.
#include "template.h"

typedef struct {
  mrb_state *mrb;
  mrb_value items, out;
  mrb_int used;
  pack_template t;
} packer;

static inline mrb_value next_item(packer *k) {
  mrb_state *mrb = k->mrb;
  if (k->used >= RARRAY_LEN(k->items)) mrb_raise(mrb, E_ARGUMENT_ERROR, "too few arguments");
  return RARRAY_PTR(k->items)[k->used++];
}

// A copy if it is the buffer that is being filled.
static mrb_value next_text(packer *k, mrb_bool nil_is_empty) {
  mrb_value item = next_item(k);
  if (nil_is_empty && mrb_nil_p(item)) return mrb_str_new_lit(k->mrb, "");
  item = mrb_str_coerce(k->mrb, item);
  return RSTRING(item) == RSTRING(k->out) ? mrb_str_dup(k->mrb, item) : item;
}

static inline mrb_int repeat_count(const packer *k) {
  return k->t.star ? RARRAY_LEN(k->items) - k->used : k->t.count;
}
static inline void put(packer *k, const char *p, mrb_int len) {
  memcpy(mrb_str_extend(k->mrb, k->out, len), p, len);
}
static inline void fill(packer *k, char byte, mrb_int count) {
  memset(mrb_str_extend(k->mrb, k->out, count), byte, count);
}

static uint64_t float_bits(mrb_state *mrb, mrb_value item, int size) {
  double wide = mrb_as_float(mrb, item);
  float narrow = wide;
  return size == 8 ? load64((char *)&wide) : load32((char *)&narrow);
}

// Packs the small Integers that come next, which runs no Ruby, and returns how many there were.
static mrb_int pack_fixnums(packer *k, mrb_int count) {
  if (count > RARRAY_LEN(k->items) - k->used) count = RARRAY_LEN(k->items) - k->used;
  const pack_template t = k->t;
  char *out = mrb_str_extend(k->mrb, k->out, count * t.size);
  const mrb_value *items = RARRAY_PTR(k->items) + k->used;
  mrb_int done = 0;
  for (; t.size == 1 && done < count && mrb_fixnum_p(items[done]); done++) *out++ = mrb_fixnum(items[done]);
  for (; done < count && mrb_fixnum_p(items[done]); done++, out += t.size) {
    uint64_t bits = template_order(&t, mrb_fixnum(items[done]));
    copy_bytes(out, (char *)&bits, t.size < 8 ? t.size : 8);
  }
  str_finish(k->out, out);
  k->used += done;
  return done;
}

static void pack_numbers(packer *k) {
  mrb_int count = repeat_count(k);
  if (!k->t.is_float) count -= pack_fixnums(k, count);
  for (int arena = mrb_gc_arena_save(k->mrb); count > 0; count--) {
    mrb_value item = next_item(k);
    uint64_t bits =
        template_order(&k->t, k->t.is_float ? float_bits(k->mrb, item, k->t.size) : to_wrapped(k->mrb, item));
    put(k, (char *)&bits, k->t.size);
    mrb_gc_arena_restore(k->mrb, arena);
  }
}

static void pack_utf8(packer *k) {
  mrb_state *mrb = k->mrb;
  for (mrb_int count = repeat_count(k); count > 0; count--) {
    mrb_int code = mrb_as_int(mrb, mrb_ensure_integer_type(mrb, next_item(k)));
    if (code < 0 || code > INT32_MAX) mrb_raise(mrb, E_RANGE_ERROR, "pack(U): value out of range");
    char bytes[6];
    put(k, bytes, mrb_utf8_encode(bytes, code));
  }
}

// Seven bits a byte, highest first; every byte but the last has its top bit set.
static void pack_ber(packer *k) {
  mrb_state *mrb = k->mrb;
  for (mrb_int count = repeat_count(k), arena = mrb_gc_arena_save(mrb); count > 0; count--) {
    mrb_value binary = mrb_integer_to_str(mrb, mrb_ensure_integer_type(mrb, next_item(k)), 2);
    if (RSTRING_PTR(binary)[0] == '-') mrb_raise(mrb, E_ARGUMENT_ERROR, "can't compress negative numbers");
    uint8_t group = 0;
    for (mrb_int left = RSTRING_LEN(binary) - 1; left >= 0; left--) {
      group = group << 1 | (RSTRING_END(binary)[-1 - left] & 1);
      if (left % 7 == 0) fill(k, (group & 0x7f) | (left ? 0x80 : 0), 1);
    }
    mrb_gc_arena_restore(mrb, arena);
  }
}

static void pack_text(packer *k) {
  mrb_value text = next_text(k, TRUE);
  mrb_int width = k->t.star ? RSTRING_LEN(text) + (k->t.letter == 'Z') : k->t.count;
  mrb_int len = width < RSTRING_LEN(text) ? width : RSTRING_LEN(text);
  put(k, RSTRING_PTR(text), len);
  fill(k, k->t.letter == 'A' ? ' ' : '\0', width - len);
}

// Strings of bits or of hex digits; a capital letter puts the first digit highest.
static void pack_digits(packer *k, int bits) {
  mrb_value text = next_text(k, TRUE);
  mrb_int count = k->t.star ? RSTRING_LEN(text) : k->t.count,
          len = count < RSTRING_LEN(text) ? count : RSTRING_LEN(text);
  int per_byte = 8 / bits;
  mrb_int filled = (len + per_byte - 1) / per_byte;
  // CRuby pads missing bits as though each were a hex digit.
  mrb_int total = bits == 4 ? count / 2 + count % 2 : filled + (count - len) / 2 + (count - len) % 2;
  fill(k, '\0', total);
  char *out = RSTRING_END(k->out) - total;
  for (mrb_int i = 0; i < len; i++) {
    char c = RSTRING_PTR(text)[i];
    int digit = bits == 1 ? c & 1 : (ISALPHA(c) ? c + 9 : c) & 15, shift = i % per_byte * bits;
    out[i / per_byte] |= digit << (ISUPPER(k->t.letter) ? 8 - bits - shift : shift);
  }
}

static void put_sextets(packer *k, const uint8_t *p, mrb_int len, const char *digits, char padding) {
  char *out = mrb_str_extend(k->mrb, k->out, (len + 2) / 3 * 4);
  for (; len > 0; len -= 3, p += 3, out += 4) {
    uint32_t group = p[0] << 16 | (len > 1 ? p[1] << 8 : 0) | (len > 2 ? p[2] : 0);
    out[0] = digits[group >> 18];
    out[1] = digits[group >> 12 & 63];
    out[2] = len > 1 ? digits[group >> 6 & 63] : padding;
    out[3] = len > 2 ? digits[group & 63] : padding;
  }
}

static void pack_base64(packer *k, mrb_bool uuencode) {
  static const char uu_digits[] = "`!\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_";
  mrb_value text = next_text(k, FALSE);
  mrb_int len = RSTRING_LEN(text), count = k->t.count;
  mrb_bool one_line = count == 0 && !uuencode;
  mrb_int line = one_line ? len : count <= 2 ? 45 : uuencode && count > 63 ? 63 : count / 3 * 3;
  for (mrb_int at = 0, part; at < len; at += part) {
    part = len - at < line ? len - at : line;
    if (uuencode) fill(k, ' ' + part, 1);
    put_sextets(k, (uint8_t *)RSTRING_PTR(text) + at, part, uuencode ? uu_digits : BASE64_DIGITS,
                uuencode ? '`' : '=');
    if (!one_line) put(k, "\n", 1);
  }
}

static void pack_quoted_printable(packer *k) {
  mrb_value text = mrb_str_dup(k->mrb, mrb_obj_as_string(k->mrb, next_item(k)));
  mrb_int line = k->t.count <= 1 ? 72 : k->t.count, column = 0;
  for (const char *p = RSTRING_PTR(text), *end = RSTRING_END(text); p < end; p++) {
    uint8_t byte = *p;
    if (byte == '\n') {
      if (column > 0 && (p[-1] == ' ' || p[-1] == '\t')) put(k, "=\n", 2);
      put(k, p, 1);
      column = 0;
    } else if (byte > '~' || (byte < ' ' && byte != '\t') || byte == '=') {
      put(k, (char[]){'=', "0123456789ABCDEF"[byte >> 4], "0123456789ABCDEF"[byte & 15]}, 3);
      column += 3;
    } else {
      put(k, p, 1);
      column++;
    }
    if (column > line) {
      put(k, "=\n", 2);
      column = 0;
    }
  }
  if (column > 0) put(k, "=\n", 2);
}

static void move_by(packer *k, mrb_int distance) {
  mrb_state *mrb = k->mrb;
  if (distance >= 0) return fill(k, '\0', distance);
  if (-distance > RSTRING_LEN(k->out)) mrb_raise(mrb, E_ARGUMENT_ERROR, "X outside of string");
  mrb_str_resize(mrb, k->out, RSTRING_LEN(k->out) + distance);
}

static void pack_directive(packer *k) {
  mrb_int distance = k->t.star ? 0 : k->t.count;
  if (k->t.size) return pack_numbers(k);
  switch (k->t.letter) {
    case 'U':
      return pack_utf8(k);
    case 'w':
      return pack_ber(k);
    case 'a':
    case 'A':
    case 'Z':
      return pack_text(k);
    case 'b':
    case 'B':
      return pack_digits(k, 1);
    case 'h':
    case 'H':
      return pack_digits(k, 4);
    case 'm':
    case 'u':
      return pack_base64(k, k->t.letter == 'u');
    case 'M':
      return pack_quoted_printable(k);
    case 'x':
      return move_by(k, distance);
    case 'X':
      return move_by(k, -distance);
    case '@':
      return move_by(k, distance - RSTRING_LEN(k->out));
    default:
      mrb_template_unknown(k->mrb, &k->t);
  }
}

static mrb_value array_pack(mrb_state *mrb, mrb_value self) {
  const mrb_sym name = MRB_SYM(buffer);
  mrb_value text, buffer = mrb_undef_value();
  const mrb_kwargs keywords = {1, 0, &name, &buffer, NULL};
  if (mrb_vm_args(mrb)->keywords) {
    mrb_get_args(mrb, "o:", &text, &keywords);
  } else {
    text = only_argument(mrb);
  }
  if (mrb_undef_p(buffer) || mrb_nil_p(buffer)) buffer = str_buffer(mrb, MRB_SHORT_TEXT - 1, MRB_ENC_BINARY);
  if (!mrb_string_p(buffer)) mrb_raisef(mrb, E_TYPE_ERROR, "buffer must be String, not %T", buffer);
  packer k = {
      .mrb = mrb, .items = self, .out = buffer, .t = {.text = mrb_str_coerce(mrb, text), .verb = "pack"}};
  // The result is US-ASCII if all of it is encoded text, and UTF-8 if the rest is U.
  mrb_encoding encoding = MRB_ENC_ASCII;
  for (int arena = mrb_gc_arena_save(mrb); mrb_template_next(mrb, &k.t); mrb_gc_arena_restore(mrb, arena)) {
    if (k.t.letter == 'U' && encoding == MRB_ENC_ASCII) encoding = MRB_ENC_UTF8;
    if (TOLOWER(k.t.letter) != 'm' && TOLOWER(k.t.letter) != 'u') encoding = MRB_ENC_BINARY;
    pack_directive(&k);
  }
  return encoding == MRB_ENC_BINARY ? buffer : mrb_str_set_encoding(buffer, encoding);
}

void mrb_init_pack(mrb_state *mrb) {
  mrb_define_method_id(mrb, mrb->array_class, MRB_SYM(pack), array_pack, MRB_ARGS_ANY());
}
