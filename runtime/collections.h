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

// For an index that is not negative.
RB_INLINE Value array_from_front(Value array, Int index) {
  return RB_LIKELY(index < array_length(array)) ? elements(array)[index] : apart(kNil);
}
RB_INLINE Value array_from_end(Value array, Int index) {
  Value length = array_length(array);
  return RB_LIKELY(Value(index) + length < length) ? elements(array)[index + length] : apart(kNil);
}
RB_INLINE Value array_at(Value array, Int index) {
  if (__builtin_constant_p(index) && index < 0) return array_from_end(array, index);
  if (RB_LIKELY(Value(index) < Value(array_length(array)))) return elements(array)[index];
  return array_from_end(apart(array), index);
}

RB_INLINE bool is_array_class(Value value) { return value == word(state()->array_class); }
RB_INLINE bool is_fixnum_or_array(Value value) { return is_fixnum(value) || is_kind<Kind::kArray>(value); }
RB_INLINE Value bit_or_element(Value value, Value index) {
  Int i = mrb_integer(mrb_value{index});
  return is_fixnum(value) ? fixnum(bit_at(Int(value) >> 1, i)) : array_at(value, i);
}

// An Array's `aux` counts the elements that there is room for: none if it is frozen or shared.
RB_INLINE Value array_room(Value array) { return as(array)->aux; }
RB_INLINE Value array_writable(Value array) { return array_room(array) ? array_length(array) : 0; }

// The forms with `data` and a limit take what a loop has kept in registers. The limit may be too low.
// Their use of `array` keeps it in sight of the collector, which then leaves its elements where they are.
RB_INLINE Value array_at(Value array, Int index, Value data, Value bound) {
  return RB_LIKELY(Value(index) < bound) ? as<Value>(data)[index] : array_at(array, index);
}

template <Barrier kBarrier>
RB_INLINE bool put_in_place(Value array, Int index, Value value, Value data, Value writable) {
  if (RB_UNLIKELY(Value(index) >= writable)) return false;
  as<Value>(data)[index] = value;
  barrier<kBarrier>(as(array), value);
  return true;
}
template <Barrier kBarrier>
RB_INLINE bool put_in_place(Value array, Int index, Value value) {
  return RB_LIKELY(array_room(array)) &&
         put_in_place<kBarrier>(array, index, value, word(elements(array)), array_length(array));
}
void array_put_slowly(Here here, Value array, Int index, Value value);
template <Barrier kBarrier>
RB_INLINE void array_put(Here here, Value array, Int index, Value value) {
  if (!put_in_place<kBarrier>(array, index, value)) array_put_slowly(here, array, index, value);
}

template <Barrier kBarrier>
RB_INLINE bool push_in_place(Value array, Value value, Value data, Value room) {
  Value length = array_length(array);
  if (RB_UNLIKELY(length >= room)) return false;
  as<Value>(data)[length] = value;
  as<RArray>(array)->len = length + 1;
  barrier<kBarrier>(as(array), value);
  return true;
}
template <Barrier kBarrier>
RB_INLINE bool push_in_place(Value array, Value value) {
  return push_in_place<kBarrier>(array, value, word(elements(array)), array_room(array));
}
void array_push_slowly(Here here, Value array, Value value);
template <Barrier kBarrier>
RB_INLINE void array_push(Here here, Value array, Value value) {
  if (!push_in_place<kBarrier>(array, value)) array_push_slowly(here, array, value);
}

Value array_pop_slowly(Here here, Value array);
RB_INLINE Value array_pop(Here here, Value array) {
  Value last = array_length(array) - 1;
  if (RB_UNLIKELY(last >= as(array)->aux)) return array_pop_slowly(here, array);
  as<RArray>(array)->len = last;
  return elements(array)[last];
}
Value array_shift(Here here, Value array);

// `array[start, count] = other` and `rotate!`, whose counts are Integers. Where the count is a small
// constant, the elements move through registers.
constexpr Value kShortRun = 8, kShortArray = 64;

struct ShortRun {
  using Pair [[gnu::vector_size(16), gnu::aligned(8)]] = Value;
  Pair a, b, c, d;  // gcc would keep an array in memory
  Value last;

  RB_INLINE ShortRun(const Value* from, Value count) : last(from[count - 1]) {
    const Pair* pairs = reinterpret_cast<const Pair*>(from);
    if (count >= 2) a = pairs[0];
    if (count >= 4) b = pairs[1];
    if (count >= 6) c = pairs[2];
    if (count >= 8) d = pairs[3];
  }
  RB_INLINE void store(Value* to, Value count) const {
    Pair* pairs = reinterpret_cast<Pair*>(to);
    if (count >= 2) pairs[0] = a;
    if (count >= 4) pairs[1] = b;
    if (count >= 6) pairs[2] = c;
    if (count >= 8) pairs[3] = d;
    if (count % 2) to[count - 1] = last;
  }
};

RB_INLINE bool is_short_run(Value count) {
  return __builtin_constant_p(count) && is_fixnum(count) && (count >> 1) - 1 < kShortRun;
}

Value array_splice_slowly(Here here, Value array, Value start, Value count, Value other);
RB_INLINE Value array_splice(Here here, Value array, Value start, Value count, Value other) {
  Value from = start >> 1, length = count >> 1;
  if (!is_short_run(count) || RB_UNLIKELY(!is_fixnum(start)) ||
      RB_UNLIKELY(Value(array_length(other)) != length) ||
      RB_UNLIKELY(from + length > Value(array_length(array))) || RB_UNLIKELY(as(array)->aux == 0)) {
    return array_splice_slowly(here, array, start, count, other);
  }
  ShortRun(elements(other), length).store(elements(array) + from, length);
  if (RB_UNLIKELY(as(array)->gc & MRB_GC_WATCHED)) {
    if (array_length(array) > Int(kShortArray)) {
      for (Value i = 0; i < length; i++) barrier<Barrier::kOften>(as(array), elements(array)[from + i]);
    } else {
      mrb_gc_barrier_all(state(), as(array));
    }
  }
  return other;
}

Value array_rotate_slowly(Here here, Value array, Value count);
RB_INLINE Value array_rotate(Here here, Value array, Value count) {
  Value front = count >> 1, size = array_length(array);
  if (!is_short_run(count) || RB_UNLIKELY(size - 2 * front > kShortArray) ||
      RB_UNLIKELY(as(array)->aux == 0)) {
    return array_rotate_slowly(here, array, count);
  }
  Value* all = elements(array);
  ShortRun first(all, front);
  ShortRun(all + front, front).store(all, front);
  if (size == 2 * front) return first.store(all + front, front), array;
  for (Value i = front; i < size - front; i++) all[i] = all[i + front];
  first.store(all + size - front, front);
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
Value array_filled(Here here, Value size, Value element);
Value array_copy(Value array);
void array_reserve_slowly(Here here, Value array, Value size);
RB_INLINE void array_reserve(Here here, Value array, Value size) {
  if ((size >> 1) - 1 >= array_room(array)) array_reserve_slowly(here, array, size);
}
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
