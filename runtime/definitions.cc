#include <mruby.h>
#include <mruby/variable.h>

#include <algorithm>

#include "runtime/internal.h"

namespace rb {
namespace {

Value remember(ConstantSite& site, Value scope, Value value) {
  if (enlist(site, [](Watcher* watcher) { static_cast<ConstantSite*>(watcher)->scope = kUndef; }))
    watch(site, symbol_of(RB_OWN(*site.name)));
  if (is_heap(value)) mrb_gc_pin(as(value));
  site.scope = scope;
  return site.value = value;
}

template <class Find, class Get>
RB_NOINLINE Value look_up(Here here, ConstantSite& site, Value scope, const Find& find, const Get& get) {
  mrb_sym name = symbol_of(RB_OWN(*site.name));
  Value value = find(state(), name).w;
  if (value == kUndef) return call_mruby(here, [&](mrb_state* mrb) { return get(mrb, name); });
  return remember(site, scope, value);
}

RB_INLINE Value* find_class_variable(ClassVariableSite& site, Value running) {
  mrb_sym name = symbol_of(RB_OWN(*site.name));
  if (Value scope = word(mrb_vm_cref(as<RProc>(running))); RB_UNLIKELY(site.scope != scope)) {
    RClass* holder = mrb_vm_class_variable_holder(as<RProc>(running), name);
    if (!holder) return nullptr;
    remember(site, scope, word(cached(holder)));
  }
  return find_near(as<RClass>(site.value)->iv, name, site.position);
}

}  // namespace

void settle(Value& home, Value proc) { keep(home, promote(proc)); }

Value definee(Here here, Value running) {
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_vm_definee(mrb, as<RProc>(running)); });
}

Value singleton_class(Here here, Value object) {
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_singleton_class(mrb, {object}); });
}

Value open_class(Here here, Value running, Value outer, Value super, Value name, Values ivars,
                 const char* promises) {
  return call_mruby(here, [&](mrb_state* mrb) {
    mrb_value klass = mrb_vm_open_class(mrb, as<RProc>(running), {outer}, {super}, symbol_of(name));
    mrb_sym names[MRB_IVAR_SLOTS_MAX];
    std::transform(ivars.begin(), ivars.end(), names, [](Value name) { return symbol_of(name); });
    RClass* c = mrb_class_ptr(klass);
    // Once a class has a layout, code may be storing into its slots with no regard for promises.
    bool fresh = !c->layout;
    if (ivars.size()) mrb_class_declare_ivars(mrb, c, names, ivars.size());
    for (size_t i = 0; promises && i < ivars.size(); i++)
      fresh = fresh && mrb_class_ivar_slot(mrb, c, names[i]) == int(i);
    if (promises && fresh) declare_promises(c, promises, ivars.size());
    return klass;
  });
}

Value open_module(Here here, Value running, Value outer, Value name) {
  return call_mruby(here, [&](mrb_state* mrb) {
    return mrb_vm_open_module(mrb, as<RProc>(running), {outer}, symbol_of(name));
  });
}

Value exec(Here here, Value klass, const mrb_body* body, Value running) {
  return call_mruby(here,
                    [&](mrb_state* mrb) { return mrb_vm_exec(mrb, {klass}, body, as<RProc>(running)); });
}

void define(Here here, Value klass, Value name, const mrb_body* body, Value running, Value* home) {
  // `method_added` may call the method. Until it has its own proc, the one around it sees the same constants.
  if (home && *home == kNil) *home = running;
  Value proc = call_mruby(here, [&](mrb_state* mrb) {
    return mrb_vm_define(mrb, as<RClass>(klass), symbol_of(name), body, as<RProc>(running));
  });
  if (home) keep(*home = kNil, proc);
}

void alias(Here here, Value running, Value name, Value original) {
  call_mruby(here, [&](mrb_state* mrb) {
    mrb_vm_alias(mrb, as<RProc>(running), symbol_of(name), symbol_of(original));
  });
}

void undef_method(Here here, Value running, Value name) {
  call_mruby(here, [&](mrb_state* mrb) { mrb_vm_undef(mrb, as<RProc>(running), symbol_of(name)); });
}

Value get_constant(Here here, ConstantSite& site, Value running) {
  RProc* proc = as<RProc>(running);
  Value scope = word(mrb_vm_cref(proc));
  if (RB_LIKELY(site.scope == scope)) return site.value;
  return look_up(
      here, site, scope, [=](mrb_state* mrb, mrb_sym name) { return mrb_vm_constant_find(mrb, proc, name); },
      [=](mrb_state* mrb, mrb_sym name) { return mrb_vm_constant(mrb, proc, name); });
}

Value get_constant_in(Here here, ConstantSite& site, Value scope) {
  if (RB_LIKELY(site.scope == scope)) return site.value;
  if (mrb_class_p(mrb_value{scope}) || mrb_module_p(mrb_value{scope}) || mrb_sclass_p(mrb_value{scope}))
    cached(as<RClass>(scope));
  return look_up(
      here, site, scope,
      [=](mrb_state* mrb, mrb_sym name) { return mrb_vm_constant_find_in(mrb, {scope}, name); },
      [=](mrb_state* mrb, mrb_sym name) { return mrb_vm_constant_in(mrb, {scope}, name); });
}

void set_constant(Here here, Value running, Value name, Value value) {
  call_mruby(here,
             [&](mrb_state* mrb) { mrb_vm_constant_set(mrb, as<RProc>(running), symbol_of(name), {value}); });
}

void set_constant_in(Here here, Value scope, Value name, Value value) {
  call_mruby(here, [&](mrb_state* mrb) { mrb_const_set(mrb, {scope}, symbol_of(name), {value}); });
}

Value get_class_variable(Here here, ClassVariableSite& site, Value running) {
  if (Value* place = find_class_variable(site, running)) return *place;
  return call_mruby(here, [&](mrb_state* mrb) {
    return mrb_vm_class_variable(mrb, as<RProc>(running), symbol_of(RB_OWN(*site.name)));
  });
}

void set_class_variable(Here here, ClassVariableSite& site, Value running, Value value) {
  if (Value* place = find_class_variable(site, running); place && !is_frozen(site.value)) {
    *place = value;
    return barrier<Barrier::kOften>(as(site.value), value);
  }
  call_mruby(here, [&](mrb_state* mrb) {
    mrb_vm_class_variable_set(mrb, as<RProc>(running), symbol_of(RB_OWN(*site.name)), {value});
  });
}

}  // namespace rb
