#include "maze/robot_lanes.h"

#include "maze/episode.h"

#include <assert.h>

bool robot_lanes_suit(const MazeModel *model) {
  bool is_small = model->map.wall_count <= LANE_WALLS_MAX && model->rays.count <= LANE_RAYS_MAX;
  bool has_no_laps = model->map.gate_count == 0 && model->course.lap == 0;
  bool has_plain_sensors = model->crumbs.count == 0 && !model->sensor_damage.damage_modulation &&
                           model->params.modulation_source == MODULATION_FRONT_RANGE;
  return is_small && has_no_laps && has_plain_sensors && body_moves_whole(&model->body) &&
         model->course.kind != COURSE_ROUTE;
}

static void prepare_walls(RobotLanes *robots, const MazeModel *model) {
  float longest = 0; // side of any box
  for (size_t i = 0; i < LANE_WALLS_MAX; i++) {
    Segment box = {INFINITY, INFINITY, INFINITY, INFINITY};
    if (i < model->map.wall_count) {
      box = segments_bounds(&model->map.walls[i], 1);
      robots->spans[i] = wall_span(model->map.walls[i]);
      longest = greater(longest, greater(box.x2 - box.x1, box.y2 - box.y1));
    }
    robots->boxes.low_x[i] = box.x1;
    robots->boxes.low_y[i] = box.y1;
    robots->boxes.high_x[i] = box.x2;
    robots->boxes.high_y[i] = box.y2;
  }
  // wall_offset measures from a wall's start, so rounding can move the far end of a long wall.
  robots->touch_reach = (float)model->body.grid.reach + 0x1p-21f * longest;
  robots->sight_reach =
      (float)(SIGHT_DOUBT * (double)model->rays.length + longest_move(&model->params));
}

void robot_lanes_start(RobotLanes *robots, const MazeModel *model, const Rollout *any) {
  robots->model = model;
  robots->move = SIMD_PICK(model->base.simd, robot_lanes_move);
  robots->share_bounds[0] = 0;
  robots->share_bounds[1] = 1;
  prepare_walls(robots, model);
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    robot_lanes_enter(robots, lane, any);
  }
}

void robot_lanes_enter(RobotLanes *robots, size_t lane, const Rollout *rollout) {
  const MazeModel *model = robots->model;
  const MazeState *state = maze_state(rollout->state);
  assert(state->phase == PHASE_EVALUATION && rollout_is_due(rollout));
  Pose pose = state->pilot.pose;
  Vector facing = direction(pose.heading);
  robots->x[lane] = pose.x;
  robots->y[lane] = pose.y;
  robots->heading[lane] = pose.heading;
  robots->facing_x[lane] = facing.x;
  robots->facing_y[lane] = facing.y;
  robots->speed[lane] = state->motion.momentum.speed;
  robots->turn[lane] = state->motion.momentum.turn;
  robots->applied_action[0][lane] = state->applied_action[0];
  robots->applied_action[1][lane] = state->applied_action[1];
  robots->front[lane] = rays_front(&model->rays, floats_at(&state->base, model->ranges_at));
  robots->raw_modulation[lane] = state->raw_modulation;
  robots->touching[lane] = state->touching;
  robots->bumpers[lane] = state->motion.bumpers;
  robots->is_settled[lane] = false;
  robots->noise_key[lane] = noise_key(state->base.seed);
  RayFaults faults = ray_faults(&model->sensor_damage, &state->base);
  for (size_t ray = 0; model->sensor_damage.apply && ray < model->rays.count; ray++) {
    robots->ray_sources[ray][lane] = faults.sources[ray];
    robots->ray_scales[ray][lane] = faults.scales[ray];
    robots->ray_offsets[ray][lane] = faults.offsets[ray];
  }

  robots->judged_ticks[lane] = state->judge.ticks;
  robots->clean_ticks[lane] = state->judge.clean_ticks;
  robots->escaped[lane] = state->judge.escaped;
  robots->release_x[lane] = state->judge.release.x;
  robots->release_y[lane] = state->judge.release.y;
  robots->progress[lane] = state->cursor.progress;

  // An episode is shorter than 2^32 ticks.
  robots->episode_tick[lane] = (uint32_t)state->base.episode_tick;
  robots->until[lane] = rollout->until < UINT32_MAX ? (uint32_t)rollout->until : UINT32_MAX;
  robots->events[lane] = rollout->events;
  robots->stopping_events[lane] =
      rollout->stops_at_events ? UINT32_MAX : EVENT_GOAL | EVENT_TIME_LIMIT;
  robots->reward[lane] = rollout->reward;
}

void robot_lanes_leave(const RobotLanes *robots, size_t lane, Rollout *rollout) {
  MazeState *state = (MazeState *)rollout->state;
  if (robots->episode_tick[lane] == state->base.episode_tick) {
    return;
  }
  state->pilot.pose = (Pose){robots->x[lane], robots->y[lane], robots->heading[lane]};
  state->motion = (Motion){{robots->speed[lane], robots->turn[lane]}, robots->bumpers[lane]};
  state->applied_action[0] = robots->applied_action[0][lane];
  state->applied_action[1] = robots->applied_action[1][lane];
  state->raw_modulation = robots->raw_modulation[lane];
  state->touching = robots->touching[lane];
  state->judge.ticks = robots->judged_ticks[lane];
  state->judge.clean_ticks = robots->clean_ticks[lane];
  state->judge.escaped = robots->escaped[lane];
  state->base.episode_tick = robots->episode_tick[lane];
  rollout->events = robots->events[lane];
  rollout->reward = robots->reward[lane];
  if (rollout->events & EVENT_GOAL) {
    state->judge.reached_goal = true;
    state->base.status = EPISODE_TERMINATED;
  } else if (rollout->events & EVENT_TIME_LIMIT) {
    state->base.status = EPISODE_TRUNCATED;
  }
  maze_rebuild_caches(robots->model, state);
}
