#include "sessions/chunks.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(Chunks *chunks, size_t more) {
  if (chunks->count + more <= chunks->capacity) {
    return true;
  }
  size_t capacity = 2 * chunks->count + more + 1;
  Chunk **items = (Chunk **)reallocarray((void *)chunks->items, capacity, sizeof(Chunk *));
  if (items) {
    chunks->items = items;
    chunks->capacity = capacity;
  }
  return items != NULL;
}

static void hold(Chunks *chunks, Chunk *chunk) {
  chunk->holders++;
  chunks->items[chunks->count++] = chunk;
  chunks->bytes += chunk->bytes;
}

// Its contents take `bytes`. Of those, `inside` are allocated here, right after the chunk.
static Chunk *add_new(Chunks *chunks, size_t bytes, size_t inside, Budget *budget) {
  Chunk *chunk = make_room(chunks, 1) ? malloc(sizeof *chunk + inside) : NULL;
  if (chunk) {
    *chunk = (Chunk){.bytes = sizeof *chunk + bytes, .budget = budget};
    budget_charge(budget, chunk->bytes);
    hold(chunks, chunk);
  }
  return chunk;
}

bool chunks_add_checkpoint(Chunks *chunks, Checkpoint *checkpoint, Budget *budget) {
  Chunk *chunk = checkpoint ? add_new(chunks, checkpoint_size(checkpoint), 0, budget) : NULL;
  if (!chunk) {
    free(checkpoint);
    return false;
  }
  chunk->checkpoint = checkpoint;
  return true;
}

bool chunks_add_run(Chunks *chunks, const CommandRun *run, Budget *budget) {
  Chunk *chunk = run->size > 0 ? add_new(chunks, run->size, run->size, budget) : NULL;
  if (chunk) {
    chunk->run = (CommandRun){run->at, memcpy(chunk + 1, run->bytes, run->size), run->size};
  }
  return chunk || run->size == 0;
}

bool chunks_add(Chunks *chunks, Chunk *chunk, Budget *budget) {
  if (chunk->budget != budget) {
    return chunk->checkpoint
               ? chunks_add_checkpoint(chunks, checkpoint_copy(chunk->checkpoint), budget)
               : chunks_add_run(chunks, &chunk->run, budget);
  }
  return chunks_borrow(chunks, &(Chunks){&chunk, 1});
}

bool chunks_borrow(Chunks *chunks, const Chunks *source) {
  bool has_room = make_room(chunks, source->count);
  for (size_t i = 0; has_room && i < source->count; i++) {
    hold(chunks, source->items[i]);
  }
  return has_room;
}

void chunks_drop_first(Chunks *chunks, size_t count) {
  assert(count <= chunks->count);
  for (size_t i = 0; i < count; i++) {
    Chunk *chunk = chunks->items[i];
    chunks->bytes -= chunk->bytes;
    if (--chunk->holders == 0) {
      budget_refund(chunk->budget, chunk->bytes);
      free(chunk->checkpoint);
      free(chunk);
    }
  }
  chunks->count -= count;
  if (count > 0) {
    memmove((void *)chunks->items, (void *)(chunks->items + count),
            chunks->count * sizeof(Chunk *));
  }
}

void chunks_clear(Chunks *chunks) {
  chunks_drop_first(chunks, chunks->count);
  free((void *)chunks->items);
  *chunks = (Chunks){0};
}

size_t chunks_rank(const Chunks *chunks, Moment moment) {
  size_t low = 0;
  size_t high = chunks->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (moment_before(chunk_start(chunks->items[middle]), moment)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static size_t count_up_to(const Chunks *chunks, Moment last) {
  return chunks_rank(chunks, (Moment){last.tick, last.changes + 1});
}

bool chunks_find_checkpoint(const Chunks *chunks, int64_t after, Moment last,
                            Checkpoint **checkpoint, Error *error) {
  *checkpoint = NULL;
  for (size_t i = count_up_to(chunks, last);
       i-- > 0 && chunk_start(chunks->items[i]).tick > after;) {
    if (chunks->items[i]->checkpoint) {
      return (*checkpoint = checkpoint_copy(chunks->items[i]->checkpoint)) || FAIL_NO_MEMORY(error);
    }
  }
  return true;
}

// A run comes after the checkpoint of the same moment.
bool chunks_find_commands(const Chunks *chunks, CommandRun *run, Error *error) {
  size_t count = count_up_to(chunks, run->at);
  const Chunk *chunk = count > 0 ? chunks->items[count - 1] : NULL;
  run->bytes = NULL;
  if (!chunk || chunk->checkpoint || moment_before(chunk->run.at, run->at)) {
    return true;
  }
  if (!(run->bytes = malloc(chunk->run.size))) {
    return FAIL_NO_MEMORY(error);
  }
  memcpy(run->bytes, chunk->run.bytes, run->size = chunk->run.size);
  return true;
}

bool chunks_store(const Chunks *chunks, Store *store, int64_t session, Error *error) {
  bool stored = true;
  for (size_t i = 0; stored && i < chunks->count; i++) {
    const Chunk *chunk = chunks->items[i];
    stored = chunk->checkpoint ? store_put_checkpoint(store, session, chunk->checkpoint, error)
                               : store_put_commands(store, session, &chunk->run, error);
  }
  return stored;
}
