// Objects and their instance variables.
#ifndef RUNTIME_OBJECTS_H_
#define RUNTIME_OBJECTS_H_

#include <mruby.h>
#include <mruby/ivar.h>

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

// For a heap object.
RB_INLINE bool is_boxed_number(Value object) {
  mrb_vtype type = as(object)->tt;
  return type == MRB_TT_INTEGER || type == MRB_TT_FLOAT || type == MRB_TT_BIGINT;
}

// `equal?`, which allows for a number having been boxed twice.
RB_INLINE bool is_same_value(Value a, Value b) {
  return a == b || (is_heap(a) && is_boxed_number(a) && mrb_obj_eq(state(), {a}, {b}));
}

__attribute__((pure)) bool inherits(RClass* c, Value module);
RB_INLINE bool descends(RClass* c, Value module) {
  return word(c) == module || ((as(module)->flags & MRB_FL_CLASS_IS_INHERITED) && inherits(c, module));
}
RB_INLINE bool is_a(Value value, Value module) { return descends(class_of(value), module); }
// For a class that has no immediate instances.
RB_INLINE bool is_an_object_of(Value value, Value klass) {
  return is_heap(value) && descends(as(value)->c, klass);
}

// In a class's flags, once it has been found to inherit Kernel.
constexpr uint16_t kHasKernel = 1 << 10;
// Whether the object has Kernel's methods, as all do but those of BasicObject and its own subclasses.
bool find_kernel(RClass* c);
RB_INLINE bool has_kernel(Value value) {
  return !is_heap(value) || RB_LIKELY(as(value)->c->flags & kHasKernel) || find_kernel(as(value)->c);
}

}  // namespace rb

#endif  // RUNTIME_OBJECTS_H_
