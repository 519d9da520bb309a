// Joining, repeating, padding, trimming and reversing.
#include "text.h"

static mrb_value str_plus(mrb_state *mrb, mrb_value self) {
  return mrb_str_plus(mrb, self, string_argument(mrb));
}

// Fills `len` bytes with copies of the pattern, the last of which may be cut short.
static void repeat(char *out, mrb_int len, mrb_value pattern) {
  if (RSTRING_LEN(pattern) == 1) {
    memset(out, RSTRING_PTR(pattern)[0], len);
    return;
  }
  mrb_int done = len < RSTRING_LEN(pattern) ? len : RSTRING_LEN(pattern);
  memcpy(out, RSTRING_PTR(pattern), done);
  for (; done < len; done *= 2) memcpy(out + done, out, done < len - done ? done : len - done);
}

static mrb_value str_times(mrb_state *mrb, mrb_value self) {
  mrb_int times = to_index(mrb, only_argument(mrb)), len;
  if (times < 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "negative argument");
  if (mrb_int_mul_overflow(times, RSTRING_LEN(self), &len))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "argument too big");
  mrb_coderange range = len == 0 || str_broken_p(self) ? MRB_CR_UNKNOWN : mrb_str_coderange(self);
  mrb_value result = mrb_str_alloc(mrb, len, mrb_str_encoding(self) | range);
  repeat(RSTRING_PTR(result), len, self);
  return result;
}

static mrb_value append_code(mrb_state *mrb, mrb_value str, mrb_int code) {
  char bytes[4];
  mrb_encoding encoding = mrb_str_encoding(str);
  if (encoding == MRB_ENC_ASCII && code > 0x7f) encoding = MRB_ENC_BINARY;
  mrb_str_cat_bytes(mrb, str, bytes, mrb_encode_code(mrb, bytes, code, encoding));
  return mrb_str_set_encoding(str, encoding);
}

static inline mrb_value append_value(mrb_state *mrb, mrb_value str, mrb_value value) {
  if (mrb_string_p(value)) return mrb_str_cat_str(mrb, str, value);
  if (mrb_integer_p(value)) return append_code(mrb, str, mrb_integer(value));
  if (mrb_bigint_p(value)) mrb_raise(mrb, E_RANGE_ERROR, "bignum out of char range");
  return mrb_str_cat_str(mrb, str, mrb_str_coerce(mrb, value));
}

static mrb_value str_append(mrb_state *mrb, mrb_value self) {
  return append_value(mrb, self, only_argument(mrb));
}

// The arguments are joined first, because the receiver may be one of them.
static mrb_value joined_arguments(mrb_state *mrb, mrb_value self,
                                  mrb_value (*append)(mrb_state *, mrb_value, mrb_value)) {
  str_check_frozen(mrb, self);
  mrb_value joined = str_buffer(mrb, 0, mrb_str_encoding(self));
  for (mrb_int i = 0, argc = argument_count(mrb); i < argc; i++) append(mrb, joined, argument_list(mrb)[i]);
  return joined;
}

static mrb_value str_concat(mrb_state *mrb, mrb_value self) {
  if (argument_count(mrb) == 1) return str_append(mrb, self);
  return mrb_str_cat_str(mrb, self, joined_arguments(mrb, self, append_value));
}

static mrb_value str_prepend(mrb_state *mrb, mrb_value self) {
  mrb_str_splice(
      mrb, self, 0, 0,
      argument_count(mrb) == 1 ? string_argument(mrb) : joined_arguments(mrb, self, mrb_str_append));
  return self;
}

static mrb_value append_as_bytes(mrb_state *mrb, mrb_value str, mrb_value value) {
  if (mrb_string_p(value)) {
    mrb_str_cat_bytes(mrb, str, RSTRING_PTR(value), RSTRING_LEN(value));
  } else if (mrb_integer_p(value) || mrb_bigint_p(value)) {
    char byte = to_wrapped(mrb, value);
    mrb_str_cat_bytes(mrb, str, &byte, 1);
  } else {
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected String or Integer)", value);
  }
  return str;
}

static mrb_value str_append_as_bytes(mrb_state *mrb, mrb_value self) {
  return append_as_bytes(
      mrb, self,
      argument_count(mrb) == 1 ? only_argument(mrb) : joined_arguments(mrb, self, append_as_bytes));
}

static mrb_value str_clear(mrb_state *mrb, mrb_value self) {
  mrb_str_keep(mrb, self, 0, 0);
  return self;
}

static mrb_int padding_bytes(mrb_state *mrb, mrb_value pad, mrb_int chars) {
  if (RSTRING_LEN(pad) == 1) return chars;
  mrb_int pad_chars = mrb_str_char_len(mrb, pad);
  return chars / pad_chars * RSTRING_LEN(pad) + mrb_str_char_to_byte(mrb, pad, chars % pad_chars);
}

// `halves_left` says how much of the padding goes before the text: none, one half or both.
static mrb_value justify(mrb_state *mrb, mrb_value self, int halves_left) {
  argument_pair arguments = str_argument_pair(mrb, 1, 2);
  mrb_int width = to_index(mrb, arguments.first);
  mrb_value pad =
      mrb_undef_p(arguments.second) ? mrb_str_new_lit(mrb, " ") : mrb_str_coerce(mrb, arguments.second);
  if (RSTRING_LEN(pad) == 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "zero width padding");
  mrb_encoding encoding = mrb_str_common_encoding(mrb, self, pad);
  mrb_int size = mrb_str_char_len(mrb, self), len = RSTRING_LEN(self);
  if (width <= size) return mrb_str_dup(mrb, self);
  if (width > MRB_INT_MAX / 8) mrb_raise(mrb, E_ARGUMENT_ERROR, "argument too big");
  mrb_int left_chars = (width - size) * halves_left / 2;
  mrb_int left = padding_bytes(mrb, pad, left_chars),
          right = padding_bytes(mrb, pad, width - size - left_chars);
  mrb_value result = mrb_str_alloc(mrb, left + len + right, encoding);
  repeat(RSTRING_PTR(result), left, pad);
  copy_bytes(RSTRING_PTR(result) + left, RSTRING_PTR(self), len);
  repeat(RSTRING_PTR(result) + left + len, right, pad);
  return result;
}

static mrb_value str_ljust(mrb_state *mrb, mrb_value self) { return justify(mrb, self, 0); }
static mrb_value str_center(mrb_state *mrb, mrb_value self) { return justify(mrb, self, 1); }
static mrb_value str_rjust(mrb_state *mrb, mrb_value self) { return justify(mrb, self, 2); }

enum { LEFT = 1, RIGHT = 2, IN_PLACE = 4 };

static inline mrb_value trim(mrb_state *mrb, mrb_value self, mrb_int start, mrb_int end, int mode) {
  if (!(mode & IN_PLACE)) return mrb_str_byte_subseq(mrb, self, start, end - start);
  str_check_frozen(mrb, self);
  if (end - start == RSTRING_LEN(self)) return mrb_nil_value();
  mrb_str_keep(mrb, self, start, end - start);
  return self;
}

static mrb_value strip_selected(mrb_state *mrb, mrb_value self, int mode) {
  char_selector selector;
  mrb_selector_from_arguments(mrb, self, &selector);
  mrb_int start = 0, end = RSTRING_LEN(self);
  for (mrb_int next = 0; mode & LEFT && start < end; start = next) {
    if (!selector_has(&selector, str_next_code(self, &next))) break;
  }
  while (mode & RIGHT && start < end) {
    mrb_int last = str_char_start(self, end - 1), next = last;
    if (!selector_has(&selector, str_next_code(self, &next))) break;
    end = last;
  }
  return trim(mrb, self, start, end, mode);
}

static mrb_value strip(mrb_state *mrb, mrb_value self, int mode) {
  if (argument_count(mrb) > 0) return strip_selected(mrb, self, mode);
  const char *p = RSTRING_PTR(self);
  mrb_int start = 0, end = RSTRING_LEN(self);
  while (mode & LEFT && start < end && (space_p(p[start]) || !p[start])) start++;
  if (mode & LEFT && start < end && p[start] & 0x80 && str_utf8_p(self) && str_width_at(self, start) == 1)
    mrb_str_check_valid(mrb, self);
  if (mode & RIGHT && str_broken_p(self)) {
    mrb_raisef(mrb, mrb_encoding_error(mrb, MRB_SYM(CompatibilityError)), "invalid byte sequence in %s",
               mrb_encoding_name(mrb_str_encoding(self)));
  }
  while (mode & RIGHT && start < end && (space_p(p[end - 1]) || !p[end - 1])) end--;
  return trim(mrb, self, start, end, mode);
}

static mrb_value str_strip(mrb_state *mrb, mrb_value self) { return strip(mrb, self, LEFT | RIGHT); }
static mrb_value str_lstrip(mrb_state *mrb, mrb_value self) { return strip(mrb, self, LEFT); }
static mrb_value str_rstrip(mrb_state *mrb, mrb_value self) { return strip(mrb, self, RIGHT); }
static mrb_value str_strip_bang(mrb_state *mrb, mrb_value self) {
  return strip(mrb, self, LEFT | RIGHT | IN_PLACE);
}
static mrb_value str_lstrip_bang(mrb_state *mrb, mrb_value self) { return strip(mrb, self, LEFT | IN_PLACE); }
static mrb_value str_rstrip_bang(mrb_state *mrb, mrb_value self) {
  return strip(mrb, self, RIGHT | IN_PLACE);
}

static mrb_int chomped_length(mrb_state *mrb, mrb_value self) {
  mrb_value separator = optional_argument(mrb);
  if (mrb_undef_p(separator)) separator = GLOBAL("$/");
  if (mrb_nil_p(separator)) return RSTRING_LEN(self);
  if (!mrb_string_p(separator)) separator = mrb_str_coerce(mrb, separator);
  const char *p = RSTRING_PTR(self);
  mrb_int len = RSTRING_LEN(self);
  if (newline_p(separator)) {
    return len > 0 && p[len - 1] == '\r' ? len - 1 : without_newline(p, len);
  }
  if (RSTRING_LEN(separator) == 0) {
    while (len > 0 && p[len - 1] == '\n') len = without_newline(p, len);
    return len;
  }
  str_check_compatible(mrb, self, separator);
  mrb_int rest = len - RSTRING_LEN(separator);
  if (rest < 0 || memcmp(p + rest, RSTRING_PTR(separator), len - rest) != 0 || str_broken_p(separator))
    return len;
  return rest;
}

static mrb_int chopped_length(mrb_value self) {
  mrb_int len = RSTRING_LEN(self);
  if (len == 0 || RSTRING_PTR(self)[len - 1] == '\n') return without_newline(RSTRING_PTR(self), len);
  // As in CRuby, stray continuation bytes go with whatever is before them.
  while (len > 1 && str_utf8_p(self) && (RSTRING_PTR(self)[len - 1] & 0xc0) == 0x80) len--;
  return len - 1;
}

static mrb_value str_chomp(mrb_state *mrb, mrb_value self) {
  return trim(mrb, self, 0, chomped_length(mrb, self), 0);
}
static mrb_value str_chop(mrb_state *mrb, mrb_value self) {
  return trim(mrb, self, 0, chopped_length(self), 0);
}

static mrb_value str_chomp_bang(mrb_state *mrb, mrb_value self) {
  return trim(mrb, self, 0, chomped_length(mrb, self), IN_PLACE);
}

static mrb_value str_chop_bang(mrb_state *mrb, mrb_value self) {
  return trim(mrb, self, 0, chopped_length(self), IN_PLACE);
}

static mrb_value str_reverse(mrb_state *mrb, mrb_value self) {
  mrb_bool single_byte = mrb_str_single_byte_p(self);
  mrb_value result = mrb_str_alloc(mrb, RSTRING_LEN(self), str_inherited_flags(self));
  const char *p = RSTRING_PTR(self), *end = RSTRING_END(self);
  char *out = RSTRING_END(result);
  for (; single_byte && end - p >= 8; p += 8) {
    uint64_t word = __builtin_bswap64(load64(p));
    memcpy(out -= 8, &word, 8);
  }
  while (p < end) {
    int width = single_byte ? 1 : utf8_width(p, end);
    copy_bytes(out -= width, p, width);
    p += width;
  }
  return result;
}

static mrb_value str_reverse_bang(mrb_state *mrb, mrb_value self) {
  return mrb_str_replace(mrb, self, str_reverse(mrb, self));
}

void mrb_init_string_edit(mrb_state *mrb) {
  STRING_METHOD(MRB_OPSYM(add), str_plus, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_OPSYM(mul), str_times, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_OPSYM(lshift), str_append, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM(concat), str_concat, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(prepend), str_prepend, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(append_as_bytes), str_append_as_bytes, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(clear), str_clear, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(ljust), str_ljust, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM(center), str_center, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM(rjust), str_rjust, MRB_ARGS_ARG(1, 1));
  STRING_METHOD(MRB_SYM(strip), str_strip, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(lstrip), str_lstrip, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(rstrip), str_rstrip, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(strip), str_strip_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(lstrip), str_lstrip_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(rstrip), str_rstrip_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(chomp), str_chomp, MRB_ARGS_OPT(1));
  STRING_METHOD(MRB_SYM_B(chomp), str_chomp_bang, MRB_ARGS_OPT(1));
  STRING_METHOD(MRB_SYM(chop), str_chop, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM_B(chop), str_chop_bang, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(reverse), str_reverse, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM_B(reverse), str_reverse_bang, MRB_ARGS_NONE());
}
