// Runs a schedule. Its entries cut an episode into stages, and each stage has a model of its own:
//
//   episode_tick   0 ------------- 4000 ---------------- 6000 --------------->
//   model          the spec's      with entry 0          with entries 0 and 1
//
// The stage follows from the episode's tick alone, so a state holds nothing more, and saving,
// forking and resetting need no code for schedules. All the models have one layout. The engine
// stops a robot where a stage begins, and its state then goes through the same steps as when the
// change is made from outside.
#pragma once

#include "base/world.h"

typedef struct {
  int64_t from; // the episode's tick
  size_t entry;
  Model *model; // that of the stage before, if the entry changes no parameter
} Stage;

struct Stages {
  Schedule schedule;
  uint32_t event; // the bit of the world's event "scheduled"
  size_t count;   // the first has the spec's own model and no entry, and begins before tick 0
  Stage items[SCHEDULE_ENTRIES_MAX + 1];
};

// The models of all stages may hold this much between them.
enum { STAGES_BYTES_MAX = 512 << 20 };

// For model_create and model_clear.
Model *stages_create(const Spec *spec, Simd simd, Error *error);
void stages_clear(Model *model);
// Refuses an entry that comes after the end of the episode in `state`, and of every later one.
bool stages_check_reached(const Model *model, const State *state, Error *error);

static inline size_t stage_at(const Stages *stages, int64_t tick) {
  size_t stage = 0;
  while (stage + 1 < stages->count && stages->items[stage + 1].from <= tick) {
    stage++;
  }
  return stage;
}

static inline int64_t stage_end(const Stages *stages, size_t stage) {
  return stage + 1 < stages->count ? stages->items[stage + 1].from : INT64_MAX;
}

// Applies the entries of the tick that the state has just reached, and returns their event, if any.
// One that cannot be applied, such as a larger robot that no longer fits, ends the episode.
uint32_t stages_arrive(const Stages *stages, State *state);
