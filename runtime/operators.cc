// The operators of generic code.
#include <functional>

#include "runtime/internal.h"

namespace rb {
namespace {

RB_INLINE bool fixnums(Value x, Value y) { return is_fixnum(x & y) && intact(MRB_REDEFINED_INTEGER); }

// Converts two numbers of which at least one is a Float.
RB_INLINE bool floats(Value x, Value y, double& a, double& b) {
  return (is_flonum(x) || is_flonum(y)) && intact(MRB_REDEFINED_INTEGER | MRB_REDEFINED_FLOAT) &&
         number_to_float(x, a) && number_to_float(y, b);
}

RB_INLINE bool plain_hash(Value x) { return is_kind<Kind::kHash>(x) && intact(MRB_REDEFINED_HASH); }

template <class OnInts>
RB_INLINE Value integral(Here here, Cache& cache, Value x, Value y, const OnInts& on_ints) {
  if (Int result; fixnums(x, y) && on_ints(Int(x) >> 1, Int(y) >> 1, result)) return box(result);
  return send_inline(here, cache, kNil, x, y);
}

template <class OnFloats, class OnInts>
RB_INLINE Value arithmetic(Here here, Cache& cache, Value x, Value y, const OnInts& on_ints) {
  if (double a, b; !is_fixnum(x & y) && floats(x, y, a, b)) return box(OnFloats()(a, b));
  return integral(here, cache, x, y, on_ints);
}

// Makes an operation that cannot overflow on two fixnums look like one that can.
template <class Operation>
RB_INLINE bool total(Int a, Int b, Int& result) {
  result = Operation()(a, b);
  return true;
}

template <class Compare>
RB_INLINE Value comparison(Here here, Cache& cache, Value x, Value y) {
  if (fixnums(x, y)) return box(Compare()(Int(x), Int(y)));
  if (double a, b; floats(x, y, a, b) && is_exact_float(x) && is_exact_float(y)) return box(Compare()(a, b));
  return send_inline(here, cache, kNil, x, y);
}

template <class Compare>
RB_INLINE Value equality(Here here, Cache& cache, Value x, Value y) {
  if (is_symbol(x) && intact(MRB_REDEFINED_SYMBOL)) return box(Compare()(x, y));
  return comparison<Compare>(here, cache, x, y);
}

}  // namespace

#define RB_OPERATOR(name) Value name(Here here, Cache& cache, Value x, Value y)

RB_OPERATOR(op_add) { return arithmetic<std::plus<>>(here, cache, x, y, total<std::plus<>>); }
RB_OPERATOR(op_subtract) { return arithmetic<std::minus<>>(here, cache, x, y, total<std::minus<>>); }
RB_OPERATOR(op_multiply) {
  return arithmetic<std::multiplies<>>(
      here, cache, x, y, [](Int a, Int b, Int& product) { return !__builtin_mul_overflow(a, b, &product); });
}
RB_OPERATOR(op_divide) { return arithmetic<std::divides<>>(here, cache, x, y, divide); }
RB_OPERATOR(op_modulo) { return integral(here, cache, x, y, modulo); }
RB_OPERATOR(op_and) { return integral(here, cache, x, y, total<std::bit_and<>>); }
RB_OPERATOR(op_or) { return integral(here, cache, x, y, total<std::bit_or<>>); }
RB_OPERATOR(op_xor) { return integral(here, cache, x, y, total<std::bit_xor<>>); }
RB_OPERATOR(op_shift_right) { return integral(here, cache, x, y, shift_right); }
RB_OPERATOR(op_shift_left) {
  if (!plain_array(x))
    return integral(here, cache, x, y, [](Int a, Int b, Int& result) { return shift_left(a, b, result); });
  array_push<Barrier::kOften>(here, x, y);
  return x;
}
RB_OPERATOR(op_equal) { return equality<std::equal_to<>>(here, cache, x, y); }
RB_OPERATOR(op_unequal) { return equality<std::not_equal_to<>>(here, cache, x, y); }
RB_OPERATOR(op_less) { return comparison<std::less<>>(here, cache, x, y); }
RB_OPERATOR(op_at_most) { return comparison<std::less_equal<>>(here, cache, x, y); }
RB_OPERATOR(op_greater) { return comparison<std::greater<>>(here, cache, x, y); }
RB_OPERATOR(op_at_least) { return comparison<std::greater_equal<>>(here, cache, x, y); }

RB_OPERATOR(op_index) { return plain_hash(x) ? hash_get(here, x, y) : op_index_inline(here, cache, x, y); }

Value op_index_assign(Here here, Cache& cache, Value x, Value index, Value value) {
  return plain_hash(x) ? hash_set(here, x, index, value)
                       : op_index_assign_inline(here, cache, x, index, value);
}

}  // namespace rb
