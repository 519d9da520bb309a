// The parts of a pattern that match one character: literals, escapes and classes.
#include <string.h>

#include "parser.h"

int32_t re_parse_number(re_parser *p, int base, int most) {
  int64_t value = -1;
  for (; most > 0 && p->at < p->end && ISXDIGIT(*p->at); most--, p->at++) {
    int digit = ISDIGIT(*p->at) ? *p->at - '0' : TOLOWER(*p->at) - 'a' + 10;
    if (digit >= base) break;
    value = (value < 0 ? 0 : value * base) + digit;
    if (value > INT32_MAX / 2) value = INT32_MAX / 2;
  }
  return (int32_t)value;
}

static bool is_scalar_value(int32_t c) { return c <= 0x10ffff && (c < 0xd800 || c > 0xdfff); }

static int next_byte(re_parser *p, const char *complaint) {
  if (p->at == p->end) re_fail(p, "%s", complaint);
  return (uint8_t)*p->at++;
}

static int escaped_byte(re_parser *p);

// The operand of \c, \C- or \M-.
static int modified_byte(re_parser *p) {
  re_descend(p);
  int byte = re_accept(p, '\\') ? escaped_byte(p) : next_byte(p, "too short escape sequence");
  p->depth--;
  if (byte < 0) re_fail(p, "unexpected escape sequence");
  return byte;
}

// After a backslash: the byte that the escape stands for, or -1 with nothing consumed.
static int escaped_byte(re_parser *p) {
  static const char letters[] = "tnvfrae\\", bytes[] = "\t\n\v\f\r\a\033\\";
  int c = next_byte(p, "too short escape sequence"), value;
  const char *letter = memchr(letters, c, sizeof letters - 1);
  if (letter) return bytes[letter - letters];
  switch (c) {
    case 'x':
      if ((value = re_parse_number(p, 16, 2)) < 0) re_fail(p, "invalid hex escape");
      return value;
    case '0' ... '7':
      p->at--;
      if ((value = re_parse_number(p, 8, 3)) > 0xff) re_fail(p, "invalid escape code");
      return value;
    case 'M':
      if (!re_accept(p, '-')) re_fail(p, "too short meta escape");
      return modified_byte(p) | 0x80;
    case 'C':
      if (!re_accept(p, '-')) re_fail(p, "too short escape sequence");
      return modified_byte(p) & 0x9f;
    case 'c':
      return modified_byte(p) & 0x9f;
    default:
      p->at--;
      return -1;
  }
}

// Completes a character from its first byte. The others are written as the first one is.
static int32_t finish_character(re_parser *p, int first, bool escaped) {
  if (first < 0x80) return first;
  if (p->pattern->byte_source) {
    p->pattern->needs_bytes = true;
    return first;
  }
  static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
  const char *complaint = escaped ? "invalid multibyte escape" : "invalid multibyte character";
  if (first < 0xc2 || first > 0xf4) re_fail(p, "%s", complaint);
  int more = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
  int32_t c = first & (0x3f >> more);
  for (int i = 0; i < more; i++) {
    if (escaped && !re_accept(p, '\\')) re_fail(p, "too short escaped multibyte character");
    int byte = escaped ? escaped_byte(p) : next_byte(p, complaint);
    if (byte < 0x80 || byte > 0xbf) re_fail(p, "%s", complaint);
    c = c << 6 | (byte & 0x3f);
  }
  if (c < least[more] || !is_scalar_value(c)) re_fail(p, "%s", complaint);
  p->pattern->needs_unicode = true;
  return c;
}

static re_node *character(re_parser *p, int32_t c) {
  re_node *node = re_new_node(p, RE_CHAR);
  node->low = c;
  int32_t folded[RE_LONGEST_FOLD];
  node->expands =
      p->options & RE_IGNORECASE && c > 0x7f && !p->pattern->needs_bytes && re_fold_case(c, folded) > 1;
  return node;
}

static re_node *code_point(re_parser *p, int32_t c) {
  if (!is_scalar_value(c)) re_fail(p, "invalid Unicode range");
  if (c >= 0x80) p->pattern->needs_unicode = true;
  return character(p, c);
}

static void skip_spaces(re_parser *p) {
  while (p->at < p->end && ISSPACE(*p->at)) p->at++;
}

static re_node *listed_code_point(re_parser *p) {
  skip_spaces(p);
  int32_t c = re_parse_number(p, 16, INT32_MAX);
  skip_spaces(p);
  if (c < 0 || p->at == p->end) re_fail(p, "invalid Unicode list");
  p->in_code_point_list = !re_accept(p, '}');
  return code_point(p, c);
}

static re_node *unicode_escape(re_parser *p) {
  if (re_accept(p, '{')) return listed_code_point(p);
  const char *start = p->at;
  int32_t c = re_parse_number(p, 16, 4);
  if (p->at - start != 4) re_fail(p, "invalid Unicode escape");
  return code_point(p, c);
}

static re_node *named_set(re_parser *p, const re_named_set *set, bool negated) {
  re_node *node = re_new_node(p, RE_NAMED_SET);
  node->set = set;
  node->negated = negated;
  return node;
}

static re_node *shorthand(re_parser *p, int letter) {
  int lower = TOLOWER(letter);
  if (lower == 'h' || p->options & RE_UNICODE_SETS) {
    const char *name = lower == 'h' ? "xdigit" : lower == 'd' ? "digit" : lower == 's' ? "space" : "word";
    return named_set(p, re_find_named_set(name, strlen(name)), letter != lower);
  }
  re_node *node = re_new_node(p, RE_SHORTHAND);
  node->low = letter;
  return node;
}

static re_node *property(re_parser *p, bool negated) {
  re_node *node = re_new_node(p, RE_PROPERTY);
  node->negated = negated != re_accept(p, '^');
  const char *name = p->at, *close = memchr(name, '}', p->end - name);
  int length = (close ? close : p->end) - name;
  bool bytes_only = p->pattern->options & RE_NOENCODING;
  if (!close || !re_resolve_property(node, name, length) || (bytes_only && node->kind == RE_PROPERTY)) {
    re_fail(p, "invalid character property name {%.*s}", length, name);
  }
  if (!bytes_only) p->pattern->needs_unicode = true;
  node->expands = p->options & RE_IGNORECASE && !node->negated;
  p->at = close + 1;
  return node;
}

re_node *re_parse_character(re_parser *p) {
  if (p->in_code_point_list) return listed_code_point(p);
  int c = (uint8_t)*p->at++;
  if (c == '\\') {
    int byte = escaped_byte(p);
    if (byte >= 0) return character(p, finish_character(p, byte, true));
    c = (uint8_t)*p->at++;
    if (c && strchr("dDsSwWhH", c)) return shorthand(p, c);
    if (TOLOWER(c) == 'p' && re_accept(p, '{')) return property(p, c == 'P');
    if (c == 'u') return unicode_escape(p);
    if (c == 'b') c = '\b';
  }
  return character(p, finish_character(p, c, false));
}

// After "[": a POSIX bracket, or NULL with nothing consumed.
static re_node *posix_bracket(re_parser *p) {
  const char *start = p->at;
  if (re_accept(p, ':')) {
    bool negated = re_accept(p, '^');
    const char *name = p->at;
    while (p->at < p->end && ISALPHA(*p->at)) p->at++;
    const re_named_set *set = re_find_named_set(name, p->at - name);
    if (re_accept(p, ':') && re_accept(p, ']')) {
      if (set) return named_set(p, set, negated);
      p->at = start;
      return character(p, '[');
    }
  }
  p->at = start;
  return NULL;
}

static bool looking_at(const re_parser *p, const char two[2]) {
  return !p->in_code_point_list && p->end - p->at >= 2 && !memcmp(p->at, two, 2);
}

static re_node *class_member(re_parser *p) {
  if (p->at == p->end) re_fail(p, "premature end of char-class");
  if (p->in_code_point_list || !re_accept(p, '[')) return re_parse_character(p);
  re_node *bracket = posix_bracket(p);
  return bracket ? bracket : re_parse_class(p);
}

// Consumes a "-" that joins the member before it to the one after.
static bool range_follows(re_parser *p) {
  if (p->in_code_point_list || looking_at(p, "-]") || !re_accept(p, '-')) return false;
  if (!looking_at(p, "&&")) return true;
  p->at--;
  return false;
}

static re_node *class_item(re_parser *p) {
  if (looking_at(p, "&&")) {
    p->at += 2;
    return re_new_node(p, RE_INTERSECTION);
  }
  re_node *first = class_member(p);
  if (first->kind == RE_CLASS || !range_follows(p)) return first;
  if (first->kind != RE_CHAR) re_fail(p, "unmatched range specifier in char-class");
  const re_node *last = class_member(p);
  if (last->kind != RE_CHAR) re_fail(p, "char-class value at end of range");
  if (last->low < first->low) re_fail(p, "empty range in char class");
  first->kind = RE_RANGE;
  first->high = last->low;
  return first;
}

bool re_lists_ascii(const re_node *node) {
  if (node->kind == RE_SHORTHAND) return ISLOWER(node->low);
  if (node->kind != RE_CLASS) return node->kind <= RE_RANGE && (node->low | node->high) < 0x80;
  for (const re_node *child = node->child; child; child = child->next) {
    if (child->negated || !re_lists_ascii(child)) return false;
  }
  return true;
}

re_node *re_parse_class(re_parser *p) {
  re_descend(p);
  re_node *node = re_new_node(p, RE_CLASS), **tail = &node->child;
  node->negated = re_accept(p, '^');
  // A "]" that comes first is a member, if another can close the class.
  if (re_peek(p) == ']' && !memchr(p->at + 1, ']', p->end - p->at - 1)) re_fail(p, "empty char-class");
  do {
    *tail = class_item(p);
    tail = &(*tail)->next;
  } while (p->in_code_point_list || !re_accept(p, ']'));
  node->expands = p->options & RE_IGNORECASE && !node->negated && !re_lists_ascii(node);
  p->depth--;
  return node;
}
