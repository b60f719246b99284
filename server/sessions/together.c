#include "sessions/together.h"

#include "sessions/internal.h"

#include <assert.h>

enum { AT_ONCE_MAX = 1024 };
// A step's estimated cost decides when a checkpoint is due. If the step stops early, the estimate
// is scaled by the ticks that ran. That is too low for a step that reaches far past the episode's
// end, so long steps are taken in pieces.
enum { TICKS_AT_ONCE_MAX = 4096 };

// The part of a step that is run next.
typedef struct {
  SessionStep *step;
  Command command;
  double cost;
  Rollout rollout;
} StepPiece;

// The pieces that the engine is given at once. They share a model.
typedef struct {
  size_t count;
  double cost; // of them all, if each ran alone
  StepPiece items[AT_ONCE_MAX];
  Rollout *queue[AT_ONCE_MAX];
} StepBatch;

static bool add_piece(StepBatch *batch, SessionStep *step, Error *error) {
  Session *session = step->session;
  const Simulation *simulation = &session->simulation;
  int64_t ticks = step->until - simulation->at.tick;
  ticks = ticks < TICKS_AT_ONCE_MAX ? ticks : TICKS_AT_ONCE_MAX;
  StepPiece *piece = &batch->items[batch->count];
  piece->step = step;
  piece->command = (Command){COMMAND_STEP, ticks, step->action};
  if (!watching_make_room(session, error) ||
      !journal_make_room(&session->journal, &piece->command, error)) {
    return false;
  }
  piece->cost = ticks == step->ticks ? step->cost : session_cost(session, ticks);
  piece->rollout = simulation_begin_step(simulation, &piece->command, step->reward);
  piece->rollout.stops_at_events = session->events != NULL; // a watcher is told the tick of each
  batch->cost += piece->cost;
  batch->queue[batch->count++] = &piece->rollout;
  return true;
}

// What lanes save is not known beforehand, so work that may not fit the time budget is timed.
static void run(const Model *model, StepBatch *batch, TimeBudget *time_budget, void *scratch) {
  bool is_timed = batch->cost > time_budget->left;
  uint64_t began = is_timed ? uv_hrtime() : 0;
  double allowed = time_budget->left;
  size_t first = 0;
  do {
    engine_advance(model, batch->queue + first, batch->count - first, time_budget->left, scratch);
    while (first < batch->count && !rollout_is_due(batch->queue[first])) {
      first++;
    }
    if (is_timed) {
      time_budget->left = allowed - (double)(uv_hrtime() - began);
    }
  } while (first < batch->count && !time_budget_is_spent(time_budget));
  if (!is_timed) {
    time_budget->left -= batch->cost;
  }
}

static void record(const StepPiece *piece) {
  Session *session = piece->step->session;
  int64_t asked = piece->command.ticks;
  int64_t ticks = asked - rollout_ticks_left(&piece->rollout);
  if (ticks == 0) {
    return;
  }
  double cost = ticks == asked ? piece->cost : piece->cost * (double)ticks / (double)asked;
  Applied applied =
      simulation_end_step(&session->simulation, &piece->command, &piece->rollout, cost);
  journal_record(&session->journal, &session->simulation, &piece->command, &applied);
  watching_note(session, &applied);
  piece->step->reward = piece->rollout.reward;
}

bool session_steps_advance(SessionStep *steps, size_t count, TimeBudget *time_budget,
                           Error *error) {
  assert(session_step_is_due(steps));
  const Model *model = steps->session->simulation.model;
  void *scratch = scratch_borrow(time_budget->scratch, model->scratch_size);
  if (!scratch) {
    return FAIL_NO_MEMORY(error);
  }
  StepBatch batch;
  batch.count = 0;
  batch.cost = 0;
  size_t wanted = model->best_together < AT_ONCE_MAX ? model->best_together : AT_ONCE_MAX;
  // A member that session.set has changed has another model, and ends the batch.
  for (SessionStep *step = steps;
       step < steps + count && batch.count < wanted && step->session->simulation.model == model;
       step++) {
    if (session_step_is_due(step) && !add_piece(&batch, step, error)) {
      return false;
    }
  }
  run(model, &batch, time_budget, scratch);
  for (size_t i = 0; i < batch.count; i++) {
    record(&batch.items[i]);
  }
  return true;
}
