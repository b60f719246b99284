#include "json/writer.h"

#include "json/number.h"

#include <limits.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

enum { FIRST_CAPACITY = 1000, ESCAPE_MAX = 6, FLOATS_AT_ONCE = 16 };

void json_writer_free(JsonWriter *writer) {
  free(writer->text);
  *writer = (JsonWriter){0};
}

void json_writer_rewind(JsonWriter *writer) {
  *writer = (JsonWriter){.text = writer->text, .capacity = writer->capacity};
}

__attribute__((noinline)) static char *grow(JsonWriter *writer, size_t size) {
  size_t capacity = writer->capacity ? 2 * writer->capacity : FIRST_CAPACITY;
  if (capacity <= writer->length + size) {
    capacity = writer->length + size + FIRST_CAPACITY;
  }
  char *text = writer->failed ? NULL : realloc(writer->text, capacity);
  if (!text) {
    writer->failed = true;
    return NULL;
  }
  writer->text = text;
  writer->capacity = capacity;
  return text + writer->length;
}

// Room for `size` more bytes and one to spare, or NULL.
static inline char *reserve(JsonWriter *writer, size_t size) {
  return size < writer->capacity - writer->length ? writer->text + writer->length
                                                  : grow(writer, size);
}

static inline void commit(JsonWriter *writer, const char *end) {
  writer->length = (size_t)(end - writer->text);
}

// Room for a value of up to `size` bytes, after the comma that it needs.
static inline char *begin_value(JsonWriter *writer, size_t size) {
  char *at = reserve(writer, size + 1);
  if (at && writer->needs_comma) {
    *at++ = ',';
  }
  writer->needs_comma = true;
  return at;
}

static inline void put(JsonWriter *writer, char byte, bool needs_comma) {
  char *at = reserve(writer, 1);
  if (at) {
    *at = byte;
    writer->length++;
  }
  writer->needs_comma = needs_comma;
}

char *json_take(JsonWriter *writer) {
  put(writer, '\0', false);
  if (writer->failed) {
    json_writer_free(writer);
  }
  char *text = writer->text;
  *writer = (JsonWriter){0};
  return text;
}

void json_raw(JsonWriter *writer, const char *text, size_t length) {
  char *at = length ? begin_value(writer, length) : NULL;
  if (at) {
    commit(writer, mempcpy(at, text, length));
  }
}

void json_open_object(JsonWriter *writer) {
  json_raw(writer, "{", 1);
  writer->needs_comma = false;
}

void json_close_object(JsonWriter *writer) {
  put(writer, '}', true);
}

void json_open_list(JsonWriter *writer) {
  json_raw(writer, "[", 1);
  writer->needs_comma = false;
}

void json_close_list(JsonWriter *writer) {
  put(writer, ']', true);
}

JsonWriter *json_at(JsonWriter *writer, const char *key) {
  json_string(writer, key);
  put(writer, ':', false);
  return writer;
}

void json_null(JsonWriter *writer) {
  json_raw(writer, "null", 4);
}

void json_boolean(JsonWriter *writer, bool value) {
  json_raw(writer, value ? "true" : "false", value ? 4 : 5);
}

void json_integer(JsonWriter *writer, int64_t value) {
  char *at = begin_value(writer, NUMBER_TEXT_MAX);
  if (at) {
    commit(writer, at + number_print_integer(at, value));
  }
}

void json_float(JsonWriter *writer, float value) {
  char *at = begin_value(writer, NUMBER_TEXT_MAX);
  if (at) {
    commit(writer, at + number_print_float(at, value));
  }
}

void json_double(JsonWriter *writer, double value) {
  char *at = begin_value(writer, NUMBER_TEXT_MAX);
  if (at) {
    commit(writer, at + number_print_double(at, value));
  }
}

void json_floats(JsonWriter *writer, const float *values, size_t count) {
  json_open_list(writer);
  for (size_t first = 0; first < count; first += FLOATS_AT_ONCE) {
    size_t some = count - first < FLOATS_AT_ONCE ? count - first : FLOATS_AT_ONCE;
    char *at = begin_value(writer, some * NUMBER_TEXT_MAX);
    if (at) {
      commit(writer, at + number_print_floats(at, values + first, some));
    }
  }
  json_close_list(writer);
}

// Writes the character at `*text`, which is not plain ASCII, and moves past it.
static char *write_special(char *at, const uint8_t **text, const uint8_t *end) {
  uint8_t byte = **text;
  if (byte >= 0x80) {
    int length = u8_mblen(*text, (size_t)(end - *text));
    at = length > 0 ? mempcpy(at, *text, (size_t)length) : stpcpy(at, "\xEF\xBF\xBD");
    *text += length > 0 ? length : 1;
    return at;
  }
  ++*text;
  *at++ = '\\';
  if (byte >= ' ' || byte == '\n') {
    *at++ = (char)(byte == '\n' ? 'n' : byte);
    return at;
  }
  at = stpcpy(at, "u00");
  *at++ = (char)('0' + byte / 16);
  *at++ = "0123456789abcdef"[byte % 16];
  return at;
}

void json_string(JsonWriter *writer, const char *text) {
  if (!text) {
    json_null(writer);
    return;
  }
  const uint8_t *next = (const uint8_t *)text;
  const uint8_t *end = next + strlen(text);
  char *at = begin_value(writer, (size_t)(end - next) + 2);
  if (!at) {
    return;
  }
  *at++ = '"';
  while (next < end) {
    if (*next >= ' ' && *next < 0x80 && *next != '"' && *next != '\\') {
      *at++ = (char)*next++;
      continue;
    }
    commit(writer, at);
    at = reserve(writer, (size_t)(end - next) + ESCAPE_MAX + 1);
    if (!at) {
      return;
    }
    at = write_special(at, &next, end);
  }
  *at++ = '"';
  commit(writer, at);
}

void json_base64(JsonWriter *writer, const void *bytes, size_t size) {
  writer->failed |= size > INT_MAX / 2;
  char *at = writer->failed ? NULL : begin_value(writer, (size + 2) / 3 * 4 + 2);
  if (at) {
    *at++ = '"';
    at += EVP_EncodeBlock((unsigned char *)at, bytes, (int)size);
    *at++ = '"';
    commit(writer, at);
  }
}

void json_tree(JsonWriter *writer, const cJSON *value) {
  const cJSON *item;
  if (cJSON_IsNumber(value)) {
    json_double(writer, value->valuedouble);
  } else if (cJSON_IsString(value)) {
    json_string(writer, value->valuestring);
  } else if (cJSON_IsObject(value)) {
    json_open_object(writer);
    cJSON_ArrayForEach (item, value) {
      json_tree(json_at(writer, item->string), item);
    }
    json_close_object(writer);
  } else if (cJSON_IsArray(value)) {
    json_open_list(writer);
    cJSON_ArrayForEach (item, value) {
      json_tree(writer, item);
    }
    json_close_list(writer);
  } else if (cJSON_IsBool(value)) {
    json_boolean(writer, cJSON_IsTrue(value));
  } else if (cJSON_IsRaw(value)) {
    json_raw(writer, value->valuestring, strlen(value->valuestring));
  } else {
    json_null(writer);
  }
}
