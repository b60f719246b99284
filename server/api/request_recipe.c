// The recipe that a call asks for, with its stored map and rule looked up. things.h declares this.
#include "api/rule_lookup.h"
#include "api/things.h"

bool request_read_recipe(const Request *request, Recipe *recipe, const char **map_name,
                         Error *error) {
  const World *world = world_named(param_text(request, "world"), error);
  Map *map = world ? request_read_map(request, world, map_name, error) : NULL;
  cJSON *params = map ? request_params_with_rule(request, error) : NULL;
  bool read = params && recipe_read(recipe, params, map, error);
  if (read && !json_member(params, "map") && !check_settings_suit_map(&recipe->spec, NULL, error)) {
    recipe_clear(recipe);
    read = false;
  }
  cJSON_Delete(params);
  map_release(map);
  return read;
}
