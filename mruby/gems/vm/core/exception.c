/* Raising, and the exception classes. What an exception knows is in variables that Ruby cannot name. */
#include <errno.h>
#include <stdio.h>

#include <mruby/vm_internal.h>

void mrb_exc_mesg_set(mrb_state *mrb, struct RException *exception, mrb_value message) {
  if (!mrb_nil_p(message)) message = mrb_vm_to_s(mrb, message);
  exception->mesg = mrb_obj_ptr(message);
  mrb_gc_barrier(mrb, exception, message);
}

mrb_value mrb_exc_mesg_get(mrb_state *mrb, struct RException *exception) {
  return object_or_nil(exception->mesg);
}

MRB_API mrb_value mrb_exc_new_str(mrb_state *mrb, struct RClass *c, mrb_value message) {
  struct RException *exception = MRB_OBJ_ALLOC(mrb, MRB_TT_EXCEPTION, c);
  mrb_exc_mesg_set(mrb, exception, mrb_ensure_string_type(mrb, message));
  return mrb_obj_value(exception);
}

MRB_API mrb_value mrb_exc_new(mrb_state *mrb, struct RClass *c, const char *message, mrb_int length) {
  return mrb_exc_new_str(mrb, c, mrb_str_new(mrb, message, length));
}

MRB_API struct RClass *mrb_exc_get_id(mrb_state *mrb, mrb_sym name) {
  mrb_value found = mrb_vm_constant_find_in(mrb, mrb_obj_value(mrb->object_class), name);
  return mrb_class_p(found) && MRB_INSTANCE_TT(mrb_class_ptr(found)) == MRB_TT_EXCEPTION
             ? mrb_class_ptr(found)
             : E_EXCEPTION;
}

/* Raising */

static void set_backtrace(mrb_state *mrb, mrb_value self, mrb_value backtrace, mrb_bool packed) {
  struct RException *exception = mrb_exc_ptr(self);
  exception->backtrace = mrb_obj_ptr(backtrace);
  exception->flags = (exception->flags & ~EXCEPTION_PACKED) | (packed ? EXCEPTION_PACKED : 0);
  mrb_gc_barrier(mrb, exception, backtrace);
}

static mrb_bool is_caused_by(mrb_state *mrb, mrb_value effect, mrb_value cause) {
  while (!mrb_nil_p(effect) && !identical(effect, cause)) effect = mrb_iv_get(mrb, effect, MRB_SYM(cause));
  return !mrb_nil_p(effect);
}

static void set_cause(mrb_state *mrb, mrb_value self, mrb_value cause) {
  if (mrb_frozen_p(mrb_exc_ptr(self))) return;
  mrb_exc_ptr(self)->flags |= EXCEPTION_RAISED;
  if (!mrb_nil_p(cause) && !is_caused_by(mrb, cause, self)) mrb_iv_set(mrb, self, MRB_SYM(cause), cause);
}

void mrb_exc_set(mrb_state *mrb, mrb_value self) {
  struct RException *exception = mrb_exc_ptr(self);
  if (mrb_exception_p(self) && mrb_obj_ptr(self) != mrb->nomem_err && !mrb_frozen_p(exception)) {
    mrb->exc = NULL;
    if (!exception->backtrace) set_backtrace(mrb, self, mrb_vm_capture_backtrace(mrb), TRUE);
    if (!(exception->flags & EXCEPTION_RAISED)) set_cause(mrb, self, mrb->errinfo);
  }
  mrb->exc = mrb_obj_ptr(self);
}

MRB_API void mrb_exc_raise(mrb_state *mrb, mrb_value exception) {
  if (!mrb_exception_p(exception) && !mrb_break_p(exception))
    mrb_raise(mrb, E_TYPE_ERROR, "exception object expected");
  mrb_exc_set(mrb, exception);
  mrb_vm_throw(mrb);
}

MRB_API void mrb_raise(mrb_state *mrb, struct RClass *c, const char *message) {
  mrb_exc_raise(mrb, mrb_exc_new_str(mrb, c, mrb_str_new_cstr(mrb, message)));
}

#define FORMAT_ERROR(error, c, format)                                            \
  va_list arguments;                                                              \
  va_start(arguments, format);                                                    \
  mrb_value error = mrb_exc_new_str(mrb, c, mrb_vformat(mrb, format, arguments)); \
  va_end(arguments)

MRB_API void mrb_raisef(mrb_state *mrb, struct RClass *c, const char *format, ...) {
  FORMAT_ERROR(error, c, format);
  mrb_exc_raise(mrb, error);
}

static mrb_noreturn void raise_named(mrb_state *mrb, mrb_value error, mrb_sym name) {
  mrb_iv_set(mrb, error, MRB_SYM(name), mrb_symbol_value(name));
  mrb_exc_raise(mrb, error);
}

MRB_API void mrb_name_error(mrb_state *mrb, mrb_sym name, const char *format, ...) {
  FORMAT_ERROR(error, E_NAME_ERROR, format);
  raise_named(mrb, error, name);
}

void mrb_vm_name_error(mrb_state *mrb, mrb_value receiver, mrb_sym name, const char *format, ...) {
  FORMAT_ERROR(error, E_NAME_ERROR, format);
  mrb_iv_set(mrb, error, MRB_SYM(receiver), receiver);
  raise_named(mrb, error, name);
}

MRB_API void mrb_no_method_error(mrb_state *mrb, mrb_sym name, mrb_value args, const char *format, ...) {
  FORMAT_ERROR(error, E_NOMETHOD_ERROR, format);
  mrb_iv_set(mrb, error, MRB_SYM(args), args);
  raise_named(mrb, error, name);
}

static mrb_value inspect_pointed(mrb_state *mrb, void *object) {
  return mrb_inspect(mrb, *(mrb_value *)object);
}

static mrb_noreturn void raise_frozen(mrb_state *mrb, mrb_value object) {
  /* An `inspect` may itself try to modify the object. */
  mrb_value shown =
      mrb_vm_recursing(mrb, MRB_SYM(FrozenError), object, NIL)
          ? mrb_str_new_lit(mrb, " ...")
          : mrb_vm_guard_recursion(mrb, MRB_SYM(FrozenError), object, NIL, inspect_pointed, &object);
  mrb_value error =
      mrb_exc_new_str(mrb, E_FROZEN_ERROR, mrb_format(mrb, "can't modify frozen %T: %v", object, shown));
  mrb_iv_set(mrb, error, MRB_SYM(receiver), object);
  mrb_exc_raise(mrb, error);
}

MRB_API void mrb_frozen_error(mrb_state *mrb, void *object) { raise_frozen(mrb, mrb_obj_value(object)); }

MRB_API void mrb_check_frozen(mrb_state *mrb, void *object) {
  if (mrb_frozen_p((struct RBasic *)object)) mrb_frozen_error(mrb, object);
}

MRB_API void mrb_check_frozen_value(mrb_state *mrb, mrb_value value) {
  if (mrb_immediate_p(value) || mrb_frozen_p(mrb_basic_ptr(value))) raise_frozen(mrb, value);
}

void mrb_raise_nomemory(mrb_state *mrb) { mrb_vm_rethrow(mrb, object_or_nil(mrb->nomem_err)); }

MRB_API void mrb_sys_fail(mrb_state *mrb, const char *message) {
  mrb_value arguments[] = {mrb_fixnum_value(errno), message ? mrb_str_new_cstr(mrb, message) : NIL};
  if (mrb_class_defined_id(mrb, MRB_SYM(SystemCallError))) {
    call_method(mrb, mrb_obj_value(mrb_class_get_id(mrb, MRB_SYM(SystemCallError))), MRB_SYM(_sys_fail),
                message ? 2 : 1, arguments);
  }
  mrb_raise(mrb, E_RUNTIME_ERROR, message);
}

MRB_API void mrb_notimplement(mrb_state *mrb) {
  mrb_raisef(mrb, E_NOTIMP_ERROR, "%n() function is unimplemented on this machine", ARGS->mid);
}

MRB_API mrb_value mrb_notimplement_m(mrb_state *mrb, mrb_value self) {
  mrb_notimplement(mrb);
  return NIL;
}

MRB_API void mrb_clear_error(mrb_state *mrb) { mrb->exc = NULL; }

MRB_API mrb_bool mrb_check_error(mrb_state *mrb) {
  mrb_bool failed = mrb->exc != NULL;
  mrb->exc = NULL;
  return failed;
}

static mrb_value ask_for_exception(mrb_state *mrb, mrb_value source, mrb_int argc, const mrb_value *argv,
                                   mrb_bool keywords) {
  mrb_value exception;
  if (mrb_class_p(source) && mrb_func_basic_p(mrb, source, MRB_SYM(exception), mrb_instance_new)) {
    exception = mrb_vm_allocate(mrb, source);
    mrb_vm_send(mrb, UNDEF, exception, MRB_SYM(initialize), argc, argv, keywords, NIL);
  } else if (mrb_vm_responds(mrb, source, MRB_SYM(exception), TRUE)) {
    exception = mrb_vm_send(mrb, UNDEF, source, MRB_SYM(exception), argc, argv, keywords, NIL);
  } else {
    mrb_raise(mrb, E_TYPE_ERROR, "exception class/object expected");
  }
  if (!mrb_exception_p(exception)) mrb_raise(mrb, E_TYPE_ERROR, "exception object expected");
  return exception;
}

mrb_value mrb_make_exception(mrb_state *mrb, mrb_value source, mrb_value message) {
  return ask_for_exception(mrb, source, !mrb_nil_p(message), &message, FALSE);
}

/* The exception that `raise` raises for these arguments. */
mrb_value mrb_vm_exception_from(mrb_state *mrb, mrb_int argc, const mrb_value *argv, mrb_bool keywords) {
  mrb_value arguments[4], cause = UNDEF, key = mrb_symbol_value(MRB_SYM(cause)), exception;
  if (argc > 3 + keywords) mrb_argnum_error(mrb, argc, 0, 3);
  for (mrb_int i = 0; i < argc; i++) arguments[i] = argv[i];
  if (keywords && mrb_hash_key_p(mrb, argv[argc - 1], key)) {
    arguments[argc - 1] = mrb_hash_dup(mrb, argv[argc - 1]);
    cause = mrb_hash_delete_key(mrb, arguments[argc - 1], key);
    if (mrb_hash_empty_p(mrb, arguments[argc - 1])) argc--, keywords = FALSE;
    if (argc == 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "only cause is given with no arguments");
    if (!mrb_nil_p(cause) && !mrb_exception_p(cause))
      mrb_raise(mrb, E_TYPE_ERROR, "exception object expected");
  }
  if (argc == 0) {
    exception = mrb_nil_p(mrb->errinfo) ? mrb_exc_new_lit(mrb, E_RUNTIME_ERROR, "") : mrb->errinfo;
  } else if (argc == 1 && mrb_string_p(arguments[0])) {
    exception = mrb_exc_new_str(mrb, E_RUNTIME_ERROR, arguments[0]);
  } else {
    exception = ask_for_exception(mrb, arguments[0], argc > 1, arguments + 1, keywords && argc == 2);
  }
  if (argc > 2) call_method(mrb, exception, MRB_SYM(set_backtrace), 1, arguments + 2);
  if (mrb_undef_p(cause)) return exception;
  if (!identical(cause, exception) && is_caused_by(mrb, cause, exception))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "circular causes");
  set_cause(mrb, exception, cause);
  return exception;
}

mrb_value mrb_f_raise(mrb_state *mrb, mrb_value self) {
  mrb_exc_raise(mrb, mrb_vm_exception_from(mrb, ARGC, ARGS->argv, ARGS->keywords));
}

/* Exception */

static mrb_value exception_initialize(mrb_state *mrb, mrb_value self) {
  mrb_exc_mesg_set(mrb, mrb_exc_ptr(self), ARG_OR(0, NIL));
  return self;
}

static mrb_value exception_exception(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 0, 1);
  return ARGC == 0 || identical(ARG(0), self) ? self : exception_initialize(mrb, mrb_obj_clone(mrb, self));
}

static mrb_value class_name_of(mrb_state *mrb, mrb_value object) {
  return mrb_mod_to_s(mrb, mrb_obj_value(mrb_obj_class(mrb, object)));
}

static mrb_value exception_to_s(mrb_state *mrb, mrb_value self) {
  return mrb_exc_ptr(self)->mesg ? mrb_obj_value(mrb_exc_ptr(self)->mesg) : class_name_of(mrb, self);
}

mrb_value mrb_exc_inspect(mrb_state *mrb, mrb_value self) {
  mrb_value text = mrb_vm_to_s(mrb, self);
  if (RSTRING_LEN(text) == 0) return class_name_of(mrb, self);
  return mrb_format(mrb,
                    memchr(RSTRING_PTR(text), '\n', (size_t)RSTRING_LEN(text)) ? "#<%v:%!v>" : "#<%v: %v>",
                    class_name_of(mrb, self), text);
}

static mrb_value exception_backtrace_locations(mrb_state *mrb, mrb_value self) {
  const struct RException *exception = mrb_exc_ptr(self);
  mrb_value packed = exception->flags & EXCEPTION_PACKED ? mrb_obj_value(exception->backtrace)
                                                         : mrb_iv_get(mrb, self, MRB_SYM(packed));
  return mrb_nil_p(packed) ? NIL : mrb_vm_backtrace_locations(mrb, packed);
}

static void replace_backtrace(mrb_state *mrb, mrb_value self, mrb_value lines) {
  struct RException *exception = mrb_exc_ptr(self);
  if (exception->flags & EXCEPTION_PACKED && !mrb_frozen_p(exception))
    mrb_iv_set(mrb, self, MRB_SYM(packed), mrb_obj_value(exception->backtrace));
  set_backtrace(mrb, self, lines, FALSE);
}

mrb_value mrb_exc_backtrace(mrb_state *mrb, mrb_value self) {
  struct RException *exception = mrb_exc_ptr(self);
  if (exception->flags & EXCEPTION_PACKED)
    replace_backtrace(mrb, self, mrb_vm_backtrace_lines(mrb, mrb_obj_value(exception->backtrace)));
  return object_or_nil(exception->backtrace);
}

static mrb_value exception_set_backtrace(mrb_state *mrb, mrb_value self) {
  mrb_check_frozen_value(mrb, self);
  mrb_value lines =
      mrb_array_p(ARG(0)) || mrb_nil_p(ARG(0)) ? ARG(0) : mrb_ary_new_from_values(mrb, 1, &ARG(0));
  for (mrb_int i = 0; !mrb_nil_p(lines) && i < RARRAY_LEN(lines); i++) {
    mrb_value line = RARRAY_PTR(lines)[i];
    if (mrb_string_p(line)) continue;
    if (!mrb_iv_defined(mrb, line, MRB_SYM(lineno))) {
      mrb_raise(mrb, E_TYPE_ERROR,
                "backtrace must be an Array of String or an Array of Thread::Backtrace::Location");
    }
    if (identical(lines, ARG(0))) lines = mrb_vm_array_append(mrb, NIL, lines);
    mrb_ary_set(mrb, lines, i, mrb_vm_to_s(mrb, line));
  }
  replace_backtrace(mrb, self, lines);
  return lines;
}

static mrb_value exception_equal(mrb_state *mrb, mrb_value self) {
  mrb_value other = ARG(0);
  if (identical(self, other)) return mrb_true_value();
  return mrb_bool_value(mrb_obj_class(mrb, self) == mrb_obj_class(mrb, other) &&
                        mrb_equal(mrb, exception_to_s(mrb, self), exception_to_s(mrb, other)) &&
                        mrb_equal(mrb, mrb_exc_backtrace(mrb, self), mrb_exc_backtrace(mrb, other)));
}

/* Subclasses */

/* Takes the message, then one argument for each of `fields`, and the first `keyword_count` of receiver: and
 * key:. */
static mrb_value initialize_with(mrb_state *mrb, mrb_value self, const mrb_sym *fields, int count,
                                 int keyword_count) {
  mrb_sym names[] = {MRB_SYM(receiver), MRB_SYM(key)};
  mrb_value values[2];
  const mrb_value *argv;
  mrb_int argc;
  mrb_get_args(mrb, "*:", &argv, &argc, &(mrb_kwargs){keyword_count, 0, names, values, NULL});
  for (int i = 0; i < keyword_count; i++) {
    if (!mrb_undef_p(values[i])) mrb_iv_set(mrb, self, names[i], values[i]);
  }
  for (int i = 0; i < count && i + 1 < argc; i++) mrb_iv_set(mrb, self, fields[i], argv[i + 1]);
  mrb_exc_mesg_set(mrb, mrb_exc_ptr(self), argc ? argv[0] : NIL);
  return self;
}

static mrb_value name_error_initialize(mrb_state *mrb, mrb_value self) {
  return initialize_with(mrb, self, (mrb_sym[]){MRB_SYM(name), MRB_SYM(args)}, 2, 1);
}

static mrb_value key_error_initialize(mrb_state *mrb, mrb_value self) {
  return initialize_with(mrb, self, NULL, 0, 2);
}
static mrb_value frozen_error_initialize(mrb_state *mrb, mrb_value self) {
  return initialize_with(mrb, self, NULL, 0, 1);
}

static mrb_value required_field(mrb_state *mrb, mrb_value self, mrb_sym name) {
  if (!mrb_iv_defined(mrb, self, name)) mrb_raisef(mrb, E_ARGUMENT_ERROR, "no %n is available", name);
  return mrb_iv_get(mrb, self, name);
}

static mrb_value error_receiver(mrb_state *mrb, mrb_value self) {
  return required_field(mrb, self, MRB_SYM(receiver));
}
static mrb_value error_key(mrb_state *mrb, mrb_value self) { return required_field(mrb, self, MRB_SYM(key)); }

static struct RClass *with_field(mrb_state *mrb, struct RClass *c, mrb_sym name) {
  mrb_vm_define_attribute(mrb, c, name, MRB_TARGET_READER, name);
  return c;
}

static struct RClass *with_receiver(mrb_state *mrb, struct RClass *c, mrb_func_t initialize) {
  PRIVATE(c, MRB_SYM(initialize), initialize, VARIADIC);
  PUBLIC(c, MRB_SYM(receiver), error_receiver, 0);
  return c;
}

#define ERROR(name, super) mrb_define_class_id(mrb, MRB_SYM(name), super)

static void define_subclasses(mrb_state *mrb) {
  struct RClass *standard = mrb->eStandardError_class = ERROR(StandardError, E_EXCEPTION);
  struct RClass *script = ERROR(ScriptError, E_EXCEPTION), *index = ERROR(IndexError, standard);
  ERROR(NotImplementedError, script);
  ERROR(SyntaxError, script);
  ERROR(SecurityError, E_EXCEPTION);
  ERROR(SystemStackError, E_EXCEPTION);
  ERROR(FiberError, standard);
  ERROR(FloatDomainError, ERROR(RangeError, standard));
  ERROR(RegexpError, standard);
  ERROR(TypeError, standard);
  ERROR(ZeroDivisionError, standard);
  with_field(mrb, with_field(mrb, ERROR(LocalJumpError, standard), MRB_SYM(reason)), MRB_SYM(exit_value));
  with_field(mrb, with_field(mrb, ERROR(UncaughtThrowError, ERROR(ArgumentError, standard)), MRB_SYM(tag)),
             MRB_SYM(value));
  struct RClass *name =
      with_receiver(mrb, with_field(mrb, ERROR(NameError, standard), MRB_SYM(name)), name_error_initialize);
  with_field(mrb, ERROR(NoMethodError, name), MRB_SYM(args));
  with_receiver(mrb, ERROR(FrozenError, ERROR(RuntimeError, standard)), frozen_error_initialize);
  PUBLIC(with_receiver(mrb, ERROR(KeyError, index), key_error_initialize), MRB_SYM(key), error_key, 0);
  struct RClass *stop = with_field(mrb, ERROR(StopIteration, index), MRB_SYM(result));
  mrb_vm_define_attribute(mrb, stop, MRB_SYM_E(result), MRB_TARGET_WRITER, MRB_SYM(result));
  mrb->nomem_err =
      mrb_obj_ptr(mrb_exc_new_lit(mrb, ERROR(NoMemoryError, E_EXCEPTION), "failed to allocate memory"));
}

void mrb_init_exception(mrb_state *mrb) {
  struct RClass *exception = mrb->eException_class = ERROR(Exception, mrb->object_class);
  MRB_SET_INSTANCE_TT(exception, MRB_TT_EXCEPTION);
  SINGLETON(exception, MRB_SYM(exception), mrb_instance_new, VARIADIC);
  PRIVATE(exception, MRB_SYM(initialize), exception_initialize, VARIADIC);
  PUBLIC(exception, MRB_OPSYM(eq), exception_equal, 1);
  PUBLIC(exception, MRB_SYM(backtrace), mrb_exc_backtrace, 0);
  PUBLIC(exception, MRB_SYM(backtrace_locations), exception_backtrace_locations, 0);
  PUBLIC(exception, MRB_SYM(exception), exception_exception, VARIADIC);
  PUBLIC(exception, MRB_SYM(inspect), mrb_exc_inspect, 0);
  PUBLIC(exception, MRB_SYM(message), mrb_vm_to_s, 0);
  PUBLIC(exception, MRB_SYM(set_backtrace), exception_set_backtrace, 1);
  PUBLIC(exception, MRB_SYM(to_s), exception_to_s, 0);
  with_field(mrb, exception, MRB_SYM(cause));
  define_subclasses(mrb);
  GLOBAL_FUNCTION(MRB_SYM(fail), mrb_f_raise, VARIADIC);
  GLOBAL_FUNCTION(MRB_SYM(raise), mrb_f_raise, VARIADIC);
  mrb_vm_init_backtrace(mrb);
}
