/* Fibers, each on a native stack of its own, and the way in from the host's stack. */
#include "native_stack.h"

struct mrb_fiber {
  void *sp; /* while it is not running */
  char *stack;
  enum mrb_fiber_state status;
  struct mrb_fiber *resumer;
  struct mrb_fiber *resumed; /* while its status is MRB_FIBER_RESUMED */
  struct RFiber *object;
  /* The parts of mrb_state that each Fiber has for itself, while it is not running. */
  struct fiber_fields {
    struct mrb_jmpbuf *jmp;
    struct mrb_context context;
    char *stack_limit;
    struct mrb_tag *tags;
    mrb_value errinfo;
    struct mrb_fiber *fiber;
  } fields;
  struct arena {
    struct RBasic **objects;
    int capacity, count;
  } arena;

  mrb_value block, storage;
  const mrb_call *first_call;
};

_Static_assert(offsetof(mrb_state, fiber) == offsetof(struct fiber_fields, fiber), "fiber_fields");
_Static_assert(offsetof(mrb_gc, arena_idx) == offsetof(mrb_gc, arena) + offsetof(struct arena, count),
               "arena");

/* The root Fiber runs on a stack of ours too, whose size we know. */
struct root_fiber {
  struct mrb_fiber fiber;
  struct mrb_fiber *finished; /* whose stack the next Fiber to run must release */
  mrb_value last_value;
  struct host_call {
    void *sp;
    const void *stack; /* with its size, for the sanitizer */
    size_t stack_size;
    mrb_value (*body)(void *);
    void *data;
    mrb_value result, thrown;
  } host;
};

static struct root_fiber *root_of(mrb_state *mrb) { return (struct root_fiber *)mrb->vm->root_fiber; }

static void give_stack(struct mrb_fiber *fiber, char *stack) {
  fiber->stack = stack;
  fiber->fields.stack_limit = stack + STACK_RESERVE;
  fiber->fields.fiber = fiber;
}

void mrb_vm_end_interruption(mrb_state *mrb) {
  if (!in_host(mrb)) mrb->stack_limit = mrb->fiber->stack + STACK_RESERVE;
}

/* The host */

static void run_for_host(mrb_state *mrb) {
  struct root_fiber *root = root_of(mrb);
  struct host_call *host = &root->host;
  CONFIRM_SWITCH(NULL, &host->stack, &host->stack_size);
  host->result = mrb_vm_try(mrb, host->body, host->data, &host->thrown);
  ANNOUNCE_SWITCH(NULL, host->stack, host->stack_size);
  mrb_vm_switch_stack(mrb, &root->fiber.sp, NIL, host->sp);
}

mrb_value mrb_vm_enter(mrb_state *mrb, mrb_value (*body)(void *), void *data) {
  if (!in_host(mrb)) return body(data);
  struct root_fiber *root = root_of(mrb);
  char *stack = mrb_vm_take_stack(mrb);
  struct RObject *earlier = mrb->exc;
  mrb_value result = UNDEF;
  root->host = (struct host_call){.body = body, .data = data, .thrown = object_or_nil(mrb->nomem_err)};
  if (stack) {
    struct mrb_tag *tags = mrb->tags;
    void *fake_stack = NULL;
    mrb->exc = NULL;
    mrb->tags = NULL;
    give_stack(&root->fiber, stack);
    mrb->stack_limit = root->fiber.fields.stack_limit;
    mrb->gc.stack_base = stack + STACK_BYTES;
    ANNOUNCE_SWITCH(&fake_stack, stack, STACK_BYTES);
    mrb_vm_switch_stack(mrb, &root->host.sp, NIL, mrb_vm_prepare_stack(stack, run_for_host, mrb));
    result = root->host.result;
    CONFIRM_SWITCH(fake_stack, NULL, NULL);
    mrb->stack_limit = HOST_STACK_LIMIT;
    mrb->gc.stack_base = NULL;
    mrb->tags = tags;
    mrb_vm_release_stack(mrb, stack, root->fiber.sp);
  }
  if (mrb_undef_p(result)) {
    result = root->host.thrown;
    mrb->exc = mrb_obj_ptr(result);
    if (mrb->jmp) mrb_vm_throw(mrb);
  } else if (!mrb->exc) {
    mrb->exc = earlier;
  }
  mrb_gc_protect(mrb, result);
  return result;
}

/* Switching */

static void release_stack(mrb_state *mrb, struct mrb_fiber *fiber) {
  if (fiber->stack) mrb_vm_release_stack(mrb, fiber->stack, fiber->sp);
  mrb_free(mrb, fiber->arena.objects);
  fiber->stack = NULL;
  fiber->arena = (struct arena){NULL, 0, 0};
}

/* A Fiber is handed undef when it has more to do than to return a value. */
mrb_value mrb_vm_receive_news(mrb_state *mrb) {
  struct root_fiber *root = root_of(mrb);
  CONFIRM_SWITCH(NULL, NULL, NULL);
  if (root->finished) release_stack(mrb, root->finished);
  root->finished = NULL;
  if (mrb->exc) mrb_exc_raise(mrb, mrb_obj_value(mrb->exc));
  return root->last_value;
}

ALWAYS_INLINE mrb_value exchange(mrb_state *mrb, struct mrb_fiber *to, mrb_value value) {
  struct mrb_fiber *from = mrb->fiber;
  memcpy(&from->fields, mrb, sizeof(struct fiber_fields));
  memcpy(&from->arena, &mrb->gc.arena, sizeof(struct arena));
  memcpy(mrb, &to->fields, sizeof(struct fiber_fields));
  memcpy(&mrb->gc.arena, &to->arena, sizeof(struct arena));
  mrb->stack_limit = to->stack + STACK_RESERVE; /* The saved one may be INTERRUPTING_LIMIT. */
  mrb->gc.stack_base = to->stack + STACK_BYTES;
  to->status = MRB_FIBER_RUNNING;
  ANNOUNCE_SWITCH(NULL, to->stack, STACK_BYTES);
#ifdef WITH_ASAN
  /* Every switch must be confirmed, so all go through mrb_vm_receive_news. */
  if (!mrb_undef_p(value) && to->first_call == NULL) root_of(mrb)->last_value = value, value = UNDEF;
#endif
  return mrb_vm_switch_stack(mrb, &from->sp, value, to->sp);
}

/* The running stack has been written without barriers. */
static NOINLINE mrb_value exchange_watched(mrb_state *mrb, struct mrb_fiber *to, mrb_value value) {
  mrb_write_barrier(mrb, (struct RBasic *)mrb->fiber->object);
  return exchange(mrb, to, value);
}

/* All of a switch is tail calls, so that no register is saved twice. */
ALWAYS_INLINE mrb_value switch_to(mrb_state *mrb, struct mrb_fiber *to, mrb_value value,
                                  enum mrb_fiber_state leave_as) {
  const struct RFiber *object = mrb->fiber->object;
  mrb->fiber->status = leave_as;
  return UNLIKELY(object && object->gc & MRB_GC_WATCHED) ? exchange_watched(mrb, to, value)
                                                         : exchange(mrb, to, value);
}

static mrb_value call_block(void *data) {
  mrb_state *mrb = data;
  const mrb_call *call = mrb->fiber->first_call;
  mrb->fiber->first_call = NULL;
  /* The resumer's arguments do not outlast the first Fiber.yield. */
  const mrb_value *argv =
      call->argc ? RARRAY_PTR(mrb_ary_new_from_values(mrb, call->argc, call->argv)) : NULL;
  return mrb_vm_call(mrb, mrb->fiber->block, call->argc, argv, call->keywords, NIL);
}

/* A Fiber that was transferred to ends by going to the innermost one that the root has resumed. */
static struct mrb_fiber *successor(mrb_state *mrb, struct mrb_fiber *fiber) {
  struct mrb_fiber *next = fiber->resumer;
  fiber->resumer = NULL;
  if (next) return next;
  for (next = mrb->vm->root_fiber; next->status == MRB_FIBER_RESUMED;) next = next->resumed;
  return next;
}

static void run_fiber(mrb_state *mrb) {
  CONFIRM_SWITCH(NULL, NULL, NULL);
  struct root_fiber *root = root_of(mrb);
  mrb_value thrown, result = mrb_vm_try(mrb, call_block, mrb, &thrown);
  if (mrb_undef_p(result) && mrb_exception_p(thrown)) mrb->exc = mrb_obj_ptr(thrown);
  root->last_value = mrb_undef_p(result) ? NIL : result;
  root->finished = mrb->fiber;
  switch_to(mrb, successor(mrb, mrb->fiber), UNDEF, MRB_FIBER_TERMINATED);
}

static mrb_value pack_arguments(mrb_state *mrb, mrb_int argc, const mrb_value *argv) {
  return argc == 0 ? NIL : argc == 1 ? argv[0] : mrb_ary_new_from_values(mrb, argc, argv);
}

static struct mrb_fiber *fiber_of(mrb_state *mrb, mrb_value object) {
  struct mrb_fiber *fiber = (struct mrb_fiber *)((struct RFiber *)mrb_ptr(object))->cxt;
  if (UNLIKELY(!fiber)) mrb_raise(mrb, E_FIBER_ERROR, "uninitialized Fiber");
  return fiber;
}

/* Makes the Fiber ready to be switched to, and returns what to hand it. */
static mrb_value prepare(mrb_state *mrb, struct mrb_fiber *fiber, const mrb_call *call) {
  if (fiber->status != MRB_FIBER_CREATED) return pack_arguments(mrb, call->argc, call->argv);
  char *stack = mrb_vm_take_stack(mrb);
  if (!stack) mrb_raise(mrb, E_FIBER_ERROR, "can't allocate a stack for the fiber");
  give_stack(fiber, stack);
  fiber->sp = mrb_vm_prepare_stack(stack, run_fiber, mrb);
  fiber->first_call = call;
  return NIL;
}

static void check_resumable(mrb_state *mrb, const struct mrb_fiber *fiber) {
  const char *problem = NULL;
  if (fiber->status == MRB_FIBER_TERMINATED) {
    problem = "attempt to resume a terminated fiber";
  } else if (fiber->status == MRB_FIBER_RUNNING) {
    problem = "attempt to resume the current fiber";
  } else if (fiber->resumer) {
    problem = "attempt to resume a resumed fiber (double resume)";
  } else if (fiber->status == MRB_FIBER_RESUMED) {
    problem = "attempt to resume a resuming fiber";
  } else if (fiber->status == MRB_FIBER_TRANSFERRED) {
    problem = "attempt to resume a transferring fiber";
  }
  if (problem) mrb_raise(mrb, E_FIBER_ERROR, problem);
}

ALWAYS_INLINE mrb_value resume_with(mrb_state *mrb, struct mrb_fiber *fiber, mrb_value value) {
  fiber->resumer = mrb->fiber;
  mrb->fiber->resumed = fiber;
  return switch_to(mrb, fiber, value, MRB_FIBER_RESUMED);
}

struct resumption {
  mrb_state *mrb;
  mrb_call call;
};

static mrb_value resume_checked(void *data) {
  const struct resumption *resumption = data;
  mrb_state *mrb = resumption->mrb;
  struct mrb_fiber *fiber = fiber_of(mrb, resumption->call.self);
  check_resumable(mrb, fiber);
  return resume_with(mrb, fiber, prepare(mrb, fiber, &resumption->call));
}

static NOINLINE mrb_value resume_slowly(mrb_state *mrb, mrb_value object, mrb_int argc, const mrb_value *argv,
                                        mrb_bool keywords) {
  struct resumption resumption = {mrb, {.self = object, .argv = argv, .argc = argc, .keywords = keywords}};
  return mrb_vm_enter(mrb, resume_checked, &resumption);
}

static NOINLINE mrb_value resume_one_slowly(mrb_state *mrb, mrb_value object, mrb_value value) {
  return resume_slowly(mrb, object, !mrb_undef_p(value), &value, FALSE);
}

MRB_API mrb_value mrb_vm_fiber_resume(mrb_state *mrb, mrb_value object, mrb_value value) {
  struct mrb_fiber *fiber = (struct mrb_fiber *)((struct RFiber *)mrb_ptr(object))->cxt;
  if (UNLIKELY(!fiber || fiber->status != MRB_FIBER_SUSPENDED || in_host(mrb)))
    return resume_one_slowly(mrb, object, value);
  return resume_with(mrb, fiber, mrb_undef_p(value) ? NIL : value);
}

MRB_API mrb_value mrb_fiber_resume(mrb_state *mrb, mrb_value object, mrb_int argc, const mrb_value *argv) {
  return UNLIKELY(argc > 1) ? resume_slowly(mrb, object, argc, argv, FALSE)
                            : mrb_vm_fiber_resume(mrb, object, argc ? argv[0] : UNDEF);
}

static NOINLINE mrb_value refuse_to_yield(mrb_state *mrb) {
  mrb_raise(mrb, E_FIBER_ERROR, "attempt to yield on a not resumed fiber");
}

MRB_API mrb_value mrb_vm_fiber_yield(mrb_state *mrb, mrb_value value) {
  struct mrb_fiber *resumer = mrb->fiber->resumer;
  if (UNLIKELY(!resumer)) return refuse_to_yield(mrb);
  mrb->fiber->resumer = NULL;
  return switch_to(mrb, resumer, mrb_undef_p(value) ? NIL : value, MRB_FIBER_SUSPENDED);
}

MRB_API mrb_value mrb_fiber_yield(mrb_state *mrb, mrb_int argc, const mrb_value *argv) {
  return mrb_vm_fiber_yield(mrb, pack_arguments(mrb, argc, argv));
}

/* The Fiber class */

static void attach(mrb_state *mrb, struct RFiber *object, struct mrb_fiber *fiber) {
  object->cxt = (struct mrb_context *)fiber;
  fiber->object = object;
  mrb_gc_barrier_all(mrb, object);
}

static mrb_value initialize(mrb_state *mrb, mrb_value self, mrb_value block) {
  if (mrb_nil_p(block)) mrb_raise(mrb, E_ARGUMENT_ERROR, "tried to create Proc object without a block");
  if (((struct RFiber *)mrb_ptr(self))->cxt) mrb_raise(mrb, E_RUNTIME_ERROR, "cannot initialize twice");
  block = mrb_vm_keep_block(mrb, block);
  mrb_value storage = mrb_nil_p(mrb->fiber->storage) ? NIL : mrb_hash_dup(mrb, mrb->fiber->storage);
  struct mrb_fiber *fiber = mrb_malloc(mrb, sizeof(struct mrb_fiber));
  *fiber = (struct mrb_fiber){.fields.context.ci = &mrb->vm->base_frame, .block = block, .storage = storage};
  attach(mrb, mrb_ptr(self), fiber);
  return self;
}

MRB_API mrb_value mrb_fiber_new(mrb_state *mrb, const struct RProc *block) {
  return initialize(mrb, mrb_vm_allocate(mrb, mrb_obj_value(mrb->vm->fiber_class)), object_or_nil(block));
}

MRB_API mrb_value mrb_fiber_alive_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(fiber_of(mrb, self)->status != MRB_FIBER_TERMINATED);
}

mrb_value mrb_vm_running_fiber(mrb_state *mrb) { return object_or_nil(mrb->fiber->object); }

static mrb_value fiber_initialize(mrb_state *mrb, mrb_value self) {
  check_argc(mrb, 0, ARGS->keywords);
  initialize(mrb, self, BLOCK);
  mrb_value storage = ARGC ? mrb_hash_fetch(mrb, ARG(0), mrb_symbol_value(MRB_SYM(storage)), mrb_true_value())
                           : mrb_true_value();
  if (!mrb_true_p(storage)) {
    fiber_of(mrb, self)->storage =
        mrb_nil_p(storage) ? NIL : mrb_hash_dup(mrb, mrb_ensure_hash_type(mrb, storage));
    mrb_gc_barrier_all(mrb, mrb_ptr(self));
  }
  return self;
}

static mrb_value fiber_resume(mrb_state *mrb, mrb_value self) {
  return ARGS->keywords ? resume_slowly(mrb, self, ARGC, ARGS->argv, TRUE)
                        : mrb_fiber_resume(mrb, self, ARGC, ARGS->argv);
}

static mrb_value fiber_yield(mrb_state *mrb, mrb_value self) {
  return mrb_fiber_yield(mrb, ARGC, ARGS->argv);
}

static mrb_value fiber_transfer(mrb_state *mrb, mrb_value self) {
  struct mrb_fiber *fiber = fiber_of(mrb, self);
  if (fiber->status == MRB_FIBER_RESUMED)
    mrb_raise(mrb, E_FIBER_ERROR, "attempt to transfer to a resuming fiber");
  if (fiber->status == MRB_FIBER_SUSPENDED)
    mrb_raise(mrb, E_FIBER_ERROR, "attempt to transfer to a yielding fiber");
  if (fiber->status == MRB_FIBER_TERMINATED) mrb_raise(mrb, E_FIBER_ERROR, "dead fiber called");
  mrb_call call = {.argv = ARGS->argv, .argc = ARGC, .keywords = ARGS->keywords};
  mrb_value value = prepare(mrb, fiber, &call);
  return fiber == mrb->fiber ? value : switch_to(mrb, fiber, value, MRB_FIBER_TRANSFERRED);
}

/* Unwinds a Fiber that has started and not ended. */
static mrb_value throw_into(mrb_state *mrb, struct mrb_fiber *fiber, mrb_value thrown) {
  while (fiber->status == MRB_FIBER_RESUMED) fiber = fiber->resumed;
  if (fiber == mrb->fiber) mrb_exc_raise(mrb, thrown);
  mrb->exc = mrb_obj_ptr(thrown);
  return fiber->status == MRB_FIBER_SUSPENDED ? resume_with(mrb, fiber, UNDEF)
                                              : switch_to(mrb, fiber, UNDEF, MRB_FIBER_TRANSFERRED);
}

static mrb_value fiber_raise(mrb_state *mrb, mrb_value self) {
  mrb_value exception = mrb_vm_exception_from(mrb, ARGC, ARGS->argv, ARGS->keywords);
  struct mrb_fiber *fiber = fiber_of(mrb, self);
  if (fiber->status == MRB_FIBER_CREATED)
    mrb_raise(mrb, E_FIBER_ERROR, "cannot raise exception on unborn fiber");
  if (fiber->status == MRB_FIBER_TERMINATED) mrb_raise(mrb, E_FIBER_ERROR, "dead fiber called");
  return throw_into(mrb, fiber, exception);
}

static mrb_value fiber_kill(mrb_state *mrb, mrb_value self) {
  struct mrb_fiber *fiber = fiber_of(mrb, self);
  if (fiber == mrb->vm->root_fiber || fiber->status == MRB_FIBER_RESUMED) {
    mrb_raise(mrb, E_FIBER_ERROR, "attempt to kill the root fiber or a resuming fiber");
  }
  if (fiber->status == MRB_FIBER_CREATED) fiber->status = MRB_FIBER_TERMINATED;
  /* A break to no tag runs every ensure clause, and no rescue clause. */
  if (fiber->status != MRB_FIBER_TERMINATED) throw_into(mrb, fiber, mrb_vm_new_break(mrb, 0, NULL, NIL));
  return self;
}

static mrb_value fiber_current(mrb_state *mrb, mrb_value self) {
  if (!mrb->fiber->object) attach(mrb, MRB_OBJ_ALLOC(mrb, MRB_TT_FIBER, mrb->vm->fiber_class), mrb->fiber);
  return mrb_vm_running_fiber(mrb);
}

static mrb_value fiber_to_s(mrb_state *mrb, mrb_value self) {
  const struct mrb_fiber *fiber = fiber_of(mrb, self);
  const char *status = fiber->status == MRB_FIBER_CREATED      ? "created"
                       : fiber->status == MRB_FIBER_RUNNING    ? "resumed"
                       : fiber->status == MRB_FIBER_TERMINATED ? "terminated"
                                                               : "suspended";
  return mrb_format(mrb, "#<%T:%v%v (%s)>", self, mrb_vm_address(mrb, self),
                    mrb_vm_location_suffix(mrb, mrb_proc_ptr(fiber->block)), status);
}

static mrb_value storage_key(mrb_state *mrb) { return mrb_symbol_value(mrb_obj_to_sym(mrb, ARG(0))); }

static mrb_value storage_get(mrb_state *mrb, mrb_value self) {
  mrb_value key = storage_key(mrb);
  return mrb_nil_p(mrb->fiber->storage) ? NIL : mrb_hash_get(mrb, mrb->fiber->storage, key);
}

static mrb_value storage_set(mrb_state *mrb, mrb_value self) {
  if (mrb_nil_p(mrb->fiber->storage)) mrb->fiber->storage = mrb_hash_new(mrb);
  if (mrb_nil_p(ARG(1))) {
    mrb_hash_delete_key(mrb, mrb->fiber->storage, storage_key(mrb));
  } else {
    mrb_hash_set(mrb, mrb->fiber->storage, storage_key(mrb), ARG(1));
  }
  return ARG(1);
}

static mrb_value fiber_storage(mrb_state *mrb, mrb_value self) {
  if (fiber_of(mrb, self) != mrb->fiber) {
    mrb_raise(mrb, E_ARGUMENT_ERROR, "Fiber storage can only be accessed from the Fiber it belongs to");
  }
  return mrb_nil_p(mrb->fiber->storage) ? mrb_hash_new(mrb) : mrb_hash_dup(mrb, mrb->fiber->storage);
}

void mrb_vm_init_fiber(mrb_state *mrb) {
  struct RClass *fiber = mrb->vm->fiber_class = mrb_define_class_id(mrb, MRB_SYM(Fiber), mrb->object_class);
  MRB_SET_INSTANCE_TT(fiber, MRB_TT_FIBER);
  PUBLIC(fiber, MRB_SYM_Q(alive), mrb_fiber_alive_p, 0);
  PUBLIC(fiber, MRB_SYM(inspect), fiber_to_s, 0);
  PUBLIC(fiber, MRB_SYM(kill), fiber_kill, 0);
  PUBLIC(fiber, MRB_SYM(raise), fiber_raise, VARIADIC);
  PUBLIC(fiber, MRB_SYM(resume), fiber_resume, VARIADIC);
  PUBLIC(fiber, MRB_SYM(storage), fiber_storage, 0);
  PUBLIC(fiber, MRB_SYM(to_s), fiber_to_s, 0);
  PUBLIC(fiber, MRB_SYM(transfer), fiber_transfer, VARIADIC);
  PRIVATE(fiber, MRB_SYM(initialize), fiber_initialize, VARIADIC);
  SINGLETON(fiber, MRB_OPSYM(aref), storage_get, 1);
  SINGLETON(fiber, MRB_OPSYM(aset), storage_set, 2);
  SINGLETON(fiber, MRB_SYM(current), fiber_current, 0);
  SINGLETON(fiber, MRB_SYM(yield), fiber_yield, VARIADIC);
}

/* The collector, which scans the running stack and arena itself. */

static void mark_contents(mrb_state *mrb, const struct mrb_fiber *fiber) {
  mrb_gc_mark_value(mrb, fiber->block);
  mrb_gc_mark_value(mrb, fiber->storage);
  if (fiber->resumer) mrb_gc_mark(mrb, (struct RBasic *)fiber->resumer->object);
  if (fiber->status == MRB_FIBER_RESUMED) mrb_gc_mark(mrb, (struct RBasic *)fiber->resumed->object);
  if (fiber == mrb->fiber || !fiber->stack) return;
  mrb_gc_mark_value(mrb, fiber->fields.errinfo);
  for (int i = 0; i < fiber->arena.count; i++) mrb_gc_mark(mrb, fiber->arena.objects[i]);
  mrb_gc_scan_range(mrb, fiber->sp, fiber->stack + STACK_BYTES);
}

void mrb_vm_mark_fiber(mrb_state *mrb, struct mrb_fiber *fiber) {
  if (fiber && fiber != mrb->vm->root_fiber) mark_contents(mrb, fiber);
}

void mrb_vm_mark_fibers(mrb_state *mrb) {
  const struct root_fiber *root = root_of(mrb);
  if (!root) return;
  mrb_gc_mark(mrb, (struct RBasic *)root->fiber.object);
  mrb_gc_mark(mrb, (struct RBasic *)mrb->fiber->object);
  mark_contents(mrb, &root->fiber);
  mark_contents(mrb, mrb->fiber);
  if (!in_host(mrb)) mrb_gc_scan_range(mrb, root->host.sp, mrb_gc_thread_stack_base());
}

void mrb_vm_free_fiber(mrb_state *mrb, struct mrb_fiber *fiber) {
  if (!fiber || fiber == mrb->vm->root_fiber || fiber == mrb->fiber) return;
  release_stack(mrb, fiber);
  mrb_free(mrb, fiber);
}

void mrb_vm_open_fibers(mrb_state *mrb) {
  mrb->fiber = mrb->vm->root_fiber = mrb_calloc(mrb, 1, sizeof(struct root_fiber));
  mrb->fiber->status = MRB_FIBER_RUNNING;
}

void mrb_vm_close_fibers(mrb_state *mrb) {
  mrb_vm_unmap_stacks(mrb);
  mrb_free(mrb, mrb->vm->root_fiber);
}
