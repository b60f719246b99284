#include "maze/maze.h"
#include "golden.h"
#include "oracle/maze_track.h"

static const Scene scenes[] = {
    {"raahn", 0x864a9015547b41a2, "raahn", &two_detours, 1, 40000},
    {0},
};

GOLDEN(maze_world, scenes)
