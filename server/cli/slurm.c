#include "cli/slurm.h"

#include "cli/arguments.h"
#include "cli/progress.h"
#include "experiments/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHARDS_FOLDER "shards"
#define SCRIPT_FILE "slurm.sh"

// Paths reach it as arguments, so no user's text is ever read by a shell.
static const char script[] =
    "#!/bin/sh\n"
    "# slurm.sh HEBBD FOLDER SHARDS run|merge\n"
    "cd \"$2\" || exit\n"
    "if [ \"$4\" = merge ]; then\n"
    "  exec \"$1\" merge " SHARDS_FOLDER "/*-of-\"$3\" --out .\n"
    "fi\n"
    "shard=" SHARDS_FOLDER "/$SLURM_ARRAY_TASK_ID-of-$3\n"
    "[ -e \"$shard/" SUMMARY_FILE "\" ] ||\n"
    "  exec \"$1\" run " SPEC_FILE " --shard \"$SLURM_ARRAY_TASK_ID/$3\" --out \"$shard\" \\\n"
    "    --threads \"${SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}\"\n";

enum { OPTIONS_MAX = 200, JOB_ID_SIZE = 64 };

typedef struct {
  char hebbd[PATH_MAX], folder[PATH_MAX], shards[24];
  const char *const *options; // the user's
} Submission;

static bool remove_shards(const char *shards, Error *error) {
  DIR *listing = opendir(shards);
  if (!listing) {
    return fail_on_file(error, "read", shards);
  }
  bool removed = true;
  for (const struct dirent *entry = NULL; removed && (entry = readdir(listing));) {
    Path shard = path_in(shards, entry->d_name);
    removed = !strstr(entry->d_name, "-of-") || output_remove(shard.text, error);
  }
  closedir(listing);
  return removed;
}

// Claims the folder as a run would, so that nothing in it is replaced unasked.
static bool prepare_folder(const Plan *plan, RunOptions options, Error *error) {
  const char *folder = options.folder;
  Path shards = path_in(folder, SHARDS_FOLDER);
  Output output;
  bool ready =
      output_open(&output, plan, folder, SHARD_WHOLE, options.overwrite, error) &&
      (output.checkpoint.done == 0 ||
       FAIL(error, ERROR_CONFLICT, "",
            "%s holds part of a run without Slurm; replace it with --overwrite", folder)) &&
      file_remove(folder, ROWS_FILE, error) && folder_make(shards.text, 0777, error) &&
      (!options.overwrite || remove_shards(shards.text, error)) &&
      file_replace(folder, SCRIPT_FILE, (Piece){script, sizeof script - 1}, error);
  output_close(&output);
  return ready;
}

static bool run_sbatch(const char **words, char id[JOB_ID_SIZE], Error *error) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return fail_on_file(error, "run", "sbatch");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  pid_t child = 0;
  int failure = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  failure = failure ? failure
                    : posix_spawnp(&child, "sbatch", &actions, NULL, (char *const *)words, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  // It prints "ID" or "ID;CLUSTER", after whatever a site's wrapper has to say.
  FILE *printed = fdopen(ends[0], "r");
  *id = '\0';
  for (char line[512]; printed && fgets(line, sizeof line, printed);) {
    size_t digits = strspn(line, "0123456789");
    if (digits && strchr(";\n", line[digits])) {
      snprintf(id, JOB_ID_SIZE, "%.*s", (int)digits, line);
    }
  }
  (void)(printed ? fclose(printed) : close(ends[0]));
  if (failure) {
    errno = failure;
    return fail_on_file(error, "run", "sbatch");
  }
  int status = 0;
  return (waitpid(child, &status, 0) == child && status == 0 && *id) ||
         FAIL(error, ERROR_UNAVAILABLE, "", "sbatch did not take the job");
}

// The last of two options wins, so the user's come after the `defaults`, and before the `fixed`.
static bool submit(const Submission *submission, const char *role, const char *const *defaults,
                   const char *fixed, char id[JOB_ID_SIZE], Error *error) {
  const char *words[OPTIONS_MAX + 20] = {"sbatch", "--parsable", "--chdir", submission->folder};
  size_t count = 4;
  for (; *defaults; defaults++) {
    words[count++] = *defaults;
  }
  for (const char *const *option = submission->options; *option; option++) {
    if (count > OPTIONS_MAX) {
      return FAIL(error, ERROR_LIMIT, "", "too many options for sbatch");
    }
    // A user's own array, as with a limit on its tasks, is for the shards alone.
    if (!fixed || (strncmp(*option, "--array", 7) != 0 && strncmp(*option, "-a", 2) != 0)) {
      words[count++] = *option;
    } else if (option[1] && (strcmp(*option, "--array") == 0 || strcmp(*option, "-a") == 0)) {
      option++;
    }
  }
  if (fixed) {
    words[count++] = fixed;
  }
  Path path = path_in(submission->folder, SCRIPT_FILE);
  const char *command[] = {path.text, submission->hebbd, submission->folder, submission->shards,
                           role};
  memcpy(words + count, command, sizeof command);
  return run_sbatch(words, id, error);
}

static bool submit_both(Submission *submission, int64_t shards, const char *threads, Error *error) {
  char array[48], processors[48], array_id[JOB_ID_SIZE], merge_id[JOB_ID_SIZE];
  snprintf(submission->shards, sizeof submission->shards, "%" PRId64, shards);
  snprintf(array, sizeof array, "--array=0-%" PRId64, shards - 1);
  snprintf(processors, sizeof processors, "--cpus-per-task=%zu", argument_threads(threads));
  const char *of_array[] = {"--job-name=hebbd",
                            "--requeue",
                            "--open-mode=append",
                            array,
                            "--output=shards/%a.log",
                            threads ? processors : NULL,
                            NULL};
  if (!submit(submission, "run", of_array, NULL, array_id, error)) {
    // If no shard has ever begun, the folder is free again for any run.
    Path begun = path_in(submission->folder, SHARDS_FOLDER);
    if (rmdir(begun.text) == 0) {
      Error ignored;
      output_remove(submission->folder, &ignored);
      file_remove(submission->folder, SCRIPT_FILE, &ignored);
    }
    return false;
  }
  printf("Job %s runs the %" PRId64 " shards.\n", array_id, shards);
  // With afterok, one failed task would hold the merge for ever, even once it has been requeued.
  char dependency[JOB_ID_SIZE + 32];
  snprintf(dependency, sizeof dependency, "--dependency=afterany:%s", array_id);
  const char *of_merge[] = {"--job-name=hebbd-merge", "--output=merge.log", NULL};
  if (!submit(submission, "merge", of_merge, dependency, merge_id, error)) {
    return false;
  }
  printf("Job %s then merges them into %s, and logs to merge.log there.\n"
         "If a shard is cut short, the same command, without --overwrite, resumes it.\n",
         merge_id, submission->folder);
  return true;
}

int slurm_submit(const Plan *plan, RunOptions options, int64_t shards, const char *threads,
                 const char *const *sbatch_options) {
  int status =
      progress_run(plan, (RunOptions){NULL, SHARD_WHOLE, .simd = options.simd, 1}, "", true);
  if (status != EXIT_SUCCESS) {
    return status;
  }
  Submission submission = {.options = sbatch_options};
  Error error;
  bool submitted = prepare_folder(plan, options, &error) &&
                   ((realpath("/proc/self/exe", submission.hebbd) &&
                     realpath(options.folder, submission.folder)) ||
                    fail_on_file(&error, "find", options.folder)) &&
                   submit_both(&submission, shards, threads, &error);
  return submitted ? EXIT_SUCCESS : report_failure(&error);
}
