// A config file's lines of KEY = VALUE, however an editor saved them.
#pragma once

#include "base/error.h"

typedef bool ConfigVisitor(const char *key, const char *value, Error *error);

// Keys come in lower case, with - for _. An error names the file and the line.
bool config_file_read(const char *path, ConfigVisitor *visit, Error *error);
