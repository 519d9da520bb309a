// What the files of the gem share.
#ifndef MRUBY_REGEXP_REGEXP_H
#define MRUBY_REGEXP_REGEXP_H

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/data.h>
#include <mruby/internal.h>
#include <mruby/presym.h>
#include <mruby/string.h>
#include <mruby/vm_direct.h>

#include "../core/pattern.h"

// The String and Symbol methods that the gem wraps, and falls back on for an argument that is no Regexp.
typedef enum re_wrapped {
  RE_STRING_AREF,
  RE_STRING_ASET,
  RE_STRING_SLICE_BANG,
  RE_STRING_INDEX,
  RE_STRING_RINDEX,
  RE_STRING_BYTEINDEX,
  RE_STRING_BYTERINDEX,
  RE_STRING_PARTITION,
  RE_STRING_RPARTITION,
  RE_STRING_START_WITH,
  RE_STRING_SPLIT,
  RE_WRAPPED_COUNT,
} re_wrapped;

struct mrb_regexp_state {
  struct RClass *regexp_class, *match_class;
  mrb_func_t plain[RE_WRAPPED_COUNT];
  double timeout;  // seconds, or 0

  // Made for the first Regexp.
  pcre2_general_context *memory;
  pcre2_match_context *quick_context;
  pcre2_jit_stack *stack;
  pcre2_match_data *captures;
  PCRE2_SIZE *offsets;  // inside `captures`
  int32_t capture_room;
};

// A match is a start and an end for each group, in bytes; both are -1 for a group that took no part.
typedef mrb_int re_span[2];

typedef struct re_variant {
  re_program program;
  bool native;  // compiled by the JIT
  int searches;
  uint32_t match_options;
  bool knows_starts;   // a match needs a byte where it starts, and only those in `starts` will do
  bool only_at_start;  // no later position is tried
  uint8_t starts[32];  // a bit for each byte
} re_variant;

// A pattern that is one set of characters, once or with `+`, and perhaps in a group: `[aeiou]`, `(\d+)`.
typedef struct re_run {
  bool known, repeats;
  bool members[128];
} re_run;

typedef struct re_regexp {
  mrb_sym *group_names;  // first, as mruby/match_data.h says
  re_pattern pattern;
  int options;  // as Regexp#options gives them
  mrb_encoding encoding;
  double timeout;
  char *literal;  // the only text that matches, or NULL
  mrb_int literal_length;
  re_span *spans;  // of the last match
  bool may_keep;   // has \K
  re_run run;
  re_variant variants[RE_VARIANTS];
  char source[];
} re_regexp;

extern const mrb_data_type re_regexp_type;

static inline bool re_is_regexp(mrb_state *mrb, mrb_value value) {
  if (!mrb_data_p(value)) return false;
  return DATA_TYPE(value) == &re_regexp_type || mrb_obj_is_kind_of(mrb, value, mrb->regexp->regexp_class);
}

static inline re_regexp *re_unwrap(mrb_state *mrb, mrb_value regexp) {
  if (DATA_TYPE(regexp) != &re_regexp_type) mrb_raise(mrb, E_TYPE_ERROR, "uninitialized Regexp");
  return (re_regexp *)DATA_PTR(regexp);
}

// The running method's arguments, after a check of their number.
static inline const mrb_callinfo *re_arguments(mrb_state *mrb, int least, int most) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  if (call->argc < least || call->argc > most) mrb_argnum_error(mrb, call->argc, least, most);
  return call;
}

static inline mrb_value re_string(mrb_state *mrb, mrb_value value) {
  return mrb_string_p(value) ? value : mrb_str_coerce(mrb, value);
}

static inline mrb_value re_yield(mrb_state *mrb, mrb_value block, mrb_value value) {
  return mrb_vm_yield(mrb, block, 1, &value);
}

static inline mrb_value re_slice(mrb_state *mrb, mrb_value string, mrb_int start, mrb_int end) {
  return mrb_str_byte_subseq(mrb, string, start, end - start);
}

static inline mrb_value re_span_text(mrb_state *mrb, mrb_value string, const re_span span) {
  return span[0] < 0 ? mrb_nil_value() : re_slice(mrb, string, span[0], span[1]);
}

// trace.c

typedef struct re_event re_event;
typedef struct re_trace {
  re_span *spans;    // what each group holds now
  re_event *events;  // on the path that is being tried
  mrb_int count, capacity;
} re_trace;

enum { RE_UNTRACEABLE = PCRE2_ERROR_BADDATA };

// Handles a callout that has a text. Returns 0 to go on, 1 to backtrack, or an error.
int re_follow(mrb_state *mrb, re_trace *trace, const pcre2_callout_block *callout);

// Whether a match stands even if CRuby stops a counted loop at a turn that matches nothing.
bool re_counts_agree(const re_trace *trace);

// search.c

// One pattern, a Regexp or a String, made ready for one subject.
typedef struct re_search {
  mrb_value pattern, subject;
  re_regexp *regexp;  // NULL for a String
  int variant;
  int32_t group_count;
  re_span *spans;  // of the last match; a later one with the same Regexp overwrites them
  re_span string_span;
} re_search;

void re_start_engine(mrb_state *mrb);
void re_stop_engine(mrb_state *mrb);
re_variant *re_variant_of(mrb_state *mrb, re_regexp *regexp, int variant);
mrb_noreturn void re_raise(mrb_state *mrb, const re_regexp *regexp, const char *reason);

static inline bool re_may_start_with(const re_variant *variant, uint8_t byte) {
  return variant->starts[byte / 8] >> byte % 8 & 1;
}

// Whether one byte shows that a search fails. `at` is inside the subject.
static inline bool re_fails_at_once(const re_regexp *regexp, mrb_value subject, mrb_int at, bool anchored) {
  if (!RSTR_ASCII_P(RSTRING(subject))) return false;
  char byte = RSTRING_PTR(subject)[at];
  if (regexp->literal) return anchored && regexp->literal_length > 0 && regexp->literal[0] != byte;
  const re_variant *variant =
      &regexp->variants[(anchored ? RE_ANCHORED : 0) | (regexp->pattern.needs_unicode ? RE_FOR_UTF8 : 0)];
  return variant->knows_starts && variant->only_at_start && !re_may_start_with(variant, byte);
}

// Raises if the subject is not valid in its encoding, or if that does not suit the pattern.
void re_prepare(mrb_state *mrb, re_search *search, mrb_value pattern, mrb_value subject);

// These take a byte offset on a character boundary, from 0 to the subject's size.
bool re_find(mrb_state *mrb, re_search *search, mrb_int from);
bool re_find_at(mrb_state *mrb, re_search *search, mrb_int at);
bool re_find_backwards(mrb_state *mrb, re_search *search, mrb_int from);

// For a subject that starts at `origin`, as far as anchors and lookbehind can tell.
bool re_find_in_tail(mrb_state *mrb, re_search *search, mrb_int origin, mrb_int from, bool anchored);

// The offset after the character at `at`. Past the end, at + 1.
mrb_int re_next_character(mrb_value string, mrb_int at);

static inline bool re_inside_character(mrb_value string, mrb_int at) {
  return at < RSTRING_LEN(string) && (RSTRING_PTR(string)[at] & 0xc0) == 0x80 &&
         !mrb_str_single_byte_p(string);
}

// regexp.c

mrb_value re_new_regexp(mrb_state *mrb, mrb_value source, int options);

// The last group of that name that took part, else the last of that name. Raises IndexError if there is none.
int32_t re_named_group(mrb_state *mrb, const re_regexp *regexp, mrb_value name,
                       bool (*took_part)(const void *match, int32_t group), const void *match);

// The same, for a match that is an array of re_span.
int32_t re_named_span(mrb_state *mrb, const re_regexp *regexp, mrb_value name, const re_span *spans);

// A Hash of what `text_of` gives for each name.
mrb_value re_named_captures(mrb_state *mrb, const re_regexp *regexp, mrb_value match,
                            mrb_value (*text_of)(mrb_state *, mrb_value match, mrb_value name),
                            bool symbol_keys);
mrb_value re_names(mrb_state *mrb, const re_regexp *regexp);

// Regexp#=~, #match and #match?, on the running method's arguments from the second on.
mrb_value re_match_position(mrb_state *mrb, mrb_value regexp, mrb_value subject);
mrb_value re_match_subject(mrb_state *mrb, mrb_value regexp, mrb_value subject);
mrb_value re_match_p(mrb_state *mrb, mrb_value regexp, mrb_value subject);

// The byte offset of a character position that may count from the end, or -1 if it is outside.
mrb_int re_byte_position(mrb_state *mrb, mrb_value string, mrb_int position);

// source_text.c

mrb_value re_source(mrb_state *mrb, const re_regexp *regexp);
mrb_value re_escape(mrb_state *mrb, mrb_value string);

// match_data.c

// Swaps the search's subject for a frozen one with the same bytes, unless it is frozen.
void re_freeze_subject(mrb_state *mrb, re_search *search);
mrb_value re_new_match(mrb_state *mrb, re_search *search);
mrb_value re_match_aref(mrb_state *mrb, mrb_value match, mrb_value index);

// Sets the caller's `$~`, if it reads it. Returns `found`.
static inline bool re_publish(mrb_state *mrb, re_search *search, bool found) {
  struct REnv *reader = mrb_vm_match_env(mrb);
  if (reader) mrb_vm_match_store(mrb, reader, found ? re_new_match(mrb, search) : mrb_nil_value());
  return found;
}

// iterate.c

// A Regexp or a String, else a TypeError.
mrb_value re_pattern_from(mrb_state *mrb, mrb_value value);
mrb_value re_split(mrb_state *mrb, mrb_value string);

void re_define_regexp(mrb_state *mrb);
void re_define_source_text(mrb_state *mrb);
void re_define_match_data(mrb_state *mrb);
void re_define_string_methods(mrb_state *mrb);
void re_define_iteration(mrb_state *mrb);
void re_define_scanner(mrb_state *mrb);

#endif
