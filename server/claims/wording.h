// Judgements in words, for the terminal and for claims.json.
#pragma once

#include "claims/judgement.h"
#include "experiments/plan.h"

typedef struct {
  char text[160];
} Phrase;

const char *verdict_word(Verdict verdict);
// The figure in the claim's unit, with its interval.
Phrase phrase_of_figure(const cJSON *claim, Estimate estimate);

// A constant of an experiment that is not the paper's.
typedef struct {
  const char *name;
  const char *source; // "fitted", "changed" or "assumed"
  const cJSON *value; // NULL if it differs between the conditions
} Constant;

enum { CONSTANTS_MAX = PARAMETERS_MAX + 1 };

// Lists them by source, the most doubtful first, and returns how many there are.
size_t constants_of(const cJSON *summary, Constant constants[CONSTANTS_MAX]);

// An item of the "claims" of claims.json.
void judgement_write(JsonWriter *writer, const Judgement *judgement);
