// What a user sees of the arena, against figures worked out by other means.
#include "arena/params.h"
#include "observe.h"
#include "suite.h"

#include <string.h>

static void place(const Trials *trials, float x, float y, float heading) {
  Error error;
  ck_assert(arena_world.place(trials->model, trials->states[0], (Pose){x, y, heading}, &error));
}

static Trials steady_client(void) {
  Trials trials = trials_of("client", GIVEN({"yaw_noise", 0}, {"motor_jitter", 0}), 1, 1);
  place(&trials, 0, -1, PI / 2);
  return trials;
}

// 0.75 m at 6.45 mm a tick takes 117 ticks.
TEST(driving_at_the_source_earns_the_distance_and_the_goal) {
  Trials trials = steady_client();
  ck_assert(isnan(observe_number(&trials, 0, "outcome")));
  ck_assert(isnan(observe_number(&trials, 0, "time_to_goal")));
  Progress progress = trials_advance(&trials, 0, 0, 1000);
  ck_assert_int_eq(progress.ticks, 117);
  ck_assert_double_eq_tol(progress.reward, 117 * 0.00645 + 1, 1e-4);
  ck_assert_int_eq(trials.states[0]->status, EPISODE_TERMINATED);
  ck_assert_str_eq(arena_world.events[__builtin_ctz(progress.events)], "goal");
  ck_assert_str_eq(observe(&trials, 0, "outcome")->word, "success");
  ck_assert_double_eq_tol(observe_number(&trials, 0, "time_to_goal"), 5.85, 1e-6);
  trials_free(&trials);
}

TEST_EACH(six_minutes_end_an_episode, 2) {
  Trials trials =
      trials_of(_i ? "snn" : "client", GIVEN({"robot_speed", 0.001}, {"start_row", 6}), 1, 1);
  Progress progress = trials_advance(&trials, 0, 0, INT64_MAX);
  ck_assert_int_eq(progress.ticks, _i ? 360000 : 7200);
  ck_assert_str_eq(arena_world.events[__builtin_ctz(progress.events)], "timeout");
  ck_assert_str_eq(observe(&trials, 0, "outcome")->word, "timeout");
  ck_assert(observe_number(&trials, 0, "time") == 360);
  trials_free(&trials);
}

TEST(the_behaviours_set_the_wheels) {
  static const struct {
    float behaviour, travel, turn;
  } steps[] = {{0, 1, 0}, {1, -1, 0}, {2, -1, 1}, {1, 1, -1}, {3, -1, -1}, {0, -1, 0}, {3, 1, -1}};
  Trials trials = steady_client();
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
    Pose before = arena_world.pose(trials.states[0]);
    trials_advance(&trials, 0, steps[i].behaviour, 1);
    Pose after = arena_world.pose(trials.states[0]);
    ck_assert(observe_number(&trials, 0, "applied_action") == steps[i].behaviour);
    ck_assert((after.y - before.y) * steps[i].travel > 0);
    ck_assert_double_eq_tol(after.heading - before.heading,
                            steps[i].turn * 0.129 * 0.95 / 0.053 * 0.05, 1e-6);
  }
  trials_free(&trials);
}

TEST(starts_cover_the_grid) {
  Trials trials = trials_of("client", NULL, 1000, 0);
  bool seen[7][7] = {0};
  int cells = 0;
  for (size_t i = 0; i < trials.count; i++) {
    int column = (int)observe_number(&trials, i, "start_column");
    int row = (int)observe_number(&trials, i, "start_row");
    Pose pose = arena_world.pose(trials.states[i]);
    ck_assert(pose.x == (column - 3) * 0.25 && pose.y == -(row + 0.5) * 0.25);
    cells += !seen[row][column];
    seen[row][column] = true;
  }
  ck_assert_int_eq(cells, 49);
  ck_assert_uint_le(trials.model->layout.size, 1024);
  trials_free(&trials);
}

static double sum(const double *values, size_t count) {
  double total = 0;
  for (size_t i = 0; i < count; i++) {
    total += values[i];
  }
  return total;
}

TEST(periods_and_the_hold_gate_inputs_and_behaviours) {
  Trials trials =
      trials_of("client", GIVEN({"sound_period", 6}, {"input_hold", 4}, {"start_row", 6}), 1, 1);
  for (int move = 0; move < 30; move++) {
    const Observed *inputs = observe(&trials, 0, "inputs");
    double heard = sum(inputs->numbers, 4);
    ck_assert(heard == (move % 6 < 4));
    ck_assert(sum(inputs->numbers + 4, 3) == 1);
    ck_assert(sum(observe(&trials, 0, "teacher")->numbers, 4) == 1);
    trials_advance(&trials, 0, 2, 1);
    bool due = move % 6 == 0 || move % 4 == 0;
    ck_assert_int_eq(isnan(observe_number(&trials, 0, "applied_action")) == 0, due);
  }
  trials_free(&trials);
}

TEST(a_moved_robot_senses_from_where_it_is) {
  Trials trials = steady_client();
  trials_advance(&trials, 0, 0, 5);
  float aimed = PI / 2 - 10 * RADIANS_PER_DEGREE;
  place(&trials, 0, -1, aimed);
  const Observed *sensors = observe(&trials, 0, "sensors");
  double source = 6 / (1 + 1 / 0.4) * (1 + 0.047 * sin(0.2 * M_PI) * sin(2 * M_PI * (0.3 - 6.25)));
  ck_assert_double_eq_tol(sensors->numbers[0], 0.05 + 0.3, 1e-4);
  ck_assert_double_eq_tol(sensors->numbers[1], hypot(source, 1.3), 1e-5);
  ArenaReading reading;
  arena_readings(&trials.model->spec, &(Pose){0, -1, aimed}, 1, &reading);
  ck_assert(reading.light == sensors->numbers[0] && reading.sound == sensors->numbers[1]);
  ck_assert(observe(&trials, 0, "inputs")->numbers[4] == 1);
  place(&trials, 0, 0, 100);
  ck_assert_double_eq_tol(arena_world.pose(trials.states[0]).heading, 100 - 32 * M_PI, 1e-5);
  observe(&trials, 0, "sensors");
  trials_free(&trials);
}

TEST(a_pose_off_the_floor_is_refused) {
  Trials trials = steady_client();
  uint64_t before = hash_of(&trials, 0);
  static const Pose poses[] = {{1001, 0, 0}, {0, NAN, 0}, {0, 0, 1e30f}};
  for (size_t i = 0; i < 3; i++) {
    Error error;
    ck_assert(!arena_world.place(trials.model, trials.states[0], poses[i], &error));
    ck_assert(strncmp(error.field, "pose", 4) == 0);
  }
  ck_assert_uint_eq(hash_of(&trials, 0), before);
  trials_free(&trials);
  Error error;
  Spec spec = arena_spec("fnn", GIVEN({"floor_edge", 1}));
  ck_assert_ptr_null(arena_world.model_create(&spec, simd_best(), &error));
  ck_assert_str_eq(error.field, "params.floor_edge");
}

// At the start, sound gives input 2 and light input 6.
TEST(the_sense_with_more_weight_on_the_winner_decides) {
  static const struct {
    float sound[4], light[4], winner;
    const char *decider, *share;
  } cases[] = {
      {{0, 1, 0, 0}, {0, 0, 0.5f, 0}, 1, "sound", "sound_share"},
      {{0, 0.5f, 0, 0}, {0, 0, 0, 1}, 3, "light", "light_share"},
      {{0, 0, 0.1f, 0}, {0, 0.5f, 1, 0}, 2, "both", "agreement"},
      {{0.5f, 0.4f, 0, 0}, {0, 0.6f, 0.7f, 0}, 1, "light", "light_share"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Trials trials = trials_of("fnn", GIVEN({"start_column", 1}, {"start_row", 5}), 1, 1);
    float(*weights)[4] = field_of(&trials, 0, "weights");
    memcpy(weights[2], cases[i].sound, sizeof *weights);
    memcpy(weights[6], cases[i].light, sizeof *weights);
    trials_advance(&trials, 0, 0, 1);
    ck_assert(observe_number(&trials, 0, "applied_action") == cases[i].winner);
    ck_assert_str_eq(observe(&trials, 0, "decider")->word, cases[i].decider);
    ck_assert(observe_number(&trials, 0, cases[i].share) == 1);
    ck_assert_double_eq_tol(observe_number(&trials, 0, "outputs"),
                            1 / (1 + expf(-cases[i].sound[0])), 1e-6);
    const Observed *cells = observe(&trials, 0, "cell_decisions");
    size_t table = strcmp(cases[i].decider, "light") == 0 ? 0 : cases[i].decider[0] == 's' ? 1 : 2;
    ck_assert(sum(cells->numbers, 3 * 49) == 1 && cells->numbers[table * 49 + 5 * 7 + 1] == 1);
    trials_free(&trials);
  }
}

TEST_EACH(weights_can_be_frozen_and_kept, 2) {
  for (int learning = 0; learning < 2; learning++) {
    Trials trials =
        trials_of(_i ? "snn" : "fnn", GIVEN({"learning", learning}, {"start_row", 6}), 2, 1);
    const float *weights = field_of(&trials, 0, "weights");
    float before[28];
    memcpy(before, weights, sizeof before);
    trials_advance(&trials, 0, 0, 200);
    episode_start(trials.model, trials.states[1], 9, trials.states[0]);
    const float *kept = field_of(&trials, 1, "weights");
    int changed = 0;
    for (size_t i = 0; i < 28; i++) {
      changed += weights[i] != before[i];
      ck_assert(kept[i] == weights[i]);
    }
    ck_assert_int_eq(changed > 0, learning);
    trials_free(&trials);
  }
}

// Weights too weak to fire anything leave only the teacher to do so.
TEST(the_teacher_times_spikes_and_never_steers) {
  Trials trials = trials_of("snn_modular", GIVEN({"learning", false}, {"start_row", 6}), 1, 1);
  trials_advance(&trials, 0, 0, 30);
  const uint32_t *spikes = field_of(&trials, 0, "recent_spikes");
  ck_assert_uint_ne(spikes[2], 0);
  ck_assert_uint_eq(spikes[11 + 2], spikes[2] >> 4);
  ck_assert_uint_eq(spikes[15 + 2], spikes[6] >> 4);
  ck_assert(sum(observe(&trials, 0, "outputs")->numbers, 4) == 0);
  ck_assert(observe_number(&trials, 0, "spikes") == __builtin_ctz(spikes[2]));
  trials_free(&trials);
}
