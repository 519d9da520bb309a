// Integers to and from digits and text.
#include <algorithm>
#include <array>
#include <charconv>

#include "bigint.h"

namespace numeric {
namespace {

// In a table, since a branch between digits and letters cannot be predicted.
constexpr auto kDigitValues = [] {
  std::array<uint8_t, 256> values = {};
  for (int c = 0; c < 256; c++) values[c] = ISDIGIT(c) ? c - '0' : ISALPHA(c) ? (c | 0x20) - 'a' + 10 : 36;
  return values;
}();

// The longest run of digits in a base that a limb holds. It acts as one digit of base `unit`.
struct Run {
  Limb unit;
  mrb_int length = 1;

  explicit Run(Limb base) : unit(base) {
    for (Limb next; !__builtin_mul_overflow(unit, base, &next); unit = next) length++;
  }
};

// The digits of the magnitude in base `unit`, as the limbs of an object that is no Integer.
const RBigint* cut_into_runs(mrb_state* mrb, mrb_value x, Limb unit) {
  RBigint* runs = new_bigint(mrb, static_cast<size_t>(int_magnitude_bits(x) / log2(unit) + 1.001));
  View(x).widen(runs->limbs, runs->size);
  natural::Workspace space(mrb);
  natural::to_digits(space, runs->limbs, runs->size, unit);
  runs->size = natural::trimmed(runs->limbs, runs->size);
  return runs;
}

mrb_value bigint_to_string(mrb_state* mrb, mrb_value x, int base) {
  Run run(base);
  const RBigint* runs = cut_into_runs(mrb, x, run.unit);
  char digits[64];
  auto print = [&](size_t i) {
    return std::to_chars(digits, digits + sizeof digits, runs->limbs[i], base).ptr - digits;
  };
  size_t left = runs->size - 1;
  mrb_int length = print(left), negative = int_sign(x) < 0;
  mrb_value text = mrb_str_new(mrb, nullptr, negative + length + left * run.length);
  char* end = RSTRING_PTR(text) + negative + length;
  memset(RSTRING_PTR(text), '0', RSTRING_LEN(text));
  if (negative) RSTRING_PTR(text)[0] = '-';
  for (;; end += run.length, length = print(--left)) {
    memcpy(end - length, digits, length);
    if (left == 0) return text;
  }
}

// Appends the digits of x in a base beyond the fixnums, and then zeros up to 2**(level + 1) of them.
// powers[i] is base**(2**i).
void append_long_digits(mrb_state* mrb, mrb_value digits, mrb_value x, const mrb_value* powers, int level) {
  if (level < 0) return mrb_ary_push(mrb, digits, x);
  int arena = mrb_gc_arena_save(mrb);
  Division halves = int_divide_truncating(mrb, x, powers[level]);
  append_long_digits(mrb, digits, halves.remainder, powers, level - 1);
  append_long_digits(mrb, digits, halves.quotient, powers, level - 1);
  mrb_gc_arena_restore(mrb, arena);
}

}  // namespace

mrb_value int_digits(mrb_state* mrb, mrb_value x, mrb_value base) {
  mrb_value digits = mrb_ary_new(mrb);
  auto append = [&](Limb rest, mrb_int least) {
    for (; rest || least > 0; rest /= mrb_fixnum(base), least--)
      mrb_ary_push(mrb, digits, fixnum(rest % mrb_fixnum(base)));
  };
  if (!mrb_fixnum_p(base)) {
    mrb_value powers[32] = {base};
    int level = 0;
    for (; int_magnitude_bits(x) >= 2 * int_magnitude_bits(powers[level]) - 1; level++)
      powers[level + 1] = int_multiply(mrb, powers[level], powers[level]);
    append_long_digits(mrb, digits, x, powers, level);
    while (RARRAY_LEN(digits) > 1 && is_fixnum(mrb_ary_ref(mrb, digits, -1), 0)) mrb_ary_pop(mrb, digits);
  } else if (mrb_integer_p(x)) {
    append(mrb_integer(x), 1);
  } else {
    Run run(mrb_fixnum(base));
    const RBigint* runs = cut_into_runs(mrb, x, run.unit);
    for (size_t i = 0; i < runs->size; i++) append(runs->limbs[i], i + 1 < runs->size ? run.length : 0);
  }
  return digits;
}

}  // namespace numeric

using namespace numeric;

char* mrb_int_to_cstr(char* buffer, size_t size, mrb_int n, mrb_int base) {
  if (base < 2 || base > 36 || size < 2) return nullptr;
  std::to_chars_result result = std::to_chars(buffer, buffer + size - 1, n, base);
  if (result.ec != std::errc()) return nullptr;
  *result.ptr = '\0';
  return buffer;
}

mrb_value mrb_integer_to_str(mrb_state* mrb, mrb_value x, mrb_int base) {
  if (base < 2 || base > 36) mrb_raisef(mrb, E_ARGUMENT_ERROR, "invalid radix %i", base);
  if (!mrb_integer_p(x)) return mrb_str_set_ascii(bigint_to_string(mrb, x, base));
  char text[MRB_INT_BIT + 1];
  return mrb_str_set_ascii(
      mrb_str_new(mrb, text, std::to_chars(text, text + sizeof text, mrb_integer(x), base).ptr - text));
}

// A negative base makes the number negative. Reading stops at the first character that is neither digit nor
// `_`.
mrb_value mrb_bint_new_str(mrb_state* mrb, const char* text, mrb_int length, mrb_int signed_base) {
  int base = std::abs(signed_base);
  bool negative = signed_base < 0;
  const char* end = text + length;
  if (text < end && (*text == '-' || *text == '+')) negative |= *text++ == '-';
  auto value_of = [](unsigned char c) { return kDigitValues[c]; };
  mrb_int digits = 0;
  for (const char* c = text; c < end && (*c == '_' || value_of(*c) < base); c++) digits += *c != '_';
  if (digits == 0) return fixnum(0);
  Run run(base);
  RBigint* big = new_bigint(mrb, (digits + run.length - 1) / run.length);
  for (mrb_int i = big->size, count = digits - (i - 1) * run.length; i--; count = run.length) {
    Limb value = 0;
    for (; count; text++) {
      if (*text != '_') value = value * base + value_of(*text), count--;
    }
    big->limbs[i] = value;
  }
  natural::Workspace space(mrb);
  natural::from_digits(space, big->limbs, big->size, run.unit);
  return finish(mrb, big, negative);
}
