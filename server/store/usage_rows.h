// What each owner has in the store, as its triggers count it.
#pragma once

#include "store/store.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
  int64_t owner, sessions, bytes;
} UsageRow;

// It starts as zeros, and keeps its memory from one reading to the next. Release `rows` with free.
typedef struct {
  UsageRow *rows;
  size_t count, capacity;
} Usage;

// For the thread that writes. The first reading has every row, and the others those that changed.
bool store_read_usage(Store *store, Usage *usage, Error *error);
