/* Short ways into the VM, for the runtime and for core methods that call Ruby in a loop. */
#ifndef MRUBY_VM_DIRECT_H
#define MRUBY_VM_DIRECT_H

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/heap.h>
#include <mruby/vm.h>

MRB_BEGIN_DECL

#define MRB_VM_INLINE static inline __attribute__((always_inline))

/* Whether C may skip the body's entry. In a library it may not, since the entry finds the state's data. */
MRB_VM_INLINE mrb_bool mrb_vm_direct_p(const mrb_state *mrb, const mrb_body *body) {
  return body->direct && !mrb->compiled_data && (char *)__builtin_frame_address(0) >= mrb->stack_limit;
}

/* Calls a direct function that takes `count` words, from one to three, after its frame. */
MRB_VM_INLINE mrb_value mrb_vm_call_direct(mrb_state *mrb, const mrb_body *body, int count, uintptr_t a,
                                           uintptr_t b, uintptr_t c) {
  typedef uintptr_t word;
  const mrb_frame *up = mrb->frame;
  mrb_value result;
  result.w = count == 1   ? ((word(*)(const mrb_frame *, word))body->direct)(up, a)
             : count == 2 ? ((word(*)(const mrb_frame *, word, word))body->direct)(up, a, b)
                          : ((word(*)(const mrb_frame *, word, word, word))body->direct)(up, a, b, c);
  mrb->frame = up;
  return result;
}

/* mrb_vm_call without keywords or a block, which leaves the arena as it was. */
MRB_API mrb_value mrb_vm_yield_slowly(mrb_state *, mrb_value block, mrb_int argc, const mrb_value *argv);

MRB_VM_INLINE mrb_value mrb_vm_yield(mrb_state *mrb, mrb_value block, mrb_int argc, const mrb_value *argv) {
  const struct RProc *proc = (const struct RProc *)mrb_ptr(block);
  if (mrb_proc_p(block) && !(proc->flags & MRB_PROC_CFUNC_FL) && mrb_vm_direct_p(mrb, proc->body.code)) {
    const mrb_body *body = proc->body.code;
    mrb_bool lenient = !(proc->flags & MRB_PROC_STRICT);
    if (body->direct_argc == 1) {
      if (argc == 1) return mrb_vm_call_direct(mrb, body, 2, block.w, argv[0].w, 0);
    } else if (body->direct_argc == 2) {
      mrb_bool spreads = argc == 1 && lenient && mrb_array_p(argv[0]) && RARRAY_LEN(argv[0]) >= 2;
      const mrb_value *both = spreads ? RARRAY_PTR(argv[0]) : argv;
      if (spreads || argc == 2) return mrb_vm_call_direct(mrb, body, 3, block.w, both[0].w, both[1].w);
    } else if (body->direct_argc == 0 && (lenient || argc == 0)) {
      return mrb_vm_call_direct(mrb, body, 1, block.w, 0, 0);
    }
  }
  return mrb_vm_yield_slowly(mrb, block, argc, argv);
}

/* Calls a method, even a private one, with no argument or one. It leaves the arena as it was. */
MRB_API mrb_value mrb_vm_ask(mrb_state *, mrb_value self, mrb_sym, mrb_int argc, mrb_value argument);
MRB_API mrb_bool mrb_vm_responds(mrb_state *, mrb_value self, mrb_sym, mrb_bool include_private);
/* Precedes a call of method_missing for a name that has no method, so that its `super` can say so. */
MRB_API void mrb_vm_note_missing(mrb_state *, mrb_bool could_be_variable);

/* Fiber#resume and Fiber.yield with one value, or for undef none. They can be tail calls. */
MRB_API mrb_value mrb_vm_fiber_resume(mrb_state *, mrb_value fiber, mrb_value value);
MRB_API mrb_value mrb_vm_fiber_yield(mrb_state *, mrb_value value);

/* Sets `$~` in what mrb_vm_match_env gave. */
MRB_VM_INLINE void mrb_vm_match_store(mrb_state *mrb, struct REnv *env, mrb_value match) {
  env->vars[MRB_ENV_MATCH] = match;
  if (env->heap) mrb_gc_barrier(mrb, env->heap, match);
}

/* Copies of a proc that run with another self */

#define MRB_PROC_REBOUND 4 /* a copy of `upper`, whose `break` it shares */
#define MRB_PROC_METHOD 8  /* a method's own context */

MRB_VM_INLINE void mrb_vm_copy_context(struct RProc *to, const struct RProc *from) {
  to->cref = from->cref;
  to->definee = from->definee;
  to->owner = from->owner;
  to->name = from->name;
  to->callee = from->callee;
}

MRB_VM_INLINE uint16_t mrb_vm_flags_of_copy(const struct RProc *proc) {
  return (proc->flags & (MRB_PROC_STRICT | MRB_PROC_CFUNC_FL | MRB_PROC_METHOD)) | MRB_PROC_CONTEXT |
         MRB_PROC_REBOUND;
}

MRB_VM_INLINE void mrb_vm_fill_copy(struct RProc *copy, struct RProc *proc, mrb_value self) {
  copy->body = proc->body;
  copy->env = proc->env;
  copy->self = self;
  copy->upper = (proc->flags & (MRB_PROC_REBOUND | MRB_PROC_METHOD)) == MRB_PROC_REBOUND ? proc->upper : proc;
  copy->promoted = NULL;
  mrb_vm_copy_context(copy, mrb_vm_context(proc));
}

/* Makes `copy`, which is on the stack, a block that runs with another self. */
MRB_VM_INLINE void mrb_vm_rebind(struct RProc *copy, struct RProc *block, mrb_value self) {
  copy->c = block->c && block->c->tt != MRB_TT_CLASS ? mrb_class_real(block->c) : block->c;
  copy->tt = MRB_TT_PROC;
  copy->gc = 0;
  copy->flags = mrb_vm_flags_of_copy(block) | MRB_PROC_STACK;
  copy->aux = 0;
  mrb_vm_fill_copy(copy, block, self);
}

/* The names of Symbols that were used lately */

typedef struct mrb_short_name {
  mrb_sym symbol;
  uint8_t length;
  mrb_bool names_ivar;
  char text[26];
} mrb_short_name;

/* NULL unless the name is short and ASCII. Good until the next call. */
MRB_API const mrb_short_name *mrb_vm_short_name(mrb_state *, mrb_sym);
/* The String's Symbol if it is short and ASCII, else 0. */
MRB_API mrb_sym mrb_vm_short_symbol(mrb_state *, mrb_value string);

/* mrb_obj_to_sym */
MRB_VM_INLINE mrb_sym mrb_vm_to_symbol(mrb_state *mrb, mrb_value name) {
  if (mrb_symbol_p(name)) return mrb_symbol(name);
  mrb_sym symbol = mrb_string_p(name) ? mrb_vm_short_symbol(mrb, name) : 0;
  return symbol ? symbol : mrb_obj_to_sym(mrb, name);
}

MRB_END_DECL

#endif
