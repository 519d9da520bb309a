#include "runtime/dispatch.h"

namespace rb {
namespace {

// The entries in use, so that a program which keeps defining methods need not clear them all each time.
RB_PER_STATE uint16_t filled[kResolvedCount];
RB_PER_STATE uint32_t filled_count;

}  // namespace

RB_PER_STATE Resolved resolved[kResolvedCount];

void forget_resolved() {
  for (uint32_t& count = RB_OWN(filled_count); count > 0;)
    RB_OWN(resolved)[RB_OWN(filled)[--count]].c = nullptr;
}

Value send_unresolved(Up up, Value self, Int argc, const Value* argv, Value block) {
  mrb_state* mrb = state();
  RClass* c = class_of(self);
  mrb_target target = {};
  mrb_sym name = argc == 0                         ? 0
                 : is_symbol(argv[0])              ? symbol_of(argv[0])
                 : is_kind<Kind::kString>(argv[0]) ? mrb_vm_short_symbol(mrb, {argv[0]})
                                                   : 0;
  if (name) mrb_vm_lookup(mrb, c, name, &target);
  if (target.kind == MRB_TARGET_MISSING) {
    return call_mruby(up, [&](mrb_state*) {
      return mrb_vm_send(mrb, {kUndef}, {self}, MRB_SYM(__send__), argc, values(argv), false, {block});
    });
  }
  if (auto direct = direct_function(target, argc - 1); direct && is_symbol(argv[0])) {
    Resolved& entry = resolved_for(cached(c), argv[0], argc - 1);
    if (!entry.c) RB_OWN(filled)[RB_OWN(filled_count)++] = uint16_t(&entry - RB_OWN(resolved));
    entry = {resolved_key(argv[0], argc - 1), c, direct};
  }
  return invoke(up, target, self, argc - 1, argv + 1, false, block);
}

Value send_elements(Up up, Value self, Value array, Value block) {
  volatile Value copy = array_copy(array);
  Value result = send_unresolved(up, self, array_length(copy), elements(copy), block);
  copy = kNil;
  return result;
}

}  // namespace rb
