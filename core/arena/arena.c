#include "arena/arena.h"

#include "arena/robot.h"
#include "arena/senses.h"
#include "base/agent_lanes.h"

#include <assert.h>
#include <stdlib.h>

#define FIELD(member, field_type)                                                                  \
  .name = #member, .type = (field_type), .offset = offsetof(ArenaState, member)
#define WITHIN(limit) .low = -(double)(limit), .high = (double)(limit)

static const Field fields[] = {
    {FIELD(start_column, FIELD_I32), .high = GRID_SIDE - 1},
    {FIELD(start_row, FIELD_I32), .high = GRID_SIDE - 1},
    {FIELD(moves, FIELD_I32), .high = MOVES_MAX},
    {FIELD(x, FIELD_F32), WITHIN(FLOOR_EDGE_MAX)},
    {FIELD(y, FIELD_F32), WITHIN(FLOOR_EDGE_MAX)},
    {FIELD(heading, FIELD_F32), WITHIN(PI)},
    {FIELD(travel, FIELD_I32), WITHIN(1)},
    {FIELD(turn, FIELD_I32), WITHIN(1)},
    {FIELD(behaviour, FIELD_I32), .low = NO_BEHAVIOUR, .high = OUTPUTS - 1},
    {FIELD(noise, FIELD_U32), .columns = 4},
    {FIELD(motor_draw, FIELD_U32)},
    {FIELD(sensor_draw, FIELD_U32)},
    {FIELD(sound_memory, FIELD_F32), .columns = MEMORY_SLOTS, WITHIN(2 * READING_MAX)},
    {FIELD(light_memory, FIELD_F32), .columns = MEMORY_SLOTS, WITHIN(2 * READING_MAX)},
    {FIELD(imprint, FIELD_F32), WITHIN(2 * READING_MAX)},
    {FIELD(sound_input, FIELD_I32), .low = NO_INPUT, .high = SOUND_INPUTS - 1},
    {FIELD(light_input, FIELD_I32), .low = NO_INPUT, .high = LIGHT_INPUTS - 1},
};

static int32_t moves_in(float seconds) {
  return (int32_t)nearest_whole(seconds * MOVES_PER_SECOND);
}

static const ArenaController *controller_of(const Spec *spec) {
  return spec->controller->act ? &arena_adapter : (const ArenaController *)spec->controller;
}

// Readings from another origin, or in another unit, would run as a floor that is nearly flat.
static bool check_readings(const ArenaField *field, const char *sense, double cell, Error *error) {
  enum { WIDEST_IN_GRIDS = 40 };
  double left = (double)field->left, right = (double)field->right;
  double bottom = (double)field->bottom, top = (double)field->top;
  double span = fmax(right - left, top - bottom);
  if (span > WIDEST_IN_GRIDS * GRID_SIDE * cell) {
    return FAIL(error, ERROR_INVALID, "map",
                "the readings of %s span %g m, over %d times the start grid; if they are not in "
                "metres, put the unit in the columns' titles, as in x_cm or x_mm",
                sense, span, WIDEST_IN_GRIDS);
  }
  double side = (GRID_SIDE - 1) * cell / 2;
  double nearest = -cell / 2;
  double farthest = nearest - 2 * side;
  if (right < -side || left > side || top < farthest || bottom > nearest) {
    return FAIL(error, ERROR_INVALID, "map",
                "the readings of %s span x from %g to %g m and y from %g to %g m, and miss every "
                "start cell: put the source at (0, 0), with the starts from x = %g to %g and y = "
                "%g to %g",
                sense, left, right, bottom, top, -side, side, farthest, nearest);
  }
  return true;
}

static bool check_floor(const Spec *spec, Error *error) {
  double cell = settings_find(&spec->settings, "cell_size")->value;
  if (GRID_SIDE * cell > settings_find(&spec->settings, "floor_edge")->value) {
    return FAIL(error, ERROR_INVALID, "params.floor_edge",
                "floor_edge must leave room for the start grid, which is %g m deep",
                GRID_SIDE * cell);
  }
  const ArenaMap *map = spec->map;
  return !map || (check_readings(&map->light, "light", cell, error) &&
                  check_readings(&map->sound, "sound", cell, error));
}

static void destroy_model(Model *model) {
  model_clear(model);
  free(model);
}

static Model *create_model(const Spec *spec, Simd simd, Error *error) {
  const ArenaController *controller = controller_of(spec);
  if (!check_floor(spec, error)) {
    return NULL;
  }
  ArenaModel *model = calloc(1, controller->model_size);
  if (!model) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  model->base.spec = *spec;
  model->base.simd = simd;
  model->base.bytes = controller->model_size;
  model->controller = controller;
  model->kernel = controller->kernel(simd);
  model->params = arena_params_of(&spec->settings);
  model->sensor = light_sensor(&model->params);
  model->move_limit = moves_in(model->params.time_limit);

  Layout *layout = &model->base.layout;
  layout_start(layout, controller->state_size, simd);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    layout_add(layout, fields[i]);
  }
  if (controller->ticks_per_move > 1) {
    layout_add(layout,
               (Field){FIELD(ticks_into_move, FIELD_I32), .high = controller->ticks_per_move - 1});
  }
  if (controller->prepare) {
    controller->prepare(model);
  }
  if (!model_prepare_agent(&model->base, error)) {
    destroy_model(&model->base);
    return NULL;
  }
  const Agent *agent = &model->base.agent;
  model->base.scratch_size = lanes_words_size(model) + controller->scratch_size +
                             state_aligned(agent->scratch_size) +
                             LANES_MAX / AGENT_LANES * agent_lanes_size(agent);
  // The longest episodes last dozens of times longer than others, so many must wait for a lane.
  model->base.best_together = (size_t)32 * LANES_MAX;
  model->base.speedup_together = LANES_MAX / FEWEST_WORTH_LANES;
  return &model->base;
}

// Works out the caches, readings and inputs. Doing so twice changes nothing.
static void sense(const ArenaModel *model, ArenaState *state) {
  const ArenaParams *params = &model->params;
  Lanes lanes = single_lane(model, state);
  robot_face(lanes, 0);
  robot_measure(lanes);
  state->sound_age = state->moves % held_period(params, params->sound_period);
  state->light_age = state->moves % held_period(params, params->light_period);
  state->imprint_age = state->moves % params->imprint_period;
  senses_read(lanes);
  if (state->moves == 0) {
    for (size_t slot = 1; slot < MEMORY_SLOTS; slot++) {
      state->sound_memory[slot] = state->sound_memory[0];
      state->light_memory[slot] = state->light_memory[0];
    }
  }
  senses_code(lanes);
  if (model->controller == &arena_adapter) {
    senses_observe(lanes, agent_observation(&model->base.agent, &state->base), 1);
  }
}

// The draw is made either way, so that fixing the cell does not change the heading.
static int32_t given_or_drawn(int32_t given, Random *random) {
  int32_t drawn = (int32_t)random_below(random, GRID_SIDE);
  return given == PARAM_UNSET ? drawn : given;
}

static void start(const Model *base, State *episode, const GivenNetwork *given) {
  const ArenaModel *model = (const ArenaModel *)base;
  const ArenaParams *params = &model->params;
  ArenaState *state = (ArenaState *)episode;
  Random random = random_stream((uint64_t)episode->seed, "start");
  state->start_column = given_or_drawn(params->start_column, &random);
  state->start_row = given_or_drawn(params->start_row, &random);
  state->x = ((float)state->start_column - (GRID_SIDE - 1) / 2.0f) * params->cell_size;
  state->y = -((float)state->start_row + 0.5f) * params->cell_size;
  state->heading = random_between(&random, -PI, PI);
  state->travel = 1;
  state->behaviour = NO_BEHAVIOUR;
  state->noise = random_stream((uint64_t)episode->seed, "noise");
  robot_draw(single_lane(model, state), 0);
  sense(model, state);
  if (model->controller->start) {
    model->controller->start(model, state);
  }
  agent_start(&base->agent, episode, given);
  agent_refresh(&base->agent, episode);
}

static bool refresh(const Model *base, State *episode, Error *error) {
  const ArenaModel *model = (const ArenaModel *)base;
  ArenaState *state = (ArenaState *)episode;
  if (episode->status == EPISODE_RUNNING && state->moves == MOVES_MAX) {
    return FAIL(error, ERROR_INVALID, "", "the state is still running past the longest time limit");
  }
  if (state->travel == 0) {
    return FAIL(error, ERROR_INVALID, "", "the state's travel is neither forward nor backward");
  }
  if (model->controller->check && !model->controller->check(model, state, error)) {
    return false;
  }
  sense(model, state);
  agent_refresh(&base->agent, episode);
  return true;
}

static bool has_time_left(const Model *model, const State *state) {
  return ((const ArenaState *)state)->moves < ((const ArenaModel *)model)->move_limit;
}

static Pose pose(const State *episode) {
  const ArenaState *state = (const ArenaState *)episode;
  return (Pose){state->x, state->y, state->heading};
}

static bool place(const Model *model, State *episode, Pose to, Error *error) {
  float edge = ((const ArenaModel *)model)->params.floor_edge;
  if (!(fabsf(to.x) <= edge && fabsf(to.y) <= edge)) {
    return FAIL(error, ERROR_INVALID, "pose",
                "the pose is outside the floor, which ends %g m from the source along x and y",
                (double)edge);
  }
  if (!(fabsf(to.heading) < 1e4f)) {
    return FAIL(error, ERROR_INVALID, "pose.heading",
                "the heading must be from -10000 to 10000 radians");
  }
  ArenaState *state = (ArenaState *)episode;
  state->x = to.x;
  state->y = to.y;
  state->heading = fabsf(to.heading) <= PI ? to.heading : wrap_angle(to.heading);
  sense((const ArenaModel *)model, state);
  return true;
}

static void advance(const Model *base, State *state, const Action *action, int64_t ticks,
                    void *scratch, Progress *progress) {
  const ArenaModel *model = (const ArenaModel *)base;
  model->kernel->advance(model, (ArenaState *)state, action, ticks, scratch, progress);
}

static void advance_all(const Model *base, Rollout *const *rollouts, size_t count,
                        double nanoseconds, void *scratch) {
  const ArenaModel *model = (const ArenaModel *)base;
  model->kernel->advance_all(model, rollouts, count, nanoseconds, scratch);
}

static double cost(const Model *base, const State *state, int64_t ticks) {
  const ArenaModel *model = (const ArenaModel *)base;
  int64_t moves = model->move_limit - ((const ArenaState *)state)->moves;
  int64_t left = (moves > 1 ? moves : 1) * model->controller->ticks_per_move;
  ticks = ticks < left ? ticks : left;
  return (double)ticks * (double)model->controller->tick_nanoseconds +
         agent_cost(&base->agent, state, ticks, 0);
}

static void describe(const Spec *spec, Interface *interface) {
  (void)spec;
  assert(!interface->is_padded); // only the maze's own networks ask for that
  interface->observation = (Space){.low = 0, .high = 1};
  interface->action = (Space){.size = 1, .high = OUTPUTS - 1, .discrete = true};
  interface_add_sensors(interface, "sound", SOUND_INPUTS);
  interface_add_sensors(interface, "light", LIGHT_INPUTS);
  interface_add_signal(interface, (Slice){"teacher", .count = OUTPUTS});
}

// An e-puck is slow, so it is shown faster than life; spikes are shown as they would happen.
static float watching_rate(const Spec *spec) {
  enum { TIMES_LIFE = 5 };
  int32_t per_move = controller_of(spec)->ticks_per_move;
  return (float)(MOVES_PER_SECOND * (per_move > TIMES_LIFE ? per_move : TIMES_LIFE));
}

static Duration duration(const Spec *spec) {
  float seconds = (float)settings_find(&spec->settings, "time_limit")->value;
  return (Duration){moves_in(seconds), controller_of(spec)->ticks_per_move};
}

const World arena_world = {
    .name = "arena",
    .summary = "An e-puck on an open floor learns to find a source of light and sound.",
    .params = (const Param *const[]){arena_params, damage_params, NULL},
    .controllers = arena_controllers,
    .readouts = arena_readouts,
    .events = (const char *const[]){"goal", "timeout", "scheduled", NULL},
    .outcomes = (const char *const[]){"success", "timeout", "diverged", NULL},
    .describe = describe,
    .watching_rate = watching_rate,
    .duration = duration,
    .model_create = create_model,
    .model_destroy = destroy_model,
    .start = start,
    .refresh = refresh,
    .has_time_left = has_time_left,
    .pose = pose,
    .place = place,
    .advance = advance,
    .cost = cost,
    .advance_all = advance_all,
};
