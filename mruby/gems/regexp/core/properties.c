// POSIX brackets and \p{} names, in PCRE2's terms.
#include <stdio.h>
#include <string.h>

#include "pattern.h"

#define VISIBLE "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}"
#define ASCII_PUNCTUATION "!-/:-@\\[-`{-~"

static const re_named_set named_sets[] = {
    {"alnum", "0-9A-Za-z", "\\p{Alphabetic}\\p{Nd}"},
    {"alpha", "A-Za-z", "\\p{Alphabetic}"},
    {"ascii", "\\x00-\\x7f", "\\x00-\\x7f"},
    {"blank", "\\t ", "\\t\\p{Zs}"},
    {"cntrl", "\\x00-\\x1f\\x7f", "\\p{Cc}"},
    {"digit", "0-9", "\\p{Nd}"},
    {"graph", "!-~", VISIBLE},
    {"lower", "a-z", "\\p{Lowercase}"},
    {"print", " -~", VISIBLE "\\p{Z}"},
    {"punct", ASCII_PUNCTUATION, "\\p{P}" ASCII_PUNCTUATION},
    {"space", "\\t-\\r ", "\\p{White_Space}"},
    {"upper", "A-Z", "\\p{Uppercase}"},
    {"word", "\\w", "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}"},
    {"xdigit", "0-9A-Fa-f", "0-9A-Fa-f"},
};

// As a property, Punct leaves out the nine ASCII symbols.
static const re_named_set punctuation = {"punct", "!-#%-*,-/:;?@\\[-\\]_{}", "\\p{P}"};
static const re_named_set assigned = {"assigned", "\\x00-\\x7f", "\\P{Cn}"};

// PCRE2 knows general categories by their short names only.
static const char categories[] =
    " letter=L casedletter=LC uppercaseletter=Lu lowercaseletter=Ll titlecaseletter=Lt modifierletter=Lm"
    " otherletter=Lo mark=M combiningmark=M nonspacingmark=Mn spacingmark=Mc enclosingmark=Me number=N"
    " decimalnumber=Nd letternumber=Nl othernumber=No punctuation=P connectorpunctuation=Pc"
    " dashpunctuation=Pd openpunctuation=Ps closepunctuation=Pe initialpunctuation=Pi finalpunctuation=Pf"
    " otherpunctuation=Po symbol=S mathsymbol=Sm currencysymbol=Sc modifiersymbol=Sk othersymbol=So"
    " separator=Z spaceseparator=Zs lineseparator=Zl paragraphseparator=Zp other=C control=Cc format=Cf"
    " surrogate=Cs privateuse=Co unassigned=Cn ";

const re_named_set *re_find_named_set(const char *name, size_t length) {
  for (size_t i = 0; i < sizeof named_sets / sizeof *named_sets; i++) {
    if (strlen(named_sets[i].name) == length && !memcmp(named_sets[i].name, name, length))
      return &named_sets[i];
  }
  return NULL;
}

static bool pcre2_knows(const char *prefix, const char *name) {
  char text[80];
  snprintf(text, sizeof text, "\\p{%s%s}", prefix, name);
  int error;
  PCRE2_SIZE offset;
  pcre2_code *code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, PCRE2_UTF, &error, &offset, NULL);
  pcre2_code_free(code);
  return code != NULL;
}

static const re_named_set *property_set(const char *key) {
  if (!strcmp(key, "punct")) return &punctuation;
  if (!strcmp(key, "assigned")) return &assigned;
  if (!strcmp(key, "xposixpunct")) key = "punct";
  return re_find_named_set(key, strlen(key));
}

bool re_resolve_property(re_node *node, const char *name, size_t length) {
  char key[48], entry[sizeof key + 2];
  size_t used = 0;
  for (size_t i = 0; i < length; i++) {
    if (name[i] == ' ' || name[i] == '_' || name[i] == '-') continue;
    if (!ISALNUM(name[i]) || used == sizeof key - 1) return false;
    key[used++] = TOLOWER(name[i]);
  }
  key[used] = 0;

  if ((node->set = property_set(key))) {
    node->kind = RE_NAMED_SET;
    node->options &= ~RE_ASCII_SETS;
    return true;
  }
  node->kind = RE_PROPERTY;
  snprintf(entry, sizeof entry, " %s=", key);
  const char *category = strstr(categories, entry);
  if (category) {
    node->text = category + strlen(entry);
    node->text_length = strcspn(node->text, " ");
    return true;
  }
  node->text = name;
  node->text_length = length;
  // Without "sc:", PCRE2 takes a script's name to mean its extensions too.
  node->low = pcre2_knows("sc:", key);
  return node->low || pcre2_knows("", key);
}
