#include "maps/maps.h"

#include "codec/json_sink.h"
#include "maps/formats.h"
#include "maze/maze.h"
#include "json/reader.h"

#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Map map;
  MapDraft content;
} WholeMap;

static void draft_clear(MapDraft *draft) {
  maze_map_clear(&draft->maze);
  free(draft->arena.light.values);
  free(draft->arena.sound.values);
  cJSON_Delete(draft->params);
}

bool draft_suggest(MapDraft *draft, Error *error, const char *format, ...) {
  char json[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(json, sizeof json, format, arguments);
  va_end(arguments);
  draft->params = json_parse(json, strlen(json), &(JsonFault){0});
  return draft->params || FAIL_NO_MEMORY(error);
}

// Arrays double when their count reaches a power of two. NULL leaves the old one in place.
static void *room_for_item(void *items, size_t count, size_t item_size) {
  bool full = (count & (count - 1)) == 0;
  return full ? reallocarray(items, count ? 2 * count : 1, item_size) : items;
}

bool maze_add_wall(MazeMap *maze, const double ends[4], size_t line, Error *error) {
  if (maze->wall_count == MAZE_WALLS_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "line %zu: this wall is past the limit of %d walls", line,
                MAZE_WALLS_MAX);
  }
  if (fmax(fmax(fabs(ends[0]), fabs(ends[1])), fmax(fabs(ends[2]), fabs(ends[3]))) >
      MAP_NUMBER_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "line %zu: this wall reaches past the limit of %d", line,
                MAP_NUMBER_MAX);
  }
  Segment *walls = room_for_item(maze->walls, maze->wall_count, sizeof *walls);
  if (!walls) {
    return FAIL_NO_MEMORY(error);
  }
  maze->walls = walls;
  size_t *lines = room_for_item(maze->wall_lines, maze->wall_count, sizeof *lines);
  if (!lines) {
    return FAIL_NO_MEMORY(error);
  }
  maze->wall_lines = lines;
  lines[maze->wall_count] = line;
  walls[maze->wall_count++] = (Segment){stored_number(ends[0]), stored_number(ends[1]),
                                        stored_number(ends[2]), stored_number(ends[3])};
  return true;
}

static void write_content(JsonWriter *writer, const MapDraft *content) {
  json_open_object(writer);
  if (content->builtin) {
    json_string(json_at(writer, "builtin"), content->builtin);
  } else if (content->world == &maze_world) {
    JsonSink sink = json_sink(writer);
    maze_map_write_members(&sink.sink, &content->maze);
  } else {
    arena_write_members(writer, &content->arena);
  }
  if (cJSON_GetArraySize(content->params) > 0) {
    json_tree(json_at(writer, "params"), content->params);
  }
  json_close_object(writer);
}

static size_t content_bytes(const MapDraft *content) {
  const MazeMap *maze = &content->maze;
  const ArenaMap *arena = &content->arena;
  size_t wall_size = sizeof(Segment) + (maze->wall_lines ? sizeof *maze->wall_lines : 0);
  return maze->wall_count * wall_size + maze->gate_count * sizeof(Gate) +
         (maze->crumb_count + maze->waypoint_count) * sizeof(Vector) +
         (field_size(&arena->light) + field_size(&arena->sound)) * sizeof(float);
}

static void write_digest(Map *map) {
  unsigned char hash[MAP_DIGEST_SIZE / 2];
  crypto_generichash(hash, sizeof hash, (const unsigned char *)map->json, map->json_length, NULL,
                     0);
  sodium_bin2hex(map->digest, sizeof map->digest, hash, sizeof hash);
}

Map *draft_finish(MapDraft *draft, bool complete, Error *error) {
  if (!complete) {
    draft_clear(draft);
    return NULL;
  }
  JsonWriter writer = {0};
  write_content(&writer, draft);
  size_t length = writer.length;
  char *json = json_take(&writer);
  WholeMap *whole = json && sodium_init() >= 0 ? calloc(1, sizeof *whole) : NULL;
  if (!whole) {
    free(json);
    draft_clear(draft);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  whole->content = *draft;
  Map *map = &whole->map;
  map->world = draft->world;
  if (!draft->builtin) {
    map->data = map->world == &maze_world ? (void *)&whole->content.maze : &whole->content.arena;
  }
  map->params = draft->params;
  map->json = json;
  map->json_length = length;
  map->bytes = sizeof *whole + length + content_bytes(draft);
  atomic_init(&map->holders, 1);
  write_digest(map);
  return map;
}

Map *map_hold(Map *map) {
  atomic_fetch_add_explicit(&map->holders, 1, memory_order_relaxed);
  return map;
}

void map_release(Map *map) {
  if (map && atomic_fetch_sub_explicit(&map->holders, 1, memory_order_acq_rel) == 1) {
    draft_clear(&((WholeMap *)map)->content);
    free((void *)map->json);
    free(map);
  }
}
