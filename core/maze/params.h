// The parameters that every controller of the maze shares.
#pragma once

#include "base/maths.h"
#include "base/params.h"

typedef enum { DRIVE_STEERED, DRIVE_INERTIAL, DRIVE_WHEELS } DriveKind;

typedef enum { CONTACT_END, CONTACT_STOP, CONTACT_SLIDE, CONTACT_BLOCK, CONTACT_STICK } Contact;

typedef enum { READING_NEARNESS, READING_SHARE, READING_DISTANCE } RayReading;

typedef enum { REWARD_PROGRESS, REWARD_EFFORT } RewardSource;

typedef enum { LAPS_CROSSINGS, LAPS_WHOLE } LapCount;

typedef enum { MODULATION_FRONT_RANGE, MODULATION_WALL_ANGLE } ModulationSource;

typedef enum { SHAPE_ROUND, SHAPE_WINDING } TrackShape;

enum { RAYS_MAX = 1024, CRUMB_SLICES_MAX = 64, CRUMB_RINGS = 3, DETOURS_MAX = 6 };

typedef struct {
  int32_t robot; // only a preset of the others
  DriveKind drive;
  float robot_radius, robot_speed, turn_rate, acceleration, turn_acceleration;
  Contact on_contact;
  bool random_start, start_in_goal;

  int32_t ray_count;
  float ray_length, ray_spread;
  RayReading ray_reading;
  bool rear_ray, goal_radar, bumpers;
  int32_t crumb_slices, crumb_cap;
  float crumb_spread, crumb_near, crumb_mid, crumb_far;
  int64_t crumb_seed, track_seed;
  int32_t crumb_count, track_detours;
  TrackShape track_shape;

  int32_t train_ticks, eval_ticks;
  float autopilot_gain, waypoint_radius, modulation_gain, modulation_reach;
  ModulationSource modulation_source;
  RewardSource reward_source;
  LapCount lap_count;
  int32_t optimal_laps, detour_laps, escape_ticks;
  float escape_distance;
} MazeParams;

// The longest move that meets no wall. Rounding can double a move that is tiny compared with the
// coordinates.
static inline double longest_move(const MazeParams *params) {
  return 2 * (double)params->robot_speed;
}

static inline float crumb_slices_per_radian(int32_t slices, float spread_in_degrees) {
  return (float)slices / (2 * (spread_in_degrees / 2 * RADIANS_PER_DEGREE));
}

// Ends the meaning of a parameter that was chosen for the share of optimal trials.
#define FITTED " Fitted on track seeds below 1,000."

// The rangefinders that are spread from left to right, which is all but any rear one.
static inline size_t fan_size(const MazeParams *params) {
  return (size_t)params->ray_count - params->rear_ray;
}

extern const Param maze_params[];
