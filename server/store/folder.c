#include "store/folder.h"

#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

bool file_make_private(const char *path, Error *error) {
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0) {
    return fail_on_file(error, "make", path);
  }
  close(file);
  return true;
}

bool file_publish(const char *draft, const char *path, Error *error) {
  if (rename(draft, path) != 0) {
    return fail_on_file(error, "make", path);
  }
  Path copy = path_with_suffix(path, "");
  folder_sync(dirname(copy.text));
  return true;
}

static int refuse_lock(int file, const char *folder, Error *error) {
  if (errno == EWOULDBLOCK || errno == EACCES) {
    error_set(error, ERROR_CONFLICT, "", "another hebbd is using %.300s", folder);
  } else {
    error_set(error, ERROR_STORAGE, "",
              "cannot lock %.250s: %s; choose a folder on a local disk with --data", folder,
              strerror(errno));
  }
  close(file);
  return -1;
}

int folder_lock(const char *folder, Error *error) {
  Path path = path_in(folder, LOCK_FILE);
  int file = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) {
    fail_on_file(error, "open", path.text);
    return -1;
  }
  // Whoever asks whether the folder is in use holds the lock for a moment.
  for (int tries = 0; tries < 10; tries++) {
    usleep(tries > 0 ? 20000 : 0);
    if (flock(file, LOCK_EX | LOCK_NB) == 0) {
      return file;
    }
  }
  return refuse_lock(file, folder, error);
}

// SQLite keeps no data in the page at 1 GiB, and locks only the first 512 bytes of it. A lock on
// the whole file would shut SQLite out, since NFS makes no difference between flock and fcntl.
static const struct flock store_lock = {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (1 << 30) + 1024, .l_len = 1};

int folder_lock_store(const char *folder, Error *error) {
  Path path = path_in(folder, STORE_FILE);
  int file = open(path.text, O_RDWR | O_CLOEXEC);
  if (file < 0) {
    fail_on_file(error, "open", path.text);
    return -1;
  }
  return fcntl(file, F_OFD_SETLK, &store_lock) == 0 ? file : refuse_lock(file, folder, error);
}

static bool is_lock_file_held(int file) {
  return flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static bool is_store_held(int file) {
  struct flock holder = store_lock;
  return fcntl(file, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
}

static bool ask_file(const char *folder, const char *name, bool (*question)(int file)) {
  int file = open(path_in(folder, name).text, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return false;
  }
  bool answer = question(file);
  close(file);
  return answer;
}

bool store_is_in_use(const char *folder) {
  return ask_file(folder, LOCK_FILE, is_lock_file_held) ||
         ask_file(folder, STORE_FILE, is_store_held);
}

bool store_exists(const char *folder) {
  return file_exists(folder, STORE_FILE);
}
