// A model and a state at some moment. A live session, a replay and a recording's playback are each
// one of these, moved by simulation_apply.
#pragma once

#include "base/engine.h"
#include "scheduler/time_budget.h"
#include "sessions/command.h"
#include "sessions/models.h"
#include "store/history.h"

typedef struct {
  SharedModel *shared;
  const Model *model;
  State *state;
  Moment at;
  int64_t episode;
} Simulation;

// Each of these replaces what `simulation` held, which may be zeros, unless it fails.
bool simulation_start(Simulation *simulation, Models *models, const Recipe *recipe, uint64_t seed,
                      Error *error);
// Takes over the caller's hold on `shared`, which may be NULL after a failure.
bool simulation_start_with(Simulation *simulation, SharedModel *shared, uint64_t seed,
                           Error *error);
bool simulation_restore(Simulation *simulation, Models *models, Map *map,
                        const Checkpoint *checkpoint, Error *error);
bool simulation_copy(Simulation *simulation, const Simulation *source, Error *error);
// Clears `simulation`, and leaves zeros in `source`.
void simulation_move(Simulation *simulation, Simulation *source);
void simulation_clear(Simulation *simulation);

// Begins the episode again with these learned fields, so that a rule's `__init__` sees them.
// `network` may be NULL.
bool simulation_give_network(Simulation *simulation, const cJSON *network, Error *error);
// Replaces the state with a saved one, of the same model. On failure it is fit only to be cleared.
bool simulation_load(Simulation *simulation, const uint8_t *bytes, size_t size, Error *error);
// Each is for the caller to free, and NULL when out of memory.
uint8_t *simulation_save(const Simulation *simulation, size_t *size);
Checkpoint *simulation_checkpoint(const Simulation *simulation);
uint64_t simulation_hash(const Simulation *simulation);
// NULL until the episode ends.
const char *simulation_outcome(const Simulation *simulation);

bool simulation_check_live(const Simulation *simulation, Error *error);

static inline Space simulation_action_space(const Simulation *simulation) {
  return simulation->model->agent.interface.action;
}

// In nanoseconds.
double simulation_hash_cost(const Simulation *simulation);
double simulation_reset_cost(const Simulation *simulation);

// What one simulation_apply did.
typedef struct {
  Command command; // a step holds the ticks that were run
  uint32_t events;
  double cost; // nanoseconds
} Applied;

// A step runs at least one tick, and stops early at an event, at the episode's end or when the
// time budget runs out. It adds to `*reward`, which may be NULL.
bool simulation_apply(Simulation *simulation, const Command *command, TimeBudget *time_budget,
                      double *reward, Applied *applied, Error *error);

// A step in two halves, for a caller that gives the engine several simulations at once. The episode
// is live, and the action has been checked. `cost` is of the ticks that were run, in nanoseconds.
Rollout simulation_begin_step(const Simulation *simulation, const Command *step, double reward);
Applied simulation_end_step(Simulation *simulation, const Command *step, const Rollout *rollout,
                            double cost);

enum { EVENTS_AT_ONCE_MAX = 33 };

// Names what just happened: the world's events, and "ended", "reset" or "changed".
size_t simulation_events(const Simulation *simulation, const Applied *applied,
                         const char *names[EVENTS_AT_ONCE_MAX]);
