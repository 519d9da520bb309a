// The String and Symbol methods that look for one match.
#include "regexp.h"

static inline bool given_regexp(mrb_state *mrb) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  return call->argc > 0 && re_is_regexp(mrb, call->argv[0]);
}

static inline mrb_value plain(mrb_state *mrb, re_wrapped method, mrb_value self) {
  return mrb->regexp->plain[method](mrb, self);
}

// =~, match and match?

static mrb_value string_match_operator(mrb_state *mrb, mrb_value self) {
  mrb_value other = re_arguments(mrb, 1, 1)->argv[0];
  if (re_is_regexp(mrb, other)) return re_match_position(mrb, other, self);
  if (mrb_string_p(other)) mrb_raise(mrb, E_TYPE_ERROR, "wrong argument type String (expected Regexp)");
  return mrb_funcall_argv(mrb, other, MRB_OPSYM(match), 1, &self);
}

static mrb_value regexp_argument(mrb_state *mrb) {
  mrb_value pattern = re_pattern_from(mrb, re_arguments(mrb, 1, 2)->argv[0]);
  return mrb_string_p(pattern) ? re_new_regexp(mrb, pattern, 0) : pattern;
}

// A subclass of Regexp may have a `match` of its own.
static mrb_value string_match(mrb_state *mrb, mrb_value self) {
  mrb_value regexp = regexp_argument(mrb);
  if (RDATA(regexp)->c == mrb->regexp->regexp_class) return re_match_subject(mrb, regexp, self);
  const mrb_callinfo *call = mrb_vm_args(mrb);
  mrb_value arguments[] = {self, call->argv[call->argc - 1]};
  mrb_value match = mrb_funcall_argv(mrb, regexp, MRB_SYM(match), call->argc, arguments);
  return mrb_nil_p(match) || mrb_nil_p(call->block) ? match : re_yield(mrb, call->block, match);
}

static mrb_value string_match_p(mrb_state *mrb, mrb_value self) {
  return re_match_p(mrb, regexp_argument(mrb), self);
}

// [], []= and slice!

// The group that the first `argc` arguments pick: a Regexp, and perhaps a number or a name.
typedef struct selection {
  bool matched, exists;
  mrb_int number, start, end;
} selection;

static selection select_group(mrb_state *mrb, mrb_value string, const mrb_value *argv, mrb_int argc) {
  bool named = argc == 2 && (mrb_symbol_p(argv[1]) || mrb_string_p(argv[1]));
  selection s = {.number = argc == 2 && !named ? mrb_as_int(mrb, argv[1]) : 0, .start = -1};
  re_search search;
  re_prepare(mrb, &search, argv[0], string);
  s.matched = re_publish(mrb, &search, re_find(mrb, &search, 0));
  if (!s.matched) return s;
  if (named) s.number = re_named_span(mrb, search.regexp, argv[1], search.spans);
  s.exists = s.number < search.group_count && s.number > -search.group_count;
  if (!s.exists) return s;
  if (s.number < 0) s.number += search.group_count;
  s.start = search.spans[s.number][0];
  s.end = search.spans[s.number][1];
  return s;
}

static mrb_value take_group(mrb_state *mrb, mrb_value self, bool remove) {
  const mrb_callinfo *call = re_arguments(mrb, 1, 2);
  if (remove) mrb_check_frozen(mrb, RSTRING(self));
  selection s = select_group(mrb, self, call->argv, call->argc);
  if (s.start < 0) return mrb_nil_value();
  mrb_value text = re_slice(mrb, self, s.start, s.end);
  if (remove) mrb_str_splice(mrb, self, s.start, s.end - s.start, mrb_str_new(mrb, NULL, 0));
  return text;
}

static mrb_value string_aref(mrb_state *mrb, mrb_value self) {
  return given_regexp(mrb) ? take_group(mrb, self, false) : plain(mrb, RE_STRING_AREF, self);
}

static mrb_value string_slice_bang(mrb_state *mrb, mrb_value self) {
  return given_regexp(mrb) ? take_group(mrb, self, true) : plain(mrb, RE_STRING_SLICE_BANG, self);
}

static mrb_value string_aset(mrb_state *mrb, mrb_value self) {
  if (!given_regexp(mrb)) return plain(mrb, RE_STRING_ASET, self);
  const mrb_callinfo *call = re_arguments(mrb, 2, 3);
  selection s = select_group(mrb, self, call->argv, call->argc - 1);
  if (!s.matched) mrb_raise(mrb, E_INDEX_ERROR, "regexp not matched");
  if (!s.exists) mrb_raisef(mrb, E_INDEX_ERROR, "index %i out of regexp", s.number);
  if (s.start < 0) mrb_raisef(mrb, E_INDEX_ERROR, "regexp group %i not matched", s.number);
  mrb_value replacement = re_string(mrb, call->argv[call->argc - 1]);
  if (s.end > RSTRING_LEN(self)) mrb_raise(mrb, E_RUNTIME_ERROR, "string modified");
  mrb_str_splice(mrb, self, s.start, s.end - s.start, replacement);
  return call->argv[call->argc - 1];
}

// index and its kin

enum { FORWARDS = 0, BACKWARDS = 1, IN_BYTES = 2 };

// -1 if there is nowhere to search.
static mrb_int starting_offset(mrb_state *mrb, mrb_value string, const mrb_callinfo *call, int mode) {
  if (call->argc == 1) return mode & BACKWARDS ? RSTRING_LEN(string) : 0;
  mrb_int position = mrb_as_int(mrb, call->argv[1]), length = RSTRING_LEN(string);
  mrb_int offset = !(mode & IN_BYTES) ? re_byte_position(mrb, string, position)
                   : position < 0     ? position + length
                                      : position;
  if (offset < 0 || offset > length) return mode & BACKWARDS && position > 0 ? length : -1;
  if (mode & IN_BYTES && re_inside_character(string, offset)) {
    mrb_raisef(mrb, E_INDEX_ERROR, "offset %i does not land on character boundary", offset);
  }
  return offset;
}

static mrb_value index_of(mrb_state *mrb, mrb_value self, re_wrapped method, int mode) {
  if (!given_regexp(mrb)) return plain(mrb, method, self);
  const mrb_callinfo *call = re_arguments(mrb, 1, 2);
  mrb_int from = starting_offset(mrb, self, call, mode);
  re_search search;
  re_prepare(mrb, &search, call->argv[0], self);
  bool found = from >= 0 && (mode & BACKWARDS ? re_find_backwards : re_find)(mrb, &search, from);
  if (!re_publish(mrb, &search, found)) return mrb_nil_value();
  return mrb_fixnum_value(mode & IN_BYTES ? search.spans[0][0]
                                          : mrb_str_byte_to_char(mrb, self, search.spans[0][0]));
}

static mrb_value string_index(mrb_state *mrb, mrb_value self) {
  return index_of(mrb, self, RE_STRING_INDEX, FORWARDS);
}
static mrb_value string_rindex(mrb_state *mrb, mrb_value self) {
  return index_of(mrb, self, RE_STRING_RINDEX, BACKWARDS);
}

static mrb_value string_byteindex(mrb_state *mrb, mrb_value self) {
  return index_of(mrb, self, RE_STRING_BYTEINDEX, FORWARDS | IN_BYTES);
}

static mrb_value string_byterindex(mrb_state *mrb, mrb_value self) {
  return index_of(mrb, self, RE_STRING_BYTERINDEX, BACKWARDS | IN_BYTES);
}

static mrb_value partition(mrb_state *mrb, mrb_value self, re_wrapped method, int mode) {
  if (!given_regexp(mrb)) return plain(mrb, method, self);
  re_search search;
  re_prepare(mrb, &search, re_arguments(mrb, 1, 1)->argv[0], self);
  mrb_int length = RSTRING_LEN(self), start = mode & BACKWARDS ? 0 : length, end = start;
  if (re_publish(mrb, &search,
                 mode & BACKWARDS ? re_find_backwards(mrb, &search, length) : re_find(mrb, &search, 0))) {
    start = search.spans[0][0];
    end = search.spans[0][1];
  }
  mrb_value parts[] = {re_slice(mrb, self, 0, start), re_slice(mrb, self, start, end),
                       re_slice(mrb, self, end, length)};
  return mrb_ary_new_from_values(mrb, 3, parts);
}

static mrb_value string_partition(mrb_state *mrb, mrb_value self) {
  return partition(mrb, self, RE_STRING_PARTITION, FORWARDS);
}
static mrb_value string_rpartition(mrb_state *mrb, mrb_value self) {
  return partition(mrb, self, RE_STRING_RPARTITION, BACKWARDS);
}

static bool starts_with(mrb_state *mrb, mrb_value string, mrb_value prefix) {
  re_search search;
  if (re_is_regexp(mrb, prefix)) {
    re_prepare(mrb, &search, prefix, string);
    return re_publish(mrb, &search, re_find_at(mrb, &search, 0));
  }
  re_prepare(mrb, &search, re_string(mrb, prefix), string);
  return re_find_at(mrb, &search, 0);
}

static mrb_value string_start_with_p(mrb_state *mrb, mrb_value self) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  bool any_regexp = false;
  for (mrb_int i = 0; i < call->argc; i++) any_regexp |= re_is_regexp(mrb, call->argv[i]);
  if (!any_regexp) return plain(mrb, RE_STRING_START_WITH, self);
  for (mrb_int i = 0; i < call->argc; i++) {
    if (starts_with(mrb, self, call->argv[i])) return mrb_true_value();
  }
  return mrb_false_value();
}

static mrb_value string_split(mrb_state *mrb, mrb_value self) {
  return given_regexp(mrb) ? re_split(mrb, self) : plain(mrb, RE_STRING_SPLIT, self);
}

// Symbol

static mrb_value name_of(mrb_state *mrb, mrb_value symbol) { return mrb_sym_str(mrb, mrb_symbol(symbol)); }
static mrb_value symbol_match_operator(mrb_state *mrb, mrb_value self) {
  return string_match_operator(mrb, name_of(mrb, self));
}
static mrb_value symbol_match(mrb_state *mrb, mrb_value self) {
  return string_match(mrb, name_of(mrb, self));
}
static mrb_value symbol_match_p(mrb_state *mrb, mrb_value self) {
  return string_match_p(mrb, name_of(mrb, self));
}
static mrb_value symbol_aref(mrb_state *mrb, mrb_value self) { return string_aref(mrb, name_of(mrb, self)); }
static mrb_value symbol_start_with_p(mrb_state *mrb, mrb_value self) {
  return string_start_with_p(mrb, name_of(mrb, self));
}

static void wrap(mrb_state *mrb, mrb_sym name, re_wrapped method, mrb_func_t wrapper, mrb_aspec arguments) {
  mrb_target target;
  mrb_vm_lookup(mrb, mrb->string_class, name, &target);
  if (target.kind != MRB_TARGET_CFUNC) mrb_raisef(mrb, E_TYPE_ERROR, "String#%n must be written in C", name);
  mrb->regexp->plain[method] = target.u.func;
  mrb_define_method_id(mrb, mrb->string_class, name, wrapper, arguments);
}

void re_define_string_methods(mrb_state *mrb) {
  wrap(mrb, MRB_OPSYM(aref), RE_STRING_AREF, string_aref, MRB_ARGS_ARG(1, 1));
  wrap(mrb, MRB_OPSYM(aset), RE_STRING_ASET, string_aset, MRB_ARGS_ARG(2, 1));
  wrap(mrb, MRB_SYM_B(slice), RE_STRING_SLICE_BANG, string_slice_bang, MRB_ARGS_ARG(1, 1));
  wrap(mrb, MRB_SYM(index), RE_STRING_INDEX, string_index, MRB_ARGS_ARG(1, 1));
  wrap(mrb, MRB_SYM(rindex), RE_STRING_RINDEX, string_rindex, MRB_ARGS_ARG(1, 1));
  wrap(mrb, MRB_SYM(byteindex), RE_STRING_BYTEINDEX, string_byteindex, MRB_ARGS_ARG(1, 1));
  wrap(mrb, MRB_SYM(byterindex), RE_STRING_BYTERINDEX, string_byterindex, MRB_ARGS_ARG(1, 1));
  wrap(mrb, MRB_SYM(partition), RE_STRING_PARTITION, string_partition, MRB_ARGS_REQ(1));
  wrap(mrb, MRB_SYM(rpartition), RE_STRING_RPARTITION, string_rpartition, MRB_ARGS_REQ(1));
  wrap(mrb, MRB_SYM_Q(start_with), RE_STRING_START_WITH, string_start_with_p, MRB_ARGS_ANY());
  wrap(mrb, MRB_SYM(split), RE_STRING_SPLIT, string_split, MRB_ARGS_OPT(2));

  struct RClass *string = mrb->string_class, *symbol = mrb->symbol_class;
  mrb_define_method_id(mrb, string, MRB_SYM(slice), string_aref, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, string, MRB_OPSYM(match), string_match_operator, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, string, MRB_SYM(match), string_match, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, string, MRB_SYM_Q(match), string_match_p, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, symbol, MRB_OPSYM(match), symbol_match_operator, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, symbol, MRB_SYM(match), symbol_match, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, symbol, MRB_SYM_Q(match), symbol_match_p, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, symbol, MRB_OPSYM(aref), symbol_aref, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, symbol, MRB_SYM(slice), symbol_aref, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, symbol, MRB_SYM_Q(start_with), symbol_start_with_p, MRB_ARGS_ANY());
}
