// A recording. Its hashes stop most altered ones early, which is why state.c exists.
#include "sessions/recording.h"

#include "exercise.h"
#include "json/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  JsonFault fault;
  Error error;
  cJSON *recording = json_parse((const char *)bytes, size, &fault);
  Playback playback = {recording, fuzz_models()};
  TimeBudget time_budget = fuzz_time_budget(1e7);
  if (recording) {
    playback_continue(&playback, &time_budget, &error);
  }
  if (playback.next_hash || playback.agreed_tick > 0) { // it started
    exercise(&playback.simulation);
  }
  playback_clear(&playback);
  cJSON_Delete(recording);
  return 0;
}
