#include "maps/draft.h"

#include "json/reader.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>

// A Map shows its parts as constant. The draft behind it owns them.
typedef struct {
  Map map;
  MapDraft content;
} OwnedMap;

bool draft_start(MapDraft *draft, const World *world, Error *error) {
  assert(!draft->kind);
  draft->kind = map_kind_of(world);
  draft->data = calloc(1, draft->kind->type->size);
  return draft->data || FAIL_NO_MEMORY(error);
}

static void draft_clear(MapDraft *draft) {
  if (draft->data) {
    draft->kind->type->clear(draft->data);
    free(draft->data);
  }
  cJSON_Delete(draft->params);
}

bool draft_set_params(MapDraft *draft, Error *error, const char *format, ...) {
  char json[512];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(json, sizeof json, format, arguments);
  va_end(arguments);
  assert(length > 0 && (size_t)length < sizeof json && !draft->params);
  draft->params = json_parse(json, (size_t)length, &(JsonFault){0});
  return draft->params || FAIL_NO_MEMORY(error);
}

static void write_content(JsonWriter *writer, const MapDraft *content) {
  json_open_object(writer);
  if (content->data) {
    content->kind->type->write_members(writer, content->data);
  } else {
    json_string(json_at(writer, "builtin"), content->kind->procedural_name);
  }
  if (cJSON_GetArraySize(content->params) > 0) {
    json_tree(json_at(writer, "params"), content->params);
  }
  json_close_object(writer);
}

Map *draft_finish(MapDraft *draft, bool complete, Error *error) {
  if (!complete) {
    draft_clear(draft);
    return NULL;
  }
  assert(draft->kind);
  JsonWriter writer = {0};
  write_content(&writer, draft);
  size_t length = writer.length;
  char *json = json_take(&writer);
  OwnedMap *owned = calloc(1, sizeof *owned);
  if (!json || !owned) {
    free(json);
    free(owned);
    draft_clear(draft);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  owned->content = *draft;
  Map *map = &owned->map;
  map->world = draft->kind->world;
  map->data = draft->data;
  map->params = draft->params;
  map->json = json;
  map->json_length = length;
  map->bytes = sizeof *owned + length;
  if (draft->data) {
    map->bytes += draft->kind->type->size + draft->kind->type->bytes(draft->data);
  }
  atomic_init(&map->holders, 1);
  digest_text(json, length, map->digest);
  return map;
}

const char *map_checking_controller(const Map *map) {
  const MapType *type = map_kind_of(map->world)->type;
  return type && type->checking_controller ? type->checking_controller(map->data) : "client";
}

static bool export_generated(FILE *stream, const Spec *spec, Error *error) {
  MapDraft draft = {0};
  bool made = draft_start(&draft, spec->world, error) &&
              draft.kind->type->generate(draft.data, spec, error);
  Map *map = draft_finish(&draft, made, error);
  if (!map) {
    return false;
  }
  fprintf(stream, "%s\n", map->json);
  map_release(map);
  return true;
}

bool map_export(FILE *stream, const Map *map, const Spec *spec, Error *error) {
  const MapType *type = map_kind_of(map->world)->type;
  if (type && !map->data && type->generate) {
    return export_generated(stream, spec, error);
  }
  if (type && !map->data) {
    return type->export_procedural(stream, spec, error);
  }
  fprintf(stream, "%s\n", map->json);
  return true;
}

Map *map_hold(Map *map) {
  size_t holders = atomic_fetch_add_explicit(&map->holders, 1, memory_order_relaxed);
  assert(holders > 0);
  (void)holders;
  return map;
}

void map_release(Map *map) {
  if (map && atomic_fetch_sub_explicit(&map->holders, 1, memory_order_acq_rel) == 1) {
    draft_clear(&((OwnedMap *)map)->content);
    free((void *)map->json);
    free(map);
  }
}
