#include "sessions/together.h"

#include "sessions/internal.h"

#include <assert.h>

enum { AT_ONCE_MAX = 1024 };
// A step's estimated cost decides when a checkpoint is due. If the step stops early, the estimate
// is scaled by the ticks that ran. That is too low for a step that reaches far past the episode's
// end, so long steps are taken in pieces.
enum { TICKS_AT_ONCE_MAX = 4096 };

// The steps that the engine is given. They share a model.
typedef struct {
  size_t count;
  double cost; // of them all, were each run alone
  struct Taken {
    SessionStep *step;
    Command command;
    double cost;
    Rollout rollout;
  } items[AT_ONCE_MAX];
  Rollout *queue[AT_ONCE_MAX];
} Selection;

typedef struct Taken Taken;

static bool take(Selection *selection, SessionStep *step, Error *error) {
  Session *session = step->session;
  const Simulation *simulation = &session->simulation;
  int64_t ticks = step->until - simulation->at.tick;
  ticks = ticks < TICKS_AT_ONCE_MAX ? ticks : TICKS_AT_ONCE_MAX;
  Taken *taken = &selection->items[selection->count];
  taken->step = step;
  taken->command = (Command){COMMAND_STEP, ticks, step->action};
  if (!watching_make_room(session, error) ||
      !journal_make_room(&session->journal, &taken->command, error)) {
    return false;
  }
  taken->cost = session_cost(session, ticks);
  taken->rollout = simulation_begin_step(simulation, &taken->command, step->reward);
  taken->rollout.stops_at_events = session->events != NULL; // a watcher is told the tick of each
  selection->cost += taken->cost;
  selection->queue[selection->count++] = &taken->rollout;
  return true;
}

// What lanes save is not known beforehand, so work that may not fit the time budget is timed.
static void run(const Model *model, Selection *selection, TimeBudget *time_budget, void *scratch) {
  bool is_timed = selection->cost > time_budget->left;
  uint64_t began = is_timed ? uv_hrtime() : 0;
  double allowed = time_budget->left;
  size_t first = 0;
  do {
    engine_advance(model, selection->queue + first, selection->count - first, time_budget->left,
                   scratch);
    while (first < selection->count && !rollout_is_due(selection->queue[first])) {
      first++;
    }
    if (is_timed) {
      time_budget->left = allowed - (double)(uv_hrtime() - began);
    }
  } while (first < selection->count && !time_budget_is_spent(time_budget));
  if (!is_timed) {
    time_budget->left -= selection->cost;
  }
}

static void record(const Taken *taken) {
  Session *session = taken->step->session;
  int64_t asked = taken->command.ticks;
  int64_t ticks = asked - rollout_ticks_left(&taken->rollout);
  if (ticks == 0) {
    return;
  }
  double cost = ticks == asked ? taken->cost : taken->cost * (double)ticks / (double)asked;
  Applied applied =
      simulation_end_step(&session->simulation, &taken->command, &taken->rollout, cost);
  journal_record(&session->journal, &session->simulation, &taken->command, &applied);
  watching_note(session, &applied);
  taken->step->reward = taken->rollout.reward;
}

bool session_steps_advance(SessionStep *steps, size_t count, TimeBudget *time_budget,
                           Error *error) {
  assert(session_step_is_due(steps));
  const Model *model = steps->session->simulation.model;
  void *scratch = scratch_borrow(time_budget->scratch, model->scratch_size);
  if (!scratch) {
    return FAIL_NO_MEMORY(error);
  }
  Selection selection;
  selection.count = 0;
  selection.cost = 0;
  size_t wanted = model->best_together < AT_ONCE_MAX ? model->best_together : AT_ONCE_MAX;
  // A member that session.set has changed has another model, and ends the selection.
  for (SessionStep *step = steps;
       step < steps + count && selection.count < wanted && step->session->simulation.model == model;
       step++) {
    if (session_step_is_due(step) && !take(&selection, step, error)) {
      return false;
    }
  }
  run(model, &selection, time_budget, scratch);
  for (size_t i = 0; i < selection.count; i++) {
    record(&selection.items[i]);
  }
  return true;
}
