// Determinism, and what the server does to states: saving, loading, forking and changing them.
#include "maps.h"
#include "oracle/episodes.h"
#include "suite.h"

#include <stdlib.h>

#define SHORT_TRIAL                                                                                \
  {"train_ticks", 1700}, {"eval_ticks", 800}, {                                                    \
    "on_contact", SLIDE                                                                            \
  }

static void check_same_readouts(const Rig *a, const Rig *b) {
  const Readout *readout;
  for (size_t i = 0; (readout = readout_at(&a->model->spec, i)); i++) {
    Reading first = *rig_read(a, readout->name);
    const Reading *second = rig_read(b, readout->name);
    bool same = first.count == second->count && strcmp(first.word, second->word) == 0;
    for (size_t at = 0; same && at < first.count && at < READING_MAX; at++) {
      same = first.numbers[at] == second->numbers[at];
    }
    ck_assert_msg(same, "%s differs", readout->name);
  }
}

// Into a state that was somewhere else, as the server's may have been.
static void reload(const Rig *from, const Rig *into) {
  const Layout *layout = &from->model->layout;
  uint8_t *bytes = malloc(state_saved_size(layout));
  state_save(layout, from->state, bytes);
  Error error;
  ck_assert_msg(state_load(layout, into->state, bytes, state_saved_size(layout), &error) &&
                    maze_world.refresh(into->model, into->state, &error),
                "%s", error.message);
  free(bytes);
}

TEST_EACH(a_loaded_state_goes_on_as_the_saved_one_does, 3 * CONTROLLERS) {
  Random random = random_stream((uint64_t)_i, "test");
  MazeMap map = two_detours;
  map.has_lap_center = _i / CONTROLLERS == 1;
  map.has_goal = _i / CONTROLLERS == 2;
  map.goal = map.lap_center = (Vector){400, 900};
  Rig plain = small_rig(controller_name(_i), &map, (uint64_t)_i, WITH(SHORT_TRIAL));
  Rig loaded = small_rig(controller_name(_i), &map, 99, WITH(SHORT_TRIAL));
  while (plain.state->status == EPISODE_RUNNING) {
    memset(loaded.state, 0, loaded.model->layout.size);
    reload(&plain, &loaded);
    ck_assert_uint_eq(rig_hash(&loaded), rig_hash(&plain));
    check_same_readouts(&plain, &loaded);
    // Stops at the release, too.
    int64_t ticks = 1 + random_below(&random, 200);
    float action = random_between(&random, -1, 1);
    Progress expected = {0};
    Progress got = {0};
    maze_world.advance(plain.model, plain.state, &(Action){{action}}, ticks, plain.scratch,
                       &expected);
    for (int64_t tick = 0; tick < expected.ticks; tick++) {
      maze_world.advance(loaded.model, loaded.state, &(Action){{action}}, 1, loaded.scratch, &got);
    }
    ck_assert(got.reward == expected.reward && got.events == expected.events);
    ck_assert_uint_eq(rig_hash(&loaded), rig_hash(&plain));
  }
  rig_stop(&plain);
  rig_stop(&loaded);
}

TEST_EACH(trials_finished_together_end_as_they_would_alone, 2 * CONTROLLERS) {
  enum { COUNT = 20 };
  Rig rig = small_rig(controller_name(_i), &two_detours, 0,
                      WITH(SHORT_TRIAL, {"random_start", _i >= CONTROLLERS}));
  State *states[COUNT];
  uint64_t alone[COUNT];
  for (int i = 0; i < COUNT; i++) {
    episode_start(rig.model, rig.state, (uint64_t)i, NULL);
    rig_step(&rig, 0, 2500);
    alone[i] = rig_hash(&rig);
    states[i] = state_allocate(&rig.model->layout);
    episode_start(rig.model, states[i], (uint64_t)i, NULL);
    // The last few are in training, in the evaluation and at the end.
    rig_step(&(Rig){rig.model, states[i], rig.scratch}, 0, i < 17 ? 0 : (i - 16) * 900);
  }
  finish_episodes(rig.model, states, COUNT, rig.scratch);
  for (int i = 0; i < COUNT; i++) {
    ck_assert_uint_eq(state_hash(&rig.model->layout, states[i]), alone[i]);
    free(states[i]);
  }
  rig_stop(&rig);
}

TEST(a_session_among_a_thousand_others_and_watched_keeps_its_hashes) {
  enum { OTHERS = 1000 };
  const Given *given = WITH({"buffer_size", 20}, {"batch_interval", 10}, {"batch_passes", 1});
  Rig alone = rig_start("raahn", &two_detours, 7, given);
  Rig crowded = rig_start("raahn", &two_detours, 7, given);
  State *others[OTHERS];
  for (int i = 0; i < OTHERS; i++) {
    others[i] = state_allocate(&crowded.model->layout);
    episode_start(crowded.model, others[i], (uint64_t)i, NULL);
  }
  for (int tick = 0; tick < 25; tick++) {
    for (int i = 0; i < OTHERS; i++) {
      rig_step(&(Rig){crowded.model, others[i], crowded.scratch}, 0, 1);
    }
    check_same_readouts(&crowded, &crowded);
    rig_step(&crowded, 0, 1);
    rig_step(&alone, 0, 1);
    ck_assert_uint_eq(rig_hash(&crowded), rig_hash(&alone));
  }
  for (int i = 0; i < OTHERS; i++) {
    free(others[i]);
  }
  rig_stop(&alone);
  rig_stop(&crowded);
}

static Rig fork_as(const Rig *from, const char *controller, const Given *given) {
  Rig rig = rig_start(controller, &two_detours, (uint64_t)from->state->seed, given);
  state_copy_fields(&rig.model->layout, rig.state, &from->model->layout, from->state, false);
  Error error;
  ck_assert_msg(state_check(&rig.model->layout, rig.state, &error) &&
                    maze_world.refresh(rig.model, rig.state, &error),
                "%s", error.message);
  return rig;
}

TEST(a_client_can_take_over_and_hand_back) {
  Rig raahn = rig_start("raahn", &two_detours, 1, NULL);
  rig_step(&raahn, 0, 1000);
  Rig client = fork_as(&raahn, "client", NULL); // whose train_ticks is 0
  ck_assert(rig_says(&client, "phase", "evaluation"));
  Reading seen = *rig_read(&raahn, "observation");
  ck_assert_mem_eq(rig_read(&client, "observation")->numbers, seen.numbers, 44 * sizeof(double));
  rig_step(&client, 0.25f, 1);
  ck_assert_double_eq(rig_number(&client, "applied_action"), 0.25);
  Rig again = fork_as(&client, "raahn", NULL);
  ck_assert(rig_says(&again, "phase", "evaluation") && again.state->episode_tick == 1001);
  ck_assert(rig_pose(&again).x == rig_pose(&client).x);
  rig_stop(&raahn);
  rig_stop(&client);
  rig_stop(&again);
}

TEST(a_buffer_that_began_late_holds_only_what_was_seen) {
  Rig client = rig_start("client", &two_detours, 1, WITH({"train_ticks", 30000}));
  rig_step(&client, 0, 1590);
  Rig late = fork_as(&client, "raahn", NULL);
  Rig small = fork_as(&client, "raahn", WITH({"buffer_size", 10}));
  rig_step(&late, 0, 10);
  rig_step(&small, 0, 10);
  ck_assert_double_eq_tol(rig_number(&late, "buffer_error"), rig_number(&small, "buffer_error"),
                          1e-6);
  rig_stop(&client);
  rig_stop(&late);
  rig_stop(&small);
}

TEST(changed_parameters_apply_at_once_or_are_refused) {
  Rig rig = rig_start("rangefinders", &two_detours, 1, NULL);
  rig_step(&rig, 0, 30100);
  Rig changed = fork_as(&rig, "rangefinders",
                        WITH({"weight_cap", 0.5}, {"ray_length", 20}, {"eval_ticks", 50}));
  for (int i = 0; i < ORACLE_RAYS; i++) {
    ck_assert(fabsf(rig_field(&changed, "ray_weights", 0)[i]) <= 0.5f);
    ck_assert_double_eq(rig_read(&changed, "sensors")->numbers[i], 20);
  }
  ck_assert_int_eq(rig_step(&changed, 0, 100).ticks, 1);

  Rig wide = rig_start("client", &two_detours, 1, WITH({"robot_radius", 30}));
  rig_place(&rig, (Pose){300, -110, 0});
  state_copy_fields(&wide.model->layout, wide.state, &rig.model->layout, rig.state, false);
  Error error;
  ck_assert(!maze_world.refresh(wide.model, wide.state, &error));
  ck_assert_ptr_nonnull(strstr(error.message, "inside a wall"));
  rig_stop(&rig);
  rig_stop(&changed);
  rig_stop(&wide);
}

TEST(kept_weights_drive_another_episode) {
  Rig taught = rig_start("hebb", &two_detours, 1, NULL);
  rig_step(&taught, 0, 30000);
  Rig rig = rig_start("hebb", &two_detours, 2, WITH({"train_ticks", 0}));
  episode_start(rig.model, rig.state, 2, taught.state);
  rig_step(&rig, 0, 10000);
  ck_assert(rig_says(&rig, "outcome", "detour"));
  rig_stop(&taught);
  rig_stop(&rig);
}

TEST(default_states_are_small) {
  Rig raahn = rig_start("raahn", &two_detours, 0, NULL);
  Rig client = rig_start("client", &two_detours, 0, NULL);
  ck_assert_uint_lt(raahn.model->layout.size, 60000);
  ck_assert_uint_lt(client.model->layout.size, 768);
  rig_stop(&raahn);
  rig_stop(&client);
}

TEST(the_cost_never_falls_and_shows_the_tick_that_trains) {
  Rig rig = rig_start("raahn", &two_detours, 0, WITH({"train_ticks", 1000}));
  rig_step(&rig, 0, 790);
  double tick = maze_world.cost(rig.model, rig.state, 1);
  for (int64_t ticks = 1; ticks < 2000; ticks++) {
    double added = maze_world.cost(rig.model, rig.state, ticks) -
                   maze_world.cost(rig.model, rig.state, ticks - 1);
    ck_assert(added > 0 && (added > 100 * tick) == (ticks == 10));
  }
  ck_assert_double_eq(maze_world.cost(rig.model, rig.state, INT64_MAX),
                      maze_world.cost(rig.model, rig.state, 210 + 10000));
  rig_stop(&rig);
}
