#include "codec/network.h"

#include "codec/json_sink.h"
#include "json/suggestion.h"

#include <math.h>
#include <stdio.h>

size_t network_size(const Layout *layout) {
  size_t size = 0;
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    size += field->learned ? field_count(field) : 0;
  }
  return size;
}

void network_write_json(JsonWriter *writer, const Layout *layout, const State *state) {
  JsonSink sink = json_sink(writer);
  json_open_object(writer);
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    if (field->learned) {
      field_to_sink(sink_at(&sink.sink, field->name), field, state);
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
  FieldShape shape = field_shape(field);
  if (shape.rank == 0) {
    return FAIL(error, ERROR_INVALID, "", "must be a number");
  }
  char lists[120] = "";
  size_t length = 0;
  for (size_t axis = 0; axis + 1 < shape.rank; axis++) {
    length += (size_t)snprintf(lists + length, sizeof lists - length, "%zu %s of ",
                               shape.sizes[axis], axis + 2 == shape.rank ? "rows" : "lists");
  }
  return FAIL(error, ERROR_INVALID, "", "must be %s%zu numbers", lists,
              shape.sizes[shape.rank - 1]);
}

bool network_put_value(const Field *field, void *place, double given, Error *error) {
  bool is_real = field->type == FIELD_F32;
  float real = (float)given + 0.0f; // no -0, which some JSON libraries lose
  if (!isfinite(real)) {
    return FAIL(error, ERROR_INVALID, "", "holds %g, which is %s", given,
                isnan(given) ? "not a number" : "too large");
  }
  if (!field_allows(field, is_real ? (double)real : given)) {
    return FAIL(error, ERROR_INVALID, "", "holds %g, which is not from %g to %g", given, field->low,
                field->high);
  }
  if (is_real) {
    *(float *)place = real;
    return true;
  }
  if (given != floor(given)) {
    return FAIL(error, ERROR_INVALID, "", "holds %g, which is not a whole number", given);
  }
  *(int32_t *)place = (int32_t)given;
  return true;
}

static bool read_value(const Field *field, void *place, const cJSON *item, Error *error) {
  if (cJSON_IsNumber(item)) {
    return network_put_value(field, place, item->valuedouble, error);
  }
  if (cJSON_IsBool(item) && field->type != FIELD_F32) {
    return network_put_value(field, place, cJSON_IsTrue(item), error);
  }
  return wrong_shape(field, error);
}

// Reads the values of one axis and those after it, of which the first is at `index`.
static bool read_axis(const Field *field, State *state, const cJSON *value, size_t axis,
                      size_t *index, Error *error) {
  FieldShape shape = field_shape(field);
  if (axis == shape.rank) {
    const cJSON *item = axis == 0 ? first_of(value, 1) : value;
    return read_value(field, field_element(field, state, (*index)++), item, error);
  }
  const cJSON *item = first_of(value, shape.sizes[axis]);
  for (size_t i = 0; i < shape.sizes[axis]; i++, item = item->next) {
    if (!item) {
      return wrong_shape(field, error);
    }
    if (!read_axis(field, state, item, axis + 1, index, error)) {
      return false;
    }
  }
  return true;
}

bool network_read_field(const Field *field, State *state, const cJSON *value, Error *error) {
  return read_axis(field, state, value, 0, &(size_t){0}, error);
}

const Field *network_field_named(const Layout *layout, const char *name, Error *error) {
  const Field *found = layout_find_learned(layout, name);
  if (found) {
    return found;
  }
  Suggestion suggestion = {.typed = name};
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    if (field->learned) {
      suggestion_offer(&suggestion, field->name);
    }
  }
  error_set(error, ERROR_INVALID, "", "is not among this controller's weights%s",
            suggestion_text(&suggestion));
  return NULL;
}

bool network_read_json(const Layout *layout, State *state, const cJSON *object, Error *error) {
  const cJSON *member = NULL;
  cJSON_ArrayForEach (member, object) {
    const Field *field = network_field_named(layout, member->string, error);
    if (!field || !network_read_field(field, state, member, error)) {
      char path[sizeof error->field];
      snprintf(path, sizeof path, "network.%s", member->string);
      return FAIL(error, ERROR_INVALID, path, "%s %s", path, error->message);
    }
  }
  return true;
}
