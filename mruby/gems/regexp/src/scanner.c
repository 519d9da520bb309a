// StringScanner. The String can change between calls, so every offset is checked against it again.
#include <mruby.h>
#include <mruby/heap.h>
#include <mruby/match_data.h>
#include <mruby/variable.h>
#include <string.h>

#include "regexp.h"

typedef struct scanner {
  mrb_value string, pattern;  // kept alive and in place by hold(); the pattern is nil unless it has names
  mrb_int position, previous;
  bool fixed_anchor;
  int32_t group_count;  // 0 unless the last attempt matched
  int32_t span_room;
  re_span *spans;
} scanner;

static void free_scanner(mrb_state *mrb, void *data) {
  if (data) mrb_free(mrb, ((scanner *)data)->spans);
  mrb_free(mrb, data);
}

static const mrb_data_type scanner_type = {"StringScanner", free_scanner};

static inline scanner *unwrap(mrb_state *mrb, mrb_value self) {
  if (DATA_TYPE(self) != &scanner_type)
    mrb_raise(mrb, E_ARGUMENT_ERROR, "uninitialized StringScanner object");
  return DATA_PTR(self);
}

static void hold(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_value *field, mrb_value value) {
  mrb_iv_set(mrb, self, name, value);
  if (!mrb_immediate_p(value)) mrb_gc_pin(mrb_basic_ptr(value));
  *field = value;
}

static inline mrb_int bytes_left(const scanner *s) { return RSTRING_LEN(s->string) - s->position; }

static mrb_value text_between(mrb_state *mrb, const scanner *s, mrb_int start, mrb_int end) {
  mrb_int length = RSTRING_LEN(s->string);
  return start < 0 || start > length ? mrb_nil_value()
                                     : re_slice(mrb, s->string, start, end < length ? end : length);
}

static void record(mrb_state *mrb, mrb_value self, mrb_value pattern, const re_span *spans, int32_t count) {
  scanner *s = DATA_PTR(self);
  if (count > s->span_room) {
    s->spans = mrb_realloc(mrb, s->spans, count * sizeof(re_span));
    s->span_room = count;
  }
  if (count > 0) memcpy(s->spans, spans, count * sizeof(re_span));
  s->group_count = count;
  s->previous = s->position;
  if (s->pattern.w != pattern.w) hold(mrb, self, MRB_SYM(pattern), &s->pattern, pattern);
}

// Setting up

static scanner *attach(mrb_state *mrb, mrb_value self, mrb_value string) {
  if (!DATA_PTR(self)) DATA_PTR(self) = mrb_calloc(mrb, 1, sizeof(scanner));
  scanner *s = DATA_PTR(self);
  hold(mrb, self, MRB_SYM(string), &s->string, string);
  DATA_TYPE(self) = &scanner_type;
  s->pattern = mrb_nil_value();
  s->position = s->group_count = 0;
  return s;
}

static mrb_value scanner_initialize(mrb_state *mrb, mrb_value self) {
  mrb_value string, ignored, fixed_anchor;
  mrb_kwargs keywords = {1, 0, (mrb_sym[]){MRB_SYM(fixed_anchor)}, &fixed_anchor, NULL};
  mrb_get_args(mrb, "o|o:", &string, &ignored, &keywords);
  attach(mrb, self, re_string(mrb, string))->fixed_anchor =
      !mrb_undef_p(fixed_anchor) && mrb_test(fixed_anchor);
  return self;
}

static mrb_value scanner_initialize_copy(mrb_state *mrb, mrb_value self) {
  const scanner *original = mrb_data_get_ptr(mrb, mrb_get_arg1(mrb), &scanner_type);
  if (original == DATA_PTR(self)) return self;
  scanner *s = attach(mrb, self, original->string);
  record(mrb, self, original->pattern, original->spans, original->group_count);
  s->position = original->position;
  s->previous = original->previous;
  s->fixed_anchor = original->fixed_anchor;
  return self;
}

static mrb_value scanner_string(mrb_state *mrb, mrb_value self) { return unwrap(mrb, self)->string; }
static mrb_value scanner_fixed_anchor_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(unwrap(mrb, self)->fixed_anchor);
}

static mrb_value scanner_set_string(mrb_state *mrb, mrb_value self) {
  return attach(mrb, self, re_string(mrb, mrb_get_arg1(mrb)))->string;
}

static mrb_value scanner_concat(mrb_state *mrb, mrb_value self) {
  mrb_value more = re_string(mrb, mrb_get_arg1(mrb));
  mrb_str_cat_str(mrb, unwrap(mrb, self)->string, more);
  return self;
}

// The position

static mrb_value scanner_pos(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value(unwrap(mrb, self)->position);
}
static mrb_value scanner_eos_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(bytes_left(unwrap(mrb, self)) <= 0);
}
static mrb_value scanner_rest_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(bytes_left(unwrap(mrb, self)) > 0);
}

static mrb_value scanner_rest_size(mrb_state *mrb, mrb_value self) {
  mrb_int left = bytes_left(unwrap(mrb, self));
  return mrb_fixnum_value(left > 0 ? left : 0);
}

static mrb_value scanner_charpos(mrb_state *mrb, mrb_value self) {
  const scanner *s = unwrap(mrb, self);
  return mrb_fixnum_value(
      mrb_str_byte_to_char(mrb, s->string, bytes_left(s) < 0 ? RSTRING_LEN(s->string) : s->position));
}

static mrb_value scanner_set_pos(mrb_state *mrb, mrb_value self) {
  mrb_int position = mrb_as_int(mrb, mrb_get_arg1(mrb));
  scanner *s = unwrap(mrb, self);
  if (position < 0) position += RSTRING_LEN(s->string);
  if (position < 0 || position > RSTRING_LEN(s->string)) mrb_raise(mrb, E_RANGE_ERROR, "index out of range");
  return mrb_fixnum_value(s->position = position);
}

static mrb_value jump(scanner *s, mrb_value self, mrb_int position) {
  s->position = position;
  s->group_count = 0;
  return self;
}

static mrb_value scanner_reset(mrb_state *mrb, mrb_value self) { return jump(unwrap(mrb, self), self, 0); }

static mrb_value scanner_terminate(mrb_state *mrb, mrb_value self) {
  scanner *s = unwrap(mrb, self);
  return jump(s, self, RSTRING_LEN(s->string));
}

static mrb_value scanner_unscan(mrb_state *mrb, mrb_value self) {
  scanner *s = unwrap(mrb, self);
  if (s->group_count) return jump(s, self, s->previous);
  struct RClass *error =
      mrb_class_get_under_id(mrb, mrb_class_get_id(mrb, MRB_SYM(StringScanner)), MRB_SYM(Error));
  mrb_raise(mrb, error, "unscan error: previous match record not exist");
}

static mrb_value scanner_beginning_of_line_p(mrb_state *mrb, mrb_value self) {
  const scanner *s = unwrap(mrb, self);
  if (bytes_left(s) < 0) return mrb_nil_value();
  return mrb_bool_value(s->position == 0 || RSTRING_PTR(s->string)[s->position - 1] == '\n');
}

static mrb_value ahead(mrb_state *mrb, const scanner *s, mrb_int count) {
  mrb_int left = bytes_left(s);
  return left <= 0 ? re_slice(mrb, s->string, 0, 0)
                   : re_slice(mrb, s->string, s->position, s->position + (count < left ? count : left));
}

static mrb_value scanner_rest(mrb_state *mrb, mrb_value self) {
  return ahead(mrb, unwrap(mrb, self), MRB_INT_MAX);
}

static mrb_value scanner_peek(mrb_state *mrb, mrb_value self) {
  mrb_int count = mrb_as_int(mrb, mrb_get_arg1(mrb));
  if (count < 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "negative string size (or size too big)");
  return ahead(mrb, unwrap(mrb, self), count);
}

static mrb_value scanner_peek_byte(mrb_state *mrb, mrb_value self) {
  const scanner *s = unwrap(mrb, self);
  return bytes_left(s) > 0 ? mrb_fixnum_value((uint8_t)RSTRING_PTR(s->string)[s->position]) : mrb_nil_value();
}

// Scanning

enum { SEARCH = 0, ANCHORED = 1, ADVANCE = 2, GIVE_TEXT = 4 };

static __attribute__((noinline)) mrb_value run_attempt(mrb_state *mrb, mrb_value self, mrb_value pattern,
                                                       int mode) {
  if (!re_is_regexp(mrb, pattern)) pattern = re_string(mrb, pattern);
  scanner *s = unwrap(mrb, self);
  s->group_count = 0;
  if (bytes_left(s) < 0) return mrb_nil_value();
  re_search search;
  re_prepare(mrb, &search, pattern, s->string);
  if (search.regexp && re_inside_character(s->string, s->position)) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "offset %i does not land on character boundary", s->position);
  }
  bool found = re_find_in_tail(mrb, &search, s->fixed_anchor ? 0 : s->position, s->position, mode & ANCHORED);
  bool named = search.regexp && search.regexp->group_names;
  record(mrb, self, named ? pattern : mrb_nil_value(), search.spans, found ? search.group_count : 0);
  if (!found) return mrb_nil_value();
  mrb_int end = s->spans[0][1];
  if (mode & ADVANCE) s->position = end;
  return mode & GIVE_TEXT ? re_slice(mrb, s->string, s->previous, end) : mrb_fixnum_value(end - s->previous);
}

// A lexer tries many patterns in turn, and most fail on the first byte.
static inline mrb_value attempt(mrb_state *mrb, mrb_value self, mrb_value pattern, int mode) {
  scanner *s = DATA_PTR(self);
  if (mode & ANCHORED && DATA_TYPE(self) == &scanner_type && mrb_data_p(pattern) &&
      DATA_TYPE(pattern) == &re_regexp_type && bytes_left(s) > 0 && mrb_nil_p(s->pattern) &&
      !mrb_match_group_names(pattern) && re_fails_at_once(DATA_PTR(pattern), s->string, s->position, true)) {
    s->group_count = 0;
    return mrb_nil_value();
  }
  return run_attempt(mrb, self, pattern, mode);
}

#define SCANNING_METHOD(name, mode)                                      \
  static mrb_value scanner_##name(mrb_state *mrb, mrb_value self) {      \
    return attempt(mrb, self, re_arguments(mrb, 1, 1)->argv[0], (mode)); \
  }

SCANNING_METHOD(scan, ANCHORED | ADVANCE | GIVE_TEXT)
SCANNING_METHOD(skip, ANCHORED | ADVANCE)
SCANNING_METHOD(check, ANCHORED | GIVE_TEXT)
SCANNING_METHOD(match_p, ANCHORED)
SCANNING_METHOD(scan_until, SEARCH | ADVANCE | GIVE_TEXT)
SCANNING_METHOD(skip_until, SEARCH | ADVANCE)
SCANNING_METHOD(check_until, SEARCH | GIVE_TEXT)
SCANNING_METHOD(exist_p, SEARCH)

static mrb_value attempt_as_told(mrb_state *mrb, mrb_value self, int mode) {
  const mrb_value *argv = re_arguments(mrb, 3, 3)->argv;
  return attempt(mrb, self, argv[0],
                 mode | (mrb_test(argv[1]) ? ADVANCE : 0) | (mrb_test(argv[2]) ? GIVE_TEXT : 0));
}

static mrb_value scanner_scan_full(mrb_state *mrb, mrb_value self) {
  return attempt_as_told(mrb, self, ANCHORED);
}
static mrb_value scanner_search_full(mrb_state *mrb, mrb_value self) {
  return attempt_as_told(mrb, self, SEARCH);
}

// Matches the bytes up to `end`, or fails if there are none.
static mrb_value consume(mrb_state *mrb, mrb_value self, mrb_int end) {
  scanner *s = DATA_PTR(self);
  s->group_count = 0;
  if (end <= s->position || end > RSTRING_LEN(s->string)) return mrb_nil_value();
  record(mrb, self, mrb_nil_value(), (re_span[]){{s->position, end}}, 1);
  s->position = end;
  return re_slice(mrb, s->string, s->previous, end);
}

static mrb_value scanner_getch(mrb_state *mrb, mrb_value self) {
  const scanner *s = unwrap(mrb, self);
  return consume(mrb, self, re_next_character(s->string, s->position));
}

static mrb_value scanner_get_byte(mrb_state *mrb, mrb_value self) {
  return consume(mrb, self, unwrap(mrb, self)->position + 1);
}

static mrb_value scanner_scan_byte(mrb_state *mrb, mrb_value self) {
  mrb_value byte = scanner_peek_byte(mrb, self);
  scanner_get_byte(mrb, self);
  return byte;
}

static mrb_value scanner_scan_integer(mrb_state *mrb, mrb_value self) {
  mrb_value given;
  mrb_kwargs keywords = {1, 0, (mrb_sym[]){MRB_SYM(base)}, &given, NULL};
  mrb_get_args(mrb, ":", &keywords);
  mrb_int base = mrb_undef_p(given) ? 10 : mrb_as_int(mrb, given);
  if (base != 10 && base != 16)
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "Unsupported integer base: %i, expected 10 or 16", base);
  const scanner *s = unwrap(mrb, self);
  const char *text = RSTRING_PTR(s->string);
  mrb_int at = s->position, length = RSTRING_LEN(s->string);
  if (at < length && (text[at] == '+' || text[at] == '-')) at++;
  if (base == 16 && at + 2 < length && !memcmp(text + at, "0x", 2) && ISXDIGIT(text[at + 2])) at += 2;
  mrb_int end = at;
  while (end < length && (base == 16 ? ISXDIGIT(text[end]) : ISDIGIT(text[end]))) end++;
  mrb_value digits = consume(mrb, self, end > at ? end : s->position);
  return mrb_nil_p(digits) ? digits : mrb_str_to_integer(mrb, digits, base, FALSE);
}

// The last match

static const re_regexp *regexp_of(const scanner *s) {
  return mrb_nil_p(s->pattern) ? NULL : DATA_PTR(s->pattern);
}

static mrb_value group_text(mrb_state *mrb, mrb_value self, mrb_value index) {
  const scanner *s = unwrap(mrb, self);
  if (!s->group_count) return mrb_nil_value();
  mrb_int group = mrb_symbol_p(index) || mrb_string_p(index)
                      ? re_named_span(mrb, regexp_of(s), index, s->spans)
                      : mrb_as_int(mrb, index);
  if (group < 0) group += s->group_count;
  return group < 0 || group >= s->group_count ? mrb_nil_value()
                                              : text_between(mrb, s, s->spans[group][0], s->spans[group][1]);
}

static mrb_value scanner_aref(mrb_state *mrb, mrb_value self) {
  return group_text(mrb, self, re_arguments(mrb, 1, 1)->argv[0]);
}
static mrb_value scanner_matched(mrb_state *mrb, mrb_value self) {
  return group_text(mrb, self, mrb_fixnum_value(0));
}
static mrb_value scanner_matched_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(unwrap(mrb, self)->group_count > 0);
}

static mrb_value scanner_matched_size(mrb_state *mrb, mrb_value self) {
  const scanner *s = unwrap(mrb, self);
  return s->group_count ? mrb_fixnum_value(s->spans[0][1] - s->spans[0][0]) : mrb_nil_value();
}

static mrb_value scanner_size(mrb_state *mrb, mrb_value self) {
  const scanner *s = unwrap(mrb, self);
  return s->group_count ? mrb_fixnum_value(s->group_count) : mrb_nil_value();
}

static mrb_value scanner_pre_match(mrb_state *mrb, mrb_value self) {
  const scanner *s = unwrap(mrb, self);
  return s->group_count ? text_between(mrb, s, 0, s->spans[0][0]) : mrb_nil_value();
}

static mrb_value scanner_post_match(mrb_state *mrb, mrb_value self) {
  const scanner *s = unwrap(mrb, self);
  return s->group_count ? text_between(mrb, s, s->spans[0][1], MRB_INT_MAX) : mrb_nil_value();
}

static mrb_value scanner_captures(mrb_state *mrb, mrb_value self) {
  const scanner *s = unwrap(mrb, self);
  if (!s->group_count) return mrb_nil_value();
  mrb_value texts = mrb_ary_new_capa(mrb, s->group_count - 1);
  for (int32_t i = 1; i < s->group_count; i++)
    mrb_ary_push(mrb, texts, group_text(mrb, self, mrb_fixnum_value(i)));
  return texts;
}

static mrb_value scanner_values_at(mrb_state *mrb, mrb_value self) {
  if (!unwrap(mrb, self)->group_count) return mrb_nil_value();
  const mrb_callinfo *call = mrb_vm_args(mrb);
  mrb_value texts = mrb_ary_new_capa(mrb, call->argc);
  for (mrb_int i = 0; i < call->argc; i++) mrb_ary_push(mrb, texts, group_text(mrb, self, call->argv[i]));
  return texts;
}

static mrb_value scanner_named_captures(mrb_state *mrb, mrb_value self) {
  return re_named_captures(mrb, regexp_of(unwrap(mrb, self)), self, group_text, false);
}

static mrb_value scanner_inspect(mrb_state *mrb, mrb_value self) {
  enum { SHOWN = 5 };
  const scanner *s = unwrap(mrb, self);
  if (bytes_left(s) <= 0) return mrb_format(mrb, "#<%T fin>", self);
  mrb_value out = mrb_format(mrb, "#<%T %i/%i ", self, s->position, RSTRING_LEN(s->string));
  mrb_value after = mrb_str_set_encoding(ahead(mrb, s, SHOWN), MRB_ENC_BINARY);
  if (bytes_left(s) > SHOWN) mrb_str_cat_lit(mrb, after, "...");
  if (s->position > 0) {
    mrb_int start = s->position > SHOWN ? s->position - SHOWN : 0;
    mrb_value before = mrb_str_new_cstr(mrb, start ? "..." : "");
    mrb_str_cat(mrb, before, RSTRING_PTR(s->string) + start, s->position - start);
    mrb_str_cat_str(mrb, out, mrb_format(mrb, "%!v ", mrb_str_set_encoding(before, MRB_ENC_BINARY)));
  }
  return mrb_str_cat_str(mrb, out, mrb_format(mrb, "@ %!v>", after));
}

void re_define_scanner(mrb_state *mrb) {
  struct RClass *c = mrb_define_class_id(mrb, MRB_SYM(StringScanner), mrb->object_class);
  MRB_SET_INSTANCE_TT(c, MRB_TT_CDATA);
  mrb_define_class_under_id(mrb, c, MRB_SYM(Error), E_STANDARD_ERROR);
  mrb_define_private_method_id(mrb, c, MRB_SYM(initialize), scanner_initialize, MRB_ARGS_ANY());
  mrb_define_private_method_id(mrb, c, MRB_SYM(initialize_copy), scanner_initialize_copy, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(string), scanner_string, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(pos), scanner_pos, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(charpos), scanner_charpos, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(reset), scanner_reset, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(terminate), scanner_terminate, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(unscan), scanner_unscan, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(rest), scanner_rest, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(rest_size), scanner_rest_size, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(peek_byte), scanner_peek_byte, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(getch), scanner_getch, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(get_byte), scanner_get_byte, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(scan_byte), scanner_scan_byte, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(matched), scanner_matched, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(matched_size), scanner_matched_size, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(size), scanner_size, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(pre_match), scanner_pre_match, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(post_match), scanner_post_match, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(captures), scanner_captures, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(named_captures), scanner_named_captures, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(inspect), scanner_inspect, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(pointer), scanner_pos, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM_Q(fixed_anchor), scanner_fixed_anchor_p, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM_Q(eos), scanner_eos_p, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM_Q(rest), scanner_rest_p, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM_Q(beginning_of_line), scanner_beginning_of_line_p, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM_Q(matched), scanner_matched_p, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM_Q(bol), scanner_beginning_of_line_p, MRB_ARGS_NONE());
  mrb_define_method_id(mrb, c, MRB_SYM(concat), scanner_concat, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(peek), scanner_peek, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(scan), scanner_scan, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(skip), scanner_skip, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(check), scanner_check, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(scan_until), scanner_scan_until, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(skip_until), scanner_skip_until, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(check_until), scanner_check_until, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM_Q(match), scanner_match_p, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM_Q(exist), scanner_exist_p, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM_E(string), scanner_set_string, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM_E(pos), scanner_set_pos, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM_E(pointer), scanner_set_pos, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_OPSYM(lshift), scanner_concat, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_OPSYM(aref), scanner_aref, MRB_ARGS_REQ(1));
  mrb_define_method_id(mrb, c, MRB_SYM(scan_full), scanner_scan_full, MRB_ARGS_REQ(3));
  mrb_define_method_id(mrb, c, MRB_SYM(search_full), scanner_search_full, MRB_ARGS_REQ(3));
  mrb_define_method_id(mrb, c, MRB_SYM(scan_integer), scanner_scan_integer, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, c, MRB_SYM(values_at), scanner_values_at, MRB_ARGS_ANY());
}
