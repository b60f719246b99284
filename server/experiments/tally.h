// What is known of one condition's trials. Sums are whole numbers, so tallies add up to the same
// bits in any order: over threads, over shards, and across an interruption.
#pragma once

#include "experiments/plan.h"

typedef struct {
  __int128 sum;              // in units of 2^-32
  unsigned __int128 squares; // in units of 2^-48
  int64_t count;
  int64_t booleans; // how many of the values were true or false
  double min, max;
} Moments;

typedef struct {
  int64_t trials;
  int64_t bytes; // of their rows in trials.csv
  struct {
    int64_t count;
    int64_t first_trial;
  } outcomes[OUTCOMES_MAX];
  Moments values[];
} Tally;

static inline size_t tally_size(const Plan *plan) {
  return sizeof(Tally) + plan->value_count * sizeof(Moments);
}

// `tallies` holds one for each condition.
static inline Tally *tally_at(const Plan *plan, const void *tallies, size_t condition) {
  return (Tally *)((const char *)tallies + condition * tally_size(plan));
}

// Values past 2^31 are summed as if they were that.
static inline void moments_add(Moments *moments, double value) {
  const double most = 0x1p31 - 1;
  double clipped = value > most ? most : value;
  clipped = clipped < -most ? -most : clipped;
  int64_t fixed = (int64_t)(clipped * 0x1p32);
  moments->sum += fixed;
  moments->squares += (unsigned __int128)((__int128)fixed * fixed) >> 16;
  value += 0.0; // -0 and 0 would tie, and the first to come would stay
  moments->min = moments->count && moments->min < value ? moments->min : value;
  moments->max = moments->count && moments->max > value ? moments->max : value;
  moments->count++;
}

void moments_join(Moments *moments, const Moments *more);
double moments_mean(const Moments *moments);
double moments_deviation(const Moments *moments); // of the sample

void tally_add(const Plan *plan, Tally *tally, const Tally *more);
