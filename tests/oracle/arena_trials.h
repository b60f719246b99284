// Models and batches of trials, for the arena's tests and benchmarks. A failure here aborts.
#pragma once

#include "arena/arena.h"
#include "base/engine.h"

typedef ParamDefault Given;

// A list of settings, such as GIVEN({"senses", SENSES_SOUND}, {"sound_noise", 0.2}).
#define GIVEN(...) ((const Given[]){__VA_ARGS__, {0}})

// `given` may be NULL.
Spec arena_spec(const char *controller, const Given *given);
Model *arena_model(const Spec *spec, Simd simd);

typedef struct {
  Model *model;
  size_t count;
  State **states;
  void *scratch;
} Trials;

// Starts `count` episodes of a model, which the trials then own, on seeds from `seed` up.
Trials trials_start(Model *model, size_t count, uint64_t seed);
// The same, of a controller with these settings, on the best instruction set.
Trials trials_of(const char *controller, const Given *given, size_t count, uint64_t seed);
void trials_finish(const Trials *trials);
// Steps one trial as a live session does.
Progress trials_advance(const Trials *trials, size_t index, float action, int64_t ticks);
void trials_free(const Trials *trials);
