// Robots that move in lanes, against the same robots one by one.
#include "maps.h"
#include "maze/robot_lanes.h"
#include "oracle/episodes.h"
#include "suite.h"
#include "weigher.h"

#include <stdlib.h>

enum { ROBOTS = 20, DRIVES = 3, CONTACTS = 2, SPEEDS = 2, KINDS = DRIVES * CONTACTS * SPEEDS };

static Rig weigher_rig(const MazeMap *map, int round, Simd simd) {
  Spec spec;
  spec_start(&spec, &maze_world, &weigher, map);
  Settings *settings = &spec.settings;
  settings_choose(settings, settings_find(settings, "robot"), 1); // lehman
  bool sticks = round / DRIVES % CONTACTS;
  bool can_cross_walls = round / (DRIVES * CONTACTS) % SPEEDS;
  settings_find(settings, "drive")->value = round % DRIVES;
  settings_find(settings, "on_contact")->value = sticks ? CONTACT_STICK : CONTACT_BLOCK;
  settings_find(settings, "robot_speed")->value = can_cross_walls ? 20 : 3;
  settings_find(settings, "bumpers")->value = round % 5 < 2;
  settings_find(settings, "ray_count")->value = 3 + round;
  settings_find(settings, "eval_ticks")->value = 60;
  return rig_around(model_create(&spec, simd, &(Error){0}), 0);
}

// The robots start close together, so that most walls are out of reach of all of them. Returns how
// many ended against a wall.
static int check_cluster(const Rig *rig, Random *random) {
  const Layout *layout = &rig->model->layout;
  State *together[ROBOTS];
  uint64_t expected[ROBOTS];
  int touching = 0;
  float corner = random_between(random, 0, 900);
  for (size_t i = 0; i < ROBOTS; i++) {
    episode_start(rig->model, rig->state, i, NULL);
    place_anywhere(rig, corner, corner + 100, random);
    together[i] = memcpy(state_allocate(layout), rig->state, layout->size);
    rig_step(rig, 0, 1000);
    expected[i] = rig_hash(rig);
    touching += maze_state(rig->state)->touching;
  }
  finish_episodes(rig->model, together, ROBOTS, rig->scratch);
  for (size_t i = 0; i < ROBOTS; i++) {
    ck_assert_uint_eq(state_hash(layout, together[i]), expected[i]);
    free(together[i]);
  }
  return touching;
}

TEST_EACH(robots_in_lanes_meet_and_see_the_same_walls_as_alone, KINDS) {
  Random random = random_stream((uint64_t)_i, "test");
  Segment walls[LANE_WALLS_MAX];
  MazeMap map = strewn_map(walls, (size_t)(LANE_WALLS_MAX - _i), &random);
  map.has_goal = true;
  map.goal = (Vector){400, 400};
  map.goal_radius = 30;
  int touching = 0;
  for (Simd simd = SIMD_BASELINE; simd <= simd_best(); simd++) {
    Rig rig = weigher_rig(&map, _i, simd);
    ck_assert(robot_lanes_suit(maze_model(rig.model)));
    for (int cluster = 0; cluster < 10; cluster++) {
      touching += check_cluster(&rig, &random);
    }
    rig_stop(&rig);
  }
  ck_assert_int_gt(touching, 10);
}
