#pragma once

#include "maze/map.h"

// Made from server/maps/two-detours.json when the build is configured.
extern const MazeMap two_detours;
