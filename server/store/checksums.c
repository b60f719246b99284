#include "store/checksums.h"

#include "log/log.h"

#include <assert.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CONTENT_BYTES = PAGE_BYTES - PAGE_TRAILER_BYTES, FRAME_HEADER_BYTES = 24 };

typedef struct {
  uint8_t content[CONTENT_BYTES];
  uint32_t checksum[2];
  uint32_t balance[2]; // see write_checksum
} __attribute__((packed, may_alias)) Page;

static_assert(sizeof(Page) == PAGE_BYTES, "a page has no padding");

// The database or its write-ahead log. The default VFS's own file follows it in memory.
typedef struct {
  sqlite3_file base;
  const char *path;
  bool is_log, is_checked;
} File;

static sqlite3_vfs *default_vfs;
static sqlite3_vfs checked_vfs, unchecked_vfs;

static sqlite3_file *inner(sqlite3_file *file) {
  return (sqlite3_file *)((File *)file + 1);
}

// The counters in the file's header are left out. They only tell a connection that its cache is
// stale, and the sqlite3 shell's .backup gives its copy new ones.
static uint64_t checksum_of(const Page *page) {
  static const char header_start[] = "SQLite format 3";
  if (memcmp(page->content, header_start, sizeof header_start) != 0) {
    return XXH3_64bits(page->content, CONTENT_BYTES);
  }
  Page first = *page;
  memset(first.content + 24, 0, 4); // the file's changes
  memset(first.content + 40, 0, 4); // the schema's changes
  memset(first.content + 92, 0, 8); // the last writer's count of changes, and its version
  return XXH3_64bits(first.content, CONTENT_BYTES);
}

static uint64_t stored_checksum(const Page *page) {
  return page->checksum[0] | (uint64_t)page->checksum[1] << 32;
}

// By now SQLite has summed the page for its log, which it checks after a crash. That sum takes
// words in pairs, as s0 += x + s1 and s1 += y + s0, so two more words can cancel what the new
// checksum adds to it. The log thus holds finished pages, and any program may fold it in.
static void write_checksum(Page *page) {
  uint64_t checksum = checksum_of(page);
  uint32_t x = (uint32_t)checksum - page->checksum[0];
  uint32_t y = (uint32_t)(checksum >> 32) - page->checksum[1];
  page->checksum[0] += x;
  page->checksum[1] += y;
  page->balance[0] -= 2 * x + y;
  page->balance[1] -= x + y;
}

// Trying every bit takes a few milliseconds, and a wrong one fits with a chance of 1 in 2^49.
static bool correct_one_bit(Page *page) {
  uint8_t *bytes = (uint8_t *)page;
  for (size_t bit = 0; bit < 8 * (CONTENT_BYTES + sizeof page->checksum); bit++) {
    bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    if (checksum_of(page) == stored_checksum(page)) {
      return true;
    }
    bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
  }
  return false;
}

bool page_correct(void *page) {
  return checksum_of(page) == stored_checksum(page) || correct_one_bit(page);
}

static bool verify(const File *file, Page *page) {
  if (checksum_of(page) == stored_checksum(page)) {
    return true;
  }
  if (!correct_one_bit(page)) {
    return false;
  }
  LOG(LOG_WARNING, "corrected a flipped bit; the disk may be failing", "file", file->path);
  return true;
}

static int read_page(sqlite3_file *file, Page *page, sqlite3_int64 offset) {
  int status = inner(file)->pMethods->xRead(inner(file), page, PAGE_BYTES, offset);
  if (status != SQLITE_OK && status != SQLITE_IOERR_SHORT_READ) {
    return status;
  }
  return verify((File *)file, page) ? status : SQLITE_CORRUPT;
}

static int read_part_of_page(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
  Page page;
  int start = (int)(offset % PAGE_BYTES);
  if (start + size > PAGE_BYTES) {
    return SQLITE_CORRUPT;
  }
  int status = read_page(file, &page, offset - start);
  memcpy(bytes, (uint8_t *)&page + start, (size_t)size);
  return status;
}

static int read_file(sqlite3_file *base, void *bytes, int size, sqlite3_int64 offset) {
  const File *file = (File *)base;
  if (file->is_checked && size == PAGE_BYTES) {
    return read_page(base, bytes, offset);
  }
  // SQLite glances at the file's header, but then reads the first page whole.
  if (file->is_checked && !file->is_log && offset >= PAGE_BYTES) {
    return read_part_of_page(base, bytes, size, offset);
  }
  int status = inner(base)->pMethods->xRead(inner(base), bytes, size, offset);
  // After a crash, SQLite reads the log frame by frame, and ends it at the first that is torn.
  if (file->is_checked && file->is_log && size == FRAME_HEADER_BYTES + PAGE_BYTES &&
      status == SQLITE_OK) {
    verify(file, (Page *)((uint8_t *)bytes + FRAME_HEADER_BYTES));
  }
  return status;
}

// The checksum goes into the page in SQLite's cache, from where a rollback journal would take it.
static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
  if (size == PAGE_BYTES) {
    write_checksum((Page *)bytes);
  }
  return inner(file)->pMethods->xWrite(inner(file), bytes, size, offset);
}

#define FORWARD(method, ...) inner(file)->pMethods->method(inner(file), ##__VA_ARGS__)

static int close_file(sqlite3_file *file) {
  return FORWARD(xClose);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
  return FORWARD(xTruncate, size);
}

static int sync_file(sqlite3_file *file, int flags) {
  return FORWARD(xSync, flags);
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size) {
  return FORWARD(xFileSize, size);
}

static int lock_file(sqlite3_file *file, int level) {
  return FORWARD(xLock, level);
}

static int unlock_file(sqlite3_file *file, int level) {
  return FORWARD(xUnlock, level);
}

static int check_reserved_lock(sqlite3_file *file, int *is_held) {
  return FORWARD(xCheckReservedLock, is_held);
}

static int control_file(sqlite3_file *file, int operation, void *argument) {
  return FORWARD(xFileControl, operation, argument);
}

static int sector_size(sqlite3_file *file) {
  return FORWARD(xSectorSize);
}

static int describe_device(sqlite3_file *file) {
  return FORWARD(xDeviceCharacteristics);
}

static int map_index(sqlite3_file *file, int region, int size, int extend, void volatile **memory) {
  return FORWARD(xShmMap, region, size, extend, memory);
}

static int lock_index(sqlite3_file *file, int offset, int count, int flags) {
  return FORWARD(xShmLock, offset, count, flags);
}

static void fence_index(sqlite3_file *file) {
  FORWARD(xShmBarrier);
}

static int unmap_index(sqlite3_file *file, int deletes) {
  return FORWARD(xShmUnmap, deletes);
}

// Version 2 has no memory-mapped reads, which would pass the check by.
static const sqlite3_io_methods methods = {
    .iVersion = 2,
    .xClose = close_file,
    .xRead = read_file,
    .xWrite = write_file,
    .xTruncate = truncate_file,
    .xSync = sync_file,
    .xFileSize = measure_file,
    .xLock = lock_file,
    .xUnlock = unlock_file,
    .xCheckReservedLock = check_reserved_lock,
    .xFileControl = control_file,
    .xSectorSize = sector_size,
    .xDeviceCharacteristics = describe_device,
    .xShmMap = map_index,
    .xShmLock = lock_index,
    .xShmBarrier = fence_index,
    .xShmUnmap = unmap_index,
};

static int open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                     int *flags_granted) {
  if (!(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL))) {
    return default_vfs->xOpen(default_vfs, path, file, flags, flags_granted);
  }
  int status = default_vfs->xOpen(default_vfs, path, inner(file), flags, flags_granted);
  // While SQLite makes tables, as in the copy that VACUUM INTO creates, it reads pages that it has
  // yet to write.
  bool is_new_copy = (flags & SQLITE_OPEN_MAIN_DB) && (flags & SQLITE_OPEN_CREATE);
  *(File *)file = (File){{inner(file)->pMethods ? &methods : NULL},
                         path,
                         .is_log = flags & SQLITE_OPEN_WAL,
                         .is_checked = vfs == &checked_vfs && !is_new_copy};
  return status;
}

static void register_vfs(sqlite3_vfs *vfs, const char *name) {
  *vfs = *default_vfs;
  vfs->zName = name;
  vfs->szOsFile += (int)sizeof(File);
  vfs->xOpen = open_file;
  sqlite3_vfs_register(vfs, false);
}

void checksums_register(void) {
  default_vfs = sqlite3_vfs_find(NULL);
  assert(default_vfs);
  register_vfs(&checked_vfs, VFS_CHECKED);
  register_vfs(&unchecked_vfs, VFS_UNCHECKED);
}
