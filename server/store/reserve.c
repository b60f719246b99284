// Starting and deleting both need room, so a full disk could not be emptied without some set aside.
// The lock file holds that room, also while no daemon runs.
#include "store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { RESERVE_BYTES = 4 << 20, RESERVE_BYTES_MIN = 64 << 10 };

// On a full disk it takes what part it can, before another program does.
void store_fill_reserve(Store *store) {
  for (off_t size = RESERVE_BYTES; size >= RESERVE_BYTES_MIN; size /= 2) {
    int failure = posix_fallocate(store->lock_file, 0, size);
    if (size == RESERVE_BYTES) {
      store->is_full = failure == ENOSPC || failure == EDQUOT;
    }
    if (!failure) {
      return;
    }
    (void)!ftruncate(store->lock_file, 0); // gives back the part that it did get
  }
}

void store_spend_reserve(Store *store) {
  (void)!ftruncate(store->lock_file, 0);
  store->is_full = true;
}

bool store_check_room(Store *store, Error *error) {
  if (store->is_full) {
    store_fill_reserve(store);
  }
  return !store->is_full ||
         FAIL(error, ERROR_STORAGE, "", "the disk is full; delete something to make room");
}
