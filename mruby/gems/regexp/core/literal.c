// Regexp literals: their flags, and the check that the code generator runs.
#include <mruby.h>
#include <mruby/regexp_syntax.h>
#include <stdio.h>
#include <string.h>

#include "pattern.h"

int re_literal_options(const char *flags, size_t length) {
  int options = 0, encoding = 0;
  for (size_t i = 0; i < length; i++) {
    options |= flags[i] == 'i'   ? RE_IGNORECASE
               : flags[i] == 'x' ? RE_EXTENDED
               : flags[i] == 'm' ? RE_MULTILINE
                                 : 0;
    if (flags[i] == 'n') encoding = RE_NOENCODING;
    if (flags[i] == 'u') encoding = RE_FIXEDENCODING;
  }
  return options | encoding;
}

mrb_bool mrb_regexp_check(mrb_state *mrb, const char *source, size_t length, const char *flags, char *error,
                          size_t error_size, void (*each_name)(void *, const char *, size_t), void *context) {
  int options = flags ? re_literal_options(flags, strlen(flags)) : 0;
  re_pattern pattern = {
      .source = source, .length = length, .options = options, .byte_source = options & RE_NOENCODING};
  re_program program = {0};
  char reason[RE_ERROR_SIZE];
  bool good = re_parse(mrb, &pattern, reason) &&
              re_compile(mrb, &pattern, pattern.needs_unicode ? RE_FOR_UTF8 : 0, NULL, &program, reason);
  if (!good) snprintf(error, error_size, "%s: /%.*s/", reason, (int)length, source);
  for (int32_t number = 1; good && each_name && number < pattern.group_count; number++) {
    const re_group *group = &pattern.groups[number];
    if (re_first_of_its_name(&pattern, number)) each_name(context, group->name, group->name_length);
  }
  re_free_program(mrb, &program);
  re_free_pattern(mrb, &pattern);
  return good;
}
