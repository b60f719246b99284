#include "maze/needs.h"

#include <string.h>

static bool needs_crumbs(const Controller *controller) {
  return controller->needs && strcmp(controller->needs, "crumbs") == 0;
}

bool maze_check_robot(const MazeModel *model, Error *error) {
  const MazeParams *params = &model->params;
  const Controller *controller = model->base.spec.controller;
  if (controller->needs && params->drive != DRIVE_STEERED) {
    return FAIL(error, ERROR_INVALID, "controller",
                "%s gives one number, the turn, but this robot's action has two numbers; use the "
                "controller client or a rule, or set robot to default",
                controller->name);
  }
  if (controller->needs && params->ray_reading == READING_DISTANCE) {
    return FAIL(error, ERROR_INVALID, "params.ray_reading",
                "%s needs readings from 0 to 1, so ray_reading must be nearness or share",
                controller->name);
  }
  if (params->train_ticks > 0 && params->drive != DRIVE_STEERED) {
    return FAIL(error, ERROR_INVALID, "params.train_ticks",
                "the autopilot can drive only a steered robot, so train_ticks must be 0");
  }
  if (fan_size(params) == 0) {
    return FAIL(error, ERROR_INVALID, "params.ray_count",
                "ray_count includes the rear_ray, so it must be at least 2");
  }
  if (params->drive == DRIVE_WHEELS && params->robot_speed > 2 * PI * params->robot_radius) {
    return FAIL(error, ERROR_INVALID, "params.robot_speed",
                "at this robot_speed, the wheels could turn the robot round more than once in a "
                "tick; lower robot_speed, or raise robot_radius");
  }
  return true;
}

bool maze_check_needs(const MazeModel *model, Error *error) {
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
  if (!needs_crumbs(controller)) {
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

void maze_suit_map(Spec *spec) {
  const MazeMap *map = spec->map;
  if (!map) {
    return; // a generated track has all that a controller can need
  }
  if (map->waypoint_count < 2) {
    settings_find(&spec->settings, "train_ticks")->value = 0;
  }
  Setting *crumb_seed = settings_find(&spec->settings, "crumb_seed");
  if (needs_crumbs(spec->controller) && map->crumb_count == 0 && crumb_seed->value == PARAM_UNSET) {
    crumb_seed->value = 0;
  }
}
