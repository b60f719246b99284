#include "sessions/change.h"

#include "codec/fault.h"
#include "codec/network.h"
#include "codec/schedule.h"
#include "json/reader.h"

#include <stdlib.h>
#include <string.h>

static bool restart(const Model *model, State *state, Error *error) {
  const World *world = model->spec.world;
  if (world->restart) {
    world->restart(model_now(model, state), state);
    return true;
  }
  State *before = state_allocate(&model->layout);
  if (!before) {
    return FAIL_NO_MEMORY(error);
  }
  memcpy(before, state, model->layout.size);
  episode_start(model, state, (uint64_t)before->seed, before);
  free(before);
  return true;
}

// A change says which of these steps it takes, because those that earlier releases stored must
// replay without them.
static bool follow_spec(const Model *model, State *state, const cJSON *change, Error *error) {
  const World *world = model->spec.world;
  if (cJSON_IsTrue(json_member(change, "restart")) && !restart(model, state, error)) {
    return false;
  }
  // An episode that ran out of time goes on, if it now has more.
  bool prolongs =
      cJSON_IsTrue(json_member(change, "prolong")) && state->status == EPISODE_TRUNCATED;
  if (prolongs) {
    state->status = EPISODE_RUNNING;
  }
  const Model *now = model_now(model, state);
  bool adapts = world->adapt && cJSON_IsTrue(json_member(change, "adapt"));
  if (adapts && !world->adapt(now, state, error)) {
    return false;
  }
  if (prolongs && !world->has_time_left(now, state)) {
    state->status = EPISODE_TRUNCATED;
  }
  return true;
}

// A rule's attribute that begins as 0 holds floats only while some code that can run gives it one.
// Other parameters may leave it an integer, which could not hold its present value.
static bool check_floats_are_kept(const Model *to, const Model *from, Error *error) {
  if (!have_same_controller(&to->spec, &from->spec)) {
    return true;
  }
  for (size_t i = 0; i < to->layout.count; i++) {
    const Field *field = &to->layout.fields[i];
    const Field *before = layout_find(&from->layout, field->name);
    if (before && before->learned == field->learned && before->type == FIELD_F32 &&
        field->type == FIELD_I32) {
      return FAIL(error, ERROR_INVALID, "params",
                  "with these parameters self.%s would hold integers, and lose its value; make it "
                  "a float in __init__, as with 0.0 in place of 0",
                  field->name);
    }
  }
  return true;
}

// The same moment under another model. What the new one has and the old one lacks starts fresh.
static bool remodel(Simulation *changed, const Simulation *simulation, Map *map,
                    const cJSON *change, Error *error) {
  if (agent_has_diverged(&simulation->model->agent, simulation->state)) {
    return FAIL(error, ERROR_EPISODE_ENDED, "",
                "the rule has diverged, so its state cannot be carried over; fork at an earlier "
                "tick, or reset the session first");
  }
  Recipe recipe = {0};
  bool made = recipe_read_stored(&recipe, change, simulation->shared->rule, map, error) &&
              simulation_start(changed, simulation->shared->models, &recipe,
                               (uint64_t)simulation->state->seed, error);
  recipe_clear(&recipe);
  if (!made || !check_floats_are_kept(changed->model, simulation->model, error)) {
    return false;
  }
  const Layout *layout = &changed->model->layout;
  state_copy_fields(layout, changed->state, &simulation->model->layout, simulation->state, false);
  if (!state_check(layout, changed->state, error)) {
    return FAIL(error, ERROR_INVALID, "params",
                "these parameters do not fit the present state of the session: %s", error->message);
  }
  return follow_spec(changed->model, changed->state, change, error);
}

static bool apply_members(Simulation *changed, const Simulation *simulation, Map *map,
                          const cJSON *change, Error *error) {
  bool made = json_member(change, "world") ? remodel(changed, simulation, map, change, error)
                                           : simulation_copy(changed, simulation, error);
  if (!made) {
    return false;
  }
  State *state = changed->state;
  const Model *model = model_now(changed->model, state);
  if (!network_read_json(&model->layout, state, json_member(change, "network"), error) ||
      !model->spec.world->refresh(model, state, error)) {
    return false;
  }
  const cJSON *given = json_member(change, "pose");
  if (!given) {
    return true;
  }
  Pose pose;
  if (!pose_read_json(&pose, given, error)) {
    return false;
  }
  if (!simulation_check_live(changed, error)) {
    return false;
  }
  return episode_place(model, state, pose, error);
}

bool change_apply(Simulation *changed, const Simulation *simulation, Map *map, const char *text,
                  Error *error) {
  JsonFault fault;
  cJSON *change = json_parse(text, strlen(text), &fault);
  bool applied = change ? apply_members(changed, simulation, map, change, error)
                        : error_from_fault(error, &fault);
  cJSON_Delete(change);
  if (!applied) {
    simulation_clear(changed);
  }
  return applied;
}
