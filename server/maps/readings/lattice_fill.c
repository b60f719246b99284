// Fills a lattice's holes by linear interpolation along its three axes, short gaps first. On a grid
// that is bilinear interpolation, and no value leaves the range of the readings.
#include "maps/draft.h"
#include "maps/readings/resample.h"

#include <stdlib.h>

// Where there is a reading on one side only, its value is copied outwards. That reaches one
// sixteenth as far as the longest gap that is interpolated.
enum { CARRY_RATIO = 16 };

// What the known nodes around a hole suggest for it.
typedef struct {
  float mean, weight;
} Guess;

typedef struct {
  float *values;
  Guess *guesses;
  size_t nodes, holes;
  size_t lengths[AXES], strides[AXES];
  size_t bridge; // the longest gap to interpolate across, in steps
  size_t carry;  // how far to hold a value where there is no such gap
} Fill;

typedef struct {
  size_t first, stride, length;
} Line;

// Positions past the end of a line of headings come round again.
static size_t node_at(Line line, size_t position) {
  return line.first + (position < line.length ? position : position - line.length) * line.stride;
}

static void suggest(Fill *fill, size_t node, float value, float weight) {
  Guess *guess = &fill->guesses[node];
  guess->weight += weight;
  guess->mean += (value - guess->mean) * (weight / guess->weight);
}

static void carry(Fill *fill, Line line, size_t from, size_t holes, bool forwards) {
  float value = fill->values[node_at(line, from)];
  for (size_t step = 1; step <= holes && step <= fill->carry; step++) {
    suggest(fill, node_at(line, forwards ? from + step : from - step), value,
            1 / (float)(step * step));
  }
}

// The error of linear interpolation goes as the product of the distances to the two ends.
static void cross_gap(Fill *fill, Line line, size_t from, size_t to) {
  size_t gap = to - from;
  if (gap > fill->bridge) {
    carry(fill, line, from, gap - 1, true);
    carry(fill, line, to, gap - 1, false);
    return;
  }
  float first = fill->values[node_at(line, from)];
  float rise = fill->values[node_at(line, to)] - first;
  for (size_t step = 1; step < gap; step++) {
    suggest(fill, node_at(line, from + step), first + rise * ((float)step / (float)gap),
            1 / (float)(step * (gap - step)));
  }
}

static void scan_line(Fill *fill, Line line, bool circular) {
  size_t first = line.length;
  size_t last = 0;
  for (size_t at = 0; at < line.length; at++) {
    if (isnan(fill->values[line.first + at * line.stride])) {
      continue;
    }
    if (first == line.length) {
      first = at;
    } else if (at > last + 1) {
      cross_gap(fill, line, last, at);
    }
    last = at;
  }
  if (first == line.length) {
    return;
  }
  if (circular) {
    cross_gap(fill, line, last, first + line.length);
  } else {
    carry(fill, line, first, first, false);
    carry(fill, line, last, line.length - 1 - last, true);
  }
}

static void fill_once(Fill *fill, size_t bridge, size_t carry) {
  if (fill->holes == 0) {
    return;
  }
  fill->bridge = bridge;
  fill->carry = carry;
  for (int axis = 0; axis < AXES; axis++) {
    size_t stride = fill->strides[axis];
    size_t length = fill->lengths[axis];
    for (size_t block = 0; length > 1 && block < fill->nodes; block += stride * length) {
      for (size_t first = block; first < block + stride; first++) {
        scan_line(fill, (Line){first, stride, length}, axis == AXIS_HEADING);
      }
    }
  }
  for (size_t node = 0; node < fill->nodes; node++) {
    if (fill->guesses[node].weight > 0) {
      // Rounding must not take a value past the bound that reading it back will hold it to.
      fill->values[node] = clamp(fill->guesses[node].mean, -MAP_NUMBER_MAX, MAP_NUMBER_MAX) + 0.0f;
      fill->guesses[node] = (Guess){0};
      fill->holes--;
    }
  }
}

bool lattice_fill(const ArenaField *field, bool scattered, Error *error) {
  Fill fill = {
      .values = field->values,
      .nodes = field_size(field),
      .lengths = {field->columns, field->rows, field->headings},
      .strides = {field->headings, field->columns * field->headings, 1},
  };
  for (size_t node = 0; node < fill.nodes; node++) {
    fill.holes += isnan(fill.values[node]) != 0;
  }
  if (fill.holes == 0) {
    return true;
  }
  fill.guesses = calloc(fill.nodes, sizeof *fill.guesses);
  if (!fill.guesses) {
    return FAIL_NO_MEMORY(error);
  }
  for (size_t reach = scattered ? 4 : fill.nodes; fill.holes > 0; reach *= 2) {
    // What one axis fills opens gaps for the next to bridge.
    for (int axis = 0; axis < (field->headings > 1 ? AXES : AXES - 1); axis++) {
      fill_once(&fill, reach, 0);
    }
    if (reach >= CARRY_RATIO) {
      fill_once(&fill, reach, reach / CARRY_RATIO);
    }
  }
  free(fill.guesses);
  return true;
}
