// What the runtime's own files share.
#ifndef RUNTIME_INTERNAL_H_
#define RUNTIME_INTERNAL_H_

#include <mruby.h>
#include <mruby/hash.h>
#include <mruby/presym.h>
#include <mruby/string_bytes.h>

#include <type_traits>

#include "runtime/runtime.h"

namespace rb {

// Calls mruby's C API, which keeps what it allocates in the arena. The stack does that for compiled code.
template <class Call>
RB_INLINE Value without_arena(const Call& call) {
  mrb_state* mrb = state();
  int arena = mrb_gc_arena_save(mrb);
  Value result = kNil;
  if constexpr (std::is_void_v<decltype(call(mrb))>) {
    call(mrb);
  } else if constexpr (std::is_pointer_v<decltype(call(mrb))>) {
    result = word(call(mrb));
  } else {
    result = call(mrb).w;
  }
  mrb_gc_arena_restore(mrb, arena);
  adopt(mrb);
  return result;
}

// The same for what may raise or call back.
template <class Call>
RB_INLINE Value call_mruby(Up up, const Call& call) {
  state()->frame = up;
  return without_arena(call);
}
template <class Call>
RB_INLINE Value call_mruby(Here here, const Call& call) {
  return call_mruby(here.enter(), call);
}

// Keeps an object in a static variable until the state closes, when the variable is cleared.
Value keep(Value& slot, Value object);

// Has the watcher forget when a method or constant of that name changes, and when a class is freed.
void watch(Watcher& watcher, mrb_sym name);
// Readies a watcher, and reports whether it was new. If so the caller tells `watch` its names.
bool enlist(Watcher& watcher, void (*forget)(Watcher*));
// Has a cache's entries freed when the state closes.
void free_at_close(Cache& cache);
// Has a guard that failed forget after any change, since what it lacked may come under another name.
void doubt(Guard& guard);

// Whether the program has defined a method of that name: anywhere, or for one Array, String or the like.
bool is_redefined(mrb_sym name);
bool is_redefined_for_one_object(mrb_sym name);

// The promises for the slots of a class's instances.
struct Promises {
  const uint8_t* by_slot;
  size_t count, doubtful;
};
void declare_promises(RClass* c, const char* by_slot, size_t count);
// Those of the nearest class that has any, or null.
Promises* promises_of(RClass* c);

void forget_resolved();

// Counts the changes to methods.
extern RB_PER_STATE uint32_t method_epoch;

// Gives a state its copy of compiled code's data, and takes it back.
void open_data(mrb_state* mrb);
void close_data(mrb_state* mrb);

// A name's value in a table, or null. `position` is where it was last found.
RB_INLINE Value* find_near(const iv_tbl* table, mrb_sym name, uint32_t& position) {
  if (RB_UNLIKELY(!table || position >= table->used || table->keys[position] != name)) {
    mrb_value* found = mrb_iv_table_find(table, name);
    if (!found) return nullptr;
    position = uint32_t(found - table->values);
  }
  return &table->values[position].w;
}

// Keeps a short loop from becoming a call of memcpy.
RB_INLINE Value opaque(Value value) {
  __asm__("" : "+r"(value));
  return value;
}

Value new_array(Int length, const Value* first);
// The keys are different Symbols.
Value new_record(Int count, const Value* pairs);
// The value of a key that can be found without running Ruby code, else undef.
Value hash_find(Value hash, Value key);

RB_INLINE Value ascii_character(char character, mrb_encoding encoding) {
  RString* s = mrb_str_in_slot(state(), MRB_SLOT_MIN, 1, MRB_STR_ASCII | encoding);
  RSTR_EMBED_PTR(s)[0] = character;
  return word(s);
}

RB_INLINE RClass* cached(RClass* c) {
  c->flags |= MRB_FL_CLASS_CACHED;
  return c;
}

}  // namespace rb

#endif  // RUNTIME_INTERNAL_H_
