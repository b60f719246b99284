#include "maps.h"
#include "maze/body.h"
#include "suite.h"

TEST(a_tick_turns_and_then_moves) {
  MazeMap map = {0};
  Rig rig = rig_start("client", &map, 0, NULL);
  rig_step(&rig, 0.5f, 1);
  OraclePose pose = rig_oracle_pose(&rig);
  ck_assert_double_eq_tol(pose.heading, M_PI / 90, 1e-6);
  ck_assert_double_eq_tol(pose.x, 5 * cos(M_PI / 90), 1e-5);
  ck_assert_double_eq_tol(pose.y, 5 * sin(M_PI / 90), 1e-5);
  rig_stop(&rig);
}

TEST_EACH(no_speed_takes_the_robot_into_a_wall_or_through_one, 36) {
  static const double speeds[] = {0.5, 5, 90, 10000};
  static const double radii[] = {0.01, 1, 30};
  Random random = random_stream((uint64_t)_i, "test");
  Segment walls[40];
  MazeMap map = strewn_map(walls, 40, &random);
  int contact = _i % 3;
  double radius = radii[_i / 3 % 3];
  Rig rig = rig_start("client", &map, 0,
                      WITH({"on_contact", contact}, {"robot_radius", radius},
                           {"robot_speed", speeds[_i / 9]}, {"turn_rate", _i < 18 ? 4 : 90}));
  int crashes = 0;
  for (int tick = 0; tick < 4000; tick++) {
    OraclePose from = rig_oracle_pose(&rig);
    crashes += (rig_step(&rig, random_between(&random, -1, 1), 1).events & rig_event("crash")) != 0;
    OraclePose to = rig_oracle_pose(&rig);
    bool sound = oracle_clearance(&map, to.x, to.y) > radius * (1 - 1e-6) && to.x > 0 &&
                 to.x < 1000 && to.y > 0 && to.y < 1000;
    // A slide has a bend in it, so its chord may cut the corner that it went round.
    for (size_t i = 0; contact != SLIDE && i < map.wall_count; i++) {
      sound &= !oracle_meets(walls[i], from, to);
    }
    if (!sound) {
      ck_abort_msg("went from (%g, %g) to (%g, %g)", from.x, from.y, to.x, to.y);
    }
    if (rig.state->status != EPISODE_RUNNING) {
      episode_start(rig.model, rig.state, 0, NULL);
    }
  }
  ck_assert_int_gt(crashes, 0);
  rig_stop(&rig);
}

TEST(a_crash_ends_a_long_step_at_its_tick) {
  Segment walls[4];
  MazeMap map = box_map(walls, 204);
  Rig rig = rig_start("client", &map, 0, NULL);
  ck_assert(rig_says(&rig, "outcome", "null"));
  ck_assert_int_eq(rig_step(&rig, 0, 100).ticks, 19); // 92 to go, at 5 a tick
  ck_assert_int_eq(rig.state->status, EPISODE_TERMINATED);
  ck_assert_double_eq_tol(rig_read(&rig, "sensors")->numbers[5], 10, 0.01);
  ck_assert_double_eq(rig_number(&rig, "survived_ticks"), 18);
  ck_assert(rig_number(&rig, "crashed") && rig_says(&rig, "outcome", "immediate_failure"));
  rig_stop(&rig);
}

TEST(a_stopped_robot_crashes_once_and_can_turn_away) {
  Segment walls[4];
  MazeMap map = box_map(walls, 1000);
  Rig rig = rig_start("client", &map, 0, WITH({"on_contact", STOP}));
  ck_assert_uint_eq(rig_step(&rig, 0, 110).events, rig_event("crash"));
  ck_assert_uint_eq(rig_step(&rig, 0, 100).events, 0);
  ck_assert_double_eq_tol((double)rig_pose(&rig).x, 990, 0.01);
  rig_step(&rig, 1, 45);
  ck_assert_double_lt((double)rig_pose(&rig).x, 950);
  rig_stop(&rig);
}

TEST_EACH(a_sliding_robot_keeps_its_speed_along_the_wall, 16) {
  float slope = 0.4f * (float)_i;
  Vector along = {cosf(slope), sinf(slope)};
  Segment wall = {-5000 * along.x, -5000 * along.y, 5000 * along.x, 5000 * along.y};
  MazeMap map = {&wall, .wall_count = 1, .start = {-20 * along.y, 20 * along.x, slope - PI / 3}};
  Rig rig = rig_start("client", &map, 0, WITH({"on_contact", SLIDE}));
  rig_step(&rig, 0, 1000);
  Pose pose = rig_pose(&rig);
  ck_assert_double_eq_tol((double)(pose.x * along.x + pose.y * along.y), 2500, 5);
  ck_assert_double_eq_tol((double)(pose.y * along.x - pose.x * along.y), 10, 0.1);
  rig_stop(&rig);
}

TEST(an_open_map_has_an_edge) {
  MazeMap map = {.start = {0, 0, 1}};
  Rig rig = rig_start("client", &map, 0, WITH({"robot_speed", 10000}));
  rig_step(&rig, 0, 1000);
  ck_assert(rig_pose(&rig).x == 2e6f && rig_pose(&rig).y == 2e6f);
  ck_assert(state_check(&rig.model->layout, rig.state, &(Error){0}));
  rig_stop(&rig);
}

TEST(a_bad_pose_is_refused_and_changes_nothing) {
  Rig rig = rig_start("raahn", &two_detours, 0, NULL);
  uint64_t before = rig_hash(&rig);
  Error error;
  ck_assert(!maze_world.place(rig.model, rig.state, (Pose){300, -125, 0}, &error));
  ck_assert_ptr_nonnull(strstr(error.message, "walls[0]"));
  ck_assert(!maze_world.place(rig.model, rig.state, (Pose){1e30f, 0, 0}, &error));
  ck_assert(!maze_world.place(rig.model, rig.state, (Pose){0, 900, NAN}, &error));
  ck_assert_uint_eq(rig_hash(&rig), before);
  rig_place(&rig, (Pose){0, 900, 1e30f});
  ck_assert(fabsf(rig_pose(&rig).heading) <= PI);
  rig_stop(&rig);
}

TEST(the_autopilot_goes_on_from_where_it_is_put) {
  Rig rig = rig_start("client", &two_detours, 0, WITH({"train_ticks", 4000}));
  rig_place(&rig, (Pose){0, 900, PI / 2});
  ck_assert_uint_eq(rig_step(&rig, 0, 4000).events, rig_event("release"));
  rig_stop(&rig);
}

// Halving with the whole test each time, which is what the released bits come from.
static int32_t halve_plainly(const Body *body, Vector *position, Vector to) {
  Vector from = *position;
  int32_t met = body_blocker(body, from, to);
  *position = met == NO_WALL ? to : from;
  for (int i = 0; met != NO_WALL && i < 12; i++) {
    Vector middle = {(position->x + to.x) / 2, (position->y + to.y) / 2};
    int32_t wall = body_blocker(body, from, middle);
    if (wall == NO_WALL) {
      *position = middle;
    } else {
      to = middle;
      met = wall;
    }
  }
  return met;
}

TEST_EACH(the_quick_search_for_a_contact_ends_at_the_same_bits_as_the_plain_one, 12) {
  static const float radii[] = {0.01f, 10, 40};
  Random random = random_stream((uint64_t)_i, "test");
  Segment walls[120];
  MazeMap map = strewn_map(walls, 120, &random);
  float shift = _i % 2 ? 990000 : 0;
  for (Segment *wall = walls; wall < walls + map.wall_count; wall++) {
    *wall = (Segment){wall->x1 + shift, wall->y1, wall->x2 + shift, wall->y2};
  }
  float stride = _i < 6 ? 5 : 300;
  Body body;
  MazeParams params = {.robot_radius = radii[_i % 3], .on_contact = CONTACT_STOP};
  ck_assert(body_build(&body, &map, &params, stride, &(Error){0}));
  Vector at = {500 + shift, 500};
  float heading = 0;
  int contacts = 0;
  for (int tick = 0; tick < 30000; tick++) {
    heading = wrap_angle(heading + random_between(&random, -0.2f, 0.2f));
    Vector to = {at.x + stride * direction(heading).x, at.y + stride * direction(heading).y};
    Vector expected = at;
    int32_t wall = halve_plainly(&body, &expected, to);
    Arrival arrival = body_travel(&body, at, to);
    at = arrival.position;
    if (arrival.wall != wall || at.x != expected.x || at.y != expected.y) {
      ck_abort_msg("differs at tick %d", tick);
    }
    contacts += wall != NO_WALL;
  }
  ck_assert_int_gt(contacts, 5000);
  grid_clear(&body.grid);
}
