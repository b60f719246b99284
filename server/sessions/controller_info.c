#include "sessions/controller_info.h"

#include "codec/action.h"
#include "codec/settings.h"
#include "sessions/attributes.h"
#include "sessions/shared_rule.h"

#include <string.h>

static void write_members(JsonWriter *writer, const Spec *spec, const Settings *defaults,
                          DescribeFields *describe_fields) {
  const Controller *controller = spec->controller;
  json_string(json_at(writer, "name"), controller->name);
  json_string(json_at(writer, "summary"), controller->summary ? controller->summary : "");
  json_boolean(json_at(writer, "takes_actions"), controller->takes_actions);
  json_open_list(json_at(writer, "params"));
  for (size_t i = 0; i < defaults->count; i++) {
    setting_describe(writer, &defaults->items[i]);
  }
  json_close_list(writer);
  describe_fields(json_at(writer, "fields"), spec);
  space_write(json_at(writer, "observation_space"), spec_interface(spec).observation);
  json_float(json_at(writer, "watching_rate"), spec->world->watching_rate(spec));
}

void controller_info_write(JsonWriter *writer, const Spec *spec, DescribeFields *describe_fields) {
  json_open_object(writer);
  write_members(writer, spec, &spec->settings, describe_fields);
  json_close_object(writer);
}

static void write_sensors(JsonWriter *writer, const Interface *interface) {
  json_open_list(writer);
  for (const Slice *slice = interface->sensors; slice->name; slice++) {
    if (slice->count == 0) {
      continue;
    }
    json_open_object(writer);
    json_string(json_at(writer, "name"), slice->name);
    json_integer(json_at(writer, "first"), (int64_t)slice->first);
    json_integer(json_at(writer, "count"), (int64_t)slice->count);
    json_close_object(writer);
  }
  json_close_list(writer);
}

static void write_rule(JsonWriter *writer, const Model *model) {
  const char *stored = model->spec.rule->json;
  cJSON *texts = json_parse(stored, strlen(stored), &(JsonFault){0});
  writer->failed |= !texts; // it was written here, so only memory can have been lacking
  json_open_object(writer);
  json_string(json_at(writer, "source"), json_text(texts, "source"));
  json_string(json_at(writer, "original"), json_text(texts, "original"));
  cJSON_Delete(texts);
  json_open_list(json_at(writer, "params"));
  for (ParamTables table = model->spec.controller->params; table && *table; table++) {
    for (const Param *param = *table; param->name; param++) {
      json_string(writer, param->name);
    }
  }
  json_close_list(writer);
  attributes_describe(json_at(writer, "state"), model);
  write_sensors(json_at(writer, "sensors"), &model->agent.interface);
  json_close_object(writer);
}

void controller_info_write_model(JsonWriter *writer, const Model *model,
                                 DescribeFields *describe_fields) {
  const Spec *spec = &model->spec;
  Spec usual;
  spec_start(&usual, spec->world, spec->controller, spec->map);
  json_open_object(writer);
  write_members(writer, spec, &usual.settings, describe_fields);
  if (spec->rule) {
    write_rule(json_at(writer, "rule"), model);
  }
  json_close_object(writer);
}

void controller_info_write_interface(JsonWriter *writer, const Model *model) {
  json_open_object(writer);
  json_open_object(json_at(writer, "sensors"));
  for (const Slice *slice = model->agent.interface.sensors; slice->name; slice++) {
    json_open_list(json_at(writer, slice->name));
    json_integer(writer, (int64_t)slice->first);
    json_integer(writer, (int64_t)(slice->first + slice->count));
    json_close_list(writer);
  }
  json_close_object(writer);
  json_open_object(json_at(writer, "params"));
  const Settings *settings = &model->spec.settings;
  for (size_t i = 0; i < settings->count; i++) {
    if (!settings->items[i].param->is_damage) {
      setting_write_json(json_at(writer, settings->items[i].param->name), &settings->items[i]);
    }
  }
  json_close_object(writer);
  json_close_object(writer);
}
