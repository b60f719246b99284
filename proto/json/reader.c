#include "json/reader.h"

#include "json/syntax.h"

#include <limits.h>
#include <math.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_KEYS = 12 };

typedef struct {
  size_t values; // passed so far, which is how a fault is found again in the text
  JsonFault *fault;
} Walk;

typedef struct {
  const cJSON *member;
  size_t place;
} Key;

static const JsonFault no_memory = {.over_limit = true, .message = "out of memory"};

static int compare_keys(const void *left, const void *right) {
  const Key *a = left;
  const Key *b = right;
  int order = strcmp(a->member->string, b->member->string);
  return order ? order : (a->place > b->place) - (a->place < b->place);
}

// Sorts, since a sender could choose keys that collide in a hash table.
static bool find_repeat_among_many(const cJSON *object, const cJSON **repeat) {
  size_t count = (size_t)cJSON_GetArraySize(object);
  Key *keys = malloc(count * sizeof *keys);
  if (!keys) {
    return false;
  }
  const cJSON *member = object->child;
  for (size_t i = 0; i < count; i++, member = member->next) {
    keys[i] = (Key){member, i};
  }
  qsort(keys, count, sizeof *keys, compare_keys);
  for (size_t i = 1; i < count && !*repeat; i++) {
    if (!strcmp(keys[i - 1].member->string, keys[i].member->string)) {
      *repeat = keys[i].member;
    }
  }
  free(keys);
  return true;
}

// False when out of memory.
static bool find_repeat(const cJSON *object, const cJSON **repeat) {
  size_t count = 0;
  for (const cJSON *member = object->child; member && !*repeat; member = member->next) {
    if (++count > FEW_KEYS) {
      return find_repeat_among_many(object, repeat);
    }
    if (json_member(object, member->string) != member) {
      *repeat = member;
    }
  }
  return true;
}

static bool check_value(Walk *walk, const cJSON *value, const JsonPath *path) {
  if (isinf(value->valuedouble)) {
    return json_fault_at(walk->fault, path, "is too large a number");
  }
  walk->values++;
  const cJSON *repeat = NULL;
  if (value->child && value->child->string && !find_repeat(value, &repeat)) {
    *walk->fault = no_memory;
    return false;
  }
  JsonPath step = {.parent = path};
  for (const cJSON *item = value->child; item; item = item->next, step.index++) {
    step.key = item->string;
    if (item == repeat) {
      return json_fault_at(walk->fault, &step, "is given twice");
    }
    if (!check_value(walk, item, &step)) {
      return false;
    }
  }
  return true;
}

bool json_check_values(const cJSON *value, const char *path, JsonFault *fault) {
  return check_value(&(Walk){.fault = fault}, value, &(JsonPath){.key = path});
}

static size_t byte_order_mark(const char *text, size_t length) {
  return length >= 3 && !memcmp(text, "\xEF\xBB\xBF", 3) ? 3 : 0;
}

cJSON *json_parse_syntax(const char *text, size_t length, JsonFault *fault) {
  text = length ? text : "";
  if (length >= 2 && (!memcmp(text, "\xFF\xFE", 2) || !memcmp(text, "\xFE\xFF", 2))) {
    *fault = (JsonFault){.message = "invalid JSON: the text is UTF-16; save it as UTF-8"};
    return NULL;
  }
  size_t mark = byte_order_mark(text, length);
  if (!syntax_check(text + mark, length - mark, fault)) {
    return NULL;
  }
  cJSON *root = cJSON_ParseWithLength(text + mark, length - mark);
  if (!root) {
    *fault = no_memory;
  }
  return root;
}

cJSON *json_parse(const char *text, size_t length, JsonFault *fault) {
  cJSON *root = json_parse_syntax(text, length, fault);
  Walk walk = {.fault = fault};
  if (root && !check_value(&walk, root, &(JsonPath){.key = ""})) {
    size_t mark = byte_order_mark(text, length);
    syntax_locate(text + mark, length - mark, walk.values, fault);
    cJSON_Delete(root);
    return NULL;
  }
  return root;
}

const cJSON *json_member(const cJSON *object, const char *key) {
  const cJSON *member = object ? object->child : NULL;
  for (; member && member->string; member = member->next) {
    if (member->string[0] == key[0] && !strcmp(member->string, key)) {
      return member;
    }
  }
  return NULL;
}

const char *json_text(const cJSON *object, const char *key) {
  return cJSON_GetStringValue(json_member(object, key));
}

double json_number(const cJSON *object, const char *key, double otherwise) {
  const cJSON *value = json_member(object, key);
  return cJSON_IsNumber(value) ? value->valuedouble : otherwise;
}

bool json_has_text(const cJSON *object, const char *key, const char *text) {
  const char *own = json_text(object, key);
  return own && strcmp(own, text) == 0;
}

static char *without_line_ends(const char *text) {
  char *copy = malloc(strlen(text) + 1);
  for (char *end = copy; end && (*end = *text); text++) {
    end += *text != '\n' && *text != '\r';
  }
  return copy;
}

static void *decode_base64(const char *text, size_t *size) {
  // OpenSSL would take spaces at either end, and padding anywhere.
  size_t digits = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
  size_t padding = strspn(text + digits, "=");
  size_t length = digits + padding;
  if (text[length] || length % 4 || padding > 2 || length > INT_MAX) {
    return NULL;
  }
  unsigned char *bytes = malloc(length / 4 * 3 + 1);
  if (bytes) {
    EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length);
    *size = length / 4 * 3 - padding;
  }
  return bytes;
}

void *json_read_base64(const cJSON *string, size_t *size) {
  const char *text = cJSON_GetStringValue(string);
  if (!text || !strchr(text, '\n')) {
    return text ? decode_base64(text, size) : NULL;
  }
  char *joined = without_line_ends(text);
  void *bytes = joined ? decode_base64(joined, size) : NULL;
  free(joined);
  return bytes;
}
