// All that the server knows of a world. A Model is constant and shared by any number of threads; a
// State is small and has one owner. Nothing that takes a State allocates.
#pragma once

#include "base/error.h"
#include "base/maths.h"
#include "base/params.h"
#include "base/simd.h"
#include "base/sink.h"
#include "base/state.h"

// Stored history is replayed, so a released simulation's bits never change under one version.
enum { SIMULATION_VERSION = 1 };

typedef struct World World;
typedef struct Model Model;

enum {
  READOUT_ON_REQUEST = 1, // too large to send unless it is named
  READOUT_OF_MOVE = 2,    // describes the last move, so a trace puts it in the row before
  READOUT_MEASURE = 4,    // a single value that sums up the episode: a column of trials.csv
};

// A field that users can observe. `write` gives the sink exactly one value. A table of readouts
// ends with a row of zeros.
typedef struct {
  const char *name;
  void (*write)(Sink *sink, const Model *model, const State *state);
  unsigned flags;
  const char *meaning;
} Readout;

// The first member of each world's own controller type.
typedef struct {
  const char *name;
  const char *summary;
  bool takes_actions;
  ParamTables params;
  // Defaults that differ from the tables' for this controller; ends with a row of zeros.
  const struct ParamDefault {
    const char *name;
    double value;
  } * defaults;
  const Readout *readouts; // beyond the world's; may be NULL
} Controller;

typedef struct {
  const World *world;
  const Controller *controller;
  const void *map; // of the world's own type, and outlives the model; NULL for one it makes itself
  Settings settings;
} Spec;

// The first member of each world's own model type.
struct Model {
  Spec spec;
  Simd simd;
  Layout layout;
  size_t scratch_size; // working memory that `advance` borrows, aligned as a state is
  size_t bytes;        // the memory that the model holds, roughly
};

typedef struct {
  size_t size;
  float low, high;
  bool discrete;
} Space;

typedef struct {
  int64_t ticks;
  double reward;   // added tick by tick, so it does not depend on how a step was sliced
  uint32_t events; // bit i: the last tick raised the world's events[i]
} Progress;

struct World {
  const char *name;
  const char *summary;
  ParamTables params;
  const Controller *const *controllers; // the default first; ends with NULL
  // Every world has "observation", "sensors", "outcome" and, on request, "scene": what to draw.
  const Readout *readouts;
  const char *const *events;   // ends with NULL
  const char *const *outcomes; // the words of "outcome"; ends with NULL
  Space action;
  Space (*observation_space)(const Spec *spec);
  // A pace at which a person can follow the robot, in ticks a second.
  float (*watching_rate)(const Spec *spec);

  // Each setting is within its own range; this checks them against each other and the map.
  Model *(*model_create)(const Spec *spec, Simd simd, Error *error);
  void (*model_destroy)(Model *model);

  // Begins an episode in a state that is zero but for its seed, caches included.
  void (*start)(const Model *model, State *state);
  // Rebuilds caches and sensors after fields were written from outside, and changes nothing in a
  // state that the model itself reached. Refuses a state that is unsafe to run, though each of its
  // fields is in range.
  bool (*refresh)(const Model *model, State *state, Error *error);
  // Whether the episode is short of this model's time limit.
  bool (*has_time_left)(const Model *model, const State *state);
  Pose (*pose)(const State *state);
  // Moves the robot, and senses from there.
  bool (*place)(const Model *model, State *state, Pose pose, Error *error);

  // Runs a live episode for up to `ticks`, adding to `progress`, and stops after a tick that raises
  // an event or ends the episode. `action` is within the action space; built-in controllers ignore
  // it.
  void (*advance)(const Model *model, State *state, float action, int64_t ticks, void *scratch,
                  Progress *progress);
  // About how many nanoseconds the next `ticks` would take. It never falls as `ticks` grows.
  double (*cost)(const Model *model, const State *state, int64_t ticks);
  // Optional: episodes_advance, faster than one by one and with the same bits.
  void (*advance_all)(const Model *model, State *const *states, size_t count, double nanoseconds,
                      void *scratch);
  // How many episodes it takes to run at its full speed, and how many times less than `cost` each
  // then takes, roughly.
  size_t best_together, speedup_together;
};

// The spec of a controller in its world, with every parameter at its default.
void spec_start(Spec *spec, const World *world, const Controller *controller, const void *map);

// Begins an episode. `weights_from` is NULL, or another state of this model whose network is kept.
void episode_start(const Model *model, State *state, uint64_t seed, const State *weights_from);
// The seed of the episode that follows when none is given.
uint64_t episode_next_seed(const State *state);
// Runs an episode with no actions, for about `nanoseconds` or to its next event: a tick at least.
void episode_advance(const Model *model, State *state, double nanoseconds, void *scratch);
// Moves some of the episodes on, the earliest first, for up to about `nanoseconds`. The first must
// be running. Each is left a whole state, so the next call may be given others beside them.
void episodes_advance(const Model *model, State *const *states, size_t count, double nanoseconds,
                      void *scratch);
// Runs each episode to its end.
void episodes_finish(const Model *model, State *const *states, size_t count, void *scratch);
// The most of `ticks` that fit in `nanoseconds`, which may be none.
int64_t episode_ticks_within(const Model *model, const State *state, int64_t ticks,
                             double nanoseconds);

// The world's readouts and then the controller's; NULL past the last.
const Readout *readout_at(const Spec *spec, size_t index);
const Readout *readout_find(const Spec *spec, const char *name);
