#include "arena/fields.h"

LightSensor light_sensor(const ArenaParams *params) {
  float edge = direction(params->light_half_angle * RADIANS_PER_DEGREE).x;
  return (LightSensor){direction(params->light_axis * RADIANS_PER_DEGREE), edge, 1 / (1 - edge)};
}

// The lattice lines on either side of a point, and the share that each has in it.
typedef struct {
  size_t index[2];
  float share[2];
} Between;

static Between between_lines(float value, float first, float last, size_t count) {
  float place = clamp((value - first) / (last - first), 0, 1) * (float)(count - 1);
  size_t below = (size_t)lesser(place, (float)(count - 2));
  float past = place - (float)below;
  return (Between){{below, below + 1}, {1 - past, past}};
}

static Between between_headings(float heading, size_t count) {
  float turns = wrap_angle(heading) * (0.5f / PI);
  float place = (turns < 0 ? turns + 1 : turns) * (float)count;
  size_t below = (size_t)lesser(place, (float)(count - 1));
  float past = place - (float)below;
  return (Between){{below, below + 1 == count ? 0 : below + 1}, {1 - past, past}};
}

static float interpolate(const ArenaField *field, Pose pose) {
  Between row = between_lines(pose.y, field->bottom, field->top, field->rows);
  Between column = between_lines(pose.x, field->left, field->right, field->columns);
  Between heading = between_headings(pose.heading, field->headings);
  float sum = 0;
  for (size_t r = 0; r < 2; r++) {
    for (size_t c = 0; c < 2; c++) {
      const float *spot =
          field->values + (row.index[r] * field->columns + column.index[c]) * field->headings;
      sum +=
          row.share[r] * column.share[c] *
          (heading.share[0] * spot[heading.index[0]] + heading.share[1] * spot[heading.index[1]]);
    }
  }
  return clamp(sum, -READING_MAX, READING_MAX);
}

ArenaReading map_reading(const ArenaMap *map, Pose pose) {
  return (ArenaReading){interpolate(&map->light, pose), interpolate(&map->sound, pose)};
}

void arena_readings(const Spec *spec, const Pose *poses, size_t count, ArenaReading *readings) {
  ArenaParams params;
  arena_params_read(&spec->settings, arena_params, &params);
  LightSensor sensor = light_sensor(&params);
  for (size_t i = 0; i < count; i++) {
    Vector at = {poses[i].x, poses[i].y};
    float distance = distance_to_source(at);
    readings[i] =
        spec->map
            ? map_reading(spec->map, poses[i])
            : (ArenaReading){light_at(&params, sensor, at, distance, facing_of(poses[i].heading)),
                             sqrtf(sound_power_at(&params, at, distance))};
  }
}
