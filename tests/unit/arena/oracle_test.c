// The world and the rate network beside their double-precision oracle.
#include "observe.h"
#include "oracle/arena.h"
#include "suite.h"

enum { VARIANTS = 7 };

static const Given *const variants[VARIANTS] = {
    NULL,
    GIVEN({"senses", SENSES_LIGHT}, {"teacher_alone", 0.7}),
    GIVEN({"senses", SENSES_SOUND}, {"sound_noise", 0.1}),
    GIVEN({"sound_noise", 0.3}, {"light_noise", 0.02}, {"sound_period", 3}, {"light_period", 7}),
    GIVEN({"teacher", false}, {"learning_rate", 0.003}),
    GIVEN({"behaviour_0", OUTPUT_0_KEEPS}, {"sound_fall", 0.03}, {"start_row", 2}),
    GIVEN({"sound_memory", 63}, {"light_memory", 1}, {"imprint_period", 9},
          {"light_half_angle", 80}, {"inner_wheel", -0.5}, {"motor_jitter", 0.3}),
};

static bool same_inputs(const Trials *trials, size_t index, const OracleTrial *oracle) {
  const Observed *inputs = observe(trials, index, "inputs");
  bool same = true;
  for (size_t i = 0; i < 7; i++) {
    same &= inputs->numbers[i] == oracle->inputs[i];
  }
  return same;
}

static void check_close(const Trials *trials, size_t index, const OracleTrial *oracle) {
  Pose pose = arena_world.pose(trials->states[index]);
  ck_assert_double_eq_tol(pose.x, oracle->x, 1e-4);
  ck_assert_double_eq_tol(pose.y, oracle->y, 1e-4);
  ck_assert_double_eq_tol(remainder(pose.heading - oracle->heading, 2 * M_PI), 0, 1e-4);
  const Observed *sensors = observe(trials, index, "sensors");
  ck_assert_double_eq_tol(sensors->numbers[0], oracle->lights[oracle->moves % MEMORY_SLOTS], 2e-3);
  ck_assert_double_eq_tol(sensors->numbers[1], oracle->sounds[oracle->moves % MEMORY_SLOTS], 2e-4);
  const float *weights = field_of(trials, index, "weights");
  for (size_t i = 0; i < 28; i++) {
    ck_assert_double_eq_tol(weights[i], oracle->weights[i / 4][i % 4], 1e-5);
  }
}

// Rounding can put a reading on the other side of a threshold, after which the two part for good.
// Most trials must escape that, and all must be close up to there.
TEST_EACH(trials_follow_the_oracle, VARIANTS) {
  enum { TRIALS = 40, MOVES = 400 };
  Trials trials = trials_of("fnn", variants[_i], TRIALS, 100);
  size_t together = 0;
  for (size_t i = 0; i < TRIALS; i++) {
    OracleTrial oracle;
    oracle_start(&oracle, &trials.model->spec.settings, 100 + i);
    bool running = true;
    while (running && oracle.moves < MOVES && same_inputs(&trials, i, &oracle)) {
      running = oracle_move(&oracle);
      trials_advance(&trials, i, 0, 1);
    }
    check_close(&trials, i, &oracle);
    ck_assert_int_eq(trials.states[i]->status == EPISODE_TERMINATED, oracle.arrived);
    together += !running || oracle.moves == MOVES;
  }
  ck_assert_uint_ge(together, TRIALS * 8 / 10);
  trials_free(&trials);
}
