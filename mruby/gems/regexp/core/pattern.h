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
  const char *caseless;  // replaces `unicode` when case is ignored, unless NULL
} re_named_set;

typedef struct re_node {
  re_kind kind;
  uint8_t options;
  bool negated, lazy, possessive;
  bool same_level;  // \k<name+0>
  bool expands;     // a character, or a class that lists one, that also matches the several it folds to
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

enum { RE_LONGEST_FOLD = 3, RE_MOST_LIGATURES = 4 };

// Unicode's full case folding. Returns the number of characters.
int re_fold_case(int32_t c, int32_t folded[RE_LONGEST_FOLD]);

// Finds the characters that fold to the longest possible start of a run of caseless ones. Returns its length,
// or 0.
int re_find_ligatures(const re_node *run, int32_t ligatures[RE_MOST_LIGATURES], int *count);

// The ways to compile one pattern; they combine.
enum {
  RE_FOR_UTF8 = 1,
  RE_ANCHORED = 2,
  // Has a callout wherever two paths through the pattern meet. Reaching a callout that is not number 0 twice
  // at one position means that the first visit failed, and that the second will.
  RE_GUARDED = 4,
  RE_VARIANTS = 8,
};

typedef struct re_program {
  pcre2_code *code;
  int32_t capture_count;      // PCRE2's, with the whole match
  int32_t *group_of_capture;  // NULL unless calls have made copies of groups
  int memo_points;            // the highest callout number
  bool memo_finds_start;      // failing revisits keeps where a match starts, but maybe not its groups or end
  bool uncut;                 // has choices that no numbered callout covers
} re_program;

// `memory` may be NULL. The program starts zeroed, and stays so after an error.
bool re_compile(mrb_state *mrb, const re_pattern *pattern, int variant, pcre2_general_context *memory,
                re_program *program, char error[RE_ERROR_SIZE]);
void re_free_program(mrb_state *mrb, re_program *program);

#endif
