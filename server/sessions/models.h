// One model for each distinct recipe, shared by all that use it here. Safe on any thread.
#pragma once

#include "sessions/budget.h"
#include "sessions/recipe.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <uv.h>

typedef struct SharedModel {
  const Model *model;
  Map *map;
  SharedRule *rule; // or NULL
  const char *spec; // as JSON in the brief form, with every parameter resolved
  const Readout *observation, *outcome;

  struct Models *models;
  char *key;
  size_t holders;
  UT_hash_handle hh;
  struct SharedModel *prev, *next; // among the unused
} SharedModel;

typedef struct Models {
  Simd simd;
  Budget budget;

  uv_mutex_t lock;
  SharedModel *by_key;
  SharedModel *unused; // the oldest first
  size_t unused_count;
} Models;

bool models_start(Models *models, Simd simd, size_t memory_limit, Error *error);
// Every model must have been released.
void models_clear(Models *models);

// The caller holds the result.
SharedModel *models_get(Models *models, const Recipe *recipe, Error *error);
// The same of a model that is here already, by its `spec`; or NULL.
SharedModel *models_find(Models *models, const Map *map, const char *spec);
// Frees the models that nothing holds.
void models_forget_unused(Models *models);
// A map that some model has already, for the caller to hold; or NULL.
Map *models_find_map(Models *models, const char *digest);

SharedModel *model_hold(SharedModel *shared);
void model_release(SharedModel *shared); // NULL is fine
