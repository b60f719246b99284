#include "codec/schedule.h"

#include "codec/settings.h"
#include "json/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double tick_max = 4e9;

static bool read_coordinate(float *coordinate, const cJSON *member, float limit) {
  // No -0, which a recording would lose in some JSON libraries.
  *coordinate = (float)cJSON_GetNumberValue(member) + 0.0f;
  return fabsf(*coordinate) <= limit;
}

bool pose_read_json(Pose *pose, const cJSON *object, Error *error) {
  *pose = (Pose){NAN, NAN, NAN};
  bool is_valid = cJSON_IsObject(object);
  for (const cJSON *member = object->child; is_valid && member; member = member->next) {
    if (strcmp(member->string, "x") == 0) {
      is_valid = read_coordinate(&pose->x, member, 0x1p127f);
    } else if (strcmp(member->string, "y") == 0) {
      is_valid = read_coordinate(&pose->y, member, 0x1p127f);
    } else {
      is_valid =
          strcmp(member->string, "heading") == 0 && read_coordinate(&pose->heading, member, 1000);
    }
  }
  return is_valid ||
         FAIL(error, ERROR_INVALID, "pose",
              "a pose needs x and y that fit a float, and a heading from -1000 to 1000");
}

static bool read_values(Schedule *schedule, const cJSON *params, const Settings *settings,
                        Error *error) {
  if (!cJSON_IsObject(params)) {
    return FAIL(error, ERROR_INVALID, "params", "params must be an object");
  }
  const cJSON *member = NULL;
  cJSON_ArrayForEach (member, params) {
    const Setting *setting = setting_named(settings, member->string, error);
    if (!setting) {
      return false;
    }
    if (!setting->param->live) {
      char field[sizeof error->field];
      snprintf(field, sizeof field, "params.%s", setting->param->name);
      return FAIL(error, ERROR_INVALID, field, "%s cannot change during an episode",
                  setting->param->name);
    }
    if (schedule->value_count == SCHEDULE_VALUES_MAX) {
      return FAIL(error, ERROR_LIMIT, "params", "a schedule can give at most %d values",
                  SCHEDULE_VALUES_MAX);
    }
    ScheduledValue *value = &schedule->values[schedule->value_count++];
    *value = (ScheduledValue){schedule->count, *setting};
    if (!setting_read_json(&value->setting, member, error)) {
      return false;
    }
  }
  return true;
}

static bool check_members(const cJSON *item, bool is_stored, Error *error) {
  if (!cJSON_IsObject(item) || (!json_member(item, "params") && !json_member(item, "pose"))) {
    return FAIL(error, ERROR_INVALID, "", "an entry must have a tick, and params or a pose");
  }
  const cJSON *member = NULL;
  cJSON_ArrayForEach (member, item) {
    const char *name = member->string;
    if (strcmp(name, "tick") != 0 && strcmp(name, "params") != 0 && strcmp(name, "pose") != 0 &&
        !(is_stored && strcmp(name, "override") == 0)) {
      return FAIL(error, ERROR_INVALID, "",
                  "an entry may have tick, params and pose, but not \"%.80s\"", name);
    }
  }
  return true;
}

static bool read_entry(Schedule *schedule, const cJSON *item, const Settings *settings,
                       bool is_stored, Error *error) {
  if (!check_members(item, is_stored, error)) {
    return false;
  }
  double tick = json_number(item, "tick", -1);
  if (tick < 0 || tick > tick_max || tick != floor(tick)) {
    return FAIL(error, ERROR_INVALID, "tick", "tick must be a whole number from 0 to %.0f",
                tick_max);
  }
  const cJSON *params = json_member(item, "params");
  const cJSON *pose = json_member(item, "pose");
  ScheduleEntry *entry = &schedule->entries[schedule->count];
  *entry = (ScheduleEntry){(int64_t)tick, .has_pose = pose != NULL,
                           .is_override = cJSON_IsTrue(json_member(item, "override"))};
  if (params && !read_values(schedule, params, settings, error)) {
    return false;
  }
  return !pose || pose_read_json(&entry->pose, pose, error);
}

static bool name_entry(size_t entry, Error *error) {
  char field[2 * sizeof error->field];
  snprintf(field, sizeof field, "schedule[%zu]%s%s", entry, *error->field ? "." : "", error->field);
  return FAIL(error, error->kind, field, "schedule[%zu]: %s", entry, error->message);
}

bool schedule_read_json(Schedule **schedule, const cJSON *list, const Settings *settings,
                        bool is_stored, Error *error) {
  *schedule = NULL;
  if (list && !cJSON_IsArray(list)) {
    return FAIL(error, ERROR_INVALID, "schedule", "schedule must be a list of entries");
  }
  if (!list || !list->child) {
    return true;
  }
  if (cJSON_GetArraySize(list) > SCHEDULE_ENTRIES_MAX) {
    return FAIL(error, ERROR_LIMIT, "schedule", "a schedule can have at most %d entries",
                SCHEDULE_ENTRIES_MAX);
  }
  Schedule *read = calloc(1, sizeof *read);
  if (!read) {
    return FAIL_NO_MEMORY(error);
  }
  for (const cJSON *item = list->child; item; item = item->next, read->count++) {
    if (!read_entry(read, item, settings, is_stored, error)) {
      name_entry(read->count, error);
      free(read);
      return false;
    }
  }
  *schedule = read;
  return true;
}

static void write_coordinate(JsonWriter *writer, const char *key, float value) {
  if (!isnan(value)) {
    json_float(json_at(writer, key), value);
  }
}

void pose_write_json(JsonWriter *writer, Pose pose) {
  json_open_object(writer);
  write_coordinate(writer, "x", pose.x);
  write_coordinate(writer, "y", pose.y);
  write_coordinate(writer, "heading", pose.heading);
  json_close_object(writer);
}

static void write_entry(JsonWriter *writer, const Schedule *schedule, size_t index) {
  const ScheduleEntry *entry = &schedule->entries[index];
  json_open_object(writer);
  json_integer(json_at(writer, "tick"), entry->tick);
  json_open_object(json_at(writer, "params"));
  for (size_t i = 0; i < schedule->value_count; i++) {
    const Setting *setting = &schedule->values[i].setting;
    if (schedule->values[i].entry == index) {
      setting_write_json(json_at(writer, setting->param->name), setting);
    }
  }
  json_close_object(writer);
  if (entry->has_pose) {
    pose_write_json(json_at(writer, "pose"), entry->pose);
  }
  if (entry->is_override) {
    json_boolean(json_at(writer, "override"), true);
  }
  json_close_object(writer);
}

void schedule_write_json(JsonWriter *writer, const Schedule *schedule, bool is_stored) {
  json_open_list(writer);
  for (size_t entry = 0; schedule && entry < schedule->count; entry++) {
    if (is_stored || !schedule->entries[entry].is_override) {
      write_entry(writer, schedule, entry);
    }
  }
  json_close_list(writer);
}
