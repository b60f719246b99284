#include "maze/model.h"

#include "base/agent_lanes.h"
#include "maze/batch.h"
#include "maze/floor.h"
#include "maze/generator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CRUMBS_WITHOUT_MAP = 260 };

float maze_heading(float heading) {
  // Unlike libm's transcendentals, a remainder is exact.
  return fabsf(heading) > PI ? (float)remainder((double)heading, 2 * M_PI) : heading;
}

bool maze_fits(const MazeModel *model, Vector position, const char *what, const char *field,
               Error *error) {
  int32_t index = body_blocker(&model->body, position, position);
  if (index == NO_WALL) {
    return true;
  }
  Segment wall = model->map.walls[index];
  char name[48];
  if (model->map.wall_lines) {
    snprintf(name, sizeof name, "the one on line %zu", model->map.wall_lines[index]);
  } else {
    snprintf(name, sizeof name, "walls[%d]", index);
  }
  return FAIL(error, ERROR_INVALID, field,
              "%s (%g, %g) is inside a wall: it is within robot_radius (%g) of %s, from (%g, %g) "
              "to (%g, %g)",
              what, (double)position.x, (double)position.y, (double)model->body.radius, name,
              (double)wall.x1, (double)wall.y1, (double)wall.x2, (double)wall.y2);
}

static bool check_start(const MazeModel *model, Error *error) {
  char what[48] = "the start";
  if (model->map.start_line) {
    snprintf(what, sizeof what, "line %zu: the start", model->map.start_line);
  }
  return maze_fits(model, position_of(model->map.start), what, "map.start", error);
}

static bool take_map(MazeModel *model, Error *error) {
  if (model->base.spec.map) {
    model->map = *(const MazeMap *)model->base.spec.map;
  } else if (!maze_generate((uint64_t)model->params.track_seed, &model->map, error)) {
    return false;
  }
  model->map.start.heading = maze_heading(model->map.start.heading);
  return true;
}

static bool check_needs(const MazeModel *model, Error *error) {
  const MazeParams *params = &model->params;
  const Controller *controller = model->base.spec.controller;
  const char *name = controller->name;
  if (params->train_ticks > 0 && model->map.waypoint_count < 2) {
    return FAIL(error, ERROR_INVALID, "map.autopilot",
                "%s trains behind an autopilot, and this map has none: give it two or more "
                "waypoints, or set train_ticks to 0",
                name);
  }
  if (params->crumb_count != PARAM_UNSET && params->crumb_seed == PARAM_UNSET) {
    return FAIL(error, ERROR_INVALID, "params.crumb_count",
                "crumb_count says how many crumbs crumb_seed scatters, so set crumb_seed too");
  }
  if (!controller->needs || strcmp(controller->needs, "crumbs") != 0) {
    return true;
  }
  if (model->map.crumb_count == 0 && params->crumb_seed == PARAM_UNSET) {
    return FAIL(error, ERROR_INVALID, "map.crumbs",
                "%s learns from crumbs, and this map has none: add some, or set crumb_seed to "
                "scatter them",
                name);
  }
  return params->crumb_slices > 0 ||
         FAIL(error, ERROR_INVALID, "params.crumb_slices",
              "%s learns from crumbs, so crumb_slices must be at least 1", name);
}

static bool lay_crumbs(MazeModel *model, Error *error) {
  const MazeParams *params = &model->params;
  Crumbs *crumbs = &model->crumbs;
  bool scattered = params->crumb_seed != PARAM_UNSET;
  crumbs->count = model->map.crumb_count;
  if (params->crumb_count != PARAM_UNSET) {
    crumbs->count = (size_t)params->crumb_count;
  } else if (scattered && crumbs->count == 0) {
    crumbs->count = CRUMBS_WITHOUT_MAP;
  }
  crumbs->points = calloc(crumbs->count + 1, sizeof *crumbs->points);
  if (!crumbs->points) {
    return FAIL_NO_MEMORY(error);
  }
  if (scattered) {
    return floor_scatter(&model->map, params, random_stream((uint64_t)params->crumb_seed, "crumbs"),
                         crumbs->points, crumbs->count, error);
  }
  for (size_t i = 0; i < crumbs->count; i++) {
    crumbs->points[i] = model->map.crumbs[i];
  }
  return true;
}

static bool scatter_starts(MazeModel *model, Error *error) {
  Vector points[STARTS_MAX];
  if (!floor_scatter(&model->map, &model->params, random_stream(0, "starts"), points, STARTS_MAX,
                     error)) {
    return false;
  }
  model->starts->count = STARTS_MAX;
  for (size_t i = 0; i < STARTS_MAX; i++) {
    model->starts->pilots[i] = (Pilot){{points[i].x, points[i].y}};
  }
  return true;
}

static bool plan_starts(MazeModel *model, Error *error) {
  if (model->params.random_start) {
    model->starts = calloc(1, sizeof *model->starts);
    if (!model->starts) {
      return FAIL_NO_MEMORY(error);
    }
  }
  if (model->map.waypoint_count >= 2) {
    return autopilot_rehearse(&model->map, &model->params, &model->body, model->starts, error);
  }
  return !model->starts || scatter_starts(model, error);
}

#define FIELD(name, type, member, least, most)                                                     \
  (Field) {                                                                                        \
    name, type, offsetof(MazeState, member), .low = (double)(least), .high = (double)(most)        \
  }

static void lay_out_state(MazeModel *model) {
  // Ranges that depend on the map are checked by `refresh`, since a range cannot be 0 to 0.
  const Field fields[] = {
      FIELD("phase", FIELD_I32, phase, 0, PHASE_EVALUATION),
      FIELD("x", FIELD_F32, pilot.pose.x, -MAZE_EDGE, MAZE_EDGE),
      FIELD("y", FIELD_F32, pilot.pose.y, -MAZE_EDGE, MAZE_EDGE),
      FIELD("heading", FIELD_F32, pilot.pose.heading, -PI, PI),
      FIELD("waypoint", FIELD_I32, pilot.waypoint, 0, MAZE_WAYPOINTS_MAX - 1),
      FIELD("applied_action", FIELD_F32, applied_action, -1, 1),
      FIELD("recession", FIELD_F32, recession, 0, 0),
      FIELD("touching", FIELD_I32, touching, 0, 1),
      FIELD("circuits", FIELD_I32, cursor.circuits, -CIRCUITS_MAX, CIRCUITS_MAX),
      FIELD("leg", FIELD_I32, cursor.leg, 0, MAZE_WAYPOINTS_MAX - 1),
  };
  Layout *layout = &model->base.layout;
  layout_start(layout, sizeof(MazeState), model->base.simd);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    layout_add(layout, fields[i]);
  }
  judge_add_fields(layout, offsetof(MazeState, judge));
  model->ranges_at = layout_reserve(layout, lanes_padded(model->rays.count) * sizeof(float));
}

static size_t model_bytes(const MazeModel *model) {
  return sizeof *model + grid_bytes(&model->body.grid) + grid_bytes(&model->rays.sight.grid) +
         grid_bytes(&model->crumbs.grid) + grid_bytes(&model->feeler.grid) +
         (model->crumbs.count + model->crumbs.grid.item_count) * sizeof(Vector) +
         (model->starts ? sizeof *model->starts : 0);
}

static bool build(MazeModel *model, Error *error) {
  const MazeParams *params = &model->params;
  const MazeMap *map = &model->map;
  if (!take_map(model, error) || !check_needs(model, error) ||
      !body_build(&model->body, map, params, params->robot_speed, error) ||
      !check_start(model, error) || !plan_starts(model, error) || !lay_crumbs(model, error) ||
      !crumbs_build(&model->crumbs, params, model->base.simd, error) ||
      !rays_build(&model->rays, map, params, model->base.simd, error) ||
      !feeler_build(&model->feeler, map, params, error) ||
      !course_build(&model->course, map, error)) {
    return false;
  }
  model->rules = judge_rules(&model->course, params);
  lay_out_state(model);
  model->base.bytes = model_bytes(model);
  if (!model_prepare_agent(&model->base, error)) {
    return false;
  }
  const Agent *agent = &model->base.agent;
  size_t in_lanes = agent_lanes_size(agent);
  model->base.scratch_size = in_lanes > agent->scratch_size ? in_lanes : agent->scratch_size;
  // Lanes stay full only if other episodes wait to take the place of one that ends early.
  model->base.best_together = in_lanes > 0 ? 8 * TOGETHER_MAX : TOGETHER_MAX;
  model->base.speedup_together = 1;
  return true;
}

void maze_describe(const Spec *spec, Interface *interface) {
  const MazeMap *map = spec->map;
  size_t slices = (size_t)settings_find(&spec->settings, "crumb_slices")->value;
  interface->observation = (Space){.low = 0, .high = 1};
  interface->action = (Space){.size = 1, .low = -1, .high = 1};
  interface_add_sensors(interface, "rays",
                        (size_t)settings_find(&spec->settings, "ray_count")->value);
  interface_add_sensors(interface, "crumbs", CRUMB_RINGS * slices);
  interface_add_sensors(interface, "radar", map && map->has_goal ? RADAR_SLICES : 0);
  interface_add_signal(interface, (Slice){"modulation", .count = 1, .is_single = true});
  interface_add_signal(interface,
                       (Slice){"touching", .count = 1, .is_single = true, .is_boolean = true});
  if (teacher_is_asked_for(spec->controller)) {
    interface_add_signal(interface,
                         (Slice){"coached", .count = 1, .is_single = true, .is_boolean = true});
    interface_add_signal(interface, (Slice){"correction", .count = 1, .is_single = true});
  }
}

Model *maze_model_create(const Spec *spec, Simd simd, Error *error) {
  MazeModel *model = calloc(1, sizeof *model);
  if (!model) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  model->base.spec = *spec;
  model->base.simd = simd;
  settings_read(&spec->settings, maze_params, &model->params);
  model->teacher = (Teacher){.autopilot_ticks = INT64_MAX};
  if (teacher_is_asked_for(spec->controller)) {
    model->teacher = teacher_read(&spec->settings);
  }
  model->params.modulation_gain = unless_tiny(model->params.modulation_gain);
  if (!build(model, error)) {
    maze_model_destroy(&model->base);
    return NULL;
  }
  return &model->base;
}

void maze_model_destroy(Model *base) {
  MazeModel *model = (MazeModel *)base;
  if (!model) {
    return;
  }
  if (!base->spec.map) {
    maze_map_clear(&model->map);
  }
  grid_clear(&model->body.grid);
  grid_clear(&model->feeler.grid);
  rays_clear(&model->rays);
  crumbs_clear(&model->crumbs);
  course_clear(&model->course);
  free(model->starts);
  agent_clear(&base->agent);
  free(model);
}
