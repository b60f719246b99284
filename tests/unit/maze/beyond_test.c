// The controllers past the paper's.
#include "maps.h"
#include "suite.h"

enum { LEARNED, RANDOM, RAW }; // the choices of feature_source
enum { WALL_ANGLE = 1 };

static const char *const beyond[] = {"raahn_autonomous", "raahn_coached", "raahn_trace"};

// The acute angle between a heading and the walls of a box that run along x, or along y.
static double angle_to_wall(float heading, bool along_x) {
  return asin(fabs(along_x ? sin((double)heading) : cos((double)heading))) * 180 / M_PI;
}

TEST(the_wall_angle_modulation_is_the_turn_toward_running_along_the_wall_ahead) {
  Random random = random_stream(0, "test");
  Segment walls[4];
  MazeMap map = box_map(walls, 1500);
  Rig rig = rig_start("client", &map, 0, WITH({"modulation_source", WALL_ANGLE}));
  int felt = 0;
  for (int i = 0; i < 500; i++) {
    place_anywhere(&rig, 20, 1480, &random);
    Pose pose = rig_pose(&rig);
    double range = oracle_range(&map, rig_oracle_pose(&rig), 3000);
    bool along_x =
        fabs(fabs((double)pose.y + range * sin((double)pose.heading) - 750) - 750) < 1e-6;
    rig_step(&rig, random_between(&random, -1, 1), 1);
    double before = angle_to_wall(pose.heading, along_x);
    double gained = before - angle_to_wall(rig_pose(&rig).heading, along_x);
    if (before > 4 && before < 86) {
      ck_assert_double_eq_tol(rig_number(&rig, "modulation"), range < 400 ? gained / 4 : 0, 1e-4);
      felt += range < 400;
    }
  }
  ck_assert_int_gt(felt, 100);
  rig_stop(&rig);
}

// A released robot is moved to a map of the same walls and crumbs, without gates or a route.
TEST_EACH(the_evaluation_needs_neither_gates_nor_route, 9) {
  int training = _i % 3 == 0 ? 0 : 4000;
  int source = _i / 3;
  Rig rig =
      small_rig(beyond[_i % 3], &two_detours, 1,
                WITH({"train_ticks", training}, {"feature_source", source}, {"on_contact", SLIDE}));
  rig_step(&rig, 0, training);
  MazeMap bare = two_detours;
  bare.gate_count = bare.waypoint_count = 0;
  bare.start = rig_pose(&rig);
  Rig blind =
      small_rig(beyond[_i % 3], &bare, 1,
                WITH({"train_ticks", 0}, {"feature_source", source}, {"on_contact", SLIDE}));
  episode_start(blind.model, blind.state, 1, rig.state);
  rig_step(&rig, 0, 1000);
  rig_step(&blind, 0, 1000);
  Pose expected = rig_pose(&rig);
  Pose got = rig_pose(&blind);
  ck_assert(got.x == expected.x && got.y == expected.y && got.x != bare.start.x);
  rig_stop(&rig);
  rig_stop(&blind);
}

// Whether a field of weights changes in the next ticks.
static bool learns(const Rig *rig, const char *field, int ticks) {
  float before[5];
  memcpy(before, rig_field(rig, field, 0), sizeof before);
  ck_assert_int_eq(rig_step(rig, 0, ticks).ticks, ticks);
  bool changed = false;
  for (int i = 0; i < 5; i++) {
    changed |= before[i] != rig_field(rig, field, 0)[i];
  }
  return changed;
}

TEST(the_coached_robot_learns_features_first_and_then_its_way) {
  Rig rig = small_rig("raahn_coached", &two_detours, 1, WITH({"train_ticks", 12000}));
  ck_assert(!learns(&rig, "feature_weights", 3000) && learns(&rig, "encoder_weights", 3000));
  ck_assert(rig_number(&rig, "coached") && rig_number(&rig, "corrections") == 0);
  ck_assert(learns(&rig, "feature_weights", 3000) && !learns(&rig, "encoder_weights", 1500));
  ck_assert(!learns(&rig, "ray_weights", 1500) && !rig_number(&rig, "coached"));
  double corrections = rig_number(&rig, "corrections");
  ck_assert(corrections > 0 && corrections < 600);
  ck_assert(!learns(&rig, "feature_weights", 2000));
  ck_assert(rig_number(&rig, "corrections") == corrections);
  rig_stop(&rig);
}

TEST_EACH(only_the_autoencoder_changes_its_features, 6) {
  const char *field = _i % 3 == 0 ? "ray_encoder_weights" : "encoder_weights";
  Rig rig = small_rig(beyond[_i % 3], &two_detours, 1, WITH({"feature_source", _i >= 3}));
  ck_assert(learns(&rig, field, 1700) == (_i < 3));
  rig_stop(&rig);
}
