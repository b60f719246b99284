#include "base/stages.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Puts the entry's name before the error's message, and returns false.
static bool fail_in_entry(size_t entry, Error *error) {
  Error cause = *error;
  char field[sizeof error->field];
  snprintf(field, sizeof field, "schedule[%zu]", entry);
  return FAIL(error, cause.kind, field, "%s: %s", field, cause.message);
}

// An insertion sort, which keeps the entries of one tick in the order given.
static void order_stages(Stages *stages, Model *first) {
  int64_t ticks_per_move = first->spec.world->duration(&first->spec).ticks_per_move;
  stages->items[stages->count++] = (Stage){.from = -1, .model = first};
  for (size_t entry = 0; entry < stages->schedule.count; entry++) {
    Stage stage = {stages->schedule.entries[entry].tick * ticks_per_move, entry};
    size_t place = stages->count++;
    for (; stages->items[place - 1].from > stage.from; place--) {
      stages->items[place] = stages->items[place - 1];
    }
    stages->items[place] = stage;
  }
}

// Gives the settings one entry's values, and returns whether that changed any of them.
static bool give_values(Settings *settings, const Schedule *schedule, size_t entry) {
  bool changed = false;
  for (size_t i = 0; i < schedule->value_count; i++) {
    const Setting *given = &schedule->values[i].setting;
    if (schedule->values[i].entry == entry) {
      Setting *setting = settings_find(settings, given->param->name);
      assert(setting && setting->param->live);
      changed |= setting->value != given->value;
      setting->value = given->value;
    }
  }
  return changed;
}

static bool make_model(Model *first, Stage *stage, Error *error) {
  Model *before = stage[-1].model;
  Spec spec = before->spec;
  if (!give_values(&spec.settings, &first->stages->schedule, stage->entry)) {
    stage->model = before;
    return true;
  }
  spec.sibling = before;
  stage->model = spec.world->model_create(&spec, first->simd, error);
  if (!stage->model) {
    return false;
  }
  if (!layouts_agree(&first->layout, &stage->model->layout)) {
    return FAIL(error, ERROR_INVALID, "",
                "this change would need a network or a memory of another size, which a schedule "
                "cannot give");
  }
  if (stage->model->scratch_size > first->scratch_size) {
    first->scratch_size = stage->model->scratch_size;
  }
  first->bytes += stage->model->bytes;
  if (first->bytes > STAGES_BYTES_MAX) {
    return FAIL(error, ERROR_LIMIT, "",
                "on this map, the entries up to this one need more than %d MiB of memory; use "
                "fewer entries",
                STAGES_BYTES_MAX >> 20);
  }
  return true;
}

// A pose that leaves out x or y depends on where the robot will be, so it cannot be checked yet.
static bool check_pose(const Model *model, const ScheduleEntry *entry, Error *error) {
  if (!entry->has_pose || isnan(entry->pose.x) || isnan(entry->pose.y)) {
    return true;
  }
  State *state = state_allocate(&model->layout);
  if (!state) {
    return FAIL_NO_MEMORY(error);
  }
  model->spec.world->start(model, state, NULL);
  bool fits = episode_place(model, state, entry->pose, error);
  free(state);
  return fits;
}

static int64_t later(int64_t a, int64_t b) {
  return a > b ? a : b;
}

// The tick at which an episode that is in the stage `now` would reach its time limit, if `stage`
// and all later ones were left out. The limit counts from `release`, the tick at which training
// ends, and an entry may move that tick.
static int64_t episode_end_without(const Stage *stage, const Stage *now, int64_t release) {
  for (const Stage *each = now + 1; each < stage; each++) {
    if (each->from < later(release, each->model->training_ticks)) {
      release = later(each->from, each->model->training_ticks);
    }
  }
  const Model *model = stage[-1].model;
  Duration duration = model->spec.world->duration(&model->spec);
  return release + duration.moves * duration.ticks_per_move - model->training_ticks;
}

static int64_t new_episode_end_without(const Stage *stage, const Model *first) {
  return episode_end_without(stage, first->stages->items, first->training_ticks);
}

static bool check_reached(const Stage *stage, int64_t end, Error *error) {
  if (stage->from <= end) {
    return true;
  }
  const Spec *spec = &stage->model->spec;
  int64_t ticks_per_move = spec->world->duration(spec).ticks_per_move;
  return FAIL(error, ERROR_INVALID, "",
              "tick %" PRId64 " is never reached, because an episode ends at tick %" PRId64,
              stage->from / ticks_per_move, end / ticks_per_move);
}

static bool check_for_new_episode(const Stage *stage, const Model *first, Error *error) {
  if (!check_reached(stage, new_episode_end_without(stage, first), error)) {
    return false;
  }
  if (stage->model->has_start_fault && stage->from < stage->model->training_ticks) {
    *error = stage->model->start_fault;
    return false;
  }
  return true;
}

static bool make_stages(Model *first, Error *error) {
  Stages *stages = first->stages;
  for (Stage *stage = stages->items + 1; stage < stages->items + stages->count; stage++) {
    if (!make_model(first, stage, error) ||
        !check_pose(stage->model, &stages->schedule.entries[stage->entry], error)) {
      return fail_in_entry(stage->entry, error);
    }
    if (!first->has_start_fault && !check_for_new_episode(stage, first, &first->start_fault)) {
      fail_in_entry(stage->entry, &first->start_fault);
      first->has_start_fault = true;
    }
  }
  return true;
}

static uint32_t event_bit(const World *world, const char *name) {
  size_t index = 0;
  while (strcmp(world->events[index], name) != 0) {
    index++;
  }
  return 1U << index;
}

Model *stages_create(const Spec *spec, Simd simd, Error *error) {
  Spec plain = *spec;
  plain.schedule = NULL;
  plain.is_under_way = true;
  Model *first = spec->world->model_create(&plain, simd, error);
  if (!first) {
    return NULL;
  }
  Stages *stages = first->stages = calloc(1, sizeof *stages);
  if (!stages) {
    spec->world->model_destroy(first);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  stages->schedule = *spec->schedule;
  stages->event = event_bit(spec->world, "scheduled");
  first->bytes += sizeof *stages;
  order_stages(stages, first);
  if (!make_stages(first, error) || !model_allows_start(first, spec, error)) {
    spec->world->model_destroy(first);
    return NULL;
  }
  first->spec.schedule = &stages->schedule;
  return first;
}

// From the last to the first, because a model may borrow from the one before.
void stages_clear(Model *model) {
  Stages *stages = model->stages;
  if (!stages) {
    return;
  }
  for (Stage *stage = stages->items + stages->count - 1; stage > stages->items; stage--) {
    if (stage->model && stage->model != stage[-1].model) {
      model->spec.world->model_destroy(stage->model);
    }
  }
  free(stages);
  model->stages = NULL;
}

typedef struct {
  Sink sink;
  int64_t value;
} IntegerSink;

static void take_integer(Sink *sink, int64_t value) {
  ((IntegerSink *)sink)->value = value;
}

// The tick at which training ends, or 0 in a world that has no training.
static int64_t release_tick(const Model *model, const State *state) {
  IntegerSink found = {{.integer = take_integer}};
  const Readout *readout = readout_find(&model->spec, "release_tick");
  if (readout) {
    readout->write(&found.sink, model_now(model, state), state);
  }
  return found.value;
}

bool stages_check_reached(const Model *model, const State *state, Error *error) {
  const Stages *stages = model->stages;
  if (!stages) {
    return true;
  }
  const Stage *now = &stages->items[stage_at(stages, state->episode_tick)];
  int64_t release = release_tick(model, state);
  for (const Stage *stage = now + 1; stage < stages->items + stages->count; stage++) {
    int64_t end =
        later(episode_end_without(stage, now, release), new_episode_end_without(stage, model));
    if (!check_reached(stage, end, error)) {
      return fail_in_entry(stage->entry, error);
    }
  }
  return true;
}

const Model *model_now(const Model *model, const State *state) {
  const Stages *stages = model->stages;
  return stages ? stages->items[stage_at(stages, state->episode_tick)].model : model;
}

static bool enter_stage(const Stage *stage, const ScheduleEntry *entry, State *state,
                        Error *error) {
  const Model *model = stage->model;
  const World *world = model->spec.world;
  if (model != stage[-1].model && world->adapt && !world->adapt(model, state, error)) {
    return false;
  }
  if (!world->refresh(model, state, error)) {
    return false;
  }
  if (entry->has_pose && state->status == EPISODE_RUNNING) {
    return episode_place(model, state, entry->pose, error);
  }
  return true;
}

uint32_t stages_arrive(const Stages *stages, State *state) {
  uint32_t events = 0;
  for (const Stage *stage = stages->items + 1; stage < stages->items + stages->count; stage++) {
    if (stage->from != state->episode_tick) {
      continue;
    }
    Error error;
    if (!enter_stage(stage, &stages->schedule.entries[stage->entry], state, &error)) {
      state->status = EPISODE_TERMINATED;
      stage->model->spec.world->refresh(stage->model, state, &error);
    }
    events = stages->event;
  }
  return events;
}
