// These work on whole blocks, and copy what lies past a kind's last reading as it is.
#include "maze/sensor_damage.h"

#include <string.h>

static inline void add_noise(const SensorDamage *damage, uint32_t key, const float *undamaged,
                             float *damaged) {
  uint32_t index = NOISE_OF_READINGS;
  for (size_t i = 0; i < damage->kind_count; i++) {
    SensorKind kind = damage->kinds[i];
    float noise = damage->noise;
    for (size_t block = 0; block < kind.count; block += LANES) {
      const float *from = undamaged + kind.first + block;
      float *to = damaged + kind.first + block;
      int32_t left = (int32_t)(kind.count - block);
      uint32_t block_key = noise_key_from(key, index + (uint32_t)block);
#pragma omp simd
      for (int32_t lane = 0; lane < LANES; lane++) {
        float reading = from[lane];
        float noisy = noisy_reading(kind, noise, reading, noise_draw(block_key, (uint32_t)lane));
        to[lane] = lane < left ? noisy : reading;
      }
    }
    index += (uint32_t)kind.count;
  }
}

static inline void copy_readings(const SensorDamage *damage, const float *undamaged,
                                 float *damaged) {
  SensorKind last = damage->kinds[damage->kind_count - 1];
  for (size_t block = 0; block < last.first + last.count; block += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      damaged[block + lane] = undamaged[block + lane];
    }
  }
}

__attribute__((noinline)) static void reorder_many(const int32_t *sources, size_t count,
                                                   float *readings) {
  float original[RAYS_MAX];
  memcpy(original, readings, count * sizeof *readings);
  for (size_t place = 0; place < count; place++) {
    readings[place] = original[sources[place]];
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
  reorder_many(sources, count, readings);
}

static inline void add_faults(RayFaults faults, size_t count, float *readings) {
  for (size_t block = 0; block < count; block += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      size_t place = block + lane;
      readings[place] = faults.offsets[place] + faults.scales[place] * readings[place];
    }
  }
}

void SIMD_NAME(sensor_damage_apply)(const SensorDamage *damage, const State *state, int64_t tick,
                                    const float *undamaged, float *damaged) {
  if (damage->noise > 0) {
    add_noise(damage, noise_key_at(noise_key(state->seed), (uint32_t)tick), undamaged, damaged);
  } else if (undamaged != damaged) {
    copy_readings(damage, undamaged, damaged);
  }
  RayFaults faults = ray_faults(damage, state);
  if (damage->sensor_order != ORDER_STRAIGHT) {
    reorder(faults.sources, damage->kinds[0].count, damaged);
  }
  if (damage->has_faults) {
    add_faults(faults, damage->kinds[0].count, damaged);
  }
}
