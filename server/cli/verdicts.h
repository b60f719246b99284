#pragma once

#include "claims/judgement.h"

// Prints each paper's claims by experiment, and a count of the verdicts.
void print_verdicts(const cJSON *papers, const Judgements *judgements);
