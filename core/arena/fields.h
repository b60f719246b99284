// The light and the sound that a robot meets: a model of them, or a map of measurements.
#pragma once

#include "arena/arena.h"
#include "arena/lanes.h"
#include "arena/map.h"
#include "arena/params.h"

// Readings beyond this are cut to it, so their squares stay finite.
#define READING_MAX 1e12f

// The light sensor's aim, worked out once from its angles.
typedef struct {
  Vector axis;   // in the robot's frame
  float edge;    // the cosine of half the field of view
  float falloff; // 1 / (1 - edge)
} LightSensor;

LightSensor light_sensor(const ArenaParams *params);

// The lattice lines on either side of a point, and how far it is from the first to the second.
typedef struct {
  int32_t below, above;
  float past;
} Between;

KERNEL Between between_lines(float value, float first, float last, size_t count) {
  float place = clamp((value - first) / (last - first), 0, 1) * (float)((int32_t)count - 1);
  int32_t below = (int32_t)lesser(place, (float)((int32_t)count - 2));
  return (Between){below, below + 1, place - (float)below};
}

KERNEL Between between_headings(float heading, int32_t count) {
  float turns = wrap_angle(heading) * (0.5f / PI);
  float place = (turns < 0 ? turns + 1 : turns) * (float)count;
  int32_t below = (int32_t)lesser(place, (float)(count - 1));
  return (Between){below, pick(below + 1 == count, 0, below + 1), place - (float)below};
}

KERNEL float spot_at(const ArenaField *field, int32_t row, int32_t column, Between heading) {
  int32_t spot = (row * (int32_t)field->columns + column) * (int32_t)field->headings;
  return (1 - heading.past) * field->values[spot + heading.below] +
         heading.past * field->values[spot + heading.above];
}

// Interpolates linearly in x, y and heading.
KERNEL float field_at(const ArenaField *field, float x, float y, float angle) {
  Between row = between_lines(y, field->bottom, field->top, field->rows);
  Between column = between_lines(x, field->left, field->right, field->columns);
  Between heading = between_headings(angle, (int32_t)field->headings);
  float sum = 0;
  sum += (1 - row.past) * (1 - column.past) * spot_at(field, row.below, column.below, heading);
  sum += (1 - row.past) * column.past * spot_at(field, row.below, column.above, heading);
  sum += row.past * (1 - column.past) * spot_at(field, row.above, column.below, heading);
  sum += row.past * column.past * spot_at(field, row.above, column.above, heading);
  return clamp(sum, -READING_MAX, READING_MAX);
}

// Each field is described with its own source at the origin.
KERNEL Vector from_lamp(const ArenaParams *params, float x, float y) {
  return (Vector){x - params->lamp_x, y - params->lamp_y};
}

KERNEL Vector from_speaker(const ArenaParams *params, float x, float y) {
  return (Vector){x - params->speaker_x, y - params->speaker_y};
}

KERNEL float distance_to_source(Vector at) {
  return sqrtf(at.x * at.x + at.y * at.y);
}

// A lamp that faces the grid, seen by a sensor whose response falls to nothing at its view's edge.
KERNEL float light_at(const ArenaParams *params, LightSensor sensor, Vector at, float distance,
                      Vector facing) {
  float nearness = 1 / (distance + 1e-9f);
  Vector aim = {facing.x * sensor.axis.x - facing.y * sensor.axis.y,
                facing.y * sensor.axis.x + facing.x * sensor.axis.y};
  float cos_bearing = -(aim.x * at.x + aim.y * at.y) * nearness;
  float seen = only_if(cos_bearing > sensor.edge, cos_bearing - sensor.edge);
  float shone = only_if(at.y < 0, -at.y * nearness);
  float lamp = params->light_strength * sensor.falloff * (nearness * nearness) * (seen * shone);
  return lesser(params->light_ambient + lamp, params->light_saturation);
}

// sin(2 pi turns) to within 1e-6, by a polynomial fitted to the quarter turns around a zero.
KERNEL float wave(float turns) {
  float near = turns - nearest_whole(turns);
  float t = greater(lesser(near, 0.5f - near), -0.5f - near);
  float t2 = t * t;
  return t * ((6.2831639f - t2 * 41.337127f) + t2 * t2 * (81.340243f - t2 * 70.988409f));
}

// As `direction`, a little less exact and a third cheaper across lanes.
KERNEL Vector facing_of(float heading) {
  float turns = heading * (0.5f / PI);
  return (Vector){wave(turns + 0.25f), wave(turns)};
}

// The square of the loudness: a source in a room with standing waves, and the motors' steady hum.
KERNEL float sound_power_at(const ArenaParams *params, Vector at, float distance) {
  float per_metre = 1 / params->ripple_length;
  float ripple = wave(at.x * per_metre + params->ripple_phase_x) *
                 wave(at.y * per_metre + params->ripple_phase_y);
  float source = params->sound_strength * params->sound_reach *
                 (1 + params->ripple_depth * ripple) / (params->sound_reach + distance);
  return source * source + params->motor_noise * params->motor_noise;
}
