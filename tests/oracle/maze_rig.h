// A maze session driven through World alone, for tests and benchmarks. A failure aborts.
#pragma once

#include "base/engine.h"
#include "maze/maze.h"
#include "oracle/maze.h"
#include "oracle/maze_track.h"

// Parameters that differ from their defaults, a choice by its index: WITH({"ray_count", 3}).
typedef ParamDefault Given;
#define WITH(...) ((const Given[]){__VA_ARGS__, {0}})

typedef struct {
  Model *model;
  State *state;
  void *scratch;
} Rig;

// `given` may be NULL.
Spec rig_spec(const char *controller, const MazeMap *map, const Given *given);
// Takes the model over, and starts an episode.
Rig rig_around(Model *model, uint64_t seed);
Rig rig_start(const char *controller, const MazeMap *map, uint64_t seed, const Given *given);
void rig_stop(Rig *rig);

// Runs on past events, until the episode ends; `events` are those of every tick.
Progress rig_step(const Rig *rig, float action, int64_t ticks);
Progress rig_act(const Rig *rig, Action action, int64_t ticks);
void rig_place(const Rig *rig, Pose pose);
Pose rig_pose(const Rig *rig);
OraclePose rig_oracle_pose(const Rig *rig);
uint64_t rig_hash(const Rig *rig);

enum { READING_MAX = 2048 };

// A readout's numbers and booleans in the order written, and its last word.
typedef struct {
  size_t count; // of which the first READING_MAX are kept
  double numbers[READING_MAX];
  char word[128]; // "null" for none
  bool finite;
} Reading;

// Valid until the next call.
const Reading *rig_read(const Rig *rig, const char *readout);
double rig_number(const Rig *rig, const char *readout);
bool rig_says(const Rig *rig, const char *readout, const char *word);
// The bit of the event with this name.
uint32_t rig_event(const char *name);
// A row of a field of floats; NULL if the state has no such field.
float *rig_field(const Rig *rig, const char *name, size_t row);
// The session's network as it now is.
void rig_network(const Rig *rig, OracleNetwork *network);
