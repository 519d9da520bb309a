// Calling a target that is already known, for the runtime's own files.
#ifndef RUNTIME_DISPATCH_H_
#define RUNTIME_DISPATCH_H_

#include <mruby/vm_direct.h>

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

// Calls a method or block through its entry.
RB_INLINE Value call_entry(Up up, RProc* proc, Value self, Int argc, const Value* argv, bool keywords,
                           Value block) {
  check_stack(up);
  mrb_call call = {up, {self}, proc, {block}, values(argv), argc, keywords};
  return call_mruby(up, [&](mrb_state* mrb) { return proc->body.code->entry(mrb, &call); });
}

// The function for an entry whose target is a C function that takes this many arguments.
template <class... Args>
RB_NOINLINE Value call_native(Up up, Value self, Args... args, Value block, Entry* entry) {
  Value argv[sizeof...(args) + !sizeof...(args)] = {args...};
  mrb_state* mrb = state();
  mrb->frame = up;
  const mrb_target& target = entry->target;
  Value result = mrb_vm_enter_function(mrb, target.u.func, nullptr, target.name, {self}, sizeof...(args),
                                       values(argv), false, {block})
                     .w;
  adopt(mrb);
  return result;
}

Value invoke_indirectly(Up up, const mrb_target& target, Value self, Int argc, const Value* argv,
                        bool keywords, Value block);

RB_INLINE Value invoke(Up up, const mrb_target& target, Value self, Int argc, const Value* argv,
                       bool keywords, Value block) {
  if (auto direct = direct_function(target, argc); direct && argc <= kMaxDirectArgc && !keywords) {
    return call_direct(direct, up, self, argc, argv, block);
  }
  return invoke_indirectly(up, target, self, argc, argv, keywords, block);
}

// Has a cache forget when a method that its entries call in turn changes.
void watch_also(Cache& cache, Cache::Delegate delegate, mrb_sym name);

// Sends through a cache, which it fills if it can.
Value send_cached(Up up, Cache& cache, Value self, Int argc, const Value* argv, bool keywords, Value block);

}  // namespace rb

#endif  // RUNTIME_DISPATCH_H_
