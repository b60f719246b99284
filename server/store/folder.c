#include "store/folder.h"

#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

FilePath folder_path(const char *folder, const char *name) {
  FilePath path;
  snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
  return path;
}

FilePath path_with_suffix(const char *path, const char *suffix) {
  FilePath longer;
  snprintf(longer.text, sizeof longer.text, "%s%s", path, suffix);
  return longer;
}

int64_t path_size(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_size : -1;
}

bool fail_on_path(const char *verb, const char *path, Error *error) {
  return FAIL(error, ERROR_STORAGE, "", "cannot %s %.300s: %s", verb, path, strerror(errno));
}

bool file_make_private(const char *path, Error *error) {
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0) {
    return fail_on_path("make", path, error);
  }
  close(file);
  return true;
}

bool file_publish(const char *draft, const char *path, Error *error) {
  if (rename(draft, path) != 0) {
    return fail_on_path("make", path, error);
  }
  FilePath copy = path_with_suffix(path, "");
  int folder = open(dirname(copy.text), O_RDONLY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder); // some file systems cannot, and need not
    close(folder);
  }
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
  FilePath path = folder_path(folder, LOCK_FILE);
  int file = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) {
    fail_on_path("open", path.text, error);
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
  FilePath path = folder_path(folder, STORE_FILE);
  int file = open(path.text, O_RDWR | O_CLOEXEC);
  if (file < 0) {
    fail_on_path("open", path.text, error);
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
  int file = open(folder_path(folder, name).text, O_RDONLY | O_CLOEXEC);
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
  return path_size(folder_path(folder, STORE_FILE).text) >= 0;
}

// It lists the local ones, since there are many others, and a mistake this way costs only speed.
bool file_is_local(int file) {
  enum { ZFS_MAGIC = 0x2fc12fc1 };
  static const uint32_t local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                   F2FS_SUPER_MAGIC, ZFS_MAGIC,       OVERLAYFS_SUPER_MAGIC,
                                   TMPFS_MAGIC,      RAMFS_MAGIC};
  struct statfs status;
  if (fstatfs(file, &status) != 0) {
    return false;
  }
  for (size_t i = 0; i < sizeof local / sizeof *local; i++) {
    if ((uint32_t)status.f_type == local[i]) {
      return true;
    }
  }
  return false;
}
