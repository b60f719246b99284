#include "codec/network.h"

#include "json/suggestion.h"

#include <math.h>
#include <stdio.h>

size_t network_size(const Layout *layout) {
  size_t size = 0;
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    size += field->learned ? field_rows(field) * field_columns(field) : 0;
  }
  return size;
}

static void write_field(JsonWriter *writer, const Field *field, const State *state) {
  if (field->columns == 0) {
    json_float(writer, *(const float *)field_row(field, state, 0));
  } else if (field->rows == 0) {
    json_floats(writer, field_row(field, state, 0), field->columns);
  } else {
    json_open_list(writer);
    for (size_t row = 0; row < field->rows; row++) {
      json_floats(writer, field_row(field, state, row), field->columns);
    }
    json_close_list(writer);
  }
}

void network_write_json(JsonWriter *writer, const Layout *layout, const State *state) {
  json_open_object(writer);
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    if (field->learned) {
      write_field(json_at(writer, field->name), field, state);
    }
  }
  json_close_object(writer);
}

// A list's first item if it has `count`. A bare value will do for a list of one.
static const cJSON *first_of(const cJSON *value, size_t count) {
  if (cJSON_IsArray(value)) {
    return (size_t)cJSON_GetArraySize(value) == count ? value->child : NULL;
  }
  return count == 1 ? value : NULL;
}

static bool wrong_shape(const Field *field, Error *error) {
  return field->rows ? FAIL(error, ERROR_INVALID, "", "must be %zu rows of %zu numbers",
                            field->rows, field->columns)
                     : FAIL(error, ERROR_INVALID, "", "must be %zu numbers", field_columns(field));
}

static bool read_row(const Field *field, float *values, const cJSON *list, Error *error) {
  const cJSON *item = first_of(list, field_columns(field));
  for (size_t column = 0; column < field_columns(field); column++, item = item->next) {
    if (!item || !cJSON_IsNumber(item)) {
      return wrong_shape(field, error);
    }
    values[column] = (float)item->valuedouble + 0.0f; // no -0, which some JSON libraries lose
    if (!field_allows(field, (double)values[column])) {
      return FAIL(error, ERROR_INVALID, "", "holds %g, which is not from %g to %g",
                  item->valuedouble, field->low, field->high);
    }
  }
  return true;
}

static bool read_field(const Field *field, State *state, const cJSON *value, Error *error) {
  const cJSON *list = field->rows ? first_of(value, field->rows) : value;
  for (size_t row = 0; row < field_rows(field); row++, list = list->next) {
    if (!list) {
      return wrong_shape(field, error);
    }
    if (!read_row(field, field_row(field, state, row), list, error)) {
      return false;
    }
  }
  return true;
}

static bool no_such_field(const Layout *layout, const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    if (field->learned) {
      suggestion_offer(&suggestion, field->name);
    }
  }
  return FAIL(error, ERROR_INVALID, "", "is not among this controller's weights%s",
              suggestion_text(&suggestion));
}

bool network_read_json(const Layout *layout, State *state, const cJSON *object, Error *error) {
  const cJSON *member = NULL;
  cJSON_ArrayForEach (member, object) {
    const Field *field = layout_find(layout, member->string);
    if (field && field->learned ? !read_field(field, state, member, error)
                                : !no_such_field(layout, member->string, error)) {
      char path[sizeof error->field];
      snprintf(path, sizeof path, "network.%s", member->string);
      return FAIL(error, ERROR_INVALID, path, "%s %s", path, error->message);
    }
  }
  return true;
}
