// A session's stored past: checkpoints, and the commands between them.
#pragma once

#include "store/store.h"

#include <stddef.h>
#include <stdint.h>

// `changes` counts the commands so far that took no tick, so the pair names every point of a past.
typedef struct {
  int64_t tick, changes;
} Moment;

static inline bool moment_before(Moment a, Moment b) {
  return a.tick < b.tick || (a.tick == b.tick && a.changes < b.changes);
}

// One allocation, released with free.
typedef struct {
  Moment at;
  int64_t episode;
  int64_t simulation_version;
  uint64_t hash;
  const char *spec;
  const char *rule; // the JSON of the rule that the spec names by its digest, or NULL
  size_t state_size;
  uint8_t state[]; // zeros at its end may be left out
} Checkpoint;

// Copies `spec` and `rule`, and leaves the rest to be filled in.
Checkpoint *checkpoint_allocate(const char *spec, const char *rule, size_t state_size);
size_t checkpoint_size(const Checkpoint *checkpoint);
Checkpoint *checkpoint_copy(const Checkpoint *checkpoint);

// Encoded commands that follow the moment `at`.
typedef struct {
  Moment at;
  uint8_t *bytes;
  size_t size;
} CommandRun;

bool store_put_checkpoint(Store *store, int64_t session, const Checkpoint *checkpoint,
                          Error *error);
bool store_put_commands(Store *store, int64_t session, const CommandRun *run, Error *error);

// The part of a past that one session recorded: the session itself, or one that it was forked from.
// The part ends at `until`, where the next one begins.
typedef struct PastSegment {
  int64_t session;
  Moment until;
  struct PastSegment *next;
} PastSegment;

// The way from a session back to the segment last found, so that reading through a long line of
// forks does not walk it again at each step. Start with {session}.
typedef struct {
  int64_t session;
  PastSegment *segment;
} Lineage;

void lineage_clear(Lineage *lineage);
// Leaves it in lineage->segment.
bool store_find_segment(Store *store, Lineage *lineage, Moment moment, Error *error);
// The last checkpoint at or before `last`, if it is later than tick `after`; else NULL.
bool store_find_checkpoint(Store *store, Lineage *lineage, int64_t after, Moment last,
                           Checkpoint **checkpoint, Error *error);
// Sets `*found` if this text is in the spec of a checkpoint that has fewer than `changes` changes.
bool store_search_specs(Store *store, Lineage *lineage, int64_t changes, const char *text,
                        bool *found, Error *error);
// Fills in the run that starts at run->at, with bytes for the caller to free. Only its commands
// before `until` belong to this session's past.
bool store_find_commands(Store *store, Lineage *lineage, CommandRun *run, Moment *until,
                         Error *error);
