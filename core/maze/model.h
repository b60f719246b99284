// The maze's model and state, as its episodes and readouts see them.
#pragma once

#include "base/world.h"
#include "maze/autopilot.h"
#include "maze/controller.h"
#include "maze/course.h"
#include "maze/crumbs.h"
#include "maze/feeler.h"
#include "maze/judge.h"
#include "maze/rays.h"
#include "maze/sensor_damage.h"
#include "maze/teacher.h"

typedef struct {
  Model base;
  MazeParams params;

  bool borrows; // whether the members from `map` to `starts` belong to the spec's sibling

  // From here to `starts`, all follows from the map and `params`.
  MazeMap map; // shares its arrays with the spec's map, unless it was generated
  Body body;
  Rays rays;
  Crumbs crumbs;
  Sight feeler; // zero unless the modulation uses it
  Course course;
  JudgeRules rules;
  bool autopilot_fails; // the model's start_fault says how
  Starts *starts;       // NULL without random_start

  Teacher teacher;
  Damage damage;
  SensorDamage sensor_damage;
  bool damages_steering;
  bool has_plain_body; // steered, with no bumpers, and stopped where it touches a wall

  // A state caches the rangefinders' ranges here, padded to whole blocks.
  size_t ranges_at;
} MazeModel;

enum { RADAR_SLICES = 4, BUMPERS = 2 };
enum { OBSERVATION_MAX = RAYS_MAX + CRUMB_RINGS * CRUMB_SLICES_MAX + 3 * LANES };

typedef enum { PHASE_TRAINING, PHASE_EVALUATION } Phase;

typedef struct {
  State base;
  int32_t phase; // a Phase
  Pilot pilot;
  // Of the last move.
  float applied_action[2];
  float raw_modulation; // before it is clamped
  int32_t touching;     // whether it met a wall
  Motion motion;

  Cursor cursor;
  Judge judge;
} MazeState;

void maze_describe(const Spec *spec, Interface *interface);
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
  return clamp(state->raw_modulation, -1, 1);
}

static inline float *maze_observation(const MazeModel *model, const MazeState *state) {
  return agent_observation(&model->base.agent, &state->base);
}

static inline bool maze_has_sensors(const MazeModel *model, size_t kind) {
  return model->base.agent.interface.sensors[kind].count > 0;
}

// Where the observation holds one kind of sensor, such as SENSORS_CRUMBS.
static inline float *maze_sensors(const MazeModel *model, const MazeState *state, size_t kind) {
  return maze_observation(model, state) + model->base.agent.interface.sensors[kind].first;
}

// Whether the robot touches a wall now, or has done so since its release.
static inline bool maze_has_crashed(const MazeState *state) {
  return state->touching || state->judge.clean_ticks < state->judge.ticks;
}

// Whether the robot now drives with the teacher beside it.
static inline bool maze_is_coached(const MazeModel *model, const MazeState *state) {
  return state->phase == PHASE_TRAINING &&
         state->base.episode_tick >= model->teacher.autopilot_ticks;
}
