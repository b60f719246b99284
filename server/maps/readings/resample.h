// Readings taken anywhere, put on a regular lattice.
#pragma once

#include "arena/map.h"
#include "base/error.h"

enum { AXIS_X, AXIS_Y, AXIS_HEADING, AXES };

typedef struct {
  float at[AXES]; // metres, and turns from 0 to 1
  float value;
} Reading;

// If the readings stand in tight groups along `axis`, moves each to the middle of its group. They
// lie within `span` of `low`.
bool stations_align(Reading *readings, size_t count, int axis, float low, float span, Error *error);

// There is at least one reading, and they may be moved. On failure the caller still frees the
// field's values.
bool readings_resample(Reading *readings, size_t count, ArenaField *field, Error *error);

// Interpolates every NaN of a field that holds at least one number.
// `scattered` readings are also carried a short way outward before long gaps are bridged.
bool lattice_fill(const ArenaField *field, bool scattered, Error *error);
