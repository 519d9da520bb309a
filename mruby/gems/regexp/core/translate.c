// Prints a pattern's tree in PCRE2's syntax, and compiles that. Only constructs that mean the same in both
// syntaxes are printed as they were written.
#include <stdio.h>
#include <string.h>

#include "translator.h"

enum { MAX_MEMO_POINTS = 255, MAX_CAPTURES = 65535, MAX_NESTING = 900 };

static void print_node(translator *t, const re_node *node);

// What a pattern can match, in characters. Whatever is not known counts as 0 to INT32_MAX.

typedef struct width {
  int64_t least, most;
} width;

static int64_t capped(int64_t count) { return count > INT32_MAX ? INT32_MAX : count; }

static width width_of(const re_node *node) {
  if (node->kind <= RE_CLASS) return (width){1, node->expands ? RE_LONGEST_FOLD : 1};
  width total = {0, 0};
  switch (node->kind) {
    case RE_ANCHOR:
    case RE_WORD_BOUNDARY:
    case RE_LOOKAROUND:
      return total;
    case RE_LINE_BREAK:
    case RE_GRAPHEME:
      return (width){1, INT32_MAX};
    case RE_CAPTURE:
    case RE_ATOMIC:
      return width_of(node->child);
    case RE_REPEAT:
      total = width_of(node->child);
      return (width){capped(total.least * node->low),
                     capped(total.most * (node->high < 0 ? INT32_MAX : node->high))};
    case RE_SEQUENCE:
      for (const re_node *child = node->child; child; child = child->next) {
        width part = width_of(child);
        total = (width){capped(total.least + part.least), capped(total.most + part.most)};
      }
      return total;
    case RE_ALTERNATION:
      total.least = INT32_MAX;
      for (const re_node *child = node->child; child; child = child->next) {
        width part = width_of(child);
        if (part.least < total.least) total.least = part.least;
        if (part.most > total.most) total.most = part.most;
      }
      return total;
    default:
      return (width){0, INT32_MAX};
  }
}

// Prints one item of a sequence, or a run that a single character folds to. Returns the next.
static const re_node *print_item(translator *t, const re_node *node) {
  int32_t ligatures[RE_MOST_LIGATURES];
  int count, length = t->utf8 ? re_find_ligatures(node, ligatures, &count) : 0;
  if (length == 0) {
    print_node(t, node);
    return node->next;
  }
  use_option(t, node, RE_IGNORECASE);
  put(t, "(?:");
  for (; length > 0; length--, node = node->next) put_character(t, node->low);
  for (int i = 0; i < count; i++) put_format(t, "|\\x{%x}", ligatures[i]);
  put(t, ")");
  return node;
}

// Unlike \w, Ruby's \b knows Unicode, and counts six numerals of Latin-1 as letters.
static void print_word_boundary(translator *t, const re_node *node) {
  if (!t->utf8 || node->options & RE_ASCII_SETS) return put(t, node->negated ? "\\B" : "\\b");
  const char *const steps[] = {"(?(?<=[", node->negated ? "])(?=[" : "])(?![",
                               node->negated ? "])|(?![" : "])|(?=["};
  for (int i = 0; i < 3; i++) {
    put(t, steps[i]);
    put(t, re_find_named_set("word", 4)->unicode);
    put(t, "\\xb2\\xb3\\xb9\\xbc-\\xbe");
  }
  put(t, "]))");
}

// Structure

static void print_meeting_point(translator *t) {
  if (!t->guarded) return;
  bool numbered = t->memoizable && t->program->memo_points < MAX_MEMO_POINTS;
  t->program->uncut |= !numbered;
  put_format(t, "(?C%d)", numbered ? ++t->program->memo_points : 0);
}

// Backtracking through a step takes it back.
static void print_step(translator *t, re_step step, int32_t group) {
  if (!t->traced) return;
  size_t place = t->length;
  put_format(t, "(?:(?C'%c%zu %d')|", step, place, group);
  put_format(t, "(?C'%c%zu'))", RE_STEP_UNDO, place);
}

static void doubt(translator *t, re_doubt what) {
  if (t->program->doubt < what) t->program->doubt = what;
}

static void print_branches(translator *t, const re_node *first) {
  for (const re_node *branch = first; branch; branch = branch->next) {
    if (branch != first) put(t, "|");
    print_node(t, branch);
  }
}

// Prints `node`, or with `loop` one turn of a loop, and the ")" of a group that the caller has opened.
static void finish_group(translator *t, const re_node *node, bool loop) {
  int outer = t->options;
  if (node->kind == RE_ALTERNATION && !t->guarded) {
    print_branches(t, node->child);
  } else {
    print_node(t, node);
  }
  if (loop) print_meeting_point(t);
  put(t, ")");
  t->options = outer;
}

// Once an atomic group or a lookaround has matched, its other choices are dropped, not tried and failed.
static void print_committed(translator *t, const char *opener, const re_node *body) {
  bool memoizable = t->memoizable, behind = t->behind;
  t->memoizable = false;
  t->behind |= opener[2] == '<';
  t->commitments++;
  print_step(t, RE_STEP_COMMIT, 0);
  put(t, opener);
  int outer = t->options;
  if (body->kind == RE_ALTERNATION) {
    print_branches(t, body->child);
  } else {
    print_node(t, body);
  }
  put(t, ")");
  t->options = outer;
  t->commitments--;
  t->behind = behind;
  t->memoizable = memoizable;
}

static void print_alternation(translator *t, const re_node *node) {
  if (!node->child->next) return print_node(t, node->child);
  int outer = t->options;
  put(t, "(?:");
  print_branches(t, node->child);
  put(t, ")");
  t->options = outer;
  print_meeting_point(t);
}

static void print_count(translator *t, int32_t low, int32_t high) {
  if (high != RE_UNBOUNDED) return put_format(t, "{%d,%d}", low, high);
  if (low > 1) return put_format(t, "{%d,}", low);
  put(t, low ? "+" : "*");
}

static bool holds(const translator *t, const re_node *node, bool referenced) {
  if (node->kind == RE_CALL && !referenced) return true;
  if (node->kind == RE_CAPTURE && (!referenced || t->pattern->groups[node->low].referenced)) return true;
  for (const re_node *child = node->child; child; child = child->next) {
    if (holds(t, child, referenced)) return true;
  }
  return false;
}

// Groups make no difference to how a loop goes on if there is just one, which starts out unset.
static bool has_telling_groups(const translator *t, const re_node *body) {
  if (!holds(t, body, false)) return false;
  return body->kind != RE_CAPTURE || t->loops > 0 || t->pattern->has_calls || holds(t, body->child, false);
}

// PCRE2 leaves a loop after any turn that matches nothing. In Ruby that depends on the groups in the turn.
static bool turns_on_groups(const translator *t, const re_node *node) {
  return node->high == RE_UNBOUNDED && width_of(node->child).least == 0 && has_telling_groups(t, node->child);
}

// Whether matching nothing is at most a node's last resort, and then open to it anywhere.
static bool empty_comes_last(const re_node *node) {
  if (width_of(node).least > 0 || node->kind == RE_BACKREF) return true;
  bool plain = node->kind == RE_SEQUENCE || node->kind == RE_ALTERNATION || node->kind == RE_CAPTURE ||
               (node->kind == RE_REPEAT && !node->lazy && !node->possessive);
  for (const re_node *child = node->child; plain && child; child = child->next) {
    plain = node->kind == RE_ALTERNATION && child->next ? width_of(child).least > 0 : empty_comes_last(child);
  }
  return plain;
}

// PCRE2 goes on counting after a turn that matches nothing. CRuby does so only if its own bytecode is short.
static bool miscounts(const translator *t, const re_node *node) {
  const re_node *body = node->child;
  const re_node *run = body->kind == RE_CALL && body->low ? t->pattern->groups[body->low].node : body;
  if ((node->high == RE_UNBOUNDED ? node->low : node->high) < 2 || width_of(run).least > 0) return false;
  return !empty_comes_last(body) || has_telling_groups(t, body);
}

static void print_traced_turn(translator *t, const re_node *body) {
  print_step(t, RE_STEP_OPEN, 0);
  put(t, "(?:");
  finish_group(t, body, true);
  print_step(t, RE_STEP_CLOSE, 0);
}

// Each turn calls the next, if the trace says so.
static void print_traced_loop(translator *t, const re_node *node) {
  if (node->low) print_step(t, RE_STEP_FIRST, 0);
  size_t name = t->length;
  put_format(t, node->possessive ? "(?>(?<l%zu>" : "(?:(?<l%zu>", name);
  print_traced_turn(t, node->child);
  put_format(t, "(?:(?C'%c')(?&l%zu)%s|", RE_STEP_GO_ON, name, node->lazy ? "??" : "?");
  put_format(t, "(?C'%c')))%s)", RE_STEP_LEAVE, node->low ? "" : node->lazy ? "??" : "?");
}

static void print_repeat(translator *t, const re_node *node) {
  const re_node *body = node->child;
  int32_t low = node->low;
  bool unbounded = node->high == RE_UNBOUNDED, memoizable = t->memoizable,
       on_groups = turns_on_groups(t, node), counts = miscounts(t, node);
  if (counts) {
    if (t->commitments > 0 || node->possessive) fail(t, "unsupported count of what may match nothing");
    doubt(t, RE_DOUBTS_GROUPS);
  }
  if (on_groups) {
    if (low > 1 || holds(t, body, true)) fail(t, "unsupported group in a loop that may match nothing");
    doubt(t, t->commitments > 0 || node->possessive ? RE_DOUBTS_FAILURE : RE_DOUBTS_GROUPS);
  }
  if (node->possessive) print_step(t, RE_STEP_COMMIT, 0);
  size_t start = t->length;
  int options = t->options;
  if (body->kind > RE_CLASS || (t->guarded && unbounded) ||
      !re_print_character(t, body, unbounded && low <= 1)) {
    t->length = start;
    t->options = options;
    if (body->kind <= RE_CLASS && low > 1) {
      re_print_character(t, body, false);
      print_count(t, low - 1, low - 1);
      low = 1;
    }
    // In a counted loop, what follows also depends on the count.
    if (node->possessive || (unbounded ? low > 1 : node->high > 1)) t->memoizable = false;
    // A turn that matches nothing ends the loop, so it is not the same as a visit from an earlier turn.
    if (t->memoizable && unbounded && width_of(body).least == 0) t->program->memo_finds_start = true;
    t->loops += node->high != 1;
    t->commitments += node->possessive;
    if (on_groups && t->traced) {
      print_traced_loop(t, node);
    } else if (counts && t->traced) {
      put(t, "(?:");
      print_traced_turn(t, body);
      print_step(t, RE_STEP_COUNT, 0);
      put(t, ")");
    } else {
      put(t, "(?:");
      finish_group(t, body, node->high != 1);
    }
    t->commitments -= node->possessive;
    t->loops -= node->high != 1;
    t->memoizable = memoizable;
    if (on_groups && t->traced) return;
  }
  print_count(t, low, node->high);
  put(t, node->lazy ? "?" : node->possessive ? "+" : "");
  if (low != node->high) print_meeting_point(t);
}

// The longest run that holds no whole match of the body: up to the first one, and all but its last character.
static void print_absent(translator *t, const re_node *node) {
  width body = width_of(node->child);
  if (body.most == 0 && !node->child->child->child) return put(t, "(?!)");
  if (body.least != body.most || body.least == 0) fail(t, "unsupported absent operator with no fixed length");
  put(t, "(?:");
  print_committed(t, "(?!", node->child);
  put(t, ANY_CHARACTER);
  print_meeting_point(t);
  put(t, ")*");
  if (body.least > 1) {
    bool copying = t->copying;
    t->copying = true;
    put(t, "(?:");
    print_committed(t, "(?=", node->child);
    put_format(t, ANY_CHARACTER "{1,%d})?", (int)body.least - 1);
    t->copying = copying;
  }
  print_meeting_point(t);
}

// Groups. In Ruby a call sets the groups that it runs, and PCRE2 restores them afterwards. So a call is
// printed as a copy of its group where it can be, and a match reports whichever copy ended last.

static void open_capture(translator *t, int32_t number) {
  re_program *program = t->program;
  if (program->capture_count == MAX_CAPTURES) fail(t, "regular expression is too large");
  if (!program->group_of_capture && program->capture_count != number) {
    program->group_of_capture = resize(t, NULL, program->capture_count * sizeof(int32_t));
    for (int32_t i = 0; i < program->capture_count; i++) program->group_of_capture[i] = i;
  }
  if (program->group_of_capture) {
    program->group_of_capture =
        resize(t, program->group_of_capture, (program->capture_count + 1) * sizeof(int32_t));
    program->group_of_capture[program->capture_count] = number;
  }
  program->capture_count++;

  const re_group *group = &t->pattern->groups[number];
  if (t->copying && group->referenced) fail(t, "unsupported backreference to a group that a call sets");
  if (t->copying || !(group->referenced || group->recursive)) return put(t, "(");
  put_format(t, "(?<g%d>", number);
}

static bool is_open(const translator *t, int32_t number) {
  const open_group *group = t->open;
  while (group && group->number != number) group = group->outer;
  return group != NULL;
}

static bool inside_recursion(const translator *t) {
  for (const open_group *group = t->open; group; group = group->outer) {
    if (t->pattern->groups[group->number].recursive) return true;
  }
  return false;
}

static void print_capture(translator *t, const re_node *node) {
  if (inside_recursion(t)) doubt(t, RE_DOUBTS_GROUPS);
  open_group group = {node->low, t->open};
  t->open = &group;
  open_capture(t, node->low);
  if (t->traced) {
    print_step(t, RE_STEP_OPEN, node->low);
    put(t, "(?:");
  }
  finish_group(t, node->child, false);
  if (t->traced) {
    print_step(t, RE_STEP_CLOSE, node->low);
    put(t, ")");
  }
  t->open = group.outer;
}

static void print_call(translator *t, const re_node *node) {
  const re_group *group = &t->pattern->groups[node->low];
  if (node->low == 0) return put(t, "(?R)");
  if (is_open(t, node->low)) return put_format(t, "(?&g%d)", node->low);
  bool copying = t->copying;
  t->copying = true;
  if (group->recursive && inside_recursion(t)) {
    doubt(t, RE_DOUBTS_GROUPS);
    open_capture(t, node->low);
    put_format(t, "(?&g%d))", node->low);
  } else {
    print_capture(t, group->node);
  }
  t->copying = copying;
}

static int32_t earlier_namesake(const translator *t, const re_node *reference, int32_t number) {
  return reference->text ? re_group_named(t->pattern, reference->text, reference->text_length, number) : 0;
}

// A name that several groups share matches what any of them did, the last one first. A group that is still
// open has matched nothing.
static void print_backref(translator *t, const re_node *node) {
  if (inside_recursion(t) && !node->same_level)
    fail(t, "unsupported backreference in recursion (use level +0)");
  use_option(t, node, RE_IGNORECASE);
  put(t, "(?>");
  for (int32_t number = node->low; number; number = earlier_namesake(t, node, number)) {
    if (number != node->low) put(t, "|");
    if (is_open(t, number)) {
      put(t, "(?!)");
    } else {
      put_format(t, "\\k<g%d>", number);
    }
  }
  put(t, ")");
}

static void print_condition(translator *t, const re_node *node) {
  if (earlier_namesake(t, node, node->low)) fail(t, "unsupported condition on a name that groups share");
  int outer = t->options;
  put_format(t, "(?(<g%d>)", node->low);
  print_branches(t, node->child);
  put(t, ")");
  t->options = outer;
}

static void print_structure(translator *t, const re_node *node) {
  switch (node->kind) {
    case RE_ANCHOR:
      return put(t, node->text);
    case RE_WORD_BOUNDARY:
      return print_word_boundary(t, node);
    case RE_LINE_BREAK:
      return put(t, t->utf8 ? "\\R" : "(?>\\r\\n|[\\n-\\r])");
    case RE_GRAPHEME:
      return put(t, t->utf8 ? "\\X" : "(?>\\r\\n|" ANY_CHARACTER ")");
    case RE_SEQUENCE:
      for (const re_node *item = node->child; item;) item = print_item(t, item);
      return;
    case RE_ALTERNATION:
      return print_alternation(t, node);
    case RE_CAPTURE:
      return print_capture(t, node);
    case RE_ABSENT:
      return print_absent(t, node);
    case RE_REPEAT:
      return print_repeat(t, node);
    case RE_BACKREF:
      return print_backref(t, node);
    case RE_CALL:
      return print_call(t, node);
    case RE_CONDITION:
      return print_condition(t, node);
    default:
      return print_committed(t, node->text, node->child);
  }
}

static void print_node(translator *t, const re_node *node) {
  if (node->kind <= RE_CLASS) return (void)re_print_character(t, node, false);
  if (++t->depth > MAX_NESTING) fail(t, "parse depth limit over");
  print_structure(t, node);
  t->depth--;
}

static bool translate(translator *t) {
  if (setjmp(t->failure)) return false;
  open_group whole = {0, NULL};
  t->open = &whole;
  t->program->capture_count = 1;
  put(t, "(?:");
  finish_group(t, t->pattern->root, false);
  t->open = NULL;
  return true;
}

static void compile_text(translator *t, int variant, pcre2_general_context *memory) {
  uint32_t options = PCRE2_MULTILINE;
  if (t->utf8) options |= PCRE2_UTF | PCRE2_NO_UTF_CHECK;
  // The start optimisations look far ahead, which an anchored match never repays.
  if (variant & RE_ANCHORED) options |= PCRE2_ANCHORED | PCRE2_NO_START_OPTIMIZE;
  int status = PCRE2_ERROR_NOMEMORY;
  pcre2_compile_context *context = pcre2_compile_context_create(memory);
  if (context) {
    PCRE2_SIZE offset;
    pcre2_set_newline(context, PCRE2_NEWLINE_LF);
    pcre2_set_bsr(context, PCRE2_BSR_UNICODE);
    pcre2_set_parens_nest_limit(context, MAX_NESTING);
    t->program->code = pcre2_compile((PCRE2_SPTR)t->text, t->length, options, &status, &offset, context);
    pcre2_compile_context_free(context);
  }
  if (t->program->code) return;
  if (status == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH) {
    snprintf(t->error, RE_ERROR_SIZE, "invalid pattern in look-behind");
  } else {
    pcre2_get_error_message(status, (PCRE2_UCHAR *)t->error, RE_ERROR_SIZE);
  }
}

bool re_compile(mrb_state *mrb, const re_pattern *pattern, int variant, pcre2_general_context *memory,
                re_program *program, char error[RE_ERROR_SIZE]) {
  translator t = {.mrb = mrb, .pattern = pattern, .program = program, .error = error};
  t.utf8 = variant & RE_FOR_UTF8;
  t.guarded = variant & RE_GUARDED;
  t.traced = variant & RE_TRACED;
  t.cases.data = &t;
  t.memoizable = t.guarded && !t.traced && !pattern->has_references && !pattern->has_calls;
  if (translate(&t)) compile_text(&t, variant, memory);
  re_forget_cases(&t);
  mrb_free(mrb, t.text);
  if (!program->code) re_free_program(mrb, program);
  return program->code != NULL;
}

void re_free_program(mrb_state *mrb, re_program *program) {
  pcre2_code_free(program->code);
  mrb_free(mrb, program->group_of_capture);
  *program = (re_program){0};
}
