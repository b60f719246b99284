// Preloaded into the daemon, this fails its writes on demand. FAILING_DISK names a file of three
// 64-bit integers that the test shares: the writes so far, and the first and last that must fail.
// After the first, only those that need room fail, as on a full disk.
// With LINGERING_COMMITS set, each commit returns a while after readers can see it, as one does
// that goes on to fold the log into the database.
// With NETWORK_DISK set, every file seems to be on NFS.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static struct { atomic_llong count, first, last; } * plan;

__attribute__((constructor)) static void map_plan(void) {
  const char *path = getenv("FAILING_DISK");
  int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
  plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (plan == MAP_FAILED) {
    abort();
  }
}

static bool fails_with(int cause, bool needs_room) {
  long long number = ++plan->count;
  errno = cause;
  return number == plan->first || (needs_room && number > plan->first && number <= plan->last);
}

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset) {
  struct stat status;
  bool grows = fstat(file, &status) == 0 && offset + (off64_t)size > status.st_size;
  return fails_with(ENOSPC, grows) ? -1 : REAL(pwrite64)(file, bytes, size, offset);
}

int ftruncate64(int file, off64_t size) {
  return fails_with(EIO, false) ? -1 : REAL(ftruncate64)(file, size);
}

// Only processes die in these tests, so a flush that is allowed need not really wait for the disk.
int fsync(int file) {
  (void)file;
  return fails_with(EIO, false) ? -1 : 0;
}

int fdatasync(int file) {
  return fsync(file);
}

int fstatfs(int file, struct statfs *status) {
  int result = REAL(fstatfs)(file, status);
  if (getenv("NETWORK_DISK")) {
    status->f_type = NFS_SUPER_MAGIC;
  }
  return result;
}

int sqlite3_step(sqlite3_stmt *statement) {
  int status = REAL(sqlite3_step)(statement);
  const char *sql = getenv("LINGERING_COMMITS") ? REAL(sqlite3_sql)(statement) : NULL;
  if (sql && strcmp(sql, "COMMIT") == 0) {
    usleep(200000);
  }
  return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
