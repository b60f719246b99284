// Reads rules from standard input, each ended by a zero byte, and runs them on the rig. For each it
// prints a line of JSON: the error, or what the first robots did and whether all ways agree.
#include "codec/json_sink.h"
#include "rule_rig.h"

#include <stdio.h>
#include <stdlib.h>

enum { OBSERVATIONS = 7, ACTIONS = 2, TICKS = 4, ROBOTS_SHOWN = 3 };

static void write_robot(Sink *sink, const RuleRig *rig, size_t robot) {
  State *state = rule_rig_start(rig, robot);
  float actions[TICKS * ACTIONS] = {0};
  rule_rig_run(rig, state, TICKS, actions);
  sink_open_object(sink);
  sink_reals(sink_at(sink, "actions"), actions, sizeof actions / sizeof *actions);
  for (const Readout *readout = rig->model.agent.controller->readouts; readout->name; readout++) {
    readout->write(sink_at(sink, readout->name), &rig->model, state);
  }
  sink_close_object(sink);
  free(state);
}

static void write_result(Sink *sink, const char *source, size_t length) {
  Error error;
  Rule *rule = rule_parse(source, length, &error);
  RuleRig *rig = rule ? rule_rig_create(rule, simd_best(), OBSERVATIONS, ACTIONS, &error) : NULL;
  if (rig && rig->model.agent.start_fault) {
    error = *rig->model.agent.start_fault;
    rule_rig_destroy(rig);
    rig = NULL;
  }
  if (!rig) {
    sink_word(sink_at(sink, "error"), error.message);
    sink_word(sink_at(sink, "kind"), error_kind_word(error.kind));
    rule_free(rule);
    return;
  }
  sink_boolean(sink_at(sink, "agree"), rule_rig_hash(rule, OBSERVATIONS, ACTIONS, TICKS) != 0);
  sink_boolean(sink_at(sink, "in_lanes"), rig->model.agent.lanes_size > 0);
  sink_open_list(sink_at(sink, "robots"));
  for (size_t robot = 0; robot < ROBOTS_SHOWN; robot++) {
    write_robot(sink, rig, robot);
  }
  sink_close_list(sink);
  rule_rig_destroy(rig);
  rule_free(rule);
}

int main(void) {
  char *source = NULL;
  size_t capacity = 0;
  for (ssize_t length; (length = getdelim(&source, &capacity, '\0', stdin)) > 0;) {
    JsonWriter writer = {0};
    JsonSink json = json_sink(&writer);
    sink_open_object(&json.sink);
    write_result(&json.sink, source, (size_t)length - 1);
    sink_close_object(&json.sink);
    char *line = json_take(&writer);
    puts(line);
    fflush(stdout);
    free(line);
  }
  free(source);
  return EXIT_SUCCESS;
}
