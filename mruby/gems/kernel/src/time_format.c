/* Time#strftime. The C library's differs in flags and directives, and depends on the locale. */
#include "time_value.h"

enum { MAX_WIDTH = 1 << 20 };

typedef struct {
  char pad; /* '0', ' ', '-' for none, or 0 for the directive's own */
  mrb_bool upper, swap;
  int width, colons;
} modifiers;

static const char *const day_names[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                        "Thursday", "Friday", "Saturday"};
static const char *const month_names[] = {"January",   "February", "March",    "April",
                                          "May",       "June",     "July",     "August",
                                          "September", "October",  "November", "December"};

static void pad(mrb_state *mrb, mrb_value out, char with, mrb_int count) {
  while (count-- > 0) mrb_str_cat(mrb, out, &with, 1);
}

static void put_number(mrb_state *mrb, mrb_value out, modifiers m, long long value, int width,
                       char default_pad) {
  char digits[24], with = m.pad ? m.pad : default_pad;
  int size = snprintf(digits, sizeof(digits), "%lld", value), sign = value < 0 && with == '0';
  mrb_str_cat(mrb, out, digits, sign);
  if (with != '-') pad(mrb, out, with, (m.width ? m.width : width) - size);
  mrb_str_cat_cstr(mrb, out, digits + sign);
}

static void put_text(mrb_state *mrb, mrb_value out, modifiers m, const char *text, size_t size) {
  mrb_bool lower = m.swap && size > 1 && ISUPPER(text[1]);
  if (m.pad != '-') pad(mrb, out, m.pad ? m.pad : ' ', m.width - (mrb_int)size);
  for (size_t i = 0; i < size; i++)
    pad(mrb, out, lower ? TOLOWER(text[i]) : m.upper || m.swap ? TOUPPER(text[i]) : text[i], 1);
}

static const char *composite(char directive) {
  switch (directive) {
    case 'c':
      return "%a %b %e %H:%M:%S %Y";
    case 'D':
    case 'x':
      return "%m/%d/%y";
    case 'F':
      return "%Y-%m-%d";
    case 'T':
    case 'X':
      return "%H:%M:%S";
    case 'R':
      return "%H:%M";
    case 'r':
      return "%I:%M:%S %p";
    case 'v':
      return "%e-%^b-%Y";
    case 'n':
      return "\n";
    case 't':
      return "\t";
    default:
      return NULL;
  }
}

static long week_number(const struct tm *fields, char directive) {
  char text[24];
  strftime(text, sizeof(text),
           directive == 'G'   ? "%G"
           : directive == 'g' ? "%g"
           : directive == 'V' ? "%V"
           : directive == 'U' ? "%U"
                              : "%W",
           fields);
  return strtol(text, NULL, 10);
}

static mrb_bool put_numeric(mrb_state *mrb, mrb_value out, const time_value *time, char directive,
                            modifiers m) {
  const struct tm *f = &time->fields;
  long long year = f->tm_year + 1900LL, in_century = (year % 100 + 100) % 100, value;
  int width = 2;
  switch (directive) {
    case 'Y':
      value = year, width = year < 0 ? 5 : 4;
      break;
    case 'C':
      value = (year - in_century) / 100;
      break;
    case 'y':
      value = in_century;
      break;
    case 'm':
      value = f->tm_mon + 1;
      break;
    case 'd':
    case 'e':
      value = f->tm_mday;
      break;
    case 'j':
      value = f->tm_yday + 1, width = 3;
      break;
    case 'H':
    case 'k':
      value = f->tm_hour;
      break;
    case 'I':
    case 'l':
      value = (f->tm_hour + 11) % 12 + 1;
      break;
    case 'M':
      value = f->tm_min;
      break;
    case 'S':
      value = f->tm_sec;
      break;
    case 's':
      value = time->instant.tv_sec, width = 1;
      break;
    case 'u':
      value = (f->tm_wday + 6) % 7 + 1, width = 1;
      break;
    case 'w':
      value = f->tm_wday, width = 1;
      break;
    case 'G':
      value = week_number(f, directive), width = 4;
      break;
    case 'g':
    case 'V':
    case 'U':
    case 'W':
      value = week_number(f, directive);
      break;
    default:
      return FALSE;
  }
  put_number(mrb, out, m, value, width, strchr("ekl", directive) ? ' ' : '0');
  return TRUE;
}

static mrb_bool put_directive(mrb_state *mrb, mrb_value out, const time_value *time, char directive,
                              modifiers m) {
  const struct tm *f = &time->fields;
  const char *text;
  char buffer[48];
  long offset = labs(f->tm_gmtoff);
  if (composite(directive)) {
    mrb_value part = time_format(mrb, time, composite(directive), strlen(composite(directive)));
    put_text(mrb, out, m, RSTRING_PTR(part), RSTRING_LEN(part));
    return TRUE;
  }
  switch (directive) {
    case 'A':
    case 'a':
      text = day_names[f->tm_wday];
      break;
    case 'B':
    case 'b':
    case 'h':
      text = month_names[f->tm_mon];
      break;
    case 'p':
      text = f->tm_hour < 12 ? "AM" : "PM";
      break;
    case 'P':
      text = f->tm_hour < 12 ? "am" : "pm";
      break;
    case 'Z':
      text = f->tm_zone ? f->tm_zone : "";
      break;
    case '%':
      text = "%";
      break;
    case 'z':
      snprintf(buffer, sizeof(buffer),
               m.colons > 1 ? "%c%02ld:%02ld:%02ld"
               : m.colons   ? "%c%02ld:%02ld"
                            : "%c%02ld%02ld",
               f->tm_gmtoff < 0 ? '-' : '+', offset / 3600, offset / 60 % 60, offset % 60);
      text = buffer;
      break;
    case 'L':
    case 'N':
      if (!m.width) m.width = directive == 'L' ? 3 : 9;
      snprintf(buffer, sizeof(buffer), "%09ld", time->instant.tv_nsec);
      mrb_str_cat(mrb, out, buffer, m.width < 9 ? m.width : 9);
      pad(mrb, out, '0', m.width - 9);
      return TRUE;
    default:
      return put_numeric(mrb, out, time, directive, m);
  }
  put_text(mrb, out, m, text, strchr("abh", directive) ? 3 : strlen(text));
  return TRUE;
}

static const char *read_modifiers(const char *at, const char *end, modifiers *m) {
  for (; at < end && *at && strchr("-0_^#", *at); at++) {
    m->upper |= *at == '^';
    m->swap |= *at == '#';
    if (*at != '^' && *at != '#') m->pad = *at == '_' ? ' ' : *at;
  }
  for (; at < end && ISDIGIT(*at) && m->width < MAX_WIDTH; at++) m->width = 10 * m->width + (*at - '0');
  for (; at < end && *at == ':'; at++) m->colons++;
  return at;
}

mrb_value time_format(mrb_state *mrb, const time_value *time, const char *format, size_t size) {
  mrb_value out = mrb_str_new(mrb, NULL, 0);
  for (const char *at = format, *end = format + size; at < end; at++) {
    modifiers m = {0};
    const char *directive = *at == '%' ? read_modifiers(at + 1, end, &m) : end;
    if (directive < end && put_directive(mrb, out, time, *directive, m)) {
      at = directive;
    } else {
      mrb_str_cat(mrb, out, at, 1);
    }
  }
  return out;
}
