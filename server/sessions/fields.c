#include "sessions/fields.h"

#include "codec/action.h"
#include "codec/identifier.h"
#include "codec/json_sink.h"
#include "codec/network.h"
#include "codec/schedule.h"
#include "codec/settings.h"
#include "sessions/controller_info.h"

#include <string.h>

struct CommonField {
  const char *name;
  void (*write)(JsonWriter *writer, const Simulation *simulation);
  unsigned flags;
  const char *meaning;
};

static void write_episode(JsonWriter *writer, const Simulation *simulation) {
  json_integer(writer, simulation->episode);
}

static void write_episode_tick(JsonWriter *writer, const Simulation *simulation) {
  json_integer(writer, simulation->state->episode_tick);
}

static void write_seed(JsonWriter *writer, const Simulation *simulation) {
  json_integer(writer, simulation->state->seed);
}

static void write_next_seed(JsonWriter *writer, const Simulation *simulation) {
  json_integer(writer, (int64_t)episode_next_seed(simulation->state));
}

static void write_hash(JsonWriter *writer, const Simulation *simulation) {
  json_string(writer, hex_of(simulation_hash(simulation)).text);
}

static void write_terminated(JsonWriter *writer, const Simulation *simulation) {
  json_boolean(writer, simulation->state->status == EPISODE_TERMINATED);
}

static void write_truncated(JsonWriter *writer, const Simulation *simulation) {
  json_boolean(writer, simulation->state->status == EPISODE_TRUNCATED);
}

static void write_pose(JsonWriter *writer, const Simulation *simulation) {
  pose_write_json(writer, simulation->model->spec.world->pose(simulation->state));
}

static void write_network(JsonWriter *writer, const Simulation *simulation) {
  network_write_json(writer, &simulation->model->layout, simulation->state);
}

static void write_params(JsonWriter *writer, const Simulation *simulation) {
  settings_write_json(writer, &model_now(simulation->model, simulation->state)->spec.settings);
}

static void write_controller_info(JsonWriter *writer, const Simulation *simulation) {
  controller_info_write_model(writer, simulation->model, fields_describe);
}

static void write_schedule(JsonWriter *writer, const Simulation *simulation) {
  schedule_write_json(writer, simulation->model->spec.schedule, false);
}

static void write_action_space(JsonWriter *writer, const Simulation *simulation) {
  space_write(writer, simulation_action_space(simulation));
}

static void write_observation_space(JsonWriter *writer, const Simulation *simulation) {
  space_write(writer, model_now(simulation->model, simulation->state)->agent.interface.observation);
}

static void write_interface(JsonWriter *writer, const Simulation *simulation) {
  controller_info_write_interface(writer, simulation->model);
}

static const CommonField common_fields[] = {
    {"episode", write_episode, 0, "How many resets there have been."},
    {"episode_tick", write_episode_tick, 0, "Ticks since the episode began."},
    {"seed", write_seed, 0, "The episode's seed."},
    {"next_seed", write_next_seed, READOUT_ON_REQUEST,
     "The seed that the next episode gets, unless you give the reset a seed."},
    {"hash", write_hash, 0, "A hash of the whole simulated state."},
    {"terminated", write_terminated, 0, "Whether a crash or the goal has ended the episode."},
    {"truncated", write_truncated, 0, "Whether the time limit has ended the episode."},
    {"pose", write_pose, 0, "x, y and heading, in radians anticlockwise from +x."},
    {"network", write_network, 0, "The learned weights, by name."},
    {"params", write_params, READOUT_ON_REQUEST,
     "Every parameter's value, with the scheduled changes so far."},
    {"controller_info", write_controller_info, READOUT_ON_REQUEST,
     "A description of the controller on this robot, in the form that `server.info` uses. For a "
     "rule, `rule` has its text too."},
    {"schedule", write_schedule, READOUT_ON_REQUEST,
     "The changes that are scheduled in each episode."},
    {"action_space", write_action_space, READOUT_ON_REQUEST,
     "The size and range of the robot's action."},
    {"observation_space", write_observation_space, READOUT_ON_REQUEST,
     "The size and range of the observation."},
    {"interface", write_interface, READOUT_ON_REQUEST,
     "What a rule is told: where each kind of its `sensors` starts and stops in the observation, "
     "and the `params` that are not damage."},
};
enum { COMMON_FIELD_COUNT = sizeof common_fields / sizeof *common_fields };

bool field_at(const Spec *spec, size_t index, ObservedField *field) {
  if (index < COMMON_FIELD_COUNT) {
    const CommonField *common = &common_fields[index];
    *field = (ObservedField){common->name, common->meaning, common->flags, common};
    return true;
  }
  const Readout *readout = readout_at(spec, index - COMMON_FIELD_COUNT);
  if (readout) {
    *field = (ObservedField){readout->name, readout->meaning, readout->flags,
                             NULL,          readout,          spec->controller};
  }
  return readout != NULL;
}

static void write_readout(JsonWriter *writer, const Readout *readout,
                          const Simulation *simulation) {
  JsonSink sink = json_sink(writer);
  readout_write(readout, &sink.sink, simulation->model, simulation->state);
}

void observation_write(JsonWriter *writer, const Simulation *simulation) {
  write_readout(json_at(writer, "observation"), simulation->shared->observation, simulation);
}

void field_write(JsonWriter *writer, const ObservedField *field, const Simulation *simulation) {
  if (field->common) {
    field->common->write(writer, simulation);
    return;
  }
  if (!field->name) {
    attribute_path_write(writer, simulation->model, simulation->state, field->path);
    return;
  }
  const Spec *spec = &simulation->model->spec;
  const Readout *readout =
      field->of == spec->controller ? field->readout : readout_find(spec, field->name);
  if (readout) {
    write_readout(writer, readout, simulation);
  } else {
    json_null(writer);
  }
}

typedef struct {
  Sink sink;
  float *values;
  size_t capacity, count;
  bool has_other; // something besides one number, or one list that fits
} RealsSink;

static void take_reals(Sink *sink, const float *values, size_t count) {
  RealsSink *reals = (RealsSink *)sink;
  if (count > reals->capacity) {
    reals->has_other = true;
    return;
  }
  memcpy(reals->values, values, count * sizeof *values);
  reals->count = count;
}

static void take_real(Sink *sink, float value) {
  take_reals(sink, &value, 1);
}

static void note_word(Sink *sink, const char *word) {
  (void)word;
  ((RealsSink *)sink)->has_other = true;
}

static void note_bracket(Sink *sink, SinkBracket bracket) {
  (void)bracket;
  note_word(sink, NULL);
}

static void note_integer(Sink *sink, int64_t value) {
  (void)value;
  note_word(sink, NULL);
}

static void note_boolean(Sink *sink, bool value) {
  note_integer(sink, value);
}

size_t field_read_reals(const ObservedField *field, const Simulation *simulation, float *values,
                        size_t capacity) {
  if (field->common || field->of != simulation->model->spec.controller) {
    return 0;
  }
  RealsSink reals = {
      {note_bracket, note_word, take_real, take_reals, note_integer, note_boolean, note_word},
      .capacity = capacity};
  reals.values = values;
  readout_write(field->readout, &reals.sink, simulation->model, simulation->state);
  return reals.has_other ? 0 : reals.count;
}

double fields_least_cost(const FieldList *list, const Simulation *simulation) {
  const double per_field = 300;
  const double per_number = 30;
  const Layout *layout = &simulation->model->layout;
  double cost = 0;
  for (const ObservedField *field = list->items; field < list->items + list->count; field++) {
    cost += per_field;
    if (field->common && field->common->write == write_network) {
      cost += per_number * (double)network_size(layout);
    } else if (field->common && field->common->write == write_hash) {
      cost += simulation_hash_cost(simulation);
    } else if (!field->name) {
      cost += per_number * (double)attribute_path_count(simulation->model, field->path);
    } else if (field->readout) {
      cost += (double)network_size(layout); // it may have to run the network
    }
  }
  return cost;
}

double fields_cost(const FieldList *list, const Simulation *simulation) {
  for (const ObservedField *field = list->items; field < list->items + list->count; field++) {
    if (field->flags & READOUT_ON_REQUEST) {
      return INFINITY;
    }
  }
  return fields_least_cost(list, simulation);
}

void fields_write(JsonWriter *writer, const FieldList *list, const Simulation *simulation) {
  for (const ObservedField *field = list->items; field < list->items + list->count; field++) {
    field_write(json_at(writer, field_name(field)), field, simulation);
  }
}

void fields_describe(JsonWriter *writer, const Spec *spec) {
  json_open_list(writer);
  ObservedField field;
  for (size_t i = 0; field_at(spec, i, &field); i++) {
    json_open_object(writer);
    json_string(json_at(writer, "name"), field.name);
    json_string(json_at(writer, "meaning"), field.meaning);
    json_boolean(json_at(writer, "on_request"), field.flags & READOUT_ON_REQUEST);
    json_close_object(writer);
  }
  json_close_list(writer);
}
