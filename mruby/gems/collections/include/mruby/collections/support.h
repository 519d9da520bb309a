// What every collection needs: calls into Ruby, conversions, equality, ordering and enumerators.
#ifndef MRUBY_COLLECTIONS_SUPPORT_H
#define MRUBY_COLLECTIONS_SUPPORT_H

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/collections/methods.h>
#include <mruby/error.h>
#include <mruby/hash.h>
#include <mruby/heap.h>
#include <mruby/ivar.h>
#include <mruby/numeric.h>
#include <mruby/proc.h>
#include <mruby/range.h>
#include <mruby/string.h>
#include <mruby/string_extras.h>
#include <mruby/variable.h>
#include <mruby/vm_direct.h>
MRB_BEGIN_DECL
#include <mruby/internal.h>
MRB_END_DECL

namespace collections {

inline mrb_value nil() { return mrb_nil_value(); }
inline mrb_value fixnum(mrb_int n) { return mrb_fixnum_value(n); }
inline bool identical(mrb_value a, mrb_value b) { return a.w == b.w; }
inline mrb_int length(mrb_value array) { return RARRAY_LEN(array); }
inline mrb_value* elements(mrb_value array) { return RARRAY_PTR(array); }
inline mrb_value array_of(mrb_state* mrb, Rest values) {
  return mrb_ary_new_from_values(mrb, values.size, values.values);
}
inline mrb_value pair(mrb_state* mrb, mrb_value a, mrb_value b) {
  RArray* array = mrb_heap_array(mrb, MRB_TT_ARRAY, mrb->array_class, 2, 2);
  ARY_PTR(array)[0] = a;
  ARY_PTR(array)[1] = b;
  return mrb_obj_value(array);
}
inline mrb_value copy_of(mrb_state* mrb, mrb_value array) {
  return mrb_ary_new_from_values(mrb, length(array), elements(array));
}
// Valid while the Array is neither changed nor forgotten.
inline Rest spread(mrb_value array) { return {length(array), elements(array)}; }
inline void check_frozen(mrb_state* mrb, mrb_value object) {
  if (mrb_frozen_p(mrb_basic_ptr(object))) mrb_check_frozen(mrb, mrb_ptr(object));
}

// An object's variable in a slot that its class has declared.
inline mrb_value slot_of(mrb_value object, mrb_int slot) {
  mrb_value value = mrb_obj_ptr(object)->slots[slot];
  return mrb_undef_p(value) ? nil() : value;
}
inline void set_slot(mrb_state* mrb, mrb_value object, mrb_int slot, mrb_value value) {
  check_frozen(mrb, object);
  mrb_obj_slot_set(mrb, mrb_obj_ptr(object), slot, value);
}

// A borrowed lambda, so that a loop is compiled once whatever its body.
template <class Signature>
class Function;

template <class Result, class... Parameters>
class Function<Result(Parameters...)> {
 public:
  template <class Lambda>
  Function(const Lambda& lambda)
      : lambda_(&lambda), call_([](const void* erased, Parameters... values) -> Result {
          return (*static_cast<const Lambda*>(erased))(values...);
        }) {}
  Result operator()(Parameters... values) const { return call_(lambda_, values...); }

 private:
  const void* lambda_;
  Result (*call_)(const void*, Parameters...);
};

// Calls into Ruby. They leave the arena as it was: the native stack keeps their results alive.
inline mrb_value send_all(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values, Block block = {}) {
  int arena = mrb_gc_arena_save(mrb);
  mrb_value result = mrb_vm_send(mrb, mrb_undef_value(), receiver, name, values.size, values.values,
                                 values.keywords, block.proc);
  mrb_gc_arena_restore(mrb, arena);
  return result;
}

mrb_value yield_all(mrb_state* mrb, Block block, Rest values);

template <class... Values>
mrb_value send(mrb_state* mrb, mrb_value receiver, mrb_sym name, Values... values) {
  const mrb_value list[] = {values..., nil()};
  if constexpr (sizeof...(values) <= 1) return mrb_vm_ask(mrb, receiver, name, sizeof...(values), list[0]);
  return send_all(mrb, receiver, name, {sizeof...(values), list});
}

template <class... Values>
mrb_value yield(mrb_state* mrb, Block block, Values... values) {
  const mrb_value list[] = {values..., nil()};
  return yield_all(mrb, block, {sizeof...(values), list});
}

bool responds(mrb_state* mrb, mrb_value object, mrb_sym name);
// Calls a method, if the object has it, without arguments.
inline Optional try_send(mrb_state* mrb, mrb_value object, mrb_sym name) {
  return {mrb_vm_try_send(mrb, object, name, 0, nullptr)};
}
// Calls a method with `block` as its block.
mrb_value send_with(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values,
                    Function<mrb_value(Rest)> block);
// Runs `body`, and then `cleanup` however that ends.
void ensure(mrb_state* mrb, Function<void()> body, Function<void()> cleanup);
// Whether comparing or hashing `value` can lead back to what holds it.
inline bool may_recurse(mrb_value value) { return !mrb_immediate_p(value) && !mrb_string_p(value); }
// The result of `body`, or `on_cycle` when `name` is already running on this pair of objects.
mrb_value guard_recursion(mrb_state* mrb, mrb_sym name, mrb_value object, mrb_value other, mrb_value on_cycle,
                          Function<mrb_value()> body);

// Implicit conversions. A `try_` gives nil for an object that has no such conversion.
mrb_value try_convert(mrb_state* mrb, mrb_value object, RClass* type, mrb_sym method);
mrb_value convert(mrb_state* mrb, mrb_value object, RClass* type, mrb_sym method);
mrb_int convert_to_int(mrb_state* mrb, mrb_value object);

inline mrb_int to_int(mrb_state* mrb, mrb_value object) {
  return mrb_fixnum_p(object) ? mrb_fixnum(object) : convert_to_int(mrb, object);
}
inline mrb_value try_array(mrb_state* mrb, mrb_value object) {
  if (mrb_immediate_p(object)) return nil();
  return mrb_array_p(object) ? object : try_convert(mrb, object, mrb->array_class, MRB_SYM(to_ary));
}
inline mrb_value to_array(mrb_state* mrb, mrb_value object) {
  return mrb_array_p(object) ? object : convert(mrb, object, mrb->array_class, MRB_SYM(to_ary));
}
inline mrb_value to_hash(mrb_state* mrb, mrb_value object) {
  return mrb_hash_p(object) ? object : convert(mrb, object, mrb->hash_class, MRB_SYM(to_hash));
}
// A count that may not be negative; `complaint` is the ArgumentError's message if it is.
mrb_int to_count(mrb_state* mrb, mrb_value object, const char* complaint);
inline bool is_integer(mrb_value object) {
  return mrb_integer_p(object) || mrb_type(object) == MRB_TT_BIGINT;
}
bool is_numeric(mrb_state* mrb, mrb_value object);

// `==`, taking an object to equal itself.
inline bool equal(mrb_state* mrb, mrb_value a, mrb_value b) {
  if (identical(a, b)) return true;
  if ((mrb_fixnum_p(a) && mrb_fixnum_p(b)) || mrb_symbol_p(a) || mrb_nil_p(a)) return false;
  if (mrb_string_p(a) && mrb_string_p(b) && mrb_basic_ptr(a)->c == mrb->string_class) {
    return mrb_str_equal(mrb, a, b);
  }
  return mrb_test(send(mrb, a, MRB_OPSYM(eq), b));
}
// `eql?` and `hash`, as a Hash applies them to its keys.
bool eql(mrb_state* mrb, mrb_value a, mrb_value b);
uint64_t hash_of(mrb_state* mrb, mrb_value object);
bool arrays_eql(mrb_state* mrb, mrb_value a, mrb_value b);
mrb_value array_hash(mrb_state* mrb, mrb_value array);

inline uint64_t mix(uint64_t word) {
  __uint128_t product = static_cast<__uint128_t>(word) * 0x9e3779b97f4a7c15U;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}
// The hash of everything that holds a cycle, since equal structures may close theirs at different depths.
constexpr uint64_t kCyclic = 0x5c1c1e00;
inline uint64_t combine(uint64_t so_far, uint64_t next) {
  return so_far == kCyclic || next == kCyclic ? kCyclic : mix(so_far * 31 + next);
}
inline mrb_value hash_result(uint64_t hash) { return fixnum(static_cast<mrb_int>(hash) >> 2); }

[[noreturn]] void comparison_failed(mrb_state* mrb, mrb_value a, mrb_value b);
// The sign of `order`, which is what comparing `a` with `b` gave.
int sign_of_order(mrb_state* mrb, mrb_value order, mrb_value a, mrb_value b);

// Two Arrays' `<=>`, if pairs of fixnums, Floats, Strings or Symbols settle it, which takes no call.
Optional compare_plainly(mrb_state* mrb, mrb_value a, mrb_value b);

// Compares by a block or else by `<=>`, without a call for Integers, Floats and Strings.
class Order {
 public:
  explicit Order(mrb_state* mrb, Block block = {})
      : mrb_(mrb), block_(block), integers_(!block && mrb_vm_builtin_p(mrb, fixnum(0), MRB_OPSYM(cmp))) {}
  int operator()(mrb_value a, mrb_value b) const {
    if (integers_ && mrb_fixnum_p(a) && mrb_fixnum_p(b)) {
      return (mrb_fixnum(a) > mrb_fixnum(b)) - (mrb_fixnum(a) < mrb_fixnum(b));
    }
    return compare(a, b);
  }
  bool plain() const { return integers_; }

 private:
  int compare(mrb_value a, mrb_value b) const;

  mrb_state* mrb_;
  Block block_;
  bool integers_;
};

// Sort an Array that no Ruby code can reach. Both are stable.
void sort(mrb_state* mrb, mrb_value array, Block block = {});
mrb_value sort_by_keys(mrb_state* mrb, mrb_value array, mrb_value keys);

// Where the answer of a `bsearch` block sends the search: -1 lower, 0 nowhere, 1 higher.
int bsearch_direction(mrb_state* mrb, mrb_value answer);
// The index from `low` and below `high` that the answers lead to.
Optional bisect(mrb_state* mrb, mrb_int low, mrb_int high, Function<mrb_value(mrb_int)> probe);
mrb_value dig(mrb_state* mrb, mrb_value object, Rest keys);
void append_inspection(mrb_state* mrb, mrb_value text, mrb_value object);
// Stores what `to_h` was given for one element. `index` is for the error message, or negative.
void store_pair(mrb_state* mrb, mrb_value hash, mrb_value pair, mrb_int index = -1);

// A Hash for the distinct ones among so many keys, which may be few.
inline mrb_value new_hash_for(mrb_state* mrb, mrb_int keys) {
  return mrb_hash_new_capa(mrb, keys < 2048 ? keys : 2048);
}
// Stores `key` in a Hash that serves as a set. False if it was there.
bool add_key(mrb_state* mrb, mrb_value hash, mrb_value key);
mrb_value add_to_group(mrb_state* mrb, mrb_value groups, mrb_value key, mrb_value item);
// Appends the elements of what converts to an Array, and anything else as it is.
void append_flat(mrb_state* mrb, mrb_value array, mrb_value value);
// `a + b`
inline mrb_value add(mrb_state* mrb, mrb_value a, mrb_value b) {
  mrb_int word;
  if (mrb_fixnum_p(a) && mrb_fixnum_p(b) && !(mrb->redefined & MRB_REDEFINED_INTEGER) &&
      !__builtin_add_overflow(static_cast<mrb_int>(a.w), static_cast<mrb_int>(b.w) - 1, &word)) {
    return {static_cast<uintptr_t>(word)};
  }
  return send(mrb, a, MRB_OPSYM(add), b);
}
// Takes the keywords off the end of `values`, refuses any but `name`, and gives that one.
Optional take_keyword(mrb_state* mrb, Rest* values, mrb_sym name);

// Takes the values of one `yield`, and says whether to go on.
using Visitor = Function<bool(Rest)>;

// The one value that stands for all those of a `yield`.
inline mrb_value packed(mrb_state* mrb, Rest values) {
  if (values.size == 1) return values[0];
  return values.size == 0 ? nil() : array_of(mrb, values);
}
inline bool emit(Visitor visit, mrb_value value) { return visit({1, &value}); }

// Visits what `each` yields, and gives its result. Built-in collections are walked without calling it.
mrb_value iterate(mrb_state* mrb, Items items, Visitor visit, Rest arguments = {});
mrb_value visit_call(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values, Visitor visit);
// Visits what a built-in iterator of an Array or Integer would yield, without calling it. Not for all names.
bool iterate_by_name(mrb_state* mrb, mrb_value receiver, mrb_sym name, Visitor visit);
// `iterate` for Hash, Range and Enumerator, whose `each` is known to be the built-in one.
mrb_value iterate_hash(mrb_state* mrb, mrb_value hash, Visitor visit);
mrb_value iterate_range(mrb_state* mrb, mrb_value range, Visitor visit);
Optional iterate_generated(mrb_state* mrb, mrb_value enumerator, Visitor visit);

// `iterate`, with an inline loop for an Array: for bodies so short that a call each would show.
template <class Body>
inline __attribute__((always_inline)) void iterate_inline(mrb_state* mrb, Items items, const Body& body) {
  mrb_value array = items.source;
  if (!items.direct && !(mrb_array_p(array) && mrb_vm_builtin_p(mrb, array, MRB_SYM(each)))) {
    iterate(mrb, items, body);
    return;
  }
  for (mrb_int i = 0; i < length(array); i++) {
    mrb_value item = elements(array)[i];
    if (!body(Rest{1, &item})) return;
  }
}

// Visits each element as one value. `body` may return false to stop.
template <class Body>
void for_each(mrb_state* mrb, Items items, const Body& body) {
  iterate(mrb, items, [&](Rest values) {
    if constexpr (std::is_void_v<decltype(body(nil()))>) {
      body(packed(mrb, values));
      return true;
    } else {
      return body(packed(mrb, values));
    }
  });
}

mrb_value first_items(mrb_state* mrb, Items items, mrb_int count);
void check_zippable(mrb_state* mrb, mrb_value other);

// What an iterator returns when it is called without a block.
mrb_value enumerator(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values = {});
// The same, for the running C method and its arguments.
mrb_value enumerator(mrb_state* mrb, mrb_value receiver);

}  // namespace collections

#endif
