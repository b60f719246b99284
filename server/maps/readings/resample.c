// Chooses a lattice for the readings, and averages them into its nearest nodes.
#include "maps/readings/resample.h"

#include "maps/draft.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
  GRID_LINES_MAX = 4096,
  HEADINGS_MAX = 360,
  SCATTERED_HEADINGS = 72,
  // A lattice may have NODES_FREE nodes, and this many more for each reading.
  NODES_PER_READING = 64,
  NODES_FREE = 1 << 14,
};

// How far a reading may lie from a line of its grid, in steps: enough for 1/3 written as 0.33.
#define GRID_TOLERANCE 0.05f

typedef struct {
  float low[AXES], span[AXES];
  // Around a turn there are as many nodes as steps, and across the floor one more.
  size_t steps[AXES];
} Lattice;

static size_t node_count(const Lattice *lattice) {
  const size_t *steps = lattice->steps;
  return (steps[AXIS_X] + 1) * (steps[AXIS_Y] + 1) * steps[AXIS_HEADING];
}

static float share_along(const Lattice *lattice, const Reading *reading, int axis) {
  return (reading->at[axis] - lattice->low[axis]) / lattice->span[axis];
}

static size_t nearest_node(const Lattice *lattice, const Reading *reading) {
  const size_t *steps = lattice->steps;
  size_t at[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    at[axis] = (size_t)nearest_whole(share_along(lattice, reading, axis) * (float)steps[axis]);
  }
  size_t heading = at[AXIS_HEADING] == steps[AXIS_HEADING] ? 0 : at[AXIS_HEADING];
  return (at[AXIS_Y] * (steps[AXIS_X] + 1) + at[AXIS_X]) * steps[AXIS_HEADING] + heading;
}

static bool span_readings(Lattice *lattice, const Reading *readings, size_t count, float high[2],
                          Error *error) {
  for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
    float low = high[axis] = readings[0].at[axis];
    for (size_t i = 1; i < count; i++) {
      low = lesser(low, readings[i].at[axis]);
      high[axis] = greater(high[axis], readings[i].at[axis]);
    }
    lattice->low[axis] = low;
    lattice->span[axis] = high[axis] - low;
    if (lattice->span[axis] < MAP_ARENA_SIDE_MIN) {
      return FAIL(error, ERROR_INVALID, "",
                  "the readings must cover an area, but %s is %g in all of them",
                  axis == AXIS_X ? "x" : "y", (double)low);
    }
  }
  lattice->span[AXIS_HEADING] = 1;
  return true;
}

// The distinct shares along an axis, in order; 0 of them if there are too many for a grid.
static size_t find_lines(const Lattice *lattice, const Reading *readings, size_t count, int axis,
                         float lines[GRID_LINES_MAX]) {
  const float same = 0.01f / GRID_LINES_MAX;
  size_t found = 0;
  for (size_t i = 0; i < count; i++) {
    if (i > 0 && readings[i].at[axis] == readings[i - 1].at[axis]) {
      continue;
    }
    float share = share_along(lattice, &readings[i], axis);
    size_t place = 0;
    for (size_t end = found; place < end;) {
      size_t middle = (place + end) / 2;
      if (lines[middle] < share - same) {
        place = middle + 1;
      } else {
        end = middle;
      }
    }
    if (place == found || lines[place] > share + same) {
      if (found == GRID_LINES_MAX) {
        return 0;
      }
      memmove(lines + place + 1, lines + place, (found++ - place) * sizeof *lines);
      lines[place] = share;
    }
  }
  return found;
}

// The fewest equal steps that put every reading on a line; 0 if they lie on no grid.
static size_t grid_steps(const Lattice *lattice, const Reading *readings, size_t count, int axis) {
  float lines[GRID_LINES_MAX];
  size_t found = find_lines(lattice, readings, count, axis, lines);
  if (axis == AXIS_HEADING && found == 1) {
    return 1;
  }
  // One heading may be there twice, as 0 and as a whole turn.
  size_t least = found > 1 ? found - 1 : 1;
  size_t most = axis == AXIS_HEADING ? HEADINGS_MAX : 16 * found;
  for (size_t steps = least; found > 0 && steps <= most; steps++) {
    size_t fitting = 0;
    for (; fitting < found; fitting++) {
      float along = lines[fitting] * (float)steps;
      if (fabsf(along - nearest_whole(along)) > GRID_TOLERANCE) {
        break;
      }
    }
    if (fitting == found) {
      return steps;
    }
  }
  return 0;
}

// Square cells, and about `nodes` nodes at most.
static void spread_nodes(Lattice *lattice, size_t nodes) {
  size_t places = nodes / lattice->steps[AXIS_HEADING];
  float wanted = sqrtf((float)places * lattice->span[AXIS_X] / lattice->span[AXIS_Y]);
  size_t columns = (size_t)clamp(wanted, 2, (float)places / 2);
  lattice->steps[AXIS_X] = columns - 1;
  lattice->steps[AXIS_Y] = places / columns - 1;
}

static size_t count_occupied(const Lattice *lattice, const Reading *readings, size_t count,
                             bool *occupied) {
  memset(occupied, 0, node_count(lattice));
  size_t total = 0;
  for (size_t i = 0; i < count; i++) {
    size_t node = nearest_node(lattice, &readings[i]);
    total += !occupied[node];
    occupied[node] = true;
  }
  return total;
}

// Halves the lattice for as long as it still keeps nearly all the readings apart.
static bool fit_scattered(Lattice *lattice, const Reading *readings, size_t count, size_t nodes,
                          Error *error) {
  bool *occupied = malloc(nodes);
  if (!occupied) {
    return FAIL_NO_MEMORY(error);
  }
  spread_nodes(lattice, nodes);
  size_t apart = count_occupied(lattice, readings, count, occupied);
  while (nodes / 2 >= NODES_FREE) {
    nodes /= 2;
    Lattice coarser = *lattice;
    spread_nodes(&coarser, nodes);
    if (20 * count_occupied(&coarser, readings, count, occupied) < 19 * apart) {
      break;
    }
    *lattice = coarser;
  }
  free(occupied);
  return true;
}

// NaN at a node that no reading is nearest to.
static float *average(const Lattice *lattice, const Reading *readings, size_t count) {
  size_t nodes = node_count(lattice);
  // Of the readings after a node's first. A grid has none, and then these pages stay untouched.
  struct {
    double sum, count;
  } *later = calloc(nodes, sizeof *later);
  bool has_later = false;
  float *means = malloc(nodes * sizeof *means);
  if (!later || !means) {
    free(later);
    free(means);
    return NULL;
  }
  for (size_t node = 0; node < nodes; node++) {
    means[node] = NAN;
  }
  for (const Reading *reading = readings; reading < readings + count; reading++) {
    size_t node = nearest_node(lattice, reading);
    if (isnan(means[node])) {
      means[node] = reading->value;
    } else {
      later[node].sum += (double)reading->value;
      later[node].count++;
      has_later = true;
    }
  }
  for (size_t node = 0; has_later && node < nodes; node++) {
    means[node] = stored_number(((double)means[node] + later[node].sum) / (1 + later[node].count));
  }
  free(later);
  return means;
}

bool readings_resample(Reading *readings, size_t count, ArenaField *field, Error *error) {
  assert(count > 0);
  Lattice lattice = {0};
  float high[2];
  if (!span_readings(&lattice, readings, count, high, error)) {
    return false;
  }
  for (int axis = 0; axis < AXES; axis++) {
    if (!stations_align(readings, count, axis, lattice.low[axis], lattice.span[axis], error)) {
      return false;
    }
  }
  if (!span_readings(&lattice, readings, count, high, error)) { // the outermost may have moved
    return false;
  }
  size_t *steps = lattice.steps;
  for (int axis = 0; axis < AXES; axis++) {
    steps[axis] = grid_steps(&lattice, readings, count, axis);
  }
  steps[AXIS_HEADING] = steps[AXIS_HEADING] ? steps[AXIS_HEADING] : SCATTERED_HEADINGS;
  size_t nodes = NODES_FREE + count * NODES_PER_READING;
  nodes = nodes < ARENA_READINGS_MAX ? nodes : ARENA_READINGS_MAX;
  bool scattered = !steps[AXIS_X] || !steps[AXIS_Y] || node_count(&lattice) > nodes;
  if (scattered && !fit_scattered(&lattice, readings, count, nodes, error)) {
    return false;
  }
  *field = (ArenaField){
      .left = lattice.low[AXIS_X],
      .bottom = lattice.low[AXIS_Y],
      .right = high[AXIS_X],
      .top = high[AXIS_Y],
      .columns = steps[AXIS_X] + 1,
      .rows = steps[AXIS_Y] + 1,
      .headings = steps[AXIS_HEADING],
      .values = average(&lattice, readings, count),
  };
  return field->values ? lattice_fill(field, scattered, error) : FAIL_NO_MEMORY(error);
}
