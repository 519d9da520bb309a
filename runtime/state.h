// The mrb_state that compiled code runs in, and the data that belongs to it.
//
// In a program there is one state, and its data is static. With RB_MANY_STATES the static data is only a
// model: each state has a copy of the whole section, and RB_OWN finds a variable's twin in it. Pointers that
// variables start with point into the model, so they go through RB_OWN too.
#ifndef RUNTIME_STATE_H_
#define RUNTIME_STATE_H_

#include <mruby.h>
#include <mruby/vm.h>

#define RB_INLINE inline __attribute__((always_inline))

namespace rb {

#ifdef RB_MANY_STATES

extern __thread mrb_state* running_state;

RB_INLINE mrb_state* state() { return running_state; }
RB_INLINE void adopt(mrb_state* mrb) { running_state = mrb; }

template <class T>
RB_INLINE T& twin(T& model) {
  auto address = reinterpret_cast<uintptr_t>(&model);
  __asm__("" : "+r"(address));  // The compiler must not take the sum for a part of the model.
  return *reinterpret_cast<T*>(address + state()->compiled_data);
}

#define RB_PER_STATE __attribute__((section("rb_state")))
#define RB_OWN(variable) twin(variable)

#else

RB_INLINE mrb_state* state() { return &mrb_first_state; }
RB_INLINE void adopt(mrb_state*) {}

#define RB_PER_STATE
#define RB_OWN(variable) (variable)

#endif

#define RB_SYM(n) RB_OWN(sym)[n]

// Runs compiled code for C, which may itself have been called from another state's. A raise skips the end of
// this, so compiled code also adopts its state again whenever C returns to it.
template <class Call>
RB_INLINE auto within(mrb_state* mrb, const Call& call) {
  mrb_state* outer = state();
  adopt(mrb);
  auto result = call();
  adopt(outer);
  return result;
}

}  // namespace rb

#endif  // RUNTIME_STATE_H_
