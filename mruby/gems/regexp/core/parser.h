// What the files of the pattern parser share.
#ifndef MRUBY_REGEXP_PARSER_H
#define MRUBY_REGEXP_PARSER_H

#include <setjmp.h>

#include "pattern.h"

enum { RE_END = -1 };

typedef struct re_parser {
  re_pattern *pattern;
  const char *at, *end;
  re_node *free_node;
  int options, depth;
  bool plain_groups_capture;
  bool in_code_point_list;  // between the braces of \u{...}
  char *error;
  jmp_buf failure;
} re_parser;

__attribute__((noreturn, format(printf, 2, 3))) void re_fail(re_parser *p, const char *format, ...);
re_node *re_new_node(re_parser *p, re_kind kind);
void re_descend(re_parser *p);

static inline int re_peek(const re_parser *p) { return p->at < p->end ? (uint8_t)*p->at : RE_END; }

static inline bool re_accept(re_parser *p, int c) {
  if (re_peek(p) != c) return false;
  p->at++;
  return true;
}

// Reads up to `most` digits. Returns -1 if there are none, and saturates.
int32_t re_parse_number(re_parser *p, int base, int most);

// A character, plain or escaped, or an escape that stands for a set of them.
re_node *re_parse_character(re_parser *p);

// What follows "[".
re_node *re_parse_class(re_parser *p);

#endif
