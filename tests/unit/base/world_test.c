// What base does for any world, shown on one whose weight counts the ticks.
#include "base/engine.h"
#include "base/random.h"
#include "oracle/episodes.h"
#include "suite.h"

typedef struct {
  State base;
  float weight, position;
  float cache; // twice the weight
} Counter;

static bool refresh(const Model *model, State *state, Error *error) {
  (void)model;
  (void)error;
  ((Counter *)state)->cache = 2 * ((Counter *)state)->weight;
  return true;
}

static void start(const Model *model, State *state, const GivenNetwork *given) {
  (void)given;
  ((Counter *)state)->weight = (float)state->seed;
  refresh(model, state, NULL);
}

// Stops at an event on every tick, and ends after five.
static void advance(const Model *model, State *state, const Action *action, int64_t ticks,
                    void *scratch, Progress *progress) {
  (void)model;
  (void)action;
  (void)ticks;
  (void)scratch;
  ((Counter *)state)->weight++;
  ((Counter *)state)->position++;
  state->status = ++state->episode_tick == 5 ? EPISODE_TRUNCATED : EPISODE_RUNNING;
  *progress = (Progress){progress->ticks + 1, .events = 1};
}

// The hundredth tick is dear.
static double cost(const Model *model, const State *state, int64_t ticks) {
  (void)model;
  (void)state;
  return 10 * (double)ticks + (ticks >= 100 ? 1e6 : 0);
}

static const Param world_params[] = {{"speed", PARAM_REAL, .default_value = 1}, {0}};
static const Param own_params[] = {{"size", PARAM_INTEGER, .default_value = 7}, {0}};

static const World world = {.params = (const Param *const[]){world_params, NULL},
                            .readouts = (const Readout[]){{"a"}, {"b"}, {0}},
                            .start = start,
                            .refresh = refresh,
                            .advance = advance,
                            .cost = cost};

static const Controller controller = {.params = (const Param *const[]){own_params, NULL},
                                      .defaults = (const ParamDefault[]){{"speed", 0.1}, {0}},
                                      .readouts = (const Readout[]){{"c"}, {0}}};

static const Model *counter_model(void) {
  static Model model;
  spec_start(&model.spec, &world, &controller, NULL);
  layout_start(&model.layout, sizeof(Counter), SIMD_BASELINE);
  model.layout.size = sizeof(Counter);
  layout_add(&model.layout,
             (Field){"weight", FIELD_F32, offsetof(Counter, weight), .learned = true});
  layout_add(&model.layout, (Field){"position", FIELD_F32, offsetof(Counter, position)});
  return &model;
}

TEST(a_spec_joins_the_worlds_tables_and_the_controllers) {
  const Spec *spec = &counter_model()->spec;
  ck_assert(settings_find(&spec->settings, "speed")->value == (double)0.1f);
  ck_assert(settings_find(&spec->settings, "size")->value == 7);
  ck_assert_str_eq(readout_at(spec, 1)->name, "b");
  ck_assert_ptr_eq(readout_find(spec, "c"), readout_at(spec, 2));
  ck_assert_ptr_null(readout_at(spec, 3));
  ck_assert_ptr_null(readout_find(spec, "d"));

  Spec bare;
  spec_start(&bare, &world, &(Controller){0}, NULL);
  ck_assert(bare.settings.count == 1 && readout_at(&bare, 2) == NULL);
}

TEST(a_new_episode_keeps_the_weights_and_nothing_else) {
  const Model *model = counter_model();
  Counter first;
  Counter second;
  episode_start(model, &first.base, 10, NULL);
  episode_start(model, &second.base, 20, NULL);
  finish_episodes(model, (State *[]){&first.base, &second.base}, 2, NULL);
  ck_assert(first.weight == 15 && second.weight == 25 && second.base.status == EPISODE_TRUNCATED);
  ck_assert_uint_ne(episode_next_seed(&first.base), episode_next_seed(&second.base));
  ck_assert_uint_le(episode_next_seed(&first.base), SEED_MAX);

  episode_start(model, &second.base, 30, &first.base);
  ck_assert(second.weight == 15 && second.cache == 30 && second.position == 0);
  ck_assert(second.base.seed == 30 && second.base.episode_tick == 0);
  ck_assert_int_eq(second.base.status, EPISODE_RUNNING);
}

TEST(a_budget_buys_the_most_ticks_that_fit) {
  const Model *model = counter_model();
  ck_assert_int_eq(engine_ticks_within(model, NULL, 50, 9), 0);
  ck_assert_int_eq(engine_ticks_within(model, NULL, 50, 375), 37);
  ck_assert_int_eq(engine_ticks_within(model, NULL, 50, 500), 50);
  ck_assert_int_eq(engine_ticks_within(model, NULL, INT64_MAX, 1e6), 99);
}
