#include "sessions/map_check.h"

#include "sessions/recipe.h"

bool map_check(Map *map, Simd simd, Error *error) {
  const World *world = map->world;
  const Controller *controller = controller_named(world, map_checking_controller(map), error);
  Recipe recipe;
  if (!controller || !recipe_start(&recipe, world, controller, map, error)) {
    return false;
  }
  Model *model = world->model_create(&recipe.spec, simd, error);
  if (model) {
    world->model_destroy(model);
  }
  recipe_clear(&recipe);
  return model != NULL;
}
