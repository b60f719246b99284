#include "api/things.h"

#include "sessions/map_lookup.h"

#include <stdio.h>

Thing thing_of_session(const Sessions *sessions, Caller caller, const SessionRow *row) {
  bool is_own = caller.role != ROLE_GUEST && caller.user == row->owner;
  const Group *group = is_own ? NULL : group_of_member(sessions, row->id);
  return (Thing){THING_SESSION, row->owner, row->id, NULL, group ? group->row.id : 0};
}

static bool name_document(const Request *request, Allow allow, ThingKind kind, const char *name,
                          Thing *thing, Error *error) {
  const char *slash = strchr(name, '/');
  *thing = (Thing){kind, request->caller.user, .name = slash ? slash + 1 : name};
  if (slash) {
    UserName owner;
    snprintf(owner.text, sizeof owner.text, "%.*s", (int)(slash - name), name);
    thing->owner = access_user_named(request->api->access, owner.text);
  }
  if (thing->owner == NOBODY) {
    return no_such_thing(kind, name, error);
  }
  if (access_check(request->api->access, request->caller, allow, thing, error)) {
    return true;
  }
  if (error->kind == ERROR_FORBIDDEN) {
    return false;
  }
  return no_such_thing(kind, name, error); // under the name as it was given
}

bool request_name_document(const Request *request, ThingKind kind, const char *name, Thing *thing,
                           Error *error) {
  return name_document(request, request->allow, kind, name, thing, error);
}

Map *request_find_map(const Request *request, const char *name, Error *error) {
  Thing thing;
  if (!name_document(request, ALLOW_SHARED, THING_MAP, name, &thing, error)) {
    return NULL;
  }
  Map *map = map_by_name(&request->account->models, request->api->sessions->disk.store, thing.owner,
                         thing.name, error);
  if (!map && error->kind == ERROR_NOT_FOUND && thing.name != name) {
    no_such_thing(THING_MAP, name, error); // with no suggestion from among another's names
  }
  return map;
}

Map *request_read_map(const Request *request, const World *world, const char **name, Error *error) {
  const cJSON *value = json_member(request->params, "map");
  *name = value ? cJSON_GetStringValue(value) : map_builtin_name(world, 0);
  if (!value) {
    return map_builtin(*name, error);
  }
  return *name ? request_find_map(request, *name, error) : map_read_json(value, "map", error);
}

void write_owner(const Request *request, int64_t owner) {
  json_string(json_at(rpc_result(request->call), "owner"),
              owner == NOBODY ? NULL : access_user_name(request->api->access, owner).text);
}
