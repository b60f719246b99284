// A map in any format. One that is read must come back the same from its own JSON.
#include "exercise.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  Error error;
  Map *map = map_read_text((const char *)bytes, size, &error);
  if (!map) {
    return 0;
  }
  Map *again = map_read_text(map->json, map->json_length, &error);
  assert(again && strcmp(again->digest, map->digest) == 0);
  map_release(again);

  Recipe recipe = {0};
  Simulation simulation = {0};
  if (recipe_start(&recipe, map->world, controller_named(map->world, "client", &error), map,
                   &error) &&
      simulation_start(&simulation, fuzz_models(), &recipe, size, &error)) {
    exercise(&simulation);
  }
  simulation_clear(&simulation);
  recipe_clear(&recipe);
  map_release(map);
  return 0;
}
