// The C++ library's shortest round-trip printing, which C's lacks.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// Returns the end of what it wrote. With `single`, `value` is a float's.
char *shortest_digits(char *text, char *end, double value, bool single, bool plain);

#ifdef __cplusplus
}
#endif
