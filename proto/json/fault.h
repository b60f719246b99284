// Why a JSON text or value was refused.
#pragma once

#include <stdbool.h>

typedef struct {
  bool over_limit; // well formed as far as it was read, but past a stated limit
  char field[96];  // such as "map.walls[3]"; empty when no one field is at fault
  char message[400];
} JsonFault;
