// Parameters and their values, to and from JSON.
#pragma once

#include "base/error.h"
#include "base/params.h"
#include "json/writer.h"

// The setting called `name`; else an error on the field "params.NAME" that suggests the nearest.
Setting *setting_named(const Settings *settings, const char *name, Error *error);
// Checks the value's type and range.
bool setting_read_json(Setting *setting, const cJSON *value, Error *error);
void setting_write_json(JsonWriter *writer, const Setting *setting);

// setting_read_json, and then settings_choose.
bool settings_choose_json(Settings *settings, Setting *setting, const cJSON *value, Error *error);
// Reads each member of `object`, which may be NULL. On failure some may have been read.
bool settings_read_json(Settings *settings, const cJSON *object, Error *error);
void settings_write_json(JsonWriter *writer, const Settings *settings);

// The parameter's row of its table, with the setting's value as its default.
void setting_describe(JsonWriter *writer, const Setting *setting);
