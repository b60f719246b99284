#include "maps.h"
#include "suite.h"

static double front_range(const Rig *rig) {
  return rig_read(rig, "sensors")->numbers[ORACLE_RAYS / 2];
}

TEST_EACH(a_ray_aimed_at_a_corner_hits_it, 4) {
  Segment walls[4];
  MazeMap map = box_map(walls, 10);
  map.start.heading = PI / 4 + (float)_i * PI / 2;
  Rig rig = rig_start("client", &map, 0, WITH({"robot_radius", 1}));
  ck_assert_double_eq_tol(front_range(&rig), 7.0711, 1e-4);
  rig_stop(&rig);
}

TEST_EACH(no_ray_slips_between_two_walls, 20) {
  enum { CORNERS = 40 };
  Random random = random_stream((uint64_t)_i, "test");
  Segment walls[CORNERS];
  Vector centre = {random_between(&random, -1e4f, 1e4f), random_between(&random, -1e4f, 1e4f)};
  for (int i = 0; i < CORNERS; i++) {
    Vector way = direction(2 * PI * (float)i / CORNERS);
    float radius = random_between(&random, 50, 150);
    walls[i].x1 = walls[(i + 1) % CORNERS].x2 = centre.x + radius * way.x;
    walls[i].y1 = walls[(i + 1) % CORNERS].y2 = centre.y + radius * way.y;
  }
  MazeMap map = {walls, .wall_count = CORNERS, .start = {centre.x, centre.y}};
  Rig rig = rig_start("client", &map, 0, NULL);
  for (int i = 0; i < CORNERS; i++) {
    Vector way = {walls[i].x1 - centre.x, walls[i].y1 - centre.y};
    for (int nudge = -3; nudge <= 3; nudge++) {
      rig_place(&rig, (Pose){centre.x, centre.y, atan2f(way.y, way.x) + (float)nudge * 1e-7f});
      ck_assert_double_eq_tol(front_range(&rig), hypot((double)way.x, (double)way.y), 0.01);
    }
  }
  rig_stop(&rig);
}

TEST_EACH(rays_and_collisions_agree_on_odd_walls, 4) {
  Segment ahead[][2] = {
      {{100, 0, 100, 0}, {100, 0, 100, 0}},       // no length
      {{100, 0, 150, 0}, {0, 50, 300, 50}},       // along the ray, and beside it
      {{150, 0, 100, 0}, {-100, 0, -50, 0}},      // the same from its far end, and behind
      {{100, -50, 100, 50}, {100, 50, 100, -50}}, // twice
  };
  MazeMap map = {ahead[_i], .wall_count = 2};
  Rig rig = rig_start("client", &map, 0, NULL);
  ck_assert(rig_read(&rig, "sensors")->finite);
  ck_assert_double_eq_tol(front_range(&rig), 100, 0.01);
  ck_assert_uint_eq(rig_step(&rig, 0, 100).events, rig_event("crash"));
  ck_assert_double_eq_tol((double)rig_pose(&rig).x, 90, 0.01);
  ck_assert_double_eq_tol(front_range(&rig), 10, 0.01);
  rig_stop(&rig);
}

// A ray that grazes a corner may fall on either side of it, so the oracle is asked about both.
static void check_range(const MazeMap *map, OraclePose ray, double length, double ours) {
  double least = HUGE_VAL;
  double most = 0;
  for (int side = -1; side <= 1; side++) {
    double range = oracle_range(map, (OraclePose){ray.x, ray.y, ray.heading + side * 2e-6}, length);
    least = fmin(least, range);
    most = fmax(most, range);
  }
  if (ours < least - 0.01 || ours > most + 0.01) {
    ck_abort_msg("%g in place of %g from (%g, %g) at %g", ours, least, ray.x, ray.y, ray.heading);
  }
}

TEST_EACH(ranges_agree_with_the_oracle, 24) {
  static const int counts[] = {1, 2, 11, 17, 64, 360};
  static const double lengths[] = {30, 200, 700, 1e6};
  Random random = random_stream((uint64_t)_i, "test");
  Segment walls[60];
  MazeMap map = strewn_map(walls, 60, &random);
  // A far wall makes the grid wrap around.
  walls[59] = _i % 5 ? walls[59] : (Segment){9e5f, -9e5f, 9e5f, -8e5f};
  int count = counts[_i % 6];
  double length = lengths[_i / 6];
  double spread = 1 + random_below(&random, 360);
  Rig rig = rig_start("client", &map, 0,
                      WITH({"ray_count", count}, {"ray_length", length}, {"ray_spread", spread},
                           {"on_contact", SLIDE}, {"robot_speed", 1 + _i * 2}));
  for (int round = 0; round < 2000 / count + 10; round++) {
    if (round % 3 == 0) {
      place_anywhere(&rig, 0, 1000, &random);
    } else {
      rig_step(&rig, random_between(&random, -1, 1), 1);
    }
    const Reading *sensors = rig_read(&rig, "sensors");
    for (int i = 0; i < count; i++) {
      OraclePose ray = rig_oracle_pose(&rig);
      ray.heading += count > 1 ? spread * M_PI / 180 * (0.5 - (double)i / (count - 1)) : 0;
      check_range(&map, ray, length, sensors->numbers[i]);
    }
  }
  rig_stop(&rig);
}

TEST(the_observation_agrees_with_the_oracle) {
  Rig rig = rig_start("client", &two_detours, 0, WITH({"train_ticks", 2000}));
  int miscounts = 0;
  for (int tick = 0; tick < 2000; tick++) {
    OracleSensors expected = oracle_sense(&two_detours, rig_oracle_pose(&rig));
    const Reading *seen = rig_read(&rig, "observation");
    for (int i = 0; i < ORACLE_RAYS; i++) {
      miscounts += 100 * (fabs(seen->numbers[i] - expected.rays[i]) > 1e-4);
    }
    for (int i = 0; i < ORACLE_CRUMB_SENSORS; i++) {
      miscounts += (float)seen->numbers[ORACLE_RAYS + i] != (float)expected.crumbs[i];
    }
    rig_step(&rig, 0, 1);
  }
  ck_assert_int_le(miscounts, 6); // of 66,000: a crumb on a border may go to either slice
  rig_stop(&rig);
}

TEST(crumb_sensors_follow_their_parameters) {
  Vector crumbs[] = {{10, 10}, {-20, 25}, {-20, 26}, {-20, 27}, {-50, -50}, {70, -80}, {0, 101}};
  MazeMap map = {.crumbs = crumbs, .crumb_count = 7};
  Rig rig =
      rig_start("client", &map, 0,
                WITH({"ray_count", 1}, {"crumb_slices", 4}, {"crumb_spread", 360},
                     {"crumb_near", 20}, {"crumb_mid", 50}, {"crumb_far", 100}, {"crumb_cap", 2}));
  static const double expected[] = {0, 0, 0.5, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0.5};
  const Reading *seen = rig_read(&rig, "observation");
  ck_assert_uint_eq(seen->count, 13);
  for (int i = 0; i < 13; i++) {
    ck_assert_double_eq(seen->numbers[i], expected[i]);
  }
  rig_stop(&rig);
}

TEST_EACH(crumbs_on_the_edge_of_the_view_are_seen, 2) {
  Vector crumbs[] = {{0, 50}, {0, -50}, {-50, 0}};
  MazeMap map = {.crumbs = crumbs, .crumb_count = 3};
  Rig rig = rig_start("client", &map, 0, WITH({"crumb_spread", _i ? 360 : 180}, {"crumb_cap", 1}));
  const Reading *seen = rig_read(&rig, "observation");
  double total = 0;
  for (size_t i = 0; i < seen->count; i++) {
    total += seen->numbers[i];
  }
  ck_assert_double_eq(total, 2 + _i);
  rig_stop(&rig);
}

TEST(the_radar_shows_the_quarter_that_holds_the_goal) {
  MazeMap map = {.has_goal = true, .goal = {-300, 400}, .goal_radius = 5};
  Rig rig = rig_start("client", &map, 0, NULL);
  ck_assert_uint_eq(spec_interface(&rig.model->spec).observation.size, 48);
  for (int degrees = -179; degrees < 180; degrees += 2 * 7) {
    rig_place(&rig, (Pose){0, 0, atan2f(400, -300) - (float)degrees * RADIANS_PER_DEGREE});
    int quarter = (degrees + 405) / 90 % 4; // ahead, left, behind, right
    const Reading *seen = rig_read(&rig, "observation");
    ck_assert_uint_eq(seen->count, 48);
    for (int slice = 0; slice < 4; slice++) {
      ck_assert_double_eq(seen->numbers[44 + slice], slice == quarter);
    }
  }
  ck_assert_double_eq(rig_number(&rig, "goal_distance"), 500);
  rig_stop(&rig);
}

// One list of every wall, as if there were no index.
static Sight unindexed(Sight sight, uint32_t *items, uint32_t starts[2], uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    items[i] = i;
  }
  starts[0] = 0;
  starts[1] = count;
  sight.grid = (Grid){.columns = 1, .rows = 1, .starts = starts, .items = items};
  sight.step = 0;
  return sight;
}

TEST_EACH(steps_through_a_crowd_meet_just_what_every_wall_would_show, 8) {
  enum { WALLS = 4000, RAYS = 21, WALL_ANGLE = 1 };
  static Segment walls[WALLS];
  static uint32_t items[WALLS];
  Random random = random_stream((uint64_t)_i, "test");
  float unit = _i % 2 ? 1 : 0.01f; // the walls lie within 400 units of a corner
  float corner = _i % 4 == 1 ? 5e5f : 0;
  Vector at = {0};
  for (size_t i = 0; i < WALLS; i++) {
    if (i % 4 == 0) { // chains of four, some with walls of no length
      at.x = corner + unit * random_between(&random, 0, 400);
      at.y = unit * random_between(&random, 0, 400);
    }
    float length = unit * (float)random_below(&random, 3);
    Vector way = direction((float)random_below(&random, 8) * PI / 4);
    walls[i] = (Segment){at.x, at.y, at.x + length * way.x, at.y + length * way.y};
    at = (Vector){walls[i].x2, walls[i].y2};
  }
  double length = (double)unit * (_i < 4 ? 200 : 3000);
  MazeMap map = {walls, .wall_count = WALLS, .start = {corner - 100, -100}};
  Rig rig = rig_start("client", &map, 0,
                      WITH({"ray_count", RAYS}, {"ray_length", length}, {"ray_spread", 360},
                           {"modulation_source", WALL_ANGLE}, {"modulation_reach", length}));
  const MazeModel *model = maze_model(rig.model);
  ck_assert(model->rays.sight.step > 0 && model->feeler.step > 0);
  uint32_t starts[2];
  Rays plain = model->rays;
  plain.sight = unindexed(plain.sight, items, starts, WALLS);
  Sight plain_feeler = unindexed(model->feeler, items, starts, WALLS);
  for (int round = 0; round < 100; round++) {
    Pose pose = {corner + unit * random_between(&random, -300, 700), 0,
                 (float)(round % 8) * PI / 4};
    pose.y = round % 2 ? walls[round].y1 : unit * random_between(&random, -300, 700);
    Vector facing = direction(pose.heading);
    float ranges[2][2 * LANES];
    float activations[2 * LANES];
    model->rays.cast(&model->rays, (GridList){0}, position_of(pose), facing, ranges[0],
                     activations);
    SIMD_PICK(simd_best(), rays_cast)
    (&plain, (GridList){0, WALLS}, position_of(pose), facing, ranges[1], activations);
    ck_assert_mem_eq(ranges[0], ranges[1], RAYS * sizeof(float));
    ck_assert(feeler_way_out(&model->feeler, pose, facing) ==
              feeler_way_out(&plain_feeler, pose, facing));
  }
  rig_stop(&rig);
}
