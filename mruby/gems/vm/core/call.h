/* Calls to C functions, inline for the interpreter. */
#ifndef MRUBY_VM_CALL_H
#define MRUBY_VM_CALL_H

#include <mruby/vm_internal.h>

extern const mrb_site mrb_vm_cfunc_site;

ALWAYS_INLINE mrb_value call_function(mrb_state *mrb, mrb_func_t func, struct RProc *proc, mrb_sym name,
                                      mrb_value self, mrb_int argc, const mrb_value *argv, mrb_bool keywords,
                                      mrb_value block) {
  mrb_callinfo info = {{mrb->frame, &mrb_vm_cfunc_site}, self, proc, block, argv, argc, name, {keywords}};
  int arena = mrb_gc_arena_save(mrb);
  mrb->frame = &info.frame;
  mrb_value result = func(mrb, self);
  /* A stock gem may raise by setting mrb->exc and returning. */
  if (UNLIKELY(mrb->exc)) mrb_exc_raise(mrb, mrb_obj_value(mrb->exc));
  mrb->frame = info.frame.up;
  mrb_gc_arena_restore(mrb, arena);
  return result;
}

ALWAYS_INLINE mrb_value call_function_target(mrb_state *mrb, const mrb_target *target, mrb_value self,
                                             mrb_int argc, const mrb_value *argv, mrb_bool keywords,
                                             mrb_value block) {
  if (target->flags & ARITY_CHECKED) {
    int arity = target->flags & ARITY_MASK;
    if (UNLIKELY(argc != arity)) mrb_argnum_error(mrb, argc, arity, arity);
  }
  return call_function(mrb, target->u.func, NULL, target->name, self, argc, argv, keywords, block);
}

#endif
