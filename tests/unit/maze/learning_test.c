#include "learn/logistic.h"
#include "maps.h"
#include "suite.h"

static const OracleLesson *lesson(void) {
  static OracleLesson drive;
  oracle_drive(&two_detours, &drive);
  return &drive;
}

TEST(the_logistic_is_close_odd_and_bounded) {
  for (int i = 0; i < 300000; i++) {
    float x = (float)i * 1e-4f;
    if (fabs((double)logistic(x) - 1 / (1 + exp(-(double)x))) > 3.1e-5 || logistic(x) >= 1 ||
        logistic_centred(-x) != -logistic_centred(x)) {
      ck_abort_msg("logistic(%g) is %.9g", (double)x, (double)logistic(x));
    }
  }
  ck_assert(logistic(-INFINITY) > 0 && logistic(INFINITY) < 1);
}

static double furthest(const double *a, const double *b, size_t count) {
  double most = 0;
  for (size_t i = 0; i < count; i++) {
    most = fmax(most, fabs(a[i] - b[i]));
  }
  return most;
}

#define FURTHEST(a, b) furthest(a, b, sizeof(a) / sizeof(double))

static void check_training(const OracleLesson *drive, const char *controller, const Given *given) {
  enum { TICKS = 2500 }; // three batches, the last from a buffer that has wrapped around
  Rig rig = rig_start(controller, &two_detours, 5, given);
  OracleNetwork expected = {0};
  OracleNetwork ours = {0};
  rig_network(&rig, &expected);
  double error = oracle_train(&expected, drive, TICKS);
  rig_step(&rig, 0, TICKS);
  rig_network(&rig, &ours);
  // Hebbian weights move by up to 0.2 a tick, and the autoencoder's by about 1 in all.
  ck_assert_double_lt(FURTHEST(ours.output_weights, expected.output_weights), 0.02);
  ck_assert_double_lt(FURTHEST(ours.encoder_biases, expected.encoder_biases), 1e-9);
  ck_assert_double_lt(FURTHEST(ours.decoder_biases, expected.decoder_biases), 0.005);
  for (int i = 0; i < ORACLE_CRUMB_SENSORS; i++) {
    ck_assert_double_lt(FURTHEST(ours.encoder_weights[i], expected.encoder_weights[i]), 0.005);
  }
  ck_assert_double_eq_tol(rig_number(&rig, "own_action"),
                          oracle_steer(&ours, &drive->sensors[TICKS]), 1e-3);
  if (expected.kind == ORACLE_RAAHN) {
    ck_assert_double_eq_tol(rig_number(&rig, "buffer_error"), error, 1e-4);
  }
  rig_stop(&rig);
}

TEST(every_network_learns_as_the_oracle_does) {
  const OracleLesson *drive = lesson();
  check_training(drive, "rangefinders", NULL);
  check_training(drive, "hebb", NULL);
  check_training(drive, "rndfeat", NULL);
  check_training(drive, "rndfeat", WITH({"features", 100}));
  check_training(drive, "raahn", NULL);
  check_training(drive, "raahn", WITH({"features", 1}));
  check_training(drive, "raahn", WITH({"features", 17}));
}

TEST(whole_trials_end_as_the_oracles_do) {
  const OracleLesson *drive = lesson();
  static const char *const controllers[] = {"raahn", "raahn", "rndfeat", "rndfeat", "hebb"};
  for (uint64_t seed = 0; seed < 5; seed++) {
    Rig rig = rig_start(controllers[seed], &two_detours, seed, NULL);
    OracleNetwork network = {0};
    rig_network(&rig, &network);
    oracle_train(&network, drive, ORACLE_TRAIN_TICKS);
    rig_step(&rig, 0, ORACLE_TRAIN_TICKS);
    ck_assert(rig_says(&rig, "phase", "evaluation"));
    ck_assert_double_eq_tol(rig_oracle_pose(&rig).x, drive->release.x, 0.05);
    ck_assert_double_eq_tol(rig_oracle_pose(&rig).y, drive->release.y, 0.05);
    rig_step(&rig, 0, ORACLE_EVAL_TICKS);
    ck_assert_str_eq(rig_read(&rig, "outcome")->word,
                     oracle_evaluate(&network, &two_detours, drive->release));
    rig_stop(&rig);
  }
}

TEST(the_reconstruction_improves_and_its_error_is_what_it_shows) {
  Rig rig = rig_start("raahn", &two_detours, 0, NULL);
  ck_assert(rig_says(&rig, "buffer_error", "null"));
  double untrained = rig_number(&rig, "reconstruction_error");
  rig_step(&rig, 0, 3 * 1676); // back near the start
  Reading seen = *rig_read(&rig, "observation");
  const Reading *rebuilt = rig_read(&rig, "reconstruction");
  double error = 0;
  for (int i = 0; i < ORACLE_CRUMB_SENSORS; i++) {
    error += fabs(rebuilt->numbers[i] - seen.numbers[ORACLE_RAYS + i]) / ORACLE_CRUMB_SENSORS;
  }
  ck_assert_double_eq_tol(rig_number(&rig, "reconstruction_error"), error, 1e-6);
  ck_assert_double_lt(error, untrained / 2);
  rig_stop(&rig);
}

// The rule written out again by a client, from what the readouts offer.
TEST_EACH(each_reading_of_the_hebbian_rule_is_what_it_says, 4) {
  int raw = _i % 2;
  int own = _i / 2;
  Rig rig =
      rig_start("rangefinders", &two_detours, 0, WITH({"hebb_input", raw}, {"hebb_output", own}));
  const float *weights = rig_field(&rig, "ray_weights", 0);
  double moved = 0;
  for (int tick = 0; tick < 300; tick++) {
    Reading seen = *rig_read(&rig, "observation");
    double output = rig_number(&rig, "own_action");
    double before = (double)weights[2];
    rig_step(&rig, 0, 1);
    output = own ? output : rig_number(&rig, "applied_action");
    double change = 0.2 * rig_number(&rig, "modulation") * output *
                    (raw ? seen.numbers[2] : 2 * seen.numbers[2] - 1);
    ck_assert_double_eq_tol((double)weights[2], fmax(-3, fmin(before + change, 3)), 1e-6);
    moved += fabs(change);
  }
  ck_assert_double_gt(moved, 0.1);
  rig_stop(&rig);
}

TEST(biases_can_be_held_and_nothing_learns_in_the_evaluation) {
  Rig rig = rig_start("raahn", &two_detours, 0,
                      WITH({"learn_biases", 0}, {"train_ticks", 1000}, {"on_contact", SLIDE}));
  OracleNetwork first = {0};
  OracleNetwork trained = {0};
  OracleNetwork last = {0};
  rig_network(&rig, &first);
  rig_step(&rig, 0, 1000);
  rig_network(&rig, &trained);
  ck_assert_int_eq(rig_step(&rig, 0, 2000).ticks, 2000);
  rig_network(&rig, &last);
  ck_assert(FURTHEST(first.decoder_biases, trained.decoder_biases) == 0);
  ck_assert(FURTHEST(first.encoder_weights[0], trained.encoder_weights[0]) > 0);
  ck_assert_mem_eq(&trained, &last, sizeof last);
  rig_stop(&rig);
}
