#include "maze/grid.h"

#include <stdlib.h>

enum {
  ITEMS_FREE = 1 << 17,
  ITEMS_PER_SEGMENT = 64,
  // Cells that may stay empty, so that an ordinary map need not wrap.
  SPARE_CELLS_FREE = 1 << 14,
  SPARE_CELLS_PER_SEGMENT = 128,
  SPARE_CELLS_MAX = 1 << 21,
  SIDE_MIN = 16, // wider than the reach around a point, which so never wraps onto itself
};

Segment segments_bounds(const Segment *segments, size_t count) {
  Segment box = count ? (Segment){INFINITY, INFINITY, -INFINITY, -INFINITY} : (Segment){0};
  for (size_t i = 0; i < count; i++) {
    Segment segment = segments[i];
    box.x1 = lesser(box.x1, lesser(segment.x1, segment.x2));
    box.y1 = lesser(box.y1, lesser(segment.y1, segment.y2));
    box.x2 = greater(box.x2, greater(segment.x1, segment.x2));
    box.y2 = greater(box.y2, greater(segment.y1, segment.y2));
  }
  return box;
}

// The area within reach of the segments, in cells.
static double items_expected(double count, double length, double reach, double cell) {
  double width = 2 * reach / cell + 1.5;
  return (length / cell + count * width) * width;
}

static uint32_t side_for(double cells) {
  uint32_t side = SIDE_MIN;
  while (side < cells && side < 1U << 24) {
    side *= 2;
  }
  return side;
}

static Grid grid_shape(const Segment *segments, size_t count, double reach, double cell) {
  double length = 0;
  for (size_t i = 0; i < count; i++) {
    length += distance_between(segment_from(&segments[i]), segment_to(&segments[i]));
  }
  double allowed = ITEMS_FREE + ITEMS_PER_SEGMENT * (double)count;
  while (items_expected((double)count, length, reach, cell) > allowed) {
    cell *= 1.125;
  }
  Segment box = segments_bounds(segments, count);
  Grid grid = {.cells_per_unit = 1 / cell,
               .columns = side_for(((double)(box.x2 - box.x1) + reach) / cell),
               .rows = side_for(((double)(box.y2 - box.y1) + reach) / cell)};
  double cells_allowed =
      items_expected((double)count, length, reach, cell) +
      fmin(SPARE_CELLS_FREE + SPARE_CELLS_PER_SEGMENT * (double)count, SPARE_CELLS_MAX);
  while ((double)grid.columns * grid.rows > cells_allowed) {
    *(grid.columns > grid.rows ? &grid.columns : &grid.rows) /= 2;
  }
  return grid;
}

// The share of the way from `from` to `to` at which `level` is met, from 0 to 1.
static double share_at(double from, double to, double level) {
  double share = (level - from) / (to - from);
  return share > 0 ? (share < 1 ? share : 1) : 0;
}

// Counts the segment in each cell within reach of it, or once there are `items`, lists it there.
static void spread(Grid *grid, const Segment *segment, uint32_t index, double reach) {
  bool rising = segment->y1 <= segment->y2;
  Point low = rising ? segment_from(segment) : segment_to(segment);
  Point high = rising ? segment_to(segment) : segment_from(segment);
  double cell = 1 / grid->cells_per_unit;
  double from_centre = reach + 0.7072 * cell;
  int64_t last_row = grid_line(grid, high.y + reach);
  for (int64_t row = grid_line(grid, low.y - reach); row <= last_row; row++) {
    double y = ((double)row + 0.5) * cell - GRID_SHIFT;
    double enters = between(low, high, share_at(low.y, high.y, y - from_centre)).x;
    double leaves = between(high, low, share_at(high.y, low.y, y + from_centre)).x;
    if (low.y == high.y) {
      enters = low.x;
      leaves = high.x;
    }
    int64_t column = grid_line(grid, (enters < leaves ? enters : leaves) - reach);
    int64_t last_column = grid_line(grid, (enters < leaves ? leaves : enters) + reach);
    for (; column <= last_column; column++) {
      Point centre = {((double)column + 0.5) * cell - GRID_SHIFT, y};
      if (gap_squared(low, high, centre) > from_centre * from_centre) {
        continue;
      }
      uint32_t *start = &grid->starts[grid_cell(grid, column, row)];
      if (grid->items) {
        grid->items[--*start] = index;
      } else {
        ++*start;
      }
    }
  }
}

bool grid_build(Grid *grid, const Segment *segments, size_t count, double reach, double cell,
                Error *error) {
  reach *= 1.01; // for rounding in whatever measures against it
  *grid = grid_shape(segments, count, reach, cell);
  size_t cells = (size_t)grid->columns * grid->rows;
  grid->starts = calloc(cells + 1, sizeof *grid->starts);
  if (!grid->starts) {
    return FAIL_NO_MEMORY(error);
  }
  for (size_t i = 0; i < count; i++) {
    spread(grid, &segments[i], (uint32_t)i, reach);
  }
  // Each start begins at the end of its list, and is moved down as the list is filled.
  uint64_t squares = 0;
  for (size_t i = 0; i <= cells; i++) {
    squares += (uint64_t)grid->starts[i] * grid->starts[i];
    grid->item_count += grid->starts[i];
    grid->starts[i] = (uint32_t)grid->item_count;
  }
  grid->crowding = count ? (double)squares / (double)grid->item_count : 0;
  grid->items = calloc(grid->item_count + 1, sizeof *grid->items);
  if (!grid->items) {
    grid_clear(grid);
    return FAIL_NO_MEMORY(error);
  }
  for (size_t i = count; i-- > 0;) {
    spread(grid, &segments[i], (uint32_t)i, reach);
  }
  return true;
}

void grid_clear(Grid *grid) {
  free(grid->starts);
  free(grid->items);
  *grid = (Grid){0};
}

size_t grid_bytes(const Grid *grid) {
  return ((size_t)grid->columns * grid->rows + grid->item_count) * sizeof(uint32_t);
}
