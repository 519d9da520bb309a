// Arrays, Hashes and Ranges.
#ifndef RUNTIME_COLLECTIONS_H_
#define RUNTIME_COLLECTIONS_H_

#include <mruby.h>
#include <mruby/range.h>

#include "runtime/frame.h"
#include "runtime/guard.h"
#include "runtime/numbers.h"

namespace rb {

RB_INLINE Int array_length(Value array) { return as<RArray>(array)->len; }
RB_INLINE Value* elements(Value array) { return reinterpret_cast<Value*>(as<RArray>(array)->ptr); }

RB_INLINE Value array_at(Value array, Int index) {
  Value length = array_length(array);
  if (RB_LIKELY(Value(index) < length)) return elements(array)[index];
  return Value(index) + length < length ? elements(array)[index + length] : kNil;
}

RB_INLINE bool is_array_class(Value value) { return value == word(state()->array_class); }
RB_INLINE bool is_fixnum_or_array(Value value) { return is_fixnum(value) || is_kind<Kind::kArray>(value); }
RB_INLINE Value bit_or_element(Value value, Value index) {
  Int i = mrb_integer(mrb_value{index});
  return is_fixnum(value) ? fixnum(bit_at(Int(value) >> 1, i)) : array_at(value, i);
}

// An Array's `aux` counts the elements that may be written in place: none if it is frozen or shared.
void array_put_slowly(Here here, Value array, Int index, Value value);
template <Barrier kBarrier>
RB_INLINE void array_put(Here here, Value array, Int index, Value value) {
  if (RB_UNLIKELY(Value(index) >= Value(array_length(array)) || Value(index) >= as(array)->aux)) {
    return array_put_slowly(here, array, index, value);
  }
  elements(array)[index] = value;
  barrier<kBarrier>(as(array), value);
}

void array_push_slowly(Here here, Value array, Value value);
template <Barrier kBarrier>
RB_INLINE void array_push(Here here, Value array, Value value) {
  Int length = array_length(array);
  if (RB_UNLIKELY(length >= as(array)->aux)) return array_push_slowly(here, array, value);
  elements(array)[length] = value;
  as<RArray>(array)->len = length + 1;
  barrier<kBarrier>(as(array), value);
}

Value array_pop_slowly(Here here, Value array);
RB_INLINE Value array_pop(Here here, Value array) {
  Value last = array_length(array) - 1;
  if (RB_UNLIKELY(last >= as(array)->aux)) return array_pop_slowly(here, array);
  as<RArray>(array)->len = last;
  return elements(array)[last];
}
Value array_shift(Here here, Value array);

// `array[start, count] = other` and `rotate!`, whose counts are Integers. A short Array with a constant count
// is changed in place.
constexpr Value kShortArray = 64;

Value array_splice_slowly(Here here, Value array, Value start, Value count, Value other);
RB_INLINE Value array_splice(Here here, Value array, Value start, Value count, Value other) {
  Value from = start >> 1, length = count >> 1, size = array_length(array);
  if (!__builtin_constant_p(count) || !is_fixnum(count) || length > kShortArray ||
      RB_UNLIKELY(!is_fixnum(start) || Value(array_length(other)) != length || other == array ||
                  from + length > size || size > kShortArray || as(array)->aux == 0)) {
    return array_splice_slowly(here, array, start, count, other);
  }
  __builtin_memcpy(elements(array) + from, elements(other), length * sizeof(Value));
  mrb_gc_barrier_all(state(), as(array));
  return other;
}

Value array_rotate_slowly(Here here, Value array, Value count);
RB_INLINE Value array_rotate(Here here, Value array, Value count) {
  Value front = count >> 1, size = array_length(array), spare[kShortArray], *all = elements(array);
  if (!__builtin_constant_p(count) || !is_fixnum(count) || front == 0 || front > kShortArray ||
      RB_UNLIKELY(front > size || size > kShortArray || as(array)->aux == 0)) {
    return array_rotate_slowly(here, array, count);
  }
  Value* last = all + size - front;
  __builtin_memcpy(spare, all, front * sizeof(Value));
  for (; all + front <= last; all += front) __builtin_memcpy(all, all + front, front * sizeof(Value));
  for (; RB_UNLIKELY(all < last); all++) *all = all[front];
  __builtin_memcpy(last, spare, front * sizeof(Value));
  return array;
}

template <class... Elements>
RB_INLINE Value new_small_array(Elements... each) {
  constexpr int kLength = sizeof...(each);
  Value array = word(mrb_heap_array(state(), MRB_TT_ARRAY, state()->array_class, kLength, kLength));
  Value* next = reinterpret_cast<Value*>(ARY_EMBED_PTR(as<RArray>(array)));
  ((*next++ = each), ...);
  return array;
}
RB_INLINE Value new_empty_array(mrb_alloc_site& site) { return word(mrb_heap_array_at(state(), &site)); }
Value new_array(Values each);
Value array_sized(Value like);
void array_extend(Value array, Values more);
Value array_append(Here here, Value array_or_nil, Value splatted);

// These give an Array that must not be changed, since it may be the operand itself.
Value splat(Here here, Value value);
Value destructure(Here here, Value value);
Value post_element(Value array, int index, int pre, int post);
Value rest_elements(Value array, int pre, int post);

// The keys are different Symbols.
Value new_record(Values pairs);
Value hash_extend(Here here, Value hash_or_nil, Values pairs);
Value hash_of_pairs(Here here, Value hash_or_nil, Value pairs);
void hash_append(Here here, Value hash, Value splatted);
Value hash_get(Here here, Value hash, Value key);
Value hash_fetch(Here here, Value hash, Value key);
Value hash_fetch_or(Here here, Value hash, Value key, Value fallback);
Value hash_set(Here here, Value hash, Value key, Value value);
bool hash_has(Here here, Value hash, Value key);
__attribute__((pure)) Int hash_size(Value hash);
Value hash_after(Here here, Value hash, Value cursor);
__attribute__((pure)) Value hash_key_at(Value hash, Value cursor);
__attribute__((pure)) Value hash_value_at(Value hash, Value cursor);

Value new_range(Here here, Value first, Value last, bool exclusive);
Value new_integer_range(Value first, Value last, bool exclusive);
RB_INLINE Value range_part(Value range, int part) {
  RRange* r = as<RRange>(range);
  return part == 0 ? RANGE_BEG(r).w : part == 1 ? RANGE_END(r).w : box(bool(RANGE_EXCL(r)));
}

}  // namespace rb

#endif  // RUNTIME_COLLECTIONS_H_
