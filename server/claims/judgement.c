#include "claims/judgement.h"

#include "claims/statistic.h"
#include "json/reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Cuts the interval to what a figure in the claim's unit can be. A bound that could not be worked
// out is taken as far as that too.
static Estimate within_unit(const cJSON *claim, Estimate estimate) {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  if (json_has_text(claim, "unit", "percent")) {
    least = 0;
    most = 1;
  } else if (json_has_text(claim, "unit", "times")) {
    least = 0;
  } else if (json_has_text(claim, "unit", "points")) {
    // A difference of two differences can reach 200 points.
    most = fabs(estimate.value) > 1 ? 2 : 1;
    least = -most;
  }
  return (Estimate){estimate.value, fmax(estimate.low, least), fmin(estimate.high, most)};
}

static Verdict verdict_on(const Judgement *judgement) {
  const cJSON *claim = judgement->claim;
  Estimate ours = judgement->ours;
  // An extreme over the trials has no interval, and says little if they are few.
  double trials = json_number(json_member(judgement->summary, "spec"), "trials", 0);
  if (isnan(ours.value) || trials < json_number(claim, "needs_trials", 0)) {
    return VERDICT_UNKNOWN;
  }
  if (json_member(claim, "near_bound") && isfinite(ours.value)) {
    ours.low -= ours.value - ours.low;
    ours.high += ours.high - ours.value;
  }
  double above = json_number(claim, "above", (double)NAN);
  double below = json_number(claim, "below", (double)NAN);
  if ((isnan(above) || ours.low > above) && (isnan(below) || ours.high < below)) {
    return json_member(claim, "fitted") ? VERDICT_FITTED : VERDICT_HOLDS;
  }
  return ours.high <= above || ours.low >= below ? VERDICT_FAILS : VERDICT_UNKNOWN;
}

static bool estimate_figure(const cJSON *claim, const cJSON *statistic, const cJSON *summaries,
                            Estimate *estimate, Error *error) {
  if (!statistic_estimate(summaries, json_text(claim, "in"), statistic, Z_999, estimate, error)) {
    return FAIL(error, error->kind, "", "in the claim \"%s\": %s", json_text(claim, "claim"),
                error->message);
  }
  *estimate = within_unit(claim, *estimate);
  return true;
}

bool claim_judge(Judgement *judgement, const cJSON *claim, const cJSON *summaries, Error *error) {
  *judgement = (Judgement){claim, .verdict = VERDICT_UNKNOWN};
  const cJSON *ours = json_member(claim, "ours");
  if (!ours) {
    return true;
  }
  judgement->summary = json_member(summaries, json_text(claim, "in"));
  if (!estimate_figure(claim, ours, summaries, &judgement->ours, error)) {
    return false;
  }
  judgement->verdict = verdict_on(judgement);

  const cJSON *chance = json_member(claim, "chance");
  if (!chance) {
    // With no effect at all, a difference would be 0.
    judgement->has_chance = json_has_text(claim, "unit", "points");
    return true;
  }
  const char *chance_in = json_text(chance, "in");
  judgement->has_chance = !chance_in || json_member(summaries, chance_in);
  return !judgement->has_chance ||
         estimate_figure(claim, chance, summaries, &judgement->chance, error);
}

bool claims_judge(Judgements *judgements, const cJSON *claims, const cJSON *summaries,
                  Error *error) {
  *judgements = (Judgements){calloc((size_t)cJSON_GetArraySize(claims), sizeof(Judgement))};
  if (!judgements->items) {
    return FAIL_NO_MEMORY(error);
  }
  for (const cJSON *claim = claims->child; claim; claim = claim->next) {
    if (!claim_judge(&judgements->items[judgements->count++], claim, summaries, error)) {
      return false;
    }
  }
  return true;
}

void judgements_clear(Judgements *judgements) {
  for (size_t i = 0; i < judgements->count; i++) {
    free(judgements->items[i].turns);
  }
  free(judgements->items);
  *judgements = (Judgements){0};
}

bool judgement_try_change(Judgement *judgement, const cJSON *summaries, const char *change,
                          Error *error) {
  Judgement again;
  if (!claim_judge(&again, judgement->claim, summaries, error)) {
    return false;
  }
  if (again.verdict == judgement->verdict) {
    return true;
  }
  VerdictTurn *turns = realloc(judgement->turns, (judgement->turn_count + 1) * sizeof *turns);
  if (!turns) {
    return FAIL_NO_MEMORY(error);
  }
  judgement->turns = turns;
  VerdictTurn *turn = &turns[judgement->turn_count++];
  *turn = (VerdictTurn){.verdict = again.verdict, .ours = again.ours};
  snprintf(turn->change, sizeof turn->change, "%s", change);
  return true;
}
