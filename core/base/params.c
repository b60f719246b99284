#include "base/params.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void settings_add(Settings *settings, ParamTables tables) {
  for (; tables && *tables; tables++) {
    for (const Param *param = *tables; param->name; param++) {
      assert(settings->count < SETTINGS_MAX); // controller_check refuses a rule with too many
      double value =
          param->type == PARAM_REAL ? (double)(float)param->default_value : param->default_value;
      settings->items[settings->count++] = (Setting){param, value, .standard = value};
    }
  }
}

Setting *settings_find(const Settings *settings, const char *name) {
  for (size_t i = 0; i < settings->count; i++) {
    if (strcmp(settings->items[i].param->name, name) == 0) {
      return (Setting *)&settings->items[i];
    }
  }
  return NULL;
}

double param_value_of(const Param *param, const ParamDefault *given) {
  if (given->word && param->type == PARAM_CHOICE) {
    for (size_t i = 0; param->choices[i]; i++) {
      if (strcmp(param->choices[i], given->word) == 0) {
        return (double)i;
      }
    }
  }
  if (given->word) {
    return (double)NAN;
  }
  return param->type == PARAM_REAL ? (double)(float)given->value : given->value;
}

static void apply_preset(Settings *settings, const ParamDefault *preset, bool is_leaving) {
  for (const ParamDefault *item = preset; item->name; item++) {
    Setting *setting = settings_find(settings, item->name);
    if (!setting->is_given) {
      setting->value = is_leaving ? setting->standard : param_value_of(setting->param, item);
      assert(!isnan(setting->value));
    }
  }
}

void settings_choose(Settings *settings, Setting *setting, double value) {
  const ParamDefault *const *presets = setting->param->presets;
  if (presets && value != setting->value) {
    apply_preset(settings, presets[(size_t)setting->value], true);
    apply_preset(settings, presets[(size_t)value], false);
  }
  setting->value = value;
  setting->is_given = true;
}

void settings_forget_given(Settings *settings) {
  for (size_t i = 0; i < settings->count; i++) {
    settings->items[i].is_given = false;
  }
}

void settings_use_former(Settings *settings) {
  for (size_t i = 0; i < settings->count; i++) {
    if (settings->items[i].param->has_former) {
      settings->items[i].value = settings->items[i].param->former;
    }
  }
}

void settings_read(const Settings *settings, const Param *table, void *destination) {
  for (const Param *param = table; param->name; param++) {
    double value = settings_find(settings, param->name)->value;
    void *member = (char *)destination + param->offset;
    switch (param->type) {
    case PARAM_REAL:
      *(float *)member = (float)value;
      break;
    case PARAM_SEED:
      *(int64_t *)member = (int64_t)value;
      break;
    case PARAM_BOOLEAN:
      *(bool *)member = value != 0;
      break;
    case PARAM_INTEGER:
    case PARAM_CHOICE:
      *(int32_t *)member = (int32_t)value;
      break;
    }
  }
}

const char *param_source_word(ParamSource source) {
  static const char *const words[] = {"paper", "assumed", "fitted", "changed"};
  return words[source];
}
