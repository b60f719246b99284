// A kernel is written once, in a *.simd.c file, and compiled for each instruction set. All give the
// same bits, so the choice is about speed alone.
#pragma once

#include "base/error.h"

typedef enum { SIMD_BASELINE, SIMD_AVX2, SIMD_AVX512 } Simd;

// The widest that this processor runs.
Simd simd_best(void);
const char *simd_word(Simd simd);
// Fails on an unknown word, and on a set that this processor lacks.
bool simd_parse(const char *word, Simd *simd, Error *error);

// In a *.simd.c file: `name` with this compilation's instruction set appended.
#define SIMD_NAME(name) SIMD_JOIN(name, SIMD_LEVEL)
#define SIMD_JOIN(name, level) SIMD_PASTE(name, level)
#define SIMD_PASTE(name, level) name##_##level

// The floats in a vector, for loops whose results do not depend on how they are cut.
#if defined(__AVX512F__)
enum { SIMD_FLOATS = 16 };
#elif defined(__AVX2__)
enum { SIMD_FLOATS = 8 };
#else
enum { SIMD_FLOATS = 4 };
#endif

// SIMD_DECLARE declares every copy of a function or table, and SIMD_PICK gives one's address.
// NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef __x86_64__
#define SIMD_DECLARE(Type, name) extern Type name##_baseline, name##_avx2, name##_avx512
#define SIMD_PICK(simd, name)                                                                      \
  ((simd) == SIMD_AVX512 ? &name##_avx512 : (simd) == SIMD_AVX2 ? &name##_avx2 : &name##_baseline)
#else
#define SIMD_DECLARE(Type, name) extern Type name##_baseline
#define SIMD_PICK(simd, name) ((void)(simd), &name##_baseline)
#endif
// NOLINTEND(bugprone-macro-parentheses)
