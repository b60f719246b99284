// Plays every scene on every instruction set that this processor has, each with its own size of
// step, and fails if any hash differs from the one that is pinned.
#include "base/engine.h"
#include "base/random.h"
#include "golden.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORLDS_MAX = 8, TICKS_PER_ACTION = 20 };

static struct {
  const World *world;
  const Scene *scenes;
} tables[WORLDS_MAX];
static size_t table_count;

void golden_add(const World *world, const Scene *scenes) {
  tables[table_count].world = world;
  tables[table_count++].scenes = scenes;
}

static void *require(void *pointer, const Scene *scene, const char *cause) {
  if (!pointer) {
    fprintf(stderr, "%s: %s\n", scene->name, cause);
    exit(EXIT_FAILURE);
  }
  return pointer;
}

static Model *create_model(const World *world, const Scene *scene, Simd simd) {
  const Controller *const *controller = world->controllers;
  while (*controller && strcmp((*controller)->name, scene->controller) != 0) {
    controller++;
  }
  Spec spec;
  spec_start(&spec, world, require((void *)*controller, scene, "no such controller"), scene->map);
  settings_use_former(&spec.settings);
  size_t slots = sizeof scene->params / sizeof *scene->params;
  for (const ParamDefault *given = scene->params; given < scene->params + slots && given->name;
       given++) {
    Setting *setting = require(settings_find(&spec.settings, given->name), scene, given->name);
    settings_choose(&spec.settings, setting, param_value_of(setting->param, given));
  }
  Schedule schedule = {0};
  if (scene->change.name) {
    Setting setting = *settings_find(&spec.settings, scene->change.name);
    setting.value = param_value_of(setting.param, &scene->change);
    schedule = (Schedule){1, 1, {{scene->change_tick}}, {{0, setting}}};
    spec.schedule = &schedule;
  }
  Error error = {0};
  Model *model = model_create(&spec, simd, &error);
  return require(model, scene, error.message);
}

static float draw_value(Space space, Random *random) {
  if (space.discrete) {
    return space.low + (float)random_below(random, (uint32_t)(space.high - space.low) + 1);
  }
  return random_between(random, space.low, space.high);
}

static Action draw_action(Space space, Random *random) {
  Action action = {0};
  for (size_t i = 0; i < space.size; i++) {
    action.values[i] = draw_value(space, random);
  }
  return action;
}

static uint64_t play(const World *world, const Scene *scene, Simd simd, int64_t step) {
  Model *model = create_model(world, scene, simd);
  State *state = require(state_allocate(&model->layout), scene, "out of memory");
  size_t scratch_size = (model->scratch_size / STATE_ALIGNMENT + 1) * STATE_ALIGNMENT;
  void *scratch = require(aligned_alloc(STATE_ALIGNMENT, scratch_size), scene, "out of memory");
  Random random = random_stream(scene->seed, "actions");
  episode_start(model, state, scene->seed, NULL);
  int64_t hold = model->spec.controller->takes_actions ? TICKS_PER_ACTION : scene->ticks;
  uint64_t earlier = 0; // so that every episode counts, and not only the last
  Action action = {0};
  for (int64_t done = 0; done < scene->ticks;) {
    if (state->status != EPISODE_RUNNING) {
      earlier ^= state_hash(&model->layout, state);
      episode_start(model, state, episode_next_seed(state), NULL);
    }
    action = done % hold == 0 ? draw_action(model->agent.interface.action, &random) : action;
    int64_t ticks = hold - done % hold;
    ticks = ticks < step ? ticks : step;
    ticks = ticks < scene->ticks - done ? ticks : scene->ticks - done;
    int64_t from = state->episode_tick;
    engine_advance_one(model, &(Rollout){state, from + ticks, action}, HUGE_VAL, scratch);
    done += state->episode_tick - from;
  }
  uint64_t hash = earlier ^ state_hash(&model->layout, state);
  free(scratch);
  free(state);
  world->model_destroy(model);
  return hash;
}

static bool check(const World *world, const Scene *scene) {
  bool same = true;
  for (Simd simd = SIMD_BASELINE; simd <= simd_best(); simd++) {
    int64_t step = simd == SIMD_BASELINE ? 37 : simd == SIMD_AVX2 ? 1 : INT32_MAX;
    uint64_t hash = play(world, scene, simd, step);
    if (hash != scene->hash) {
      printf("%s: %s: 0x%016" PRIx64 " in place of 0x%016" PRIx64 " (%s, steps of %" PRId64 ")\n",
             world->name, scene->name, hash, scene->hash, simd_word(simd), step);
      same = false;
    }
  }
  return same;
}

int main(void) {
  size_t count = 0;
  size_t wrong = 0;
  for (size_t table = 0; table < table_count; table++) {
    for (const Scene *scene = tables[table].scenes; scene->name; scene++, count++) {
      wrong += !check(tables[table].world, scene);
    }
  }
  printf("%zu of %zu scenes have their pinned hash, up to %s\n", count - wrong, count,
         simd_word(simd_best()));
  wrong += golden_check_rules();
  return count > 0 && wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
