// These work on whole blocks, and leave what lies past a kind's last reading as it was.
#include "maze/sensor_damage.h"

#include <string.h>

static inline void add_noise(const SensorDamage *damage, uint32_t key, float *observation) {
  uint32_t index = NOISE_OF_READINGS;
  for (size_t i = 0; i < damage->kind_count; i++) {
    SensorKind kind = damage->kinds[i];
    float deviation = damage->noise * (kind.high - kind.low);
    for (size_t block = 0; block < kind.count; block += LANES) {
      float *readings = observation + kind.first + block;
      int32_t left = (int32_t)(kind.count - block);
      uint32_t first = index + (uint32_t)block;
#pragma omp simd
      for (int32_t lane = 0; lane < LANES; lane++) {
        float noisy = readings[lane] + deviation * noise_draw(key, first + (uint32_t)lane);
        float clipped = clamp(noisy, kind.low, kind.high);
        readings[lane] = lane < left ? clipped : readings[lane];
      }
    }
    index += (uint32_t)kind.count;
  }
}

static inline void reorder(const int32_t *sources, size_t count, float *readings) {
#ifndef __clang__ // which has no shuffle by a vector of places
  typedef float Floats __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
  typedef int32_t Places __attribute__((vector_size(sizeof(Floats)), may_alias));
  if (count <= LANES) {
    *(Floats *)readings = __builtin_shuffle(*(Floats *)readings, *(const Places *)sources);
    return;
  }
#endif
  float original[RAYS_MAX];
  memcpy(original, readings, count * sizeof *readings);
  for (size_t place = 0; place < count; place++) {
    readings[place] = original[sources[place]];
  }
}

void SIMD_NAME(sensor_damage_apply)(const SensorDamage *damage, const State *state, int64_t tick,
                                    float *observation) {
  if (damage->noise > 0) {
    add_noise(damage, noise_key_at(noise_key(state->seed), (uint32_t)tick), observation);
  }
  if (!damage->has_faults) {
    return;
  }
  RayFaults faults = ray_faults(damage, state);
  size_t count = damage->kinds[0].count;
  if (damage->sensor_order != ORDER_STRAIGHT) {
    reorder(faults.sources, count, observation);
  }
  for (size_t block = 0; block < count; block += LANES) {
#pragma omp simd
    for (size_t place = block; place < block + LANES; place++) {
      observation[place] = faults.offsets[place] + faults.scales[place] * observation[place];
    }
  }
}
