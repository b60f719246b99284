// What `hebbd user import` sends and prints.
#pragma once

#include "cli/arguments.h"
#include "json/writer.h"

extern const struct poptOption import_options[];

// Writes the options that were given. Exits with EXIT_USAGE on a mistake.
void import_write_options(JsonWriter *params);
bool import_write_list(JsonWriter *params, const char *path, Error *error);
// The preview, if that was asked for, or else the new users' links as CSV.
void import_print(const cJSON *result, const char *page);
// After a refusal.
void import_print_advice(void);
