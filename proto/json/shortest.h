// Dragonbox, which is C++: the decimal with the fewest digits that rounds to a given number.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// digits × 10^exponent, where digits does not end in 0.
typedef struct {
  uint64_t digits;
  int exponent;
} Decimal;

// Of a finite value other than 0, whose sign is ignored.
Decimal shortest_of_float(float value);
Decimal shortest_of_double(double value);

#ifdef __cplusplus
}
#endif
