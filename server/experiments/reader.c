#include "experiments/reader.h"

#include "experiments/plan_folder.h"

#include <stdlib.h>
#include <string.h>

// The newest is kept whatever its size.
enum { IDLE_MAX = 64, IDLE_BYTES_MAX = 64 << 20 };

bool reader_open(ResultsReader *reader, Error *error) {
  if (!reader->plan) {
    reader->plan = plan_read_folder(reader->folder, error);
  }
  return reader->plan != NULL;
}

static bool is_up_to_date(const ResultsReader *reader) {
  if (!reader->offsets) {
    return false;
  }
  int64_t done = reader->checkpoint.done;
  return done == shard_trials(SHARD_WHOLE, reader->plan) || done == checkpoint_peek(reader->folder);
}

bool reader_catch_up(ResultsReader *reader, Error *error) {
  if (is_up_to_date(reader)) {
    return true;
  }
  RunCheckpoint *checkpoint = &reader->checkpoint;
  checkpoint_clear(checkpoint);
  free(reader->offsets);
  reader->offsets = NULL;
  if (!reader_open(reader, error) ||
      !checkpoint_read(checkpoint, reader->plan, reader->folder, error)) {
    return false;
  }
  const Plan *plan = reader->plan;
  int64_t *offsets = reader->offsets = malloc((plan->condition_count + 1) * sizeof *offsets);
  if (offsets) {
    offsets[0] = checkpoint->header_bytes;
    for (size_t i = 0; i < plan->condition_count; i++) {
      offsets[i + 1] = offsets[i] + tally_at(plan, checkpoint->tallies, i)->bytes;
    }
  }
  free(checkpoint->tallies);
  checkpoint->tallies = NULL;
  return offsets || FAIL_NO_MEMORY(error);
}

static size_t bytes_of(const ResultsReader *reader) {
  const Plan *plan = reader->plan;
  if (!plan) {
    return 0;
  }
  size_t blocks = block_sums_count(reader->checkpoint.rows.length);
  return plan->bytes + plan->condition_count * sizeof *reader->offsets + blocks * sizeof(uint64_t);
}

static void free_from(ResultsReader **link) {
  for (ResultsReader *reader = NULL; (reader = *link);) {
    *link = reader->next;
    plan_free(reader->plan);
    checkpoint_clear(&reader->checkpoint);
    free(reader->offsets);
    free(reader);
  }
}

ResultsReader *readers_lend(Readers *readers, const char *folder) {
  for (ResultsReader **link = &readers->idle; *link; link = &(*link)->next) {
    ResultsReader *reader = *link;
    if (strcmp(reader->folder, folder) == 0) {
      *link = reader->next;
      return reader;
    }
  }
  size_t size = strlen(folder) + 1;
  ResultsReader *reader = calloc(1, sizeof *reader + size);
  if (reader) {
    memcpy(reader->folder, folder, size);
  }
  return reader;
}

void readers_take_back(Readers *readers, ResultsReader *reader) {
  reader->next = readers->idle;
  readers->idle = reader;
  size_t bytes = bytes_of(reader);
  for (size_t count = 1; reader->next && count < IDLE_MAX; count++) {
    bytes += bytes_of(reader->next);
    if (bytes > IDLE_BYTES_MAX) {
      break;
    }
    reader = reader->next;
  }
  free_from(&reader->next);
}

void readers_clear(Readers *readers) {
  free_from(&readers->idle);
}
