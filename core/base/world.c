#include "base/world.h"

#include <assert.h>
#include <string.h>

static void apply_defaults(Settings *settings, const ParamDefault *defaults) {
  for (const ParamDefault *given = defaults; given && given->name; given++) {
    Setting *setting = settings_find(settings, given->name);
    if (setting) {
      setting->standard = param_value_of(setting->param, given);
      assert(!isnan(setting->standard));
      settings_choose(settings, setting, setting->standard);
    }
  }
  settings_forget_given(settings);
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
  double value = param_value_of(param, given);
  if (param->type == PARAM_CHOICE) {
    return (given->word && !isnan(value)) ||
           FAIL(error, ERROR_INVALID, "controller",
                "in world_params, %s must be one of its choices, such as \"%s\"", param->name,
                param->choices[0]);
  }
  if (param->type == PARAM_BOOLEAN) {
    return value == 0 || value == 1 ||
           FAIL(error, ERROR_INVALID, "controller", "in world_params, %s must be True or False",
                param->name);
  }
  bool is_real = param->type == PARAM_REAL;
  bool fits = is_real ? value >= (double)(float)param->low && value <= (double)(float)param->high
                      : value == floor(value) && value >= param->low && value <= param->high;
  return fits || FAIL(error, ERROR_INVALID, "controller",
                      "in world_params, %s must be %s from %.15g to %.15g", param->name,
                      is_real ? "a number" : "a whole number", param->low, param->high);
}

bool controller_check(const World *world, const Controller *controller, Error *error) {
  Settings settings = {0};
  settings_add(&settings, world->params);
  size_t count = settings.count;
  for (ParamTables table = controller->params; table && *table; table++) {
    for (const Param *param = *table; param->name; param++, count++) {
      if (settings_find(&settings, param->name)) {
        return FAIL(error, ERROR_INVALID, "controller",
                    "the %s has a parameter %s already; rename the parameter of your rule, or set "
                    "the world's parameter in world_params",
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
  assert(!spec->schedule); // it would be ignored, so the caller should have used model_create
  model->agent =
      (Agent){spec->controller, &spec->settings, spec_interface(spec), model->simd, &model->layout};
  if (!agent_prepare(&model->agent, error)) {
    return false;
  }
  model->bytes += model->agent.bytes;
  if (model->agent.start_fault && !model->has_start_fault) {
    model->has_start_fault = true;
    model->start_fault = *model->agent.start_fault;
  }
  return model_allows_start(model, spec, error);
}

bool model_allows_start(const Model *model, const Spec *spec, Error *error) {
  if (spec->is_under_way || !model->has_start_fault) {
    return true;
  }
  *error = model->start_fault;
  return false;
}

static float given_or(float given, float otherwise) {
  return isnan(given) ? otherwise : given;
}

bool episode_place(const Model *model, State *state, Pose given, Error *error) {
  Pose now = model->spec.world->pose(state);
  Pose pose = {given_or(given.x, now.x), given_or(given.y, now.y),
               given_or(given.heading, now.heading)};
  return model->spec.world->place(model, state, pose, error);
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
