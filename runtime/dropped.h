// Stand-ins for the gems and methods that a program cannot reach. One file of the program includes this.
#ifndef RUNTIME_DROPPED_H_
#define RUNTIME_DROPPED_H_

#include <mruby.h>
#include <mruby/vm.h>

#include <cstdio>
#include <cstdlib>

namespace rb {

[[noreturn]] inline void called_dropped(mrb_state* mrb, mrb_sym name) {
  std::fprintf(stderr, "bc2cpp: internal error: '%s' was dropped as unreachable\n", mrb_sym_name(mrb, name));
  std::abort();
}

extern "C" mrb_value rb_dropped_function(mrb_state* mrb, mrb_value) {
  called_dropped(mrb, mrb_vm_args(mrb)->mid);
}

mrb_value enter_dropped(mrb_state* mrb, const mrb_call* call) { called_dropped(mrb, call->proc->name); }

extern "C" const mrb_body rb_dropped_body = {enter_dropped, nullptr, -1};

}  // namespace rb

// The C++ library's own brings a demangler with it.
namespace __gnu_cxx {
void __verbose_terminate_handler() {
  std::fputs("uncaught C++ exception\n", stderr);
  std::abort();
}
}  // namespace __gnu_cxx

#define RB_DROP_GEM(start) \
  extern "C" void start(mrb_state*) {}
#define RB_DROP_FUNCTION(name) \
  extern "C" [[gnu::alias("rb_dropped_function")]] mrb_value name(mrb_state*, mrb_value);
#define RB_DROP_BODY(name)                                      \
  namespace rb {                                                \
  [[gnu::alias("rb_dropped_body")]] extern const mrb_body name; \
  }

#endif  // RUNTIME_DROPPED_H_
