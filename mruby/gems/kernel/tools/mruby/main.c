/* The mruby command: interprets a program from its source or bytecode files. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mruby.h>
#include <mruby/compile.h>
#include <mruby/script.h>
#include <mruby/string.h>

static const char usage[] =
    "Usage: mruby [options] [--] [program] [arguments]\n"
    "  -e CODE     run CODE in place of a program; several are joined as lines\n"
    "  -I DIR      add DIR to $LOAD_PATH\n"
    "  -r LIBRARY  require LIBRARY first\n"
    "  -c          check the program's syntax only\n"
    "  -v          print the version\n"
    "With no program, or with \"-\", it is read from standard input.\n";

typedef struct {
  int letter;
  const char *argument;
} flag;

typedef struct {
  flag *flags;
  int flag_count;
  const char *program; /* NULL with -e. */
  mrb_bool check_only;
} command_line;

/* Closes `file`. Raises a syntax error, or returns the file's top level. */
static struct RProc *compile(mrb_state *mrb, FILE *file, const char *name) {
  if (!file) {
    mrb_raisef(mrb, mrb_class_get(mrb, "LoadError"), "%s -- %s", strerror(errno), name);
  }
  mrb_ccontext *context = mrb_ccontext_new(mrb);
  mrb_ccontext_filename(mrb, context, name);
  context->capture_errors = context->no_exec = TRUE;
  mrb_value top = mrb_load_detect_file_cxt(mrb, file, context);
  int error = ferror(file) ? errno : 0;
  mrb_ccontext_free(mrb, context);
  if (file != stdin) fclose(file);
  if (mrb->exc) mrb_exc_raise(mrb, mrb_obj_value(mrb->exc));
  if (error) mrb_raisef(mrb, mrb_class_get(mrb, "LoadError"), "%s -- %s", strerror(error), name);
  return mrb_ptr(top);
}

static mrb_value execute(mrb_state *mrb, struct RProc *top) {
  mrb_value result = mrb_top_run(mrb, top, mrb_top_self(mrb), 0);
  if (mrb->exc) mrb_exc_raise(mrb, mrb_obj_value(mrb->exc));
  return result;
}

static mrb_value run_file(mrb_state *mrb, const char *path) {
  return execute(mrb, compile(mrb, fopen(path, "rbe"), path));
}

static mrb_value run_command(mrb_state *mrb, void *data) {
  static const mrb_script_reader reader = {run_file};
  const command_line *line = data;
  const flag *end = line->flags + line->flag_count;
  const char *name = line->program ? line->program : "-e";
  mrb_value code = mrb_str_new(mrb, NULL, 0);
  mrb_script_read_from_disk(mrb, &reader);
  mrb_script_set_main(mrb, name);
  for (const flag *f = line->flags; f < end; f++) {
    if (f->letter == 'I') mrb_script_add_load_path(mrb, f->argument);
    if (f->letter == 'e') mrb_str_cat_lit(mrb, mrb_str_cat_cstr(mrb, code, f->argument), "\n");
  }
  for (const flag *f = line->flags; f < end; f++) {
    if (f->letter == 'r')
      mrb_funcall(mrb, mrb_top_self(mrb), "require", 1, mrb_str_new_cstr(mrb, f->argument));
  }
  FILE *file = !line->program      ? fmemopen(RSTRING_PTR(code), RSTRING_LEN(code), "r")
               : strcmp(name, "-") ? fopen(name, "rbe")
                                   : stdin;
  struct RProc *top = compile(mrb, file, name);
  if (!line->check_only) return execute(mrb, top);
  puts("Syntax OK");
  return mrb_nil_value();
}

int main(int argc, char **argv) {
  static const struct option long_options[] = {
      {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'v'}, {NULL, 0, NULL, 0}};
  flag flags[argc];
  command_line line = {.flags = flags, .program = "-"};
  for (int letter; (letter = getopt_long(argc, argv, "+e:I:r:cvh", long_options, NULL)) != -1;) {
    if (letter == '?' || letter == 'h') {
      fputs(usage, letter == 'h' ? stdout : stderr);
      return letter == 'h' ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (letter == 'v') return puts(MRUBY_DESCRIPTION) == EOF;
    if (letter == 'e') line.program = NULL;
    if (letter == 'c') {
      line.check_only = TRUE;
    } else {
      flags[line.flag_count++] = (flag){letter, optarg};
    }
  }
  if (line.program && optind < argc) line.program = argv[optind++];
  return mrb_script_main(run_command, &line, argc - optind, argv + optind);
}
