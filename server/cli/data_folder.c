#include "cli/data_folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
  DataFolder part = *folder;
  char *end = part.path;
  do {
    end = strchrnul(end + 1, '/');
    char separator = *end;
    *end = '\0';
    if (mkdir(part.path, 0700) != 0 && errno != EEXIST) {
      return FAIL(error, ERROR_STORAGE, "", "cannot make %.300s: %s", part.path, strerror(errno));
    }
    *end = separator;
  } while (*end);
  return true;
}
