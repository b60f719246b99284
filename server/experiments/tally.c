#include "experiments/tally.h"

#include <math.h>

double moments_mean(const Moments *moments) {
  double mean = (double)moments->sum * 0x1p-32 / (double)moments->count;
  return fmin(fmax(mean, moments->min), moments->max);
}

double moments_deviation(const Moments *moments) {
  if (moments->min == moments->max) {
    return 0;
  }
  double count = (double)moments->count;
  double sum = (double)moments->sum * 0x1p-32;
  return sqrt(fmax(0, (double)moments->squares * 0x1p-48 - sum * sum / count) / (count - 1));
}

void moments_join(Moments *moments, const Moments *more) {
  if (more->count) {
    moments->min = moments->count ? fmin(moments->min, more->min) : more->min;
    moments->max = moments->count ? fmax(moments->max, more->max) : more->max;
    moments->sum += more->sum;
    moments->squares += more->squares;
    moments->count += more->count;
    moments->booleans += more->booleans;
  }
}

void tally_add(const Plan *plan, Tally *tally, const Tally *more) {
  tally->trials += more->trials;
  tally->bytes += more->bytes;
  for (size_t i = 0; i < plan->outcome_count; i++) {
    int64_t first = more->outcomes[i].first_trial;
    if (more->outcomes[i].count &&
        (!tally->outcomes[i].count || first < tally->outcomes[i].first_trial)) {
      tally->outcomes[i].first_trial = first;
    }
    tally->outcomes[i].count += more->outcomes[i].count;
  }
  for (size_t i = 0; i < plan->value_count; i++) {
    moments_join(&tally->values[i], &more->values[i]);
  }
}
