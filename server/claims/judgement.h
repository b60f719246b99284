// The verdict that the data give on a claim.
//
// A claim holds if its figure's whole interval is within the claim's bounds, and fails if none of
// it is. The intervals are 99.9% ones. With 95%, a figure that lies right on its bound would get a
// verdict from one seed in twenty, and there are eighty claims.
//
// Wherever that line is drawn, a figure near it falls on either side by chance. So a claim that is
// known to lie too near its bound for the default trials is marked "near_bound", and has to pass
// with an interval twice as wide. It stays "can't tell" until the data leave no doubt.
#pragma once

#include "base/error.h"
#include "experiments/interval.h"

#include <cjson/cJSON.h>

static const double Z_999 = 3.290526731491895;

typedef enum {
  VERDICT_HOLDS,
  VERDICT_FITTED,
  VERDICT_FAILS,
  VERDICT_UNKNOWN,
  VERDICT_COUNT
} Verdict;

// A change of one constant that gives another verdict.
typedef struct {
  char change[160];
  Verdict verdict;
  Estimate ours;
} VerdictTurn;

typedef struct {
  const cJSON *claim;
  const cJSON *summary; // of its experiment; NULL for a claim that is not measured
  Verdict verdict;
  Estimate ours, chance;
  bool has_chance;

  bool was_varied;
  VerdictTurn *turns;
  size_t turn_count;
} Judgement;

typedef struct {
  Judgement *items;
  size_t count;
} Judgements;

// `summaries` holds the experiments' by name. It and the claims must outlive the result.
bool claim_judge(Judgement *judgement, const cJSON *claim, const cJSON *summaries, Error *error);
// The result must be cleared even on failure.
bool claims_judge(Judgements *judgements, const cJSON *claims, const cJSON *summaries,
                  Error *error);
void judgements_clear(Judgements *judgements);

// Judges the claim again on the summaries of a run with `change`, and notes another verdict.
bool judgement_try_change(Judgement *judgement, const cJSON *summaries, const char *change,
                          Error *error);
