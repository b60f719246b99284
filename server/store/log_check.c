// After a crash, SQLite reads its log up to the first frame whose checksum is wrong, takes that for
// the write which the crash cut short, and drops the rest. That is right only for a transaction
// that was never flushed. Two things show that one was:
//
// - A later transaction follows it, since none begins until the one before is flushed.
// - The log's index, the -shm file, counts its frames. The index is updated only after the flush.
//
// The layouts are those of SQLite's "Database File Format" and "WAL-mode File Format".
#include "store/log_check.h"

#include "store/checksums.h"
#include "store/folder.h"

#include <endian.h>
#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  uint32_t of[2];
} LogSum;

// The numbers in these two are big-endian.
typedef struct {
  uint32_t magic, version, page_size, sequence, salt[2];
  LogSum sum;
} LogHeader;

typedef struct {
  uint32_t page_number, commit_size, salt[2]; // the size is 0 unless the frame ends a transaction
  LogSum sum;                                 // it continues the sum of the frame before
  uint32_t page[PAGE_BYTES / 4];
} LogFrame;

typedef struct {
  uint32_t unused_before[4], frame_count, unused_between[3], salt[2], unused_after[2];
} IndexHeader;

typedef struct {
  IndexHeader header, copy;
  uint32_t folded_count; // of the frames that are in the database already
} LogIndex;

// The log's sums read words in the order of the machine that wrote it, which is little-endian.
static LogSum add_words(LogSum stored, const void *bytes, size_t size) {
  uint32_t first = be32toh(stored.of[0]);
  uint32_t second = be32toh(stored.of[1]);
  for (size_t at = 0; at < size; at += 8) {
    uint32_t words[2];
    memcpy(words, (const uint8_t *)bytes + at, sizeof words);
    first += words[0] + second;
    second += words[1] + first;
  }
  return (LogSum){{htobe32(first), htobe32(second)}};
}

static bool are_equal(const uint32_t a[2], const uint32_t b[2]) {
  return a[0] == b[0] && a[1] == b[1];
}

static bool header_is_whole(const LogHeader *header) {
  LogSum sum = add_words((LogSum){0}, header, offsetof(LogHeader, sum));
  return header->magic != 0 && are_equal(sum.of, header->sum.of);
}

// A log is written over from its start, so frames with another salt are left from an earlier round.
static bool frame_follows(const LogFrame *frame, LogSum before, const LogHeader *header) {
  LogSum sum = add_words(before, frame, offsetof(LogFrame, salt));
  sum = add_words(sum, frame->page, sizeof frame->page);
  return are_equal(frame->salt, header->salt) && are_equal(sum.of, frame->sum.of);
}

// Returns how many frames SQLite will take. Sets `*has_more` if a later transaction follows them.
static uint32_t read_frames(FILE *log, const LogHeader *header, bool *has_more) {
  uint32_t good_count = 0;
  bool is_broken = false;
  bool follows_commit = false;
  LogSum before = header->sum;
  LogFrame frame;
  while (fread(&frame, sizeof frame, 1, log) == 1) {
    bool follows = frame_follows(&frame, before, header);
    if (!follows && !is_broken && page_correct(frame.page)) {
      follows = frame_follows(&frame, before, header);
    }
    *has_more |= follows && follows_commit;
    is_broken |= !follows;
    good_count += !is_broken;
    follows_commit = is_broken && frame.commit_size != 0;
    before = frame.sum;
  }
  return good_count;
}

// Zeros if there is none that can be trusted.
static LogIndex read_index(const char *path) {
  LogIndex index = {0};
  FILE *file = fopen(path_with_suffix(path, "-shm").text, "rbe");
  if (!file) {
    return index;
  }
  bool is_read = fread(&index, sizeof index, 1, file) == 1;
  fclose(file);
  if (!is_read || memcmp(&index.header, &index.copy, sizeof index.header) != 0) {
    return (LogIndex){0};
  }
  return index;
}

// `log` is NULL if the file is missing.
static bool has_lost_changes(FILE *log, const LogIndex *index) {
  LogHeader header;
  if (!log || fread(&header, sizeof header, 1, log) != 1) {
    return index->header.frame_count > index->folded_count;
  }
  if (!header_is_whole(&header)) {
    return fgetc(log) != EOF; // the header is flushed before any frame is written
  }
  bool has_more = false;
  uint32_t good_count = read_frames(log, &header, &has_more);
  // After a power cut, the index may be of an earlier round.
  bool is_indexed = are_equal(index->header.salt, header.salt);
  return has_more || (is_indexed && index->header.frame_count > good_count);
}

bool log_check(const char *path, Error *error) {
  Path target; // SQLite keeps the log beside the file that a symbolic link points at
  if (!realpath(path, target.text)) {
    return fail_on_file(error, "open", path);
  }
  Path log_path = path_with_suffix(target.text, "-wal");
  FILE *log = fopen(log_path.text, "rbe");
  if (!log && errno != ENOENT) {
    return fail_on_file(error, "read", log_path.text);
  }
  LogIndex index = read_index(target.text);
  bool is_damaged = has_lost_changes(log, &index);
  if (log) {
    fclose(log);
  }
  if (is_damaged) {
    return FAIL(error, ERROR_STORAGE, "",
                "%.200s is damaged or missing, and held changes that were saved; restore a backup, "
                "or copy what is left with hebbd backup --ignore-checksums",
                log_path.text);
  }
  return true;
}
