#include "maze/maze.h"
#include "golden.h"
#include "oracle/maze_track.h"

static const Scene scenes[] = {
    {"raahn", 0x79d016705490b2d8, "raahn", &two_detours, 1, 40000},
    {0},
};

GOLDEN(maze_world, scenes)
