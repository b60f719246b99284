#include "base/schedule.h"

#include <stdlib.h>
#include <string.h>

Schedule *schedule_copy(const Schedule *schedule) {
  Schedule *copy = malloc(sizeof *copy);
  if (copy) {
    *copy = *schedule;
  }
  return copy;
}

static bool is_for_param(const ScheduledValue *value, const char *name) {
  return strcmp(value->setting.param->name, name) == 0;
}

Setting *schedule_find(const Schedule *schedule, size_t entry, const char *name) {
  for (size_t i = 0; i < schedule->value_count; i++) {
    if (schedule->values[i].entry == entry && is_for_param(&schedule->values[i], name)) {
      return (Setting *)&schedule->values[i].setting;
    }
  }
  return NULL;
}

const Setting *schedule_latest(const Schedule *schedule, int64_t tick, const char *name) {
  const Setting *latest = NULL;
  int64_t latest_tick = 0;
  for (size_t entry = 0; entry < schedule->count; entry++) {
    const Setting *setting = schedule_find(schedule, entry, name);
    int64_t from = schedule->entries[entry].tick;
    if (setting && from <= tick && from >= latest_tick) {
      latest = setting;
      latest_tick = from;
    }
  }
  return latest;
}

static void remove_entry(Schedule *schedule, size_t entry) {
  size_t kept = 0;
  for (size_t i = 0; i < schedule->value_count; i++) {
    ScheduledValue value = schedule->values[i];
    if (value.entry != entry) {
      value.entry -= value.entry > entry;
      schedule->values[kept++] = value;
    }
  }
  schedule->value_count = kept;
  schedule->count--;
  memmove(&schedule->entries[entry], &schedule->entries[entry + 1],
          (schedule->count - entry) * sizeof *schedule->entries);
}

// Each override is an entry of one value, and a parameter has at most one.
bool schedule_override(Schedule *schedule, int64_t tick, const Setting *setting) {
  for (size_t entry = schedule->count; entry-- > 0;) {
    if (schedule->entries[entry].is_override &&
        schedule_find(schedule, entry, setting->param->name)) {
      remove_entry(schedule, entry);
    }
  }
  if (schedule->count == SCHEDULE_ENTRIES_MAX || schedule->value_count == SCHEDULE_VALUES_MAX) {
    return false;
  }
  schedule->values[schedule->value_count++] = (ScheduledValue){schedule->count, *setting};
  schedule->entries[schedule->count++] = (ScheduleEntry){tick, .is_override = true};
  return true;
}

bool schedule_has_overrides(const Schedule *schedule) {
  return schedule && schedule->count > 0 && schedule->entries[schedule->count - 1].is_override;
}

void schedule_drop_overrides(Schedule *schedule) {
  while (schedule_has_overrides(schedule)) {
    remove_entry(schedule, schedule->count - 1);
  }
}
