// NumPy's functions on vectors, from operations that IEEE 754 fixes exactly. Each is within a few
// units in the last place, and gives NaN for NaN.
#pragma once

#include "base/maths.h"
#include "base/vector.h"

INLINE Floats vector_maximum(Floats a, Floats b) {
  return (Floats)((Ints)at_least(a, b) | is_nan(b));
}

INLINE Floats vector_minimum(Floats a, Floats b) {
  return (Floats)((Ints)at_most(a, b) | is_nan(b));
}

INLINE Floats vector_sign(Floats x) {
  return pick(is_nan(x), x, to_floats((x < 0) - (x > 0)));
}

// Adding 2^23 pushes the fraction out of a float.
INLINE Floats vector_round(Floats x) {
  Floats size = absolute(x);
  return pick(size < 0x1p23f, with_sign_of((size + 0x1p23f) - 0x1p23f, x), x);
}

INLINE Floats vector_floor(Floats x) {
  Floats nearest = vector_round(x);
  return pick(nearest > x, nearest - 1, nearest);
}

// Out of the compiler's sight, since gcc turns a clamp to known constants into many instructions.
extern const float exp_limits[2], tanh_limits[2];

// (exp(r) - 1 - r) / r^2 for |r| <= log(2) / 2, times `scale`. The coefficients here and in
// vector_tanh were fitted for the least worst relative error.
INLINE Floats exp_remainder(Floats r, float scale) {
  Floats high = scale * 0.0416668534f + r * (scale * 0.00836314894f + r * (scale * 0.0013901295f));
  return scale * 0.5f + r * (scale * 0.166665773f + r * high);
}

// 2^n exp(r), where the power of two is made from n's bits. It is 0 below e^-87.
INLINE Floats vector_exp(Floats x) {
  const float rounder = 0x1.8p23f + 126;
  x = at_most(at_least(x, splat(exp_limits[0])), splat(exp_limits[1]));
  Floats shifted = x * 1.44269504f + rounder;
  Floats n = shifted - rounder;
  Floats r = (x - n * 0.693359375f) + n * 2.12194440e-4f;
  Floats half_power = (Floats)((Words)shifted << 23);
  return (2 + r * (2 + r * exp_remainder(r, 2))) * half_power;
}

INLINE Floats vector_expm1(Floats x) {
  return pick(absolute(x) < 0.3466f, x + x * x * exp_remainder(x, 1), vector_exp(x) - 1);
}

// n log(2) + 2 atanh((m - 1) / (m + 1)), where x = 2^n m and m is within a factor of sqrt(2) of 1.
INLINE Floats vector_log(Floats x) {
  const int32_t root_half = 0x3F3504F3;
  Ints is_subnormal = x < 0x1p-126f;
  Words bits = (Words)pick(is_subnormal, x * 0x1p24f, x) - root_half;
  Floats n = to_floats(((Ints)bits >> 23) - (is_subnormal & 24));
  Floats m = (Floats)((bits & 0x7FFFFF) + root_half);
  Floats s = (m - 1) / (m + 1);
  Floats s2 = s * s;
  Floats series = 2.0f / 3 + s2 * (2.0f / 5 + s2 * (2.0f / 7 + s2 * (2.0f / 9)));
  Floats result = n * 0.693359375f + (2 * s + (s * s2 * series - n * 2.12194440e-4f));
  result = pick(x < INFINITY, result, x);
  return pick(x <= 0, pick(x == 0, splat(-INFINITY), splat(NAN)), result);
}

// The quotient undoes the rounding of 1 + x.
INLINE Floats vector_log1p(Floats x) {
  Floats sum = 1 + x;
  return pick((sum == 1) | (x == INFINITY), x, vector_log(sum) * (x / (sum - 1)));
}

INLINE Floats vector_tanh(Floats x) {
  x = at_most(at_least(x, splat(-tanh_limits[0])), splat(tanh_limits[0]));
  Floats x2 = x * x;
  Floats top =
      1 + x2 * (0.133797109f + x2 * (0.00349402615f + x2 * (2.0583343e-5f + x2 * 1.331888e-8f)));
  Floats bottom =
      1 + x2 * (0.467130261f + x2 * (0.0258710412f + x2 * (3.28307909e-4f + x2 * 7.76194097e-7f)));
  return at_most(at_least(x * top / bottom, splat(-tanh_limits[1])), splat(tanh_limits[1]));
}

INLINE Floats vector_power(Floats x, Floats y) {
  Floats size = vector_exp(y * vector_log(absolute(x)));
  Ints is_whole = vector_round(y) == y;
  Ints is_odd = is_whole & (vector_round(y * 0.5f) != y * 0.5f);
  Floats result = pick(is_odd & (x < 0), -size, size);
  return pick((y == 0) | (x == 1), splat(1), pick((x < 0) & ~is_whole, splat(NAN), result));
}

// sin(x + quarters * pi / 2). Past 2^30, where floats are many turns apart, x counts as 0.
INLINE Floats vector_sine(Floats x, int32_t quarters) {
  Doubles angle = __builtin_convertvector(pick(absolute(x) < 0x1p30f, x, splat(0)), Doubles);
  Doubles turns = (angle * M_2_PI + 0x1.8p52) - 0x1.8p52;
  Floats r = __builtin_convertvector(angle - turns * M_PI_2, Floats);
  Ints quadrant = __builtin_convertvector(turns, Ints) + quarters;
  Floats r2 = r * r;
  Floats sine =
      r + r * r2 * (-1.0f / 6 + r2 * (1.0f / 120 + r2 * (-1.0f / 5040 + r2 * (1.0f / 362880))));
  Floats cosine = 1 + r2 * (-0.5f + r2 * (1.0f / 24 + r2 * (-1.0f / 720 + r2 * (1.0f / 40320))));
  Floats result = pick((quadrant & 1) != 0, cosine, sine);
  return pick(absolute(x) < INFINITY, pick((quadrant & 2) != 0, -result, result), splat(NAN));
}

// By Taylor's series, from the nearest multiple of 45 degrees.
INLINE Floats vector_arctan2(Floats y, Floats x) {
  Floats small = vector_minimum(absolute(x), absolute(y));
  Floats large = vector_maximum(absolute(x), absolute(y));
  Floats slope = pick(small == large, pick(large == 0, large, splat(1)), small / large);
  Ints is_diagonal = slope > 0.41421356f;
  Floats t = pick(is_diagonal, (slope - 1) / (slope + 1), slope);
  Floats t2 = t * t;
  Floats far = 1.0f / 9 + t2 * (-1.0f / 11 + t2 * (1.0f / 13 + t2 * (-1.0f / 15)));
  Floats angle = t + t * t2 * (-1.0f / 3 + t2 * (1.0f / 5 + t2 * (-1.0f / 7 + t2 * far)));
  angle = pick(is_diagonal, angle + PI / 4, angle);
  angle = pick(absolute(y) > absolute(x), PI / 2 - angle, angle);
  return with_sign_of(pick((Ints)x < 0, PI - angle, angle), y);
}

// Python's // and %. In doubles they are exact while the quotient is below 2^29.
INLINE Floats vector_divide_down(Floats a, Floats b, bool wants_remainder) {
  Floats result = a;
  for (int lane = 0; lane < SIMD_FLOATS; lane++) {
    double quotient = floor((double)a[lane] / (double)b[lane]);
    double product = quotient == 0 ? 0 : quotient * (double)b[lane];
    result[lane] = (float)(wants_remainder ? (double)a[lane] - product : quotient);
  }
  return result;
}

// The normal quantile of a uniform draw of 24 bits, by the inverse error function of Giles,
// "Approximating the erfinv function".
INLINE Floats vector_normal(Floats unit) {
  static const float middle[] = {2.81022636e-8f,  3.43273939e-7f, -3.5233877e-6f,
                                 -4.39150654e-6f, 2.1858087e-4f,  -0.00125372503f,
                                 -0.00417768164f, 0.246640727f,   1.50140941f};
  static const float tail[] = {-2.00214257e-4f, 1.00950558e-4f, 0.00134934322f,
                               -0.00367342844f, 0.00573950773f, -0.0076224613f,
                               0.00943887047f,  1.00167406f,    2.83297682f};
  Floats x = (2 * unit - 1) + 0x1p-24f;
  Floats w = -vector_log((1 - x) * (1 + x));
  Ints is_middle = w < 5;
  w = pick(is_middle, w - 2.5f, square_root(w) - 3);
  Floats sum = splat(0);
  for (size_t i = 0; i < sizeof middle / sizeof *middle; i++) {
    sum = sum * w + pick(is_middle, splat(middle[i]), splat(tail[i]));
  }
  return sum * x * 1.41421356f;
}
