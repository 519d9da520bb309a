/* The parts of the parser's work that need no grammar. */
#include "generator.h"

#include <stdio.h>

#include <utf8proc.h>

#include <mruby/error.h>
#include <mruby/proc.h>
#include <mruby/regexp_literal.h>
#include <mruby/regexp_syntax.h>

static const char *file_name(mrb_state *mrb, mrb_sym file) {
  return file ? mrb_sym_name_len(mrb, file, NULL) : "-";
}

void mrb_syntax_error(parser *p, mrb_sym file, int line, int column, const char *message) {
  if (p->nerr++) return;
  if (!p->capture_errors) fprintf(stderr, "%s:%d:%d: %s\n", file_name(p->mrb, file), line, column, message);
  char *copy = mrb_pool_alloc(p->pool, strlen(message) + 1);
  p->error_buffer[0] =
      (struct mrb_parser_message){line, column, copy ? strcpy(copy, message) : "out of memory"};
}

mrb_value mrb_syntax_exception(parser *p) {
  mrb_state *mrb = p->mrb;
  const struct mrb_parser_message *error = &p->error_buffer[0];
  mrb_value text = mrb_format(mrb, "%s:%d:%d: %s", file_name(mrb, p->filename_sym), (int)error->lineno,
                              error->column, error->message ? error->message : "syntax error");
  return mrb_exc_new_str(mrb, E_SYNTAX_ERROR, text);
}

/* The length of `word` if `text` starts with it, in either case and with '-' for '_'; else 0. */
static size_t starts_with(const char *text, const char *word) {
  size_t i = 0;
  for (; word[i]; i++) {
    if ((text[i] == '-' ? '_' : TOLOWER(text[i])) != word[i]) return 0;
  }
  return i;
}

/* What follows "name:" or "name=" in the comment, or NULL. */
static const char *setting(const char *comment, const char *name) {
  for (; *comment; comment++) {
    const char *after = comment + starts_with(comment, name);
    if (after == comment) continue;
    after += strspn(after, " \t");
    if (*after == ':' || *after == '=') return after + 1 + strspn(after + 1, " \t");
  }
  return NULL;
}

void mrb_syntax_magic_comment(parser *p, const char *comment) {
  static const char frozen_name[] = "frozen_string_literal";
  const char *frozen = setting(comment, frozen_name), *coding = setting(comment, "coding");
  /* Prose that mentions the setting is not the setting. */
  if (frozen && (starts_with(comment + strspn(comment, " \t"), frozen_name) || strstr(comment, "-*-"))) {
    p->frozen_literals = starts_with(frozen, "true") != 0;
  }
  if (coding && p->lineno <= 2)
    p->binary_literals = starts_with(coding, "binary") || starts_with(coding, "ascii_8bit");
}

mrb_bool mrb_syntax_constant_p(const char *name, size_t length) {
  utf8proc_int32_t first;
  if (utf8proc_iterate((const utf8proc_uint8_t *)name, (utf8proc_ssize_t)length, &first) <= 0) return FALSE;
  return utf8proc_category(first) == UTF8PROC_CATEGORY_LU || utf8proc_category(first) == UTF8PROC_CATEGORY_LT;
}

int mrb_syntax_outer_local(parser *p, mrb_sym name, int *level) {
  for (const struct RProc *proc = p->upper; proc && !MRB_PROC_CFUNC_P(proc); proc = proc->upper, ++*level) {
    const mrb_irep *irep = proc->body.irep;
    for (int reg = 1; irep->lv && reg < irep->nlocals; reg++) {
      if (irep->lv[reg - 1] == name) return reg;
    }
    if (MRB_PROC_SCOPE_P(proc)) break;
  }
  return 0;
}

typedef struct {
  parser *parser;
  void (*each)(parser *, mrb_sym, void *);
  void *data;
} capture_search;

static void offer_capture(void *context, const char *name, size_t length) {
  const capture_search *search = context;
  for (size_t i = 0; i < length; i++) {
    if (!ISALNUM(name[i]) && name[i] != '_' && ISASCII(name[i])) return;
  }
  if (search->each && !mrb_syntax_constant_p(name, length))
    search->each(search->parser, mrb_intern(search->parser->mrb, name, length), search->data);
}

static mrb_bool translate(const node *regexp, capture_search search, char *error, size_t size) {
  const char *source = (const char *)regexp->cdr->car;
  char letters[8];
  mrb_regexp_literal_letters(cg_regexp_flags(regexp), letters);
  return mrb_regexp_check(search.parser->mrb, source, strlen(source), letters, error, size, offer_capture,
                          &search);
}

void mrb_syntax_each_capture(parser *p, const node *regexp, void (*each)(parser *, mrb_sym, void *),
                             void *data) {
  char ignored[1]; /* The generator reports it. */
  translate(regexp, (capture_search){p, each, data}, ignored, sizeof(ignored));
}

void cg_check_regexp(scope *s, const node *regexp) {
  char error[256];
  if (!translate(regexp, (capture_search){s->parser, NULL, NULL}, error, sizeof(error))) cg_fail(s, error);
}
