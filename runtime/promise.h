// What the slots of a settled object are known to hold. bc2cpp/prove/promise.go says why that stays true.
#ifndef RUNTIME_PROMISE_H_
#define RUNTIME_PROMISE_H_

#include <mruby.h>
#include <mruby/ivar.h>

#include "runtime/frame.h"
#include "runtime/guard.h"

namespace rb {

// A promise is a Kind, and these.
constexpr uint8_t kPromiseSet = 32, kPromiseNilable = 64;

RB_INLINE bool keeps(uint8_t promise, Value value) {
  Kind kind = Kind(promise % kPromiseSet);
  if (value == kUndef) return !(promise & kPromiseSet);
  if (kind == Kind::kAny || (value == kNil && (promise & kPromiseNilable))) return true;
  if (kind == Kind::kInteger) return is_fixnum(value);
  return is_heap(value) && (kind == Kind::kHeap || as(value)->c == class_of_kind(kind));
}

RB_INLINE bool keeps_promise(Value promise, Value value) {
  if (value == kUndef) __builtin_unreachable();
  return keeps(uint8_t(promise >> 1), value);
}

// Whether the object passes the guard, and the slots that the guard names keep their promises. If all its
// slots do, it is settled from now on.
bool judge_settled(Guard& guard, Value object, bool unfrozen);

template <bool kUnfrozen>
RB_INLINE bool is_settled(Value object) {
  return kUnfrozen ? as(object)->flags == MRB_FL_OBJ_SETTLED : as(object)->flags & MRB_FL_OBJ_SETTLED;
}

// For a store that is not known to keep a promise.
RB_INLINE void note_store(Value object, uint8_t promise, Value value) {
  if (is_settled<false>(object) && !keeps(promise, value)) as(object)->flags &= ~MRB_FL_OBJ_SETTLED;
}

// The checking mode's assertions.
[[noreturn]] RB_COLD void wrong_fact(Here here);
RB_INLINE void confirm(Here here, bool fact) {
  if (RB_UNLIKELY(!fact)) wrong_fact(here);
}
RB_INLINE void confirm_range(Here here, Int n, Int least, Int most) {
  confirm(here, least <= n && n <= most);
}
}  // namespace rb

#endif  // RUNTIME_PROMISE_H_
