#include "worlds/worlds.h"

#define WORLD_ENTRY(name) &name##_world,
const World *const worlds[] = {WORLDS(WORLD_ENTRY) NULL};
