#include "base/params.h"

#include <stdlib.h>
#include <string.h>

void settings_add(Settings *settings, ParamTables tables) {
  for (; tables && *tables; tables++) {
    for (const Param *param = *tables; param->name; param++) {
      if (settings->count == SETTINGS_MAX) {
        abort(); // the tables are constant, so no input leads here
      }
      double value =
          param->type == PARAM_REAL ? (double)(float)param->default_value : param->default_value;
      settings->items[settings->count++] = (Setting){param, value};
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
