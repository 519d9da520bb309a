#include <mruby.h>
#include <mruby/variable.h>

#include "runtime/internal.h"

namespace rb {
namespace {

// Whether the object has the slot that the site knows of, which it looks up if the class is another.
RB_INLINE bool find_slot(IvarSite& site, Value self) {
  if (!is_heap(self) || as(self)->tt != MRB_TT_OBJECT) return false;
  RClass* c = as(self)->c;
  if (RB_UNLIKELY(c != site.c)) {
    int slot = mrb_class_ivar_lookup(state(), c, symbol_of(RB_OWN(*site.name)));
    if (slot < 0) return false;
    enlist(site, [](Watcher* watcher) { static_cast<IvarSite*>(watcher)->c = nullptr; });
    site.c = cached(c), site.slot = slot;
  }
  return site.slot < as<RObject>(self)->slot_count;
}

// The variable's place in the table of a module, or of an object that has no slot for it, or null.
RB_INLINE Value* find_in_table(IvarSite& site, Value self) {
  if (!is_heap(self)) return nullptr;
  mrb_vtype type = as(self)->tt;
  const iv_tbl* table = type == MRB_TT_OBJECT                           ? as<RObject>(self)->iv
                        : type == MRB_TT_CLASS || type == MRB_TT_MODULE ? as<RClass>(self)->iv
                                                                        : nullptr;
  return find_near(table, symbol_of(RB_OWN(*site.name)), site.position);
}

}  // namespace

Value get_ivar(IvarSite& site, Value self) {
  if (find_slot(site, self)) return or_nil(slots(self)[site.slot]);
  Value* place = find_in_table(site, self);
  return place ? *place : mrb_iv_get(state(), {self}, symbol_of(RB_OWN(*site.name))).w;
}

void set_ivar(Here here, IvarSite& site, Value self, Value value) {
  if (is_heap(self) && !is_frozen(self)) {
    if (find_slot(site, self)) return mrb_obj_slot_set(state(), as<RObject>(self), site.slot, {value});
    if (Value* place = find_in_table(site, self)) {
      *place = value;
      return mrb_gc_barrier(state(), as(self), {value});
    }
  }
  call_mruby(here, [&](mrb_state* mrb) { mrb_iv_set(mrb, {self}, symbol_of(RB_OWN(*site.name)), {value}); });
}

bool find_kernel(RClass* c) {
  if (inherits(c, word(state()->kernel_module))) c->flags |= kHasKernel;
  return c->flags & kHasKernel;
}

bool inherits(RClass* c, Value module) {
  for (; c; c = c->super) {
    if (word(c) == module || (c->tt == MRB_TT_ICLASS && word(c->c) == module)) return true;
  }
  return false;
}

}  // namespace rb
