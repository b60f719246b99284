// The loop that every controller runs in. A controller is a *.simd.c file that includes this,
// defines `think`, and names its kernel with ARENA_KERNEL.
#pragma once

#include "arena/robot.h"
#include "arena/senses.h"

#include <string.h>

// Runs the controller from tick `first` of a move up to tick `last`. If that completes the move, it
// leaves each lane's behaviour in `chosen`, which arrives holding the client's action.
KERNEL void think(Lanes lanes, int32_t first, int32_t last, int32_t *chosen);

KERNEL void move_and_sense(Lanes *lanes, const int32_t *chosen) {
  robot_move(*lanes, chosen);
  lanes->newest = (lanes->newest + 1) % MEMORY_SLOTS;
  senses_age(*lanes);
  senses_read(*lanes);
  senses_code(*lanes);
}

static void advance_one(const ArenaModel *model, ArenaState *state, float action, int64_t ticks,
                        Progress *progress) {
  const ArenaParams params = model->params;
  ArenaState *home = state;
  Lanes lanes = single_lane(model, state);
  lanes.params = &params;
  lanes.homes = &home;
  int32_t per_move = model->controller->ticks_per_move;
  progress->events = 0;
  while (ticks > 0 && state->base.status == EPISODE_RUNNING) {
    int32_t first = state->ticks_into_move;
    int32_t count = ticks < per_move - first ? (int32_t)ticks : per_move - first;
    int32_t chosen = (int32_t)action;
    think(lanes, first, first + count, &chosen);
    ticks -= count;
    progress->ticks += count;
    state->base.episode_tick += count;
    state->ticks_into_move = first + count < per_move ? first + count : 0;
    if (state->ticks_into_move == 0) {
      float before = state->distance;
      move_and_sense(&lanes, &chosen);
      int32_t status = robot_status(lanes, 0, model->move_limit);
      state->base.status = status;
      progress->reward += (double)(before - state->distance) + (status == EPISODE_TERMINATED);
      progress->events = (uint32_t)status; // the world's events are in the order of these bits
    }
  }
}

// Copies a state into a lane or back, turning its memories to match the slot that lanes share.
KERNEL void lane_transfer(Lanes lanes, size_t lane, ArenaState *state, int32_t moves, bool inward) {
  enum { WORD = 4, MEMORIES = offsetof(ArenaState, sound_memory) / WORD };
  size_t turned = lanes.newest - (size_t)moves;
  for (size_t slot = 0; slot < MEMORY_SLOTS; slot++) {
    for (size_t memory = MEMORIES; memory < MEMORIES + 2 * MEMORY_SLOTS; memory += MEMORY_SLOTS) {
      char *own = (char *)state + (memory + slot) * WORD;
      char *shared =
          lanes.words + ((memory + (slot + turned) % MEMORY_SLOTS) * lanes.width + lane) * WORD;
      memcpy(inward ? shared : own, inward ? own : shared, WORD);
    }
  }
  size_t words = lanes.model->controller->state_size / WORD;
  for (size_t word = MEMORIES + 2 * MEMORY_SLOTS; word < words; word++) {
    char *own = (char *)state + word * WORD;
    char *shared = lanes.words + (word * lanes.width + lane) * WORD;
    memcpy(inward ? shared : own, inward ? own : shared, WORD);
  }
}

KERNEL void lane_leave(Lanes lanes, size_t lane, int32_t status) {
  ArenaState *state = lanes.homes[lane];
  int64_t moves = ROBOT(moves) - state->moves;
  lane_transfer(lanes, lane, state, ROBOT(moves), false);
  state->base.episode_tick += moves * lanes.model->controller->ticks_per_move;
  state->base.status = status;
}

typedef struct {
  State *const *next, *const *end;
} Waiting;

// Puts the next running state in a lane, and returns it, or NULL. Lanes run whole moves, so a state
// in the middle of one first completes it alone.
KERNEL ArenaState *lane_enter(Lanes lanes, size_t lane, Waiting *waiting) {
  while (waiting->next < waiting->end) {
    ArenaState *state = (ArenaState *)*waiting->next++;
    if (state->ticks_into_move > 0) {
      int32_t rest = lanes.model->controller->ticks_per_move - state->ticks_into_move;
      advance_one(lanes.model, state, 0, rest, &(Progress){0});
    }
    if (state->base.status == EPISODE_RUNNING) {
      lane_transfer(lanes, lane, state, state->moves, true);
      return state;
    }
  }
  return NULL;
}

// Moves all lanes until an episode ends or `moves` are used up, and returns those left. An idle
// lane computes on whatever it holds, unheeded.
KERNEL int32_t lanes_run(Lanes *running, int32_t moves, int32_t *status) {
  int32_t heeded[LANES_MAX];
  for (size_t lane = 0; lane < LANES_MAX; lane++) {
    heeded[lane] = running->homes[lane] ? -1 : 0;
  }
  int32_t move_limit = running->model->move_limit;
  for (int32_t ended = 0; !ended && moves > 0; moves--) {
    int32_t chosen[LANES_MAX] = {0};
    think(*running, 0, running->model->controller->ticks_per_move, chosen);
    move_and_sense(running, chosen);
    for (size_t lane = 0; lane < LANES_MAX; lane++) {
      status[lane] = robot_status(*running, lane, move_limit) & heeded[lane];
      ended |= status[lane];
    }
  }
  return moves;
}

static size_t count_running(State *const *states, size_t count, size_t enough) {
  size_t running = 0;
  for (size_t i = 0; i < count && running < enough; i++) {
    running += states[i]->status == EPISODE_RUNNING;
  }
  return running;
}

static void advance_in_lanes(const ArenaModel *model, State *const *states, size_t count,
                             double nanoseconds, void *scratch) {
  if (count_running(states, count, FEWEST_WORTH_LANES) < FEWEST_WORTH_LANES) {
    episode_advance(&model->base, states[0], nanoseconds, scratch);
    return;
  }
  const ArenaParams params = model->params;
  ArenaState *homes[LANES_MAX];
  Lanes lanes = {memset(scratch, 0, model->base.scratch_size), LANES_MAX, 0, model, &params, homes};
  Waiting waiting = {states, states + count};
  size_t busy = 0;
  for (size_t lane = 0; lane < LANES_MAX; lane++) {
    homes[lane] = lane_enter(lanes, lane, &waiting);
    busy += homes[lane] != NULL;
  }
  double each = FEWEST_WORTH_LANES * model->controller->ticks_per_move *
                (double)model->controller->tick_nanoseconds;
  int32_t moves = (int32_t)fmin(1 + nanoseconds / each, INT32_MAX);
  // Rather than drain full lanes, it returns, since the caller may have more states by then.
  size_t fewest = busy == LANES_MAX && waiting.next < waiting.end ? LANES_MAX : FEWEST_WORTH_LANES;
  while (busy >= fewest && moves > 0) {
    int32_t status[LANES_MAX];
    moves = lanes_run(&lanes, moves, status);
    for (size_t lane = 0; lane < LANES_MAX; lane++) {
      if (status[lane] != EPISODE_RUNNING) {
        lane_leave(lanes, lane, status[lane]);
        homes[lane] = lane_enter(lanes, lane, &waiting);
        busy -= homes[lane] == NULL;
      }
    }
  }
  for (size_t lane = 0; lane < LANES_MAX; lane++) {
    if (homes[lane]) {
      lane_leave(lanes, lane, EPISODE_RUNNING);
    }
  }
}

// `#if COMPILED_ONCE` keeps a controller's tables out of all but one of its file's compilations.
#define COMPILED_ONCE SIMD_NAME(IS_FIRST)
#define IS_FIRST_baseline 1

// Defines this compilation's kernel and, once, the function `name` that picks among them.
#if COMPILED_ONCE
#define ARENA_KERNEL(name)                                                                         \
  SIMD_DECLARE(const ArenaKernel, name);                                                           \
  const ArenaKernel *name(Simd simd) {                                                             \
    return SIMD_PICK(simd, name);                                                                  \
  }                                                                                                \
  const ArenaKernel SIMD_NAME(name) = {advance_one, advance_in_lanes}
#else
#define ARENA_KERNEL(name) const ArenaKernel SIMD_NAME(name) = {advance_one, advance_in_lanes}
#endif
