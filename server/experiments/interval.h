// Confidence intervals. `z` is the normal quantile of the confidence wanted.
#pragma once

#include <stddef.h>

static const double Z_95 = 1.959963984540054;

typedef struct {
  double value, low, high;
} Estimate;

// Wilson's score interval.
Estimate estimate_rate(double successes, double trials, double z);
// Student's interval, which one trial leaves unbounded.
Estimate estimate_mean(double mean, double deviation, double trials, double z);
// A difference of two rates over the same pairs, with Tango's score interval. In `gains` of the
// pairs only the first of the two succeeded, and in `losses` only the second.
Estimate estimate_paired_rates(double gains, double losses, double pairs, double z);

// Of independent estimates, by Zou and Donner's recovery of variances from the intervals. A ratio's
// terms are not negative.
Estimate estimate_difference(Estimate a, Estimate b);
Estimate estimate_ratio(Estimate a, Estimate b);

// The z at which `count` intervals all hold as surely as one does at `z`, by Bonferroni's bound.
double z_for_all(double z, size_t count);
