#include "populations/members.h"

#include "codec/network.h"
#include "codec/settings.h"

#include <assert.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Says which member, and which part of the request, an error is about.
static bool blame(const char *parameter, const char *name, size_t member, Error *error) {
  char path[sizeof error->field];
  snprintf(path, sizeof path, "%s.%s", parameter, name);
  return FAIL(error, error->kind, path, "%s of member %zu: %s", path, member, error->message);
}

// The first item of a list that has one for each member. A bare value will do for a list of one.
static const cJSON *first_item(const Members *members, const cJSON *list, const char *parameter,
                               Error *error) {
  size_t count = cJSON_IsArray(list) ? (size_t)cJSON_GetArraySize(list) : 1;
  if (count == members->count) {
    return cJSON_IsArray(list) ? list->child : list;
  }
  error_set(error, ERROR_INVALID, parameter,
            "%s must have an item for each of the %zu members, and it has %zu", list->string,
            members->count, count);
  return NULL;
}

static MemberArray *array_named(Members *members, const Layout *layout, const char *name,
                                Error *error) {
  const Field *field = network_field_named(layout, name, error);
  if (!field) {
    error_set(error, ERROR_INVALID, "networks", "networks.%.80s %s", name, error->message);
    return NULL;
  }
  size_t index = (size_t)(field - layout->fields);
  for (size_t i = 0; i < members->array_count; i++) {
    if (members->arrays[i].field == index) {
      return &members->arrays[i];
    }
  }
  members->arrays[members->array_count] = (MemberArray){index};
  return &members->arrays[members->array_count++];
}

static bool make_items(Members *members, MemberArray *array, Error *error) {
  if (!array->items) {
    array->items = (const cJSON **)calloc(members->count, sizeof(cJSON *));
    members->bytes += members->count * sizeof(cJSON *);
  }
  return array->items || FAIL_NO_MEMORY(error);
}

static bool read_lists(Members *members, MemberArray *array, const cJSON *list, Error *error) {
  const cJSON *item = first_item(members, list, "networks", error);
  if (!item || !make_items(members, array, error)) {
    return false;
  }
  for (size_t member = 0; member < members->count; member++, item = item->next) {
    array->items[member] = item;
  }
  return true;
}

static bool read_base64(Members *members, MemberArray *array, const Layout *layout,
                        const cJSON *text, Error *error) {
  const Field *field = &layout->fields[array->field];
  size_t width = field_count(field);
  size_t size = 0;
  array->values = json_read_base64(text, &size);
  if (!array->values || size != members->count * width * sizeof(float)) {
    return FAIL(error, ERROR_INVALID, "networks",
                "networks.%s must be the base64 of %zu little-endian float32 values: %zu for each "
                "of %zu members",
                field->name, members->count * width, width, members->count);
  }
  array->offsets = malloc(width * sizeof *array->offsets);
  if (!array->offsets) {
    return FAIL_NO_MEMORY(error);
  }
  for (size_t i = 0; i < width; i++) {
    array->offsets[i] = (uint32_t)field_element_offset(field, i);
  }
  members->bytes += size;
  return true;
}

// {NAME: an array whose first axis is the member}
static bool read_arrays(Members *members, const Layout *layout, const cJSON *networks,
                        Error *error) {
  const cJSON *given = NULL;
  cJSON_ArrayForEach (given, networks) {
    MemberArray *array = array_named(members, layout, given->string, error);
    if (!array) {
      return false;
    }
    bool read = cJSON_IsString(given) ? read_base64(members, array, layout, given, error)
                                      : read_lists(members, array, given, error);
    if (!read) {
      return false;
    }
  }
  return true;
}

// [{NAME: array} for each member], as group.create takes it.
static bool read_networks(Members *members, const Layout *layout, const cJSON *networks,
                          Error *error) {
  const cJSON *network = first_item(members, networks, "networks", error);
  if (!network) {
    return false;
  }
  for (size_t member = 0; member < members->count; member++, network = network->next) {
    const cJSON *given = NULL;
    cJSON_ArrayForEach (given, network) {
      MemberArray *array = array_named(members, layout, given->string, error);
      if (!array || !make_items(members, array, error)) {
        return false;
      }
      array->items[member] = given;
    }
  }
  return true;
}

static bool is_own_param(const Controller *controller, const Param *param) {
  for (ParamTables table = controller->params; table && *table; table++) {
    for (const Param *own = *table; own->name; own++) {
      if (own == param) {
        return true;
      }
    }
  }
  return false;
}

static bool read_param(Members *members, const Spec *spec, const cJSON *list, Error *error) {
  const Setting *shared = setting_named(&spec->settings, list->string, error);
  if (!shared) {
    return FAIL(error, error->kind, "member_params", "%s", error->message);
  }
  if (!shared->param->live || !is_own_param(spec->controller, shared->param)) {
    return FAIL(error, ERROR_INVALID, "member_params",
                "only the controller's own live parameters can differ between members, and %s is "
                "not one; give it in params",
                list->string);
  }
  const cJSON *item = first_item(members, list, "member_params", error);
  if (!item) {
    return false;
  }
  MemberParam *param = &members->params[members->param_count++];
  *param = (MemberParam){(size_t)(shared - spec->settings.items),
                         malloc(members->count * sizeof(double))};
  if (!param->values) {
    return FAIL_NO_MEMORY(error);
  }
  members->bytes += members->count * sizeof(double);
  for (size_t member = 0; member < members->count; member++, item = item->next) {
    Setting own = *shared;
    if (!setting_read_json(&own, item, error)) {
      return blame("member_params", list->string, member, error);
    }
    param->values[member] = own.value;
  }
  return true;
}

bool members_read(Members *members, const Model *model, const cJSON *request, Error *error) {
  members->count = (size_t)json_number(request, "count", 1);
  const cJSON *networks = json_member(request, "networks");
  bool read = cJSON_IsArray(networks) ? read_networks(members, &model->layout, networks, error)
                                      : read_arrays(members, &model->layout, networks, error);
  if (!read) {
    return false;
  }
  const cJSON *list = NULL;
  cJSON_ArrayForEach (list, json_member(request, "member_params")) {
    if (!read_param(members, &model->spec, list, error)) {
      return false;
    }
  }
  return true;
}

void members_clear(Members *members) {
  for (size_t i = 0; i < members->array_count; i++) {
    free((void *)members->arrays[i].items);
    free(members->arrays[i].values);
    free(members->arrays[i].offsets);
  }
  for (size_t i = 0; i < members->param_count; i++) {
    free(members->params[i].values);
  }
  members->array_count = members->param_count = 0;
}

// Whether these are floats that the field allows. It has no branch, since nearly all are.
static bool are_plain_floats(const Field *field, const float *values, size_t count) {
  bool is_bounded = field->low != 0 || field->high != 0;
  float low = is_bounded ? (float)field->low : -FLT_MAX;
  float high = is_bounded ? (float)field->high : FLT_MAX;
  int32_t all_within = 1;
  for (size_t i = 0; i < count; i++) {
    all_within &= (values[i] > low) & (values[i] < high);
  }
  return field->type == FIELD_F32 && all_within;
}

static bool give_values(const MemberArray *array, const Field *field, size_t member, State *state,
                        Error *error) {
  size_t width = field_count(field);
  const float *values = array->values + member * width;
  if (are_plain_floats(field, values, width)) {
    for (size_t i = 0; i < width; i++) {
      *floats_at(state, array->offsets[i]) = values[i] + 0.0f; // no -0, as in a session
    }
    return true;
  }
  for (size_t i = 0; i < width; i++) {
    if (!network_put_value(field, bytes_at(state, array->offsets[i]), (double)values[i], error)) {
      return false;
    }
  }
  return true;
}

bool member_network(const Members *members, size_t member, const Layout *layout, State *values,
                    GivenNetwork *given, Error *error) {
  assert(member < members->count && given->values == values);
  for (const MemberArray *array = members->arrays; array < members->arrays + members->array_count;
       array++) {
    const Field *field = &layout->fields[array->field];
    given->is_given[array->field] = array->values || array->items[member];
    if (!given->is_given[array->field]) {
      continue;
    }
    bool read = array->values ? give_values(array, field, member, values, error)
                              : network_read_field(field, values, array->items[member], error);
    if (!read) {
      return blame("networks", field->name, member, error);
    }
  }
  return true;
}

void member_settings(const Members *members, size_t member, Settings *settings) {
  for (size_t i = 0; i < members->param_count; i++) {
    settings->items[members->params[i].setting].value = members->params[i].values[member];
  }
}
