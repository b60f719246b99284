#include "base/random.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

Random random_stream(uint64_t seed, const char *purpose) {
  XXH128_hash_t bits = XXH3_128bits_withSeed(purpose, strlen(purpose), seed);
  // The low bit keeps the state off zero, where the generator would stay.
  return (Random){(uint32_t)bits.low64 | 1U, (uint32_t)(bits.low64 >> 32), (uint32_t)bits.high64,
                  (uint32_t)(bits.high64 >> 32)};
}

uint64_t seed_derive(uint64_t seed, const char *label) {
  return XXH3_128bits_withSeed(label, strlen(label), ~seed).low64 & SEED_MAX;
}
