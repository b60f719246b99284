// A map while it is being read. Private to this layer.
#pragma once

#include "arena/map.h"
#include "maps/kinds.h"
#include "maps/maps.h"
#include "maze/map.h"

// The bound on every number of a map, as in the schema.
enum { MAP_NUMBER_MAX = MAZE_COORDINATE_MAX };
#define MAP_ARENA_SIDE_MIN 0.001f

// It starts as zeros. A reader that fails may leave parts in it, which draft_finish frees.
typedef struct {
  const MapKind *kind;
  void *data; // of the kind's type; NULL for a procedural map
  cJSON *params;
} MapDraft;

// Gives the draft an empty map of this world.
bool draft_start(MapDraft *draft, const World *world, Error *error);
// Sets the draft's params from the text of a JSON object.
__attribute__((format(printf, 3, 4))) bool draft_set_params(MapDraft *draft, Error *error,
                                                            const char *format, ...);
// Takes over what the draft holds, and makes a map of it if it is `complete`.
Map *draft_finish(MapDraft *draft, bool complete, Error *error);

// Appends the wall {x1, y1, x2, y2}, which a file gives on `line`. A picture has no lines, and
// gives 0 for all its walls.
bool maze_add_wall(MazeMap *maze, const double ends[4], size_t line, Error *error);
// Sets the params of a robot of this radius, for a format that describes no robot.
bool draft_size_robot(MapDraft *draft, double radius, Error *error);

static inline size_t field_size(const ArenaField *field) {
  return field->rows * field->columns * field->headings;
}

// Adding zero turns -0 into 0, so that equal maps have equal digests.
static inline float stored_number(double number) {
  return (float)number + 0.0f;
}

static inline Pose stored_pose(double x, double y, double radians) {
  double heading = fabsf((float)radians) <= PI ? radians : remainder(radians, 2 * M_PI);
  return (Pose){stored_number(x), stored_number(y), stored_number(heading)};
}
