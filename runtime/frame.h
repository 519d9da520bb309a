// Frames, the environments and blocks in them, and the ways out of them.
#ifndef RUNTIME_FRAME_H_
#define RUNTIME_FRAME_H_

#include "runtime/value.h"

namespace rb {

using Up = const mrb_frame*;

struct Frame {
  int point;    // where the other copy of the function takes over
  int handler;  // the point that catches what is raised now, or 0
  int escaped;  // not 0 once a closure that the typed copy does not know of may be alive
  Value caught;
  mrb_frame link;

  Value hand_back(int landing) {
    point = landing;
    return kUndef;
  }
};

// With `link`, an mrb_scoped_frame.
struct ScopedFrame : Frame {
  Value shown_self, shown_proc;
  REnv* shown_env;

  void show(Value self, Value proc, REnv* env) { shown_self = self, shown_proc = proc, shown_env = env; }
};

// Keeps C data for as long as the frame, used or not: collecting it might close a file or drop a lock.
RB_INLINE Value retain(volatile Value& slot, Value value) {
  if (is_heap(value) && as(value)->tt == MRB_TT_CDATA) slot = value;
  return value;
}

// A place in the source, in a running frame. Nothing is stored until something is called from it.
struct Here {
  mrb_frame* frame;
  const mrb_site* site;

  RB_INLINE Up enter() const {
    frame->site = site;
    return frame;
  }
};
#define RB_AT(n) (Here{&s.link, sites + (n)})

[[noreturn]] RB_COLD void stack_overflow(Up up);
RB_INLINE void check_stack(Up up) {
#ifdef __x86_64__
  bool exhausted;
  __asm__ volatile("cmp %1, %%rsp" : "=@ccb"(exhausted) : "m"(state()->stack_limit));
#else
  char* top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  bool exhausted = top < state()->stack_limit;
#endif
  if (RB_UNLIKELY(exhausted)) stack_overflow(up);
}

RB_INLINE void write_header(void* object, RClass* c, mrb_vtype type, unsigned flags, uint32_t aux) {
  static_cast<Value*>(object)[0] = word(c);
  static_cast<Value*>(object)[1] = Value(type) | Value(flags) << 16 | Value(aux) << 32;
}

template <int kSize>
struct Env {
  REnv env;
  Value storage[kSize ? kSize : 1];

  RB_INLINE Env& init(Value up, unsigned flags) {
    write_header(&env, nullptr, MRB_TT_ENV, flags, kSize);
    env.vars = reinterpret_cast<mrb_value*>(storage), env.up = as<REnv>(up), env.heap = nullptr;
    return *this;
  }
  RB_INLINE Env& head(Value block) {
    storage[MRB_ENV_BLOCK] = block, storage[MRB_ENV_MATCH] = kNil;
    return *this;
  }
  RB_INLINE void name_with(const mrb_body* body) { env.flags |= MRB_ENV_FULL, env.body = body; }
  RB_INLINE void clear(int first) {
    for (int i = first; i < kSize; i++) storage[i] = kNil;
  }
};

RB_INLINE Value env_up(Value env) { return word(as<REnv>(env)->up); }
RB_INLINE Value load(Value env, int index) { return as<REnv>(env)->vars[index].w; }
template <Barrier kBarrier>
RB_INLINE void store(Value env, int index, Value value) {
  as<REnv>(env)->vars[index].w = value;
  if (REnv* heap = as<REnv>(env)->heap; kBarrier != Barrier::kNever && heap) barrier<kBarrier>(heap, value);
}
void save_variable(Value env, int index, Value value);

// A block on the stack.
struct Block : RProc {
  RB_INLINE void init(const mrb_body* code, Value captured, Value receiver, Value running) {
    write_header(this, state()->proc_class, MRB_TT_PROC, MRB_PROC_STACK, 0);
    body.code = code, env = as<REnv>(captured), self.w = receiver, upper = as<RProc>(running),
    promoted = nullptr;
  }
};

RB_INLINE Value outer_env(Value proc) { return word(as<RProc>(proc)->env); }
RB_INLINE Value block_self(Value proc) { return as<RProc>(proc)->self.w; }
RB_INLINE bool is_lambda(Value proc) { return as<RProc>(proc)->flags & MRB_PROC_STRICT; }
Value promote(Value block);
Value make_lambda(const mrb_body* body, Value env, Value self, Value running);
Value to_block(Here here, Value value);
Value make_symbol_block(Value& slot, Value symbol);
RB_INLINE Value symbol_block(Value& slot, Value symbol) {
  return slot ? slot : make_symbol_block(slot, symbol);
}

// Either copy of a function returns undef to have the other go on at frame.point.
using Copy = Value (*)(Frame&);
// Runs a function that has handlers, or that a `return` in a block may end. `target` may be null.
Value run_protected(Frame& frame, Copy typed, Copy generic, REnv* target);
Value run_catching_return(Frame& frame, Copy generic, REnv* target);

// Runs a long generic copy, given the piece that each point is in.
Value run_pieces(Frame& frame, const Copy* pieces);

// In a lambda these return the value.
Value break_from(Here here, Value proc, Value value);
Value return_from(Here here, Value proc, Value value);
void rethrow(Here here, Value thrown, bool unless_exception);
bool rescues(Here here, Value thrown, Value klass);
void jump_error(Here here, const char* message);

}  // namespace rb

#endif  // RUNTIME_FRAME_H_
