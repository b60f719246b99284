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
  Grid grid = {.reach = reach,
               .cells_per_unit = 1 / cell,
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

static inline double within(double value, double low, double high) {
  value = value > low ? value : low;
  return value < high ? value : high;
}

// A segment from its lower end up, in cells, shifted as grid_line shifts it.
typedef struct {
  Point low, high;
  double slope;  // of x against y, and 0 if it is level
  double reach;  // to any point of a cell
  double radius; // to a cell's centre
  double lean; // how far below a row lies the point of the segment that reaches furthest left on it
} Outline;

static inline Outline outline_of(const Grid *grid, const Segment *segment) {
  bool rising =
      segment->y1 < segment->y2 || (segment->y1 == segment->y2 && segment->x1 < segment->x2);
  Point ends[2] = {segment_from(segment), segment_to(segment)};
  for (int i = 0; i < 2; i++) {
    ends[i] = (Point){(ends[i].x + GRID_SHIFT) * grid->cells_per_unit,
                      (ends[i].y + GRID_SHIFT) * grid->cells_per_unit};
  }
  Outline it = {ends[!rising], ends[rising], .reach = grid->reach * grid->cells_per_unit};
  Point span = minus(it.high, it.low);
  it.radius = it.reach + 0.7072;
  it.slope = span.y > 0 ? span.x / span.y : 0;
  it.lean = span.y > 0 ? it.radius * span.x / sqrt(dot(span, span)) : 0;
  return it;
}

typedef struct {
  int64_t first, last;
} Columns;

// Those of a row's cells whose centres are within the radius, less any wholly beside the reach.
static inline Columns columns_near(const Outline *it, int64_t row) {
  double y = (double)row + 0.5;
  double rise = it->high.y - it->low.y;
  double up = y - it->low.y;
  double far = rise > 0 ? it->low.x : it->high.x; // a level segment's right end
  double to_left = within(up - it->lean, 0, rise);
  double to_right = within(up + it->lean, 0, rise);
  double squared = it->radius * it->radius;
  double left =
      it->low.x + to_left * it->slope - sqrt(fabs(squared - (up - to_left) * (up - to_left)));
  double right =
      far + to_right * it->slope + sqrt(fabs(squared - (up - to_right) * (up - to_right)));

  double enters = it->low.x + within(up - it->radius, 0, rise) * it->slope;
  double leaves = far + within(up + it->radius, 0, rise) * it->slope;
  double first = (enters < leaves ? enters : leaves) - it->reach;
  double last = (enters < leaves ? leaves : enters) + it->reach;
  return (Columns){(int64_t)(left + 0.5 > first ? left + 0.5 : first),
                   (int64_t)(right - 0.5 < last ? right - 0.5 : last)};
}

// Counts the segment in each cell within reach of it, or with `items`, lists it there.
__attribute__((always_inline)) static inline void spread(const Grid *grid, const Segment *segment,
                                                         uint32_t *items, uint32_t index) {
  Outline outline = outline_of(grid, segment);
  uint32_t wrap = grid->columns - 1;
  int64_t last_row = (int64_t)(outline.high.y + outline.reach);
  for (int64_t row = (int64_t)(outline.low.y - outline.reach); row <= last_row; row++) {
    Columns columns = columns_near(&outline, row);
    uint32_t *starts = grid->starts + grid_cell(grid, 0, row);
    for (int64_t column = columns.first; column <= columns.last; column++) {
      uint32_t *start = &starts[(uint32_t)column & wrap];
      if (items) {
        items[--*start] = index;
      } else {
        ++*start;
      }
    }
  }
}

bool grid_count(Grid *grid, const Segment *segments, size_t count, double reach, double cell,
                Error *error) {
  // A little further, for rounding in whatever measures against it.
  *grid = grid_shape(segments, count, 1.01 * reach, cell);
  size_t cells = (size_t)grid->columns * grid->rows;
  grid->starts = calloc(cells + 1, sizeof *grid->starts);
  if (!grid->starts) {
    return FAIL_NO_MEMORY(error);
  }
  for (size_t i = 0; i < count; i++) {
    spread(grid, &segments[i], NULL, 0);
  }
  // Each start begins at the end of its list, and is moved down as the list is filled.
  uint64_t squares = 0;
  size_t total = 0;
  for (size_t i = 0; i <= cells; i++) {
    squares += (uint64_t)grid->starts[i] * grid->starts[i];
    total += grid->starts[i];
    grid->starts[i] = (uint32_t)total;
  }
  grid->item_count = total;
  grid->crowding = count ? (double)squares / (double)total : 0;
  return true;
}

bool grid_fill(Grid *grid, const Segment *segments, size_t count, Error *error) {
  uint32_t *items = grid->items = malloc((grid->item_count + 1) * sizeof *grid->items);
  if (!items) {
    grid_clear(grid);
    return FAIL_NO_MEMORY(error);
  }
  for (size_t i = count; i-- > 0;) {
    spread(grid, &segments[i], items, (uint32_t)i);
  }
  return true;
}

bool grid_build(Grid *grid, const Segment *segments, size_t count, double reach, double cell,
                Error *error) {
  return grid_count(grid, segments, count, reach, cell, error) &&
         grid_fill(grid, segments, count, error);
}

void grid_clear(Grid *grid) {
  free(grid->starts);
  free(grid->items);
  *grid = (Grid){0};
}

size_t grid_bytes(const Grid *grid) {
  return ((size_t)grid->columns * grid->rows + (grid->items ? grid->item_count : 0)) *
         sizeof(uint32_t);
}
