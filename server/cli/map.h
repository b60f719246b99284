// A map file that is named on the command line.
#pragma once

#include "maps/maps.h"

#define COLUMN_OPTION_HELP "Take a table's column TITLE as x, y, heading, light or sound"

// `column_options` are the values of --column, ending with NULL. It may be NULL itself.
Map *map_read_argument(const char *path, const char *const *column_options, Error *error);
