// The arena and its rate network in plain double precision, written from the paper's equations. It
// shares only parameters and random streams with the simulation.
#pragma once

#include "arena/params.h"
#include "base/random.h"

typedef struct {
  ArenaParams params;
  double learning_rate, view_edge;
  Random noise;
  struct {
    double slip, motors, sound, light;
  } draws;
  int moves;
  double x, y, heading;
  double left_wheel, right_wheel; // m/s
  double sounds[MEMORY_SLOTS], lights[MEMORY_SLOTS], imprint;
  double inputs[7], weights[7][4];
  bool arrived;
} OracleTrial;

// `settings` are those of `fnn`, with inputs that are not held.
void oracle_start(OracleTrial *trial, const Settings *settings, uint64_t seed);
// Returns whether the trial goes on.
bool oracle_move(OracleTrial *trial);
