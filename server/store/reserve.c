// Deleting is a write like any other, so a full disk could not be emptied without room set aside.
// The lock file holds that room.
#include "store/database.h"

#include <fcntl.h>
#include <unistd.h>

enum { RESERVE_BYTES = 4 << 20 };

static bool fill(int file) {
  if (posix_fallocate(file, 0, RESERVE_BYTES) == 0) {
    return true;
  }
  (void)!ftruncate(file, 0); // gives back the part that it did get
  return false;
}

void store_fill_reserve(Store *store) {
  store->reserve = fill(store->lock_file) ? RESERVE_HELD : RESERVE_NONE;
}

bool store_spend_reserve(Store *store) {
  if (store->reserve != RESERVE_HELD || ftruncate(store->lock_file, 0) != 0) {
    return false;
  }
  store->reserve = RESERVE_SPENT;
  return true;
}

bool store_check_room(Store *store, Error *error) {
  if (store->reserve == RESERVE_SPENT && fill(store->lock_file)) {
    store->reserve = RESERVE_HELD;
  }
  return store->reserve != RESERVE_SPENT ||
         FAIL(error, ERROR_STORAGE, "", "the disk is full; what room is left is kept for deleting");
}
