#include "store/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <uv.h>

static Path join(const char *start, const char *separator, const char *end) {
  Path path;
  if (snprintf(path.text, sizeof path.text, "%s%s%s", start, separator, end) < 0) {
    *path.text = '\0';
  }
  return path;
}

Path path_in(const char *folder, const char *name) {
  return join(folder, "/", name);
}

Path path_with_suffix(const char *path, const char *suffix) {
  return join(path, "", suffix);
}

int64_t path_size(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_size : -1;
}

bool file_exists(const char *folder, const char *name) {
  Path path = path_in(folder, name);
  return access(path.text, F_OK) == 0;
}

bool fail_on_file(Error *error, const char *verb, const char *path) {
  return FAIL(error, ERROR_STORAGE, "", "cannot %s %.300s: %s", verb, path, strerror(errno));
}

bool file_copy(const char *from, const char *to, Error *error) {
  uv_fs_t request;
  int status = uv_fs_copyfile(NULL, &request, from, to, 0, NULL);
  uv_fs_req_cleanup(&request);
  if (status != 0 && status != UV_ENOENT) {
    return FAIL(error, ERROR_STORAGE, "", "cannot copy %.300s: %s", from, uv_strerror(status));
  }
  return true;
}

void folder_sync(const char *folder) {
  int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
}

// There are too many network file systems to list. Taking a local one for remote costs only speed.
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
