// Calling a target that is already known, for the runtime's own files.
#ifndef RUNTIME_DISPATCH_H_
#define RUNTIME_DISPATCH_H_

#include "runtime/internal.h"

namespace rb {

constexpr int kMaxDirectArgc = 4;

// The method's direct function, if it has one for that many arguments.
RB_INLINE void (*direct_function(const mrb_target& target, Int argc))() {
  bool fits = target.kind == MRB_TARGET_BODY && target.u.proc->body.code->direct_argc == argc;
  return fits ? target.u.proc->body.code->direct : nullptr;
}

// Calls a direct function with up to kMaxDirectArgc arguments, and then `last`.
template <class... Last>
RB_INLINE Value call_direct(void (*function)(), Up up, Value first, Int argc, const Value* argv,
                            Last... last) {
  switch (argc) {
    case 0:
      return call_as(function, up, first, last...);
    case 1:
      return call_as(function, up, first, argv[0], last...);
    case 2:
      return call_as(function, up, first, argv[0], argv[1], last...);
    case 3:
      return call_as(function, up, first, argv[0], argv[1], argv[2], last...);
    default:
      return call_as(function, up, first, argv[0], argv[1], argv[2], argv[3], last...);
  }
}

RB_INLINE Value invoke(Up up, const mrb_target& target, Value self, Int argc, const Value* argv,
                       bool keywords, Value block) {
  if (auto direct = direct_function(target, argc); direct && argc <= kMaxDirectArgc && !keywords) {
    return call_direct(direct, up, self, argc, argv, block);
  }
  return call_mruby(up, [&](mrb_state* mrb) {
    return mrb_vm_invoke(mrb, &target, {self}, argc, values(argv), keywords, {block});
  });
}

// Sends through a cache, which it fills if it can.
Value send_cached(Up up, Cache& cache, Value self, Int argc, const Value* argv, bool keywords, Value block);

}  // namespace rb

#endif  // RUNTIME_DISPATCH_H_
