// Reads the text forms of Rational ("1.5e2/7") and Complex ("1/2-3.5i", "2@0.5").
#include <string.h>

#include "numbers.h"

namespace numeric {
namespace {

class Reader {
 public:
  Reader(mrb_state* mrb, mrb_value text) : mrb_(mrb), text_(text) { skip_space(); }

  // The longest Rational at the cursor; nil if none.
  mrb_value rational() {
    bool negative = sign() < 0;
    mrb_value x = decimal(true);
    if (mrb_nil_p(x)) return x;
    if (peek() == '/' && ISDIGIT(peek(1))) {
      at_++;
      x = rational_divide(mrb_, x, decimal(true));
    }
    return to_rational(mrb_, negative ? negate(mrb_, x) : x);
  }

  // The longest Complex at the cursor; nil if none.
  mrb_value complex() {
    bool imaginary;
    mrb_value first = term(&imaginary);
    if (mrb_nil_p(first)) return first;
    if (imaginary) return complex_new(mrb_, fixnum(0), first);
    mrb_int end_of_first = at_;
    bool polar = accept("@");
    if (polar || peek() == '+' || peek() == '-') {
      mrb_value second = term(&imaginary);
      if (!mrb_nil_p(second) && imaginary != polar)
        return (polar ? complex_polar : complex_new)(mrb_, first, second);
    }
    at_ = end_of_first;
    return complex_new(mrb_, first, fixnum(0));
  }

  // Raises unless `result` was read from the whole text.
  mrb_value require_whole(mrb_value result) {
    if (memchr(RSTRING_PTR(text_), 0, RSTRING_LEN(text_)))
      mrb_raise(mrb_, argument_error(mrb_), "string contains null byte");
    skip_space();
    if (mrb_nil_p(result) || at_ < RSTRING_LEN(text_))
      mrb_raisef(mrb_, argument_error(mrb_), "invalid value for convert(): %!v", text_);
    return result;
  }

 private:
  static RClass* argument_error(mrb_state* mrb) { return E_ARGUMENT_ERROR; }

  char peek(mrb_int ahead = 0) const {
    return at_ + ahead < RSTRING_LEN(text_) ? RSTRING_PTR(text_)[at_ + ahead] : 0;
  }

  bool accept(const char* choices) {
    bool found = peek() && strchr(choices, peek());
    at_ += found;
    return found;
  }

  void skip_space() {
    while (ISSPACE(peek())) at_++;
  }

  int sign() { return accept("-") ? -1 : accept("+"); }

  // Appends a run of digits, which single underscores may separate, and returns its length.
  mrb_int digits(mrb_value into) {
    mrb_int count = 0;
    for (; ISDIGIT(peek()) || (count && peek() == '_' && ISDIGIT(peek(1)) && accept("_")); count++) {
      char digit = peek();
      mrb_str_cat(mrb_, into, &digit, 1);
      at_++;
    }
    return count;
  }

  mrb_value integer(mrb_value run, bool negative) {
    return mrb_bint_new_str(mrb_, RSTRING_PTR(run), RSTRING_LEN(run), negative ? -10 : 10);
  }

  // An Integer, or with a point or an exponent a Rational if `exact` and else a Float; nil if no digits.
  mrb_value decimal(bool exact) {
    mrb_value run = mrb_str_new(mrb_, nullptr, 0);
    mrb_int whole = digits(run);
    bool point = peek() == '.' && (whole || ISDIGIT(peek(1))) && accept(".");
    if (!whole && !point) return mrb_nil_value();
    mrb_value scale = fixnum(point ? -digits(run) : 0);
    bool exponent = ISDIGIT(peek(peek(1) == '-' || peek(1) == '+' ? 2 : 1)) && accept("eE");
    if (exponent) {
      bool negative = sign() < 0;
      mrb_value exponent_run = mrb_str_new(mrb_, nullptr, 0);
      digits(exponent_run);
      scale = int_add(mrb_, scale, integer(exponent_run, negative));
    }
    if (!point && !exponent) return integer(run, false);
    if (exact) return rational_multiply(mrb_, integer(run, false), rational_power(mrb_, fixnum(10), scale));
    return kernel_float(mrb_, mrb_format(mrb_, "%ve%v", run, scale));
  }

  // A signed real number, an imaginary unit, or both.
  mrb_value term(bool* imaginary) {
    bool negative = sign() < 0;
    mrb_value x = decimal(false);
    if (is_integer(x) && peek() == '/' && ISDIGIT(peek(1))) {
      at_++;
      x = rational_divide(mrb_, x, decimal(true));
    }
    *imaginary = accept("ijIJ");
    if (mrb_nil_p(x) && !*imaginary) return x;
    if (mrb_nil_p(x)) x = fixnum(1);
    return negative ? negate(mrb_, x) : x;
  }

  mrb_state* mrb_;
  mrb_value text_;
  mrb_int at_ = 0;
};

}  // namespace

mrb_value parse_rational(mrb_state* mrb, mrb_value text, bool strict) {
  Reader reader(mrb, text);
  mrb_value x = reader.rational();
  return strict ? reader.require_whole(x) : mrb_nil_p(x) ? to_rational(mrb, fixnum(0)) : x;
}

mrb_value parse_complex(mrb_state* mrb, mrb_value text, bool strict) {
  Reader reader(mrb, text);
  mrb_value x = reader.complex();
  return strict ? reader.require_whole(x) : mrb_nil_p(x) ? complex_new(mrb, fixnum(0), fixnum(0)) : x;
}

}  // namespace numeric
