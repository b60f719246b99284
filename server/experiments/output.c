#include "experiments/output.h"

#include "experiments/plan_folder.h"
#include "experiments/rows.h"
#include "experiments/summary.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>
#include <uv.h>

#define OVERWRITE_HINT "; choose another folder, or replace it with --overwrite"

bool output_remove(const char *folder, Error *error) {
  // In this order, what a crash leaves is never taken for a finished run.
  static const char *const names[] = {SUMMARY_FILE, REPORT_FILE,      CHECKPOINT_FILE,
                                      ROWS_FILE,    PAIRED_ROWS_FILE, SPEC_FILE};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (!file_remove(folder, names[i], error)) {
      return false;
    }
  }
  return true;
}

static bool is_shard(const RunCheckpoint *checkpoint, Shard shard) {
  return checkpoint->shard.index == shard.index && checkpoint->shard.count == shard.count;
}

bool output_is_finished(const Plan *plan, const char *folder, Shard shard) {
  RunCheckpoint checkpoint;
  Error ignored;
  if (!file_exists(folder, SUMMARY_FILE) || !plan_check_folder(plan, folder, &ignored) ||
      !checkpoint_read(&checkpoint, plan, folder, &ignored)) {
    return false;
  }
  bool is_this_shard = is_shard(&checkpoint, shard);
  checkpoint_clear(&checkpoint);
  return is_this_shard;
}

// Some network file systems cannot lock a folder, which is no reason not to run.
static bool lock_folder(RunOutput *output, Error *error) {
  if (!folder_make(output->folder, 0777, error)) {
    return false;
  }
  output->lock = open(output->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (output->lock < 0) {
    return fail_on_file(error, "open", output->folder);
  }
  if (flock(output->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return FAIL(error, ERROR_CONFLICT, "", "another run is writing to %s", output->folder);
  }
  return true;
}

static bool note_spec_checksum(RunOutput *output, Error *error) {
  size_t length = 0;
  char *text = file_read(output->folder, SPEC_FILE, &length, error);
  if (!text) {
    return false;
  }
  output->checkpoint.spec_checksum = checksum_of((Piece){text, length});
  free(text);
  return true;
}

static bool add_overwrite_hint(Error *error) {
  return FAIL(error, error->kind, "", "%s" OVERWRITE_HINT, error->message);
}

static bool resume(RunOutput *output, Shard shard, Error *error) {
  const RunCheckpoint *found = &output->checkpoint;
  if (!plan_check_folder(output->plan, output->folder, error)) {
    // The same command makes another plan once a new release has other defaults or measures.
    if (error->kind == ERROR_CONFLICT) {
      error_set(error, error->kind, "",
                "%s (to go on with that run, give hebbd run its " SPEC_FILE ")", error->message);
    }
    return add_overwrite_hint(error);
  }
  if (!checkpoint_read(&output->checkpoint, output->plan, output->folder, error)) {
    return add_overwrite_hint(error);
  }
  if (!is_shard(found, shard)) {
    return FAIL(error, ERROR_CONFLICT, "", "%s holds shard %lld/%lld of this run" OVERWRITE_HINT,
                output->folder, (long long)found->shard.index, (long long)found->shard.count);
  }
  return found->spec_checksum || note_spec_checksum(output, error);
}

static bool begin(RunOutput *output, Shard shard, Error *error) {
  const char *folder = output->folder;
  if (file_exists(folder, ROWS_FILE) || file_exists(folder, REPORT_FILE)) {
    return FAIL(error, ERROR_CONFLICT, "", "%s holds results already" OVERWRITE_HINT, folder);
  }
  if (!checkpoint_start(&output->checkpoint, output->plan, shard, error) ||
      !plan_write_folder(output->plan, folder, error) || !note_spec_checksum(output, error)) {
    return false;
  }
  return checkpoint_write(&output->checkpoint, output->plan, folder, error);
}

static bool fail_on_rows(const RunOutput *output, Error *error) {
  return fail_on_file(error, "write", path_in(output->folder, rows_file_of(output->plan)).text);
}

// Keeps the first `length` bytes of the rows, and drops any that came after the checkpoint.
static bool open_rows_at(RunOutput *output, int64_t length, Error *error) {
  output->rows = file_open(path_in(output->folder, rows_file_of(output->plan)).text, "ae",
                           &output->rows_buffer);
  if (!output->rows || ftruncate(fileno(output->rows), length) != 0) {
    return fail_on_rows(output, error);
  }
  return true;
}

static bool begin_rows(RunOutput *output, Error *error) {
  output->checkpoint.rows.length = 0;
  if (!open_rows_at(output, 0, error)) {
    return false;
  }
  Csv header = {0};
  rows_add_header(&header, output->plan);
  bool written = header.failed
                     ? FAIL_NO_MEMORY(error)
                     : output_add_rows(output, (Piece){header.text, header.length}, error);
  free(header.text);
  return written;
}

static bool resume_rows(RunOutput *output, Error *error) {
  const RunCheckpoint *checkpoint = &output->checkpoint;
  int64_t length = checkpoint_rows_length(checkpoint, output->plan);
  if (!checkpoint_check_rows(checkpoint, output->plan, output->folder, 0, length, error)) {
    return add_overwrite_hint(error);
  }
  return open_rows_at(output, length, error);
}

static const uint64_t SECOND = 1000000000;

bool output_open(RunOutput *output, const Plan *plan, const char *folder, Shard shard,
                 bool overwrite, Error *error) {
  *output = (RunOutput){plan, folder, -1, .next_save = uv_hrtime() + SECOND / 4};
  if (!lock_folder(output, error) || (overwrite && !output_remove(folder, error))) {
    return false;
  }
  if (file_exists(folder, SUMMARY_FILE)) {
    return FAIL(error, ERROR_CONFLICT, "", "%s holds a finished run" OVERWRITE_HINT, folder);
  }
  bool was_begun = file_exists(folder, CHECKPOINT_FILE);
  bool opened = was_begun ? resume(output, shard, error) : begin(output, shard, error);
  if (!opened || !plan->keeps_rows) {
    return opened;
  }
  opened = output->checkpoint.done ? resume_rows(output, error) : begin_rows(output, error);
  if (!opened || !plan->paired || shard.count > 1) {
    return opened;
  }
  Path path = path_in(folder, rows_file_of(plan));
  return pairs_open(&output->pairs, plan, &output->checkpoint, fopen(path.text, "rbe"),
                    fopen(path.text, "rbe"), error);
}

bool output_add_rows(RunOutput *output, Piece rows, Error *error) {
  return !rows.size || fwrite_unlocked(rows.bytes, rows.size, 1, output->rows) == 1 ||
         fail_on_rows(output, error);
}

void output_add_tally(RunOutput *output, size_t condition, const Tally *tally) {
  tally_add(output->plan, tally_at(output->plan, output->checkpoint.tallies, condition), tally);
  output->checkpoint.done += tally->trials;
  assert(tally_at(output->plan, output->checkpoint.tallies, condition)->trials <=
         output->plan->trials);
}

static bool pair_rows(RunOutput *output, Error *error) {
  if (!output->pairs.plan) {
    return true;
  }
  if (fflush(output->rows) != 0) {
    return fail_on_rows(output, error);
  }
  return pairs_catch_up(&output->pairs, false, error);
}

static bool save_rows(RunOutput *output, Error *error) {
  if (fflush(output->rows) != 0 || fdatasync(fileno(output->rows)) != 0) {
    return fail_on_rows(output, error);
  }
  RunCheckpoint *checkpoint = &output->checkpoint;
  return block_sums_extend(&checkpoint->rows,
                           path_in(output->folder, rows_file_of(output->plan)).text,
                           checkpoint_rows_length(checkpoint, output->plan), error);
}

bool output_save(RunOutput *output, Error *error) {
  if (!pair_rows(output, error)) {
    return false;
  }
  uint64_t began = uv_hrtime();
  if (output->rows && !save_rows(output, error)) {
    return false;
  }
  bool saved = checkpoint_write(&output->checkpoint, output->plan, output->folder, error);
  // Saving then takes about a fiftieth of the time, however slow the disk is.
  uint64_t pause = 50 * (uv_hrtime() - began);
  pause = pause < SECOND ? SECOND : pause;
  output->next_save = began + (pause < 60 * SECOND ? pause : 60 * SECOND);
  return saved;
}

bool output_save_if_due(RunOutput *output, Error *error) {
  // Rows are paired as they come, so that no save has long to wait for it.
  return uv_hrtime() < output->next_save ? pair_rows(output, error) : output_save(output, error);
}

static bool write_drafts(RunOutput *output, FileDraft *report, FileDraft *summary, Error *error) {
  if (!draft_open(report, output->folder, REPORT_FILE, error)) {
    return false;
  }
  if (!draft_open(summary, output->folder, SUMMARY_FILE, error)) {
    return false;
  }
  return summary_print(summary->stream, report->stream, output->plan, &output->checkpoint,
                       output->paths, error);
}

// The summary marks the run as finished, so its checksum must be saved before it appears.
static bool publish_drafts(RunOutput *output, FileDraft *report, FileDraft *summary, Error *error) {
  if (!draft_checksum(summary, &output->checkpoint.summary_checksum, error)) {
    return false;
  }
  if (!output_save(output, error)) {
    return false;
  }
  return draft_publish(report, error) && draft_publish(summary, error);
}

static bool publish(RunOutput *output, Error *error) {
  FileDraft report = {0}, summary = {0};
  bool published = write_drafts(output, &report, &summary, error) &&
                   publish_drafts(output, &report, &summary, error);
  draft_discard(&report);
  draft_discard(&summary);
  return published;
}

bool output_finish(RunOutput *output, Simd simd, double nanoseconds, Scratch *scratch,
                   Error *error) {
  const RunCheckpoint *checkpoint = &output->checkpoint;
  assert(checkpoint->done == shard_trials(checkpoint->shard, output->plan));
  // A shard may lack the trials that are drawn.
  if (checkpoint->shard.count == 1 && !output->paths &&
      !(output->paths = paths_create(output->plan, checkpoint->tallies, simd))) {
    return FAIL_NO_MEMORY(error);
  }
  if (output->paths && !paths_are_finished(output->paths)) {
    return paths_advance(output->paths, nanoseconds, scratch, error);
  }
  // The trials are saved first, in case the disk has no room for the summary.
  output->finished = output_save(output, error) && publish(output, error);
  if (output->finished && output->pairs.plan && output->plan->summaries_only) {
    return file_remove(output->folder, PAIRED_ROWS_FILE, error);
  }
  return output->finished;
}

void output_close(RunOutput *output) {
  if (output->folder) {
    if (output->rows) {
      fclose(output->rows);
    }
    if (output->lock >= 0) {
      close(output->lock);
    }
    pairs_close(&output->pairs);
    paths_free(output->paths);
    checkpoint_clear(&output->checkpoint);
    *output = (RunOutput){.finished = output->finished};
  }
}
