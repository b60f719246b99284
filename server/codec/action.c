#include "codec/action.h"

static bool check_value(Space space, double value, Error *error) {
  if (value >= (double)space.low && value <= (double)space.high &&
      (!space.discrete || value == floor(value))) {
    return true;
  }
  return FAIL(error, ERROR_INVALID, "action", "%s must be %s from %g to %g",
              space.size == 1 ? "action" : "each value of action",
              space.discrete ? "a whole number" : "a number", (double)space.low,
              (double)space.high);
}

static bool wrong_size(Space space, Error *error) {
  if (space.size == 1) {
    return FAIL(error, ERROR_INVALID, "action", "action must be a list of one number");
  }
  return FAIL(error, ERROR_INVALID, "action", "this robot's action must be a list of %zu numbers",
              space.size);
}

bool action_check(Space space, const Action *action, Error *error) {
  for (size_t i = 0; i < ACTION_MAX; i++) {
    if (i >= space.size && action->values[i] != 0) {
      return wrong_size(space, error);
    }
    if (i < space.size && !check_value(space, (double)action->values[i], error)) {
      return false;
    }
  }
  return true;
}

bool action_read_json(Space space, const cJSON *given, Action *action, Error *error) {
  bool is_list = cJSON_IsArray(given);
  size_t count = is_list ? (size_t)cJSON_GetArraySize(given) : 1;
  if (count != space.size) {
    return wrong_size(space, error);
  }
  *action = (Action){0};
  const cJSON *item = is_list ? given->child : given;
  for (size_t i = 0; i < count; i++, item = item->next) {
    if (!check_value(space, item->valuedouble, error)) {
      return false;
    }
    action->values[i] = (float)item->valuedouble + 0.0f; // no -0, which some JSON libraries lose
  }
  return true;
}

void space_write(JsonWriter *writer, Space space) {
  json_open_object(writer);
  json_integer(json_at(writer, "size"), (int64_t)space.size);
  json_float(json_at(writer, "low"), space.low);
  json_float(json_at(writer, "high"), space.high);
  json_boolean(json_at(writer, "discrete"), space.discrete);
  json_close_object(writer);
}
