// Writes out the maps that the worlds make themselves, as a start for one's own.
#pragma once

#include "maps/maps.h"

#include <stdio.h>

// Where a survey of the arena takes readings: a square lattice centred on the start cells.
typedef struct {
  int side, spacing; // millimetres
  int headings;
} Survey;

// An arena's noiseless readings, as the CSV that map_read_text takes. It writes nothing if that
// could be too large to read back.
bool map_write_survey(FILE *stream, const Spec *spec, Survey survey, Error *error);

// The track that the map "generated" makes from this seed, with its walls written out.
Map *map_generate(uint64_t track_seed, Error *error);
