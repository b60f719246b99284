#include "maze/floor.h"

#include "maze/body.h"

#include <stdlib.h>

// The floor is explored on a lattice through the start. These bound its size and the work.
enum {
  NODES_FREE = 1 << 15,
  NODES_PER_WALL = 256,
  NODES_MAX = 1 << 20,
  NODES_ENOUGH = 16,
  WALL_TESTS_MAX = 1 << 26,
};

typedef struct {
  Body body;
  Vector start;
  int32_t start_column, start_row, columns, rows;
  uint8_t *reached;
  int32_t *nodes; // those reached, in the order found
  size_t node_count;
  size_t wall_tests;
} Floor;

static Vector node_position(const Floor *floor, int32_t node) {
  int32_t column = node % floor->columns - floor->start_column;
  int32_t row = node / floor->columns - floor->start_row;
  return (Vector){floor->start.x + (float)column * floor->body.stride,
                  floor->start.y + (float)row * floor->body.stride};
}

static bool passable(Floor *floor, Vector from, Vector to) {
  GridList near = grid_near(&floor->body.grid, from);
  floor->wall_tests += near.end - near.first;
  return floor->wall_tests <= WALL_TESTS_MAX && body_blocker(&floor->body, from, to) == NO_WALL;
}

static void explore(Floor *floor) {
  floor->nodes[floor->node_count++] = floor->start_row * floor->columns + floor->start_column;
  floor->reached[floor->nodes[0]] = true;
  for (size_t next = 0; next < floor->node_count; next++) {
    int32_t node = floor->nodes[next];
    for (int side = 0; side < 4; side++) {
      int32_t column = node % floor->columns + (side == 0) - (side == 1);
      int32_t row = node / floor->columns + (side == 2) - (side == 3);
      int32_t neighbour = row * floor->columns + column;
      if (column >= 0 && column < floor->columns && row >= 0 && row < floor->rows &&
          !floor->reached[neighbour] &&
          passable(floor, node_position(floor, node), node_position(floor, neighbour))) {
        floor->reached[neighbour] = true;
        floor->nodes[floor->node_count++] = neighbour;
      }
    }
  }
}

static bool floor_build(Floor *floor, const MazeMap *map, const MazeParams *params, Error *error) {
  Vector start = floor->start = position_of(map->start);
  Segment walls = segments_bounds(map->walls, map->wall_count);
  Segment box = segments_bounds((Segment[]){walls, {start.x, start.y, start.x, start.y}}, 2);
  float nodes = lesser((float)(NODES_FREE + NODES_PER_WALL * map->wall_count), NODES_MAX);
  float spacing = params->robot_radius;
  while (((box.x2 - box.x1) / spacing + 1) * ((box.y2 - box.y1) / spacing + 1) > nodes) {
    spacing *= 1.125f;
  }
  floor->start_column = (int32_t)((start.x - box.x1) / spacing);
  floor->start_row = (int32_t)((start.y - box.y1) / spacing);
  floor->columns = floor->start_column + 1 + (int32_t)((box.x2 - start.x) / spacing);
  floor->rows = floor->start_row + 1 + (int32_t)((box.y2 - start.y) / spacing);
  size_t count = (size_t)floor->columns * (size_t)floor->rows;
  floor->reached = calloc(count, sizeof *floor->reached);
  floor->nodes = calloc(count, sizeof *floor->nodes);
  if (!floor->reached || !floor->nodes) {
    return FAIL_NO_MEMORY(error);
  }
  return body_build(&floor->body, map, params, spacing, error);
}

static Vector draw_point(Floor *floor, Random *random) {
  Vector node = node_position(floor, floor->nodes[random_below(random, floor->node_count)]);
  float half = floor->body.stride / 2;
  Vector beside = node;
  beside.x += random_between(random, -half, half);
  beside.y += random_between(random, -half, half);
  return passable(floor, node, beside) ? beside : node;
}

static bool check_explored(const Floor *floor, const MazeMap *map, Error *error) {
  if (floor->wall_tests > WALL_TESTS_MAX) {
    return FAIL(error, ERROR_LIMIT, "map.walls",
                "the walls are too crowded for crumb_seed or random_start: finding the open floor "
                "takes over %d tests against a wall",
                WALL_TESTS_MAX);
  }
  if (map->wall_count == 0) {
    return FAIL(error, ERROR_INVALID, "map.walls",
                "crumb_seed and random_start need walls, to bound the floor");
  }
  if (floor->node_count < NODES_ENOUGH && floor->body.stride > floor->body.radius) {
    return FAIL(error, ERROR_LIMIT, "map.walls",
                "the floor around the start is too small a part of the map for crumb_seed or "
                "random_start, which explore it in steps of %g: remove far walls",
                (double)floor->body.stride);
  }
  return true;
}

bool floor_scatter(const MazeMap *map, const MazeParams *params, Random random, Vector *points,
                   size_t count, Error *error) {
  Floor floor = {0};
  bool done = floor_build(&floor, map, params, error);
  if (done) {
    explore(&floor);
    for (size_t i = 0; i < count; i++) {
      points[i] = draw_point(&floor, &random);
    }
    done = check_explored(&floor, map, error);
  }
  grid_clear(&floor.body.grid);
  free(floor.reached);
  free(floor.nodes);
  return done;
}
