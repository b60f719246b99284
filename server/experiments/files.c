#include "experiments/files.h"

#include "experiments/indent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Path path_in(const char *folder, const char *name) {
  Path path;
  if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < 0) {
    *path.text = '\0';
  }
  return path;
}

bool file_exists(const char *folder, const char *name) {
  Path path = path_in(folder, name);
  return access(path.text, F_OK) == 0;
}

bool fail_on_file(Error *error, const char *verb, const char *path) {
  return FAIL(error, ERROR_STORAGE, "", "cannot %s %s: %s", verb, path, strerror(errno));
}

bool folder_make(const char *path, Error *error) {
  Path part = path_in(path, "");
  for (char *slash = part.text; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    if (mkdir(part.text, 0777) != 0 && errno != EEXIST) {
      return fail_on_file(error, "make", part.text);
    }
    *slash = '/';
  }
  return true;
}

bool file_write_all(int descriptor, Piece piece) {
  for (size_t done = 0; done < piece.size;) {
    ssize_t wrote = write(descriptor, (const char *)piece.bytes + done, piece.size - done);
    if (wrote < 0 && errno != EINTR) {
      return false;
    }
    done += wrote < 0 ? 0 : (size_t)wrote;
  }
  return true;
}

static Path draft_of(const char *folder, const char *name) {
  char draft[NAME_MAX];
  snprintf(draft, sizeof draft, ".%s.new", name);
  return path_in(folder, draft);
}

// Makes a new name in the folder last. Some file systems cannot, and need not.
static void sync_folder(const char *folder) {
  int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
}

bool file_replace(const char *folder, const char *name, const Piece *pieces, size_t count,
                  Error *error) {
  Path path = path_in(folder, name);
  Path draft = draft_of(folder, name);
  bool is_new = !file_exists(folder, name);
  int descriptor = open(draft.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    return fail_on_file(error, "write", path.text);
  }
  bool written = true;
  for (size_t i = 0; written && i < count; i++) {
    written = file_write_all(descriptor, pieces[i]);
  }
  if (!written || fdatasync(descriptor) != 0 || rename(draft.text, path.text) != 0) {
    written = fail_on_file(error, "write", path.text);
    unlink(draft.text);
  }
  close(descriptor);
  if (written && is_new) {
    sync_folder(folder);
  }
  return written;
}

bool file_replace_json(const char *folder, const char *name, Piece json, Error *error) {
  size_t size = 0;
  char *text = json_indent(json.bytes, json.size, &size);
  bool written =
      text ? file_replace(folder, name, &(Piece){text, size}, 1, error) : FAIL_NO_MEMORY(error);
  free(text);
  return written;
}

bool file_remove(const char *folder, const char *name, Error *error) {
  Path draft = draft_of(folder, name);
  unlink(draft.text);
  Path path = path_in(folder, name);
  return unlink(path.text) == 0 || errno == ENOENT || fail_on_file(error, "remove", path.text);
}
