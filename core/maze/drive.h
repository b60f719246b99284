// How each kind of drive turns an action into a move, before any wall is met. These are in float32
// and have no branches, so a robot in a vector lane gets the same bits as one alone.
#pragma once

#include "base/maths.h"
#include "learn/lanes.h"

typedef struct {
  float top_speed;   // in map units a tick; of each wheel, if it has wheels
  float full_turn;   // in radians a tick
  float speed_step;  // what a whole action adds to an inertial drive's speed
  float turn_step;   // and to its rate of turn
  float wheel_swing; // the radians that one wheel turns the robot by, at its top speed
} Drive;

// What an inertial drive keeps from one tick to the next.
typedef struct {
  float speed, turn;
} Momentum;

static inline float heading_after(float heading, float turn) {
  float turned = heading + turn;
  return unless_tiny(fabsf(turned) > PI ? wrap_angle(turned) : turned);
}

// Turns by a share of the sharpest turn, and then goes forward.
static inline Pose drive_steered(const Drive *drive, Pose from, float turn) {
  float heading = heading_after(from.heading, turn * drive->full_turn);
  Vector facing = direction(heading);
  return (Pose){from.x + drive->top_speed * facing.x, from.y + drive->top_speed * facing.y,
                heading};
}

static inline Momentum drive_accelerate(const Drive *drive, Momentum old, float turn, float speed) {
  float new_speed = old.speed + unless_tiny(speed) * drive->speed_step;
  float new_turn = old.turn + unless_tiny(turn) * drive->turn_step;
  return (Momentum){clamp(new_speed, -drive->top_speed, drive->top_speed),
                    clamp(new_turn, -drive->full_turn, drive->full_turn)};
}

// Goes along the old heading, and then turns. `facing` is direction(from.heading).
static inline Pose drive_inertial(Pose from, Vector facing, Momentum momentum) {
  return (Pose){from.x + momentum.speed * facing.x, from.y + momentum.speed * facing.y,
                heading_after(from.heading, momentum.turn)};
}

// Two wheels move the robot along an arc. The arc's chord points half of the turn to the side, and
// is shorter than the arc by sin(half) / half. `facing` is direction(from.heading).
static inline Pose drive_wheels(const Drive *drive, Pose from, Vector facing, float left,
                                float right) {
  float turn = unless_tiny(right - left) * drive->wheel_swing;
  float half = turn / 2;
  bool is_straight = fabsf(half) < 0x1p-13f;
  Vector aside = direction(half);
  float shortening = (is_straight ? 1 : aside.y) / (is_straight ? 1 : half);
  float chord = unless_tiny(left + right) * (drive->top_speed / 2) * shortening;
  return (Pose){from.x + chord * (facing.x * aside.x - facing.y * aside.y),
                from.y + chord * (facing.y * aside.x + facing.x * aside.y),
                heading_after(from.heading, turn)};
}

// The sum of the squares of the action's values, each scaled to the top speed. A drive that takes
// one value has zero for the second.
static inline float drive_effort(const Drive *drive, float first, float second) {
  float a = unless_tiny(first) * drive->top_speed;
  float b = unless_tiny(second) * drive->top_speed;
  return a * a + b * b;
}
