// What each instruction does to the tile. machine.simd.c makes handlers of these, in which the
// tile's length and the operands' modes are mostly constants.
#pragma once

#include "rule/machine.h"
#include "rule/vector_maths.h"

typedef struct {
  const Instruction *instruction;
  Machine *machine;
  int length, mode_a, mode_b;
} Context;

#ifdef HEBBD_SANITIZED
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
// Without this, gcc applies an inner loop's UNROLLED to the loop around it too.
#define ROLLED _Pragma("GCC unroll 1")
// The loop is unrolled in full, so that the tile is eight variables and never an array in memory.
#define EACH_VECTOR UNROLLED for (int t = 0; t < TILE_MAX; t++) if (t < c.length)

typedef struct {
  char *at;
  ptrdiff_t stride;
  bool is_scalar;
} Stream;

INLINE Stream stream_of(Context c, const Operand *operand, int mode) {
  bool is_shared = __builtin_constant_p(mode) && (mode & MODE_SHARED);
  return (Stream){c.machine->bases[operand->base] + operand->offset,
                  is_shared ? 0 : operand->stride, mode & MODE_SCALAR};
}

INLINE Stream stream_a(Context c) {
  return stream_of(c, &c.instruction->a, c.mode_a);
}

INLINE Stream stream_b(Context c) {
  return stream_of(c, &c.instruction->b, c.mode_b);
}

INLINE Stream stream_mask(Context c) {
  return stream_of(c, &c.instruction->mask, 0);
}

// With these three values kept apart, the processor's addressing modes reach the whole tile. Left
// to itself, the compiler adds up eight addresses in eight registers.
INLINE char *address(Stream stream, int t) {
  char *first = stream.at;
  if (!__builtin_constant_p(t) || (__builtin_constant_p(stream.stride) && stream.stride == 0)) {
    return first + t * stream.stride;
  }
  __asm__("" : "+r"(first));
  char *fourth = first + 3 * stream.stride;
  __asm__("" : "+r"(fourth));
  char *seventh = fourth + 3 * stream.stride;
  __asm__("" : "+r"(seventh));
  char *base = t < 3 ? first : t < 6 ? fourth : seventh;
  return base + t % 3 * stream.stride;
}

INLINE Floats fetch(Stream stream, int t) {
  return stream.is_scalar ? load_one(address(stream, t)) : load(address(stream, t));
}

// A mask is aligned to a whole row of lanes, so its address says which lanes this vector holds.
INLINE void note_faults(Context c, int t, Ints faulty) {
  if (__builtin_expect(!any(faulty), 1)) {
    return;
  }
  const char *mask = address(stream_mask(c), t);
  faulty &= (Ints)load(mask);
  if (!any(faulty)) {
    return;
  }
  Machine *machine = c.machine;
  if (!machine->has_fault) {
    memset(machine->faults, 0, sizeof machine->faults);
    machine->has_fault = true;
  }
  char *slots = (char *)machine->faults + (uintptr_t)mask % sizeof machine->faults;
  Ints earlier = (Ints)load(slots);
  Ints noted = faulty & (INT32_MAX - c.instruction->divergence);
  save(slots, (Floats)pick_ints(noted > earlier, noted, earlier));
}

// Elementwise instructions

#define UNARY(name, result)                                                                        \
  INLINE void do_##name(Context c, Floats *tile) {                                                 \
    EACH_VECTOR {                                                                                  \
      Floats x = tile[t];                                                                          \
      tile[t] = (Floats)(result);                                                                  \
    }                                                                                              \
  }

// x is the tile's vector, and y the operand's.
#define BINARY(name, result)                                                                       \
  INLINE void do_##name(Context c, Floats *tile) {                                                 \
    Stream operand = stream_a(c);                                                                  \
    EACH_VECTOR {                                                                                  \
      __attribute__((unused)) Floats x = tile[t];                                                  \
      Floats y = fetch(operand, t);                                                                \
      tile[t] = (result);                                                                          \
    }                                                                                              \
  }

// x and y are the first and second inputs, whichever of them is in the tile.
#define REVERSIBLE(name, Vector, result)                                                           \
  INLINE void do_##name(Context c, Floats *tile) {                                                 \
    Stream operand = stream_a(c);                                                                  \
    bool is_reversed = c.instruction->is_reversed;                                                 \
    EACH_VECTOR {                                                                                  \
      Floats other = fetch(operand, t);                                                            \
      Vector x = (Vector)(is_reversed ? other : tile[t]);                                          \
      Vector y = (Vector)(is_reversed ? tile[t] : other);                                          \
      tile[t] = (Floats)(result);                                                                  \
    }                                                                                              \
  }

INLINE Ints int_add(Context c, int t, Ints x, Ints y) {
  Ints sum = (Ints)((Words)x + (Words)y);
  note_faults(c, t, ((x ^ sum) & (y ^ sum)) >> 31);
  return sum;
}

INLINE Ints int_subtract(Context c, int t, Ints x, Ints y) {
  Ints difference = (Ints)((Words)x - (Words)y);
  note_faults(c, t, ((x ^ y) & (x ^ difference)) >> 31);
  return difference;
}

// A product that wrapped is out by a multiple of 2^32, which floats are exact enough to show.
INLINE Ints int_multiply(Context c, int t, Ints x, Ints y) {
  Ints product = (Ints)((Words)x * (Words)y);
  note_faults(c, t, absolute(to_floats(x) * to_floats(y) - to_floats(product)) > 0x1p30f);
  return product;
}

INLINE Ints int_divide_down(Context c, int t, Ints x, Ints y, bool wants_remainder) {
  Ints overflows = (x == INT32_MIN) & (y == -1);
  note_faults(c, t, wants_remainder ? y == 0 : (y == 0) | overflows);
  y = pick_ints((y == 0) | overflows, splat_int(1), y);
  Ints quotient = __builtin_convertvector(
      __builtin_convertvector(x, Doubles) / __builtin_convertvector(y, Doubles), Ints);
  Ints rest = x - quotient * y;
  Ints rounded_up = (rest != 0) & ((rest ^ y) < 0);
  return wants_remainder ? rest + (rounded_up & y) : quotient + rounded_up;
}

INLINE Ints int_shift(Context c, int t, Ints x, Ints y, bool is_left) {
  Ints count = pick_ints((Ints)((Words)y > 31), splat_int(31), y);
  Ints shifted = is_left ? (Ints)((Words)x << (Words)count) : x >> count;
  Ints lost = (shifted >> count != x) | ((y > 31) & (x != 0));
  note_faults(c, t, is_left ? (y < 0) | lost : y < 0);
  return shifted;
}

INLINE Ints checked_index(Context c, int t, Ints index, Ints length) {
  index = (Ints)((Words)index + (Words)((index < 0) & length));
  Ints is_outside = (Words)index >= (Words)length;
  note_faults(c, t, is_outside);
  return index & ~is_outside;
}

INLINE Ints to_ints(Context c, int t, Floats x) {
  Ints fits = (x < 0x1p31f) & (x >= -0x1p31f);
  note_faults(c, t, ~fits);
  return __builtin_convertvector(pick(fits, x, splat(0)), Ints);
}

INLINE Floats required(Context c, int t, Floats condition) {
  note_faults(c, t, (Ints)condition == 0);
  return condition;
}

// Zero in place of what is below 2^-63, so that no product of two stored numbers is subnormal.
// Those are the floats whose exponent begins with two zeros.
INLINE Floats flushed(Floats x) {
#ifdef __AVX512F__
  return _mm512_maskz_mov_ps(_mm512_test_epi32_mask((__m512i)x, _mm512_set1_epi32(0x60000000)), x);
#elif defined(__AVX2__)
  return (Floats)_mm256_sign_epi32((__m256i)x, (__m256i)((Ints)x & 0x60000000));
#else
  return (Floats)((Ints)x & ~(((Ints)x & 0x60000000) == 0));
#endif
}

INLINE Floats cleaned(Context c, int t, Floats x) {
  note_faults(c, t, is_nan(x));
  return (Floats)((Ints)flushed(x) & ~is_nan(x));
}

// clang-format off
BINARY(COPY, y)
BINARY(ADD, x + y)
BINARY(SUBTRACT, x - y)
BINARY(SUBTRACT_FROM, y - x)
BINARY(MULTIPLY, x * y)
BINARY(DIVIDE, x / y)
BINARY(DIVIDE_INTO, y / x)
BINARY(AT_LEAST, at_least(x, y))
BINARY(AT_MOST, at_most(x, y))
REVERSIBLE(QUOTIENT, Floats, vector_divide_down(x, y, false))
REVERSIBLE(REMAINDER, Floats, vector_divide_down(x, y, true))
REVERSIBLE(POWER, Floats, vector_power(x, y))
REVERSIBLE(MAXIMUM, Floats, vector_maximum(x, y))
REVERSIBLE(MINIMUM, Floats, vector_minimum(x, y))
REVERSIBLE(ARCTAN2, Floats, vector_arctan2(x, y))
REVERSIBLE(LESS, Floats, (x < y) & 1)
REVERSIBLE(LESS_EQUAL, Floats, (x <= y) & 1)
REVERSIBLE(EQUAL, Floats, (x == y) & 1)
REVERSIBLE(NOT_EQUAL, Floats, (x != y) & 1)
UNARY(NEGATE, -x)
UNARY(ABS, absolute(x))
UNARY(SIGN, vector_sign(x))
UNARY(SQUARE, x * x)
UNARY(SQRT, square_root(x))
UNARY(EXP, vector_exp(x))
UNARY(EXPM1, vector_expm1(x))
UNARY(LOG, vector_log(x))
UNARY(LOG1P, vector_log1p(x))
UNARY(TANH, vector_tanh(x))
UNARY(SIN, vector_sine(x, 0))
UNARY(COS, vector_sine(x, 1))
UNARY(FLOOR, vector_floor(x))
UNARY(CEIL, -vector_floor(-x))
UNARY(ROUND, vector_round(x))
UNARY(NORMAL, vector_normal(x))
UNARY(TO_FLOAT, to_floats((Ints)x))
UNARY(TO_INT, to_ints(c, t, x))
UNARY(REQUIRE, required(c, t, x))
UNARY(CLEAN, cleaned(c, t, x))
REVERSIBLE(INT_ADD, Ints, int_add(c, t, x, y))
REVERSIBLE(INT_SUBTRACT, Ints, int_subtract(c, t, x, y))
REVERSIBLE(INT_MULTIPLY, Ints, int_multiply(c, t, x, y))
REVERSIBLE(INT_QUOTIENT, Ints, int_divide_down(c, t, x, y, false))
REVERSIBLE(INT_REMAINDER, Ints, int_divide_down(c, t, x, y, true))
REVERSIBLE(INT_MAXIMUM, Ints, pick_ints(x > y, x, y))
REVERSIBLE(INT_MINIMUM, Ints, pick_ints(x < y, x, y))
REVERSIBLE(INT_LESS, Ints, (x < y) & 1)
REVERSIBLE(INT_LESS_EQUAL, Ints, (x <= y) & 1)
REVERSIBLE(INT_EQUAL, Ints, (x == y) & 1)
REVERSIBLE(INT_NOT_EQUAL, Ints, (x != y) & 1)
REVERSIBLE(AND, Ints, x & y)
REVERSIBLE(OR, Ints, x | y)
REVERSIBLE(XOR, Ints, x ^ y)
REVERSIBLE(SHIFT_LEFT, Ints, int_shift(c, t, x, y, true))
REVERSIBLE(SHIFT_RIGHT, Ints, int_shift(c, t, x, y, false))
REVERSIBLE(INDEX, Ints, checked_index(c, t, x, y))
// clang-format on

INLINE void do_WHERE(Context c, Floats *tile) {
  Stream yes = stream_a(c);
  Stream no = stream_b(c);
  EACH_VECTOR {
    tile[t] = pick((Ints)tile[t] == 0, fetch(no, t), fetch(yes, t));
  }
}

INLINE void do_PRODUCT(Context c, Floats *tile) {
  Stream a = stream_a(c);
  Stream b = stream_b(c);
  EACH_VECTOR {
    tile[t] = fetch(a, t) * fetch(b, t);
  }
}

INLINE void do_ADD_PRODUCT(Context c, Floats *tile) {
  Stream a = stream_a(c);
  Stream b = stream_b(c);
  EACH_VECTOR {
    tile[t] += fetch(a, t) * fetch(b, t);
  }
}

INLINE void do_MULTIPLY_ADD(Context c, Floats *tile) {
  Stream a = stream_a(c);
  Stream b = stream_b(c);
  EACH_VECTOR {
    tile[t] = tile[t] * fetch(a, t) + fetch(b, t);
  }
}

// x is the tile's vector, and `old` is what the target holds.
#define UPDATE(name, result)                                                                       \
  INLINE void do_##name(Context c, Floats *tile) {                                                 \
    Stream target = stream_of(c, &c.instruction->a, 0);                                            \
    Stream rates = stream_b(c);                                                                    \
    EACH_VECTOR {                                                                                  \
      Floats x = tile[t];                                                                          \
      Floats old = fetch(target, t);                                                               \
      Floats rate = fetch(rates, t);                                                               \
      tile[t] = (result);                                                                          \
    }                                                                                              \
  }

// clang-format off
UPDATE(GROW, old + rate * x)
UPDATE(DECAY, rate * old + x)
// clang-format on

// Instructions along an axis

INLINE void do_DOT(Context c, Floats *tile) {
  Stream a = stream_a(c);
  Stream b = stream_b(c);
  do_PRODUCT(c, tile);
  ROLLED for (int32_t left = c.instruction->count; --left > 0;) {
    a.at += c.instruction->steps[0];
    b.at += c.instruction->steps[1];
    EACH_VECTOR {
      tile[t] += fetch(a, t) * fetch(b, t);
    }
  }
}

// Term k goes to the partial sum k % PARTIAL_SUMS, and each of those starts from +0.
INLINE Floats interleaved_sum(const Instruction *instruction, Stream a, Stream b) {
  Floats sums[PARTIAL_SUMS] = {0};
  a.stride = instruction->steps[0];
  b.stride = instruction->steps[1];
  for (int32_t left = instruction->count; left > 0; left -= PARTIAL_SUMS) {
    UNROLLED for (int k = 0; k < PARTIAL_SUMS; k++) {
      if (k >= left) {
        break;
      }
      sums[k] += fetch(a, 0) * fetch(b, 0);
      a.at += a.stride;
      b.at += b.stride;
    }
  }
  UNROLLED for (int k = 0; k < 4; k++) {
    sums[k] = (sums[k] + sums[k + 8]) + (sums[k + 4] + sums[k + 12]);
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// The long loop is not unrolled over the tile, so the results go through memory.
INLINE void do_DOT_INTERLEAVED(Context c, Floats *tile) {
  Floats results[TILE_MAX];
  Stream a = stream_a(c);
  Stream b = stream_b(c);
  for (int t = 0; t < c.length; t++, a.at += a.stride, b.at += b.stride) {
    if (a.is_scalar || b.is_scalar) {
      results[t] = interleaved_sum(c.instruction, a, b);
    } else { // the usual case gets a copy of the loop that does not test the modes for each term
      results[t] = interleaved_sum(c.instruction, (Stream){a.at}, (Stream){b.at});
    }
  }
  UNROLLED for (int t = 0; t < TILE_MAX; t++) {
    tile[t] = results[t < c.length ? t : 0];
  }
}

// The same sums, where a vector holds SIMD_FLOATS of the partial sums. The operands' steps are 4
// bytes, or for `b` 0 if it is scalar.
INLINE void do_DOT_ALONG(Context c, Floats *tile) {
  enum { ROUNDS = PARTIAL_SUMS / SIMD_FLOATS };
  static const int32_t masks[2 * PARTIAL_SUMS] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                  -1, -1, -1, -1, -1, -1, -1, -1};
  Floats rounds[ROUNDS][TILE_MAX];
  UNROLLED for (int round = 0; round < ROUNDS; round++) {
    Stream a = stream_a(c);
    Stream b = stream_b(c);
    ptrdiff_t step = b.is_scalar ? 0 : sizeof(float);
    a.at += round * VECTOR_BYTES;
    b.at += round * SIMD_FLOATS * step;
    Floats *sums = rounds[round];
    UNROLLED for (int t = 0; t < TILE_MAX; t++) {
      sums[t] = splat(0);
    }
    int32_t left = c.instruction->count - round * SIMD_FLOATS;
    ROLLED for (; left >= SIMD_FLOATS; left -= PARTIAL_SUMS) {
      EACH_VECTOR {
        sums[t] += fetch(a, t) * fetch(b, t);
      }
      a.at += PARTIAL_SUMS * sizeof(float);
      b.at += PARTIAL_SUMS * step;
    }
    if (left > 0) {
      Ints mask = (Ints)load(masks + PARTIAL_SUMS - left);
      EACH_VECTOR {
        sums[t] += (Floats)((Ints)(fetch(a, t) * fetch(b, t)) & mask);
      }
    }
  }
  EACH_VECTOR {
    UNROLLED for (int half = ROUNDS / 2; half > 0; half /= 2) {
      UNROLLED for (int round = 0; round < half; round++) {
        rounds[round][t] += rounds[round + half][t];
      }
    }
    tile[t] = splat(sum_in_halves(rounds[0][t]));
  }
}

// x is the result so far, and y the next element.
#define ALONG_AXIS(name, Vector, result)                                                           \
  INLINE void do_##name(Context c, Floats *tile) {                                                 \
    Stream operand = stream_a(c);                                                                  \
    do_COPY(c, tile);                                                                              \
    for (int32_t left = c.instruction->count; --left > 0;) {                                       \
      operand.at += c.instruction->steps[0];                                                       \
      EACH_VECTOR {                                                                                \
        Vector x = (Vector)tile[t];                                                                \
        Vector y = (Vector)fetch(operand, t);                                                      \
        tile[t] = (Floats)(result);                                                                \
      }                                                                                            \
    }                                                                                              \
  }

// x is the best so far. As in NumPy, the first NaN beats everything.
#define INDEX_OF_BEST(name, Vector, is_better)                                                     \
  INLINE void do_##name(Context c, Floats *tile) {                                                 \
    EACH_VECTOR {                                                                                  \
      Stream operand = stream_a(c);                                                                \
      Vector x = (Vector)fetch(operand, t);                                                        \
      Ints best = {0};                                                                             \
      for (int32_t k = 1; k < c.instruction->count; k++) {                                         \
        operand.at += c.instruction->steps[0];                                                     \
        Vector y = (Vector)fetch(operand, t);                                                      \
        Ints wins = (is_better);                                                                   \
        best = pick_ints(wins, splat_int(k), best);                                                \
        x = (Vector)pick_ints(wins, (Ints)y, (Ints)x);                                             \
      }                                                                                            \
      tile[t] = (Floats)best;                                                                      \
    }                                                                                              \
  }

// clang-format off
ALONG_AXIS(GREATEST, Floats, vector_maximum(x, y))
ALONG_AXIS(LEAST, Floats, vector_minimum(x, y))
ALONG_AXIS(INT_SUM, Ints, int_add(c, t, x, y))
ALONG_AXIS(INT_GREATEST, Ints, pick_ints(x > y, x, y))
ALONG_AXIS(INT_LEAST, Ints, pick_ints(x < y, x, y))
INDEX_OF_BEST(ARGMAX, Floats, ~((y <= x) | is_nan(x)))
INDEX_OF_BEST(ARGMIN, Floats, ~((y >= x) | is_nan(x)))
INDEX_OF_BEST(INT_ARGMAX, Ints, y > x)
INDEX_OF_BEST(INT_ARGMIN, Ints, y < x)
// clang-format on

// Memory

INLINE void store_vector(Context c, char *at, int t, Floats x) {
  if (c.mode_a == MODE_SCALAR) {
    int32_t bits = ((Ints)x)[0];
    memcpy(at, &bits, sizeof bits);
  } else if (c.mode_a == MODE_MASKED) {
    save(at, pick((Ints)fetch(stream_mask(c), t), x, load(at)));
  } else {
    save(at, x);
  }
}

INLINE void do_STORE(Context c, Floats *tile) {
  Stream target = stream_of(c, &c.instruction->a, 0);
  Instruction own = *c.instruction; // the compiler cannot tell that a store leaves it alone
  c.instruction = &own;
  EACH_VECTOR {
    store_vector(c, address(target, t), t, tile[t]);
  }
}

// A lane that does not count may hold any index.
INLINE Ints safe_index(Context c, Floats index) {
  return (Ints)index & (Ints)((Words)index < (uint32_t)c.instruction->count);
}

INLINE void do_TAKE(Context c, Floats *tile) {
  ptrdiff_t step = c.instruction->steps[0];
  EACH_VECTOR {
    Stream source = stream_a(c);
    Ints index = safe_index(c, tile[t]);
    if (!any(index != index[0])) {
      source.at += index[0] * step;
      tile[t] = fetch(source, t);
      continue;
    }
    Ints values = index;
    for (int lane = 0; lane < SIMD_FLOATS; lane++) {
      const char *at = address(source, t) + index[lane] * step + (source.is_scalar ? 0 : 4 * lane);
      values[lane] = ((Ints)load_one(at))[0];
    }
    tile[t] = (Floats)values;
  }
}

INLINE void do_PUT(Context c, Floats *tile) {
  ptrdiff_t step = c.instruction->steps[0];
  if (c.mode_b == (MODE_SCALAR | MODE_SHARED)) {
    Stream part = stream_of(c, &c.instruction->a, 0);
    part.at += safe_index(c, fetch(stream_b(c), 0))[0] * step;
    EACH_VECTOR {
      store_vector(c, address(part, t), t, tile[t]);
    }
    return;
  }
  EACH_VECTOR {
    char *target = address(stream_of(c, &c.instruction->a, 0), t);
    Ints index = safe_index(c, fetch(stream_b(c), t));
    if (!any(index != index[0])) {
      store_vector(c, target + index[0] * step, t, tile[t]);
      continue;
    }
    Ints mask = (Ints)fetch(stream_mask(c), t);
    Ints values = (Ints)tile[t];
    for (int lane = 0; lane < SIMD_FLOATS; lane++) {
      int32_t value = values[lane];
      if (mask[lane]) {
        memcpy(target + index[lane] * step + 4 * lane, &value, sizeof value);
      }
    }
  }
}
