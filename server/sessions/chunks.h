// History in memory, as a list of chunks. A chunk never changes, so a session, its forks, its
// readers and a write to the disk can all hold the same one, on any thread.
#pragma once

#include "sessions/budget.h"
#include "store/history.h"

// A checkpoint, or else a run of commands.
typedef struct {
  Checkpoint *checkpoint;
  CommandRun run;
  size_t bytes;
  Budget *budget; // where it counts, once, until its last holder lets go
  atomic_size_t holders;
} Chunk;

// In the order of their moments. It starts as zeros.
typedef struct {
  Chunk **items;
  size_t count, capacity;
  size_t bytes;
} Chunks;

static inline Moment chunk_start(const Chunk *chunk) {
  return chunk->checkpoint ? chunk->checkpoint->at : chunk->run.at;
}

// Each adds to the end, and fails only when out of memory.
// Takes the checkpoint over, even if it fails. NULL fails.
bool chunks_add_checkpoint(Chunks *chunks, Checkpoint *checkpoint, Budget *budget);
// Copies the run, unless it is empty.
bool chunks_add_run(Chunks *chunks, const CommandRun *run, Budget *budget);
// Shares the chunk if it counts in `budget`, and else copies it.
bool chunks_add(Chunks *chunks, Chunk *chunk, Budget *budget);
// Shares them all, wherever they count.
bool chunks_borrow(Chunks *chunks, const Chunks *source);

void chunks_drop_first(Chunks *chunks, size_t count);
void chunks_clear(Chunks *chunks);

// How many begin before this moment.
size_t chunks_rank(const Chunks *chunks, Moment moment);
// As store_find_checkpoint and store_find_commands, but what is not here is left NULL.
bool chunks_find_checkpoint(const Chunks *chunks, int64_t after, Moment last,
                            Checkpoint **checkpoint, Error *error);
bool chunks_find_commands(const Chunks *chunks, CommandRun *run, Error *error);

bool chunks_store(const Chunks *chunks, Store *store, int64_t session, Error *error);
