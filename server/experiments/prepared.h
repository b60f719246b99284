// A condition with its model. All the batches of the condition share it, and the first of them to
// run makes the model. Safe on any thread.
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
} PreparedCondition;

// The caller holds the result. NULL when out of memory.
PreparedCondition *prepared_create(const Plan *plan, size_t condition, Simd simd);
PreparedCondition *prepared_hold(PreparedCondition *prepared);
void prepared_release(PreparedCondition *prepared); // NULL is fine
// After this, the members below the lock may be read.
bool prepared_make_model(PreparedCondition *prepared, Error *error);
