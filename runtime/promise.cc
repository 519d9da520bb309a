#include <cstdio>
#include <cstdlib>

#include "runtime/internal.h"

namespace rb {
namespace {

bool keeps_those_of(const Guard& guard, Value object) {
  for (const Assumption* a = guard.assumptions; a < guard.assumptions + guard.count; a++) {
    if (a->claim == Claim::kPasses && a->guard && !keeps_those_of(RB_OWN(*a->guard), object)) return false;
    if (a->promise && !keeps(a->promise, slots(object)[a->n])) return false;
  }
  return true;
}

// Starts where the last object failed, so that one which never settles costs little each time.
bool keeps_all(Promises& promises, Value object) {
  for (size_t left = promises.count; left > 0; left--) {
    if (!keeps(promises.by_slot[promises.doubtful], slots(object)[promises.doubtful])) return false;
    if (++promises.doubtful == promises.count) promises.doubtful = 0;
  }
  return true;
}

}  // namespace

bool judge_settled(Guard& guard, Value object, bool unfrozen) {
  if (!judge(guard, object) || (unfrozen && is_frozen(object))) return false;
  if (is_settled<false>(object)) return true;
  if (!guard.promises) guard.promises = promises_of(guard.passed);
  if (!guard.promises || !keeps_all(*guard.promises, object)) return keeps_those_of(guard, object);
  as(object)->flags |= MRB_FL_OBJ_SETTLED;
  return true;
}

void wrong_fact(Here here) {
  std::fprintf(stderr, "%s:%d: wrong fact in %s; this is a fault in bc2cpp\n",
               here.site->file ? here.site->file : "core", here.site->line, here.site->label);
  std::abort();
}

}  // namespace rb
