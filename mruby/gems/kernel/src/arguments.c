/* Argument conversions and errors that the gem's methods share. */
#include "kernel.h"

kernel_args kernel_get_args(mrb_state *mrb, int min, int max) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  kernel_args args = {call->argv, call->argc, mrb_nil_value(), mrb_vm_keep_block(mrb, call->block)};
  if (args.count > min && mrb_hash_p(args.values[args.count - 1])) args.options = args.values[--args.count];
  if (args.count < min || (max >= 0 && args.count > max)) mrb_argnum_error(mrb, args.count, min, max);
  return args;
}

mrb_value kernel_option(mrb_state *mrb, const kernel_args *args, mrb_sym name) {
  if (mrb_nil_p(args->options)) return mrb_nil_value();
  return mrb_hash_fetch(mrb, args->options, mrb_symbol_value(name), mrb_nil_value());
}

mrb_value kernel_enumerator(mrb_state *mrb, mrb_value self) {
  const mrb_callinfo *call = mrb_vm_args(mrb);
  mrb_value args = mrb_ary_new_from_values(mrb, call->argc, call->argv);
  mrb_ary_unshift(mrb, args, mrb_symbol_value(call->mid));
  return mrb_vm_send(mrb, mrb_undef_value(), self, MRB_SYM(to_enum), RARRAY_LEN(args), RARRAY_PTR(args),
                     call->keywords, mrb_nil_value());
}

mrb_value kernel_to_path(mrb_state *mrb, mrb_value value) {
  if (!mrb_string_p(value) && mrb_respond_to(mrb, value, MRB_SYM(to_path))) {
    value = mrb_funcall_argv(mrb, value, MRB_SYM(to_path), 0, NULL);
  }
  value = mrb_str_coerce(mrb, value);
  if (memchr(RSTRING_PTR(value), 0, RSTRING_LEN(value))) {
    mrb_raise(mrb, E_ARGUMENT_ERROR, "path name contains null byte");
  }
  return mrb_str_new(mrb, RSTRING_PTR(value), RSTRING_LEN(value));
}

const char *kernel_path_cstr(mrb_state *mrb, mrb_value value) {
  mrb_value path = kernel_to_path(mrb, value);
  return RSTRING_PTR(path);
}

static mrb_value yield_pair(mrb_state *mrb, mrb_value pair) {
  return mrb_yield(mrb, RARRAY_PTR(pair)[0], RARRAY_PTR(pair)[1]);
}

mrb_value kernel_yield_ensure(mrb_state *mrb, mrb_value block, mrb_value value, mrb_func_t finish,
                              mrb_value resource) {
  return mrb_ensure(mrb, yield_pair, mrb_assoc_new(mrb, block, value), finish, resource);
}

void kernel_fail(mrb_state *mrb, const char *operation, const char *path) {
  int number = errno;
  mrb_value error = mrb_funcall_id(mrb, mrb_obj_value(mrb_class_get_id(mrb, MRB_SYM(SystemCallError))),
                                   MRB_SYM(new), 1, mrb_fixnum_value(number));
  mrb_value message = mrb_format(mrb, "%s @ %s - %s", strerror(number), operation, path);
  mrb_exc_raise(mrb, mrb_funcall_argv(mrb, error, MRB_SYM(exception), 1, &message));
}
