#include "oracle/maze_rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds, const char *cause) {
  if (!holds) {
    fprintf(stderr, "rig: %s\n", cause);
    abort();
  }
}

Spec rig_spec(const char *controller, const MazeMap *map, const Given *given) {
  const Controller *const *found = maze_world.controllers;
  while (*found && strcmp((*found)->name, controller) != 0) {
    found++;
  }
  require(*found, controller);
  Spec spec;
  spec_start(&spec, &maze_world, *found, map);
  for (; given && given->name; given++) {
    Setting *setting = settings_find(&spec.settings, given->name);
    require(setting, given->name);
    settings_choose(&spec.settings, setting, param_value_of(setting->param, given));
  }
  return spec;
}

Rig rig_around(Model *model, uint64_t seed) {
  Rig rig = {model, state_allocate(&model->layout)};
  require(rig.state && posix_memalign(&rig.scratch, STATE_ALIGNMENT, model->scratch_size) == 0,
          "out of memory");
  episode_start(model, rig.state, seed, NULL);
  return rig;
}

Rig rig_start(const char *controller, const MazeMap *map, uint64_t seed, const Given *given) {
  Spec spec = rig_spec(controller, map, given);
  Error error = {0};
  Model *model = maze_world.model_create(&spec, simd_best(), &error);
  require(model, error.message);
  return rig_around(model, seed);
}

void rig_stop(Rig *rig) {
  free(rig->scratch);
  free(rig->state);
  maze_world.model_destroy(rig->model);
  *rig = (Rig){0};
}

Progress rig_act(const Rig *rig, Action action, int64_t ticks) {
  int64_t from = rig->state->episode_tick;
  Rollout rollout = {rig->state, from + ticks, action};
  uint32_t events = 0;
  while (rollout_is_due(&rollout)) {
    engine_advance_one(rig->model, &rollout, HUGE_VAL, rig->scratch);
    events |= rollout.events;
  }
  return (Progress){rig->state->episode_tick - from, rollout.reward, events};
}

Progress rig_step(const Rig *rig, float action, int64_t ticks) {
  return rig_act(rig, (Action){{action}}, ticks);
}

void rig_place(const Rig *rig, Pose pose) {
  Error error = {0};
  require(maze_world.place(rig->model, rig->state, pose, &error), error.message);
}

Pose rig_pose(const Rig *rig) {
  return maze_world.pose(rig->state);
}

OraclePose rig_oracle_pose(const Rig *rig) {
  Pose pose = rig_pose(rig);
  return (OraclePose){(double)pose.x, (double)pose.y, (double)pose.heading};
}

uint64_t rig_hash(const Rig *rig) {
  return state_hash(&rig->model->layout, rig->state);
}

typedef struct {
  Sink sink;
  Reading reading;
} Recorder;

static void take_bracket(Sink *sink, SinkBracket bracket) {
  (void)sink;
  (void)bracket;
}

static void take_key(Sink *sink, const char *key) {
  (void)sink;
  (void)key;
}

static void take_number(Sink *sink, double value) {
  Reading *reading = &((Recorder *)sink)->reading;
  if (reading->count < READING_MAX) {
    reading->numbers[reading->count] = value;
  }
  reading->count++;
  reading->finite &= isfinite(value) != 0;
}

static void take_real(Sink *sink, float value) {
  take_number(sink, (double)value);
}

static void take_reals(Sink *sink, const float *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    take_real(sink, values[i]);
  }
}

static void take_integer(Sink *sink, int64_t value) {
  take_number(sink, (double)value);
}

static void take_boolean(Sink *sink, bool value) {
  take_number(sink, value);
}

static void take_word(Sink *sink, const char *word) {
  Reading *reading = &((Recorder *)sink)->reading;
  snprintf(reading->word, sizeof reading->word, "%s", word ? word : "null");
}

const Reading *rig_read(const Rig *rig, const char *readout) {
  static Recorder recorder = {
      {take_bracket, take_key, take_real, take_reals, take_integer, take_boolean, take_word}};
  recorder.reading.count = 0;
  recorder.reading.word[0] = '\0';
  recorder.reading.finite = true;
  const Readout *found = readout_find(&rig->model->spec, readout);
  require(found, readout);
  readout_write(found, &recorder.sink, rig->model, rig->state);
  return &recorder.reading;
}

double rig_number(const Rig *rig, const char *readout) {
  const Reading *reading = rig_read(rig, readout);
  require(reading->count == 1, readout);
  return reading->numbers[0];
}

bool rig_says(const Rig *rig, const char *readout, const char *word) {
  return strcmp(rig_read(rig, readout)->word, word) == 0;
}

uint32_t rig_event(const char *name) {
  int index = 0;
  while (maze_world.events[index] && strcmp(maze_world.events[index], name) != 0) {
    index++;
  }
  require(maze_world.events[index], name);
  return 1U << index;
}

float *rig_field(const Rig *rig, const char *name, size_t row) {
  const Field *field = layout_find(&rig->model->layout, name);
  return field ? field_row(field, rig->state, row) : NULL;
}

// Returns how many it copied.
static int copy_row(const Rig *rig, const char *name, size_t row, double *values) {
  const Field *field = layout_find(&rig->model->layout, name);
  for (size_t i = 0; field && i < field->columns; i++) {
    values[i] = (double)rig_field(rig, name, row)[i];
  }
  return field ? (int)field->columns : 0;
}

void rig_network(const Rig *rig, OracleNetwork *network) {
  copy_row(rig, "ray_weights", 0, network->output_weights);
  double *others = network->output_weights + ORACLE_RAYS;
  network->kind = copy_row(rig, "crumb_weights", 0, others) ? ORACLE_HEBB : ORACLE_RANGEFINDERS;
  network->features = copy_row(rig, "feature_weights", 0, others);
  if (copy_row(rig, "encoder_biases", 0, network->encoder_biases)) {
    bool decodes = copy_row(rig, "decoder_biases", 0, network->decoder_biases);
    network->kind = decodes ? ORACLE_RAAHN : ORACLE_RNDFEAT;
  }
  for (size_t input = 0; input < ORACLE_CRUMB_SENSORS; input++) {
    copy_row(rig, "encoder_weights", input, network->encoder_weights[input]);
  }
}
