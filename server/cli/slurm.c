#include "cli/slurm.h"

#include "cli/arguments.h"
#include "cli/progress.h"
#include "experiments/output.h"

#include <assert.h>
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
    "# slurm.sh HEBBD FOLDER SHARDS merge\n"
    "# slurm.sh HEBBD FOLDER SHARDS FIRST, for a task of the array that begins at shard FIRST\n"
    "cd \"$2\" || exit\n"
    "if [ \"$4\" = merge ]; then\n"
    "  exec \"$1\" merge " SHARDS_FOLDER "/*-of-\"$3\" --out .\n"
    "fi\n"
    "index=$(($4 + SLURM_ARRAY_TASK_ID))\n"
    "shard=" SHARDS_FOLDER "/$index-of-$3\n"
    "[ -e \"$shard/" SUMMARY_FILE "\" ] ||\n"
    "  exec \"$1\" run " SPEC_FILE " --shard \"$index/$3\" --out \"$shard\" \\\n"
    "    --threads \"${SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}\"\n";

enum {
  OPTIONS_MAX = 200,
  ARRAYS_MAX = 128,
  USUAL_ARRAY_SIZE = 1001, // Slurm's default for MaxArraySize
};

typedef struct {
  char text[24];
} Number;

typedef struct {
  char hebbd[PATH_MAX], folder[PATH_MAX];
  int64_t shards;
  const char *threads; // may be NULL

  // The user's options for sbatch, apart from their --array, which is for the shards alone.
  const char *options[OPTIONS_MAX + 1];
  const char *array; // may be NULL

  Number jobs[ARRAYS_MAX]; // the arrays that have been submitted
  size_t job_count;
} Submission;

static Number number_of(int64_t value) {
  Number number;
  snprintf(number.text, sizeof number.text, "%" PRId64, value);
  return number;
}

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

static bool write_script(const RunOutput *output, bool overwrite, Error *error) {
  const char *folder = output->folder;
  if (output->checkpoint.done > 0) {
    return FAIL(error, ERROR_CONFLICT, "",
                "%s holds part of a run without Slurm; replace it with --overwrite", folder);
  }
  Path shards = path_in(folder, SHARDS_FOLDER);
  if (!file_remove(folder, rows_file_of(output->plan), error) ||
      !folder_make(shards.text, 0777, error)) {
    return false;
  }
  if (overwrite && !remove_shards(shards.text, error)) {
    return false;
  }
  return file_replace(folder, SCRIPT_FILE, (Piece){script, sizeof script - 1}, error);
}

// Claims the folder as a run would, so that nothing in it is replaced unasked.
static bool prepare_folder(const Plan *plan, RunOptions options, Error *error) {
  RunOutput output;
  bool ready = output_open(&output, plan, options.folder, SHARD_WHOLE, options.overwrite, error) &&
               write_script(&output, options.overwrite, error);
  output_close(&output);
  return ready;
}

// Runs a program, and gives each line that it prints to `take`.
static bool run_program(const char *const *words, void (*take)(void *context, const char *line),
                        void *context, Error *error) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return fail_on_file(error, "run", *words);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  pid_t child = 0;
  int failure = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (!failure) {
    failure = posix_spawnp(&child, *words, &actions, NULL, (char *const *)words, environ);
  }
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  FILE *printed = fdopen(ends[0], "r");
  if (printed) {
    for (char line[4096]; fgets(line, sizeof line, printed);) {
      take(context, line);
    }
    fclose(printed);
  } else {
    close(ends[0]);
  }
  if (failure) {
    errno = failure;
    return fail_on_file(error, "run", *words);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    return FAIL(error, ERROR_UNAVAILABLE, "", "%s did not take the job", *words);
  }
  return true;
}

// sbatch prints "ID" or "ID;CLUSTER", after whatever a site's wrapper has to say.
static void take_job_id(void *context, const char *line) {
  Number *id = context;
  size_t digits = strspn(line, "0123456789");
  if (digits && strchr(";\n", line[digits])) {
    snprintf(id->text, sizeof id->text, "%.*s", (int)digits, line);
  }
}

// The cluster's settings have two limits on an array, and the lesser holds.
static void take_array_limit(void *context, const char *line) {
  int64_t *limit = context;
  const char *tasks = strstr(line, "max_array_tasks=");
  const char *setting = strncmp(line, "MaxArraySize", 12) == 0 ? line : tasks;
  const char *equals = setting ? strchr(setting, '=') : NULL;
  int64_t size = equals ? strtoll(equals + 1, NULL, 10) : 0;
  if (size > 0 && (*limit == 0 || size < *limit)) {
    *limit = size;
  }
}

static int64_t find_array_limit(void) {
  int64_t limit = 0;
  run_program((const char *[]){"scontrol", "show", "config", NULL}, take_array_limit, &limit,
              &(Error){0});
  return limit ? limit : USUAL_ARRAY_SIZE;
}

static void ignore_line(void *context, const char *line) {
  (void)context, (void)line;
}

static bool read_options(Submission *submission, const char *const *given, Error *error) {
  size_t count = 0;
  for (; *given; given++) {
    const char *option = *given;
    if (given[1] && (strcmp(option, "--array") == 0 || strcmp(option, "-a") == 0)) {
      submission->array = *++given;
    } else if (strncmp(option, "--array=", 8) == 0) {
      submission->array = option + 8;
    } else if (strncmp(option, "-a", 2) == 0 && option[2]) {
      submission->array = option + 2;
    } else if (count < OPTIONS_MAX) {
      submission->options[count++] = option;
    } else {
      return FAIL(error, ERROR_LIMIT, "", "too many options for sbatch");
    }
  }
  return true;
}

typedef struct {
  char text[2 * PATH_MAX + 64];
} LogOption;

// Slurm reads the whole path of a log as a pattern, its working folder included. There "%%" stands
// for "%". A path with a backslash is no pattern, and in it "\\" stands for one backslash.
static LogOption log_option(const char *folder, const char *name) {
  LogOption option;
  char special = strchr(folder, '\\') ? '\\' : '%';
  char *end = stpcpy(option.text, "--output=");
  for (const char *letter = folder; *letter; letter++) {
    if (*letter == special) {
      *end++ = special;
    }
    *end++ = *letter;
  }
  snprintf(end, sizeof option.text - (size_t)(end - option.text), "/%s", name);
  return option;
}

// The last of two options wins, so the user's come after the `defaults`, and before the `fixed`.
static bool submit(const Submission *submission, const char *const *defaults, const char *fixed,
                   const char *role, Number *id, Error *error) {
  const char *words[OPTIONS_MAX + 20] = {"sbatch", "--parsable", "--chdir", submission->folder};
  size_t count = 4;
  for (; *defaults; defaults++) {
    words[count++] = *defaults;
  }
  for (const char *const *option = submission->options; *option; option++) {
    words[count++] = *option;
  }
  Path path = path_in(submission->folder, SCRIPT_FILE);
  Number shards = number_of(submission->shards);
  const char *rest[] = {fixed, path.text, submission->hebbd, submission->folder, shards.text, role};
  memcpy(words + count, rest, sizeof rest);
  *id = (Number){""};
  if (!run_program(words, take_job_id, id, error)) {
    return false;
  }
  return *id->text || FAIL(error, ERROR_UNAVAILABLE, "", "sbatch did not give the job's number");
}

// `tasks` is the value of --array. Task 0 runs shard `first`.
static bool submit_array(Submission *submission, const char *tasks, int64_t first, Error *error) {
  assert(submission->job_count < ARRAYS_MAX);
  char log_name[64] = SHARDS_FOLDER "/%a.log";
  if (strchr(submission->folder, '\\')) {
    snprintf(log_name, sizeof log_name, SHARDS_FOLDER "/all.log");
  } else if (first) {
    snprintf(log_name, sizeof log_name, SHARDS_FOLDER "/%" PRId64 "+%%a.log", first);
  }
  LogOption log = log_option(submission->folder, log_name);
  char processors[48];
  snprintf(processors, sizeof processors, "--cpus-per-task=%zu",
           argument_threads(submission->threads));
  const char *defaults[] = {"--job-name=hebbd",
                            "--requeue",
                            "--open-mode=append",
                            log.text,
                            submission->threads ? processors : NULL,
                            NULL};
  char *array = NULL;
  if (asprintf(&array, "--array=%s", tasks) < 0) {
    return FAIL_NO_MEMORY(error);
  }
  bool submitted = submit(submission, defaults, array, number_of(first).text,
                          &submission->jobs[submission->job_count], error);
  submission->job_count += submitted;
  free(array);
  return submitted;
}

// Whether the user's --array, if any, is all the shards. `*at_once` is its limit after "%", or 0.
static bool asks_for_all(const Submission *submission, int64_t *at_once) {
  *at_once = 0;
  if (!submission->array) {
    return true;
  }
  char all[48];
  size_t length = (size_t)snprintf(all, sizeof all, "0-%" PRId64, submission->shards - 1);
  if (strncmp(submission->array, all, length) != 0) {
    return false;
  }
  const char *rest = submission->array + length;
  if (*rest != '%') {
    return *rest == '\0';
  }
  char *end = NULL;
  *at_once = strtoll(rest + 1, &end, 10);
  return *end == '\0' && *at_once > 0 && *at_once <= INT32_MAX;
}

// A cluster limits the size of an array, so many shards go in several.
static bool submit_shards(Submission *submission, Error *error) {
  int64_t shards = submission->shards;
  int64_t limit = find_array_limit();
  int64_t at_once = 0;
  if (!asks_for_all(submission, &at_once) || (submission->array && shards <= limit)) {
    return submit_array(submission, submission->array, 0, error);
  }
  if (shards > limit * ARRAYS_MAX) {
    return FAIL(error, ERROR_LIMIT, "",
                "this cluster's arrays hold %" PRId64 " tasks, so --slurm takes at most %" PRId64,
                limit, limit * ARRAYS_MAX);
  }
  for (int64_t first = 0; first < shards; first += limit) {
    int64_t size = shards - first < limit ? shards - first : limit;
    char tasks[64];
    int length = snprintf(tasks, sizeof tasks, "0-%" PRId64, size - 1);
    if (at_once) {
      int64_t share = at_once * size / shards;
      snprintf(tasks + length, sizeof tasks - (size_t)length, "%%%" PRId64, share ? share : 1);
    }
    if (!submit_array(submission, tasks, first, error)) {
      return false;
    }
  }
  return true;
}

static bool submit_merge(const Submission *submission, Number *id, Error *error) {
  // With afterok, one failed task would hold the merge for ever, even once it has been requeued.
  char dependency[32 + sizeof submission->jobs];
  char *end = stpcpy(dependency, "--dependency=afterany");
  for (size_t i = 0; i < submission->job_count; i++) {
    end = stpcpy(stpcpy(end, ":"), submission->jobs[i].text);
  }
  LogOption log = log_option(submission->folder, "merge.log");
  const char *defaults[] = {"--job-name=hebbd-merge", log.text, NULL};
  return submit(submission, defaults, dependency, "merge", id, error);
}

// Takes back the part of a submission that Slurm accepted.
static void cancel_submission(const Submission *submission) {
  Error ignored;
  for (size_t i = 0; i < submission->job_count; i++) {
    run_program((const char *[]){"scancel", submission->jobs[i].text, NULL}, ignore_line, NULL,
                &ignored);
  }
  // If no shard has ever begun, the folder is free again for any run.
  if (rmdir(path_in(submission->folder, SHARDS_FOLDER).text) == 0) {
    output_remove(submission->folder, &ignored);
    file_remove(submission->folder, SCRIPT_FILE, &ignored);
  }
}

static bool submit_all(Submission *submission, Error *error) {
  Number merge;
  if (!submit_shards(submission, error) || !submit_merge(submission, &merge, error)) {
    cancel_submission(submission);
    return false;
  }
  bool several = submission->job_count > 1;
  fputs(several ? "Jobs" : "Job", stdout);
  for (size_t i = 0; i < submission->job_count; i++) {
    printf("%s %s", i ? "," : "", submission->jobs[i].text);
  }
  printf(" %s the %" PRId64 " shards.\n"
         "Job %s then merges them into %s, and logs to merge.log there.\n"
         "If a shard is cut short, the same command, without --overwrite, resumes it.\n",
         several ? "run" : "runs", submission->shards, merge.text, submission->folder);
  return true;
}

static bool find_paths(Submission *submission, const char *folder, Error *error) {
  if (!realpath("/proc/self/exe", submission->hebbd) || !realpath(folder, submission->folder)) {
    return fail_on_file(error, "find", folder);
  }
  return true;
}

int slurm_submit(const Plan *plan, RunOptions options, int64_t shards, const char *threads,
                 const char *const *sbatch_options) {
  RunOptions check_only = {.shard = SHARD_WHOLE, .simd = options.simd, .threads = 1};
  int status = progress_run(plan, check_only, "", true);
  if (status != EXIT_SUCCESS) {
    return status;
  }
  Submission submission = {.shards = shards, .threads = threads};
  Error error;
  if (!read_options(&submission, sbatch_options, &error) ||
      !prepare_folder(plan, options, &error) || !find_paths(&submission, options.folder, &error) ||
      !submit_all(&submission, &error)) {
    return report_failure(&error);
  }
  return EXIT_SUCCESS;
}
