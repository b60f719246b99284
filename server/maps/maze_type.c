// The maze's maps, to and from hebbd's JSON.
#include "codec/json_sink.h"
#include "maps/draft.h"
#include "maze/generator.h"
#include "maze/maze.h"
#include "json/reader.h"

#include <stdlib.h>
#include <string.h>

static float take_number(const cJSON **item) {
  float number = stored_number((*item)->valuedouble);
  *item = (*item)->next;
  return number;
}

static Vector take_point(const cJSON **item) {
  float x = take_number(item);
  return (Vector){x, take_number(item)};
}

static Segment read_segment(const cJSON *list) {
  const cJSON *item = list->child;
  Vector from = take_point(&item);
  Vector to = take_point(&item);
  return (Segment){from.x, from.y, to.x, to.y};
}

static Vector read_place(const cJSON *object) {
  return (Vector){stored_number(json_member(object, "x")->valuedouble),
                  stored_number(json_member(object, "y")->valuedouble)};
}

// Never NULL for an empty list, so that NULL means no memory.
static void *allocate_for(const cJSON *list, size_t item_size) {
  return calloc((size_t)cJSON_GetArraySize(list) + 1, item_size);
}

static size_t read_points(Vector *points, const cJSON *list) {
  size_t count = 0;
  const cJSON *point = NULL;
  cJSON_ArrayForEach (point, list) {
    const cJSON *item = point->child;
    points[count++] = take_point(&item);
  }
  return count;
}

static bool read_gates(MazeMap *maze, const cJSON *list, Error *error) {
  const cJSON *object = NULL;
  cJSON_ArrayForEach (object, list) {
    Gate *gate = &maze->gates[maze->gate_count];
    const char *name = json_member(object, "name")->valuestring;
    if (strlen(name) >= sizeof gate->name) {
      return FAIL(error, ERROR_LIMIT, "", "gates[%zu].name is longer than %zu bytes",
                  maze->gate_count, sizeof gate->name - 1);
    }
    memcpy(gate->name, name, strlen(name) + 1);
    for (GateKind kind = GATE_LAP; kind <= GATE_DETOUR; kind++) {
      if (strcmp(json_member(object, "kind")->valuestring, gate_kinds[kind]) == 0) {
        gate->kind = kind;
      }
    }
    gate->line = read_segment(json_member(object, "line"));
    if (gate->line.x1 == gate->line.x2 && gate->line.y1 == gate->line.y2) {
      return FAIL(error, ERROR_INVALID, "",
                  "gates[%zu].line has no length, so nothing can cross it", maze->gate_count);
    }
    maze->gate_count++;
  }
  return true;
}

static void read_places(MazeMap *maze, const cJSON *object) {
  const cJSON *start = json_member(object, "start");
  Vector place = read_place(start);
  maze->start =
      stored_pose((double)place.x, (double)place.y, json_member(start, "heading")->valuedouble);
  const cJSON *goal = json_member(object, "goal");
  if (goal) {
    maze->has_goal = true;
    maze->goal = read_place(goal);
    maze->goal_radius = stored_number(json_member(goal, "radius")->valuedouble);
  }
  const cJSON *lap_center = json_member(object, "lap_center");
  if (lap_center) {
    maze->has_lap_center = true;
    maze->lap_center = read_place(lap_center);
  }
}

static bool read_members(void *data, const cJSON *object, Error *error) {
  MazeMap *maze = data;
  const cJSON *walls = json_member(object, "walls");
  const cJSON *crumbs = json_member(object, "crumbs");
  const cJSON *autopilot = json_member(object, "autopilot");
  const cJSON *gates = json_member(object, "gates");
  maze->walls = allocate_for(walls, sizeof(Segment));
  maze->crumbs = allocate_for(crumbs, sizeof(Vector));
  maze->autopilot = allocate_for(autopilot, sizeof(Vector));
  maze->gates = allocate_for(gates, sizeof(Gate));
  if (!maze->walls || !maze->crumbs || !maze->autopilot || !maze->gates) {
    return FAIL_NO_MEMORY(error);
  }
  const cJSON *wall = NULL;
  cJSON_ArrayForEach (wall, walls) {
    maze->walls[maze->wall_count++] = read_segment(wall);
  }
  maze->crumb_count = read_points(maze->crumbs, crumbs);
  maze->waypoint_count = read_points(maze->autopilot, autopilot);
  read_places(maze, object);
  return read_gates(maze, gates, error);
}

static void write_members(JsonWriter *writer, const void *data) {
  JsonSink sink = json_sink(writer);
  maze_map_write_members(&sink.sink, data);
}

static size_t count_bytes(const void *data) {
  const MazeMap *maze = data;
  size_t wall_size = sizeof(Segment) + (maze->wall_lines ? sizeof *maze->wall_lines : 0);
  return maze->wall_count * wall_size + maze->gate_count * sizeof(Gate) +
         (maze->crumb_count + maze->waypoint_count) * sizeof(Vector);
}

static void clear(void *data) {
  maze_map_clear(data);
}

static bool generate(void *data, const Spec *spec, Error *error) {
  MazeParams params;
  settings_read(&spec->settings, maze_params, &params);
  return maze_generate(track_choice(&params), data, error);
}

// The autopilot is rehearsed only for a controller that trains behind it.
static const char *checking_controller(const void *data) {
  const MazeMap *maze = data;
  return !maze || maze->waypoint_count > 0 ? "rangefinders" : "client";
}

const MapType maze_map_type = {
    .size = sizeof(MazeMap),
    .own_members = (const char *const[]){"walls", NULL},
    .read_members = read_members,
    .write_members = write_members,
    .bytes = count_bytes,
    .clear = clear,
    .generate = generate,
    .checking_controller = checking_controller,
};
