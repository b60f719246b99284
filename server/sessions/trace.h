// One page of a session's past, as a column for each field.
#pragma once

#include "sessions/fields.h"
#include "sessions/replay.h"

// A page ends at the first of these.
enum { TRACE_ROWS_MAX = 100000, TRACE_BYTES_MAX = 8 << 20, TRACE_SLICES_MAX = 1000 };

// Start with the members up to `with_events`, and zeros.
typedef struct {
  Replay replay;
  const FieldList *fields;
  int64_t from, to, every;
  bool with_reward, with_events;

  JsonWriter ticks, rewards, events, columns[FIELD_LIST_MAX];
  size_t rows, slices;
  const Model *costed; // that `row_cost` is for
  double row_cost;
  bool awaits_move; // the last row still lacks the fields of its move
  bool is_full;
} Trace;

// When it is done, it has written the page to `result`.
Work trace_continue(Trace *trace, JsonWriter *result, TimeBudget *time_budget, Error *error);
// Of the page so far.
size_t trace_bytes(const Trace *trace);
void trace_clear(Trace *trace);
