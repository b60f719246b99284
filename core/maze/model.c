#include "maze/model.h"

#include "maze/batch.h"
#include "maze/driving.h"
#include "maze/floor.h"
#include "maze/generator.h"
#include "maze/needs.h"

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
  int32_t index = body_overlap(&model->body, position);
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
  } else if (!maze_generate(track_choice(&model->params), &model->map, error)) {
    return false;
  }
  model->map.start.heading = maze_heading(model->map.start.heading);
  return true;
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

static bool drop_starts_in_goal(MazeModel *model, Error *error) {
  Starts *starts = model->starts;
  if (!starts || !model->map.has_goal || model->params.start_in_goal) {
    return true;
  }
  size_t kept = 0;
  for (size_t i = 0; i < starts->count; i++) {
    Point place = point_of(position_of(starts->pilots[i].pose));
    if (distance_between(place, point_of(model->map.goal)) > (double)model->map.goal_radius) {
      starts->pilots[kept++] = starts->pilots[i];
    }
  }
  starts->count = kept;
  return kept > 0 || FAIL(error, ERROR_INVALID, "params.random_start",
                          "every place that random_start could choose is inside the goal; make the "
                          "goal smaller, or set start_in_goal to true");
}

static bool plan_starts(MazeModel *model, Error *error) {
  if (model->params.random_start) {
    model->starts = calloc(1, sizeof *model->starts);
    if (!model->starts) {
      return FAIL_NO_MEMORY(error);
    }
  }
  if (model->map.waypoint_count >= 2) {
    model->autopilot_fails =
        !autopilot_rehearse(&model->map, &model->params, &model->body, REHEARSE_TRAINING,
                            model->starts, &model->base.start_fault);
  } else if (model->starts && !scatter_starts(model, error)) {
    return false;
  }
  return drop_starts_in_goal(model, error);
}

#define FIELD(name, type, member, least, most)                                                     \
  (Field) {                                                                                        \
    name, type, offsetof(MazeState, member), .low = (double)(least), .high = (double)(most)        \
  }

static void lay_out_state(MazeModel *model) {
  // `refresh` checks the ranges that depend on the map. Such a range may be 0 to 0, which in a
  // Field means no limit.
  const Field fields[] = {
      FIELD("phase", FIELD_I32, phase, 0, PHASE_EVALUATION),
      FIELD("x", FIELD_F32, pilot.pose.x, -MAZE_EDGE, MAZE_EDGE),
      FIELD("y", FIELD_F32, pilot.pose.y, -MAZE_EDGE, MAZE_EDGE),
      FIELD("heading", FIELD_F32, pilot.pose.heading, -PI, PI),
      FIELD("waypoint", FIELD_I32, pilot.waypoint, 0, MAZE_WAYPOINTS_MAX - 1),
      FIELD("applied_action", FIELD_F32, applied_action[0], -1, 1),
      FIELD("recession", FIELD_F32, raw_modulation, 0, 0),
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
  if (model->params.drive != DRIVE_STEERED) {
    layout_add(layout, FIELD("applied_action_2", FIELD_F32, applied_action[1], -1, 1));
  }
  if (model->params.drive == DRIVE_INERTIAL) {
    layout_add(layout, FIELD("momentum_speed", FIELD_F32, motion.momentum.speed, 0, 0));
    layout_add(layout, FIELD("momentum_turn", FIELD_F32, motion.momentum.turn, 0, 0));
  }
  if (model->params.bumpers) {
    layout_add(layout, FIELD("bumpers_pressed", FIELD_I32, motion.bumpers, 0, 3));
  }
  model->ranges_at = layout_reserve(layout, lanes_padded(model->rays.count) * sizeof(float));
}

static size_t model_bytes(const MazeModel *model) {
  if (model->borrows) {
    return sizeof *model;
  }
  return sizeof *model + grid_bytes(&model->body.grid) + grid_bytes(&model->rays.sight.grid) +
         grid_bytes(&model->crumbs.grid) + grid_bytes(&model->feeler.grid) +
         (model->crumbs.count + model->crumbs.grid.item_count) * sizeof(Vector) +
         (model->starts ? sizeof *model->starts : 0);
}

static bool build_world(MazeModel *model, Error *error) {
  const MazeParams *params = &model->params;
  const MazeMap *map = &model->map;
  Simd simd = model->base.simd;
  if (!maze_check_robot(model, error) || !take_map(model, error) ||
      !maze_check_needs(model, error)) {
    return false;
  }
  if (!body_build(&model->body, map, params, params->robot_speed, error) ||
      !check_start(model, error) || !plan_starts(model, error)) {
    return false;
  }
  if (!lay_crumbs(model, error) || !crumbs_build(&model->crumbs, params, simd, error) ||
      !rays_build(&model->rays, map, params, simd, error) ||
      !feeler_build(&model->feeler, map, params, error)) {
    return false;
  }
  return course_build(&model->course, map, error) &&
         judge_rules_build(&model->rules, &model->course, params, error);
}

// Shares the sibling's map and grids if the maze's own parameters are the same. That is usual for a
// stage of a schedule, which most often changes only damage or the controller's parameters.
static bool borrow_world(MazeModel *model) {
  const MazeModel *sibling = maze_model(model->base.spec.sibling);
  if (!sibling) {
    return false;
  }
  for (const Param *param = maze_params; param->name; param++) {
    if (settings_find(&model->base.spec.settings, param->name)->value !=
        settings_find(&sibling->base.spec.settings, param->name)->value) {
      return false;
    }
  }
  memcpy(&model->map, &sibling->map, offsetof(MazeModel, teacher) - offsetof(MazeModel, map));
  model->base.start_fault = sibling->base.start_fault;
  model->borrows = true;
  return true;
}

static bool build(MazeModel *model, Error *error) {
  const MazeParams *params = &model->params;
  Model *base = &model->base;
  if (!borrow_world(model) && !build_world(model, error)) {
    return false;
  }
  base->has_start_fault = model->autopilot_fails;
  if (!model_allows_start(base, &base->spec, error)) {
    return false;
  }
  base->training_ticks = params->train_ticks;
  model->has_plain_body =
      params->drive == DRIVE_STEERED && !params->bumpers && !body_moves_whole(&model->body);
  model->damage = damage_read(&base->spec.settings);
  model->damages_steering = damage_changes_steering(&model->damage);
  lay_out_state(model);
  if (!sensor_damage_build(&model->sensor_damage, base, &model->rays, error)) {
    return false;
  }
  base->bytes = model_bytes(model);
  if (!model_prepare_agent(&model->base, error)) {
    return false;
  }
  const Agent *agent = &model->base.agent;
  size_t in_lanes = driving_scratch_size(model);
  model->base.scratch_size = in_lanes > agent->scratch_size ? in_lanes : agent->scratch_size;
  // Lanes stay full only if other episodes wait to take the place of one that ends early.
  model->base.best_together = in_lanes > 0 ? 8 * TOGETHER_MAX : TOGETHER_MAX;
  model->base.speedup_together = 1;
  return true;
}

void maze_describe(const Spec *spec, Interface *interface) {
  const MazeMap *map = spec->map;
  MazeParams params;
  settings_read(&spec->settings, maze_params, &params);
  interface->observation = (Space){.low = params.bumpers ? -1 : 0,
                                   .high = ray_full_scale(params.ray_reading, params.ray_length)};
  interface->action = (Space){.size = params.drive == DRIVE_STEERED ? 1 : 2, .low = -1, .high = 1};
  bool has_radar = params.goal_radar && map && map->has_goal;
  interface_add_sensors(interface, "rays", (size_t)params.ray_count);
  interface_add_sensors(interface, "crumbs", CRUMB_RINGS * (size_t)params.crumb_slices);
  interface_add_sensors(interface, "radar", has_radar ? RADAR_SLICES : 0);
  interface_add_sensors(interface, "bumpers", params.bumpers ? BUMPERS : 0);
  if (interface->observation.size > (size_t)params.ray_count) {
    interface->observation.high = greater(interface->observation.high, 1);
  }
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

static void clear_world(MazeModel *model) {
  if (!model->base.spec.map) {
    maze_map_clear(&model->map);
  }
  grid_clear(&model->body.grid);
  grid_clear(&model->feeler.grid);
  rays_clear(&model->rays);
  crumbs_clear(&model->crumbs);
  course_clear(&model->course);
  free(model->starts);
}

void maze_model_destroy(Model *base) {
  MazeModel *model = (MazeModel *)base;
  if (!model) {
    return;
  }
  model_clear(base);
  if (!model->borrows) {
    clear_world(model);
  }
  free(model);
}
