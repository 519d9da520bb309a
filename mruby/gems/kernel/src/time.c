/* Time, to the nanosecond. */
#include "time_value.h"

#include <strings.h>

#include <mruby/time.h>

typedef __int128 ticks; /* Nanoseconds. */

static const struct mrb_data_type time_type = {"Time", mrb_free};
static const time_zone local_zone = {ZONE_LOCAL, 0}, utc_zone = {ZONE_UTC, 0};

static time_value *time_of(mrb_state *mrb, mrb_value self) {
  if (mrb_data_p(self) && !DATA_PTR(self)) mrb_raise(mrb, E_TYPE_ERROR, "uninitialized Time");
  return mrb_data_get_ptr(mrb, self, &time_type);
}

static ticks from_timespec(struct timespec instant) {
  return (ticks)instant.tv_sec * NANOSECONDS + instant.tv_nsec;
}
static ticks ticks_of(mrb_state *mrb, mrb_value self) { return from_timespec(time_of(mrb, self)->instant); }
static mrb_bool time_p(mrb_state *mrb, mrb_value value) {
  return mrb_data_check_get_ptr(mrb, value, &time_type) != NULL;
}

static long fraction_of(ticks instant) { return (long)((instant % NANOSECONDS + NANOSECONDS) % NANOSECONDS); }

static mrb_value set(mrb_state *mrb, mrb_value self, ticks instant, time_zone zone) {
  long fraction = fraction_of(instant);
  ticks seconds = (instant - fraction) / NANOSECONDS;
  time_value time = {{(time_t)seconds, fraction}, zone, {0}};
  time_t shifted = (time_t)(seconds + zone.offset);
  if (zone.kind == ZONE_LOCAL && getenv("TZ")) tzset(); /* Without TZ it would stat a file each time. */
  if (shifted != seconds + zone.offset ||
      !(zone.kind == ZONE_LOCAL ? localtime_r : gmtime_r)(&shifted, &time.fields)) {
    mrb_raise(mrb, E_RANGE_ERROR, "out of Time range");
  }
  if (zone.kind != ZONE_LOCAL) {
    time.fields.tm_gmtoff = zone.offset;
    time.fields.tm_zone = zone.kind == ZONE_UTC ? "UTC" : NULL;
  }
  if (!DATA_PTR(self)) mrb_data_init(self, mrb_malloc(mrb, sizeof(time)), &time_type);
  *time_of(mrb, self) = time;
  return self;
}

static mrb_value make(mrb_state *mrb, struct RClass *cls, ticks instant, time_zone zone) {
  return set(mrb, mrb_obj_value(mrb_data_object_alloc(mrb, cls, NULL, &time_type)), instant, zone);
}

mrb_value time_from_timespec(mrb_state *mrb, struct timespec instant) {
  return make(mrb, mrb_class_get_id(mrb, MRB_SYM(Time)), from_timespec(instant), local_zone);
}

MRB_API mrb_value mrb_time_at(mrb_state *mrb, time_t sec, time_t usec, mrb_timezone zone) {
  return make(mrb, mrb_class_get_id(mrb, MRB_SYM(Time)), (ticks)sec * NANOSECONDS + (ticks)usec * 1000,
              zone == MRB_TIMEZONE_UTC ? utc_zone : local_zone);
}

static mrb_value call(mrb_state *mrb, mrb_value self, mrb_sym name, mrb_int argument) {
  return mrb_funcall_id(mrb, self, name, 1, mrb_int_value(mrb, argument));
}

/* A number of units of `scale` nanoseconds, rounded down. */
static ticks to_ticks(mrb_state *mrb, mrb_value number, mrb_int scale) {
  if (mrb_integer_p(number)) return (ticks)mrb_integer(number) * scale;
  if (!mrb_obj_is_kind_of(mrb, number, mrb_class_get_id(mrb, MRB_SYM(Numeric)))) {
    mrb_raisef(mrb, E_TYPE_ERROR, "can't convert %Y into an exact number", number);
  }
  mrb_value exact = mrb_funcall_argv(mrb, number, MRB_SYM(to_r), 0, NULL);
  mrb_value fraction = call(mrb, call(mrb, exact, MRB_OPSYM(mod), 1), MRB_OPSYM(mul), scale);
  return (ticks)mrb_as_int(mrb, call(mrb, exact, MRB_SYM(div), 1)) * scale +
         mrb_as_int(mrb, call(mrb, fraction, MRB_SYM(div), 1));
}

static time_zone to_zone(mrb_state *mrb, mrb_value value) {
  if (mrb_nil_p(value)) return local_zone;
  mrb_int offset;
  if (mrb_string_p(value)) {
    const char *text = RSTRING_CSTR(mrb, value);
    unsigned hours = 0, minutes = 0;
    int end = 0;
    if (!strcmp(text, "UTC") || !strcmp(text, "Z") || !strcmp(text, "-00:00")) return utc_zone;
    if (*text == '+' || *text == '-')
      sscanf(text + 1, strchr(text, ':') ? "%2u%n:%2u%n" : "%2u%n%2u%n", &hours, &end, &minutes, &end);
    if (!end || text[end + 1] || minutes > 59) {
      mrb_raisef(mrb, E_ARGUMENT_ERROR, "\"+HH:MM\", \"-HH:MM\" or \"UTC\" expected for utc_offset: %s",
                 text);
    }
    offset = (*text == '-' ? -60 : 60) * (mrb_int)(hours * 60 + minutes);
  } else {
    offset = mrb_as_int(mrb, value);
  }
  if (offset <= -86400 || offset >= 86400) mrb_raise(mrb, E_ARGUMENT_ERROR, "utc_offset out of range");
  return (time_zone){ZONE_FIXED, (int)offset};
}

static time_zone zone_option(mrb_state *mrb, const kernel_args *args) {
  return to_zone(mrb, kernel_option(mrb, args, MRB_SYM(in)));
}

static ticks now(void) {
  struct timespec instant;
  clock_gettime(CLOCK_REALTIME, &instant);
  return from_timespec(instant);
}

static mrb_value parse_if_string(mrb_state *mrb, mrb_value value) {
  return mrb_string_p(value) ? mrb_str_to_integer(mrb, value, 10, TRUE) : value;
}

static int field(mrb_state *mrb, mrb_value value, mrb_int least, mrb_int most, const char *name) {
  mrb_int number = mrb_nil_p(value) && least >= 0 ? least : mrb_as_int(mrb, parse_if_string(mrb, value));
  if (number < least || number > most) mrb_raisef(mrb, E_ARGUMENT_ERROR, "%s out of range", name);
  return (int)number;
}

static int month_field(mrb_state *mrb, mrb_value value) {
  for (int month = 0; mrb_string_p(value) && RSTRING_LEN(value) == 3 && month < 12; month++) {
    if (!strncasecmp(RSTRING_PTR(value), &"janfebmaraprmayjunjulaugsepoctnovdec"[3 * month], 3)) return month;
  }
  return field(mrb, value, 1, 12, "mon") - 1;
}

/* From year, month, day, hour, minute and second. */
static ticks from_fields(mrb_state *mrb, const kernel_args *args, time_zone zone) {
  struct tm fields = {.tm_year = field(mrb, kernel_arg(args, 0), -2000000000, 2000000000, "year") - 1900,
                      .tm_mon = month_field(mrb, kernel_arg(args, 1)),
                      .tm_mday = field(mrb, kernel_arg(args, 2), 1, 31, "mday"),
                      .tm_hour = field(mrb, kernel_arg(args, 3), 0, 24, "argument"),
                      .tm_min = field(mrb, kernel_arg(args, 4), 0, 59, "min"),
                      .tm_isdst = -1};
  ticks seconds =
      mrb_nil_p(kernel_arg(args, 5)) ? 0 : to_ticks(mrb, parse_if_string(mrb, args->values[5]), NANOSECONDS);
  if (seconds < 0 || seconds >= (ticks)61 * NANOSECONDS) mrb_raise(mrb, E_ARGUMENT_ERROR, "sec out of range");
  return (ticks)(zone.kind == ZONE_LOCAL ? mktime(&fields) : timegm(&fields) - zone.offset) * NANOSECONDS +
         seconds;
}

static mrb_value from_arguments(mrb_state *mrb, mrb_value cls, time_zone zone) {
  kernel_args args = kernel_get_args(mrb, 1, 7);
  ticks extra = mrb_nil_p(kernel_arg(&args, 6)) ? 0 : to_ticks(mrb, args.values[6], 1000);
  if (extra < 0 || extra >= NANOSECONDS) mrb_raise(mrb, E_ARGUMENT_ERROR, "subsecx out of range");
  ticks instant = from_fields(mrb, &args, zone);
  if (!mrb_nil_p(kernel_arg(&args, 6))) instant += extra - fraction_of(instant);
  return make(mrb, mrb_class_ptr(cls), instant, zone);
}

static mrb_value time_s_utc(mrb_state *mrb, mrb_value cls) { return from_arguments(mrb, cls, utc_zone); }
static mrb_value time_s_local(mrb_state *mrb, mrb_value cls) { return from_arguments(mrb, cls, local_zone); }

static mrb_value time_s_now(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 0, 0);
  return make(mrb, mrb_class_ptr(cls), now(), zone_option(mrb, &args));
}

static mrb_int unit_scale(mrb_state *mrb, mrb_value unit) {
  mrb_sym name = mrb_nil_p(unit) ? MRB_SYM(usec) : mrb_obj_to_sym(mrb, unit);
  if (name == MRB_SYM(millisecond)) return 1000000;
  if (name == MRB_SYM(usec) || name == MRB_SYM(microsecond)) return 1000;
  if (name == MRB_SYM(nsec) || name == MRB_SYM(nanosecond)) return 1;
  mrb_raisef(mrb, E_ARGUMENT_ERROR, "unexpected unit: %v", unit);
}

static mrb_value time_s_at(mrb_state *mrb, mrb_value cls) {
  kernel_args args = kernel_get_args(mrb, 1, 3);
  mrb_bool copy = time_p(mrb, args.values[0]);
  ticks instant = copy ? ticks_of(mrb, args.values[0]) : to_ticks(mrb, args.values[0], NANOSECONDS);
  if (args.count > 1) instant += to_ticks(mrb, args.values[1], unit_scale(mrb, kernel_arg(&args, 2)));
  return make(mrb, mrb_class_ptr(cls), instant,
              copy && mrb_nil_p(args.options) ? time_of(mrb, args.values[0])->zone : zone_option(mrb, &args));
}

static mrb_value time_initialize(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 0, 7);
  time_zone zone = args.count == 7 ? to_zone(mrb, args.values[6]) : zone_option(mrb, &args);
  return set(mrb, self, args.count ? from_fields(mrb, &args, zone) : now(), zone);
}

static mrb_value time_initialize_copy(mrb_state *mrb, mrb_value self) {
  const time_value *original = time_of(mrb, mrb_get_arg1(mrb));
  return set(mrb, self, from_timespec(original->instant), original->zone);
}

static mrb_value with_ticks(mrb_state *mrb, mrb_value self, ticks instant) {
  return make(mrb, mrb_obj_class(mrb, self), instant, time_of(mrb, self)->zone);
}

static mrb_value to_seconds(mrb_state *mrb, ticks count) {
  return mrb_float_value(mrb, (double)((long double)count / NANOSECONDS));
}

static mrb_value time_plus(mrb_state *mrb, mrb_value self) {
  if (time_p(mrb, mrb_get_arg1(mrb))) mrb_raise(mrb, E_TYPE_ERROR, "time + time?");
  return with_ticks(mrb, self, ticks_of(mrb, self) + to_ticks(mrb, mrb_get_arg1(mrb), NANOSECONDS));
}

static mrb_value time_minus(mrb_state *mrb, mrb_value self) {
  mrb_value other = mrb_get_arg1(mrb);
  if (time_p(mrb, other)) return to_seconds(mrb, ticks_of(mrb, self) - ticks_of(mrb, other));
  return with_ticks(mrb, self, ticks_of(mrb, self) + to_ticks(mrb, other, -NANOSECONDS));
}

static mrb_value time_compare(mrb_state *mrb, mrb_value self) {
  if (!time_p(mrb, mrb_get_arg1(mrb))) return mrb_nil_value();
  ticks difference = ticks_of(mrb, self) - ticks_of(mrb, mrb_get_arg1(mrb));
  return mrb_fixnum_value((difference > 0) - (difference < 0));
}

static mrb_value time_eql_p(mrb_state *mrb, mrb_value self) {
  return mrb_bool_value(mrb_obj_eq(mrb, time_compare(mrb, self), mrb_fixnum_value(0)));
}
static mrb_value time_hash(mrb_state *mrb, mrb_value self) {
  return mrb_fixnum_value((mrb_int)(ticks_of(mrb, self) & MRB_FIXNUM_MAX));
}
static mrb_value time_to_f(mrb_state *mrb, mrb_value self) { return to_seconds(mrb, ticks_of(mrb, self)); }

static mrb_value time_subsec(mrb_state *mrb, mrb_value self) {
  mrb_value count = mrb_fixnum_value(time_of(mrb, self)->instant.tv_nsec);
  return mrb_fixnum(count) ? call(mrb, count, MRB_SYM(quo), NANOSECONDS) : count;
}

static mrb_value time_to_r(mrb_state *mrb, mrb_value self) {
  mrb_value fraction = call(mrb, time_subsec(mrb, self), MRB_SYM(quo), 1);
  return call(mrb, fraction, MRB_OPSYM(add), time_of(mrb, self)->instant.tv_sec);
}

static mrb_int digits_argument(mrb_state *mrb) {
  mrb_int digits = 0;
  mrb_get_args(mrb, "|i", &digits);
  if (digits < 0) mrb_raise(mrb, E_ARGUMENT_ERROR, "negative ndigits given");
  return digits;
}

/* Rounds down, after adding that many halves of the last digit's unit; two halves fall just short of one. */
static mrb_value rounded(mrb_state *mrb, mrb_value self, int halves) {
  long unit = NANOSECONDS, fraction = time_of(mrb, self)->instant.tv_nsec;
  for (mrb_int digits = digits_argument(mrb); digits && unit > 1; digits--) unit /= 10;
  long moved = fraction + (halves == 2 ? unit - 1 : halves * unit / 2);
  return with_ticks(mrb, self, ticks_of(mrb, self) - fraction + moved - moved % unit);
}

static mrb_value time_floor(mrb_state *mrb, mrb_value self) { return rounded(mrb, self, 0); }
static mrb_value time_round(mrb_state *mrb, mrb_value self) { return rounded(mrb, self, 1); }
static mrb_value time_ceil(mrb_state *mrb, mrb_value self) { return rounded(mrb, self, 2); }

static mrb_value time_utc(mrb_state *mrb, mrb_value self) {
  if (time_of(mrb, self)->zone.kind != ZONE_UTC) mrb_check_frozen(mrb, mrb_ptr(self));
  return set(mrb, self, ticks_of(mrb, self), utc_zone);
}

static mrb_value time_localtime(mrb_state *mrb, mrb_value self) {
  kernel_args args = kernel_get_args(mrb, 0, 1);
  if (args.count || time_of(mrb, self)->zone.kind != ZONE_LOCAL) mrb_check_frozen(mrb, mrb_ptr(self));
  return set(mrb, self, ticks_of(mrb, self), to_zone(mrb, kernel_arg(&args, 0)));
}

static mrb_value time_getutc(mrb_state *mrb, mrb_value self) {
  return time_utc(mrb, with_ticks(mrb, self, ticks_of(mrb, self)));
}
static mrb_value time_getlocal(mrb_state *mrb, mrb_value self) {
  return time_localtime(mrb, with_ticks(mrb, self, ticks_of(mrb, self)));
}

static mrb_value name_or_nil(mrb_state *mrb, const char *name) {
  return name ? mrb_str_new_cstr(mrb, name) : mrb_nil_value();
}
static mrb_value truth(mrb_state *mrb, int value) { return mrb_bool_value(value); }

#define READER(name, convert, expression)                 \
  static mrb_value name(mrb_state *mrb, mrb_value self) { \
    const time_value *t = time_of(mrb, self);             \
    return convert(mrb, expression);                      \
  }
READER(time_to_i, mrb_int_value, t->instant.tv_sec)
READER(time_usec, mrb_int_value, t->instant.tv_nsec / 1000)
READER(time_nsec, mrb_int_value, t->instant.tv_nsec)
READER(time_year, mrb_int_value, t->fields.tm_year + 1900L)
READER(time_month, mrb_int_value, t->fields.tm_mon + 1)
READER(time_day, mrb_int_value, t->fields.tm_mday)
READER(time_hour, mrb_int_value, t->fields.tm_hour)
READER(time_min, mrb_int_value, t->fields.tm_min)
READER(time_sec, mrb_int_value, t->fields.tm_sec)
READER(time_wday, mrb_int_value, t->fields.tm_wday)
READER(time_yday, mrb_int_value, t->fields.tm_yday + 1)
READER(time_utc_offset, mrb_int_value, t->fields.tm_gmtoff)
READER(time_zone_name, name_or_nil, t->fields.tm_zone)
READER(time_dst_p, truth, t->fields.tm_isdst > 0)
READER(time_utc_p, truth, t->zone.kind == ZONE_UTC)
READER(time_sunday_p, truth, t->fields.tm_wday == 0)
READER(time_monday_p, truth, t->fields.tm_wday == 1)
READER(time_tuesday_p, truth, t->fields.tm_wday == 2)
READER(time_wednesday_p, truth, t->fields.tm_wday == 3)
READER(time_thursday_p, truth, t->fields.tm_wday == 4)
READER(time_friday_p, truth, t->fields.tm_wday == 5)
READER(time_saturday_p, truth, t->fields.tm_wday == 6)

static mrb_value time_to_a(mrb_state *mrb, mrb_value self) {
  static const mrb_func_t readers[] = {time_sec,  time_min,  time_hour, time_day,   time_month,
                                       time_year, time_wday, time_yday, time_dst_p, time_zone_name};
  mrb_value values = mrb_ary_new(mrb);
  for (size_t i = 0; i < sizeof(readers) / sizeof(*readers); i++)
    mrb_ary_push(mrb, values, readers[i](mrb, self));
  return values;
}

static mrb_value formatted(mrb_state *mrb, mrb_value self, mrb_value format) {
  return time_format(mrb, time_of(mrb, self), RSTRING_PTR(format), RSTRING_LEN(format));
}

static mrb_value with_fraction(mrb_state *mrb, mrb_value self, const char *start, mrb_int digits,
                               const char *utc, const char *offset) {
  mrb_value format = digits ? mrb_format(mrb, "%s.%%%iN", start, digits) : mrb_str_new_cstr(mrb, start);
  return formatted(mrb, self,
                   mrb_str_cat_cstr(mrb, format, time_of(mrb, self)->zone.kind == ZONE_UTC ? utc : offset));
}

static mrb_value time_strftime(mrb_state *mrb, mrb_value self) {
  return formatted(mrb, self, mrb_str_coerce(mrb, mrb_get_arg1(mrb)));
}
static mrb_value time_ctime(mrb_state *mrb, mrb_value self) {
  return formatted(mrb, self, mrb_str_new_lit(mrb, "%c"));
}
static mrb_value time_to_s(mrb_state *mrb, mrb_value self) {
  return with_fraction(mrb, self, "%F %T", 0, " UTC", " %z");
}
static mrb_value time_iso8601(mrb_state *mrb, mrb_value self) {
  return with_fraction(mrb, self, "%FT%T", digits_argument(mrb), "Z", "%:z");
}

static mrb_value time_inspect(mrb_state *mrb, mrb_value self) {
  int digits = 9;
  for (long fraction = time_of(mrb, self)->instant.tv_nsec; digits && fraction % 10 == 0; fraction /= 10)
    digits--;
  return with_fraction(mrb, self, "%F %T", digits, " UTC", " %z");
}

void kernel_init_time(mrb_state *mrb) {
  struct RClass *time = mrb_define_class_id(mrb, MRB_SYM(Time), mrb->object_class);
  MRB_SET_INSTANCE_TT(time, MRB_TT_CDATA);
  mrb_include_module(mrb, time, mrb_module_get_id(mrb, MRB_SYM(Comparable)));
  CLASS_METHOD(time, "now", time_s_now, MRB_ARGS_ANY());
  CLASS_METHOD(time, "at", time_s_at, MRB_ARGS_ANY());
  CLASS_METHOD(time, "utc", time_s_utc, MRB_ARGS_ANY());
  CLASS_METHOD(time, "gm", time_s_utc, MRB_ARGS_ANY());
  CLASS_METHOD(time, "local", time_s_local, MRB_ARGS_ANY());
  CLASS_METHOD(time, "mktime", time_s_local, MRB_ARGS_ANY());
  METHOD(time, "initialize", time_initialize, MRB_ARGS_ANY());
  METHOD(time, "initialize_copy", time_initialize_copy, MRB_ARGS_REQ(1));
  METHOD(time, "+", time_plus, MRB_ARGS_REQ(1));
  METHOD(time, "-", time_minus, MRB_ARGS_REQ(1));
  METHOD(time, "<=>", time_compare, MRB_ARGS_REQ(1));
  METHOD(time, "eql?", time_eql_p, MRB_ARGS_REQ(1));
  METHOD(time, "strftime", time_strftime, MRB_ARGS_REQ(1));
  METHOD(time, "floor", time_floor, MRB_ARGS_OPT(1));
  METHOD(time, "round", time_round, MRB_ARGS_OPT(1));
  METHOD(time, "ceil", time_ceil, MRB_ARGS_OPT(1));
  METHOD(time, "localtime", time_localtime, MRB_ARGS_OPT(1));
  METHOD(time, "getlocal", time_getlocal, MRB_ARGS_OPT(1));
  METHOD(time, "iso8601", time_iso8601, MRB_ARGS_OPT(1));
  METHOD(time, "xmlschema", time_iso8601, MRB_ARGS_OPT(1));
  METHOD(time, "hash", time_hash, MRB_ARGS_NONE());
  METHOD(time, "to_i", time_to_i, MRB_ARGS_NONE());
  METHOD(time, "to_f", time_to_f, MRB_ARGS_NONE());
  METHOD(time, "to_r", time_to_r, MRB_ARGS_NONE());
  METHOD(time, "to_a", time_to_a, MRB_ARGS_NONE());
  METHOD(time, "to_s", time_to_s, MRB_ARGS_NONE());
  METHOD(time, "inspect", time_inspect, MRB_ARGS_NONE());
  METHOD(time, "ctime", time_ctime, MRB_ARGS_NONE());
  METHOD(time, "asctime", time_ctime, MRB_ARGS_NONE());
  METHOD(time, "subsec", time_subsec, MRB_ARGS_NONE());
  METHOD(time, "tv_sec", time_to_i, MRB_ARGS_NONE());
  METHOD(time, "tv_usec", time_usec, MRB_ARGS_NONE());
  METHOD(time, "tv_nsec", time_nsec, MRB_ARGS_NONE());
  METHOD(time, "usec", time_usec, MRB_ARGS_NONE());
  METHOD(time, "nsec", time_nsec, MRB_ARGS_NONE());
  METHOD(time, "year", time_year, MRB_ARGS_NONE());
  METHOD(time, "month", time_month, MRB_ARGS_NONE());
  METHOD(time, "mon", time_month, MRB_ARGS_NONE());
  METHOD(time, "day", time_day, MRB_ARGS_NONE());
  METHOD(time, "mday", time_day, MRB_ARGS_NONE());
  METHOD(time, "hour", time_hour, MRB_ARGS_NONE());
  METHOD(time, "min", time_min, MRB_ARGS_NONE());
  METHOD(time, "sec", time_sec, MRB_ARGS_NONE());
  METHOD(time, "wday", time_wday, MRB_ARGS_NONE());
  METHOD(time, "yday", time_yday, MRB_ARGS_NONE());
  METHOD(time, "utc_offset", time_utc_offset, MRB_ARGS_NONE());
  METHOD(time, "gmt_offset", time_utc_offset, MRB_ARGS_NONE());
  METHOD(time, "zone", time_zone_name, MRB_ARGS_NONE());
  METHOD(time, "dst?", time_dst_p, MRB_ARGS_NONE());
  METHOD(time, "isdst", time_dst_p, MRB_ARGS_NONE());
  METHOD(time, "utc?", time_utc_p, MRB_ARGS_NONE());
  METHOD(time, "gmt?", time_utc_p, MRB_ARGS_NONE());
  METHOD(time, "utc", time_utc, MRB_ARGS_NONE());
  METHOD(time, "gmtime", time_utc, MRB_ARGS_NONE());
  METHOD(time, "getutc", time_getutc, MRB_ARGS_NONE());
  METHOD(time, "getgm", time_getutc, MRB_ARGS_NONE());
  METHOD(time, "sunday?", time_sunday_p, MRB_ARGS_NONE());
  METHOD(time, "monday?", time_monday_p, MRB_ARGS_NONE());
  METHOD(time, "tuesday?", time_tuesday_p, MRB_ARGS_NONE());
  METHOD(time, "wednesday?", time_wednesday_p, MRB_ARGS_NONE());
  METHOD(time, "thursday?", time_thursday_p, MRB_ARGS_NONE());
  METHOD(time, "friday?", time_friday_p, MRB_ARGS_NONE());
  METHOD(time, "saturday?", time_saturday_p, MRB_ARGS_NONE());
}
