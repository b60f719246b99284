#include "cli/data_folder.h"

#include "experiments/files.h"
#include "store/store.h"

#include <dirent.h>
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool join(DataFolder *folder, const char *start, const char *rest, Error *error) {
  int length = snprintf(folder->path, sizeof folder->path, "%s%s", start, rest);
  return (length > 0 && (size_t)length < sizeof folder->path) ||
         FAIL(error, ERROR_INVALID, "", "the data folder's path is empty or too long");
}

// That of the user who runs hebbd, if the name is empty.
static const char *home_of(const char *name) {
  const char *home = getenv("HOME");
  if (!*name) {
    return home && *home ? home : NULL;
  }
  const struct passwd *user = getpwnam(name);
  return user ? user->pw_dir : NULL;
}

// No shell has seen a config file or a service's variables, and none expands --data=~/x.
static bool expand_home(DataFolder *folder, const char *given, Error *error) {
  char first[256];
  size_t length = strcspn(given, "/");
  snprintf(first, sizeof first, "%.*s", (int)length, given);
  bool is_variable = strcmp(first, "$HOME") == 0 || strcmp(first, "${HOME}") == 0;
  const char *home = NULL;
  if (is_variable) {
    home = home_of("");
  } else if (*first == '~') {
    home = home_of(first + 1);
  }
  if (store_exists(given)) {
    return FAIL(error, ERROR_CONFLICT, "",
                "there is hebbd data in a folder that is really named %.60s; move it, or name it "
                "as ./%.200s",
                first, given);
  }
  if (!home) {
    return FAIL(error, ERROR_INVALID, "",
                "cannot tell which folder %.60s means; write the whole path", first);
  }
  return join(folder, home, given + length, error);
}

bool data_folder_find(DataFolder *folder, const char *given, Error *error) {
  if (given) {
    bool needs_expanding = *given == '~' || *given == '$';
    return needs_expanding ? expand_home(folder, given, error) : join(folder, given, "", error);
  }
  const char *state = getenv("XDG_STATE_HOME");
  if (state && state[0] == '/') {
    return join(folder, state, "/hebbd", error);
  }
  const char *home = home_of("");
  if (!home) {
    return FAIL(error, ERROR_INVALID, "", "HOME is not set, so give the data folder with --data");
  }
  return join(folder, home, "/.local/state/hebbd", error);
}

bool data_folder_make(const DataFolder *folder, Error *error) {
  return folder_make(folder->path, 0700, error);
}

// Whether it exists, and holds no more than a folder does before its first start.
static bool awaits_first_start(const DataFolder *folder) {
  DIR *listing = opendir(folder->path);
  if (!listing) {
    return false;
  }
  bool is_bare = true;
  for (const struct dirent *entry = NULL; is_bare && (entry = readdir(listing));) {
    const char *name = entry->d_name;
    is_bare = *name == '.' || strcmp(name, "token") == 0 || strcmp(name, "lost+found") == 0;
  }
  closedir(listing);
  return is_bare;
}

bool data_folder_check(const DataFolder *folder, bool sets_up, Error *error) {
  if (access(folder->path, R_OK | X_OK) != 0 && errno != ENOENT) {
    return FAIL(error, ERROR_STORAGE, "", "cannot read %.250s: %s%s", folder->path, strerror(errno),
                errno == EACCES ? "; run this as its owner, or with sudo" : "");
  }
  if (store_exists(folder->path) || (sets_up && awaits_first_start(folder))) {
    return true;
  }
  return FAIL(error, ERROR_NOT_FOUND, "",
              "there is no hebbd data in %.250s; start hebbd serve first, or name the folder with "
              "--data or --config",
              folder->path);
}
