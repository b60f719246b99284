#include "experiments/interval.h"

#include <math.h>
#include <stdbool.h>

Estimate estimate_rate(double successes, double trials, double z) {
  double centre = successes + z * z / 2;
  double half = z * sqrt(successes * (trials - successes) / trials + z * z / 4);
  return (Estimate){successes / trials, successes > 0 ? (centre - half) / (trials + z * z) : 0,
                    successes < trials ? (centre + half) / (trials + z * z) : 1};
}

// Exact for one and two degrees of freedom, and then Fisher's series, which is within 0.2% at 95%.
static double student_quantile(double z, double freedom) {
  double confidence = erf(z / M_SQRT2);
  if (freedom < 2) {
    return tan(M_PI_2 * confidence);
  }
  if (freedom < 3) {
    return confidence * sqrt(2 / (1 - confidence * confidence));
  }
  double s = z * z;
  double terms[] = {1, (s + 1) / 4, ((5 * s + 16) * s + 3) / 96,
                    (((3 * s + 19) * s + 17) * s - 15) / 384,
                    ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160};
  double sum = 0;
  for (int i = 4; i >= 0; i--) {
    sum = sum / freedom + terms[i];
  }
  return z * sum;
}

Estimate estimate_mean(double mean, double deviation, double trials, double z) {
  double half = trials < 2 ? HUGE_VAL : student_quantile(z, trials - 1) * deviation / sqrt(trials);
  return (Estimate){mean, mean - half, mean + half};
}

// Whether the score test rejects `difference` as too low. `rate_of_losses` is the most likely one,
// given that difference.
static bool is_too_low(double difference, double gains, double losses, double pairs, double z) {
  double linear = (2 * pairs - gains + losses) * difference - gains - losses;
  double constant = losses * difference * (1 - difference);
  double root = sqrt(fmax(0, linear * linear + 8 * pairs * constant));
  double rate_of_losses = (root - linear) / (4 * pairs);
  double variance = pairs * (2 * rate_of_losses + difference * (1 - difference));
  return gains - losses - pairs * difference > z * sqrt(fmax(0, variance));
}

static double paired_floor(double gains, double losses, double pairs, double z) {
  double low = -1;
  double high = (gains - losses) / pairs;
  while (high - low > 1e-10) {
    double middle = (low + high) / 2;
    if (is_too_low(middle, gains, losses, pairs, z)) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

Estimate estimate_paired_rates(double gains, double losses, double pairs, double z) {
  return (Estimate){(gains - losses) / pairs, paired_floor(gains, losses, pairs, z),
                    // NOLINTNEXTLINE(readability-suspicious-call-argument): the mirror image
                    -paired_floor(losses, gains, pairs, z)};
}

Estimate estimate_difference(Estimate a, Estimate b) {
  double value = a.value - b.value;
  return (Estimate){value, value - hypot(a.value - a.low, b.high - b.value),
                    value + hypot(a.high - a.value, b.value - b.low)};
}

// The least r at which the interval of a - r b reaches zero.
static double ratio_floor(Estimate a, Estimate b) {
  double low = fmax(a.low, 0);
  double constant = low * (2 * a.value - low);
  double product = a.value * b.value;
  double root = sqrt(fmax(0, product * product - constant * b.high * (2 * b.value - b.high)));
  return constant > 0 ? constant / (product + root) : 0;
}

Estimate estimate_ratio(Estimate a, Estimate b) {
  return (Estimate){a.value / b.value, ratio_floor(a, b), 1 / ratio_floor(b, a)};
}

double z_for_all(double z, size_t count) {
  double risk = erfc(z / M_SQRT2) / (double)count;
  double high = 40;
  while (high - z > 1e-9) {
    double middle = (z + high) / 2;
    if (erfc(middle / M_SQRT2) > risk) {
      z = middle;
    } else {
      high = middle;
    }
  }
  return z;
}
