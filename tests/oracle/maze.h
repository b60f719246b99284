// The maze straight from the paper's equations, at the default parameters: doubles, libm, and every
// ray against every wall. It shares no code with the product.
#pragma once

#include "maze/map.h"

enum {
  ORACLE_RAYS = 11,
  ORACLE_SLICES = 11,
  ORACLE_CRUMB_SENSORS = 3 * ORACLE_SLICES,
  ORACLE_FEATURES_MAX = 100,
  ORACLE_TRAIN_TICKS = 30000,
  ORACLE_EVAL_TICKS = 10000,
};

typedef struct {
  double x, y, heading;
} OraclePose;

// How far the nearest wall is along the heading, and at most `length`.
double oracle_range(const MazeMap *map, OraclePose ray, double length);
// How far the nearest wall is in any direction.
double oracle_clearance(const MazeMap *map, double x, double y);
// Whether the straight path between two points meets the segment.
bool oracle_meets(Segment segment, OraclePose from, OraclePose to);

typedef struct {
  double rays[ORACLE_RAYS];
  double crumbs[ORACLE_CRUMB_SENSORS];
} OracleSensors;

OracleSensors oracle_sense(const MazeMap *map, OraclePose pose);

// The autopilot's drive, which is the same in every trial.
typedef struct {
  OracleSensors sensors[ORACLE_TRAIN_TICKS + 1]; // before each move, and after the last
  double turns[ORACLE_TRAIN_TICKS];
  OraclePose release;
} OracleLesson;

void oracle_drive(const MazeMap *map, OracleLesson *lesson);

typedef enum { ORACLE_RAAHN, ORACLE_RNDFEAT, ORACLE_HEBB, ORACLE_RANGEFINDERS } OracleKind;

typedef struct {
  OracleKind kind;
  int features;
  double encoder_weights[ORACLE_CRUMB_SENSORS][ORACLE_FEATURES_MAX];
  double encoder_biases[ORACLE_FEATURES_MAX];
  double decoder_biases[ORACLE_CRUMB_SENSORS];
  double output_weights[ORACLE_RAYS + ORACLE_FEATURES_MAX];
} OracleNetwork;

double oracle_steer(const OracleNetwork *network, const OracleSensors *sensors);
// Runs the first `ticks` of training, and returns the mean absolute error of the last pass.
double oracle_train(OracleNetwork *network, const OracleLesson *lesson, int ticks);
// Returns the outcome's word.
const char *oracle_evaluate(const OracleNetwork *network, const MazeMap *map, OraclePose release);
