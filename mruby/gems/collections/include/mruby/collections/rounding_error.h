#ifndef MRUBY_COLLECTIONS_ROUNDING_ERROR_H
#define MRUBY_COLLECTIONS_ROUNDING_ERROR_H

namespace collections {

// What a + b loses, which `sum` adds back at the end.
inline double rounding_error(double a, double b) {
  double sum = a + b;
  if (!__builtin_isfinite(sum) && !(__builtin_isfinite(a) && __builtin_isfinite(b))) return 0;
  return __builtin_fabs(a) >= __builtin_fabs(b) ? (a - sum) + b : (b - sum) + a;
}

}  // namespace collections

#endif
