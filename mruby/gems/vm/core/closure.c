/* Procs and environments: making them, and moving them from a native stack to the heap. */
#include <mruby/vm_internal.h>

/* The result is all nil, and is not in the arena. */
struct REnv *mrb_vm_new_env(mrb_state *mrb, size_t count) {
  size_t bytes = sizeof(struct REnv) + count * sizeof(mrb_value);
  mrb_bool fits = bytes <= MRB_SLOT_MAX;
  struct REnv *env = mrb_heap_alloc(mrb, fits ? bytes : sizeof(struct REnv), MRB_TT_ENV, NULL, 0, 0);
  env->vars = (mrb_value *)(env + 1);
  env->up = NULL;
  env->heap = env;
  env->body = NULL;
  if (!fits) {
    mrb_gc_needs_free(env);
    env->vars = mrb_malloc(mrb, count * sizeof(mrb_value));
  }
  memset(env->vars, 0, count * sizeof(mrb_value));
  env->aux = (uint32_t)count;
  return env;
}

static struct RProc *new_proc(mrb_state *mrb, uint16_t flags) {
  size_t bytes = flags & MRB_PROC_CONTEXT ? sizeof(struct RProc) : offsetof(struct RProc, cref);
  struct RProc *proc = mrb_heap_alloc(mrb, bytes, MRB_TT_PROC, mrb->proc_class, flags, 0);
  proc->body.code = NULL;
  proc->env = NULL;
  proc->self = NIL;
  proc->upper = proc->promoted = NULL;
  if (flags & MRB_PROC_CONTEXT) {
    proc->cref = NULL;
    proc->definee = proc->owner = NULL;
    proc->name = proc->callee = 0;
  }
  return proc;
}

/* Promotion follows chains of blocks as long as the stack is deep, and may start when it is nearly full, so
 * it does not recurse. A copy is made bare and queued; its original keeps it alive until it is filled in. */
struct promotion {
  struct RProc *queue; /* stack procs, linked through their copies' `self` */
};

static struct RProc *heap_proc(mrb_state *mrb, struct promotion *promotion, struct RProc *proc) {
  if (!proc || !(proc->flags & MRB_PROC_STACK)) return proc;
  if (!proc->promoted) {
    struct RProc *copy = new_proc(mrb, proc->flags & ~MRB_PROC_STACK);
    copy->body = proc->body;
    if (proc->flags & MRB_PROC_CONTEXT) mrb_vm_copy_context(copy, proc);
    copy->self = hide_address(promotion->queue);
    proc->promoted = copy;
    promotion->queue = proc;
  }
  return proc->promoted;
}

static struct REnv *heap_env(mrb_state *mrb, struct promotion *promotion, struct REnv *env) {
  if (!env || env->heap) return env ? env->heap : NULL;
  struct REnv *up = heap_env(mrb, promotion, env->up);
  for (uint32_t i = 0; i < env->aux; i++) {
    if (mrb_proc_p(env->vars[i]))
      env->vars[i] = mrb_obj_value(heap_proc(mrb, promotion, mrb_proc_ptr(env->vars[i])));
  }
  struct REnv *copy = mrb_vm_new_env(mrb, env->aux);
  if (env->aux) memcpy(copy->vars, env->vars, env->aux * sizeof(mrb_value));
  copy->flags = env->flags;
  copy->up = up;
  if (env->flags & MRB_ENV_FULL) copy->body = env->body;
  mrb_gc_barrier_all(mrb, copy);
  if (env->flags & MRB_ENV_UNBARRIERED) mrb_gc_unbarriered_begin(mrb, copy);
  env->vars = copy->vars;
  return env->heap = copy;
}

static void finish_promotion(mrb_state *mrb, struct promotion *promotion) {
  while (promotion->queue) {
    struct RProc *proc = promotion->queue, *copy = proc->promoted;
    promotion->queue = hidden_address(copy->self);
    struct REnv *env = heap_env(mrb, promotion, proc->env);
    copy->upper = heap_proc(mrb, promotion, proc->upper);
    copy->env = env;
    copy->self = proc->self;
    mrb_gc_barrier_all(mrb, copy);
  }
}

MRB_API struct RProc *mrb_vm_promote(mrb_state *mrb, struct RProc *proc) {
  struct promotion promotion = {NULL};
  proc = heap_proc(mrb, &promotion, proc);
  finish_promotion(mrb, &promotion);
  return proc;
}

struct REnv *mrb_vm_promote_env(mrb_state *mrb, struct REnv *env) {
  struct promotion promotion = {NULL};
  env = heap_env(mrb, &promotion, env);
  finish_promotion(mrb, &promotion);
  return env;
}

MRB_API struct RProc *mrb_vm_new_block(mrb_state *mrb, const mrb_body *body, struct REnv *env, mrb_value self,
                                       struct RProc *running, mrb_bool lambda) {
  struct promotion promotion = {NULL};
  env = heap_env(mrb, &promotion, env);
  running = heap_proc(mrb, &promotion, running);
  finish_promotion(mrb, &promotion);
  struct RProc *proc = new_proc(mrb, lambda ? MRB_PROC_STRICT : 0);
  proc->body.code = body;
  proc->env = env;
  proc->self = self;
  proc->upper = running;
  return proc;
}

struct RProc *mrb_vm_copy_proc(mrb_state *mrb, struct RProc *proc) {
  proc = mrb_vm_promote(mrb, proc);
  if (proc->flags & MRB_PROC_IREP) mrb_raise(mrb, E_TYPE_ERROR, "can't copy a loaded program");
  struct RProc *copy = new_proc(mrb, mrb_vm_flags_of_copy(proc));
  mrb_vm_fill_copy(copy, proc, proc->self);
  mrb_gc_arena_push(mrb, copy);
  return copy;
}

struct RProc *mrb_vm_new_context(mrb_state *mrb, const mrb_body *body, struct RClass *definee) {
  struct RProc *proc = new_proc(mrb, MRB_PROC_CONTEXT);
  proc->body.code = body;
  proc->definee = definee;
  return proc;
}

/* A class body's proc stands for its lexical scope, and has the one around it as its `upper`. */
struct RProc *mrb_vm_new_cref(mrb_state *mrb, const mrb_body *body, struct RClass *c,
                              struct RProc *outer_cref) {
  struct RProc *proc = mrb_vm_new_context(mrb, body, c);
  proc->cref = proc;
  proc->upper = outer_cref;
  proc->self = mrb_obj_value(c);
  mrb_gc_needs_free(proc);
  return proc;
}

/* Procs of C functions */

MRB_API struct RProc *mrb_proc_new_cfunc(mrb_state *mrb, mrb_func_t func) {
  struct RProc *proc = new_proc(mrb, MRB_PROC_CFUNC_FL | MRB_PROC_CONTEXT);
  proc->body.func = func;
  mrb_gc_arena_push(mrb, proc);
  return proc;
}

MRB_API struct RProc *mrb_proc_new_cfunc_with_env(mrb_state *mrb, mrb_func_t func, mrb_int argc,
                                                  const mrb_value *argv) {
  struct REnv *env = mrb_vm_new_env(mrb, (size_t)argc);
  if (argv && argc) memcpy(env->vars, argv, (size_t)argc * sizeof(mrb_value));
  mrb_gc_barrier_all(mrb, env);
  struct RProc *proc = mrb_proc_new_cfunc(mrb, func);
  proc->env = env;
  mrb_gc_barrier_all(mrb, proc);
  return proc;
}

MRB_API struct RProc *mrb_closure_new_cfunc(mrb_state *mrb, mrb_func_t func, int count) {
  return mrb_proc_new_cfunc_with_env(mrb, func, count, NULL);
}

MRB_API mrb_value mrb_proc_cfunc_env_get(mrb_state *mrb, mrb_int index) {
  const struct REnv *env = ARGS->proc ? ARGS->proc->env : NULL;
  if (!env) mrb_raise(mrb, E_TYPE_ERROR, "Can't get cfunc env from cfunc Proc without REnv");
  if (index < 0 || index >= (mrb_int)env->aux) {
    mrb_raisef(mrb, E_INDEX_ERROR, "Env index out of range: %i (expected: 0 <= index < %d)", index,
               (int)env->aux);
  }
  return env->vars[index];
}

/* The caller's scope */

const mrb_scoped_frame *mrb_vm_caller_scope(mrb_state *mrb) {
  const mrb_frame *frame = mrb->frame;
  while (frame && frame->site->kind == MRB_SITE_CFUNC) frame = frame->up;
  return frame && frame->site->kind != MRB_SITE_PLAIN ? (const mrb_scoped_frame *)frame : NULL;
}

static const mrb_frame *user_frame(mrb_state *mrb) {
  const mrb_frame *frame = mrb->frame;
  while (frame && !frame->site->file) frame = frame->up;
  return frame;
}

MRB_API const char *mrb_vm_caller_file(mrb_state *mrb) {
  const mrb_frame *frame = user_frame(mrb);
  return frame ? frame->site->file : NULL;
}

MRB_API struct REnv *mrb_vm_match_env(mrb_state *mrb) {
  const mrb_frame *frame = user_frame(mrb);
  return frame && frame->site->kind != MRB_SITE_PLAIN ? root_env(((const mrb_scoped_frame *)frame)->env)
                                                      : NULL;
}

MRB_API mrb_value mrb_vm_match_get(mrb_state *mrb) {
  struct REnv *env = mrb_vm_match_env(mrb);
  return env ? env->vars[MRB_ENV_MATCH] : NIL;
}

MRB_API void mrb_vm_match_set(mrb_state *mrb, mrb_value match) {
  struct REnv *env = mrb_vm_match_env(mrb);
  if (env) mrb_vm_match_store(mrb, env, match);
}

MRB_API void mrb_vm_match_assign(mrb_state *mrb, mrb_value match) {
  mrb_value match_class = mrb_vm_constant_find_in(mrb, mrb_obj_value(mrb->object_class), MRB_SYM(MatchData));
  if (!mrb_nil_p(match) &&
      !(mrb_class_p(match_class) && mrb_obj_is_kind_of(mrb, match, mrb_class_ptr(match_class)))) {
    mrb_raisef(mrb, E_TYPE_ERROR, "wrong argument type %T (expected MatchData)", match);
  }
  mrb_vm_match_set(mrb, match);
}
