// Measured fields in place of the built-in ones.
#include "arena/map.h"
#include "observe.h"
#include "suite.h"

// Light is 1, 2, 3 and 4 at the four headings. Sound is 10 x + y, which is negative in places.
static const ArenaMap plane = {
    .light = {-1, -2, 1, 0, 2, 2, 4, (float[]){1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4}},
    .sound = {-1, -2, 1, 0, 3, 2, 1, (float[]){-12, -2, 8, -10, 0, 10}},
};

static Trials on_map(const char *controller, const ArenaMap *map, size_t count) {
  Spec spec = arena_spec(controller, GIVEN({"motor_jitter", 0}, {"time_limit", 20}));
  spec.map = map;
  return trials_start(arena_model(&spec, simd_best()), count, 1);
}

TEST(a_map_is_interpolated_and_its_edge_holds) {
  static const struct {
    Pose pose;
    double light, sound;
  } cases[] = {{{0.25f, -0.5f, PI / 4}, 1.5, 2},
               {{-0.5f, -1, -PI / 4}, 2.5, -6},
               {{1, 0, PI}, 3, 10},
               {{-50, -50, -PI}, 3, -12}};
  Trials trials = on_map("client", &plane, 1);
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    Error error;
    ck_assert(arena_world.place(trials.model, trials.states[0], cases[i].pose, &error));
    const Observed *sensors = observe(&trials, 0, "sensors");
    ck_assert_double_eq_tol(sensors->numbers[0], cases[i].light, 1e-5);
    ck_assert_double_eq_tol(sensors->numbers[1], cases[i].sound, 1e-5);
  }
  trials_free(&trials);
}

TEST_EACH(a_sweep_on_any_map_gives_a_sessions_bits, 2) {
  ArenaField vast = {0, -30, 1e-44f, 30, 2, 2, 1, (float[]){3e38f, -3e38f, 3e38f, 3e38f}};
  const ArenaMap maps[] = {plane, {vast, vast}};
  Trials live = on_map("fnn", &maps[_i], 40);
  Trials swept = on_map("fnn", &maps[_i], 40);
  trials_finish(&swept);
  for (size_t i = 0; i < live.count; i++) {
    Error error;
    trials_advance(&live, i, 0, INT64_MAX);
    ck_assert_uint_eq(hash_of(&live, i), hash_of(&swept, i));
    ck_assert(state_check(&live.model->layout, live.states[i], &error));
  }
  observe(&live, 0, "scene");
  trials_free(&live);
  trials_free(&swept);
}
