// Random numbers that are the same on every machine. The generator is Blackman and Vigna's
// xoshiro128++, whose 32-bit steps also run across vector lanes.
#pragma once

#include <stdint.h>

// Seeds stay below 2^48, which R and spreadsheets keep whole.
#define SEED_MAX ((UINT64_C(1) << 48) - 1)

typedef struct {
  uint32_t a, b, c, d;
} Random;

// Each purpose has its own stream, so drawing more for one never shifts another.
Random random_stream(uint64_t seed, const char *purpose);

// A new seed that depends on `seed` and `label` alone.
uint64_t seed_derive(uint64_t seed, const char *label);

static inline uint32_t rotate_left(uint32_t bits, int count) {
  return (bits << count) | (bits >> (32 - count));
}

static inline uint32_t random_bits(Random *random) {
  uint32_t result = rotate_left(random->a + random->d, 7) + random->a;
  uint32_t shifted = random->b << 9;
  random->c ^= random->a;
  random->d ^= random->b;
  random->b ^= random->c;
  random->a ^= random->d;
  random->c ^= shifted;
  random->d = rotate_left(random->d, 11);
  return result;
}

// Uniform in [0, 1).
static inline float random_unit(Random *random) {
  return (float)(int32_t)(random_bits(random) >> 8) * 0x1p-24f;
}

static inline float random_between(Random *random, float low, float high) {
  return low + (high - low) * random_unit(random);
}

// Uniform in [0, count), to within count / 2^32.
static inline uint32_t random_below(Random *random, uint32_t count) {
  return (uint32_t)(((uint64_t)random_bits(random) * count) >> 32);
}
