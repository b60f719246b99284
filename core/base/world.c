#include "base/world.h"

#include "base/random.h"

#include <string.h>

void spec_start(Spec *spec, const World *world, const Controller *controller, const void *map) {
  *spec = (Spec){.world = world, .controller = controller, .map = map};
  settings_add(&spec->settings, world->params);
  settings_add(&spec->settings, controller->params);
  for (const struct ParamDefault *own = controller->defaults; own && own->name; own++) {
    Setting *setting = settings_find(&spec->settings, own->name);
    setting->value = setting->param->type == PARAM_REAL ? (double)(float)own->value : own->value;
  }
}

void episode_start(const Model *model, State *state, uint64_t seed, const State *weights_from) {
  memset(state, 0, model->layout.size);
  state->seed = (int64_t)seed;
  model->spec.world->start(model, state);
  if (weights_from) {
    state_copy_fields(&model->layout, state, &model->layout, weights_from, true);
    Error impossible; // the model itself learned these weights
    model->spec.world->refresh(model, state, &impossible);
  }
}

uint64_t episode_next_seed(const State *state) {
  return seed_derive((uint64_t)state->seed, "next episode");
}

void episode_advance(const Model *model, State *state, double nanoseconds, void *scratch) {
  int64_t ticks = episode_ticks_within(model, state, INT32_MAX, nanoseconds);
  model->spec.world->advance(model, state, 0, ticks ? ticks : 1, scratch, &(Progress){0});
}

void episodes_advance(const Model *model, State *const *states, size_t count, double nanoseconds,
                      void *scratch) {
  if (model->spec.world->advance_all) {
    model->spec.world->advance_all(model, states, count, nanoseconds, scratch);
  } else {
    episode_advance(model, states[0], nanoseconds, scratch);
  }
}

void episodes_finish(const Model *model, State *const *states, size_t count, void *scratch) {
  for (size_t first = 0; first < count; first++) {
    while (states[first]->status == EPISODE_RUNNING) {
      episodes_advance(model, states + first, count - first, HUGE_VAL, scratch);
    }
  }
}

int64_t episode_ticks_within(const Model *model, const State *state, int64_t ticks,
                             double nanoseconds) {
  const World *world = model->spec.world;
  if (world->cost(model, state, ticks) <= nanoseconds) {
    return ticks;
  }
  int64_t fits = 0;
  while (ticks - fits > 1) {
    int64_t middle = fits + (ticks - fits) / 2;
    *(world->cost(model, state, middle) <= nanoseconds ? &fits : &ticks) = middle;
  }
  return fits;
}

const Readout *readout_at(const Spec *spec, size_t index) {
  const Readout *tables[] = {spec->world->readouts, spec->controller->readouts};
  for (size_t table = 0; table < 2; table++) {
    for (const Readout *readout = tables[table]; readout && readout->name; readout++) {
      if (index-- == 0) {
        return readout;
      }
    }
  }
  return NULL;
}

const Readout *readout_find(const Spec *spec, const char *name) {
  const Readout *readout = readout_at(spec, 0);
  for (size_t next = 1; readout && strcmp(readout->name, name) != 0; next++) {
    readout = readout_at(spec, next);
  }
  return readout;
}
