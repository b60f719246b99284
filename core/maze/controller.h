// What steers the robot. A new controller is a file in controllers/ and a line in MAZE_CONTROLLERS.
//
// `steer` alone makes one that reads sensed_now. To have parameters or a memory, it adds `prepare`,
// and to change that memory, `learn`. The rest is optional. layers/ has ready parts.
#pragma once

#include "maze/model.h"

// The default comes first.
#define MAZE_CONTROLLERS(X)                                                                        \
  X(raahn)                                                                                         \
  X(rndfeat)                                                                                       \
  X(hebb)                                                                                          \
  X(rangefinders)                                                                                  \
  X(raahn_autonomous)                                                                              \
  X(raahn_coached)                                                                                 \
  X(raahn_trace)                                                                                   \
  X(client)

// What a controller can learn from.
typedef struct {
  const float *sensed; // before the move, laid out as a state's is
  float action, modulation;
  int64_t tick; // of the episode, from 1
  bool training;
  void *scratch; // of the size that `prepare` asked for
} Move;

// One that takes actions leaves every function NULL.
struct MazeController {
  Controller base;
  bool needs_crumbs; // refuses a map that has none
  size_t plan_size;
  // Fills the zeroed `model->plan`, adds its fields with field_add, and sets any scratch_size.
  bool (*prepare)(MazeModel *model, Error *error);
  // Draws its first weights. `refresh` follows.
  void (*start)(const MazeModel *model, MazeState *state);
  // Puts its fields in order after they were written from outside.
  void (*refresh)(const MazeModel *model, MazeState *state);
  // The turn that it would make now, from -1 to 1.
  float (*steer)(const MazeModel *model, const MazeState *state);
  // Drives in training, in place of the autopilot. It may read the map and learn, and its
  // trials do not share their training.
  float (*coach)(const MazeModel *model, MazeState *state);
  // Follows each move. Trials share their training, so in that phase only the controller's own part
  // of `state` is up to date.
  void (*learn)(const MazeModel *model, MazeState *state, const Move *move);
  // Nanoseconds that it adds to the next `ticks`, of which the first `training` are in that phase.
  // Needed only where that is more than a tick's own hundred or so.
  double (*cost)(const MazeModel *model, const MazeState *state, int64_t ticks, int64_t training);
};

#define DECLARE_CONTROLLER(name) extern const MazeController maze_##name;
MAZE_CONTROLLERS(DECLARE_CONTROLLER)
#undef DECLARE_CONTROLLER
