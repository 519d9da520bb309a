#include <mruby.h>
#include <mruby/error.h>

#include "runtime/internal.h"

namespace rb {
namespace {

struct Run {
  Frame& frame;
  Copy typed, generic;
  bool in_generic;
};

mrb_value alternate(void* data) {
  Run& run = *static_cast<Run*>(data);
  for (;; run.in_generic = !run.in_generic) {
    Value result = (run.in_generic ? run.generic : run.typed)(run.frame);
    if (result != kUndef) return {result};
  }
}

mrb_value run_with_handlers(void* data) {
  Run& run = *static_cast<Run*>(data);
  mrb_state* mrb = state();
  mrb_value errinfo = mrb->errinfo, thrown;
  for (;;) {
    mrb_value result = mrb_vm_try(mrb, alternate, &run, &thrown);
    adopt(mrb);
    if (result.w != kUndef) return result;
    if (!run.frame.handler) {
      mrb->errinfo = errinfo;
      mrb_vm_rethrow(mrb, thrown);
    }
    if (mrb_exception_p(thrown)) mrb->errinfo = thrown;
    run.frame.point = run.frame.handler, run.frame.handler = 0, run.frame.caught = thrown.w,
    run.in_generic = true;
  }
}

}  // namespace

void stack_overflow(Up up) {
  state()->frame = up;
  mrb_vm_stack_overflow(state());
  __builtin_unreachable();
}

void save_variable(Value env, int index, Value value) { store<Barrier::kOften>(env, index, value); }

Value promote(Value block) {
  return without_arena([&](mrb_state* mrb) { return mrb_vm_keep_block(mrb, {block}); });
}

Value make_lambda(const mrb_body* body, Value env, Value self, Value running) {
  return without_arena([&](mrb_state* mrb) {
    return mrb_vm_new_block(mrb, body, as<REnv>(env), {self}, as<RProc>(running), true);
  });
}

Value to_block(Here here, Value value) {
  if (value == kNil || (is_heap(value) && as(value)->tt == MRB_TT_PROC)) return value;
  return call_mruby(here, [&](mrb_state* mrb) { return mrb_vm_to_block(mrb, {value}); });
}

Value make_symbol_block(Value& slot, Value symbol) {
  return keep(slot, without_arena([&](mrb_state* mrb) { return mrb_vm_to_block(mrb, {symbol}); }));
}

Value run_protected(Frame& frame, Copy typed, Copy generic, REnv* target) {
  Run run{frame, typed, generic, false};
  frame.point = frame.handler = 0;
  if (target) target->heap = nullptr;
  mrb_state* mrb = state();
  mrb->frame = frame.link.up;
  mrb_value result =
      target ? mrb_vm_catch_return(mrb, target, run_with_handlers, &run) : run_with_handlers(&run);
  adopt(mrb);
  return result.w;
}

Value run_catching_return(Frame& frame, Copy generic, REnv* target) {
  if (!target) return generic(frame);
  Run run{frame, nullptr, generic, true};
  // To the unwinder undef means that something was thrown, so a hand-back is noted in `run`.
  auto once = [](void* data) {
    Run& run = *static_cast<Run*>(data);
    Value result = run.generic(run.frame);
    run.in_generic = result != kUndef;
    return mrb_value{or_nil(result)};
  };
  target->heap = nullptr;  // Another `return` may pass by before the environment is built.
  Value result = without_arena([&](mrb_state* mrb) { return mrb_vm_catch_return(mrb, target, once, &run); });
  return run.in_generic ? result : kUndef;
}

Value run_pieces(Frame& frame, const Copy* pieces) {
  Value result;
  do result = pieces[frame.point](frame);
  while (result == kUndef);
  return result;
}

Value break_from(Here here, Value proc, Value value) {
  if (is_lambda(proc)) return value;
  return call_mruby(here, [&](mrb_state* mrb) { mrb_vm_break(mrb, as<RProc>(proc), {value}); });
}

Value return_from(Here here, Value proc, Value value) {
  if (is_lambda(proc)) return value;
  return call_mruby(here, [&](mrb_state* mrb) { mrb_vm_return(mrb, as<RProc>(proc), {value}); });
}

void rethrow(Here here, Value thrown, bool unless_exception) {
  if (unless_exception && as(thrown)->tt != MRB_TT_BREAK) return;
  call_mruby(here, [&](mrb_state* mrb) { mrb_vm_rethrow(mrb, {thrown}); });
}

bool rescues(Here here, Value thrown, Value klass) {
  return truthy(call_mruby(
      here, [&](mrb_state* mrb) { return mrb_bool_value(mrb_vm_rescues(mrb, {thrown}, {klass})); }));
}

void jump_error(Here here, const char* message) {
  mrb_state* mrb = state();
  mrb->frame = here.enter();
  mrb_raise(mrb, E_LOCALJUMP_ERROR, message);
}

}  // namespace rb
