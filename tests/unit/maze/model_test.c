// What a model is made from, and what it refuses.
#include "maps.h"
#include "suite.h"

static void check_refusal(const char *controller, const MazeMap *map, const Given *given,
                          const char *field, const char *words) {
  Spec spec = rig_spec(controller, map, given);
  Error error;
  ck_assert_ptr_null(maze_world.model_create(&spec, simd_best(), &error));
  ck_assert_str_eq(error.field, field);
  ck_assert_msg(strstr(error.message, words), "\"%s\" lacks \"%s\"", error.message, words);
}

TEST(a_controller_says_what_the_map_lacks) {
  Segment walls[4];
  MazeMap map = box_map(walls, 1000);
  check_refusal("rangefinders", &map, NULL, "map.autopilot", "train_ticks");
  check_refusal("client", &map, WITH({"train_ticks", 1}), "map.autopilot", "has none");
  check_refusal("raahn", &map, WITH({"train_ticks", 0}), "map.crumbs", "crumb_seed");
  check_refusal("hebb", &two_detours, WITH({"crumb_slices", 0}), "params.crumb_slices", "hebb");
  Rig rig = rig_start("raahn", &map, 0, WITH({"train_ticks", 0}, {"crumb_seed", 1}));
  rig_stop(&rig);
}

static bool prepare_with_start_fault(Agent *agent, Error *error) {
  (void)error;
  static const Error fault = {ERROR_INVALID, "controller", "no new episodes"};
  agent->start_fault = &fault;
  return true;
}

TEST(a_controllers_start_fault_refuses_only_a_new_episode) {
  static const Controller controller = {
      .name = "old", .takes_actions = true, .plan_size = 1, .prepare = prepare_with_start_fault};
  Spec spec;
  spec_start(&spec, &maze_world, &controller, &two_detours);
  Error error;
  ck_assert_ptr_null(model_create(&spec, simd_best(), &error));
  ck_assert_str_eq(error.message, "no new episodes");
  spec.is_under_way = true;
  Model *model = model_create(&spec, simd_best(), &error);
  ck_assert(model && model->has_start_fault);
  maze_world.model_destroy(model);
}

TEST(a_start_inside_a_wall_names_the_wall) {
  Segment walls[4];
  MazeMap map = box_map(walls, 1000);
  map.start.y = 995;
  check_refusal("client", &map, NULL, "map.start", "walls[2]");
}

TEST(a_bad_autopilot_names_its_waypoint) {
  Segment walls[4];
  MazeMap map = box_map(walls, 1000);
  Vector route[] = {{800, 500}, {800, 800}, {500, 1100}};
  map.autopilot = route;
  map.waypoint_count = 3;
  check_refusal("rangefinders", &map, NULL, "map.autopilot", "crashes into walls[2]");
  check_refusal("rangefinders", &map, NULL, "map.autopilot", "autopilot[2]");
  Rig unused = rig_start("client", &map, 0, NULL);
  rig_stop(&unused);
  route[0] = (Vector){500, 570}; // the centre of the tightest turn
  check_refusal("rangefinders", &map, NULL, "map.autopilot", "circles the waypoint autopilot[0]");
}

TEST(parameters_that_disagree_are_refused) {
  check_refusal("client", &two_detours, WITH({"crumb_near", 300}), "params.crumb_mid", "between");
  check_refusal("client", &two_detours, WITH({"crumb_count", 5}), "params.crumb_count",
                "crumb_seed");
  check_refusal("raahn", &two_detours, WITH({"features", 4096}), "params.features", "limit");
  Rig largest = rig_start(
      "raahn", &two_detours, 0,
      WITH({"features", 1000}, {"ray_count", 360}, {"crumb_seed", 0}, {"crumb_count", 10000}));
  rig_stop(&largest);
}

TEST(nothing_is_scattered_on_a_floor_that_cannot_be_explored) {
  check_refusal("client", &(MazeMap){0}, WITH({"random_start", 1}), "map.walls", "need walls");
  Segment walls[5];
  MazeMap map = box_map(walls, 1000);
  walls[map.wall_count++] = (Segment){9e5f, 9e5f, 9e5f, 9e5f};
  check_refusal("client", &map, WITH({"crumb_seed", 1}), "map.walls", "far walls");
}

// A ray from the track crosses its walls an odd number of times.
static bool is_on_the_track(double x, double y) {
  int crossings = 0;
  for (size_t i = 0; i < two_detours.wall_count; i++) {
    crossings +=
        oracle_meets(two_detours.walls[i], (OraclePose){x, y}, (OraclePose){9000.5, 7000.25});
  }
  return crossings % 2;
}

TEST(crumb_seed_scatters_crumbs_over_the_whole_track) {
  Rig rig = rig_start("raahn", &two_detours, 0, WITH({"crumb_seed", 3}, {"crumb_count", 800}));
  Reading scene = *rig_read(&rig, "scene");
  const double *crumbs = scene.numbers + 4 * two_detours.wall_count + 3; // past the start
  int on_outer_detour = 0;
  for (int i = 0; i < 800; i++) {
    ck_assert(is_on_the_track(crumbs[2 * i], crumbs[2 * i + 1]));
    on_outer_detour += crumbs[2 * i + 1] > 1900;
  }
  ck_assert(on_outer_detour > 120 && on_outer_detour < 240); // it has about 22% of the floor

  Rig again = rig_start("client", &two_detours, 1, WITH({"crumb_seed", 3}, {"crumb_count", 800}));
  Rig other = rig_start("client", &two_detours, 0, WITH({"crumb_seed", 4}, {"crumb_count", 800}));
  size_t size = scene.count * sizeof(double);
  ck_assert_mem_eq(rig_read(&again, "scene")->numbers, scene.numbers, size);
  ck_assert_mem_ne(rig_read(&other, "scene")->numbers, scene.numbers, size);
  rig_stop(&rig);
  rig_stop(&again);
  rig_stop(&other);
}

TEST_EACH(a_random_start_is_on_the_track, 2) {
  MazeMap map = two_detours;
  map.waypoint_count = _i ? map.waypoint_count : 0;
  Rig rig = rig_start("client", &map, 0, WITH({"random_start", 1}, {"train_ticks", _i * 1700}));
  int west = 0;
  for (uint64_t seed = 0; seed < 100; seed++) {
    episode_start(rig.model, rig.state, seed, NULL);
    OraclePose pose = rig_oracle_pose(&rig);
    ck_assert(is_on_the_track(pose.x, pose.y) && oracle_clearance(&map, pose.x, pose.y) >= 10);
    west += pose.x < 1000;
    ck_assert(!(rig_step(&rig, 0, _i * 1700).events & rig_event("crash")));
  }
  ck_assert(west > 30 && west < 70);
  rig_stop(&rig);
}

TEST(no_map_means_the_track_of_track_seed) {
  Rig rig = rig_start("hebb", NULL, 0, WITH({"track_seed", 1}, {"train_ticks", 5000}));
  Rig other = rig_start("hebb", NULL, 0, WITH({"track_seed", 2}, {"train_ticks", 5000}));
  ck_assert_uint_eq(rig_step(&rig, 0, 5000).events, rig_event("release"));
  ck_assert_uint_eq(rig_step(&other, 0, 5000).events, rig_event("release"));
  ck_assert_uint_ne(rig_hash(&rig), rig_hash(&other));
  rig_stop(&rig);
  rig_stop(&other);
}
