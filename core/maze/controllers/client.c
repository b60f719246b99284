#include "maze/controller.h"

const Controller maze_client = {
    .name = "client",
    .summary =
        "The caller steers, and is rewarded for progress along the track or toward the goal.",
    .takes_actions = true,
};
