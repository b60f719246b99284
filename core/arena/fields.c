#include "arena/fields.h"

LightSensor light_sensor(const ArenaParams *params) {
  float edge = direction(params->light_half_angle * RADIANS_PER_DEGREE).x;
  return (LightSensor){direction(params->light_axis * RADIANS_PER_DEGREE), edge, 1 / (1 - edge)};
}

void arena_readings(const Spec *spec, const Pose *poses, size_t count, ArenaReading *readings) {
  ArenaParams params = arena_params_of(&spec->settings);
  LightSensor sensor = light_sensor(&params);
  const ArenaMap *map = spec->map;
  for (size_t i = 0; i < count; i++) {
    Vector lit = from_lamp(&params, poses[i].x, poses[i].y);
    Vector heard = from_speaker(&params, poses[i].x, poses[i].y);
    float heading = poses[i].heading;
    if (map) {
      readings[i] = (ArenaReading){field_at(&map->light, lit.x, lit.y, heading),
                                   field_at(&map->sound, heard.x, heard.y, heading)};
    } else {
      readings[i] = (ArenaReading){
          light_at(&params, sensor, lit, distance_to_source(lit), facing_of(heading)),
          sqrtf(sound_power_at(&params, heard, distance_to_source(heard)))};
    }
  }
}
