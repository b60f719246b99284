#include "maps/decimal.h"

#include <charconv>
#include <limits>

bool decimal_read(const char *start, const char *end, double *value) {
  *value = std::numeric_limits<double>::quiet_NaN();
  return start != end && std::from_chars(start, end, *value).ptr == end;
}
