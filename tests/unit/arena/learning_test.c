// The learning rules and the neuron beside independent answers.
#include "arena/spiking.h"
#include "brian2_numbers.h"
#include "learn/oja.h"
#include "observe.h"
#include "suite.h"

// Inputs of variance 4 along (0.6, 0.8) and 1 across it.
TEST(oja_finds_the_principal_component) {
  Random random = random_stream(1, "test");
  float w[2] = {0.1f, -0.05f};
  for (int step = 0; step < 200000; step++) {
    float along = 2 * sqrtf(3) * random_between(&random, -1, 1);
    float across = sqrtf(3) * random_between(&random, -1, 1);
    float x[2] = {0.6f * along - 0.8f * across, 0.8f * along + 0.6f * across};
    float y = w[0] * x[0] + w[1] * x[1];
    w[0] = oja_step(w[0], x[0], y, 1e-4f);
    w[1] = oja_step(w[1], x[1], y, 1e-4f);
  }
  ck_assert_double_eq_tol(fabsf(w[0]), 0.6, 0.02);
  ck_assert_double_eq_tol(w[1] / w[0], 0.8 / 0.6, 0.06);
}

// With y = 0.5 always, and x = 1 three times in ten, E[x y] / E[y y] = 0.6.
TEST(oja_settles_at_its_fixed_point_under_a_teacher) {
  float weight = 0;
  for (int step = 0; step < 100000; step++) {
    weight = oja_step(weight, step % 10 < 3 ? 1 : 0, 0.5f, 1e-3f);
  }
  ck_assert_double_eq_tol(weight, 0.6, 2e-3);
}

TEST(a_silent_input_never_makes_a_weight_subnormal) {
  float weight = 1;
  for (int step = 0; step < 1000; step++) {
    weight = oja_step(weight, 0, 1, 0.5f);
  }
  ck_assert(isnormal(weight) && weight < 1e-19f);
}

static double change_for_one_pair(int pre_time, int post_time) {
  Stdp rule = stdp_rule(0.02f, 0.021f, 20, 30, 1);
  StdpSynapse synapse = {.weight = 0.5f};
  for (int time = 0; time < 2000; time++) {
    stdp_synapse_step(rule, &synapse, time == pre_time, time == post_time);
  }
  ck_assert(synapse.pre_trace == 0 && synapse.post_trace == 0);
  return synapse.weight - 0.5;
}

TEST(stdp_has_the_window_of_song_miller_and_abbott) {
  for (int gap = 0; gap <= 100; gap++) {
    ck_assert_double_eq_tol(change_for_one_pair(gap, 0), -0.021 * exp(-gap / 30.0), 1e-7);
    ck_assert_double_eq_tol(change_for_one_pair(0, gap + 1), 0.02 * exp(-(gap + 1) / 20.0), 1e-7);
  }
}

// The paper's account of the failure: an output that is taught soon after another is also learned.
TEST(behaviours_inside_the_window_interfere) {
  static const struct {
    int gap;
    double share;
  } expected[] = {{5, 0.78}, {20, 0.37}, {40, 0.14}, {80, 0.02}};
  for (size_t i = 0; i < 4; i++) {
    double wrong = change_for_one_pair(0, 4 + expected[i].gap);
    ck_assert_double_eq_tol(wrong / change_for_one_pair(0, 4), expected[i].share, 0.005);
  }
}

static float sum_of_traces(const Trials *trials) {
  const SpikingState *state = (const SpikingState *)trials->states[0];
  float sum = 0;
  for (size_t i = 0; i < 2 * OUTPUTS; i++) {
    sum += state->taught_trace[i] + (i < INPUTS ? state->input_trace[i] : 0);
  }
  return sum;
}

TEST(a_pause_in_learning_leaves_no_trace_of_earlier_spikes) {
  Trials learning = trials_of("snn_modular", GIVEN({"start_row", 6}), 1, 0);
  Trials paused = trials_of("snn_modular", GIVEN({"start_row", 6}, {"learning", false}), 1, 0);
  trials_advance(&learning, 0, 0, 1010);
  state_copy_fields(&paused.model->layout, paused.states[0], &learning.model->layout,
                    learning.states[0], false);
  ck_assert(arena_world.refresh(paused.model, paused.states[0], &(Error){0}));
  ck_assert_float_gt(sum_of_traces(&paused), 0.5);
  trials_advance(&paused, 0, 0, 1000);
  ck_assert_float_eq(sum_of_traces(&paused), 0);
  trials_free(&learning);
  trials_free(&paused);
}

TEST(the_spiking_network_agrees_with_brian2) {
  enum { MOVES = sizeof brian2_sound / sizeof *brian2_sound, USED = LIGHT_TAUGHT_LAYER };
  Trials trials = trials_of("snn", GIVEN({"start_row", 6}), 1, 0);
  SpikingState *state = (SpikingState *)trials.states[0];
  float *weights = field_of(&trials, 0, "weights");
  for (int i = 0; i < INPUTS * OUTPUTS; i++) {
    weights[i] = (float)(i * 11 % 28) / 28;
  }
  size_t matched[USED] = {0};
  for (int time = 0; time < MOVES * MILLISECONDS_PER_MOVE; time++) {
    state->network.arena.sound_input = brian2_sound[time / MILLISECONDS_PER_MOVE];
    state->network.arena.light_input = brian2_light[time / MILLISECONDS_PER_MOVE];
    trials_advance(&trials, 0, 0, 1);
    for (size_t neuron = 0; neuron < USED; neuron++) {
      bool expected = brian2_spikes[neuron][matched[neuron]] == time;
      if ((state->recent_spikes[neuron] & 1) != expected) {
        ck_abort_msg("neuron %zu differs at %d ms", neuron, time);
      }
      matched[neuron] += expected;
    }
  }
  for (size_t neuron = 0; neuron < USED; neuron++) {
    ck_assert_uint_gt(matched[neuron], 0);
    ck_assert_int_eq(brian2_spikes[neuron][matched[neuron]], -1);
  }
  for (int i = 0; i < INPUTS * OUTPUTS; i++) {
    ck_assert_double_eq_tol(weights[i], brian2_weights[i], 1e-5);
  }
  trials_free(&trials);
}
