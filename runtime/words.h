// Integers beyond a fixnum: unsigned words, which typed code holds unboxed, and arithmetic on any size.
#ifndef RUNTIME_WORDS_H_
#define RUNTIME_WORDS_H_

#include <mruby/bigint_layout.h>

#include "runtime/frame.h"
#include "runtime/numbers.h"

namespace rb {

using Word = uint64_t;

Value box_large_word(Word n);
RB_INLINE Value box_word(Word n) { return n >> 62 ? box_large_word(n) : fixnum(Int(n)); }

// An Integer's two's complement, as far as a word holds it.
RB_INLINE Word low_word(Value integer) {
  if (is_fixnum(integer)) return Int(integer) >> 1;
  if (as(integer)->tt == MRB_TT_INTEGER) return as<RInteger>(integer)->i;
  return as<RBigint>(integer)->negative ? -mrb_bigint_word({integer}) : mrb_bigint_word({integer});
}

RB_INLINE bool unbox_word(Value value, Word& n) {
  if (is_fixnum(value)) return n = Int(value) >> 1, Int(n) >= 0;
  if (!is_heap(value)) return false;
  if (as(value)->tt == MRB_TT_INTEGER) return n = as<RInteger>(value)->i, Int(n) >= 0;
  return mrb_bigint_word_p({value}) && (n = mrb_bigint_word({value}), true);
}

// These two take any count that is not negative.
RB_INLINE Word word_shift_left(Word x, Word count) { return count < 64 ? x << count : 0; }
RB_INLINE Word word_shift_right(Word x, Word count) { return count < 64 ? x >> count : 0; }

// (x * y + z) % modulus, for a positive modulus.
Int wide_modulo(Int x, Int y, Int z, Int modulus);
RB_INLINE Int product_modulo(Int x, Int y, Int z, Int modulus) {
  Int product, sum;
  if (__builtin_mul_overflow(x, y, &product) || __builtin_add_overflow(product, z, &sum))
    return wide_modulo(x, y, z, modulus);
  return floor_modulo(sum, modulus);
}

// These take any Integers, but for a count, which is a fixnum.
using IntegerOperator = Value(Here here, Value x, Value y);
IntegerOperator integer_add, integer_subtract, integer_multiply, integer_and, integer_or, integer_xor,
    integer_shift_left, integer_shift_right;
__attribute__((pure)) Int integer_compare(Value x, Value y);

}  // namespace rb

#endif  // RUNTIME_WORDS_H_
