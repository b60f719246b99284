// Outcomes, laps and the reward.
#include "maps.h"
#include "suite.h"

// Steers a client toward a point until it is within 40, or the episode ends.
static Progress drive_to(const Rig *rig, Vector target, Progress so_far) {
  while (rig->state->status == EPISODE_RUNNING) {
    OraclePose pose = rig_oracle_pose(rig);
    double x = (double)target.x - pose.x;
    double y = (double)target.y - pose.y;
    if (hypot(x, y) < 40) {
      break;
    }
    float turn = (float)(3 * remainder(atan2(y, x) - pose.heading, 2 * M_PI));
    Progress step = rig_step(rig, clamp(turn, -1, 1), 1);
    so_far = (Progress){so_far.ticks + 1, so_far.reward + step.reward, so_far.events | step.events};
  }
  return so_far;
}

// From the waypoint `first` of the default track, for `count` of them.
static Progress follow_route(const Rig *rig, size_t first, size_t count, Progress so_far) {
  for (size_t i = first; i < first + count; i++) {
    so_far = drive_to(rig, two_detours.autopilot[i % two_detours.waypoint_count], so_far);
  }
  return so_far;
}

static double route_length(void) {
  double length = 0;
  for (size_t i = 0; i < two_detours.waypoint_count; i++) {
    Vector from = two_detours.autopilot[i];
    Vector to = two_detours.autopilot[(i + 1) % two_detours.waypoint_count];
    length += hypot((double)(to.x - from.x), (double)(to.y - from.y));
  }
  return length;
}

TEST(a_client_can_go_through_the_whole_protocol) {
  Rig rig = rig_start("client", &two_detours, 0, WITH({"train_ticks", 30000}));
  ck_assert(rig_says(&rig, "phase", "training"));
  Progress training = rig_step(&rig, 1, 30000); // the action is ignored
  ck_assert(training.events == rig_event("release") && training.reward == 0);
  ck_assert_double_eq_tol(rig_oracle_pose(&rig).x, 1247.66, 0.01);
  Progress progress = follow_route(&rig, 26, 1000, (Progress){0});
  ck_assert_int_eq(progress.ticks, 10000);
  ck_assert_int_eq(rig.state->status, EPISODE_TRUNCATED);
  ck_assert_uint_eq(progress.events, rig_event("lap") | rig_event("time_limit"));
  ck_assert(rig_says(&rig, "outcome", "optimal") && rig_says(&rig, "detour_gates", "null"));
  ck_assert_double_eq(rig_number(&rig, "laps"), 5); // and all but 60 ticks of a sixth
  ck_assert_double_eq_tol(rig_number(&rig, "lap_ticks"), 1676, 15);
  ck_assert(rig_number(&rig, "first_lap_predicts") && !rig_number(&rig, "crashed"));
  rig_stop(&rig);
}

static Progress lap_by_the_inner_detour(const Rig *rig) {
  static const Vector detour[] = {{1440, 740}, {1440, 1070}, {1250, 1280}, {990, 1280},
                                  {800, 1070}, {830, 320},   {560, 10},    {320, -101}};
  Progress progress = follow_route(rig, 0, 9, (Progress){0});
  for (int i = 0; i < 8; i++) {
    progress = drive_to(rig, detour[i], progress);
  }
  return follow_route(rig, 15, 14, progress);
}

TEST(a_lap_earns_the_routes_length_whichever_way_it_goes) {
  Rig rig = rig_start("client", &two_detours, 0, NULL);
  follow_route(&rig, 0, 29, (Progress){0});
  Progress detour = lap_by_the_inner_detour(&rig);
  Progress direct = follow_route(&rig, 0, 29, (Progress){0});
  ck_assert_double_eq_tol(direct.reward, route_length() / 5, 2);
  ck_assert_double_eq_tol(detour.reward, route_length() / 5, 2);
  ck_assert_int_gt(detour.ticks, direct.ticks + 200);
  ck_assert_uint_eq(detour.events, rig_event("lap") | rig_event("detour"));

  follow_route(&rig, 0, 1000, (Progress){0});
  ck_assert(rig_says(&rig, "outcome", "detour") && rig_says(&rig, "detour_gates", "inner_detour"));
  ck_assert_double_eq(rig_number(&rig, "detours"), 1);
  ck_assert(!rig_number(&rig, "first_lap_detour") && !rig_number(&rig, "first_lap_predicts"));
  rig_stop(&rig);
}

// The default track as it is, with a lap centre, with a goal, and with its autopilot alone.
static MazeMap course_of_kind(int kind) {
  MazeMap map = two_detours;
  map.has_lap_center = kind == 1;
  map.lap_center = (Vector){400, 900}; // behind walls
  map.has_goal = kind == 2;
  map.goal = map.lap_center;
  map.gate_count = kind == 0 ? map.gate_count : 0;
  return map;
}

TEST_EACH(circling_earns_nothing_anywhere, 4) {
  enum { CIRCLE_TICKS = 30 };
  MazeMap map = course_of_kind(_i);
  Random random = random_stream((uint64_t)_i, "test");
  Rig rig = rig_start("client", &map, 0, WITH({"turn_rate", 360.0 / CIRCLE_TICKS}));
  for (int circled = 0; circled < 300;) {
    episode_start(rig.model, rig.state, 0, NULL);
    place_anywhere(&rig, -500, 2650, &random);
    float turn = circled % 2 ? 1 : -1;
    rig_step(&rig, turn, CIRCLE_TICKS);
    Progress progress = rig_step(&rig, turn, 10 * CIRCLE_TICKS);
    Pose pose = rig_pose(&rig);
    if (rig.state->status == EPISODE_RUNNING && hypotf(pose.x - 400, pose.y - 900) > 100) {
      ck_assert_double_eq_tol(progress.reward, 0, 0.1);
      ck_assert(_i == 1 || _i == 3 || !(progress.events & rig_event("lap")));
      circled++;
    }
  }
  rig_stop(&rig);
}

TEST(going_backwards_costs_and_wins_no_lap) {
  Rig rig = rig_start("client", &two_detours, 0, NULL);
  rig_place(&rig, (Pose){1778, 1720, PI});
  Progress progress = {0};
  for (size_t i = 0; i < 2 * 29; i++) {
    progress = drive_to(&rig, two_detours.autopilot[(3 * 29 + 27 - i) % 29], progress);
  }
  ck_assert_double_eq_tol(progress.reward, -2 * route_length() / 5, 20);
  ck_assert_double_eq(rig_number(&rig, "laps"), 0);
  rig_stop(&rig);
}

TEST_EACH(laps_are_counted_without_a_lap_gate, 2) {
  MazeMap map = course_of_kind(1 + 2 * _i);
  Rig rig = rig_start("client", &map, 0, NULL);
  ck_assert_double_gt(follow_route(&rig, 0, 3 * 29 - 1, (Progress){0}).reward, 3000);
  ck_assert_double_eq(rig_number(&rig, "laps"), 2);
  follow_route(&rig, 28, 2, (Progress){0});
  ck_assert_double_eq(rig_number(&rig, "laps"), 3);
  rig_stop(&rig);
}

TEST(a_lap_gate_alone_rewards_laps_and_not_circles) {
  MazeMap map = two_detours;
  map.waypoint_count = 0;
  Rig rig = rig_start("client", &map, 0, NULL);
  ck_assert_double_eq(follow_route(&rig, 0, 2 * 29, (Progress){0}).reward, 2);
  rig_place(&rig, (Pose){0, 810, 0});
  ck_assert_double_eq(rig_step(&rig, 1, 45).reward, 1); // half a circle, through the gate
  ck_assert_double_eq(rig_step(&rig, 1, 45 + 5 * 90).reward, -1);
  ck_assert_double_eq(rig_number(&rig, "laps"), 2); // from the first crossing to the third
  rig_stop(&rig);
}

// Lap gates across the default route: one just past its start, and one on the far side.
static MazeMap track_with_gates(Gate gates[2], int kind) {
  MazeMap map = two_detours;
  Segment near = {1850, 1550, 1850, 1950};
  gates[0] = (Gate){"near", GATE_LAP, kind == 1 ? (Segment){1850, 1950, 1850, 1550} : near};
  gates[1] = two_detours.gates[0];
  map.gates = gates;
  map.gate_count = kind == 2 ? 2 : 1;
  map.waypoint_count = kind == 3 ? 0 : map.waypoint_count;
  return map;
}

// With the gate as it should be, drawn backwards, beside another, and on a map with no route.
TEST_EACH(part_of_a_lap_is_no_lap_wherever_the_gate_is, 4) {
  Gate gates[2];
  MazeMap map = track_with_gates(gates, _i);
  Rig rig = rig_start("client", &map, 0, NULL);
  ck_assert_uint_eq(follow_route(&rig, 0, 28, (Progress){0}).events, 0);
  ck_assert_double_eq(rig_number(&rig, "laps"), 0);
  for (int lap = 1; lap <= 3; lap++) {
    ck_assert_uint_eq(follow_route(&rig, 28, 3, (Progress){0}).events, rig_event("lap"));
    ck_assert_uint_eq(follow_route(&rig, 2, 26, (Progress){0}).events, 0);
    ck_assert_double_eq(rig_number(&rig, "laps"), lap);
  }
  ck_assert_double_eq_tol(rig_number(&rig, "lap_ticks"), 1676, 30);
  rig_stop(&rig);
}

TEST(a_lap_gate_that_the_route_misses_is_refused) {
  MazeMap map = two_detours;
  map.gates = &(Gate){"lap", GATE_LAP, two_detours.gates[2].line};
  map.gate_count = 1;
  Spec spec = rig_spec("client", &map, NULL);
  Error error;
  ck_assert_ptr_null(model_create(&spec, simd_best(), &error));
  ck_assert_str_eq(error.field, "map.gates");
}

TEST(a_random_start_is_never_inside_the_goal) {
  Segment walls[4];
  MazeMap map = box_map(walls, 400);
  map.has_goal = true;
  map.goal = (Vector){100, 100};
  map.goal_radius = 120;
  Rig rig = rig_start("client", &map, 0, WITH({"random_start", true}));
  float nearest = INFINITY;
  for (uint64_t seed = 0; seed < 500; seed++) {
    episode_start(rig.model, rig.state, seed, NULL);
    nearest = lesser(nearest, hypotf(rig_pose(&rig).x - 100, rig_pose(&rig).y - 100));
  }
  ck_assert(nearest > 120 && nearest < 125);
  rig_stop(&rig);
}

TEST(the_goal_ends_the_episode_even_in_mid_stride) {
  MazeMap map = {.has_goal = true, .goal = {250, 3}, .goal_radius = 5};
  Rig rig = rig_start("client", &map, 0, WITH({"robot_speed", 100}, {"eval_ticks", 20}));
  ck_assert_double_eq_tol(rig_step(&rig, 0, 2).reward, 2, 0.01);
  ck_assert_uint_eq(rig_step(&rig, 0, 100).events, rig_event("goal"));
  ck_assert(rig.state->status == EPISODE_TERMINATED && rig_says(&rig, "outcome", "success"));
  episode_start(rig.model, rig.state, 0, NULL);
  ck_assert_uint_eq(rig_step(&rig, 1, 100).events, rig_event("time_limit"));
  ck_assert(rig.state->status == EPISODE_TRUNCATED && rig_says(&rig, "outcome", "failed"));
  rig_stop(&rig);
}

TEST(failures_are_immediate_only_near_the_release) {
  Segment walls[4];
  MazeMap map = box_map(walls, 1000);
  Rig rig = rig_start("client", &map, 0, NULL);
  rig_step(&rig, 0, 10000);
  ck_assert(rig_says(&rig, "outcome", "failed") && rig_says(&rig, "outcome_reason", "crashed"));
  episode_start(rig.model, rig.state, 0, NULL);
  rig_step(&rig, 1, 630); // seven circles, before it too makes for the wall
  rig_step(&rig, 0, 10000);
  ck_assert(rig_says(&rig, "outcome", "immediate_failure"));
  episode_start(rig.model, rig.state, 0, NULL);
  rig_step(&rig, 1, 10000);
  ck_assert(rig_says(&rig, "outcome_reason", "stalled"));
  rig_stop(&rig);
}

// Were the forks alike, one bias would keep to the optimal path with no need of crumbs.
TEST(no_constant_steering_bias_is_optimal) {
  Rig taught = rig_start("rangefinders", &two_detours, 0, NULL);
  rig_step(&taught, 0, ORACLE_TRAIN_TICKS);
  const float *weights = rig_field(&taught, "ray_weights", 0);
  Rig rig = rig_start("client", &two_detours, 0, NULL);
  int inner = 0;
  int outer = 0;
  for (int tenths = -30; tenths <= 30; tenths++) {
    episode_start(rig.model, rig.state, 0, NULL);
    rig_place(&rig, rig_pose(&taught));
    while (rig.state->status == EPISODE_RUNNING && !rig_number(&rig, "detours")) {
      const Reading *seen = rig_read(&rig, "observation");
      double sum = tenths / 10.0;
      for (int i = 0; i < ORACLE_RAYS; i++) {
        sum += (double)weights[i] * seen->numbers[i];
      }
      rig_step(&rig, (float)tanh(sum / 2), 1);
    }
    ck_assert_msg(!rig_says(&rig, "outcome", "optimal"), "a bias of %g is optimal", tenths / 10.0);
    inner += tenths < 0 && rig_number(&rig, "inner_detour");
    outer += tenths > 0 && rig_number(&rig, "outer_detour");
  }
  ck_assert(inner > 3 && outer > 3);
  rig_stop(&rig);
  rig_stop(&taught);
}
