#include "experiments/job.h"

#include "experiments/output.h"
#include "experiments/pace.h"

#include <stdatomic.h>
#include <stdlib.h>

// A finished batch waits for those before it, so each thread needs a few to go on with.
enum { SLOTS_PER_THREAD = 4 };

typedef enum { CHECKING, OPENING, RUNNING, CLOSING, ENDED } Phase;

typedef struct {
  Task task;
  Job *job;
  bool busy; // submitted, and so a worker's
  bool failed;
  Error error;
  Batch batch;
} Slot;

struct Job {
  Scheduler *scheduler;
  const Plan *plan;
  JobOptions options;
  Phase phase;
  atomic_bool stopping;
  const Error *error; // the first
  size_t outstanding;

  Pace *paces;
  atomic_size_t checked;
  JobProgress progress;
  double nanoseconds; // expected of all its trials

  int64_t assigned; // trials
  Stage *stage;
  size_t stage_condition;

  Slot keeper; // does all the work on disk
  Output output;
  Paths *paths;
  bool finished;

  // The slots are a ring of batches in the plan's order. Those from `oldest` to `keeping` are the
  // keeper's, and those from there to `newest` the workers'.
  size_t oldest, keeping, newest, slot_count;
  Slot slots[];
};

static Slot *slot_of(Task *task) {
  return CONTAINER_OF(task, Slot, task);
}

static Slot *slot_at(Job *job, size_t place) {
  return &job->slots[place % job->slot_count];
}

static void check_conditions(Task *task, Scratch *scratch) {
  (void)scratch;
  Slot *slot = slot_of(task);
  Job *job = slot->job;
  uint64_t deadline = uv_hrtime() + SLICE_NANOSECONDS;
  size_t i = 0;
  while (!slot->failed && uv_hrtime() < deadline &&
         (i = job->checked++) < job->plan->condition_count) {
    slot->failed = !pace_measure(job->plan, i, job->options.simd, &job->paces[i], &slot->error);
  }
}

static void run_batch(Task *task, Scratch *scratch) {
  Slot *slot = slot_of(task);
  double slice = pace_slice(slot->job->options.among_sessions);
  slot->failed = !slot->job->stopping && !batch_advance(&slot->batch, slice, scratch, &slot->error);
}

static void open_folder(Task *task, Scratch *scratch) {
  (void)scratch;
  Job *job = slot_of(task)->job;
  job->keeper.failed = !output_open(&job->output, job->plan, job->options.folder,
                                    job->options.shard, job->options.overwrite, &job->keeper.error);
}

static void keep_batches(Task *task, Scratch *scratch) {
  (void)scratch;
  Job *job = slot_of(task)->job;
  Error *error = &job->keeper.error;
  for (size_t place = job->oldest; place < job->keeping; place++) {
    const Batch *batch = &slot_at(job, place)->batch;
    if (!output_add_rows(&job->output, (Piece){batch->rows.text, batch->rows.length}, error)) {
      job->keeper.failed = true;
      return;
    }
    output_add_tally(&job->output, batch->portion.condition, batch->tally);
  }
  job->keeper.failed = !output_save_if_due(&job->output, error);
}

static bool write_results(Job *job, Scratch *scratch, Error *error) {
  if (job->options.shard.count == 1) {
    if (!job->paths) {
      job->paths = paths_create(job->plan, job->output.checkpoint.tallies, job->options.simd);
    }
    if (!job->paths) {
      return FAIL_NO_MEMORY(error);
    }
    if (!paths_are_finished(job->paths)) {
      return paths_advance(job->paths, pace_slice(job->options.among_sessions), scratch, error);
    }
  }
  return job->finished = output_finish(&job->output, job->paths, error);
}

// Runs until the folder is closed.
static void close_folder(Task *task, Scratch *scratch) {
  Slot *keeper = slot_of(task);
  Job *job = keeper->job;
  bool stopping = job->stopping;
  if (!keeper->failed) {
    keeper->failed = stopping ? !output_save(&job->output, &keeper->error)
                              : !write_results(job, scratch, &keeper->error);
  }
  if (stopping || keeper->failed || job->finished) {
    output_close(&job->output);
  }
}

static void proceed(Job *job);

static void settle(Task *task) {
  Slot *slot = slot_of(task);
  Job *job = slot->job;
  slot->busy = false;
  job->outstanding--;
  if (slot->failed && !job->error) {
    job->error = &slot->error;
    job->stopping = true;
  }
  proceed(job);
}

static void submit(Slot *slot, void (*work)(Task *, Scratch *)) {
  Job *job = slot->job;
  // The keeper frees slots, so it goes before the batches that wait.
  Priority priority = work == keep_batches ? PRIORITY_RUN : PRIORITY_SWEEP;
  slot->task = (Task){work, settle, priority, job->options.user};
  slot->busy = true;
  job->outstanding++;
  scheduler_submit(job->scheduler, &slot->task);
}

static void count_done(Job *job, size_t condition, int64_t trials) {
  job->progress.done += trials;
  job->progress.fraction +=
      (double)trials * job->paces[condition].trial_nanoseconds / job->nanoseconds;
}

static void begin_running(Job *job) {
  const Plan *plan = job->plan;
  job->nanoseconds = 1;
  for (size_t i = 0; i < plan->condition_count; i++) {
    int64_t trials = shard_trials_before(job->options.shard, plan, i + 1) -
                     shard_trials_before(job->options.shard, plan, i);
    job->nanoseconds += (double)trials * job->paces[i].trial_nanoseconds;
  }
  for (size_t i = 0; i < plan->condition_count; i++) {
    count_done(job, i, tally_at(plan, job->output.checkpoint.tallies, i)->trials);
  }
  job->assigned = job->progress.done;
  job->options.began(job->options.context, job->progress);
}

static void assign_batch(Job *job, Slot *slot) {
  const Plan *plan = job->plan;
  Shard shard = job->options.shard;
  int64_t row = job->assigned * shard.count + shard.index;
  Portion portion = {(size_t)(row / plan->trials), row % plan->trials, shard.count};
  if (!job->stage || job->stage_condition != portion.condition) {
    stage_release(job->stage);
    job->stage = stage_create(plan, portion.condition, job->options.simd);
    job->stage_condition = portion.condition;
  }
  if (!job->stage) {
    slot->failed = !FAIL_NO_MEMORY(&slot->error);
    job->error = &slot->error;
    job->stopping = true;
    return;
  }
  pace_portion(plan, &job->paces[portion.condition], job->options.among_sessions,
               shard_trials_before(shard, plan, portion.condition + 1) - job->assigned,
               (job->progress.total - job->assigned) / (int64_t)job->options.threads, &portion);
  batch_assign(&slot->batch, job->stage, portion);
  job->assigned += portion.count;
  job->newest++;
}

static void tend_keeper(Job *job) {
  for (; job->oldest < job->keeping; job->oldest++) {
    const Portion *portion = &slot_at(job, job->oldest)->batch.portion;
    count_done(job, portion->condition, portion->count);
  }
  while (job->keeping < job->newest && !slot_at(job, job->keeping)->busy &&
         batch_is_finished(&slot_at(job, job->keeping)->batch)) {
    job->keeping++;
  }
  if (job->oldest < job->keeping) {
    submit(&job->keeper, keep_batches);
  }
}

static void tend_batches(Job *job) {
  if (!job->keeper.busy && !job->keeper.failed) {
    tend_keeper(job);
  }
  while (!job->stopping && job->assigned < job->progress.total &&
         job->newest - job->oldest < job->slot_count) {
    assign_batch(job, slot_at(job, job->newest));
  }
  for (size_t place = job->keeping; !job->stopping && place < job->newest; place++) {
    Slot *slot = slot_at(job, place);
    if (!slot->busy && !batch_is_finished(&slot->batch)) {
      submit(slot, run_batch);
    }
  }
}

static void tend_checks(Job *job) {
  for (size_t i = 0; i < job->options.threads; i++) {
    if (!job->slots[i].busy && !job->stopping && job->checked < job->plan->condition_count) {
      submit(&job->slots[i], check_conditions);
    }
  }
}

static void end(Job *job) {
  JobOptions options = job->options;
  JobProgress progress = job_progress(job);
  bool failed = job->error != NULL;
  bool finished = options.folder ? job->finished : !job->stopping;
  Error error = failed ? *job->error : (Error){0};
  for (size_t i = 0; i < job->slot_count; i++) {
    batch_free(&job->slots[i].batch);
  }
  stage_release(job->stage);
  paths_free(job->paths);
  free(job->paces);
  free(job);
  options.ended(options.context, progress, finished, failed ? &error : NULL);
}

// Submits what the phase needs. A phase is over when it leaves nothing outstanding.
static void proceed(Job *job) {
  if (job->phase == CHECKING) {
    tend_checks(job);
    if (!job->outstanding && (job->stopping || !job->options.folder)) {
      job->phase = ENDED;
    } else if (!job->outstanding) {
      job->phase = OPENING;
      submit(&job->keeper, open_folder);
    }
  } else if (job->phase == OPENING) {
    job->phase = RUNNING;
    if (!job->keeper.failed) {
      begin_running(job);
    }
  }
  if (job->phase == RUNNING) {
    tend_batches(job);
    job->phase = job->outstanding ? RUNNING : CLOSING;
  }
  if (job->phase == CLOSING && job->output.folder) {
    submit(&job->keeper, close_folder);
  } else if (job->phase >= CLOSING) {
    end(job);
  }
}

Job *job_start(Scheduler *scheduler, const Plan *plan, JobOptions options) {
  size_t slot_count = SLOTS_PER_THREAD * options.threads;
  Job *job = calloc(1, sizeof *job + slot_count * sizeof(Slot));
  Pace *paces = calloc(plan->condition_count, sizeof *paces);
  if (!job || !paces) {
    free(job);
    free(paces);
    return NULL;
  }
  job->scheduler = scheduler;
  job->plan = plan;
  job->options = options;
  job->paces = paces;
  job->progress.total = shard_trials(options.shard, plan);
  job->slot_count = slot_count;
  job->keeper.job = job;
  for (size_t i = 0; i < slot_count; i++) {
    job->slots[i].job = job;
  }
  tend_checks(job);
  return job;
}

void job_stop(Job *job) {
  job->stopping = true;
}

JobProgress job_progress(const Job *job) {
  JobProgress progress = job->progress;
  progress.fraction = progress.done == progress.total ? 1 : progress.fraction;
  return progress;
}
