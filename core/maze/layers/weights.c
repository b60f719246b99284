#include "maze/layers/weights.h"

size_t weights_add(Agent *agent, const char *name, size_t rows, size_t columns, float limit) {
  return agent_add_field(agent, (Field){name, FIELD_F32, .columns = columns, .rows = rows,
                                        .stride = lanes_padded(columns), .low = -(double)limit,
                                        .high = (double)limit, .learned = true});
}

void weights_draw(float *weights, size_t count, float limit, Random *random) {
  for (size_t i = 0; i < count; i++) {
    weights[i] = random_between(random, -limit, limit);
  }
}

void weights_tidy(float *weights, size_t count, float limit) {
  for (size_t i = 0; i < count; i++) {
    weights[i] = unless_tiny(clamp(weights[i], -limit, limit));
  }
}
