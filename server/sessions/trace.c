#include "sessions/trace.h"

static const double cost_per_byte = 5; // nanoseconds, to print

static int64_t next_row_tick(const Trace *trace) {
  return trace->from + (int64_t)trace->rows * trace->every;
}

size_t trace_bytes(const Trace *trace) {
  size_t bytes = trace->ticks.length + trace->rewards.length + trace->events.length;
  for (size_t i = 0; i < trace->fields->count; i++) {
    bytes += trace->columns[i].length;
  }
  return bytes;
}

// `reward` is NULL where no move follows the row: at the end of the past, or before a reset.
static void write_move(Trace *trace, const double *reward) {
  for (size_t i = 0; i < trace->fields->count; i++) {
    const ObservedField *field = &trace->fields->items[i];
    if ((field->flags & READOUT_OF_MOVE) && reward) {
      field_write(&trace->columns[i], field, &trace->replay.simulation);
    } else if (field->flags & READOUT_OF_MOVE) {
      json_null(&trace->columns[i]);
    }
  }
  if (trace->with_reward && reward) {
    json_float(&trace->rewards, (float)*reward);
  } else if (trace->with_reward) {
    json_null(&trace->rewards);
  }
  trace->awaits_move = false;
}

static void write_row(Trace *trace) {
  json_integer(&trace->ticks, next_row_tick(trace));
  trace->awaits_move = trace->with_reward;
  for (size_t i = 0; i < trace->fields->count; i++) {
    const ObservedField *field = &trace->fields->items[i];
    if (field->flags & READOUT_OF_MOVE) {
      trace->awaits_move = true;
    } else {
      field_write(&trace->columns[i], field, &trace->replay.simulation);
    }
  }
  trace->rows++;
}

static void note_applied(Replay *replay, const Applied *applied, double reward) {
  Trace *trace = (Trace *)replay;
  if (trace->awaits_move) {
    write_move(trace, applied->command.kind == COMMAND_STEP ? &reward : NULL);
  }
  int64_t tick = replay->simulation.at.tick;
  if (!trace->with_events || tick <= trace->from || tick > trace->to) {
    return;
  }
  const char *names[EVENTS_AT_ONCE_MAX];
  size_t count = simulation_events(&replay->simulation, applied, names);
  for (size_t i = 0; i < count; i++) {
    json_open_object(&trace->events);
    json_integer(json_at(&trace->events, "tick"), tick);
    json_string(json_at(&trace->events, "event"), names[i]);
    json_close_object(&trace->events);
  }
}

static void write_column(JsonWriter *result, const char *name, const JsonWriter *column) {
  json_open_list(json_at(result, name));
  if (column->length > 0) {
    json_raw(result, column->text, column->length);
  }
  json_close_list(result);
  result->failed |= column->failed;
}

static void write_page(const Trace *trace, JsonWriter *result) {
  json_open_object(result);
  write_column(result, "tick", &trace->ticks);
  for (size_t i = 0; i < trace->fields->count; i++) {
    write_column(result, field_name(&trace->fields->items[i]), &trace->columns[i]);
  }
  if (trace->with_reward) {
    write_column(result, "reward", &trace->rewards);
  }
  if (trace->with_events) {
    write_column(result, "events", &trace->events);
  }
  if (next_row_tick(trace) <= trace->to) {
    json_integer(json_at(result, "next"), next_row_tick(trace));
  } else {
    json_null(json_at(result, "next"));
  }
  json_close_object(result);
}

static Work add_row(Trace *trace, TimeBudget *time_budget, Error *error) {
  // Jumping to a checkpoint would skip the events before it.
  bool may_jump = !trace->with_events || trace->rows == 0;
  int64_t tick = next_row_tick(trace);
  Work work = may_jump ? replay_reach(&trace->replay, tick, time_budget, error)
                       : replay_run_to(&trace->replay, tick, time_budget, error);
  if (work != WORK_DONE) {
    return work;
  }
  size_t before = trace_bytes(trace);
  write_row(trace);
  size_t after = trace_bytes(trace);
  const Simulation *simulation = &trace->replay.simulation;
  if (trace->costed != simulation->model) {
    trace->costed = simulation->model;
    trace->row_cost = fields_least_cost(trace->fields, simulation);
  }
  time_budget->left -= fmax(trace->row_cost, cost_per_byte * (double)(after - before));
  trace->is_full = next_row_tick(trace) > trace->to || trace->rows == TRACE_ROWS_MAX ||
                   after >= TRACE_BYTES_MAX || trace->slices >= TRACE_SLICES_MAX;
  return WORK_DONE;
}

static Work add_move(Trace *trace, TimeBudget *time_budget, Error *error) {
  int64_t after_row = next_row_tick(trace) - trace->every + 1;
  Work work = replay_run_to(&trace->replay, after_row, time_budget, error);
  if (work == WORK_DONE && trace->awaits_move) {
    write_move(trace, NULL);
  }
  return work;
}

Work trace_continue(Trace *trace, JsonWriter *result, TimeBudget *time_budget, Error *error) {
  trace->replay.applied = note_applied;
  trace->slices++;
  Work work = WORK_DONE;
  while (work == WORK_DONE && (trace->awaits_move || !trace->is_full)) {
    if (time_budget_is_spent(time_budget)) {
      return WORK_UNFINISHED;
    }
    if (trace->awaits_move) {
      work = add_move(trace, time_budget, error);
    } else {
      work = add_row(trace, time_budget, error);
    }
  }
  if (work == WORK_DONE && trace->with_events) {
    int64_t next = next_row_tick(trace);
    work = replay_run_to(&trace->replay, next < trace->to ? next : trace->to, time_budget, error);
  }
  if (work == WORK_DONE) {
    write_page(trace, result);
  }
  return work;
}

void trace_clear(Trace *trace) {
  replay_clear(&trace->replay);
  json_writer_free(&trace->ticks);
  json_writer_free(&trace->rewards);
  json_writer_free(&trace->events);
  for (size_t i = 0; i < FIELD_LIST_MAX; i++) {
    json_writer_free(&trace->columns[i]);
  }
}
