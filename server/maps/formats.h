// What the readers of each format share. Private to this layer.
#pragma once

#include "arena/map.h"
#include "maps/maps.h"
#include "maps/text.h"
#include "maze/map.h"
#include "json/writer.h"

// The bound on every number of a map, as in the schema.
enum { MAP_NUMBER_MAX = MAZE_COORDINATE_MAX };
#define MAP_ARENA_SIDE_MIN 0.001f

// A map while it is being read. It starts as zeros, and a reader that fails may leave parts in it.
typedef struct {
  const World *world;
  const char *builtin; // the name of a map that the world makes itself; else one of the next two
  MazeMap maze;
  ArenaMap arena;
  cJSON *params;
} MapDraft;

// Takes over what the draft holds, and makes a map of it if it is `complete`.
Map *draft_finish(MapDraft *draft, bool complete, Error *error);

bool draft_from_json(MapDraft *draft, const cJSON *object, const char *field, Error *error);
bool draft_from_json_text(MapDraft *draft, Text text, Error *error);
bool draft_from_builtin(MapDraft *draft, const char *name, Error *error);
bool draft_from_novelty(MapDraft *draft, Text text, Error *error);
bool draft_from_raahn_xml(MapDraft *draft, Text text, Error *error);
bool draft_from_readings(MapDraft *draft, Text text, Error *error);
// Whether a header near the top names any two of the columns of a table of readings.
bool has_readings_header(Text text);

// Appends the wall {x1, y1, x2, y2}, which a file gives on `line`.
bool maze_add_wall(MazeMap *maze, const double ends[4], size_t line, Error *error);
// Sets the draft's params from a JSON object.
__attribute__((format(printf, 3, 4))) bool draft_suggest(MapDraft *draft, Error *error,
                                                         const char *format, ...);

// The members of each world's JSON. `object` has passed the schema.
bool maze_read_members(MazeMap *maze, const cJSON *object, Error *error);
bool arena_read_members(ArenaMap *arena, const cJSON *object, Error *error);
void arena_write_members(JsonWriter *writer, const ArenaMap *arena);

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
