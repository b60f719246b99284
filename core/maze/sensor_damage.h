// Damage to the maze's sensors: noise on every reading, and rangefinders that are faulty or arrive
// in another order. The seed chooses which, and each state caches that choice.
#pragma once

#include "base/damage.h"
#include "base/world.h"
#include "maze/rays.h"

typedef enum { ORDER_STRAIGHT, ORDER_MIRRORED, ORDER_SHUFFLED } RayOrder;

typedef struct SensorDamage SensorDamage;

// Damages an observation, with the state's faults and its noise at `tick`. The two arrays may
// be the same.
typedef void DamageKernel(const SensorDamage *damage, const State *state, int64_t tick,
                          const float *undamaged, float *damaged);

// One kind of sensor: its place in the observation, and the range of its readings.
typedef struct {
  size_t first, count;
  float low, high;
} SensorKind;

static inline float noisy_reading(SensorKind kind, float noise, float reading, float draw) {
  return clamp(reading + noise * (kind.high - kind.low) * draw, kind.low, kind.high);
}

struct SensorDamage {
  float sensor_loss, sensor_stuck, sensor_flip;
  RayOrder sensor_order;
  bool damage_modulation;

  DamageKernel *apply; // NULL if the sensors have no damage
  float noise;
  bool has_faults;
  size_t fan;
  SensorKind kinds[SLICES_MAX]; // those that the robot has, the rays first
  size_t kind_count;
  size_t faults_at; // where a state caches its RayFaults
};

// Place i of the observation gets offsets[i] + scales[i] x the reading of ray sources[i]. Each list
// is padded to whole blocks.
typedef struct {
  int32_t *sources;
  float *scales, *offsets;
} RayFaults;

static inline RayFaults ray_faults(const SensorDamage *damage, const State *state) {
  size_t padded = lanes_padded(damage->kinds[0].count);
  float *cache = floats_at(state, damage->faults_at);
  return (RayFaults){(int32_t *)cache, cache + padded, cache + 2 * padded};
}

extern const Param sensor_damage_params[];
SIMD_DECLARE(DamageKernel, sensor_damage_apply);

// Adds the cache to the model's layout whatever the damage, so that a schedule can bring it later.
bool sensor_damage_build(SensorDamage *damage, Model *model, const Rays *rays, Error *error);
// Fills that cache.
void sensor_damage_choose(const SensorDamage *damage, State *state);
// Writes it for users, or null if no ray is faulty or out of order.
void sensor_damage_write(Sink *sink, const SensorDamage *damage, const State *state);
