/* Opening and closing a state's VM, and showing the collector what it holds. */
#include <mruby/vm_internal.h>

#include <mruby/irep.h>

/* Opening and closing */

mrb_state mrb_first_state;
static struct mrb_vm first_vm; /* Untouched memory costs nothing to clear. */
static mrb_bool first_state_taken;

mrb_state *mrb_vm_claim_state(mrb_allocf allocate, void *data) {
  if (!__atomic_test_and_set(&first_state_taken, __ATOMIC_ACQUIRE)) return &mrb_first_state;
  return allocate(NULL, NULL, sizeof(mrb_state), data);
}

void mrb_vm_open(mrb_state *mrb) {
  mrb->c = mrb->root_c = &mrb->context;
  mrb->stack_limit = HOST_STACK_LIMIT;
  mrb->method_serial = mrb->constant_serial = 1;
  if (mrb == &mrb_first_state && !first_vm.base_frame.frame.site) {
    mrb->vm = &first_vm;
  } else {
    mrb->vm = mrb_calloc(mrb, 1, sizeof(struct mrb_vm));
  }
  mrb->vm->base_frame.frame.site = &mrb_vm_cfunc_site;
  mrb->frame = &mrb->vm->base_frame.frame;
  mrb_vm_open_fibers(mrb);
  mrb->vm->symbol_procs = mrb_iv_table_new(mrb);
}

void mrb_vm_opened(mrb_state *mrb) { mrb->vm->opened = TRUE; }

void mrb_vm_close(mrb_state *mrb) {
  if (mrb->vm) {
    mrb_vm_close_fibers(mrb);
    mrb_iv_table_free(mrb, mrb->vm->symbol_procs);
    if (mrb->vm != &first_vm) mrb_free(mrb, mrb->vm);
  }
  if (mrb == &mrb_first_state) {
    __atomic_clear(&first_state_taken, __ATOMIC_RELEASE);
  } else {
    mrb_free(mrb, mrb);
  }
}

struct step {
  mrb_state *mrb;
  void (*body)(mrb_state *, void *);
  void *data;
};

static mrb_value run_step(void *data) {
  const struct step *step = data;
  step->body(step->mrb, step->data);
  return NIL;
}

static mrb_value enter_step(void *data) {
  mrb_state *mrb = ((struct step *)data)->mrb;
  return mrb->vm ? mrb_vm_enter(mrb, run_step, data) : run_step(data);
}

void mrb_core_init_printabort(void);

int mrb_core_init_protect(mrb_state *mrb, void (*body)(mrb_state *, void *), void *data) {
  mrb_value thrown, result = mrb_vm_try(mrb, enter_step, &(struct step){mrb, body, data}, &thrown);
  if (mrb->vm) mrb->frame = &mrb->vm->base_frame.frame;
  if (!mrb_undef_p(result) && !mrb->exc) return 0;
  if (mrb_undef_p(result)) mrb->exc = mrb_obj_ptr(thrown);
  if (mrb->exc) {
    mrb_print_error(mrb);
  } else {
    mrb_core_init_printabort();
  }
  mrb->exc = NULL;
  return 1;
}

static void run_finalizer(mrb_state *mrb, void *data) { (*(mrb_atexit_func *)data)(mrb); }

void mrb_protect_atexit(mrb_state *mrb) {
  while (mrb->atexit_stack_len > 0) {
    mrb_atexit_func finalizer = mrb->atexit_stack[--mrb->atexit_stack_len];
    mrb_value ignored;
    mrb_vm_try(mrb, enter_step, &(struct step){mrb, run_finalizer, &finalizer}, &ignored);
  }
  mrb_free(mrb, mrb->atexit_stack);
}

/* Marking and freeing */

static void mark(mrb_state *mrb, const void *object) { mrb_gc_mark(mrb, (struct RBasic *)object); }

static void mark_table(mrb_state *mrb, const iv_tbl *table) {
  for (uint32_t i = 0; table && i < table->used; i++) {
    if (table->keys[i]) mrb_gc_mark_value(mrb, table->values[i]);
  }
}

static void mark_body(mrb_state *mrb, const mrb_body *body) {
  if (body && body->flags & MRB_BODY_INTERPRETED) mark(mrb, ((const interpreted_body *)body)->unit);
}

void mrb_vm_mark_roots(mrb_state *mrb) {
  const struct mrb_vm *vm = mrb->vm;
  if (!vm) return;
  mrb_gc_mark_value(mrb, mrb->errinfo);
  mark(mrb, mrb->method_class);
  mark(mrb, vm->unbound_method_class);
  mark(mrb, vm->fiber_class);
  mark(mrb, vm->top_env);
  mark_table(mrb, vm->symbol_procs);
  mrb_vm_mark_fibers(mrb);
}

static void mark_class(mrb_state *mrb, struct RClass *c) {
  mark(mrb, c->super);
  EACH_METHOD(entry, c) {
    if (has_proc(entry)) mark(mrb, entry->u.proc);
  }
  mrb_gc_mark_value(mrb, c->attached);
  mark(mrb, c->outer);
  mark_table(mrb, c->constant_notes);
}

static void mark_proc(mrb_state *mrb, const struct RProc *proc) {
  if (has_body(proc)) mark_body(mrb, proc->body.code);
  mark(mrb, proc->env);
  mrb_gc_mark_value(mrb, proc->self);
  mark(mrb, proc->upper);
  if (!(proc->flags & MRB_PROC_CONTEXT)) return;
  mark(mrb, proc->cref);
  mark(mrb, proc->definee);
  mark(mrb, proc->owner);
}

static void mark_env(mrb_state *mrb, const struct REnv *env) {
  for (uint32_t i = 0; i < env->aux; i++) mrb_gc_mark_value(mrb, env->vars[i]);
  mark(mrb, env->up);
  mark_body(mrb, env->body);
}

static void mark_method(mrb_state *mrb, const struct RMethod *method) {
  mrb_gc_mark_value(mrb, method->receiver);
  if (has_proc(&method->target)) mark(mrb, method->target.u.proc);
  mark(mrb, method->target.owner);
  mark(mrb, method->found_from);
}

void mrb_vm_mark_object(mrb_state *mrb, struct RBasic *object) {
  switch (object->tt) {
    case MRB_TT_PROC:
      mark_proc(mrb, (struct RProc *)object);
      break;
    case MRB_TT_ENV:
      mark_env(mrb, (struct REnv *)object);
      break;
    case MRB_TT_METHOD:
      mark_method(mrb, (struct RMethod *)object);
      break;
    case MRB_TT_BREAK:
      mrb_gc_mark_value(mrb, ((struct RBreak *)object)->val);
      break;
    case MRB_TT_FIBER:
      mrb_vm_mark_fiber(mrb, (struct mrb_fiber *)((struct RFiber *)object)->cxt);
      break;
    case MRB_TT_EXCEPTION:
      mark(mrb, ((struct RException *)object)->mesg);
      mark(mrb, ((struct RException *)object)->backtrace);
      break;
    default:
      mark_class(mrb, (struct RClass *)object);
  }
}

static void free_class(mrb_state *mrb, struct RClass *c) {
  mrb_free(mrb, c->mt);
  mrb_iv_table_free(mrb, c->constant_notes);
  /* Caches are keyed by its address, which another class may now get. */
  mrb->method_serial++;
  mrb->constant_serial++;
  if (c->flags & MRB_FL_CLASS_CACHED && mrb->class_freed) mrb->class_freed(mrb, c);
}

static void free_proc(mrb_state *mrb, struct RProc *proc) {
  if (proc->flags & MRB_PROC_IREP) {
    if (proc->body.irep) mrb_irep_decref(mrb, (mrb_irep *)proc->body.irep);
  } else if (proc->flags & MRB_PROC_CONTEXT && proc->cref == proc && !mrb->gc.closing) {
    mrb_vm_constant_changed(mrb, 0);
  }
}

void mrb_vm_free_object(mrb_state *mrb, struct RBasic *object) {
  switch (object->tt) {
    case MRB_TT_PROC:
      free_proc(mrb, (struct RProc *)object);
      break;
    case MRB_TT_FIBER:
      mrb_vm_free_fiber(mrb, (struct mrb_fiber *)((struct RFiber *)object)->cxt);
      break;
    case MRB_TT_ENV: {
      struct REnv *env = (struct REnv *)object;
      if (env->vars != (mrb_value *)(env + 1)) mrb_free(mrb, env->vars);
      break;
    }
    case MRB_TT_CLASS:
    case MRB_TT_MODULE:
    case MRB_TT_SCLASS:
    case MRB_TT_ICLASS:
      free_class(mrb, (struct RClass *)object);
      break;
    default:
      break;
  }
}
