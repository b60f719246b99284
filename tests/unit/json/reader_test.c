#include "suite.h"
#include "json/reader.h"
#include "json/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *text, *message;
} refused[] = {
    {"", "ends too soon (line 1, column 1)"},
    {"{} x", "more text follows the value (line 1, column 4)"},
    {"[01]", "leading zero (line 1, column 2)"},
    {"[1.]", "after the point"},
    {"[1,\n 2,\n]", "a comma cannot come last (line 3, column 1)"},
    {"[\"é\" 1]", "expected ',' or ']' (line 1, column 6)"},
    {"[-Infinity]", "must be finite"},
    {"{'a':1}", "double quotes"},
    {"[1, // one\n2]", "no comments"},
    {"\"a\\u0000b\"", "\\u0000"},
    {"\"\\ud83e\"", "surrogate"},
    {"\"\\udd16\\ud83e\"", "surrogate"},
    {"\"C:\\maps\"", "unknown escape"},
    {"\"\xC0\xAF\"", "not UTF-8"},
    {"\"\xED\xA0\x80\"", "not UTF-8"},
    {"\"a\tb\"", "control characters"},
    {"\x01 1", "expected a value"},
    {"\xFF\xFE[", "UTF-16"},
    {"{\"a\":[0,\n1e999]}", "a[1] is too large a number (line 2, column 1)"},
    {"{\"m\":{\"a\":[1],\n\"\\u0061\":2}}", "m.a is given twice (line 2, column 10)"},
};

TEST_EACH(faults_are_named_and_located, sizeof refused / sizeof *refused) {
  JsonFault fault;
  ck_assert_ptr_null(json_parse(refused[_i].text, strlen(refused[_i].text), &fault));
  ck_assert_msg(strstr(fault.message, refused[_i].message), "got: %s", fault.message);
  ck_assert(!fault.over_limit);
}

static bool parses(const char *text, size_t length, JsonFault *fault) {
  cJSON *value = json_parse(text, length, fault);
  bool parsed = value;
  cJSON_Delete(value);
  return parsed;
}

TEST(a_byte_order_mark_is_skipped_and_names_match_exactly) {
  const char text[] = "\xEF\xBB\xBF{\"A\":1,\"a\":2}\r\n";
  JsonFault fault;
  cJSON *object = json_parse(text, strlen(text), &fault);
  ck_assert_int_eq(json_member(object, "a")->valueint, 2);
  ck_assert_ptr_null(json_member(object, "b"));
  cJSON_Delete(object);
}

TEST(nesting_and_long_numbers_stop_at_their_limits) {
  char text[128];
  JsonFault fault = {0};
  for (size_t over = 0; over < 2; over++) {
    size_t depth = JSON_DEPTH_MAX + over;
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    ck_assert(parses(text, 2 * depth, &fault) == !over && fault.over_limit == over);
    memset(text, '1', sizeof text);
    ck_assert(parses(text, JSON_NUMBER_LENGTH_MAX + over, &fault) == !over);
    ck_assert(fault.over_limit == over);
  }
}

TEST(too_many_values_are_refused) {
  JsonWriter writer = {0};
  json_open_list(&writer);
  for (int i = 0; i < JSON_VALUES_MAX; i++) {
    json_integer(&writer, 0);
  }
  json_close_list(&writer);
  JsonFault fault;
  ck_assert(!parses(writer.text, writer.length, &fault) && fault.over_limit);
  json_writer_free(&writer);
}

TEST_EACH(a_repeat_is_found_among_many_keys, 2) {
  JsonWriter writer = {0};
  json_open_object(&writer);
  for (int i = 0; i < 100000 + _i; i++) {
    char key[16];
    snprintf(key, sizeof key, "k%d", (i + 777) % 100000);
    json_null(json_at(&writer, key));
  }
  json_close_object(&writer);
  JsonFault fault = {0};
  ck_assert(parses(writer.text, writer.length, &fault) == !_i);
  ck_assert_str_eq(fault.field, _i ? "k777" : "");
  json_writer_free(&writer);
}

TEST(base64_follows_rfc_4648) {
  const char *const encoded[] = {"\"\"", "\"Zg==\"", "\"Zm8=\"", "\"Zm9v\"", "\"Zm9vYg==\""};
  for (size_t length = 0; length < 5; length++) {
    JsonWriter writer = {0};
    json_base64(&writer, "foob", length);
    char *text = json_take(&writer);
    ck_assert_str_eq(text, encoded[length]);
    cJSON *string = cJSON_Parse(text);
    size_t size = 99;
    char *bytes = json_read_base64(string, &size);
    ck_assert(bytes && size == length && !memcmp(bytes, "foob", length));
    free(bytes);
    free(text);
    cJSON_Delete(string);
  }
  size_t joined_size = 0;
  cJSON lines = {.type = cJSON_String, .valuestring = "Zm9v\r\nYg==\n"};
  char *joined = json_read_base64(&lines, &joined_size);
  ck_assert(joined && joined_size == 4 && !memcmp(joined, "foob", 4));
  free(joined);
  const char *const bad[] = {"Zg", " Zg=", "Z===", "Zg==Zg==", "Zm9-", "Zm9v\t"};
  for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
    size_t size;
    cJSON string = {.type = cJSON_String, .valuestring = (char *)bad[i]};
    ck_assert_ptr_null(json_read_base64(&string, &size));
  }
}
