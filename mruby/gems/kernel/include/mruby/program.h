/* A Ruby program whose files are built into the binary. */
#ifndef MRUBY_PROGRAM_H
#define MRUBY_PROGRAM_H

#include <mruby.h>

MRB_BEGIN_DECL

typedef struct {
  /* A clean relative path, which may start with "../". It is the file's __FILE__. */
  const char *name;
  /* Runs the file's top level. May raise. */
  mrb_value (*run)(mrb_state *);
} mrb_program_file;

typedef struct {
  const mrb_program_file *files;
  int file_count;
  /* The first entries of $LOAD_PATH: clean relative paths. */
  const char *const *load_path;
  int load_path_count;
  /* The index in files of the one to start with. */
  int main;
} mrb_program;

/* Runs the program in a new state, then its at_exit blocks. Reports an uncaught exception and
 * returns the exit status. */
MRB_API int mrb_program_main(const mrb_program *program, int argc, char **argv);

/* Lets `require` find the program's files in a host's state, and runs its main file. An uncaught
 * exception is left in mrb->exc. The program must outlive the state. */
MRB_API void mrb_program_load(mrb_state *mrb, const mrb_program *program);

MRB_END_DECL

#endif
