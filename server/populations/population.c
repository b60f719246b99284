#include "populations/population.h"

#include "codec/listed.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// A cohort's states should fit in the processor's cache. It may pass this to fill the vector lanes.
enum { COHORT_BYTES = 1 << 20 };

typedef struct Cohort {
  Model *own_model;    // of its one member, if members have parameters of their own
  size_t first, count; // its episodes
  size_t ended;        // how many of them, from the first on, have been noted
  size_t started;
  State *network; // followed by the episodes' states
  Rollout *rollouts;
  Rollout **queue;
} Cohort;

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static size_t divide_up(size_t a, size_t b) {
  return (a + b - 1) / b;
}

static bool read_seeds(Population *population, const cJSON *given, Error *error) {
  population->seed_count = given ? listed_count(given) : 1;
  population->seeds = calloc(population->seed_count, sizeof *population->seeds);
  if (!population->seeds) {
    return FAIL_NO_MEMORY(error);
  }
  uint64_t *seed = population->seeds;
  for (const cJSON *item = first_listed(given); item; item = next_listed(given, item)) {
    *seed++ = (uint64_t)item->valuedouble;
  }
  return true;
}

// The episodes fall into stretches that share a model: each member's, if members have parameters of
// their own, and otherwise all of them. A cohort stays within one stretch.
static size_t stretch_length(const Population *population) {
  const Members *members = &population->members;
  return members->param_count > 0 ? population->seed_count
                                  : members->count * population->seed_count;
}

static size_t cohorts_in_all(const Population *population) {
  size_t stretch = stretch_length(population);
  return population->endings.rows / stretch * divide_up(stretch, population->cohort_size);
}

static size_t best_cohort_size(const Model *model, size_t episodes, size_t workers) {
  if (model->layout.size > COHORT_BYTES) {
    return 1;
  }
  size_t most = least(model->best_together, COHORT_BYTES / model->layout.size);
  // A worker's share is cut into equal cohorts, so that all workers finish at about the same time.
  size_t share = divide_up(episodes, workers);
  size_t size = divide_up(share, divide_up(share, most));
  return divide_up(size, AGENT_LANES) * AGENT_LANES;
}

static void plan_cohorts(Population *population, size_t workers) {
  size_t size = best_cohort_size(population->model, population->endings.rows, workers);
  population->cohort_size = least(size, stretch_length(population));
  population->cohort_count = least(workers, cohorts_in_all(population));
}

static size_t cohort_bytes(const Population *population) {
  size_t size = population->cohort_size;
  return (size + 1) * population->model->layout.size +
         state_aligned(size * (sizeof(Rollout) + sizeof(Rollout *)));
}

static bool allocate_cohorts(Population *population, Error *error) {
  population->cohorts = calloc(population->cohort_count, sizeof(Cohort));
  if (!population->cohorts) {
    return FAIL_NO_MEMORY(error);
  }
  size_t state_size = population->model->layout.size;
  for (Cohort *cohort = population->cohorts;
       cohort < population->cohorts + population->cohort_count; cohort++) {
    char *memory = aligned_alloc(STATE_ALIGNMENT, cohort_bytes(population));
    if (!memory) {
      return FAIL_NO_MEMORY(error);
    }
    cohort->network = memset(memory, 0, state_size);
    cohort->rollouts = (Rollout *)(memory + (population->cohort_size + 1) * state_size);
    cohort->queue = (Rollout **)(cohort->rollouts + population->cohort_size);
    for (size_t i = 0; i < population->cohort_size; i++) {
      cohort->rollouts[i].state = (State *)(memory + (i + 1) * state_size);
      cohort->queue[i] = &cohort->rollouts[i];
    }
  }
  return true;
}

bool population_start(Population *population, const Model *model, const PopulationRequest *request,
                      size_t workers, Budget *budget, Error *error) {
  const cJSON *params = request->params;
  population->model = model;
  population->budget = budget;
  if (model->spec.controller->takes_actions) {
    return FAIL(error, ERROR_INVALID, "controller",
                "\"%s\" waits for a client's actions, so it cannot run in a population; step a "
                "group instead",
                model->spec.controller->name);
  }
  if (!read_seeds(population, json_member(params, "seeds"), error)) {
    return false;
  }
  population->members.count = (size_t)json_number(params, "count", 1);
  size_t episodes = population->members.count * population->seed_count;
  if (episodes > POPULATION_EPISODES_MAX) {
    return FAIL(error, ERROR_LIMIT, "count",
                "count times the number of seeds is %zu, and one call runs at most %d episodes",
                episodes, POPULATION_EPISODES_MAX);
  }
  const char *encoding = json_text(params, "encoding");
  population->endings.base64 = encoding && strcmp(encoding, "base64") == 0;
  if (!endings_choose(&population->endings, &model->spec, json_member(params, "fields"), episodes,
                      error) ||
      !members_read(&population->members, model, request, error)) {
    return false;
  }
  plan_cohorts(population, workers);
  size_t own_model = population->members.param_count > 0 ? model->bytes : 0;
  size_t bytes = population->members.bytes + endings_bytes(&population->endings) +
                 population->cohort_count * (cohort_bytes(population) + own_model);
  if (!budget_claim(budget, bytes, error)) {
    return false;
  }
  population->bytes = bytes;
  return endings_allocate(&population->endings, error) && allocate_cohorts(population, error);
}

static void drop_own_model(Cohort *cohort) {
  if (cohort->own_model) {
    cohort->own_model->spec.world->model_destroy(cohort->own_model);
    cohort->own_model = NULL;
  }
}

void population_clear(Population *population) {
  for (size_t i = 0; population->cohorts && i < population->cohort_count; i++) {
    drop_own_model(&population->cohorts[i]);
    free(population->cohorts[i].network);
  }
  free(population->cohorts);
  free(population->seeds);
  members_clear(&population->members);
  endings_clear(&population->endings);
  budget_refund(population->budget, population->bytes);
}

static const Model *model_of(const Population *population, const Cohort *cohort) {
  return cohort->own_model ? cohort->own_model : population->model;
}

static bool make_own_model(const Population *population, Cohort *cohort, Error *error) {
  const Model *shared = population->model;
  size_t member = cohort->first / population->seed_count;
  Spec spec = shared->spec;
  spec.sibling = shared;
  member_settings(&population->members, member, &spec.settings);
  drop_own_model(cohort);
  cohort->own_model = model_create(&spec, shared->simd, error);
  if (!cohort->own_model) {
    return FAIL(error, error->kind, "member_params", "with the parameters of member %zu: %s",
                member, error->message);
  }
  if (!layouts_agree(&cohort->own_model->layout, &shared->layout)) {
    return FAIL(error, ERROR_INVALID, "member_params",
                "the parameters of member %zu change the shape of the controller's state; give "
                "such a parameter in params",
                member);
  }
  return true;
}

// Leaves the cohort empty if no episodes are left.
static bool take_episodes(Population *population, Cohort *cohort, Error *error) {
  size_t number = population->taken++;
  cohort->count = cohort->started = cohort->ended = 0;
  if (number >= cohorts_in_all(population)) {
    return true;
  }
  size_t stretch = stretch_length(population);
  size_t per_stretch = divide_up(stretch, population->cohort_size);
  size_t within = number % per_stretch * population->cohort_size;
  cohort->first = number / per_stretch * stretch + within;
  cohort->count = least(population->cohort_size, stretch - within);
  return population->members.param_count == 0 || make_own_model(population, cohort, error);
}

// Starts the cohort's next episodes, as far as they are one member's.
static bool start_member(const Population *population, Cohort *cohort, Error *error) {
  const Model *model = model_of(population, cohort);
  size_t episode = cohort->first + cohort->started;
  GivenNetwork given = {cohort->network};
  if (!member_network(&population->members, episode / population->seed_count, &model->layout,
                      cohort->network, &given, error)) {
    return false;
  }
  for (size_t seed = episode % population->seed_count;
       seed < population->seed_count && cohort->started < cohort->count; seed++) {
    Rollout *rollout = &cohort->rollouts[cohort->started++];
    *rollout = rollout_to_end(rollout->state);
    episode_start_given(model, rollout->state, population->seeds[seed],
                        population->members.array_count > 0 ? &given : NULL);
  }
  return true;
}

static bool run_episodes(const Population *population, Cohort *cohort, TimeBudget *time_budget,
                         Error *error) {
  const Model *model = model_of(population, cohort);
  void *scratch = scratch_borrow(time_budget->scratch, model->scratch_size);
  if (!scratch) {
    return FAIL_NO_MEMORY(error);
  }
  if (rollout_is_due(cohort->queue[cohort->ended])) {
    engine_advance(model, cohort->queue + cohort->ended, cohort->count - cohort->ended,
                   SLICE_NANOSECONDS, scratch);
  }
  for (; cohort->ended < cohort->count && !rollout_is_due(cohort->queue[cohort->ended]);
       cohort->ended++) {
    if (!endings_note(&population->endings, cohort->first + cohort->ended, model,
                      cohort->queue[cohort->ended], error)) {
      return false;
    }
  }
  return true;
}

Work population_advance(Population *population, size_t index, TimeBudget *time_budget,
                        Error *error) {
  assert(index < population->cohort_count);
  Cohort *cohort = &population->cohorts[index];
  do {
    bool succeeded = true;
    if (cohort->ended == cohort->count) {
      succeeded = take_episodes(population, cohort, error);
    } else if (cohort->started < cohort->count) {
      succeeded = start_member(population, cohort, error);
    } else {
      succeeded = run_episodes(population, cohort, time_budget, error);
    }
    if (!succeeded) {
      return WORK_FAILED;
    }
    if (cohort->count == 0) {
      return WORK_DONE;
    }
  } while (!time_budget_is_spent(time_budget));
  return WORK_UNFINISHED;
}
