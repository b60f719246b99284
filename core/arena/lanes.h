// One tick is a long dependent chain, so a sweep fills the processor's vectors with trials.
//
// A state is a struct of 32-bit words. `width` states lie interleaved word by word, so each member
// is an array over lanes, and a single state is the case of width 1. Every KERNEL function is
// inlined into a caller whose width is a constant. One source thus gives a live session's scalar
// step and a sweep's vector one.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LANES_MAX = 32 };
enum { FEWEST_WORTH_LANES = 3 }; // all lanes cost about what so many lone states do

#define KERNEL static inline __attribute__((always_inline))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members
// A member of `Type` in every lane of `lanes`. The elements of an array follow, `width` apart.
#define ACROSS(Type, member)                                                                       \
  ((__typeof__(((Type *)0)->member) *)(lanes.words + offsetof(Type, member) * lanes.width))
// NOLINTEND(bugprone-macro-parentheses)

#define EACH_LANE _Pragma("omp simd") for (size_t lane = 0; lane < lanes.width; lane++)
// For a loop of a few fixed steps inside EACH_LANE, which vectorises only without inner loops.
#if defined(HEBBD_SANITIZED) // unrolling checked code takes clang half a minute a file
#define UNROLLED
#elif defined(__clang__) // given a count, it would unroll before inlining has fixed the steps
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

// Choices made by masking. Given ?: on related conditions, gcc copies the code after them for each
// combination, and a vector then runs every copy.
KERNEL int32_t pick(bool condition, int32_t yes, int32_t no) {
  return no ^ ((yes ^ no) & -(int32_t)condition);
}

typedef union {
  float real;
  int32_t bits;
} Word;

KERNEL int32_t bits_of(float real) {
  return (Word){.real = real}.bits;
}

KERNEL float float_of(int32_t bits) {
  return (Word){.bits = bits}.real;
}

KERNEL float only_if(bool condition, float value) {
  return float_of(pick(condition, bits_of(value), 0));
}
