#include "experiments/paths.h"

#include "codec/json_sink.h"
#include "experiments/batch.h"
#include "experiments/plan_figures.h"
#include "json/reader.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CONDITIONS_A_FIGURE = 8, CONDITIONS_DRAWN = 32, POINTS_MAX = 1024 };

struct Paths {
  const Plan *plan;
  const void *tallies;
  Simd simd;
  JsonWriter scenes, paths, spare_text;
  uint64_t scene_hashes[CONDITIONS_DRAWN];
  size_t chosen[CONDITIONS_DRAWN];
  size_t scene_count, chosen_count;

  // The condition under way.
  size_t drawn, index, scene;
  Condition condition;
  Model *model;
  State *state, *spare;

  // The trial under way. Only its last phase is kept, at a point every `stride` ticks.
  size_t outcome;
  int64_t episode; // from 1; 0 when there is none
  uint64_t phase;
  int64_t stride, next_point;
  size_t point_count;
  float points[POINTS_MAX][2];
};

static void choose_condition(Paths *paths, size_t condition) {
  for (size_t i = 0; i < paths->chosen_count; i++) {
    if (paths->chosen[i] == condition) {
      return;
    }
  }
  if (paths->chosen_count < CONDITIONS_DRAWN) {
    paths->chosen[paths->chosen_count++] = condition;
  }
}

// Evenly spaced among those that `where` keeps.
static void choose_conditions(Paths *paths, const cJSON *where) {
  const Plan *plan = paths->plan;
  size_t kept = 0;
  for (size_t i = 0; i < plan->condition_count; i++) {
    kept += plan_where_keeps(plan, where, i);
  }
  size_t wanted = kept < CONDITIONS_A_FIGURE ? kept : CONDITIONS_A_FIGURE;
  for (size_t i = 0, place = 0, taken = 0; taken < wanted; i++) {
    if (!plan_where_keeps(plan, where, i)) {
      continue;
    }
    if (place == (2 * taken + 1) * kept / (2 * wanted)) {
      choose_condition(paths, i);
      taken++;
    }
    place++;
  }
}

Paths *paths_create(const Plan *plan, const void *tallies, Simd simd) {
  Paths *paths = malloc(sizeof *paths);
  if (!paths) {
    return NULL;
  }
  *paths = (Paths){plan, tallies, simd};
  const cJSON *figure = NULL;
  cJSON_ArrayForEach (figure, json_member(plan->spec, "figures")) {
    if (strcmp(json_text(figure, "kind"), "paths") == 0) {
      choose_conditions(paths, json_member(figure, "where"));
    }
  }
  if (paths->chosen_count == 0) {
    choose_conditions(paths, NULL);
  }
  return paths;
}

bool paths_are_finished(const Paths *paths) {
  return paths->drawn == paths->chosen_count;
}

// Leaves the field's JSON in `spare_text`, and returns its hash; 0 if there is no such field.
static uint64_t read_field(Paths *paths, const char *name) {
  const Readout *readout = readout_find(&paths->condition.spec, name);
  if (!readout) {
    return 0;
  }
  json_writer_rewind(&paths->spare_text);
  JsonSink sink = json_sink(&paths->spare_text);
  readout_write(readout, &sink.sink, paths->model, paths->state);
  paths->paths.failed |= paths->spare_text.failed;
  return paths->spare_text.failed ? 0
                                  : XXH3_64bits(paths->spare_text.text, paths->spare_text.length);
}

static bool begin_condition(Paths *paths, Error *error) {
  const Plan *plan = paths->plan;
  paths->index = paths->chosen[paths->drawn];
  paths->outcome = 0;
  plan_condition(plan, paths->index, &paths->condition);
  paths->model = condition_model(plan, &paths->condition, paths->simd, error);
  if (!paths->model) {
    return false;
  }
  paths->state = state_allocate(&paths->model->layout);
  paths->spare = state_allocate(&paths->model->layout);
  if (!paths->state || !paths->spare) {
    return FAIL_NO_MEMORY(error);
  }
  episode_start(paths->model, paths->state, paths->condition.seed, NULL);
  uint64_t hash = paths->scene_hashes[paths->scene_count] = read_field(paths, "scene");
  for (paths->scene = 0; paths->scene_hashes[paths->scene] != hash;) {
    paths->scene++;
  }
  if (paths->scene == paths->scene_count) {
    json_raw(&paths->scenes, paths->spare_text.text, paths->spare_text.length);
    paths->scene_count++;
  }
  return true;
}

static void end_condition(Paths *paths) {
  if (paths->model) {
    paths->plan->world->model_destroy(paths->model);
  }
  free(paths->state);
  free(paths->spare);
  paths->model = NULL;
  paths->state = paths->spare = NULL;
  paths->drawn++;
}

static void add_point(Paths *paths) {
  if (paths->point_count == POINTS_MAX) {
    paths->point_count /= 2;
    paths->stride *= 2;
    for (size_t i = 1; i < paths->point_count; i++) {
      memcpy(paths->points[i], paths->points[2 * i], sizeof *paths->points);
    }
  }
  Pose pose = paths->plan->world->pose(paths->state);
  paths->points[paths->point_count][0] = pose.x;
  paths->points[paths->point_count++][1] = pose.y;
  paths->next_point = paths->state->episode_tick + paths->stride;
}

static void begin_path(Paths *paths) {
  paths->phase = read_field(paths, "phase");
  paths->point_count = 0;
  paths->stride = 1;
  add_point(paths);
}

static void write_path(Paths *paths, int64_t trial) {
  JsonWriter *writer = &paths->paths;
  json_open_object(writer);
  json_integer(json_at(writer, "condition"), (int64_t)paths->index);
  json_integer(json_at(writer, "trial"), trial);
  json_string(json_at(writer, "outcome"), paths->plan->world->outcomes[paths->outcome]);
  json_integer(json_at(writer, "scene"), (int64_t)paths->scene);
  json_open_list(json_at(writer, "points"));
  for (size_t i = 0; i < paths->point_count; i++) {
    json_floats(writer, paths->points[i], 2);
  }
  json_close_list(writer);
  json_close_object(writer);
}

static void follow_robot(Paths *paths, void *scratch) {
  State *state = paths->state;
  Rollout rollout = {state, paths->next_point};
  engine_advance_one(paths->model, &rollout, HUGE_VAL, scratch);
  bool running = state->status == EPISODE_RUNNING;
  if (running && rollout.events && read_field(paths, "phase") != paths->phase) {
    begin_path(paths);
  } else if (!running || state->episode_tick >= paths->next_point) {
    add_point(paths);
  }
}

// For each outcome that the condition had, this starts the first such trial, follows each of its
// episodes, and writes the path. One call takes one of those steps.
static void take_step(Paths *paths, void *scratch) {
  const Tally *tally = tally_at(paths->plan, paths->tallies, paths->index);
  if (paths->outcome == paths->plan->outcome_count) {
    end_condition(paths);
    return;
  }
  int64_t trial = tally->outcomes[paths->outcome].first_trial;
  if (tally->outcomes[paths->outcome].count == 0) {
    paths->outcome++;
  } else if (paths->episode == 0) {
    episode_start(paths->model, paths->state, condition_trial_seed(&paths->condition, trial), NULL);
    paths->episode = 1;
    begin_path(paths);
  } else if (paths->state->status == EPISODE_RUNNING) {
    follow_robot(paths, scratch);
  } else if (paths->episode++ < paths->condition.episodes) {
    episode_continue(paths->model, paths->state, paths->spare);
    begin_path(paths);
  } else {
    write_path(paths, trial);
    paths->episode = 0;
    paths->outcome++;
  }
}

bool paths_advance(Paths *paths, double nanoseconds, Scratch *scratch, Error *error) {
  uint64_t deadline = uv_hrtime() + (uint64_t)nanoseconds;
  while (!paths_are_finished(paths) && uv_hrtime() < deadline) {
    if (!paths->model && !begin_condition(paths, error)) {
      return false;
    }
    void *memory = scratch_borrow(scratch, paths->model->scratch_size);
    if (!memory || paths->paths.failed || paths->scenes.failed) {
      return FAIL_NO_MEMORY(error);
    }
    take_step(paths, memory);
  }
  return true;
}

static void write_list(JsonWriter *writer, const JsonWriter *items) {
  json_open_list(writer);
  if (items->length) {
    json_raw(writer, items->text, items->length);
  }
  json_close_list(writer);
}

void paths_write_members(JsonWriter *writer, const Paths *paths) {
  write_list(json_at(writer, "scenes"), &paths->scenes);
  write_list(json_at(writer, "paths"), &paths->paths);
}

void paths_free(Paths *paths) {
  if (paths) {
    end_condition(paths);
    json_writer_free(&paths->scenes);
    json_writer_free(&paths->paths);
    json_writer_free(&paths->spare_text);
    free(paths);
  }
}
