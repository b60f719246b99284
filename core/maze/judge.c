#include "maze/judge.h"

enum { COUNT_MAX = 2000000000 };

Rules judge_rules(const Course *course, const MazeParams *params) {
  Rules rules = {course->map, params, course};
  for (size_t i = 0; i < rules.map->gate_count; i++) {
    rules.has_lap_gate |= rules.map->gates[i].kind == GATE_LAP;
  }
  return rules;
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

// A loaded count may already stand at the end of its range.
static void count(int32_t *counter, int change) {
  if (*counter + change <= COUNT_MAX && *counter + change >= -COUNT_MAX) {
    *counter += change;
  }
}

static uint32_t watch_gates(const MazeMap *map, Judge *judge, Point from, Point to) {
  uint32_t events = 0;
  for (size_t i = 0; i < map->gate_count; i++) {
    const Gate *gate = &map->gates[i];
    int way = gate->kind == GATE_OPTIMAL ? 0 : crossing(&gate->line, from, to);
    if (way != 0 && gate->kind == GATE_LAP) {
      count(&judge->crossings, way);
    } else if (way != 0) {
      count(&judge->detours, 1);
      judge->gates_met |= 1U << i;
      judge->this_lap_gates |= 1U << i;
      events = EVENT_DETOUR;
    }
  }
  return events;
}

static bool has_new_lap(const Rules *rules, const Judge *judge, double progress) {
  if (rules->has_lap_gate) {
    return judge->crossings > judge->laps;
  }
  // Nothing on the map says which way round a centre is forwards, so either counts.
  double come = progress - (double)judge->release_progress;
  come = rules->course->kind == COURSE_CENTER ? fabs(come) : come;
  return rules->course->lap > 0 && come >= (judge->laps + 1.0) * rules->course->lap;
}

static void end_lap(const Rules *rules, Judge *judge) {
  count(&judge->laps, 1);
  if (judge_whole_laps(rules, judge) == 0) {
    judge->first_lap_start = judge->ticks;
  } else {
    judge->laps_differ |= judge->this_lap_gates != judge->first_lap_gates;
  }
  judge->last_lap_end = judge->ticks;
  judge->this_lap_gates = 0;
}

uint32_t judge_move(const Rules *rules, Judge *judge, Vector from, Vector to, double progress,
                    bool touching) {
  const MazeMap *map = rules->map;
  count(&judge->clean_ticks, judge->clean_ticks == judge->ticks && !touching);
  count(&judge->ticks, 1);
  if (!judge->escaped && judge->clean_ticks == judge->ticks &&
      judge->ticks <= rules->params->escape_ticks) {
    judge->escaped = distance_between(point_of(to), point_of(judge->release)) >=
                     (double)rules->params->escape_distance;
  }
  uint32_t events = watch_gates(map, judge, point_of(from), point_of(to));
  if (events && judge_whole_laps(rules, judge) == 0) {
    judge->first_lap_gates = judge->this_lap_gates;
  }
  if (has_new_lap(rules, judge, progress)) {
    end_lap(rules, judge);
    events |= EVENT_LAP;
  }
  double radius = (double)map->goal_radius;
  if (map->has_goal &&
      gap_squared(point_of(from), point_of(to), point_of(map->goal)) <= radius * radius) {
    judge->reached_goal = true;
    events |= EVENT_GOAL;
  }
  return events;
}

Outcome judge_outcome(const Rules *rules, const Judge *judge) {
  if (rules->map->has_goal) {
    return judge->reached_goal ? OUTCOME_SUCCESS : OUTCOME_FAILED;
  }
  bool clean = judge->ticks > 0 && judge->clean_ticks == judge->ticks;
  if (clean && judge->detours == 0 && judge->laps >= rules->params->optimal_laps) {
    return OUTCOME_OPTIMAL;
  }
  if (clean && judge->detours > 0 && judge->laps >= rules->params->detour_laps) {
    return OUTCOME_DETOUR;
  }
  bool had_its_chance = !clean || judge->ticks >= rules->params->escape_ticks;
  return !judge->escaped && had_its_chance ? OUTCOME_IMMEDIATE_FAILURE : OUTCOME_FAILED;
}
