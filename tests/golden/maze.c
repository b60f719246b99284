#include "maze/maze.h"
#include "base/random.h"
#include "golden.h"
#include "oracle/maze_track.h"

enum { STOP = 1, SLIDE = 2 };

// A room with a slanting wall, a wall of no length and one given twice.
static Segment room[] = {{0, 0, 400, 0},    {400, 0, 400, 300},  {400, 300, 0, 300},
                         {0, 300, 0, 0},    {120, 60, 250, 190}, {300, 100, 300, 100},
                         {0, 300, 400, 300}};

static const MazeMap with_goal = {room,
                                  .wall_count = 7,
                                  .start = {50, 150, 7},
                                  .has_goal = true,
                                  .goal = {330, 230},
                                  .goal_radius = 25};
static const MazeMap with_center = {room, .wall_count = 7, .start = {50, 150, -1.5f},
                                    .has_lap_center = true, .lap_center = {185, 125}};

// The room's outer walls, and a ring of short ones so thick that rays go through it in steps.
enum { THICKET_WALLS = 3000 };
static Segment thicket[THICKET_WALLS];
static const MazeMap crowded = {thicket, .wall_count = THICKET_WALLS, .start = {200, 150, 1}};

__attribute__((constructor)) static void plant_thicket(void) {
  Random random = random_stream(0, "thicket");
  for (size_t i = 0; i < THICKET_WALLS; i++) {
    Vector way = direction(random_between(&random, -PI, PI));
    float radius = random_between(&random, 90, 250);
    Vector at = {200 + radius * way.x, 150 + radius * way.y};
    Vector span = direction(random_between(&random, -PI, PI));
    thicket[i] = i < 4 ? room[i] : (Segment){at.x, at.y, at.x + 3 * span.x, at.y + 3 * span.y};
  }
}

// A small room, for the Khepera.
static const MazeMap table = {
    (Segment[]){{0, 0, 1, 0}, {1, 0, 1, 1}, {1, 1, 0, 1}, {0, 1, 0, 0}, {0.3f, 0.2f, 0.6f, 0.5f}},
    .wall_count = 5, .start = {0.2f, 0.5f, 1}};

static const Scene scenes[] = {
    {"raahn", 0x79d016705490b2d8, "raahn", &two_detours, 1, 40000},
    {"rndfeat", 0x5c707b1b6ffeb26a, "rndfeat", &two_detours, 2, 40000, {{"features", 30}}},
    {"hebb", 0x724e8cad8a722815, "hebb", &two_detours, 3, 40000},
    {"rangefinders", 0xf78f97538ca38fef, "rangefinders", &two_detours, 4, 40000},
    {"the paper's literal readings",
     0x61e3b2857a5b9c57,
     "raahn",
     &two_detours,
     5,
     5000,
     {{"hebb_input", 1},
      {"hebb_output", 1},
      {"learn_biases", 0},
      {"on_contact", STOP},
      {"train_ticks", 3000}}},
    {"odd sizes",
     0x3075f761a063c45d,
     "raahn",
     &two_detours,
     6,
     3000,
     {{"features", 19},
      {"ray_count", 36},
      {"ray_spread", 350},
      {"crumb_slices", 6},
      {"crumb_spread", 360},
      {"buffer_size", 333},
      {"batch_interval", 250},
      {"train_ticks", 2000}}},
    {"scattered crumbs",
     0x6714564086d453fc,
     "hebb",
     &two_detours,
     7,
     5000,
     {{"crumb_seed", 7}, {"random_start", 1}, {"train_ticks", 2000}, {"eval_ticks", 400}}},
    {"a generated track",
     0x7e04a347822696ad,
     "raahn",
     NULL,
     8,
     5000,
     {{"track_seed", 8}, {"train_ticks", 3000}}},
    {"a client that crashes",
     0xda457c1332497aeb,
     "client",
     &two_detours,
     9,
     5000,
     {{"random_start", 1}}},
    {"a client with a goal",
     0x76f8b77a63bf6fd4,
     "client",
     &with_goal,
     10,
     10000,
     {{"on_contact", STOP}, {"random_start", 1}, {"eval_ticks", 1000}}},
    {"a client that slides",
     0x358e7748b17520ba,
     "client",
     &with_center,
     11,
     9000,
     {{"on_contact", SLIDE}, {"robot_speed", 30}}},
    {"a wide autoencoder",
     0xdf6f83a92abf1e7b,
     "raahn",
     &two_detours,
     12,
     700,
     {{"features", 531},
      {"crumb_slices", 5},
      {"buffer_size", 600},
      {"batch_interval", 600},
      {"batch_passes", 2},
      {"train_ticks", 650}}},
    {"many crumbs",
     0x9089480b4de463bb,
     "hebb",
     &two_detours,
     13,
     300,
     {{"crumb_seed", 1}, {"crumb_count", 17000}, {"crumb_cap", 100}}},
    {"a thicket",
     0x012958946ca3fe61,
     "raahn_autonomous",
     &crowded,
     14,
     600,
     {{"ray_count", 19}, {"buffer_size", 50}}},
    {"whole laps",
     0x87a76256f23fd851,
     "raahn",
     &two_detours,
     1,
     40000,
     {{"lap_count", .word = "whole"}}},
    {"random starts beside the goal",
     0x40b0d25c78e0ac6a,
     "client",
     &with_goal,
     15,
     10000,
     {{"random_start", 1}, {"start_in_goal", 0}}},
    {"lehman", 0xa09e2f3ec0d8fc52, "client", &with_goal, 16, 8000, {{"robot", .word = "lehman"}}},
    {"khepera", 0xfc674285fe71b2e6, "client", &table, 17, 5000, {{"robot", .word = "khepera"}}},
    {"a damaged khepera that slides",
     0x9ab61c284ebc584e,
     "client",
     &table,
     18,
     5000,
     {{"robot", .word = "khepera"},
      {"on_contact", SLIDE},
      {"action_gain", 0.3},
      {"action_noise", 0.1}}},
    {"damaged sensors",
     0x42cae91cff578fb6,
     "raahn",
     &two_detours,
     19,
     4000,
     {{"train_ticks", 2000},
      {"on_contact", STOP},
      {"sensor_noise", 0.05},
      {"sensor_loss", 0.1},
      {"sensor_stuck", 0.1},
      {"sensor_flip", 0.2},
      {"sensor_order", .word = "shuffled"},
      {"damage_modulation", 1}}},
    {"steering inverted by a schedule",
     0xbed7e59403eb0756,
     "raahn_autonomous",
     &two_detours,
     20,
     1500,
     {{"eval_ticks", 1000}, {"buffer_size", 50}},
     400,
     {"action_gain", -1}},
    {0},
};

GOLDEN(maze_world, scenes)
