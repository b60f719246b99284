#include "observe.h"

#include <check.h>

static Observed observed;
static int depth;

static void bracket(Sink *sink, SinkBracket kind) {
  (void)sink;
  depth += kind == SINK_OPEN_LIST || kind == SINK_OPEN_OBJECT ? 1 : -1;
}

static void key(Sink *sink, const char *name) {
  (void)sink, (void)name;
}

static void keep(double number) {
  if (observed.count == sizeof observed.numbers / sizeof *observed.numbers) {
    ck_abort_msg("the readout is too long");
  }
  observed.numbers[observed.count++] = number;
}

static void real(Sink *sink, float value) {
  (void)sink;
  if (!isfinite(value)) {
    ck_abort_msg("a readout holds %g", value);
  }
  keep(value);
}

static void reals(Sink *sink, const float *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    real(sink, values[i]);
  }
}

static void integer(Sink *sink, int64_t value) {
  (void)sink;
  keep((double)value);
}

static void boolean(Sink *sink, bool value) {
  integer(sink, value);
}

static void word(Sink *sink, const char *text) {
  (void)sink;
  observed.word = text;
  if (!text) {
    keep(NAN);
  }
}

const Observed *observe(const Trials *trials, size_t index, const char *readout) {
  Sink sink = {bracket, key, real, reals, integer, boolean, word};
  observed.count = 0;
  observed.word = NULL;
  readout_find(&trials->model->spec, readout)->write(&sink, trials->model, trials->states[index]);
  if (depth != 0) {
    ck_abort_msg("%s leaves a bracket open", readout);
  }
  return &observed;
}

double observe_number(const Trials *trials, size_t index, const char *readout) {
  return observe(trials, index, readout)->numbers[0];
}

void *field_of(const Trials *trials, size_t index, const char *name) {
  return field_row(layout_find(&trials->model->layout, name), trials->states[index], 0);
}

uint64_t hash_of(const Trials *trials, size_t index) {
  return state_hash(&trials->model->layout, trials->states[index]);
}
