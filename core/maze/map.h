// A maze as it was drawn. Every number is finite and within MAZE_COORDINATE_MAX.
#pragma once

#include "base/maths.h"
#include "base/sink.h"

#include <stddef.h>

enum {
  MAZE_WALLS_MAX = 200000,
  MAZE_CRUMBS_MAX = 100000,
  MAZE_WAYPOINTS_MAX = 10000,
  MAZE_GATES_MAX = 32,
  MAZE_COORDINATE_MAX = 1000000,
};

typedef struct {
  float x1, y1, x2, y2;
} Segment;

typedef enum { GATE_LAP, GATE_OPTIMAL, GATE_DETOUR } GateKind;

extern const char *const gate_kinds[];

// Crossed forwards when (x - x1)(y2 - y1) - (y - y1)(x2 - x1) turns positive.
typedef struct {
  char name[64];
  GateKind kind;
  Segment line;
} Gate;

typedef struct {
  Segment *walls;
  Vector *crumbs;
  Vector *autopilot; // waypoints of a closed route
  Gate *gates;
  size_t wall_count, crumb_count, waypoint_count, gate_count;
  Pose start;
  bool has_goal;
  Vector goal;
  float goal_radius;
  bool has_lap_center; // laps are turns around this point, on a map with no lap gate
  Vector lap_center;
  // Where a text or XML file gave the start and each wall, for messages; else 0 and NULL.
  size_t start_line, *wall_lines;
} MazeMap;

// The members of hebbd's JSON for it. Only `walls` is written when it is empty.
void maze_map_write_members(Sink *sink, const MazeMap *map);

// Frees the arrays, which come from malloc.
void maze_map_clear(MazeMap *map);
