// Readings taken anywhere, put on a regular lattice.
#pragma once

#include "arena/map.h"
#include "base/error.h"

enum { AXIS_X, AXIS_Y, AXIS_HEADING, AXES };
enum { SENSE_LIGHT, SENSE_SOUND, SENSES };

typedef struct {
  float at[AXES];       // metres, and turns from 0 to 1
  float values[SENSES]; // NaN where one was not measured
} Reading;

// Each sense was measured at least once. On failure the caller still frees the map's arrays.
bool readings_resample(const Reading *readings, size_t count, ArenaMap *arena, Error *error);

// Interpolates every NaN of a field of the arena's shape, which holds at least one number.
// `scattered` readings are also carried a short way outward before long gaps are bridged.
bool lattice_fill(const ArenaMap *arena, float *field, bool scattered, Error *error);
