// Calls with any arguments, yields, and the entries through which C calls compiled code.
#include <mruby.h>
#include <mruby/proc.h>

#include "runtime/dispatch.h"

namespace rb {
namespace {

// The names are different Symbols, and no more than one instruction can pass.
Value keyword_hash(Int count, const Value* given, const Value* names) {
  constexpr int kMaxKeywords = 15;
  Value pairs[2 * kMaxKeywords];
  for (Int i = 0; i < count; i++) pairs[2 * i] = names[i], pairs[2 * i + 1] = given[i];
  return new_record(count, pairs);
}

// Lays out the arguments in a row, and makes the call with (argc, argv, keywords).
template <class Call>
Value spread(Here here, const Arguments& arguments, const Call& call) {
  constexpr Int kOnStack = 16;
  const Value* list = arguments.list.begin();
  Int named = arguments.keyword_count, argc = arguments.list.size() - 2 * named;
  Value keywords = kNil;
  if (arguments.flags & Arguments::kKeywordHash) {
    keywords = list[--argc];
    if (!mrb_hash_p(mrb_value{keywords})) {
      Value splatted = keywords;
      hash_append(here, keywords = hash_extend(here, kNil, {}), splatted);
    }
    if (hash_size(keywords) == 0) keywords = kNil;
  }
  if (named > 0) keywords = keyword_hash(named, list + argc, list + argc + named);
  // A splat is copied, because the callee may change the Array.
  Value positional = arguments.flags & Arguments::kSplat ? list[0] : kNil;
  if (positional != kNil) argc = array_length(positional), list = elements(positional);
  Value row[kOnStack + 1];
  const Value* argv = row;
  volatile Value long_row = kNil;
  if (argc <= kOnStack) {
    for (Int i = 0; i < argc; i++) row[i] = opaque(list[i]);
    row[argc] = keywords;
  } else {
    long_row = positional != kNil ? array_append(here, kNil, positional) : without_arena([&](mrb_state* mrb) {
      return mrb_ary_new_from_values(mrb, argc, values(list));
    });
    array_extend(long_row, {keywords});
    argv = elements(long_row);
  }
  auto make = [&] { return call(argc + (keywords != kNil), argv, keywords != kNil); };
  Value result;
  if (arguments.flags & Arguments::kBreaks) {
    result = call_mruby(here, [&](mrb_state* mrb) {
      auto body = [](void* data) { return mrb_value{(*static_cast<decltype(make)*>(data))()}; };
      return mrb_vm_catch_break(mrb, as<RProc>(arguments.block), body, &make);
    });
  } else {
    result = make();
  }
  long_row = kNil;
  return result;
}

RB_NOINLINE Value call_proc(Up up, Value callee, Int argc, const Value* argv, bool keywords, Value block) {
  RProc* proc = as<RProc>(callee);
  if (proc && !(proc->flags & MRB_PROC_CFUNC_FL)) {
    bool spreads = argc == 1 && !keywords && !is_lambda(callee) && is_kind<Kind::kArray>(argv[0]) &&
                   array_length(argv[0]) >= 2;
    if (Function direct = spreads ? direct_function(callee, 2) : nullptr)
      return call_as(direct, up, callee, elements(argv[0])[0], elements(argv[0])[1]);
    return call_entry(up, proc, proc->self.w, argc, argv, keywords, block);
  }
  return call_mruby(up, [&](mrb_state* mrb) {
    return keywords || block != kNil ? mrb_vm_call(mrb, {callee}, argc, values(argv), keywords, {block})
                                     : mrb_vm_yield_slowly(mrb, {callee}, argc, values(argv));
  });
}

RB_NOINLINE void bind_slowly(const mrb_call* call, const mrb_body* body, Value* bound) {
  // An error's backtrace starts at the definition, whose site may promise a scope.
  ScopedFrame callee;
  Env<MRB_ENV_REGISTERS> env;
  callee.link = {call->up, body->definition};
  callee.show(call->self.w, word(call->proc), &env.init(kNil, 0).head(kNil).env);
  call_mruby(&callee.link,
             [&](mrb_state* mrb) { mrb_vm_bind(mrb, call, body, reinterpret_cast<mrb_value*>(bound)); });
}

Value call_on_nil(Here here) {
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_funcall_id(mrb, {kNil}, MRB_SYM(call), 0); });
}

RB_INLINE bool knows_target(const SuperSite& site, Value running, Value self) {
  RProc* context = mrb_vm_context(as<RProc>(running));
  return site.c == class_of(self) && site.owner == context->owner && site.name == context->name &&
         site.epoch == RB_OWN(method_epoch);
}

// Compiled code knows the proc that `def` made. An instance of a class's `dup`, or an object's `clone`, runs
// a copy.
RProc* copy_for(RClass* c, RProc* method) {
  if (inherits(c, word(method->owner))) return method;
  for (RClass* ancestor = c; ancestor; ancestor = ancestor->super) {
    mrb_target target;
    mrb_vm_lookup(state(), ancestor, method->name, &target);
    if (target.kind == MRB_TARGET_BODY && target.u.proc->body.code == method->body.code) return target.u.proc;
  }
  return method;
}

// The arguments as they are if they fit the parameters, or else bound to them in `bound`.
template <int kArgc>
RB_INLINE const Value* parameters(const mrb_call* call, Value* bound) {
  if (RB_LIKELY(call->argc == kArgc && !call->keywords)) return reinterpret_cast<const Value*>(call->argv);
  bind_arguments(call, call->proc->body.code, bound);
  return bound;
}

}  // namespace

Value send_with(Here here, Cache& cache, Value self, const Arguments& arguments) {
  Value caller = RB_OWN(sender);
  return spread(here, arguments, [&](Int argc, const Value* argv, bool keywords) {
    RB_OWN(sender) = caller;
    return send_cached(here.enter(), cache, self, argc, argv, keywords, arguments.block);
  });
}

Value super_with(Here here, SuperSite& site, Value running, Value self, const Arguments& arguments) {
  return spread(here, arguments, [&](Int argc, const Value* argv, bool keywords) {
    if (knows_target(site, running, self))
      return invoke(here.enter(), site.target, self, argc, argv, keywords, arguments.block);
    RProc* context = mrb_vm_context(as<RProc>(running));
    RClass* c = class_of(self);
    return call_mruby(here, [&](mrb_state* mrb) {
      RProc* method = context->owner ? copy_for(c, context) : context;
      mrb_target target = {};
      if (context->owner) mrb_vm_lookup_super(mrb, method, {self}, &target);
      // The proc for a module's second place among the ancestors is made afresh, and nothing keeps it.
      if (target.kind == MRB_TARGET_CFUNC ||
          (target.kind == MRB_TARGET_BODY && target.u.proc->owner->tt != MRB_TT_ICLASS)) {
        site = {cached(c), cached(context->owner), context->name, RB_OWN(method_epoch), target};
      }
      return mrb_vm_super(mrb, method, {self}, argc, values(argv), keywords, {arguments.block});
    });
  });
}

template <class... Args>
Value send_super(Here here, SuperSite& site, Value running, Value block, Value self, Args... args) {
  auto direct = knows_target(site, running, self) ? direct_function(site.target, sizeof...(args)) : nullptr;
  return direct ? call_as(direct, here.enter(), self, args..., block)
                : super_with(here, site, running, self, {{args...}, 0, block, 0});
}

Value yield_with(Here here, Value block, bool spelled_call, const Arguments& arguments) {
  if (spelled_call && block == kNil) return call_on_nil(here);
  return spread(here, arguments, [&](Int argc, const Value* argv, bool keywords) {
    return call_proc(here.enter(), block, argc, argv, keywords, arguments.block);
  });
}

template <class... Args>
Value yield_slowly(Up up, Value block, Args... args) {
  Value argv[] = {args..., 0};
  return call_proc(up, block, sizeof...(args), argv, false, kNil);
}

template <class... Args>
Value send(Here here, Cache& cache, Value block, Value self, Args... args) {
  return send_inline(here, cache, block, self, args...);
}

template <class... Args>
Value yield(Here here, Value block, Args... args) {
  return yield_inline(here, block, args...);
}

template <class... Args>
Value call_block(Here here, Value block, Args... args) {
  return block == kNil ? call_on_nil(here) : yield_inline(here, block, args...);
}

// Binds by itself where the arguments simply go in order.
void bind_arguments(const mrb_call* call, const mrb_body* body, Value* bound) {
  mrb_aspec aspec = body->aspec;
  Int argc = call->argc, required = MRB_ASPEC_REQ(aspec), leading = required + MRB_ASPEC_OPT(aspec);
  bool rest = MRB_ASPEC_REST(aspec), strict = is_lambda(word(call->proc));
  if ((aspec & (MRB_ARGS_POST(31) | MRB_ARGS_KEY(31, 1))) || argc < required ||
      (strict ? argc > leading && !rest : argc == 1 && leading + rest > 1)) {
    return bind_slowly(call, body, bound);
  }
  const Value* argv = reinterpret_cast<const Value*>(call->argv);
  for (Int i = 0; i < leading; i++) bound[i] = i < argc ? argv[i] : kUndef;
  if (rest)
    bound[leading] = new_array(argc > leading ? argc - leading : 0, argv + (argc > leading ? leading : 0));
}

template <int kArgc>
mrb_value enter_method(mrb_state* mrb, const mrb_call* call) {
  return {within(mrb, [=] {
    Value bound[kMaxDirectArgc];
    const Value* argv = parameters<kArgc>(call, bound);
    return call_direct(call->proc->body.code->direct, call->up, call->self.w, kArgc, argv, call->block.w);
  })};
}

template <int kArgc>
mrb_value enter_block(mrb_state* mrb, const mrb_call* call) {
  return {within(mrb, [=] {
    Value bound[kMaxDirectArgc];
    const Value* argv = parameters<kArgc>(call, bound);
    return call_direct(call->proc->body.code->direct, call->up, word(call->proc), kArgc, argv);
  })};
}

#define RB_INSTANTIATE(argc, ...)                                         \
  template Value send(Here, Cache&, Value, __VA_ARGS__);                  \
  template Value send_super(Here, SuperSite&, Value, Value, __VA_ARGS__); \
  template Value yield(Here, __VA_ARGS__);                                \
  template Value yield_slowly(Up, __VA_ARGS__);                           \
  template Value call_block(Here, __VA_ARGS__);                           \
  template mrb_value enter_method<argc>(mrb_state*, const mrb_call*);     \
  template mrb_value enter_block<argc>(mrb_state*, const mrb_call*)
RB_INSTANTIATE(0, Value);
RB_INSTANTIATE(1, Value, Value);
RB_INSTANTIATE(2, Value, Value, Value);
RB_INSTANTIATE(3, Value, Value, Value, Value);
RB_INSTANTIATE(4, Value, Value, Value, Value, Value);

}  // namespace rb
