// What ignoring case adds to a set of characters. Ruby works the set out first and then adds the other cases
// of its members, where PCRE2 would fold each part.
#include <string.h>
#include <utf8proc.h>

#include "pattern.h"

enum { LAST_CASED = 0x1e943, DOTTED_I = 0x130, LONG_S = 0x17f, KELVIN = 0x212a };

static bool has(const re_case_query *query, const pcre2_code *set, int32_t c) {
  uint8_t text[4];
  size_t length = utf8proc_encode_char(c, text);
  return pcre2_match(set, text, length, 0, PCRE2_NO_UTF_CHECK, query->captures, NULL) >= 0;
}

static bool folds(int32_t c) { return utf8proc_get_property(c)->casefold_seqindex != UINT16_MAX; }

// The one character that stands for all the cases of `c`.
static int32_t simple_fold(int32_t c) {
  int32_t folded[RE_LONGEST_FOLD];
  if (c == LONG_S || c == KELVIN || c == DOTTED_I) return c;
  return re_fold_case(c, folded) == 1 ? folded[0] : utf8proc_tolower(c);
}

static void offer(const re_case_query *query, int32_t c) {
  if (!has(query, query->set, c)) query->found(query->data, c);
}

static void find_beyond_ascii(const re_case_query *query, int32_t letter, int32_t sign) {
  const int32_t cases[] = {letter, TOUPPER(letter), sign};
  for (int from = 0; from < 3; from++) {
    if (!has(query, query->set, cases[from]) || !has(query, query->beyond_ascii, cases[from])) continue;
    for (int to = 0; to < 3; to++) offer(query, cases[to]);
  }
}

void re_find_other_cases(const re_case_query *query) {
  int32_t last = query->beyond_ascii ? LAST_CASED : 'z';
  uint8_t reached[LAST_CASED / 8 + 1] = {0};
  for (int32_t c = 0; c <= last; c++) {
    int32_t fold = folds(c) ? simple_fold(c) : c;
    if (fold != c && (has(query, query->set, c) || has(query, query->set, fold)))
      reached[fold / 8] |= 1 << fold % 8;
  }
  for (int32_t c = 0; c <= last; c++) {
    int32_t fold = folds(c) ? simple_fold(c) : c;
    if (reached[fold / 8] >> fold % 8 & 1) offer(query, c);
  }
  if (!query->beyond_ascii) return;
  find_beyond_ascii(query, 's', LONG_S);
  find_beyond_ascii(query, 'k', KELVIN);
}

static bool has_every_case(const re_case_query *query, int32_t c) {
  return has(query, query->set, c) &&
         (c != 's' || has(query, query->set, LONG_S) || has(query, query->beyond_ascii, c));
}

void re_find_expanding_members(const re_case_query *query, bool looping) {
  for (int32_t c = 0x80; c <= LAST_CASED; c++) {
    int32_t folded[RE_LONGEST_FOLD];
    int length = folds(c) ? re_fold_case(c, folded) : 1, members = 0;
    if (length == 1 || !has(query, query->set, c)) continue;
    while (looping && members < length && has_every_case(query, folded[members])) members++;
    if (members < length) query->found(query->data, c);
  }
}
