// Finds the segments near a point in one look-up: each cell lists all that are within reach of any
// point in it. The grid wraps around, so empty land costs nothing, and its cells grow until the
// lists are in proportion to the map. A list may therefore hold far segments too.
#pragma once

#include "base/error.h"
#include "maze/geometry.h"

typedef struct {
  double reach, cells_per_unit;
  uint32_t columns, rows; // powers of two
  uint32_t *starts;       // where each cell's list begins in `items`, and where the last ends
  uint32_t *items;        // indices of segments; one that has no length is in a list at most once
  size_t item_count;
  double crowding; // the length of a list where there are segments, on average
} Grid;

typedef struct {
  uint32_t first, end;
} GridList;

// `cell` is the size of cell to use if memory allows, and at least a sixth of `reach`.
bool grid_build(Grid *grid, const Segment *segments, size_t count, double reach, double cell,
                Error *error);
// The two halves of that. After the first, which costs less, `crowding` is known.
bool grid_count(Grid *grid, const Segment *segments, size_t count, double reach, double cell,
                Error *error);
bool grid_fill(Grid *grid, const Segment *segments, size_t count, Error *error);
void grid_clear(Grid *grid);
size_t grid_bytes(const Grid *grid);

// The cell for a sensor's grid. Small cells give short lists, but put a segment in up to 170 of
// them, so a large map makes do with larger ones.
static inline double grid_sensing_cell(double reach, size_t count) {
  return reach / (count <= 200 ? 6 : count < 16384 ? 3 : 1);
}

// Moves every coordinate above zero, where a cast rounds down.
enum { GRID_SHIFT = 8 * MAZE_COORDINATE_MAX };

static inline int64_t grid_line(const Grid *grid, double coordinate) {
  return (int64_t)((coordinate + GRID_SHIFT) * grid->cells_per_unit);
}

static inline uint32_t grid_cell(const Grid *grid, int64_t column, int64_t row) {
  return ((uint32_t)row & (grid->rows - 1)) * grid->columns +
         ((uint32_t)column & (grid->columns - 1));
}

static inline GridList grid_list(const Grid *grid, Point point) {
  uint32_t cell = grid_cell(grid, grid_line(grid, point.x), grid_line(grid, point.y));
  return (GridList){grid->starts[cell], grid->starts[cell + 1]};
}

static inline GridList grid_near(const Grid *grid, Vector point) {
  return grid_list(grid, point_of(point));
}

// The lower left and upper right corners of a box around the segments; zeros if there are none.
Segment segments_bounds(const Segment *segments, size_t count);
