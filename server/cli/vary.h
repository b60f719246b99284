// Finds which constants a claim rests on, by running its experiment again with each one changed.
#pragma once

#include "claims/judgement.h"
#include "experiments/runner.h"

// Changes each constant of the plan that is not the paper's, one at a time: a number down and up by
// `percent`, and any other to each of its other values. The runs go under the run's folder. Each of
// the plan's claims gains its turns, the changes that alter its verdict. Returns an exit status.
int vary_constants(const Plan *plan, RunOptions run, int percent, Judgements *judgements);
