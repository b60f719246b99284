// The parts of a call into a rule that need the widest vectors. A small rule's tick is short enough
// that preparing its inputs and checking its action are a large share of it.
#include "base/agent_lanes.h"
#include "rule/calling.h"
#include "rule/vector_maths.h"

// The processor stalls when it loads a vector that was just stored one number at a time.
static void copy_as_vectors(float *to, const float *from, size_t count) {
  static const int32_t places[ROW] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  for (size_t first = 0; first < count; first += SIMD_FLOATS) {
    Floats vector = load_one(from + first);
    for (size_t i = 1; i < SIMD_FLOATS && first + i < count; i++) {
      vector = pick((Ints)load(places) == (int32_t)i, load_one(from + first + i), vector);
    }
    save(to + first, vector);
  }
}

static int32_t *divergences_of(const Program *program, void *lanes) {
  return (int32_t *)((char *)lanes + program->lane_offsets[FIELD_DIVERGENCE]);
}

INLINE LaneMask run_in_lanes(const Program *program, void *lanes, LaneMask active, RoutineKind kind,
                             Machine *machine) {
  char *scratch = (char *)lanes + program->lane_scratch_at;
  machine_reset(machine, program, lanes, scratch);
  spread_mask((int32_t *)scratch, active, -1);
  program->kernels->run(program->tapes[IN_LANES][kind], machine);
  LaneMask diverged = 0;
  for (size_t lane = 0; machine->has_fault && lane < ROW; lane++) {
    if (machine->faults[lane] != 0) {
      divergences_of(program, lanes)[lane] = INT32_MAX - machine->faults[lane];
      diverged |= 1U << lane;
    }
  }
  return diverged;
}

static bool can_take_all(Space space, const float *action) {
  Ints is_refused = {0};
  for (size_t at = 0; at < space.size * ROW; at += SIMD_FLOATS) {
    Floats x = load(action + at);
    is_refused |= space.discrete ? (x < space.low) | (x > space.high) | (x != vector_round(x))
                                 : ~(absolute(x) < INFINITY);
  }
  return !any(is_refused);
}

static LaneMask act_in_lanes(const Agent *agent, void *lanes, LaneMask active,
                             const float *observation, float *action) {
  const Program *program = agent->plan;
  Space space = agent->interface.action;
  Machine machine;
  machine_bind(&machine, REGION_OBSERVATION, observation);
  machine_bind(&machine, REGION_ACTION, action);
  LaneMask diverged = run_in_lanes(program, lanes, active, ROUTINE_ACT, &machine);
  bool are_valid = can_take_all(space, action);
  for (size_t i = 0; !are_valid && i < space.size * ROW; i++) {
    LaneMask lane = 1U << i % ROW;
    if (!can_take(space, action[i]) && (active & ~diverged & lane)) {
      divergences_of(program, lanes)[i % ROW] = program->bad_action;
      diverged |= lane;
    }
  }
  return diverged;
}

static LaneMask learn_in_lanes(const Agent *agent, void *lanes, LaneMask active,
                               const LaneStep *step) {
  _Alignas(STATE_ALIGNMENT) int32_t flags[2][ROW];
  spread_mask(flags[0], step->terminated, 1);
  spread_mask(flags[1], step->training ? ~0U : 0, 1);
  Machine machine;
  machine_bind(&machine, REGION_OBSERVATION, step->observation);
  machine_bind(&machine, REGION_NEXT_OBSERVATION, step->next_observation);
  machine_bind(&machine, REGION_ACTION, step->action);
  machine_bind(&machine, REGION_SIGNALS, step->signals);
  machine_bind(&machine, REGION_REWARD, step->reward);
  machine_bind(&machine, REGION_TICK, step->tick);
  machine_bind(&machine, REGION_FLAGS, flags);
  return run_in_lanes(agent->plan, lanes, active, ROUTINE_LEARN, &machine);
}

const CallKernels SIMD_NAME(call_kernels) = {copy_as_vectors, act_in_lanes, learn_in_lanes};
