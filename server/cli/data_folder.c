#include "cli/data_folder.h"

#include "experiments/files.h"
#include "store/store.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool data_folder_find(DataFolder *folder, const char *given, Error *error) {
  const char *state = getenv("XDG_STATE_HOME");
  const char *home = getenv("HOME");
  int length = 0;
  if (given) {
    length = snprintf(folder->path, sizeof folder->path, "%s", given);
  } else if (state && state[0] == '/') {
    length = snprintf(folder->path, sizeof folder->path, "%s/hebbd", state);
  } else if (home && home[0]) {
    length = snprintf(folder->path, sizeof folder->path, "%s/.local/state/hebbd", home);
  } else {
    return FAIL(error, ERROR_INVALID, "", "HOME is not set, so give the data folder with --data");
  }
  return (length > 0 && (size_t)length < sizeof folder->path) ||
         FAIL(error, ERROR_INVALID, "", "the data folder's path is empty or too long");
}

bool data_folder_make(const DataFolder *folder, Error *error) {
  return folder_make(folder->path, 0700, error);
}

bool data_folder_check(const DataFolder *folder, bool sets_up, Error *error) {
  if (sets_up && !data_folder_make(folder, error)) {
    return false;
  }
  if (access(folder->path, R_OK | X_OK) != 0 && errno != ENOENT) {
    return FAIL(error, ERROR_STORAGE, "", "cannot read %.250s: %s%s", folder->path, strerror(errno),
                errno == EACCES ? "; run this as its owner, or with sudo" : "");
  }
  return sets_up || store_exists(folder->path) ||
         FAIL(error, ERROR_NOT_FOUND, "",
              "there is no hebbd data in %.250s; start hebbd serve first, or name the folder with "
              "--data or --config",
              folder->path);
}
