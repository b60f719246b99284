#include "rule/program.h"

#include "base/random.h"
#include "rule/assemble.h"
#include "rule/definition.h"

#include <stdlib.h>

// Lanes that need more memory than the first no longer fit the second-level cache, and are taken to
// be three times slower. Past the second, a rule does not run in lanes.
enum { LANES_CACHED_MAX = 768 << 10, LANES_BYTES_MAX = 8 << 20 };

typedef struct {
  Pool pool;
  Agent *agent;
  Program *program;
  Code code;
  Assembly assembly;
  Tape tapes[WAYS][ROUTINES];
} Compilation;

static void check_work(Compilation *compilation) {
  Pool *pool = &compilation->pool;
  const Routine *routines = compilation->code.routines;
  int lines[ROUTINES] = {0};
  double work[ROUTINES];
  for (RoutineKind kind = 0; kind < ROUTINES; kind++) {
    work[kind] = routine_work(&routines[kind], &lines[kind]);
  }
  double tick = compilation->program->work = work[ROUTINE_ACT] + work[ROUTINE_LEARN];
  RoutineKind worst = work[ROUTINE_ACT] > work[ROUTINE_LEARN] ? ROUTINE_ACT : ROUTINE_LEARN;
  worst = work[ROUTINE_START] > tick ? ROUTINE_START : worst;
  if (fmax(tick, work[ROUTINE_START]) > RULE_WORK_MAX) {
    pool->place = (Place){lines[worst], 1};
    refuse_past_limit(pool,
                      "%s could take %.3g steps, most of them on this line, and the limit is %.3g; "
                      "use smaller arrays or shorter loops",
                      worst == ROUTINE_START ? "__init__" : "one tick",
                      fmax(tick, work[ROUTINE_START]), (double)RULE_WORK_MAX);
  }
}

static Field field_for(Target alone, StateArray attribute) {
  const Buffer *buffer = attribute.buffer;
  Shape shape = buffer->shape;
  Field field = {attribute.name, buffer->type == TYPE_FLOAT ? FIELD_F32 : FIELD_I32,
                 .learned = *attribute.name != '_'};
  field.low = (double[]){0, INT32_MIN, -HUGE_VAL}[buffer->type];
  field.high = (double[]){1, INT32_MAX, HUGE_VAL}[buffer->type];
  if (shape.rank == 0) {
    return field;
  }
  field.columns = (size_t)shape.sizes[buffer->inner_axis];
  field.rows = shape.rank > 1 ? (size_t)shape_count(shape) / field.columns : 0;
  field.stride = (size_t)buffer_stride(alone, buffer, NO_AXIS) / sizeof(float) / field_rows(&field);
  field.shape.rank = (size_t)shape.rank;
  field.spacing = 1;
  for (int axis = 0; axis < shape.rank; axis++) {
    field.shape.sizes[axis] = (size_t)shape.sizes[axis];
    field.spacing *= axis > buffer->inner_axis ? (size_t)shape.sizes[axis] : 1;
  }
  return field;
}

static bool is_written_by_a_tick(const Code *code, const Buffer *buffer) {
  for (RoutineKind kind = ROUTINE_ACT; kind < ROUTINES; kind++) {
    for (const Node *node = code->routines[kind].head.next; node; node = node->next) {
      if (node->target.buffer == buffer) {
        return true;
      }
    }
  }
  return false;
}

static size_t add_field(Compilation *compilation, Field field) {
  Program *program = compilation->program;
  program->lane_offsets[program->field_count++] = program->lane_scratch_at;
  program->lane_scratch_at += field_count(&field) * AGENT_LANES * sizeof(float);
  return agent_add_field(compilation->agent, field);
}

static void add_fields(Compilation *compilation) {
  Agent *agent = compilation->agent;
  Program *program = compilation->program;
  const Code *code = &compilation->code;
  compilation->pool.place = code->routines[ROUTINE_START].place;
  size_t state_size = 0;
  for (size_t i = 0; i < code->attribute_count; i++) {
    state_size += (size_t)shape_count(code->attributes[i].buffer->shape);
  }
  if (state_size > RULE_STATE_MAX) {
    refuse_past_limit(&compilation->pool,
                      "the attributes hold %zu numbers, and the limit is %d; use smaller arrays",
                      state_size, RULE_STATE_MAX);
  }
  size_t room = LAYOUT_FIELDS_MAX - OWN_FIELDS - agent->layout->count;
  if (code->attribute_count > room) {
    refuse_past_limit(&compilation->pool,
                      "in this world a rule can have %zu attributes; keep several in one array",
                      room);
  }
  // These names cannot clash with an attribute's, which has no dot.
  program->first_field = agent->layout->count;
  agent->divergence_at =
      add_field(compilation, (Field){"rule.divergence", FIELD_I32, .high = INT32_MAX});
  program->generator_at = add_field(
      compilation, (Field){"rule.generator", FIELD_U32, .columns = 4, .high = UINT32_MAX});
  Target alone = {ALONE, program->kernels->vector_floats};
  for (size_t i = 0; i < code->attribute_count; i++) {
    Buffer *buffer = code->attributes[i].buffer;
    program->is_read_only[program->field_count] = !is_written_by_a_tick(code, buffer);
    buffer->offsets[IN_LANES] = program->lane_scratch_at;
    buffer->offsets[ALONE] = add_field(compilation, field_for(alone, code->attributes[i]));
  }
  layout_reserve(agent->layout, STATE_ALIGNMENT); // a vector may reach past an array's end
}

static size_t larger(size_t a, size_t b) {
  return a > b ? a : b;
}

static size_t assemble_tick(Compilation *compilation, Way way) {
  Tape *tapes = compilation->tapes[way];
  for (RoutineKind kind = ROUTINE_ACT; kind < ROUTINES; kind++) {
    tapes[kind] = assemble(&compilation->assembly, &compilation->code.routines[kind], way);
  }
  return larger(tapes[ROUTINE_ACT].scratch_size, tapes[ROUTINE_LEARN].scratch_size);
}

static void assemble_lanes(Compilation *compilation) {
  Program *program = compilation->program;
  size_t least = program->lane_scratch_at + compilation->agent->scratch_size;
  if (least > LANES_BYTES_MAX) {
    return;
  }
  size_t size = program->lane_scratch_at + assemble_tick(compilation, IN_LANES);
  int floats = program->kernels->vector_floats;
  double cycles = tick_cycles((Target){IN_LANES, floats}, &compilation->code) / AGENT_LANES;
  cycles *= size > LANES_CACHED_MAX ? 3 : 1;
  bool is_faster = cycles < tick_cycles((Target){ALONE, floats}, &compilation->code);
  if (size <= LANES_BYTES_MAX && is_faster) {
    compilation->agent->lanes_size = size;
  }
}

static void assemble_all(Compilation *compilation) {
  Agent *agent = compilation->agent;
  Program *program = compilation->program;
  compilation->assembly =
      (Assembly){&compilation->pool, program->kernels,
                 .generator_at = {program->generator_at, program->lane_offsets[FIELD_GENERATOR]},
                 .first_field = program->first_field + OWN_FIELDS};
  const Routine *start = &compilation->code.routines[ROUTINE_START];
  compilation->tapes[ALONE][ROUTINE_START] = assemble(&compilation->assembly, start, ALONE);
  agent->start_scratch_size = compilation->tapes[ALONE][ROUTINE_START].scratch_size;
  if (agent->start_scratch_size > START_SCRATCH_MAX) {
    compilation->pool.place = start->place;
    refuse_past_limit(
        &compilation->pool,
        "__init__ needs more than %d MB beside the attributes; make its arrays smaller",
        START_SCRATCH_MAX >> 20);
  }
  agent->scratch_size = assemble_tick(compilation, ALONE);
  memcpy(program->learns_from_vectors, compilation->tapes[ALONE][ROUTINE_LEARN].uses_vectors,
         sizeof program->learns_from_vectors);
  assemble_lanes(compilation);
}

// Moves what the machine needs out of the pool.
static void keep_tapes(Compilation *compilation) {
  Program *program = compilation->program;
  const Constants *constants = &compilation->assembly.constants;
  size_t size = state_aligned(constants->size) + STATE_ALIGNMENT;
  size_t at = size;
  for (Way way = 0; way < WAYS; way++) {
    for (RoutineKind kind = 0; kind < ROUTINES; kind++) {
      size += compilation->tapes[way][kind].count * sizeof(Instruction);
    }
  }
  program->memory = aligned_alloc(STATE_ALIGNMENT, state_aligned(size));
  if (!program->memory) {
    refuse_past_limit(&compilation->pool, "out of memory");
  }
  compilation->agent->bytes += size;
  memset(program->memory, 0, at);
  if (constants->size > 0) {
    memcpy(program->memory, constants->bytes, constants->size);
  }
  for (Way way = 0; way < WAYS; way++) {
    for (RoutineKind kind = 0; kind < ROUTINES; kind++) {
      const Tape *tape = &compilation->tapes[way][kind];
      if (tape->count > 0) {
        program->tapes[way][kind] =
            memcpy(program->memory + at, tape->instructions, tape->count * sizeof(Instruction));
        at += tape->count * sizeof(Instruction);
      }
    }
  }
}

static void build_program(void *context) {
  Compilation *compilation = context;
  Program *program = compilation->program;
  Code *code = &compilation->code;
  for (RoutineKind kind = 0; kind < ROUTINES; kind++) {
    optimise(&compilation->pool, &code->routines[kind]);
  }
  check_work(compilation);
  choose_layouts(&compilation->pool, code, program->kernels->vector_floats);
  add_fields(compilation);
  assemble_all(compilation);
  keep_tapes(compilation);
  program->bad_action = divergence_code(code->routines[ROUTINE_ACT].place.line, 0, FAULT_ACTION);
  if (code->start_fault) {
    program->start_fault = *code->start_fault;
    compilation->agent->start_fault = &program->start_fault;
  }
  Target alone = {ALONE, program->kernels->vector_floats};
  program->cost = tick_cost(alone, code);
  compilation->agent->start_cost = start_cost(alone, code);
}

bool program_compile(Agent *agent, Error *error) {
  Compilation compilation = {.agent = agent, .program = agent->plan};
  compilation.program->kernels = SIMD_PICK(agent->simd, machine_kernels);
  Pool *pool = &compilation.pool;
  bool is_compiled =
      translate(pool, (const Rule *)agent->controller, agent, &compilation.code, error) &&
      pool_try(pool, build_program, &compilation, error);
  pool_clear(pool);
  return is_compiled;
}

void program_clear(Agent *agent) {
  free(((Program *)agent->plan)->memory);
}

double rule_work(const Agent *agent) {
  return ((const Program *)agent->plan)->work;
}
