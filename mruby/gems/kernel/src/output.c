/* The writing methods of IO and StringIO, and the Kernel functions that print. */
#include "stream.h"

static mrb_int write_object(mrb_state *mrb, mrb_value self, mrb_value object) {
  mrb_value str = mrb_obj_as_string(mrb, object);
  mrb_int size = RSTRING_LEN(str);
  stream_write(mrb, self, stream_writable(mrb, self), RSTRING_PTR(str), size);
  return size;
}

static void flush_if_sync(mrb_state *mrb, mrb_value self) {
  stream *s = DATA_PTR(self);
  if (s && s->io.sync) stream_flush(mrb, s);
}

static mrb_value io_write(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc, size = 0;
  for (mrb_int i = 0; i < argc; i++) size += write_object(mrb, self, argv[i]);
  flush_if_sync(mrb, self);
  return mrb_int_value(mrb, size);
}

/* Calls io.write, or does what it would unless it has been replaced. */
static void emit(mrb_state *mrb, mrb_value io, mrb_value object, mrb_bool newline) {
  if (mrb_func_basic_p(mrb, io, MRB_SYM(write), io_write)) {
    write_object(mrb, io, object);
    if (newline) stream_write(mrb, io, DATA_PTR(io), "\n", 1);
    flush_if_sync(mrb, io);
    return;
  }
  mrb_funcall_argv(mrb, io, MRB_SYM(write), 1, &object);
  if (newline) mrb_funcall_id(mrb, io, MRB_SYM(write), 1, mrb_str_new_lit(mrb, "\n"));
}

static mrb_bool ends_line(mrb_value text) { return RSTRING_LEN(text) && RSTRING_END(text)[-1] == '\n'; }

typedef struct enclosing {
  mrb_value array;
  const struct enclosing *outer;
} enclosing;

static void put_line(mrb_state *mrb, mrb_value io, mrb_value object, const enclosing *outer) {
  int arena = mrb_gc_arena_save(mrb);
  if (!mrb_immediate_p(object) && !mrb_string_p(object) && !mrb_array_p(object) &&
      mrb_respond_to(mrb, object, MRB_SYM(to_ary))) {
    mrb_value array = mrb_funcall_argv(mrb, object, MRB_SYM(to_ary), 0, NULL);
    if (!mrb_nil_p(array)) object = mrb_ensure_array_type(mrb, array);
  }
  for (const enclosing *e = outer; e; e = e->outer) {
    if (mrb_obj_eq(mrb, e->array, object)) object = mrb_str_new_lit(mrb, "[...]");
  }
  if (mrb_array_p(object)) {
    enclosing here = {object, outer};
    for (mrb_int i = 0; i < RARRAY_LEN(object); i++) put_line(mrb, io, RARRAY_PTR(object)[i], &here);
  } else {
    mrb_value line = mrb_obj_as_string(mrb, object);
    emit(mrb, io, line, !ends_line(line));
  }
  mrb_gc_arena_restore(mrb, arena);
}

static void put_lines(mrb_state *mrb, mrb_value io, mrb_int argc, const mrb_value *argv) {
  if (argc == 0) emit(mrb, io, mrb_str_new_lit(mrb, "\n"), FALSE);
  for (mrb_int i = 0; i < argc; i++) put_line(mrb, io, argv[i], NULL);
}

static mrb_value io_puts(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc;
  put_lines(mrb, self, argc, argv);
  return mrb_nil_value();
}

void kernel_puts(mrb_state *mrb, mrb_value io, mrb_int argc, const mrb_value *argv) {
  if (mrb_func_basic_p(mrb, io, MRB_SYM(puts), io_puts) || !mrb_respond_to(mrb, io, MRB_SYM(puts))) {
    put_lines(mrb, io, argc, argv);
  } else {
    mrb_funcall_argv(mrb, io, MRB_SYM(puts), argc, argv);
  }
}

static mrb_value io_print(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc;
  if (argc == 0) emit(mrb, self, GLOBAL("$_"), FALSE);
  for (mrb_int i = 0; i < argc; i++) {
    if (i && !mrb_nil_p(GLOBAL("$,"))) emit(mrb, self, GLOBAL("$,"), FALSE);
    emit(mrb, self, argv[i], FALSE);
  }
  if (!mrb_nil_p(GLOBAL("$\\"))) emit(mrb, self, GLOBAL("$\\"), FALSE);
  return mrb_nil_value();
}

static mrb_value print_formatted(mrb_state *mrb, mrb_value io, mrb_int argc, const mrb_value *argv) {
  if (argc) emit(mrb, io, mrb_str_format(mrb, argc - 1, argv + 1, mrb_str_coerce(mrb, argv[0])), FALSE);
  return mrb_nil_value();
}

static mrb_value io_printf(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc;
  return print_formatted(mrb, self, argc, argv);
}

static mrb_value io_putc(mrb_state *mrb, mrb_value self) {
  mrb_value object = mrb_get_arg1(mrb);
  emit(mrb, self,
       mrb_string_p(object) ? mrb_str_substr(mrb, object, 0, 1)
                            : mrb_str_new(mrb, &(char){(char)mrb_as_int(mrb, object)}, 1),
       FALSE);
  return object;
}

static mrb_value io_append(mrb_state *mrb, mrb_value self) {
  emit(mrb, self, mrb_get_arg1(mrb), FALSE);
  return self;
}

static mrb_value io_syswrite(mrb_state *mrb, mrb_value self) {
  mrb_int size = write_object(mrb, self, mrb_get_arg1(mrb));
  stream_flush(mrb, DATA_PTR(self));
  return mrb_int_value(mrb, size);
}

void kernel_init_output(mrb_state *mrb, struct RClass *cls) {
  METHOD(cls, "write", io_write, MRB_ARGS_ANY());
  METHOD(cls, "syswrite", io_syswrite, MRB_ARGS_REQ(1));
  METHOD(cls, "puts", io_puts, MRB_ARGS_ANY());
  METHOD(cls, "print", io_print, MRB_ARGS_ANY());
  METHOD(cls, "printf", io_printf, MRB_ARGS_ANY());
  METHOD(cls, "putc", io_putc, MRB_ARGS_REQ(1));
  METHOD(cls, "<<", io_append, MRB_ARGS_REQ(1));
}

static mrb_value f_puts(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc;
  mrb_value io = GLOBAL("$stdout");
  /* An object that only has `write` finds this very method as its `puts`. */
  if (mrb_obj_eq(mrb, io, self)) {
    put_lines(mrb, io, argc, argv);
  } else {
    kernel_puts(mrb, io, argc, argv);
  }
  return mrb_nil_value();
}

static mrb_value f_print(mrb_state *mrb, mrb_value self) { return io_print(mrb, GLOBAL("$stdout")); }
static mrb_value f_putc(mrb_state *mrb, mrb_value self) { return io_putc(mrb, GLOBAL("$stdout")); }

static mrb_value f_printf(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc;
  if (argc && !mrb_string_p(argv[0])) return print_formatted(mrb, argv[0], argc - 1, argv + 1);
  return print_formatted(mrb, GLOBAL("$stdout"), argc, argv);
}

static mrb_value f_p(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv = mrb_vm_args(mrb)->argv;
  mrb_int argc = mrb_vm_args(mrb)->argc;
  for (mrb_int i = 0; i < argc; i++) {
    mrb_value text = mrb_inspect(mrb, argv[i]);
    emit(mrb, GLOBAL("$stdout"), text, TRUE);
  }
  return argc == 0 ? mrb_nil_value() : argc == 1 ? argv[0] : mrb_ary_new_from_values(mrb, argc, argv);
}

static mrb_value f_display(mrb_state *mrb, mrb_value self) {
  mrb_value io = GLOBAL("$stdout");
  mrb_get_args(mrb, "|o", &io);
  emit(mrb, io, self, FALSE);
  return mrb_nil_value();
}

/* "file:line: warning: " for the caller `level` frames up. */
static mrb_value warning_prefix(mrb_state *mrb, mrb_value level) {
  mrb_value frames =
      mrb_funcall_id(mrb, mrb_obj_value(mrb->kernel_module), MRB_SYM(caller), 1, mrb_fixnum_value(0));
  mrb_value frame = mrb_ary_ref(mrb, frames, mrb_as_int(mrb, level));
  if (!mrb_string_p(frame)) return mrb_str_new_lit(mrb, "warning: ");
  const char *text = RSTRING_CSTR(mrb, frame), *method = strstr(text, ":in ");
  return mrb_format(mrb, "%l: warning: ", text, method ? (size_t)(method - text) : strlen(text));
}

static mrb_value warning_module(mrb_state *mrb) {
  return mrb_obj_value(mrb_module_get_id(mrb, MRB_SYM(Warning)));
}

/* A category's setting is a variable of Warning that Ruby cannot name. */
static mrb_bool category_on(mrb_state *mrb, mrb_value category) {
  if (!mrb_symbol_p(category))
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %Y (expected Symbol)", category);
  mrb_sym name = mrb_symbol(category);
  if (name != MRB_SYM(deprecated) && name != MRB_SYM(experimental) && name != MRB_SYM(performance) &&
      name != MRB_SYM(strict_unused_block)) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "unknown category: %v", category);
  }
  mrb_value setting = mrb_iv_get(mrb, warning_module(mrb), name);
  return mrb_nil_p(setting) ? name == MRB_SYM(experimental) : mrb_test(setting);
}

static mrb_value warning_aref(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(category_on(mrb, mrb_get_arg1(mrb)));
}

static mrb_value warning_aset(mrb_state *mrb, mrb_value self) {
  mrb_value category, on;
  mrb_get_args(mrb, "oo", &category, &on);
  category_on(mrb, category);
  mrb_iv_set(mrb, warning_module(mrb), mrb_symbol(category), mrb_bool_value(mrb_test(on)));
  return on;
}

static mrb_bool silenced(mrb_state *mrb, mrb_value category) {
  return !mrb_undef_p(category) && !mrb_nil_p(category) && !category_on(mrb, category);
}

static mrb_value warning_warn(mrb_state *mrb, mrb_value self) {
  mrb_value text, category;
  mrb_kwargs keywords = {1, 0, (mrb_sym[]){MRB_SYM(category)}, &category, NULL};
  mrb_get_args(mrb, "S:", &text, &keywords);
  if (!silenced(mrb, category)) emit(mrb, GLOBAL("$stderr"), text, FALSE);
  return mrb_nil_value();
}

static mrb_value f_warn(mrb_state *mrb, mrb_value self) {
  const mrb_value *argv;
  mrb_int argc;
  mrb_sym names[] = {MRB_SYM(uplevel), MRB_SYM(category)};
  mrb_value options[2];
  mrb_kwargs keywords = {2, 0, names, options, NULL};
  mrb_get_args(mrb, "*:", &argv, &argc, &keywords);
  mrb_value lines =
      mrb_funcall_argv(mrb, mrb_ary_new_from_values(mrb, argc, argv), MRB_SYM(flatten), 0, NULL);
  if (mrb_nil_p(GLOBAL("$VERBOSE")) || silenced(mrb, options[1]) || !RARRAY_LEN(lines))
    return mrb_nil_value();
  mrb_bool placed = !mrb_undef_p(options[0]) && !mrb_nil_p(options[0]);
  mrb_value text = placed ? warning_prefix(mrb, options[0]) : mrb_str_new(mrb, NULL, 0);
  for (mrb_int i = 0; i < RARRAY_LEN(lines); i++) {
    mrb_value line = mrb_obj_as_string(mrb, RARRAY_PTR(lines)[i]);
    mrb_str_cat(mrb, text, RSTRING_PTR(line), RSTRING_LEN(line));
    if (!ends_line(line)) mrb_str_cat_lit(mrb, text, "\n");
  }
  mrb_funcall_argv(mrb, warning_module(mrb), MRB_SYM(warn), 1, &text);
  return mrb_nil_value();
}

static mrb_value standard_stream(mrb_state *mrb, const char *name, const char *label, int fd) {
  mrb_value io =
      stream_new(mrb, mrb_class_get_id(mrb, MRB_SYM(IO)), fd, fd == STDIN_FILENO ? O_RDONLY : O_WRONLY);
  ((stream *)DATA_PTR(io))->io.sync = fd == STDERR_FILENO;
  mrb_iv_set(mrb, io, MRB_SYM(path), mrb_str_new_cstr(mrb, label));
  mrb_define_global_const(mrb, name, io);
  return io;
}

void kernel_init_console(mrb_state *mrb) {
  SET_GLOBAL("$stdin", standard_stream(mrb, "STDIN", "<STDIN>", STDIN_FILENO));
  SET_GLOBAL("$stdout", standard_stream(mrb, "STDOUT", "<STDOUT>", STDOUT_FILENO));
  SET_GLOBAL("$stderr", standard_stream(mrb, "STDERR", "<STDERR>", STDERR_FILENO));
  SET_GLOBAL("$.", mrb_fixnum_value(0));
  SET_GLOBAL("$VERBOSE", mrb_false_value());
  SET_GLOBAL("$DEBUG", mrb_false_value());
  FUNCTION("puts", f_puts, MRB_ARGS_ANY());
  FUNCTION("print", f_print, MRB_ARGS_ANY());
  FUNCTION("putc", f_putc, MRB_ARGS_REQ(1));
  FUNCTION("printf", f_printf, MRB_ARGS_ANY());
  FUNCTION("p", f_p, MRB_ARGS_ANY());
  FUNCTION("warn", f_warn, MRB_ARGS_ANY());
  METHOD(mrb->kernel_module, "display", f_display, MRB_ARGS_OPT(1));

  struct RClass *warning = mrb_define_module_id(mrb, MRB_SYM(Warning));
  METHOD(warning, "warn", warning_warn, MRB_ARGS_REQ(1));
  CLASS_METHOD(warning, "[]", warning_aref, MRB_ARGS_REQ(1));
  CLASS_METHOD(warning, "[]=", warning_aset, MRB_ARGS_REQ(2));
  mrb_include_module(mrb, mrb_singleton_class_ptr(mrb, mrb_obj_value(warning)), warning);
}
