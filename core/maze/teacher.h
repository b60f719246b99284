// A teacher, for a controller that lists teacher_params among its own. In the last part of training
// the robot drives, and the teacher, who reads the map, steers whenever it strays.
#pragma once

#include "base/world.h"
#include "maze/autopilot.h"

typedef struct {
  float coached_share, teacher_sight, teacher_smoothing, teacher_tolerance;
  int64_t autopilot_ticks; // of training, before the robot drives; all of them with no teacher
} Teacher;

extern const Param teacher_params[];

bool teacher_is_asked_for(const Controller *controller);
// Of a model with these settings, which has a teacher.
Teacher teacher_read(const Settings *settings);

// Returns the sharpest turn toward the route, or 0 while the robot heads near enough to it. It also
// moves the autopilot's waypoint on, to the one that is next ahead of the robot.
float teacher_correct(const Teacher *teacher, const MazeMap *map, Pilot *pilot);
