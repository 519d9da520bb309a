// Follows a traced program through its callouts, to keep the groups as Ruby does where PCRE2 would not.
#include <stdlib.h>
#include <string.h>

#include "regexp.h"

typedef enum turn_outcome { GO_ON, LEAVE, REFUSE, UNKNOWN } turn_outcome;

struct re_event {
  size_t place;  // in the program
  mrb_int position;
  mrb_int open;    // the innermost event that has opened and not closed, after this one; or -1
  int32_t group;   // 0 for the turn of a loop
  char step;       // an re_step
  char outcome;    // of a turn that closes here
  re_span before;  // what the group held
};

// A turn that matched nothing ends its loop, unless a group that it ran had matched something, or had not
// run. It fails if such a group was empty somewhere else.
static turn_outcome judge_turn(const re_trace *trace, mrb_int start, mrb_int position) {
  if (trace->events[start].position != position) return GO_ON;
  turn_outcome outcome = LEAVE;
  for (const re_event *event = trace->events + start; event < trace->events + trace->count; event++) {
    if (event->step != RE_STEP_OPEN || event->group == 0) continue;
    if (event->before[1] < 0 || event->before[0] != event->before[1]) return GO_ON;
    if (event->before[1] != position) outcome = REFUSE;
  }
  // Whether CRuby checks the turn that `+` requires depends on the size of its own bytecode.
  return outcome == REFUSE && start > 0 && trace->events[start - 1].step == RE_STEP_FIRST ? UNKNOWN : outcome;
}

static bool record(mrb_state *mrb, re_trace *trace, re_event event) {
  if (trace->count == trace->capacity) {
    mrb_int capacity = 2 * trace->capacity + 32;
    re_event *events = mrb_realloc_simple(mrb, trace->events, capacity * sizeof(re_event));
    if (!events) return false;
    trace->events = events;
    trace->capacity = capacity;
  }
  event.open = trace->count ? trace->events[trace->count - 1].open : -1;
  memcpy(event.before, trace->spans[event.group], sizeof(re_span));
  if (event.step == RE_STEP_OPEN) event.open = trace->count;
  if (event.step == RE_STEP_CLOSE) {
    mrb_int start = event.open;
    event.open = start ? trace->events[start - 1].open : -1;
    if (event.group == 0) event.outcome = judge_turn(trace, start, event.position);
    trace->spans[event.group][0] = trace->events[start].position;
    trace->spans[event.group][1] = event.position;
  }
  trace->events[trace->count++] = event;
  return true;
}

// Takes back an event, and any later ones that an atomic group kept from being taken back themselves.
static void undo(re_trace *trace, size_t place, mrb_int position) {
  while (trace->count > 0) {
    const re_event *event = &trace->events[--trace->count];
    memcpy(trace->spans[event->group], event->before, sizeof(re_span));
    if (event->place == place && event->position == position) return;
  }
}

int re_follow(mrb_state *mrb, re_trace *trace, const pcre2_callout_block *callout) {
  char step = callout->callout_string[0], *rest;
  if (step == RE_STEP_GO_ON || step == RE_STEP_LEAVE) {
    turn_outcome outcome = trace->events[trace->count - 1].outcome;
    return outcome == UNKNOWN ? RE_UNTRACEABLE : outcome != (step == RE_STEP_GO_ON ? GO_ON : LEAVE);
  }
  re_event event = {.step = step, .position = callout->current_position};
  event.place = strtoul((const char *)callout->callout_string + 1, &rest, 10);
  if (step == RE_STEP_UNDO) {
    undo(trace, event.place, event.position);
    return 1;
  }
  event.group = strtol(rest, NULL, 10);
  return record(mrb, trace, event) ? 0 : PCRE2_ERROR_NOMEMORY;
}

// Whether the turn that a count follows is itself followed by one that matches something.
static bool moves_on(const re_event *count, const re_event *end) {
  if (count + 1 == end || count[1].step != RE_STEP_OPEN || count[1].group != 0) return false;
  const re_event *next = count + 1;
  while (next < end && next->place != count->place) next++;
  return next < end && next->position != count->position;
}

bool re_counts_agree(const re_trace *trace) {
  for (mrb_int i = 1; i < trace->count; i++) {
    const re_event *event = &trace->events[i];
    // Group 0 holds the turn that has just closed.
    if (event->step != RE_STEP_COUNT || event->before[0] != event->before[1]) continue;
    if (moves_on(event, trace->events + trace->count)) return false;
    // CRuby may refuse the turn for a group that was empty somewhere else.
    for (const re_event *inner = trace->events + event[-2].open; inner < event; inner++) {
      if (inner->step == RE_STEP_OPEN && inner->group && inner->before[0] == inner->before[1] &&
          inner->before[1] >= 0 && inner->before[1] != event->position) {
        return false;
      }
    }
  }
  return true;
}
