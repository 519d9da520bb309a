// The checks that typed code makes. bc2cpp/ir/guard.go describes the kinds and claims.
#ifndef RUNTIME_GUARD_H_
#define RUNTIME_GUARD_H_

#include "runtime/value.h"

namespace rb {

enum class Kind : uint8_t {
  kAny,
  kInteger,
  kFloat,
  kSymbol,
  kNilClass,
  kTrueClass,
  kFalseClass,
  kString,
  kArray,
  kHash,
  kRange,
  kProc,
  kIdentity,
  kHeap,
  kEnumerator
};

RB_INLINE RClass* class_of_kind(Kind kind) {
  mrb_state* mrb = state();
  switch (kind) {
    case Kind::kInteger:
      return mrb->integer_class;
    case Kind::kFloat:
      return mrb->float_class;
    case Kind::kSymbol:
      return mrb->symbol_class;
    case Kind::kNilClass:
      return mrb->nil_class;
    case Kind::kTrueClass:
      return mrb->true_class;
    case Kind::kFalseClass:
      return mrb->false_class;
    case Kind::kString:
      return mrb->string_class;
    case Kind::kArray:
      return mrb->array_class;
    case Kind::kHash:
      return mrb->hash_class;
    case Kind::kRange:
      return mrb->range_class;
    case Kind::kProc:
      return mrb->proc_class;
    default:
      return nullptr;
  }
}

template <Kind kKind>
RB_INLINE bool is_kind(Value value) {
  switch (kKind) {
    case Kind::kSymbol:
      return is_symbol(value);
    case Kind::kNilClass:
      return value == kNil;
    case Kind::kTrueClass:
      return value == kTrue;
    case Kind::kFalseClass:
      return value == kFalse;
    case Kind::kIdentity:
      return is_fixnum(value) || (value & 7) == 4 || value == kNil;
    case Kind::kHeap:
      return is_heap(value);
    default:
      if (kKind == Kind::kInteger ? is_fixnum(value) : kKind == Kind::kFloat && is_flonum(value)) return true;
      return is_heap(value) && as(value)->c == class_of_kind(kKind);
  }
}

enum class Claim : uint8_t {
  kIsBuiltin,
  kIsBody,
  kIsReader,
  kIsWriter,
  kHasSlot,
  kInstantiates,
  kNeverRedefined,
  kHasConstant,
  kPasses,
  kIsModule
};

struct Guard;
struct Promises;

struct Assumption {
  Claim claim;
  Kind kind;
  uint8_t access;   // the least visibility that will do
  uint8_t promise;  // of a slot
  int n;            // a slot or a count; for a constant, whether `scope` is a module and not a proc
  const Value* name;
  const mrb_body* body;
  const Value* scope;
  Value* known;  // receives the constant
  Guard* guard;
  Datum expected;
};

// Something that remembers a lookup, and forgets it when a definition changes.
struct Watcher {
  void (*forget)(Watcher*) = nullptr;  // null until it is first filled
};

struct Guard : Watcher {
  const Assumption* assumptions;
  Value* verdicts;  // by class number: the class, plus one if it failed
  uint16_t count, verdict_count;
  bool doubted = false;
  RClass* passed = nullptr;      // the last class to pass; any pointer for a guard with no subject
  Promises* promises = nullptr;  // of that class, if they have been looked up

  template <size_t kVerdicts>
  constexpr Guard(const Assumption* list, uint16_t length, Value (&table)[kVerdicts])
      : assumptions(list), verdicts(table), count(length), verdict_count(kVerdicts) {}
};

// Verifies the guard for a heap object, or for nil if it has no subject, unless it has a verdict already.
bool judge(Guard& guard, Value subject);

RB_INLINE bool holds(Guard& guard) { return RB_LIKELY(guard.passed) || judge(guard, kNil); }

// Whether a heap object is known to pass: the first form for a guard that expects one class.
RB_INLINE bool has_passed(Guard& guard, Value object) { return as(object)->c == guard.passed; }
template <size_t kVerdicts>
RB_INLINE bool has_passed(Value (&verdicts)[kVerdicts], Value object) {
  RClass* c = as(object)->c;
  return verdicts[c->aux % kVerdicts] == word(c);
}

// The index of the first guard that a heap object passes, or -1.
Int choose(Value object, std::initializer_list<Guard*> guards);

}  // namespace rb

#endif  // RUNTIME_GUARD_H_
