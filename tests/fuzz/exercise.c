#include "exercise.h"

#include "sessions/field_choice.h"
#include "json/reader.h"

#include <stdio.h>

Models *fuzz_models(void) {
  static Models models;
  static bool started;
  Error error;
  started = started || models_start(&models, simd_best(), 256 << 20, &error);
  assert(started);
  return &models;
}

TimeBudget fuzz_time_budget(double nanoseconds) {
  static Scratch scratch;
  return (TimeBudget){&scratch, nanoseconds};
}

void ignore_peer(void *context, RpcPeer *peer) {
  (void)context, (void)peer;
}

bool stay_inline(void *context, RpcPeer *peer, void (*work)(void *), void (*done)(void *),
                 void *argument) {
  (void)context, (void)peer, (void)work, (void)done, (void)argument;
  return false;
}

void require_json(const char *text, size_t length) {
  JsonFault fault;
  cJSON *value = json_parse_syntax(text, length, &fault);
  if (!value && !fault.over_limit) {
    fprintf(stderr, "%s: %.*s\n", fault.message, (int)length, text);
  }
  assert(value || fault.over_limit);
  cJSON_Delete(value);
}

void exercise(Simulation *simulation) {
  Error error;
  Applied applied;
  TimeBudget time_budget = fuzz_time_budget(20000);
  if (simulation_check_live(simulation, &error)) {
    simulation_apply(simulation, &(Command){COMMAND_STEP, 60, {{1}}}, &time_budget, NULL, &applied,
                     &error);
  }
  static FieldList fields;
  JsonWriter writer = {0};
  assert(fields_choose(&fields, &simulation->model->spec, NULL, (const char *[]){NULL}, &error));
  json_open_object(&writer);
  fields_write(&writer, &fields, simulation);
  json_close_object(&writer);
  require_json(writer.text, writer.length);
  json_writer_free(&writer);
}
