// Tagged words.
#ifndef RUNTIME_VALUE_H_
#define RUNTIME_VALUE_H_

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/heap.h>
#include <mruby/vm.h>

#include <initializer_list>

#include "runtime/state.h"

#define RB_NOINLINE __attribute__((noinline))
// Only for code that never comes back to its caller's fast path: gcc 12 takes all that follows such a call
// for cold.
#define RB_COLD __attribute__((cold))
#define RB_LIKELY(condition) __builtin_expect_with_probability(!!(condition), 1, 0.999)
#define RB_UNLIKELY(condition) __builtin_expect_with_probability(!!(condition), 0, 0.999)

namespace rb {

// The word in an mrb_value. A plain integer costs the C++ compiler less than a struct does.
using Value = uintptr_t;
using Int = int64_t;
using Values = std::initializer_list<Value>;

constexpr Value kNil = MRB_Qnil, kFalse = MRB_Qfalse, kTrue = MRB_Qtrue, kUndef = MRB_Qundef;

RB_INLINE Value word(const void* pointer) { return reinterpret_cast<Value>(pointer); }
template <class T = RBasic>
RB_INLINE T* as(Value value) {
  return reinterpret_cast<T*>(value);
}
RB_INLINE const mrb_value* values(const Value* words) { return reinterpret_cast<const mrb_value*>(words); }

// An unset slot counts as nil.
RB_INLINE bool truthy(Value value) { return value & ~(kFalse | kUndef); }
RB_INLINE bool is_fixnum(Value value) { return (value & 1) != 0; }
RB_INLINE bool is_flonum(Value value) { return (value & 3) == 2; }
RB_INLINE bool is_heap(Value value) { return (value & 7) == 0 && value != kNil; }
RB_INLINE bool is_symbol(Value value) { return mrb_symbol_p(mrb_value{value}); }
RB_INLINE bool both(Value a, Value b) { return a == kTrue && b == kTrue; }
RB_INLINE Value or_nil(Value value) { return value == kUndef ? kNil : value; }
RB_INLINE mrb_sym symbol_of(Value value) { return mrb_symbol(mrb_value{value}); }

// The same word, of which the C++ compiler knows nothing. A seldom-taken path that uses this shares no work
// with the usual one, and so holds none of its registers.
RB_INLINE Value apart(Value value) {
  __asm__("" : "+r"(value));
  return value;
}

__attribute__((const)) RClass* class_of_immediate(Value value);
RB_INLINE RClass* class_of(Value value) {
  return RB_LIKELY(is_heap(value)) ? as(value)->c : class_of_immediate(value);
}

Value box_cold(Int n);
Value box_cold(double x);

constexpr Value fixnum(Int n) { return Value(n) * 2 + 1; }
constexpr Value box(bool condition) { return condition ? kTrue : kFalse; }
RB_INLINE Value box(Int n) {
  Int doubled;
  return RB_UNLIKELY(__builtin_add_overflow(n, n, &doubled)) ? box_cold(n) : Value(doubled) + 1;
}
RB_INLINE Value box(double x) {
  mrb_value boxed;
  return RB_LIKELY(mrb_flonum_encode(x, &boxed)) ? boxed.w : box_cold(x);
}

// This and `unbox` refuse a NaN, which must stay one object.
RB_INLINE bool box_number(double x, Value& value) {
  mrb_value boxed;
  if (RB_LIKELY(mrb_flonum_encode(x, &boxed))) return value = boxed.w, true;
  return x == x && (value = box_cold(x), true);
}

RB_INLINE bool unbox(Value value, Int& n) {
  if (RB_UNLIKELY(!is_fixnum(value))) return false;
  n = Int(value) >> 1;
  return true;
}
RB_INLINE bool unbox(Value value, double& x) {
  if (RB_LIKELY(is_flonum(value))) {
    x = mrb_flonum_decode({value});
    return true;
  }
  if (!is_heap(value) || as(value)->tt != MRB_TT_FLOAT) return false;
  x = as<RFloat>(value)->f;
  return x == x;
}

// How likely it is that what is stored is on the heap, and so needs a write barrier.
enum class Barrier { kNever, kSeldom, kOften };
template <Barrier kBarrier>
RB_INLINE void barrier(void* holder, Value value) {
  if (kBarrier == Barrier::kOften || (kBarrier == Barrier::kSeldom && RB_UNLIKELY((value & 7) == 0)))
    mrb_gc_barrier(state(), holder, {value});
}

// A constant in a table. The elements of an Array follow it.
struct Datum {
  enum Type { kNone, kWord, kInteger, kFloat, kSymbol, kString, kBigint, kArray } type = kNone;
  uint64_t bits = 0;  // or the length
  const char* text = nullptr;
};

Value build(const Datum* datum);
Value build_literal(Value& slot, const Datum* datum);
RB_INLINE Value literal(Value& slot, const Datum* datum) {
  return RB_LIKELY(slot) ? slot : build_literal(slot, datum);
}

// Finds which arm of a `case` a Symbol takes, by a hash that is chosen on first use to have no collisions.
struct SymbolCase {
  uint32_t symbol, arm;
};
struct SymbolHash {
  uint32_t multiplier;
  bool perfect;
};
template <int kArms>
struct SymbolCases : SymbolHash {
  static constexpr int kBits = kArms <= 8 ? 5 : kArms <= 16 ? 6 : kArms <= 32 ? 8 : kArms <= 64 ? 10 : 12;
  SymbolCase table[1 << kBits];
};
// `names` ends in null. These give its length for any other value.
uint32_t find_case(SymbolHash& hash, SymbolCase* table, int bits, const Value* const* names, Value value);
template <int kArms>
RB_INLINE uint32_t case_of(SymbolCases<kArms>& cases, const Value* const* names, Value value) {
  if (RB_UNLIKELY(!is_symbol(value))) return kArms;
  SymbolCase& found = cases.table[symbol_of(value) * cases.multiplier >> (32 - cases.kBits)];
  if (RB_LIKELY(found.symbol == symbol_of(value))) return found.arm;
  return RB_LIKELY(cases.perfect) ? kArms : find_case(cases, cases.table, cases.kBits, names, value);
}

// In `names` each follows its length, in two bytes, and ends in a NUL.
void bind_symbols(Value* symbols, int count, const char* names);
void bind_globals(mrb_value** cells, int count, const char* names);

}  // namespace rb

#endif  // RUNTIME_VALUE_H_
