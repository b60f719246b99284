// The C++ library's reading of numbers, which is several times as fast as strtod and ignores the
// locale.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// False unless the whole text is one number. One that no double can hold reads as NaN.
bool decimal_read(const char *start, const char *end, double *value);

#ifdef __cplusplus
}
#endif
