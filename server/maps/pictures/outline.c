// Traces the outline of the free pixels, and replaces it with few walls.
//
// The outline is a set of closed loops along the pixels' edges. Each is walked with the free side
// on the left, and its corners are listed. The corners that were plainly drawn as corners are kept,
// so a drawing of upright and level walls comes out exact. Between them, a stretch becomes one wall
// if all its corners are near that wall, and is otherwise split at the farthest (Douglas and
// Peucker, "Algorithms for the reduction of the number of points required to represent a digitized
// line or its caricature").
#include "maps/pictures/occupancy.h"

#include <assert.h>
#include <stdlib.h>

enum {
  PIXEL_TRACED = PIXEL_FREE + 1, // a free pixel whose lower edge has been walked
  CORNERS_MAX = 1 << 22,         // of one loop
  LONG_EDGE = 4,                 // pixels
  // On a spiral or a zigzag, splitting at the farthest corner takes quadratic time. Past this
  // depth, stretches are halved instead.
  DEPTH_MAX = 48,
};

// Anticlockwise, so that adding 1 turns left.
enum { EAST, NORTH, WEST, SOUTH, DIRECTIONS };

typedef struct {
  int32_t x, y;
} Corner;

typedef struct {
  Occupancy *occupancy;
  const Placement *placement;
  double tolerance;
  MazeMap *maze;
  Error *error;
  Corner *corners; // of the loop in hand
  size_t count, capacity;
} Tracer;

static bool refuse_detail(Error *error) {
  return FAIL(error, ERROR_LIMIT, "",
              "the picture's outline is past the limit of %d walls, or of %d corners in one loop; "
              "clean away its specks and dithering, or scale it down",
              MAZE_WALLS_MAX, CORNERS_MAX);
}

static bool add_corner(Tracer *tracer, Corner corner) {
  if (tracer->count == CORNERS_MAX) {
    return refuse_detail(tracer->error);
  }
  if (tracer->count == tracer->capacity) {
    size_t capacity = 2 * tracer->capacity + 1024;
    Corner *grown = reallocarray(tracer->corners, capacity, sizeof *grown);
    if (!grown) {
      return FAIL_NO_MEMORY(tracer->error);
    }
    tracer->corners = grown;
    tracer->capacity = capacity;
  }
  tracer->corners[tracer->count++] = corner;
  return true;
}

// Lists the corners of the loop that leaves `start` eastwards. A point has the coordinates of the
// pixel to its north-east. Free pixels that touch only at a corner are not joined.
static bool walk_loop(Tracer *tracer, Corner start) {
  static const Corner steps[DIRECTIONS] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  ptrdiff_t width = (ptrdiff_t)tracer->occupancy->width;
  const ptrdiff_t ahead_left[DIRECTIONS] = {0, -1, -1 - width, -width};
  tracer->count = 0;
  Corner at = start;
  int direction = EAST;
  if (!add_corner(tracer, start)) {
    return false;
  }
  while (true) {
    if (direction == EAST) {
      tracer->occupancy->pixels[at.y * width + at.x] = PIXEL_TRACED;
    }
    at.x += steps[direction].x;
    at.y += steps[direction].y;
    const uint8_t *pixel = &tracer->occupancy->pixels[at.y * width + at.x];
    int right = (direction + DIRECTIONS - 1) % DIRECTIONS;
    if (pixel[ahead_left[direction]] == PIXEL_SOLID) {
      direction = (direction + 1) % DIRECTIONS;
    } else if (pixel[ahead_left[right]] != PIXEL_SOLID) {
      direction = right;
    } else {
      continue;
    }
    if (direction == EAST && at.x == start.x && at.y == start.y) {
      return true;
    }
    if (!add_corner(tracer, at)) {
      return false;
    }
  }
}

// Indices past the last corner go round the loop again.
static Corner corner_at(const Tracer *tracer, size_t index) {
  while (index >= tracer->count) {
    index -= tracer->count;
  }
  return tracer->corners[index];
}

// The edge that leaves a corner, as a vector.
static Corner edge_after(const Tracer *tracer, size_t index) {
  Corner from = corner_at(tracer, index);
  Corner to = corner_at(tracer, index + 1);
  return (Corner){to.x - from.x, to.y - from.y};
}

static bool is_long(Corner edge) {
  return abs(edge.x + edge.y) >= LONG_EDGE;
}

// Whether two long edges, one edge apart, are the two sides of a thin wall or gap.
static bool are_opposite_sides(Corner one, Corner other) {
  return is_long(one) && is_long(other) && one.x * other.x + one.y * other.y < 0;
}

// In the staircase of a slanted line, each corner has a short edge and no edge doubles back.
static bool is_drawn_corner(const Tracer *tracer, size_t index) {
  index += tracer->count;
  Corner before = edge_after(tracer, index - 1);
  Corner after = edge_after(tracer, index);
  if (is_long(before) && is_long(after)) {
    return true;
  }
  return are_opposite_sides(before, edge_after(tracer, index + 1)) ||
         are_opposite_sides(edge_after(tracer, index - 2), after);
}

static double squared_distance(Corner point, Corner from, Corner to) {
  double along_x = to.x - from.x;
  double along_y = to.y - from.y;
  double x = point.x - from.x;
  double y = point.y - from.y;
  double length_squared = along_x * along_x + along_y * along_y;
  double projection = x * along_x + y * along_y;
  if (projection <= 0) {
    return x * x + y * y;
  }
  if (projection >= length_squared) {
    return (x - along_x) * (x - along_x) + (y - along_y) * (y - along_y);
  }
  double cross = x * along_y - y * along_x;
  return cross * cross / length_squared;
}

static bool add_wall(Tracer *tracer, Corner from, Corner to) {
  MazeMap *maze = tracer->maze;
  double ends[4];
  placement_apply(tracer->placement, from.x, from.y, &ends[0]);
  placement_apply(tracer->placement, to.x, to.y, &ends[2]);
  // A speck or a thin spur comes out as a wall and its reverse, and one of them is enough.
  if (maze->wall_count > 0) {
    Segment last = maze->walls[maze->wall_count - 1];
    if (last.x1 == (float)ends[2] && last.y1 == (float)ends[3] && last.x2 == (float)ends[0] &&
        last.y2 == (float)ends[1]) {
      return true;
    }
  }
  if (maze->wall_count == MAZE_WALLS_MAX) {
    return refuse_detail(tracer->error);
  }
  return maze_add_wall(maze, ends, 0, tracer->error);
}

// NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it
static bool simplify(Tracer *tracer, size_t first, size_t last, int depth) {
  Corner from = corner_at(tracer, first);
  Corner to = corner_at(tracer, last);
  // A stretch that ends where it began is always split, so that no wall is a mere point.
  bool is_closed = from.x == to.x && from.y == to.y;
  double most = is_closed ? 0 : tracer->tolerance * tracer->tolerance;
  size_t split = first;
  for (size_t i = first + 1; i < last; i++) {
    double distance = squared_distance(corner_at(tracer, i), from, to);
    if (distance > most) {
      most = distance;
      split = i;
    }
  }
  if (split == first) {
    assert(!is_closed);
    return add_wall(tracer, from, to);
  }
  if (depth > DEPTH_MAX) {
    split = (first + last) / 2;
  }
  return simplify(tracer, first, split, depth + 1) && simplify(tracer, split, last, depth + 1);
}

static bool add_loop(Tracer *tracer) {
  assert(tracer->count >= 4);
  size_t start = 0;
  while (start < tracer->count && !is_drawn_corner(tracer, start)) {
    start++;
  }
  size_t end = start + tracer->count;
  size_t first = start;
  for (size_t i = start + 1; i <= end; i++) {
    if (i < end && !is_drawn_corner(tracer, i)) {
      continue;
    }
    if (!simplify(tracer, first, i, 0)) {
      return false;
    }
    first = i;
  }
  return true;
}

// Every loop has an edge with a free pixel above it, and the first that a scan meets begins at a
// corner.
static bool trace_loops(Tracer *tracer) {
  const Occupancy *occupancy = tracer->occupancy;
  for (size_t y = 1; y < occupancy->height; y++) {
    const uint8_t *row = occupancy->pixels + y * occupancy->width;
    const uint8_t *below = row - occupancy->width;
    for (size_t x = 1; x < occupancy->width; x++) {
      if (row[x] != PIXEL_FREE || below[x] != PIXEL_SOLID) {
        continue;
      }
      if (!walk_loop(tracer, (Corner){(int32_t)x, (int32_t)y}) || !add_loop(tracer)) {
        return false;
      }
    }
  }
  return true;
}

bool occupancy_trace(Occupancy *occupancy, const Placement *placement, double tolerance,
                     MazeMap *maze, Error *error) {
  Tracer tracer = {occupancy, placement, tolerance, maze, error};
  bool traced = trace_loops(&tracer);
  free(tracer.corners);
  return traced;
}
