// The crumb sensors: rings of slices that count crumbs, through walls too. They are numbered from
// the near ring to the far one, and in a ring from left to right.
#pragma once

#include "base/simd.h"
#include "learn/lanes.h"
#include "maze/grid.h"
#include "maze/params.h"

typedef struct Crumbs Crumbs;

// Fills `activations` up to a whole block. As in the paper, each is a whole number of hundredths.
typedef void CrumbSense(const Crumbs *crumbs, GridList near, Vector position, Vector facing,
                        float *activations);

struct Crumbs {
  CrumbSense *sense;
  Vector *points;
  size_t count;
  Grid grid;
  float *x, *y; // in place of the grid's items, so that a cell's crumbs load as vectors
  size_t sensors;
  int32_t slices, cap;
  float half_spread, slices_per_radian, hundredths_per_crumb;
  float ring_ends_squared[CRUMB_RINGS];
};

SIMD_DECLARE(CrumbSense, crumbs_sense);

// `points` and `count` are already set, and the points belong to `crumbs`.
bool crumbs_build(Crumbs *crumbs, const MazeParams *params, Simd simd, Error *error);
void crumbs_clear(Crumbs *crumbs);
