// Runs a compiled rule behind the controller interface.
#include "base/agent_lanes.h"
#include "base/random.h"
#include "base/world.h"
#include "rule/calling.h"
#include "rule/definition.h"
#include "rule/readouts.h"

#include <string.h>

// One robot

static bool run_alone(const Agent *agent, State *state, RoutineKind kind, Machine *machine) {
  const Program *program = agent->plan;
  program->kernels->run(program->tapes[ALONE][kind], machine);
  if (!machine->has_fault) {
    return true;
  }
  int32_t most = 0;
  for (size_t lane = 0; lane < ROW; lane++) {
    most = machine->faults[lane] > most ? machine->faults[lane] : most;
  }
  *(int32_t *)bytes_at(state, agent->divergence_at) = INT32_MAX - most;
  return false;
}

static void start(const Agent *agent, State *state, const GivenNetwork *given, void *scratch) {
  const Program *program = agent->plan;
  *(Random *)bytes_at(state, program->generator_at) = random_stream((uint64_t)state->seed, "rule");
  int32_t halves[] = {(int32_t)(state->seed >> SEED_HALF_BITS),
                      (int32_t)(state->seed & ((1 << SEED_HALF_BITS) - 1))};
  Machine machine;
  machine_reset(&machine, program, state, scratch);
  machine_bind(&machine, REGION_FLAGS, halves);
  machine.layout = agent->layout;
  machine.given = given;
  run_alone(agent, state, ROUTINE_START, &machine);
}

static bool act(const Agent *agent, State *state, const float *observation, float *action,
                void *scratch) {
  const Program *program = agent->plan;
  float values[ROW];
  Machine machine;
  machine_reset(&machine, program, state, scratch);
  machine_bind(&machine, REGION_OBSERVATION, observation);
  machine_bind(&machine, REGION_ACTION, values);
  if (!run_alone(agent, state, ROUTINE_ACT, &machine)) {
    return false;
  }
  for (size_t i = 0; i < agent->interface.action.size; i++) {
    if (!can_take(agent->interface.action, values[i])) {
      *(int32_t *)bytes_at(state, agent->divergence_at) = program->bad_action;
      return false;
    }
    action[i] = values[i];
  }
  return true;
}

// If the rule reads whole vectors from these values, it is given a copy with room for that.
static void give_padded(const Agent *agent, Machine *machine, Region region, const float *values,
                        size_t count, float *copy) {
  const Program *program = agent->plan;
  if (!program->learns_from_vectors[region]) {
    machine_bind(machine, region, values);
    return;
  }
  SIMD_PICK(agent->simd, call_kernels)->copy_as_vectors(copy, values, count);
  machine_bind(machine, region, copy);
}

static bool learn(const Agent *agent, State *state, const Step *step, void *scratch) {
  int32_t tick = (int32_t)(step->tick & INT32_MAX);
  int32_t flags[] = {step->terminated, step->training};
  Machine machine;
  machine_reset(&machine, agent->plan, state, scratch);
  machine_bind(&machine, REGION_OBSERVATION, step->observation);
  machine_bind(&machine, REGION_NEXT_OBSERVATION, step->next_observation);
  machine_bind(&machine, REGION_REWARD, &step->reward);
  machine_bind(&machine, REGION_TICK, &tick);
  machine_bind(&machine, REGION_FLAGS, flags);
  _Alignas(STATE_ALIGNMENT) float action[ROW];
  _Alignas(STATE_ALIGNMENT) float signals[SIGNALS_MAX + ROW];
  give_padded(agent, &machine, REGION_ACTION, step->action, agent->interface.action.size, action);
  give_padded(agent, &machine, REGION_SIGNALS, step->signals, agent->interface.signal_count,
              signals);
  return run_alone(agent, state, ROUTINE_LEARN, &machine);
}

static double cost(const Agent *agent, const State *state, int64_t ticks, int64_t training) {
  (void)training;
  return cost_of_ticks(&((const Program *)agent->plan)->cost, state->episode_tick, ticks);
}

// Robots in lanes

static inline void copy_spaced(uint32_t *to, size_t to_step, const uint32_t *from, size_t from_step,
                               size_t count) {
  for (size_t i = 0; i < count; i++) {
    memcpy(to + i * to_step, from + i * from_step, sizeof *to);
  }
}

// All the robots take one row before the next, so that the lanes' memory passes through the cache
// once, and not once for each robot.
static inline void transfer(const Agent *agent, char *lanes, LaneMask moving, State *const *states,
                            bool enters) {
  const Program *program = agent->plan;
  for (size_t i = 0; i < program->field_count; i++) {
    if (!enters && program->is_read_only[i]) {
      continue;
    }
    const Field *field = &agent->layout->fields[program->first_field + i];
    size_t spacing = field->spacing > 1 ? field->spacing : 1;
    size_t columns = field_columns(field);
    for (size_t row = 0; row < field_rows(field); row++) {
      size_t first = row / spacing * spacing * columns + row % spacing;
      uint32_t *interleaved = (uint32_t *)(lanes + program->lane_offsets[i]) + first * ROW;
      for (LaneMask rest = moving; rest != 0; rest &= rest - 1) {
        size_t lane = first_lane(rest);
        uint32_t *own = field_row(field, states[lane], row);
        if (enters) {
          copy_spaced(interleaved + lane, spacing * ROW, own, 1, columns);
        } else {
          copy_spaced(own, 1, interleaved + lane, spacing * ROW, columns);
        }
      }
    }
  }
}

static void enter(const Agent *agent, void *lanes, LaneMask entering, State *const *states) {
  transfer(agent, lanes, entering, states, true);
}

static void leave(const Agent *agent, const void *lanes, LaneMask leaving, State *const *states) {
  transfer(agent, (char *)lanes, leaving, states, false);
}

static LaneMask act_in_lanes(const Agent *agent, void *lanes, LaneMask active,
                             const float *observation, float *action) {
  return SIMD_PICK(agent->simd, call_kernels)
      ->act_in_lanes(agent, lanes, active, observation, action);
}

static LaneMask learn_in_lanes(const Agent *agent, void *lanes, LaneMask active,
                               const LaneStep *step) {
  return SIMD_PICK(agent->simd, call_kernels)->learn_in_lanes(agent, lanes, active, step);
}

static const LaneFunctions lane_functions = {enter, leave, act_in_lanes, learn_in_lanes};

void rule_fill_controller(Controller *controller, bool learns) {
  controller->readouts = rule_readouts;
  controller->can_diverge = true;
  controller->plan_size = sizeof(Program);
  controller->prepare = program_compile;
  controller->clear = program_clear;
  controller->start = start;
  controller->takes_given = true;
  controller->act = act;
  controller->learn = learns ? learn : NULL;
  controller->cost = cost;
  controller->lanes = &lane_functions;
}
