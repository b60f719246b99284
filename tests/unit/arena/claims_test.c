// The paper's claims, on seeds that no constant was fitted to. Each test prints its figures, which
// docs/arena.md quotes.
#include "arena/params.h"
#include "observe.h"
#include "suite.h"

#include <stdio.h>
#include <stdlib.h>

#define FRESH_SEEDS (UINT64_C(1) << 40)
#define LIGHT_ALONE                                                                                \
  { "senses", SENSES_LIGHT }
#define SOUND_ALONE                                                                                \
  { "senses", SENSES_SOUND }

enum { CELLS = GRID_SIDE * GRID_SIDE, MAP_TRIALS = 200 * CELLS, TRIALS = 2000, SPIKING = 200 };

static double shown(const char *what, double figure) {
  printf("%-52s %.3f\n", what, figure);
  fflush(stdout);
  return figure;
}

static Trials finished(const char *controller, const Given *given, size_t count) {
  Trials trials = trials_of(controller, given, count, FRESH_SEEDS);
  trials_finish(&trials);
  return trials;
}

// Frees the trials.
static double success_of(Trials trials) {
  double arrived = 0;
  for (size_t i = 0; i < trials.count; i++) {
    arrived += trials.states[i]->status == EPISODE_TERMINATED;
  }
  trials_free(&trials);
  return arrived / (double)trials.count;
}

static double success(const char *what, const char *controller, const Given *given, size_t count) {
  return shown(what, success_of(finished(controller, given, count)));
}

typedef struct {
  double mean, worst, left, right, near, far;
} SuccessMap;

static SuccessMap success_map(const char *what, const Given *given) {
  Trials trials = finished("fnn", given, MAP_TRIALS);
  double arrived[CELLS] = {0};
  double started[CELLS] = {0};
  for (size_t i = 0; i < trials.count; i++) {
    size_t cell = (size_t)(GRID_SIDE * observe_number(&trials, i, "start_row") +
                           observe_number(&trials, i, "start_column"));
    started[cell]++;
    arrived[cell] += trials.states[i]->status == EPISODE_TERMINATED;
  }
  SuccessMap map = {.mean = success_of(trials), .worst = 1};
  for (size_t cell = 0; cell < CELLS; cell++) {
    double rate = arrived[cell] / started[cell];
    map.worst = fmin(map.worst, rate);
    map.left += cell % GRID_SIDE < 3 ? rate / 21 : 0;
    map.right += cell % GRID_SIDE > 3 ? rate / 21 : 0;
    map.near += cell / GRID_SIDE < 2 ? rate / 14 : 0;
    map.far += cell / GRID_SIDE > 4 ? rate / 14 : 0;
  }
  printf("%s: mean %.3f, worst cell %.2f, left %.2f, right %.2f, near %.2f, far %.2f\n", what,
         map.mean, map.worst, map.left, map.right, map.near, map.far);
  fflush(stdout);
  return map;
}

TEST(the_maps_of_success) {
  double chance = success("chance", "random", NULL, MAP_TRIALS);
  SuccessMap both = success_map("both", NULL);
  SuccessMap light = success_map("light", GIVEN(LIGHT_ALONE));
  SuccessMap sound = success_map("sound", GIVEN(SOUND_ALONE));
  ck_assert(both.worst > chance && both.mean > chance + 0.5);
  ck_assert(light.mean > sound.mean + 0.03 && sound.mean > both.mean + 0.03);
  ck_assert(light.worst < sound.worst && light.worst > chance);
  ck_assert(light.left > light.right + 0.02);
  ck_assert(both.near - both.far > sound.near - sound.far);
}

TEST(it_takes_the_teacher) {
  double untaught = success("no teacher", "fnn", GIVEN({"teacher", false}), TRIALS);
  double frozen = success("frozen random weights", "fnn", GIVEN({"learning", false}), TRIALS);
  ck_assert(untaught < 0.4 && untaught < frozen + 0.1);
  Trials ideal = trials_of("fnn", GIVEN({"learning", false}), TRIALS, FRESH_SEEDS);
  const Observed *taught = observe(&ideal, 0, "taught_weights");
  for (size_t i = 0; i < ideal.count * 28; i++) {
    ((float *)field_of(&ideal, i / 28, "weights"))[i % 28] = (float)taught->numbers[i % 28];
  }
  trials_finish(&ideal);
  ck_assert(shown("frozen taught weights", success_of(ideal)) > 0.9);
}

TEST(on_average_the_weights_come_to_match_the_teacher) {
  Trials trials = finished("fnn", NULL, TRIALS);
  double sums[7][4] = {0};
  double matched = 0;
  double wholly = 0;
  for (size_t i = 0; i < trials.count; i++) {
    const float *weights = field_of(&trials, i, "weights");
    for (size_t w = 0; w < 28; w++) {
      sums[w / 4][w % 4] += weights[w];
    }
    matched += observe_number(&trials, i, "taught_inputs");
    wholly += observe_number(&trials, i, "taught_inputs") == 7;
  }
  for (size_t w = 0; w < 28; w++) {
    ck_assert(sums[w / 4][w % 4] <= sums[w / 4][w / 4 % 4]);
  }
  ck_assert(shown("inputs that match the teacher", matched / TRIALS) > 2 * 7 / 4.0);
  shown("trials in which all seven do", wholly / TRIALS);
  trials_free(&trials);
}

TEST(success_against_sound_noise) {
  static const double levels[] = {0, 0.05, 0.2, 0.3, 1};
  double sound[5];
  double both[5];
  for (size_t i = 0; i < 5; i++) {
    shown("sound noise", levels[i]);
    sound[i] = success("  sound", "fnn", GIVEN({"sound_noise", levels[i]}, SOUND_ALONE), TRIALS);
    both[i] = success("  both", "fnn", GIVEN({"sound_noise", levels[i]}), TRIALS);
  }
  ck_assert(sound[1] > sound[0] + 0.05 && sound[4] < sound[0] - 0.3);
  ck_assert(sound[1] > both[1] && both[3] > sound[3] + 0.1 && both[4] > sound[4] + 0.1);
}

static double at_periods(const char *controller, int sound, int light, const char *noisy) {
  char what[80];
  snprintf(what, sizeof what, "%s, sound period %d, light %d, %s", controller, sound, light,
           noisy ? noisy : "no noise");
  return success(what, controller,
                 GIVEN({"sound_period", sound}, {"light_period", light}, {noisy, 0.6}), TRIALS);
}

TEST(equal_periods_make_a_ridge) {
  ck_assert(at_periods("fnn", 10, 10, NULL) < at_periods("fnn", 10, 11, NULL) - 0.1);
  ck_assert(at_periods("random", 10, 11, NULL) < 0.5);
}

TEST(noise_hurts_where_the_noisy_sense_is_the_faster) {
  double sound_faster = at_periods("fnn", 4, 13, NULL);
  double light_faster = at_periods("fnn", 13, 4, NULL);
  ck_assert(at_periods("fnn", 4, 13, "sound_noise") < sound_faster - 0.1);
  ck_assert(at_periods("fnn", 13, 4, "sound_noise") > light_faster - 0.06);
  ck_assert(at_periods("fnn", 13, 4, "light_noise") < light_faster - 0.1);
  ck_assert(at_periods("fnn", 4, 13, "light_noise") > sound_faster - 0.06);
}

typedef struct {
  double light, sound, agreement;
} Shares;

// The paper's figure 7, averaged over its cells.
static Shares dominance(double noise) {
  Trials trials = finished("fnn", GIVEN({"sound_noise", noise}), TRIALS);
  double sums[3 * CELLS] = {0};
  double visits[3 * CELLS] = {0};
  double by_trial = 0;
  for (size_t i = 0; i < trials.count; i++) {
    by_trial += observe_number(&trials, i, "sound_share") / TRIALS;
    const double *shares = observe(&trials, i, "dominance")->numbers;
    for (size_t leaf = 0; leaf < 3 * CELLS; leaf++) {
      sums[leaf] += isnan(shares[leaf]) ? 0 : shares[leaf];
      visits[leaf] += !isnan(shares[leaf]);
    }
  }
  trials_free(&trials);
  double means[3] = {0};
  for (size_t leaf = 0; leaf < 3 * CELLS; leaf++) {
    means[leaf / CELLS] += sums[leaf] / visits[leaf] / CELLS;
  }
  printf("sound noise %g, by cell: light %.2f, sound %.2f, agreement %.2f; by trial: sound %.2f\n",
         noise, means[0], means[1], means[2], by_trial);
  fflush(stdout);
  return (Shares){means[0], means[1], means[2]};
}

TEST(light_dominates_and_more_so_when_sound_is_noisy) {
  Shares quiet = dominance(0);
  ck_assert(quiet.light > 1.5 * quiet.sound);
  for (int halves = 1; halves <= 2; halves++) {
    Shares noisy = dominance(halves / 2.0);
    ck_assert(noisy.light > quiet.light && noisy.sound < quiet.sound - 0.04);
    ck_assert(noisy.agreement < quiet.agreement);
  }
}

TEST(the_motors_outweigh_the_far_source_and_the_near_lamp_saturates) {
  float aimed = PI / 2 - 10 * RADIANS_PER_DEGREE;
  const Pose rows[] = {{0, -0.375f, aimed}, {0, -1.625f, aimed}};
  ArenaReading source[2];
  ArenaReading motors[2];
  Spec quiet = arena_spec("fnn", GIVEN({"motor_noise", 0}));
  Spec silent = arena_spec("fnn", GIVEN({"sound_strength", 0}));
  arena_readings(&quiet, rows, 2, source);
  arena_readings(&silent, rows, 2, motors);
  ck_assert(source[0].sound > motors[0].sound && source[1].sound < motors[1].sound);
  ck_assert(source[0].light == 1 && source[1].light < 1);
}

TEST(the_literal_readings_do_worse) {
  ck_assert(success("equation 2 as printed, sound", "fnn", GIVEN({"sound_fall", 0.03}, SOUND_ALONE),
                    TRIALS) < 0.5);
  ck_assert(success("behaviour 0 keeps a turn, sound", "fnn",
                    GIVEN({"behaviour_0", OUTPUT_0_KEEPS}, SOUND_ALONE), TRIALS) < 0.7);
}

TEST(the_papers_spiking_network_fails_with_both_senses) {
  ck_assert(success("snn", "snn", NULL, SPIKING) < 0.5);
  ck_assert(success("snn, sound", "snn", GIVEN(SOUND_ALONE), SPIKING) > 0.85);
  ck_assert(success("snn, inputs held", "snn", GIVEN({"input_hold", 5}), SPIKING) < 0.5);
  ck_assert(success("snn, a layer a sense", "snn", GIVEN({"layer_per_sense", true}), SPIKING) >
            0.9);
  ck_assert(success("snn, timed spikes", "snn", GIVEN({"teaching", 1}), SPIKING) > 0.9);
}

TEST(the_modular_one_succeeds_by_learning) {
  ck_assert(success("snn_modular", "snn_modular", NULL, TRIALS / 2) >= 0.97);
  ck_assert(success("snn_modular, sound noise 0.6", "snn_modular", GIVEN({"sound_noise", 0.6}),
                    TRIALS / 2) >= 0.9);
  ck_assert(success("snn_modular, frozen", "snn_modular", GIVEN({"learning", false}), SPIKING) <
            0.25);
}

static double success_in_episode(const char *what, const Given *given, int episode) {
  Trials last = finished("snn", given, SPIKING / 2);
  for (int done = 1; done < episode; done++) {
    Trials next = trials_of("snn", given, last.count, 0);
    for (size_t i = 0; i < last.count; i++) {
      episode_start(next.model, next.states[i], episode_next_seed(last.states[i]), last.states[i]);
    }
    trials_finish(&next);
    trials_free(&last);
    last = next;
  }
  return shown(what, success_of(last));
}

// Two senses halve the teacher's current, which slows learning. Twice the current mends that, and
// shows the second cause: in a shared layer, more learning makes things worse.
TEST(a_stronger_teacher_only_puts_the_failure_off) {
  const Given *strong = GIVEN({"teacher_current", 20});
  double first = success_in_episode("snn, strong teacher, episode 1", strong, 1);
  double tenth = success_in_episode("snn, strong teacher, episode 10", strong, 10);
  double apart =
      success_in_episode("snn, a layer a sense, episode 10", GIVEN({"layer_per_sense", true}), 10);
  ck_assert(tenth < first - 0.15 && apart > 0.9);
}
