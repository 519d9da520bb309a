// What the files that hold Enumerable, Enumerator and Lazy share.
#ifndef MRUBY_COLLECTIONS_ENUMERABLE_H
#define MRUBY_COLLECTIONS_ENUMERABLE_H

#include <mruby/collections/support.h>

namespace collections {

// A sequence that is computed in C, each time that it is walked, from these three.
struct Recipe {
  mrb_value source;
  mrb_value argument;
  Block block;
};
using Producer = mrb_value (*)(mrb_state*, const Recipe&, Visitor out);

// An Enumerator's size may also be a number, nil or something to call.
inline mrb_value size_by_name() { return mrb_true_value(); }

RClass* enumerator_class(mrb_state* mrb, mrb_sym nested = 0);
mrb_value new_enumerator(mrb_state* mrb, RClass* type, mrb_value receiver, mrb_sym name, Rest values,
                         mrb_value size);
mrb_value generated(mrb_state* mrb, RClass* type, Producer producer, Recipe recipe, mrb_value size = nil());
mrb_value generate_with(mrb_state* mrb, mrb_value enumerator, Producer producer, Recipe recipe,
                        mrb_value size);
mrb_value generator_of(mrb_state* mrb, RClass* type, Producer producer, Recipe recipe);
mrb_value receiver_of(mrb_state* mrb, mrb_value enumerator);
// The Array that an Enumerator walks with the built-in `each`, or nil.
mrb_value walked_array(mrb_state* mrb, mrb_value enumerator);
// Runs `body`. Gives the StopIteration that ended it, or nil.
mrb_value until_stopped(mrb_state* mrb, Function<void()> body);
// Has `inspect` and `size` treat the Enumerator as the result of this call.
mrb_value describe(mrb_state* mrb, mrb_value enumerator, mrb_value receiver, mrb_sym name, Rest values);
void append_call(mrb_state* mrb, mrb_value text, mrb_value enumerator);
// The size of what `receiver.name(*values)` yields, for built-in iterators.
mrb_value size_of_call(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values);
// Gives `body` an Enumerator::Yielder that feeds `out`. `body` is cut short when `out` wants no more.
mrb_value with_yielder(mrb_state* mrb, Visitor out, Function<mrb_value(mrb_value)> body);
// The next value of an Enumerator, or none at its end.
Optional next_or_none(mrb_state* mrb, mrb_value enumerator);
// Arrays, or else Enumerators, that `zip_row` draws from.
mrb_value zip_sources(mrb_state* mrb, Rest others);
mrb_value zip_row(mrb_state* mrb, mrb_value sources, mrb_int index, mrb_value first);

inline bool matches(mrb_state* mrb, mrb_value pattern, mrb_value value) {
  return mrb_test(send(mrb, pattern, MRB_OPSYM(eqq), value));
}
inline mrb_value first_index(mrb_state* mrb, Optional offset) {
  return offset.given_and_not_nil() ? convert(mrb, offset.value, mrb->integer_class, MRB_SYM(to_int))
                                    : fixnum(0);
}
mrb_value all_items(mrb_state* mrb, Items items, Rest arguments);
mrb_int count_items(mrb_state* mrb, Items items, Optional wanted, Block block);
mrb_value sum(mrb_state* mrb, Items items, Optional initial, Block block);
mrb_value minimum(mrb_state* mrb, Items items, Optional count, Block block);
mrb_value maximum(mrb_state* mrb, Items items, Optional count, Block block);
mrb_value minmax(mrb_state* mrb, Items items, Block block);

Methods define_nested(mrb_state* mrb, mrb_sym name, RClass* super);
void define_reductions(const Methods& enumerable, mrb_state* mrb);
void define_slicing(const Methods& enumerable, mrb_state* mrb);
void define_enumerator(mrb_state* mrb);
void define_external_enumeration(const Methods& enumerator, mrb_state* mrb);
void define_composite_enumerators(mrb_state* mrb);
void define_lazy(mrb_state* mrb);
void define_comparable(mrb_state* mrb);
void define_steps(const Methods& range, mrb_state* mrb);

}  // namespace collections

#endif
