// The syntax of numbers in text: to_i, to_f, and what Integer() and Float() accept.
#include <stdlib.h>

#include "text.h"

static inline const char *skip_spaces(const char *p, const char *end) {
  while (p < end && space_p(*p)) p++;
  return p;
}

// Digits with single underscores between them.
static inline const char *skip_digits(const char *p, const char *end, int base) {
  while (p < end && digit_value(*p) < base) {
    p++;
    if (end - p > 1 && *p == '_' && digit_value(p[1]) < base) p++;
  }
  return p;
}

static mrb_value without_underscores(mrb_state *mrb, const char *p, const char *end) {
  mrb_value clean = mrb_str_alloc(mrb, end - p, MRB_ENC_UTF8);
  char *out = RSTRING_PTR(clean);
  for (; p < end; p++) {
    if (*p != '_') *out++ = *p;
  }
  return str_finish(clean, out);
}

static mrb_noreturn void not_a_number(mrb_state *mrb, mrb_value str, const char *kind) {
  if (memchr(RSTRING_PTR(str), '\0', RSTRING_LEN(str))) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "string %scontains null byte", *kind == 'F' ? "for Float " : "");
  }
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid value for %s(): %!v", kind, str);
}

static int prefix_base(const char *p, const char *end) {
  if (end - p < 2 || *p != '0') return 0;
  char letter = p[1] | 0x20;
  return letter == 'x' ? 16 : letter == 'b' ? 2 : letter == 'o' ? 8 : letter == 'd' ? 10 : 0;
}

// A base of zero or less lets a prefix choose; without one it is 10, or minus the base.
MRB_API mrb_value mrb_str_to_integer(mrb_state *mrb, mrb_value str, mrb_int base, mrb_bool strict) {
  str = mrb_str_coerce(mrb, str);
  const char *end = RSTRING_END(str), *p = skip_spaces(RSTRING_PTR(str), end);
  mrb_bool negative = p < end && *p == '-';
  if (p < end && (*p == '-' || *p == '+')) p++;
  int prefix = prefix_base(p, end);
  if (base <= 0)
    base = prefix ? prefix : end - p > 1 && *p == '0' ? 8 : base < -1 ? (mrb_int) - (uint64_t)base : 10;
  if (base < 2 || base > 36) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid radix %i", base);
  if (prefix == base) p += 2;

  const char *digits_end = skip_digits(p, end, base);
  if (strict && (digits_end == p || skip_spaces(digits_end, end) != end)) not_a_number(mrb, str, "Integer");
  mrb_int n = 0;
  for (const char *digit = p; digit < digits_end; digit++) {
    if (*digit == '_') continue;
    if (mrb_int_mul_overflow(n, base, &n) || mrb_int_sub_overflow(n, digit_value(*digit), &n) ||
        (n == MRB_INT_MIN && !negative)) {
      mrb_value large = mrb_bint_new_str(mrb, p, digits_end - p, negative ? -base : base);
      mrb_gc_keep(mrb_ptr(str));
      return large;
    }
  }
  return mrb_int_value(mrb, negative ? n : -n);
}

// The end of the Float at p, which is p if there is none.
static const char *skip_float(const char *start, const char *end, int base) {
  const char *p = skip_digits(start, end, base);
  if (p < end && *p == '.' && (base == 10 || p > start)) {
    const char *fraction_end = skip_digits(p + 1, end, base);
    if (p > start || fraction_end > p + 1) p = fraction_end;
  }
  if (p == start || p == end || (*p | 0x20) != (base == 16 ? 'p' : 'e')) return p;
  const char *exponent = p + 1 + (end - p > 1 && (p[1] == '-' || p[1] == '+'));
  const char *exponent_end = skip_digits(exponent, end, 10);
  return exponent_end > exponent ? exponent_end : p;
}

// With at most 15 digits and no exponent, one division of exact values rounds correctly.
static mrb_bool read_short_decimal(const char *p, const char *end, double *value) {
  if (end - p > 15) return FALSE;
  int64_t digits = 0, scale = 0;
  for (; p < end; p++) {
    if (*p == '.') {
      scale = 1;
    } else if (ISDIGIT(*p)) {
      digits = digits * 10 + (*p - '0');
      scale *= 10;
    } else {
      return FALSE;
    }
  }
  *value = scale ? (double)digits / scale : digits;
  return TRUE;
}

MRB_API double mrb_str_to_dbl(mrb_state *mrb, mrb_value str, mrb_bool strict) {
  str = mrb_str_coerce(mrb, str);
  const char *end = RSTRING_END(str), *p = skip_spaces(RSTRING_PTR(str), end);
  mrb_bool negative = p < end && *p == '-';
  if (p < end && (*p == '-' || *p == '+')) p++;
  mrb_bool hex = strict && prefix_base(p, end) == 16;
  const char *digits = hex ? p + 2 : p, *digits_end = skip_float(digits, end, hex ? 16 : 10);
  if (strict && (digits_end == digits || skip_spaces(digits_end, end) != end))
    not_a_number(mrb, str, "Float");
  if (digits_end == digits) return 0.0;
  double value;
  if (!read_short_decimal(p, digits_end, &value)) {
    char *clean = RSTRING_PTR(without_underscores(mrb, p, digits_end)), *stop;
    if (hex) {
      value = strtod(clean, NULL);
    } else {
      mrb_read_float(clean, &stop, &value);
    }
  }
  return negative ? -value : value;
}

static mrb_value str_to_i(mrb_state *mrb, mrb_value self) {
  mrb_value given = optional_argument(mrb);
  mrb_int plain = mrb_undef_p(given) ? mrb_str_plain_number(self) : -1;
  if (plain >= 0) return mrb_fixnum_value(plain);
  mrb_int base = mrb_undef_p(given) ? 10 : to_index(mrb, given);
  if (base < 0) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid radix %i", base);
  return mrb_str_to_integer(mrb, self, base, FALSE);
}

static mrb_value str_hex(mrb_state *mrb, mrb_value self) { return mrb_str_to_integer(mrb, self, 16, FALSE); }
static mrb_value str_oct(mrb_state *mrb, mrb_value self) { return mrb_str_to_integer(mrb, self, -8, FALSE); }
static mrb_value str_to_f(mrb_state *mrb, mrb_value self) {
  return mrb_float_value(mrb, mrb_str_to_dbl(mrb, self, FALSE));
}

static mrb_value str_sum(mrb_state *mrb, mrb_value self) {
  mrb_value given = optional_argument(mrb);
  mrb_int bits = mrb_undef_p(given) ? 16 : to_index(mrb, given);
  const uint64_t even_bytes = 0x00ff00ff00ff00ff, lanes = 0x0001000100010001;
  const char *p = RSTRING_PTR(self), *end = RSTRING_END(self);
  uint64_t sum = 0;
  for (; end - p >= 8; p += 8)
    sum += (((load64(p) & even_bytes) + (load64(p) >> 8 & even_bytes)) * lanes) >> 48;
  for (; p < end; p++) sum += (uint8_t)*p;
  return mrb_int_value(mrb, bits > 0 && bits < 64 ? sum & ((UINT64_C(1) << bits) - 1) : sum);
}

void mrb_init_string_number(mrb_state *mrb) {
  STRING_METHOD(MRB_SYM(to_i), str_to_i, MRB_ARGS_OPT(1));
  STRING_METHOD(MRB_SYM(hex), str_hex, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(oct), str_oct, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(to_f), str_to_f, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(sum), str_sum, MRB_ARGS_OPT(1));
}
