#include <cstring>

#include "runtime/internal.h"

#ifdef RB_MANY_STATES

// The linker defines these.
extern "C" char __start_rb_state[], __stop_rb_state[];

namespace rb {

__thread mrb_state* running_state;

void open_data(mrb_state* mrb) {
  size_t bytes = word(__stop_rb_state) - word(__start_rb_state);
  mrb->compiled_data =
      word(std::memcpy(mrb_malloc(mrb, bytes), __start_rb_state, bytes)) - word(__start_rb_state);
}

void close_data(mrb_state* mrb) { mrb_free(mrb, as<void>(word(__start_rb_state) + mrb->compiled_data)); }

}  // namespace rb

#else

namespace rb {

void open_data(mrb_state* mrb) {
  if (mrb != state())
    mrb_raise(mrb, E_RUNTIME_ERROR, "a compiled program has one mrb_state; use mruby_cpp_library for more");
}

void close_data(mrb_state*) {}

}  // namespace rb

#endif
