// The String methods that walk over matches: sub, gsub, scan and split.
//
// Before any Ruby runs, the walk moves to a frozen copy of the subject, so a block that changes the original
// cannot move the bytes under it. A block may also use the same Regexp, which overwrites the search's spans.
#include <mruby.h>
#include <mruby/hash.h>
#include <string.h>

#include "regexp.h"

mrb_value re_pattern_from(mrb_state *mrb, mrb_value value) {
  if (mrb_string_p(value) || re_is_regexp(mrb, value)) return value;
  mrb_value string = mrb_vm_try_send(mrb, value, MRB_SYM(to_str), 0, NULL);
  if (!mrb_string_p(string)) mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %Y (expected Regexp)", value);
  return string;
}

typedef struct walk {
  re_search search;
  mrb_value string;
  struct REnv *reader;  // of `$~`, or NULL
  mrb_value match;      // for the current match, if Ruby has been given it as `$~`
  mrb_int start, end;
} walk;

static inline bool found(mrb_state *mrb, walk *w, mrb_int from) {
  if (!re_find(mrb, &w->search, from)) return false;
  w->start = w->search.spans[0][0];
  w->end = w->search.spans[0][1];
  return true;
}

static inline bool first_match(mrb_state *mrb, walk *w, mrb_value string, mrb_value pattern) {
  w->string = string;
  w->match = mrb_nil_value();
  re_prepare(mrb, &w->search, re_pattern_from(mrb, pattern), string);
  w->reader = mrb_vm_match_env(mrb);
  if (found(mrb, w, 0)) return true;
  if (w->reader) mrb_vm_match_store(mrb, w->reader, mrb_nil_value());
  return false;
}

static inline bool next_match(mrb_state *mrb, walk *w) {
  mrb_int from = w->start == w->end ? re_next_character(w->search.subject, w->end) : w->end;
  return from <= RSTRING_LEN(w->search.subject) && found(mrb, w, from);
}

static inline void publish(mrb_state *mrb, walk *w) {
  if (w->reader) mrb_vm_match_store(mrb, w->reader, w->match = re_new_match(mrb, &w->search));
}

// Leaves the last match in `$~`, whatever a block has put there.
static inline void finish(mrb_state *mrb, walk *w) {
  if (w->reader)
    mrb_vm_match_store(mrb, w->reader, mrb_nil_p(w->match) ? re_new_match(mrb, &w->search) : w->match);
}

static inline void check_unmodified(mrb_state *mrb, const walk *w) {
  if (RSTRING_LEN(w->string) != RSTRING_LEN(w->search.subject))
    mrb_raise(mrb, E_RUNTIME_ERROR, "string modified");
}

static inline mrb_value matched_text(mrb_state *mrb, const walk *w) {
  return re_slice(mrb, w->search.subject, w->start, w->end);
}

// sub and gsub

static inline void cat_range(mrb_state *mrb, mrb_value out, mrb_value source, mrb_int start, mrb_int end) {
  if (end > start) mrb_str_cat_part(mrb, out, source, start, end - start);
}

static void cat_group(mrb_state *mrb, mrb_value out, const re_search *search, int32_t group) {
  if (group < search->group_count)
    cat_range(mrb, out, search->subject, search->spans[group][0], search->spans[group][1]);
}

// Appends what the escape at `at` stands for, and returns where it ends.
static mrb_int cat_escape(mrb_state *mrb, mrb_value out, const re_search *search, mrb_value template,
                          mrb_int at) {
  const char *text = RSTRING_PTR(template);
  mrb_int length = RSTRING_LEN(template);
  char letter = at + 1 < length ? text[at + 1] : 0;
  if (letter == '0' || letter == '&') {
    cat_group(mrb, out, search, 0);
  } else if (ISDIGIT(letter)) {
    if (search->regexp && !search->regexp->group_names) cat_group(mrb, out, search, letter - '0');
  } else if (letter == '`') {
    cat_range(mrb, out, search->subject, 0, search->spans[0][0]);
  } else if (letter == '\'') {
    cat_range(mrb, out, search->subject, search->spans[0][1], RSTRING_LEN(search->subject));
  } else if (letter == '+') {
    int32_t group = search->group_count - 1;
    while (search->spans[group][0] < 0) group--;
    if (group > 0) cat_group(mrb, out, search, group);
  } else if (letter == 'k' && at + 2 < length && text[at + 2] == '<') {
    const char *close = memchr(text + at, '>', length - at);
    if (!close) mrb_raise(mrb, E_RUNTIME_ERROR, "invalid group name reference format");
    mrb_int end = close - text;
    cat_group(mrb, out, search,
              re_named_span(mrb, search->regexp, re_slice(mrb, template, at + 3, end), search->spans));
    return end + 1;
  } else {
    cat_range(mrb, out, template, at, at + 1);
    if (letter != '\\') return at + 1;
  }
  return at + 2;
}

static void cat_template(mrb_state *mrb, mrb_value out, const re_search *search, mrb_value template) {
  mrb_int at = 0, length = RSTRING_LEN(template);
  for (const char *escape; at < length && (escape = memchr(RSTRING_PTR(template) + at, '\\', length - at));) {
    mrb_int end = escape - RSTRING_PTR(template);
    cat_range(mrb, out, template, at, end);
    at = cat_escape(mrb, out, search, template, end);
  }
  cat_range(mrb, out, template, at, length);
}

// The text that a block or a Hash gives for the current match.
static inline void cat_computed(mrb_state *mrb, mrb_value out, walk *w, mrb_value source) {
  publish(mrb, w);
  mrb_value text = matched_text(mrb, w);
  text = mrb_hash_p(source) ? mrb_hash_get(mrb, source, text) : re_yield(mrb, source, text);
  if (mrb_nil_p(text) && !(mrb->redefined & MRB_REDEFINED_TO_S)) return;
  if (!mrb_string_p(text)) text = mrb_obj_as_string(mrb, text);
  cat_range(mrb, out, text, 0, RSTRING_LEN(text));
}

// A String, a Hash or the block.
static inline mrb_value replacement_from(mrb_state *mrb, const mrb_callinfo *call) {
  if (call->argc == 1) {
    if (mrb_nil_p(call->block)) mrb_argnum_error(mrb, 1, 1, 2);
    return call->block;
  }
  mrb_value value = call->argv[1];
  if (mrb_string_p(value) || mrb_hash_p(value)) return value;
  mrb_value hash = mrb_vm_try_send(mrb, value, MRB_SYM(to_hash), 0, NULL);
  return mrb_hash_p(hash) ? hash : mrb_str_coerce(mrb, value);
}

enum { ONCE = 0, GLOBAL = 1, IN_PLACE = 2 };

static mrb_value substitute(mrb_state *mrb, mrb_value self, int mode) {
  const mrb_callinfo *call = re_arguments(mrb, 1, 2);
  if (mode & IN_PLACE) mrb_check_frozen(mrb, RSTRING(self));
  if (mode & GLOBAL && call->argc == 1 && mrb_nil_p(call->block)) {
    return mrb_funcall_id(mrb, self, MRB_SYM(to_enum), 2, mrb_symbol_value(call->mid), call->argv[0]);
  }
  mrb_value replacement = replacement_from(mrb, call);
  walk w;
  if (!first_match(mrb, &w, self, call->argv[0]))
    return mode & IN_PLACE ? mrb_nil_value() : mrb_str_dup(mrb, self);
  if (!mrb_string_p(replacement)) re_freeze_subject(mrb, &w.search);

  mrb_value subject = w.search.subject;
  mrb_value out =
      mrb_str_set_encoding(mrb_str_new_capa(mrb, RSTRING_LEN(subject)), mrb_str_encoding(subject));
  int arena = mrb_gc_arena_save(mrb);
  mrb_int copied = 0;
  do {
    mrb_gc_arena_restore(mrb, arena);
    cat_range(mrb, out, subject, copied, w.start);
    copied = w.end;
    if (mrb_string_p(replacement)) {
      cat_template(mrb, out, &w.search, replacement);
    } else {
      cat_computed(mrb, out, &w, replacement);
      if (mode != ONCE) check_unmodified(mrb, &w);
    }
  } while (mode & GLOBAL && next_match(mrb, &w));
  cat_range(mrb, out, subject, copied, RSTRING_LEN(subject));
  finish(mrb, &w);
  return mode & IN_PLACE ? mrb_str_replace(mrb, self, out) : out;
}

static mrb_value string_sub(mrb_state *mrb, mrb_value self) { return substitute(mrb, self, ONCE); }
static mrb_value string_sub_bang(mrb_state *mrb, mrb_value self) {
  return substitute(mrb, self, ONCE | IN_PLACE);
}
static mrb_value string_gsub(mrb_state *mrb, mrb_value self) { return substitute(mrb, self, GLOBAL); }
static mrb_value string_gsub_bang(mrb_state *mrb, mrb_value self) {
  return substitute(mrb, self, GLOBAL | IN_PLACE);
}

// scan

static inline mrb_value scanned_item(mrb_state *mrb, const walk *w) {
  const re_search *search = &w->search;
  if (search->group_count == 1) return matched_text(mrb, w);
  mrb_value groups = mrb_ary_new_capa(mrb, search->group_count - 1);
  for (int32_t i = 1; i < search->group_count; i++)
    mrb_ary_push(mrb, groups, re_span_text(mrb, search->subject, search->spans[i]));
  return groups;
}

static mrb_value string_scan(mrb_state *mrb, mrb_value self) {
  const mrb_callinfo *call = re_arguments(mrb, 1, 1);
  mrb_value block = call->block, result = mrb_nil_p(block) ? mrb_ary_new(mrb) : self;
  walk w;
  if (!first_match(mrb, &w, self, call->argv[0])) return result;
  if (!mrb_nil_p(block)) re_freeze_subject(mrb, &w.search);
  int arena = mrb_gc_arena_save(mrb);
  do {
    mrb_gc_arena_restore(mrb, arena);
    if (mrb_nil_p(block)) {
      mrb_ary_push(mrb, result, scanned_item(mrb, &w));
    } else {
      publish(mrb, &w);
      re_yield(mrb, block, scanned_item(mrb, &w));
      check_unmodified(mrb, &w);
    }
  } while (next_match(mrb, &w));
  finish(mrb, &w);
  return result;
}

// split

// An empty match does not split where a field starts.
static bool find_separator(mrb_state *mrb, re_search *search, mrb_int field) {
  mrb_int length = RSTRING_LEN(search->subject);
  if (!re_find(mrb, search, field)) return false;
  return search->spans[0][1] > field ||
         (field < length && re_find(mrb, search, re_next_character(search->subject, field)));
}

static mrb_value split_fields(mrb_state *mrb, mrb_value string, mrb_value regexp, mrb_int limit) {
  mrb_value fields = mrb_ary_new(mrb);
  if (RSTRING_LEN(string) == 0) return fields;
  re_search search;
  re_prepare(mrb, &search, regexp, string);
  int arena = mrb_gc_arena_save(mrb);
  mrb_int field = 0;
  for (mrb_int count = 1; count != limit && find_separator(mrb, &search, field); count++) {
    mrb_ary_push(mrb, fields, re_slice(mrb, string, field, search.spans[0][0]));
    field = search.spans[0][1];
    for (int32_t i = 1; i < search.group_count; i++) {
      if (search.spans[i][0] >= 0) mrb_ary_push(mrb, fields, re_span_text(mrb, string, search.spans[i]));
    }
    mrb_gc_arena_restore(mrb, arena);
  }
  mrb_ary_push(mrb, fields, re_slice(mrb, string, field, RSTRING_LEN(string)));
  while (limit == 0 && RARRAY_LEN(fields) > 0 &&
         RSTRING_LEN(RARRAY_PTR(fields)[RARRAY_LEN(fields) - 1]) == 0) {
    mrb_ary_pop(mrb, fields);
  }
  return fields;
}

mrb_value re_split(mrb_state *mrb, mrb_value string) {
  const mrb_callinfo *call = re_arguments(mrb, 1, 2);
  mrb_value fields =
      split_fields(mrb, string, call->argv[0], call->argc == 2 ? mrb_as_int(mrb, call->argv[1]) : 0);
  // CRuby splits on // and / / without a search, which leaves `$~` alone.
  const char *source = re_unwrap(mrb, call->argv[0])->source;
  if (*source && strcmp(source, " ")) mrb_vm_match_set(mrb, mrb_nil_value());
  if (mrb_nil_p(call->block)) return fields;
  int arena = mrb_gc_arena_save(mrb);
  for (mrb_int i = 0; i < RARRAY_LEN(fields); i++) {
    re_yield(mrb, call->block, RARRAY_PTR(fields)[i]);
    mrb_gc_arena_restore(mrb, arena);
  }
  return string;
}

void re_define_iteration(mrb_state *mrb) {
  struct RClass *c = mrb->string_class;
  mrb_define_method_id(mrb, c, MRB_SYM(sub), string_sub, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, c, MRB_SYM_B(sub), string_sub_bang, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, c, MRB_SYM(gsub), string_gsub, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, c, MRB_SYM_B(gsub), string_gsub_bang, MRB_ARGS_ARG(1, 1));
  mrb_define_method_id(mrb, c, MRB_SYM(scan), string_scan, MRB_ARGS_REQ(1));
}
