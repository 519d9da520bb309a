/* The interpreter. A Ruby call is a native call, with registers on the native stack until a block that
 * outlives the call moves them to the heap. */
#include "interpreter.h"

#include <mruby/range.h>

struct frame {
  interpreted_frame head;
  mrb_state *mrb;
  struct code *code;
  mrb_value caught;               /* for the handler that is about to start */
  mrb_value spread, spread_array; /* the last value that was spread over variables, and its to_ary */
  struct REnv env;
  struct RProc block; /* of the call in progress */
};

/* Flags of the breaks that carry a frame's own return or jump through its ensure clauses. */
enum { PENDING_RETURN = 1, PENDING_JUMP = 2 };

static mrb_value execute(mrb_state *, const mrb_call *, struct frame *);

static mrb_value *registers(const struct frame *frame) { return frame->env.vars + MRB_ENV_REGISTERS; }

/* Entering */

/* Returns where to start, which depends on how many optional arguments there are. */
static NOINLINE const struct instruction *bind(mrb_state *mrb, const mrb_call *call, struct frame *frame) {
  const struct code *code = frame->code;
  mrb_aspec aspec = code->head.body.aspec;
  if (code->head.body.flags & MRB_BODY_NO_ENTER) {
    for (mrb_int i = 0; i < call->argc && i + 1 < code->head.irep->nlocals; i++)
      registers(frame)[i + 1] = call->argv[i];
    if (code->kind == CODE_TOP && !call->up->up) mrb->vm->top_env = mrb_vm_promote_env(mrb, &frame->env);
    return code->instructions;
  }
  int required = MRB_ASPEC_REQ(aspec), optional = MRB_ASPEC_OPT(aspec), keywords = MRB_ASPEC_KEY(aspec);
  int positional = required + optional + MRB_ASPEC_REST(aspec) + MRB_ASPEC_POST(aspec);
  mrb_value values[positional + keywords + 1];
  mrb_vm_bind_keywords(mrb, call, &code->head.body, code->keywords, values);
  mrb_value block = MRB_ASPEC_BLOCK(aspec) ? mrb_vm_keep_block(mrb, call->block) : call->block;
  mrb_value *parameter = registers(frame) + 1;
  int defaulted = 0;
  for (int i = 0; i < positional; i++) {
    defaulted += mrb_undef_p(values[i]);
    *parameter++ = mrb_undef_p(values[i]) ? NIL : values[i];
  }
  for (int i = 0; i < keywords; i++) registers(frame)[code->head.irep->nregs + i] = values[positional + i];
  if (keywords || MRB_ASPEC_KDICT(aspec))
    *parameter++ = MRB_ASPEC_KDICT(aspec) ? values[positional + keywords] : NIL;
  if (parameter < registers(frame) + code->head.irep->nlocals) *parameter = block;
  return code->instructions + (optional - defaulted);
}

/* Handlers */

/* The innermost one around `pc`. With `destination`, only an ensure that a jump to there would leave. */
static const struct handler *find_handler(const struct code *code, const struct instruction *pc,
                                          mrb_bool ensure_only, const struct instruction *destination) {
  for (int i = code->head.irep->clen - 1; i >= 0; i--) {
    const struct handler *handler = &code->handlers[i];
    if (pc < handler->begin || pc >= handler->end || (ensure_only && !handler->ensure)) continue;
    return destination && destination > handler->begin && destination <= handler->end ? NULL : handler;
  }
  return NULL;
}

static mrb_value continue_frame(void *frame) { return execute(((struct frame *)frame)->mrb, NULL, frame); }

static mrb_value run_with_handlers(void *data) {
  struct frame *frame = data;
  mrb_state *mrb = frame->mrb;
  if (!frame->code->head.irep->clen) return continue_frame(frame);
  mrb_value errinfo = registers(frame)[frame->code->errinfo_register] = mrb->errinfo, result, thrown;
  while (mrb_undef_p(result = mrb_vm_try(mrb, continue_frame, frame, &thrown))) {
    const struct handler *handler = find_handler(frame->code, frame->head.pc, mrb_break_p(thrown), NULL);
    if (!handler) {
      mrb->errinfo = errinfo;
      mrb_vm_rethrow(mrb, thrown);
    }
    frame->head.pc = handler->target;
    frame->caught = thrown;
  }
  mrb->errinfo = errinfo;
  return result;
}

static NOINLINE mrb_value run_guarded(mrb_state *mrb, struct frame *frame) {
  frame->mrb = mrb;
  frame->caught = NIL;
  if (!frame->code->holds_return ||
      !(frame->code->kind == CODE_TOP || frame->head.scope.proc->flags & MRB_PROC_STRICT)) {
    return run_with_handlers(frame);
  }
  frame->env.flags |= MRB_ENV_RETURN;
  if (frame->env.heap) frame->env.heap->flags |= MRB_ENV_RETURN;
  return mrb_vm_catch_return(mrb, &frame->env, run_with_handlers, frame);
}

/* Calls */

static NOINLINE void fill_site(mrb_state *mrb, struct site *site, struct RClass *c, mrb_bool to_self) {
  const mrb_target *target = &site->target;
  site->target = *cached_method(mrb, c, site->name);
  site->key = c;
  site->serial = mrb->method_serial;
  site->mode = MODE_OTHER;
  if (target->visibility != MRB_PUBLIC && !to_self) return;
  if (target->kind == MRB_TARGET_BODY) {
    site->mode = MODE_BODY;
  } else if (target->kind == MRB_TARGET_CFUNC) {
    site->mode = target->u.func == mrb_vm_proc_call     ? MODE_PROC_CALL
                 : target->u.func == mrb_vm_block_given ? MODE_BLOCK_GIVEN
                                                        : MODE_CFUNC;
  } else if (target->kind == MRB_TARGET_READER) {
    int slot = mrb_class_ivar_lookup(mrb, c, target->u.ivar);
    if (slot >= 0) site->mode = MODE_SLOT, site->slot = (uint16_t)slot;
  }
}

ALWAYS_INLINE mrb_bool has_slot(mrb_value object, unsigned slot) {
  return mrb_object_p(object) && slot < mrb_obj_ptr(object)->slot_count;
}

ALWAYS_INLINE mrb_value read_slot(mrb_value object, unsigned slot) {
  mrb_value value = mrb_obj_ptr(object)->slots[slot];
  return mrb_undef_p(value) ? NIL : value;
}

ALWAYS_INLINE mrb_value enter(mrb_state *mrb, const struct frame *frame, struct RProc *proc, mrb_value self,
                              mrb_int argc, const mrb_value *argv, mrb_bool keywords, mrb_value block) {
  mrb_call call = {&frame->head.scope.frame, self, proc, block, argv, argc, keywords};
  mrb_value result = proc->body.code->entry(mrb, &call);
  mrb->frame = &frame->head.scope.frame;
  return result;
}

ALWAYS_INLINE mrb_value call_block(mrb_state *mrb, const struct frame *frame, mrb_value callee, mrb_int argc,
                                   const mrb_value *argv, mrb_bool keywords, mrb_value block) {
  struct RProc *proc = mrb_proc_ptr(callee);
  if (UNLIKELY(!proc || !has_body(proc))) return mrb_vm_call(mrb, callee, argc, argv, keywords, block);
  return enter(mrb, frame, proc, proc->self, argc, argv, keywords, block);
}

ALWAYS_INLINE mrb_value block_of(const struct frame *frame) {
  return root_env((struct REnv *)&frame->env)->vars[MRB_ENV_BLOCK];
}

ALWAYS_INLINE mrb_value send(mrb_state *mrb, const struct frame *frame, const struct instruction *pc,
                             mrb_value self, mrb_int argc, const mrb_value *argv, mrb_bool keywords,
                             mrb_value block) {
  struct site *site = pc->site;
  struct RClass *c = class_of(mrb, self);
  if (UNLIKELY(site->key != c || site->serial != mrb->method_serial))
    fill_site(mrb, site, c, pc->b & CALL_SELF);
  if (site->mode == MODE_BODY)
    return enter(mrb, frame, site->target.u.proc, self, argc, argv, keywords, block);
  if (site->mode == MODE_CFUNC)
    return mrb_vm_invoke_function(mrb, &site->target, self, argc, argv, keywords, block);
  if (site->mode == MODE_SLOT && argc == 0 && has_slot(self, site->slot)) return read_slot(self, site->slot);
  if (site->mode == MODE_PROC_CALL) return call_block(mrb, frame, self, argc, argv, keywords, block);
  if (site->mode == MODE_BLOCK_GIVEN && argc == 0) return mrb_bool_value(!mrb_nil_p(block_of(frame)));
  return mrb_vm_send(mrb, pc->b & CALL_SELF ? UNDEF : frame->head.scope.self, self, site->name, argc, argv,
                     keywords, block);
}

struct general_call {
  mrb_state *mrb;
  struct frame *frame;
  mrb_call call;
};

static mrb_value dispatch(void *data) {
  const struct general_call *general = data;
  const struct frame *frame = general->frame;
  const struct instruction *pc = frame->head.pc;
  const mrb_call *call = &general->call;
  mrb_state *mrb = general->mrb;
  if (pc->b & CALL_YIELD)
    return mrb_vm_call(mrb, block_of(frame), call->argc, call->argv, call->keywords, NIL);
  if (pc->b & CALL_SUPER)
    return mrb_vm_super(mrb, frame->head.scope.proc, call->self, call->argc, call->argv, call->keywords,
                        call->block);
  return send(mrb, frame, pc, call->self, call->argc, call->argv, call->keywords, call->block);
}

static mrb_value add_pairs(mrb_state *mrb, mrb_value hash, const mrb_value *pairs, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) mrb_hash_set(mrb, hash, pairs[2 * i], pairs[2 * i + 1]);
  return hash;
}

static NOINLINE mrb_value send_general(mrb_state *mrb, struct frame *frame, const struct instruction *pc) {
  mrb_value *receiver = registers(frame) + pc->a, *arguments = receiver + 1;
  mrb_int argc = pc->c & 15, keyword_count = pc->c >> 4;
  mrb_value *keywords = arguments + (argc == PACKED ? 1 : argc);
  struct general_call general = {
      mrb,
      frame,
      {.self = pc->b & CALL_SELF ? frame->head.scope.self : *receiver, .argv = arguments, .argc = argc}};
  mrb_call *call = &general.call;
  const struct code *literal = pc->site->block;
  if (literal) {
    struct RProc *block = &frame->block;
    memcpy(block, &(struct RBasic){.c = mrb->proc_class, .tt = MRB_TT_PROC, .flags = MRB_PROC_STACK},
           sizeof(struct RBasic));
    block->body.code = &literal->head.body;
    block->env = &frame->env;
    block->self = frame->head.scope.self;
    block->upper = frame->head.scope.proc;
    block->promoted = NULL;
    call->block = mrb_obj_value(block);
  } else if (pc->b & CALL_BLOCK) {
    call->block = mrb_vm_to_block(mrb, keywords[keyword_count == PACKED ? 1 : 2 * keyword_count]);
  }
  if (keyword_count) {
    mrb_value hash = keyword_count == PACKED ? *keywords
                                             : add_pairs(mrb, mrb_hash_new_capa(mrb, keyword_count), keywords,
                                                         (uint32_t)keyword_count);
    call->keywords = mrb_hash_p(hash) && !mrb_hash_empty_p(mrb, hash);
    call->argc += call->keywords;
    *keywords = hash;
    mrb_gc_protect(mrb, hash);
  }
  if (argc == PACKED) {
    mrb_value array = *arguments;
    if (call->keywords) mrb_ary_push(mrb, array, *keywords);
    mrb_gc_protect(mrb, array);
    call->argv = RARRAY_PTR(array);
    call->argc = RARRAY_LEN(array);
  }
  return literal && literal->breaks ? mrb_vm_catch_break(mrb, &frame->block, dispatch, &general)
                                    : dispatch(&general);
}

static NOINLINE mrb_value send_operator(mrb_state *mrb, const struct frame *frame, mrb_sym name,
                                        mrb_value self, mrb_value argument) {
  return mrb_vm_send(mrb, frame->head.scope.self, self, name, 1, &argument, FALSE, NIL);
}

/* Turns the instruction that made the literal's String into one that loads the result. */
static NOINLINE mrb_value send_once(mrb_state *mrb, const struct frame *frame, const struct instruction *pc) {
  const mrb_value *receiver = registers(frame) + pc->a;
  mrb_value literal = call_method(mrb, *receiver, pc->site->name, pc->c, receiver + 1);
  mrb_vm_keep_literal(mrb, frame->code, literal);
  *(struct instruction *)(pc - 1 - pc->c) =
      (struct instruction){.operation = DO_LOAD_AND_SKIP, .a = pc->a, .b = pc->c + 2u, .value = literal};
  return literal;
}

/* Other instructions */

static NOINLINE void learn_slot(mrb_state *mrb, struct site *site, mrb_value self) {
  int slot = mrb_object_p(self) ? mrb_class_ivar_lookup(mrb, mrb_basic_ptr(self)->c, site->name) : -1;
  if (slot < 0) return;
  site->key = mrb_basic_ptr(self)->c;
  site->serial = mrb->method_serial;
  site->slot = (uint16_t)slot;
}

ALWAYS_INLINE mrb_bool knows_slot(const mrb_state *mrb, const struct site *site, mrb_value self) {
  return !mrb_immediate_p(self) && site->key == mrb_basic_ptr(self)->c &&
         site->serial == mrb->method_serial && site->slot < mrb_obj_ptr(self)->slot_count;
}

/* Undef is not kept, so that const_missing runs each time. */
static mrb_bool learn_constant(mrb_state *mrb, struct site *site, const void *key, mrb_value value) {
  if (mrb_undef_p(value)) return FALSE;
  if (!mrb_immediate_p(value)) mrb_gc_pin(mrb_basic_ptr(value));
  site->key = key;
  site->serial = mrb->constant_serial;
  site->constant = value;
  return TRUE;
}

static struct REnv *outer_env(const struct frame *frame, unsigned level) {
  struct REnv *env = frame->env.up;
  while (level--) env = env->up;
  return env;
}

/* Only the first target of a multiple assignment calls to_ary. */
static mrb_value destructure(mrb_state *mrb, struct frame *frame, mrb_value value, mrb_int index) {
  if (mrb_array_p(value)) return value;
  if (index == 0 || !identical(frame->spread, value)) {
    frame->spread_array = mrb_vm_destructure(mrb, value);
    frame->spread = value;
  }
  return frame->spread_array;
}

static NOINLINE mrb_value element_for_assignment(mrb_state *mrb, struct frame *frame, mrb_value value,
                                                 mrb_int index) {
  mrb_value array = destructure(mrb, frame, value, index);
  return !mrb_undef_p(array) ? mrb_ary_entry(array, index) : index == 0 ? value : NIL;
}

/* `*rest, a, b = value`, after `before` other targets. */
static NOINLINE void split_rest(mrb_state *mrb, struct frame *frame, const struct instruction *pc) {
  mrb_value value = registers(frame)[pc->a], array = destructure(mrb, frame, value, pc->b);
  if (mrb_undef_p(array)) array = mrb_ary_new_from_values(mrb, 1, &value);
  mrb_int before = pc->b, count = RARRAY_LEN(array) - before - pc->c;
  if (count < 0) count = 0;
  mrb_value rest = count ? mrb_ary_new_from_values(mrb, count, RARRAY_PTR(array) + before) : mrb_ary_new(mrb);
  mrb_value *out = registers(frame) + pc->a;
  *out++ = rest;
  for (int i = 0; i < pc->c; i++) out[i] = mrb_ary_entry(array, before + count + i);
}

static mrb_int floor_divide(mrb_int a, mrb_int b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

ALWAYS_INLINE mrb_bool is_plain_array(const mrb_state *mrb, mrb_value value) {
  return !mrb_immediate_p(value) && mrb_basic_ptr(value)->c == mrb->array_class &&
         !(mrb->redefined & MRB_REDEFINED_ARRAY);
}

#define R(i) regs[i]
#define A R(pc->a)
#define B R(pc->a + 1)
#define SELF frame->head.scope.self
#define RUNNING frame->head.scope.proc
#define GO_TO(instruction) goto *labels[(pc = (instruction))->operation]
#define NEXT GO_TO(pc + 1)
/* For an instruction that may raise, allocate, or run Ruby, which may move the registers. */
#define PERFORM(statement)            \
  do {                                \
    frame->head.pc = pc;              \
    statement;                        \
    mrb_gc_arena_restore(mrb, arena); \
    regs = registers(frame);          \
  } while (0)
#define THEN(statement) \
  PERFORM(statement);   \
  NEXT
#define RESULT(expression)       \
  PERFORM(value = (expression)); \
  A = value;                     \
  NEXT
#define SET(expression) \
  do {                  \
    A = (expression);   \
    NEXT;               \
  } while (0)
#define FIXNUMS(x, y) LIKELY((x).w &(y).w & 1 && !(mrb->redefined & MRB_REDEFINED_INTEGER))
#define FLOATS (mrb_flonum_p(A) && mrb_flonum_p(B) && !(mrb->redefined & MRB_REDEFINED_FLOAT))
#define FLOAT_OPERATION(operator) \
  if (FLOATS && mrb_flonum_encode(mrb_flonum_decode(A) operator mrb_flonum_decode(B), &value)) SET(value)
/* A fixnum's word is 2n + 1. */
#define ADD_WORDS(builtin, other)                                                   \
  if (FIXNUMS(A, other) && !builtin((intptr_t)A.w, (intptr_t)(other).w - 1, &word)) \
  SET((mrb_value){(uintptr_t)word})
#define COMPARE(operator, name)                                                        \
  if (FIXNUMS(A, B)) SET(mrb_bool_value((intptr_t)A.w operator(intptr_t) B.w));        \
  if (FLOATS) SET(mrb_bool_value(mrb_flonum_decode(A) operator mrb_flonum_decode(B))); \
  RESULT(send_operator(mrb, frame, MRB_OPSYM(name), A, B))

/* Starts a new frame for `call`, or with NULL continues `frame`. */
static mrb_value execute(mrb_state *mrb, const mrb_call *call, struct frame *frame) {
  static const void *const labels[] = {
#define X(name) &&do_##name,
      INSTRUCTIONS(X)
#undef X
  };
  struct frame own;
  const struct instruction *pc;
  const struct handler *handler;
  const int arena = mrb_gc_arena_save(mrb);
  mrb_value value, *regs;
  intptr_t word;

  if (call) {
    struct code *code = (struct code *)call->proc->body.code;
    if (UNLIKELY(!code->instructions)) mrb->frame = call->up, mrb_vm_translate(mrb, code);
    mrb_value *vars = __builtin_alloca(code->variable_count * sizeof(mrb_value));
    if (UNLIKELY((char *)vars < mrb->stack_limit)) mrb->frame = call->up, mrb_vm_stack_overflow(mrb);
    memset(vars, 0, code->variable_count * sizeof(mrb_value));
    frame = &own;
    own.head.scope = (mrb_scoped_frame){{call->up, &code->head.site}, call->self, call->proc, &own.env};
    own.head.pc = pc = code->instructions;
    own.code = code;
    own.env = (struct REnv){NULL,
                            MRB_TT_ENV,
                            0,
                            MRB_ENV_FULL | MRB_ENV_UNBARRIERED,
                            code->variable_count,
                            vars,
                            call->proc->env,
                            NULL,
                            &code->head.body};
    mrb->frame = &own.head.scope.frame;
    regs = vars + MRB_ENV_REGISTERS;
    vars[MRB_ENV_BLOCK] = call->block;
    R(0) = call->self;
    if (LIKELY(call->argc == code->plain_argc)) {
      for (mrb_int i = 0; i < call->argc; i++) R(i + 1) = call->argv[i];
      if (!mrb_nil_p(call->block) && call->argc + 1 < code->head.irep->nlocals)
        R(call->argc + 1) = call->block;
    } else {
      own.head.pc = NULL;
      own.head.pc = pc = bind(mrb, call, frame);
    }
    if (UNLIKELY(code->guarded)) {
      value = run_guarded(mrb, frame);
      goto finish;
    }
  } else {
    pc = frame->head.pc;
  }
  regs = registers(frame);
  GO_TO(pc);

do_MOVE:
  SET(R(pc->b));
do_LOAD:
  SET(pc->value);
do_LOAD_AND_SKIP:
  A = pc->value;
  GO_TO(pc + pc->b);
do_GETGV:
  SET(*pc->cell);
do_SETGV:
  mrb_gv_cell_set(pc->cell, A);
  NEXT;
do_GET_MATCH:
  SET(mrb_vm_match_get(mrb));
do_SET_MATCH:
  THEN(mrb_vm_match_assign(mrb, A));
do_GET_ERRINFO:
  SET(mrb->errinfo);
do_GETIV:
  if (LIKELY(knows_slot(mrb, pc->site, R(0)))) SET(read_slot(R(0), pc->site->slot));
  RESULT((learn_slot(mrb, pc->site, SELF), mrb_iv_get(mrb, SELF, pc->site->name)));
do_SETIV:
  if (LIKELY(knows_slot(mrb, pc->site, R(0)) && !mrb_frozen_p(mrb_basic_ptr(R(0))))) {
    mrb_obj_slot_set(mrb, mrb_obj_ptr(R(0)), pc->site->slot, A);
    NEXT;
  }
  THEN((mrb_iv_set(mrb, SELF, pc->site->name, A), learn_slot(mrb, pc->site, SELF)));
do_GETCV:
  RESULT(mrb_vm_class_variable(mrb, RUNNING, pc->name));
do_SETCV:
  THEN(mrb_vm_class_variable_set(mrb, RUNNING, pc->name, A));
do_GETCONST:
  if (LIKELY(pc->site->serial == mrb->constant_serial && pc->site->key == mrb_vm_cref(RUNNING)) ||
      learn_constant(mrb, pc->site, mrb_vm_cref(RUNNING),
                     mrb_vm_constant_find(mrb, RUNNING, pc->site->name))) {
    SET(pc->site->constant);
  }
  RESULT(mrb_vm_constant(mrb, RUNNING, pc->site->name));
do_GETMCNST:
  if (LIKELY(pc->site->serial == mrb->constant_serial && pc->site->key == mrb_ptr(A)) ||
      learn_constant(mrb, pc->site, mrb_ptr(A), mrb_vm_constant_find_in(mrb, A, pc->site->name))) {
    SET(pc->site->constant);
  }
  RESULT(mrb_vm_constant_in(mrb, A, pc->site->name));
do_SETCONST:
  THEN(mrb_vm_constant_set(mrb, RUNNING, pc->name, A));
do_SETMCNST:
  THEN(mrb_const_set(mrb, B, pc->name, A));
do_GETUPVAR:
  SET(outer_env(frame, pc->c)->vars[MRB_ENV_REGISTERS + pc->b]);
do_SETUPVAR : {
  struct REnv *env = outer_env(frame, pc->c);
  env->vars[MRB_ENV_REGISTERS + pc->b] = A;
  if (env->heap) mrb_gc_barrier(mrb, env->heap, A);
  NEXT;
}
do_GETIDX:
  if (is_plain_array(mrb, A) && mrb_fixnum_p(B) && (size_t)mrb_fixnum(B) < (size_t)RARRAY_LEN(A))
    SET(RARRAY_PTR(A)[mrb_fixnum(B)]);
  RESULT(send_operator(mrb, frame, MRB_OPSYM(aref), A, B));
do_SETIDX:
  if (is_plain_array(mrb, A) && mrb_fixnum_p(B) && (size_t)mrb_fixnum(B) < (size_t)RARRAY_LEN(A)) {
    RESULT((mrb_ary_set(mrb, A, mrb_fixnum(B), R(pc->a + 2)), R(pc->a + 2)));
  }
  RESULT(mrb_vm_send(mrb, SELF, A, MRB_OPSYM(aset), 2, &B, FALSE, NIL));
do_JMP:
  GO_TO(pc->target);
do_JMPIF:
  if (mrb_test(A)) GO_TO(pc->target);
  NEXT;
do_JMPNOT:
  if (!mrb_test(A)) GO_TO(pc->target);
  NEXT;
do_JMPNIL:
  if (mrb_nil_p(A)) GO_TO(pc->target);
  NEXT;

do_LEAVE:
  if (pc->c && (handler = find_handler(frame->code, pc, TRUE, pc->target))) {
    PERFORM(frame->caught = mrb_vm_new_break(mrb, PENDING_JUMP, pc, NIL));
    GO_TO(handler->target);
  }
leave:
  mrb->errinfo = R(pc->b);
  GO_TO(pc->target);
do_EXCEPT:
  A = frame->caught;
  frame->caught = NIL;
  mrb->errinfo = R(pc->b) = mrb_exception_p(A) ? A : R(pc->value.w);
  NEXT;
do_RESCUE:
  PERFORM(value = mrb_bool_value(mrb_vm_rescues(mrb, A, R(pc->b))));
  R(pc->b) = value;
  NEXT;
do_RAISEIF : {
  if (mrb_nil_p(A)) NEXT;
  const struct RBreak *pending = mrb_ptr(A);
  frame->head.pc = pc;
  if (!mrb_break_p(A) || !pending->flags) mrb_vm_rethrow(mrb, A);
  const struct instruction *jump = (const struct instruction *)pending->ci_break_index;
  if ((handler = find_handler(frame->code, pc, TRUE, jump ? jump->target : NULL))) {
    frame->caught = A;
    GO_TO(handler->target);
  }
  value = pending->val;
  if (!jump) goto finish;
  pc = jump;
  goto leave;
}
do_BREAK:
do_RETURN_BLK:
  frame->head.pc = pc;
  if (!(RUNNING->flags & MRB_PROC_STRICT))
    (pc->operation == DO_BREAK ? mrb_vm_break : mrb_vm_return)(mrb, RUNNING, A);
do_RETURN_ENSURED:
  if ((handler = find_handler(frame->code, pc, TRUE, NULL))) {
    PERFORM(frame->caught = mrb_vm_new_break(mrb, PENDING_RETURN, NULL, A));
    GO_TO(handler->target);
  }
do_RETURN:
  value = A;
finish:
  if (UNLIKELY(frame->env.heap) && frame == &own) {
    /* Closures need only the locals. */
    own.env.heap->aux = MRB_ENV_REGISTERS + own.code->head.irep->nlocals;
    mrb_gc_unbarriered_end(own.env.heap);
  }
  return value;

do_SEND:
  RESULT(send(mrb, frame, pc, pc->b & CALL_SELF ? R(0) : A, pc->c, &B, FALSE, NIL));
do_SEND_GENERAL:
  RESULT(send_general(mrb, frame, pc));
do_SEND_ONCE:
  RESULT(send_once(mrb, frame, pc));
do_YIELD:
  RESULT(call_block(mrb, frame, block_of(frame), pc->c, &B, FALSE, NIL));
do_KEY_P:
  SET(mrb_bool_value(!mrb_undef_p(R(pc->b))));
do_BLKPUSH:
  SET(block_of(frame));

do_ADD:
  ADD_WORDS(__builtin_add_overflow, B);
  FLOAT_OPERATION(+);
  RESULT(send_operator(mrb, frame, MRB_OPSYM(add), A, B));
do_SUB:
  ADD_WORDS(__builtin_sub_overflow, B);
  FLOAT_OPERATION(-);
  RESULT(send_operator(mrb, frame, MRB_OPSYM(sub), A, B));
do_ADDI:
  ADD_WORDS(__builtin_add_overflow, mrb_fixnum_value(pc->b));
  RESULT(send_operator(mrb, frame, MRB_OPSYM(add), A, mrb_fixnum_value(pc->b)));
do_SUBI:
  ADD_WORDS(__builtin_sub_overflow, mrb_fixnum_value(pc->b));
  RESULT(send_operator(mrb, frame, MRB_OPSYM(sub), A, mrb_fixnum_value(pc->b)));
do_MUL:
  if (FIXNUMS(A, B) && !__builtin_mul_overflow(mrb_fixnum(A), (intptr_t)B.w - 1, &word))
    SET((mrb_value){(uintptr_t)word + 1});
  FLOAT_OPERATION(*);
  RESULT(send_operator(mrb, frame, MRB_OPSYM(mul), A, B));
do_DIV:
  if (FIXNUMS(A, B) && mrb_fixnum(B) > 0) SET(mrb_fixnum_value(floor_divide(mrb_fixnum(A), mrb_fixnum(B))));
  FLOAT_OPERATION(/);
  RESULT(send_operator(mrb, frame, MRB_OPSYM(div), A, B));
do_EQ:
  if (mrb_symbol_p(A) && !(mrb->redefined & MRB_REDEFINED_SYMBOL)) SET(mrb_bool_value(identical(A, B)));
  COMPARE(==, eq);
do_LT:
  COMPARE(<, lt);
do_LE:
  COMPARE(<=, le);
do_GT:
  COMPARE(>, gt);
do_GE:
  COMPARE(>=, ge);

do_ARRAY:
  RESULT(mrb_ary_new_from_values(mrb, pc->b, &R(pc->value.w)));
do_ARYCAT:
  RESULT(mrb_vm_array_append(mrb, A, B));
do_ARYPUSH:
  THEN(mrb_ary_cat(mrb, A, &B, pc->b));
do_ARYSPLAT:
  RESULT(mrb_vm_array_append(mrb, NIL, A));
do_AREF:
  value = R(pc->b);
  if (mrb_array_p(value)) SET(pc->c < RARRAY_LEN(value) ? RARRAY_PTR(value)[pc->c] : NIL);
  RESULT(element_for_assignment(mrb, frame, value, pc->c));
do_ASET:
  THEN(mrb_ary_set(mrb, R(pc->b), pc->c, A));
do_APOST:
  THEN(split_rest(mrb, frame, pc));
do_INTERN:
  RESULT(mrb_str_intern(mrb, A));
do_STRING:
  RESULT(mrb_str_new(mrb, pc->text, pc->b));
do_STRCAT:
  value = A;
  THEN(mrb_str_cat_str(mrb, value, mrb_vm_to_s(mrb, B)));
do_HASH:
  RESULT(add_pairs(mrb, mrb_hash_new_capa(mrb, pc->b), &A, pc->b));
do_HASHADD:
  THEN(add_pairs(mrb, A, &B, pc->b));
do_HASHCAT:
  THEN(mrb_vm_hash_append(mrb, A, B));
do_RANGE:
  RESULT(mrb_range_new(mrb, A, B, pc->c));
do_BLOCK:
  RESULT(mrb_obj_value(mrb_vm_new_block(mrb, &pc->code->head.body, &frame->env, SELF, RUNNING, pc->c)));

do_CLASS:
  RESULT(mrb_vm_open_class(mrb, RUNNING, A, B, pc->name));
do_MODULE:
  RESULT(mrb_vm_open_module(mrb, RUNNING, A, pc->name));
do_EXEC:
  RESULT(mrb_vm_exec(mrb, A, &pc->code->head.body, RUNNING));
do_DEF:
  RESULT(
      (mrb_vm_define(mrb, mrb_class_ptr(A), pc->b, &pc->code->head.body, RUNNING), mrb_symbol_value(pc->b)));
do_ALIAS:
  THEN(mrb_vm_alias(mrb, RUNNING, pc->name, pc->b));
do_UNDEFINE:
  THEN(mrb_vm_undef(mrb, RUNNING, pc->name));
do_SCLASS:
  RESULT(mrb_singleton_class(mrb, A));
do_TCLASS:
  RESULT(mrb_obj_value(mrb_vm_definee(mrb, RUNNING)));
do_ERR:
  frame->head.pc = pc;
  mrb_exc_raise(mrb, mrb_exc_new(mrb, E_LOCALJUMP_ERROR, pc->text, pc->b));
}

mrb_value mrb_vm_interpret(mrb_state *mrb, const mrb_call *call) { return execute(mrb, call, NULL); }
