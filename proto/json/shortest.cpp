#include "json/shortest.h"

#include <dragonbox/dragonbox.h>

template <typename Real> static Decimal shortest_of(Real value) {
  const auto found = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore);
  return {found.significand, found.exponent};
}

Decimal shortest_of_float(float value) {
  return shortest_of(value);
}

Decimal shortest_of_double(double value) {
  return shortest_of(value);
}
