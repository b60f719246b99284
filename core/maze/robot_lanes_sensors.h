// What the robots sense after a move. This follows `sense` in episode.c, and sensor_damage_apply.
// The map has no crumbs, so the rows of any crumb sensors stay zero.
#pragma once

#include "maze/episode.h"
#include "maze/ray.h"
#include "maze/robot_lanes_common.h"

// One wall, as each robot sees it.
typedef struct {
  _Alignas(STATE_ALIGNMENT) float first_x[AGENT_LANES];
  float first_y[AGENT_LANES], last_x[AGENT_LANES], last_y[AGENT_LANES], scale[AGENT_LANES];
} Sightings;

static inline void put_sighting(Sightings *sightings, size_t lane, Sighting wall) {
  sightings->first_x[lane] = wall.first.x;
  sightings->first_y[lane] = wall.first.y;
  sightings->last_x[lane] = wall.last.x;
  sightings->last_y[lane] = wall.last.y;
  sightings->scale[lane] = wall.scale;
}

// One ray of each robot: its direction, and the nearness of the nearest wall that it has met.
typedef struct {
  _Alignas(STATE_ALIGNMENT) float x[AGENT_LANES];
  float y[AGENT_LANES], nearest[AGENT_LANES];
} RayLanes;

INLINE void meet_sightings(RayLanes *fan, size_t count, const Sightings *seen) {
  for (RayLanes *ray = fan; ray < fan + count; ray++) {
    EACH_LANE {
      Sighting wall = {{seen->first_x[lane], seen->first_y[lane]},
                       {seen->last_x[lane], seen->last_y[lane]},
                       seen->scale[lane]};
      ray->nearest[lane] = greater(nearness(wall, ray->x[lane], ray->y[lane]), ray->nearest[lane]);
    }
  }
}

__attribute__((noinline)) static void cast_at_edge(const RobotLanes *robots, const Segment wall,
                                                   RayLanes *fan, size_t count) {
  Sightings seen;
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    put_sighting(&seen, lane, sighting_of(&wall, position_in(robots, lane)));
  }
  meet_sightings(fan, count, &seen);
}

// A wall is seldom seen edge-on, so the whole of sighting_of is kept for when a robot does.
INLINE void cast_at_wall(const RobotLanes *robots, const Segment wall, RayLanes *fan,
                         size_t count) {
  Sightings seen;
  _Alignas(STATE_ALIGNMENT) int32_t sees_edge[AGENT_LANES];
  EACH_LANE {
    Vector a = {wall.x1 - robots->x[lane], wall.y1 - robots->y[lane]};
    Vector b = {wall.x2 - robots->x[lane], wall.y2 - robots->y[lane]};
    sees_edge[lane] = is_edge_on(a, b);
    put_sighting(&seen, lane, sighting_between(a, b));
  }
  if (__builtin_expect(lanes_where(sees_edge) != 0, 0)) {
    cast_at_edge(robots, wall, fan, count);
  } else {
    meet_sightings(fan, count, &seen);
  }
}

static inline void cast_rays(const RobotLanes *robots, WallSet walls, float ranges[][AGENT_LANES]) {
  const Rays rays = robots->model->rays;
  RayLanes fan[LANE_RAYS_MAX];
  for (size_t ray = 0; ray < rays.count; ray++) {
    Vector aim = {rays.ahead[ray], rays.left[ray]};
    EACH_LANE {
      Vector way = ray_way(aim, facing_in(robots, lane));
      fan[ray].x[lane] = way.x;
      fan[ray].y[lane] = way.y;
      fan[ray].nearest[lane] = rays.per_length / 2;
    }
  }
  for (; walls != 0; walls &= walls - 1) {
    cast_at_wall(robots, robots->model->map.walls[first_wall(walls)], fan, rays.count);
  }
  for (size_t ray = 0; ray < rays.count; ray++) {
    EACH_LANE {
      ranges[ray][lane] = lesser(1 / fan[ray].nearest[lane], rays.length);
    }
  }
}

static inline float *sensor_rows(const AgentLanes *agent, size_t kind) {
  return agent->next_observation + agent->agent->interface.sensors[kind].first * AGENT_LANES;
}

static inline void sense_walls(RobotLanes *robots, WallSet nearby, AgentLanes *agent) {
  const MazeModel *model = robots->model;
  const Rays rays = model->rays;
  _Alignas(STATE_ALIGNMENT) float ranges[LANE_RAYS_MAX][AGENT_LANES];
  cast_rays(robots, nearby, ranges);
  float *readings = sensor_rows(agent, SENSORS_RAYS);
  for (size_t ray = 0; ray < rays.count; ray++) {
    EACH_LANE {
      readings[ray * AGENT_LANES + lane] = ray_read(&rays, ranges[ray][lane]);
    }
  }
  const float *middle = ranges[rays.fan / 2];
  const float *beside = rays.fan % 2 ? middle : ranges[rays.fan / 2 - 1];
  float gain = model->params.modulation_gain;
  EACH_LANE {
    // With an odd count the two are the same ray, and so is their mean.
    float front = (ray_activation(&rays, beside[lane]) + ray_activation(&rays, middle[lane])) / 2;
    robots->raw_modulation[lane] = gain * (robots->front[lane] - front);
    robots->front[lane] = front;
    agent->signals[(size_t)SIGNAL_MODULATION * AGENT_LANES + lane] =
        clamp(robots->raw_modulation[lane], -1, 1);
    agent->signals[(size_t)SIGNAL_TOUCHING * AGENT_LANES + lane] = (float)robots->touching[lane];
  }
}

static inline void sense_goal_and_bumpers(const RobotLanes *robots, const AgentLanes *agent) {
  const MazeModel *model = robots->model;
  if (maze_has_sensors(model, SENSORS_RADAR)) {
    float *radar = sensor_rows(agent, SENSORS_RADAR);
    Vector goal = model->map.goal;
    int32_t quarters[AGENT_LANES];
    EACH_LANE {
      quarters[lane] = goal_quarter(goal, pose_in(robots, lane));
    }
    for (size_t slice = 0; slice < RADAR_SLICES; slice++) {
      EACH_LANE {
        radar[slice * AGENT_LANES + lane] = quarters[lane] == (int32_t)slice ? 1 : 0;
      }
    }
  }
  if (model->params.bumpers) {
    float *bumpers = sensor_rows(agent, SENSORS_BUMPERS);
    EACH_LANE {
      bumpers[lane] = robots->bumpers[lane] & BUMPER_LEFT ? 1 : -1;
      bumpers[AGENT_LANES + lane] = robots->bumpers[lane] & BUMPER_RIGHT ? 1 : -1;
    }
  }
}

static inline void add_noise(const RobotLanes *robots, const AgentLanes *agent) {
  const SensorDamage *damage = &robots->model->sensor_damage;
  _Alignas(STATE_ALIGNMENT) uint32_t keys[AGENT_LANES];
  EACH_LANE {
    keys[lane] = noise_key_at(robots->noise_key[lane], robots->episode_tick[lane]);
  }
  // These rows still hold an earlier tick's noise.
  memset(sensor_rows(agent, SENSORS_CRUMBS), 0, robots->model->crumbs.sensors * sizeof keys);
  uint32_t index = NOISE_OF_READINGS;
  for (size_t i = 0; i < damage->kind_count; i++) {
    const SensorKind kind = damage->kinds[i];
    float noise = damage->noise;
    for (size_t row = kind.first; row < kind.first + kind.count; row++, index++) {
      float *readings = agent->next_observation + row * AGENT_LANES;
      EACH_LANE {
        readings[lane] = noisy_reading(kind, noise, readings[lane], noise_draw(keys[lane], index));
      }
    }
  }
}

// For so few rays, choosing among them all is faster than gathering.
static inline void reorder_rays(const RobotLanes *robots, float *readings) {
  size_t count = robots->model->rays.count;
  _Alignas(STATE_ALIGNMENT) float original[LANE_RAYS_MAX][AGENT_LANES];
  for (size_t ray = 0; ray < count; ray++) {
    EACH_LANE {
      original[ray][lane] = readings[ray * AGENT_LANES + lane];
    }
  }
  for (size_t place = 0; place < count; place++) {
    _Alignas(STATE_ALIGNMENT) float chosen[AGENT_LANES] = {0};
    for (size_t ray = 0; ray < count; ray++) {
      EACH_LANE {
        float reading = original[ray][lane];
        float kept = chosen[lane];
        chosen[lane] = robots->ray_sources[place][lane] == (int32_t)ray ? reading : kept;
      }
    }
    EACH_LANE {
      readings[place * AGENT_LANES + lane] = chosen[lane];
    }
  }
}

// As sensor_damage_apply.
static inline void damage_sensors(const RobotLanes *robots, const AgentLanes *agent) {
  const SensorDamage *damage = &robots->model->sensor_damage;
  float *readings = sensor_rows(agent, SENSORS_RAYS);
  if (damage->noise > 0) {
    add_noise(robots, agent);
  }
  if (damage->sensor_order != ORDER_STRAIGHT) {
    reorder_rays(robots, readings);
  }
  for (size_t ray = 0; damage->has_faults && ray < robots->model->rays.count; ray++) {
    float *row = readings + ray * AGENT_LANES;
    EACH_LANE {
      row[lane] = robots->ray_offsets[ray][lane] + robots->ray_scales[ray][lane] * row[lane];
    }
  }
}
