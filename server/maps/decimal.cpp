#include "maps/decimal.h"

#include <fast_float/fast_float.h>
#include <limits>

__attribute__((flatten)) const char *decimal_read(const char *start, const char *end,
                                                  double *value) {
  *value = std::numeric_limits<double>::quiet_NaN();
  return fast_float::from_chars(start, end, *value).ptr;
}
