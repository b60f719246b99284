#include "codec/settings.h"

#include "json/suggestion.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  char text[sizeof((Error *)0)->field];
} FieldName;

static FieldName field_of(const char *name) {
  FieldName field;
  snprintf(field.text, sizeof field.text, "params.%s", name);
  return field;
}

Setting *setting_named(const Settings *settings, const char *name, Error *error) {
  Setting *setting = settings_find(settings, name);
  if (!setting) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < settings->count; i++) {
      suggestion_offer(&suggestion, settings->items[i].param->name);
    }
    error_set(error, ERROR_INVALID, field_of(name).text,
              "this world and controller have no parameter \"%.80s\"%s", name,
              suggestion_text(&suggestion));
  }
  return setting;
}

static bool read_choice(Setting *setting, const cJSON *value, Error *error) {
  const Param *param = setting->param;
  char words[200] = "";
  for (size_t i = 0; param->choices[i]; i++) {
    if (cJSON_IsString(value) && strcmp(value->valuestring, param->choices[i]) == 0) {
      setting->value = (double)i;
      return true;
    }
    size_t used = strlen(words);
    snprintf(words + used, sizeof words - used, "%s\"%s\"", i ? ", " : "", param->choices[i]);
  }
  return FAIL(error, ERROR_INVALID, field_of(param->name).text, "%s must be one of %s", param->name,
              words);
}

static bool read_number(Setting *setting, const cJSON *value, Error *error) {
  const Param *param = setting->param;
  if (param->optional && cJSON_IsNull(value)) {
    setting->value = PARAM_UNSET;
    return true;
  }
  double number = cJSON_IsNumber(value) ? value->valuedouble : (double)NAN;
  bool real = param->type == PARAM_REAL;
  // A real is compared as the float it becomes, so that a bound as we print it is within bounds.
  bool fits = real ? (float)number >= (float)param->low && (float)number <= (float)param->high
                   : number >= param->low && number <= param->high && number == floor(number);
  if (!fits) {
    return FAIL(error, ERROR_INVALID, field_of(param->name).text,
                "%s must be %s from %.15g to %.15g%s", param->name,
                real ? "a number" : "a whole number", param->low, param->high,
                param->optional ? ", or null" : "");
  }
  // Adding zero turns -0 into 0, so that equal settings have equal bits.
  setting->value = (real ? (double)(float)number : number) + 0.0;
  return true;
}

bool setting_read_json(Setting *setting, const cJSON *value, Error *error) {
  const Param *param = setting->param;
  if (param->type == PARAM_CHOICE) {
    return read_choice(setting, value, error);
  }
  if (param->type != PARAM_BOOLEAN) {
    return read_number(setting, value, error);
  }
  if (!cJSON_IsBool(value)) {
    return FAIL(error, ERROR_INVALID, field_of(param->name).text, "%s must be true or false",
                param->name);
  }
  setting->value = cJSON_IsTrue(value);
  return true;
}

static void write_number(JsonWriter *writer, const Param *param, double value) {
  if (param->type == PARAM_REAL) {
    json_float(writer, (float)value);
  } else {
    json_integer(writer, (int64_t)value);
  }
}

void setting_write_json(JsonWriter *writer, const Setting *setting) {
  const Param *param = setting->param;
  if (param->type == PARAM_CHOICE) {
    json_string(writer, param->choices[(size_t)setting->value]);
  } else if (param->type == PARAM_BOOLEAN) {
    json_boolean(writer, setting->value != 0);
  } else if (param->optional && setting->value == PARAM_UNSET) {
    json_null(writer);
  } else {
    write_number(writer, param, setting->value);
  }
}

bool settings_choose_json(Settings *settings, Setting *setting, const cJSON *value, Error *error) {
  Setting read = *setting;
  if (!setting_read_json(&read, value, error)) {
    return false;
  }
  settings_choose(settings, setting, read.value);
  return true;
}

bool settings_read_json(Settings *settings, const cJSON *object, Error *error) {
  const cJSON *member = NULL;
  cJSON_ArrayForEach (member, object) {
    Setting *setting = setting_named(settings, member->string, error);
    if (!setting || !settings_choose_json(settings, setting, member, error)) {
      return false;
    }
  }
  return true;
}

void settings_write_json(JsonWriter *writer, const Settings *settings) {
  json_open_object(writer);
  for (size_t i = 0; i < settings->count; i++) {
    setting_write_json(json_at(writer, settings->items[i].param->name), &settings->items[i]);
  }
  json_close_object(writer);
}

void setting_describe(JsonWriter *writer, const Setting *setting) {
  static const char *const types[] = {
      [PARAM_REAL] = "number",     [PARAM_INTEGER] = "integer", [PARAM_SEED] = "integer",
      [PARAM_BOOLEAN] = "boolean", [PARAM_CHOICE] = "choice",
  };
  const Param *param = setting->param;
  json_open_object(writer);
  json_string(json_at(writer, "name"), param->name);
  json_string(json_at(writer, "type"), types[param->type]);
  setting_write_json(json_at(writer, "default"), setting);
  if (param->type == PARAM_CHOICE) {
    json_open_list(json_at(writer, "choices"));
    for (const char *const *choice = param->choices; *choice; choice++) {
      json_string(writer, *choice);
    }
    json_close_list(writer);
  } else if (param->type != PARAM_BOOLEAN) {
    write_number(json_at(writer, "minimum"), param, param->low);
    write_number(json_at(writer, "maximum"), param, param->high);
  }
  json_boolean(json_at(writer, "nullable"), param->optional);
  json_boolean(json_at(writer, "live"), param->live);
  json_string(json_at(writer, "unit"), param->unit);
  json_string(json_at(writer, "source"), param_source_word(param->source));
  json_string(json_at(writer, "meaning"), param->meaning);
  json_close_object(writer);
}
