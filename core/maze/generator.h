// Tracks like two-detours, made from a seed: a closed loop with outer and inner detours,
// crumbs, gates, and an autopilot that laps it at the default parameters.
#pragma once

#include "base/error.h"
#include "maze/map.h"
#include "maze/params.h"

typedef struct {
  uint64_t seed;
  int detours; // at most DETOURS_MAX
  TrackShape shape;
} TrackChoice;

static inline TrackChoice track_choice(const MazeParams *params) {
  return (TrackChoice){(uint64_t)params->track_seed, params->track_detours, params->track_shape};
}

// Fails only when out of memory. Release the map with maze_map_clear.
bool maze_generate(TrackChoice choice, MazeMap *map, Error *error);
