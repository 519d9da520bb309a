// The methods of String that read, change or repair an encoding.
#include <utf8proc.h>

#include "../core/text.h"

static mrb_value str_encoding(mrb_state *mrb, mrb_value self) {
  return mrb_encoding_object(mrb, mrb_str_encoding(self));
}
static mrb_value str_valid_encoding(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(!str_broken_p(self));
}
static mrb_value str_ascii_only(mrb_state *mrb, mrb_value self) { return mrb_bool_value(str_ascii_p(self)); }
static mrb_value str_b(mrb_state *mrb, mrb_value self) {
  return mrb_str_set_encoding(mrb_str_dup(mrb, self), MRB_ENC_BINARY);
}

static mrb_value str_force_encoding(mrb_state *mrb, mrb_value self) {
  str_check_frozen(mrb, self);
  return mrb_str_set_encoding(self, mrb_encoding_find(mrb, only_argument(mrb)));
}

// As mrb_utf8_measure, in the String's encoding.
static int measure(mrb_value str, mrb_int at) {
  if (str_utf8_p(str)) return mrb_utf8_measure(RSTRING_PTR(str) + at, RSTRING_END(str));
  return mrb_str_encoding(str) == MRB_ENC_BINARY || (uint8_t)RSTRING_PTR(str)[at] < 0x80 ? 1 : -1;
}

static mrb_value checked_replacement(mrb_state *mrb, mrb_value given, mrb_encoding encoding) {
  if (mrb_undef_p(given) || mrb_nil_p(given))
    return mrb_str_new_cstr(mrb, encoding == MRB_ENC_UTF8 ? "\uFFFD" : "?");
  given = mrb_str_coerce(mrb, given);
  if (str_broken_p(given))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "replacement must be valid byte sequence '%!v'", given);
  return given;
}

static mrb_value scrub(mrb_state *mrb, mrb_value self, mrb_value replacement, mrb_value block) {
  mrb_value text = mrb_str_dup(mrb, self);
  if (!str_broken_p(text)) return text;
  mrb_encoding encoding = mrb_str_encoding(text);
  mrb_value out = str_buffer(mrb, RSTRING_LEN(text), encoding);
  replacement = checked_replacement(mrb, replacement, encoding);
  int arena = mrb_gc_arena_save(mrb);
  mrb_int copied = 0;
  for (mrb_int at = 0; at < RSTRING_LEN(text);) {
    int width = measure(text, at);
    if (width < 0) {
      if (!mrb_nil_p(block)) {
        mrb_value given =
            mrb_str_coerce(mrb, mrb_yield(mrb, block, mrb_str_byte_subseq(mrb, text, at, -width)));
        replacement = checked_replacement(mrb, given, encoding);
      }
      str_check_compatible(mrb, text, replacement);
      mrb_str_cat_bytes(mrb, out, RSTRING_PTR(text) + copied, at - copied);
      mrb_str_cat_str(mrb, out, replacement);
      mrb_gc_arena_restore(mrb, arena);
      copied = at - width;
    }
    at += width < 0 ? -width : width;
  }
  return mrb_str_cat_part(mrb, out, text, copied, RSTRING_LEN(text) - copied);
}

static mrb_value str_scrub(mrb_state *mrb, mrb_value self) {
  mrb_value replacement = mrb_nil_value(), block;
  mrb_get_args(mrb, "|o^", &replacement, &block);
  if (!mrb_nil_p(replacement) && !mrb_nil_p(block))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "both of block and replacement given");
  return scrub(mrb, self, replacement, block);
}

static mrb_value str_scrub_bang(mrb_state *mrb, mrb_value self) {
  return str_broken_p(self) ? mrb_str_replace(mrb, self, str_scrub(mrb, self)) : self;
}

enum {
  INVALID,
  UNDEFINED,
  REPLACE,
  FALLBACK,
  XML,
  UNIVERSAL_NEWLINE,
  CRLF_NEWLINE,
  CR_NEWLINE,
  NEWLINE,
  OPTION_COUNT
};

static mrb_bool option_is(mrb_value option, mrb_sym name) {
  return mrb_symbol_p(option) && mrb_symbol(option) == name;
}

// What stands for one character that the target lacks, or for one invalid sequence.
static mrb_value substitute(mrb_state *mrb, mrb_value piece, mrb_encoding target, const mrb_value *options) {
  const char *from = mrb_encoding_name(mrb_str_encoding(piece)), *to = mrb_encoding_name(target);
  if (option_is(options[str_broken_p(piece) ? INVALID : UNDEFINED], MRB_SYM(replace))) {
    return checked_replacement(mrb, options[REPLACE], target);
  }
  if (str_broken_p(piece)) {
    mrb_raisef(mrb, mrb_encoding_error(mrb, MRB_SYM(InvalidByteSequenceError)), "%v on %s",
               mrb_str_dump(mrb, piece), from);
  }
  if (mrb_test(options[FALLBACK])) {
    mrb_value given = mrb_funcall_id(mrb, options[FALLBACK], MRB_OPSYM(aref), 1, piece);
    if (!mrb_nil_p(given)) return mrb_str_coerce(mrb, given);
  }
  struct RClass *error = mrb_encoding_error(mrb, MRB_SYM(UndefinedConversionError));
  if (!str_utf8_p(piece)) mrb_raisef(mrb, error, "%v from %s to %s", mrb_str_dump(mrb, piece), from, to);
  char code[16];
  uint32_t number = utf8_decode(RSTRING_PTR(piece), RSTRING_LEN(piece));
  snprintf(code, sizeof code, mrb_test(options[XML]) ? "&#x%X;" : "U+%04X", number);
  if (!mrb_test(options[XML])) mrb_raisef(mrb, error, "%s from %s to %s", code, from, to);
  return mrb_str_new_cstr(mrb, code);
}

// What the newline and XML options make of the ASCII byte at p, or NULL if they leave it.
static const char *decorate(mrb_state *mrb, const char *p, const char *end, const mrb_value *options) {
  if (*p == '\r' &&
      (mrb_test(options[UNIVERSAL_NEWLINE]) || option_is(options[NEWLINE], MRB_SYM(universal)) ||
       option_is(options[NEWLINE], MRB_SYM(lf)))) {
    return p + 1 < end && p[1] == '\n' ? "" : "\n";
  }
  if (*p == '\n' && (mrb_test(options[CRLF_NEWLINE]) || option_is(options[NEWLINE], MRB_SYM(crlf))))
    return "\r\n";
  if (*p == '\n' && (mrb_test(options[CR_NEWLINE]) || option_is(options[NEWLINE], MRB_SYM(cr)))) return "\r";
  if (!mrb_test(options[XML])) return NULL;
  if (option_is(options[XML], MRB_SYM(attr)) && (*p == '"' || *p == '\''))
    return *p == '"' ? "&quot;" : "&apos;";
  return *p == '&' ? "&amp;" : *p == '<' ? "&lt;" : *p == '>' ? "&gt;" : NULL;
}

static mrb_value str_encode(mrb_state *mrb, mrb_value self) {
  const mrb_sym option_names[] = {MRB_SYM(invalid),      MRB_SYM(undef),      MRB_SYM(replace),
                                  MRB_SYM(fallback),     MRB_SYM(xml),        MRB_SYM(universal_newline),
                                  MRB_SYM(crlf_newline), MRB_SYM(cr_newline), MRB_SYM(newline)};
  mrb_value options[OPTION_COUNT], to = str_encoding(mrb, self), from = to;
  const mrb_kwargs keywords = {OPTION_COUNT, 0, option_names, options, NULL};
  mrb_get_args(mrb, "|oo:", &to, &from, &keywords);
  mrb_bool plain = TRUE;
  for (int i = 0; i < OPTION_COUNT; i++) {
    if (mrb_undef_p(options[i])) options[i] = mrb_nil_value();
    if (i >= XML && mrb_test(options[i])) plain = FALSE;
  }
  mrb_encoding source, target;
  if (!mrb_encoding_look_up(mrb, from, &source) || !mrb_encoding_look_up(mrb, to, &target)) {
    mrb_raisef(mrb, mrb_encoding_error(mrb, MRB_SYM(ConverterNotFoundError)),
               "code converter not found (%v to %v)", from, to);
  }
  mrb_value text = mrb_str_set_encoding(mrb_str_dup(mrb, self), source);
  if (source == target && option_is(options[INVALID], MRB_SYM(replace)))
    text = scrub(mrb, text, options[REPLACE], mrb_nil_value());
  if (plain && (source == target || str_ascii_p(text))) return mrb_str_set_encoding(text, target);

  mrb_value out = str_buffer(mrb, RSTRING_LEN(text), target);
  const char *quote = option_is(options[XML], MRB_SYM(attr)) ? "\"" : "";
  mrb_str_cat_cstr(mrb, out, quote);
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_int at = 0, width; at < RSTRING_LEN(text); at += width) {
    const char *p = RSTRING_PTR(text) + at, *decorated = decorate(mrb, p, RSTRING_END(text), options);
    width = measure(text, at);
    if (width < 0) width = -width;
    if (decorated) {
      mrb_str_cat_cstr(mrb, out, decorated);
    } else if ((uint8_t)*p < 0x80 || source == target) {
      mrb_str_cat_bytes(mrb, out, p, width);
    } else {
      mrb_str_cat_str(mrb, out, substitute(mrb, mrb_str_byte_subseq(mrb, text, at, width), target, options));
      mrb_gc_arena_restore(mrb, arena);
    }
  }
  return mrb_str_cat_cstr(mrb, out, quote);
}

static mrb_value str_encode_bang(mrb_state *mrb, mrb_value self) {
  return mrb_str_replace(mrb, self, str_encode(mrb, self));
}

static mrb_value str_unicode_normalize(mrb_state *mrb, mrb_value self) {
  mrb_value form = optional_argument(mrb);
  if (mrb_undef_p(form)) form = mrb_symbol_value(MRB_SYM(nfc));
  mrb_bool compose = option_is(form, MRB_SYM(nfc)) || option_is(form, MRB_SYM(nfkc));
  mrb_bool compatible = option_is(form, MRB_SYM(nfkc)) || option_is(form, MRB_SYM(nfkd));
  if (!compose && !compatible && !option_is(form, MRB_SYM(nfd)))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "Invalid normalization form %v.", form);
  if (mrb_str_encoding(self) == MRB_ENC_BINARY) {
    mrb_raise(mrb, mrb_encoding_error(mrb, MRB_SYM(CompatibilityError)),
              "Unicode Normalization not appropriate for ASCII-8BIT");
  }
  if (mrb_str_single_byte_p(self)) return mrb_str_dup(mrb, self);
  mrb_str_check_valid(mrb, self);
  utf8proc_option_t options = UTF8PROC_STABLE | (compose ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) |
                              (compatible ? UTF8PROC_COMPAT : 0);
  mrb_int count = utf8proc_decompose((const uint8_t *)RSTRING_PTR(self), RSTRING_LEN(self), NULL, 0, options);
  if (count < 0) mrb_str_too_long(mrb);
  mrb_value result = mrb_str_alloc(mrb, count * sizeof(int32_t), MRB_ENC_UTF8);
  int32_t *codes = (int32_t *)RSTRING_PTR(result);
  utf8proc_decompose((const uint8_t *)RSTRING_PTR(self), RSTRING_LEN(self), codes, count, options);
  return mrb_str_resize(mrb, result, utf8proc_reencode(codes, count, options));
}

static mrb_value str_unicode_normalize_bang(mrb_state *mrb, mrb_value self) {
  return mrb_str_replace(mrb, self, str_unicode_normalize(mrb, self));
}

static mrb_value str_unicode_normalized(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_str_equal(mrb, self, str_unicode_normalize(mrb, self)));
}

static mrb_value integer_chr(mrb_state *mrb, mrb_value self) {
  mrb_value given = optional_argument(mrb);
  if (!mrb_integer_p(self)) mrb_raise(mrb, E_RANGE_ERROR, "bignum out of char range");
  mrb_int code = mrb_integer(self);
  mrb_encoding encoding = !mrb_undef_p(given) ? mrb_encoding_find(mrb, given)
                          : code < 0x80       ? MRB_ENC_ASCII
                                              : MRB_ENC_BINARY;
  char bytes[4];
  int len = mrb_encode_code(mrb, bytes, code, encoding);
  mrb_value str = mrb_str_alloc(mrb, len, encoding | (code < 0x80 ? MRB_CR_ASCII : MRB_CR_VALID));
  for (int i = 0; i < len; i++) RSTRING_PTR(str)[i] = bytes[i];
  return str;
}

void mrb_init_transcode(mrb_state *mrb) {
  STRING_METHOD(MRB_SYM(encoding), str_encoding, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM_Q(valid_encoding), str_valid_encoding, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM_Q(ascii_only), str_ascii_only, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(b), str_b, MRB_ARGS_NONE());
  STRING_METHOD(MRB_SYM(force_encoding), str_force_encoding, MRB_ARGS_REQ(1));
  STRING_METHOD(MRB_SYM(scrub), str_scrub, MRB_ARGS_OPT(1) | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM_B(scrub), str_scrub_bang, MRB_ARGS_OPT(1) | MRB_ARGS_BLOCK());
  STRING_METHOD(MRB_SYM(encode), str_encode, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM_B(encode), str_encode_bang, MRB_ARGS_ANY());
  STRING_METHOD(MRB_SYM(unicode_normalize), str_unicode_normalize, MRB_ARGS_OPT(1));
  STRING_METHOD(MRB_SYM_B(unicode_normalize), str_unicode_normalize_bang, MRB_ARGS_OPT(1));
  STRING_METHOD(MRB_SYM_Q(unicode_normalized), str_unicode_normalized, MRB_ARGS_OPT(1));
  mrb_define_method_id(mrb, mrb->integer_class, MRB_SYM(chr), integer_chr, MRB_ARGS_OPT(1));
}
