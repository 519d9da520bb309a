// What the code generator asks about a Regexp literal.
#ifndef MRUBY_REGEXP_SYNTAX_H
#define MRUBY_REGEXP_SYNTAX_H

#include <mruby.h>

MRB_BEGIN_DECL

// Compiles a literal, to see that it can be. `flags` holds the letters after it, or is NULL. Calls
// `each_name`, unless NULL, once for each distinct group name. For a bad literal, writes the reason to
// `error` and returns FALSE. Never raises.
MRB_API mrb_bool mrb_regexp_check(mrb_state *mrb, const char *source, size_t length, const char *flags,
                                  char *error, size_t error_size,
                                  void (*each_name)(void *context, const char *name, size_t length),
                                  void *context);

MRB_END_DECL

#endif
