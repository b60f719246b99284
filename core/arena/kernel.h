// The loop that every controller runs in. A *.simd.c file includes this, defines the four functions
// that are declared below, and names its kernel with ARENA_KERNEL. fused.h defines three of them.
#pragma once

#include "arena/robot.h"
#include "arena/senses.h"

#include <string.h>

// Runs the controller from tick `first` of a move up to tick `last`. If that completes the move, it
// leaves each lane's behaviour in `chosen`, which arrives holding the client's action.
KERNEL void think(Lanes lanes, int32_t first, int32_t last, int32_t *chosen);
// Follows each move. It may end an episode, by changing that lane's EpisodeStatus.
KERNEL void after_move(Lanes lanes, const double *rewards, int32_t *status);
// Each follows the copying of a state into a lane, or back.
KERNEL void after_entering(Lanes lanes, size_t lane);
KERNEL void after_leaving(Lanes lanes, size_t lane);

// Makes a move, and gives each lane's reward and EpisodeStatus.
KERNEL void move_and_sense(Lanes *moving, const int32_t *chosen, double *rewards, int32_t *status) {
  Lanes lanes = *moving;
  float before[LANES_MAX];
  EACH_LANE {
    before[lane] = ROBOT(distance);
  }
  robot_move(lanes, chosen);
  lanes.newest = moving->newest = (lanes.newest + 1) % MEMORY_SLOTS;
  senses_age(lanes);
  senses_read(lanes);
  senses_code(lanes);
  int32_t move_limit = lanes.model->move_limit;
  EACH_LANE {
    status[lane] = robot_status(lanes, lane, move_limit);
    rewards[lane] = (double)(before[lane] - ROBOT(distance)) + (status[lane] == EPISODE_TERMINATED);
  }
  after_move(lanes, rewards, status);
}

// The world's events are in the order of an EpisodeStatus's bits. Diverging is no event.
static uint32_t events_of(const ArenaModel *model, const State *state) {
  return agent_has_diverged(&model->base.agent, state) ? 0 : (uint32_t)state->status;
}

static void advance_one(const ArenaModel *model, ArenaState *state, const Action *action,
                        int64_t ticks, void *scratch, Progress *progress) {
  const ArenaParams params = model->params;
  Lanes lanes = single_lane(model, state);
  lanes.params = &params;
  lanes.states = &(ArenaState *){state};
  lanes.scratch = (char *)scratch + lanes_words_size(model);
  int32_t per_move = model->controller->ticks_per_move;
  while (ticks > 0 && state->base.status == EPISODE_RUNNING) {
    int32_t first = state->ticks_into_move;
    int32_t count = ticks < per_move - first ? (int32_t)ticks : per_move - first;
    int32_t chosen = (int32_t)action->values[0];
    think(lanes, first, first + count, &chosen);
    ticks -= count;
    progress->ticks += count;
    state->base.episode_tick += count;
    state->ticks_into_move = first + count < per_move ? first + count : 0;
    if (state->ticks_into_move == 0) {
      double reward;
      move_and_sense(&lanes, &chosen, &reward, &state->base.status);
      progress->reward += reward;
    }
  }
  progress->events = events_of(model, &state->base);
}

// Copies a state into a lane or back. All lanes keep their newest reading in the same slot, so the
// ring buffers of readings are rotated on the way.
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

// The rollouts that are in the lanes, and those that wait for one.
typedef struct {
  Rollout *const *next, *const *end;
  Rollout *rollouts[LANES_MAX];
  ArenaState *states[LANES_MAX];
  // For each lane. `busy_mask` is -1, or 0 for an idle lane, whose results are ignored.
  int32_t busy_mask[LANES_MAX], last_move[LANES_MAX], action[LANES_MAX], status[LANES_MAX];
  double reward[LANES_MAX];
} LaneRobots;

// Copying a state into a lane and back costs about as much as two moves alone.
static bool is_worth_a_lane(const ArenaModel *model, const Rollout *rollout) {
  return rollout_is_due(rollout) &&
         rollout_ticks_left(rollout) >= (int64_t)3 * model->controller->ticks_per_move;
}

// Puts the next rollout that is worth it in an idle lane, and says whether there was one. Lanes run
// whole moves, so a state in the middle of one first completes it alone.
KERNEL bool lane_enter(Lanes lanes, size_t lane, LaneRobots *robots) {
  int32_t per_move = lanes.model->controller->ticks_per_move;
  while (robots->next < robots->end) {
    Rollout *rollout = *robots->next++;
    if (!is_worth_a_lane(lanes.model, rollout)) {
      continue;
    }
    ArenaState *state = (ArenaState *)rollout->state;
    if (state->ticks_into_move > 0) {
      Progress progress = {.reward = rollout->reward};
      advance_one(lanes.model, state, &rollout->action, per_move - state->ticks_into_move,
                  lanes.words, &progress);
      rollout->reward = progress.reward;
      rollout->events = progress.events;
    }
    if (state->base.status != EPISODE_RUNNING) {
      continue;
    }
    int64_t moves = rollout_ticks_left(rollout) < INT32_MAX / 2
                        ? rollout_ticks_left(rollout) / per_move
                        : INT32_MAX / 2;
    robots->rollouts[lane] = rollout;
    robots->states[lane] = state;
    robots->busy_mask[lane] = -1;
    robots->last_move[lane] = state->moves + (int32_t)moves;
    robots->action[lane] = (int32_t)rollout->action.values[0];
    robots->status[lane] = EPISODE_RUNNING;
    robots->reward[lane] = rollout->reward;
    lane_transfer(lanes, lane, state, state->moves, true);
    after_entering(lanes, lane);
    return true;
  }
  return false;
}

KERNEL void lane_leave(Lanes lanes, size_t lane, LaneRobots *robots) {
  ArenaState *state = robots->states[lane];
  int64_t moves = ROBOT(moves) - state->moves;
  lane_transfer(lanes, lane, state, ROBOT(moves), false);
  after_leaving(lanes, lane);
  state->base.episode_tick += moves * lanes.model->controller->ticks_per_move;
  state->base.status = robots->status[lane];
  robots->rollouts[lane]->reward = robots->reward[lane];
  robots->rollouts[lane]->events = events_of(lanes.model, &state->base);
  robots->states[lane] = NULL;
  robots->busy_mask[lane] = 0;
}

KERNEL int32_t lane_is_done(Lanes lanes, size_t lane, const LaneRobots *robots) {
  return (robots->status[lane] | (ROBOT(moves) >= robots->last_move[lane])) &
         robots->busy_mask[lane];
}

// Moves all lanes until one is done or `moves` are used up, and returns the moves that are left.
KERNEL int32_t lanes_run(Lanes *running, int32_t moves, LaneRobots *robots) {
  for (int32_t any_done = 0; !any_done && moves > 0; moves--) {
    int32_t chosen[LANES_MAX];
    double rewards[LANES_MAX];
    memcpy(chosen, robots->action, sizeof chosen);
    think(*running, 0, running->model->controller->ticks_per_move, chosen);
    move_and_sense(running, chosen, rewards, robots->status);
    for (size_t lane = 0; lane < LANES_MAX; lane++) {
      robots->reward[lane] += rewards[lane];
      any_done |= lane_is_done(*running, lane, robots);
    }
  }
  return moves;
}

static bool are_worth_lanes(const ArenaModel *model, Rollout *const *rollouts, size_t count) {
  const Agent *agent = &model->base.agent;
  if (!is_worth_a_lane(model, rollouts[0]) || (agent->controller->act && agent->lanes_size == 0)) {
    return false;
  }
  size_t found = 1;
  for (size_t i = 1; i < count && found < FEWEST_WORTH_LANES; i++) {
    found += is_worth_a_lane(model, rollouts[i]);
  }
  return found == FEWEST_WORTH_LANES;
}

static void advance_in_lanes(const ArenaModel *model, Rollout *const *rollouts, size_t count,
                             double nanoseconds, void *scratch) {
  if (!are_worth_lanes(model, rollouts, count)) {
    engine_advance_in_stage(&model->base, rollouts[0], nanoseconds, scratch);
    return;
  }
  const ArenaParams params = model->params;
  LaneRobots robots = {rollouts, rollouts + count};
  memset(scratch, 0, lanes_words_size(model) + model->controller->scratch_size);
  Lanes lanes = {scratch,
                 LANES_MAX,
                 0,
                 model,
                 &params,
                 robots.states,
                 (char *)scratch + lanes_words_size(model)};
  size_t busy = 0;
  for (size_t lane = 0; lane < LANES_MAX; lane++) {
    busy += lane_enter(lanes, lane, &robots);
  }
  double each =
      FEWEST_WORTH_LANES * model->base.spec.world->cost(&model->base, rollouts[0]->state,
                                                        model->controller->ticks_per_move);
  int32_t moves = (int32_t)fmin(1 + nanoseconds / each, INT32_MAX);
  // If rollouts were waiting at the start, it returns as soon as a lane cannot be filled again. The
  // caller may have more by then, which is faster than running on with idle lanes.
  size_t fewest = busy == LANES_MAX && robots.next < robots.end ? LANES_MAX : FEWEST_WORTH_LANES;
  while (busy >= fewest && moves > 0) {
    moves = lanes_run(&lanes, moves, &robots);
    for (size_t lane = 0; lane < LANES_MAX; lane++) {
      if (lane_is_done(lanes, lane, &robots)) {
        lane_leave(lanes, lane, &robots);
        busy -= !lane_enter(lanes, lane, &robots);
      }
    }
  }
  for (size_t lane = 0; lane < LANES_MAX; lane++) {
    if (robots.states[lane]) {
      lane_leave(lanes, lane, &robots);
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
