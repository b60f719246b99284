// The processor's widest vector, with operations that give the same bits at every width.
#pragma once

#include "base/simd.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

enum { VECTOR_BYTES = SIMD_FLOATS * sizeof(float) };

// A comparison gives Ints with all bits set where it holds. A cast between these keeps the bits.
typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef double Doubles __attribute__((vector_size(2 * VECTOR_BYTES)));

#if defined(__AVX512F__)
#define X86(operation) _mm512_##operation
#elif defined(__AVX2__)
#define X86(operation) _mm256_##operation
#elif defined(__x86_64__)
#define X86(operation) _mm_##operation
#endif

INLINE Ints splat_int(int32_t value) {
  return (Ints){0} + value;
}

INLINE Floats splat(float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (Floats)splat_int(bits);
}

INLINE Floats load(const void *at) {
  Floats vector;
  memcpy(&vector, at, sizeof vector);
  return vector;
}

// One 32-bit value of any type, in every lane.
INLINE Floats load_one(const void *at) {
  int32_t bits;
  memcpy(&bits, at, sizeof bits);
  return (Floats)splat_int(bits);
}

INLINE void save(void *at, Floats vector) {
  memcpy(at, &vector, sizeof vector);
}

INLINE Ints pick_ints(Ints mask, Ints yes, Ints no) {
  return (mask & yes) | (~mask & no);
}

INLINE Floats pick(Ints mask, Floats yes, Floats no) {
  return (Floats)pick_ints(mask, (Ints)yes, (Ints)no);
}

// Bit i is set if the mask holds in lane i.
INLINE uint32_t mask_bits(Ints mask) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask((__m512i)mask);
#elif defined(X86)
  return (uint32_t)X86(movemask_ps)((Floats)mask);
#else
  Ints bits = mask & (Ints){1, 2, 4, 8};
  return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

INLINE bool any(Ints mask) {
  return mask_bits(mask) != 0;
}

INLINE Ints is_nan(Floats x) {
  return x != x; // NOLINT(misc-redundant-expression)
}

INLINE bool any_nan(Floats x, Floats y) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(x, y, _CMP_UNORD_Q) != 0;
#elif defined(__AVX2__)
  return any((Ints)_mm256_cmp_ps(x, y, _CMP_UNORD_Q));
#else
  return any(is_nan(x) | is_nan(y));
#endif
}

// Each keeps a NaN in `x`, and not one in `limit`.
INLINE Floats at_least(Floats x, Floats limit) {
#ifdef X86
  return X86(max_ps)(limit, x);
#else
  return pick(limit > x, limit, x);
#endif
}

INLINE Floats at_most(Floats x, Floats limit) {
#ifdef X86
  return X86(min_ps)(limit, x);
#else
  return pick(limit < x, limit, x);
#endif
}

INLINE Floats square_root(Floats x) {
#ifdef X86
  return X86(sqrt_ps)(x);
#else
  return (Floats){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
#endif
}

INLINE Floats absolute(Floats x) {
  return (Floats)((Ints)x & INT32_MAX);
}

INLINE Floats with_sign_of(Floats size, Floats sign) {
  return (Floats)((Ints)absolute(size) | ((Ints)sign & INT32_MIN));
}

INLINE Floats to_floats(Ints x) {
  return __builtin_convertvector(x, Floats);
}

// Adds the upper half to the lower until one sum is left.
INLINE float sum_in_halves(Floats x) {
  typedef float Four __attribute__((vector_size(16)));
#if defined(__AVX512F__)
  __m256 eight = _mm512_castps512_ps256(x) + _mm512_extractf32x8_ps(x, 1);
  Four four = _mm256_castps256_ps128(eight) + _mm256_extractf128_ps(eight, 1);
#elif defined(__AVX2__)
  Four four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
#else
  Four four = x;
#endif
  return (four[0] + four[2]) + (four[1] + four[3]);
}
