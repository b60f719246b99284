// What steers the robot. A new controller is a file in controllers/ and a line in MAZE_CONTROLLERS.
#pragma once

#include "maze/model.h"

// The default comes first.
#define MAZE_CONTROLLERS(X)                                                                        \
  X(raahn)                                                                                         \
  X(rndfeat)                                                                                       \
  X(hebb)                                                                                          \
  X(rangefinders)                                                                                  \
  X(client)

// One that takes actions leaves every function NULL.
struct MazeController {
  Controller base;
  bool needs_crumbs;
  size_t plan_size;
  // Fills the zeroed `model->plan`, adds its fields to the layout, and says what scratch it needs.
  bool (*prepare)(MazeModel *model, Error *error);
  // Draws its first weights. `refresh` follows.
  void (*start)(const MazeModel *model, MazeState *state);
  // Rebuilds its caches from its fields and the sensors.
  void (*refresh)(const MazeModel *model, MazeState *state);
  // The turn that it would make now, from -1 to 1.
  float (*steer)(const MazeModel *model, const MazeState *state);
  // Follows each move, in either phase. The sensors are new, and its caches are not yet.
  void (*update)(const MazeModel *model, MazeState *state, void *scratch);
  // Nanoseconds that it adds to the next `ticks`, of which the first `training` are in that phase.
  double (*cost)(const MazeModel *model, const MazeState *state, int64_t ticks, int64_t training);
};

#define DECLARE_CONTROLLER(name) extern const MazeController maze_##name;
MAZE_CONTROLLERS(DECLARE_CONTROLLER)
#undef DECLARE_CONTROLLER
