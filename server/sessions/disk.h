// Writes to the store, in order, on a thread of their own. A Write has the shape of a Task. Those
// that gather while one transaction is on its way to the disk share the next, which is one Task.
//
//   disk_write ---> waiting ---> writing: `run`, on the disk's thread ---> `done`, on the loop
#pragma once

#include "scheduler/scheduler.h"
#include "sessions/account.h"

typedef struct Write Write;

struct Write {
  // On the disk's thread, and perhaps twice. If it fails, none of it is applied.
  bool (*run)(Write *write, Store *store, Error *error);
  // On the loop, with NULL once the write is on disk.
  void (*done)(Write *write, const Error *error);
  bool deletes;  // so it may use the last room on the disk
  bool followed; // so `done` waits until the disk's follower has taken it in

  bool failed;
  bool joined; // to the write before it
  Error error;
  Write *prev, *next;
};

// Keeps a part of the store in memory. These run in turn after each batch with a followed write.
typedef struct Follower {
  bool (*read)(struct Follower *follower, Store *store, Error *error); // on the disk's thread
  bool (*apply)(struct Follower *follower, Error *error); // on the loop, before any write is done
  void (*settle)(struct Follower *follower);              // and after all are
} Follower;

typedef struct {
  Store *store;
  Accounts *accounts;
  Scheduler *thread;
  Task task;
  Write *waiting, *writing;
  Usage usage; // as the last batch left it
  bool gathering, joining;
  Follower *follower;
} Disk;

bool disk_start(Disk *disk, uv_loop_t *loop, Store *store, Accounts *accounts, Error *error);
void disk_write(Disk *disk, Write *write);
// The writes between these two are applied all together, or not at all.
void disk_begin_together(Disk *disk);
void disk_end_together(Disk *disk);
// Only when idle.
void disk_stop(Disk *disk);

static inline bool disk_is_idle(const Disk *disk) {
  return !disk->writing;
}
