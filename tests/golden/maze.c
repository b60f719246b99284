#include "maze/maze.h"
#include "golden.h"
#include "oracle/maze_track.h"

static const Scene scenes[] = {
    {"raahn", 0x7d0a2676a3cb3f3d, "raahn", &two_detours, 1, 40000},
    {0},
};

GOLDEN(maze_world, scenes)
