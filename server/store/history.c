#include "store/history.h"

#include "store/database.h"
#include "store/document_rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { COMPRESSION_LEVEL = 1 };

static size_t text_size(const char *text) {
  return text ? strlen(text) + 1 : 0;
}

Checkpoint *checkpoint_allocate(const char *spec, const char *rule, size_t state_size) {
  Checkpoint *checkpoint =
      malloc(sizeof *checkpoint + state_size + text_size(spec) + text_size(rule));
  if (checkpoint) {
    uint8_t *texts = checkpoint->state + state_size;
    checkpoint->spec = memcpy(texts, spec, text_size(spec));
    checkpoint->rule = rule ? memcpy(texts + text_size(spec), rule, text_size(rule)) : NULL;
    checkpoint->state_size = state_size;
  }
  return checkpoint;
}

size_t checkpoint_size(const Checkpoint *checkpoint) {
  return checkpoint->state_size + text_size(checkpoint->spec) + text_size(checkpoint->rule);
}

Checkpoint *checkpoint_copy(const Checkpoint *checkpoint) {
  Checkpoint *copy =
      checkpoint_allocate(checkpoint->spec, checkpoint->rule, checkpoint->state_size);
  if (copy) {
    copy->at = checkpoint->at;
    copy->episode = checkpoint->episode;
    copy->simulation_version = checkpoint->simulation_version;
    copy->hash = checkpoint->hash;
    memcpy(copy->state, checkpoint->state, checkpoint->state_size);
  }
  return copy;
}

// A rule is stored once, as a document. This follows the checkpoint's own row, because replacing
// that row frees a rule that nothing else refers to.
static bool put_rule(Store *store, int64_t session, const Checkpoint *checkpoint, Error *error) {
  return database_run(
      &store->writer,
      "INSERT INTO documents SELECT ?1 ->> '$.controller.digest', owner, '" RULE_WORLD "', ?2 "
      "FROM sessions WHERE id = ?3"
      " ON CONFLICT DO NOTHING",
      ARGUMENTS(TEXT(checkpoint->spec), TEXT(checkpoint->rule), INTEGER(session)), error);
}

// These replace, since a commit that reported failure may have reached the disk all the same.
bool store_put_checkpoint(Store *store, int64_t session, const Checkpoint *checkpoint,
                          Error *error) {
  size_t room = ZSTD_compressBound(checkpoint->state_size);
  void *frame = malloc(room);
  size_t size = frame ? ZSTD_compressCCtx(store->compressor, frame, room, checkpoint->state,
                                          checkpoint->state_size, COMPRESSION_LEVEL)
                      : 0;
  bool stored =
      frame && !ZSTD_isError(size)
          ? database_run(&store->writer,
                         "REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?, CASE WHEN ? "
                         "THEN ?7 ->> '$.controller.digest' END)",
                         ARGUMENTS(INTEGER(session), INTEGER(checkpoint->at.tick),
                                   INTEGER(checkpoint->at.changes), INTEGER(checkpoint->episode),
                                   INTEGER(checkpoint->simulation_version),
                                   INTEGER(checkpoint->hash), TEXT(checkpoint->spec),
                                   BLOB(frame, size), INTEGER(checkpoint->rule != NULL)),
                         error)
          : FAIL_NO_MEMORY(error);
  free(frame);
  return stored && (!checkpoint->rule || put_rule(store, session, checkpoint, error));
}

bool store_put_commands(Store *store, int64_t session, const CommandRun *run, Error *error) {
  return database_run(&store->writer, "REPLACE INTO commands VALUES (?, ?, ?, ?)",
                      ARGUMENTS(INTEGER(session), INTEGER(run->at.tick), INTEGER(run->at.changes),
                                BLOB(run->bytes, run->size)),
                      error);
}

static bool push_segment(Lineage *lineage, int64_t session, Moment until, Error *error) {
  PastSegment *segment = malloc(sizeof *segment);
  if (!segment) {
    return FAIL_NO_MEMORY(error);
  }
  *segment = (PastSegment){session, until, lineage->segment};
  lineage->segment = segment;
  return true;
}

static void pop_segment(Lineage *lineage) {
  PastSegment *segment = lineage->segment;
  lineage->segment = segment->next;
  free(segment);
}

void lineage_clear(Lineage *lineage) {
  while (lineage->segment) {
    pop_segment(lineage);
  }
}

bool store_find_segment(Store *store, Lineage *lineage, Moment moment, Error *error) {
  while (lineage->segment && !moment_before(moment, lineage->segment->until)) {
    pop_segment(lineage);
  }
  if (!lineage->segment &&
      !push_segment(lineage, lineage->session, (Moment){INT64_MAX, INT64_MAX}, error)) {
    return false;
  }
  for (;;) {
    int64_t found[3] = {0};
    if (!database_query(
            &store->reader, "SELECT parent, origin_tick, origin_changes FROM sessions WHERE id = ?",
            ARGUMENTS(INTEGER(lineage->segment->session)), read_integers, found, error)) {
      return false;
    }
    Moment origin = {found[1], found[2]};
    if (found[0] == 0 || !moment_before(moment, origin)) {
      return true;
    }
    if (!push_segment(lineage, found[0], origin, error)) {
      return false;
    }
  }
}

static bool damaged(int64_t tick, Error *error) {
  return FAIL(error, ERROR_STORAGE, "", "the stored history is damaged at tick %" PRId64, tick);
}

static bool read_checkpoint(sqlite3_stmt *row, void *destination, Error *error) {
  Moment at = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
  const char *spec = (const char *)sqlite3_column_text(row, 5);
  const void *frame = sqlite3_column_blob(row, 6);
  size_t frame_size = (size_t)sqlite3_column_bytes(row, 6);
  unsigned long long size = ZSTD_getFrameContentSize(frame, frame_size);
  if (!spec || size > INT32_MAX) {
    return damaged(at.tick, error);
  }
  Checkpoint *checkpoint =
      checkpoint_allocate(spec, (const char *)sqlite3_column_text(row, 7), size);
  if (!checkpoint) {
    return FAIL_NO_MEMORY(error);
  }
  if (ZSTD_decompress(checkpoint->state, size, frame, frame_size) != size) {
    free(checkpoint);
    return damaged(at.tick, error);
  }
  checkpoint->at = at;
  checkpoint->episode = sqlite3_column_int64(row, 2);
  checkpoint->simulation_version = sqlite3_column_int64(row, 3);
  checkpoint->hash = (uint64_t)sqlite3_column_int64(row, 4);
  *(Checkpoint **)destination = checkpoint;
  return true;
}

bool store_find_checkpoint(Store *store, Lineage *lineage, int64_t after, Moment last,
                           Checkpoint **checkpoint, Error *error) {
  // A fork has a checkpoint at its origin, so the moment's own segment has the one that is wanted.
  *checkpoint = NULL;
  return store_find_segment(store, lineage, last, error) &&
         database_query(&store->reader,
                        "SELECT tick, changes, episode, simulation_version, hash, spec, state,"
                        " (SELECT json FROM documents WHERE digest = rule)"
                        " FROM checkpoints WHERE session = ? AND tick > ? AND tick <= ?"
                        " AND changes <= ?"
                        " ORDER BY tick DESC, changes DESC LIMIT 1",
                        ARGUMENTS(INTEGER(lineage->segment->session), INTEGER(after),
                                  INTEGER(last.tick), INTEGER(last.changes)),
                        read_checkpoint, checkpoint, error);
}

bool store_search_specs(Store *store, Lineage *lineage, int64_t changes, const char *text,
                        bool *found, Error *error) {
  bool searched = store_find_segment(store, lineage, (Moment){0}, error);
  int64_t rows = 0;
  for (const PastSegment *segment = lineage->segment; searched && segment && !rows;
       segment = segment->next) {
    searched =
        database_query(&store->reader,
                       "SELECT 1 FROM checkpoints WHERE session = ? AND (tick, changes) < (?, ?)"
                       " AND changes < ? AND instr(spec, ?) LIMIT 1",
                       ARGUMENTS(INTEGER(segment->session), INTEGER(segment->until.tick),
                                 INTEGER(segment->until.changes), INTEGER(changes), TEXT(text)),
                       read_integers, &rows, error);
  }
  *found = rows != 0;
  return searched;
}

static bool read_commands(sqlite3_stmt *row, void *destination, Error *error) {
  CommandRun *run = destination;
  const void *bytes = sqlite3_column_blob(row, 0);
  run->size = (size_t)sqlite3_column_bytes(row, 0);
  if (!bytes || !(run->bytes = malloc(run->size))) {
    return FAIL_NO_MEMORY(error);
  }
  memcpy(run->bytes, bytes, run->size);
  return true;
}

bool store_find_commands(Store *store, Lineage *lineage, CommandRun *run, Moment *until,
                         Error *error) {
  run->bytes = NULL;
  if (!store_find_segment(store, lineage, run->at, error) ||
      !database_query(&store->reader,
                      "SELECT bytes FROM commands WHERE session = ? AND tick = ? AND changes = ?",
                      ARGUMENTS(INTEGER(lineage->segment->session), INTEGER(run->at.tick),
                                INTEGER(run->at.changes)),
                      read_commands, run, error)) {
    return false;
  }
  *until = lineage->segment->until;
  return run->bytes || damaged(run->at.tick, error);
}
