// The maze's built-in controllers. A new one is a file in controllers/ and a line in
// MAZE_CONTROLLERS. It implements base/controller.h, and layers/ has ready parts.
#pragma once

#include "base/world.h"
#include "learn/lanes.h"
#include "maze/params.h"

// The default comes first.
#define MAZE_CONTROLLERS(X)                                                                        \
  X(maze_raahn)                                                                                    \
  X(maze_rndfeat)                                                                                  \
  X(maze_hebb)                                                                                     \
  X(maze_rangefinders)                                                                             \
  X(maze_raahn_autonomous)                                                                         \
  X(maze_raahn_coached)                                                                            \
  X(maze_raahn_trace)                                                                              \
  X(maze_client)

// The places of the maze's kinds of sensor in its Interface.
enum { SENSORS_RAYS, SENSORS_CRUMBS, SENSORS_RADAR, SENSORS_BUMPERS };

// The places of its signals in a Step. Only a controller with a teacher is given the last two:
// whether the robot drove with the teacher beside it, and the teacher's turn, or 0.
enum { SIGNAL_MODULATION, SIGNAL_TOUCHING, SIGNAL_COACHED, SIGNAL_CORRECTION, MAZE_SIGNALS };

_Static_assert((int)LANES == AGENT_LANES, "the kernels' blocks are an observation's");

static inline Slice ray_sensors(const Agent *agent) {
  return agent->interface.sensors[SENSORS_RAYS];
}

static inline Slice crumb_sensors(const Agent *agent) {
  return agent->interface.sensors[SENSORS_CRUMBS];
}

// Whether the robot now drives with a teacher beside it, as a readout.
void maze_write_coached(Sink *sink, const Model *model, const State *state);

#define DECLARE_CONTROLLER(name) extern const Controller name;
MAZE_CONTROLLERS(DECLARE_CONTROLLER)
#undef DECLARE_CONTROLLER
