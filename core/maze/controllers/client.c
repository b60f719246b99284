#include "maze/controller.h"

const MazeController maze_client = {
    .base = {.name = "client",
             .summary = "The caller steers, and is rewarded for progress along the track or toward "
                        "the goal.",
             .takes_actions = true,
             .defaults = (const struct ParamDefault[]){{"train_ticks", 0}, {0}}},
};
