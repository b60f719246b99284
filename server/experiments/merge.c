#include "experiments/merge.h"

#include "experiments/output.h"
#include "experiments/plan_folder.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

typedef struct {
  const char *folder;
  FILE *rows;
} ShardFolder;

typedef struct {
  Plan *plan;
  const char *first; // the folder that the others must agree with
  char *spec;        // its text
  RunCheckpoint sum;
  ShardFolder *parts; // by shard
  int64_t count;
} Merge;

static bool is_same_file(const char *a, const char *b) {
  struct stat one, other;
  return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

static bool open_rows(const Merge *merge, ShardFolder *part, const RunCheckpoint *checkpoint,
                      Error *error) {
  Path path = path_in(part->folder, rows_file_of(merge->plan));
  int64_t length = checkpoint_rows_length(checkpoint, merge->plan);
  part->rows = fopen(path.text, "rbe");
  if (!part->rows || fseek(part->rows, checkpoint->header_bytes, SEEK_SET) != 0) {
    return fail_on_file(error, "read", path.text);
  }
  if (file_size(part->folder, rows_file_of(merge->plan)) != length) {
    return fail_on_damage(error, path.text);
  }
  return checkpoint_check_rows(checkpoint, merge->plan, part->folder, 0, length, error);
}

static bool place_shard(Merge *merge, const char *folder, const RunCheckpoint *checkpoint,
                        Error *error) {
  long long index = checkpoint->shard.index;
  long long count = checkpoint->shard.count;
  if (!merge->parts && !(merge->parts = calloc((size_t)count, sizeof *merge->parts))) {
    return FAIL_NO_MEMORY(error);
  }
  merge->count = merge->count ? merge->count : count;
  if (count != merge->count) {
    return FAIL(error, ERROR_CONFLICT, "",
                "%s is from another run: it is shard %lld/%lld, but %s is one of %lld shards",
                folder, index, count, merge->first, (long long)merge->count);
  }
  ShardFolder *part = &merge->parts[index];
  if (part->folder) {
    return FAIL(error, ERROR_CONFLICT, "", "shard %lld/%lld is repeated, in %s and in %s", index,
                count, part->folder, folder);
  }
  if (checkpoint->done != shard_trials(checkpoint->shard, merge->plan)) {
    return FAIL(error, ERROR_CONFLICT, "",
                "shard %lld/%lld in %s is unfinished; run it again to resume it", index, count,
                folder);
  }
  part->folder = folder;
  return !merge->plan->keeps_rows || open_rows(merge, part, checkpoint, error);
}

static char *read_spec_text(const char *folder, Error *error) {
  return checkpoint_read_file(folder, SPEC_FILE, &(size_t){0}, error);
}

// The texts may differ for equal plans, if two versions of hebbd wrote them.
static bool check_spec(const Merge *merge, const char *folder, Error *error) {
  char *spec = read_spec_text(folder, error);
  bool equal =
      spec && (strcmp(spec, merge->spec) == 0 || plan_check_folder(merge->plan, folder, error));
  free(spec);
  return equal;
}

static bool add_shard(Merge *merge, const char *folder, Error *error) {
  if (!check_spec(merge, folder, error)) {
    if (error->kind == ERROR_CONFLICT) {
      error_set(error, ERROR_CONFLICT, "",
                "%s is from another run: its spec, seed or options differ from those of %s", folder,
                merge->first);
    }
    return false;
  }
  RunCheckpoint checkpoint;
  if (!checkpoint_read(&checkpoint, merge->plan, folder, error)) {
    return false;
  }
  const Plan *plan = merge->plan;
  for (size_t i = 0; i < plan->condition_count; i++) {
    tally_add(plan, tally_at(plan, merge->sum.tallies, i), tally_at(plan, checkpoint.tallies, i));
  }
  bool placed = place_shard(merge, folder, &checkpoint, error);
  checkpoint_clear(&checkpoint);
  return placed;
}

static bool check_none_missing(const Merge *merge, Error *error) {
  enum { NAMED_MAX = 12 };
  char names[NAMED_MAX * 24] = "";
  long long missing = 0;
  for (long long i = 0; i < merge->count; i++) {
    if (!merge->parts[i].folder && missing++ < NAMED_MAX) {
      size_t used = strlen(names);
      snprintf(names + used, sizeof names - used, "%s%lld/%lld", used ? ", " : "", i,
               (long long)merge->count);
    }
  }
  return !missing || FAIL(error, ERROR_NOT_FOUND, "", "missing %lld of the shards: %s%s", missing,
                          names, missing > NAMED_MAX ? ", ..." : "");
}

static bool begin_with(Merge *merge, const char *folder, Error *error) {
  merge->first = folder;
  merge->plan = plan_read_folder(folder, error);
  if (!merge->plan) {
    return false;
  }
  merge->spec = read_spec_text(folder, error);
  return merge->spec && checkpoint_start(&merge->sum, merge->plan, SHARD_WHOLE, error);
}

// A folder with no run in it is a shard that never began, and is best named by its number.
static bool gather(Merge *merge, const char *const *folders, size_t count, Error *error) {
  assert(count > 0);
  const char *empty = NULL;
  for (size_t i = 0; i < count; i++) {
    if (!file_exists(folders[i], CHECKPOINT_FILE)) {
      empty = empty ? empty : folders[i];
      continue;
    }
    if (!merge->plan && !begin_with(merge, folders[i], error)) {
      return false;
    }
    if (!add_shard(merge, folders[i], error)) {
      return false;
    }
  }
  if (!check_none_missing(merge, error)) {
    return false;
  }
  if (empty) {
    return FAIL(error, ERROR_NOT_FOUND, "", "%s holds no shard", empty);
  }
  return true;
}

// Shards took the trials in turn, so their rows are taken in turn too.
static bool interleave_rows(const Merge *merge, RunOutput *output, Error *error) {
  char *line = NULL;
  size_t capacity = 0;
  bool succeeded = true;
  int64_t rows = shard_trials(SHARD_WHOLE, merge->plan);
  for (int64_t row = 0; succeeded && row < rows; row++) {
    const ShardFolder *part = &merge->parts[row % merge->count];
    ssize_t length = getline(&line, &capacity, part->rows);
    succeeded = length > 0
                    ? output_add_rows(output, (Piece){line, (size_t)length}, error)
                    : fail_on_damage(error, path_in(part->folder, rows_file_of(merge->plan)).text);
  }
  free(line);
  return succeeded;
}

static bool write_joined(const Merge *merge, RunOutput *output, Simd simd, Error *error) {
  const Plan *plan = merge->plan;
  if (output->checkpoint.done) {
    return FAIL(error, ERROR_CONFLICT, "", "%s holds part of a run; replace it with --overwrite",
                output->folder);
  }
  if (plan->keeps_rows && !interleave_rows(merge, output, error)) {
    return false;
  }
  for (size_t i = 0; i < plan->condition_count; i++) {
    output_add_tally(output, i, tally_at(plan, merge->sum.tallies, i));
  }
  Scratch scratch = {0};
  bool written = true;
  while (written && !output->finished) {
    written = output_finish(output, simd, 1e9, &scratch, error);
  }
  scratch_free(&scratch);
  return written;
}

// Every shard's rows are open at once.
static void allow_many_files(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

Plan *shards_merge(const char *const *folders, size_t count, const char *out, bool overwrite,
                   Simd simd, Error *error) {
  for (size_t i = 0; i < count; i++) {
    if (is_same_file(folders[i], out)) {
      error_set(error, ERROR_INVALID, "",
                "%s is one of the shards; give --out another folder for the merged results", out);
      return NULL;
    }
  }
  allow_many_files();
  Merge merge = {0};
  RunOutput output = {0};
  bool merged = gather(&merge, folders, count, error) &&
                output_open(&output, merge.plan, out, SHARD_WHOLE, overwrite, error) &&
                write_joined(&merge, &output, simd, error);
  output_close(&output);
  for (int64_t i = 0; i < merge.count; i++) {
    if (merge.parts[i].rows) {
      fclose(merge.parts[i].rows);
    }
  }
  free(merge.parts);
  free(merge.spec);
  checkpoint_clear(&merge.sum);
  plan_free(merged ? NULL : merge.plan);
  return merged ? merge.plan : NULL;
}
