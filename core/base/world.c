#include "base/world.h"

#include "base/random.h"

#include <assert.h>
#include <string.h>

// The value that a default gives a parameter, or NaN if it is not of that parameter's kind.
static double value_of(const ParamDefault *given, const Param *param) {
  if (given->word && param->type == PARAM_CHOICE) {
    for (size_t i = 0; param->choices[i]; i++) {
      if (strcmp(param->choices[i], given->word) == 0) {
        return (double)i;
      }
    }
  }
  if (given->word) {
    return (double)NAN;
  }
  return param->type == PARAM_REAL ? (double)(float)given->value : given->value;
}

static void apply_defaults(Settings *settings, const ParamDefault *defaults) {
  for (const ParamDefault *given = defaults; given && given->name; given++) {
    Setting *setting = settings_find(settings, given->name);
    if (setting) {
      setting->value = value_of(given, setting->param);
      assert(!isnan(setting->value));
    }
  }
}

void spec_start(Spec *spec, const World *world, const Controller *controller, const void *map) {
  *spec = (Spec){.world = world, .controller = controller, .map = map};
  settings_add(&spec->settings, world->params);
  if (!controller->needs) {
    apply_defaults(&spec->settings, world->generic_defaults);
  }
  settings_add(&spec->settings, controller->params);
  apply_defaults(&spec->settings, controller->defaults);
}

static bool check_default(const ParamDefault *given, const Param *param, Error *error) {
  double value = value_of(given, param);
  bool is_whole = value == floor(value);
  bool fits = value >= (double)(float)param->low && value <= (double)(float)param->high;
  if (param->type == PARAM_CHOICE) {
    fits = given->word && is_whole;
  } else if (param->type == PARAM_BOOLEAN) {
    fits = value == 0 || value == 1;
  } else if (param->type != PARAM_REAL) {
    fits = is_whole && value >= param->low && value <= param->high;
  }
  if (!fits) {
    return FAIL(error, ERROR_INVALID, "controller",
                "the controller's world_params give %s a value that it cannot have", given->name);
  }
  return true;
}

bool controller_check(const World *world, const Controller *controller, Error *error) {
  Settings settings = {0};
  settings_add(&settings, world->params);
  size_t count = settings.count;
  for (ParamTables table = controller->params; table && *table; table++) {
    for (const Param *param = *table; param->name; param++, count++) {
      if (settings_find(&settings, param->name)) {
        return FAIL(error, ERROR_INVALID, "controller",
                    "the %s has a parameter %s already; give the controller's another name, or set "
                    "the world's in world_params",
                    world->name, param->name);
      }
    }
  }
  if (count > SETTINGS_MAX) {
    return FAIL(error, ERROR_LIMIT, "controller",
                "a controller of the %s can have at most %zu parameters", world->name,
                SETTINGS_MAX - settings.count);
  }
  for (const ParamDefault *given = controller->defaults; given && given->name; given++) {
    const Setting *setting = settings_find(&settings, given->name);
    if (setting && !check_default(given, setting->param, error)) {
      return false;
    }
  }
  return true;
}

Interface spec_interface(const Spec *spec) {
  Interface interface = {.is_padded = spec->controller->wants_padding};
  spec->world->describe(spec, &interface);
  assert(interface.action.size <= ACTION_MAX);
  return interface;
}

bool model_prepare_agent(Model *model, Error *error) {
  const Spec *spec = &model->spec;
  model->agent =
      (Agent){spec->controller, &spec->settings, spec_interface(spec), model->simd, &model->layout};
  if (!agent_prepare(&model->agent, error)) {
    return false;
  }
  model->bytes += model->agent.bytes;
  return true;
}

void episode_start(const Model *model, State *state, uint64_t seed, const State *weights_from) {
  if (!weights_from) {
    episode_start_given(model, state, seed, NULL);
    return;
  }
  // What a diverged controller had learned would only make it diverge again.
  bool is_sound = !agent_has_diverged(&model->agent, weights_from);
  GivenNetwork given = {weights_from};
  for (size_t i = 0; i < model->layout.count; i++) {
    given.is_given[i] = is_sound && model->layout.fields[i].learned;
  }
  episode_start_given(model, state, seed, &given);
}

void episode_start_given(const Model *model, State *state, uint64_t seed,
                         const GivenNetwork *given) {
  assert(!given || given->values != state);
  const Layout *layout = &model->layout;
  memset(state, 0, layout->size);
  state->seed = (int64_t)seed;
  model->spec.world->start(model, state, given);
  if (!given || model->spec.controller->takes_given) {
    return;
  }
  for (size_t i = 0; i < layout->count; i++) {
    if (given->is_given[i]) {
      field_copy(&layout->fields[i], state, &layout->fields[i], given->values);
    }
  }
  Error impossible; // the robot is where the world has just put it, and the values are in range
  model->spec.world->refresh(model, state, &impossible);
}

uint64_t episode_next_seed(const State *state) {
  return seed_derive((uint64_t)state->seed, "next episode");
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
