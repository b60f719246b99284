// The SQLite database in a data folder. Every function may wait for the disk, so none is for the
// loop thread once it serves. One thread writes, between store_begin and store_commit; any may
// read.
#pragma once

#include "base/error.h"

typedef struct Store Store;

enum { CONTROLLER_NAME_SIZE = 64 }; // in a row; a rule has the name of its class

// Makes or migrates the store, and holds the folder against other daemons until store_close.
Store *store_open(const char *folder, Error *error);
void store_close(Store *store);
bool store_exists(const char *folder);
// Whether a daemon holds the folder. Not for that daemon to ask.
bool store_is_in_use(const char *folder);

bool store_begin(Store *store, Error *error);
// Returns once the writes are on disk.
bool store_commit(Store *store, Error *error);
void store_roll_back(Store *store);

// Gives up the room that is set aside for deleting on a full disk.
void store_spend_reserve(Store *store);
// Fails while the disk is too full for all of it.
bool store_check_room(Store *store, Error *error);

// Copies the store in `folder`, which a daemon may be using, into `copy_folder`, which has none.
// Without `checks`, damaged pages are taken as they are.
bool store_back_up(const char *folder, const char *copy_folder, bool checks, Error *error);
