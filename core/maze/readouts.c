#include "maze/readouts.h"

#include "maze/contact.h"
#include "maze/model.h"

#include <stdio.h>
#include <string.h>

const char *const maze_outcomes[] = {"optimal", "detour",   "failed", "immediate_failure",
                                     "success", "diverged", NULL};

static void write_observation(Sink *sink, const Model *model, const State *state) {
  const Interface *interface = &model->agent.interface;
  float values[OBSERVATION_MAX];
  interface_unpad(interface, agent_observation(&model->agent, state), values);
  sink_reals(sink, values, interface->observation.size);
}

static void write_ray_damage(Sink *sink, const Model *model, const State *state) {
  sensor_damage_write(sink, &maze_model(model)->sensor_damage, state);
}

static void write_sensors(Sink *sink, const Model *base, const State *base_state) {
  const MazeModel *model = maze_model(base);
  const MazeState *state = maze_state(base_state);
  sink_open_object(sink);
  sink_reals(sink_at(sink, "ranges"), floats_at(base_state, model->ranges_at), model->rays.count);
  sink_reals(sink_at(sink, "crumbs"), maze_sensors(model, state, SENSORS_CRUMBS),
             model->crumbs.sensors);
  if (model->params.bumpers) {
    sink_open_list(sink_at(sink, "bumpers"));
    sink_boolean(sink, state->motion.bumpers & BUMPER_LEFT);
    sink_boolean(sink, state->motion.bumpers & BUMPER_RIGHT);
    sink_close_list(sink);
  }
  if (maze_has_sensors(model, SENSORS_RADAR)) {
    sink_reals(sink_at(sink, "radar"), maze_sensors(model, state, SENSORS_RADAR), RADAR_SLICES);
  }
  sink_boolean(sink_at(sink, "touching"), state->touching);
  sink_close_object(sink);
}

static void write_phase(Sink *sink, const Model *model, const State *state) {
  (void)model;
  sink_word(sink, maze_state(state)->phase == PHASE_TRAINING ? "training" : "evaluation");
}

static void write_touching(Sink *sink, const Model *model, const State *state) {
  (void)model;
  sink_boolean(sink, maze_state(state)->touching);
}

static void write_modulation(Sink *sink, const Model *model, const State *state) {
  (void)model;
  sink_real(sink, last_modulation(maze_state(state)));
}

static void write_outcome(Sink *sink, const Model *model, const State *state) {
  if (agent_has_diverged(&model->agent, state)) {
    sink_word(sink, "diverged");
    return;
  }
  Outcome outcome = judge_outcome(&maze_model(model)->rules, &maze_state(state)->judge);
  sink_word(sink, state->status == EPISODE_RUNNING ? NULL : maze_outcomes[outcome]);
}

static const char *outcome_reason(const MazeModel *model, const MazeState *state) {
  Outcome outcome = judge_outcome(&model->rules, &state->judge);
  if (agent_has_diverged(&model->base.agent, &state->base)) {
    return "diverged";
  }
  if (outcome == OUTCOME_SUCCESS) {
    return "reached_goal";
  }
  if (state->base.status == EPISODE_TERMINATED) {
    if (!state->touching || model->params.on_contact != CONTACT_END) {
      return "schedule_failed";
    }
    return state->phase == PHASE_TRAINING ? "crashed_in_training" : "crashed";
  }
  if (model->map.has_goal) {
    return "goal_not_reached";
  }
  if (outcome == OUTCOME_OPTIMAL || outcome == OUTCOME_DETOUR) {
    return "enough_laps";
  }
  if (maze_has_crashed(state)) {
    return "crashed";
  }
  if (outcome == OUTCOME_IMMEDIATE_FAILURE) {
    return "stalled";
  }
  return model->rules.has_lap_gate || model->course.lap > 0 ? "too_few_laps" : "time_limit";
}

static void write_outcome_reason(Sink *sink, const Model *model, const State *state) {
  bool has_ended = state->status != EPISODE_RUNNING;
  sink_word(sink, has_ended ? outcome_reason(maze_model(model), maze_state(state)) : NULL);
}

static void write_applied_action(Sink *sink, const Model *model, const State *state) {
  const float *action = maze_state(state)->applied_action;
  if (model->agent.interface.action.size == 1) {
    sink_real(sink, *action);
  } else {
    sink_reals(sink, action, model->agent.interface.action.size);
  }
}

static void write_laps(Sink *sink, const Model *model, const State *state) {
  sink_integer(sink, judge_laps(&maze_model(model)->rules, &maze_state(state)->judge));
}

static void write_own_action(Sink *sink, const Model *model, const State *state) {
  const Agent *agent = &model->agent;
  if (!agent->controller->act_is_pure) {
    sink_word(sink, NULL);
    return;
  }
  Action action = {0};
  agent->controller->act(agent, (State *)state, agent_observation(agent, state), action.values,
                         NULL);
  sink_real(sink, action.values[0]);
}

void maze_write_coached(Sink *sink, const Model *model, const State *state) {
  sink_boolean(sink, maze_is_coached(maze_model(model), maze_state(state)));
}

static void write_detour_gates(Sink *sink, const Model *model, const State *state) {
  const MazeMap *map = &maze_model(model)->map;
  char names[MAZE_GATES_MAX * sizeof map->gates->name];
  int length = 0;
  for (size_t i = 0; i < map->gate_count; i++) {
    if (maze_state(state)->judge.gates_met >> i & 1) {
      length += snprintf(names + length, sizeof names - (size_t)length, "%s%s", length ? "+" : "",
                         map->gates[i].name);
    }
  }
  sink_word(sink, length ? names : NULL);
}

static bool met_gate(const Model *model, const State *state, const char *prefix) {
  const MazeMap *map = &maze_model(model)->map;
  bool met = false;
  for (size_t i = 0; i < map->gate_count; i++) {
    met |= (maze_state(state)->judge.gates_met >> i & 1) &&
           strncmp(map->gates[i].name, prefix, strlen(prefix)) == 0;
  }
  return met;
}

static void write_inner_detour(Sink *sink, const Model *model, const State *state) {
  sink_boolean(sink, met_gate(model, state, "inner"));
}

static void write_outer_detour(Sink *sink, const Model *model, const State *state) {
  sink_boolean(sink, met_gate(model, state, "outer"));
}

static void write_crashed(Sink *sink, const Model *model, const State *state) {
  (void)model;
  sink_boolean(sink, maze_has_crashed(maze_state(state)));
}

static void write_lap_ticks(Sink *sink, const Model *model, const State *state) {
  const Judge *judge = &maze_state(state)->judge;
  int32_t laps = judge_whole_laps(&maze_model(model)->rules, judge);
  if (laps > 0) {
    sink_real(sink, (float)(judge->last_lap_end - judge->first_lap_start) / (float)laps);
  } else {
    sink_word(sink, NULL);
  }
}

static void write_first_lap_predicts(Sink *sink, const Model *model, const State *state) {
  const Judge *judge = &maze_state(state)->judge;
  if (judge_whole_laps(&maze_model(model)->rules, judge) > 1) {
    sink_boolean(sink, !judge->laps_differ);
  } else {
    sink_word(sink, NULL);
  }
}

static void write_goal_distance(Sink *sink, const Model *model, const State *state) {
  const MazeMap *map = &maze_model(model)->map;
  Vector position = position_of(maze_state(state)->pilot.pose);
  if (map->has_goal) {
    sink_real(sink, (float)distance_between(point_of(position), point_of(map->goal)));
  } else {
    sink_word(sink, NULL);
  }
}

static void write_release_tick(Sink *sink, const Model *model, const State *state) {
  if (maze_state(state)->phase == PHASE_EVALUATION) {
    sink_integer(sink, state->episode_tick - maze_state(state)->judge.ticks);
    return;
  }
  int64_t planned = model->training_ticks;
  sink_integer(sink, planned > state->episode_tick ? planned : state->episode_tick);
}

#define MEMBER_WRITER(name, put, member)                                                           \
  static void name(Sink *sink, const Model *model, const State *state) {                           \
    (void)model;                                                                                   \
    put(sink, maze_state(state)->member);                                                          \
  }

MEMBER_WRITER(write_detours, sink_integer, judge.detours)
MEMBER_WRITER(write_first_lap_detour, sink_boolean, judge.first_lap_gates != 0)
MEMBER_WRITER(write_survived_ticks, sink_integer, judge.clean_ticks)

const Readout maze_readouts[] = {
    {"observation", write_observation, 0,
     "The rangefinders' readings, then the crumb sensors', any goal radar's and any bumpers', with "
     "any damage."},
    {"sensors", write_sensors, 0,
     "The true `ranges` in map units, left to right; `crumbs` activations, near ring first; any "
     "`radar`; whether any `bumpers` are pressed, left and right; and whether the robot is "
     "`touching` a "
     "wall."},
    {"ray_damage", write_ray_damage, READOUT_WORD,
     "For each rangefinder's place in the observation, the ray that it is read from (`sources`), "
     "and whether that is lost, stuck or flipped (`faults`); null if the rays have no such "
     "damage."},
    {"phase", write_phase, READOUT_WORD,
     "It is training while the autopilot drives, and then evaluation."},
    {"release_tick", write_release_tick, READOUT_ON_REQUEST,
     "The episode_tick at which the evaluation began, or is to begin."},
    {"applied_action", write_applied_action, READOUT_OF_MOVE,
     "The last turn, whoever chose it: from -1 (full right) to 1 (full left), before any damage. A "
     "list for a robot that takes two numbers."},
    {"touching", write_touching, READOUT_OF_MOVE | READOUT_ON_REQUEST,
     "Whether the last move ended against a wall."},
    {"modulation", write_modulation, READOUT_OF_MOVE,
     "The last move's teaching signal, from -1 to 1: negative when the wall ahead came nearer."},
    {"own_action", write_own_action, 0,
     "The turn that the controller would make now, even in training; null for a client or a rule."},
    {"outcome", write_outcome, READOUT_WORD, "How the episode ended; null until it has."},
    {"outcome_reason", write_outcome_reason, READOUT_WORD,
     "Why it had that outcome: enough_laps, reached_goal, crashed, crashed_in_training, stalled, "
     "too_few_laps, goal_not_reached, time_limit, schedule_failed or diverged."},
    {"laps", write_laps, READOUT_MEASURE, "Whole laps of the evaluation."},
    {"detours", write_detours, READOUT_MEASURE, "Crossings of detour gates in the evaluation."},
    {"detour_gates", write_detour_gates, READOUT_MEASURE | READOUT_WORD,
     "The names of the detour gates crossed, joined by +; null if none was."},
    {"inner_detour", write_inner_detour, READOUT_MEASURE,
     "Whether the robot crossed a detour gate whose name begins with inner."},
    {"outer_detour", write_outer_detour, READOUT_MEASURE,
     "Whether the robot crossed a detour gate whose name begins with outer."},
    {"first_lap_detour", write_first_lap_detour, READOUT_MEASURE,
     "Whether the evaluation's first whole lap took a detour."},
    {"first_lap_predicts", write_first_lap_predicts, READOUT_MEASURE,
     "Whether every whole lap took the same detours as the first; null before the second."},
    {"lap_ticks", write_lap_ticks, READOUT_MEASURE,
     "The mean ticks of a whole lap of the evaluation; null before the first."},
    {"crashed", write_crashed, READOUT_MEASURE, "Whether the robot has touched a wall."},
    {"survived_ticks", write_survived_ticks, READOUT_MEASURE,
     "Ticks of the evaluation before the robot first touched a wall."},
    {"goal_distance", write_goal_distance, READOUT_MEASURE,
     "The straight distance to the goal; null on a map without one."},
    {"scene", maze_write_scene, READOUT_ON_REQUEST,
     "The map in its JSON form, with the crumbs that are in use, and the `robot`: its drive, "
     "radius, ray_length, ray_angles in radians, and bumpers."},
    {0},
};
