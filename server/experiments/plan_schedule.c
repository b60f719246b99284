#include "experiments/plan_schedule.h"

#include "experiments/spec.h"
#include "json/reader.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool shared_schedule_reaches(const Plan *plan, const char *name) {
  for (size_t i = 0; i < plan->variant_count; i++) {
    const Variant *variant = &plan->variants[i];
    if (!variant->schedule && settings_find(&variant->recipe.spec.settings, name)) {
      return true;
    }
  }
  return false;
}

// As with shared params, a variant passes over a parameter that only others have. One that none has
// is left in, to be refused.
static void drop_foreign_params(const Plan *plan, const Variant *variant, cJSON *list) {
  for (cJSON *entry = list->child; entry; entry = entry->next) {
    cJSON *params = cJSON_GetObjectItemCaseSensitive(entry, "params");
    cJSON *next = cJSON_IsObject(params) ? params->child : NULL;
    for (cJSON *value = next; value; value = next) {
      next = value->next;
      if (!settings_find(&variant->recipe.spec.settings, value->string) &&
          shared_schedule_reaches(plan, value->string)) {
        cJSON_Delete(cJSON_DetachItemViaPointer(params, value));
      }
    }
  }
}

static bool read_shared_schedule(const Plan *plan, Variant *variant, const cJSON *shared,
                                 Error *error) {
  cJSON *list = cJSON_Duplicate(shared, true);
  if (!list) {
    return FAIL_NO_MEMORY(error);
  }
  drop_foreign_params(plan, variant, list);
  bool read = recipe_read_schedule(&variant->recipe, list, error);
  cJSON_Delete(list);
  return read;
}

bool plan_read_schedules(Plan *plan, Error *error) {
  const cJSON *shared = json_member(plan->spec, "schedule");
  bool is_used = false;
  for (size_t i = 0; i < plan->variant_count; i++) {
    Variant *variant = &plan->variants[i];
    const cJSON *own = variant->schedule;
    if (own && !recipe_read_schedule(&variant->recipe, own, error)) {
      return error_in_variant(error, plan, i);
    }
    if (!own && shared && !read_shared_schedule(plan, variant, shared, error)) {
      return false;
    }
    is_used |= !own;
  }
  if (shared && !is_used) {
    return FAIL(error, ERROR_INVALID, "schedule",
                "schedule would change nothing, because each variant has a schedule of its own");
  }
  return true;
}

// The parts of an entry that are no parameters, with the ranges that a schedule allows them.
static const Param entry_parts[] = {
    [SWEEP_SCHEDULED_TICK] = {.name = "tick", .type = PARAM_SEED, .high = 4e9},
    [SWEEP_SCHEDULED_X] = {.name = "pose.x", .type = PARAM_REAL, .low = -0x1p127, .high = 0x1p127},
    [SWEEP_SCHEDULED_Y] = {.name = "pose.y", .type = PARAM_REAL, .low = -0x1p127, .high = 0x1p127},
    [SWEEP_SCHEDULED_HEADING] = {.name = "pose.heading",
                                 .type = PARAM_REAL,
                                 .low = -1000,
                                 .high = 1000},
};

bool sweep_find_scheduled(Sweep *sweep, const Variant *variant, const char *axis) {
  assert(is_scheduled_name(axis));
  const Schedule *schedule = variant->recipe.spec.schedule;
  const char *number = axis + strlen(SCHEDULED_PREFIX);
  char *end = NULL;
  sweep->index = strtoul(number, &end, 10);
  // With a leading zero, two axes could sweep one value.
  bool is_plain = isdigit((unsigned char)*number) && (*number != '0' || end == number + 1);
  if (!is_plain || *end != '.' || !schedule || sweep->index >= schedule->count) {
    return false;
  }
  const char *name = end + 1;
  for (SweepTarget part = SWEEP_SCHEDULED_TICK; part <= SWEEP_SCHEDULED_HEADING; part++) {
    if (strcmp(name, entry_parts[part].name) == 0) {
      sweep->target = part;
      sweep->param = &entry_parts[part];
      return part == SWEEP_SCHEDULED_TICK || schedule->entries[sweep->index].has_pose;
    }
  }
  const Setting *setting = schedule_find(schedule, sweep->index, name);
  sweep->target = SWEEP_SCHEDULED_VALUE;
  sweep->param = setting ? setting->param : NULL;
  return setting != NULL;
}

bool refuse_scheduled_axis(const char *axis, Error *error) {
  return FAIL(
      error, ERROR_INVALID, "axes",
      "axes.%.80s: no schedule has that value. Such an axis is named like "
      "schedule.0.action_gain: an entry, counted from 0, and then a parameter that the entry "
      "gives, tick, pose.x, pose.y or pose.heading",
      axis);
}

void sweep_apply_scheduled(const Sweep *sweep, double value, Schedule *schedule) {
  ScheduleEntry *entry = &schedule->entries[sweep->index];
  switch (sweep->target) {
  case SWEEP_SCHEDULED_TICK:
    entry->tick = (int64_t)value;
    break;
  case SWEEP_SCHEDULED_X:
    entry->pose.x = (float)value;
    break;
  case SWEEP_SCHEDULED_Y:
    entry->pose.y = (float)value;
    break;
  case SWEEP_SCHEDULED_HEADING:
    entry->pose.heading = (float)value;
    break;
  default:
    assert(sweep->target == SWEEP_SCHEDULED_VALUE);
    schedule_find(schedule, sweep->index, sweep->param->name)->value = value;
  }
}
