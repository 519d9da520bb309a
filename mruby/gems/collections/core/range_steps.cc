// Range#step, Range#bsearch and Enumerator::ArithmeticSequence.
#include <math.h>
#include <string.h>

#include "range.h"

namespace collections {

mrb_value count_steps(mrb_state* mrb, Bounds numbers, mrb_value stride) {
  return send(mrb, numbers.first, MRB_SYM(__step_size), numbers.last, stride,
              mrb_bool_value(numbers.exclusive));
}

namespace {

void step_numbers(mrb_state* mrb, Bounds numbers, mrb_value stride, Function<bool(mrb_value)> visit) {
  int arena = mrb_gc_arena_save(mrb);
  if (numbers.small() && mrb_fixnum_p(stride)) {
    mrb_int step = mrb_fixnum(stride);
    mrb_int stop = mrb_fixnum(numbers.last) + (numbers.exclusive ? 0 : step > 0 ? 1 : -1);
    for (mrb_int i = mrb_fixnum(numbers.first); (step > 0 ? i < stop : i > stop) && visit(fixnum(i));
         i += step) {
      mrb_gc_arena_restore(mrb, arena);
    }
    return;
  }
  if (mrb_nil_p(numbers.first)) mrb_raise(mrb, E_TYPE_ERROR, "can't iterate from NilClass");
  mrb_value plan =
      send(mrb, numbers.first, MRB_SYM(__step_plan), numbers.last, stride, mrb_bool_value(numbers.exclusive));
  for (;;) {
    mrb_value number = send(mrb, numbers.first, MRB_SYM(__step_next), plan);
    if (mrb_nil_p(number) || !visit(number)) return;
    mrb_gc_arena_restore(mrb, arena);
  }
}

void yield_numbers(mrb_state* mrb, Bounds numbers, mrb_value stride, Block block) {
  step_numbers(mrb, numbers, stride, [&](mrb_value number) {
    yield(mrb, block, number);
    return true;
  });
}

mrb_value new_sequence(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values, Bounds numbers,
                       mrb_value stride) {
  mrb_value sequence =
      new_enumerator(mrb, enumerator_class(mrb, MRB_SYM(ArithmeticSequence)), receiver, name, values, nil());
  const mrb_value parts[] = {numbers.first, numbers.last, mrb_bool_value(numbers.exclusive), stride};
  mrb_iv_set(mrb, sequence, MRB_SYM(__step), array_of(mrb, {4, parts}));
  return sequence;
}

mrb_value parts_of(mrb_state* mrb, mrb_value sequence) { return mrb_iv_get(mrb, sequence, MRB_SYM(__step)); }

template <int index>
mrb_value part(mrb_state* mrb, mrb_value sequence) {
  return mrb_ary_entry(to_array(mrb, parts_of(mrb, sequence)), index);
}

Bounds numbers_of(mrb_state* mrb, mrb_value self) {
  return {part<0>(mrb, self), part<1>(mrb, self), mrb_test(part<2>(mrb, self))};
}
mrb_value stride_of(mrb_state* mrb, mrb_value self) { return part<3>(mrb, self); }
mrb_value sequence_size(mrb_state* mrb, mrb_value self) {
  return count_steps(mrb, numbers_of(mrb, self), stride_of(mrb, self));
}
mrb_value sequence_hash(mrb_state* mrb, mrb_value self) {
  return hash_result(hash_of(mrb, parts_of(mrb, self)));
}

bool sequence_equals(mrb_state* mrb, mrb_value self, mrb_value other) {
  return mrb_object_p(other) && equal(mrb, parts_of(mrb, self), parts_of(mrb, other));
}

mrb_value sequence_each(mrb_state* mrb, mrb_value self, Block block) {
  if (block) yield_numbers(mrb, numbers_of(mrb, self), stride_of(mrb, self), block);
  return self;
}

mrb_value sequence_last(mrb_state* mrb, mrb_value self, Optional count) {
  Bounds numbers = numbers_of(mrb, self);
  if (mrb_nil_p(numbers.last))
    mrb_raise(mrb, E_RANGE_ERROR, "cannot get the last element of endless arithmetic sequence");
  mrb_value size = sequence_size(mrb, self);
  mrb_value result = mrb_ary_new(mrb);
  mrb_int wanted = count ? to_count(mrb, count.value, "negative array size") : 1;
  for (; wanted > 0 && !identical(size, fixnum(0)); wanted--) {
    size = add(mrb, size, fixnum(-1));
    mrb_ary_unshift(mrb, result,
                    add(mrb, numbers.first, send(mrb, stride_of(mrb, self), MRB_OPSYM(mul), size)));
  }
  return count ? result : mrb_ary_entry(result, 0);
}

mrb_value sequence_inspect(mrb_state* mrb, mrb_value self) {
  mrb_value receiver = receiver_of(mrb, self);
  mrb_value text = mrb_format(mrb, mrb_range_p(receiver) ? "((%!v)." : "(%!v.", receiver);
  append_call(mrb, text, self);
  return mrb_str_cat_lit(mrb, text, ")");
}

// Numeric#step without a block. `written` is its two arguments as they came, defaults filled in.
mrb_value numeric_sequence(mrb_state* mrb, mrb_value self, mrb_value written, mrb_value limit,
                           mrb_value stride) {
  Rest shown = spread(to_array(mrb, written));
  if (shown.size == 2 && identical(shown[1], fixnum(1))) shown.size = !mrb_nil_p(shown[0]);
  return new_sequence(mrb, self, MRB_SYM(step), shown, {self, limit, false}, stride);
}

// Steps with `+`, in the direction that the first step takes.
void step_by_adding(mrb_state* mrb, Bounds range, mrb_value stride, Block block) {
  mrb_value value = range.first;
  int direction = mrb_nil_p(range.last) ? -1 : loose_order(mrb, value, range.last);
  if (direction == 0 && !range.exclusive) yield(mrb, block, value);
  if (direction == 0 ||
      (!mrb_nil_p(range.last) && loose_order(mrb, value, add(mrb, value, stride)) != direction))
    return;
  for (;; value = add(mrb, value, stride)) {
    int order = mrb_nil_p(range.last) ? -1 : loose_order(mrb, value, range.last);
    if (order == direction || (order == 0 && !range.exclusive)) yield(mrb, block, value);
    if (order != direction) return;
  }
}

// `given` is nil when no stride was.
mrb_value step_as(mrb_state* mrb, mrb_value self, mrb_sym name, mrb_value given, Block block) {
  Bounds range = bounds_of(mrb, self);
  bool numeric_first = is_numeric(mrb, range.first);
  bool numeric_last = is_numeric(mrb, range.last);
  bool text = mrb_string_p(range.first) || mrb_symbol_p(range.first);
  bool numbers =
      mrb_nil_p(range.first) ? numeric_last : numeric_first && (numeric_last || mrb_nil_p(range.last));
  if (mrb_nil_p(given) && !numbers && !numeric_first && !text) {
    mrb_raise(mrb, E_ARGUMENT_ERROR, "step is required for non-numeric ranges");
  }
  mrb_value stride = mrb_nil_p(given) ? fixnum(1) : given;
  if ((numeric_first || text) && equal(mrb, stride, fixnum(0)))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "step can't be 0");
  numbers = numbers && is_numeric(mrb, stride);
  if (!block) {
    Rest values{!mrb_nil_p(given), &given};
    if (numbers) return new_sequence(mrb, self, name, values, range, stride);
    if (mrb_nil_p(range.first))
      mrb_raise(mrb, E_ARGUMENT_ERROR, "#step for non-numeric beginless ranges is meaningless");
    return enumerator(mrb, self, name, values);
  }
  if (mrb_nil_p(range.first))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "#step iteration for beginless ranges is meaningless");
  if (numbers) {
    yield_numbers(mrb, range, stride, block);
  } else if (text && mrb_fixnum_p(stride)) {
    if (mrb_fixnum(stride) < 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "step can't be negative");
    mrb_int index = 0;
    iterate_range(mrb, self, [&](Rest values) {
      if (index++ % mrb_fixnum(stride) == 0) yield_all(mrb, block, values);
      return true;
    });
  } else {
    step_by_adding(mrb, range, stride, block);
  }
  return self;
}

mrb_value step(mrb_state* mrb, mrb_value self, mrb_value stride, Block block) {
  return step_as(mrb, self, MRB_SYM(step), stride, block);
}
mrb_value percent(mrb_state* mrb, mrb_value self, mrb_value stride, Block block) {
  return step_as(mrb, self, MRB_OPSYM(mod), stride, block);
}

// Floats are searched through Integers that lie in the same order.
mrb_int float_rank(mrb_float number) {
  mrb_float magnitude = fabs(number);
  mrb_int bits;
  memcpy(&bits, &magnitude, sizeof bits);
  return number < 0 ? -bits : bits;
}

mrb_value ranked_float(mrb_state* mrb, mrb_int rank) {
  mrb_int bits = rank < 0 ? -rank : rank;
  mrb_float magnitude;
  memcpy(&magnitude, &bits, sizeof bits);
  return mrb_float_value(mrb, rank < 0 ? -magnitude : magnitude);
}

mrb_value search_floats(mrb_state* mrb, Bounds range, Block block) {
  mrb_int low = float_rank(mrb_nil_p(range.first) ? -INFINITY : mrb_as_float(mrb, range.first));
  mrb_int high = float_rank(mrb_nil_p(range.last) ? INFINITY : mrb_as_float(mrb, range.last));
  Optional rank = bisect(mrb, low, high + !range.exclusive,
                         [&](mrb_int i) { return yield(mrb, block, ranked_float(mrb, i)); });
  return rank ? ranked_float(mrb, to_int(mrb, rank.value)) : nil();
}

// Moves away from the one end that a Range has, in doubling steps, until the answer lies between.
mrb_value find_other_end(mrb_state* mrb, mrb_value known, int direction, Block block) {
  for (mrb_value offset = fixnum(direction);; offset = add(mrb, offset, offset)) {
    mrb_value candidate = add(mrb, known, offset);
    if (bsearch_direction(mrb, yield(mrb, block, candidate)) * direction <= 0) return candidate;
  }
}

mrb_value search_integers(mrb_state* mrb, Bounds range, Block block) {
  if (mrb_nil_p(range.last)) range = {range.first, find_other_end(mrb, range.first, 1, block), false};
  if (mrb_nil_p(range.first)) range.first = find_other_end(mrb, range.last, -1, block);
  mrb_value low = range.first;
  mrb_value high = add(mrb, range.last, fixnum(!range.exclusive));
  mrb_value found = nil();
  while (loose_order(mrb, low, high) < 0) {
    mrb_value sum = add(mrb, low, high);
    mrb_value middle =
        mrb_fixnum_p(sum) ? fixnum(mrb_fixnum(sum) >> 1) : send(mrb, sum, MRB_OPSYM(rshift), fixnum(1));
    mrb_value answer = yield(mrb, block, middle);
    int direction = bsearch_direction(mrb, answer);
    if (direction == 0) return middle;
    if (mrb_true_p(answer)) found = middle;
    if (direction < 0) {
      high = middle;
    } else {
      low = add(mrb, middle, fixnum(1));
    }
  }
  return found;
}

mrb_value bsearch(mrb_state* mrb, mrb_value self, Block block) {
  Bounds range = bounds_of(mrb, self);
  bool floats = mrb_float_p(range.first) || mrb_float_p(range.last);
  bool integers = is_integer(range.first) ? is_integer(range.last) || mrb_nil_p(range.last)
                                          : mrb_nil_p(range.first) && is_integer(range.last);
  if (!floats && !integers) mrb_raisef(mrb, E_TYPE_ERROR, "can't do binary search for %T", range.first);
  if (!block) return enumerator(mrb, self);
  return floats ? search_floats(mrb, range, block) : search_integers(mrb, range, block);
}

}  // namespace

void define_steps(const Methods& range, mrb_state* mrb) {
  range.define<step>(MRB_SYM(__step));
  range.define<percent>(MRB_OPSYM(mod));
  range.define<bsearch>(MRB_SYM(bsearch));
  Methods(mrb, mrb_class_get_id(mrb, MRB_SYM(Numeric))).define<numeric_sequence>(MRB_SYM(__step_sequence));

  Methods sequence = define_nested(mrb, MRB_SYM(ArithmeticSequence), enumerator_class(mrb));
  MRB_UNDEF_ALLOCATOR(enumerator_class(mrb, MRB_SYM(ArithmeticSequence)));
  mrb_undef_class_method_id(mrb, enumerator_class(mrb, MRB_SYM(ArithmeticSequence)), MRB_SYM(new));
  sequence.define<part<0>>(MRB_SYM(begin));
  sequence.define<part<1>>(MRB_SYM(end));
  sequence.define<part<2>>(MRB_SYM_Q(exclude_end));
  sequence.define<stride_of>(MRB_SYM(step));
  sequence.define<sequence_size>(MRB_SYM(size));
  sequence.define<sequence_hash>(MRB_SYM(hash));
  sequence.define<sequence_equals>(MRB_OPSYM(eq), MRB_OPSYM(eqq), MRB_SYM_Q(eql));
  sequence.define<sequence_each>(MRB_SYM(each));
  sequence.define<sequence_last>(MRB_SYM(last));
  sequence.define<sequence_inspect>(MRB_SYM(inspect), MRB_SYM(to_s));
}

}  // namespace collections
