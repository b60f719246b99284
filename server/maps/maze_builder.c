// What the readers of other programs' mazes share.
#include "maps/draft.h"

#include <assert.h>
#include <stdlib.h>

// An array doubles whenever its count reaches a power of two. NULL leaves the old one in place.
static void *room_for_item(void *items, size_t count, size_t item_size) {
  bool is_full = (count & (count - 1)) == 0;
  return is_full ? reallocarray(items, count ? 2 * count : 1, item_size) : items;
}

static bool note_wall_line(MazeMap *maze, size_t line, Error *error) {
  size_t *lines = room_for_item(maze->wall_lines, maze->wall_count, sizeof *lines);
  if (!lines) {
    return FAIL_NO_MEMORY(error);
  }
  maze->wall_lines = lines;
  lines[maze->wall_count] = line;
  return true;
}

bool maze_add_wall(MazeMap *maze, const double ends[4], size_t line, Error *error) {
  assert(maze->wall_count == 0 || (line > 0) == (maze->wall_lines != NULL));
  if (maze->wall_count == MAZE_WALLS_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "line %zu: this wall is past the limit of %d walls", line,
                MAZE_WALLS_MAX);
  }
  for (int i = 0; i < 4; i++) {
    if (fabs(ends[i]) > MAP_NUMBER_MAX) {
      return FAIL(error, ERROR_LIMIT, "", "line %zu: this wall reaches past the limit of %d", line,
                  MAP_NUMBER_MAX);
    }
  }
  Segment *walls = room_for_item(maze->walls, maze->wall_count, sizeof *walls);
  if (!walls) {
    return FAIL_NO_MEMORY(error);
  }
  maze->walls = walls;
  if (line > 0 && !note_wall_line(maze, line, error)) {
    return false;
  }
  walls[maze->wall_count++] = (Segment){stored_number(ends[0]), stored_number(ends[1]),
                                        stored_number(ends[2]), stored_number(ends[3])};
  return true;
}

// Every length keeps the proportion that it has to the default robot, whose radius is 10. The robot
// turns faster than that one, so that it can turn round in a passage three times its own width.
bool draft_size_robot(MapDraft *draft, double radius, Error *error) {
  return draft_set_params(
      draft, error,
      "{\"robot_radius\":%.6g,\"robot_speed\":%.6g,\"turn_rate\":15,\"on_contact\":\"stop\","
      "\"ray_length\":%.6g,\"crumb_near\":%.6g,\"crumb_mid\":%.6g,\"crumb_far\":%.6g,"
      "\"waypoint_radius\":%.6g,\"modulation_reach\":%.6g,\"escape_distance\":%.6g}",
      radius, radius / 2, 20 * radius, 13.25 * radius, 26.85 * radius, 40 * radius, 4 * radius,
      40 * radius, 40 * radius);
}
