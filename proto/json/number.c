#include "json/number.h"

#include "json/shortest.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline int count_digits(uint64_t value) {
  // NOLINTBEGIN(*-narrowing-conversions): each is exact
  static const uint64_t powers[] = {0,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
  // NOLINTEND(*-narrowing-conversions)
  int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12; // 1233 / 4096 is about log10(2)
  return guess + (value >= powers[guess]);
}

// Writes `count` digits, with zeros in front if need be, and returns their end.
static inline char *put_digits(char *text, uint64_t value, int count) {
  static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                              "25262728293031323334353637383940414243444546474849"
                              "50515253545556575859606162636465666768697071727374"
                              "75767778798081828384858687888990919293949596979899";
  int left = count;
  for (; left >= 2; left -= 2) {
    memcpy(text + left - 2, pairs + value % 100 * 2, 2);
    value /= 100;
  }
  if (left == 1) {
    text[0] = (char)('0' + value);
  }
  return text + count;
}

size_t number_print_integer(char text[NUMBER_TEXT_MAX], int64_t value) {
  uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  text[0] = '-';
  return (size_t)(put_digits(text + (value < 0), size, count_digits(size)) - text);
}

// The point comes after `whole` digits, of which there is at least one.
static inline char *put_with_point(char *text, uint64_t digits, int count, int whole) {
  char *end = put_digits(text + 1, digits, count);
  for (int i = 0; i < whole; i++) {
    text[i] = text[i + 1];
  }
  text[whole] = '.';
  return whole < count ? end : end - 1;
}

static inline char *put_plain(char *text, Decimal decimal) {
  for (; decimal.exponent > 0; decimal.exponent--) {
    decimal.digits *= 10;
  }
  int count = count_digits(decimal.digits);
  int places = -decimal.exponent;
  if (count > places) {
    return put_with_point(text, decimal.digits, count, count - places);
  }
  (void)stpcpy(text, "0.0000"); // plain notation begins just below 0.0001
  return put_digits(text + 2 + places - count, decimal.digits, count);
}

static char *put_scientific(char *text, Decimal decimal) {
  int count = count_digits(decimal.digits);
  int exponent = decimal.exponent + count - 1;
  text = put_with_point(text, decimal.digits, count, 1);
  text = stpcpy(text, exponent < 0 ? "e-" : "e+");
  return put_digits(text, (uint64_t)abs(exponent), abs(exponent) < 100 ? 2 : 3);
}

static inline size_t print_shortest(char *text, double value, bool single) {
  if (value == 0) {
    // Python reads "-0" as an integer, which has no sign.
    return (size_t)(stpcpy(text, signbit(value) ? "-0.0" : "0") - text);
  }
  if (!isfinite(value)) { // which Dragonbox would take for a large number
    return (size_t)(stpcpy(text, "null") - text);
  }
  Decimal decimal = single ? shortest_of_float((float)value) : shortest_of_double(value);
  text[0] = '-';
  char *digits = text + (value < 0);
  // Plain notation lasts as long as the type holds every whole number.
  bool plain = fabs(value) >= (double)1e-4f && fabs(value) <= (single ? 0x1p24 : 0x1p53);
  return (size_t)((plain ? put_plain(digits, decimal) : put_scientific(digits, decimal)) - text);
}

__attribute__((noinline)) static size_t print_any_float(char *text, float value) {
  // Parsers read a double and then narrow it. For this float alone, rounding its shortest form
  // twice gives its neighbour.
  if (fabsf(value) == 7.038531e-26f) {
    return number_print_double(text, copysign(7.0385307e-26, (double)value));
  }
  return print_shortest(text, (double)value, true);
}

size_t number_print_float(char text[NUMBER_TEXT_MAX], float value) {
  // Most readings are whole hundredths, such as 0, 0.33 and 1, and need no search.
  float size = fabsf(value) < 9 ? fabsf(value) : 0;
  uint32_t hundredths = (uint32_t)(int32_t)(size * 100 + 0.5f); // NOLINT(*-roundings): checked
  float rounded = (float)hundredths / 100;
  if (memcmp(&rounded, &value, sizeof value) != 0) { // NOLINT(*-memory-comparison): -0 must differ
    return print_any_float(text, value);
  }
  text[0] = (char)('0' + hundredths / 100);
  text[1] = '.';
  text[2] = (char)('0' + hundredths / 10 % 10);
  text[3] = (char)('0' + hundredths % 10);
  return 1 + 2 * (size_t)(hundredths % 100 != 0) + (size_t)(hundredths % 10 != 0);
}

size_t number_print_floats(char *text, const float *values, size_t count) {
  char *end = text;
  for (size_t i = 0; i < count; i++) {
    end += number_print_float(end, values[i]);
    *end++ = ',';
  }
  return (size_t)(end - text) - (count > 0);
}

size_t number_print_double(char text[NUMBER_TEXT_MAX], double value) {
  return print_shortest(text, value, false);
}
