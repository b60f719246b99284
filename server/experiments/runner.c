#include "experiments/runner.h"

#include "experiments/batcher.h"
#include "experiments/output.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

// A finished batch waits for those before it, so each thread needs a few to go on with.
enum { SLOTS_PER_THREAD = 4 };

typedef enum { CHECKING, OPENING, RUNNING, CLOSING, ENDED } Phase;

typedef struct {
  Task task;
  Runner *runner;
  bool busy; // submitted, and so a worker's
  bool failed;
  Error error;
  Batch batch;
} Slot;

struct Runner {
  Scheduler *scheduler;
  const Plan *plan;
  RunOptions options;
  Phase phase;
  atomic_bool stopping;
  const Error *error; // the first
  size_t outstanding;
  size_t claimed; // bytes of the budget

  double slice;
  Batcher batcher;
  atomic_size_t checked;
  RunProgress progress;
  double nanoseconds; // expected of all its trials

  Slot keeper; // does all the work on disk
  Output output;

  // The slots are a ring of batches in the plan's order. Those from `oldest` to `keeping` are the
  // keeper's, and those from there to `newest` the workers'.
  size_t oldest, keeping, newest, slot_count;
  Slot slots[];
};

static Slot *slot_of(Task *task) {
  return CONTAINER_OF(task, Slot, task);
}

static Slot *slot_at(Runner *runner, size_t place) {
  return &runner->slots[place % runner->slot_count];
}

static void check_conditions(Task *task, Scratch *scratch) {
  (void)scratch;
  Slot *slot = slot_of(task);
  Runner *runner = slot->runner;
  uint64_t deadline = uv_hrtime() + SLICE_NANOSECONDS;
  size_t i = 0;
  while (!slot->failed && uv_hrtime() < deadline &&
         (i = runner->checked++) < runner->plan->condition_count) {
    slot->failed = !trial_cost_find(runner->plan, i, runner->options.simd,
                                    &runner->batcher.costs[i], &slot->error);
  }
}

static void run_batch(Task *task, Scratch *scratch) {
  Slot *slot = slot_of(task);
  double slice = slot->runner->slice;
  slot->failed =
      !slot->runner->stopping && !batch_advance(&slot->batch, slice, scratch, &slot->error);
}

static void open_folder(Task *task, Scratch *scratch) {
  (void)scratch;
  Runner *runner = slot_of(task)->runner;
  runner->keeper.failed =
      !output_open(&runner->output, runner->plan, runner->options.folder, runner->options.shard,
                   runner->options.overwrite, &runner->keeper.error);
}

static void keep_batches(Task *task, Scratch *scratch) {
  (void)scratch;
  Runner *runner = slot_of(task)->runner;
  Error *error = &runner->keeper.error;
  for (size_t place = runner->oldest; place < runner->keeping; place++) {
    const Batch *batch = &slot_at(runner, place)->batch;
    if (!output_add_rows(&runner->output, (Piece){batch->rows.text, batch->rows.length}, error)) {
      runner->keeper.failed = true;
      return;
    }
    for (size_t i = 0; i < batch->count; i++) {
      output_add_tally(&runner->output, batch->portions[i].condition,
                       tally_at(runner->plan, batch->tallies.memory, i));
    }
  }
  runner->keeper.failed = !output_save_if_due(&runner->output, error);
}

// Runs until the folder is closed.
static void close_folder(Task *task, Scratch *scratch) {
  Slot *keeper = slot_of(task);
  Runner *runner = keeper->runner;
  bool stopping = runner->stopping;
  if (!keeper->failed) {
    keeper->failed = stopping ? !output_save(&runner->output, &keeper->error)
                              : !output_finish(&runner->output, runner->options.simd, runner->slice,
                                               scratch, &keeper->error);
  }
  if (stopping || keeper->failed || runner->output.finished) {
    output_close(&runner->output);
  }
}

static void proceed(Runner *runner);

static void fail_with(Runner *runner, const Error *error) {
  runner->error = runner->error ? runner->error : error;
  runner->stopping = true;
}

static void settle(Task *task) {
  Slot *slot = slot_of(task);
  Runner *runner = slot->runner;
  slot->busy = false;
  runner->outstanding--;
  if (slot->failed) {
    fail_with(runner, &slot->error);
  }
  proceed(runner);
}

static void submit(Runner *runner, Slot *slot, void (*work)(Task *, Scratch *)) {
  // A client or a batch waits on whatever is not a trial, so that goes before other runs' trials.
  bool runs_trials = work == run_batch || (work == close_folder && !runner->stopping);
  Priority priority = runs_trials ? PRIORITY_SWEEP : PRIORITY_RUN;
  slot->task = (Task){work, settle, priority, runner->options.user};
  slot->runner = runner;
  slot->busy = true;
  runner->outstanding++;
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

// It makes do with fewer batches at a time, to leave most of the user's budget for their other
// work, and nearly all of the daemon's for other users.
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

static void tend_keeper(Runner *runner) {
  int64_t done = runner->progress.done;
  for (; runner->oldest < runner->keeping; runner->oldest++) {
    const Batch *batch = &slot_at(runner, runner->oldest)->batch;
    for (size_t i = 0; i < batch->count; i++) {
      count_done(runner, batch->portions[i].condition,
                 tally_at(runner->plan, batch->tallies.memory, i));
    }
  }
  if (runner->progress.done > done) {
    tell_progress(runner);
  }
  while (runner->keeping < runner->newest && !slot_at(runner, runner->keeping)->busy &&
         batch_is_finished(&slot_at(runner, runner->keeping)->batch)) {
    runner->keeping++;
  }
  if (runner->oldest < runner->keeping) {
    submit(runner, &runner->keeper, keep_batches);
  }
}

static void tend_batches(Runner *runner) {
  if (!runner->keeper.busy && !runner->keeper.failed) {
    tend_keeper(runner);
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
  // Only the oldest run, as theirs are the rows awaited; one to spare keeps the workers from
  // idling.
  size_t room = runner->options.threads + 1;
  for (size_t place = runner->keeping; room && !runner->stopping && place < runner->newest;
       place++) {
    Slot *slot = slot_at(runner, place);
    if (!slot->busy && !batch_is_finished(&slot->batch)) {
      submit(runner, slot, run_batch);
    }
    room -= slot->busy;
  }
}

static void tend_checks(Runner *runner) {
  for (size_t i = 0; i < runner->options.threads; i++) {
    if (!runner->slots[i].busy && !runner->stopping &&
        runner->checked < runner->plan->condition_count) {
      submit(runner, &runner->slots[i], check_conditions);
    }
  }
}

static void end(Runner *runner) {
  RunOptions options = runner->options;
  bool failed = runner->error != NULL;
  bool finished = options.folder ? runner->output.finished : !runner->stopping;
  Error error = failed ? *runner->error : (Error){0};
  for (size_t i = 0; i < runner->slot_count; i++) {
    batch_free(&runner->slots[i].batch);
  }
  stage_release(runner->batcher.stage);
  budget_refund(options.budget, runner->claimed);
  free(runner->batcher.costs);
  free(runner);
  options.ended(options.context, finished, failed ? &error : NULL);
}

// Submits what the phase needs. A phase is over when it leaves nothing outstanding.
static void proceed(Runner *runner) {
  if (runner->phase == CHECKING) {
    tend_checks(runner);
    if (!runner->outstanding && !runner->stopping &&
        !claim_batches(runner, &runner->keeper.error)) {
      fail_with(runner, &runner->keeper.error);
    }
    if (!runner->outstanding && (runner->stopping || !runner->options.folder)) {
      runner->phase = ENDED;
    } else if (!runner->outstanding) {
      runner->phase = OPENING;
      submit(runner, &runner->keeper, open_folder);
    }
  } else if (runner->phase == OPENING) {
    runner->phase = RUNNING;
    if (!runner->keeper.failed) {
      begin_running(runner);
    }
  }
  if (runner->phase == RUNNING) {
    tend_batches(runner);
    runner->phase = runner->outstanding ? RUNNING : CLOSING;
  }
  if (runner->phase == CLOSING && runner->output.folder) {
    submit(runner, &runner->keeper, close_folder);
  } else if (runner->phase >= CLOSING) {
    end(runner);
  }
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
  tend_checks(runner);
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
