// A network's weights, as fields of the state.
#pragma once

#include "base/random.h"
#include "maze/controller.h"

// Adds a learned field of values within +-limit, whose rows are padded to whole blocks, and returns
// its offset. `rows` is 0 for a list. Each follows the one before with no gap.
size_t weights_add(Agent *agent, const char *name, size_t rows, size_t columns, float limit);
// Uniform within +-limit.
void weights_draw(float *weights, size_t count, float limit, Random *random);
// Brings weights that came from outside to what learning could have left: within +-limit, not tiny.
void weights_tidy(float *weights, size_t count, float limit);
