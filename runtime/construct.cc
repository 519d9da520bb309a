// The Shortcut for `new`, where the compiler has not inlined it.
#include <mruby.h>
#include <mruby/collections/records.h>

#include "runtime/dispatch.h"

namespace rb {
namespace {

RB_INLINE Value allocate(Value klass) {
  return without_arena([&](mrb_state* mrb) { return mrb_obj_alloc(mrb, MRB_TT_OBJECT, as<RClass>(klass)); });
}

template <bool kFrozen, class... Args>
Value make_record(Up, Value klass, Args... args, Value, Entry*) {
  Value object = allocate(klass), *next = slots(object);
  ((*next++ = args), ...);
  as<RObject>(object)->order = sizeof...(args);
  if (kFrozen) as(object)->flags |= MRB_FL_OBJ_IS_FROZEN;
  return object;
}

template <class... Args>
Value make_object(Up up, Value klass, Args... args, Value block, Entry* entry) {
  Function initialize = entry->delegate->body.code->direct;
  Value object = allocate(klass);
  call_as(initialize, up, object, args..., block);
  return object;
}

template <class... Args>
Function choose(Cache& cache, Entry& entry, Value self) {
  mrb_state* mrb = state();
  RClass* c = as<RClass>(self);
  // The entry stands for all objects of its class, so that must be this one's own.
  if (!mrb_class_p(mrb_value{self}) || entry.c->tt != MRB_TT_SCLASS || MRB_UNDEF_ALLOCATOR_P(c) ||
      (MRB_INSTANCE_TT(c) != MRB_TT_OBJECT && MRB_INSTANCE_TT(c) != MRB_TT_FALSE)) {
    return nullptr;
  }
  watch_also(cache, Cache::kInitialize, MRB_SYM(initialize));
  using collections::Record;
  if (Record record = collections::plain_record(mrb, c, entry.target.u.func, sizeof...(Args));
      record != Record::kNone) {
    return reinterpret_cast<Function>(record == Record::kData ? make_record<true, Args...>
                                                              : make_record<false, Args...>);
  }
  mrb_target initialize;
  mrb_vm_lookup(mrb, c, MRB_SYM(initialize), &initialize);
  if (entry.target.u.func != mrb_instance_new || !direct_function(initialize, sizeof...(Args)))
    return nullptr;
  entry.delegate = initialize.u.proc;
  return reinterpret_cast<Function>(make_object<Args...>);
}

}  // namespace

Function shortcut_new(Cache& cache, Entry& entry, Value self) {
  static constexpr Shortcut* kByCount[] = {choose<>, choose<Value>, choose<Value, Value>,
                                           choose<Value, Value, Value>, choose<Value, Value, Value, Value>};
  return kByCount[cache.argc](cache, entry, self);
}

}  // namespace rb
