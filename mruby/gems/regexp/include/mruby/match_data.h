// How a MatchData is stored: as a Struct is, so that it is one allocation with nothing to free.
#ifndef MRUBY_MATCH_DATA_H
#define MRUBY_MATCH_DATA_H

#include <mruby.h>
#include <mruby/data.h>

// The pattern, the frozen subject, then each group's start and end as Integers, -1 if it took no part.
enum { MRB_MATCH_PATTERN, MRB_MATCH_SUBJECT, MRB_MATCH_SPANS };

// The name of each group, or NULL if none has one. The pattern is a Regexp, or a String that was searched
// for.
static inline const mrb_sym *mrb_match_group_names(mrb_value pattern) {
  return mrb_data_p(pattern) ? *(const mrb_sym **)DATA_PTR(pattern) : NULL;
}

#endif
