#include "rule/readouts.h"

#include "base/world.h"
#include "rule/program.h"

#include <stdio.h>

static void write_state(Sink *sink, const Model *model, const State *state) {
  const Program *program = model->agent.plan;
  sink_open_object(sink);
  for (size_t i = OWN_FIELDS; i < program->field_count; i++) {
    const Field *field = &model->layout.fields[program->first_field + i];
    field_to_sink(sink_at(sink, field->name), field, state);
  }
  sink_close_object(sink);
}

static void write_divergence(Sink *sink, const Model *model, const State *state) {
  static const struct {
    const char *word, *sentence;
  } causes[FAULT_COUNT] = {
      [FAULT_NAN] = {"nan", "a NaN was written"},
      [FAULT_INTEGER] = {"integer", "an integer overflowed, or was divided by zero"},
      [FAULT_INDEX] = {"index", "an index was out of range"},
      [FAULT_ASSERTION] = {"assertion", "an assertion failed"},
      [FAULT_ACTION] =
          {"action",
           "act returned an action that is not finite, or is not the index of a behaviour"},
  };
  const Program *program = model->agent.plan;
  int32_t code = *(const int32_t *)bytes_at(state, model->agent.divergence_at);
  Fault fault = divergence_fault(code);
  if (fault == FAULT_NONE || fault >= FAULT_COUNT) {
    sink_word(sink, NULL);
    return;
  }
  size_t field = OWN_FIELDS + (size_t)divergence_attribute(code) - 1;
  bool has_attribute = field >= OWN_FIELDS && field < program->field_count;
  const char *attribute =
      has_attribute ? model->layout.fields[program->first_field + field].name : NULL;
  int64_t tick = state->episode_tick > 0 ? state->episode_tick - 1 : 0;
  char message[200];
  snprintf(message, sizeof message, "line %d, tick %lld: %s%s%s", divergence_line(code),
           (long long)tick, causes[fault].sentence, attribute ? " to self." : "",
           attribute ? attribute : "");
  sink_open_object(sink);
  sink_word(sink_at(sink, "cause"), causes[fault].word);
  sink_word(sink_at(sink, "attribute"), attribute);
  sink_integer(sink_at(sink, "line"), divergence_line(code));
  sink_integer(sink_at(sink, "tick"), tick);
  sink_word(sink_at(sink, "message"), message);
  sink_close_object(sink);
}

const Readout rule_readouts[] = {
    {"state", write_state, READOUT_ON_REQUEST, "Every attribute of the rule, by name."},
    {"divergence", write_divergence, READOUT_WORD,
     "Null, or why the rule diverged: the cause, the attribute, the line and the tick."},
    {0},
};
