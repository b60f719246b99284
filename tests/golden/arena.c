#include "arena/arena.h"
#include "arena/map.h"
#include "golden.h"

// Light from three headings, and sound from none, each on its own lattice.
static float light[] = {0.1f, 0.3f, 0.05f, 0.2f, 0.05f, 0.1f, 0.4f, 1, 0.1f, 0.9f, 0.2f, 0.3f};
static float sound[] = {1, 2, 1.5f, 2, 4, 2.5f, 3, 9, 3.5f};
static const ArenaMap measured = {{-1, -2, 1, 0, 2, 2, 3, light},
                                  {-0.8f, -1.5f, 0.9f, 0.1f, 3, 3, 1, sound}};

static const Scene scenes[] = {
    {"fnn", 0xad88ee4300a8f4f4, "fnn", NULL, 1, 40000},
    {"fnn, untaught", 0xf54ae9ea54d05b59, "fnn", NULL, 2, 20000, {{"teacher", 0}}},
    {"fnn, noise and periods",
     0xde55f9bfa896f4b6,
     "fnn",
     NULL,
     3,
     20000,
     {{"sound_noise", 0.25},
      {"light_noise", 0.125},
      {"sound_period", 3},
      {"light_period", 5},
      {"input_hold", 2}}},
    {"fnn, literal",
     0x5399a480d60e76e3,
     "fnn",
     NULL,
     4,
     10000,
     {{"sound_fall", 0.03}, {"behaviour_0", 1}, {"senses", 2}}},
    {"snn", 0xa3d89a5555211ee2, "snn", NULL, 5, 60000, {{"start_row", 6}}},
    {"snn, ablated",
     0x7c18af7b04f5c088,
     "snn",
     NULL,
     6,
     60000,
     {{"start_row", 6},
      {"teaching", 1},
      {"trace_reset", 1},
      {"lateral_inhibition", 30},
      {"normalisation", 1}}},
    {"snn_modular", 0xa030ef86365ea172, "snn_modular", NULL, 7, 100000, {{"sound_noise", 0.5}}},
    {"random", 0xc3cf4e292349485e, "random", NULL, 8, 20000},
    {"client", 0x90751592a904b03d, "client", NULL, 9, 20000},
    {"measured fields", 0xb4ffdc7d18fda085, "fnn", &measured, 10, 10000},
    {"damage",
     0x27809df28a63a918,
     "fnn",
     NULL,
     11,
     10000,
     {{"sensor_noise", 0.02}, {"action_gain", 0.7}, {"action_bias", 0.1}, {"action_noise", 0.3}}},
    {"the lamp moved by a schedule",
     0x02278fade6d3e20d,
     "snn",
     NULL,
     12,
     60000,
     {{"start_row", 6}, {"speaker_x", -0.5}},
     200,
     {"lamp_x", 0.5}},
    {0},
};

GOLDEN(arena_world, scenes)
