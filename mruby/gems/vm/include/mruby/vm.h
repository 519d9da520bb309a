/* The calling convention, closures and unwinder that interpreted, compiled and C code share. */
#ifndef MRUBY_VM_H
#define MRUBY_VM_H

#include <mruby.h>

MRB_BEGIN_DECL

/* Frames are linked on the native stack; mruby.h defines mrb_frame and mrb_callinfo.
 *
 * mrb->frame is the innermost frame. Compiled code passes `up` as an argument, stores mrb->frame before each
 * call into C and never restores it. Whatever calls an entry from C puts mrb->frame back on return, so inside
 * a C method it is always that method's mrb_callinfo. */

enum mrb_site_kind { MRB_SITE_PLAIN, MRB_SITE_SCOPED, MRB_SITE_INTERPRETED, MRB_SITE_CFUNC };

typedef struct mrb_site {
  const char *file;                  /* NULL in core Ruby, which backtraces skip, as they skip C frames */
  const char *label;                 /* "foo", "block in foo", "<main>", "<class:Foo>"... */
  const struct mrb_site *inlined_in; /* the call that this one was inlined into: a further backtrace line */
  int32_t line;
  uint8_t kind;
  mrb_bool implicit; /* the call is a bare name that could be a variable, or the `===` of a `when` */
} mrb_site;

/* What SCOPED and INTERPRETED frames are. Methods that read their caller's scope need one. */
typedef struct mrb_scoped_frame {
  mrb_frame frame;
  mrb_value self;
  struct RProc *proc;
  struct REnv *env;
} mrb_scoped_frame;

/* Closures. An REnv or RProc may live on a native stack, its header all zero but for tt, flags, an REnv's aux
 * and an RProc's class. */

struct REnv {
  MRB_OBJECT_HEADER; /* aux: the number of variables */
  mrb_value *vars;   /* every access goes through this */
  struct REnv *up;   /* NULL for a method, class body or top level: the root */
  struct REnv *heap; /* itself on the heap; on the stack NULL until promoted, when vars moves to the copy */
  const struct mrb_body *body; /* read only in full environments */
};

/* The root of a scoped frame's chain always has the first two slots. */
enum { MRB_ENV_BLOCK, MRB_ENV_MATCH, MRB_ENV_REGISTERS };

/* Register r is vars[MRB_ENV_REGISTERS + r], and every level of nesting has an environment. */
#define MRB_ENV_FULL 1
/* Of a method, lambda or top level that holds a returning block, and runs under mrb_vm_catch_return. */
#define MRB_ENV_RETURN 2

struct RProc {
  MRB_OBJECT_HEADER;
  union {
    const struct mrb_body *code;
    mrb_func_t func;
    const mrb_irep *irep;
  } body;
  struct REnv *env;       /* may be NULL */
  mrb_value self;         /* a block's self; instance_eval and define_method call a stack copy with another */
  struct RProc *upper;    /* the running proc that made it */
  struct RProc *promoted; /* a stack proc's heap copy, or NULL */
  /* Only with MRB_PROC_CONTEXT. A plain block has those of `upper`. */
  struct RProc *cref;     /* the innermost class body around it, or NULL */
  struct RClass *definee; /* where `def` puts methods; NULL for the singleton class of self */
  struct RClass *owner;   /* of the method that it is or is in, or NULL */
  mrb_sym name;           /* likewise, or 0 */
  mrb_sym callee;         /* the name of the alias that this copy of a method is, or 0 */
};

#define MRB_PROC_CFUNC_FL 128
#define MRB_PROC_STRICT 256 /* a lambda or method */
/* Pass it on as a block freely, but mrb_vm_promote it before it is stored or seen by Ruby. */
#define MRB_PROC_STACK 512
#define MRB_PROC_CONTEXT 1024
/* Loaded bytecode, for mrb_top_run. It has MRB_PROC_CFUNC_FL too, since it has no mrb_body. */
#define MRB_PROC_IREP 4096

/* Returns the proc's heap copy, made once, along with those of all the stack procs and environments that it
 * reaches. */
MRB_API struct RProc *mrb_vm_promote(mrb_state *, struct RProc *);

/* The same for a block that may be nil. */
MRB_INLINE mrb_value mrb_vm_keep_block(mrb_state *mrb, mrb_value block) {
  if (mrb_nil_p(block) || !(mrb_basic_ptr(block)->flags & MRB_PROC_STACK)) return block;
  return mrb_obj_value(mrb_vm_promote(mrb, (struct RProc *)mrb_ptr(block)));
}

MRB_INLINE struct RProc *mrb_vm_context(struct RProc *running) {
  while (!(running->flags & MRB_PROC_CONTEXT)) running = running->upper;
  return running;
}

/* Equal results mean equal constant lookup, until constant_changed is called with 0. */
MRB_INLINE const void *mrb_vm_cref(struct RProc *running) { return mrb_vm_context(running)->cref; }

/* Calls */

typedef struct mrb_call {
  const mrb_frame *up;
  mrb_value self;
  struct RProc *proc;
  mrb_value block; /* nil or a Proc, maybe a stack one */
  const mrb_value *argv;
  mrb_int argc;
  mrb_bool keywords; /* the last argument is a non-empty keyword Hash, which the callee must not change */
} mrb_call;

typedef mrb_value (*mrb_entry)(mrb_state *, const mrb_call *);

/* One per irep: static data when compiled. */
typedef struct mrb_body {
  mrb_entry entry;
  /* Optional, for exactly direct_argc plain arguments.
   * A method: mrb_value (*)(const mrb_frame *up, mrb_value self, a1..an, mrb_value block).
   * A block: mrb_value (*)(const mrb_frame *up, struct RProc *self_proc, a1..an). */
  void (*direct)(void);
  int32_t direct_argc;        /* -1 if none */
  mrb_aspec aspec;            /* OP_ENTER's operand */
  uint32_t required_keywords; /* bit i: keyword i has no default */
  const char *keywords;       /* names in order of first KEY_P or KARG, separated by spaces */
  const char *locals;         /* names of registers 1..nlocals-1, separated by single spaces */
  const mrb_site *definition; /* source_location; may be NULL */
  uint32_t flags;
} mrb_body;

#define MRB_BODY_NO_ENTER 1

/* Checks and spreads the arguments, strictly unless call->proc is a plain block. `out` receives: required,
 * optional (undef if missing), rest, post, one per keyword (undef if missing), then the ** Hash if any. */
MRB_API void mrb_vm_bind(mrb_state *, const mrb_call *, const mrb_body *, mrb_value *out);

enum mrb_visibility { MRB_PUBLIC, MRB_PROTECTED, MRB_PRIVATE };

enum mrb_target_kind {
  MRB_TARGET_MISSING,
  MRB_TARGET_BODY,  /* made by def, or an alias of that */
  MRB_TARGET_CFUNC, /* a plain mrb_func_t */
  MRB_TARGET_READER,
  MRB_TARGET_WRITER,
  MRB_TARGET_OTHER /* any other proc */
};

/* What a name resolves to. */
typedef struct mrb_target {
  union {
    struct RProc *proc;
    mrb_func_t func;
    mrb_sym ivar;
  } u;
  struct RClass *owner;
  mrb_sym name;
  uint8_t kind, visibility;
  mrb_bool builtin; /* made before mrb_open returned; a later alias or copy is not */
  uint8_t flags;
} mrb_target;

MRB_API void mrb_vm_lookup(mrb_state *, struct RClass *, mrb_sym, mrb_target *out);
MRB_API void mrb_vm_lookup_super(mrb_state *, struct RProc *running, mrb_value self, mrb_target *out);

/* mrb_target.flags of a C function */
#define MRB_ARITY_MASK 31
#define MRB_ARITY_KNOWN 64
#define MRB_ARITY_CHECKED 128

extern const mrb_site mrb_vm_cfunc_site;

/* Runs a C function in a frame of its own, and cuts the arena back. `proc` may be NULL. */
static inline __attribute__((always_inline)) mrb_value mrb_vm_enter_function(
    mrb_state *mrb, mrb_func_t func, struct RProc *proc, mrb_sym name, mrb_value self, mrb_int argc,
    const mrb_value *argv, mrb_bool keywords, mrb_value block) {
  mrb_callinfo info = {{mrb->frame, &mrb_vm_cfunc_site}, self, proc, block, argv, argc, name, {keywords}};
  int arena = mrb_gc_arena_save(mrb);
  mrb->frame = &info.frame;
  mrb_value result = func(mrb, self);
  /* A stock gem may raise by setting mrb->exc and returning. */
  if (__builtin_expect(mrb->exc != NULL, 0)) mrb_exc_raise(mrb, mrb_obj_value(mrb->exc));
  mrb->frame = info.frame.up;
  mrb_gc_arena_restore(mrb, arena);
  return result;
}

/* mrb_vm_invoke for an MRB_TARGET_CFUNC, without the check of the stack. */
static inline __attribute__((always_inline)) mrb_value mrb_vm_invoke_function(
    mrb_state *mrb, const mrb_target *target, mrb_value self, mrb_int argc, const mrb_value *argv,
    mrb_bool keywords, mrb_value block) {
  if (target->flags & MRB_ARITY_CHECKED) {
    int arity = target->flags & MRB_ARITY_MASK;
    if (__builtin_expect(argc != arity, 0)) mrb_argnum_error(mrb, argc, arity, arity);
  }
  return mrb_vm_enter_function(mrb, target->u.func, NULL, target->name, self, argc, argv, keywords, block);
}

MRB_INLINE mrb_value mrb_vm_call_function(mrb_state *mrb, const mrb_target *target, mrb_value self,
                                          mrb_int argc, const mrb_value *argv, mrb_value block) {
  return mrb_vm_invoke_function(mrb, target, self, argc, argv, FALSE, block);
}

/* These take mrb->frame as the caller, and check the depth of the stack. */
MRB_API mrb_value mrb_vm_invoke(mrb_state *, const mrb_target *, mrb_value self, mrb_int argc,
                                const mrb_value *argv, mrb_bool keywords, mrb_value block);
/* `caller` is the sender's self, or undef for a call without a receiver, which may reach private methods. */
MRB_API mrb_value mrb_vm_send(mrb_state *, mrb_value caller, mrb_value self, mrb_sym, mrb_int argc,
                              const mrb_value *argv, mrb_bool keywords, mrb_value block);
MRB_API mrb_value mrb_vm_super(mrb_state *, struct RProc *running, mrb_value self, mrb_int argc,
                               const mrb_value *argv, mrb_bool keywords, mrb_value block);
/* Yields to a block or calls a Proc. Raises LocalJumpError for nil. */
MRB_API mrb_value mrb_vm_call(mrb_state *, mrb_value proc, mrb_int argc, const mrb_value *argv,
                              mrb_bool keywords, mrb_value block);
/* `&value` */
MRB_API mrb_value mrb_vm_to_block(mrb_state *, mrb_value);
/* Compiled code calls this when its frame address is below mrb->stack_limit. */
MRB_API mrb_noreturn void mrb_vm_stack_overflow(mrb_state *);

/* A Method or UnboundMethod. */
struct RMethod {
  MRB_OBJECT_HEADER;
  mrb_value receiver; /* undef if unbound */
  mrb_target target;
  struct RClass *found_from;
};

/* The caller has checked that the object's class is mrb->method_class. */
MRB_INLINE const mrb_target *mrb_vm_method_target(mrb_state *mrb, mrb_value method, mrb_value *receiver) {
  const struct RMethod *object = (const struct RMethod *)mrb_ptr(method);
  *receiver = object->receiver;
  return &object->target;
}

/* Bits of mrb->redefined: a built-in operator of that class no longer resolves to the built-in. */
enum {
  MRB_REDEFINED_INTEGER = 1,
  MRB_REDEFINED_FLOAT = 2,
  MRB_REDEFINED_ARRAY = 4,
  MRB_REDEFINED_HASH = 8,
  MRB_REDEFINED_STRING = 16,
  MRB_REDEFINED_SYMBOL = 32,
  MRB_REDEFINED_TO_S = 64 /* to_s of Integer, Symbol, nil, true or false */
};

/* In a class's flags: call mrb->class_freed for it. */
#define MRB_FL_CLASS_CACHED (1 << 11)

/* The first state that a process opens, so that compiled code reaches it at a fixed address. */
extern mrb_state mrb_first_state;

/* Unwinding: a longjmp to the innermost mrb->jmp, with mrb->exc an exception or an RBreak. */

/* Runs body. On an unwind, clears mrb->exc, stores what is in flight in *thrown and returns undef. */
MRB_API mrb_value mrb_vm_try(mrb_state *, mrb_value (*body)(void *), void *data, mrb_value *thrown);
MRB_API mrb_noreturn void mrb_vm_rethrow(mrb_state *, mrb_value thrown);
/* Run body, and end it with the value of a `break` from that block, or a `return` to that environment. */
MRB_API mrb_value mrb_vm_catch_break(mrb_state *, struct RProc *block, mrb_value (*body)(void *), void *data);
MRB_API mrb_value mrb_vm_catch_return(mrb_state *, struct REnv *env, mrb_value (*body)(void *), void *data);
/* From a block that is not running as a lambda. LocalJumpError if the target is gone or in another Fiber. */
MRB_API mrb_noreturn void mrb_vm_break(mrb_state *, struct RProc *running, mrb_value);
MRB_API mrb_noreturn void mrb_vm_return(mrb_state *, struct RProc *running, mrb_value);

/* One function per opcode with logic in it. `running` is the running proc. */

/* On the heap; promotes env and running. */
MRB_API struct RProc *mrb_vm_new_block(mrb_state *, const mrb_body *, struct REnv *, mrb_value self,
                                       struct RProc *running, mrb_bool lambda);
/* METHOD and DEF. Returns the method's proc. */
MRB_API struct RProc *mrb_vm_define(mrb_state *, struct RClass *, mrb_sym, const mrb_body *,
                                    struct RProc *running);
MRB_API mrb_value mrb_vm_exec(mrb_state *, mrb_value klass, const mrb_body *, struct RProc *running);
/* A file's top level. */
MRB_API mrb_value mrb_vm_run_top(mrb_state *, const mrb_body *);
MRB_API struct RClass *mrb_vm_definee(mrb_state *, struct RProc *running);
/* `outer` and `super` may be nil. */
MRB_API mrb_value mrb_vm_open_class(mrb_state *, struct RProc *running, mrb_value outer, mrb_value super,
                                    mrb_sym);
MRB_API mrb_value mrb_vm_open_module(mrb_state *, struct RProc *running, mrb_value outer, mrb_sym);
/* These two run no Ruby and never raise: they give undef where the next two would. */
MRB_API mrb_value mrb_vm_constant_find(mrb_state *, struct RProc *running, mrb_sym);
MRB_API mrb_value mrb_vm_constant_find_in(mrb_state *, mrb_value scope, mrb_sym);
MRB_API mrb_value mrb_vm_constant(mrb_state *, struct RProc *running, mrb_sym);
MRB_API mrb_value mrb_vm_constant_in(mrb_state *, mrb_value scope, mrb_sym);
MRB_API void mrb_vm_constant_set(mrb_state *, struct RProc *running, mrb_sym, mrb_value);
/* NULL if it is not defined. Good until constant_changed is called with that name or 0. */
MRB_API struct RClass *mrb_vm_class_variable_holder(struct RProc *running, mrb_sym);
MRB_API mrb_value mrb_vm_class_variable(mrb_state *, struct RProc *running, mrb_sym);
MRB_API void mrb_vm_class_variable_set(mrb_state *, struct RProc *running, mrb_sym, mrb_value);
MRB_API void mrb_vm_alias(mrb_state *, struct RProc *running, mrb_sym new_name, mrb_sym old_name);
MRB_API void mrb_vm_undef(mrb_state *, struct RProc *running, mrb_sym);
/* RESCUE: false for an RBreak. */
MRB_API mrb_bool mrb_vm_rescues(mrb_state *, mrb_value thrown, mrb_value klass);
/* AREF and APOST: the Array itself, or its to_ary, else undef. */
MRB_API mrb_value mrb_vm_destructure(mrb_state *, mrb_value);
/* ARYCAT; with nil, a fresh Array (ARYSPLAT too). */
MRB_API mrb_value mrb_vm_array_append(mrb_state *, mrb_value array_or_nil, mrb_value splatted);
MRB_API void mrb_vm_hash_append(mrb_state *, mrb_value hash, mrb_value splatted);
/* What STRCAT appends. */
MRB_API mrb_value mrb_vm_to_s(mrb_state *, mrb_value);

/* `$~` of the nearest frame of user Ruby. The environment that holds it is NULL if that frame is not scoped.
 */
MRB_API struct REnv *mrb_vm_match_env(mrb_state *);
MRB_API mrb_value mrb_vm_match_get(mrb_state *);
MRB_API void mrb_vm_match_set(mrb_state *, mrb_value);
/* `$~ = value`, which checks the type. */
MRB_API void mrb_vm_match_assign(mrb_state *, mrb_value);
/* The file of the nearest frame of user Ruby, or NULL. */
MRB_API const char *mrb_vm_caller_file(mrb_state *);

/* For methods written in C */

/* The running C method's argc, argv, keywords, block and mid, as in mrb_call. argv stays valid until it
 * returns. The block may be a stack one, as is that of "^" in mrb_get_args; "&" gives a heap one. */
MRB_INLINE const mrb_callinfo *mrb_vm_args(mrb_state *mrb) { return (const mrb_callinfo *)mrb->frame; }

/* Calls a method with a C function as its block. The function may end that call with
 * mrb_vm_break(mrb, call->proc, value). A block that is kept and called later raises LocalJumpError. */
typedef mrb_value (*mrb_block_func)(mrb_state *, const mrb_call *, void *data);
MRB_API mrb_value mrb_vm_iterate(mrb_state *, mrb_value self, mrb_sym, mrb_int argc, const mrb_value *argv,
                                 mrb_bool keywords, mrb_block_func, void *data);

/* Calls the method if the object responds to it, else returns undef. */
MRB_API mrb_value mrb_vm_try_send(mrb_state *, mrb_value self, mrb_sym, mrb_int argc, const mrb_value *argv);
/* Whether the name resolves to a built-in method for that object. */
MRB_API mrb_bool mrb_vm_builtin_p(mrb_state *, mrb_value self, mrb_sym);
/* Defines a public method of kind MRB_TARGET_READER or MRB_TARGET_WRITER. `ivar` may be any Symbol. */
MRB_API void mrb_vm_define_attribute(mrb_state *, struct RClass *, mrb_sym name, enum mrb_target_kind,
                                     mrb_sym ivar);
MRB_API void mrb_vm_set_visibility(mrb_state *, struct RClass *, mrb_sym, enum mrb_visibility);
/* mrb_define_method_id, but private. mrb_define_module_function's instance method is private too. */
MRB_API void mrb_define_private_method_id(mrb_state *, struct RClass *, mrb_sym, mrb_func_t, mrb_aspec);

/* Whether this Fiber is inside mrb_vm_guard_recursion with the same name and identical objects. */
MRB_API mrb_bool mrb_vm_recursing(mrb_state *, mrb_sym, mrb_value object, mrb_value other);
MRB_API mrb_value mrb_vm_guard_recursion(mrb_state *, mrb_sym, mrb_value object, mrb_value other,
                                         mrb_value (*body)(mrb_state *, void *), void *data);

MRB_END_DECL

#endif
