// The maze's model and state, as its controllers and readouts see them.
#pragma once

#include "base/world.h"
#include "maze/autopilot.h"
#include "maze/course.h"
#include "maze/crumbs.h"
#include "maze/feeler.h"
#include "maze/judge.h"
#include "maze/rays.h"

typedef struct MazeController MazeController;

typedef struct {
  Model base;
  MazeParams params;
  const MazeController *controller;
  void *plan; // the controller's own constants

  MazeMap map; // shares its arrays with the spec's map, unless it was generated
  Body body;
  Rays rays;
  Crumbs crumbs;
  Sight feeler; // zero unless the modulation uses it
  Course course;
  Rules rules;
  Starts *starts; // NULL without random_start

  // A state caches its sensors: the ranges, and `sensed`, which is the rangefinders' activations
  // and then, from crumbs_in_sensed, the crumb sensors'. Each part is padded with zeros to whole
  // blocks.
  size_t ranges_at, sensed_at;
  size_t crumbs_in_sensed, sensed_width;
} MazeModel;

enum { SENSED_MAX = RAYS_MAX + CRUMB_RINGS * CRUMB_SLICES_MAX };

typedef enum { PHASE_TRAINING, PHASE_EVALUATION } Phase;

typedef struct {
  State base;
  int32_t phase; // a Phase
  Pilot pilot;
  // Of the last move.
  float applied_action;
  float recession;  // of the wall ahead: the modulation, before it is clamped
  int32_t touching; // whether it met a wall

  Cursor cursor;
  Judge judge;
} MazeState;

Model *maze_model_create(const Spec *spec, Simd simd, Error *error);
void maze_model_destroy(Model *base);
// Refuses a place where the robot would overlap a wall. `what` and `field` name the place.
bool maze_fits(const MazeModel *model, Vector position, const char *what, const char *field,
               Error *error);
// The same direction in [-PI, PI], for any finite heading.
float maze_heading(float heading);

static inline const MazeModel *maze_model(const Model *model) {
  return (const MazeModel *)model;
}

static inline const MazeState *maze_state(const State *state) {
  return (const MazeState *)state;
}

static inline float last_modulation(const MazeState *state) {
  return clamp(state->recession, -1, 1);
}

// Like strchr, these leave it to the caller not to write through a const state.
static inline uint8_t *bytes_at(const MazeState *state, size_t offset) {
  return (uint8_t *)state + offset;
}

static inline float *floats_at(const MazeState *state, size_t offset) {
  return (float *)bytes_at(state, offset);
}

static inline float *sensed_now(const MazeModel *model, const MazeState *state) {
  return floats_at(state, model->sensed_at);
}

// Gives every state a field that is saved and hashed, and returns its offset.
static inline size_t field_add(MazeModel *model, Field field) {
  return layout_append(&model->base.layout, field);
}

// Gives every state a cache of `count` floats, padded to whole blocks, and returns its offset.
static inline size_t cache_add(MazeModel *model, size_t count) {
  return layout_reserve(&model->base.layout, lanes_padded(count) * sizeof(float));
}
