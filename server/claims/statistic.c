#include "claims/statistic.h"

#include "claims/selection.h"
#include "json/reader.h"

#include <assert.h>
#include <math.h>

enum { TERMS_MAX = 256 };

typedef struct {
  const cJSON *summaries;
  Selection selection;
  double z;
  Error *error;
} Scope;

// The figures that an operation combines. Those with no value are left out.
typedef struct {
  Estimate items[TERMS_MAX];
  size_t count, missing;
} Terms;

static const Estimate no_estimate = {(double)NAN, (double)NAN, (double)NAN};

static bool evaluate(Scope scope, const cJSON *statistic, Estimate *estimate);

// Evaluates `list` at each combination of the values of `each` and its siblings after it.
static bool gather(Scope scope, const cJSON *list, const cJSON *each, Terms *terms) {
  if (!each) {
    for (const cJSON *item = list->child; item; item = item->next) {
      if (terms->count == TERMS_MAX) {
        return FAIL(scope.error, ERROR_LIMIT, "", "a statistic has too many terms");
      }
      if (!evaluate(scope, item, &terms->items[terms->count])) {
        return false;
      }
      if (isnan(terms->items[terms->count].value)) {
        terms->missing++;
      } else {
        terms->count++;
      }
    }
    return true;
  }
  const cJSON *axes = json_member(json_member(scope.selection.summary, "spec"), "axes");
  const cJSON *values = cJSON_IsTrue(each) ? json_member(axes, each->string) : each;
  Binding binding = {each->string, NULL, scope.selection.bindings};
  scope.selection.bindings = &binding;
  cJSON_ArrayForEach (binding.value, values) {
    if (!gather(scope, list, each->next, terms)) {
      return false;
    }
  }
  return values || FAIL(scope.error, ERROR_NOT_FOUND, "", "there is no axis %s", each->string);
}

static Estimate negated(Estimate estimate) {
  return (Estimate){-estimate.value, -estimate.high, -estimate.low};
}

// The least is above a bound only if every term is, which needs no correction. It is below one if
// any term is, so that side takes the intervals that hold all at once.
static Estimate least_of(const Terms *terms, const Terms *all_at_once, bool negate) {
  Estimate least = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  for (size_t i = 0; i < terms->count; i++) {
    Estimate term = negate ? negated(terms->items[i]) : terms->items[i];
    Estimate wide = negate ? negated(all_at_once->items[i]) : all_at_once->items[i];
    least = (Estimate){fmin(least.value, term.value), fmin(least.low, term.low),
                       fmin(least.high, wide.high)};
  }
  if (terms->missing) {
    least.low = -HUGE_VAL; // a term with no value might have been the least
  }
  return negate ? negated(least) : least;
}

// The bounds are averaged too, which is safe however the terms are correlated.
static Estimate mean_of(const Terms *terms) {
  Estimate sum = {0};
  for (size_t i = 0; i < terms->count; i++) {
    sum.value += terms->items[i].value;
    sum.low += terms->items[i].low;
    sum.high += terms->items[i].high;
  }
  double count = (double)terms->count;
  return (Estimate){sum.value / count, sum.low / count, sum.high / count};
}

// The sum of the products of deviations, between the values from `a` on and those from `b` on.
static double co_deviation(const Terms *terms, size_t a, size_t b, size_t stride) {
  double count = 0, sum_a = 0, sum_b = 0, products = 0;
  for (size_t i = 0; i + stride <= terms->count; i += stride) {
    count++;
    sum_a += terms->items[i + a].value;
    sum_b += terms->items[i + b].value;
    products += terms->items[i + a].value * terms->items[i + b].value;
  }
  return products - sum_a * sum_b / count;
}

// A standard deviation moves by no more than the root mean square of its terms' errors.
static Estimate deviation_of(const Terms *terms) {
  double errors = 0;
  for (size_t i = 0; i < terms->count; i++) {
    errors += pow((terms->items[i].high - terms->items[i].low) / 2, 2);
  }
  double value = sqrt(fmax(0, co_deviation(terms, 0, 0, 1)) / (double)terms->count);
  double half = sqrt(errors / (double)terms->count);
  return (Estimate){value, fmax(0, value - half), value + half};
}

// Terms that are all alike, as rates of zero are, still have the doubt of a rate of so many terms.
static Estimate sample_of(const Terms *terms, double z) {
  double count = (double)terms->count;
  double mean = mean_of(terms).value;
  double deviation = sqrt(fmax(0, co_deviation(terms, 0, 0, 1)) / (count - 1));
  return deviation > 0 ? estimate_mean(mean, deviation, count, z)
                       : estimate_rate(mean * count, count, z);
}

// With Fisher's interval.
static Estimate correlation_of(const Terms *terms, double z) {
  double value = co_deviation(terms, 0, 1, 2) /
                 sqrt(co_deviation(terms, 0, 0, 2) * co_deviation(terms, 1, 1, 2));
  double half = z / sqrt((double)terms->count / 2 - 3);
  return (Estimate){value, tanh(atanh(value) - half), tanh(atanh(value) + half)};
}

typedef enum {
  LEAST,
  MOST,
  MEAN,
  DEVIATION,
  SAMPLE,
  MINUS,
  OVER,
  CORRELATION,
  OPERATIONS
} Operation;

static const char *const operation_words[] = {"least",  "most",  "mean", "deviation",
                                              "sample", "minus", "over", "correlation"};

static bool combine(Scope scope, Operation operation, const cJSON *statistic, Estimate *estimate) {
  const cJSON *list = json_member(statistic, operation_words[operation]);
  const cJSON *each = json_member(statistic, "each");
  each = each ? each->child : NULL;
  Terms terms = {0};
  if (!gather(scope, list, each, &terms)) {
    return false;
  }
  bool needs_all = operation == MINUS || operation == OVER || operation == CORRELATION;
  if (terms.count == 0 || (needs_all && (terms.missing || terms.count < 2))) {
    *estimate = no_estimate;
    return true;
  }
  switch (operation) {
  case MEAN:
    *estimate = mean_of(&terms);
    return true;
  case DEVIATION:
    *estimate = deviation_of(&terms);
    return true;
  case SAMPLE:
    *estimate = sample_of(&terms, scope.z);
    return true;
  case MINUS:
    *estimate = estimate_difference(terms.items[0], terms.items[1]);
    return true;
  case OVER:
    *estimate = estimate_ratio(terms.items[0], terms.items[1]);
    return true;
  case CORRELATION:
    *estimate = correlation_of(&terms, scope.z);
    return true;
  default:
    break;
  }
  assert(operation == LEAST || operation == MOST);
  Terms all_at_once = {0};
  scope.z = z_for_all(scope.z, terms.count);
  if (!gather(scope, list, each, &all_at_once)) {
    return false;
  }
  *estimate = least_of(&terms, &all_at_once, operation == MOST);
  return true;
}

// Binds `where` and its siblings after it, and then works the statistic out.
static bool evaluate_within(Scope scope, const cJSON *statistic, const cJSON *where,
                            Estimate *estimate) {
  if (where) {
    Binding binding = {where->string, where, scope.selection.bindings};
    scope.selection.bindings = &binding;
    return evaluate_within(scope, statistic, where->next, estimate);
  }
  for (Operation operation = 0; operation < OPERATIONS; operation++) {
    if (json_member(statistic, operation_words[operation])) {
      return combine(scope, operation, statistic, estimate);
    }
  }

  const char *take = json_text(statistic, "take");
  return selection_pool(&scope.selection, json_member(statistic, "of"), take, scope.z, estimate,
                        scope.error);
}

static bool evaluate(Scope scope, const cJSON *statistic, Estimate *estimate) {
  if (cJSON_IsString(statistic)) {
    const cJSON *params = json_member(json_member(scope.selection.summary, "spec"), "params");
    const cJSON *value = json_member(params, statistic->valuestring);
    return cJSON_IsNumber(value) ? evaluate(scope, value, estimate)
                                 : FAIL(scope.error, ERROR_NOT_FOUND, "", "%s is not a constant",
                                        statistic->valuestring);
  }
  if (cJSON_IsNumber(statistic)) {
    *estimate = (Estimate){statistic->valuedouble, statistic->valuedouble, statistic->valuedouble};
    return true;
  }
  const cJSON *experiment = json_member(statistic, "in");
  const cJSON *gap = json_member(statistic, "gap");
  const cJSON *where = json_member(statistic, "where");
  if (experiment) {
    scope.selection.summary = json_member(scope.summaries, experiment->valuestring);
  }
  scope.selection.gap = gap ? gap : scope.selection.gap;
  return evaluate_within(scope, statistic, where ? where->child : NULL, estimate);
}

bool statistic_estimate(const cJSON *summaries, const char *experiment, const cJSON *statistic,
                        double z, Estimate *estimate, Error *error) {
  Scope scope = {summaries, {json_member(summaries, experiment)}, z, error};
  return evaluate(scope, statistic, estimate);
}
