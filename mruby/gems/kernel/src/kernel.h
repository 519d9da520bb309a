/* Shared by the files of this gem. Include it first. */
#ifndef RULES_MRUBY_KERNEL_H
#define RULES_MRUBY_KERNEL_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/data.h>
#include <mruby/error.h>
#include <mruby/globals.h>
#include <mruby/hash.h>
#include <mruby/presym.h>
#include <mruby/string.h>
#include <mruby/variable.h>
#include <mruby/vm.h>

#define METHOD(cls, name, func, aspec) mrb_define_method(mrb, cls, name, func, aspec)
#define CLASS_METHOD(cls, name, func, aspec) mrb_define_class_method(mrb, cls, name, func, aspec)
#define FUNCTION(name, func, aspec) mrb_define_module_function(mrb, mrb->kernel_module, name, func, aspec)

/* The gem's per-state data lives in variables of Kernel that Ruby cannot name. */
#define STATE(sym) mrb_iv_get(mrb, mrb_obj_value(mrb->kernel_module), sym)
#define SET_STATE(sym, value) mrb_iv_set(mrb, mrb_obj_value(mrb->kernel_module), sym, value)

/* arguments.c */

/* A call's arguments, with a trailing Hash taken as its options. */
typedef struct {
  const mrb_value *values;
  mrb_int count;
  mrb_value options, block;
} kernel_args;

/* A negative max is no limit. */
kernel_args kernel_get_args(mrb_state *mrb, int min, int max);
static inline mrb_value kernel_arg(const kernel_args *args, mrb_int i) {
  return i < args->count ? args->values[i] : mrb_nil_value();
}
mrb_value kernel_option(mrb_state *mrb, const kernel_args *args, mrb_sym name);
/* An Enumerator that repeats the running call. */
mrb_value kernel_enumerator(mrb_state *mrb, mrb_value self);
mrb_value kernel_to_path(mrb_state *mrb, mrb_value value);
const char *kernel_path_cstr(mrb_state *mrb, mrb_value value);
static inline mrb_value kernel_binary(mrb_value str) { return mrb_str_set_encoding(str, MRB_ENC_BINARY); }
/* Yields `value` to `block`, then calls `finish` with `resource` however the block ends. */
mrb_value kernel_yield_ensure(mrb_state *mrb, mrb_value block, mrb_value value, mrb_func_t finish,
                              mrb_value resource);
/* Raises the Errno for errno. The message reads "reason @ operation - path". */
mrb_noreturn void kernel_fail(mrb_state *mrb, const char *operation, const char *path);

/* path.c */
mrb_value kernel_cwd(mrb_state *mrb);
/* `path` made absolute and clean. A nil base is the working directory. */
mrb_value kernel_absolute_path(mrb_state *mrb, mrb_value path, mrb_value base);
mrb_value kernel_expand_path(mrb_state *mrb, mrb_value path, mrb_value base);
mrb_value kernel_dirname(mrb_state *mrb, mrb_value path);
mrb_value kernel_home(mrb_state *mrb, const char *user);

/* output.c */
void kernel_puts(mrb_state *mrb, mrb_value io, mrb_int argc, const mrb_value *argv);

/* exit.c */
/* Runs `body`, then the at_exit blocks. Reports an uncaught exception, and returns the exit status. */
int kernel_run_to_end(mrb_state *mrb, mrb_protect_error_func *body, void *data);
mrb_value kernel_call_block(mrb_state *mrb, void *block);

/* process.c */
/* Waits for a child and sets $?. */
int kernel_wait(mrb_state *mrb, int pid, int flags);
struct timespec kernel_interval(mrb_state *mrb, mrb_value seconds);

void kernel_init_path(mrb_state *mrb, struct RClass *file);
void kernel_init_input(mrb_state *mrb, struct RClass *stream);
void kernel_init_output(mrb_state *mrb, struct RClass *stream);
void kernel_init_console(mrb_state *mrb);
void kernel_init_string_io(mrb_state *mrb);
void kernel_init_argf(mrb_state *mrb);
void kernel_init_dir(mrb_state *mrb);
void kernel_init_env(mrb_state *mrb);
void kernel_init_process(mrb_state *mrb);
void kernel_init_spawn(mrb_state *mrb);
/* signals.c */
extern _Thread_local volatile sig_atomic_t kernel_in_stdio; /* Not 0 while a stream may be half written. */
int kernel_flush(FILE *file);
/* For the state that is the whole process, and with NULL before it closes. A host keeps its own handlers. */
void kernel_catch_signals(mrb_state *mrb);
void kernel_raise_pending_signal(mrb_state *mrb);
/* The signal that an exception stands for, or 0. */
int kernel_signal_of(mrb_state *mrb, mrb_value error);
mrb_noreturn void kernel_die_of(int number);

void kernel_init_signals(mrb_state *mrb);
void kernel_init_exit(mrb_state *mrb);
void kernel_init_require(mrb_state *mrb);
void kernel_init_pp(mrb_state *mrb);
void kernel_init_time(mrb_state *mrb);

#endif
