// The controllers past the paper's, on tracks with seeds below 1,000. The published figures keep
// the other tracks to themselves.
#include "oracle/maze_rig.h"
#include "suite.h"

// The mean of `optimal`, or of a measure, over some tracks.
static double over_tracks(const char *controller, const Given *given, const char *measure) {
  enum { TRACKS = 16 };
  double sum = 0;
  for (int track = 0; track < TRACKS; track++) {
    Spec spec = rig_spec(controller, NULL, given);
    settings_find(&spec.settings, "track_seed")->value = track;
    Rig rig = rig_around(maze_world.model_create(&spec, simd_best(), &(Error){0}), (uint64_t)track);
    rig_step(&rig, 0, INT32_MAX);
    sum += measure ? rig_number(&rig, measure) : rig_says(&rig, "outcome", "optimal");
    rig_stop(&rig);
  }
  return sum / TRACKS;
}

TEST(coaching_finds_the_optimal_path_on_most_tracks) {
  ck_assert(over_tracks("raahn_coached", NULL, NULL) >= 0.75);
  ck_assert(over_tracks("raahn_coached", WITH({"guide_rate", 0}), NULL) <= 0.25);
}

TEST(glancing_for_familiar_views_finds_the_optimal_path_on_most_tracks) {
  ck_assert(over_tracks("raahn_trace", NULL, NULL) >= 0.625);
  ck_assert(over_tracks("raahn_trace", WITH({"glances", 0}), NULL) <= 0.5);
}

// That of Bowren, Pugh and Stanley, which stops at a wall.
#define AUTHORS_CAR                                                                                \
  {"robot_radius", 1}, {"robot_speed", 13.5}, {"turn_rate", 2}, {                                  \
    "on_contact", 1                                                                                \
  }

TEST(a_robot_without_an_autopilot_learns_to_lap) {
  double learning = over_tracks("raahn_autonomous", WITH(AUTHORS_CAR), "laps");
  double noise = over_tracks("raahn_autonomous", WITH(AUTHORS_CAR, {"hebb_rate", 0}), "laps");
  ck_assert_double_ge(learning, 4);
  ck_assert_double_gt(learning, 2 * noise);
}
