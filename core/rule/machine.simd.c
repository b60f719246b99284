#include "base/random.h"
#include "rule/instructions.h"

#include <assert.h>

// Both x86-64 and aarch64 pass eight vectors in registers.
#define TILE_PARAMETERS                                                                            \
  Floats t0, Floats t1, Floats t2, Floats t3, Floats t4, Floats t5, Floats t6, Floats t7
#define TILE t0, t1, t2, t3, t4, t5, t6, t7
typedef void TileHandler(const Instruction *instruction, Machine *machine, TILE_PARAMETERS);

// The call must be a jump, or a long loop would fill the stack. gcc makes it one because the build
// always optimises this file.
#ifdef __clang__
#define JUMP __attribute__((musttail)) return
#else
#define JUMP return
#endif

#define HANDLER(name)                                                                              \
  static void name(const Instruction *instruction, Machine *machine, TILE_PARAMETERS)
#define GO_TO(next, ...) JUMP((TileHandler *)(next)->handler)(next, machine, __VA_ARGS__)

#define RUN_ON_TILE(statement, length, mode_a, mode_b)                                             \
  {                                                                                                \
    Context c = {instruction, machine, length, mode_a, mode_b};                                    \
    Floats tile[TILE_MAX] = {TILE};                                                                \
    statement;                                                                                     \
    t0 = tile[0], t1 = tile[1], t2 = tile[2], t3 = tile[3];                                        \
    t4 = tile[4], t5 = tile[5], t6 = tile[6], t7 = tile[7];                                        \
  }

// Every instruction has a general handler, which reads the length and the modes as it runs.

#define GENERAL(name, ...)                                                                         \
  HANDLER(general_##name) {                                                                        \
    RUN_ON_TILE(do_##name(c, tile), instruction->length, instruction->a.mode, instruction->b.mode) \
    GO_TO(instruction + 1, TILE);                                                                  \
  }

INLINE void do_KEEP(Context c, Floats *tile) {
  do_CLEAN(c, tile);
  do_STORE(c, tile);
}

// GROW and DECAY work out a value, and then go on as KEEP does.
#define GENERAL_KEEP(name)                                                                         \
  HANDLER(general_##name) {                                                                        \
    RUN_ON_TILE(do_##name(c, tile), instruction->length, instruction->a.mode, instruction->b.mode) \
    JUMP general_KEEP(instruction, machine, TILE);                                                 \
  }

// clang-format off
#define MACHINE_CODES(X)                                                                           \
  X(SUBTRACT_FROM) X(DIVIDE_INTO) X(AT_LEAST) X(AT_MOST) X(PRODUCT) X(ADD_PRODUCT) X(DOT_ALONG)    \
  X(MULTIPLY_ADD) X(STORE) X(CLEAN) X(KEEP)

ELEMENTWISE_OPERATIONS(GENERAL)
AXIS_OPERATIONS(GENERAL)
MACHINE_CODES(GENERAL)
GENERAL(TAKE)
GENERAL(PUT)
GENERAL_KEEP(GROW)
GENERAL_KEEP(DECAY)
// clang-format on

// Those that rules spend their time in also have a handler for each length and mode.

#define SPECIAL(name, mode_a, mode_b, length)                                                      \
  HANDLER(name##_##mode_a##_##mode_b##_##length) {                                                 \
    RUN_ON_TILE(do_##name(c, tile), length, mode_a, mode_b)                                        \
    GO_TO(instruction + 1, TILE);                                                                  \
  }

// A sum is NaN if any term is, and seldom otherwise, so one test serves the tile.
INLINE bool may_hold_nan(Context c, const Floats *tile) {
  Floats sums[2] = {tile[0], tile[c.length > 1]};
  EACH_VECTOR {
    sums[t % 2] = t < 2 ? tile[t] : sums[t % 2] + tile[t];
  }
  return any_nan(sums[0], sums[1]);
}

UNARY(FLUSH, flushed(x))

// The tile is stored before the test for NaN. In the rare case general_KEEP stores it again.
#define SPECIAL_KEEP_AFTER(statement, name, mode_a, mode_b, length)                                \
  HANDLER(name##_##mode_a##_##mode_b##_##length) {                                                 \
    bool is_doubtful = false;                                                                      \
    RUN_ON_TILE((statement, is_doubtful = may_hold_nan(c, tile)), length, mode_a, mode_b)          \
    RUN_ON_TILE((do_FLUSH(c, tile), do_STORE(c, tile)), length, mode_a, mode_b)                    \
    if (__builtin_expect(is_doubtful, 0)) {                                                        \
      JUMP general_KEEP(instruction, machine, TILE);                                               \
    }                                                                                              \
    GO_TO(instruction + 1, TILE);                                                                  \
  }
#define SPECIAL_KEEP(...) SPECIAL_KEEP_AFTER((void)0, __VA_ARGS__)
#define SPECIAL_UPDATE(name, ...) SPECIAL_KEEP_AFTER(do_##name(c, tile), name, __VA_ARGS__)

// clang-format off
#define LENGTHS(X, ...)                                                                            \
  X(__VA_ARGS__, 1) X(__VA_ARGS__, 2) X(__VA_ARGS__, 3) X(__VA_ARGS__, 4)                          \
  X(__VA_ARGS__, 5) X(__VA_ARGS__, 6) X(__VA_ARGS__, 7) X(__VA_ARGS__, 8)
#define ONE_OPERAND(X, ...) X(__VA_ARGS__, 0, 0) X(__VA_ARGS__, 1, 0) X(__VA_ARGS__, 2, 0)         \
                            X(__VA_ARGS__, 3, 0)
#define A_TARGET(X, ...) X(__VA_ARGS__, 0, 0) X(__VA_ARGS__, 1, 0) X(__VA_ARGS__, 2, 0)
#define A_TARGET_AND_RATE(X, ...) X(__VA_ARGS__, 0, 2) X(__VA_ARGS__, 0, 3) X(__VA_ARGS__, 2, 2)   \
                                  X(__VA_ARGS__, 2, 3)
#define VECTORS_FIRST(X, ...) X(__VA_ARGS__, 0, 0) X(__VA_ARGS__, 0, 2) X(__VA_ARGS__, 0, 3)
// The factors of a product are put in the order of their modes.
#define TWO_OPERANDS(X, ...) VECTORS_FIRST(X, __VA_ARGS__) X(__VA_ARGS__, 0, 1)                    \
                             X(__VA_ARGS__, 1, 2) X(__VA_ARGS__, 1, 3)

// With sanitizers, so many copies take too long to compile.
#ifdef HEBBD_SANITIZED
#define SPECIALISED(X) A_TARGET(X, SPECIAL_KEEP, CODE, KEEP)
#else
#define SPECIALISED(X)                                                                             \
  ONE_OPERAND(X, SPECIAL, OP, COPY)                                                                \
  ONE_OPERAND(X, SPECIAL, OP, ADD)                                                                 \
  ONE_OPERAND(X, SPECIAL, OP, SUBTRACT)                                                            \
  ONE_OPERAND(X, SPECIAL, OP, MULTIPLY)                                                            \
  ONE_OPERAND(X, SPECIAL, CODE, SUBTRACT_FROM)                                                     \
  X(SPECIAL, OP, TANH, 0, 0)                                                                       \
  X(SPECIAL, CODE, DIVIDE_INTO, 3, 0)                                                              \
  X(SPECIAL, CODE, AT_LEAST, 3, 0)                                                                 \
  X(SPECIAL, CODE, AT_MOST, 3, 0)                                                                  \
  X(SPECIAL, CODE, MULTIPLY_ADD, 3, 0)                                                             \
  X(SPECIAL, CODE, MULTIPLY_ADD, 3, 2)                                                             \
  X(SPECIAL, CODE, MULTIPLY_ADD, 3, 3)                                                             \
  TWO_OPERANDS(X, SPECIAL, CODE, PRODUCT)                                                          \
  TWO_OPERANDS(X, SPECIAL, CODE, ADD_PRODUCT)                                                      \
  TWO_OPERANDS(X, SPECIAL, OP, DOT)                                                                \
  VECTORS_FIRST(X, SPECIAL, CODE, DOT_ALONG)                                                       \
  A_TARGET_AND_RATE(X, SPECIAL_UPDATE, CODE, GROW)                                                 \
  A_TARGET_AND_RATE(X, SPECIAL_UPDATE, CODE, DECAY)                                                \
  A_TARGET(X, SPECIAL, CODE, STORE)                                                                \
  A_TARGET(X, SPECIAL_KEEP, CODE, KEEP)
#endif

#define DEFINE(Form, prefix, name, mode_a, mode_b) LENGTHS(Form, name, mode_a, mode_b)
SPECIALISED(DEFINE)
// clang-format on

#define SPECIAL_NAME(name, mode_a, mode_b, length) name##_##mode_a##_##mode_b##_##length,
#define SPECIAL_ROW(Form, prefix, name, mode_a, mode_b)                                            \
  [prefix##_##name][mode_a][mode_b] =                                                              \
      (TileHandler *const[]){LENGTHS(SPECIAL_NAME, name, mode_a, mode_b)},
static TileHandler *const *const special[CODE_COUNT][MODES][MODES] = {SPECIALISED(SPECIAL_ROW)};

// Instructions that leave the tile alone

INLINE char *address_of(const Machine *machine, const Operand *operand) {
  return machine->bases[operand->base] + operand->offset;
}

HANDLER(run_if) {
  bool holds = *(const int32_t *)address_of(machine, &instruction->a) != 0;
  if (holds) {
    GO_TO(instruction + 1, TILE);
  }
  GO_TO(instruction + instruction->jump, TILE);
}

HANDLER(run_else) {
  GO_TO(instruction + instruction->jump, TILE);
}

// Sets `mask` to the lanes of `b` in which `a` is as wanted, and returns whether there are any.
INLINE bool narrow_mask(const Instruction *instruction, Machine *machine, bool wanted) {
  Ints all = {0};
  UNROLLED for (size_t at = 0; at < AGENT_LANES * sizeof(float); at += VECTOR_BYTES) {
    Ints is_false = (Ints)load(address_of(machine, &instruction->a) + at) == 0;
    Ints mask = (Ints)load(address_of(machine, &instruction->b) + at);
    mask &= wanted ? ~is_false : is_false;
    save(address_of(machine, &instruction->mask) + at, (Floats)mask);
    all |= mask;
  }
  return any(all);
}

HANDLER(run_if_in_lanes) {
  if (narrow_mask(instruction, machine, true)) {
    GO_TO(instruction + 1, TILE);
  }
  GO_TO(instruction + instruction->jump, TILE);
}

HANDLER(run_else_in_lanes) {
  if (narrow_mask(instruction, machine, false)) {
    GO_TO(instruction + 1, TILE);
  }
  GO_TO(instruction + instruction->jump, TILE);
}

HANDLER(run_loop) {
  const Cursor *cursors = (const Cursor *)address_of(machine, &instruction->a);
  for (int32_t i = 0; i < instruction->cursor_count; i++) {
    machine->bases[cursors[i].base] = machine->bases[cursors[i].parent];
  }
  machine->counters[instruction->counter] = instruction->count;
  GO_TO(instruction + 1, TILE);
}

HANDLER(run_end_loop) {
  if (--machine->counters[instruction->counter] == 0) {
    GO_TO(instruction + 1, TILE);
  }
  const Cursor *cursors = (const Cursor *)address_of(machine, &instruction->a);
  for (int32_t i = 0; i < instruction->cursor_count; i++) {
    machine->bases[cursors[i].base] += cursors[i].step;
  }
  GO_TO(instruction + instruction->jump, TILE);
}

// Fills `a` from the generator at `b`.
HANDLER(run_draw) {
  {
    float *values = (float *)address_of(machine, &instruction->a);
    Random *generator = (Random *)address_of(machine, &instruction->b);
    Random random = *generator;
    for (int32_t i = 0; i < instruction->count; i++) {
      values[i] = random_unit(&random);
    }
    *generator = random;
  }
  GO_TO(instruction + 1, TILE);
}

INLINE void draw_in_lanes(float *values, Random *generators, int32_t count) {
  uint32_t(*words)[AGENT_LANES] = (uint32_t(*)[AGENT_LANES])generators;
  for (int32_t i = 0; i < count; i++, values += AGENT_LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < AGENT_LANES; lane++) {
      Random random = {words[0][lane], words[1][lane], words[2][lane], words[3][lane]};
      values[lane] = random_unit(&random);
      words[0][lane] = random.a;
      words[1][lane] = random.b;
      words[2][lane] = random.c;
      words[3][lane] = random.d;
    }
  }
}

// A lane outside the mask must keep its generator as it was.
__attribute__((noinline)) static void draw_masked(const Instruction *instruction,
                                                  Machine *machine) {
  enum { ROW = AGENT_LANES * sizeof(uint32_t) };
  _Alignas(STATE_ALIGNMENT) Random generators[AGENT_LANES];
  char *stored = address_of(machine, &instruction->b);
  memcpy(generators, stored, sizeof generators);
  draw_in_lanes((float *)address_of(machine, &instruction->a), generators, instruction->count);
  for (size_t at = 0; at < sizeof generators; at += VECTOR_BYTES) {
    Ints mask = (Ints)load(address_of(machine, &instruction->mask) + at % ROW);
    save(stored + at, pick(mask, load((char *)generators + at), load(stored + at)));
  }
}

// Between operations on whole arrays the tile holds nothing, so it need not outlast a call.
#define EMPTY_TILE splat(0), splat(0), splat(0), splat(0), splat(0), splat(0), splat(0), splat(0)
#define DROP_TILE() ((void)t0, (void)t1, (void)t2, (void)t3, (void)t4, (void)t5, (void)t6, (void)t7)

HANDLER(run_draw_in_lanes) {
  DROP_TILE();
  draw_masked(instruction, machine);
  GO_TO(instruction + 1, EMPTY_TILE);
}

HANDLER(run_given) {
  DROP_TILE();
  if (machine->given && machine->given->is_given[instruction->count]) {
    const Field *field = &machine->layout->fields[instruction->count];
    field_copy(field, (State *)machine->bases[REGION_STATE], field, machine->given->values);
  }
  GO_TO(instruction + 1, EMPTY_TILE);
}

HANDLER(run_end) {
  DROP_TILE();
  (void)instruction, (void)machine;
#ifdef __AVX2__
  _mm256_zeroupper(); // no caller does, and SSE code is slow without it
#endif
}

#define GENERAL_OP(name, ...) [OP_##name] = general_##name,
#define GENERAL_CODE(name) [CODE_##name] = general_##name,
// clang-format off
static TileHandler *const general[CODE_COUNT] = {
    ELEMENTWISE_OPERATIONS(GENERAL_OP)
    AXIS_OPERATIONS(GENERAL_OP)
    MACHINE_CODES(GENERAL_CODE)
    GENERAL_OP(TAKE)
    GENERAL_OP(PUT)
    GENERAL_CODE(GROW)
    GENERAL_CODE(DECAY)
    [OP_DRAW] = run_draw, [CODE_DRAW_IN_LANES] = run_draw_in_lanes,
    [OP_IF] = run_if,     [CODE_IF_IN_LANES] = run_if_in_lanes,
    [OP_ELSE] = run_else, [CODE_ELSE_IN_LANES] = run_else_in_lanes,
    [OP_LOOP] = run_loop, [OP_END_LOOP] = run_end_loop,
    [OP_GIVEN] = run_given,
    [CODE_END] = run_end,
};
// clang-format on

static Handler *handler_for(int opcode, const Instruction *instruction) {
  TileHandler *const *lengths = special[opcode][instruction->a.mode][instruction->b.mode];
  assert(general[opcode]);
  return (Handler *)(lengths ? lengths[instruction->length - 1] : general[opcode]);
}

static void run(const Instruction *tape, Machine *machine) {
  ((TileHandler *)tape->handler)(tape, machine, EMPTY_TILE);
}

const MachineKernels SIMD_NAME(machine_kernels) = {handler_for, run, SIMD_FLOATS};
