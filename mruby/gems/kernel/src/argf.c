/* ARGF, and the Kernel functions that read it: the files named in ARGV, or else standard input. */
#include "stream.h"

/* The stream to read, or nil when all have ended. */
static mrb_value current(mrb_state *mrb) {
  mrb_value file = STATE(MRB_SYM(argf_file));
  if (mrb_test(file)) return file;
  mrb_value names =
      mrb_ensure_array_type(mrb, mrb_const_get(mrb, mrb_obj_value(mrb->object_class), MRB_SYM(ARGV)));
  if (!RARRAY_LEN(names)) return mrb_nil_p(file) ? GLOBAL("$stdin") : mrb_nil_value();
  mrb_value name = kernel_to_path(mrb, mrb_ary_shift(mrb, names));
  file = strcmp(RSTRING_PTR(name), "-") ? mrb_obj_new(mrb, mrb_class_get_id(mrb, MRB_SYM(File)), 1, &name)
                                        : GLOBAL("$stdin");
  SET_STATE(MRB_SYM(argf_file), file);
  SET_GLOBAL("$FILENAME", name);
  return file;
}

/* Leaves the stream that has ended. Returns whether another may follow. */
static mrb_bool advance(mrb_state *mrb) {
  mrb_value file = STATE(MRB_SYM(argf_file));
  if (!mrb_test(file)) return FALSE;
  if (!mrb_obj_eq(mrb, file, GLOBAL("$stdin"))) mrb_funcall_argv(mrb, file, MRB_SYM(close), 0, NULL);
  SET_STATE(MRB_SYM(argf_file), mrb_false_value());
  return TRUE;
}

/* The first answer other than nil that a stream gives to `method`. */
static mrb_value next_item(mrb_state *mrb, mrb_sym method) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc;
  mrb_value file, item = mrb_nil_value();
  while (!mrb_nil_p(file = current(mrb))) {
    item = mrb_funcall_argv(mrb, file, method, argc, argv);
    if (!mrb_nil_p(item) || !advance(mrb)) break;
  }
  return item;
}

static mrb_value argf_lineno(mrb_state *mrb, mrb_value self) { return STATE(MRB_SYM(argf_lineno)); }
static mrb_value argf_getc(mrb_state *mrb, mrb_value self) { return next_item(mrb, MRB_SYM(getc)); }

static mrb_value argf_gets(mrb_state *mrb, mrb_value self) {
  mrb_value line = next_item(mrb, MRB_SYM(gets));
  if (mrb_nil_p(line)) return line;
  mrb_value number = mrb_fixnum_value(mrb_fixnum(argf_lineno(mrb, self)) + 1);
  SET_STATE(MRB_SYM(argf_lineno), number);
  SET_GLOBAL("$.", number);
  return line;
}

static mrb_value argf_readline(mrb_state *mrb, mrb_value self) {
  mrb_value line = argf_gets(mrb, self);
  if (mrb_nil_p(line)) mrb_raise(mrb, E_EOF_ERROR, "end of file reached");
  return line;
}

static mrb_value argf_readlines(mrb_state *mrb, mrb_value self) {
  mrb_value lines = mrb_ary_new(mrb), line;
  for (int arena = mrb_gc_arena_save(mrb); !mrb_nil_p(line = argf_gets(mrb, self));
       mrb_gc_arena_restore(mrb, arena)) {
    mrb_ary_push(mrb, lines, line);
  }
  return lines;
}

static mrb_value argf_each_line(mrb_state *mrb, mrb_value self) {
  mrb_value block = kernel_get_args(mrb, 0, 2).block, line;
  if (mrb_nil_p(block)) return kernel_enumerator(mrb, self);
  for (int arena = mrb_gc_arena_save(mrb); !mrb_nil_p(line = argf_gets(mrb, self));
       mrb_gc_arena_restore(mrb, arena)) {
    mrb_yield(mrb, block, line);
  }
  return self;
}

static mrb_value argf_read(mrb_state *mrb, mrb_value self) {
  mrb_value file, all = mrb_nil_value();
  while (!mrb_nil_p(file = current(mrb))) {
    mrb_value part = mrb_str_coerce(mrb, mrb_funcall_argv(mrb, file, MRB_SYM(read), 0, NULL));
    all = mrb_nil_p(all) ? part : mrb_str_cat_str(mrb, all, part);
    if (!advance(mrb)) break;
  }
  return all;
}

static mrb_value argf_eof_p(mrb_state *mrb, mrb_value self) {
  mrb_value file = current(mrb);
  if (mrb_nil_p(file)) mrb_raise(mrb, E_IO_ERROR, "closed stream");
  return mrb_funcall_argv(mrb, file, MRB_SYM_Q(eof), 0, NULL);
}

static mrb_value argf_filename(mrb_state *mrb, mrb_value self) {
  current(mrb);
  return GLOBAL("$FILENAME");
}

void kernel_init_argf(mrb_state *mrb) {
  struct RClass *cls = mrb_class_new(mrb, mrb->object_class);
  mrb_value argf = mrb_obj_new(mrb, cls, 0, NULL);
  mrb_include_module(mrb, cls, mrb_module_get_id(mrb, MRB_SYM(Enumerable)));
  mrb_define_global_const(mrb, "ARGF", argf);
  mrb_value argv = mrb_ary_new(mrb);
  mrb_define_global_const(mrb, "ARGV", argv);
  SET_GLOBAL("$*", argv);
  SET_GLOBAL("$<", argf);
  SET_GLOBAL("$FILENAME", mrb_str_new_lit(mrb, "-"));
  SET_STATE(MRB_SYM(argf_lineno), mrb_fixnum_value(0));
  METHOD(cls, "gets", argf_gets, MRB_ARGS_ANY());
  METHOD(cls, "getc", argf_getc, MRB_ARGS_NONE());
  METHOD(cls, "readline", argf_readline, MRB_ARGS_ANY());
  METHOD(cls, "readlines", argf_readlines, MRB_ARGS_ANY());
  METHOD(cls, "each", argf_each_line, MRB_ARGS_ANY());
  METHOD(cls, "each_line", argf_each_line, MRB_ARGS_ANY());
  METHOD(cls, "read", argf_read, MRB_ARGS_NONE());
  METHOD(cls, "eof?", argf_eof_p, MRB_ARGS_NONE());
  METHOD(cls, "lineno", argf_lineno, MRB_ARGS_NONE());
  METHOD(cls, "filename", argf_filename, MRB_ARGS_NONE());
  FUNCTION("gets", argf_gets, MRB_ARGS_ANY());
  FUNCTION("readline", argf_readline, MRB_ARGS_ANY());
  FUNCTION("readlines", argf_readlines, MRB_ARGS_ANY());
}
