// Works out a figure with its interval from experiments' summaries. A statistic is JSON:
//
//   0.05                                a constant
//   PARAMETER                           its value in the experiment
//   {"of": NAME}                        an outcome's rate or a measure's mean, over the conditions;
//                                       NAME may lead into an averaged field: "dominance.light.0.3"
//   {"of": [OUTCOME, ...]}              the rate of any of them
//   {"of": NAME, "take": "min"|"max"}   the extreme over those conditions' trials
//   {"minus"|"over": [A, B]}            a difference or ratio of independent figures
//   {"least"|"most"|"mean"|"deviation": [A, ...]}
//   {"sample": [A]}                     the mean of a random sample of figures, as of layouts
//   {"correlation": [A, B]}
//
// These members choose conditions for a statistic and all within it; the innermost wins.
//
//   "in": EXPERIMENT
//   "where": {COORDINATE: VALUE or [VALUES]}
//   "gap": {"of": [COORDINATE, COORDINATE], "from", "to", "either_way"}   bounds their difference
//   "each": {COORDINATE: [VALUES] or true}   repeats the list for each combination; true stands for
//                                            the whole axis, and "$name" for a step of a NAME
#pragma once

#include "base/error.h"
#include "experiments/interval.h"

#include <cjson/cJSON.h>

// `summaries` holds them by name, and `experiment` is the one to start in. The value is NaN if no
// trial had one. It fails on a statistic that names what the summaries lack.
bool statistic_estimate(const cJSON *summaries, const char *experiment, const cJSON *statistic,
                        double z, Estimate *estimate, Error *error);
