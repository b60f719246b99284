#include "oracle/arena_trials.h"

#include "oracle/episodes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *require(const void *pointer, const char *what) {
  if (!pointer) {
    fprintf(stderr, "cannot get %s\n", what);
    abort();
  }
  return (void *)pointer;
}

Spec arena_spec(const char *controller, const Given *given) {
  const Controller *const *found = arena_world.controllers;
  while (*found && strcmp((*found)->name, controller) != 0) {
    found++;
  }
  Spec spec;
  spec_start(&spec, &arena_world, require(*found, controller), NULL);
  for (; given && given->name; given++) {
    Setting *setting = require(settings_find(&spec.settings, given->name), given->name);
    setting->value = (float)given->value;
  }
  return spec;
}

Model *arena_model(const Spec *spec, Simd simd) {
  Error error;
  return require(arena_world.model_create(spec, simd, &error), "a model");
}

Trials trials_start(Model *model, size_t count, uint64_t seed) {
  Trials trials = {model, count, require(calloc(count, sizeof(State *)), "memory"),
                   require(aligned_alloc(STATE_ALIGNMENT, model->scratch_size), "memory")};
  for (size_t i = 0; i < count; i++) {
    trials.states[i] = require(state_allocate(&model->layout), "memory");
    episode_start(model, trials.states[i], seed + i, NULL);
  }
  return trials;
}

Trials trials_of(const char *controller, const Given *given, size_t count, uint64_t seed) {
  Spec spec = arena_spec(controller, given);
  return trials_start(arena_model(&spec, simd_best()), count, seed);
}

void trials_finish(const Trials *trials) {
  finish_episodes(trials->model, trials->states, trials->count, trials->scratch);
}

Progress trials_advance(const Trials *trials, size_t index, float action, int64_t ticks) {
  Progress progress = {0};
  arena_world.advance(trials->model, trials->states[index], &(Action){{action}}, ticks,
                      trials->scratch, &progress);
  return progress;
}

void trials_free(const Trials *trials) {
  for (size_t i = 0; i < trials->count; i++) {
    free(trials->states[i]);
  }
  free(trials->states);
  free(trials->scratch);
  arena_world.model_destroy(trials->model);
}
