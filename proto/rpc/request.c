#include "rpc/request.h"

#include "json/reader.h"
#include "json/suggestion.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { VERSION, METHOD, PARAMS, ID, MEMBER_COUNT };

static const char *const member_names[MEMBER_COUNT] = {"jsonrpc", "method", "params", "id"};

static const cJSON no_params = {.type = cJSON_Object};

static bool blame(JsonFault *fault, const char *name, const char *problem) {
  return json_fault_at(fault, &(JsonPath){.key = name}, "%s", problem);
}

static bool refuse_member(const char *name, JsonFault *fault) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < MEMBER_COUNT; i++) {
    suggestion_offer(&suggestion, member_names[i]);
  }
  return json_fault_at(fault, &(JsonPath){.key = name}, "is not part of a request%s",
                       suggestion_text(&suggestion));
}

static bool is_id(const cJSON *id) {
  return id && id->type & (cJSON_Number | cJSON_String | cJSON_NULL | cJSON_Raw);
}

static bool read_members(const cJSON *source, const cJSON **members, JsonFault *fault) {
  if (!cJSON_IsObject(source)) {
    *fault = (JsonFault){.message = "a request must be an object"};
    return false;
  }
  const cJSON *member;
  cJSON_ArrayForEach (member, source) {
    size_t i = 0;
    while (i < MEMBER_COUNT && strcmp(member->string, member_names[i]) != 0) {
      i++;
    }
    if (i == MEMBER_COUNT) {
      return refuse_member(member->string, fault);
    }
    if (members[i]) {
      return blame(fault, member->string, "is given twice");
    }
    members[i] = member;
  }
  return true;
}

static bool check_members(const cJSON **members, JsonFault *fault) {
  const char *version = cJSON_GetStringValue(members[VERSION]);
  if (!version || strcmp(version, "2.0") != 0) {
    return blame(fault, "jsonrpc", "must be \"2.0\"");
  }
  if (!cJSON_GetStringValue(members[METHOD])) {
    return blame(fault, "method", "must be a string");
  }
  if (members[ID] && !is_id(members[ID])) {
    return blame(fault, "id", "must be a string, a number or null");
  }
  return !members[PARAMS] || members[PARAMS]->type & (cJSON_Object | cJSON_Array | cJSON_NULL) ||
         blame(fault, "params", "must be an object");
}

static void refuse_method(const Catalog *catalog, const char *name, JsonWriter *error) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < catalog->count; i++) {
    if (catalog->methods[i].handler) {
      suggestion_offer(&suggestion, catalog->methods[i].name);
    }
  }
  char message[256];
  snprintf(message, sizeof message, "there is no method \"%.80s\"%s", name,
           suggestion_text(&suggestion));
  catalog_write_error(catalog, error, "method_not_found", "", message, NULL);
}

static bool check_params(const Method *method, const cJSON *params, JsonFault *fault) {
  if (cJSON_IsArray(params)) {
    *fault = (JsonFault){.message = "parameters go by name: params must be an object, not a list"};
    return false;
  }
  if (!json_check_values(params, "", fault)) {
    return false;
  }
  json_schema_forgive(method->params, (cJSON *)params); // the tree is the message's own
  return json_schema_check(method->params, params, "", fault);
}

RpcRequest rpc_request_check(const Catalog *catalog, const cJSON *source, JsonWriter *error) {
  const cJSON *members[MEMBER_COUNT] = {0};
  JsonFault fault;
  if (!read_members(source, members, &fault) || !check_members(members, &fault)) {
    catalog_write_error(catalog, error, "invalid_request", fault.field, fault.message, NULL);
    const cJSON *id = json_member(source, "id");
    return (RpcRequest){.id = is_id(id) ? id : NULL};
  }
  RpcRequest request = {
      .id = members[ID],
      .is_notification = !members[ID],
      .params = members[PARAMS] && members[PARAMS]->child ? members[PARAMS] : &no_params,
  };
  const char *name = cJSON_GetStringValue(members[METHOD]);
  const Method *method = catalog_find(catalog, name);
  if (!method || !method->handler) {
    refuse_method(catalog, name, error);
  } else if (!check_params(method, request.params, &fault)) {
    catalog_write_error(catalog, error, fault.over_limit ? "limit" : "invalid_params", fault.field,
                        fault.message, NULL);
  } else {
    request.method = method;
  }
  return request;
}

static cJSON *long_id(const cJSON *source) {
  const cJSON *id = json_member(source, "id");
  return id && fabs(id->valuedouble) >= 0x1p53 ? (cJSON *)id : NULL;
}

static bool keep_long_id(const cJSON *source, JsonSpan whole) {
  cJSON *id = long_id(source);
  if (!id) {
    return true;
  }
  JsonSpan span = json_next_span(whole, (JsonSpan){0});
  for (const cJSON *member = source->child; member != id; member = member->next) {
    span = json_next_span(whole, span);
  }
  id->type = cJSON_Raw;
  id->valuestring = strndup(span.text, span.length);
  return id->valuestring;
}

bool rpc_request_keep_long_ids(cJSON *root, const char *text, size_t length) {
  JsonSpan whole = {text, length};
  if (!cJSON_IsArray(root)) {
    return keep_long_id(root, whole);
  }
  // The text is scanned again only as far as the last such id.
  JsonSpan span = {0};
  const cJSON *unscanned = root->child;
  const cJSON *source;
  cJSON_ArrayForEach (source, root) {
    for (; long_id(source) && unscanned != source->next; unscanned = unscanned->next) {
      span = json_next_span(whole, span);
    }
    if (!keep_long_id(source, span)) {
      return false;
    }
  }
  return true;
}
