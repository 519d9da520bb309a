// Runs a pattern on a subject.
//
// A search first runs with a small allowance of backtracking and stack, which nearly all stay within. One
// that does not starts again on the guarded program, which never tries the same thing twice where it can
// tell, and watches the clock.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE  // memmem
#endif
#include <string.h>
#include <time.h>

#include "regexp.h"

enum {
  QUICK_STEPS = 1000,  // from each starting position
  QUICK_STACK = 256 << 10,
  STACK_GROWTH = 16,
  SEARCHES_BEFORE_JIT = 16,
  SHORT_SUBJECT = 512,
  GLANCE = 8,      // bytes that are quicker to look through than to hand to PCRE2
  RUN_REACH = 64,  // bytes that are searched for a run before PCRE2, which can skip faster, takes over
  CALLOUTS_PER_CLOCK_READING = 2048,
};

#define MAX_STACK ((size_t)4 << 30)
#define DEFAULT_SECONDS 0.5
#define DEFAULT_SECONDS_PER_BYTE 1e-6

static void *allocate(size_t size, void *mrb) { return mrb_malloc_simple(mrb, size); }
static void release(void *memory, void *mrb) { mrb_free(mrb, memory); }

static void *or_raise(mrb_state *mrb, void *memory) {
  if (!memory) mrb_exc_raise(mrb, mrb_obj_value(mrb->nomem_err));
  return memory;
}

void re_start_engine(mrb_state *mrb) {
  struct mrb_regexp_state *state = mrb->regexp;
  if (state->quick_context) return;
  if (!state->memory) state->memory = or_raise(mrb, pcre2_general_context_create(allocate, release, mrb));
  state->quick_context = or_raise(mrb, pcre2_match_context_create(state->memory));
  pcre2_set_match_limit(state->quick_context, QUICK_STEPS);
  state->stack = pcre2_jit_stack_create(QUICK_STACK, QUICK_STACK, state->memory);
  pcre2_jit_stack_assign(state->quick_context, NULL, state->stack);
}

void re_stop_engine(mrb_state *mrb) {
  struct mrb_regexp_state *state = mrb->regexp;
  pcre2_match_data_free(state->captures);
  pcre2_jit_stack_free(state->stack);
  pcre2_match_context_free(state->quick_context);
  pcre2_general_context_free(state->memory);
}

void re_raise(mrb_state *mrb, const re_regexp *regexp, const char *reason) {
  mrb_raisef(mrb, E_REGEXP_ERROR, "%s: /%l/", reason, regexp->source, regexp->pattern.length);
}

static void make_room_for_captures(mrb_state *mrb, int32_t count) {
  struct mrb_regexp_state *state = mrb->regexp;
  pcre2_match_data *captures = or_raise(mrb, pcre2_match_data_create(count, state->memory));
  pcre2_match_data_free(state->captures);
  state->captures = captures;
  state->offsets = pcre2_get_ovector_pointer(captures);
  state->capture_room = count;
}

re_variant *re_variant_of(mrb_state *mrb, re_regexp *regexp, int number) {
  re_variant *variant = &regexp->variants[number];
  char error[RE_ERROR_SIZE];
  if (!variant->program.code &&
      !re_compile(mrb, &regexp->pattern, number, mrb->regexp->memory, &variant->program, error)) {
    re_raise(mrb, regexp, error);
  }
  if (variant->program.capture_count > mrb->regexp->capture_room) {
    make_room_for_captures(mrb, variant->program.capture_count);
  }
  return variant;
}

typedef struct request {
  PCRE2_SPTR text;
  size_t length, from;
} request;

static inline int run(const re_variant *variant, request r, pcre2_match_data *captures,
                      pcre2_match_context *context) {
  const pcre2_code *code = variant->program.code;
  if (variant->native) return pcre2_jit_match(code, r.text, r.length, r.from, 0, captures, context);
  return pcre2_match(code, r.text, r.length, r.from, PCRE2_NO_UTF_CHECK | variant->match_options, captures,
                     context);
}

// The one item of a pattern or a group, or NULL.
static const re_node *sole_item(const re_node *alternation) {
  const re_node *sequence = alternation->kind == RE_ALTERNATION ? alternation->child : NULL;
  return sequence && !sequence->next && sequence->child && !sequence->child->next ? sequence->child : NULL;
}

// The program itself says which characters are members.
static void learn_run(mrb_state *mrb, re_regexp *regexp, const re_variant *variant) {
  const re_node *node = sole_item(regexp->pattern.root);
  if (node && node->kind == RE_CAPTURE) node = sole_item(node->child);
  bool repeats =
      node && node->kind == RE_REPEAT && node->low == 1 && node->high == RE_UNBOUNDED && !node->lazy;
  if (repeats) node = node->child;
  if (!node || regexp->run.known || regexp->may_keep || node->options & RE_IGNORECASE ||
      (node->kind != RE_CHAR && node->kind != RE_ANY && node->kind != RE_SHORTHAND &&
       node->kind != RE_CLASS)) {
    return;
  }
  for (uint8_t byte = 0; byte < sizeof regexp->run.members; byte++) {
    regexp->run.members[byte] =
        run(variant, (request){&byte, 1, 0}, mrb->regexp->captures, mrb->regexp->quick_context) >= 0;
  }
  regexp->run.repeats = repeats;
  regexp->run.known = true;
}

// Lets most hopeless attempts fail without the cost of entering PCRE2. It has worked out the first bytes only
// for a program that searches.
static void learn_starts(mrb_state *mrb, re_regexp *regexp, int number) {
  re_variant *variant = &regexp->variants[number];
  const pcre2_code *code = re_variant_of(mrb, regexp, number & ~RE_ANCHORED)->program.code;
  const uint8_t *bitmap;
  uint32_t options, type, first;
  pcre2_pattern_info(code, PCRE2_INFO_ALLOPTIONS, &options);
  pcre2_pattern_info(code, PCRE2_INFO_FIRSTBITMAP, &bitmap);
  pcre2_pattern_info(code, PCRE2_INFO_FIRSTCODETYPE, &type);
  pcre2_pattern_info(code, PCRE2_INFO_FIRSTCODEUNIT, &first);
  if (variant->program.doubt == RE_DOUBTS_FAILURE) return;
  variant->only_at_start = number & RE_ANCHORED || options & PCRE2_ANCHORED;
  variant->knows_starts = bitmap || (type == 1 && first < 0x80);
  if (bitmap) {
    memcpy(variant->starts, bitmap, sizeof variant->starts);
  } else if (variant->knows_starts) {
    // PCRE2 does not say whether case matters.
    variant->starts[first / 8] |= 1 << first % 8;
    if (!ISALPHA(first)) return;
    variant->starts[(first ^ 0x20) / 8] |= 1 << first % 8;
    memset(variant->starts + 16, 0xff, 16);
  }
}

static inline bool cannot_start(const re_variant *variant, const uint8_t *at, size_t room) {
  if (!variant->knows_starts || (!variant->only_at_start && room > GLANCE)) return false;
  for (const uint8_t *end = at + (variant->only_at_start ? room > 0 : room); at < end; at++) {
    if (re_may_start_with(variant, *at)) return false;
  }
  return true;
}

// Compiling to machine code costs as much as many short searches, so a Regexp has to earn it.
static __attribute__((noinline)) re_variant *warm_up(mrb_state *mrb, re_regexp *regexp, int number,
                                                     bool hurry) {
  re_variant *variant = re_variant_of(mrb, regexp, number);
  if (number & RE_TRACED) variant->match_options = PCRE2_DISABLE_RECURSELOOP_CHECK;
  if (variant->searches < SEARCHES_BEFORE_JIT && (hurry || ++variant->searches == SEARCHES_BEFORE_JIT)) {
    variant->searches = SEARCHES_BEFORE_JIT;
    variant->native = pcre2_jit_compile(variant->program.code, PCRE2_JIT_COMPLETE) == 0;
    if (!(number & RE_GUARDED)) {
      learn_starts(mrb, regexp, number);
      learn_run(mrb, regexp, variant);
    }
  }
  return variant;
}

// The guarded search

enum { TIMED_OUT = PCRE2_ERROR_CALLOUT };

typedef struct guard {
  mrb_state *mrb;
  size_t from;
  size_t points;     // bits of `visited` for each position; 0 to remember nothing
  uint8_t *visited;  // grows with the furthest position reached
  size_t visited_size;
  unsigned callouts;
  double seconds, deadline;
  re_trace trace;
  int32_t group_count;
} guard;

static bool out_of_time(guard *g) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  double now = time.tv_sec + time.tv_nsec * 1e-9;
  if (g->deadline == 0) g->deadline = now + g->seconds;
  return now > g->deadline;
}

// Returns 0 to go on, 1 to backtrack, or an error.
static int at_meeting_point(pcre2_callout_block *callout, void *data) {
  guard *g = data;
  if (++g->callouts % CALLOUTS_PER_CLOCK_READING == 0 && out_of_time(g)) return TIMED_OUT;
  if (callout->callout_string) return re_follow(g->mrb, &g->trace, callout);
  if (!callout->callout_number || !g->points) return 0;
  size_t bit = (callout->current_position - g->from) * g->points + callout->callout_number - 1;
  if (bit / 8 >= g->visited_size) {
    size_t size = bit / 4 + 1024;
    uint8_t *grown = mrb_realloc_simple(g->mrb, g->visited, size);
    if (!grown) return PCRE2_ERROR_NOMEMORY;
    memset(grown + g->visited_size, 0, size - g->visited_size);
    g->visited = grown;
    g->visited_size = size;
  }
  int seen = g->visited[bit / 8] >> bit % 8 & 1;
  g->visited[bit / 8] |= 1 << bit % 8;
  return seen;
}

static int run_with_growing_stack(guard *g, const re_variant *variant, request r,
                                  pcre2_match_context *context) {
  struct mrb_regexp_state *state = g->mrb->regexp;
  int status = PCRE2_ERROR_JIT_STACKLIMIT;
  for (size_t size = QUICK_STACK; status == PCRE2_ERROR_JIT_STACKLIMIT && size / STACK_GROWTH < MAX_STACK;
       size *= STACK_GROWTH) {
    pcre2_jit_stack *stack = state->stack;
    if (size > QUICK_STACK) {
      stack = pcre2_jit_stack_create(QUICK_STACK, size < MAX_STACK ? size : MAX_STACK, state->memory);
      if (!stack) break;
    }
    pcre2_jit_stack_assign(context, NULL, stack);
    if (g->visited) memset(g->visited, 0, g->visited_size);
    g->trace.count = 0;
    memset(g->trace.spans, -1, g->group_count * sizeof(re_span));
    status = run(variant, r, state->captures, context);
    if (stack != state->stack) pcre2_jit_stack_free(stack);
  }
  return status;
}

static __attribute__((noinline)) const re_variant *run_guarded(mrb_state *mrb, re_regexp *regexp, int number,
                                                               request r) {
  struct mrb_regexp_state *state = mrb->regexp;
  const re_variant *variant = warm_up(mrb, regexp, number | RE_GUARDED, true);
  guard g = {.mrb = mrb, .from = r.from, .points = variant->program.memo_points};
  g.trace.spans = regexp->spans;
  g.group_count = number & RE_TRACED ? regexp->pattern.group_count : 0;
  g.seconds = regexp->timeout  ? regexp->timeout
              : state->timeout ? state->timeout
                               : DEFAULT_SECONDS + DEFAULT_SECONDS_PER_BYTE * (r.length - r.from);

  pcre2_match_context *context = or_raise(mrb, pcre2_match_context_create(state->memory));
  pcre2_set_match_limit(context, UINT32_MAX);
  pcre2_set_depth_limit(context, UINT32_MAX);
  pcre2_set_heap_limit(context, MAX_STACK >> 10);
  pcre2_set_callout(context, at_meeting_point, &g);
  int status = run_with_growing_stack(&g, variant, r, context);
  if (status >= 0 && variant->program.memo_finds_start) {
    g.points = 0;
    if (!regexp->pattern.has_search_anchor) r.from = pcre2_get_startchar(state->captures);
    status = run_with_growing_stack(&g, variant, r, context);
  }
  if (status >= 0 && !re_counts_agree(&g.trace)) status = RE_UNTRACEABLE;
  pcre2_match_context_free(context);
  mrb_free(mrb, g.visited);
  mrb_free(mrb, g.trace.events);

  if (status >= 0) return variant;
  if (status == PCRE2_ERROR_NOMATCH) return NULL;
  if (status == TIMED_OUT || status == PCRE2_ERROR_MATCHLIMIT) {
    mrb_raise(mrb, mrb_class_get_under_id(mrb, state->regexp_class, MRB_SYM(TimeoutError)),
              "regexp match timeout");
  }
  if (status == RE_UNTRACEABLE) re_raise(mrb, regexp, "unsupported turn of a loop that matches nothing");
  re_raise(mrb, regexp,
           status == PCRE2_ERROR_RECURSELOOP ? "never ending recursion" : "match needs too much memory");
}

// Searching

static void keep_latest_copies(re_search *search, const re_program *program, const re_span *captures) {
  memset(search->spans, -1, search->group_count * sizeof(re_span));
  for (int32_t i = 0; i < program->capture_count; i++) {
    mrb_int *span = search->spans[program->group_of_capture[i]];
    if (captures[i][1] >= span[1]) memcpy(span, captures[i], sizeof(re_span));
  }
}

static __attribute__((noinline)) bool find_traced(mrb_state *mrb, re_search *search, int number, request r) {
  // A failed search leaves the last match's spans as they were.
  size_t size = search->group_count * sizeof(re_span);
  mrb_value last = mrb_str_new(mrb, (const char *)search->spans, size);
  bool found = run_guarded(mrb, search->regexp, number | RE_TRACED, r);
  if (found) size = sizeof(re_span);
  memcpy(search->spans, found ? (void *)mrb->regexp->offsets : RSTRING_PTR(last), size);
  return found;
}

// PCRE2_UNSET is -1 too.
static inline const re_span *captures_of(mrb_state *mrb) { return (const re_span *)mrb->regexp->offsets; }

static inline void copy_captures(mrb_state *mrb, re_search *search) {
  // A word at a time: a wider load would have to wait for PCRE2's stores to reach the cache.
  const volatile re_span *captures = captures_of(mrb);
  re_span *spans = search->spans;
  for (int32_t i = 0, count = search->group_count; i < count; i++) {
    spans[i][0] = captures[i][0];
    spans[i][1] = captures[i][1];
  }
}

// What follows a quick run that neither failed nor gave the groups as they are.
static __attribute__((noinline)) bool settle(mrb_state *mrb, re_search *search, int number, request r,
                                             int status) {
  const re_variant *variant = &search->regexp->variants[number];
  if (status < 0 && !(variant = run_guarded(mrb, search->regexp, number, r))) return false;
  if (variant->program.doubt) {
    if (!search->regexp->pattern.has_search_anchor) r.from = pcre2_get_startchar(mrb->regexp->captures);
    return find_traced(mrb, search, number, r);
  }
  if (variant->program.group_of_capture) {
    keep_latest_copies(search, &variant->program, captures_of(mrb));
  } else {
    copy_captures(mrb, search);
  }
  return true;
}

static inline __attribute__((always_inline)) bool find_program(mrb_state *mrb, re_search *search, request r,
                                                               bool anchored) {
  struct mrb_regexp_state *state = mrb->regexp;
  int number = search->variant | (anchored ? RE_ANCHORED : 0);
  const re_variant *variant = &search->regexp->variants[number];
  if (!variant->native) warm_up(mrb, search->regexp, number, !anchored && r.length - r.from > SHORT_SUBJECT);
  if (variant->program.doubt == RE_DOUBTS_FAILURE) return find_traced(mrb, search, number, r);
  if (cannot_start(variant, r.text + r.from, r.length - r.from)) return false;
  int status = run(variant, r, state->captures, state->quick_context);
  if (status == PCRE2_ERROR_NOMATCH) return false;
  if (status < 0 || variant->program.doubt || variant->program.group_of_capture)
    return settle(mrb, search, number, r, status);
  copy_captures(mrb, search);
  return true;
}

static inline bool find_text(re_search *search, request r, const char *text, size_t length, bool anchored) {
  const uint8_t *start = r.text + r.from, *found;
  size_t room = r.length - r.from;
  if (anchored) {
    found = length <= room && !memcmp(start, text, length) ? start : NULL;
  } else {
    found = length == 1 ? memchr(start, *text, room) : memmem(start, room, text, length);
  }
  if (!found) return false;
  search->spans[0][0] = found - r.text;
  search->spans[0][1] = found - r.text + length;
  return true;
}

// Part of a character is not found inside a whole one.
static bool find_string(re_search *search, request r, bool anchored) {
  mrb_value pattern = search->pattern;
  if (mrb_str_coderange(pattern) == MRB_CR_BROKEN && mrb_str_coderange(search->subject) != MRB_CR_BROKEN)
    return false;
  return find_text(search, r, RSTRING_PTR(pattern), RSTRING_LEN(pattern), anchored);
}

static inline __attribute__((always_inline)) bool find(mrb_state *mrb, re_search *search, mrb_int origin,
                                                       mrb_int from, bool anchored) {
  request r = {(PCRE2_SPTR)RSTRING_PTR(search->subject) + origin, RSTRING_LEN(search->subject) - origin,
               from - origin};
  const re_regexp *regexp = search->regexp;
  if (!regexp) return find_string(search, r, anchored);
  if (regexp->literal) return find_text(search, r, regexp->literal, regexp->literal_length, anchored);
  return find_program(mrb, search, r, anchored);
}

typedef enum verdict { ABSENT, FOUND, UNDECIDED } verdict;

// Decides as far as the text is ASCII.
static inline __attribute__((always_inline)) verdict find_run(re_search *search, mrb_int from,
                                                              bool anchored) {
  if (!search->regexp || !search->regexp->run.known) return UNDECIDED;
  const re_run *set = &search->regexp->run;
  const int8_t *text = (const int8_t *)RSTRING_PTR(search->subject);
  mrb_int length = RSTRING_LEN(search->subject), start = from;
  for (;; start++) {
    if (start >= length) return ABSENT;
    if (text[start] < 0 || start - from > RUN_REACH) return UNDECIDED;
    if (set->members[text[start]]) break;
    if (anchored) return ABSENT;
  }
  mrb_int end = start + 1;
  for (; set->repeats && end < length; end++) {
    if (text[end] < 0) return UNDECIDED;
    if (!set->members[text[end]]) break;
  }
  re_span *spans = search->spans, *last = spans + search->group_count - 1;
  (*spans)[0] = (*last)[0] = start;
  (*spans)[1] = (*last)[1] = end;
  return FOUND;
}

static __attribute__((noinline)) bool find_any(mrb_state *mrb, re_search *search, mrb_int from) {
  return find(mrb, search, 0, from, false);
}

bool re_find(mrb_state *mrb, re_search *search, mrb_int from) {
  verdict quick = find_run(search, from, false);
  return quick == UNDECIDED ? find_any(mrb, search, from) : quick == FOUND;
}

static __attribute__((noinline)) bool find_any_in_tail(mrb_state *mrb, re_search *search, mrb_int origin,
                                                       mrb_int from, bool anchored) {
  if (!find(mrb, search, origin, from, anchored)) return false;
  for (int32_t i = 0; origin && i < search->group_count; i++) {
    if (search->spans[i][0] < 0) continue;
    search->spans[i][0] += origin;
    search->spans[i][1] += origin;
  }
  return true;
}

bool re_find_in_tail(mrb_state *mrb, re_search *search, mrb_int origin, mrb_int from, bool anchored) {
  verdict quick = find_run(search, from, anchored);
  return quick == UNDECIDED ? find_any_in_tail(mrb, search, origin, from, anchored) : quick == FOUND;
}

bool re_find_at(mrb_state *mrb, re_search *search, mrb_int at) {
  return re_find_in_tail(mrb, search, 0, at, true);
}

bool re_find_backwards(mrb_state *mrb, re_search *search, mrb_int from) {
  for (; from >= 0; from--) {
    if (!re_inside_character(search->subject, from) && re_find_at(mrb, search, from)) return true;
    // PCRE2 puts \G where an attempt starts, and Ruby where the search did.
    if (from > 0 && search->regexp->pattern.has_search_anchor)
      re_raise(mrb, search->regexp, "unsupported \\G in a backward search");
  }
  return false;
}

mrb_int re_next_character(mrb_value string, mrb_int at) {
  if (at >= RSTRING_LEN(string) || mrb_str_single_byte_p(string)) return at + 1;
  uint8_t first = RSTRING_PTR(string)[at];
  mrb_int end = at + (first < 0xc2 || first > 0xf4 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4);
  for (mrb_int i = at + 1; i < end; i++) {
    if (!re_inside_character(string, i)) return at + 1;
  }
  return end;
}

static const char *shown_name(mrb_encoding encoding) {
  return encoding == MRB_ENC_BINARY ? "BINARY (ASCII-8BIT)" : mrb_encoding_name(encoding);
}

static __attribute__((noinline)) int variant_beyond_ascii(mrb_state *mrb, const re_regexp *regexp,
                                                          mrb_value subject) {
  mrb_encoding encoding = mrb_str_encoding(subject);
  if (mrb_str_coderange(subject) == MRB_CR_BROKEN) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid byte sequence in %s", mrb_encoding_name(encoding));
  }
  if (regexp->options & RE_FIXEDENCODING && regexp->encoding != encoding) {
    struct RClass *error =
        mrb_class_get_under_id(mrb, mrb_class_get_id(mrb, MRB_SYM(Encoding)), MRB_SYM(CompatibilityError));
    mrb_raisef(mrb, error, "incompatible encoding regexp match (%s regexp with %s string)",
               shown_name(regexp->encoding), shown_name(encoding));
  }
  return encoding == MRB_ENC_UTF8 ? RE_FOR_UTF8 : 0;
}

void re_prepare(mrb_state *mrb, re_search *search, mrb_value pattern, mrb_value subject) {
  search->pattern = pattern;
  search->subject = subject;
  bool ascii = mrb_str_coderange(subject) == MRB_CR_ASCII;
  if (mrb_string_p(pattern)) {
    if (!ascii) mrb_str_common_encoding(mrb, subject, pattern);
    search->regexp = NULL;
    search->group_count = 1;
    search->spans = &search->string_span;
    return;
  }
  re_regexp *regexp = search->regexp = re_unwrap(mrb, pattern);
  search->group_count = regexp->pattern.group_count;
  search->spans = regexp->spans;
  search->variant = !ascii                          ? variant_beyond_ascii(mrb, regexp, subject)
                    : regexp->pattern.needs_unicode ? RE_FOR_UTF8
                                                    : 0;
}
