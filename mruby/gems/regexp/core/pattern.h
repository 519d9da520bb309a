// A Ruby pattern as a tree, and its translation for PCRE2. Nothing here raises.
#ifndef MRUBY_REGEXP_PATTERN_H
#define MRUBY_REGEXP_PATTERN_H

#include <mruby.h>
#include <pcre2.h>
#include <stdbool.h>

// The values of Regexp's constants, then two modes that only `(?a)` and `(?u)` set.
enum {
  RE_IGNORECASE = 1,
  RE_EXTENDED = 2,
  RE_MULTILINE = 4,
  RE_FIXEDENCODING = 16,
  RE_NOENCODING = 32,
  RE_ASCII_SETS = 64,
  RE_UNICODE_SETS = 128,
};

enum { RE_UNBOUNDED = -1, RE_ERROR_SIZE = 160 };

typedef enum re_kind {
  RE_CHAR,           // `low`
  RE_RANGE,          // `low` to `high`, in a class
  RE_ANY,            // .
  RE_SHORTHAND,      // \d, \s or \w in their ASCII meaning; `low` is the letter
  RE_NAMED_SET,      // `set`
  RE_PROPERTY,       // `text` is PCRE2's name for it; `low` says whether it is a script
  RE_CLASS,          // the children, with RE_INTERSECTION between operands
  RE_INTERSECTION,   // &&
  RE_ANCHOR,         // `text`, spelt the same in both syntaxes
  RE_WORD_BOUNDARY,  // \b
  RE_LINE_BREAK,     // \R
  RE_GRAPHEME,       // \X
  RE_SEQUENCE,
  RE_ALTERNATION,
  RE_CAPTURE,     // group `low`
  RE_ATOMIC,      // (?>
  RE_LOOKAROUND,  // `text` opens it
  RE_ABSENT,      // (?~
  RE_REPEAT,      // `low` to `high` times
  RE_BACKREF,     // these three refer to the name `text`, or else to group `low`
  RE_CALL,
  RE_CONDITION,
} re_kind;

// A POSIX bracket's members, as the inside of a PCRE2 class.
typedef struct re_named_set {
  const char *name, *ascii, *unicode;
} re_named_set;

typedef struct re_node {
  re_kind kind;
  uint8_t options;
  bool negated, lazy, possessive;
  bool same_level;  // \k<name+0>
  bool expands;     // a character that also matches the several it folds to, or a set that may hold one
  int32_t low, high;
  int32_t text_length;
  union {
    const char *text;
    const re_named_set *set;
  };
  struct re_node *child, *next;
} re_node;

typedef struct re_group {
  const re_node *node;
  const char *name;  // in the source, or NULL
  int32_t name_length;
  bool referenced, called, recursive;
} re_group;

typedef struct re_pattern {
  const char *source;  // outlives the pattern
  size_t length;
  int options;
  bool byte_source;  // \xHH is a byte, not part of a UTF-8 character

  re_node *nodes, *root;
  re_group *groups;  // from group 0
  int32_t group_count;
  bool named;
  bool needs_unicode, needs_bytes;
  bool has_references, has_calls, has_search_anchor;
} re_pattern;

// Reads the letters that follow a literal.
int re_literal_options(const char *flags, size_t length);

// Fills in a pattern whose first four fields are set and whose others are zero. It needs freeing either way.
bool re_parse(mrb_state *mrb, re_pattern *pattern, char error[RE_ERROR_SIZE]);
void re_free_pattern(mrb_state *mrb, re_pattern *pattern);

// The highest-numbered group below `before` that has this name, or 0.
int32_t re_group_named(const re_pattern *pattern, const char *name, size_t length, int32_t before);

static inline bool re_first_of_its_name(const re_pattern *pattern, int32_t number) {
  const re_group *group = &pattern->groups[number];
  return group->name && !re_group_named(pattern, group->name, group->name_length, number);
}

const re_named_set *re_find_named_set(const char *name, size_t length);

// Makes `node` stand for \p{name}. Returns false if there is no such property.
bool re_resolve_property(re_node *node, const char *name, size_t length);

// Whether a set only lists ASCII characters, but for a `^` at its start.
bool re_lists_ascii(const re_node *node);

enum { RE_LONGEST_FOLD = 3, RE_MOST_LIGATURES = 4 };

// Unicode's full case folding. Returns the number of characters.
int re_fold_case(int32_t c, int32_t folded[RE_LONGEST_FOLD]);

// Finds the characters that fold to the longest possible start of a run of caseless ones. Returns its length,
// or 0.
int re_find_ligatures(const re_node *run, int32_t ligatures[RE_MOST_LIGATURES], int *count);

typedef struct re_case_query {
  const pcre2_code *set;
  const pcre2_code *beyond_ascii;  // the members whose other cases may be across that border; NULL for bytes
  pcre2_match_data *captures;
  void (*found)(void *data, int32_t c);
  void *data;
} re_case_query;

// The characters that are not in the set, but are another case of one that is.
void re_find_other_cases(const re_case_query *query);
// The members that fold to several characters; if `looping`, only to several that are not all members.
void re_find_expanding_members(const re_case_query *query, bool looping);

// The ways to compile one pattern; they combine.
enum {
  RE_FOR_UTF8 = 1,
  RE_ANCHORED = 2,
  // Has a callout wherever two paths through the pattern meet. Reaching a callout that is not number 0 twice
  // at one position means that the first visit failed, and that the second will.
  RE_GUARDED = 4,
  // With RE_GUARDED: reports each step that sets a group, by a callout whose text starts with an re_step.
  RE_TRACED = 8,
  RE_VARIANTS = 16,
};

// The first five go on with a place in the program and a group, and the next with the place to take back.
typedef enum re_step {
  RE_STEP_OPEN = 'o',
  RE_STEP_CLOSE = 'c',
  RE_STEP_COMMIT = 'a',  // before what is not backtracked into
  RE_STEP_FIRST = 'f',   // before the turn that `+` requires
  RE_STEP_COUNT = 'n',   // after a turn of a counted loop
  RE_STEP_UNDO = 'u',
  RE_STEP_GO_ON = 'g',  // these two ask what a loop does after the turn that has just closed
  RE_STEP_LEAVE = 'l',
} re_step;

// What only the traced program gets right.
typedef enum re_doubt { RE_NO_DOUBT, RE_DOUBTS_GROUPS, RE_DOUBTS_FAILURE } re_doubt;

typedef struct re_program {
  pcre2_code *code;
  int32_t capture_count;      // PCRE2's, with the whole match
  int32_t *group_of_capture;  // NULL unless calls have made copies of groups
  int memo_points;            // the highest callout number
  bool memo_finds_start;      // failing revisits keeps where a match starts, but maybe not its groups or end
  re_doubt doubt;
  bool uncut;  // has choices that no numbered callout covers
} re_program;

// `memory` may be NULL. The program starts zeroed, and stays so after an error.
bool re_compile(mrb_state *mrb, const re_pattern *pattern, int variant, pcre2_general_context *memory,
                re_program *program, char error[RE_ERROR_SIZE]);
void re_free_program(mrb_state *mrb, re_program *program);

#endif
