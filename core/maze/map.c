#include "maze/map.h"

#include <stdlib.h>

void maze_map_clear(MazeMap *map) {
  free(map->walls);
  free(map->wall_lines);
  free(map->crumbs);
  free(map->autopilot);
  free(map->gates);
  *map = (MazeMap){0};
}
