// The Regexp class: making one, asking about it, and matching once.
#include "regexp.h"

#include <mruby/hash.h>
#include <mruby/variable.h>
#include <string.h>

enum { SYNTAX_OPTIONS = RE_IGNORECASE | RE_EXTENDED | RE_MULTILINE };

static void free_regexp(mrb_state *mrb, void *data) {
  re_regexp *regexp = data;
  if (!regexp) return;
  for (int i = 0; i < RE_VARIANTS; i++) re_free_program(mrb, &regexp->variants[i].program);
  re_free_pattern(mrb, &regexp->pattern);
  mrb_free(mrb, regexp->literal);
  mrb_free(mrb, regexp->spans);
  mrb_free(mrb, regexp->group_names);
  mrb_free(mrb, regexp);
}

const mrb_data_type re_regexp_type = {"Regexp", free_regexp};

// Owns a Regexp's memory while building it can still raise.
static const mrb_data_type unfinished_type = {"Regexp", free_regexp};

// Plain ASCII text is the same bytes in every encoding, and needs no PCRE2.
static void keep_literal(mrb_state *mrb, re_regexp *regexp) {
  const re_node *sequence = regexp->pattern.root->child;
  if (sequence->next) return;
  for (const re_node *node = sequence->child; node; node = node->next) {
    if (node->kind != RE_CHAR || node->low > 0x7f || node->options & RE_IGNORECASE) return;
  }
  regexp->literal = mrb_malloc(mrb, regexp->pattern.length + 1);
  for (const re_node *node = sequence->child; node; node = node->next)
    regexp->literal[regexp->literal_length++] = node->low;
}

static void intern_group_names(mrb_state *mrb, re_regexp *regexp) {
  const re_pattern *pattern = &regexp->pattern;
  regexp->group_names = mrb_calloc(mrb, pattern->group_count, sizeof(mrb_sym));
  for (int32_t i = 1; i < pattern->group_count; i++) {
    regexp->group_names[i] = mrb_intern(mrb, pattern->groups[i].name, pattern->groups[i].name_length);
  }
}

static re_regexp *initialize(mrb_state *mrb, mrb_value self, mrb_value source, int options) {
  mrb_check_frozen(mrb, RDATA(self));
  if (DATA_TYPE(self) == &re_regexp_type) mrb_raise(mrb, E_TYPE_ERROR, "already initialized regexp");
  re_start_engine(mrb);
  size_t length = RSTRING_LEN(source);
  re_regexp *regexp = mrb_calloc(mrb, 1, sizeof *regexp + length + 1);
  free_regexp(mrb, DATA_PTR(self));
  mrb_data_init(self, regexp, &unfinished_type);
  memcpy(regexp->source, RSTRING_PTR(source), length);

  re_pattern *pattern = &regexp->pattern;
  options &= SYNTAX_OPTIONS | RE_FIXEDENCODING | RE_NOENCODING;
  *pattern = (re_pattern){.source = regexp->source, .length = length, .options = options};
  pattern->byte_source = mrb_str_encoding(source) != MRB_ENC_UTF8 || options & RE_NOENCODING;
  if (options & RE_NOENCODING && !mrb_str_single_byte_p(source)) {
    re_raise(mrb, regexp, "/.../n has a non escaped non ASCII character in non ASCII-8BIT script");
  }
  char error[RE_ERROR_SIZE];
  if (!re_parse(mrb, pattern, error)) re_raise(mrb, regexp, error);

  // Even a comment ties a Regexp to an encoding.
  if (mrb_str_coderange(source) != MRB_CR_ASCII && !pattern->needs_unicode) {
    *(pattern->byte_source ? &pattern->needs_bytes : &pattern->needs_unicode) = true;
  }
  regexp->encoding = pattern->needs_unicode ? MRB_ENC_UTF8
                     : pattern->needs_bytes ? MRB_ENC_BINARY
                                            : MRB_ENC_ASCII;
  regexp->options = regexp->encoding == MRB_ENC_ASCII ? options : options | RE_FIXEDENCODING;
  regexp->spans = mrb_malloc(mrb, pattern->group_count * sizeof(re_span));
  if (pattern->named) intern_group_names(mrb, regexp);
  keep_literal(mrb, regexp);
  for (size_t i = 1; !regexp->literal && i < length; i++)
    regexp->may_keep |= regexp->source[i - 1] == '\\' && regexp->source[i] == 'K';
  if (!regexp->literal) re_variant_of(mrb, regexp, pattern->needs_unicode ? RE_FOR_UTF8 : 0);
  DATA_TYPE(self) = &re_regexp_type;
  return regexp;
}

mrb_value re_new_regexp(mrb_state *mrb, mrb_value source, int options) {
  mrb_value self = mrb_obj_value(mrb_data_object_alloc(mrb, mrb->regexp->regexp_class, NULL, NULL));
  initialize(mrb, self, source, options);
  return self;
}

static mrb_value regexp_s_literal(mrb_state *mrb, mrb_value klass) {
  const char *flags = NULL;
  mrb_int length = 0;
  mrb_value source;
  mrb_get_args(mrb, "S|s!", &source, &flags, &length);
  return mrb_obj_freeze(mrb, re_new_regexp(mrb, source, re_literal_options(flags, length)));
}

static int options_from(mrb_state *mrb, mrb_value value) {
  if (mrb_integer_p(value)) return (int)mrb_integer(value);
  if (!mrb_string_p(value)) return mrb_test(value) ? RE_IGNORECASE : 0;
  for (mrb_int i = 0; i < RSTRING_LEN(value); i++) {
    if (!memchr("imx", RSTRING_PTR(value)[i], 3))
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "unknown regexp option: %v", value);
  }
  return re_literal_options(RSTRING_PTR(value), RSTRING_LEN(value));
}

static double timeout_from(mrb_state *mrb, mrb_value value) {
  if (mrb_nil_p(value) || mrb_undef_p(value)) return 0;
  double seconds = mrb_as_float(mrb, value);
  if (!(seconds > 0)) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid timeout: %v", value);
  return seconds;
}

static mrb_value timeout_value(mrb_state *mrb, double seconds) {
  return seconds ? mrb_float_value(mrb, seconds) : mrb_nil_value();
}

static re_regexp *initialize_like(mrb_state *mrb, mrb_value self, const re_regexp *original) {
  mrb_value source = re_source(mrb, original);
  if (original->encoding == MRB_ENC_ASCII) mrb_str_set_encoding(source, MRB_ENC_UTF8);
  return initialize(mrb, self, source, original->options);
}

static mrb_value regexp_initialize(mrb_state *mrb, mrb_value self) {
  mrb_value source, options = mrb_nil_value(), timeout;
  mrb_kwargs keywords = {1, 0, (mrb_sym[]){MRB_SYM(timeout)}, &timeout, NULL};
  mrb_get_args(mrb, "o|o:", &source, &options, &keywords);
  double seconds = timeout_from(mrb, timeout);
  re_regexp *regexp = re_is_regexp(mrb, source)
                          ? initialize_like(mrb, self, re_unwrap(mrb, source))
                          : initialize(mrb, self, re_string(mrb, source), options_from(mrb, options));
  regexp->timeout = seconds;
  return self;
}

static mrb_value regexp_initialize_copy(mrb_state *mrb, mrb_value self) {
  mrb_value other = mrb_get_arg1(mrb);
  if (mrb_obj_eq(mrb, self, other)) return self;
  if (!re_is_regexp(mrb, other))
    mrb_raise(mrb, E_TYPE_ERROR, "initialize_copy should take same class object");
  const re_regexp *original = re_unwrap(mrb, other);
  initialize_like(mrb, self, original)->timeout = original->timeout;
  return self;
}

static mrb_value regexp_s_compile(mrb_state *mrb, mrb_value klass) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  return mrb_vm_send(mrb, mrb_undef_value(), klass, MRB_SYM(new), call->argc, call->argv, call->keywords,
                     mrb_nil_value());
}

static mrb_value regexp_s_linear_time_p(mrb_state *mrb, mrb_value klass) {
  mrb_value value = re_arguments(mrb, 1, 3)->argv[0];
  re_regexp *regexp = re_unwrap(mrb, re_is_regexp(mrb, value)
                                         ? value
                                         : regexp_s_compile(mrb, mrb_obj_value(mrb->regexp->regexp_class)));
  const re_program *program =
      &re_variant_of(mrb, regexp, RE_GUARDED | (regexp->pattern.needs_unicode ? RE_FOR_UTF8 : 0))->program;
  return mrb_bool_value(!program->uncut && !program->memo_finds_start && !regexp->pattern.has_references &&
                        !regexp->pattern.has_calls);
}

static mrb_value regexp_s_timeout(mrb_state *mrb, mrb_value klass) {
  return timeout_value(mrb, mrb->regexp->timeout);
}

static mrb_value regexp_s_set_timeout(mrb_state *mrb, mrb_value klass) {
  mrb->regexp->timeout = timeout_from(mrb, mrb_get_arg1(mrb));
  return mrb_get_arg1(mrb);
}

static mrb_value regexp_s_last_match(mrb_state *mrb, mrb_value klass) {
  const mrb_callinfo *call = re_arguments(mrb, 0, 1);
  mrb_value match = mrb_vm_match_get(mrb);
  return call->argc == 0 || mrb_nil_p(match) ? match : re_match_aref(mrb, match, call->argv[0]);
}

// Properties

static mrb_value regexp_timeout(mrb_state *mrb, mrb_value self) {
  return timeout_value(mrb, re_unwrap(mrb, self)->timeout);
}
static mrb_value regexp_options(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(re_unwrap(mrb, self)->options);
}

static mrb_value regexp_casefold_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(re_unwrap(mrb, self)->options & RE_IGNORECASE);
}

static mrb_value regexp_fixed_encoding_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(re_unwrap(mrb, self)->encoding != MRB_ENC_ASCII);
}

static mrb_value regexp_encoding(mrb_state *mrb, mrb_value self) {
  return mrb_encoding_object(mrb, re_unwrap(mrb, self)->encoding);
}

static mrb_value regexp_equal(mrb_state *mrb, mrb_value self) {
  mrb_value other = mrb_get_arg1(mrb);
  if (!re_is_regexp(mrb, other)) return mrb_false_value();
  const re_regexp *a = re_unwrap(mrb, self), *b = re_unwrap(mrb, other);
  return mrb_bool_value(!((a->options ^ b->options) & SYNTAX_OPTIONS) && a->encoding == b->encoding &&
                        a->pattern.length == b->pattern.length &&
                        !memcmp(a->source, b->source, a->pattern.length));
}

static mrb_value regexp_hash(mrb_state *mrb, mrb_value self) {
  const re_regexp *regexp = re_unwrap(mrb, self);
  mrb_value source = mrb_str_new(mrb, regexp->source, regexp->pattern.length);
  mrb_int hash = mrb_as_int(mrb, mrb_funcall_id(mrb, source, MRB_SYM(hash), 0));
  return mrb_int_value(mrb, hash ^ (regexp->options & SYNTAX_OPTIONS));
}

// Names

int32_t re_named_group(mrb_state *mrb, const re_regexp *regexp, mrb_value name,
                       bool (*took_part)(const void *, int32_t), const void *match) {
  mrb_sym symbol = mrb_symbol_p(name) ? mrb_symbol(name) : mrb_intern_check_str(mrb, name);
  int32_t last = 0;
  for (int32_t i = regexp && regexp->group_names ? regexp->pattern.group_count - 1 : 0; i > 0; i--) {
    if (regexp->group_names[i] != symbol) continue;
    if (took_part(match, i)) return i;
    if (!last) last = i;
  }
  if (!last) mrb_raisef(mrb, E_INDEX_ERROR, "undefined group name reference: %v", name);
  return last;
}

static bool span_is_set(const void *spans, int32_t group) { return ((const re_span *)spans)[group][0] >= 0; }

int32_t re_named_span(mrb_state *mrb, const re_regexp *regexp, mrb_value name, const re_span *spans) {
  return re_named_group(mrb, regexp, name, span_is_set, spans);
}

static mrb_value name_of(mrb_state *mrb, const re_regexp *regexp, int32_t number) {
  const re_group *group = &regexp->pattern.groups[number];
  return mrb_str_new(mrb, group->name, group->name_length);
}

mrb_value re_names(mrb_state *mrb, const re_regexp *regexp) {
  mrb_value names = mrb_ary_new(mrb);
  for (int32_t i = 1; regexp && i < regexp->pattern.group_count; i++) {
    if (re_first_of_its_name(&regexp->pattern, i)) mrb_ary_push(mrb, names, name_of(mrb, regexp, i));
  }
  return names;
}

mrb_value re_named_captures(mrb_state *mrb, const re_regexp *regexp, mrb_value match,
                            mrb_value (*text_of)(mrb_state *, mrb_value, mrb_value), bool symbol_keys) {
  mrb_value captures = mrb_hash_new(mrb);
  for (int32_t i = 1; regexp && i < regexp->pattern.group_count; i++) {
    if (!re_first_of_its_name(&regexp->pattern, i)) continue;
    mrb_value name = mrb_symbol_value(regexp->group_names[i]);
    mrb_value text = text_of(mrb, match, name);
    mrb_hash_set(mrb, captures, symbol_keys ? name : name_of(mrb, regexp, i), text);
  }
  return captures;
}

static mrb_value regexp_names(mrb_state *mrb, mrb_value self) { return re_names(mrb, re_unwrap(mrb, self)); }

static mrb_value regexp_named_captures(mrb_state *mrb, mrb_value self) {
  const re_regexp *regexp = re_unwrap(mrb, self);
  mrb_value numbers = mrb_hash_new(mrb);
  for (int32_t i = 1; regexp->group_names && i < regexp->pattern.group_count; i++) {
    mrb_value name = name_of(mrb, regexp, i);
    if (re_first_of_its_name(&regexp->pattern, i)) mrb_hash_set(mrb, numbers, name, mrb_ary_new(mrb));
    mrb_ary_push(mrb, mrb_hash_get(mrb, numbers, name), mrb_fixnum_value(i));
  }
  return numbers;
}

// Matching

mrb_int re_byte_position(mrb_state *mrb, mrb_value string, mrb_int position) {
  if (position == 0) return 0;
  mrb_int length = mrb_str_char_len(mrb, string);
  if (position < 0) position += length;
  return position < 0 || position > length ? -1 : mrb_str_char_to_byte(mrb, string, position);
}

// Searches a String, a Symbol or nil from a character position. One past the end counts as the end.
static bool search_operand(mrb_state *mrb, re_search *search, mrb_value regexp, mrb_value subject,
                           mrb_int position) {
  if (mrb_nil_p(subject)) return false;
  subject = mrb_symbol_p(subject) ? mrb_sym_str(mrb, mrb_symbol(subject)) : re_string(mrb, subject);
  re_prepare(mrb, search, regexp, subject);
  mrb_int from = position ? re_byte_position(mrb, subject, position) : 0;
  if (from < 0 && position > 0) from = RSTRING_LEN(subject);
  return from >= 0 && re_find(mrb, search, from);
}

static mrb_int position_argument(mrb_state *mrb) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  return call->argc > 1 ? mrb_as_int(mrb, call->argv[1]) : 0;
}

mrb_value re_match_position(mrb_state *mrb, mrb_value regexp, mrb_value subject) {
  re_search search;
  bool found = search_operand(mrb, &search, regexp, subject, 0);
  mrb_value position = mrb_nil_value();
  if (found) {
    // Where the attempt began, which \K may put before the match.
    mrb_int start =
        search.regexp->may_keep ? (mrb_int)pcre2_get_startchar(mrb->regexp->captures) : search.spans[0][0];
    position = mrb_fixnum_value(mrb_str_byte_to_char(mrb, search.subject, start));
  }
  re_publish(mrb, &search, found);
  return position;
}

mrb_value re_match_subject(mrb_state *mrb, mrb_value regexp, mrb_value subject) {
  re_search search;
  bool found = search_operand(mrb, &search, regexp, subject, position_argument(mrb));
  mrb_value match = found ? re_new_match(mrb, &search) : mrb_nil_value(), block = mrb_vm_args(mrb)->block;
  mrb_vm_match_set(mrb, match);
  return found && !mrb_nil_p(block) ? re_yield(mrb, block, match) : match;
}

mrb_value re_match_p(mrb_state *mrb, mrb_value regexp, mrb_value subject) {
  re_search search;
  mrb_int position = position_argument(mrb);
  bool found = search_operand(mrb, &search, regexp, subject, position);
  return mrb_bool_value(found && (!position || re_byte_position(mrb, search.subject, position) >= 0));
}

static mrb_value regexp_match_operator(mrb_state *mrb, mrb_value self) {
  return re_match_position(mrb, self, re_arguments(mrb, 1, 1)->argv[0]);
}

static mrb_value regexp_match(mrb_state *mrb, mrb_value self) {
  re_unwrap(mrb, self);
  return re_match_subject(mrb, self, re_arguments(mrb, 1, 2)->argv[0]);
}

static mrb_value regexp_match_p(mrb_state *mrb, mrb_value self) {
  return re_match_p(mrb, self, re_arguments(mrb, 1, 2)->argv[0]);
}

static mrb_value regexp_case_equal(mrb_state *mrb, mrb_value self) {
  mrb_value subject = re_arguments(mrb, 1, 1)->argv[0];
  if (mrb_string_p(subject) && RSTRING_LEN(subject) > 0 &&
      re_fails_at_once(re_unwrap(mrb, self), subject, 0, false)) {
    mrb_vm_match_set(mrb, mrb_nil_value());
    return mrb_false_value();
  }
  if (!mrb_string_p(subject) && !mrb_symbol_p(subject)) {
    subject = mrb_vm_try_send(mrb, subject, MRB_SYM(to_str), 0, NULL);
    if (mrb_undef_p(subject)) subject = mrb_nil_value();
  }
  re_search search;
  return mrb_bool_value(re_publish(mrb, &search, search_operand(mrb, &search, self, subject, 0)));
}

static mrb_value regexp_match_last_line(mrb_state *mrb, mrb_value self) {
  mrb_value line = mrb_gv_get(mrb, mrb_intern_lit(mrb, "$_"));
  return re_match_position(mrb, self, mrb_string_p(line) ? line : mrb_nil_value());
}

void re_define_regexp(mrb_state *mrb) {
  struct RClass *c = mrb->regexp->regexp_class = mrb_define_class_id(mrb, MRB_SYM(Regexp), mrb->object_class);
  MRB_SET_INSTANCE_TT(c, MRB_TT_CDATA);
  mrb_define_class_under_id(mrb, c, MRB_SYM(TimeoutError), E_REGEXP_ERROR);
  mrb_define_const_id(mrb, c, MRB_SYM(IGNORECASE), mrb_fixnum_value(RE_IGNORECASE));
  mrb_define_const_id(mrb, c, MRB_SYM(EXTENDED), mrb_fixnum_value(RE_EXTENDED));
  mrb_define_const_id(mrb, c, MRB_SYM(MULTILINE), mrb_fixnum_value(RE_MULTILINE));
  mrb_define_const_id(mrb, c, MRB_SYM(FIXEDENCODING), mrb_fixnum_value(RE_FIXEDENCODING));
  mrb_define_const_id(mrb, c, MRB_SYM(NOENCODING), mrb_fixnum_value(RE_NOENCODING));

  mrb_define_class_method_id(mrb, c, MRB_SYM(__literal), regexp_s_literal, MRB_ARGS_ARG(1, 1));
  mrb_define_class_method_id(mrb, c, MRB_SYM(compile), regexp_s_compile, MRB_ARGS_ANY());
  mrb_define_class_method_id(mrb, c, MRB_SYM(last_match), regexp_s_last_match, MRB_ARGS_OPT(1));
  mrb_define_class_method_id(mrb, c, MRB_SYM_Q(linear_time), regexp_s_linear_time_p, MRB_ARGS_ANY());
  mrb_define_class_method_id(mrb, c, MRB_SYM(timeout), regexp_s_timeout, MRB_ARGS_NONE());
  mrb_define_class_method_id(mrb, c, MRB_SYM_E(timeout), regexp_s_set_timeout, MRB_ARGS_REQ(1));

  mrb_define_private_method_id(mrb, c, MRB_SYM(initialize), regexp_initialize, MRB_ARGS_ANY());
  mrb_define_private_method_id(mrb, c, MRB_SYM(initialize_copy), regexp_initialize_copy, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(timeout), regexp_timeout, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(options), regexp_options, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM_Q(casefold), regexp_casefold_p, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM_Q(fixed_encoding), regexp_fixed_encoding_p, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(encoding), regexp_encoding, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_OPSYM(eq), regexp_equal, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM_Q(eql), regexp_equal, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(hash), regexp_hash, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(names), regexp_names, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(named_captures), regexp_named_captures, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_OPSYM(match), regexp_match_operator, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(match), regexp_match, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, c, MRB_SYM_Q(match), regexp_match_p, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, c, MRB_OPSYM(eqq), regexp_case_equal, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_OPSYM(neg), regexp_match_last_line, MRB_ARGS_NONE());
}
