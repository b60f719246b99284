// All that the server knows of a world. A Model is constant and shared by any number of threads; a
// State is small and has one owner. Nothing that takes a State allocates.
#pragma once

#include "base/controller.h"
#include "base/error.h"
#include "base/maths.h"
#include "base/schedule.h"

// Stored history is replayed, so a released simulation's bits never change under one version.
enum { SIMULATION_VERSION = 1 };

typedef struct World World;
typedef struct Stages Stages;   // see stages.h
typedef struct Rollout Rollout; // see engine.h

typedef struct {
  const World *world;
  const Controller *controller;
  const void *map; // of the world's own type, and outlives the model; NULL for one it makes itself
  Settings settings;
  // The text that the controller was compiled from, which only the layers above look into. It
  // outlives the model, and is NULL for a built-in controller.
  struct SharedRule *rule;
  const Schedule *schedule; // NULL for none; a model keeps a copy of its own
  // For an episode that has begun, or was stored. Its model is made even if it has a start_fault.
  bool is_under_way;
  // NULL, or a model of the same map that outlives this one, from which a world may borrow.
  const Model *sibling;
} Spec;

// The first member of each world's own model type.
struct Model {
  Spec spec;
  Simd simd;
  Layout layout;
  Agent agent;
  size_t scratch_size; // working memory that `advance` borrows, aligned as a state is
  size_t bytes;        // the memory that the model holds, roughly
  // How many episodes the engine needs at once to run at its full speed, and roughly how many times
  // faster than the world's `cost` says each then runs.
  size_t best_together, speedup_together;
  Stages *stages; // NULL without a schedule

  int64_t training_ticks; // at the start of each episode
  // Why a new episode could not run as the spec says, though one that is under way may go on.
  bool has_start_fault;
  Error start_fault;
};

typedef struct {
  int64_t ticks;
  double reward;   // added tick by tick, so it does not depend on how a step was sliced
  uint32_t events; // bit i: the last tick raised the world's events[i]
} Progress;

// How long an episode lasts if nothing ends it early. A move is the robot's unit of time, in which
// it senses and acts once.
typedef struct {
  int64_t moves;
  int64_t ticks_per_move;
} Duration;

struct World {
  const char *name;
  const char *summary;
  ParamTables params;
  const Controller *const *controllers; // the default first; ends with NULL
  // Every world has "observation", "sensors", "outcome" and, on request, "scene": what to draw.
  const Readout *readouts;
  const char *const *events;   // ends with NULL
  const char *const *outcomes; // the words of "outcome", with "diverged" last; ends with NULL
  // Other defaults for a controller that needs no particular sensor, such as a rule. It was not
  // made for the training that this world gives its own controllers.
  const ParamDefault *generic_defaults;
  // Adds the spaces, the sensors and the signals to an interface that has only `is_padded`.
  void (*describe)(const Spec *spec, Interface *interface);
  // A pace at which a person can follow the robot, in ticks a second.
  float (*watching_rate)(const Spec *spec);
  Duration (*duration)(const Spec *spec);

  // The functions below know nothing of schedules. Make a model with model_create, and give them
  // what model_now returns. Only `model_destroy` takes the model itself.

  // Each setting is within its own range; this checks them against each other and the map.
  Model *(*model_create)(const Spec *spec, Simd simd, Error *error);
  void (*model_destroy)(Model *model);

  // Begins an episode in a state that is zero but for its seed, caches included. `given` is for
  // agent_start.
  void (*start)(const Model *model, State *state, const GivenNetwork *given);
  // Rebuilds caches and sensors after fields were written from outside, and changes nothing in a
  // state that the model itself reached. Refuses a state that is unsafe to run, though each of its
  // fields is in range.
  bool (*refresh)(const Model *model, State *state, Error *error);
  // These three may be NULL. `refresh` follows the first two.
  // Makes parameters that have just changed take effect in the episode, or refuses them.
  bool (*adapt)(const Model *model, State *state, Error *error);
  // Puts the robot at its start, with all that it has learned, and lets an ended episode go on.
  // Without it, the episode begins again with the robot's network.
  void (*restart)(const Model *model, State *state);
  // After a move to another map, changes the settings that need something that this map lacks.
  void (*suit_map)(Spec *spec);
  // Whether the episode has not yet reached this model's time limit.
  bool (*has_time_left)(const Model *model, const State *state);
  Pose (*pose)(const State *state);
  // Moves the robot, and senses from there.
  bool (*place)(const Model *model, State *state, Pose pose, Error *error);

  // Runs a live episode for up to `ticks`, adding to `progress`, and stops after a tick that raises
  // an event or ends the episode. `action` is within the action space, and only for a controller
  // that takes actions. Only the engine calls this.
  void (*advance)(const Model *model, State *state, const Action *action, int64_t ticks,
                  void *scratch, Progress *progress);
  // About how many nanoseconds the next `ticks` would take. It never falls as `ticks` grows.
  double (*cost)(const Model *model, const State *state, int64_t ticks);
  // Optional: engine_advance, faster than one by one and with the same bits.
  void (*advance_all)(const Model *model, Rollout *const *rollouts, size_t count,
                      double nanoseconds, void *scratch);
};

// The spec of a controller in its world, with every parameter at its default. The controller is a
// built-in one, or has passed controller_check.
void spec_start(Spec *spec, const World *world, const Controller *controller, const void *map);
// Refuses a controller from outside whose parameters or defaults do not fit the world.
bool controller_check(const World *world, const Controller *controller, Error *error);
Interface spec_interface(const Spec *spec);

// The world's `model_create`, for a spec that may have a schedule.
Model *model_create(const Spec *spec, Simd simd, Error *error);
// The model whose parameters apply at the state's tick: `model` itself, unless it has a schedule.
const Model *model_now(const Model *model, const State *state);
// Fails with the model's start_fault, unless `spec` is under way.
bool model_allows_start(const Model *model, const Spec *spec, Error *error);

// For a world's `model_create`, once the world's own fields are in the layout.
bool model_prepare_agent(Model *model, Error *error);
// For a world's `model_destroy`.
void model_clear(Model *model);

// Begins an episode. `weights_from` is NULL, or another state of this model whose network is kept.
void episode_start(const Model *model, State *state, uint64_t seed, const State *weights_from);
// The same with only some learned fields given.
void episode_start_given(const Model *model, State *state, uint64_t seed,
                         const GivenNetwork *given);
// The world's `place`. A member of the pose that is NaN keeps the robot's present value.
bool episode_place(const Model *model, State *state, Pose given, Error *error);
// The seed of the episode that follows when none is given.
uint64_t episode_next_seed(const State *state);

void readout_write(const Readout *readout, Sink *sink, const Model *model, const State *state);
// The world's readouts and then the controller's; NULL past the last.
const Readout *readout_at(const Spec *spec, size_t index);
const Readout *readout_find(const Spec *spec, const char *name);
