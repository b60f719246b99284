// Damage acts between a world and its controller, which is not told of it.
//
// Its noise is a function of the episode's seed, the tick and the place in the observation. It
// therefore needs no state, sensing twice gives the same readings, and a sweep over its strength
// uses the same draws at each strength.
#pragma once

#include "base/maths.h"
#include "base/params.h"

typedef struct {
  float sensor_noise;
  float action_gain, action_bias, action_noise;
} Damage;

extern const Param damage_params[];

Damage damage_read(const Settings *settings);

static inline bool damage_changes_steering(const Damage *damage) {
  return damage->action_gain != 1 || damage->action_bias != 0 || damage->action_noise != 0;
}

// Chris Wellons's lowbias32, in which every bit of the input changes about half of the output's.
static inline uint32_t noise_mix(uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
  return bits ^ (bits >> 16);
}

// The key of an episode's noise. noise_key_at derives each tick's key from it.
static inline uint32_t noise_key(int64_t seed) {
  return noise_mix(noise_mix((uint32_t)seed) + (uint32_t)(seed >> 32) + 1);
}

static inline uint32_t noise_key_at(uint32_t key, uint32_t tick) {
  return noise_mix(key ^ noise_mix(tick));
}

// The key whose draws are those of `key` from `index` on.
static inline uint32_t noise_key_from(uint32_t key, uint32_t index) {
  return key + index * 0x9e3779b9U;
}

// The index of a tick's draw for the steering. Those of the readings follow it.
enum { NOISE_OF_STEERING = 0, NOISE_OF_READINGS = 1 };

// A draw with mean 0 and standard deviation 1. It is the sum of four uniform bytes, which is close
// to normal, and stays within 3.5.
static inline float noise_draw(uint32_t key, uint32_t index) {
  uint32_t bits = noise_mix(noise_key_from(key, index));
  uint32_t pairs = (bits & 0x00ff00ffU) + ((bits >> 8) & 0x00ff00ffU);
  return (float)((int32_t)((pairs & 0xffffU) + (pairs >> 16)) - 510) * (1 / 147.8f);
}

// The steering after damage, which the caller must clip. `key` is the tick's.
static inline float damage_steering(const Damage *damage, float steering, uint32_t key) {
  float added = damage->action_bias + damage->action_noise * noise_draw(key, NOISE_OF_STEERING);
  return damage->action_gain * steering + added;
}
