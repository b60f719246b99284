// Why a JSON text or value was refused.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  bool over_limit; // well formed as far as it was read, but past a stated limit
  char field[96];  // such as "map.walls[3]"; empty when no one field is at fault
  char message[400];
} JsonFault;

// The way to a value, kept on the stack and spelled out only for a fault. The first step has no
// parent, and its key is the name of the whole, which may be "".
typedef struct JsonPath {
  const struct JsonPath *parent;
  const char *key; // NULL in a list
  size_t index;
} JsonPath;

// Blames the value at `path`, whose name begins the message. Returns false.
__attribute__((format(printf, 3, 4))) bool json_fault_at(JsonFault *fault, const JsonPath *path,
                                                         const char *format, ...);
