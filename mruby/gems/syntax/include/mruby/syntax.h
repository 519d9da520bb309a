/* What the patched parser shares with the code generator. */
#ifndef MRUBY_SYNTAX_H
#define MRUBY_SYNTAX_H

#include <mruby.h>
#include <mruby/compile.h>

MRB_BEGIN_DECL

#define MRB_SYNTAX_MAX_LOCALS 10000

/* Records an error, or prints it as "file:line:column: message". Only the first one counts. */
void mrb_syntax_error(struct mrb_parser_state *, mrb_sym file, int line, int column, const char *message);

/* The SyntaxError for the error recorded. */
mrb_value mrb_syntax_exception(struct mrb_parser_state *);

/* Applies a comment that comes before a file's first token. */
void mrb_syntax_magic_comment(struct mrb_parser_state *, const char *comment);

/* Whether an identifier starts with a capital letter, in any script. */
mrb_bool mrb_syntax_constant_p(const char *name, size_t length);

/* Finds a local variable of the code around an `eval`. Returns its register, or 0, and adds to *level the
 * number of scopes passed over. */
int mrb_syntax_outer_local(struct mrb_parser_state *, mrb_sym name, int *level);

/* Calls `each` for the groups of a regexp literal whose names could be those of local variables. */
void mrb_syntax_each_capture(struct mrb_parser_state *, const mrb_ast_node *regexp,
                             void (*each)(struct mrb_parser_state *, mrb_sym name, void *data), void *data);

MRB_END_DECL

#endif
