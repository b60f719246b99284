// Runs a compiled rule behind the controller interface.
#include "base/random.h"
#include "base/world.h"
#include "rule/calling.h"
#include "rule/definition.h"

#include <stdio.h>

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

static void transfer(const Agent *agent, char *lanes, size_t lane, const State *state,
                     bool enters) {
  const Program *program = agent->plan;
  for (size_t i = 0; i < program->field_count; i++) {
    const Field *field = &agent->layout->fields[program->first_field + i];
    size_t spacing = field->spacing > 1 ? field->spacing : 1;
    size_t columns = field_columns(field);
    for (size_t row = 0; row < field_rows(field); row++) {
      size_t first = row / spacing * spacing * columns + row % spacing;
      uint32_t *shared = (uint32_t *)(lanes + program->lane_offsets[i]) + first * ROW + lane;
      uint32_t *own = field_row(field, state, row);
      for (size_t column = 0; column < columns; column++, shared += spacing * ROW) {
        memcpy(enters ? shared : own + column, enters ? own + column : shared, sizeof *own);
      }
    }
  }
}

static void enter(const Agent *agent, void *lanes, size_t lane, const State *state) {
  transfer(agent, lanes, lane, state, true);
}

static void leave(const Agent *agent, const void *lanes, size_t lane, State *state) {
  transfer(agent, (char *)lanes, lane, state, false);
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

// Readouts

static void write_state(Sink *sink, const Model *model, const State *state) {
  const Program *program = model->agent.plan;
  sink_open_object(sink);
  for (size_t i = OWN_FIELDS; i < program->field_count; i++) {
    const Field *field = &model->layout.fields[program->first_field + i];
    field_to_sink(sink_at(sink, field->name), field, state);
  }
  sink_close_object(sink);
}

static void write_divergence(Sink *sink, const Model *model, const State *state) {
  static const struct {
    const char *word, *sentence;
  } causes[FAULT_COUNT] = {
      [FAULT_NAN] = {"nan", "a NaN was written"},
      [FAULT_INTEGER] = {"integer", "an integer overflowed, or was divided by zero"},
      [FAULT_INDEX] = {"index", "an index was out of range"},
      [FAULT_ASSERTION] = {"assertion", "an assertion failed"},
      [FAULT_ACTION] = {"action", "act returned an action that is not finite, or no behaviour"},
  };
  const Program *program = model->agent.plan;
  int32_t code = *(const int32_t *)bytes_at(state, model->agent.divergence_at);
  Fault fault = divergence_fault(code);
  if (fault == FAULT_NONE || fault >= FAULT_COUNT) {
    sink_word(sink, NULL);
    return;
  }
  size_t field = OWN_FIELDS + (size_t)divergence_attribute(code) - 1;
  bool has_attribute = field >= OWN_FIELDS && field < program->field_count;
  const char *attribute =
      has_attribute ? model->layout.fields[program->first_field + field].name : NULL;
  int64_t tick = state->episode_tick > 0 ? state->episode_tick - 1 : 0;
  char message[200];
  snprintf(message, sizeof message, "line %d, tick %lld: %s%s%s", divergence_line(code),
           (long long)tick, causes[fault].sentence, attribute ? " to self." : "",
           attribute ? attribute : "");
  sink_open_object(sink);
  sink_word(sink_at(sink, "cause"), causes[fault].word);
  sink_word(sink_at(sink, "attribute"), attribute);
  sink_integer(sink_at(sink, "line"), divergence_line(code));
  sink_integer(sink_at(sink, "tick"), tick);
  sink_word(sink_at(sink, "message"), message);
  sink_close_object(sink);
}

static const Readout readouts[] = {
    {"state", write_state, READOUT_ON_REQUEST, "Every attribute of the rule, by name."},
    {"divergence", write_divergence, READOUT_WORD,
     "Null, or why the rule diverged: the cause, the attribute, the line and the tick."},
    {0},
};

void rule_fill_controller(Controller *controller, bool learns) {
  controller->readouts = readouts;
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
