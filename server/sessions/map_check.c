#include "sessions/map_check.h"

#include "maze/map.h"
#include "maze/maze.h"
#include "sessions/recipe.h"

bool map_check(Map *map, Simd simd, Error *error) {
  const World *world = map->world;
  // The autopilot is rehearsed only for a controller that trains behind it.
  bool piloted =
      world == &maze_world && (!map->data || ((const MazeMap *)map->data)->waypoint_count > 0);
  const Controller *controller =
      controller_named(world, piloted ? "rangefinders" : "client", error);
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
