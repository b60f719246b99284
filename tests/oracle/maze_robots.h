// Lehman's robot and Kheperax's, from their descriptions: doubles, libm, and every wall tested.
// They share no code with the product.
#pragma once

#include "oracle/maze.h"

typedef struct {
  OraclePose pose;
  double speed, degrees_a_tick;
  double observation[10];
  double margin; // how far the last move was from meeting a wall, or from missing it
} OracleLehman;

void oracle_lehman_step(OracleLehman *robot, const MazeMap *map, double turn, double speed);

typedef struct {
  OraclePose pose;
  double observation[5];
  double reward;
} OracleKhepera;

void oracle_khepera_step(OracleKhepera *robot, const MazeMap *map, double left, double right);
