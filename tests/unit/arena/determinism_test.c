// The same bits however an episode is run, and safety under any parameters and any loaded state.
#include "arena/params.h"
#include "base/random.h"
#include "observe.h"
#include "oracle/episodes.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>

enum { CONTROLLERS = 5 };

static const char *controller_name(int round) {
  return arena_world.controllers[round % CONTROLLERS]->name;
}

static double any_value(const Param *param, Random *random) {
  const double corners[] = {param->low, param->high, fmin(fmax(param->low, 1e-42), param->high)};
  uint32_t pick = random_below(random, 5);
  double value =
      pick < 3 ? corners[pick] : param->low + (param->high - param->low) * random_unit(random);
  return param->type == PARAM_REAL ? (float)value : round(value);
}

// Changes about `share` of the parameters to anything in range, and keeps episodes short.
static Spec any_spec(const char *controller, Random *random, float share) {
  Spec spec = arena_spec(controller, NULL);
  for (Setting *setting = spec.settings.items; setting < spec.settings.items + spec.settings.count;
       setting++) {
    if (random_unit(random) < share) {
      setting->value = any_value(setting->param, random);
    }
  }
  Setting *edge = settings_find(&spec.settings, "floor_edge");
  edge->value = fmax(edge->value, ceil(7 * settings_find(&spec.settings, "cell_size")->value));
  settings_find(&spec.settings, "time_limit")->value = strncmp(controller, "snn", 3) ? 20 : 2;
  return spec;
}

// Parameters under which robots stay busy, and arrive at different times.
static Spec busy_spec(const char *controller, Random *random) {
  Spec spec = any_spec(controller, random, 0);
  static const char *const switches[] = {"teacher",  "layer_per_sense", "teaching",
                                         "learning", "trace_reset",     "normalisation"};
  for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
    Setting *setting = settings_find(&spec.settings, switches[i]);
    if (setting && random_below(random, 3) == 0) {
      setting->value = !setting->value;
    }
  }
  const Given given[] = {{"robot_speed", 1},
                         {"sound_noise", 0.25},
                         {"light_noise", 0.015625},
                         {"sound_period", 1 + random_below(random, 3)},
                         {"light_period", 1 + random_below(random, 4)},
                         {"input_hold", 1 + random_below(random, 2)},
                         {"imprint_period", 13},
                         {"initial_weight", 1},
                         {"lateral_inhibition", 30 * random_below(random, 2)}};
  for (size_t i = 0; i < sizeof given / sizeof *given; i++) {
    Setting *setting = settings_find(&spec.settings, given[i].name);
    if (setting) {
      setting->value = given[i].value;
    }
  }
  return spec;
}

static void check_sound_state(const Trials *trials, size_t index) {
  const Layout *layout = &trials->model->layout;
  Error error;
  ck_assert_msg(state_check(layout, trials->states[index], &error), "%s", error.message);
  ck_assert_msg(arena_world.refresh(trials->model, trials->states[index], &error), "%s",
                error.message);
  for (size_t i = 0; readout_at(&trials->model->spec, i); i++) {
    const char *name = readout_at(&trials->model->spec, i)->name;
    if (index == 0 || strcmp(name, "scene") != 0) {
      observe(trials, index, name);
    }
  }
}

// Some states enter a sweep part of the way through, even through a move, and some have ended.
TEST_EACH(a_sweep_gives_the_bits_of_live_sessions, 4 * CONTROLLERS) {
  enum { COUNT = 75 };
  Random random = random_stream(_i, "test");
  Spec spec = _i < 3 * CONTROLLERS ? busy_spec(controller_name(_i), &random)
                                   : any_spec(controller_name(_i), &random, 0.3f);
  Trials live = trials_start(arena_model(&spec, SIMD_BASELINE), COUNT, 7);
  for (size_t i = 0; i < COUNT; i++) {
    while (live.states[i]->status == EPISODE_RUNNING) {
      trials_advance(&live, i, 0, 1 + random_below(&random, 300));
    }
  }
  for (Simd simd = SIMD_BASELINE; simd <= simd_best(); simd++) {
    Trials swept = trials_start(arena_model(&spec, simd), COUNT, 7);
    for (size_t i = 0; i < COUNT; i += 3) {
      trials_advance(&swept, i, 0, random_below(&random, 500));
    }
    size_t few = random_below(&random, 5);
    finish_episodes(swept.model, swept.states, few, swept.scratch);
    finish_episodes(swept.model, swept.states + few, COUNT - few, swept.scratch);
    for (size_t i = 0; i < COUNT; i++) {
      ck_assert_uint_eq(hash_of(&swept, i), hash_of(&live, i));
    }
    trials_free(&swept);
  }
  trials_free(&live);
}

TEST_EACH(a_saved_state_continues_with_the_same_hashes, 4 * CONTROLLERS) {
  Random random = random_stream(_i, "test");
  Spec spec = busy_spec(controller_name(_i), &random);
  settings_find(&spec.settings, "start_row")->value = 6;
  Trials trials = trials_start(arena_model(&spec, simd_best()), 2, _i);
  const Layout *layout = &trials.model->layout;
  size_t size = state_saved_size(layout);
  uint8_t *bytes = malloc(size);
  ck_assert_ptr_nonnull(bytes);
  ck_assert_uint_ne(hash_of(&trials, 0), hash_of(&trials, 1));
  while (trials.states[0]->status == EPISODE_RUNNING) {
    Error error;
    state_save(layout, trials.states[0], bytes);
    memset(trials.states[1], 0, layout->size);
    ck_assert(state_load(layout, trials.states[1], bytes, size, &error));
    ck_assert(arena_world.refresh(trials.model, trials.states[1], &error));
    ck_assert(memcmp(trials.states[0], trials.states[1], layout->size) == 0); // caches too
    float action = (float)random_below(&random, 4);
    int64_t ticks = 1 + random_below(&random, 7);
    trials_advance(&trials, 0, action, ticks);
    for (int64_t tick = 0; tick < ticks; tick++) {
      trials_advance(&trials, 1, action, 1);
    }
    ck_assert_uint_eq(hash_of(&trials, 0), hash_of(&trials, 1));
  }
  free(bytes);
  trials_free(&trials);
}

static void check_nothing_is_subnormal(const Trials *trials, size_t index) {
  const Layout *layout = &trials->model->layout;
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    const float *values = field_row(field, trials->states[index], 0);
    size_t count = field->type == FIELD_F32 ? field_rows(field) * field_columns(field) : 0;
    for (size_t i = 0; i < count; i++) {
      if (fpclassify(values[i]) == FP_SUBNORMAL) {
        ck_abort_msg("%s is subnormal", field->name);
      }
    }
  }
}

TEST_EACH(any_parameters_keep_every_field_in_range, 6 * CONTROLLERS) {
  Random random = random_stream(_i, "parameters");
  for (int round = 0; round < 6; round++) {
    Spec spec = any_spec(controller_name(_i), &random, round % 2 ? 1 : 0.3f);
    settings_find(&spec.settings, "time_limit")->value *= 5;
    Trials trials = trials_start(arena_model(&spec, simd_best()), 2, round);
    trials_finish(&trials);
    for (size_t i = 0; i < trials.count; i++) {
      check_sound_state(&trials, i);
      check_nothing_is_subnormal(&trials, i);
    }
    trials_free(&trials);
  }
}

// As the server forks: another controller and other parameters take over in the middle of a move.
TEST_EACH(any_controller_can_take_over_from_any_other, CONTROLLERS *CONTROLLERS) {
  Random random = random_stream(_i, "fork");
  Trials from = trials_of(controller_name(_i), GIVEN({"start_row", 6}), 1, 3);
  trials_advance(&from, 0, 2, 333);
  Spec spec = any_spec(controller_name(_i / CONTROLLERS), &random, 0.3f);
  Trials to = trials_start(arena_model(&spec, simd_best()), 1, 3);
  state_copy_fields(&to.model->layout, to.states[0], &from.model->layout, from.states[0], false);
  check_sound_state(&to, 0);
  Pose was = arena_world.pose(from.states[0]);
  Pose is = arena_world.pose(to.states[0]);
  ck_assert(is.x == was.x && is.y == was.y && is.heading == was.heading);
  trials_finish(&to);
  check_sound_state(&to, 0);
  trials_free(&from);
  trials_free(&to);
}

static void scramble(const Field *field, State *state, Random *random) {
  void *values = field_row(field, state, 0);
  for (size_t i = 0; i < field_rows(field) * field_columns(field); i++) {
    uint32_t pick = random_below(random, 3);
    double value =
        field->low + (field->high - field->low) * (pick < 2 ? (float)pick : random_unit(random));
    if (field->type == FIELD_F32) {
      ((float *)values)[i] = (float)value;
    } else if (field->type == FIELD_I32) {
      ((int32_t *)values)[i] = (int32_t)value;
    } else if (field->type == FIELD_U32) {
      ((uint32_t *)values)[i] = pick ? random_bits(random) : 0;
    }
  }
}

TEST_EACH(a_state_of_any_fields_is_refused_or_stays_in_range, 4 * CONTROLLERS) {
  Random random = random_stream(_i, "fields");
  Spec spec = any_spec(controller_name(_i), &random, 0.2f);
  Trials trials = trials_start(arena_model(&spec, simd_best()), 40, 0);
  const Layout *layout = &trials.model->layout;
  size_t accepted = 0;
  for (size_t i = 0; i < trials.count; i++) {
    for (size_t field = 0; field < layout->count; field++) {
      if (random_below(&random, 3) == 0) {
        scramble(&layout->fields[field], trials.states[i], &random);
      }
    }
    Error error;
    if (arena_world.refresh(trials.model, trials.states[i], &error)) {
      trials_advance(&trials, i, 3, 20);
      check_sound_state(&trials, i);
      accepted++;
    } else {
      episode_start(trials.model, trials.states[i], i, NULL);
    }
  }
  ck_assert_uint_gt(accepted, 10);
  trials_finish(&trials);
  for (size_t i = 1; i < trials.count; i++) {
    check_sound_state(&trials, i);
  }
  trials_free(&trials);
}
