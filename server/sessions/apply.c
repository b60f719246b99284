// How each kind of command moves a simulation. simulation.h declares these.
#include "codec/action.h"
#include "sessions/change.h"
#include "sessions/simulation.h"

#include <assert.h>
#include <string.h>

// What a command costs beside its ticks, in nanoseconds.
static const double step_overhead = 30;
static const double reset_cost_per_byte = 0.2, reset_overhead = 2000;
static const double change_cost_per_byte = 30, change_overhead = 20000, new_model_cost = 2e6;

Rollout simulation_begin_step(const Simulation *simulation, const Command *step, double reward) {
  assert(step->kind == COMMAND_STEP && step->ticks <= INT32_MAX);
  State *state = simulation->state;
  return (Rollout){state, state->episode_tick + step->ticks, step->action, .reward = reward};
}

Applied simulation_end_step(Simulation *simulation, const Command *step, const Rollout *rollout,
                            double cost) {
  Applied applied = {*step, rollout->events, step_overhead + cost};
  applied.command.ticks -= rollout_ticks_left(rollout);
  simulation->at.tick += applied.command.ticks;
  return applied;
}

static bool step(Simulation *simulation, const Command *command, TimeBudget *time_budget,
                 double *reward, Applied *applied, Error *error) {
  const Model *model = simulation->model;
  void *scratch = scratch_borrow(time_budget->scratch, model->scratch_size);
  if (!scratch) {
    return FAIL_NO_MEMORY(error);
  }
  Rollout rollout = simulation_begin_step(simulation, command, reward ? *reward : 0);
  double cost = engine_advance_one(model, &rollout, time_budget->left, scratch);
  *applied = simulation_end_step(simulation, command, &rollout, cost);
  if (reward) {
    *reward = rollout.reward;
  }
  return true;
}

// A new episode begins by sensing, which on a large map is most of what a tick costs.
double simulation_reset_cost(const Simulation *simulation) {
  const Model *model = simulation->model;
  return reset_overhead + reset_cost_per_byte * (double)model->layout.size +
         model->agent.start_cost + engine_cost(model, simulation->state, 1);
}

// The model that it moves to has the same layout, so the state stays as it is.
static bool drop_overrides(Simulation *simulation, Error *error) {
  Recipe recipe = {simulation->model->spec, simulation->shared->map}; // borrowed, so not cleared
  Schedule schedule = *recipe.spec.schedule;
  schedule_drop_overrides(&schedule);
  recipe.spec.schedule = schedule.count > 0 ? &schedule : NULL;
  recipe.spec.is_under_way = true;
  SharedModel *shared = models_get(simulation->shared->models, &recipe, error);
  if (!shared) {
    return false;
  }
  model_release(simulation->shared);
  simulation->shared = shared;
  simulation->model = shared->model;
  return true;
}

static bool reset(Simulation *simulation, TimeBudget *time_budget, Applied *applied, Error *error) {
  size_t size = simulation->model->layout.size;
  State *before = NULL;
  if (applied->command.keep_weights) {
    if (!(before = scratch_borrow(time_budget->scratch, size))) {
      return FAIL_NO_MEMORY(error);
    }
    memcpy(before, simulation->state, size);
  }
  if (schedule_has_overrides(simulation->model->spec.schedule) &&
      !drop_overrides(simulation, error)) {
    return false;
  }
  episode_start(simulation->model, simulation->state, applied->command.seed, before);
  simulation->at.tick++;
  simulation->episode++;
  applied->cost = simulation_reset_cost(simulation);
  return true;
}

static bool change(Simulation *simulation, Applied *applied, Error *error) {
  Simulation changed = {0};
  if (!change_apply(&changed, simulation, simulation->shared->map, applied->command.change,
                    error)) {
    return false;
  }
  applied->cost =
      change_overhead + change_cost_per_byte * (double)strlen(applied->command.change) +
      (changed.model == simulation->model ? 0 : new_model_cost + changed.model->agent.start_cost);
  changed.at = (Moment){simulation->at.tick, simulation->at.changes + 1};
  changed.episode = simulation->episode;
  simulation_move(simulation, &changed);
  return true;
}

bool simulation_apply(Simulation *simulation, const Command *command, TimeBudget *time_budget,
                      double *reward, Applied *applied, Error *error) {
  *applied = (Applied){*command};
  bool done = false;
  switch (command->kind) {
  case COMMAND_STEP:
    done = simulation_check_live(simulation, error) &&
           action_check(simulation_action_space(simulation), &command->action, error) &&
           step(simulation, command, time_budget, reward, applied, error);
    break;
  case COMMAND_RESET:
    done = reset(simulation, time_budget, applied, error);
    break;
  case COMMAND_CHANGE:
    done = change(simulation, applied, error);
    break;
  }
  time_budget->left -= applied->cost;
  return done;
}

size_t simulation_events(const Simulation *simulation, const Applied *applied,
                         const char *names[EVENTS_AT_ONCE_MAX]) {
  size_t count = 0;
  for (uint32_t rest = applied->events; rest != 0; rest &= rest - 1) {
    names[count++] = simulation->model->spec.world->events[__builtin_ctz(rest)];
  }
  if (applied->command.kind != COMMAND_STEP) {
    names[count++] = applied->command.kind == COMMAND_RESET ? "reset" : "changed";
  } else if (simulation->state->status != EPISODE_RUNNING) {
    names[count++] = "ended";
  }
  return count;
}
