// The three encodings, how they mix, and the Encoding class.
#include <strings.h>

#include "text.h"

MRB_API const char *mrb_encoding_name(mrb_encoding encoding) {
  return encoding == MRB_ENC_UTF8 ? "UTF-8" : encoding == MRB_ENC_BINARY ? "ASCII-8BIT" : "US-ASCII";
}

const char *mrb_encoding_label(mrb_encoding encoding) {
  return encoding == MRB_ENC_BINARY ? "BINARY (ASCII-8BIT)" : mrb_encoding_name(encoding);
}

struct RClass *mrb_encoding_error(mrb_state *mrb, mrb_sym name) {
  return mrb_class_get_under_id(mrb, mrb_class_get_id(mrb, MRB_SYM(Encoding)), name);
}

mrb_bool mrb_str_try_common_encoding(mrb_value a, mrb_value b, mrb_encoding *common) {
  *common = mrb_str_encoding(a);
  if (*common == mrb_str_encoding(b) || str_ascii_p(b)) return TRUE;
  *common = mrb_str_encoding(b);
  return str_ascii_p(a);
}

MRB_API mrb_encoding mrb_str_common_encoding(mrb_state *mrb, mrb_value a, mrb_value b) {
  mrb_encoding common;
  if (mrb_str_try_common_encoding(a, b, &common)) return common;
  mrb_raisef(mrb, mrb_encoding_error(mrb, MRB_SYM(CompatibilityError)),
             "incompatible character encodings: %s and %s", mrb_encoding_label(mrb_str_encoding(a)),
             mrb_encoding_label(mrb_str_encoding(b)));
}

void mrb_str_check_valid(mrb_state *mrb, mrb_value str) {
  if (!str_broken_p(str)) return;
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid byte sequence in %s", mrb_encoding_name(mrb_str_encoding(str)));
}

int mrb_encode_code(mrb_state *mrb, char *out, mrb_int code, mrb_encoding encoding) {
  if (code < 0 || code > (encoding == MRB_ENC_UTF8 ? UINT32_MAX : 0xff)) {
    mrb_raisef(mrb, E_RANGE_ERROR, "%i out of char range", code);
  }
  if (encoding == MRB_ENC_UTF8 ? !unicode_scalar_p(code) : encoding == MRB_ENC_ASCII && code > 0x7f) {
    char hex[16];
    snprintf(hex, sizeof hex, "%X", (unsigned)code);
    mrb_raisef(mrb, E_RANGE_ERROR, "invalid codepoint 0x%s in %s", hex, mrb_encoding_name(encoding));
  }
  if (encoding == MRB_ENC_UTF8) return mrb_utf8_encode(out, code);
  *out = code;
  return 1;
}

static const struct {
  const char *name, *constant;
  mrb_encoding encoding;
} names[] = {
    {"ASCII-8BIT", "ASCII_8BIT", MRB_ENC_BINARY},
    {"BINARY", "BINARY", MRB_ENC_BINARY},
    {"UTF-8", "UTF_8", MRB_ENC_UTF8},
    {"CP65001", "CP65001", MRB_ENC_UTF8},
    {"locale", NULL, MRB_ENC_UTF8},
    {"external", NULL, MRB_ENC_UTF8},
    {"filesystem", NULL, MRB_ENC_UTF8},
    {"US-ASCII", "US_ASCII", MRB_ENC_ASCII},
    {"ASCII", "ASCII", MRB_ENC_ASCII},
    {"ANSI_X3.4-1968", "ANSI_X3_4_1968", MRB_ENC_ASCII},
    {"646", NULL, MRB_ENC_ASCII},
};
static const mrb_encoding encodings[] = {MRB_ENC_BINARY, MRB_ENC_UTF8, MRB_ENC_ASCII};
#define COUNT(array) (sizeof(array) / sizeof *(array))

MRB_API mrb_value mrb_encoding_object(mrb_state *mrb, mrb_encoding encoding) {
  mrb_value list = mrb_iv_get(mrb, mrb_obj_value(mrb->string_class), MRB_SYM(__encodings__));
  return RARRAY_PTR(list)[encoding == MRB_ENC_BINARY ? 0 : encoding == MRB_ENC_UTF8 ? 1 : 2];
}

static mrb_bool encoding_object_p(mrb_state *mrb, mrb_value value) {
  return mrb_object_p(value) && mrb_iv_defined(mrb, value, MRB_SYM(__encoding__));
}

static mrb_encoding encoding_of(mrb_state *mrb, mrb_value object) {
  return mrb_fixnum(mrb_iv_get(mrb, object, MRB_SYM(__encoding__)));
}

mrb_bool mrb_encoding_look_up(mrb_state *mrb, mrb_value given, mrb_encoding *encoding) {
  if (encoding_object_p(mrb, given)) {
    *encoding = encoding_of(mrb, given);
    return TRUE;
  }
  const char *name = mrb_string_cstr(mrb, given);
  for (size_t i = 0; i < COUNT(names); i++) {
    *encoding = names[i].encoding;
    if (strcasecmp(name, names[i].name) == 0) return TRUE;
  }
  return FALSE;
}

MRB_API mrb_encoding mrb_encoding_find(mrb_state *mrb, mrb_value given) {
  mrb_encoding encoding;
  if (!mrb_encoding_look_up(mrb, given, &encoding))
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "unknown encoding name - %v", given);
  return encoding;
}

static mrb_value ascii_text(mrb_state *mrb, const char *text) {
  return mrb_str_set_ascii(mrb_str_new_cstr(mrb, text));
}

static mrb_value encoding_name(mrb_state *mrb, mrb_value self) {
  return ascii_text(mrb, mrb_encoding_name(encoding_of(mrb, self)));
}

static mrb_value encoding_inspect(mrb_state *mrb, mrb_value self) {
  return mrb_str_set_ascii(mrb_format(mrb, "#<Encoding:%s>", mrb_encoding_label(encoding_of(mrb, self))));
}

// Of one encoding, or of all when called on the class.
static mrb_value encoding_names(mrb_state *mrb, mrb_value self) {
  mrb_value list = mrb_ary_new(mrb);
  for (size_t i = 0; i < COUNT(names); i++) {
    if (mrb_class_p(self) || names[i].encoding == encoding_of(mrb, self))
      mrb_ary_push(mrb, list, ascii_text(mrb, names[i].name));
  }
  return list;
}

static mrb_value always_true(mrb_state *mrb, mrb_value self) { return mrb_true_value(); }
static mrb_value always_false(mrb_state *mrb, mrb_value self) { return mrb_false_value(); }
static mrb_value encoding_default_internal(mrb_state *mrb, mrb_value klass) { return mrb_nil_value(); }
static mrb_value encoding_default_external(mrb_state *mrb, mrb_value klass) {
  return mrb_encoding_object(mrb, MRB_ENC_UTF8);
}

// Scripts set the defaults to UTF-8 as a precaution, which is all that can be granted.
static mrb_value encoding_set_default(mrb_state *mrb, mrb_value klass) {
  mrb_value given = only_argument(mrb);
  if (!mrb_nil_p(given) && mrb_encoding_find(mrb, given) != MRB_ENC_UTF8) {
    mrb_raise(mrb, E_NOTIMP_ERROR, "the default encoding is always UTF-8");
  }
  return given;
}

static mrb_value encoding_find(mrb_state *mrb, mrb_value klass) {
  return mrb_encoding_object(mrb, mrb_encoding_find(mrb, only_argument(mrb)));
}

static mrb_value encoding_list(mrb_state *mrb, mrb_value klass) {
  mrb_value list = mrb_ary_new(mrb);
  for (size_t i = 0; i < COUNT(encodings); i++)
    mrb_ary_push(mrb, list, mrb_encoding_object(mrb, encodings[i]));
  return list;
}

// A String that stands for the value in a test of compatibility, or nil.
static mrb_value sample_text(mrb_state *mrb, mrb_value value) {
  if (mrb_symbol_p(value)) return mrb_symbol_text(mrb, mrb_symbol(value));
  if (!encoding_object_p(mrb, value)) return mrb_string_p(value) ? value : mrb_nil_value();
  mrb_encoding encoding = encoding_of(mrb, value);
  return mrb_str_set_encoding(mrb_str_new_cstr(mrb, encoding == MRB_ENC_ASCII ? "" : "é"), encoding);
}

static mrb_value encoding_compatible(mrb_state *mrb, mrb_value klass) {
  argument_pair arguments = str_argument_pair(mrb, 2, 2);
  mrb_value a = sample_text(mrb, arguments.first), b = sample_text(mrb, arguments.second);
  mrb_encoding common;
  if (mrb_nil_p(a) || mrb_nil_p(b) || !mrb_str_try_common_encoding(a, b, &common)) return mrb_nil_value();
  return mrb_encoding_object(mrb, common);
}

static void define_encodings(mrb_state *mrb, struct RClass *klass) {
  mrb_value list = mrb_ary_new(mrb);
  for (size_t i = 0; i < COUNT(encodings); i++) {
    mrb_value object = mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, klass));
    mrb_iv_set(mrb, object, MRB_SYM(__encoding__), mrb_fixnum_value(encodings[i]));
    mrb_ary_push(mrb, list, mrb_obj_freeze(mrb, object));
  }
  mrb_iv_set(mrb, mrb_obj_value(mrb->string_class), MRB_SYM(__encodings__), list);
  for (size_t i = 0; i < COUNT(names); i++) {
    if (names[i].constant)
      mrb_define_const(mrb, klass, names[i].constant, mrb_encoding_object(mrb, names[i].encoding));
  }
}

void mrb_init_encoding(mrb_state *mrb) {
  struct RClass *klass = mrb_define_class_id(mrb, MRB_SYM(Encoding), mrb->object_class);
  struct RClass *error = mrb_define_class_id(mrb, MRB_SYM(EncodingError), mrb->eStandardError_class);
  mrb_define_class_under_id(mrb, klass, MRB_SYM(CompatibilityError), error);
  mrb_define_class_under_id(mrb, klass, MRB_SYM(ConverterNotFoundError), error);
  mrb_define_class_under_id(mrb, klass, MRB_SYM(InvalidByteSequenceError), error);
  mrb_define_class_under_id(mrb, klass, MRB_SYM(UndefinedConversionError), error);
  define_encodings(mrb, klass);

  mrb_undef_class_method_id(mrb, klass, MRB_SYM(new));
  mrb_undef_class_method_id(mrb, klass, MRB_SYM(allocate));
  mrb_define_class_method_id(mrb, klass, MRB_SYM(find), encoding_find, MRB_ARGS_REQ(1));
  mrb_define_class_method_id(mrb, klass, MRB_SYM(list), encoding_list, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, klass, MRB_SYM(name_list), encoding_names, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, klass, MRB_SYM_Q(compatible), encoding_compatible, MRB_ARGS_REQ(2));
  mrb_define_class_method_id(mrb, klass, MRB_SYM(default_external), encoding_default_external,
                             MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, klass, MRB_SYM(default_internal), encoding_default_internal,
                             MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, klass, MRB_SYM_E(default_external), encoding_set_default, MRB_ARGS_REQ(1));
  mrb_define_class_method_id(mrb, klass, MRB_SYM_E(default_internal), encoding_set_default, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, klass, MRB_SYM(name), encoding_name, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(to_s), encoding_name, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(inspect), encoding_inspect, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(names), encoding_names, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM_Q(ascii_compatible), always_true, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM_Q(dummy), always_false, MRB_ARGS_NONE());
}
