// What the collector needs to know of mruby's own VM.
#include "collector.h"

#include <mruby/error.h>
#include <mruby/irep.h>
#include <mruby/proc.h>
#include <mruby/internal.h>

static void mark_contexts(mrb_state *mrb, struct mrb_context *c) {
  for (; c && c->status != MRB_FIBER_TERMINATED; c = c->prev) {
    mrb_gc_mark(mrb, (struct RBasic *)c->fib);
    if (!c->stbase || !c->ci) continue;
    mrb_value *top = (c->ci->stack ? c->ci->stack : c->stbase) + mrb_ci_nregs(c->ci);
    for (mrb_value *value = c->stbase; value < c->stend; value++) {
      if (value >= top) *value = mrb_nil_value();
      mrb_gc_mark_value(mrb, *value);
    }
    for (mrb_callinfo *ci = c->cibase; ci <= c->ci; ci++) {
      mrb_gc_mark(mrb, (struct RBasic *)ci->proc);
      mrb_gc_mark(mrb, (struct RBasic *)ci->u.target_class);
    }
  }
}

static mrb_bool owns_methods_p(const struct RBasic *c) {
  return c->tt != MRB_TT_ICLASS || c->flags & MRB_FL_CLASS_IS_ORIGIN;
}

void mrb_vm_mark_roots(mrb_state *mrb) {
  mark_contexts(mrb, mrb->c);
  mark_contexts(mrb, mrb->root_c);
}

void mrb_vm_mark_object(mrb_state *mrb, struct RBasic *object) {
  if (object->tt == MRB_TT_PROC) {
    mrb_gc_mark(mrb, (struct RBasic *)((struct RProc *)object)->upper);
    mrb_gc_mark(mrb, (struct RBasic *)((struct RProc *)object)->e.env);
  } else if (object->tt == MRB_TT_ENV) {
    struct REnv *env = (struct REnv *)object;
    if (MRB_ENV_ONSTACK_P(env) && env->cxt) mrb_gc_mark(mrb, (struct RBasic *)env->cxt->fib);
    for (mrb_int i = 0; i < MRB_ENV_LEN(env); i++) mrb_gc_mark_value(mrb, env->stack[i]);
  } else if (object->tt == MRB_TT_FIBER) {
    mark_contexts(mrb, ((struct RFiber *)object)->cxt);
  } else if (object->tt == MRB_TT_BREAK) {
    mrb_gc_mark_value(mrb, ((struct RBreak *)object)->val);
  } else if (object->tt == MRB_TT_EXCEPTION) {
    mrb_gc_mark(mrb, (struct RBasic *)((struct RException *)object)->mesg);
    mrb_gc_mark(mrb, (struct RBasic *)((struct RException *)object)->backtrace);
  } else {
    if (owns_methods_p(object)) mrb_gc_mark_mt(mrb, (struct RClass *)object);
    mrb_gc_mark(mrb, (struct RBasic *)((struct RClass *)object)->super);
  }
}

void mrb_vm_free_object(mrb_state *mrb, struct RBasic *object) {
  if (object->tt == MRB_TT_PROC) {
    struct RProc *proc = (struct RProc *)object;
    if (MRB_PROC_CFUNC_P(proc) || MRB_PROC_ALIAS_P(proc) || !proc->body.irep) return;
    if (mrb->gc.closing) mrb_irep_cutref(mrb, (mrb_irep *)proc->body.irep);
    mrb_irep_decref(mrb, (mrb_irep *)proc->body.irep);
  } else if (object->tt == MRB_TT_ENV) {
    if (!MRB_ENV_ONSTACK_P(object)) mrb_free(mrb, ((struct REnv *)object)->stack);
  } else if (object->tt == MRB_TT_FIBER) {
    if (((struct RFiber *)object)->cxt != mrb->root_c) mrb_free_context(mrb, ((struct RFiber *)object)->cxt);
  } else if (object->tt != MRB_TT_BREAK && object->tt != MRB_TT_EXCEPTION) {
    if (owns_methods_p(object)) mrb_gc_free_mt(mrb, (struct RClass *)object);
    if (!mrb->gc.closing) mrb_mc_clear_by_class(mrb, (struct RClass *)object);
  }
}

void mrb_vm_constant_changed(mrb_state *mrb, mrb_sym name) {}
