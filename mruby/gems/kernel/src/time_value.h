/* The data of a Time. */
#ifndef RULES_MRUBY_TIME_VALUE_H
#define RULES_MRUBY_TIME_VALUE_H

#include "kernel.h"

#include <time.h>

enum { NANOSECONDS = 1000000000 };

typedef struct {
  enum { ZONE_LOCAL, ZONE_UTC, ZONE_FIXED } kind;
  int offset; /* Seconds east of Greenwich, for ZONE_FIXED. */
} time_zone;

typedef struct {
  struct timespec instant;
  time_zone zone;
  struct tm fields; /* tm_zone is NULL for a fixed offset. */
} time_value;

mrb_value time_format(mrb_state *mrb, const time_value *time, const char *format, size_t size);
mrb_value time_from_timespec(mrb_state *mrb, struct timespec instant);

#endif
