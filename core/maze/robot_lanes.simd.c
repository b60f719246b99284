// These functions follow body_move, sense and judge_move, with masks in place of their branches.
// Each loop over the lanes is short, because one long loop would run out of vector registers.
#include "maze/robot_lanes.h"
#include "maze/contact.h"
#include "maze/episode.h"
#include "maze/ray.h"

#define EACH_LANE _Pragma("omp simd") for (size_t lane = 0; lane < AGENT_LANES; lane++)

// What one tick works out on its way.
typedef struct {
  _Alignas(STATE_ALIGNMENT) float motors[2][AGENT_LANES];
  float from_x[AGENT_LANES], from_y[AGENT_LANES];
  // Where the robot would be if it met no wall.
  float to_x[AGENT_LANES], to_y[AGENT_LANES], to_heading[AGENT_LANES];
  int32_t is_stuck[AGENT_LANES];
  int32_t overlaps[AGENT_LANES], crosses[AGENT_LANES], bumpers[AGENT_LANES];
} Moves;

static inline Pose pose_in(const RobotLanes *robots, size_t lane) {
  return (Pose){robots->x[lane], robots->y[lane], robots->heading[lane]};
}

static inline Vector position_in(const RobotLanes *robots, size_t lane) {
  return (Vector){robots->x[lane], robots->y[lane]};
}

static inline Vector facing_in(const RobotLanes *robots, size_t lane) {
  return (Vector){robots->facing_x[lane], robots->facing_y[lane]};
}

static inline void take_actions(RobotLanes *robots, const AgentLanes *agent, Moves *moves) {
  const MazeModel *model = robots->model;
  memcpy(robots->applied_action, agent->action, sizeof robots->applied_action);
  memcpy(moves->motors, agent->action, sizeof moves->motors);
  if (!model->damages_steering) {
    return;
  }
  const Damage damage = model->damage;
  bool has_wheels = model->params.drive == DRIVE_WHEELS;
  EACH_LANE {
    uint32_t key = noise_key_at(robots->noise_key[lane], robots->episode_tick[lane]);
    Vector asked = {moves->motors[0][lane], moves->motors[1][lane]};
    Vector motors = damaged_motors(&damage, has_wheels, asked, key);
    moves->motors[0][lane] = motors.x;
    moves->motors[1][lane] = motors.y;
  }
}

static inline void put_target(Moves *moves, size_t lane, Pose to) {
  moves->to_x[lane] = clamp(to.x, -MAZE_EDGE, MAZE_EDGE);
  moves->to_y[lane] = clamp(to.y, -MAZE_EDGE, MAZE_EDGE);
  moves->to_heading[lane] = to.heading;
}

static inline void aim(RobotLanes *robots, Moves *moves) {
  const Body *body = &robots->model->body;
  const Drive drive = body->drive;
  int32_t sticks = body->contact == CONTACT_STICK;
  EACH_LANE {
    moves->is_stuck[lane] = robots->touching[lane] & sticks;
    moves->from_x[lane] = robots->x[lane];
    moves->from_y[lane] = robots->y[lane];
  }
  if (body->kind == DRIVE_INERTIAL) {
    EACH_LANE {
      Momentum old = {robots->speed[lane], robots->turn[lane]};
      Momentum new = drive_accelerate(&drive, old, moves->motors[0][lane], moves->motors[1][lane]);
      robots->speed[lane] = moves->is_stuck[lane] ? old.speed : new.speed;
      robots->turn[lane] = moves->is_stuck[lane] ? old.turn : new.turn;
      put_target(moves, lane, drive_inertial(pose_in(robots, lane), facing_in(robots, lane), new));
    }
  } else if (body->kind == DRIVE_WHEELS) { // NOLINT(bugprone-branch-clone): it misreads omp loops
    EACH_LANE {
      put_target(moves, lane,
                 drive_wheels(&drive, pose_in(robots, lane), facing_in(robots, lane),
                              moves->motors[0][lane], moves->motors[1][lane]));
    }
  } else {
    EACH_LANE {
      put_target(moves, lane, drive_steered(&drive, pose_in(robots, lane), moves->motors[0][lane]));
    }
  }
  EACH_LANE {
    Pose from = pose_in(robots, lane);
    Pose to = {moves->to_x[lane], moves->to_y[lane], moves->to_heading[lane]};
    moves->to_x[lane] = moves->is_stuck[lane] ? from.x : to.x;
    moves->to_y[lane] = moves->is_stuck[lane] ? from.y : to.y;
    moves->to_heading[lane] = moves->is_stuck[lane] ? from.heading : to.heading;
  }
}

// As wall_is_within, for up to 32 walls from `first` on. Each lane gets a bit for each wall.
__attribute__((always_inline)) static inline void find_walls_within(const RobotLanes *robots,
                                                                    const Moves *moves,
                                                                    size_t first, float reach,
                                                                    uint32_t *restrict found) {
  // With constant bounds, gcc gives each side of the clamp its own copy of what follows.
  float low = robots->share_bounds[0];
  float high = robots->share_bounds[1];
  EACH_LANE {
    found[lane] = 0;
  }
  size_t count = robots->model->map.wall_count - first;
  for (uint32_t i = 0; i < count && i < 32; i++) {
    const WallSpan wall = robots->walls[first + i];
    EACH_LANE {
      Vector to = {moves->to_x[lane], moves->to_y[lane]};
      float along = clamp(span_share(wall, to), low, high);
      int32_t is_within = is_shorter_than(span_offset(wall, to, along), reach);
      found[lane] |= (uint32_t)is_within << i;
    }
  }
}

__attribute__((always_inline)) static inline void meet_wall(const RobotLanes *robots, Moves *moves,
                                                            const Segment wall, bool can_cross) {
  float radius = robots->model->body.radius;
  float stride = robots->model->body.stride;
  int32_t has_bumpers = robots->model->params.bumpers;
  EACH_LANE {
    Vector from = {moves->from_x[lane], moves->from_y[lane]};
    Vector to = {moves->to_x[lane], moves->to_y[lane]};
    int32_t overlaps = wall_is_within(wall, to, radius);
    int32_t crosses = can_cross ? wall_is_crossed(wall, from, to, stride) & !overlaps : 0;
    moves->overlaps[lane] |= overlaps;
    moves->crosses[lane] |= crosses;
    moves->bumpers[lane] |=
        wall_bumpers(wall, from, facing_in(robots, lane)) & -((overlaps | crosses) & has_bumpers);
  }
}

// The tests for crossing and for bumpers are dear, so only walls near some robot are given them.
static inline void meet_walls(const RobotLanes *robots, Moves *moves) {
  const MazeModel *model = robots->model;
  bool can_cross = body_can_cross(&model->body);
  float reach = model->body.radius;
  if (can_cross) {
    reach = greater(reach, crossing_reach(model->body.stride));
  }
  EACH_LANE {
    moves->overlaps[lane] = moves->crosses[lane] = moves->bumpers[lane] = 0;
  }
  for (size_t first = 0; first < model->map.wall_count; first += 32) {
    _Alignas(STATE_ALIGNMENT) uint32_t found[AGENT_LANES];
    find_walls_within(robots, moves, first, reach, found);
    if (!can_cross && !model->params.bumpers) {
      EACH_LANE {
        moves->overlaps[lane] |= found[lane] != 0;
      }
      continue;
    }
    uint32_t near = 0;
#pragma omp simd reduction(| : near)
    for (size_t lane = 0; lane < AGENT_LANES; lane++) {
      near |= found[lane] & -(uint32_t)!robots->is_settled[lane];
    }
    for (; near != 0; near &= near - 1) {
      Segment wall = model->map.walls[first + (size_t)__builtin_ctz(near)];
      if (can_cross) {
        meet_wall(robots, moves, wall, true);
      } else {
        meet_wall(robots, moves, wall, false);
      }
    }
  }
}

static inline void travel(RobotLanes *robots, Moves *moves) {
  const MazeModel *model = robots->model;
  meet_walls(robots, moves);
  int32_t sticks = model->body.contact == CONTACT_STICK;
  EACH_LANE {
    int32_t meets = moves->overlaps[lane] | moves->crosses[lane];
    int32_t touching = meets | moves->is_stuck[lane];
    int32_t stays = moves->crosses[lane] | (meets & !sticks);
    Vector from = position_in(robots, lane);
    Vector to = {moves->to_x[lane], moves->to_y[lane]};
    robots->x[lane] = stays ? from.x : to.x;
    robots->y[lane] = stays ? from.y : to.y;
    robots->heading[lane] = moves->to_heading[lane];
    int32_t pressed = moves->bumpers[lane] & -(moves->is_stuck[lane] | !sticks);
    int32_t kept = robots->bumpers[lane];
    robots->bumpers[lane] = robots->is_settled[lane] ? kept : pressed;
    robots->is_settled[lane] = moves->is_stuck[lane];
    robots->events[lane] = (uint32_t)(touching & !robots->touching[lane]) * EVENT_CRASH;
    robots->touching[lane] = touching;
  }
  EACH_LANE {
    Vector facing = direction(robots->heading[lane]);
    robots->facing_x[lane] = facing.x;
    robots->facing_y[lane] = facing.y;
  }
}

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

// A wall is seldom seen edge-on, so all are first taken as they are, and such a robot's are redone.
static inline void sight_walls(const RobotLanes *robots, Sightings *walls) {
  const MazeMap *map = &robots->model->map;
  int32_t sees_edge[AGENT_LANES] = {0};
  for (size_t i = 0; i < map->wall_count; i++) {
    const Segment wall = map->walls[i];
    EACH_LANE {
      Vector a = {wall.x1 - robots->x[lane], wall.y1 - robots->y[lane]};
      Vector b = {wall.x2 - robots->x[lane], wall.y2 - robots->y[lane]};
      sees_edge[lane] |= is_edge_on(a, b);
      put_sighting(&walls[i], lane, sighting_between(a, b));
    }
  }
  int32_t any = 0;
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    any |= sees_edge[lane];
  }
  for (size_t lane = 0; any && lane < AGENT_LANES; lane++) {
    for (size_t i = 0; sees_edge[lane] && i < map->wall_count; i++) {
      put_sighting(&walls[i], lane, sighting_of(&map->walls[i], position_in(robots, lane)));
    }
  }
}

// Three rays share each wall's loads, and still fit the registers.
enum { RAYS_AT_ONCE = 3 };
_Static_assert(LANE_RAYS_MAX % RAYS_AT_ONCE == 0,
               "the last rays are cast with some that are not there");

static inline void cast_rays(const RobotLanes *robots, const Sightings *walls, size_t first,
                             float ranges[][AGENT_LANES]) {
  const Rays *rays = &robots->model->rays;
  _Alignas(STATE_ALIGNMENT) float x[RAYS_AT_ONCE][AGENT_LANES], y[RAYS_AT_ONCE][AGENT_LANES],
      nearest[RAYS_AT_ONCE][AGENT_LANES];
  float none = rays->per_length / 2;
  float length = rays->length;
  for (size_t ray = 0; ray < RAYS_AT_ONCE; ray++) {
    size_t index = first + ray < rays->count ? first + ray : first;
    Vector aim = {rays->ahead[index], rays->left[index]};
    EACH_LANE {
      Vector way = ray_way(aim, facing_in(robots, lane));
      x[ray][lane] = way.x;
      y[ray][lane] = way.y;
      nearest[ray][lane] = none;
    }
  }
  for (const Sightings *wall = walls; wall < walls + robots->model->map.wall_count; wall++) {
    EACH_LANE {
      Sighting seen = {{wall->first_x[lane], wall->first_y[lane]},
                       {wall->last_x[lane], wall->last_y[lane]},
                       wall->scale[lane]};
      nearest[0][lane] = greater(nearness(seen, x[0][lane], y[0][lane]), nearest[0][lane]);
      nearest[1][lane] = greater(nearness(seen, x[1][lane], y[1][lane]), nearest[1][lane]);
      nearest[2][lane] = greater(nearness(seen, x[2][lane], y[2][lane]), nearest[2][lane]);
    }
  }
  for (size_t ray = 0; ray < RAYS_AT_ONCE; ray++) {
    EACH_LANE {
      ranges[ray][lane] = lesser(1 / nearest[ray][lane], length);
    }
  }
}

static inline float *sensor_rows(const AgentLanes *agent, size_t kind) {
  return agent->next_observation + agent->agent->interface.sensors[kind].first * AGENT_LANES;
}

static inline void sense_walls(RobotLanes *robots, AgentLanes *agent) {
  const MazeModel *model = robots->model;
  const Rays rays = model->rays;
  Sightings walls[LANE_WALLS_MAX];
  _Alignas(STATE_ALIGNMENT) float ranges[LANE_RAYS_MAX][AGENT_LANES];
  sight_walls(robots, walls);
  for (size_t first = 0; first < rays.count; first += RAYS_AT_ONCE) {
    cast_rays(robots, walls, first, ranges + first);
  }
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

// Any crumb sensors see no crumbs, and their rows stay zero.
static inline void sense_the_rest(const RobotLanes *robots, const AgentLanes *agent) {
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

static inline void count_ticks(RobotLanes *robots, AgentLanes *agent) {
  const MazeParams *params = &robots->model->params;
  int32_t escape_ticks = params->escape_ticks;
  int32_t may_escape[AGENT_LANES];
  int32_t any = 0;
#pragma omp simd reduction(| : any)
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    agent->tick[lane] = (int32_t)robots->episode_tick[lane]++;
    int32_t is_clean =
        (robots->clean_ticks[lane] == robots->judged_ticks[lane]) & !robots->touching[lane];
    robots->clean_ticks[lane] += is_clean;
    robots->judged_ticks[lane]++;
    may_escape[lane] =
        is_clean & !robots->escaped[lane] & (robots->judged_ticks[lane] <= escape_ticks);
    any |= may_escape[lane];
  }
  if (!any) {
    return;
  }
  float distance = params->escape_distance;
  EACH_LANE {
    Vector release = {robots->release_x[lane], robots->release_y[lane]};
    robots->escaped[lane] |=
        may_escape[lane] & has_escaped(release, position_in(robots, lane), distance);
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

// Few moves end near the goal, and only those are given the exact test.
static inline void watch_goal(RobotLanes *robots, const Moves *moves) {
  const MazeModel *model = robots->model;
  double near = 1.01 * ((double)model->map.goal_radius + longest_move(&model->params));
  int32_t any = 0;
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    any |= -robots->progress[lane] <= near;
  }
  for (size_t lane = 0; any && lane < AGENT_LANES; lane++) {
    Vector from = {moves->from_x[lane], moves->from_y[lane]};
    if (reaches_goal(&model->map, from, position_in(robots, lane))) {
      robots->events[lane] |= EVENT_GOAL;
    }
  }
}

static inline void reward(RobotLanes *robots, AgentLanes *agent, const Moves *moves) {
  const MazeModel *model = robots->model;
  double gained[AGENT_LANES] = {0};
  if (model->course.kind == COURSE_GOAL) {
    Vector goal = model->map.goal;
    double speed = (double)model->params.robot_speed;
    EACH_LANE {
      double progress = progress_to_goal(goal, position_in(robots, lane));
      gained[lane] = (progress - robots->progress[lane]) / speed;
      robots->progress[lane] = progress;
    }
    watch_goal(robots, moves);
  }
  if (model->params.reward_source == REWARD_EFFORT) {
    const Drive drive = model->body.drive;
    EACH_LANE {
      gained[lane] =
          0 - (double)drive_effort(&drive, moves->motors[0][lane], moves->motors[1][lane]);
    }
  }
  EACH_LANE {
    robots->reward[lane] += gained[lane];
    agent->reward[lane] = (float)gained[lane];
  }
}

static inline LaneEnds find_ends(RobotLanes *robots, LaneMask busy) {
  int32_t eval_ticks = robots->model->params.eval_ticks;
  int32_t is_done[AGENT_LANES];
  int32_t any = 0;
#pragma omp simd reduction(| : any)
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    uint32_t events = robots->events[lane];
    uint32_t times_out = (robots->judged_ticks[lane] >= eval_ticks) & !(events & EVENT_GOAL);
    robots->events[lane] = events |= times_out * EVENT_TIME_LIMIT;
    is_done[lane] = ((events & robots->stopping_events[lane]) != 0) |
                    (robots->episode_tick[lane] >= robots->until[lane]);
    any |= is_done[lane];
  }
  LaneEnds ends = {0};
  for (LaneMask rest = any ? busy : 0; rest != 0; rest &= rest - 1) {
    size_t lane = first_lane(rest);
    ends.done |= (LaneMask)is_done[lane] << lane;
    ends.terminated |= (LaneMask)((robots->events[lane] & EVENT_GOAL) != 0) << lane;
  }
  return ends;
}

LaneEnds SIMD_NAME(robot_lanes_move)(RobotLanes *restrict robots, AgentLanes *restrict agent,
                                     LaneMask busy) {
  Moves moves;
  take_actions(robots, agent, &moves);
  aim(robots, &moves);
  travel(robots, &moves);
  sense_walls(robots, agent);
  sense_the_rest(robots, agent);
  count_ticks(robots, agent);
  damage_sensors(robots, agent);
  reward(robots, agent, &moves);
  return find_ends(robots, busy);
}
