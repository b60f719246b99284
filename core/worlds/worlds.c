#include "worlds/worlds.h"

#include "arena/arena.h"
#include "maze/maze.h"

const World *const worlds[] = {&maze_world, &arena_world, NULL};
