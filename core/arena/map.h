// Light and sound as a robot measured them, each on a regular lattice. Metres, with the source at
// the origin. Every number is finite.
#pragma once

#include <stddef.h>

enum { ARENA_READINGS_MAX = 4000000 }; // of each sense

typedef struct {
  float left, bottom, right, top; // the first and last column and row; beyond them the edge holds
  size_t columns, rows;           // at least 2 each
  size_t headings;                // heading i is i / headings of a turn; 1 if none was measured
  float *values;                  // [row][column][heading]
} ArenaField;

typedef struct {
  ArenaField light, sound;
} ArenaMap;
