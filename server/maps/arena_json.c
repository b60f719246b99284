#include "maps/formats.h"
#include "json/reader.h"

#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "base64 readings are copied as they are");

static float *read_list(const cJSON *list, size_t *size) {
  *size = (size_t)cJSON_GetArraySize(list) * sizeof(float);
  float *readings = calloc(1, *size + 1);
  size_t count = 0;
  for (const cJSON *item = list->child; readings && item; item = item->next) {
    readings[count++] = (float)item->valuedouble;
  }
  return readings;
}

static bool read_readings(float **readings, size_t count, const cJSON *object, const char *key,
                          Error *error) {
  const cJSON *value = json_member(object, key);
  size_t size = 0;
  *readings = cJSON_IsArray(value) ? read_list(value, &size) : json_read_base64(value, &size);
  if (!*readings) {
    return cJSON_IsArray(value) ? FAIL_NO_MEMORY(error)
                                : FAIL(error, ERROR_INVALID, "", "%s is not base64", key);
  }
  if (size != count * sizeof(float)) {
    return FAIL(error, ERROR_INVALID, "",
                "%s holds %.15g readings, but rows x columns x headings is %zu", key,
                (double)size / sizeof(float), count);
  }
  for (size_t i = 0; i < count; i++) {
    float reading = (*readings)[i] = stored_number((double)(*readings)[i]);
    if (!(fabsf(reading) <= MAP_NUMBER_MAX)) {
      return FAIL(error, ERROR_INVALID, "", "%s[%zu] must be a finite number from -%d to %d", key,
                  i, MAP_NUMBER_MAX, MAP_NUMBER_MAX);
    }
  }
  return true;
}

static double number_at(const cJSON *object, const char *key) {
  return json_member(object, key)->valuedouble;
}

bool arena_read_members(ArenaMap *arena, const cJSON *object, Error *error) {
  *arena = (ArenaMap){
      .left = stored_number(number_at(object, "left")),
      .bottom = stored_number(number_at(object, "bottom")),
      .right = stored_number(number_at(object, "right")),
      .top = stored_number(number_at(object, "top")),
      .columns = (size_t)number_at(object, "columns"),
      .rows = (size_t)number_at(object, "rows"),
      .headings = (size_t)number_at(object, "headings"),
  };
  if (arena->right - arena->left < MAP_ARENA_SIDE_MIN ||
      arena->top - arena->bottom < MAP_ARENA_SIDE_MIN) {
    return FAIL(error, ERROR_INVALID, "", "right must exceed left, and top bottom, by at least %g",
                (double)MAP_ARENA_SIDE_MIN);
  }
  double count = (double)arena->columns * (double)arena->rows * (double)arena->headings;
  if (count > ARENA_READINGS_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "rows x columns x headings is %.15g, past the limit of %d",
                count, ARENA_READINGS_MAX);
  }
  return read_readings(&arena->light, (size_t)count, object, "light", error) &&
         read_readings(&arena->sound, (size_t)count, object, "sound", error);
}

void arena_write_members(JsonWriter *writer, const ArenaMap *arena) {
  json_float(json_at(writer, "left"), arena->left);
  json_float(json_at(writer, "bottom"), arena->bottom);
  json_float(json_at(writer, "right"), arena->right);
  json_float(json_at(writer, "top"), arena->top);
  json_integer(json_at(writer, "columns"), (int64_t)arena->columns);
  json_integer(json_at(writer, "rows"), (int64_t)arena->rows);
  json_integer(json_at(writer, "headings"), (int64_t)arena->headings);
  size_t size = arena->columns * arena->rows * arena->headings * sizeof(float);
  json_base64(json_at(writer, "light"), arena->light, size);
  json_base64(json_at(writer, "sound"), arena->sound, size);
}
