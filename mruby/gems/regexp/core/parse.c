// Parses a pattern's structure: groups, alternatives, repeats and references.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "parser.h"

enum { MAX_DEPTH = 200, MAX_REPEAT = 100000, MAX_GROUPS = 32767, MAX_SOURCE = 1 << 24 };

static re_node *parse_alternation(re_parser *p);

void re_fail(re_parser *p, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(p->error, RE_ERROR_SIZE, format, arguments);
  va_end(arguments);
  longjmp(p->failure, 1);
}

re_node *re_new_node(re_parser *p, re_kind kind) {
  *p->free_node = (re_node){.kind = kind, .options = p->options};
  return p->free_node++;
}

void re_descend(re_parser *p) {
  if (++p->depth > MAX_DEPTH) re_fail(p, "parse depth limit over");
}

static re_node *text_node(re_parser *p, re_kind kind, const char *text) {
  re_node *node = re_new_node(p, kind);
  node->text = text;
  return node;
}

static void skip_comments(re_parser *p) {
  while (p->at < p->end && !p->in_code_point_list) {
    if (p->end - p->at >= 3 && !memcmp(p->at, "(?#", 3)) {
      while (!re_accept(p, ')')) {
        re_accept(p, '\\');
        if (p->at == p->end) re_fail(p, "end pattern in group");
        p->at++;
      }
    } else if (p->options & RE_EXTENDED && *p->at == '#') {
      while (p->at < p->end && *p->at != '\n') p->at++;
    } else if (p->options & RE_EXTENDED && ISSPACE(*p->at) && *p->at != '\v') {
      p->at++;
    } else {
      return;
    }
  }
}

// Names and references

static int closer_of_name(re_parser *p) { return re_accept(p, '<') ? '>' : re_accept(p, '\'') ? '\'' : 0; }

static void read_name(re_parser *p, int closer, const char **name, int32_t *length) {
  const char *close = memchr(p->at, closer, p->end - p->at);
  if (!close) re_fail(p, "invalid group name <%.*s>", (int)(p->end - p->at), p->at);
  if (close == p->at) re_fail(p, "group name is empty");
  *name = p->at;
  *length = close - p->at;
  p->at = close + 1;
  for (const char *c = *name; c < close; c++) {
    if (!ISASCII(*c))
      *(p->pattern->byte_source ? &p->pattern->needs_bytes : &p->pattern->needs_unicode) = true;
  }
}

// Takes the recursion level off \k<name+0>.
static void strip_level(re_parser *p, re_node *node) {
  for (int32_t i = 1; i < node->text_length; i++) {
    if (node->text[i] != '+' && node->text[i] != '-') continue;
    if (node->text_length != i + 2 || node->text[i + 1] != '0') {
      re_fail(p, "unsupported recursion level in <%.*s>", node->text_length, node->text);
    }
    node->text_length = i;
    node->same_level = true;
  }
}

static re_node *parse_reference(re_parser *p, re_kind kind, int closer) {
  re_node *node = re_new_node(p, kind);
  read_name(p, closer, &node->text, &node->text_length);
  if (kind != RE_CALL) strip_level(p, node);

  const char *after = p->at;
  p->at = node->text;
  int sign = re_accept(p, '-') ? -1 : kind == RE_CALL && re_accept(p, '+');
  int32_t number = re_parse_number(p, 10, INT32_MAX);
  if (number >= 0 && p->at == node->text + node->text_length) {
    node->text = NULL;
    node->low = sign < 0 ? p->pattern->group_count - number
                : sign   ? p->pattern->group_count + number - 1
                         : number;
    if (node->low <= 0 && (kind != RE_CALL || sign)) re_fail(p, "invalid backref number/name");
  } else if (closer == ')') {
    re_fail(p, "invalid backref number/name");
  }
  p->at = after;
  return node;
}

// \1 to \9 are references. A larger number is one if that many groups have opened, and otherwise octal.
static re_node *parse_numbered_backref(re_parser *p) {
  int32_t number = re_parse_number(p, 10, INT32_MAX);
  if (number > 9 && number >= p->pattern->group_count) return NULL;
  re_node *node = re_new_node(p, RE_BACKREF);
  node->low = number;
  return node;
}

// After a backslash: an escape that is not a character or a set, or NULL.
static re_node *parse_special_escape(re_parser *p) {
  int c = re_peek(p), closer;
  if (c == RE_END) return NULL;
  if (c >= '1' && c <= '9') return parse_numbered_backref(p);
  p->at++;
  switch (c) {
    case 'A':
      return text_node(p, RE_ANCHOR, "\\A");
    case 'z':
      return text_node(p, RE_ANCHOR, "\\z");
    case 'Z':
      return text_node(p, RE_ANCHOR, "\\Z");
    case 'K':
      return text_node(p, RE_ANCHOR, "\\K");
    case 'G':
      p->pattern->has_search_anchor = true;
      return text_node(p, RE_ANCHOR, "\\G");
    case 'b':
    case 'B': {
      re_node *node = re_new_node(p, RE_WORD_BOUNDARY);
      node->negated = c == 'B';
      return node;
    }
    case 'R':
      return re_new_node(p, RE_LINE_BREAK);
    case 'X':
      return re_new_node(p, RE_GRAPHEME);
    case 'k':
    case 'g':
      closer = closer_of_name(p);
      return closer ? parse_reference(p, c == 'k' ? RE_BACKREF : RE_CALL, closer) : NULL;
    default:
      return NULL;
  }
}

// Groups

static re_node *parse_to_close(re_parser *p) {
  re_node *body = parse_alternation(p);
  if (!re_accept(p, ')')) re_fail(p, "end pattern with unmatched parenthesis");
  return body;
}

static re_node *enclose(re_parser *p, re_kind kind, const char *opener) {
  re_node *node = text_node(p, kind, opener);
  node->child = parse_to_close(p);
  return node;
}

static re_node *parse_capture(re_parser *p, int name_closer) {
  re_pattern *pattern = p->pattern;
  if (pattern->group_count > MAX_GROUPS) re_fail(p, "too many capture groups are specified");
  re_node *node = re_new_node(p, RE_CAPTURE);
  re_group *group = &pattern->groups[node->low = pattern->group_count++];
  *group = (re_group){.node = node};
  if (name_closer) {
    read_name(p, name_closer, &group->name, &group->name_length);
    if (ISDIGIT(*group->name) || *group->name == '-' || memchr(group->name, ')', group->name_length)) {
      re_fail(p, "invalid group name <%.*s>", group->name_length, group->name);
    }
    pattern->named = true;
  }
  node->child = parse_to_close(p);
  return node;
}

static re_node *parse_condition(re_parser *p) {
  int closer = closer_of_name(p);
  re_node *node = parse_reference(p, RE_CONDITION, closer ? closer : ')');
  if (closer && !re_accept(p, ')')) re_fail(p, "undefined group option");
  node->child = parse_to_close(p)->child;
  if (node->child->next && node->child->next->next) re_fail(p, "invalid condition pattern");
  return node;
}

// Without a colon, the options hold to the end of the enclosing group, which makes that a group of its own.
static re_node *parse_option_group(re_parser *p) {
  int outer = p->options;
  bool clearing = false, any = false;
  for (; re_peek(p) != ':' && (re_peek(p) != ')' || !any); p->at++, any = true) {
    int c = re_peek(p), bit = c == 'i' ? RE_IGNORECASE : c == 'x' ? RE_EXTENDED : c == 'm' ? RE_MULTILINE : 0;
    if (bit) {
      p->options = clearing ? p->options & ~bit : p->options | bit;
    } else if (c == '-') {
      clearing = true;
    } else if (!clearing && (c == 'a' || c == 'd' || c == 'u')) {
      p->options &= ~(RE_ASCII_SETS | RE_UNICODE_SETS);
      p->options |= c == 'a' ? RE_ASCII_SETS : c == 'u' ? RE_UNICODE_SETS : 0;
    } else {
      re_fail(p, "%s", c == RE_END ? "end pattern in group" : "undefined group option");
    }
  }
  re_node *body = *p->at++ == ':' ? parse_to_close(p) : parse_alternation(p);
  p->options = outer;
  return body;
}

static re_node *parse_group(re_parser *p) {
  if (!re_accept(p, '?')) return p->plain_groups_capture ? parse_capture(p, 0) : parse_to_close(p);
  if (re_accept(p, '=')) return enclose(p, RE_LOOKAROUND, "(?=");
  if (re_accept(p, '!')) return enclose(p, RE_LOOKAROUND, "(?!");
  if (re_accept(p, '>')) return enclose(p, RE_ATOMIC, "(?>");
  if (re_accept(p, '~')) return enclose(p, RE_ABSENT, NULL);
  if (re_accept(p, '(')) return parse_condition(p);
  int closer = closer_of_name(p);
  if (closer == '>' && re_accept(p, '=')) return enclose(p, RE_LOOKAROUND, "(?<=");
  if (closer == '>' && re_accept(p, '!')) return enclose(p, RE_LOOKAROUND, "(?<!");
  return closer ? parse_capture(p, closer) : parse_option_group(p);
}

// Repeats

static re_node *repeat_node(re_parser *p, int32_t low, int32_t high) {
  re_node *node = re_new_node(p, RE_REPEAT);
  node->low = low;
  node->high = high;
  return node;
}

// After "{". A "?" after {n}, and a "+" after any count, is a further repeat.
static re_node *parse_count(re_parser *p) {
  int32_t low = re_parse_number(p, 10, INT32_MAX);
  bool exact = !re_accept(p, ',');
  int32_t high = exact ? low : re_parse_number(p, 10, INT32_MAX);
  if ((low < 0 && high < 0) || !re_accept(p, '}')) return NULL;
  if (low > MAX_REPEAT || high > MAX_REPEAT) re_fail(p, "too big number for repeat range");
  if (high != RE_UNBOUNDED && low > high) re_fail(p, "upper is smaller than lower in repeat range");
  re_node *node = repeat_node(p, low < 0 ? 0 : low, high);
  node->lazy = !exact && re_accept(p, '?');
  return node;
}

static re_node *parse_quantifier(re_parser *p) {
  if (p->in_code_point_list) return NULL;
  const char *start = p->at;
  re_node *node = re_accept(p, '*')   ? repeat_node(p, 0, RE_UNBOUNDED)
                  : re_accept(p, '+') ? repeat_node(p, 1, RE_UNBOUNDED)
                  : re_accept(p, '?') ? repeat_node(p, 0, 1)
                                      : NULL;
  if (node) {
    node->lazy = re_accept(p, '?');
    node->possessive = !node->lazy && re_accept(p, '+');
  } else if (re_accept(p, '{') && !(node = parse_count(p))) {
    p->at = start;
  }
  return node;
}

static re_node *parse_atom(re_parser *p) {
  if (p->in_code_point_list) return re_parse_character(p);
  if (parse_quantifier(p)) re_fail(p, "target of repeat operator is not specified");
  const char *start = p->at;
  re_node *special;
  switch (*p->at++) {
    case '(':
      return parse_group(p);
    case '[':
      return re_parse_class(p);
    case '.':
      return re_new_node(p, RE_ANY);
    case '^':
      return text_node(p, RE_ANCHOR, "^");
    case '$':
      return text_node(p, RE_ANCHOR, "$");
    case '\\':
      if ((special = parse_special_escape(p))) return special;
  }
  p->at = start;
  return re_parse_character(p);
}

static re_node *parse_sequence(re_parser *p) {
  re_node *sequence = re_new_node(p, RE_SEQUENCE), **tail = &sequence->child;
  skip_comments(p);
  while (p->in_code_point_list || (p->at < p->end && *p->at != '|' && *p->at != ')')) {
    int depth = p->depth;
    re_node *item = parse_atom(p), *repeat;
    while (skip_comments(p), (repeat = parse_quantifier(p))) {
      re_descend(p);
      repeat->child = item;
      item = repeat;
    }
    p->depth = depth;
    *tail = item;
    tail = &item->next;
  }
  return sequence;
}

static re_node *parse_alternation(re_parser *p) {
  re_descend(p);
  re_node *alternation = re_new_node(p, RE_ALTERNATION), **tail = &alternation->child;
  do {
    *tail = parse_sequence(p);
    tail = &(*tail)->next;
  } while (re_accept(p, '|'));
  p->depth--;
  return alternation;
}

// The whole pattern

int32_t re_group_named(const re_pattern *pattern, const char *name, size_t length, int32_t before) {
  while (--before > 0) {
    const re_group *group = &pattern->groups[before];
    if (group->name && (size_t)group->name_length == length && !memcmp(group->name, name, length)) break;
  }
  return before;
}

static void resolve_reference(re_parser *p, re_node *node) {
  re_pattern *pattern = p->pattern;
  bool call = node->kind == RE_CALL;
  if (node->text) {
    node->low = re_group_named(pattern, node->text, node->text_length, pattern->group_count);
    if (!node->low) re_fail(p, "undefined name <%.*s> reference", node->text_length, node->text);
    for (int32_t other = node->low;
         (other = re_group_named(pattern, node->text, node->text_length, other));) {
      if (call) re_fail(p, "multiplex definition name <%.*s> call", node->text_length, node->text);
      pattern->groups[other].referenced = true;
    }
  } else if (pattern->named && node->low) {
    re_fail(p, "numbered backref/call is not allowed. (use name)");
  } else if (node->low >= pattern->group_count) {
    if (call) re_fail(p, "undefined group <%d> reference", node->low);
    re_fail(p, "invalid backref number/name");
  }
  *(call ? &pattern->groups[node->low].called : &pattern->groups[node->low].referenced) = true;
  *(call ? &pattern->has_calls : &pattern->has_references) = true;
}

// Adds the groups that `node` calls to `pending`, once each.
static void note_calls(const re_node *node, bool *seen, int32_t *pending, int32_t *count) {
  if (node->kind == RE_CALL && !seen[node->low]) {
    seen[node->low] = true;
    pending[(*count)++] = node->low;
  }
  for (const re_node *child = node->child; child; child = child->next)
    note_calls(child, seen, pending, count);
}

static void mark_recursive_groups(mrb_state *mrb, re_parser *p) {
  re_pattern *pattern = p->pattern;
  int32_t *pending = mrb_malloc_simple(mrb, pattern->group_count * (sizeof(int32_t) + sizeof(bool)));
  if (!pending) re_fail(p, "failed to allocate memory");
  bool *seen = (bool *)(pending + pattern->group_count);
  for (int32_t number = 0; number < pattern->group_count; number++) {
    if (!pattern->groups[number].called) continue;
    memset(seen, 0, pattern->group_count);
    int32_t count = 0;
    note_calls(pattern->groups[number].node, seen, pending, &count);
    while (count > 0) note_calls(pattern->groups[pending[--count]].node, seen, pending, &count);
    pattern->groups[number].recursive = seen[number];
  }
  mrb_free(mrb, pending);
}

static void parse_source(re_parser *p, bool plain_groups_capture) {
  re_pattern *pattern = p->pattern;
  p->at = pattern->source;
  p->free_node = pattern->nodes;
  p->plain_groups_capture = plain_groups_capture;
  pattern->group_count = 1;
  pattern->root = parse_alternation(p);
  pattern->groups[0] = (re_group){.node = pattern->root};
  if (p->at < p->end) re_fail(p, "unmatched close parenthesis");
}

static void parse_pattern(mrb_state *mrb, re_parser *p) {
  re_pattern *pattern = p->pattern;
  if (pattern->length > MAX_SOURCE) re_fail(p, "regular expression is too large");
  // A byte of source makes at most one node, except that an opening parenthesis makes three and a group.
  size_t groups = 1;
  for (size_t i = 0; i < pattern->length; i++) groups += pattern->source[i] == '(';
  pattern->nodes = mrb_malloc_simple(mrb, (pattern->length + 2 * groups + 1) * sizeof(re_node));
  pattern->groups = mrb_malloc_simple(mrb, groups * sizeof(re_group));
  if (!pattern->nodes || !pattern->groups) re_fail(p, "failed to allocate memory");

  parse_source(p, true);
  if (pattern->named) parse_source(p, false);
  for (re_node *node = pattern->nodes; node < p->free_node; node++) {
    if (node->kind >= RE_BACKREF) resolve_reference(p, node);
  }
  if (pattern->has_calls) mark_recursive_groups(mrb, p);

  if (pattern->needs_unicode && pattern->needs_bytes)
    re_fail(p, "escaped non ASCII character in UTF-8 regexp");
  if (pattern->options & RE_FIXEDENCODING && !pattern->needs_unicode) {
    *(pattern->byte_source ? &pattern->needs_bytes : &pattern->needs_unicode) = true;
  }
}

bool re_parse(mrb_state *mrb, re_pattern *pattern, char error[RE_ERROR_SIZE]) {
  re_parser parser = {.pattern = pattern, .end = pattern->source + pattern->length, .error = error};
  parser.options = pattern->options & (RE_IGNORECASE | RE_EXTENDED | RE_MULTILINE);
  if (setjmp(parser.failure)) return false;
  parse_pattern(mrb, &parser);
  return true;
}

void re_free_pattern(mrb_state *mrb, re_pattern *pattern) {
  mrb_free(mrb, pattern->nodes);
  mrb_free(mrb, pattern->groups);
}
