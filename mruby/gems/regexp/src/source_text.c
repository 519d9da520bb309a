// A Regexp as text: source, inspect and to_s, and escape and union, which build sources.
#include <stdio.h>
#include <string.h>

#include "regexp.h"

mrb_value re_source(mrb_state *mrb, const re_regexp *regexp) {
  return mrb_str_set_encoding(mrb_str_new(mrb, regexp->source, regexp->pattern.length), regexp->encoding);
}

static mrb_value regexp_source(mrb_state *mrb, mrb_value self) {
  return mrb_obj_freeze(mrb, re_source(mrb, re_unwrap(mrb, self)));
}

// Appends source as it would stand between slashes.
static void cat_source(mrb_state *mrb, mrb_value out, const re_regexp *regexp, const char *at,
                       const char *end) {
  for (; at < end; at++) {
    uint8_t c = *at;
    if (c == '\\' && at + 1 < end && ISASCII(at[1])) {
      mrb_str_cat(mrb, out, at++, 2);
    } else if (c == '/') {
      mrb_str_cat_lit(mrb, out, "\\/");
    } else if (ISPRINT(c) || ISSPACE(c) || (c > 0x7f && regexp->encoding == MRB_ENC_UTF8)) {
      mrb_str_cat(mrb, out, at, 1);
    } else {
      char escape[5];
      mrb_str_cat(mrb, out, escape, snprintf(escape, sizeof escape, "\\x%02X", c));
    }
  }
}

static void cat_options(mrb_state *mrb, mrb_value out, int options) {
  if (options & RE_MULTILINE) mrb_str_cat_lit(mrb, out, "m");
  if (options & RE_IGNORECASE) mrb_str_cat_lit(mrb, out, "i");
  if (options & RE_EXTENDED) mrb_str_cat_lit(mrb, out, "x");
}

static mrb_value regexp_inspect(mrb_state *mrb, mrb_value self) {
  if (DATA_TYPE(self) != &re_regexp_type) return mrb_any_to_s(mrb, self);
  const re_regexp *regexp = re_unwrap(mrb, self);
  mrb_value out = mrb_str_new_lit(mrb, "/");
  cat_source(mrb, out, regexp, regexp->source, regexp->source + regexp->pattern.length);
  mrb_str_cat_lit(mrb, out, "/");
  cat_options(mrb, out, regexp->options);
  if (regexp->options & RE_NOENCODING) mrb_str_cat_lit(mrb, out, "n");
  return out;
}

static bool parses(mrb_state *mrb, const re_regexp *regexp, const char *at, const char *end, int options) {
  re_pattern pattern = {
      .source = at, .length = end - at, .options = options, .byte_source = regexp->pattern.byte_source};
  char error[RE_ERROR_SIZE];
  bool good = re_parse(mrb, &pattern, error);
  re_free_pattern(mrb, &pattern);
  return good;
}

// Folds leading `(?i)` groups, and a `(?i:...)` around the whole source, into the options.
static int strip_options(mrb_state *mrb, const re_regexp *regexp, const char **start, const char **end) {
  int options = regexp->options;
  const char *at = *start;
  while (*end - at >= 4 && !memcmp(at, "(?", 2)) {
    size_t count = strspn(at += 2, "imx");
    options |= re_literal_options(at, count);
    if (*(at += count) == '-') {
      count = strspn(++at, "imx");
      options &= ~re_literal_options(at, count);
      at += count;
    }
    if (*at == ':' && (*end)[-1] == ')' && parses(mrb, regexp, at + 1, *end - 1, options)) {
      *start = at + 1;
      --*end;
      return options;
    }
    if (*at++ != ')') return regexp->options;
  }
  *start = at;
  return options;
}

static mrb_value regexp_to_s(mrb_state *mrb, mrb_value self) {
  const re_regexp *regexp = re_unwrap(mrb, self);
  const char *start = regexp->source, *end = start + regexp->pattern.length;
  int options = strip_options(mrb, regexp, &start, &end);
  mrb_value out = mrb_str_new_lit(mrb, "(?");
  cat_options(mrb, out, options);
  if (~options & (RE_MULTILINE | RE_IGNORECASE | RE_EXTENDED)) mrb_str_cat_lit(mrb, out, "-");
  cat_options(mrb, out, ~options);
  mrb_str_cat_lit(mrb, out, ":");
  cat_source(mrb, out, regexp, start, end);
  mrb_str_cat_lit(mrb, out, ")");
  return mrb_str_set_encoding(out, regexp->encoding);
}

mrb_value re_escape(mrb_state *mrb, mrb_value string) {
  static const char special[] = "\t\n\r\f\v []{}()|-*.\\?+^$#", spelt[] = "tnrfv";
  mrb_value out = mrb_str_new_capa(mrb, RSTRING_LEN(string) + 4);
  mrb_int copied = 0;
  for (mrb_int i = 0; i < RSTRING_LEN(string); i++) {
    const char *found = memchr(special, RSTRING_PTR(string)[i], sizeof special - 1);
    if (!found) continue;
    mrb_str_cat(mrb, out, RSTRING_PTR(string) + copied, i - copied);
    mrb_str_cat(mrb, out, (char[]){'\\', *found < ' ' ? spelt[found - special] : *found}, 2);
    copied = i + 1;
  }
  mrb_str_cat(mrb, out, RSTRING_PTR(string) + copied, RSTRING_LEN(string) - copied);
  return mrb_str_set_encoding(
      out, mrb_str_coderange(string) == MRB_CR_ASCII ? MRB_ENC_ASCII : mrb_str_encoding(string));
}

static mrb_value escape_operand(mrb_state *mrb, mrb_value value) {
  return re_escape(mrb, mrb_symbol_p(value) ? mrb_sym_str(mrb, mrb_symbol(value)) : re_string(mrb, value));
}

static mrb_value regexp_s_escape(mrb_state *mrb, mrb_value klass) {
  return escape_operand(mrb, mrb_get_arg1(mrb));
}

static mrb_value try_convert(mrb_state *mrb, mrb_value value) {
  if (re_is_regexp(mrb, value)) return value;
  mrb_value regexp = mrb_vm_try_send(mrb, value, MRB_SYM(to_regexp), 0, NULL);
  if (mrb_undef_p(regexp) || mrb_nil_p(regexp)) return mrb_nil_value();
  if (re_is_regexp(mrb, regexp)) return regexp;
  mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %T to Regexp (%T#to_regexp gives %T)", value, value, regexp);
}

static mrb_value regexp_s_try_convert(mrb_state *mrb, mrb_value klass) {
  return try_convert(mrb, mrb_get_arg1(mrb));
}

static mrb_value regexp_s_union(mrb_state *mrb, mrb_value klass) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  mrb_value parts = call->argc == 1 ? mrb_vm_destructure(mrb, call->argv[0]) : mrb_undef_value();
  if (mrb_undef_p(parts)) parts = mrb_ary_new_from_values(mrb, call->argc, call->argv);
  if (RARRAY_LEN(parts) == 0) return re_new_regexp(mrb, mrb_str_new_lit(mrb, "(?!)"), 0);

  mrb_value source = mrb_str_new(mrb, NULL, 0);
  mrb_encoding encoding = MRB_ENC_ASCII;
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_int i = 0; i < RARRAY_LEN(parts); i++) {
    mrb_value part = RARRAY_PTR(parts)[i], regexp = try_convert(mrb, part);
    if (!mrb_nil_p(regexp) && RARRAY_LEN(parts) == 1) return regexp;
    mrb_value text = mrb_nil_p(regexp) ? escape_operand(mrb, part) : regexp_to_s(mrb, regexp);
    mrb_encoding own = mrb_str_encoding(text);
    if (encoding == MRB_ENC_ASCII) encoding = own;
    if (own != MRB_ENC_ASCII && own != encoding) {
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "incompatible encodings: %s and %s", mrb_encoding_name(encoding),
                 mrb_encoding_name(own));
    }
    if (i > 0) mrb_str_cat_lit(mrb, source, "|");
    mrb_str_cat(mrb, source, RSTRING_PTR(text), RSTRING_LEN(text));
    mrb_gc_arena_restore(mrb, arena);
  }
  return re_new_regexp(mrb, mrb_str_set_encoding(source, encoding),
                       encoding == MRB_ENC_ASCII ? 0 : RE_FIXEDENCODING);
}

void re_define_source_text(mrb_state *mrb) {
  struct RClass *c = mrb->regexp->regexp_class;
  mrb_define_class_method_id(mrb, c, MRB_SYM(escape), regexp_s_escape, MRB_ARGS_REQ(1));
  mrb_define_class_method_id(mrb, c, MRB_SYM(quote), regexp_s_escape, MRB_ARGS_REQ(1));
  mrb_define_class_method_id(mrb, c, MRB_SYM(try_convert), regexp_s_try_convert, MRB_ARGS_REQ(1));
  mrb_define_class_method_id(mrb, c, MRB_SYM(union), regexp_s_union, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, c, MRB_SYM(source), regexp_source, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(inspect), regexp_inspect, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(to_s), regexp_to_s, MRB_ARGS_NONE());
}
