#include "sessions/recording.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t hash_text(const char *text, uint64_t seed) {
  return XXH3_64bits_withSeed(text, strlen(text), seed);
}

// An object's members are summed, so their order does not count.
static uint64_t hash_value(const cJSON *value, const cJSON *left_out) {
  if (cJSON_IsString(value)) {
    return hash_text(value->valuestring, '"');
  }
  if (cJSON_IsNumber(value)) {
    double number = value->valuedouble + 0.0; // some libraries write -0 as 0
    return XXH3_64bits_withSeed(&number, sizeof number, '0');
  }
  if (!cJSON_IsArray(value) && !cJSON_IsObject(value)) {
    return cJSON_IsNull(value) ? 'n' : cJSON_IsTrue(value) ? 't' : 'f';
  }
  uint64_t hash = cJSON_IsArray(value) ? '[' : '{';
  const cJSON *item = NULL;
  cJSON_ArrayForEach (item, value) {
    uint64_t inner = hash_value(item, NULL);
    if (cJSON_IsArray(value)) {
      hash = XXH3_64bits_withSeed(&inner, sizeof inner, hash);
    } else if (item != left_out) {
      hash += hash_text(item->string, inner);
    }
  }
  return hash;
}

uint64_t recording_checksum(const cJSON *recording) {
  return hash_value(recording, cJSON_GetObjectItemCaseSensitive(recording, "checksum"));
}
