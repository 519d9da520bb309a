// Method caches, and the functions that stand in an entry for what has no direct function.
#include <algorithm>

#include "runtime/dispatch.h"

namespace rb {
namespace {

constexpr uint32_t kMaxEntries = 256;

template <class... Args>
struct Stand {
  static constexpr int kArgc = sizeof...(Args);

  RB_NOINLINE static Value any(Up up, Value self, Args... args, Value block, Entry* entry) {
    Value argv[] = {args..., 0};
    return invoke_indirectly(up, entry->target, self, kArgc, argv, false, block);
  }

  static Value defined(Up up, Value self, Args... args, Value, Entry* entry) {
    RProc copy;
    mrb_vm_rebind(&copy, entry->target.u.proc, {self});
    return call_as(copy.body.code->direct, up, word(&copy), args...);
  }

  static Value missing(Up up, Value self, Args... args, Value block, Entry* entry) {
    Value argv[] = {mrb_symbol_value(entry->target.name).w, args...};
    mrb_vm_note_missing(state(), kArgc == 0 && up->site->implicit);
    return call_entry(up, entry->delegate, self, kArgc + 1, argv, false, block);
  }

  static Value attribute(Up up, Value self, Args... args, Value block, Entry* entry) {
    if (RB_UNLIKELY(entry->slot >= as<RObject>(self)->slot_count || (kArgc == 1 && is_frozen(self)))) {
      return any(up, self, args..., block, entry);
    }
    (mrb_obj_slot_set(state(), as<RObject>(self), entry->slot, {args}), ...);
    return or_nil(slots(self)[entry->slot]);
  }

  static Value reader(Up, Value self, Args..., Value, Entry* entry) {
    Value* place = find_near(as<RObject>(self)->iv, entry->target.u.ivar, entry->position);
    return RB_LIKELY(place && *place != kUndef) ? *place
                                                : mrb_iv_get(state(), {self}, entry->target.u.ivar).w;
  }

  static Value call_method(Up up, Value self, Args... args, Value block, Entry* entry) {
    mrb_value receiver;
    const mrb_target& target = *mrb_vm_method_target(state(), {self}, &receiver);
    if (auto direct = direct_function(target, kArgc)) return call_as(direct, up, receiver.w, args..., block);
    if (target.kind != MRB_TARGET_CFUNC) return any(up, self, args..., block, entry);
    Value argv[] = {args..., 0};
    return invoke_indirectly(up, target, receiver.w, kArgc, argv, false, block);
  }

  static Value call_proc(Up up, Value self, Args... args, Value block, Entry* entry) {
    auto direct = direct_function(self, kArgc);
    return direct ? call_as(direct, up, self, args...) : any(up, self, args..., block, entry);
  }

  static Value send(Up up, Value self, Args... args, Value block, Entry* entry) {
    if constexpr (kArgc == 0) {
      return any(up, self, block, entry);
    } else {
      return send_named(up, entry->c, self, block, args...);
    }
  }

  static Function choose(Cache& cache, Entry& entry, Value self) {
    mrb_state* mrb = state();
    const mrb_target& target = entry.target;
    bool calls = target.builtin && (target.name == MRB_SYM(call) || target.name == MRB_OPSYM(aref));
    bool native = target.kind == MRB_TARGET_CFUNC &&
                  (!(target.flags & MRB_ARITY_CHECKED) || (target.flags & MRB_ARITY_MASK) == kArgc);
    if (Function quicker = native && cache.shortcut ? cache.shortcut(cache, entry, self) : nullptr)
      return quicker;
    auto function = native ? call_native<Args...> : any;
    if (target.kind == MRB_TARGET_MISSING) {
      function = missing;
    } else if (target.kind == MRB_TARGET_OTHER && direct_function(word(target.u.proc), kArgc)) {
      function = defined;
    } else if (kArgc <= 1 && target.kind == (kArgc ? MRB_TARGET_WRITER : MRB_TARGET_READER) &&
               mrb_object_p(mrb_value{self})) {
      entry.slot = mrb_class_ivar_lookup(mrb, entry.c, target.u.ivar);
      if (entry.slot >= 0 && entry.slot < as<RObject>(self)->slot_count) {
        function = attribute;
      } else if (kArgc == 0) {
        function = reader;
      }
    } else if (calls && entry.c == mrb->method_class) {
      function = call_method;
    } else if (calls && entry.c == mrb->proc_class) {
      function = call_proc;
    } else if (entry.forwards) {
      function = send;
    }
    auto direct = direct_function(target, kArgc);
    return direct ? direct : reinterpret_cast<void (*)()>(function);
  }
};

Shortcut* const kChoosers[] = {Stand<>::choose, Stand<Value>::choose, Stand<Value, Value>::choose,
                               Stand<Value, Value, Value>::choose, Stand<Value, Value, Value, Value>::choose};

// The entries stay where they are, since the collector may call this while a call is reading one.
void empty(Watcher* watcher) {
  Cache* cache = static_cast<Cache*>(watcher);
  for (uint32_t i = 0; i <= cache->mask; i++) cache->entries[i].c = nullptr;
}

void start_watching(Cache& cache) {
  if (enlist(cache, empty)) watch(cache, symbol_of(RB_OWN(*cache.name))), cache.delegates = 0;
}

// The class's method_missing, if the program has written one with `def`.
RProc* handler_of_missing(Cache& cache, RClass* c) {
  mrb_target handler;
  mrb_vm_lookup(state(), c, MRB_SYM(method_missing), &handler);
  if (handler.kind != MRB_TARGET_BODY) return nullptr;
  watch_also(cache, Cache::kMethodMissing, MRB_SYM(method_missing));
  return handler.u.proc;
}

Entry* make_room(Cache& cache, RClass* c) {
  start_watching(cache);
  if (cache.entries == &no_entry) cache.entries = new Entry[1], free_at_close(cache);
  while (cache.entry_for(c)->c && cache.mask + 1 < kMaxEntries) {
    Entry* old = cache.entries;
    uint32_t count = cache.mask + 1;
    cache.entries = new Entry[2 * count], cache.mask = 2 * count - 1;
    for (Entry* entry = old; entry < old + count; entry++) {
      if (entry->c) *cache.entry_for(entry->c) = *entry;
    }
    delete[] old;
  }
  return cache.entry_for(c);
}

RB_NOINLINE Value fill_and_send(Up up, Cache& cache, Value self, Int argc, const Value* argv, bool keywords,
                                Value block) {
  mrb_state* mrb = state();
  Value caller = cache.access == Cache::kPrivate      ? kUndef
                 : cache.access == Cache::kFromSender ? RB_OWN(sender)
                                                      : kNil;
  mrb_sym name = symbol_of(RB_OWN(*cache.name));
  Entry entry;
  entry.c = cached(class_of(self));
  mrb_vm_lookup(mrb, entry.c, name, &entry.target);
  bool is_missing = entry.target.kind == MRB_TARGET_MISSING;
  if (is_missing && cache.argc >= 0) entry.delegate = handler_of_missing(cache, entry.c);
  if (is_missing ? entry.delegate != nullptr : entry.target.visibility == MRB_PUBLIC || caller == kUndef) {
    entry.forwards = entry.target.builtin && (name == MRB_SYM(send) || name == MRB_SYM(__send__)) &&
                     (entry.target.owner->tt == MRB_TT_ICLASS || entry.target.owner == mrb->kernel_module ||
                      !entry.target.owner->super);
    if (cache.argc >= 0) entry.function = kChoosers[cache.argc](cache, entry, self);
    *make_room(cache, entry.c) = entry;
  }
  return call_mruby(up, [&](mrb_state*) {
    return mrb_vm_send(mrb, {caller}, {self}, name, argc, values(argv), keywords, {block});
  });
}

}  // namespace

Entry no_entry;
RB_PER_STATE Value sender;

void watch_also(Cache& cache, Cache::Delegate delegate, mrb_sym name) {
  start_watching(cache);
  if (!(cache.delegates & delegate)) watch(cache, name);
  cache.delegates |= delegate;
}

Value invoke_indirectly(Up up, const mrb_target& target, Value self, Int argc, const Value* argv,
                        bool keywords, Value block) {
  RProc *proc = target.u.proc, copy;
  if (target.kind == MRB_TARGET_OTHER && !(proc->flags & MRB_PROC_CFUNC_FL)) {
    mrb_vm_rebind(&copy, proc, {self});
    proc = &copy;
  } else if (target.kind != MRB_TARGET_BODY) {
    return call_mruby(up, [&](mrb_state* mrb) {
      return mrb_vm_invoke(mrb, &target, {self}, argc, values(argv), keywords, {block});
    });
  }
  return call_entry(up, proc, self, argc, argv, keywords, block);
}

Value send_missed(Here here, Cache& cache, Value block, Values self_and_arguments) {
  const Value* all = self_and_arguments.begin();
  return fill_and_send(here.enter(), cache, all[0], self_and_arguments.size() - 1, all + 1, false, block);
}

Value send_cached(Up up, Cache& cache, Value self, Int argc, const Value* argv, bool keywords, Value block) {
  RClass* c = class_of(self);
  Entry* entry = cache.entry_for(c);
  if (entry->c != c) return fill_and_send(up, cache, self, argc, argv, keywords, block);
  return invoke(up, entry->target, self, argc, argv, keywords, block);
}

Value send_array(Here here, Cache& cache, Value self, Value array, Value block) {
  RClass* c = class_of(self);
  Entry* entry = cache.entry_for(c);
  if (entry->c == c && entry->forwards && is_heap(self))
    return send_array_to_object(here, self, block, array);
  return send_with(here, cache, self, {{array}, 0, block, Arguments::kSplat});
}

}  // namespace rb
