#include "base/random.h"
#include "experiments/interval.h"
#include "suite.h"

#include <math.h>

// Worked examples from Newcombe's two papers of 1998 in Statistics in Medicine.
TEST(rates_and_their_difference_match_the_published_intervals) {
  Estimate rate = estimate_rate(81, 263, Z_95);
  ck_assert_double_eq_tol(rate.low, 0.2553, 1e-4);
  ck_assert_double_eq_tol(rate.high, 0.3662, 1e-4);
  ck_assert_double_eq(estimate_rate(0, 20, Z_95).low, 0);
  ck_assert_double_eq_tol(estimate_rate(0, 20, Z_95).high, 0.1611, 1e-4);
  Estimate gap = estimate_difference(estimate_rate(56, 70, Z_95), estimate_rate(48, 80, Z_95));
  ck_assert_double_eq_tol(gap.low, 0.0524, 1e-4);
  ck_assert_double_eq_tol(gap.high, 0.3339, 1e-4);
}

// The quantiles are SciPy's.
TEST(a_mean_has_student_s_interval) {
  static const double table[][2] = {{2, 12.7062}, {3, 4.3027},  {4, 3.1824},   {5, 2.7764},
                                    {10, 2.2622}, {30, 2.0452}, {1000, 1.9623}};
  for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
    double quantile = estimate_mean(0, sqrt(table[i][0]), table[i][0], Z_95).high;
    ck_assert_double_eq_tol(quantile / table[i][1], 1, 0.002);
  }
  ck_assert(isinf(estimate_mean(3, 0, 1, Z_95).high));
  ck_assert_double_eq_tol(z_for_all(Z_95, 49), 3.284839, 1e-5);
}

static Estimate draw_rate(Random *random, float rate) {
  int successes = 0;
  for (int trial = 0; trial < 200; trial++) {
    successes += random_unit(random) < rate;
  }
  return estimate_rate(successes, 200, Z_95);
}

TEST_EACH(a_ratio_s_interval_holds_the_truth_19_times_in_20, 4) {
  Random random = random_stream((uint64_t)_i, "test");
  float a = random_between(&random, 0.1f, 0.9f);
  float b = random_between(&random, 0.02f, 0.3f);
  int held = 0;
  for (int round = 0; round < 2000; round++) {
    Estimate over = draw_rate(&random, a);
    Estimate ratio = estimate_ratio(over, draw_rate(&random, b));
    held += ratio.low <= (double)(a / b) && (double)(a / b) <= ratio.high;
  }
  ck_assert_double_eq_tol(held / 2000.0, 0.95, 0.02);
}

TEST(a_ratio_to_a_rate_of_zero_has_a_floor_and_no_ceiling) {
  Estimate ratio = estimate_ratio(estimate_rate(30, 100, Z_95), estimate_rate(0, 100, Z_95));
  ck_assert(ratio.low > 5 && ratio.low < 0.3 / 0.036 && isinf(ratio.high));
}

// With no unequal pair, the score test has a closed form.
TEST(paired_rates_that_never_differ_have_the_closed_form) {
  Estimate estimate = estimate_paired_rates(0, 0, 30, Z_95);
  ck_assert_double_eq_tol(estimate.high, Z_95 * Z_95 / (30 + Z_95 * Z_95), 1e-8);
  ck_assert_double_eq_tol(estimate.low, -estimate.high, 1e-8);
}

// The exact chance that the interval holds the true difference, over every table of 40 pairs.
TEST_EACH(the_interval_of_paired_rates_covers_the_difference, 4) {
  enum { PAIRS = 40 };
  static const double chances[][2] = {{0.3, 0.1}, {0.05, 0.4}, {0.15, 0.15}, {0.7, 0.2}};
  double gain = chances[_i][0], loss = chances[_i][1], covered = 0;
  for (int gains = 0; gains <= PAIRS; gains++) {
    for (int losses = 0; gains + losses <= PAIRS; losses++) {
      int equal = PAIRS - gains - losses;
      double ways = tgamma(PAIRS + 1) / tgamma(gains + 1) / tgamma(losses + 1) / tgamma(equal + 1);
      Estimate estimate = estimate_paired_rates(gains, losses, PAIRS, Z_95);
      if (estimate.low <= gain - loss && gain - loss <= estimate.high) {
        covered += ways * pow(gain, gains) * pow(loss, losses) * pow(1 - gain - loss, equal);
      }
    }
  }
  ck_assert_double_eq_tol(covered, 0.95, 0.015);
}
