// Maths for use inside a tick. libm's transcendentals differ between machines; these use only
// operations that IEEE 754 fixes exactly, and have no branches, so they vectorise.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define PI 3.14159265358979323846f
#define RADIANS_PER_DEGREE (PI / 180)

typedef struct {
  float x, y;
} Vector;

// x runs right and y up; the heading is in radians, anticlockwise from +x.
typedef struct {
  float x, y, heading;
} Pose;

// Unlike fminf and fmaxf, these are one instruction and agree everywhere on the sign of zero.
static inline float lesser(float a, float b) {
  return a < b ? a : b;
}

static inline float greater(float a, float b) {
  return a > b ? a : b;
}

static inline float clamp(float value, float low, float high) {
  return lesser(greater(value, low), high);
}

// For a parameter. One that is too small to matter is read as zero, because products of such
// numbers become subnormal, which is slow.
static inline float unless_negligible(float value) {
  return fabsf(value) < 1e-7f ? 0 : value;
}

// For |value| < 2^22: adding 1.5 * 2^23 pushes the fraction out of a float.
static inline float nearest_whole(float value) {
  return (value + 0x1.8p23f) - 0x1.8p23f;
}

// `angle` less `quarters` quarter turns. A quarter turn is split into a short part, whose multiples
// are exact, and the rest.
static inline float less_quarter_turns(float angle, float quarters) {
  return (angle - quarters * 1.5703125f) - quarters * 4.83826794897e-4f;
}

// The same direction in [-PI, PI], for |angle| < 10^4.
static inline float wrap_angle(float angle) {
  return clamp(less_quarter_turns(angle, 4 * nearest_whole(angle * (0.5f / PI))), -PI, PI);
}

// (cos, sin) to within 2e-7 for a few turns either way, by Taylor series on the nearest axis.
static inline Vector direction(float angle) {
  float quarters = nearest_whole(angle * (2 / PI));
  float r = less_quarter_turns(angle, quarters);
  float r2 = r * r;
  float r4 = r2 * r2;
  float sine =
      r + r * r2 * ((-1.0f / 6 + r2 * (1.0f / 120)) + r4 * (-1.0f / 5040 + r2 * (1.0f / 362880)));
  float cosine = 1 + r2 * ((-0.5f + r2 * (1.0f / 24)) + r4 * (-1.0f / 720 + r2 * (1.0f / 40320)));
  int32_t quadrant = (int32_t)quarters;
  float x = (quadrant & 1) ? -sine : cosine;
  float y = (quadrant & 1) ? cosine : sine;
  return (Vector){(quadrant & 2) ? -x : x, (quadrant & 2) ? -y : y};
}

// atan2(y, x) to within 4e-7, by Taylor series on the nearest multiple of 45 degrees.
static inline float angle_of(Vector vector) {
  float across = fabsf(vector.x);
  float up = fabsf(vector.y);
  float small = lesser(across, up);
  float large = greater(greater(across, up), 1e-30f);
  bool diagonal = small > 0.41421356f * large;
  float t = (diagonal ? small - large : small) / (diagonal ? small + large : large);
  float t2 = t * t;
  float t4 = t2 * t2;
  float near = (-1.0f / 3 + t2 * (1.0f / 5)) + t4 * (-1.0f / 7 + t2 * (1.0f / 9));
  float far = (-1.0f / 11 + t2 * (1.0f / 13)) + t4 * (-1.0f / 15);
  float angle = (t + t * t2 * (near + t4 * t4 * far)) + (diagonal ? PI / 4 : 0);
  angle = up > across ? PI / 2 - angle : angle;
  angle = vector.x < 0 ? PI - angle : angle;
  return vector.y < 0 ? -angle : angle;
}
