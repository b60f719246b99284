// The robots other than the default, against their oracles.
#include "maps.h"
#include "oracle/maze_robots.h"
#include "suite.h"

enum { WALLS = 30 };

static MazeMap scaled_map(Segment walls[WALLS], float scale, Random *random) {
  MazeMap map = strewn_map(walls, WALLS, random);
  for (Segment *wall = walls; wall < walls + WALLS; wall++) {
    // The oracles, like their sources, know no wall without a length.
    float lengthening = wall->x1 == wall->x2 && wall->y1 == wall->y2 ? 30 : 0;
    *wall = (Segment){wall->x1 * scale, wall->y1 * scale, (wall->x2 + lengthening) * scale,
                      wall->y2 * scale};
  }
  map.start = (Pose){500 * scale, 500 * scale, random_between(random, -PI, PI)};
  return map;
}

static void check_pose(const Rig *rig, OraclePose expected, double tolerance) {
  OraclePose pose = rig_oracle_pose(rig);
  if (hypot(pose.x - expected.x, pose.y - expected.y) > tolerance ||
      fabs(remainder(pose.heading - expected.heading, 2 * M_PI)) > 1e-5) {
    ck_abort_msg("is at (%g, %g, %g), not (%g, %g, %g)", pose.x, pose.y, pose.heading, expected.x,
                 expected.y, expected.heading);
  }
}

static int count_differences(const Rig *rig, const double *expected, size_t count,
                             double tolerance) {
  const Reading *seen = rig_read(rig, "observation");
  int differences = seen->count != count;
  for (size_t i = 0; i < count; i++) {
    differences += fabs(seen->numbers[i] - expected[i]) > tolerance;
  }
  return differences;
}

static Action any_action(Random *random) {
  return (Action){{random_between(random, -1, 1), random_between(random, -1, 1)}};
}

// The oracle takes up the robot's pose after each tick, but keeps its own speeds throughout.
TEST(lehmans_robot_follows_its_oracle) {
  int blocked = 0;
  int differences = 0;
  for (uint64_t seed = 0; seed < 20; seed++) {
    Random random = random_stream(seed, "test");
    Segment walls[WALLS];
    MazeMap map = scaled_map(walls, 0.4f, &random);
    map.has_goal = true;
    map.goal = (Vector){-50, 120};
    Rig rig = rig_start("client", &map, 0, WITH({"robot", .word = "lehman"}));
    OracleLehman oracle = {0};
    Action action;
    for (int tick = 0; tick < 400; tick++) {
      action = tick % 15 == 0 ? any_action(&random) : action;
      oracle.pose = rig_oracle_pose(&rig);
      OraclePose from = oracle.pose;
      oracle_lehman_step(&oracle, &map, (double)action.values[0], (double)action.values[1]);
      rig_act(&rig, action, 1);
      if (oracle.margin > 1e-3) {
        check_pose(&rig, oracle.pose, 1e-4);
        differences += count_differences(&rig, oracle.observation, 10, 1e-3);
        blocked += from.x == oracle.pose.x && from.y == oracle.pose.y;
      }
    }
    ck_assert_int_eq(rig.state->status, EPISODE_TRUNCATED);
    rig_stop(&rig);
  }
  ck_assert_int_gt(blocked, 1000);
  ck_assert_int_le(differences,
                   2); // of 80,000: rounding decides for a ray that grazes a wall's end
}

TEST(the_khepera_follows_its_oracle) {
  int bumps[2] = {0};
  int differences = 0;
  for (uint64_t seed = 0; seed < 40; seed++) {
    Random random = random_stream(seed, "test");
    Segment walls[WALLS];
    MazeMap map = scaled_map(walls, 0.001f, &random);
    Rig rig = rig_start("client", &map, 0, WITH({"robot", .word = "khepera"}));
    for (int tick = 0; tick < 250; tick++) {
      Action action = any_action(&random);
      action.values[1] = tick % 3 == 0 ? action.values[0] : action.values[1];
      OracleKhepera oracle = {rig_oracle_pose(&rig)};
      oracle_khepera_step(&oracle, &map, (double)action.values[0], (double)action.values[1]);
      differences += fabs(rig_act(&rig, action, 1).reward - oracle.reward) > 1e-9;
      check_pose(&rig, oracle.pose, 3e-7);
      differences += count_differences(&rig, oracle.observation, 5, 2e-5);
      bumps[0] += oracle.observation[3] > 0;
      bumps[1] += oracle.observation[4] > 0;
    }
    ck_assert_int_eq(rig.state->status, EPISODE_TRUNCATED);
    rig_stop(&rig);
  }
  ck_assert(bumps[0] > 100 && bumps[1] > 100);
  ck_assert_int_le(differences, 2);
}

TEST_EACH(only_a_robot_that_sticks_cannot_back_away_from_a_wall, 4) {
  static const char *const contacts[] = {"stick", "block", "stop", "slide"};
  Segment walls[4];
  MazeMap map = box_map(walls, 1);
  map.start.heading = 0.2f;
  Rig rig = rig_start("client", &map, 0,
                      WITH({"on_contact", .word = contacts[_i]}, {"robot", .word = "khepera"}));
  ck_assert_uint_eq(rig_act(&rig, (Action){{1, 1}}, 30).events, rig_event("crash"));
  const Reading *seen = rig_read(&rig, "observation");
  ck_assert(seen->numbers[3] == -1 && seen->numbers[4] == 1); // the wall is a little to its right
  ck_assert(maze_world.refresh(rig.model, rig.state, &(Error){0}));
  rig_act(&rig, (Action){{-1, -1}}, 10);
  ck_assert_int_eq(rig_pose(&rig).x > 0.9f, _i == 0);
  rig_place(&rig, map.start);
  rig_act(&rig, (Action){{-1, -1}}, 4);
  ck_assert_double_eq_tol(rig_oracle_pose(&rig).x, 0.402, 1e-3);
  rig_stop(&rig);
}

TEST_EACH(no_drive_passes_through_a_wall_at_any_speed, 3 * 5) {
  Random random = random_stream((uint64_t)_i, "test");
  Segment walls[4];
  MazeMap map = box_map(walls, 100);
  Rig rig = rig_start("client", &map, 0,
                      WITH({"drive", _i % 3}, {"on_contact", _i % 5}, {"robot_radius", 4},
                           {"robot_speed", 24}, {"acceleration", 10}, {"eval_ticks", 40}));
  uint32_t events = 0;
  for (int tick = 0; tick < 2000; tick++) {
    events |= rig_act(&rig, any_action(&random), 1).events;
    Pose pose = rig_pose(&rig);
    // A robot that sticks has sunk into the wall, by less than its diameter.
    float sunk = _i % 5 == 4 ? -4 : 3.999f;
    if (lesser(lesser(pose.x, 100 - pose.x), lesser(pose.y, 100 - pose.y)) < sunk) {
      ck_abort_msg("is at (%g, %g)", (double)pose.x, (double)pose.y);
    }
    if (rig.state->status != EPISODE_RUNNING) {
      episode_start(rig.model, rig.state, 0, NULL);
    }
  }
  ck_assert(events & rig_event("crash"));
  rig_stop(&rig);
}
