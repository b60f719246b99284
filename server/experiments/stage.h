// A condition and its model, which the first of its batches to run makes for the others. Safe on
// any thread.
#pragma once

#include "experiments/curves.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct {
  const Plan *plan;
  size_t index;
  Simd simd;
  atomic_size_t holders;

  uv_mutex_t lock; // over the rest, until there is a model
  Condition condition;
  Csv coordinates;
  CurvePoints points;
  Model *model;
} Stage;

// The caller holds the result. NULL when out of memory.
Stage *stage_create(const Plan *plan, size_t condition, Simd simd);
Stage *stage_hold(Stage *stage);
void stage_release(Stage *stage); // NULL is fine
// After this, the members below the lock may be read.
bool stage_prepare(Stage *stage, Error *error);
