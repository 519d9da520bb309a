/* The one unwinder, which carries raise, break, return and throw through every kind of frame. */
#include <stdlib.h>

#include <mruby/vm_internal.h>
#include <mruby/throw.h>
#include <mruby/unwind.h>

#pragma weak mrb_vm_cxx_exceptions

/* __builtin_longjmp may not share a function with __builtin_setjmp. */
NOINLINE void mrb_vm_land(struct mrb_jmpbuf *buffer) { MRB_LONGJMP(buffer->impl, 1); }

void mrb_jump(struct mrb_jmpbuf *buffer) {
  if (mrb_vm_cxx_exceptions) mrb_vm_cxx_exceptions(NULL, buffer);
  mrb_vm_land(buffer);
}

void mrb_vm_drop_frames(mrb_state *mrb, const void *below) {
  while (mrb->frame->up && (const void *)mrb->frame < below) mrb->frame = mrb->frame->up;
  while (mrb->tags && (const void *)mrb->tags < below) mrb->tags = mrb->tags->up;
}

void mrb_vm_throw(mrb_state *mrb) {
  struct mrb_jmpbuf *buffer = mrb->jmp;
  if (!buffer) {
    mrb_print_error(mrb);
    abort();
  }
  /* MRB_TRY does not know the state, so it cannot save and restore these itself. */
  if (buffer->stack) mrb_vm_drop_frames(mrb, buffer->stack);
  if (mrb_vm_cxx_exceptions) mrb_vm_cxx_exceptions(mrb, buffer);
  mrb_vm_land(buffer);
}

MRB_API void mrb_vm_rethrow(mrb_state *mrb, mrb_value thrown) {
  mrb->exc = mrb_obj_ptr(thrown);
  mrb_vm_throw(mrb);
}

MRB_API mrb_value mrb_vm_try(mrb_state *mrb, mrb_value (*body)(void *), void *data, mrb_value *thrown) {
  struct mrb_jmpbuf buffer, *const outer = mrb->jmp;
  const mrb_frame *const frame = mrb->frame;
  struct mrb_tag *const tags = mrb->tags;
  const int arena = mrb_gc_arena_save(mrb);
  mrb_value result;
  buffer.stack = NULL;
  if (MRB_SETJMP(buffer.impl) == 0) {
    mrb->jmp = &buffer;
    result = body(data);
  } else {
    *thrown = object_or_nil(mrb->exc);
    mrb->exc = NULL;
    mrb->tags = tags;
    mrb_gc_arena_restore(mrb, arena);
    result = UNDEF;
  }
  mrb->frame = frame;
  mrb->jmp = outer;
  return result;
}

/* Tags */

mrb_value mrb_vm_new_break(mrb_state *mrb, uint16_t flags, const void *target, mrb_value value) {
  struct RBreak *jump = mrb_heap_alloc(mrb, sizeof(struct RBreak), MRB_TT_BREAK, NULL, flags, 0);
  jump->ci_break_index = (uintptr_t)target;
  jump->val = value;
  return mrb_obj_value(jump);
}

static mrb_value run_tagged(mrb_state *mrb, enum tag_kind kind, mrb_value key, mrb_value (*body)(void *),
                            void *data) {
  struct mrb_tag tag = {mrb->tags, kind, 0, key, NIL};
  mrb->tags = &tag;
  mrb_value thrown, result = mrb_vm_try(mrb, body, data, &thrown);
  mrb->tags = tag.up;
  if (!mrb_undef_p(result)) return result;
  const struct RBreak *jump = mrb_ptr(thrown);
  if (!mrb_break_p(thrown) || jump->ci_break_index != (uintptr_t)&tag) mrb_vm_rethrow(mrb, thrown);
  return jump->val;
}

MRB_API mrb_value mrb_vm_catch_break(mrb_state *mrb, struct RProc *block, mrb_value (*body)(void *),
                                     void *data) {
  return run_tagged(mrb, TAG_BREAK, mrb_obj_value(block), body, data);
}

MRB_API mrb_value mrb_vm_catch_return(mrb_state *mrb, struct REnv *env, mrb_value (*body)(void *),
                                      void *data) {
  return run_tagged(mrb, TAG_RETURN, mrb_obj_value(env), body, data);
}

void mrb_vm_local_jump_error(mrb_state *mrb, const char *message, mrb_sym reason, mrb_value value) {
  mrb_value error = mrb_exc_new_str(mrb, E_LOCALJUMP_ERROR, mrb_str_new_cstr(mrb, message));
  mrb_iv_set(mrb, error, MRB_SYM(reason), mrb_symbol_value(reason));
  mrb_iv_set(mrb, error, MRB_SYM(exit_value), value);
  mrb_exc_raise(mrb, error);
}

static const struct RProc *proc_identity(const struct RProc *proc) {
  return proc->promoted ? proc->promoted : proc;
}
static const struct REnv *env_identity(const struct REnv *env) { return env->heap ? env->heap : env; }

MRB_API void mrb_vm_break(mrb_state *mrb, struct RProc *running, mrb_value value) {
  while (running->flags & MRB_PROC_REBOUND) running = running->upper;
  for (const struct mrb_tag *tag = mrb->tags; tag; tag = tag->up) {
    if (tag->kind == TAG_BREAK && proc_identity(mrb_proc_ptr(tag->key)) == proc_identity(running)) {
      mrb_vm_rethrow(mrb, mrb_vm_new_break(mrb, 0, tag, value));
    }
  }
  mrb_vm_local_jump_error(mrb, "break from proc-closure", MRB_SYM(break), value);
}

MRB_API void mrb_vm_return(mrb_state *mrb, struct RProc *running, mrb_value value) {
  const struct REnv *env = running->env;
  while (env && !(env->flags & MRB_ENV_RETURN)) env = env->up;
  for (const struct mrb_tag *tag = mrb->tags; env && tag; tag = tag->up) {
    if (tag->kind == TAG_RETURN && env_identity(mrb_ptr(tag->key)) == env_identity(env)) {
      mrb_vm_rethrow(mrb, mrb_vm_new_break(mrb, 0, tag, value));
    }
  }
  mrb_vm_local_jump_error(mrb, "unexpected return", MRB_SYM(return ), value);
}

/* catch and throw */

struct catch_call {
  mrb_state *mrb;
  mrb_value block, key;
};

static mrb_value yield_key(void *data) {
  const struct catch_call *call = data;
  return mrb_vm_yield(call->mrb, call->block, 1, &call->key);
}

static mrb_value kernel_catch(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 0, 1);
  struct catch_call call = {mrb, BLOCK, ARG_OR(0, mrb_vm_allocate(mrb, mrb_obj_value(mrb->object_class)))};
  return run_tagged(mrb, TAG_CATCH, call.key, yield_key, &call);
}

static mrb_value kernel_throw(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 1, 2);
  for (const struct mrb_tag *tag = mrb->tags; tag; tag = tag->up) {
    if (tag->kind == TAG_CATCH && identical(tag->key, ARG(0))) {
      mrb_vm_rethrow(mrb, mrb_vm_new_break(mrb, 0, tag, ARG_OR(1, NIL)));
    }
  }
  mrb_value message = mrb_format(mrb, "uncaught throw %!v", ARG(0));
  mrb_value error = mrb_exc_new_str(mrb, mrb_exc_get_id(mrb, MRB_SYM(UncaughtThrowError)), message);
  mrb_iv_set(mrb, error, MRB_SYM(tag), ARG(0));
  mrb_iv_set(mrb, error, MRB_SYM(value), ARG_OR(1, NIL));
  mrb_exc_raise(mrb, error);
}

void mrb_vm_init_catch(mrb_state *mrb) {
  GLOBAL_FUNCTION(MRB_SYM(catch), kernel_catch, VARIADIC);
  GLOBAL_FUNCTION(MRB_SYM(throw), kernel_throw, VARIADIC);
}

/* Recursion guards */

MRB_API mrb_bool mrb_vm_recursing(mrb_state *mrb, mrb_sym name, mrb_value object, mrb_value other) {
  for (const struct mrb_tag *tag = mrb->tags; tag; tag = tag->up) {
    if (identical(tag->key, object) && tag->kind == TAG_RECURSION && tag->name == name &&
        identical(tag->other, other)) {
      return TRUE;
    }
  }
  return FALSE;
}

MRB_API mrb_value mrb_vm_guard_recursion(mrb_state *mrb, mrb_sym name, mrb_value object, mrb_value other,
                                         mrb_value (*body)(mrb_state *, void *), void *data) {
  if (OUT_OF_STACK(mrb) && !in_host(mrb)) mrb_vm_stack_overflow(mrb);
  struct mrb_tag tag = {mrb->tags, TAG_RECURSION, name, object, other};
  mrb->tags = &tag;
  mrb_value result = body(mrb, data);
  mrb->tags = tag.up;
  return result;
}

/* For stock gems: whether a caller of the running `inspect` is inspecting the same object. */
mrb_bool mrb_inspect_recursive_p(mrb_state *mrb, mrb_value object) {
  for (const mrb_frame *frame = mrb->frame->up; frame; frame = frame->up) {
    const mrb_callinfo *info = (const mrb_callinfo *)frame;
    if (frame->site->kind == MRB_SITE_CFUNC && info->mid == MRB_SYM(inspect) && identical(info->self, object))
      return TRUE;
  }
  return FALSE;
}

/* A C function as a block */

struct iteration {
  mrb_state *mrb;
  mrb_block_func func;
  void *data;
  mrb_sym name;
  mrb_call call;
};

/* The Fiber is there to keep its stack, where the iteration is, for as long as the block lives. */
enum { ITERATION_RECORD, ITERATION_FIBER, ITERATION_VARIABLES };

ALWAYS_INLINE mrb_value run_function_block(mrb_state *mrb, const mrb_call *call) {
  const struct iteration *iteration = hidden_address(call->proc->env->vars[ITERATION_RECORD]);
  if (UNLIKELY(!iteration)) {
    mrb->frame = call->up;
    mrb_vm_local_jump_error(mrb, "block called after its method returned", MRB_SYM(noreason), NIL);
  }
  mrb_callinfo info = {{call->up, mrb->vm->base_frame.frame.site},
                       call->self,
                       NULL,
                       call->block,
                       call->argv,
                       call->argc,
                       0,
                       {call->keywords}};
  int arena = mrb_gc_arena_save(mrb);
  mrb->frame = &info.frame;
  mrb_value result = iteration->func(mrb, call, iteration->data);
  mrb->frame = info.frame.up;
  mrb_gc_arena_restore(mrb, arena);
  return result;
}

static mrb_value enter_function_block(mrb_state *mrb, const mrb_call *call) {
  return run_function_block(mrb, call);
}

static uintptr_t yield_one(const mrb_frame *up, struct RProc *proc, uintptr_t word) {
  mrb_state *mrb = &mrb_first_state;
  if (OUT_OF_STACK(mrb)) mrb->frame = up, mrb_vm_stack_overflow(mrb);
  mrb_value value = {word};
  return run_function_block(mrb, &(mrb_call){up, NIL, proc, NIL, &value, 1, FALSE}).w;
}

static const mrb_body function_block = {
    .entry = enter_function_block, .direct_argc = -1, .aspec = MRB_ARGS_REST()};
/* For a program, whose code need not be told its state again when this returns. */
static const mrb_body direct_function_block = {.entry = enter_function_block,
                                               .direct = (void (*)(void))yield_one,
                                               .direct_argc = 1,
                                               .aspec = MRB_ARGS_REST()};

static mrb_value send_iteration(void *data) {
  const struct iteration *iteration = data;
  const mrb_call *call = &iteration->call;
  return mrb_vm_send(iteration->mrb, UNDEF, call->self, iteration->name, call->argc, call->argv,
                     call->keywords, call->block);
}

static mrb_value run_iteration(void *data) {
  struct iteration *iteration = data;
  return mrb_vm_catch_break(iteration->mrb, mrb_proc_ptr(iteration->call.block), send_iteration, data);
}

MRB_API mrb_value mrb_vm_iterate(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argc,
                                 const mrb_value *argv, mrb_bool keywords, mrb_block_func func, void *data) {
  struct iteration iteration = {mrb, func, data, name, {NULL, self, NULL, NIL, argv, argc, keywords}};
  mrb_value vars[] = {
      [ITERATION_RECORD] = hide_address(&iteration), [ITERATION_FIBER] = mrb_vm_running_fiber(mrb)};
  struct REnv env = {.tt = MRB_TT_ENV, .aux = ITERATION_VARIABLES, .vars = vars};
  struct RProc block = {
      .c = mrb->proc_class,
      .tt = MRB_TT_PROC,
      .flags = MRB_PROC_STACK | MRB_PROC_CONTEXT,
      .body.code = mrb == &mrb_first_state && !mrb->compiled_data ? &direct_function_block : &function_block,
      .env = &env};
  iteration.call.block = mrb_obj_value(&block);
  mrb_value thrown, result = mrb_vm_try(mrb, run_iteration, &iteration, &thrown);
  env.vars[ITERATION_RECORD] = NIL;
  if (mrb_undef_p(result)) mrb_vm_rethrow(mrb, thrown);
  mrb_gc_protect(mrb, result);
  return result;
}

/* The stock C API */

struct protected_call {
  mrb_state *mrb;
  mrb_protect_error_func *body;
  void *data;
  mrb_value result; /* kept apart, since it may be undef */
};

static mrb_value run_protected(void *data) {
  struct protected_call *call = data;
  call->result = call->body(call->mrb, call->data);
  return NIL;
}

MRB_API mrb_value mrb_protect_error(mrb_state *mrb, mrb_protect_error_func *body, void *data,
                                    mrb_bool *error) {
  struct protected_call call = {mrb, body, data, NIL};
  int arena = mrb_gc_arena_save(mrb);
  mrb_bool failed = mrb_undef_p(mrb_vm_try(mrb, run_protected, &call, &call.result));
  if (error) *error = failed;
  mrb_gc_arena_restore(mrb, arena);
  mrb_gc_protect(mrb, call.result);
  return call.result;
}

struct function_call {
  mrb_func_t func;
  mrb_value argument;
};

static mrb_value run_function(mrb_state *mrb, void *data) {
  const struct function_call *call = data;
  return call->func(mrb, call->argument);
}

MRB_API mrb_value mrb_protect(mrb_state *mrb, mrb_func_t body, mrb_value data, mrb_bool *error) {
  return mrb_protect_error(mrb, run_function, &(struct function_call){body, data}, error);
}

MRB_API mrb_value mrb_ensure(mrb_state *mrb, mrb_func_t body, mrb_value body_data, mrb_func_t ensure,
                             mrb_value ensure_data) {
  mrb_bool failed;
  mrb_value result = mrb_protect(mrb, body, body_data, &failed);
  ensure(mrb, ensure_data);
  if (failed) mrb_vm_rethrow(mrb, result);
  return result;
}

MRB_API mrb_value mrb_rescue_exceptions(mrb_state *mrb, mrb_func_t body, mrb_value body_data,
                                        mrb_func_t rescue, mrb_value rescue_data, mrb_int count,
                                        struct RClass **classes) {
  mrb_bool failed;
  mrb_value result = mrb_protect(mrb, body, body_data, &failed);
  if (!failed) return result;
  for (mrb_int i = 0; i < count; i++) {
    if (mrb_vm_rescues(mrb, result, mrb_obj_value(classes[i]))) return rescue(mrb, rescue_data);
  }
  mrb_vm_rethrow(mrb, result);
}

MRB_API mrb_value mrb_rescue(mrb_state *mrb, mrb_func_t body, mrb_value body_data, mrb_func_t rescue,
                             mrb_value rescue_data) {
  return mrb_rescue_exceptions(mrb, body, body_data, rescue, rescue_data, 1, &mrb->eStandardError_class);
}
