// The e-puck: four behaviours set its wheels, and the wheels move it.
#pragma once

#include "arena/model.h"

// A behaviour applies only when a sense has just given an input; otherwise the wheels run on.
KERNEL int32_t robot_is_due(Lanes lanes, size_t lane) {
  return ((ROBOT(sound_age) == 0) & (ROBOT(sound_input) != NO_INPUT)) |
         ((ROBOT(light_age) == 0) & (ROBOT(light_input) != NO_INPUT));
}

KERNEL void robot_steer(Lanes lanes, size_t lane, int32_t chosen, int32_t straightens) {
  int32_t behaviour = pick(robot_is_due(lanes, lane), chosen, NO_BEHAVIOUR);
  int32_t turn = ROBOT(turn);
  turn = pick(behaviour == straightens, 0, turn);
  turn = pick(behaviour == BEHAVIOUR_INVERT, -turn, turn);
  turn = pick(behaviour == BEHAVIOUR_LEFT, 1, turn);
  ROBOT(turn) = pick(behaviour == BEHAVIOUR_REVERSE_RIGHT, -1, turn);
  int32_t reverses = (behaviour == BEHAVIOUR_INVERT) | (behaviour == BEHAVIOUR_REVERSE_RIGHT);
  ROBOT(travel) = pick(reverses, -ROBOT(travel), ROBOT(travel));
  ROBOT(behaviour) = behaviour;
}

KERNEL void robot_draw(Lanes lanes, size_t lane) {
  ROBOT(motor_draw) = lane_draw(lanes, ACROSS(ArenaState, noise), lane);
  ROBOT(sensor_draw) = lane_draw(lanes, ACROSS(ArenaState, noise), lane);
}

KERNEL void robot_face(Lanes lanes, size_t lane) {
  Vector facing = facing_of(ROBOT(heading));
  ROBOT(facing_x) = facing.x;
  ROBOT(facing_y) = facing.y;
}

// Works out the distances from where each robot stands.
KERNEL void robot_measure(Lanes lanes) {
  const ArenaParams *params = lanes.params;
  if (!params->moves_sources) {
    EACH_LANE {
      float distance = distance_to_source((Vector){ROBOT(x), ROBOT(y)});
      ROBOT(lamp_distance) = ROBOT(speaker_distance) = ROBOT(distance) = distance;
    }
    return;
  }
  EACH_LANE {
    ROBOT(lamp_distance) = distance_to_source(from_lamp(params, ROBOT(x), ROBOT(y)));
    ROBOT(speaker_distance) = distance_to_source(from_speaker(params, ROBOT(x), ROBOT(y)));
    ROBOT(distance) = lesser(ROBOT(lamp_distance), ROBOT(speaker_distance));
  }
}

// From -1 to 1, where 1 is a whole turn anticlockwise.
KERNEL void robot_find_steering(Lanes lanes, float *steering) {
  EACH_LANE {
    steering[lane] = (float)ROBOT(turn);
  }
  if (lanes.params->damages_steering) {
    Damage damage = lanes.params->damage;
    EACH_LANE {
      steering[lane] = clamp(damage_steering(&damage, steering[lane], ROBOT(motor_draw)), -1, 1);
    }
  }
}

// Several short loops run faster than one long one, whose chain would stall the processor.
KERNEL void robot_move(Lanes lanes, const int32_t *chosen) {
  const ArenaParams *params = lanes.params;
  int32_t straightens = params->behaviour_0 == OUTPUT_0_STRAIGHTENS ? BEHAVIOUR_CONTINUE : OUTPUTS;
  float stride = params->robot_speed / MOVES_PER_SECOND;
  float turning_stride = stride * (1 + params->inner_wheel) / 2;
  float edge = params->floor_edge;
  float swing = stride / params->axle_length;
  EACH_LANE {
    robot_steer(lanes, lane, chosen[lane], straightens);
    robot_draw(lanes, lane);
  }
  float steering[LANES_MAX];
  robot_find_steering(lanes, steering);
  EACH_LANE {
    float slip = params->yaw_noise * (2 * first_unit(ROBOT(motor_draw)) - 1);
    float yaw = swing * (steering[lane] * (1 - params->inner_wheel) + slip);
    ROBOT(heading) = wrap_angle(ROBOT(heading) + yaw);
  }
  EACH_LANE {
    robot_face(lanes, lane);
  }
  EACH_LANE {
    float step = (float)ROBOT(travel) * (ROBOT(turn) == 0 ? stride : turning_stride);
    ROBOT(x) = clamp(ROBOT(x) + step * ROBOT(facing_x), -edge, edge);
    ROBOT(y) = clamp(ROBOT(y) + step * ROBOT(facing_y), -edge, edge);
    ROBOT(moves)++;
  }
  robot_measure(lanes);
}

// An EpisodeStatus, after a move.
KERNEL int32_t robot_status(Lanes lanes, size_t lane, int32_t move_limit) {
  int32_t status = ROBOT(moves) >= move_limit ? EPISODE_TRUNCATED : EPISODE_RUNNING;
  float goal = lanes.params->goal_radius * lanes.params->cell_size;
  return ROBOT(distance) <= goal ? EPISODE_TERMINATED : status;
}
