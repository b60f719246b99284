// A map in any format. One that is read must come back the same from its own JSON. What follows the
// first form feed on a line of its own is given as the picture of a ROS map.
#include "exercise.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  Error error;
  MapSource source = {.content = {(const char *)bytes, (const char *)bytes + size}};
  const char *mark = memmem(bytes, size, "\n\f\n", 3);
  if (mark) {
    source.picture = (Text){mark + 3, source.content.end};
    source.content.end = mark;
  }
  Map *map = map_read(&source, &error);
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
