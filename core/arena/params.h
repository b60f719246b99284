// The parameters of the world, which every controller shares.
#pragma once

#include "base/damage.h"

enum {
  GRID_SIDE = 7,
  MOVES_PER_SECOND = 20, // the robot senses, chooses and moves once in 50 ms
  SECONDS_MAX = 86400,
  MOVES_MAX = SECONDS_MAX * MOVES_PER_SECOND,
  MEMORY_SLOTS = 64,
};

#define FLOOR_EDGE_MAX 1000

typedef enum { SENSES_BOTH, SENSES_LIGHT, SENSES_SOUND } Senses;
typedef enum { OUTPUT_0_STRAIGHTENS, OUTPUT_0_KEEPS } FirstBehaviour;

typedef struct {
  int32_t start_column, start_row;
  float cell_size, goal_radius, floor_edge, time_limit;

  float robot_speed, robot_radius, axle_length, inner_wheel, yaw_noise;
  FirstBehaviour behaviour_0;

  float lamp_x, lamp_y, speaker_x, speaker_y;
  float light_strength, light_ambient, light_saturation, light_half_angle, light_axis;
  float sound_strength, sound_reach, ripple_depth, ripple_length, ripple_phase_x, ripple_phase_y;
  float motor_noise, motor_jitter;

  Senses senses;
  float sound_noise, light_noise;
  int32_t sound_period, light_period, input_hold;
  int32_t sound_memory, light_memory, imprint_period;
  float sound_rise, sound_fall, light_threshold, light_fall;

  bool teacher;
  float teacher_alone;

  // Not in the table.
  Damage damage;
  bool damages_steering, moves_sources;
} ArenaParams;

extern const Param arena_params[];

// The table, the damage, and what follows from them.
ArenaParams arena_params_of(const Settings *settings);

// settings_read, with each real passed through unless_negligible.
void arena_params_read(const Settings *settings, const Param *table, void *destination);
