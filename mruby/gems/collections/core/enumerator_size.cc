// How many times each built-in iterator yields. This is worked out only when an Enumerator is asked.
#include <math.h>

#include "enumerable.h"

namespace collections {
namespace {

bool is_one_of(mrb_sym name, std::initializer_list<mrb_sym> names) {
  for (mrb_sym candidate : names) {
    if (name == candidate) return true;
  }
  return false;
}

mrb_value minus(mrb_state* mrb, mrb_value a, mrb_value b) { return send(mrb, a, MRB_OPSYM(sub), b); }
mrb_value times(mrb_state* mrb, mrb_value a, mrb_value b) { return send(mrb, a, MRB_OPSYM(mul), b); }
mrb_value at_least_zero(mrb_state* mrb, mrb_value n) { return Order(mrb)(n, fixnum(0)) < 0 ? fixnum(0) : n; }
bool is_infinite(mrb_value n) { return mrb_float_p(n) && isinf(mrb_float(n)); }

// The number of Integer steps that start at one end and stay within `distance` of it.
mrb_value steps_within(mrb_state* mrb, mrb_value distance) {
  return at_least_zero(
      mrb, is_infinite(distance) ? distance : add(mrb, send(mrb, distance, MRB_SYM(floor)), fixnum(1)));
}

mrb_value selections(mrb_state* mrb, mrb_int size, mrb_int count, bool ordered) {
  if (count < 0 || count > size) return fixnum(0);
  mrb_value total = fixnum(1);
  for (mrb_int i = 0; i < count; i++) {
    total = times(mrb, total, fixnum(size - i));
    if (!ordered) total = send(mrb, total, MRB_OPSYM(div), fixnum(i + 1));
  }
  return total;
}

mrb_value size_of_integer_call(mrb_state* mrb, mrb_value receiver, mrb_sym name, mrb_value limit) {
  if (name == MRB_SYM(times)) return at_least_zero(mrb, receiver);
  if (name != MRB_SYM(upto) && name != MRB_SYM(downto)) return nil();
  if (!is_numeric(mrb, limit)) comparison_failed(mrb, receiver, limit);
  return steps_within(mrb, name == MRB_SYM(upto) ? minus(mrb, limit, receiver) : minus(mrb, receiver, limit));
}

mrb_value size_of_string_call(mrb_state* mrb, mrb_value receiver, mrb_sym name) {
  if (name == MRB_SYM(each_byte)) return fixnum(RSTRING_LEN(receiver));
  return is_one_of(name, {MRB_SYM(each_char), MRB_SYM(each_codepoint)}) ? send(mrb, receiver, MRB_SYM(size))
                                                                        : nil();
}

}  // namespace

mrb_value size_of_call(mrb_state* mrb, mrb_value receiver, mrb_sym name, Rest values) {
  mrb_value infinity = mrb_float_value(mrb, INFINITY);
  mrb_value argument = values.size > 0 ? values[0] : nil();
  if (name == MRB_SYM(loop)) return infinity;
  if (is_integer(receiver)) return size_of_integer_call(mrb, receiver, name, argument);
  if (mrb_string_p(receiver)) return size_of_string_call(mrb, receiver, name);
  if (is_one_of(name, {MRB_SYM(find), MRB_SYM(detect), MRB_SYM(rfind), MRB_SYM(find_index), MRB_SYM(index),
                       MRB_SYM(rindex), MRB_SYM(take_while), MRB_SYM(drop_while), MRB_SYM(bsearch),
                       MRB_SYM(bsearch_index), MRB_SYM(step), MRB_OPSYM(mod)})) {
    return nil();
  }
  if (mrb_range_p(receiver) && name == MRB_SYM(reverse_each)) {
    RRange* range = mrb_range_ptr(mrb, receiver);
    if (mrb_nil_p(RANGE_END(range)) || (mrb_nil_p(RANGE_BEG(range)) && !is_integer(RANGE_END(range)))) {
      mrb_raisef(mrb, E_TYPE_ERROR, "can't iterate from %T", RANGE_END(range));
    }
    if (mrb_nil_p(RANGE_BEG(range))) return infinity;
  }
  mrb_value size =
      mrb_array_p(receiver) ? fixnum(length(receiver)) : try_send(mrb, receiver, MRB_SYM(size)).or_nil();
  if (mrb_nil_p(size) || name == 0) return size;
  if (name == MRB_SYM(cycle)) {
    if (identical(size, fixnum(0))) return size;
    if (mrb_nil_p(argument)) return infinity;
    return to_int(mrb, argument) <= 0 ? fixnum(0)
                                      : times(mrb, size, mrb_int_value(mrb, to_int(mrb, argument)));
  }
  if (name == MRB_SYM(permutation) && mrb_nil_p(argument)) argument = size;
  if (!is_one_of(name,
                 {MRB_SYM(each_slice), MRB_SYM(each_cons), MRB_SYM(take), MRB_SYM(drop), MRB_SYM(combination),
                  MRB_SYM(permutation), MRB_SYM(repeated_combination), MRB_SYM(repeated_permutation)})) {
    return size;
  }
  mrb_int count = to_int(mrb, argument);
  argument = mrb_int_value(mrb, count);
  if (name == MRB_SYM(take)) return Order(mrb)(size, argument) < 0 ? size : argument;
  if (is_infinite(size)) return size;
  if (name == MRB_SYM(drop)) return at_least_zero(mrb, minus(mrb, size, argument));
  if (name == MRB_SYM(each_cons)) return steps_within(mrb, minus(mrb, size, argument));
  if (name == MRB_SYM(each_slice))
    return send(mrb, add(mrb, size, mrb_int_value(mrb, count - 1)), MRB_OPSYM(div), argument);
  if (count <= 0) return fixnum(count == 0);
  if (name == MRB_SYM(repeated_permutation)) return send(mrb, size, MRB_OPSYM(pow), argument);
  if (name == MRB_SYM(repeated_combination)) size = add(mrb, size, mrb_int_value(mrb, count - 1));
  return selections(mrb, to_int(mrb, size), count, name == MRB_SYM(permutation));
}

}  // namespace collections
