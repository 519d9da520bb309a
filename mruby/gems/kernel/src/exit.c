/* How a program ends: exit, abort, at_exit, and the report of an uncaught exception. */
#include "kernel.h"

#include <mruby/script.h>

/* A report shows this many frames from each end of a runaway recursion. */
enum { HEAD_FRAMES = 9, TAIL_FRAMES = 4 };

static mrb_bool status_like_p(mrb_value value) {
  return mrb_true_p(value) || mrb_false_p(value) || mrb_integer_p(value);
}

static int to_status(mrb_state *mrb, mrb_value value) {
  return mrb_true_p(value) ? EXIT_SUCCESS : mrb_false_p(value) ? EXIT_FAILURE : (int)mrb_as_int(mrb, value);
}

static mrb_value system_exit_initialize(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 0, 2);
  int skip = args.count && status_like_p(args.values[0]);
  mrb_iv_set(mrb, self, MRB_SYM(status), mrb_fixnum_value(skip ? to_status(mrb, args.values[0]) : 0));
  mrb_exc_ptr(self)->flags |= MRB_EXC_EXIT;
  if (args.count > skip) mrb_exc_ptr(self)->mesg = mrb_obj_ptr(mrb_obj_as_string(mrb, args.values[skip]));
  mrb_write_barrier(mrb, mrb_basic_ptr(self));
  return self;
}

static mrb_value system_exit_status(mrb_state *mrb, mrb_value self) {
  mrb_value status = mrb_iv_get(mrb, self, MRB_SYM(status));
  return mrb_nil_p(status) ? mrb_fixnum_value(0) : status;
}

static mrb_value system_exit_success_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_fixnum(system_exit_status(mrb, self)) == 0);
}

static mrb_noreturn void raise_exit(mrb_state *mrb, int status, mrb_value message) {
  mrb_exc_raise(mrb, mrb_obj_new(mrb, mrb_class_get_id(mrb, MRB_SYM(SystemExit)), 2,
                                 (mrb_value[]){mrb_fixnum_value(status), message}));
}

static mrb_value f_exit(mrb_state *mrb, mrb_value self) {
  mrb_value status = mrb_true_value();
  mrb_get_args(mrb, "|o", &status);
  raise_exit(mrb, to_status(mrb, status), mrb_str_new_lit(mrb, "exit"));
}

static mrb_value f_exit_now(mrb_state *mrb, mrb_value self) {
  mrb_value status = mrb_false_value();
  mrb_get_args(mrb, "|o", &status);
  kernel_flush(stdout);
  _exit(to_status(mrb, status));
}

static mrb_value f_abort(mrb_state *mrb, mrb_value self) {
  mrb_value message = mrb_str_new_lit(mrb, "exit");
  if (mrb_get_args(mrb, "|S", &message)) kernel_puts(mrb, GLOBAL("$stderr"), 1, &message);
  raise_exit(mrb, EXIT_FAILURE, message);
}

static mrb_value f_at_exit(mrb_state *mrb, mrb_value self) {
  mrb_value block;
  mrb_get_args(mrb, "&", &block);
  if (mrb_nil_p(block)) mrb_raise(mrb, E_ARGUMENT_ERROR, "called without a block");
  mrb_ary_push(mrb, STATE(MRB_SYM(at_exit)), block);
  return block;
}

static mrb_value ask(mrb_state *mrb, mrb_value error, mrb_sym question) {
  return mrb_respond_to(mrb, error, question) ? mrb_funcall_argv(mrb, error, question, 0, NULL)
                                              : mrb_nil_value();
}

/* The message, with the class named after its first line. */
static mrb_value detailed_message(mrb_state *mrb, mrb_value error) {
  mrb_value message = mrb_obj_as_string(mrb, ask(mrb, error, MRB_SYM(message)));
  const char *text = RSTRING_PTR(message), *newline = memchr(text, '\n', RSTRING_LEN(message));
  size_t size = RSTRING_LEN(message), first = newline ? (size_t)(newline - text) : size;
  if (size) return mrb_format(mrb, "%l (%T)%l", text, first, error, text + first, size - first);
  return mrb_obj_class(mrb, error) == E_RUNTIME_ERROR ? mrb_str_new_lit(mrb, "unhandled exception")
                                                      : mrb_format(mrb, "%T", error);
}

static void end_line(mrb_state *mrb, mrb_value text) {
  if (RSTRING_LEN(text) && RSTRING_PTR(text)[RSTRING_LEN(text) - 1] != '\n') mrb_str_cat_lit(mrb, text, "\n");
}

static void describe(mrb_state *mrb, mrb_value error, mrb_value text) {
  mrb_value frames = ask(mrb, error, MRB_SYM(backtrace));
  mrb_int count = mrb_array_p(frames) ? RARRAY_LEN(frames) : 0;
  mrb_str_cat_str(mrb, text,
                  mrb_format(mrb, "%v: %v", count ? RARRAY_PTR(frames)[0] : GLOBAL("$0"),
                             ask(mrb, error, MRB_SYM(detailed_message))));
  mrb_bool runaway = mrb_obj_is_kind_of(mrb, error, mrb_class_get_id(mrb, MRB_SYM(SystemStackError)));
  if (count) end_line(mrb, text);
  for (mrb_int i = 1; i < count; i++) {
    if (runaway && i == HEAD_FRAMES && count > 2 * (HEAD_FRAMES + TAIL_FRAMES)) {
      mrb_str_cat_str(mrb, text, mrb_format(mrb, "\t ... %i levels...\n", count - HEAD_FRAMES - TAIL_FRAMES));
      i = count - TAIL_FRAMES;
    }
    mrb_str_cat_str(mrb, text, mrb_format(mrb, "\tfrom %v\n", mrb_ary_ref(mrb, frames, i)));
  }
}

static mrb_value full_message(mrb_state *mrb, mrb_value error) {
  mrb_value text = mrb_str_new(mrb, NULL, 0), seen = mrb_ary_new(mrb);
  for (; mrb_exception_p(error); error = ask(mrb, error, MRB_SYM(cause))) {
    for (mrb_int i = 0; i < RARRAY_LEN(seen); i++) {
      if (mrb_obj_eq(mrb, RARRAY_PTR(seen)[i], error)) return text;
    }
    mrb_ary_push(mrb, seen, error);
    end_line(mrb, text);
    describe(mrb, error, text);
  }
  return text;
}

static mrb_value print_report(mrb_state *mrb, void *error) {
  mrb_value text = full_message(mrb, *(mrb_value *)error);
  kernel_puts(mrb, GLOBAL("$stderr"), 1, &text);
  return text;
}

static mrb_bool exit_p(mrb_state *mrb, mrb_value error) {
  return mrb_obj_is_kind_of(mrb, error, mrb_class_get_id(mrb, MRB_SYM(SystemExit)));
}

static void report(mrb_state *mrb, mrb_value error) {
  mrb_bool failed;
  if (mrb_nil_p(error) || exit_p(mrb, error)) return;
  int number = kernel_signal_of(mrb, error);
  if (number && number != SIGINT) return;
  /* `program | head` ends quietly. */
  if (ferror(stdout) && !strcmp(mrb_obj_classname(mrb, error), "Errno::EPIPE")) kernel_die_of(SIGPIPE);
  mrb_protect_error(mrb, print_report, &error, &failed);
  if (failed) fprintf(stderr, "unhandled exception (%s)\n", mrb_obj_classname(mrb, error));
}

/* The exception that ends `body`, or nil. */
static mrb_value attempt(mrb_state *mrb, mrb_protect_error_func *body, void *data) {
  mrb_bool failed;
  mrb_value result = mrb_protect_error(mrb, body, data, &failed);
  return failed && mrb_exception_p(result) ? result : mrb_nil_value();
}

mrb_value kernel_call_block(mrb_state *mrb, void *block) {
  return mrb_yield_argv(mrb, *(mrb_value *)block, 0, NULL);
}

static mrb_value flush_output(mrb_state *mrb, void *unused) {
  if (kernel_flush(NULL)) mrb_sys_fail(mrb, NULL);
  kernel_raise_pending_signal(mrb);
  return mrb_nil_value();
}

int kernel_run_to_end(mrb_state *mrb, mrb_protect_error_func *body, void *data) {
  mrb_value error = attempt(mrb, body, data), last = error, blocks = STATE(MRB_SYM(at_exit));
  while (RARRAY_LEN(blocks)) {
    mrb_value block = mrb_ary_pop(mrb, blocks);
    mrb_gc_protect(mrb, block);
    mrb->errinfo = last;
    mrb_value raised = attempt(mrb, kernel_call_block, &block);
    report(mrb, raised);
    if (!mrb_nil_p(raised)) last = raised;
  }
  report(mrb, error);
  error = attempt(mrb, flush_output, NULL);
  report(mrb, error);
  if (!mrb_nil_p(error)) last = error;
  if (kernel_signal_of(mrb, last)) kernel_die_of(kernel_signal_of(mrb, last));
  return mrb_nil_p(last)     ? EXIT_SUCCESS
         : exit_p(mrb, last) ? (int)mrb_fixnum(system_exit_status(mrb, last))
                             : EXIT_FAILURE;
}

/* Unlike an ignored signal, a handled one is not inherited by children. */
static void ignore_signal(int number) {}

int mrb_script_main(mrb_protect_error_func *body, void *data, int argc, char **argv) {
  mrb_state *mrb = mrb_open();
  if (!mrb) {
    fputs("cannot start mruby\n", stderr);
    return EXIT_FAILURE;
  }
  signal(SIGPIPE, ignore_signal);
  kernel_catch_signals(mrb);
  for (int i = 0; i < argc; i++) mrb_ary_push(mrb, GLOBAL("$*"), mrb_str_new_cstr(mrb, argv[i]));
  int status = kernel_run_to_end(mrb, body, data);
  kernel_catch_signals(NULL);
  mrb_close(mrb);
  return status;
}

void kernel_init_exit(mrb_state *mrb) {
  struct RClass *cls = mrb_define_class_id(mrb, MRB_SYM(SystemExit), E_EXCEPTION);
  struct RClass *process = mrb_module_get_id(mrb, MRB_SYM(Process));
  kernel_init_signals(mrb);
  SET_STATE(MRB_SYM(at_exit), mrb_ary_new(mrb));
  METHOD(cls, "initialize", system_exit_initialize, MRB_ARGS_OPT(2));
  METHOD(cls, "status", system_exit_status, MRB_ARGS_NONE());
  METHOD(cls, "success?", system_exit_success_p, MRB_ARGS_NONE());
  METHOD(E_EXCEPTION, "detailed_message", detailed_message, MRB_ARGS_ANY());
  METHOD(E_EXCEPTION, "full_message", full_message, MRB_ARGS_ANY());
  FUNCTION("exit", f_exit, MRB_ARGS_OPT(1));
  FUNCTION("exit!", f_exit_now, MRB_ARGS_OPT(1));
  FUNCTION("abort", f_abort, MRB_ARGS_OPT(1));
  FUNCTION("at_exit", f_at_exit, MRB_ARGS_BLOCK());
  CLASS_METHOD(process, "exit", f_exit, MRB_ARGS_OPT(1));
  CLASS_METHOD(process, "abort", f_abort, MRB_ARGS_OPT(1));
}
