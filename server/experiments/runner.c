// A run has four stages. Each submits tasks, and the next begins when a join has seen them all end.
//
//   check every condition ---> open the folder ---> run the batches ---> close the folder ---> end
//             |                                                                                 ^
//             +------------------- failed, stopped, or asked only to check ---------------------+
//
// A failure or a stop in a later stage still leads through the stages that are left, which then
// start no trials, so that the folder is always saved and closed.
#include "experiments/runner.h"

#include "experiments/batcher.h"
#include "experiments/output.h"
#include "scheduler/join.h"

#include <assert.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

// A finished batch waits for those before it, so each thread needs a few to go on with.
enum { SLOTS_PER_THREAD = 4 };

typedef struct {
  Task task;
  Runner *runner;
  bool busy; // submitted, and so a worker's
  Error error;
  Batch batch;
} Slot;

struct Runner {
  Scheduler *scheduler;
  const Plan *plan;
  RunOptions options;
  Join join;
  bool runs_batches; // so the end of each task may start others
  atomic_bool stopping;
  size_t claimed; // bytes of the budget

  double slice;
  Batcher batcher;
  atomic_size_t checked;
  RunProgress progress;
  double nanoseconds; // expected of all its trials

  Slot writer; // does all the work on disk
  RunOutput output;
  bool output_failed;

  // The slots are a ring of batches in the plan's order. Those from `oldest` to `writing` are the
  // writer's, and those from there to `newest` the workers'.
  size_t oldest, writing, newest, slot_count;
  Slot slots[];
};

static Slot *slot_of(Task *task) {
  return CONTAINER_OF(task, Slot, task);
}

static Slot *slot_at(Runner *runner, size_t place) {
  return &runner->slots[place % runner->slot_count];
}

static Work work_result(bool succeeded) {
  return succeeded ? WORK_DONE : WORK_FAILED;
}

static Work check_conditions(Task *task, TimeBudget *time_budget, Error *error) {
  Runner *runner = slot_of(task)->runner;
  while (uv_hrtime() < time_budget->deadline) {
    size_t i = runner->checked++;
    if (i >= runner->plan->condition_count || runner->stopping) {
      return WORK_DONE;
    }
    if (!trial_cost_find(runner->plan, i, runner->options.simd, &runner->batcher.costs[i], error)) {
      return WORK_FAILED;
    }
  }
  return WORK_UNFINISHED;
}

// One slice of it: submit_batches decides which batches go on.
static Work run_batch(Task *task, TimeBudget *time_budget, Error *error) {
  Slot *slot = slot_of(task);
  if (slot->runner->stopping) {
    return WORK_DONE;
  }
  return work_result(batch_advance(&slot->batch, slot->runner->slice, time_budget->scratch, error));
}

static Work open_folder(Task *task, TimeBudget *time_budget, Error *error) {
  (void)time_budget;
  Runner *runner = slot_of(task)->runner;
  return work_result(output_open(&runner->output, runner->plan, runner->options.folder,
                                 runner->options.shard, runner->options.overwrite, error));
}

static Work write_batches(Task *task, TimeBudget *time_budget, Error *error) {
  (void)time_budget;
  Runner *runner = slot_of(task)->runner;
  for (size_t place = runner->oldest; place < runner->writing; place++) {
    const Batch *batch = &slot_at(runner, place)->batch;
    if (!output_add_rows(&runner->output, (Piece){batch->rows.text, batch->rows.length}, error)) {
      return WORK_FAILED;
    }
    for (size_t i = 0; i < batch->count; i++) {
      output_add_tally(&runner->output, batch->portions[i].condition,
                       tally_at(runner->plan, batch->tallies.memory, i));
    }
  }
  return work_result(output_save_if_due(&runner->output, error));
}

static Work finish_output(Runner *runner, Scratch *scratch, Error *error) {
  if (runner->output_failed) {
    return WORK_DONE;
  }
  if (runner->stopping) {
    return work_result(output_save(&runner->output, error));
  }
  if (!output_finish(&runner->output, runner->options.simd, runner->slice, scratch, error)) {
    return WORK_FAILED;
  }
  return runner->output.finished ? WORK_DONE : WORK_UNFINISHED;
}

static Work close_folder(Task *task, TimeBudget *time_budget, Error *error) {
  Runner *runner = slot_of(task)->runner;
  Work work = finish_output(runner, time_budget->scratch, error);
  if (work != WORK_UNFINISHED) {
    output_close(&runner->output);
  }
  return work;
}

static void fail_with(Runner *runner, const Error *error) {
  join_fail(&runner->join, error);
  runner->stopping = true;
}

static void submit_batches(Runner *runner);

static void after_task(Task *task, const Error *error) {
  Slot *slot = slot_of(task);
  Runner *runner = slot->runner;
  slot->busy = false;
  if (error) {
    runner->output_failed |= slot == &runner->writer;
    fail_with(runner, error);
  }
  if (runner->runs_batches) {
    submit_batches(runner);
  }
  join_arrive(&runner->join, NULL);
}

// Trials have PRIORITY_SWEEP. A client or a batch waits for any other task, so those have
// PRIORITY_RUN and go before other runs' trials.
static void submit(Runner *runner, Slot *slot, Work (*work)(Task *, TimeBudget *, Error *),
                   Priority priority) {
  assert(!slot->busy);
  slot->task = (Task){work, after_task, priority, runner->options.user, &slot->error};
  slot->runner = runner;
  slot->busy = true;
  join_add(&runner->join);
  scheduler_submit(runner->scheduler, &slot->task);
}

static void count_done(Runner *runner, size_t condition, const Tally *tally) {
  runner->progress.done += tally->trials;
  runner->progress.bytes += tally->bytes;
  runner->progress.fraction +=
      (double)tally->trials * runner->batcher.costs[condition].nanoseconds / runner->nanoseconds;
}

static void tell_progress(Runner *runner) {
  RunProgress *progress = &runner->progress;
  progress->fraction = progress->done == progress->total ? 1 : progress->fraction;
  runner->options.progressed(runner->options.context, *progress);
}

// Keeps fewer batches at a time if memory is short. They take at most a quarter of what the user
// has left, and a thirty-second of what the daemon has left.
static bool claim_batches(Runner *runner, Error *error) {
  size_t each = batcher_batch_bytes(&runner->batcher);
  double share = 1.0 / 4;
  for (const Budget *budget = runner->options.budget; budget; budget = budget->whole) {
    double fits = share * ((double)budget->limit - (double)budget->used) / (double)each;
    runner->slot_count = (size_t)fmax(1, fmin((double)runner->slot_count, fits));
    share /= 8;
  }
  bool claimed = budget_claim(runner->options.budget, runner->slot_count * each, error);
  runner->claimed += claimed ? runner->slot_count * each : 0;
  return claimed;
}

static void begin_running(Runner *runner) {
  const Plan *plan = runner->plan;
  runner->nanoseconds = 1;
  for (size_t i = 0; i < plan->condition_count; i++) {
    int64_t trials = shard_trials_before(runner->options.shard, plan, i + 1) -
                     shard_trials_before(runner->options.shard, plan, i);
    runner->nanoseconds += (double)trials * runner->batcher.costs[i].nanoseconds;
  }
  for (size_t i = 0; runner->output.checkpoint.tallies && i < plan->condition_count; i++) {
    count_done(runner, i, tally_at(plan, runner->output.checkpoint.tallies, i));
  }
  runner->batcher.done = runner->progress.done;
  tell_progress(runner);
}

static void submit_finished_batches(Runner *runner) {
  int64_t done = runner->progress.done;
  for (; runner->oldest < runner->writing; runner->oldest++) {
    const Batch *batch = &slot_at(runner, runner->oldest)->batch;
    for (size_t i = 0; i < batch->count; i++) {
      count_done(runner, batch->portions[i].condition,
                 tally_at(runner->plan, batch->tallies.memory, i));
    }
  }
  if (runner->progress.done > done) {
    tell_progress(runner);
  }
  while (runner->writing < runner->newest && !slot_at(runner, runner->writing)->busy &&
         batch_is_finished(&slot_at(runner, runner->writing)->batch)) {
    runner->writing++;
  }
  if (runner->oldest < runner->writing) {
    submit(runner, &runner->writer, write_batches, PRIORITY_RUN);
  }
}

static void submit_batches(Runner *runner) {
  if (!runner->writer.busy && !runner->output_failed) {
    submit_finished_batches(runner);
  }
  while (!runner->stopping && runner->batcher.done < runner->progress.total &&
         runner->newest - runner->oldest < runner->slot_count) {
    Slot *slot = slot_at(runner, runner->newest);
    if (batcher_fill(&runner->batcher, &slot->batch, &slot->error)) {
      runner->newest++;
    } else {
      fail_with(runner, &slot->error);
    }
  }
  // Only the oldest batches run, because the writer needs their rows first. There is one more of
  // them than there are workers, so that no worker waits for the loop.
  size_t room = runner->options.threads + 1;
  for (size_t place = runner->writing; room && !runner->stopping && place < runner->newest;
       place++) {
    Slot *slot = slot_at(runner, place);
    if (!slot->busy && !batch_is_finished(&slot->batch)) {
      submit(runner, slot, run_batch, PRIORITY_SWEEP);
    }
    room -= slot->busy;
  }
}

static Runner *runner_of(Join *join) {
  return CONTAINER_OF(join, Runner, join);
}

static void end(Join *join, const Error *failure) {
  Runner *runner = runner_of(join);
  RunOptions options = runner->options;
  bool failed = failure != NULL;
  bool finished = options.folder ? runner->output.finished : !runner->stopping;
  Error error = failed ? *failure : (Error){0};
  for (size_t i = 0; i < runner->slot_count; i++) {
    batch_free(&runner->slots[i].batch);
  }
  prepared_release(runner->batcher.prepared);
  budget_refund(options.budget, runner->claimed);
  free(runner->batcher.costs);
  free(runner);
  options.ended(options.context, finished, failed ? &error : NULL);
}

static void after_batches(Join *join, const Error *error) {
  (void)error;
  Runner *runner = runner_of(join);
  runner->runs_batches = false;
  join_begin(join, end);
  if (runner->output.folder) {
    // Finishing may run trials again, for their paths.
    submit(runner, &runner->writer, close_folder, runner->stopping ? PRIORITY_RUN : PRIORITY_SWEEP);
  }
  join_arrive(join, NULL);
}

static void after_opening(Join *join, const Error *error) {
  Runner *runner = runner_of(join);
  join_begin(join, after_batches);
  if (!error) {
    begin_running(runner);
    runner->runs_batches = true;
    submit_batches(runner);
  }
  join_arrive(join, NULL);
}

static void after_checks(Join *join, const Error *error) {
  (void)error; // a failure has set `stopping`, and the join keeps it for the end
  Runner *runner = runner_of(join);
  Error refusal;
  if (!runner->stopping && !claim_batches(runner, &refusal)) {
    fail_with(runner, &refusal);
  }
  if (runner->stopping || !runner->options.folder) {
    join_begin(join, end);
  } else {
    join_begin(join, after_opening);
    submit(runner, &runner->writer, open_folder, PRIORITY_RUN);
  }
  join_arrive(join, NULL);
}

static void begin_checks(Runner *runner) {
  join_begin(&runner->join, after_checks);
  for (size_t i = 0; i < runner->options.threads; i++) {
    submit(runner, &runner->slots[i], check_conditions, PRIORITY_RUN);
  }
  join_arrive(&runner->join, NULL);
}

Runner *runner_start(Scheduler *scheduler, const Plan *plan, RunOptions options, Error *error) {
  size_t bytes = plan->bytes + plan->condition_count * (tally_size(plan) + sizeof(TrialCost));
  if (!budget_claim(options.budget, bytes, error)) {
    return NULL;
  }
  size_t slot_count = SLOTS_PER_THREAD * options.threads;
  Runner *runner = calloc(1, sizeof *runner + slot_count * sizeof(Slot));
  TrialCost *costs = calloc(plan->condition_count, sizeof *costs);
  if (!runner || !costs) {
    free(runner);
    free(costs);
    budget_refund(options.budget, bytes);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  runner->scheduler = scheduler;
  runner->plan = plan;
  runner->options = options;
  runner->claimed = bytes;
  runner->batcher = (Batcher){plan, options.shard, options.simd, options.threads, costs};
  runner->slice = (options.among_sessions ? 1 : 50) * SLICE_NANOSECONDS;
  runner->progress.total = shard_trials(options.shard, plan);
  runner->slot_count = slot_count;
  begin_checks(runner);
  return runner;
}

void runner_stop(Runner *runner) {
  runner->stopping = true;
}

void runner_hand_over(Runner *runner, int64_t user, Budget *budget) {
  budget_refund(runner->options.budget, runner->claimed);
  budget_charge(budget, runner->claimed);
  runner->options.user = user;
  runner->options.budget = budget;
}
