/* Calling methods and blocks. */
#include "interpreter.h"

const mrb_site mrb_vm_cfunc_site = {.kind = MRB_SITE_CFUNC};

MRB_API void mrb_vm_stack_overflow(mrb_state *mrb) {
  if (mrb->stack_limit == INTERRUPTING_LIMIT) mrb->vm->interrupt(mrb);
  mrb_raise(mrb, mrb_exc_get_id(mrb, MRB_SYM(SystemStackError)), "stack level too deep");
}

ALWAYS_INLINE mrb_value call_body(mrb_state *mrb, struct RProc *proc, mrb_value self, mrb_int argc,
                                  const mrb_value *argv, mrb_bool keywords, mrb_value block) {
  mrb_call call = {mrb->frame, self, proc, block, argv, argc, keywords};
  mrb_value result = proc->body.code->entry(mrb, &call);
  mrb->frame = call.up;
  return result;
}

struct pending_call {
  mrb_state *mrb;
  const mrb_target *target; /* NULL to call `self`, a Proc */
  mrb_call call;
};

static mrb_value resume_call(void *data) {
  const struct pending_call *pending = data;
  const mrb_call *call = &pending->call;
  return pending->target
             ? mrb_vm_invoke(pending->mrb, pending->target, call->self, call->argc, call->argv,
                             call->keywords, call->block)
             : mrb_vm_call(pending->mrb, call->self, call->argc, call->argv, call->keywords, call->block);
}

static NOINLINE mrb_value call_out_of_stack(mrb_state *mrb, const mrb_target *target, mrb_value self,
                                            mrb_int argc, const mrb_value *argv, mrb_bool keywords,
                                            mrb_value block) {
  if (!in_host(mrb)) mrb_vm_stack_overflow(mrb);
  struct pending_call pending = {mrb, target, {NULL, self, NULL, block, argv, argc, keywords}};
  return mrb_vm_enter(mrb, resume_call, &pending);
}

static NOINLINE mrb_value call_function_proc(mrb_state *mrb, struct RProc *proc, mrb_sym name, mrb_value self,
                                             mrb_int argc, const mrb_value *argv, mrb_bool keywords,
                                             mrb_value block) {
  if (proc->flags & MRB_PROC_IREP) return mrb->vm->run_irep(mrb, proc, self, 0);
  return mrb_vm_enter_function(mrb, proc->body.func, proc, name, self, argc, argv, keywords, block);
}

static mrb_value call_missing(mrb_state *mrb, enum missing_reason reason, mrb_value self, mrb_sym name,
                              mrb_int argc, const mrb_value *argv, mrb_bool keywords, mrb_value block);

static NOINLINE mrb_value invoke_other(mrb_state *mrb, const mrb_target *target, mrb_value self, mrb_int argc,
                                       const mrb_value *argv, mrb_bool keywords, mrb_value block) {
  switch (target->kind) {
    case MRB_TARGET_READER:
      if (argc != 0) mrb_argnum_error(mrb, argc, 0, 0);
      return mrb_iv_get(mrb, self, target->u.ivar);
    case MRB_TARGET_WRITER:
      if (argc != 1) mrb_argnum_error(mrb, argc, 1, 1);
      mrb_iv_set(mrb, self, target->u.ivar, argv[0]);
      return argv[0];
    case MRB_TARGET_OTHER: {
      struct RProc *proc = target->u.proc, copy;
      if (!has_body(proc)) {
        return call_function_proc(mrb, proc, target->name, self, argc, argv, keywords, block);
      }
      mrb_vm_rebind(&copy, proc, self);
      return call_body(mrb, &copy, self, argc, argv, keywords, block);
    }
    default:
      return call_missing(mrb, MISSING_METHOD, self, target->name, argc, argv, keywords, block);
  }
}

/* `target` may be in the method cache, so it is not read once Ruby has run. */
ALWAYS_INLINE mrb_value invoke(mrb_state *mrb, const mrb_target *target, mrb_value self, mrb_int argc,
                               const mrb_value *argv, mrb_bool keywords, mrb_value block) {
  if (OUT_OF_STACK(mrb)) return call_out_of_stack(mrb, target, self, argc, argv, keywords, block);
  if (target->kind == MRB_TARGET_CFUNC)
    return mrb_vm_invoke_function(mrb, target, self, argc, argv, keywords, block);
  if (target->kind == MRB_TARGET_BODY)
    return call_body(mrb, target->u.proc, self, argc, argv, keywords, block);
  return invoke_other(mrb, target, self, argc, argv, keywords, block);
}

MRB_API mrb_value mrb_vm_invoke(mrb_state *mrb, const mrb_target *target, mrb_value self, mrb_int argc,
                                const mrb_value *argv, mrb_bool keywords, mrb_value block) {
  return invoke(mrb, target, self, argc, argv, keywords, block);
}

MRB_API mrb_value mrb_vm_call(mrb_state *mrb, mrb_value callee, mrb_int argc, const mrb_value *argv,
                              mrb_bool keywords, mrb_value block) {
  if (OUT_OF_STACK(mrb)) return call_out_of_stack(mrb, NULL, callee, argc, argv, keywords, block);
  if (UNLIKELY(!mrb_proc_p(callee))) {
    if (mrb_nil_p(callee)) mrb_vm_local_jump_error(mrb, "no block given (yield)", MRB_SYM(noreason), NIL);
    mrb_raise(mrb, E_TYPE_ERROR, "not a block");
  }
  struct RProc *proc = mrb_proc_ptr(callee);
  if (!has_body(proc)) return call_function_proc(mrb, proc, 0, proc->self, argc, argv, keywords, block);
  return call_body(mrb, proc, proc->self, argc, argv, keywords, block);
}

ALWAYS_INLINE mrb_value ask(mrb_state *mrb, const mrb_target *target, mrb_value self, mrb_int argc,
                            mrb_value argument) {
  if (target->kind == MRB_TARGET_BODY) {
    const mrb_body *body = target->u.proc->body.code;
    if (body->direct_argc == argc && mrb_vm_direct_p(mrb, body)) {
      return argc ? mrb_vm_call_direct(mrb, body, 3, self.w, argument.w, MRB_Qnil)
                  : mrb_vm_call_direct(mrb, body, 2, self.w, MRB_Qnil, 0);
    }
  }
  int arena = mrb_gc_arena_save(mrb);
  mrb_value result = invoke(mrb, target, self, argc, &argument, FALSE, NIL);
  mrb_gc_arena_restore(mrb, arena);
  return result;
}

MRB_API mrb_value mrb_vm_ask(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argc, mrb_value argument) {
  return ask(mrb, cached_method(mrb, class_of(mrb, self), name), self, argc, argument);
}

MRB_API mrb_value mrb_vm_yield_slowly(mrb_state *mrb, mrb_value block, mrb_int argc, const mrb_value *argv) {
  struct RProc *proc = mrb_proc_p(block) ? mrb_proc_ptr(block) : NULL;
  if (proc && proc->body.func == mrb_vm_symbol_proc_call && argc == 1) {
    const mrb_target *target = cached_method(mrb, class_of(mrb, argv[0]), mrb_symbol(proc->self));
    if (target->visibility == MRB_PUBLIC) return ask(mrb, target, argv[0], 0, NIL);
  }
  int arena = mrb_gc_arena_save(mrb);
  mrb_value result = proc && has_body(proc) && !OUT_OF_STACK(mrb)
                         ? call_body(mrb, proc, proc->self, argc, argv, FALSE, NIL)
                         : mrb_vm_call(mrb, block, argc, argv, FALSE, NIL);
  mrb_gc_arena_restore(mrb, arena);
  return result;
}

mrb_value mrb_vm_run_body(mrb_state *mrb, struct RProc *proc, mrb_value self, mrb_int argc,
                          const mrb_value *argv) {
  mrb_target target = {.u.proc = proc, .kind = MRB_TARGET_BODY};
  return mrb_vm_invoke(mrb, &target, self, argc, argv, FALSE, NIL);
}

mrb_value mrb_vm_call_under(mrb_state *mrb, mrb_value block, mrb_value self, struct RClass *definee,
                            mrb_int argc, const mrb_value *argv, mrb_bool keywords) {
  if (!mrb_proc_p(block) || !has_body(mrb_proc_ptr(block)))
    return mrb_vm_call(mrb, block, argc, argv, keywords, NIL);
  struct RProc copy;
  mrb_vm_rebind(&copy, mrb_proc_ptr(block), self);
  copy.definee = definee;
  if (!keywords) return mrb_vm_yield(mrb, mrb_obj_value(&copy), argc, argv);
  return mrb_vm_call(mrb, mrb_obj_value(&copy), argc, argv, keywords, NIL);
}

/* Missing methods */

mrb_value mrb_vm_describe(mrb_state *mrb, mrb_value self) {
  if (!mrb_test(self) || mrb_true_p(self)) return mrb_format(mrb, "%Y", self);
  if (identical(self, mrb_top_self(mrb))) return mrb_str_new_lit(mrb, "main");
  if (is_module(self))
    return mrb_format(mrb, "%s %v", module_kind(mrb_class_ptr(self)), mrb_mod_to_s(mrb, self));
  if (mrb_vm_own_singleton(self)) return mrb_any_to_s(mrb, self);
  return mrb_format(mrb, "an instance of %s", mrb_obj_classname(mrb, self));
}

static mrb_noreturn void raise_missing(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argc,
                                       const mrb_value *argv) {
  static const char *const formats[] = {
      [MISSING_METHOD] = "undefined method '%n' for %v",
      [MISSING_NAME] = "undefined local variable or method '%n' for %v",
      [MISSING_PRIVATE] = "private method '%n' called for %v",
      [MISSING_PROTECTED] = "protected method '%n' called for %v",
      [MISSING_SUPER] = "super: no superclass method '%n' for %v",
  };
  enum missing_reason reason = mrb->vm->missing_reason;
  mrb->vm->missing_reason = MISSING_METHOD;
  mrb_value message = mrb_format(mrb, formats[reason], name, mrb_vm_describe(mrb, self));
  mrb_value error = mrb_exc_new_str(mrb, reason == MISSING_NAME ? E_NAME_ERROR : E_NOMETHOD_ERROR, message);
  mrb_iv_set(mrb, error, MRB_SYM(name), mrb_symbol_value(name));
  mrb_iv_set(mrb, error, MRB_SYM(receiver), self);
  if (reason != MISSING_NAME) mrb_iv_set(mrb, error, MRB_SYM(args), mrb_ary_new_from_values(mrb, argc, argv));
  mrb_exc_raise(mrb, error);
}

static mrb_value object_method_missing(mrb_state *mrb, mrb_value self) {
  if (ARGC == 0 || !mrb_symbol_p(ARG(0))) mrb_raise(mrb, E_ARGUMENT_ERROR, "no method name given");
  raise_missing(mrb, self, mrb_symbol(ARG(0)), ARGC - 1, ARGS->argv + 1);
}

static NOINLINE mrb_value call_missing(mrb_state *mrb, enum missing_reason reason, mrb_value self,
                                       mrb_sym name, mrb_int argc, const mrb_value *argv, mrb_bool keywords,
                                       mrb_value block) {
  mrb_value few[8], *arguments = few;
  int arena = mrb_gc_arena_save(mrb);
  if (argc >= 8) {
    mrb_value holder = mrb_ary_new_from_values(mrb, argc, argv);
    arguments = RARRAY_PTR(mrb_ary_unshift(mrb, holder, NIL));
  }
  arguments[0] = mrb_symbol_value(name);
  for (mrb_int i = 0; i < argc; i++) arguments[i + 1] = argv[i];
  mrb_target handler = *cached_method(mrb, class_of(mrb, self), MRB_SYM(method_missing));
  if (handler.kind == MRB_TARGET_MISSING)
    handler = (mrb_target){.u.func = object_method_missing, .kind = MRB_TARGET_CFUNC};
  mrb->vm->missing_reason = reason;
  mrb_value result = mrb_vm_invoke(mrb, &handler, self, argc + 1, arguments, keywords, block);
  mrb_gc_arena_restore(mrb, arena);
  return result;
}

MRB_API void mrb_vm_note_missing(mrb_state *mrb, mrb_bool could_be_variable) {
  mrb->vm->missing_reason = could_be_variable ? MISSING_NAME : MISSING_METHOD;
}

static mrb_bool is_implicit_call(const mrb_frame *frame) {
  if (frame->site->kind != MRB_SITE_INTERPRETED) return frame->site->implicit;
  const struct instruction *pc = ((const interpreted_frame *)frame)->pc;
  return pc && pc->operation == DO_SEND && pc->b & CALL_IMPLICIT;
}

static NOINLINE mrb_value send_restricted(mrb_state *mrb, const mrb_target *target, mrb_value caller,
                                          mrb_value self, mrb_int argc, const mrb_value *argv,
                                          mrb_bool keywords, mrb_value block) {
  enum missing_reason reason = MISSING_PRIVATE;
  if (target->kind == MRB_TARGET_MISSING) {
    reason = argc == 0 && is_implicit_call(mrb->frame) ? MISSING_NAME : MISSING_METHOD;
  } else if (is_implicit_call(mrb->frame)) {
    return mrb_vm_invoke(mrb, target, self, argc, argv, keywords, block);
  } else if (target->visibility == MRB_PROTECTED) {
    struct RClass *owner = target->owner->tt == MRB_TT_SCLASS ? mrb_class_real(target->owner) : target->owner;
    if (mrb_obj_is_kind_of(mrb, caller, owner))
      return mrb_vm_invoke(mrb, target, self, argc, argv, keywords, block);
    reason = MISSING_PROTECTED;
  }
  return call_missing(mrb, reason, self, target->name, argc, argv, keywords, block);
}

MRB_API mrb_value mrb_vm_send(mrb_state *mrb, mrb_value caller, mrb_value self, mrb_sym name, mrb_int argc,
                              const mrb_value *argv, mrb_bool keywords, mrb_value block) {
  const mrb_target *target = cached_method(mrb, class_of(mrb, self), name);
  if (UNLIKELY(target->kind == MRB_TARGET_MISSING ||
               (target->visibility != MRB_PUBLIC && !mrb_undef_p(caller)))) {
    return send_restricted(mrb, target, caller, self, argc, argv, keywords, block);
  }
  return invoke(mrb, target, self, argc, argv, keywords, block);
}

/* super */

static struct RClass *module_of_owner(struct RClass *owner) {
  return owner->tt == MRB_TT_ICLASS ? owner->c : owner;
}

/* Callers cache targets, so the link keeps its copies alive, in a list through `upper`. */
static struct RProc *method_as_link(mrb_state *mrb, struct RProc *method, struct RClass *link) {
  for (struct RProc *copy = mrb_proc_ptr(link->attached); copy; copy = copy->upper) {
    if (copy->body.code == method->body.code && copy->env == method->env && copy->name == method->name)
      return copy;
  }
  struct RProc *copy = mrb_vm_copy_proc(mrb, method);
  copy->flags = method->flags & ~MRB_PROC_REBOUND;
  copy->owner = link;
  copy->upper = mrb_proc_ptr(link->attached);
  link->attached = mrb_obj_value(copy);
  mrb_gc_barrier_all(mrb, link);
  return copy;
}

MRB_API void mrb_vm_lookup_super(mrb_state *mrb, struct RProc *running, mrb_value self, mrb_target *out) {
  const struct RProc *context = mrb_vm_context(running);
  struct RClass *c = class_of(mrb, self), *link = context->owner;
  if (link && link->tt != MRB_TT_ICLASS) link = mrb_vm_find_ancestor(c, link);
  /* A module's method may be bound to an object that does not include the module. */
  struct RClass *rest = link ? link->super : context->owner && context->owner->tt == MRB_TT_MODULE ? c : NULL;
  if (!rest) {
    *out = (mrb_target){.name = context->name, .kind = MRB_TARGET_MISSING};
    return;
  }
  *out = *cached_method(mrb, rest, context->name);
  if (has_proc(out) && has_body(out->u.proc) && out->owner->tt == MRB_TT_MODULE) {
    /* Where a module is in the chain twice, its method must know which one it is running as. */
    struct RClass *place = mrb_vm_find_ancestor(rest, out->owner);
    if (place != mrb_vm_find_ancestor(c, out->owner)) out->u.proc = method_as_link(mrb, out->u.proc, place);
  }
}

MRB_API mrb_value mrb_vm_super(mrb_state *mrb, struct RProc *running, mrb_value self, mrb_int argc,
                               const mrb_value *argv, mrb_bool keywords, mrb_value block) {
  mrb_target target;
  mrb_vm_lookup_super(mrb, running, self, &target);
  if (LIKELY(target.kind != MRB_TARGET_MISSING))
    return mrb_vm_invoke(mrb, &target, self, argc, argv, keywords, block);
  struct RClass *owner = mrb_vm_context(running)->owner;
  if (!owner) mrb_raise(mrb, E_NOMETHOD_ERROR, "super called outside of method");
  if (module_of_owner(owner)->tt != MRB_TT_MODULE && !mrb_obj_is_kind_of(mrb, self, owner)) {
    mrb_raisef(mrb, E_TYPE_ERROR, "self has wrong type to call super in this context: %T (expected %C)", self,
               owner);
  }
  return call_missing(mrb, MISSING_SUPER, self, target.name, argc, argv, keywords, block);
}

static mrb_value defined_super(mrb_state *mrb, mrb_value self) {
  const mrb_scoped_frame *scope = mrb_vm_caller_scope(mrb);
  mrb_target target = {.kind = MRB_TARGET_MISSING};
  if (scope) mrb_vm_lookup_super(mrb, scope->proc, self, &target);
  return mrb_bool_value(target.kind != MRB_TARGET_MISSING);
}

/* Asking before calling */

static mrb_bool responds_through_missing(mrb_state *mrb, mrb_value self, mrb_sym name,
                                         mrb_bool include_private) {
  const mrb_target *hook = cached_method(mrb, class_of(mrb, self), MRB_SYM_Q(respond_to_missing));
  if (hook->kind == MRB_TARGET_MISSING ||
      (hook->kind == MRB_TARGET_CFUNC && hook->u.func == mrb_vm_return_false)) {
    return FALSE;
  }
  mrb_value arguments[] = {mrb_symbol_value(name), mrb_bool_value(include_private)};
  return mrb_test(mrb_vm_invoke(mrb, hook, self, 2, arguments, FALSE, NIL));
}

MRB_API mrb_bool mrb_vm_responds(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_bool include_private) {
  const mrb_target *target = cached_method(mrb, class_of(mrb, self), name);
  return (target->kind != MRB_TARGET_MISSING && (include_private || target->visibility == MRB_PUBLIC)) ||
         responds_through_missing(mrb, self, name, include_private);
}

static mrb_value object_respond_to(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 1, 2);
  return mrb_bool_value(mrb_vm_responds(mrb, self, mrb_vm_to_symbol(mrb, ARG(0)), mrb_test(ARG_OR(1, NIL))));
}

static mrb_bool is_overridden(mrb_state *mrb, mrb_value self, mrb_sym name) {
  const mrb_target *target = cached_method(mrb, class_of(mrb, self), name);
  return target->kind != MRB_TARGET_MISSING && !target->builtin;
}

static mrb_bool denies(mrb_state *mrb, mrb_value self, mrb_sym name) {
  if (!is_overridden(mrb, self, MRB_SYM_Q(respond_to))) return FALSE;
  mrb_target hook = *cached_method(mrb, class_of(mrb, self), MRB_SYM_Q(respond_to));
  mrb_value arguments[] = {mrb_symbol_value(name), mrb_true_value()};
  return !mrb_test(
      mrb_vm_invoke(mrb, &hook, self, mrb_vm_target_arity(&hook) == 1 ? 1 : 2, arguments, FALSE, NIL));
}

MRB_API mrb_value mrb_vm_try_send(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argc,
                                  const mrb_value *argv) {
  mrb_target target = *cached_method(mrb, class_of(mrb, self), name);
  if (target.kind == MRB_TARGET_MISSING && !is_overridden(mrb, self, MRB_SYM(method_missing))) return UNDEF;
  if (denies(mrb, self, name)) return UNDEF;
  if (target.kind != MRB_TARGET_MISSING) return mrb_vm_invoke(mrb, &target, self, argc, argv, FALSE, NIL);
  if (is_overridden(mrb, self, MRB_SYM_Q(respond_to_missing))) {
    return responds_through_missing(mrb, self, name, TRUE) ? call_method(mrb, self, name, argc, argv) : UNDEF;
  }
  struct pending_call pending = {mrb, &target, {NULL, self, NULL, NIL, argv, argc, FALSE}};
  mrb_value thrown, result = mrb_vm_try(mrb, resume_call, &pending, &thrown);
  if (mrb_undef_p(result) && !mrb_vm_rescues(mrb, thrown, mrb_obj_value(E_NOMETHOD_ERROR)))
    mrb_vm_rethrow(mrb, thrown);
  return result;
}

/* send and its kin */

static mrb_value send_as(mrb_state *mrb, mrb_value caller, mrb_value self) {
  const mrb_callinfo *args = ARGS;
  if (args->argc == 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "no method name given");
  return mrb_vm_send(mrb, caller, self, mrb_vm_to_symbol(mrb, args->argv[0]), args->argc - 1, args->argv + 1,
                     args->keywords, args->block);
}

mrb_value mrb_f_send(mrb_state *mrb, mrb_value self) { return send_as(mrb, UNDEF, self); }

/* Calls as a stranger would: not even a protected method of Object is allowed. */
static mrb_value send_publicly(mrb_state *mrb, mrb_value self, mrb_sym name) {
  const mrb_callinfo *args = ARGS;
  if (cached_method(mrb, class_of(mrb, self), name)->visibility == MRB_PROTECTED) {
    return call_missing(mrb, MISSING_PROTECTED, self, name, args->argc - 1, args->argv + 1, args->keywords,
                        args->block);
  }
  return mrb_vm_send(mrb, NIL, self, name, args->argc - 1, args->argv + 1, args->keywords, args->block);
}

static mrb_value object_public_send(mrb_state *mrb, mrb_value self) {
  if (ARGC == 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "no method name given");
  return send_publicly(mrb, self, mrb_vm_to_symbol(mrb, ARG(0)));
}

mrb_value mrb_vm_symbol_proc_call(mrb_state *mrb, mrb_value self) {
  if (ARGC == 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "no receiver given");
  ((mrb_callinfo *)mrb->frame)->keywords &= ARGC > 1;
  return send_publicly(mrb, ARG(0), mrb_symbol(ARGS->proc->self));
}

mrb_value mrb_vm_symbol_proc(mrb_state *mrb, mrb_value symbol) {
  const mrb_value *known = mrb_iv_table_find(mrb->vm->symbol_procs, mrb_symbol(symbol));
  if (known) return *known;
  struct RProc *proc = mrb_proc_new_cfunc(mrb, mrb_vm_symbol_proc_call);
  proc->flags |= MRB_PROC_STRICT;
  proc->self = symbol;
  mrb_iv_table_put(mrb, mrb->vm->symbol_procs, mrb_symbol(symbol), mrb_obj_value(proc));
  return mrb_obj_value(proc);
}

MRB_API mrb_value mrb_vm_to_block(mrb_state *mrb, mrb_value value) {
  if (mrb_nil_p(value) || mrb_proc_p(value)) return value;
  if (mrb_symbol_p(value) && mrb_vm_builtin_p(mrb, value, MRB_SYM(to_proc)))
    return mrb_vm_symbol_proc(mrb, value);
  mrb_value proc = mrb_vm_try_send(mrb, value, MRB_SYM(to_proc), 0, NULL);
  if (mrb_undef_p(proc)) mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected Proc)", value);
  if (!mrb_proc_p(proc)) {
    mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %T to Proc (%T#to_proc gives %T)", value, value, proc);
  }
  return proc;
}

/* The stock C API, which leaves its result, and nothing else, in the arena. */

static mrb_value protect_only(mrb_state *mrb, int arena, mrb_value result) {
  mrb_gc_arena_restore(mrb, arena);
  if (!mrb_immediate_p(result)) mrb_gc_arena_push(mrb, mrb_ptr(result));
  return result;
}

MRB_API mrb_value mrb_funcall_with_block(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argc,
                                         const mrb_value *argv, mrb_value block) {
  int arena = mrb_gc_arena_save(mrb);
  if (!mrb_nil_p(block)) block = mrb_vm_to_block(mrb, block);
  return protect_only(mrb, arena, mrb_vm_send(mrb, UNDEF, self, name, argc, argv, FALSE, block));
}

MRB_API mrb_value mrb_funcall_argv(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argc,
                                   const mrb_value *argv) {
  const mrb_target *target = cached_method(mrb, class_of(mrb, self), name);
  int arena = mrb_gc_arena_save(mrb);
  /* Reading an attribute runs no Ruby, so a host need not move to the state's stack. */
  if (target->kind == MRB_TARGET_READER && argc == 0)
    return protect_only(mrb, arena, mrb_iv_get(mrb, self, target->u.ivar));
  return protect_only(mrb, arena, mrb_vm_invoke(mrb, target, self, argc, argv, FALSE, NIL));
}

#define FUNCALL_ARGUMENTS_MAX 16

static mrb_value funcall_list(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argc, va_list list) {
  mrb_value argv[FUNCALL_ARGUMENTS_MAX];
  if (argc > FUNCALL_ARGUMENTS_MAX) mrb_raise(mrb, E_ARGUMENT_ERROR, "too many arguments for mrb_funcall");
  for (mrb_int i = 0; i < argc; i++) argv[i] = va_arg(list, mrb_value);
  return mrb_funcall_argv(mrb, self, name, argc, argv);
}

MRB_API mrb_value mrb_funcall_id(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argc, ...) {
  va_list list;
  va_start(list, argc);
  mrb_value result = funcall_list(mrb, self, name, argc, list);
  va_end(list);
  return result;
}

MRB_API mrb_value mrb_funcall(mrb_state *mrb, mrb_value self, const char *name, mrb_int argc, ...) {
  va_list list;
  va_start(list, argc);
  mrb_value result = funcall_list(mrb, self, mrb_vm_intern_cstr(mrb, name), argc, list);
  va_end(list);
  return result;
}

MRB_API mrb_value mrb_yield_argv(mrb_state *mrb, mrb_value block, mrb_int argc, const mrb_value *argv) {
  int arena = mrb_gc_arena_save(mrb);
  return protect_only(mrb, arena, mrb_vm_yield(mrb, block, argc, argv));
}

MRB_API mrb_value mrb_yield(mrb_state *mrb, mrb_value block, mrb_value argument) {
  return mrb_yield_argv(mrb, block, 1, &argument);
}

MRB_API mrb_value mrb_yield_with_class(mrb_state *mrb, mrb_value block, mrb_int argc, const mrb_value *argv,
                                       mrb_value self, struct RClass *c) {
  int arena = mrb_gc_arena_save(mrb);
  return protect_only(mrb, arena, mrb_vm_call_under(mrb, block, self, c, argc, argv, FALSE));
}

mrb_value mrb_yield_cont(mrb_state *mrb, mrb_value block, mrb_value self, mrb_int argc,
                         const mrb_value *argv) {
  return mrb_yield_with_class(mrb, block, argc, argv, self, NULL);
}

void mrb_vm_init_calls(mrb_state *mrb) {
  struct RClass *basic = mrb->vm->basic_object_class, *kernel = mrb->kernel_module;
  PUBLIC(basic, MRB_SYM(__send__), mrb_f_send, VARIADIC);
  PUBLIC(basic, MRB_SYM_Q(__defined_super), defined_super, 0);
  PRIVATE(basic, MRB_SYM(method_missing), object_method_missing, VARIADIC);
  PUBLIC(kernel, MRB_SYM(public_send), object_public_send, VARIADIC);
  PUBLIC(kernel, MRB_SYM_Q(respond_to), object_respond_to, VARIADIC);
  PUBLIC(kernel, MRB_SYM(send), mrb_f_send, VARIADIC);
  PRIVATE(kernel, MRB_SYM_Q(respond_to_missing), mrb_vm_return_false, 2);
}
