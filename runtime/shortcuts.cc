// The common cases of built-in methods, for calls whose receiver the compiler could not foresee.
//
// A cache for one of these names asks its Shortcut for a function when it resolves to the built-in method.
// That skips the C method's frame, and gives undef for any case that it leaves to the method. None looks at a
// block. bc2cpp/emit/call.go lists the names, so that a program links only those that it uses.
#include <mruby.h>
#include <mruby/collections/table.h>
#include <mruby/match_data.h>
#include <mruby/variable.h>

#include "runtime/dispatch.h"

namespace rb {
namespace {

RB_INLINE Here here_of(Up up) { return {const_cast<mrb_frame*>(up), up->site}; }
RB_INLINE bool has_type(Value value, mrb_vtype type) { return is_heap(value) && as(value)->tt == type; }
RB_INLINE bool is_string(Value value) { return has_type(value, MRB_TT_STRING); }
RB_INLINE Int untagged(Value value) { return Int(value) >> 1; }

template <auto kAttempt>
struct Adapter;
template <class... Args, Value (*kAttempt)(Here, Value, Args...)>
struct Adapter<kAttempt> {
  static Value call(Up up, Value self, Args... args, Value block, Entry* entry) {
    Value result = kAttempt(here_of(up), self, args...);
    return RB_LIKELY(result != kUndef) ? result : call_native<Args...>(up, self, args..., block, entry);
  }
};

struct Row {
  mrb_sym owner;
  Function function;
};

template <auto kAttempt>
RB_INLINE Row in(mrb_sym owner) {
  return {owner, reinterpret_cast<Function>(Adapter<kAttempt>::call)};
}

RB_NOINLINE Function pick(const mrb_target& target, std::initializer_list<Row> rows) {
  RClass* owner = target.owner;
  if (!target.builtin || (owner->outer && owner->outer != state()->object_class)) return nullptr;
  for (const Row& row : rows) {
    if (row.owner == owner->name) return row.function;
  }
  return nullptr;
}

// Any object

RB_INLINE Value itself(Here, Value self) { return self; }
template <Value kResult>
RB_INLINE Value always(Here, Value) {
  return kResult;
}
RB_INLINE Value negation(Here, Value self) { return box(!truthy(self)); }
RB_INLINE Value same(Here, Value self, Value other) { return box(is_same_value(self, other)); }
RB_INLINE Value real_class(Here, Value self) {
  RClass* c = class_of(self);
  return c->tt == MRB_TT_CLASS ? word(c) : kUndef;
}
RB_INLINE Value has_instance(Here, Value self, Value object) { return box(inherits(class_of(object), self)); }
RB_INLINE Value is_instance(Here here, Value self, Value module) {
  return has_type(module, MRB_TT_CLASS) || has_type(module, MRB_TT_MODULE) ? has_instance(here, module, self)
                                                                           : kUndef;
}

// The Symbol that a Symbol or a plain name stands for, else 0.
RB_INLINE mrb_sym name_from(Here here, Value name) {
  if (is_symbol(name)) return symbol_of(name);
  state()->frame = here.enter();
  return is_string(name) ? mrb_vm_short_symbol(state(), {name}) : 0;
}

RB_INLINE mrb_sym ivar_from(Here here, Value name) {
  mrb_sym symbol = name_from(here, name);
  const mrb_short_name* known = symbol ? mrb_vm_short_name(state(), symbol) : nullptr;
  return known && known->names_ivar ? symbol : 0;
}

RB_INLINE Value ivar_get(Here here, Value self, Value name) {
  mrb_sym ivar = ivar_from(here, name);
  return ivar ? mrb_iv_get(state(), {self}, ivar).w : kUndef;
}

RB_INLINE Value ivar_set(Here here, Value self, Value name, Value value) {
  mrb_sym ivar = ivar_from(here, name);
  if (!ivar) return kUndef;
  call_mruby(here, [&](mrb_state* mrb) { mrb_iv_set(mrb, {self}, ivar, {value}); });
  return value;
}

RB_INLINE Value responds(Here here, Value self, Value name) {
  mrb_sym symbol = name_from(here, name);
  if (!symbol) return kUndef;
  return call_mruby(
      here, [&](mrb_state* mrb) { return mrb_bool_value(mrb_vm_responds(mrb, {self}, symbol, false)); });
}

template <class... Args>
Value send_publicly(Up up, Value self, Value name, Args... args, Value block, Entry* entry) {
  mrb_target target = {};
  if (mrb_sym symbol = name_from(here_of(up), name)) mrb_vm_lookup(state(), class_of(self), symbol, &target);
  if (target.kind == MRB_TARGET_MISSING || target.visibility != MRB_PUBLIC)
    return call_native<Value, Args...>(up, self, name, args..., block, entry);
  Value argv[] = {args..., 0};
  return invoke(up, target, self, sizeof...(args), argv, false, block);
}

template <class... Args>
RB_INLINE Row sending_publicly() {
  return {MRB_SYM(Kernel), reinterpret_cast<Function>(send_publicly<Args...>)};
}

// Numbers and Symbols

template <Value kMask, Value kBits>
RB_INLINE Value has_bits(Here, Value self) {
  return is_fixnum(self) ? box((self & kMask) == kBits) : kUndef;
}
RB_INLINE Value magnitude(Here, Value self) {
  return !is_fixnum(self) ? kUndef : Int(self) < 0 ? box(-untagged(self)) : self;
}
RB_INLINE Value integer_order(Here, Value self, Value other) {
  return is_fixnum(self & other) ? fixnum((Int(self) > Int(other)) - (Int(self) < Int(other))) : kUndef;
}
RB_INLINE Value float_order(Here, Value self, Value other) {
  double x, y;
  return unbox(self, x) && unbox(other, y) ? fixnum((x > y) - (x < y)) : kUndef;
}
RB_INLINE Value integer_text(Here, Value self) {
  if (!is_fixnum(self)) return kUndef;
  return without_arena([&](mrb_state* mrb) { return mrb_decimal_text(mrb, untagged(self)); });
}
RB_INLINE Value character(Here, Value self) {
  return is_fixnum(self) && self >> 1 < 0x80 ? ascii_character(char(self >> 1), MRB_ENC_ASCII) : kUndef;
}
RB_INLINE Value symbol_text(Here, Value self) {
  return without_arena([&](mrb_state* mrb) { return mrb_symbol_text(mrb, symbol_of(self)); });
}

// Strings

RB_INLINE Value part_of(Value string, Int start, Int length) {
  return without_arena([&](mrb_state* mrb) { return mrb_str_byte_subseq(mrb, {string}, start, length); });
}

RB_INLINE Value text_size(Here, Value self) { return fixnum(string_size(self)); }
RB_INLINE Value text_empty(Here, Value self) { return box(string_bytesize(self) == 0); }
RB_INLINE Value first_code(Here, Value self) {
  const RString* s = as<RString>(self);
  return s->len > 0 && int8_t(s->ptr[0]) >= 0 ? fixnum(s->ptr[0]) : kUndef;
}
RB_INLINE Value plain_text(Here, Value self) { return is_kind<Kind::kString>(self) ? self : kUndef; }
RB_INLINE Value text_symbol(Here here, Value self) { return intern(here, self); }
RB_INLINE Value text_number(Here, Value self) {
  Int n = mrb_str_plain_number({self});
  return n < 0 ? kUndef : fixnum(n);
}
RB_INLINE Value text_equal(Here, Value self, Value other) {
  return is_string(other) ? box(string_equal(self, other)) : kUndef;
}
RB_INLINE Value text_order(Here, Value self, Value other) {
  return is_string(other) ? string_compare(self, other) : kUndef;
}
RB_INLINE Value text_plus(Here here, Value self, Value other) {
  return is_string(other) ? string_plus(here, self, other) : kUndef;
}

RB_INLINE Value text_append(Here here, Value self, Value other) {
  if (is_string(other)) return string_append(here, self, other);
  char code = char(other >> 1);
  return is_fixnum(other) && other >> 1 < 0x80 && mrb_str_try_append(as<RString>(self), &code, 1) ? self
                                                                                                  : kUndef;
}

RB_INLINE Value text_at(Here, Value self, Value index) {
  return is_fixnum(index) ? string_at(self, index) : kUndef;
}

RB_INLINE Value bytes_from(Here, Value self, Value start, Value count) {
  Value size = string_bytesize(self), from = start >> 1, length = count >> 1;
  return is_fixnum(start & count) && from <= size && length <= size - from ? part_of(self, from, length)
                                                                           : kUndef;
}

RB_INLINE Value text_from(Here here, Value self, Value start, Value count) {
  return RSTR_ASCII_P(as<RString>(self)) ? bytes_from(here, self, start, count) : kUndef;
}

template <bool kAtEnd>
RB_INLINE Value has_affix(Here, Value self, Value affix) {
  if (!is_string(affix) || mrb_str_encoding({self}) != mrb_str_encoding({affix})) return kUndef;
  const char* text = as<RString>(self)->ptr;
  Int length = string_bytesize(affix), rest = string_bytesize(self) - length;
  if (rest < 0 || !mrb_same_bytes_p(text + (kAtEnd ? rest : 0), as<RString>(affix)->ptr, length))
    return kFalse;
  Int cut = kAtEnd ? rest : length;
  return cut == string_bytesize(self) || int8_t(text[cut]) >= 0 ? kTrue : kUndef;
}

// The last group of that name that took part, or nil.
RB_INLINE Value group_named(Value match, Value name) {
  const Value* fields = elements(match);
  const mrb_sym* names = array_length(match) ? mrb_match_group_names({fields[MRB_MATCH_PATTERN]}) : nullptr;
  for (Int group = names ? (array_length(match) - MRB_MATCH_SPANS) / 2 - 1 : 0; group > 0; group--) {
    if (names[group] == symbol_of(name) && Int(fields[MRB_MATCH_SPANS + 2 * group]) > 0) return fixnum(group);
  }
  return kNil;
}

RB_INLINE Value group_text(Here, Value match, Value group) {
  if (is_symbol(group)) group = group_named(match, group);
  Value at = MRB_MATCH_SPANS + 2 * Value(uint16_t(group >> 1));
  if (group != fixnum(uint16_t(group >> 1)) || at >= Value(array_length(match))) return kUndef;
  const Value* fields = elements(match);
  Int start = untagged(fields[at]);
  return start < 0 ? kNil : part_of(fields[MRB_MATCH_SUBJECT], start, untagged(fields[at + 1]) - start);
}

// Collections

RB_INLINE Value array_size(Here, Value self) { return fixnum(array_length(self)); }
RB_INLINE Value array_empty(Here, Value self) { return box(array_length(self) == 0); }
template <Int kIndex>
RB_INLINE Value element(Here, Value self) {
  return array_at(self, kIndex);
}
template <class... Values>
RB_INLINE Value push(Here here, Value self, Values... each) {
  (array_push<Barrier::kOften>(here, self, each), ...);
  return self;
}
RB_INLINE Value array_order(Here, Value self, Value other) {
  return has_type(other, MRB_TT_ARRAY) ? collections::compare_plainly(state(), {self}, {other}).value.w
                                       : kUndef;
}

RB_INLINE Value array_has(Here, Value self, Value wanted) {
  for (Int i = 0; i < array_length(self); i++) {
    Value item = elements(self)[i];
    if (item == wanted) return kTrue;
    if (!is_symbol(item) && !is_fixnum(item & wanted)) return kUndef;
  }
  return kFalse;
}

RB_INLINE Value entry_count(Here, Value self) { return fixnum(collections::hash_size({self})); }
RB_INLINE Value hash_empty(Here, Value self) { return box(collections::hash_size({self}) == 0); }
RB_INLINE Value has_key(Here here, Value self, Value key) { return box(hash_has(here, self, key)); }
RB_INLINE Value known_value(Here, Value self, Value key) { return hash_find(self, key); }

RB_INLINE Value set_has(Here here, Value self, Value item) {
  Value table = slots(self)[collections::kSetTable];
  return is_heap(table) ? has_key(here, table, item) : kUndef;
}

RB_INLINE Value covers(Here, Value self, Value item) {
  Value first = range_part(self, 0), last = range_part(self, 1);
  if (!is_fixnum(first & last & item) || !intact(MRB_REDEFINED_INTEGER)) return kUndef;
  return box(Int(first) <= Int(item) && Int(item) <= Int(last) - RANGE_EXCL(as<RRange>(self)));
}

// Fibers. These end in tail calls, since a return after a switch of stacks would be mispredicted.

RB_INLINE mrb_value or_undef(Value value = kUndef) { return {value}; }

template <class... Passed>
Value resume(Up up, Value self, Passed... passed, Value, Entry*) {
  mrb_state* mrb = state();
  mrb->frame = up;
  Value result = mrb_vm_fiber_resume(mrb, {self}, or_undef(passed...)).w;
  adopt(mrb);
  return result;
}

template <class... Passed>
Value pause(Up up, Value, Passed... passed, Value, Entry*) {
  mrb_state* mrb = state();
  mrb->frame = up;
  Value result = mrb_vm_fiber_yield(mrb, or_undef(passed...)).w;
  adopt(mrb);
  return result;
}

template <class... Passed>
RB_INLINE Row resuming() {
  return {MRB_SYM(Fiber), reinterpret_cast<Function>(resume<Passed...>)};
}

template <class... Passed>
Function pausing(const mrb_target& target) {
  mrb_target of_class = target;
  if (target.owner->tt != MRB_TT_SCLASS || !mrb_class_p(target.owner->attached)) return nullptr;
  of_class.owner = mrb_class_ptr(target.owner->attached);
  return pick(of_class, {{MRB_SYM(Fiber), reinterpret_cast<Function>(pause<Passed...>)}});
}

constexpr mrb_sym kArray = MRB_SYM(Array), kHash = MRB_SYM(Hash), kInteger = MRB_SYM(Integer),
                  kKernel = MRB_SYM(Kernel), kRange = MRB_SYM(Range), kString = MRB_SYM(String),
                  kSymbol = MRB_SYM(Symbol);

}  // namespace

#define RB_SHORTCUT(name, ...) \
  Function shortcut_##name(Cache&, Entry& entry, Value) { return pick(entry.target, {__VA_ARGS__}); }

// clang-format off
RB_SHORTCUT(abs, in<magnitude>(kInteger))
RB_SHORTCUT(append, in<text_append>(kString))
RB_SHORTCUT(byteslice, in<bytes_from>(kString))
RB_SHORTCUT(case_equal, in<has_instance>(MRB_SYM(Module)), in<text_equal>(kString), in<covers>(kRange))
RB_SHORTCUT(chr, in<character>(kInteger))
RB_SHORTCUT(class, in<real_class>(kKernel))
RB_SHORTCUT(compare, in<integer_order>(kInteger), in<float_order>(MRB_SYM(Float)), in<text_order>(kString), in<array_order>(kArray))
RB_SHORTCUT(cover, in<covers>(kRange))
RB_SHORTCUT(empty, in<text_empty>(kString), in<array_empty>(kArray), in<hash_empty>(kHash))
RB_SHORTCUT(end_with, in<has_affix<true>>(kString))
RB_SHORTCUT(equal, in<same>(MRB_SYM(BasicObject)), in<text_equal>(kString))
RB_SHORTCUT(even, in<has_bits<2, 0>>(kInteger))
RB_SHORTCUT(fetch, in<known_value>(kHash))
RB_SHORTCUT(first, in<element<0>>(kArray))
RB_SHORTCUT(group, in<group_text>(MRB_SYM(MatchData)))
RB_SHORTCUT(include, in<array_has>(kArray), in<has_key>(kHash), in<covers>(kRange), in<set_has>(MRB_SYM(Set)))
RB_SHORTCUT(index, in<text_at>(kString), in<group_text>(MRB_SYM(MatchData)))
RB_SHORTCUT(is_a, in<is_instance>(kKernel))
RB_SHORTCUT(ivar_get, in<ivar_get>(kKernel))
RB_SHORTCUT(ivar_set, in<ivar_set>(kKernel))
RB_SHORTCUT(key, in<has_key>(kHash))
RB_SHORTCUT(last, in<element<-1>>(kArray))
RB_SHORTCUT(nil, in<always<kFalse>>(kKernel), in<always<kTrue>>(MRB_SYM(NilClass)))
RB_SHORTCUT(negate, in<negation>(MRB_SYM(BasicObject)))
RB_SHORTCUT(odd, in<has_bits<2, 2>>(kInteger))
RB_SHORTCUT(ord, in<first_code>(kString))
RB_SHORTCUT(plus, in<text_plus>(kString))
RB_SHORTCUT(pop, in<array_pop>(kArray))
RB_SHORTCUT(public_send0, sending_publicly<>())
RB_SHORTCUT(public_send1, sending_publicly<Value>())
RB_SHORTCUT(public_send2, sending_publicly<Value, Value>())
RB_SHORTCUT(push, in<push<Value>>(kArray))
RB_SHORTCUT(respond_to, in<responds>(kKernel))
RB_SHORTCUT(resume0, resuming<>())
RB_SHORTCUT(resume1, resuming<Value>())
RB_SHORTCUT(shift, in<array_shift>(kArray))
RB_SHORTCUT(size, in<text_size>(kString), in<array_size>(kArray), in<entry_count>(kHash))
RB_SHORTCUT(slice, in<text_from>(kString))
RB_SHORTCUT(start_with, in<has_affix<false>>(kString))
RB_SHORTCUT(to_i, in<text_number>(kString), in<itself>(kInteger))
RB_SHORTCUT(to_s, in<plain_text>(kString), in<integer_text>(kInteger), in<symbol_text>(kSymbol))
RB_SHORTCUT(to_sym, in<text_symbol>(kString), in<itself>(kSymbol))
RB_SHORTCUT(zero, in<has_bits<~Value{0}, fixnum(0)>>(kInteger))
// clang-format on

Function shortcut_yield0(Cache&, Entry& entry, Value) { return pausing<>(entry.target); }
Function shortcut_yield1(Cache&, Entry& entry, Value) { return pausing<Value>(entry.target); }

}  // namespace rb
