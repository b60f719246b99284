#include "maze/maze.h"

#include "maze/batch.h"
#include "maze/changes.h"
#include "maze/controller.h"
#include "maze/episode.h"
#include "maze/needs.h"
#include "maze/readouts.h"

#define CONTROLLER_ENTRY(name) &(name),
static const Controller *const controllers[] = {MAZE_CONTROLLERS(CONTROLLER_ENTRY) NULL};

// In the order of MazeEvent's bits, and then the engine's own.
static const char *const events[] = {"lap",  "detour",     "crash",     "release",
                                     "goal", "time_limit", "scheduled", NULL};

// Three lengths of a rangefinder a second.
static float watching_rate(const Spec *spec) {
  double length = settings_find(&spec->settings, "ray_length")->value;
  double speed = settings_find(&spec->settings, "robot_speed")->value;
  return clamp((float)(3 * length / speed), 10, 240);
}

static Duration duration(const Spec *spec) {
  double training = settings_find(&spec->settings, "train_ticks")->value;
  double evaluation = settings_find(&spec->settings, "eval_ticks")->value;
  return (Duration){(int64_t)(training + evaluation), 1};
}

const World maze_world = {
    .name = "maze",
    .summary = "A robot with rangefinders and crumb sensors learns to drive a track while an "
               "autopilot shows it the way, and is then judged on its own.",
    .params = (const Param *const[]){maze_params, damage_params, sensor_damage_params, NULL},
    .controllers = controllers,
    .readouts = maze_readouts,
    .events = events,
    .outcomes = maze_outcomes,
    .generic_defaults = (const ParamDefault[]){{"train_ticks", 0}, {0}},
    .describe = maze_describe,
    .watching_rate = watching_rate,
    .duration = duration,
    .model_create = maze_model_create,
    .model_destroy = maze_model_destroy,
    .start = maze_start,
    .refresh = maze_refresh,
    .adapt = maze_adapt,
    .restart = maze_restart,
    .suit_map = maze_suit_map,
    .has_time_left = maze_has_time_left,
    .pose = maze_pose,
    .place = maze_place,
    .advance = maze_advance,
    .cost = maze_cost,
    .advance_all = maze_advance_all,
};
