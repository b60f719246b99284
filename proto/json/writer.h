// Writes compact JSON into a buffer that grows. Commas are placed for the caller. A writer starts
// as zeros; running out of memory sets `failed`, which the caller checks once, at the end.
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  char *text; // not NUL-terminated; see json_take
  size_t length, capacity;
  bool needs_comma;
  bool failed;
} JsonWriter;

void json_writer_free(JsonWriter *writer);
// Empties the writer and keeps its buffer.
void json_writer_rewind(JsonWriter *writer);
// The text with a NUL after it, for the caller to free; NULL if the writer failed. Leaves zeros.
char *json_take(JsonWriter *writer);

void json_open_object(JsonWriter *writer);
void json_close_object(JsonWriter *writer);
void json_open_list(JsonWriter *writer);
void json_close_list(JsonWriter *writer);
// Names the next value of an object: json_integer(json_at(writer, "tick"), tick).
JsonWriter *json_at(JsonWriter *writer, const char *key);

void json_null(JsonWriter *writer);
void json_boolean(JsonWriter *writer, bool value);
void json_integer(JsonWriter *writer, int64_t value);
// The fewest digits that give the same bits back. What is not finite is null.
void json_float(JsonWriter *writer, float value);
void json_double(JsonWriter *writer, double value);
void json_floats(JsonWriter *writer, const float *values, size_t count); // a whole list
// NULL is written as null. Bytes that are not UTF-8, as in a message cut short, become U+FFFD.
void json_string(JsonWriter *writer, const char *text);
void json_base64(JsonWriter *writer, const void *bytes, size_t size); // a string
void json_tree(JsonWriter *writer, const cJSON *value);
// One value, or several with commas between them, that is JSON already.
void json_raw(JsonWriter *writer, const char *text, size_t length);
