// Writes out the maps that the worlds make themselves, as a start for one's own.
#pragma once

#include "maps/maps.h"

#include <stdio.h>

// The arena's noiseless light and sound, as the CSV that map_read_text takes. The sound's ripple
// needs close places and the light's narrow view many headings, so each has rows of its own.
void map_write_fields(FILE *stream, const Spec *spec);

// The track that the map "generated" makes from this seed, with its walls written out.
Map *map_generate(uint64_t track_seed, Error *error);
