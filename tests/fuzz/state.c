// The saved state in a recording, as one who can work out the hashes might forge it. The first byte
// picks a controller, and each six after it put four bytes somewhere in a real state.
#include "exercise.h"
#include "worlds/worlds.h"

#include <stdlib.h>
#include <string.h>

enum { CONTROLLERS_MAX = 32, WORD = 4, PATCH = 2 + WORD };

static Simulation originals[CONTROLLERS_MAX];
static size_t original_count;

static void make_originals(void) {
  Error error;
  for (const World *const *world = worlds; *world; world++) {
    Map *map = map_builtin(map_builtin_name(*world, 0), &error);
    for (const Controller *const *controller = (*world)->controllers; *controller; controller++) {
      Recipe recipe;
      assert(original_count < CONTROLLERS_MAX &&
             recipe_start(&recipe, *world, *controller, map, &error) &&
             simulation_start(&originals[original_count], fuzz_models(), &recipe, 1, &error));
      exercise(&originals[original_count++]);
      recipe_clear(&recipe);
    }
    map_release(map);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (original_count == 0) {
    make_originals();
  }
  assert(original_count > 0);
  Error error;
  Simulation simulation = {0};
  assert(simulation_copy(&simulation, &originals[size ? bytes[0] % original_count : 0], &error));
  Checkpoint *saved = simulation_checkpoint(&simulation);
  for (size_t at = 1; at + PATCH <= size; at += PATCH) {
    size_t word = (size_t)(bytes[at] | bytes[at + 1] << 8) % (saved->state_size / WORD);
    memcpy(saved->state + word * WORD, bytes + at + 2, WORD);
  }
  if (simulation_load(&simulation, saved->state, saved->state_size, &error)) {
    exercise(&simulation);
  }
  free(saved);
  simulation_clear(&simulation);
  return 0;
}
