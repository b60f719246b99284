// What the arena's parts share: its state, its model, and what a controller must provide.
#pragma once

#include "arena/fields.h"
#include "base/engine.h"
#include "base/random.h"

enum { SOUND_INPUTS = 4, LIGHT_INPUTS = 3, INPUTS = SOUND_INPUTS + LIGHT_INPUTS, OUTPUTS = 4 };
enum { NO_INPUT = -1, NO_BEHAVIOUR = -1 };
enum { BEHAVIOUR_CONTINUE, BEHAVIOUR_INVERT, BEHAVIOUR_LEFT, BEHAVIOUR_REVERSE_RIGHT };

// The first member of each controller's state. Past `base`, both hold only 32-bit words.
typedef struct {
  State base;
  // The last readings; the newest is at `moves` modulo the length.
  float sound_memory[MEMORY_SLOTS], light_memory[MEMORY_SLOTS];

  int32_t start_column, start_row;
  int32_t moves;
  int32_t ticks_into_move; // always 0 where a tick is a whole move
  float x, y, heading;
  int32_t travel;    // 1 forward, -1 backward
  int32_t turn;      // 1 anticlockwise, -1 clockwise, 0 straight
  int32_t behaviour; // that the last move applied
  Random noise;
  // The last move's draws, kept so that sensing again gives the same readings. Each is two numbers:
  // the motors' slip and loudness, and the noise on sound and on light.
  uint32_t motor_draw, sensor_draw;
  float imprint;
  int32_t sound_input, light_input; // which of the sense's own inputs is on

  // Caches.
  int32_t sound_age, light_age, imprint_age; // moves since each was last due
  float facing_x, facing_y;
  float lamp_distance, speaker_distance, distance; // the last is to the nearer
} ArenaState;

typedef struct ArenaController ArenaController;

// The first member of each controller's model.
typedef struct {
  Model base;
  const ArenaController *controller;
  const struct ArenaKernel *kernel;
  ArenaParams params;
  LightSensor sensor;
  int32_t move_limit;
  size_t decision_counts_at; // where a network counts its decisions, outside the lanes
} ArenaModel;

typedef struct ArenaKernel {
  void (*advance)(const ArenaModel *model, ArenaState *state, const Action *action, int64_t ticks,
                  void *scratch, Progress *progress);
  void (*advance_all)(const ArenaModel *model, Rollout *const *rollouts, size_t count,
                      double nanoseconds, void *scratch);
} ArenaKernel;

// The papers' networks, chance and the client are fused with the world's own loop, so that the
// whole of a move runs in vector lanes. Any other Controller runs inside `arena_adapter`.
struct ArenaController {
  Controller base;
  size_t model_size, state_size;
  size_t scratch_size; // beside the lanes' words and the agent's own
  int32_t ticks_per_move;
  float tick_nanoseconds; // in a live session, roughly
  const ArenaKernel *(*kernel)(Simd simd);
  // Each of these may be NULL.
  void (*prepare)(ArenaModel *model); // reads its parameters and adds its fields
  void (*start)(const ArenaModel *model, ArenaState *state);
  bool (*check)(const ArenaModel *model, const ArenaState *state, Error *error);
};

extern const Controller *const arena_controllers[];
extern const ArenaController arena_adapter;
extern const Readout arena_readouts[];

// The states that a kernel is stepping; see lanes.h.
typedef struct {
  char *words;
  size_t width;
  uint32_t newest; // the memories' slot, which all lanes share
  const ArenaModel *model;
  const ArenaParams *params; // a local copy, which the compiler knows that no store can change
  ArenaState *const *states; // where each lane's state is kept; NULL for an idle lane
  void *scratch;             // the agent's
} Lanes;

// The scratch memory begins with the lanes' words, and the agent's follows.
static inline size_t lanes_words_size(const ArenaModel *model) {
  return state_aligned(model->controller->state_size * LANES_MAX);
}

#define ROBOT(member) ACROSS(ArenaState, member)[lane]

// One state as lanes. Only what reads it may be given a state that is const.
KERNEL Lanes single_lane(const ArenaModel *model, const ArenaState *state) {
  return (Lanes){(char *)state, 1, (uint32_t)state->moves % MEMORY_SLOTS, model, &model->params};
}

// A generator is four words, each of them an array over lanes.
KERNEL uint32_t lane_draw(Lanes lanes, Random *across, size_t lane) {
  uint32_t *word = (uint32_t *)across + lane;
  size_t width = lanes.width;
  Random random = {word[0], word[width], word[2 * width], word[3 * width]};
  uint32_t bits = random_bits(&random);
  word[0] = random.a;
  word[width] = random.b;
  word[2 * width] = random.c;
  word[3 * width] = random.d;
  return bits;
}

// A draw's halves, each as a number that is uniform between 0 and 1.
KERNEL float first_unit(uint32_t draw) {
  return (float)(int32_t)(draw >> 16) * (1.0f / UINT16_MAX);
}

KERNEL float second_unit(uint32_t draw) {
  return first_unit(draw << 16);
}
