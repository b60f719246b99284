#include "arena/fields.h"

LightSensor light_sensor(const ArenaParams *params) {
  float edge = direction(params->light_half_angle * RADIANS_PER_DEGREE).x;
  return (LightSensor){direction(params->light_axis * RADIANS_PER_DEGREE), edge, 1 / (1 - edge)};
}

void arena_readings(const Spec *spec, const Pose *poses, size_t count, ArenaReading *readings) {
  ArenaParams params;
  arena_params_read(&spec->settings, arena_params, &params);
  LightSensor sensor = light_sensor(&params);
  const ArenaMap *map = spec->map;
  for (size_t i = 0; i < count; i++) {
    Vector at = {poses[i].x, poses[i].y};
    float distance = distance_to_source(at);
    readings[i] =
        map ? (ArenaReading){field_at(&map->light, at.x, at.y, poses[i].heading),
                             field_at(&map->sound, at.x, at.y, poses[i].heading)}
            : (ArenaReading){light_at(&params, sensor, at, distance, facing_of(poses[i].heading)),
                             sqrtf(sound_power_at(&params, at, distance))};
  }
}
