// fast_float's reading of numbers, which is several times as fast as strtod and ignores the locale.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Reads the number with which the text begins, and returns where it ends. With none, it gives NaN.
const char *decimal_read(const char *start, const char *end, double *value);

#ifdef __cplusplus
}
#endif
