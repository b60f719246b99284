#include "sessions/disk.h"

#include "store/session_rows.h"

#include <assert.h>
#include <stdlib.h>
#include <utlist.h>

static bool transact(Store *store, Write *first, const Write *end, Error *error) {
  assert(!on_loop_thread());
  bool written = store_begin(store, error);
  for (Write *write = first; written && write != end; write = write->next) {
    written = (write->deletes || store_check_room(store, error)) && write->run(write, store, error);
  }
  written = written && store_commit(store, error);
  if (!written) {
    store_roll_back(store);
  }
  return written;
}

// Makes one transaction of a write and those joined to it, and returns the write after them.
static Write *write_joined(Store *store, Write *first) {
  Write *end = first->next;
  while (end && end->joined) {
    end = end->next;
  }
  Error error;
  bool failed = !transact(store, first, end, &error);
  if (failed && first->deletes && error.kind == ERROR_STORAGE) {
    store_spend_reserve(store);
    failed = !transact(store, first, end, &error);
  }
  for (Write *write = first; failed && write && write != end; write = write->next) {
    write->failed = true;
    write->error = error;
  }
  return end;
}

static bool is_followed(const Disk *disk) {
  const Write *write = NULL;
  LL_SEARCH_SCALAR(disk->writing, write, followed, true);
  return write != NULL;
}

static void fail_followed(const Disk *disk, const Error *error) {
  for (Write *write = disk->writing; write; write = write->next) {
    if (write->followed && !write->failed) {
      write->failed = true;
      write->error = *error;
    }
  }
}

static Work write_batch(Task *task, TimeBudget *time_budget, Error *unused) {
  (void)time_budget, (void)unused; // each write has its own error
  Disk *disk = CONTAINER_OF(task, Disk, task);
  Error error;
  bool together = disk->writing->next && transact(disk->store, disk->writing, NULL, &error);
  // One at a time, so that a write that cannot be made does not fail the others.
  for (Write *first = disk->writing; first && !together;) {
    first = write_joined(disk->store, first);
  }
  store_finish_deleting(disk->store);
  store_read_usage(disk->store, &disk->usage, &error); // or else after the next batch
  if (is_followed(disk) && !disk->follower->read(disk->follower, disk->store, &error)) {
    fail_followed(disk, &error);
  }
  return WORK_DONE;
}

static void send_waiting(Disk *disk) {
  disk->writing = disk->waiting;
  disk->waiting = NULL;
  if (disk->writing) {
    scheduler_submit(disk->thread, &disk->task);
  }
}

static void report_batch(Task *task, const Error *unused) {
  (void)unused;
  Disk *disk = CONTAINER_OF(task, Disk, task);
  Write *write = NULL;
  Write *next = NULL;
  accounts_note_usage(disk->accounts, &disk->usage);
  bool followed = is_followed(disk);
  Error error;
  if (followed && !disk->follower->apply(disk->follower, &error)) {
    fail_followed(disk, &error);
  }
  DL_FOREACH_SAFE (disk->writing, write, next) {
    write->done(write, write->failed ? &write->error : NULL);
  }
  if (followed) {
    disk->follower->settle(disk->follower);
  }
  send_waiting(disk);
}

bool disk_start(Disk *disk, uv_loop_t *loop, Store *store, Accounts *accounts, Error *error) {
  *disk = (Disk){store, accounts, scheduler_start(loop, 1, error), {write_batch, report_batch}};
  return disk->thread && store_read_usage(store, &disk->usage, error);
}

void disk_write(Disk *disk, Write *write) {
  assert(on_loop_thread());
  write->failed = false;
  write->joined = disk->joining;
  disk->joining = disk->gathering;
  DL_APPEND(disk->waiting, write);
  if (disk_is_idle(disk) && !disk->gathering) {
    send_waiting(disk);
  }
}

void disk_begin_together(Disk *disk) {
  assert(!disk->gathering);
  disk->gathering = true;
}

void disk_end_together(Disk *disk) {
  disk->gathering = disk->joining = false;
  if (disk_is_idle(disk)) {
    send_waiting(disk);
  }
}

void disk_stop(Disk *disk) {
  assert(disk_is_idle(disk) && !disk->waiting);
  scheduler_stop(disk->thread);
  free(disk->usage.rows);
}
