#include "maze/model.h"
#include "maze/readouts.h"

const char *const gate_kinds[] = {
    [GATE_LAP] = "lap", [GATE_OPTIMAL] = "optimal", [GATE_DETOUR] = "detour"};

static void write_segment(Sink *sink, Segment segment) {
  sink_reals(sink, (float[]){segment.x1, segment.y1, segment.x2, segment.y2}, 4);
}

static void write_points(Sink *sink, const char *key, const Vector *points, size_t count) {
  if (count == 0) {
    return;
  }
  sink_open_list(sink_at(sink, key));
  for (size_t i = 0; i < count; i++) {
    sink_reals(sink, (float[]){points[i].x, points[i].y}, 2);
  }
  sink_close_list(sink);
}

static void write_gates(Sink *sink, const MazeMap *map) {
  sink_open_list(sink);
  for (size_t i = 0; i < map->gate_count; i++) {
    sink_open_object(sink);
    sink_word(sink_at(sink, "name"), map->gates[i].name);
    sink_word(sink_at(sink, "kind"), gate_kinds[map->gates[i].kind]);
    write_segment(sink_at(sink, "line"), map->gates[i].line);
    sink_close_object(sink);
  }
  sink_close_list(sink);
}

// An object of x, y and, unless `key` is NULL, one more number.
static void write_place(Sink *sink, Vector position, const char *key, float value) {
  sink_open_object(sink);
  sink_real(sink_at(sink, "x"), position.x);
  sink_real(sink_at(sink, "y"), position.y);
  if (key) {
    sink_real(sink_at(sink, key), value);
  }
  sink_close_object(sink);
}

void maze_map_write_members(Sink *sink, const MazeMap *map) {
  sink_open_list(sink_at(sink, "walls"));
  for (size_t i = 0; i < map->wall_count; i++) {
    write_segment(sink, map->walls[i]);
  }
  sink_close_list(sink);
  write_place(sink_at(sink, "start"), position_of(map->start), "heading", map->start.heading);
  write_points(sink, "crumbs", map->crumbs, map->crumb_count);
  write_points(sink, "autopilot", map->autopilot, map->waypoint_count);
  if (map->gate_count > 0) {
    write_gates(sink_at(sink, "gates"), map);
  }
  if (map->has_goal) {
    write_place(sink_at(sink, "goal"), map->goal, "radius", map->goal_radius);
  }
  if (map->has_lap_center) {
    write_place(sink_at(sink, "lap_center"), map->lap_center, NULL, 0);
  }
}

static void write_robot(Sink *sink, const MazeModel *model) {
  const MazeParams *params = &model->params;
  const Param *drive = settings_find(&model->base.spec.settings, "drive")->param;
  float angles[RAYS_MAX];
  for (size_t ray = 0; ray < model->rays.count; ray++) {
    angles[ray] = ray_angle(params, ray);
  }
  sink_open_object(sink);
  sink_word(sink_at(sink, "drive"), drive->choices[params->drive]);
  sink_real(sink_at(sink, "radius"), params->robot_radius);
  sink_real(sink_at(sink, "ray_length"), params->ray_length);
  sink_reals(sink_at(sink, "ray_angles"), angles, model->rays.count);
  sink_boolean(sink_at(sink, "bumpers"), params->bumpers);
  sink_close_object(sink);
}

void maze_write_scene(Sink *sink, const Model *base, const State *state) {
  (void)state;
  const MazeModel *model = maze_model(base);
  MazeMap map = model->map;
  map.crumbs = model->crumbs.points;
  map.crumb_count = model->crumbs.count;
  sink_open_object(sink);
  maze_map_write_members(sink, &map);
  write_robot(sink_at(sink, "robot"), model);
  sink_close_object(sink);
}
