// Changes that happen by themselves, at given ticks of every episode. stages.h runs them.
#pragma once

#include "base/maths.h"
#include "base/params.h"

enum { SCHEDULE_ENTRIES_MAX = 64, SCHEDULE_VALUES_MAX = 256 };

typedef struct {
  int64_t tick; // of the episode, counted in moves where a move takes several ticks
  bool has_pose;
  Pose pose; // a member that is NaN stays as the robot has it
  // Whether it records a user's change to a parameter that an earlier entry had set. Such an entry
  // lasts until the next reset.
  bool is_override;
} ScheduleEntry;

typedef struct {
  size_t entry;
  Setting setting;
} ScheduledValue;

// The entries are in the order given, which decides only between those of one tick. A schedule
// holds no memory, so it is copied by assignment.
typedef struct {
  size_t count, value_count;
  ScheduleEntry entries[SCHEDULE_ENTRIES_MAX];
  ScheduledValue values[SCHEDULE_VALUES_MAX];
} Schedule;

// Release it with free. NULL when out of memory.
Schedule *schedule_copy(const Schedule *schedule);
// The value that an entry gives a parameter, or NULL.
Setting *schedule_find(const Schedule *schedule, size_t entry, const char *name);
// The value of the last entry up to `tick` that gives one, or NULL.
const Setting *schedule_latest(const Schedule *schedule, int64_t tick, const char *name);

// Makes `setting` hold from `tick` on, whatever entries before it said. False if there is no room.
bool schedule_override(Schedule *schedule, int64_t tick, const Setting *setting);
bool schedule_has_overrides(const Schedule *schedule);
void schedule_drop_overrides(Schedule *schedule);
