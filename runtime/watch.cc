// Ties the static data of compiled code to the state: who must forget what when a definition changes.
#include <unordered_map>
#include <utility>
#include <vector>

#include "runtime/internal.h"
#include "runtime/program.h"

namespace rb {
namespace {

struct Name {
  std::vector<Watcher*> watchers;
  bool redefined = false, redefined_for_one_object = false;
};

struct Registry {
  std::unordered_map<mrb_sym, Name> names;
  std::vector<Watcher*> watchers;
  std::vector<Guard*> doubted;
  std::vector<Value*> kept;
  std::vector<Cache*> caches;
  std::unordered_map<RClass*, Promises> promises;
};

RB_PER_STATE Registry* own_registry;

Registry& registry() { return *RB_OWN(own_registry); }

void forget(const std::vector<Watcher*>& watchers) {
  for (Watcher* watcher : watchers) watcher->forget(watcher);
  for (Guard* guard : registry().doubted) guard->forget(guard), guard->doubted = false;
  registry().doubted.clear();
}

void forget_name(mrb_sym name) {
  auto found = registry().names.find(name);
  if (found == registry().names.end()) return forget({});
  forget(found->second.watchers);
}

void method_changed(mrb_state* mrb, RClass* c, mrb_sym name) {
  RB_OWN(method_epoch)++;
  forget_resolved();
  mrb_target target;
  mrb_vm_lookup(mrb, c, name, &target);
  if (!target.builtin) registry().names[name].redefined = true;
  for (Kind kind : {Kind::kString, Kind::kArray, Kind::kHash, Kind::kRange, Kind::kProc}) {
    if (c->tt == MRB_TT_SCLASS && mrb_class_real(c) == class_of_kind(kind))
      registry().names[name].redefined_for_one_object = true;
  }
  forget_name(name);
}

void constant_changed(mrb_state*, mrb_sym name) { name ? forget_name(name) : forget(registry().watchers); }

void class_freed(mrb_state*, RClass* c) {
  registry().promises.erase(c);
  RB_OWN(method_epoch)++;
  forget_resolved();
  forget(registry().watchers);
}

void close(mrb_state* mrb) {
  class_freed(mrb, nullptr);
  for (Watcher* watcher : registry().watchers) watcher->forget = nullptr;
  for (Value* slot : registry().kept) *slot = kNil;
  for (Cache* cache : registry().caches) delete[] std::exchange(cache->entries, &no_entry), cache->mask = 0;
  mrb->method_changed = nullptr, mrb->constant_changed = nullptr, mrb->class_freed = nullptr;
  delete std::exchange(RB_OWN(own_registry), nullptr);
  close_data(mrb);
}

// A function for mruby to call.
template <auto kFunction, class... Args>
void hook(mrb_state* mrb, Args... args) {
  within(mrb, [&] { return kFunction(mrb, args...), true; });
}

}  // namespace

RB_PER_STATE uint32_t method_epoch;

void start(mrb_state* mrb, void (*bind_shards)()) {
  within(mrb, [&] {
    if (!mrb->method_changed) {
      open_data(mrb);
      RB_OWN(own_registry) = new Registry;
      mrb->method_changed = hook<method_changed>, mrb->constant_changed = hook<constant_changed>;
      mrb->class_freed = hook<class_freed>;
      mrb_state_atexit(mrb, hook<close>);
    }
    return bind_shards(), true;
  });
}

void declare_promises(RClass* c, const char* by_slot, size_t count) {
  registry().promises[cached(c)] = {reinterpret_cast<const uint8_t*>(by_slot), count, 0};
}

Promises* promises_of(RClass* c) {
  for (; c; c = c->super) {
    if (auto found = registry().promises.find(c); found != registry().promises.end()) return &found->second;
  }
  return nullptr;
}

void free_at_close(Cache& cache) { registry().caches.push_back(&cache); }

Value keep(Value& slot, Value object) {
  if (is_heap(object)) {
    mrb_gc_pin(as(object));
    without_arena([&](mrb_state* mrb) { mrb_gc_register(mrb, {object}); });
  }
  if (slot == kNil) registry().kept.push_back(&slot);
  return slot = object;
}

bool enlist(Watcher& watcher, void (*forget)(Watcher*)) {
  if (watcher.forget) return false;
  watcher.forget = forget;
  registry().watchers.push_back(&watcher);
  return true;
}

void watch(Watcher& watcher, mrb_sym name) {
  std::vector<Watcher*>& watchers = registry().names[name].watchers;
  if (watchers.empty() || watchers.back() != &watcher) watchers.push_back(&watcher);
}

void doubt(Guard& guard) {
  if (!guard.doubted) registry().doubted.push_back(&guard);
  guard.doubted = true;
}

bool is_redefined(mrb_sym name) { return registry().names[name].redefined; }
bool is_redefined_for_one_object(mrb_sym name) { return registry().names[name].redefined_for_one_object; }

}  // namespace rb
