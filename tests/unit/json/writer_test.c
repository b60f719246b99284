#include "suite.h"
#include "json/writer.h"

#include <stdlib.h>
#include <string.h>

static void expect(JsonWriter *writer, const char *expected) {
  char *text = json_take(writer);
  ck_assert_str_eq(text, expected);
  free(text);
}

TEST(commas_fall_between_values) {
  JsonWriter writer = {0};
  json_open_object(&writer);
  json_floats(json_at(&writer, "a"), (float[]){0, 0.33f}, 2);
  json_open_list(json_at(&writer, "b\""));
  json_floats(&writer, NULL, 0);
  json_raw(&writer, "", 0);
  json_raw(&writer, "1,2", 3);
  json_string(&writer, NULL);
  json_close_list(&writer);
  json_boolean(json_at(&writer, "c"), false);
  json_close_object(&writer);
  expect(&writer, "{\"a\":[0,0.33],\"b\\\"\":[[],1,2,null],\"c\":false}");
}

TEST(strings_are_escaped_and_mended) {
  JsonWriter writer = {0};
  json_string(&writer, "\\\n\x1f\tロ🤖\xE3\x83");
  expect(&writer, "\"\\\\\\n\\u001f\\u0009ロ🤖\uFFFD\uFFFD\"");
}

TEST(escapes_fit_wherever_the_buffer_ends) {
  char text[1100] = "";
  for (size_t length = 0; length < sizeof text - 1; length++) {
    text[length] = length % 3 ? 'a' : '\x01';
    JsonWriter writer = {0};
    json_string(&writer, text);
    cJSON *parsed = cJSON_ParseWithLength(writer.text, writer.length);
    ck_assert_str_eq(parsed->valuestring, text);
    cJSON_Delete(parsed);
    json_writer_free(&writer);
  }
}
