// The one interface between a world and whatever drives its robot.
//
//   world --observation--> act --action--> world moves --step--> learn
//
// A controller sees its observation, and after each move a Step. It is never given the map or the
// pose, so it cannot cheat, and one that needs no particular sensor runs in any world.
//
// A Controller is a constant description. An Agent is a controller made ready for one model: for
// that model's sizes and settings. What a robot remembers is in its State, in fields that the
// controller added.
#pragma once

#include "base/maths.h"
#include "base/params.h"
#include "base/sink.h"
#include "base/state.h"

typedef struct Controller Controller;
typedef struct Model Model;

typedef struct {
  size_t size;
  float low, high;
  bool discrete; // its values are whole numbers
} Space;

enum { ACTION_MAX = 4 };

// Values past the size of the action space are zero.
typedef struct {
  float values[ACTION_MAX];
} Action;

// A named part of an observation, or of a step's signals.
typedef struct {
  const char *name;
  size_t first, count;
  bool is_single;  // one value, not a list of one
  bool is_boolean; // 0 or 1
} Slice;

enum { SLICES_MAX = 6, SIGNALS_MAX = 8 };

// What a world tells a controller of itself.
typedef struct {
  Space observation, action;
  // The kinds of sensor, in the order of the observation, and the world's teaching signals. Each
  // list ends with a row of zeros, and a kind that this robot lacks has a count of 0.
  Slice sensors[SLICES_MAX + 1], signals[SLICES_MAX + 1];
  bool is_padded;      // see Controller.wants_padding
  size_t signal_count; // the floats of all signals
  size_t width;        // the floats that an observation takes in memory
} Interface;

void interface_add_sensors(Interface *interface, const char *name, size_t count);
void interface_add_signal(Interface *interface, Slice signal);
// Copies an observation without its padding, as users see it.
void interface_unpad(const Interface *interface, const float *observation, float *values);
// A slice with no name and a count of 0, if there is none of that name.
Slice slice_named(const Slice *slices, const char *name);

// What happened in one move. A controller may read an observation in whole vectors, here and in
// `act`, so AGENT_LANES floats of memory must follow its end.
typedef struct {
  const float *observation, *next_observation;
  const float *action; // before any damage; in training it may be the autopilot's
  const float *signals;
  float reward;
  int64_t tick; // of the episode, from 0
  bool terminated, training;
} Step;

// Several robots can run at once, one in each lane of a vector. Their arrays are then interleaved:
// value i of the robot in a lane is at [i * AGENT_LANES + lane].
enum { AGENT_LANES = 16 };

// Bit i stands for lane i.
typedef uint32_t LaneMask;

// A Step for each lane. All are in training, or none is.
typedef struct {
  const float *observation, *next_observation, *action, *signals, *reward;
  const int32_t *tick;
  LaneMask terminated;
  bool training;
} LaneStep;

// An episode starts wherever one is needed, so this memory is taken from the stack.
enum { START_SCRATCH_MAX = 4 << 20 };

typedef struct {
  const Controller *controller;
  const Settings *settings;
  Interface interface;
  Simd simd;
  Layout *layout;        // of the model's states
  size_t observation_at; // where each state holds its current observation

  // The controller's `prepare` sets these.
  void *plan;                // the controller's own constants
  size_t bytes;              // the memory that the plan holds, roughly
  size_t scratch_size;       // working memory for one call, aligned as a state is
  size_t start_scratch_size; // the same for `start`: at most START_SCRATCH_MAX
  double start_cost;         // nanoseconds for `start`; 0 if it only fills its fields
  size_t lanes_size;         // memory for AGENT_LANES robots; 0 if they cannot run in lanes
  size_t divergence_at;      // of an int32 field that is not 0 after diverging; 0 if it never can
  // NULL, or why no new episode may begin. One that is under way, or was stored, still runs.
  const Error *start_fault;
} Agent;

// Learned fields that an episode begins with, in place of the controller's own first values.
typedef struct {
  const State *values;              // a state of the same model
  bool is_given[LAYOUT_FIELDS_MAX]; // for each field of the layout
} GivenNetwork;

// Running robots in lanes gives the same bits as running each alone. `lanes` is Agent.lanes_size
// bytes, aligned as a state is, and zero before its first use. A lane that is not `active` holds no
// robot. The controller may still compute on it, and its results are ignored.
typedef struct {
  // For each lane of a mask, copy the controller's own fields from states[lane], or back to it.
  void (*enter)(const Agent *agent, void *lanes, LaneMask entering, State *const *states);
  void (*leave)(const Agent *agent, const void *lanes, LaneMask leaving, State *const *states);
  // Each returns the active lanes that diverged. Those leave before the next call.
  LaneMask (*act)(const Agent *agent, void *lanes, LaneMask active, const float *observation,
                  float *action);
  LaneMask (*learn)(const Agent *agent, void *lanes, LaneMask active, const LaneStep *step);
} LaneFunctions;

enum {
  READOUT_ON_REQUEST = 1, // too large to send unless it is named
  READOUT_OF_MOVE = 2,    // describes the last move, so a trace puts it in the row before
  READOUT_MEASURE = 4,    // a single value that sums up the episode: a column of trials.csv
  READOUT_WORD = 8,       // a word, or a value that holds words, so it cannot be averaged
};

// A field that users can observe. `write` gives the sink exactly one value. A table of readouts
// ends with a row of zeros.
typedef struct {
  const char *name;
  void (*write)(Sink *sink, const Model *model, const State *state);
  unsigned flags;
  const char *meaning;
} Readout;

struct Controller {
  const char *name;
  const char *summary;
  bool takes_actions; // a client sends them, so every function below is NULL
  ParamTables params;
  const ParamDefault *defaults; // those for parameters that the world lacks are skipped
  const Readout *readouts;      // beyond the world's; may be NULL

  // The kind of sensor that it cannot do without; NULL if it can use any observation.
  const char *needs;
  // Whether each kind of sensor must be padded with zeros to whole blocks of AGENT_LANES floats.
  bool wants_padding;
  // Whether `act` only reads the state, so that a readout may ask what it would do.
  bool act_is_pure;
  // Whether an episode can end with the outcome "diverged". `prepare` then sets divergence_at.
  bool can_diverge;

  // `act` alone makes a controller. To have parameters or a memory it adds `prepare`, and to change
  // that memory, `learn`.

  size_t plan_size;
  // Fills the zeroed plan, and adds its fields to the layout.
  bool (*prepare)(Agent *agent, Error *error);
  // Frees what `prepare` allocated, also after it failed. The plan itself is freed for it.
  void (*clear)(Agent *agent);
  // Draws its first values into fields that are zero. Most controllers ignore `given`, which may be
  // NULL, because those fields are copied in afterwards. One that reads it sets `takes_given`.
  void (*start)(const Agent *agent, State *state, const GivenNetwork *given, void *scratch);
  bool takes_given;
  // Makes its fields valid again after they were written from outside, as by clipping weights.
  void (*refresh)(const Agent *agent, State *state);
  // Writes a finite action, which the world clips to its space. Returns false if it diverged:
  // the robot then makes that one move with an action of zeros, and the episode ends.
  bool (*act)(const Agent *agent, State *state, const float *observation, float *action,
              void *scratch);
  // Follows each move, also one of the autopilot's, and returns false if it diverged. Robots may
  // share their training, so only the seed and the controller's own fields are up to date.
  bool (*learn)(const Agent *agent, State *state, const Step *step, void *scratch);
  // Nanoseconds that it adds to the next `ticks`, of which the first `training` are in that phase.
  double (*cost)(const Agent *agent, const State *state, int64_t ticks, int64_t training);
  const LaneFunctions *lanes;
};

// For a world's `model_create`, once the world's own fields are in the layout. `agent` has its
// first five members. This adds the observation, and the controller's fields.
bool agent_prepare(Agent *agent, Error *error);
// The agent may be all zeros.
void agent_clear(Agent *agent);
// Each calls the controller's function of that name, if it has one. A controller that diverges as
// it starts ends the episode.
void agent_start(const Agent *agent, State *state, const GivenNetwork *given);
void agent_refresh(const Agent *agent, State *state);
double agent_cost(const Agent *agent, const State *state, int64_t ticks, int64_t training);

// The value of a parameter that the model is known to have.
static inline double agent_setting(const Agent *agent, const char *name) {
  return settings_find(agent->settings, name)->value;
}

// Like strchr, these leave it to the caller not to write through a const state.
static inline uint8_t *bytes_at(const State *state, size_t offset) {
  return (uint8_t *)state + offset;
}

static inline float *floats_at(const State *state, size_t offset) {
  return (float *)bytes_at(state, offset);
}

static inline float *agent_observation(const Agent *agent, const State *state) {
  return floats_at(state, agent->observation_at);
}

// Asks the controller for its action on the state's observation, and clips it. Returns false, with
// an action of zeros, if it diverged.
static inline bool agent_act(const Agent *agent, State *state, Action *action, void *scratch) {
  if (!agent->controller->act(agent, state, agent_observation(agent, state), action->values,
                              scratch)) {
    *action = (Action){0};
    return false;
  }
  Space space = agent->interface.action;
  for (size_t i = 0; i < space.size; i++) {
    action->values[i] = clamp(action->values[i], space.low, space.high);
  }
  return true;
}

static inline bool agent_has_diverged(const Agent *agent, const State *state) {
  return agent->divergence_at != 0 && *(int32_t *)bytes_at(state, agent->divergence_at) != 0;
}

// Gives every state a field that is saved and hashed, and returns its offset.
static inline size_t agent_add_field(Agent *agent, Field field) {
  return layout_append(agent->layout, field);
}

// Gives every state a cache of `count` floats, and returns its offset.
static inline size_t agent_add_cache(Agent *agent, size_t count) {
  return layout_reserve(agent->layout, count * sizeof(float));
}
