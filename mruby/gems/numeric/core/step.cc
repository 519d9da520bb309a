// The general case of Numeric#step and Range#step. A plan is an Array that holds the state of one walk, so
// that the Ruby loop around it passes its block to no one.
#include <float.h>
#include <algorithm>

#include "numbers.h"

namespace numeric {
namespace {

enum PlanField { kFirst, kLimit, kStride, kExclusive, kDescending, kFloatCount, kIndex, kPlanSize };

// Moves `to:` and `by:`, which arrive as a Hash in the place of either argument, to their places.
void read_keywords(mrb_state* mrb, mrb_value* limit, mrb_value* stride) {
  bool only_keywords = mrb_hash_p(*limit);
  if (!only_keywords && !mrb_hash_p(*stride)) return;
  mrb_value keywords = mrb_hash_dup(mrb, only_keywords ? *limit : *stride);
  mrb_value to = mrb_symbol_value(MRB_SYM(to)), by = mrb_symbol_value(MRB_SYM(by));
  if (!only_keywords && mrb_hash_key_p(mrb, keywords, to))
    mrb_raise(mrb, E_ARGUMENT_ERROR, "to is given twice");
  if (only_keywords) *limit = mrb_hash_delete_key(mrb, keywords, to);
  *stride = mrb_hash_delete_key(mrb, keywords, by);
  if (mrb_nil_p(*stride)) *stride = fixnum(1);
  if (!mrb_hash_empty_p(mrb, keywords)) {
    mrb_raisef(mrb, E_ARGUMENT_ERROR, "unknown keyword: %!v", mrb_ary_entry(mrb_hash_keys(mrb, keywords), 0));
  }
}

// The number of Float steps, forgiving the error that rounding can have put into the operands.
double count_float_steps(double first, double limit, double stride, bool exclusive) {
  if (isinf(stride)) return stride > 0 ? first <= limit : first >= limit;
  double steps = (limit - first) / stride;
  double error = fmin((fabs(first) + fabs(limit) + fabs(limit - first)) / fabs(stride) * DBL_EPSILON, 0.5);
  if (exclusive ? !(steps > 0) : !(steps >= 0)) return 0;
  steps = !exclusive ? floor(steps + error) : steps < 1 ? 0 : floor(steps - error);
  double next = (steps + 1) * stride + first;
  if (first != limit && (next == limit ? !exclusive : (next < limit) == (first < limit))) steps++;
  return steps + 1;
}

mrb_value make_plan(mrb_state* mrb, mrb_value first) {
  mrb_value limit, stride;
  mrb_bool exclusive = FALSE;
  mrb_get_args(mrb, "oo|b", &limit, &stride, &exclusive);
  read_keywords(mrb, &limit, &stride);
  if (mrb_nil_p(stride)) stride = fixnum(1);
  if (equal(mrb, stride, fixnum(0))) mrb_raise(mrb, E_ARGUMENT_ERROR, "step can't be 0");
  bool descending = !greater(mrb, stride, fixnum(0));
  mrb_value count = mrb_nil_value();
  if (mrb_float_p(first) || mrb_float_p(limit) || mrb_float_p(stride)) {
    double from = to_double(mrb, first), by = to_double(mrb, stride);
    double to = mrb_nil_p(limit) ? copysign(HUGE_VAL, by) : to_double(mrb, limit);
    first = mrb_float_value(mrb, from);
    limit = mrb_float_value(mrb, to);
    stride = mrb_float_value(mrb, by);
    count = mrb_float_value(mrb, count_float_steps(from, to, by, exclusive));
  }
  mrb_value plan[kPlanSize] = {first, limit,    stride, mrb_bool_value(exclusive), mrb_bool_value(descending),
                               count, fixnum(0)};
  return mrb_ary_new_from_values(mrb, kPlanSize, plan);
}

// The next number of a plan, or nil.
mrb_value advance(mrb_state* mrb, mrb_value plan) {
  if (!mrb_array_p(plan) || RARRAY_LEN(plan) != kPlanSize) mrb_raise(mrb, E_TYPE_ERROR, "not a step plan");
  auto field = [&](PlanField at) { return mrb_ary_entry(plan, at); };
  mrb_int index = mrb_as_int(mrb, field(kIndex));
  mrb_ary_set(mrb, plan, kIndex, fixnum(index + 1));
  bool descending = mrb_test(field(kDescending)), exclusive = mrb_test(field(kExclusive));
  if (mrb_float_p(field(kFloatCount))) {
    if (!(index < mrb_float(field(kFloatCount)))) return mrb_nil_value();
    double stride = to_double(mrb, field(kStride)), limit = to_double(mrb, field(kLimit));
    if (isinf(stride)) return field(kFirst);
    double x = index * stride + to_double(mrb, field(kFirst));
    return mrb_float_value(mrb, !exclusive && (descending ? x < limit : x > limit) ? limit : x);
  }
  mrb_value x = index > 0 ? add(mrb, field(kFirst), field(kStride)) : field(kFirst), limit = field(kLimit);
  mrb_ary_set(mrb, plan, kFirst, x);
  if (mrb_nil_p(limit)) return x;
  bool past = (descending ? less : greater)(mrb, x, limit) || (exclusive && equal(mrb, x, limit));
  return past ? mrb_nil_value() : x;
}

mrb_value count_steps(mrb_state* mrb, mrb_value first) {
  mrb_value plan = make_plan(mrb, first);
  mrb_value count = mrb_ary_entry(plan, kFloatCount), limit = mrb_ary_entry(plan, kLimit),
            stride = mrb_ary_entry(plan, kStride);
  if (mrb_float_p(count)) return isinf(mrb_float(count)) ? count : int_from_double(mrb, mrb_float(count));
  if (mrb_nil_p(limit)) return mrb_float_value(mrb, HUGE_VAL);
  mrb_value steps = send(mrb, subtract(mrb, limit, first), MRB_SYM(div), stride);
  if (less(mrb, steps, fixnum(0))) return fixnum(0);
  bool ends_on_limit = mrb_test(mrb_ary_entry(plan, kExclusive)) &&
                       equal(mrb, add(mrb, first, multiply(mrb, steps, stride)), limit);
  return ends_on_limit ? steps : add(mrb, steps, fixnum(1));
}

mrb_value positional_arguments(mrb_state* mrb, mrb_value) {
  mrb_value limit, stride;
  mrb_get_args(mrb, "oo", &limit, &stride);
  read_keywords(mrb, &limit, &stride);
  if (equal(mrb, stride, fixnum(0))) mrb_raise(mrb, E_ARGUMENT_ERROR, "step can't be 0");
  return mrb_assoc_new(mrb, limit, mrb_nil_p(stride) ? fixnum(1) : stride);
}

}  // namespace

void init_step(mrb_state* mrb, RClass* numeric) {
  define_methods(mrb, numeric,
                 {
                     {MRB_SYM(__step_plan), make_plan, MRB_ARGS_ARG(2, 1)},
                     BINARY(MRB_SYM(__step_next), advance(mrb, other)),
                     {MRB_SYM(__step_size), count_steps, MRB_ARGS_ARG(2, 1)},
                     {MRB_SYM(__step_arguments), positional_arguments, MRB_ARGS_REQ(2)},
                 });
}

}  // namespace numeric
