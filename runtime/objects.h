// Objects, their instance variables, and Strings.
#ifndef RUNTIME_OBJECTS_H_
#define RUNTIME_OBJECTS_H_

#include <mruby.h>
#include <mruby/ivar.h>
#include <mruby/string.h>

#include "runtime/frame.h"
#include "runtime/guard.h"

namespace rb {

RB_INLINE bool is_frozen(Value object) { return mrb_frozen_p(as(object)); }
RB_INLINE Value* slots(Value object) { return reinterpret_cast<Value*>(as<RObject>(object)->slots); }
RB_INLINE Value new_object(Value klass, int slot_count) {
  return word(mrb_heap_object(state(), as<RClass>(klass), slot_count));
}

// Keeps track of the order of first assignments.
RB_INLINE void note_set(Value object, int slot, Value old) {
  RObject* o = as<RObject>(object);
  if (RB_LIKELY(old != kUndef)) return;
  if (RB_LIKELY(o->order == slot)) {
    o->order = uint16_t(slot + 1);
  } else {
    mrb_obj_note_order(state(), o, slot);
  }
}

template <Barrier kBarrier>
RB_INLINE void store_slot(Value object, int slot, Value value) {
  slots(object)[slot] = value;
  barrier<kBarrier>(as(object), value);
}

struct IvarSite : Watcher {
  const Value* name;
  RClass* c = nullptr;
  int slot = 0;
  uint32_t position = 0;  // where a table last had the name

  constexpr IvarSite(const Value* symbol) : name(symbol) {}
};
Value get_ivar(IvarSite& site, Value self);
void set_ivar(Here here, IvarSite& site, Value self, Value value);

__attribute__((pure)) bool inherits(RClass* c, Value module);
RB_INLINE bool is_a(Value value, Value module) {
  RClass* c = class_of(value);
  return word(c) == module || inherits(c, module);
}
// Whether the object has Kernel's methods, as all do but those of BasicObject and its own subclasses.
RB_INLINE bool has_kernel(Value value) {
  return !is_heap(value) || as(value)->c->super == state()->object_class ||
         inherits(as(value)->c, word(state()->kernel_module));
}

Value new_string(const char* text, Int length);
RB_INLINE Value new_string(mrb_alloc_site& site, const char* text, Int length) {
  return word(mrb_heap_string_at(state(), &site, text, length));
}
Value to_s(Here here, Value value);
Value interpolate(Here here, Values parts);
Value intern(Here here, Value string);
Value compile_regexp(Here here, Value& slot, const Datum* source, int flags);
RB_INLINE Value regexp_literal(Here here, Value& slot, const Datum* source, int flags) {
  return slot ? slot : compile_regexp(here, slot, source, flags);
}
void set_match(Here here, Value match);

RB_INLINE Int string_bytesize(Value string) { return as<RString>(string)->len; }
RB_INLINE Int string_size(Value string) { return mrb_str_char_len(state(), {string}); }
RB_INLINE bool string_equal(Value a, Value b) {
  return string_bytesize(a) == string_bytesize(b) && mrb_str_equal(state(), {a}, {b});
}
RB_INLINE Value string_getbyte(Value string, Value index) {
  Int i = Int(index) >> 1, length = string_bytesize(string);
  if (i < 0) i += length;
  return is_fixnum(index) && Value(i) < Value(length) ? fixnum(uint8_t(as<RString>(string)->ptr[i])) : kNil;
}

}  // namespace rb

#endif  // RUNTIME_OBJECTS_H_
