// Calls whose target is found at run time.
#ifndef RUNTIME_CALL_H_
#define RUNTIME_CALL_H_

#include "runtime/collections.h"
#include "runtime/frame.h"
#include "runtime/guard.h"

namespace rb {

using Function = void (*)();

template <class... Args>
RB_INLINE Value call_as(void (*function)(), Up up, Args... args) {
  return reinterpret_cast<Value (*)(Up, Args...)>(function)(up, args...);
}

// What one name resolves to for one class.
struct alignas(64) Entry {
  RClass* c = nullptr;
  // Takes what a direct function does, then the entry, which a direct function ignores.
  void (*function)() = nullptr;
  mrb_target target = {};
  RProc* delegate = nullptr;  // the method_missing or initialize that it calls
  int slot = 0;               // of an attribute
  uint32_t position = 0;      // or its place in a table
  bool forwards = false;      // the built-in `send`
};
extern Entry no_entry;

struct Cache;

// Offers a quicker function for an entry that resolves to a C function, or null. See shortcuts.cc.
using Shortcut = Function(Cache& cache, Entry& entry, Value self);

// The entries for one name, by class number. It grows when two classes collide.
struct Cache : Watcher {
  enum Access : uint8_t { kPublic, kFromSender, kPrivate };
  enum Delegate : uint8_t { kMethodMissing = 1, kInitialize = 2 };

  Entry* entries = &no_entry;
  uint32_t mask = 0;
  int8_t argc;  // -1 if it varies
  Access access;
  uint8_t delegates = 0;  // those whose names it watches
  const Value* name;
  Shortcut* shortcut;

  constexpr Cache(const Value* symbol, int count, Access reach, Shortcut* quicker = nullptr)
      : argc(int8_t(count)), access(reach), name(symbol), shortcut(quicker) {}
  RB_INLINE Entry* entry_for(RClass* c) const { return entries + (c->aux & mask); }
};

// The self of the call about to be made through a kFromSender cache, for protected methods.
extern RB_PER_STATE Value sender;

Value send_missed(Here here, Cache& cache, Value block, Values self_and_arguments);

template <class... Args>
RB_INLINE Value send_inline(Here here, Cache& cache, Value block, Value self, Args... args) {
  RClass* c = class_of(self);
  Entry* entry = cache.entry_for(c);
  if (RB_UNLIKELY(entry->c != c)) return send_missed(here, cache, block, {self, args...});
  return reinterpret_cast<Value (*)(Up, Value, Args..., Value, Entry*)>(entry->function)(
      here.enter(), self, args..., block, entry);
}

// The block's direct function, if it has one for that many arguments.
RB_INLINE void (*direct_function(Value block, int argc))() {
  RProc* proc = as<RProc>(block);
  bool fits = proc && !(proc->flags & MRB_PROC_CFUNC_FL) && proc->body.code->direct_argc == argc;
  return RB_LIKELY(fits) ? proc->body.code->direct : nullptr;
}
template <class... Args>
Value yield_slowly(Up up, Value block, Args... args);

// What to call in order to yield to a block. It is the same for as long as the block lives.
template <class... Args>
RB_INLINE Value yielder(Value block) {
  void (*direct)() = direct_function(block, sizeof...(Args));
  return direct ? reinterpret_cast<Value>(direct) : reinterpret_cast<Value>(yield_slowly<Args...>);
}
template <class... Args>
RB_INLINE Value yield_through(Here here, Value function, Value block, Args... args) {
  return call_as(reinterpret_cast<void (*)()>(function), here.enter(), block, args...);
}

template <class... Args>
RB_INLINE Value yield_inline(Here here, Value block, Args... args) {
  return yield_through(here, yielder<Args...>(block), block, args...);
}

// The same out of line, for up to four arguments. call_block is `block.call`, where the block may be nil.
template <class... Args>
Value send(Here here, Cache& cache, Value block, Value self, Args... args);
template <class... Args>
Value yield(Here here, Value block, Args... args);
template <class... Args>
Value call_block(Here here, Value block, Args... args);

// Any arguments at all.
struct Arguments {
  enum { kSplat = 1, kKeywordHash = 2, kBreaks = 4 };

  Values list;  // positional ones, then keywords' values, then their names
  int keyword_count;
  Value block;
  int flags;
};

// What `super` last resolved to. Any change to a method outdates it.
struct SuperSite {
  RClass *c, *owner;
  mrb_sym name;
  uint32_t epoch;
  mrb_target target;
};

template <class... Args>
Value send_super(Here here, SuperSite& site, Value running, Value block, Value self, Args... args);
Value send_with(Here here, Cache& cache, Value self, const Arguments& arguments);
Value send_array(Here here, Cache& cache, Value self, Value array, Value block);
Value yield_with(Here here, Value block, bool spelled_call, const Arguments& arguments);
Value super_with(Here here, SuperSite& site, Value running, Value self, const Arguments& arguments);

// Operators, which try the built-in cases first.
using Operator = Value(Here here, Cache& cache, Value x, Value y);
Operator op_add, op_subtract, op_multiply, op_divide, op_modulo, op_and, op_or, op_xor, op_shift_left,
    op_shift_right, op_equal, op_unequal, op_less, op_at_most, op_greater, op_at_least, op_index;
Value op_index_assign(Here here, Cache& cache, Value x, Value index, Value value);

RB_INLINE bool intact(uint32_t classes) { return !(state()->redefined & classes); }
RB_INLINE bool plain_array(Value x) { return is_kind<Kind::kArray>(x) && intact(MRB_REDEFINED_ARRAY); }
RB_INLINE Value op_index_inline(Here here, Cache& cache, Value x, Value index) {
  return is_fixnum(index) && plain_array(x) ? array_at(x, Int(index) >> 1)
                                            : send_inline(here, cache, kNil, x, index);
}

RB_INLINE Value op_index_assign_inline(Here here, Cache& cache, Value x, Value index, Value value) {
  if (!is_fixnum(index) || !plain_array(x)) return send_inline(here, cache, kNil, x, index, value);
  array_put<Barrier::kOften>(here, x, Int(index) >> 1, value);
  return value;
}

// Entries, through which C and the interpreter call compiled code.
void bind_arguments(const mrb_call* call, const mrb_body* body, Value* parameters);
template <int kArgc>
mrb_value enter_method(mrb_state* mrb, const mrb_call* call);
template <int kArgc>
mrb_value enter_block(mrb_state* mrb, const mrb_call* call);

}  // namespace rb

#endif  // RUNTIME_CALL_H_
