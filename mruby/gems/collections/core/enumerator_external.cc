// External enumeration. `each` runs in a Fiber that pauses at every element; an Array needs only an index.
#include "enumerable.h"

namespace collections {
namespace {

enum Slot { kCursor, kAhead, kFeed, kResult, kCall, kSize, kSlots };

mrb_value take_feed(mrb_state* mrb, mrb_value self) {
  mrb_value feed = slot_of(self, kFeed);
  if (mrb_nil_p(feed)) return nil();
  set_slot(mrb, self, kFeed, nil());
  return elements(feed)[0];
}

// The Fiber's body. It yields one value as it is. The Fiber itself, which no one else holds, stands for
// several values, left in kAhead, or for the end.
mrb_value pump(mrb_state* mrb, mrb_value) {
  mrb_value self = mrb_proc_cfunc_env_get(mrb, 0);
  mrb_value fiber = slot_of(self, kCursor);
  mrb_value result = send_with(mrb, self, MRB_SYM(each), {}, [&](Rest values) {
    if (values.size != 1) set_slot(mrb, self, kAhead, array_of(mrb, values));
    mrb_fiber_yield(mrb, 1, values.size == 1 ? values.values : &fiber);
    return take_feed(mrb, self);
  });
  set_slot(mrb, self, kResult, array_of(mrb, {1, &result}));
  return fiber;
}

[[noreturn]] void stop(mrb_state* mrb, mrb_value result) {
  mrb_value error =
      mrb_exc_new_lit(mrb, mrb_exc_get_id(mrb, MRB_SYM(StopIteration)), "iteration reached an end");
  mrb_iv_set(mrb, error, MRB_SYM(result), result);
  mrb_exc_raise(mrb, error);
}

mrb_value start(mrb_state* mrb, mrb_value self) {
  mrb_value cursor = walked_array(mrb, self);
  if (mrb_nil_p(cursor)) {
    mrb_value body = mrb_obj_value(mrb_proc_new_cfunc_with_env(mrb, pump, 1, &self));
    cursor = send_all(mrb, mrb_obj_value(mrb_class_get_id(mrb, MRB_SYM(Fiber))), MRB_SYM(new), {}, {body});
  } else {
    cursor = pair(mrb, cursor, fixnum(0));
  }
  set_slot(mrb, self, kCursor, cursor);
  return cursor;
}

// Moves on by one `yield`. Gives its value if it had just one, and else leaves them all in kAhead.
Optional advance(mrb_state* mrb, mrb_value self) {
  check_frozen(mrb, self);
  mrb_value cursor = slot_of(self, kCursor);
  if (mrb_nil_p(cursor)) cursor = start(mrb, self);
  if (mrb_array_p(cursor)) {
    mrb_value array = elements(cursor)[0];
    mrb_int index = mrb_fixnum(elements(cursor)[1]);
    elements(cursor)[1] = fixnum(index < length(array) ? index + 1 : MRB_FIXNUM_MAX);
    if (index >= length(array)) stop(mrb, array);
    if (index > 0) take_feed(mrb, self);
    return {elements(array)[index]};
  }
  if (mrb_test(mrb_fiber_alive_p(mrb, cursor))) {
    mrb_value value = mrb_fiber_resume(mrb, cursor, 0, nullptr);
    if (!identical(value, cursor)) return {value};
  }
  mrb_value result = slot_of(self, kResult);
  if (!mrb_nil_p(result)) stop(mrb, elements(result)[0]);
  if (mrb_test(mrb_fiber_alive_p(mrb, cursor))) return {};
  start(mrb, self);  // an exception ended the last attempt
  return advance(mrb, self);
}

// The values of the next `yield`, which stay in kAhead.
mrb_value look_ahead(mrb_state* mrb, mrb_value self) {
  if (mrb_nil_p(slot_of(self, kAhead))) {
    if (Optional one = advance(mrb, self)) set_slot(mrb, self, kAhead, array_of(mrb, {1, &one.value}));
  }
  mrb_value values = slot_of(self, kAhead);
  mrb_gc_protect(mrb, values);
  return values;
}

mrb_value peek_values(mrb_state* mrb, mrb_value self) { return copy_of(mrb, look_ahead(mrb, self)); }
mrb_value peek(mrb_state* mrb, mrb_value self) { return packed(mrb, spread(look_ahead(mrb, self))); }

mrb_value next_values(mrb_state* mrb, mrb_value self) {
  mrb_value values = look_ahead(mrb, self);
  set_slot(mrb, self, kAhead, nil());
  return values;
}

mrb_value next(mrb_state* mrb, mrb_value self) {
  if (mrb_nil_p(slot_of(self, kAhead))) {
    if (Optional one = advance(mrb, self)) return one.value;
  }
  return packed(mrb, spread(next_values(mrb, self)));
}

mrb_value feed(mrb_state* mrb, mrb_value self, mrb_value value) {
  if (!mrb_nil_p(slot_of(self, kFeed))) mrb_raise(mrb, E_TYPE_ERROR, "feed value already set");
  set_slot(mrb, self, kFeed, array_of(mrb, {1, &value}));
  return nil();
}

mrb_value rewind(mrb_state* mrb, mrb_value self) {
  if (mrb_iv_defined(mrb, self, MRB_SYM(__call))) try_send(mrb, receiver_of(mrb, self), MRB_SYM(rewind));
  for (Slot slot : {kCursor, kAhead, kFeed, kResult}) set_slot(mrb, self, slot, nil());
  return self;
}

mrb_value initialize_copy(mrb_state* mrb, mrb_value self, mrb_value other) {
  if (!mrb_nil_p(mrb_iv_get(mrb, other, MRB_SYM(__cursor))))
    mrb_raise(mrb, E_TYPE_ERROR, "can't copy execution context");
  return self;
}

}  // namespace

mrb_value until_stopped(mrb_state* mrb, Function<void()> body) {
  auto run = [](void* data) {
    (*static_cast<decltype(body)*>(data))();
    return nil();
  };
  mrb_value thrown;
  if (!mrb_undef_p(mrb_vm_try(mrb, run, &body, &thrown))) return nil();
  if (!mrb_vm_rescues(mrb, thrown, mrb_obj_value(mrb_exc_get_id(mrb, MRB_SYM(StopIteration)))))
    mrb_vm_rethrow(mrb, thrown);
  return thrown;
}

Optional next_or_none(mrb_state* mrb, mrb_value enumerator) {
  Optional value;
  until_stopped(mrb, [&] { value.value = send(mrb, enumerator, MRB_SYM(next)); });
  return value;
}

void define_external_enumeration(const Methods& enumerator, mrb_state* mrb) {
  const mrb_sym slots[kSlots] = {MRB_SYM(__cursor), MRB_SYM(__ahead), MRB_SYM(__feed),
                                 MRB_SYM(__result), MRB_SYM(__call),  MRB_SYM(__size)};
  mrb_class_declare_ivars(mrb, enumerator_class(mrb), slots, kSlots);
  enumerator.define<next>(MRB_SYM(next));
  enumerator.define<next_values>(MRB_SYM(next_values));
  enumerator.define<peek>(MRB_SYM(peek));
  enumerator.define<peek_values>(MRB_SYM(peek_values));
  enumerator.define<feed>(MRB_SYM(feed));
  enumerator.define<rewind>(MRB_SYM(rewind), MRB_SYM(__rewind));
  enumerator.define<initialize_copy>(MRB_SYM(initialize_copy));
}

}  // namespace collections
