// What the OpenRPC document says of methods and errors. Once the methods are bound it is constant,
// and safe on any thread.
#pragma once

#include "json/schema.h"
#include "json/writer.h"

typedef struct {
  const char *name;
  cJSON *params_source; // the content descriptors, restated as one object's schema
  JsonSchema *params;
  const void *handler; // NULL until it is bound
} Method;

typedef struct {
  cJSON *document;
  const cJSON *errors;
  Method *methods; // sorted by name
  size_t count;
} Catalog;

// Call catalog_free whether or not this succeeds.
bool catalog_load(Catalog *catalog, const char *openrpc, size_t length);
void catalog_free(Catalog *catalog);
Method *catalog_find(const Catalog *catalog, const char *name);
// Writes an error object, as rpc_fail describes it.
void catalog_write_error(const Catalog *catalog, JsonWriter *writer, const char *kind,
                         const char *field, const char *message, const char *details);
