#include "cli/config.h"
#include "experiments/catalogue_folder.h"
#include "experiments/files.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The files are flushed before the folder gets its name, and the name after.
static bool rename_durably(int folder, const char *draft, const char *out) {
  if (syncfs(folder) != 0 || rename(draft, out) != 0) {
    return false;
  }
  return syncfs(folder) == 0;
}

static bool publish(const char *draft, const char *out, Error *error) {
  int folder = open(draft, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  bool published = folder >= 0 && rename_durably(folder, draft, out);
  if (!published) {
    error_set(error, ERROR_STORAGE, "", "cannot make %.300s: %s", out, strerror(errno));
  }
  if (folder >= 0) {
    close(folder);
  }
  return published;
}

// The store comes last, so that it has the owner of every experiment that was copied.
static bool copy_folder(const char *folder, const char *draft, bool checks, Error *error) {
  if (!catalogue_back_up(folder, draft, error)) {
    return false;
  }
  if (!file_copy(path_in(folder, "token").text, path_in(draft, "token").text, error)) {
    return false;
  }
  return store_back_up(folder, draft, checks, error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

// Made under another name, so that a backup which exists is whole.
static bool back_up(const char *folder, DataFolder *out, bool checks, Error *error) {
  for (size_t end = strlen(out->path); end > 1 && out->path[end - 1] == '/'; end--) {
    out->path[end - 1] = '\0';
  }
  if (access(out->path, F_OK) == 0) {
    return FAIL(error, ERROR_CONFLICT, "", "%.300s exists already; name a new folder", out->path);
  }
  char draft[PATH_MAX - 128];
  snprintf(draft, sizeof draft, "%s.partial-XXXXXX", out->path);
  if (!mkdtemp(draft)) {
    return FAIL(error, ERROR_STORAGE, "", "cannot make %.300s: %s", out->path, strerror(errno));
  }
  bool made = copy_folder(folder, draft, checks, error) && publish(draft, out->path, error);
  if (!made) {
    nftw(draft, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  }
  return made;
}

int command_backup(const Invocation *invocation) {
  static char *out;
  static int ignores_checksums;
  const struct poptOption options[] = {
      config_options(FLAGS_OF_FOLDER),
      {"out", 0, POPT_ARG_STRING, &out, 0, "A new folder, which becomes a data folder itself",
       "DIR"},
      {"ignore-checksums", 0, POPT_ARG_NONE, &ignores_checksums, 0,
       "Copy a damaged store as it is; hebbd will then trust even its damaged parts", NULL},
      {0},
  };
  Operands operands = arguments_read(invocation, options, "[--data DIR] --out DIR", 0, 1);
  if ((out != NULL) == (operands.count == 1)) {
    fputs("Usage: hebbd backup [--data DIR] --out DIR\n", stderr);
    return EXIT_USAGE;
  }
  const DataFolder *folder = &config_read()->folder;
  DataFolder copy;
  Error error;
  if (!data_folder_check(folder, false, &error) ||
      !data_folder_find(&copy, out ? out : operands.words[0], &error)) {
    return report_failure(&error);
  }
  if (!back_up(folder->path, &copy, !ignores_checksums, &error)) {
    return report_failure(&error);
  }
  return EXIT_SUCCESS;
}
