// What the files of the translator share.
#ifndef MRUBY_REGEXP_TRANSLATOR_H
#define MRUBY_REGEXP_TRANSLATOR_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "pattern.h"

enum { MAX_TEXT = 1 << 26 };

#define ANY_CHARACTER "[\\s\\S]"
#define NO_CHARACTER "[^\\s\\S]"

typedef struct open_group {
  int32_t number;
  const struct open_group *outer;
} open_group;

typedef struct translator {
  mrb_state *mrb;
  const re_pattern *pattern;
  re_program *program;
  bool utf8, guarded, traced;
  char *text;
  size_t length, capacity;
  int options;  // RE_IGNORECASE and RE_MULTILINE as PCRE2 has them at this point
  int depth;
  bool memoizable;         // what follows depends on nothing but the position
  bool copying;            // printing a group a second time
  bool crossing;           // printing only the members of a set whose other cases may lie beyond ASCII
  int loops, commitments;  // around this point
  bool behind;
  const open_group *open;
  re_case_query cases;
  char *error;
  jmp_buf failure;
} translator;

__attribute__((noreturn)) static inline void fail(translator *t, const char *reason) {
  snprintf(t->error, RE_ERROR_SIZE, "%s", reason);
  longjmp(t->failure, 1);
}

static inline void *resize(translator *t, void *memory, size_t size) {
  if (size > MAX_TEXT) fail(t, "regular expression is too large");
  if (!(memory = mrb_realloc_simple(t->mrb, memory, size))) fail(t, "failed to allocate memory");
  return memory;
}

static inline void put_bytes(translator *t, const char *bytes, size_t length) {
  if (t->length + length > t->capacity) {
    t->capacity = 2 * (t->length + length) + 64;
    t->text = resize(t, t->text, t->capacity);
  }
  memcpy(t->text + t->length, bytes, length);
  t->length += length;
}

static inline void put(translator *t, const char *text) { put_bytes(t, text, strlen(text)); }

__attribute__((format(printf, 2, 3))) static inline void put_format(translator *t, const char *format, ...) {
  char text[48];
  va_list arguments;
  va_start(arguments, format);
  put_bytes(t, text, vsnprintf(text, sizeof text, format, arguments));
  va_end(arguments);
}

static inline void put_character(translator *t, int32_t c) {
  if (c > 0x7e || c < ' ') return put_format(t, "\\x{%x}", c);
  char escaped[] = {'\\', (char)c};
  put_bytes(t, escaped + ISALNUM(c), 2 - ISALNUM(c));
}

static inline void use_option(translator *t, const re_node *node, int option) {
  if (!((t->options ^ node->options) & option)) return;
  t->options ^= option;
  put(t, t->options & option ? "(?" : "(?-");
  put(t, option == RE_IGNORECASE ? "i)" : "s)");
}

// Prints a character or a set, as one item. Returns whether all that it matches is one character long.
bool re_print_character(translator *t, const re_node *node, bool looping);
void re_forget_cases(translator *t);

#endif
