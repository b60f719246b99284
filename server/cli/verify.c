#include "cli/arguments.h"
#include "codec/identifier.h"
#include "maps/text.h"
#include "sessions/recording.h"
#include "json/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Room for a recording that was saved with indentation.
enum { FILE_MAX = 4 * RECORDING_BYTES_MAX };

// People save the recording itself, session.export's result, or its whole reply.
static const cJSON *unwrap(const cJSON *value) {
  for (const char *const *key = (const char *const[]){"result", "recording", NULL}; *key; key++) {
    const cJSON *inner = cJSON_IsObject(value) ? json_member(value, *key) : NULL;
    value = inner ? inner : value;
  }
  return value;
}

static bool check_not_refusal(const cJSON *file, Error *error) {
  const cJSON *refusal = cJSON_IsObject(file) ? json_member(file, "error") : NULL;
  const char *why = cJSON_IsObject(refusal) ? json_text(refusal, "message") : NULL;
  return !why ||
         FAIL(error, ERROR_INVALID, "",
              "this file holds the error from a failed call, and not a recording: %.300s", why);
}

static bool replay(const cJSON *recording, Simd simd, Error *error) {
  Models models;
  if (!models_start(&models, simd, SIZE_MAX, error)) {
    return false;
  }
  Scratch scratch = {0};
  Playback playback = {recording, &models};
  bool is_valid =
      playback_continue(&playback, &(TimeBudget){&scratch, INFINITY}, error) == WORK_DONE;
  if (is_valid) {
    printf("ticks %" PRId64 " to %" PRId64 " replay as recorded, ending at hash %s\n",
           playback.first_tick, playback.simulation.at.tick,
           hex_of(simulation_hash(&playback.simulation)).text);
  }
  playback_clear(&playback);
  scratch_free(&scratch);
  models_clear(&models);
  return is_valid;
}

int command_verify(const Invocation *invocation) {
  static const struct poptOption options[] = {{0}};
  const char *path = arguments_read(invocation, options, "FILE", 1, 1).words[0];
  Error error;
  size_t length = 0;
  char *text = file_read_whole(path, FILE_MAX, &length, &error);
  if (!text) {
    return report_failure(&error);
  }
  JsonFault fault;
  cJSON *file = json_parse(text, length, &fault);
  free(text);
  bool is_valid =
      file ? check_not_refusal(file, &error) && replay(unwrap(file), invocation->simd, &error)
           : FAIL(&error, ERROR_INVALID, "", "%.150s is cut short, or not JSON: %.200s", path,
                  fault.message);
  cJSON_Delete(file);
  return is_valid ? EXIT_SUCCESS : report_failure(&error);
}
