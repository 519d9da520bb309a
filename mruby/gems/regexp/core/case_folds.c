// Characters that fold to several, as ß does to ss. PCRE2 folds only one character to one.
#include <string.h>
#include <utf8proc.h>

#include "pattern.h"

// Every such character lies in one of these. Only the first two hold any that fold to plain ASCII.
static const int32_t ranges[][2] = {{0xdf, 0xdf},     {0xfb00, 0xfb06}, {0x130, 0x130},  {0x149, 0x149},
                                    {0x1f0, 0x1f0},   {0x390, 0x390},   {0x3b0, 0x3b0},  {0x587, 0x587},
                                    {0x1e96, 0x1e9a}, {0x1f50, 0x1ffc}, {0xfb13, 0xfb17}};

int re_fold_case(int32_t c, int32_t folded[RE_LONGEST_FOLD]) {
  return (int)utf8proc_decompose_char(c, folded, RE_LONGEST_FOLD, UTF8PROC_CASEFOLD, NULL);
}

int re_find_ligatures(const re_node *run, int32_t ligatures[RE_MOST_LIGATURES], int *count) {
  int32_t written[RE_LONGEST_FOLD], folded[RE_LONGEST_FOLD];
  int available = 0, longest = 0;
  for (; run && available < RE_LONGEST_FOLD; run = run->next) {
    if (run->kind != RE_CHAR || !(run->options & RE_IGNORECASE) || re_fold_case(run->low, folded) != 1) break;
    written[available++] = folded[0];
  }
  *count = 0;
  if (available < 2) return 0;
  size_t range_count = (written[0] | written[1]) < 0x80 ? 2 : sizeof ranges / sizeof *ranges;
  for (size_t i = 0; i < range_count; i++) {
    for (int32_t c = ranges[i][0]; c <= ranges[i][1]; c++) {
      int length = re_fold_case(c, folded);
      if (length < 2 || length < longest || length > available) continue;
      if (memcmp(folded, written, length * sizeof(int32_t))) continue;
      if (length > longest) *count = 0;
      longest = length;
      if (*count < RE_MOST_LIGATURES) ligatures[(*count)++] = c;
    }
  }
  return longest;
}
