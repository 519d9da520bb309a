// The methods of Symbol that treat its name as text.
#include "../core/text.h"

static mrb_value symbol_to_s(mrb_state *mrb, mrb_value self) {
  return mrb_symbol_text(mrb, mrb_symbol(self));
}

static mrb_value symbol_name(mrb_state *mrb, mrb_value self) {
  mrb_value holder = mrb_obj_value(mrb->symbol_class), names = mrb_iv_get(mrb, holder, MRB_SYM(__names__));
  if (mrb_nil_p(names)) mrb_iv_set(mrb, holder, MRB_SYM(__names__), names = mrb_hash_new(mrb));
  mrb_value name = mrb_hash_fetch(mrb, names, self, mrb_nil_value());
  if (mrb_nil_p(name)) mrb_hash_set(mrb, names, self, name = mrb_obj_freeze(mrb, symbol_to_s(mrb, self)));
  return name;
}

static const char *skip_identifier(const char *p, const char *end) {
  if (p < end && ISDIGIT(*p)) return p;
  while (p < end) {
    int width = utf8_width(p, end);
    if (width > 1 ? !mrb_unicode_printable_p(utf8_decode(p, width)) : !ISALNUM(*p) && *p != '_') break;
    p += width;
  }
  return p;
}

// What may follow `$` besides an identifier: one mark, a dash and one character, or a number.
static mrb_bool special_global_p(const char *p, const char *end) {
  if (end - p == 1 && *p && strchr("~*$?!@/\\;,.=:<>\"&`'+0", *p)) return TRUE;
  if (*p == '-')
    return end - p > 1 && p + 1 + utf8_width(p + 1, end) == end &&
           (ISDIGIT(p[1]) || skip_identifier(p + 1, end) == end);
  if (*p == '0') return FALSE;
  while (p < end && ISDIGIT(*p)) p++;
  return p == end;
}

// Whether the name needs no quotes after a colon.
static mrb_bool bare_p(const char *p, const char *end) {
  static const char operators[][4] = {
      "+", "-", "+@", "-@", "*",   "**", "/",   "%",  "&", "|",  "^",  "~",  "<<",  ">>",
      "<", ">", "<=", ">=", "<=>", "==", "===", "=~", "!", "!=", "!~", "[]", "[]=", "`"};
  if (p == end) return FALSE;
  if (*p == '$' || *p == '@') {
    const char *name = p + 1 + (end - p > 1 && p[0] == '@' && p[1] == '@');
    return name < end && (skip_identifier(name, end) == end || (*p == '$' && special_global_p(name, end)));
  }
  const char *rest = skip_identifier(p, end);
  if (rest > p) return rest == end || (rest + 1 == end && (*rest == '?' || *rest == '!' || *rest == '='));
  for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
    if (strlen(operators[i]) == (size_t)(end - p) && memcmp(operators[i], p, end - p) == 0) return TRUE;
  }
  return FALSE;
}

static mrb_value symbol_inspect(mrb_state *mrb, mrb_value self) {
  mrb_value text = symbol_to_s(mrb, self);
  if (!bare_p(RSTRING_PTR(text), RSTRING_END(text))) text = mrb_str_inspect(mrb, text);
  mrb_str_splice_bytes(mrb, text, 0, 0, mrb_str_new_lit(mrb, ":"));
  return text;
}

static mrb_value symbol_size(mrb_state *mrb, mrb_value self) {
  mrb_int len;
  const char *name = mrb_sym_name_len(mrb, mrb_symbol(self), &len);
  return mrb_fixnum_value(mrb_utf8_strlen(name, len));
}

// Calls String's method of that name on the Symbol's text, with the current arguments.
static mrb_value ask_text(mrb_state *mrb, mrb_value self, mrb_sym method) {
  mrb_value text = symbol_to_s(mrb, self);
  if (argument_count(mrb) == 1) return mrb_vm_ask(mrb, text, method, 1, argument_list(mrb)[0]);
  return mrb_funcall_argv(mrb, text, method, argument_count(mrb), argument_list(mrb));
}

static mrb_value compare_texts(mrb_state *mrb, mrb_value self, mrb_sym method) {
  mrb_value other = only_argument(mrb);
  if (!mrb_symbol_p(other)) return mrb_nil_value();
  other = symbol_to_s(mrb, other);
  return mrb_funcall_argv(mrb, symbol_to_s(mrb, self), method, 1, &other);
}

static mrb_value symbol_aref(mrb_state *mrb, mrb_value self) { return ask_text(mrb, self, MRB_OPSYM(aref)); }
static mrb_value symbol_empty(mrb_state *mrb, mrb_value self) {
  return ask_text(mrb, self, MRB_SYM_Q(empty));
}
static mrb_value symbol_encoding(mrb_state *mrb, mrb_value self) {
  return ask_text(mrb, self, MRB_SYM(encoding));
}
static mrb_value symbol_start_with(mrb_state *mrb, mrb_value self) {
  return ask_text(mrb, self, MRB_SYM_Q(start_with));
}
static mrb_value symbol_end_with(mrb_state *mrb, mrb_value self) {
  return ask_text(mrb, self, MRB_SYM_Q(end_with));
}
static mrb_value symbol_casecmp(mrb_state *mrb, mrb_value self) {
  return compare_texts(mrb, self, MRB_SYM(casecmp));
}
static mrb_value symbol_casecmp_p(mrb_state *mrb, mrb_value self) {
  return compare_texts(mrb, self, MRB_SYM_Q(casecmp));
}

static mrb_value transform(mrb_state *mrb, mrb_value self, mrb_sym method) {
  return mrb_str_intern(mrb, mrb_str_coerce(mrb, ask_text(mrb, self, method)));
}

static mrb_value symbol_upcase(mrb_state *mrb, mrb_value self) {
  return transform(mrb, self, MRB_SYM(upcase));
}
static mrb_value symbol_downcase(mrb_state *mrb, mrb_value self) {
  return transform(mrb, self, MRB_SYM(downcase));
}
static mrb_value symbol_swapcase(mrb_state *mrb, mrb_value self) {
  return transform(mrb, self, MRB_SYM(swapcase));
}
static mrb_value symbol_capitalize(mrb_state *mrb, mrb_value self) {
  return transform(mrb, self, MRB_SYM(capitalize));
}
static mrb_value symbol_succ(mrb_state *mrb, mrb_value self) { return transform(mrb, self, MRB_SYM(succ)); }

// Short names are packed into the Symbol itself, and so are in no table.
static mrb_value symbol_all(mrb_state *mrb, mrb_value klass) {
  mrb_value list = mrb_ary_new(mrb);
  for (mrb_sym symbol = 1; mrb_sym_name_len(mrb, symbol, NULL); symbol++)
    mrb_ary_push(mrb, list, mrb_symbol_value(symbol));
  return list;
}

void mrb_init_symbol_text(mrb_state *mrb) {
  struct RClass *klass = mrb->symbol_class;
  mrb_define_class_method_id(mrb, klass, MRB_SYM(all_symbols), symbol_all, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(to_s), symbol_to_s, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(id2name), symbol_to_s, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(name), symbol_name, MRB_ARGS_NONE());
  mrb_alias_method(mrb, klass, MRB_SYM(intern), MRB_SYM(to_sym));
  mrb_define_method_id(mrb, klass, MRB_SYM(inspect), symbol_inspect, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(size), symbol_size, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(length), symbol_size, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_OPSYM(aref), symbol_aref, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, klass, MRB_SYM(slice), symbol_aref, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, klass, MRB_SYM_Q(empty), symbol_empty, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(encoding), symbol_encoding, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM_Q(start_with), symbol_start_with, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, klass, MRB_SYM_Q(end_with), symbol_end_with, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, klass, MRB_SYM(casecmp), symbol_casecmp, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, klass, MRB_SYM_Q(casecmp), symbol_casecmp_p, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, klass, MRB_SYM(upcase), symbol_upcase, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, klass, MRB_SYM(downcase), symbol_downcase, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, klass, MRB_SYM(swapcase), symbol_swapcase, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, klass, MRB_SYM(capitalize), symbol_capitalize, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, klass, MRB_SYM(succ), symbol_succ, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, klass, MRB_SYM(next), symbol_succ, MRB_ARGS_NONE());
}
