// The methods that only Float has, and its decimal text.
#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <algorithm>
#include <charconv>

#include <mruby/collections/rounding_error.h>

#include "numbers.h"

namespace numeric {
namespace {

mrb_value error_of_adding(mrb_state* mrb, mrb_value self) {
  return mrb_float_value(mrb,
                         collections::rounding_error(mrb_float(self), mrb_as_float(mrb, mrb_get_arg1(mrb))));
}

mrb_value to_string(mrb_state* mrb, mrb_value self) { return mrb_float_to_str(mrb, self, nullptr); }

const char* skip_digits(const char* p) {
  while (ISDIGIT(*p)) p++;
  return p;
}

// Whether a decimal number that no Float can hold is too large, rather than too small.
bool overflows(const char* start, const char* point, const char* exponent) {
  const char* leading = start + strspn(start, "0.");
  return (point - leading) +
             (exponent ? std::clamp(strtoll(exponent, nullptr, 10), -(1LL << 60), 1LL << 60) : 0) >
         0;
}

}  // namespace

void init_float(mrb_state* mrb, RClass* flo) {
  define_real_arithmetic(mrb, flo);
  define_methods(mrb, flo,
                 {
                     UNARY(MRB_SYM_Q(nan), mrb_bool_value(isnan(mrb_float(self)))),
                     UNARY(MRB_SYM_Q(finite), mrb_bool_value(isfinite(mrb_float(self)))),
                     UNARY(MRB_SYM_Q(infinite),
                           isinf(mrb_float(self)) ? fixnum(mrb_float(self) < 0 ? -1 : 1) : mrb_nil_value()),
                     UNARY(MRB_SYM(next_float), mrb_float_value(mrb, nextafter(mrb_float(self), INFINITY))),
                     UNARY(MRB_SYM(prev_float), mrb_float_value(mrb, nextafter(mrb_float(self), -INFINITY))),
                     {MRB_SYM(__rounding_error), error_of_adding, MRB_ARGS_REQ(1)},
                     {MRB_SYM(to_s), to_string, MRB_ARGS_NONE()},
                     {MRB_SYM(inspect), to_string, MRB_ARGS_NONE()},
                 });
  mrb_define_const_id(mrb, flo, MRB_SYM(INFINITY), mrb_float_value(mrb, HUGE_VAL));
  mrb_define_const_id(mrb, flo, MRB_SYM(NAN), mrb_float_value(mrb, nan("")));
  mrb_define_const_id(mrb, flo, MRB_SYM(EPSILON), mrb_float_value(mrb, DBL_EPSILON));
  mrb_define_const_id(mrb, flo, MRB_SYM(MIN), mrb_float_value(mrb, DBL_MIN));
  mrb_define_const_id(mrb, flo, MRB_SYM(MAX), mrb_float_value(mrb, DBL_MAX));
  mrb_define_const_id(mrb, flo, MRB_SYM(RADIX), fixnum(FLT_RADIX));
  mrb_define_const_id(mrb, flo, MRB_SYM(MANT_DIG), fixnum(DBL_MANT_DIG));
  mrb_define_const_id(mrb, flo, MRB_SYM(DIG), fixnum(DBL_DIG));
  mrb_define_const_id(mrb, flo, MRB_SYM(MIN_EXP), fixnum(DBL_MIN_EXP));
  mrb_define_const_id(mrb, flo, MRB_SYM(MAX_EXP), fixnum(DBL_MAX_EXP));
  mrb_define_const_id(mrb, flo, MRB_SYM(MIN_10_EXP), fixnum(DBL_MIN_10_EXP));
  mrb_define_const_id(mrb, flo, MRB_SYM(MAX_10_EXP), fixnum(DBL_MAX_10_EXP));
}

}  // namespace numeric

using namespace numeric;

// The shortest digits that read back as the same Float, laid out as Float#to_s does.
mrb_value mrb_float_to_str(mrb_state* mrb, mrb_value value, const char*) {
  double x = mrb_float(value);
  if (!isfinite(x))
    return mrb_str_set_ascii(mrb_str_new_cstr(mrb, isnan(x) ? "NaN" : x < 0 ? "-Infinity" : "Infinity"));
  char text[40];
  bool plain = x == 0 || (fabs(x) >= 1e-4 && (fabs(x) < 1e15 || x != floor(x)));
  char* end = std::to_chars(text, text + sizeof text, x,
                            plain ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr;
  if (std::find(text, end, '.') == end) {
    char* exponent = std::find(text, end, 'e');
    memmove(exponent + 2, exponent, end - exponent);
    memcpy(exponent, ".0", 2);
    end += 2;
  }
  return mrb_str_set_ascii(mrb_str_new(mrb, text, end - text));
}

mrb_bool mrb_read_float(const char* text, char** end, double* result) {
  const char* start = text;
  while (ISSPACE(*start)) start++;
  bool negative = *start == '-';
  if (negative || *start == '+') start++;
  const char* point = skip_digits(start);
  const char* stop = *point == '.' ? skip_digits(point + 1) : point;
  const char* exponent = nullptr;
  if ((*stop | 0x20) == 'e') {
    const char* digits = stop + 1 + (stop[1] == '-' || stop[1] == '+');
    if (ISDIGIT(*digits)) {
      exponent = stop + 1;
      stop = skip_digits(digits);
    }
  }
  double x = 0;
  std::errc error = std::from_chars(start, stop, x).ec;
  if (error == std::errc::result_out_of_range) x = overflows(start, point, exponent) ? HUGE_VAL : 0;
  bool found = error != std::errc::invalid_argument;
  *result = negative && found ? -x : x;
  if (end) *end = const_cast<char*>(found ? stop : text);
  return found;
}
