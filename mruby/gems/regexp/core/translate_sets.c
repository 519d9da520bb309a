// Prints characters and sets of them in PCRE2's syntax.
#include "translator.h"

static const char *members_of(const translator *t, const re_node *node) {
  return !t->utf8 || node->options & RE_ASCII_SETS ? node->set->ascii : node->set->unicode;
}

static bool keeps_case_within_ascii(const re_node *node) {
  if (node->kind == RE_SHORTHAND) return TOLOWER(node->low) == 'w';
  if (node->kind != RE_NAMED_SET) return false;
  return node->options & RE_ASCII_SETS || !strcmp(node->set->name, "word") ||
         !strcmp(node->set->name, "ascii");
}

static void print_set(translator *t, const re_node *node, bool in_class);

// Whether a class is a plain list of members.
static bool is_flat(const re_node *node) {
  for (const re_node *child = node->child; child; child = child->next) {
    if (child->kind == RE_INTERSECTION || (child->negated && child->kind != RE_PROPERTY) || !is_flat(child))
      return false;
  }
  return true;
}

// Set operations become lookaheads: PCRE2 10.46 cannot compile its own in a pattern that has a lookbehind.
static void print_set_operations(translator *t, const re_node *node) {
  put(t, node->negated ? "(?:(?!(?=" : "(?:(?=(?=");
  put(t, NO_CHARACTER);
  for (const re_node *child = node->child; child; child = child->next) {
    put(t, child->kind == RE_INTERSECTION ? ")(?=" NO_CHARACTER : "|");
    if (child->kind != RE_INTERSECTION) print_set(t, child, false);
  }
  put(t, "))" ANY_CHARACTER ")");
}

static void print_members(translator *t, const re_node *node) {
  if (node->kind == RE_NAMED_SET) put(t, members_of(t, node));
  if (node->kind == RE_RANGE) put_format(t, "\\x{%x}-\\x{%x}", node->low, node->high);
  for (const re_node *child = node->child; child; child = child->next) print_set(t, child, true);
}

static void print_set(translator *t, const re_node *node, bool in_class) {
  if (t->crossing && keeps_case_within_ascii(node)) return put(t, "\\p{Cs}");
  switch (node->kind) {
    case RE_CHAR:
      return put_character(t, node->low);
    case RE_ANY:
      return put(t, ".");
    case RE_SHORTHAND:
      return put_bytes(t, (char[]){'\\', (char)node->low}, 2);
    case RE_PROPERTY:
      put(t, node->negated ? "\\P{" : "\\p{");
      if (node->low) put(t, "sc:");
      put_bytes(t, node->text, node->text_length);
      return put(t, "}");
    default:
      if (!is_flat(node)) return print_set_operations(t, node);
      if (!in_class) put(t, node->negated ? "[^" : "[");
      print_members(t, node);
      if (!in_class) put(t, "]");
  }
}

// Ignoring case

static pcre2_code *compile_members(translator *t, const re_node *node, bool crossing) {
  re_node members = *node;
  members.negated = false;
  size_t start = t->length;
  t->crossing = crossing;
  print_set(t, &members, false);
  t->crossing = false;
  int status;
  PCRE2_SIZE offset;
  pcre2_code *code = pcre2_compile((PCRE2_SPTR)t->text + start, t->length - start, t->utf8 ? PCRE2_UTF : 0,
                                   &status, &offset, NULL);
  t->length = start;
  if (!code) fail(t, "regular expression is too large");
  return code;
}

void re_forget_cases(translator *t) {
  pcre2_code_free((pcre2_code *)t->cases.set);
  pcre2_code_free((pcre2_code *)t->cases.beyond_ascii);
  pcre2_match_data_free(t->cases.captures);
  t->cases = (re_case_query){.data = t};
}

static void print_other_case(void *t, int32_t c) { put_character(t, c); }

static void print_expansion(void *t, int32_t c) {
  int32_t folded[RE_LONGEST_FOLD];
  put(t, "|");
  for (int i = 0, length = re_fold_case(c, folded); i < length; i++) put_character(t, folded[i]);
}

// Prints a set and the other cases of its members, for a place where PCRE2 does not ignore case.
static void print_closed_set(translator *t, const re_node *node) {
  re_forget_cases(t);
  t->cases.set = compile_members(t, node, false);
  if (t->utf8) t->cases.beyond_ascii = compile_members(t, node, true);
  if (!(t->cases.captures = pcre2_match_data_create(1, NULL))) fail(t, "failed to allocate memory");
  t->cases.found = print_other_case;
  bool flat = is_flat(node);
  put(t, flat ? (node->negated ? "[^" : "[") : node->negated ? "(?:(?![\\p{Cs}" : "(?:[\\p{Cs}");
  re_find_other_cases(&t->cases);
  if (!flat) put(t, node->negated ? "])" : "]|");
  re_node members = *node;
  members.negated &= !flat;
  print_set(t, &members, flat);
  put(t, flat ? "]" : ")");
}

bool re_print_character(translator *t, const re_node *node, bool looping) {
  bool closes = node->options & RE_IGNORECASE && node->kind >= RE_NAMED_SET && !re_lists_ascii(node);
  use_option(t, closes ? &(re_node){0} : node, node->kind == RE_ANY ? RE_MULTILINE : RE_IGNORECASE);
  size_t start = t->length;
  closes ? print_closed_set(t, node) : print_set(t, node, false);
  if (!node->expands || !t->utf8 || (closes && t->behind)) return true;

  size_t end = t->length;
  put(t, "|(?i)(?!)");
  size_t bare = t->length;
  t->cases.found = print_expansion;
  closes ? re_find_expanding_members(&t->cases, looping) : print_expansion(t, node->low);
  if (t->length == bare) return t->length = end, true;
  put(t, ")(?:");  // makes room for the opener, which goes first
  memmove(t->text + start + 3, t->text + start, t->length - 3 - start);
  memcpy(t->text + start, "(?:", 3);
  return false;
}
