/* The opcodes that the interpreter and compiled code carry out by the same function. */
#include <mruby/vm_internal.h>

MRB_API struct RClass *mrb_vm_definee(mrb_state *mrb, struct RProc *running) {
  const struct RProc *context = mrb_vm_context(running);
  return context->definee ? context->definee : mrb_class_ptr(mrb_singleton_class(mrb, context->self));
}

MRB_API struct RProc *mrb_vm_define(mrb_state *mrb, struct RClass *c, mrb_sym name, const mrb_body *body,
                                    struct RProc *running) {
  const struct RProc *context = mrb_vm_context(running);
  int arena = mrb_gc_arena_save(mrb);
  struct RProc *proc = mrb_vm_new_context(mrb, body, context->definee ? context->definee : c);
  proc->flags |= MRB_PROC_STRICT | MRB_PROC_METHOD;
  proc->cref = context->cref;
  proc->owner = c;
  proc->name = name;
  mrb_vm_add_method(mrb, c, name, (mrb_target){.u.proc = proc, .kind = MRB_TARGET_BODY}, running);
  mrb_gc_arena_restore(mrb, arena);
  return proc;
}

MRB_API mrb_value mrb_vm_exec(mrb_state *mrb, mrb_value klass, const mrb_body *body, struct RProc *running) {
  return mrb_vm_run_body(mrb, mrb_vm_new_cref(mrb, body, mrb_class_ptr(klass), mrb_vm_context(running)->cref),
                         klass, 0, NULL);
}

MRB_API mrb_value mrb_vm_run_top(mrb_state *mrb, const mrb_body *body) {
  struct RProc *proc = mrb_vm_new_context(mrb, body, mrb->object_class);
  proc->flags |= MRB_PRIVATE;
  proc->self = mrb_top_self(mrb);
  mrb_gc_arena_push(mrb, proc);
  return mrb_vm_run_body(mrb, proc, proc->self, 0, NULL);
}

MRB_API void mrb_vm_alias(mrb_state *mrb, struct RProc *running, mrb_sym new_name, mrb_sym old_name) {
  struct RClass *c = mrb_vm_definee(mrb, running);
  mrb_alias_method(mrb, c, new_name, old_name);
  mrb_method_added(mrb, c, new_name);
}

MRB_API void mrb_vm_undef(mrb_state *mrb, struct RProc *running, mrb_sym name) {
  mrb_vm_undefine(mrb, mrb_vm_definee(mrb, running), name);
}

MRB_API mrb_bool mrb_vm_rescues(mrb_state *mrb, mrb_value thrown, mrb_value klass) {
  if (mrb_break_p(thrown)) return FALSE;
  if (!is_module(klass)) mrb_raise(mrb, E_TYPE_ERROR, "class or module required for rescue clause");
  const mrb_target *test = cached_method(mrb, class_of(mrb, klass), MRB_OPSYM(eqq));
  if (test->builtin && test->owner == mrb->module_class) {
    return mrb_obj_is_kind_of(mrb, thrown, mrb_class_ptr(klass));
  }
  return mrb_test(call_method(mrb, klass, MRB_OPSYM(eqq), 1, &thrown));
}

MRB_API mrb_value mrb_vm_destructure(mrb_state *mrb, mrb_value value) {
  if (mrb_array_p(value)) return value;
  mrb_value array = mrb_check_array_type(mrb, value);
  return mrb_nil_p(array) ? UNDEF : array;
}

MRB_API mrb_value mrb_vm_array_append(mrb_state *mrb, mrb_value array, mrb_value splatted) {
  const mrb_value *values = &splatted;
  mrb_int count = !mrb_nil_p(splatted);
  mrb_value elements = !count || mrb_array_p(splatted)
                           ? splatted
                           : mrb_type_convert_check(mrb, splatted, MRB_TT_ARRAY, MRB_SYM(to_a));
  if (!mrb_nil_p(elements)) {
    mrb_gc_protect(mrb, elements);
    values = RARRAY_PTR(elements);
    count = RARRAY_LEN(elements);
  }
  if (mrb_nil_p(array)) return mrb_ary_new_from_values(mrb, count, values);
  mrb_ary_cat(mrb, array, values, count);
  return array;
}

MRB_API void mrb_vm_hash_append(mrb_state *mrb, mrb_value hash, mrb_value splatted) {
  if (!mrb_nil_p(splatted)) mrb_hash_merge(mrb, hash, mrb_ensure_hash_type(mrb, splatted));
}

MRB_API mrb_value mrb_vm_to_s(mrb_state *mrb, mrb_value value) {
  if (mrb_string_p(value)) return value;
  mrb_value text = call_method(mrb, value, MRB_SYM(to_s), 0, NULL);
  return mrb_string_p(text) ? text : mrb_any_to_s(mrb, value);
}
