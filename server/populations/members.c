#include "populations/members.h"

#include "codec/listed.h"
#include "codec/network.h"
#include "codec/settings.h"

#include <assert.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Says which member, and which part of the request, an error is about.
static bool fail_for_member(const char *parameter, const char *name, size_t member, Error *error) {
  char path[sizeof error->field];
  snprintf(path, sizeof path, "%s.%s", parameter, name);
  return FAIL(error, error->kind, path, "%s of member %zu: %s", path, member, error->message);
}

// The first item of a list that has one for each member. A bare value will do for a list of one.
static const cJSON *first_item(const Members *members, const cJSON *list, const char *parameter,
                               Error *error) {
  size_t count = listed_count(list);
  if (count == members->count) {
    return first_listed(list);
  }
  error_set(error, ERROR_INVALID, parameter,
            "%s must have an item for each of the %zu members, and it has %zu", list->string,
            members->count, count);
  return NULL;
}

static MemberArray *array_named(Members *members, const Layout *layout, const char *parameter,
                                const char *name, Error *error) {
  const Field *field = network_field_named(layout, name, error);
  if (!field) {
    error_set(error, ERROR_INVALID, parameter, "%s.%.80s %s", parameter, name, error->message);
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

static bool find_offsets(MemberArray *array, const Field *field, Error *error) {
  size_t width = field_count(field);
  array->offsets = malloc(width * sizeof *array->offsets);
  if (!array->offsets) {
    return FAIL_NO_MEMORY(error);
  }
  for (size_t i = 0; i < width; i++) {
    array->offsets[i] = (uint32_t)field_element_offset(field, i);
  }
  return true;
}

static bool read_base64(Members *members, MemberArray *array, const Layout *layout,
                        const cJSON *text, Error *error) {
  const Field *field = &layout->fields[array->field];
  size_t width = field_count(field);
  size_t size = 0;
  array->rows = array->decoded = json_read_base64(text, &size);
  array->stride = width * sizeof(float);
  if (!array->rows || size != members->count * array->stride) {
    return FAIL(error, ERROR_INVALID, "networks",
                "networks.%s must be the base64 of %zu little-endian float32 values: %zu for each "
                "of %zu members",
                field->name, members->count * width, width, members->count);
  }
  members->bytes += size;
  return find_offsets(array, field, error);
}

// {NAME: an array whose first axis is the member}
static bool read_arrays(Members *members, const Layout *layout, const cJSON *networks,
                        Error *error) {
  const cJSON *given = NULL;
  cJSON_ArrayForEach (given, networks) {
    MemberArray *array = array_named(members, layout, "networks", given->string, error);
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
      MemberArray *array = array_named(members, layout, "networks", given->string, error);
      if (!array || !make_items(members, array, error)) {
        return false;
      }
      array->items[member] = given;
    }
  }
  return true;
}

// The attachment has a row for each member, which holds the arrays that `names` lists, in order.
static bool read_attached(Members *members, const Layout *layout, const cJSON *names,
                          const PopulationRequest *request, Error *error) {
  size_t first = members->array_count;
  size_t width = 0;
  for (const cJSON *name = first_listed(names); name; name = next_listed(names, name)) {
    size_t count_before = members->array_count;
    MemberArray *array = array_named(members, layout, "attached", name->valuestring, error);
    if (!array) {
      return false;
    }
    if (members->array_count == count_before) {
      return FAIL(error, ERROR_INVALID, "attached", "%s is given twice in attached and networks",
                  name->valuestring);
    }
    width += field_count(&layout->fields[array->field]);
  }
  size_t stride = width * sizeof(float);
  if (request->attachment_size != members->count * stride) {
    return FAIL(error, ERROR_INVALID, "attached",
                "the attachment has %zu bytes, and must have %zu: %zu little-endian float32 values "
                "for each of %zu members",
                request->attachment_size, members->count * stride, width, members->count);
  }
  const char *rows = request->attachment;
  for (MemberArray *array = members->arrays + first; array < members->arrays + members->array_count;
       array++) {
    const Field *field = &layout->fields[array->field];
    array->rows = rows;
    array->stride = stride;
    rows += field_count(field) * sizeof(float);
    if (!find_offsets(array, field, error)) {
      return false;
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
      return fail_for_member("member_params", list->string, member, error);
    }
    param->values[member] = own.value;
  }
  return true;
}

bool members_read(Members *members, const Model *model, const PopulationRequest *request,
                  Error *error) {
  const cJSON *params = request->params;
  assert(members->count > 0);
  const cJSON *networks = json_member(params, "networks");
  bool read = cJSON_IsArray(networks) ? read_networks(members, &model->layout, networks, error)
                                      : read_arrays(members, &model->layout, networks, error);
  if (!read ||
      !read_attached(members, &model->layout, json_member(params, "attached"), request, error)) {
    return false;
  }
  const cJSON *list = NULL;
  cJSON_ArrayForEach (list, json_member(params, "member_params")) {
    if (!read_param(members, &model->spec, list, error)) {
      return false;
    }
  }
  return true;
}

void members_clear(Members *members) {
  for (size_t i = 0; i < members->array_count; i++) {
    free((void *)members->arrays[i].items);
    free(members->arrays[i].decoded);
    free(members->arrays[i].offsets);
  }
  for (size_t i = 0; i < members->param_count; i++) {
    free(members->params[i].values);
  }
  members->array_count = members->param_count = 0;
}

static float value_at(const char *row, size_t index) {
  float value;
  memcpy(&value, row + index * sizeof value, sizeof value);
  return value;
}

// Whether these are floats that the field allows. It has no branch, since nearly all are.
static bool are_plain_floats(const Field *field, const char *row, size_t count) {
  bool is_bounded = field->low != 0 || field->high != 0;
  float low = is_bounded ? (float)field->low : -FLT_MAX;
  float high = is_bounded ? (float)field->high : FLT_MAX;
  int32_t all_within = 1;
  for (size_t i = 0; i < count; i++) {
    float value = value_at(row, i);
    all_within &= (value > low) & (value < high);
  }
  return field->type == FIELD_F32 && all_within;
}

static bool give_values(const MemberArray *array, const Field *field, size_t member, State *state,
                        Error *error) {
  size_t width = field_count(field);
  const char *row = array->rows + member * array->stride;
  if (are_plain_floats(field, row, width)) {
    for (size_t i = 0; i < width; i++) {
      *floats_at(state, array->offsets[i]) = value_at(row, i) + 0.0f; // no -0, as in a session
    }
    return true;
  }
  for (size_t i = 0; i < width; i++) {
    if (!network_put_value(field, bytes_at(state, array->offsets[i]), (double)value_at(row, i),
                           error)) {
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
    given->is_given[array->field] = array->rows || array->items[member];
    if (!given->is_given[array->field]) {
      continue;
    }
    bool read = array->rows ? give_values(array, field, member, values, error)
                            : network_read_field(field, values, array->items[member], error);
    if (!read) {
      bool is_attached = array->rows && !array->decoded;
      return fail_for_member(is_attached ? "attached" : "networks", field->name, member, error);
    }
  }
  return true;
}

void member_settings(const Members *members, size_t member, Settings *settings) {
  for (size_t i = 0; i < members->param_count; i++) {
    settings->items[members->params[i].setting].value = members->params[i].values[member];
  }
}
