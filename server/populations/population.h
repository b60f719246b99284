// Runs one episode for each member and seed, and keeps only how each ended. Episode number
// member * seed_count + seed has the same bits as a session with that member's network and that
// seed.
//
// Each worker has a Cohort: the episodes that it has under way. When they have all ended, it takes
// the next ones that no other worker has taken.
#pragma once

#include "populations/endings.h"
#include "populations/members.h"
#include "sessions/budget.h"

enum { POPULATION_EPISODES_MAX = 1000000 };

// It starts as zeros.
typedef struct {
  const Model *model;
  Members members;
  uint64_t *seeds;
  size_t seed_count;
  Endings endings;

  struct Cohort *cohorts;
  size_t cohort_count;
  size_t cohort_size;  // the most episodes that a cohort has
  atomic_size_t taken; // cohorts' worth of episodes that workers have taken

  Budget *budget;
  size_t bytes; // claimed from it
} Population;

// Reads the request's own parameters, and makes a cohort for each of up to `workers`. The model and
// the request must outlive the population.
bool population_start(Population *population, const Model *model, const PopulationRequest *request,
                      size_t workers, Budget *budget, Error *error);
// Works on one cohort, until no episodes are left to take. Other threads may work on other cohorts.
Work population_advance(Population *population, size_t index, TimeBudget *time_budget,
                        Error *error);
void population_clear(Population *population);
