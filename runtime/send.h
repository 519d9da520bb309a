// The built-in `send`, as a direct call.
#ifndef RUNTIME_SEND_H_
#define RUNTIME_SEND_H_

#include "runtime/call.h"

namespace rb {

// What `send` has resolved since the last change to any method.
struct Resolved {
  Value key;  // the Symbol and the number of arguments
  RClass* c;
  void (*direct)();
  Value padding = 0;
};
constexpr uint32_t kResolvedCount = 1024;
extern RB_PER_STATE Resolved resolved[kResolvedCount];

RB_INLINE Value resolved_key(Value name, Int argc) { return name + (argc << 8); }
RB_INLINE Resolved& resolved_for(RClass* c, Value name, Int argc) {
  return RB_OWN(resolved)[(symbol_of(name) + c->aux * 8 + uint32_t(argc) * 341) % kResolvedCount];
}

// `argv` starts with the name.
Value send_unresolved(Up up, Value self, Int argc, const Value* argv, Value block);

template <class... Args>
RB_NOINLINE Value resolve_and_send(Up up, Value self, Value block, Value name, Args... args) {
  Value argv[] = {name, args...};
  return send_unresolved(up, self, 1 + sizeof...(args), argv, block);
}

template <class... Args>
RB_INLINE Value send_named(Up up, RClass* c, Value self, Value block, Value name, Args... args) {
  const Resolved& known = resolved_for(c, name, sizeof...(args));
  if (RB_UNLIKELY(known.key != resolved_key(name, sizeof...(args)) || known.c != c))
    return resolve_and_send(up, self, block, name, args...);
  return call_as(known.direct, up, self, args..., block);
}

// These two take a heap object.
template <class... Args>
RB_INLINE Value send_to_object(Here here, Value self, Value block, Value name, Args... args) {
  return send_named(here.enter(), as(self)->c, self, block, name, args...);
}
Value send_elements(Up up, Value self, Value array, Value block);
RB_INLINE Value send_array_to_object(Here here, Value self, Value block, Value array) {
  const Value* argv = elements(array);
  Int argc = array_length(array);
  if (argc == 1) return send_to_object(here, self, block, argv[0]);
  if (argc == 2) return send_to_object(here, self, block, argv[0], argv[1]);
  if (argc == 3) return send_to_object(here, self, block, argv[0], argv[1], argv[2]);
  if (argc == 4) return send_to_object(here, self, block, argv[0], argv[1], argv[2], argv[3]);
  return send_elements(here.enter(), self, array, block);
}

}  // namespace rb

#endif  // RUNTIME_SEND_H_
