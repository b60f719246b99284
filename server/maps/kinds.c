#include "maps/kinds.h"

#include "worlds/worlds.h"

#include <assert.h>

const MapKind map_kinds[] = {
    {&maze_world, "generated", &maze_map_type},
    {&arena_world, "open-floor", &arena_map_type},
    {0},
};

static_assert(sizeof map_kinds / sizeof *map_kinds <= MAP_KINDS_MAX, "raise MAP_KINDS_MAX");

const MapKind *map_kind_of(const World *world) {
  const MapKind *kind = map_kinds;
  while (kind->world && kind->world != world) {
    kind++;
  }
  assert(kind->world && "every world has a row in map_kinds");
  return kind;
}
