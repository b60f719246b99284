#include "learn/logistic.h"

const float logistic_limits[2] = {-10.4f, 10.4f};
