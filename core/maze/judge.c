#include "maze/judge.h"

#include <stdlib.h>

enum { COUNT_MAX = 2000000000 };

// Forwards less backwards, in one round of the route.
static int32_t route_crossings(const MazeMap *map, const Segment *line) {
  int32_t crossings = 0;
  for (int32_t leg = 0; (size_t)leg < map->waypoint_count; leg++) {
    Vector to = map->autopilot[waypoint_after(map, leg)];
    crossings += crossing(line, point_of(map->autopilot[leg]), point_of(to));
  }
  return crossings;
}

// The route says which way is forwards, and how many gates make one lap.
static bool follow_route(JudgeRules *rules, Error *error) {
  const MazeMap *map = rules->map;
  int32_t per_lap = 0;
  size_t last = 0;
  for (size_t i = 0; i < map->gate_count; i++) {
    if (map->gates[i].kind == GATE_LAP) {
      int32_t crossings = route_crossings(map, &map->gates[i].line);
      rules->reversed_gates |= (uint32_t)(crossings < 0) << i;
      per_lap += abs(crossings);
      last = i;
    }
  }
  if (per_lap == 0) {
    return FAIL(error, ERROR_INVALID, "map.gates",
                "no lap could be counted: the autopilot's route misses the lap gate gates[%zu], or "
                "crosses it both ways. Put the gate across one stretch of the route",
                last);
  }
  rules->gates_per_lap = per_lap;
  return true;
}

bool judge_rules_build(JudgeRules *rules, const Course *course, const MazeParams *params,
                       Error *error) {
  *rules = (JudgeRules){course->map, params, course, .gates_per_lap = 1};
  for (size_t i = 0; i < rules->map->gate_count; i++) {
    rules->has_lap_gate |= rules->map->gates[i].kind == GATE_LAP;
  }
  bool counts_whole = params->lap_count == LAPS_WHOLE;
  rules->has_lead_in = rules->has_lap_gate && !(counts_whole && course->lap > 0);
  if (counts_whole && rules->has_lap_gate && rules->map->waypoint_count >= 3) {
    return follow_route(rules, error);
  }
  return true;
}

void judge_add_fields(Layout *layout, size_t offset) {
  const Field fields[] = {
      {"evaluation_ticks", FIELD_I32, offsetof(Judge, ticks), .high = COUNT_MAX},
      {"clean_ticks", FIELD_I32, offsetof(Judge, clean_ticks), .high = COUNT_MAX},
      {"release", FIELD_F32, offsetof(Judge, release), 2, .low = -2 * MAZE_COORDINATE_MAX,
       .high = 2 * MAZE_COORDINATE_MAX},
      {"release_progress", FIELD_F32, offsetof(Judge, release_progress)},
      {"escaped", FIELD_I32, offsetof(Judge, escaped), .high = 1},
      {"crossings", FIELD_I32, offsetof(Judge, crossings), .low = -COUNT_MAX, .high = COUNT_MAX},
      {"laps", FIELD_I32, offsetof(Judge, laps), .high = COUNT_MAX},
      {"detours", FIELD_I32, offsetof(Judge, detours), .high = COUNT_MAX},
      {"gates_met", FIELD_U32, offsetof(Judge, gates_met), .high = UINT32_MAX},
      {"first_lap_gates", FIELD_U32, offsetof(Judge, first_lap_gates), .high = UINT32_MAX},
      {"this_lap_gates", FIELD_U32, offsetof(Judge, this_lap_gates), .high = UINT32_MAX},
      {"laps_differ", FIELD_I32, offsetof(Judge, laps_differ), .high = 1},
      {"first_lap_start", FIELD_I32, offsetof(Judge, first_lap_start), .high = COUNT_MAX},
      {"last_lap_end", FIELD_I32, offsetof(Judge, last_lap_end), .high = COUNT_MAX},
      {"reached_goal", FIELD_I32, offsetof(Judge, reached_goal), .high = 1},
  };
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    Field field = fields[i];
    field.offset += offset;
    layout_add(layout, field);
  }
}

// Saturates, because a count that was loaded may already be at the end of its range.
static void count(int32_t *counter, int change) {
  if (*counter + change <= COUNT_MAX && *counter + change >= -COUNT_MAX) {
    *counter += change;
  }
}

static uint32_t watch_gates(const JudgeRules *rules, Judge *judge, Point from, Point to) {
  const MazeMap *map = rules->map;
  uint32_t events = 0;
  for (size_t i = 0; i < map->gate_count; i++) {
    const Gate *gate = &map->gates[i];
    int way = gate->kind == GATE_OPTIMAL ? 0 : crossing(&gate->line, from, to);
    if (way != 0 && gate->kind == GATE_LAP) {
      count(&judge->crossings, rules->reversed_gates >> i & 1 ? -way : way);
    } else if (way != 0) {
      count(&judge->detours, 1);
      judge->gates_met |= 1U << i;
      judge->this_lap_gates |= 1U << i;
      events = EVENT_DETOUR;
    }
  }
  return events;
}

static bool has_new_lap(const JudgeRules *rules, const Judge *judge, double progress) {
  int64_t next = (int64_t)judge->laps + 1;
  int64_t needed = next * rules->gates_per_lap;
  if (rules->has_lead_in) {
    return judge->crossings > needed - rules->gates_per_lap;
  }
  // Nothing on the map says which way round a centre is forwards, so either counts.
  bool either_way = rules->course->kind == COURSE_CENTER;
  double travelled = progress - (double)judge->release_progress;
  travelled = either_way ? fabs(travelled) : travelled;
  bool is_back = rules->course->lap > 0 && travelled >= (double)next * rules->course->lap;
  if (!rules->has_lap_gate) {
    return is_back;
  }
  // A long detour can leave the progress along the route behind, so one more crossing of the gate
  // also proves a whole lap.
  int64_t crossings = either_way ? abs(judge->crossings) : judge->crossings;
  return crossings > needed || (crossings == needed && is_back);
}

static void end_lap(const JudgeRules *rules, Judge *judge) {
  count(&judge->laps, 1);
  if (judge_whole_laps(rules, judge) == 0) {
    judge->first_lap_start = judge->ticks;
  } else {
    judge->laps_differ |= judge->this_lap_gates != judge->first_lap_gates;
  }
  judge->last_lap_end = judge->ticks;
  judge->this_lap_gates = 0;
}

uint32_t judge_move(const JudgeRules *rules, Judge *judge, Vector from, Vector to, double progress,
                    bool touching) {
  const MazeMap *map = rules->map;
  count(&judge->clean_ticks, judge->clean_ticks == judge->ticks && !touching);
  count(&judge->ticks, 1);
  if (!judge->escaped && judge->clean_ticks == judge->ticks &&
      judge->ticks <= rules->params->escape_ticks) {
    judge->escaped = has_escaped(judge->release, to, rules->params->escape_distance);
  }
  uint32_t events = watch_gates(rules, judge, point_of(from), point_of(to));
  if (events && judge_whole_laps(rules, judge) == 0) {
    judge->first_lap_gates = judge->this_lap_gates;
  }
  if (has_new_lap(rules, judge, progress)) {
    end_lap(rules, judge);
    events |= judge_laps(rules, judge) > 0 ? EVENT_LAP : 0;
  }
  if (map->has_goal && reaches_goal(map, from, to)) {
    judge->reached_goal = true;
    events |= EVENT_GOAL;
  }
  return events;
}

Outcome judge_outcome(const JudgeRules *rules, const Judge *judge) {
  if (rules->map->has_goal) {
    return judge->reached_goal ? OUTCOME_SUCCESS : OUTCOME_FAILED;
  }
  bool clean = judge->ticks > 0 && judge->clean_ticks == judge->ticks;
  if (clean && judge->detours == 0 && judge_laps(rules, judge) >= rules->params->optimal_laps) {
    return OUTCOME_OPTIMAL;
  }
  if (clean && judge->detours > 0 && judge_laps(rules, judge) >= rules->params->detour_laps) {
    return OUTCOME_DETOUR;
  }
  bool had_its_chance = !clean || judge->ticks >= rules->params->escape_ticks;
  return !judge->escaped && had_its_chance ? OUTCOME_IMMEDIATE_FAILURE : OUTCOME_FAILED;
}
