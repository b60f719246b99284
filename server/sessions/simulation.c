#include "sessions/simulation.h"

#include "codec/fault.h"
#include "codec/network.h"
#include "json/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const double hash_cost_per_byte = 0.15; // nanoseconds

static bool allocate(Simulation *fresh, SharedModel *shared, Error *error) {
  *fresh = (Simulation){0};
  if (!shared || !budget_claim(&shared->models->budget, shared->model->layout.size, error)) {
    model_release(shared);
    return false;
  }
  *fresh = (Simulation){shared, shared->model, state_allocate(&shared->model->layout)};
  if (!fresh->state) {
    simulation_clear(fresh);
    return FAIL_NO_MEMORY(error);
  }
  return true;
}

bool simulation_start_with(Simulation *simulation, SharedModel *shared, uint64_t seed,
                           Error *error) {
  Simulation fresh;
  if (!allocate(&fresh, shared, error)) {
    return false;
  }
  episode_start(fresh.model, fresh.state, seed, NULL);
  simulation_move(simulation, &fresh);
  return true;
}

bool simulation_start(Simulation *simulation, Models *models, const Recipe *recipe, uint64_t seed,
                      Error *error) {
  return simulation_start_with(simulation, models_get(models, recipe, error), seed, error);
}

bool simulation_give_network(Simulation *simulation, const cJSON *network, Error *error) {
  if (!network) {
    return true;
  }
  const Model *model = simulation->model;
  const Layout *layout = &model->layout;
  State *values = state_allocate(layout);
  bool read = values ? network_read_json(layout, values, network, error) : FAIL_NO_MEMORY(error);
  if (read) {
    GivenNetwork given = {values};
    for (size_t i = 0; i < layout->count; i++) {
      given.is_given[i] = layout->fields[i].learned && json_member(network, layout->fields[i].name);
    }
    episode_start_given(model, simulation->state, (uint64_t)simulation->state->seed, &given);
  }
  free(values);
  return read;
}

bool simulation_load(Simulation *simulation, const uint8_t *bytes, size_t size, Error *error) {
  const Model *model = simulation->model;
  return state_load(&model->layout, simulation->state, bytes, size, error) &&
         model->spec.world->refresh(model_now(model, simulation->state), simulation->state, error);
}

static bool read_recipe(Recipe *recipe, Map *map, const Checkpoint *checkpoint, Error *error) {
  SharedRule *rule = NULL;
  if (checkpoint->rule && !(rule = shared_rule_read_text(checkpoint->rule, error))) {
    return false;
  }
  JsonFault fault;
  cJSON *object = json_parse(checkpoint->spec, strlen(checkpoint->spec), &fault);
  bool read = object ? recipe_read_stored(recipe, object, rule, map, error)
                     : error_from_fault(error, &fault);
  cJSON_Delete(object);
  shared_rule_release(rule);
  return read;
}

static SharedModel *model_of_checkpoint(Models *models, Map *map, const Checkpoint *checkpoint,
                                        Error *error) {
  SharedModel *shared = models_find(models, map, checkpoint->spec);
  Recipe recipe = {0};
  if (!shared && read_recipe(&recipe, map, checkpoint, error)) {
    shared = models_get(models, &recipe, error);
  }
  recipe_clear(&recipe);
  return shared;
}

static bool load_checkpoint(Simulation *simulation, const Checkpoint *checkpoint, Error *error) {
  size_t size = state_saved_size(&simulation->model->layout);
  uint8_t *bytes = calloc(1, size);
  if (!bytes) {
    return FAIL_NO_MEMORY(error);
  }
  memcpy(bytes, checkpoint->state, checkpoint->state_size < size ? checkpoint->state_size : size);
  bool loaded = simulation_load(simulation, bytes, size, error);
  free(bytes);
  if (!loaded || simulation_hash(simulation) != checkpoint->hash) {
    return FAIL(error, ERROR_STORAGE, "", "the checkpoint at tick %" PRId64 " is damaged",
                checkpoint->at.tick);
  }
  return true;
}

bool simulation_restore(Simulation *simulation, Models *models, Map *map,
                        const Checkpoint *checkpoint, Error *error) {
  if (checkpoint->simulation_version != SIMULATION_VERSION) {
    return FAIL(error, ERROR_VERSION_MISMATCH, "",
                "this was simulated by version %" PRId64 ", and this hebbd has version %d",
                checkpoint->simulation_version, SIMULATION_VERSION);
  }
  Simulation fresh = {0};
  if (!simulation_start_with(&fresh, model_of_checkpoint(models, map, checkpoint, error), 0,
                             error) ||
      !load_checkpoint(&fresh, checkpoint, error)) {
    simulation_clear(&fresh);
    return false;
  }
  fresh.at = checkpoint->at;
  fresh.episode = checkpoint->episode;
  simulation_move(simulation, &fresh);
  return true;
}

bool simulation_copy(Simulation *simulation, const Simulation *source, Error *error) {
  Simulation fresh;
  if (!allocate(&fresh, model_hold(source->shared), error)) {
    return false;
  }
  memcpy(fresh.state, source->state, source->model->layout.size);
  fresh.at = source->at;
  fresh.episode = source->episode;
  simulation_move(simulation, &fresh);
  return true;
}

void simulation_move(Simulation *simulation, Simulation *source) {
  simulation_clear(simulation);
  *simulation = *source;
  *source = (Simulation){0};
}

void simulation_clear(Simulation *simulation) {
  if (simulation->shared) {
    budget_refund(&simulation->shared->models->budget, simulation->model->layout.size);
    free(simulation->state);
    model_release(simulation->shared);
  }
  *simulation = (Simulation){0};
}

uint8_t *simulation_save(const Simulation *simulation, size_t *size) {
  const Layout *layout = &simulation->model->layout;
  uint8_t *bytes = malloc(*size = state_saved_size(layout));
  if (bytes) {
    state_save(layout, simulation->state, bytes);
  }
  return bytes;
}

// Early in an episode, most of a state is a buffer that is still zeros.
static size_t without_last_zeros(const uint8_t *bytes, size_t size) {
  static const uint8_t zeros[256];
  while (size > sizeof zeros && memcmp(bytes + size - sizeof zeros, zeros, sizeof zeros) == 0) {
    size -= sizeof zeros;
  }
  return size;
}

Checkpoint *simulation_checkpoint(const Simulation *simulation) {
  size_t size = 0;
  uint8_t *bytes = simulation_save(simulation, &size);
  const SharedRule *rule = simulation->shared->rule;
  Checkpoint *checkpoint =
      bytes ? checkpoint_allocate(simulation->shared->spec, rule ? rule->json : NULL,
                                  without_last_zeros(bytes, size))
            : NULL;
  if (checkpoint) {
    checkpoint->at = simulation->at;
    checkpoint->episode = simulation->episode;
    checkpoint->simulation_version = SIMULATION_VERSION;
    checkpoint->hash = simulation_hash(simulation);
    memcpy(checkpoint->state, bytes, checkpoint->state_size);
  }
  free(bytes);
  return checkpoint;
}

uint64_t simulation_hash(const Simulation *simulation) {
  return state_hash(&simulation->model->layout, simulation->state);
}

double simulation_hash_cost(const Simulation *simulation) {
  return hash_cost_per_byte * (double)simulation->model->layout.size;
}

typedef struct {
  Sink sink;
  const char *word;
} WordSink;

static void keep_word(Sink *sink, const char *word) {
  ((WordSink *)sink)->word = word;
}

const char *simulation_outcome(const Simulation *simulation) {
  WordSink outcome = {.sink.word = keep_word};
  if (simulation->state->status != EPISODE_RUNNING) {
    readout_write(simulation->shared->outcome, &outcome.sink, simulation->model, simulation->state);
  }
  return outcome.word;
}

bool simulation_check_live(const Simulation *simulation, Error *error) {
  return simulation->state->status == EPISODE_RUNNING ||
         FAIL(error, ERROR_EPISODE_ENDED, "",
              "the episode ended at tick %" PRId64 " (%s); reset the session to go on",
              simulation->at.tick, simulation_outcome(simulation));
}
