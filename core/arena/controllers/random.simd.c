// Chance: a behaviour drawn afresh whenever a network would choose one.
#include "arena/fused.h"

typedef struct {
  ArenaState arena;
  Random choices;
} RandomState;

KERNEL void think(Lanes lanes, int32_t first, int32_t last, int32_t *chosen) {
  (void)first, (void)last;
  EACH_LANE {
    chosen[lane] = (int32_t)(lane_draw(lanes, ACROSS(RandomState, choices), lane) % OUTPUTS);
  }
}

ARENA_KERNEL(arena_random_kernel);

#if COMPILED_ONCE

static void prepare(ArenaModel *model) {
  layout_add(&model->base.layout, (Field){"choices", FIELD_U32, offsetof(RandomState, choices), 4});
}

static void start(const ArenaModel *model, ArenaState *state) {
  (void)model;
  ((RandomState *)state)->choices = random_stream((uint64_t)state->base.seed, "behaviours");
}

const ArenaController arena_random = {
    {.name = "random", .summary = "Picks each behaviour at random: the level of chance."},
    .model_size = sizeof(ArenaModel),
    .state_size = sizeof(RandomState),
    .ticks_per_move = 1,
    .tick_nanoseconds = 50,
    .kernel = arena_random_kernel,
    .prepare = prepare,
    .start = start,
};

#endif
