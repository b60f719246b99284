#include "sessions/attributes.h"

#include "codec/json_sink.h"
#include "codec/listed.h"
#include "json/suggestion.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char prefix[] = "state.";

typedef struct {
  const Field *field;
  bool is_whole;
  size_t index; // in row-major order, unless it is whole
} AttributePart;

// The controller's fields follow the observation. The interpreter keeps some there for itself, and
// their names have a dot or a space, which no attribute's can.
static bool is_attribute(const Model *model, const Field *field) {
  return model->spec.rule && field->offset > model->agent.observation_at &&
         !strpbrk(field->name, ". ");
}

static void describe_attribute(JsonWriter *writer, const Field *field) {
  FieldShape shape = field_shape(field);
  json_open_object(writer);
  json_string(json_at(writer, "name"), field->name);
  json_open_list(json_at(writer, "shape"));
  for (size_t axis = 0; axis < shape.rank; axis++) {
    json_integer(writer, (int64_t)shape.sizes[axis]);
  }
  json_close_list(writer);
  json_boolean(json_at(writer, "in_network"), field->learned);
  json_close_object(writer);
}

void attributes_describe(JsonWriter *writer, const Model *model) {
  json_open_list(writer);
  for (size_t i = 0; i < model->layout.count; i++) {
    if (is_attribute(model, &model->layout.fields[i])) {
      describe_attribute(writer, &model->layout.fields[i]);
    }
  }
  json_close_list(writer);
}

bool is_attribute_path(const char *name) {
  return strncmp(name, prefix, strlen(prefix)) == 0 && strlen(name) < ATTRIBUTE_PATH_SIZE;
}

static const Field *find_attribute(const Model *model, const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < model->layout.count; i++) {
    const Field *field = &model->layout.fields[i];
    if (is_attribute(model, field) && strcmp(field->name, name) == 0) {
      return field;
    }
  }
  for (size_t i = 0; i < model->layout.count; i++) {
    if (is_attribute(model, &model->layout.fields[i])) {
      suggestion_offer(&suggestion, model->layout.fields[i].name);
    }
  }
  error_set(error, ERROR_INVALID, "fields", "this session has no rule with an attribute \"%s\"%s",
            name, suggestion_text(&suggestion));
  return NULL;
}

// `text` is a dot and a number for each axis.
static bool read_index(AttributePart *part, const char *text, Error *error) {
  FieldShape shape = field_shape(part->field);
  size_t axis = 0;
  for (; axis < shape.rank && text[0] == '.' && isdigit((unsigned char)text[1]); axis++) {
    char *end = NULL;
    size_t index = strtoul(text + 1, &end, 10);
    if (index >= shape.sizes[axis]) {
      return FAIL(error, ERROR_INVALID, "fields", "axis %zu of %s has the indices 0 to %zu", axis,
                  part->field->name, shape.sizes[axis] - 1);
    }
    part->index = part->index * shape.sizes[axis] + index;
    text = end;
  }
  if (axis < shape.rank || *text != '\0') {
    return FAIL(error, ERROR_INVALID, "fields",
                "to name one number of %s, give an index for each axis; it has %zu",
                part->field->name, shape.rank);
  }
  return true;
}

static bool follow_path(AttributePart *part, const Model *model, const char *path, Error *error) {
  const char *start = path + strlen(prefix);
  size_t length = strcspn(start, ".");
  char name[ATTRIBUTE_PATH_SIZE] = "";
  memcpy(name, start, length);
  *part = (AttributePart){find_attribute(model, name, error), .is_whole = start[length] == '\0'};
  if (!part->field) {
    return false;
  }
  return part->is_whole || read_index(part, start + length, error);
}

bool attribute_paths_check(const Model *model, const cJSON *names, Error *error) {
  for (const cJSON *name = first_listed(names); name; name = next_listed(names, name)) {
    AttributePart part;
    const char *path = name->valuestring;
    if (is_attribute_path(path) && !follow_path(&part, model, path, error)) {
      return false;
    }
  }
  return true;
}

size_t attribute_path_count(const Model *model, const char *path) {
  AttributePart part;
  Error error;
  if (!follow_path(&part, model, path, &error)) {
    return 0;
  }
  return part.is_whole ? field_count(part.field) : 1;
}

void attribute_path_write(JsonWriter *writer, const Model *model, const State *state,
                          const char *path) {
  AttributePart part;
  Error error;
  if (!follow_path(&part, model, path, &error)) {
    json_null(writer);
    return;
  }
  JsonSink sink = json_sink(writer);
  const void *number = field_element(part.field, state, part.index);
  if (part.is_whole) {
    field_to_sink(&sink.sink, part.field, state);
  } else if (part.field->type == FIELD_F32) {
    sink_real(&sink.sink, *(const float *)number);
  } else {
    sink_integer(&sink.sink, *(const int32_t *)number);
  }
}
