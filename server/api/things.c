#include "api/things.h"

#include "sessions/map_lookup.h"

#include <stdio.h>

Thing thing_of_session(const Sessions *sessions, Caller caller, const SessionRow *row) {
  bool is_own = caller.role != ROLE_GUEST && caller.user == row->owner;
  const Group *group = is_own ? NULL : group_of_member(sessions, row->id);
  return (Thing){THING_SESSION, row->owner, row->id, NULL, group ? group->row.id : 0};
}

static bool name_map(const Request *request, Allow allow, const char *name, Thing *map,
                     Error *error) {
  const char *slash = strchr(name, '/');
  *map = (Thing){THING_MAP, request->caller.user, .name = slash ? slash + 1 : name};
  if (slash) {
    UserName owner;
    snprintf(owner.text, sizeof owner.text, "%.*s", (int)(slash - name), name);
    map->owner = access_user_named(request->api->access, owner.text);
  }
  if (map->owner != NOBODY &&
      access_check(request->api->access, request->caller, allow, map, error)) {
    return true;
  }
  return map->owner != NOBODY && error->kind == ERROR_FORBIDDEN
             ? false
             : no_such_thing(THING_MAP, name, error);
}

bool request_name_map(const Request *request, const char *name, Thing *map, Error *error) {
  return name_map(request, request->allow, name, map, error);
}

Map *request_find_map(const Request *request, const char *name, Error *error) {
  Thing thing;
  if (!name_map(request, ALLOW_SHARED, name, &thing, error)) {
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

bool request_read_recipe(const Request *request, Recipe *recipe, const char **map_name,
                         Error *error) {
  const World *world = world_named(param_text(request, "world"), error);
  Map *map = world ? request_read_map(request, world, map_name, error) : NULL;
  bool read = map && recipe_read(recipe, request->params, map, error);
  map_release(map);
  return read;
}

void write_owner(const Request *request, int64_t owner) {
  json_string(json_at(rpc_result(request->call), "owner"),
              owner == NOBODY ? NULL : access_user_name(request->api->access, owner).text);
}
