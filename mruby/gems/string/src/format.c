// Kernel#format and String#%.
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "../core/text.h"

typedef enum { UNDECIDED, IN_ORDER, NUMBERED, NAMED } argument_style;

typedef struct {
  mrb_state *mrb;
  mrb_value out;
  const mrb_value *argv;
  mrb_int argc, used;
  argument_style style;
  const char *p, *end;
} formatter;

typedef struct {
  mrb_bool left, zero, alternate;
  char sign;                 // '+', ' ' or NUL
  mrb_int width, precision;  // -1 if not given
  mrb_value value;           // undef unless named or numbered
} directive;

static mrb_noreturn void malformed(formatter *f, const char *message) {
  mrb_state *mrb = f->mrb;
  mrb_raise(mrb, E_ARGUMENT_ERROR, message);
}

static mrb_value argument_at(formatter *f, mrb_int position) {
  if (position > f->argc) malformed(f, "too few arguments");
  return f->argv[position - 1];
}

static mrb_value next_argument(formatter *f) {
  mrb_state *mrb = f->mrb;
  if (f->style > IN_ORDER) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "unnumbered(%i) mixed with %s", f->used + 1,
               f->style == NAMED ? "named" : "numbered");
  }
  f->style = IN_ORDER;
  return argument_at(f, ++f->used);
}

static mrb_value numbered_argument(formatter *f, mrb_int position) {
  mrb_state *mrb = f->mrb;
  if (f->style == IN_ORDER)
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "numbered(%i) after unnumbered(%i)", position, f->used);
  if (f->style == NAMED) mrb_raisef(mrb, E_ARGUMENT_ERROR, "numbered(%i) after named", position);
  if (position < 1) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid index - %i$", position);
  f->style = NUMBERED;
  return argument_at(f, position);
}

// Reads <name> or {name}, whose bracket has just been passed.
static mrb_value named_argument(formatter *f, char closing) {
  mrb_state *mrb = f->mrb;
  const char *start = f->p - 1, *stop = memchr(f->p, closing, f->end - f->p);
  if (!stop) malformed(f, "malformed name - unmatched parenthesis");
  f->p = stop + 1;
  size_t len = f->p - start;
  if (f->style == IN_ORDER)
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "named%l after unnumbered(%i)", start, len, f->used);
  if (f->style == NUMBERED) mrb_raisef(mrb, E_ARGUMENT_ERROR, "named%l after numbered", start, len);
  f->style = NAMED;
  mrb_value hash = f->argc == 1 ? mrb_check_hash_type(mrb, f->argv[0]) : mrb_nil_value();
  if (!mrb_hash_p(hash)) malformed(f, "one hash required");
  mrb_value key = mrb_symbol_value(mrb_intern(mrb, start + 1, len - 2)), value = mrb_hash_get(mrb, hash, key);
  if (mrb_nil_p(value) && !mrb_hash_key_p(mrb, hash, key)) {
    mrb_value error = mrb_exc_new_str(mrb, E_KEY_ERROR, mrb_format(mrb, "key%l not found", start, len));
    mrb_iv_set(mrb, error, MRB_SYM(receiver), hash);
    mrb_iv_set(mrb, error, MRB_SYM(key), key);
    mrb_exc_raise(mrb, error);
  }
  return value;
}

static mrb_int read_number(formatter *f, const char *too_big) {
  mrb_int n = 0;
  for (; f->p < f->end && ISDIGIT(*f->p); f->p++) {
    n = n * 10 + (*f->p - '0');
    if (n > INT_MAX) malformed(f, too_big);
  }
  return n;
}

// Reads what follows a `*`, and returns that argument.
static mrb_int read_star(formatter *f, const char *too_big) {
  const char *start = f->p;
  mrb_int position = read_number(f, too_big);
  mrb_bool numbered = f->p < f->end && *f->p == '$';
  f->p = numbered ? f->p + 1 : start;
  mrb_int n = to_index(f->mrb, numbered ? numbered_argument(f, position) : next_argument(f));
  if (n > INT_MAX || n < -INT_MAX) malformed(f, too_big);
  return n;
}

static inline void put(formatter *f, const char *p, mrb_int len) {
  if (len > 0) copy_bytes(mrb_str_extend(f->mrb, f->out, len), p, len);
}

static inline void fill(formatter *f, char byte, mrb_int count) {
  if (count > 0) memset(mrb_str_extend(f->mrb, f->out, count), byte, count);
}

static void put_text(formatter *f, const directive *d, mrb_value text) {
  mrb_state *mrb = f->mrb;
  if (d->precision >= 0) text = mrb_str_substr(mrb, text, 0, d->precision);
  mrb_int padding = d->width > 0 ? d->width - mrb_str_char_len(mrb, text) : 0;
  if (!d->left) fill(f, ' ', padding);
  mrb_str_cat_str(mrb, f->out, text);
  if (d->left) fill(f, ' ', padding);
}

static void put_character(formatter *f, directive *d, mrb_value value) {
  mrb_state *mrb = f->mrb;
  mrb_value text = mrb_integer_p(value) ? mrb_nil_value() : mrb_check_string_type(mrb, value);
  if (mrb_nil_p(text)) {
    mrb_int code = to_index(mrb, value);
    mrb_encoding encoding = mrb_str_encoding(f->out);
    if (code < 0 || (encoding == MRB_ENC_UTF8 && !unicode_scalar_p(code))) malformed(f, "invalid character");
    if (encoding == MRB_ENC_ASCII && code > 0x7f) encoding = MRB_ENC_BINARY;
    char bytes[4];
    text =
        mrb_str_set_encoding(mrb_str_new(mrb, bytes, mrb_encode_code(mrb, bytes, code, encoding)), encoding);
  }
  d->precision = 1;
  put_text(f, d, text);
}

// A number laid out as: spaces, sign, prefix, copies of `filler`, digits, spaces.
typedef struct {
  char sign, filler;
  const char *prefix, *digits;
  mrb_int len, fill;
} numeral;

static void put_numeral(formatter *f, const directive *d, numeral n) {
  mrb_int prefix_len = *n.prefix ? strlen(n.prefix) : 0, used = (n.sign != 0) + prefix_len + n.fill + n.len;
  mrb_int padding = d->width > used ? d->width - used : 0;
  char *out = mrb_str_extend(f->mrb, f->out, used + padding);
  if (padding > 0) {
    if (d->zero && !d->left) {
      n.fill += padding;
    } else {
      memset(d->left ? out + used : out, ' ', padding);
      if (!d->left) out += padding;
    }
  }
  if (n.sign) *out++ = n.sign;
  copy_bytes(out, n.prefix, prefix_len);
  if (n.fill > 0) memset(out + prefix_len, n.filler, n.fill);
  copy_bytes(out + prefix_len + n.fill, n.digits, n.len);
}

static mrb_value convert(mrb_state *mrb, mrb_sym kernel_function, mrb_value value) {
  return mrb_funcall_argv(mrb, mrb_obj_value(mrb->kernel_module), kernel_function, 1, &value);
}

static void upcase(char *p, mrb_int len) {
  for (mrb_int i = 0; i < len; i++) p[i] = TOUPPER(p[i]);
}

// Turns the digits of a magnitude into those of its two's complement, led by one highest digit.
// `digits[0]` is the minus sign. Returns the new start.
static char *complement(char *digits, char *end, int base) {
  int carry = 1;
  for (char *p = end - 1; p > digits; p--) {
    int digit = base - 1 - digit_value(*p) + carry;
    carry = digit == base;
    *p = mrb_digitmap[carry ? 0 : digit];
  }
  *digits = mrb_digitmap[base - 1];
  while (digits + 1 < end && digits[1] == *digits) digits++;
  return digits;
}

static void put_integer(formatter *f, directive *d, mrb_value value, char conversion) {
  mrb_state *mrb = f->mrb;
  if (!mrb_integer_p(value) && !mrb_bigint_p(value)) value = convert(mrb, MRB_SYM(Integer), value);
  char small = conversion | 0x20, buffer[MRB_INT_BIT + 1], *end = buffer + sizeof buffer, *digits = end;
  int shift = small == 'x' ? 4 : small == 'o' ? 3 : small == 'b' ? 1 : 0, base = shift ? 1 << shift : 10;
  if (!mrb_integer_p(value)) {
    mrb_value text = mrb_integer_to_str(mrb, value, base);
    digits = RSTRING_PTR(text);
    end = RSTRING_END(text);
  } else if (base == 10) {
    digits = mrb_write_decimal(end, mrb_integer(value));
  } else {
    uint64_t rest = mrb_integer(value) < 0 ? -(uint64_t)mrb_integer(value) : (uint64_t)mrb_integer(value);
    do {
      *--digits = mrb_digitmap[rest & (base - 1)];
    } while (rest >>= shift);
    if (mrb_integer(value) < 0) *--digits = '-';
  }

  numeral n = {.sign = d->sign, .filler = '0', .prefix = ""};
  mrb_bool zero = *digits == '0', dots = *digits == '-' && base != 10 && !d->sign;
  mrb_int precision = d->precision;
  char prefix[5] = "";
  if (dots) {
    digits = complement(digits, end, base);
    precision -= 2;
  } else if (*digits == '-') {
    n.sign = *digits++;
  }
  if (conversion == 'X') upcase(digits, end - digits);
  if (d->alternate && !zero && (base == 2 || base == 16)) {
    prefix[0] = '0';
    prefix[1] = conversion;
  }
  if (dots) {
    strcat(prefix, "..");
    n.filler = *digits;
  }
  if (zero && precision == 0 && !(d->alternate && base == 8)) digits = end;
  n.prefix = prefix;
  n.digits = digits;
  n.len = end - digits;
  n.fill = precision > n.len ? precision - n.len : d->alternate && base == 8 && !zero && !dots;
  if (d->precision >= 0) d->zero = FALSE;
  put_numeral(f, d, n);
}

// Writes a scaled Integer's digits with a point before the last `precision` of them.
static void put_scaled(formatter *f, const directive *d, char sign, const char *digits, mrb_int len,
                       mrb_int precision) {
  char buffer[64];
  mrb_int whole = len > precision ? len - precision : 1, total = whole + 1 + precision;
  char *text = total <= (mrb_int)sizeof buffer ? buffer : RSTRING_PTR(mrb_str_new(f->mrb, NULL, total));
  for (mrb_int i = total - 1; i >= 0; i--) text[i] = i == whole ? '.' : len > 0 ? digits[--len] : '0';
  put_numeral(f, d, (numeral){sign, '0', "", text, total - (precision == 0 && !d->alternate), 0});
}

static double power_of_ten(int exponent) {
  static const double exact[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  return exponent < 16 ? exact[exponent] : pow(10, exponent);
}

// %f of an Integer or a Rational is exact, and rounds halves away from zero.
static void put_exact(formatter *f, const directive *d, mrb_value value, mrb_int precision) {
  mrb_state *mrb = f->mrb;
  mrb_int small = 0;
  if (mrb_fixnum_p(value) && precision < 16 &&
      !mrb_int_mul_overflow(llabs(mrb_fixnum(value)), power_of_ten(precision), &small)) {
    char buffer[24], *end = buffer + sizeof buffer, *digits = mrb_write_decimal(end, small);
    return put_scaled(f, d, mrb_fixnum(value) < 0 ? '-' : d->sign, digits, end - digits, precision);
  }
  mrb_value scale = mrb_funcall_id(mrb, mrb_fixnum_value(10), MRB_OPSYM(pow), 1, mrb_fixnum_value(precision));
  mrb_value scaled =
      mrb_funcall_id(mrb, mrb_funcall_id(mrb, value, MRB_SYM(abs), 0), MRB_OPSYM(mul), 1, scale);
  mrb_value digits = mrb_obj_as_string(mrb, mrb_funcall_id(mrb, scaled, MRB_SYM(round), 0));
  char sign = mrb_test(mrb_funcall_id(mrb, value, MRB_OPSYM(lt), 1, mrb_fixnum_value(0))) ? '-' : d->sign;
  put_scaled(f, d, sign, RSTRING_PTR(digits), RSTRING_LEN(digits), precision);
}

// magnitude * 10^precision, correctly rounded, when 128 bits are enough to find it.
static mrb_bool scale_float(double magnitude, mrb_int precision, mrb_int *scaled) {
  uint64_t bits;
  memcpy(&bits, &magnitude, sizeof bits);
  int shift = 1075 - (int)(bits >> 52);
  if (precision > 18 || shift < 1 || shift > 127) return FALSE;
  unsigned __int128 exact = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
  for (mrb_int i = 0; i < precision; i++) exact *= 10;
  unsigned __int128 half = (unsigned __int128)1 << (shift - 1);
  unsigned __int128 rounded = (exact + half - 1 + (exact >> shift & 1)) >> shift;
  *scaled = rounded;
  return rounded <= MRB_INT_MAX;
}

// Asked for at most 14 digits, CRuby takes a Float within rounding error of a tie for the tie, and
// rounds to even: 2.675 prints as 2.68 though it is a little less. This returns the Float that prints so.
static double settle_tie(double magnitude, char conversion, mrb_int precision) {
  if (magnitude < 1e-300 || conversion == 'a') return magnitude;
  if (conversion == 'f' && precision < 16) {
    double scaled = magnitude * power_of_ten(precision);
    if (scaled > 1e15 || fabs(scaled - (int64_t)scaled - 0.5) > scaled * 1e-14) return magnitude;
  }
  int exponent = floor(log10(magnitude));
  mrb_int count = conversion == 'f'   ? exponent + 1 + precision
                  : conversion == 'e' ? precision + 1
                                      : precision + !precision;
  if (count < 1 || count > 14) return magnitude;
  double scale = power_of_ten(abs(exponent)), rest = exponent < 0 ? magnitude * scale : magnitude / scale;
  double error =
      ((2 + __builtin_popcount(abs(exponent) >> 4)) * rest + 7) * 0x1p-52 * power_of_ten(count - 1);
  int64_t digits = 0;
  for (mrb_int i = 0; i < count; i++) {
    if (i > 0) rest *= 10;
    digits = digits * 10 + (int)rest;
    rest -= (int)rest;
  }
  if (rest > 0.5 + error || rest < 0.5 - error) return magnitude;
  double even = (digits + digits % 2) / power_of_ten(count - 1);
  return exponent < 0 ? even / scale : even * scale;
}

static void put_float(formatter *f, directive *d, mrb_value value, char conversion) {
  mrb_state *mrb = f->mrb;
  mrb_int precision = d->precision < 0 && (conversion | 0x20) != 'a' ? 6 : d->precision, scaled;
  if (conversion == 'f' &&
      (mrb_integer_p(value) || mrb_bigint_p(value) || mrb_type(value) == MRB_TT_RATIONAL)) {
    d->alternate = FALSE;
    return put_exact(f, d, value, precision);
  }
  double number = mrb_as_float(mrb, mrb_float_p(value) ? value : convert(mrb, MRB_SYM(Float), value));
  char sign = signbit(number) && !isnan(number) ? '-' : d->sign, buffer[64], *text = buffer;
  number = fabs(number);
  if (!isfinite(number)) {
    d->zero = FALSE;
    return put_numeral(f, d, (numeral){sign, '0', "", isnan(number) ? "NaN" : "Inf", 3, 0});
  }
  number = settle_tie(number, conversion | 0x20, precision);
  if (conversion == 'f' && scale_float(number, precision, &scaled)) {
    char *end = buffer + sizeof buffer, *digits = mrb_write_decimal(end, scaled);
    return put_scaled(f, d, sign, digits, end - digits, precision);
  }
  char pattern[] = {'%', d->alternate ? '#' : '-', '.', '*', conversion, '\0'};
  int len = snprintf(buffer, sizeof buffer, pattern, (int)precision, number);
  if (len < 0) malformed(f, "precision too big");
  if (len >= (int)sizeof buffer) {
    text = RSTRING_PTR(mrb_str_new(mrb, NULL, len));
    snprintf(text, (size_t)len + 1, pattern, (int)precision, number);
  }
  const char *prefix = conversion == 'a' ? "0x" : conversion == 'A' ? "0X" : "";
  put_numeral(f, d, (numeral){sign, '0', prefix, text + strlen(prefix), len - strlen(prefix), 0});
}

static void put_value(formatter *f, directive *d, char conversion) {
  mrb_state *mrb = f->mrb;
  if (!conversion || !strchr("sdfxcpiuXobBeEgGaA", conversion)) {
    if (!ISPRINT(conversion)) malformed(f, "malformed format string");
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "malformed format string - %%%c", conversion);
  }
  mrb_value value = mrb_undef_p(d->value) ? next_argument(f) : d->value;
  switch (conversion) {
    case 's':
      return put_text(f, d, mrb_obj_as_string(mrb, value));
    case 'p':
      return put_text(f, d, mrb_obj_as_string(mrb, mrb_inspect(mrb, value)));
    case 'c':
      return put_character(f, d, value);
    case 'f':
    case 'e':
    case 'E':
    case 'g':
    case 'G':
    case 'a':
    case 'A':
      return put_float(f, d, value, conversion);
    default:
      return put_integer(f, d, value, conversion);
  }
}

static void put_directive(formatter *f) {
  directive d = {.width = -1, .precision = -1, .value = mrb_undef_value()};
  const char *start = f->p;
  mrb_bool has_precision = FALSE;
  for (;;) {
    if (f->p == f->end) {
      malformed(f, f->p > start && ISDIGIT(f->p[-1])
                       ? "malformed format string - %*[0-9]"
                       : "incomplete format specifier; use %% (double %) instead");
    }
    char c = *f->p++;
    mrb_int n;
    switch (c) {
      case ' ':
      case '+':
      case '-':
      case '0':
      case '#':
        if (has_precision) malformed(f, "flag after precision");
        if (d.width >= 0) malformed(f, "flag after width");
        if (c == '+' || (c == ' ' && !d.sign)) d.sign = c;
        d.left |= c == '-';
        d.zero |= c == '0';
        d.alternate |= c == '#';
        break;
      case '*':
      case '1' ... '9':
        if (c != '*') f->p--;
        n = c == '*' ? read_star(f, "width too big") : read_number(f, "width too big");
        if (c != '*' && f->p < f->end && *f->p == '$') {
          if (!mrb_undef_p(d.value)) malformed(f, "value given twice");
          f->p++;
          d.value = numbered_argument(f, n);
          break;
        }
        if (d.width >= 0) malformed(f, "width given twice");
        if (has_precision) malformed(f, "width after precision");
        d.left |= n < 0;
        d.width = n < 0 ? -n : n;
        break;
      case '.':
        if (has_precision) malformed(f, "precision given twice");
        has_precision = TRUE;
        if (f->p < f->end && *f->p == '*') {
          f->p++;
          d.precision = read_star(f, "precision too big");
        } else {
          d.precision = read_number(f, "precision too big");
        }
        break;
      case '<':
      case '{':
        if (f->style == NAMED && !mrb_undef_p(d.value)) malformed(f, "named argument given twice");
        d.value = named_argument(f, c == '<' ? '>' : '}');
        if (c == '{') return put_value(f, &d, 's');
        break;
      case '%':
        if (d.left || d.zero || d.alternate || d.sign || d.width >= 0 || has_precision)
          malformed(f, "invalid format character - %");
        return put(f, "%", 1);
      default:
        return put_value(f, &d, c);
    }
  }
}

static mrb_value format_stable(mrb_state *mrb, mrb_int argc, const mrb_value *argv, mrb_value format) {
  format = mrb_str_dup(mrb, mrb_str_coerce(mrb, format));
  mrb_value out = str_buffer(mrb, RSTRING_LEN(format) + 8 * argc, mrb_str_encoding(format));
  formatter f = {.mrb = mrb,
                 .out = out,
                 .argv = argv,
                 .argc = argc,
                 .p = RSTRING_PTR(format),
                 .end = RSTRING_END(format)};
  int arena = mrb_gc_arena_save(mrb);
  while (f.p < f.end) {
    const char *start = f.p;
    while (f.p < f.end && *f.p != '%') f.p++;
    if (mrb_str_encoding(out) == mrb_str_encoding(format)) {
      put(&f, start, f.p - start);
    } else {
      mrb_str_cat_part(mrb, out, format, start - RSTRING_PTR(format), f.p - start);
    }
    if (f.p == f.end) break;
    f.p++;
    put_directive(&f);
    mrb_gc_arena_restore(mrb, arena);
  }
  return out;
}

// The arguments and the format are copied, since to_s may change either.
MRB_API mrb_value mrb_str_format(mrb_state *mrb, mrb_int argc, const mrb_value *argv, mrb_value format) {
  mrb_value copy = mrb_ary_new_from_values(mrb, argc, argv);
  return format_stable(mrb, argc, RARRAY_PTR(copy), format);
}

static mrb_value kernel_format(mrb_state *mrb, mrb_value self) {
  if (argument_count(mrb) == 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "too few arguments");
  return format_stable(mrb, argument_count(mrb) - 1, argument_list(mrb) + 1, argument_list(mrb)[0]);
}

static mrb_value str_format(mrb_state *mrb, mrb_value self) {
  mrb_value given = only_argument(mrb), list = mrb_check_array_type(mrb, given);
  if (mrb_nil_p(list)) return format_stable(mrb, 1, &given, self);
  return mrb_str_format(mrb, RARRAY_LEN(list), RARRAY_PTR(list), self);
}

void mrb_init_format(mrb_state *mrb) {
  mrb_define_module_function_id(mrb, mrb->kernel_module, MRB_SYM(format), kernel_format, MRB_ARGS_ANY());
  mrb_define_module_function_id(mrb, mrb->kernel_module, MRB_SYM(sprintf), kernel_format, MRB_ARGS_ANY());
  STRING_METHOD(MRB_OPSYM(mod), str_format, MRB_ARGS_REQ(1));
}
