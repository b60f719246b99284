#pragma once

#include "base/world.h"

// Every world that hebbd simulates; ends with NULL.
extern const World *const worlds[];
