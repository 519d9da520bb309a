/* What the mruby command shares with built-in programs. Hosts want mruby/program.h instead. */
#ifndef MRUBY_SCRIPT_H
#define MRUBY_SCRIPT_H

#include <mruby.h>
#include <mruby/error.h>

MRB_BEGIN_DECL

/* Opens a state, sets ARGV to argv, runs `body` and then the at_exit blocks. Reports an uncaught
 * exception and returns the exit status. */
int mrb_script_main(mrb_protect_error_func *body, void *data, int argc, char **argv);

/* Sets $0 to `name`, the __FILE__ of the main file. */
void mrb_script_set_main(mrb_state *mrb, const char *name);

/* Lets `require` and `load` find files on disk, and run them with `run`. */
typedef struct {
  mrb_value (*run)(mrb_state *mrb, const char *path);
} mrb_script_reader;
void mrb_script_read_from_disk(mrb_state *mrb, const mrb_script_reader *reader);

/* Appends a directory to $LOAD_PATH. */
void mrb_script_add_load_path(mrb_state *mrb, const char *directory);

MRB_END_DECL

#endif
