// Whatever is within range must be safe to run: parameters, loaded fields and maps.
#include "maps.h"
#include "suite.h"

#include <stdlib.h>

static void check_sound(const Rig *rig) {
  Error error;
  ck_assert_msg(state_check(&rig->model->layout, rig->state, &error), "%s", error.message);
  uint64_t hash = rig_hash(rig);
  ck_assert_msg(maze_world.refresh(rig->model, rig->state, &error), "%s", error.message);
  ck_assert_uint_eq(rig_hash(rig), hash);
  const Readout *readout;
  for (size_t i = 0; (readout = readout_at(&rig->model->spec, i)); i++) {
    if (!rig_read(rig, readout->name)->finite) {
      ck_abort_msg("%s is not finite", readout->name);
    }
  }
  const Reading *seen = rig_read(rig, "observation");
  Space space = spec_interface(&rig->model->spec).observation;
  bool within = seen->count == space.size;
  for (size_t i = 0; i < seen->count; i++) {
    within &= seen->numbers[i] >= (double)space.low && seen->numbers[i] <= (double)space.high;
  }
  ck_assert(within);
}

// An end of the range, something tiny, or anything between.
static double extreme(double low, double high, Random *random) {
  double tiny = fmin(fmax(1e-40, low), high);
  double choices[] = {low, high, tiny, low + (high - low) * (double)random_unit(random)};
  return choices[random_below(random, 4)];
}

static double extreme_setting(const Param *param, Random *random) {
  uint32_t count = 0;
  while (param->choices && param->choices[count]) {
    count++;
  }
  if (param->type == PARAM_CHOICE || param->type == PARAM_BOOLEAN) {
    return random_below(random, count ? count : 2);
  }
  double value = extreme(param->low, param->high, random);
  return param->type == PARAM_REAL ? (double)(float)value : floor(value);
}

TEST_EACH(no_parameters_lead_to_a_value_that_is_not_finite, 2 * CONTROLLERS) {
  Random random = random_stream((uint64_t)_i, "test");
  Vector route[] = {{5000, 0}, {5000, 5000}, {0, 5000}};
  MazeMap open = {.crumbs = two_detours.crumbs,
                  .crumb_count = two_detours.crumb_count,
                  .autopilot = route,
                  .waypoint_count = 3};
  for (int made = 0; made < 12;) {
    Spec spec = rig_spec(controller_name(_i), _i < CONTROLLERS ? &two_detours : &open,
                         WITH({"train_ticks", 30}));
    Setting *interval = settings_find(&spec.settings, "batch_interval");
    if (interval) {
      interval->value = 12;
    }
    for (size_t i = 0; i < spec.settings.count; i++) {
      Setting *setting = &spec.settings.items[i];
      if (random_below(&random, 4) == 0) {
        setting->value = extreme_setting(setting->param, &random);
      }
    }
    Model *model = maze_world.model_create(&spec, simd_best(), &(Error){0});
    if (!model) {
      continue;
    }
    Rig rig = rig_around(model, (uint64_t)made++);
    int64_t ticks = engine_ticks_within(model, rig.state, 60, 2e6);
    ck_assert(isfinite(rig_step(&rig, (float)extreme(-1, 1, &random), ticks).reward));
    check_sound(&rig);
    rig_stop(&rig);
  }
}

TEST_EACH(the_highest_rates_keep_weights_finite, 2) {
  Rig rig = rig_start("raahn", &two_detours, 0,
                      WITH({"hebb_rate", 1000}, {"autoencoder_rate", 1000}, {"weight_cap", 1000},
                           {"initial_weight", 100}, {"modulation_gain", 1e4}, {"hebb_output", _i},
                           {"train_ticks", 4000}));
  rig_step(&rig, 0, 5000);
  check_sound(&rig);
  rig_stop(&rig);
}

static void scramble(const Field *field, State *state, Random *random) {
  bool unbounded = field->low == 0 && field->high == 0;
  for (size_t row = 0; row < field_rows(field); row++) {
    void *values = field_row(field, state, row);
    for (size_t i = 0; i < field_columns(field); i++) {
      double value =
          unbounded ? extreme(-3e38, 3e38, random) : extreme(field->low, field->high, random);
      switch (field->type) {
      case FIELD_U8:
        ((uint8_t *)values)[i] = (uint8_t)value;
        break;
      case FIELD_I32:
        ((int32_t *)values)[i] = (int32_t)value;
        break;
      case FIELD_U32:
        ((uint32_t *)values)[i] = (uint32_t)value;
        break;
      case FIELD_I64:
        ((int64_t *)values)[i] = (int64_t)value;
        break;
      case FIELD_F32:
        ((float *)values)[i] = (float)value;
        break;
      }
    }
  }
}

TEST_EACH(any_fields_within_range_are_refused_or_run_safely, 3 * CONTROLLERS) {
  Random random = random_stream((uint64_t)_i, "test");
  MazeMap map = two_detours;
  map.has_lap_center = _i / CONTROLLERS == 1;
  map.gate_count = _i / CONTROLLERS == 1 ? 0 : map.gate_count;
  map.waypoint_count = _i / CONTROLLERS == 2 ? 0 : map.waypoint_count;
  Spec spec =
      rig_spec(controller_name(_i), &map,
               WITH({"train_ticks", _i / CONTROLLERS == 2 ? 0 : 1e9}, {"on_contact", _i % 3}));
  const Given small[] = {
      {"buffer_size", 40}, {"batch_interval", 25}, {"features", 20}, {"coached_share", _i % 2}};
  for (size_t i = 0; i < sizeof small / sizeof *small; i++) {
    Setting *setting = settings_find(&spec.settings, small[i].name);
    if (setting) {
      setting->value = small[i].value;
    }
  }
  Rig rig = rig_around(maze_world.model_create(&spec, simd_best(), &(Error){0}), 0);
  const Layout *layout = &rig.model->layout;
  for (int ran = 0; ran < 60;) {
    episode_start(rig.model, rig.state, 0, NULL);
    for (size_t i = 0; i < layout->count; i++) {
      if (random_below(&random, 3) == 0) {
        scramble(&layout->fields[i], rig.state, &random);
      }
    }
    if (maze_world.refresh(rig.model, rig.state, &(Error){0})) {
      ck_assert(maze_world.cost(rig.model, rig.state, 50) > 0);
      ck_assert(isfinite(rig_step(&rig, 0.1f, 50).reward));
      check_sound(&rig);
      ran++;
    }
  }
  rig_stop(&rig);
}

static Segment awkward_wall(int shape, Random *random) {
  float a = random_between(random, 100, 1e6f);
  float b = random_between(random, -1e6f, 1e6f);
  switch (shape) {
  case 0:
    return (Segment){-1e6f, a - 1e6f, 1e6f - a, 1e6f}; // long and diagonal
  case 1:
    return (Segment){50, 50, 50 + a * 1e-6f, 50}; // all in one spot
  case 2:
    return (Segment){a, b, a + 1, b}; // far apart
  default:
    return (Segment){-1e6f, a, 1e6f, a}; // long and level
  }
}

TEST_EACH(a_model_is_in_proportion_to_its_map_whatever_the_shape, 8) {
  enum { COUNT = 3000 };
  Random random = random_stream((uint64_t)_i, "test");
  static Segment walls[COUNT];
  static Vector crumbs[COUNT];
  for (int i = 0; i < COUNT; i++) {
    walls[i] = awkward_wall(_i % 4, &random);
    crumbs[i] = (Vector){walls[i].x1, walls[i].y1};
  }
  MazeMap map = {walls, crumbs, .wall_count = COUNT, .crumb_count = COUNT, .start = {0, 0, 0.8f}};
  double reach = _i < 4 ? 1e6 : 0.5;
  Rig rig = rig_start("client", &map, 0,
                      WITH({"ray_length", reach}, {"crumb_near", reach}, {"crumb_mid", reach},
                           {"crumb_far", reach}, {"robot_radius", 0.01}, {"robot_speed", 0.01}));
  ck_assert_uint_lt(rig.model->bytes, 2000000 + 3500 * COUNT);
  rig_step(&rig, 0, 3);
  double expected = oracle_range(&map, rig_oracle_pose(&rig), reach);
  ck_assert_double_eq_tol(rig_read(&rig, "sensors")->numbers[5], expected, expected / 100);
  rig_stop(&rig);
}
