#include "sessions/models.h"

#include <stdlib.h>
#include <utlist.h>

// Kept after their last use, since the next session or replay is likely to want the same.
enum { UNUSED_MODELS_MAX = 16 };

bool models_start(Models *models, Simd simd, size_t memory_limit, Error *error) {
  *models = (Models){.simd = simd, .budget.limit = memory_limit};
  return uv_mutex_init(&models->lock) == 0 || FAIL_NO_MEMORY(error);
}

static size_t bytes_of(const SharedModel *shared) {
  return shared->model->bytes + shared->map->bytes + (shared->rule ? shared->rule->bytes : 0);
}

static void destroy(SharedModel *shared) {
  if (shared->model) {
    shared->model->spec.world->model_destroy((Model *)shared->model);
  }
  map_release(shared->map);
  shared_rule_release(shared->rule);
  free(shared->key);
  free(shared);
}

static void forget_oldest_unused(Models *models) {
  SharedModel *oldest = models->unused;
  DL_DELETE(models->unused, oldest);
  models->unused_count--;
  HASH_DEL(models->by_key, oldest); // NOLINT(clang-analyzer-*): an unused model is in the table
  budget_refund(&models->budget, bytes_of(oldest));
  destroy(oldest);
}

void models_forget_unused(Models *models) {
  uv_mutex_lock(&models->lock);
  while (models->unused) {
    forget_oldest_unused(models);
  }
  uv_mutex_unlock(&models->lock);
}

void models_clear(Models *models) {
  models_forget_unused(models);
  uv_mutex_destroy(&models->lock);
}

// The map's digest, and then the spec.
static char *key_of(const Recipe *recipe, size_t *spec_offset) {
  JsonWriter key = {0};
  json_string(&key, recipe->map->digest);
  *spec_offset = key.length + 1;
  json_open_object(&key);
  recipe_write_brief(&key, &recipe->spec);
  json_close_object(&key);
  return json_take(&key);
}

static SharedModel *hold_by_key(Models *models, const char *key) {
  SharedModel *shared = NULL;
  HASH_FIND_STR(models->by_key, key, shared);
  if (shared && shared->holders++ == 0) {
    DL_DELETE(models->unused, shared);
    models->unused_count--;
  }
  return shared;
}

static SharedModel *enter(Models *models, SharedModel *made, Error *error) {
  if (!budget_claim(&models->budget, bytes_of(made), error)) {
    return NULL;
  }
  HASH_ADD_KEYPTR(hh, models->by_key, made->key, strlen(made->key), made);
  if (!made->hh.tbl) {
    budget_refund(&models->budget, bytes_of(made));
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  return made;
}

// Builds outside the lock, so two threads may build the same model; the first to finish wins.
static SharedModel *make(SharedModel *made, const Recipe *recipe, Error *error) {
  Models *models = made->models;
  made->map = map_hold(recipe->map);
  made->rule = shared_rule_hold(recipe->spec.rule);
  made->observation = readout_find(&recipe->spec, "observation");
  made->outcome = readout_find(&recipe->spec, "outcome");
  if (!(made->model = model_create(&recipe->spec, models->simd, error))) {
    return NULL;
  }
  uv_mutex_lock(&models->lock);
  SharedModel *shared = hold_by_key(models, made->key);
  shared = shared ? shared : enter(models, made, error);
  uv_mutex_unlock(&models->lock);
  return shared;
}

SharedModel *models_get(Models *models, const Recipe *recipe, Error *error) {
  size_t spec_offset = 0;
  char *key = key_of(recipe, &spec_offset);
  SharedModel *made = key ? malloc(sizeof *made) : NULL;
  if (!made) {
    free(key);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  *made = (SharedModel){.spec = key + spec_offset, .models = models, .key = key, .holders = 1};

  uv_mutex_lock(&models->lock);
  SharedModel *shared = hold_by_key(models, key);
  uv_mutex_unlock(&models->lock);
  shared = shared ? shared : make(made, recipe, error);
  if (shared != made) {
    destroy(made);
  }
  if (shared && !model_allows_start(shared->model, &recipe->spec, error)) {
    model_release(shared); // it was made for an episode that is under way
    return NULL;
  }
  return shared;
}

SharedModel *models_find(Models *models, const Map *map, const char *spec) {
  JsonWriter writer = {0};
  json_string(&writer, map->digest);
  json_raw(&writer, spec, strlen(spec));
  char *key = json_take(&writer);
  uv_mutex_lock(&models->lock);
  SharedModel *shared = key ? hold_by_key(models, key) : NULL;
  uv_mutex_unlock(&models->lock);
  free(key);
  return shared;
}

Map *models_find_map(Models *models, const char *digest) {
  uv_mutex_lock(&models->lock);
  SharedModel *shared = models->by_key;
  while (shared && strcmp(shared->map->digest, digest) != 0) {
    shared = shared->hh.next;
  }
  Map *map = shared ? map_hold(shared->map) : NULL;
  uv_mutex_unlock(&models->lock);
  return map;
}

SharedModel *model_hold(SharedModel *shared) {
  uv_mutex_lock(&shared->models->lock);
  shared->holders++;
  uv_mutex_unlock(&shared->models->lock);
  return shared;
}

void model_release(SharedModel *shared) {
  if (!shared) {
    return;
  }
  Models *models = shared->models;
  uv_mutex_lock(&models->lock);
  if (--shared->holders == 0) {
    DL_APPEND(models->unused, shared);
    models->unused_count++;
  }
  while (models->unused &&
         (models->unused_count > UNUSED_MODELS_MAX || budget_is_tight(&models->budget))) {
    forget_oldest_unused(models);
  }
  uv_mutex_unlock(&models->lock);
}
