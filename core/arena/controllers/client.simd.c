// The caller chooses each behaviour.
#include "arena/fused.h"

// NOLINTNEXTLINE(readability-non-const-parameter): kernel.h fixes the signature
KERNEL void think(Lanes lanes, int32_t first, int32_t last, int32_t *chosen) {
  (void)lanes, (void)first, (void)last, (void)chosen;
}

ARENA_KERNEL(arena_client_kernel);

#if COMPILED_ONCE

const ArenaController arena_client = {
    {.name = "client",
     .summary = "You send each behaviour, 0 to 3. The reward is the metres by which the robot came "
                "nearer to the source, plus 1 at the goal.",
     .takes_actions = true},
    .model_size = sizeof(ArenaModel),
    .state_size = sizeof(ArenaState),
    .ticks_per_move = 1,
    .tick_nanoseconds = 50,
    .kernel = arena_client_kernel,
};

#endif
