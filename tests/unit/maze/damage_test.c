// Damage and schedules, each against a robot that has neither.
#include "maps.h"
#include "oracle/episodes.h"
#include "suite.h"
#include "weigher.h"

#include <stdlib.h>

enum { RAYS = 11, READINGS = 44 };

// In a corner of a box, where no two rangefinders read alike and none reads 0, 1 or 1 - another.
static void read_in_corner(uint64_t seed, const Given *damage, double *readings) {
  Segment walls[4];
  MazeMap map = box_map(walls, 150);
  map.start = (Pose){61, 48, 0.3f};
  Rig rig = rig_start("client", &map, seed, damage);
  memcpy(readings, rig_read(&rig, "observation")->numbers, READINGS * sizeof *readings);
  rig_stop(&rig);
}

TEST(each_fault_takes_its_share_of_the_rays_and_the_seed_chooses_which) {
  double whole[READINGS];
  read_in_corner(0, NULL, whole);
  int times_lost[RAYS] = {0};
  for (uint64_t seed = 0; seed < 200; seed++) {
    double seen[READINGS];
    read_in_corner(seed, WITH({"sensor_loss", 0.3}, {"sensor_stuck", 0.2}, {"sensor_flip", 0.4}),
                   seen);
    int lost = 0, stuck = 0, flipped = 0, spared = 0;
    for (int ray = 0; ray < RAYS; ray++) {
      times_lost[ray] += seen[ray] == 0;
      lost += seen[ray] == 0;
      stuck += seen[ray] == 1;
      flipped += fabs(seen[ray] - (1 - whole[ray])) < 1e-6;
      spared += seen[ray] == whole[ray];
    }
    ck_assert(lost == 3 && stuck == 2 && flipped == 4 && spared == 2);
  }
  for (int ray = 0; ray < RAYS; ray++) {
    ck_assert(times_lost[ray] > 30 && times_lost[ray] < 80); // 55 expected
  }
}

TEST_EACH(rays_arrive_in_another_order, 2) {
  int rays = _i ? 40 : RAYS;
  double whole[READINGS], mirrored[READINGS], shuffled[READINGS];
  read_in_corner(1, WITH({"ray_count", rays}), whole);
  read_in_corner(1, WITH({"ray_count", rays}, {"sensor_order", .word = "mirrored"}), mirrored);
  read_in_corner(1, WITH({"ray_count", rays}, {"sensor_order", .word = "shuffled"}), shuffled);
  for (int ray = 0; ray < rays; ray++) {
    ck_assert(mirrored[ray] == whole[rays - 1 - ray]);
    int places = 0;
    for (int place = 0; place < rays; place++) {
      places += place != ray && shuffled[place] == whole[ray];
    }
    ck_assert_int_eq(places, 1);
  }
}

TEST(noise_has_the_deviation_asked_for_and_is_new_for_each_ray_and_tick) {
  enum { TICKS = 4000 };
  Segment walls[4];
  MazeMap map = box_map(walls, 100);
  Rig rig =
      rig_start("client", &map, 3,
                WITH({"robot", .word = "lehman"}, {"sensor_noise", 0.05}, {"eval_ticks", 1e6}));
  double sum = 0, squares = 0, across = 0, along = 0, last = 0;
  for (int tick = 0; tick < TICKS; tick++) {
    rig_step(&rig, 0, 1);
    const Reading *seen = rig_read(&rig, "observation");
    double noise = (seen->numbers[0] - 0.5) / 0.05;
    sum += noise;
    squares += noise * noise;
    across += noise * (seen->numbers[2] - 0.5) / 0.05;
    along += noise * last;
    last = noise;
  }
  ck_assert_double_eq_tol(squares / TICKS, 1, 0.07);
  ck_assert(fmax(fabs(sum), fmax(fabs(across), fabs(along))) / TICKS < 0.05);
  rig_stop(&rig);
}

TEST_EACH(the_steering_becomes_gain_times_steering_plus_bias, 3) {
  static const Action asked[] = {{{0.25f}}, {{0.25f, 0.5f}}, {{0.25f, 0.5f}}};
  static const Action done[] = {{{-0.375f}}, {{-0.375f, 0.5f}}, {{0.5625f, 0.1875f}}};
  MazeMap map = {0};
  Rig damaged = rig_start("client", &map, 0,
                          WITH({"drive", _i}, {"action_gain", -2}, {"action_bias", 0.125}));
  Rig whole = rig_start("client", &map, 0, WITH({"drive", _i}));
  rig_act(&damaged, asked[_i], 5);
  rig_act(&whole, done[_i], 5);
  Pose is = rig_pose(&damaged);
  Pose should = rig_pose(&whole);
  ck_assert(is.x == should.x && is.y == should.y && is.heading == should.heading);
  ck_assert_double_eq(rig_read(&damaged, "applied_action")->numbers[0], 0.25);
  rig_stop(&damaged);
  rig_stop(&whole);
}

TEST_EACH(the_autopilot_is_never_damaged_and_the_modulation_only_on_request, 2) {
  Rig whole = rig_start("client", &two_detours, 0, WITH({"train_ticks", 500}));
  Rig damaged = rig_start("client", &two_detours, 0,
                          WITH({"train_ticks", 500}, {"action_gain", -1}, {"action_noise", 1},
                               {"sensor_flip", 1}, {"damage_modulation", _i}));
  double felt = 0;
  for (int tick = 0; tick < 500; tick++) {
    rig_step(&whole, 0, 1);
    rig_step(&damaged, 0, 1);
    double modulation = rig_number(&whole, "modulation");
    felt += fabs(modulation);
    ck_assert_double_eq_tol(rig_number(&damaged, "modulation"), _i ? -modulation : modulation,
                            1e-4);
  }
  ck_assert(felt > 50 && rig_pose(&whole).x == rig_pose(&damaged).x);
  rig_stop(&whole);
  rig_stop(&damaged);
}

static void schedule_value(Schedule *schedule, const Spec *spec, int64_t tick, const char *name,
                           double value) {
  Setting setting = *settings_find(&spec->settings, name);
  setting.value = value;
  schedule->values[schedule->value_count++] = (ScheduledValue){schedule->count, setting};
  schedule->entries[schedule->count++] = (ScheduleEntry){tick};
}

// It takes the model over.
static void check_together_as_alone(Model *model, size_t count) {
  Rig rig = rig_around(model, 0);
  State *states[64];
  for (size_t i = 0; i < count; i++) {
    states[i] = state_allocate(&rig.model->layout);
    episode_start(rig.model, states[i], i, NULL);
  }
  finish_episodes(rig.model, states, count, rig.scratch);
  for (size_t i = 0; i < count; i++) {
    episode_start(rig.model, rig.state, i, NULL);
    ck_assert(rig_step(&rig, 0, 2000).events & rig_event("scheduled"));
    ck_assert_uint_eq(rig_hash(&rig), state_hash(&rig.model->layout, states[i]));
    free(states[i]);
  }
  rig_stop(&rig);
}

TEST_EACH(robots_that_run_together_keep_their_own_damage_and_follow_the_schedule, CONTROLLERS - 1) {
  enum { COUNT = 7 };
  Rig sized = small_rig(controller_name(_i), &two_detours, 0,
                        WITH({"train_ticks", 900}, {"eval_ticks", 300}, {"on_contact", STOP},
                             {"sensor_loss", 0.2}, {"action_noise", 0.2}));
  Spec spec = sized.model->spec;
  rig_stop(&sized);
  Schedule schedule = {0};
  schedule_value(&schedule, &spec, 1000, "action_gain", -1);
  schedule_value(&schedule, &spec, 201, "sensor_noise", 0.125);
  schedule_value(&schedule, &spec, 400, "sensor_order", 2);
  schedule_value(&schedule, &spec, 600, "damage_modulation", 1);
  schedule_value(&schedule, &spec, 1100, "robot_speed", 3);
  spec.schedule = &schedule;
  check_together_as_alone(model_create(&spec, simd_best(), &(Error){0}), COUNT);
}

TEST_EACH(robots_in_lanes_have_the_same_damage_as_alone, 4) {
  enum { COUNT = 37 };
  Segment walls[4];
  MazeMap map = box_map(walls, _i % 2 ? 0.5f : 150);
  Spec spec;
  spec_start(&spec, &maze_world, &weigher, &map);
  settings_choose(&spec.settings, settings_find(&spec.settings, "robot"), 1 + _i % 2);
  settings_find(&spec.settings, "crumb_slices")->value = _i < 2 ? 0 : 1;
  settings_find(&spec.settings, "sensor_noise")->value = 0.125;
  Schedule schedule = {0};
  schedule_value(&schedule, &spec, 20, "sensor_order", 2);
  schedule_value(&schedule, &spec, 40, "sensor_flip", 0.25);
  schedule_value(&schedule, &spec, 60, "sensor_stuck", 0.25);
  schedule_value(&schedule, &spec, 80, "sensor_noise", 0);
  spec.schedule = &schedule;
  for (Simd simd = SIMD_BASELINE; simd <= simd_best(); simd++) {
    check_together_as_alone(model_create(&spec, simd, &(Error){0}), COUNT);
  }
}
