/* The flags that bytecode passes to String#__regexp_literal and String#__regexp. */
#ifndef MRUBY_REGEXP_LITERAL_H
#define MRUBY_REGEXP_LITERAL_H

/* Bit i stands for letter i. The values are those of Regexp#options. */
#define MRB_REGEXP_LITERAL_LETTERS "ixm-un"

static inline void mrb_regexp_literal_letters(int flags, char letters[sizeof(MRB_REGEXP_LITERAL_LETTERS)]) {
  for (const char *letter = MRB_REGEXP_LITERAL_LETTERS; *letter; letter++, flags >>= 1) {
    if (flags & 1) *letters++ = *letter;
  }
  *letters = '\0';
}

#endif
