// Watches the evaluation, and names its outcome. No controller sees what it knows.
#pragma once

#include "base/state.h"
#include "maze/course.h"
#include "maze/params.h"

typedef enum {
  OUTCOME_OPTIMAL,
  OUTCOME_DETOUR,
  OUTCOME_FAILED,
  OUTCOME_IMMEDIATE_FAILURE,
  OUTCOME_SUCCESS,
} Outcome;

typedef struct {
  int32_t ticks;
  int32_t clean_ticks; // before the first touch of a wall
  Vector release;
  float release_progress;
  int32_t escaped;    // whether it got escape_distance from the release in time
  int32_t crossings;  // of lap gates, forwards less backwards
  int32_t laps;       // the most that it has had, so going back and forth adds none
  int32_t detours;    // crossings of detour gates, either way
  uint32_t gates_met; // a bit for each detour gate that it crossed
  // Of whole laps.
  uint32_t first_lap_gates, this_lap_gates;
  int32_t laps_differ; // whether one met other detour gates than the first
  int32_t first_lap_start, last_lap_end;
  int32_t reached_goal;
} Judge;

typedef struct {
  const MazeMap *map;
  const MazeParams *params;
  const Course *course;
  bool has_lap_gate;
  // Whether the first lap that is counted is only the part from the release to the gate. That is so
  // when the gate is the only measure of how far the robot has come.
  bool has_lead_in;
  uint32_t reversed_gates; // a bit for each lap gate that the route crosses backwards
  int32_t gates_per_lap;
} JudgeRules;

// Refuses a route that goes round without crossing a lap gate, on a map that has one.
bool judge_rules_build(JudgeRules *rules, const Course *course, const MazeParams *params,
                       Error *error);
void judge_add_fields(Layout *layout, size_t offset);

// Each is a bit of Progress.events.
typedef enum {
  EVENT_LAP = 1,
  EVENT_DETOUR = 2,
  EVENT_CRASH = 4,
  EVENT_RELEASE = 8,
  EVENT_GOAL = 16,
  EVENT_TIME_LIMIT = 32,
} MazeEvent;

static inline bool has_escaped(Vector release, Vector position, float escape_distance) {
  return distance_between(point_of(position), point_of(release)) >= (double)escape_distance;
}

static inline bool reaches_goal(const MazeMap *map, Vector from, Vector to) {
  double radius = (double)map->goal_radius;
  return gap_squared(point_of(from), point_of(to), point_of(map->goal)) <= radius * radius;
}

// Returns the events that a move of the evaluation brought: a lap, a detour or the goal.
uint32_t judge_move(const JudgeRules *rules, Judge *judge, Vector from, Vector to, double progress,
                    bool touching);
static inline int32_t judge_whole_laps(const JudgeRules *rules, const Judge *judge) {
  return judge->laps - rules->has_lead_in;
}

// As users see them, and as the outcome counts them.
static inline int32_t judge_laps(const JudgeRules *rules, const Judge *judge) {
  if (rules->params->lap_count == LAPS_CROSSINGS || judge->laps == 0) {
    return judge->laps;
  }
  return judge_whole_laps(rules, judge);
}

// For an episode that has ended.
Outcome judge_outcome(const JudgeRules *rules, const Judge *judge);
