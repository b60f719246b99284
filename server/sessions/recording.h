// Recordings: a stretch of a session's past as one JSON object that any hebbd can replay.
// recording.schema.json gives its shape.
#pragma once

#include "sessions/journal.h"
#include "sessions/replay.h"

struct Session;

// A released version is read by every later release.
enum { RECORDING_VERSION = 1 };

// Within these, a recording fits in a message that makes a session of it again.
enum { RECORDING_COMMANDS_MAX = 300000, RECORDING_BYTES_MAX = 30 << 20 };
// A hash is kept for every tick, or else for this many evenly spaced ones.
enum { RECORDING_HASHES_MAX = 2000 };

// Covers every member but "checksum", whatever order and spelling a JSON library gives them.
uint64_t recording_checksum(const cJSON *recording);

// Start with the members up to `to`, and zeros.
typedef struct {
  Replay replay;
  int64_t from, to;

  JsonWriter text, hashes;
  int64_t next_hash_tick;
  Command last_step;  // held back, since the next may be more of it
  size_t action_size; // of that step
  size_t command_count;
} Export;

// When it is done, it has written the recording to `result`.
Work export_continue(Export *export, JsonWriter *result, TimeBudget *time_budget, Error *error);
void export_clear(Export *export);

// Start with the members up to `record`, and zeros.
typedef struct {
  const cJSON *recording;
  Models *models;
  Journal *record; // optional: gets all that is played

  Simulation simulation;
  int64_t first_tick;
  const cJSON *next_command, *next_hash;
  Command step;        // what is left of one
  int64_t agreed_tick; // the last whose hash was right, or -1
} Playback;

// Done only if the recording is whole and every hash is right.
Work playback_continue(Playback *playback, TimeBudget *time_budget, Error *error);
// The same for a new session, whose journal is `record`. When done, the session has the simulation.
Work playback_into_session(Playback *playback, struct Session *session, TimeBudget *time_budget,
                           Error *error);
void playback_clear(Playback *playback);
