// The robots that the parameter `robot` names. Each is only a list of other parameters' values.
#pragma once

#include "base/params.h"

// In one order. The words end with NULL.
extern const char *const robot_words[];
extern const ParamDefault *const robot_presets[];
