#include "json/number.h"

#include "json/shortest.h"

#include <math.h>
#include <string.h>

size_t number_print_integer(char text[NUMBER_TEXT_MAX], int64_t value) {
  uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  size_t length = value < 0 ? 2 : 1;
  for (uint64_t higher = rest / 10; higher; higher /= 10) {
    length++;
  }
  text[0] = '-';
  char *digit = text + length;
  do {
    *--digit = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest);
  return length;
}

static size_t print_shortest(char *text, double value, bool single) {
  if (value == 0 && signbit(value)) {
    // Python reads "-0" as an integer, which has no sign.
    static const char minus_zero[] = "-0.0";
    memcpy(text, minus_zero, sizeof minus_zero - 1);
    return sizeof minus_zero - 1;
  }
  // Plain notation lasts as long as the type holds every whole number.
  double size = fabs(value);
  bool plain = size == 0 || (size >= (double)1e-4f && size <= (single ? 0x1p24 : 0x1p53));
  return (size_t)(shortest_digits(text, text + NUMBER_TEXT_MAX, value, single, plain) - text);
}

size_t number_print_float(char text[NUMBER_TEXT_MAX], float value) {
  // Most readings are whole hundredths, such as 0, 0.33 and 1, and need no search.
  if (!signbit(value) && value < 9) {
    uint32_t hundredths = (uint32_t)(int32_t)(value * 100 + 0.5f); // NOLINT(*-roundings): checked
    if ((float)hundredths / 100 == value) {
      text[0] = (char)('0' + hundredths / 100);
      text[1] = '.';
      text[2] = (char)('0' + hundredths / 10 % 10);
      text[3] = (char)('0' + hundredths % 10);
      return 1 + 2 * (size_t)(hundredths % 100 != 0) + (size_t)(hundredths % 10 != 0);
    }
  }
  // Parsers read a double and then narrow it. For this float alone, rounding its shortest form
  // twice gives its neighbour.
  if (fabsf(value) == 7.038531e-26f) {
    return print_shortest(text, copysign(7.0385307e-26, (double)value), false);
  }
  return print_shortest(text, (double)value, true);
}

size_t number_print_double(char text[NUMBER_TEXT_MAX], double value) {
  return print_shortest(text, value, false);
}
