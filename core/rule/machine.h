// The machine that runs a rule. Its one register is a tile of up to TILE_MAX vectors, which stays
// in the processor's registers: each instruction's handler takes the tile as its arguments, and
// ends by jumping to the next handler. So the price of an instruction is shared by up to 128
// numbers.
//
// When a robot runs alone, a vector holds neighbouring elements of an array. In lanes it holds one
// element of neighbouring robots. Most instructions cannot tell the difference.
#pragma once

#include "rule/code.h"

enum { TILE_MAX = 8 };

// Each Op is an opcode too. It takes its first input from the tile, and leaves its result there,
// except that COPY and those along an axis read all their inputs from memory.
typedef enum {
  CODE_SUBTRACT_FROM = OP_COUNT,
  CODE_DIVIDE_INTO,
  CODE_AT_LEAST, // MAXIMUM, where the operand is never NaN
  CODE_AT_MOST,
  CODE_PRODUCT,      // of two operands
  CODE_ADD_PRODUCT,  // rounds twice
  CODE_MULTIPLY_ADD, // the tile times `a`, plus `b`; it also rounds twice
  CODE_DOT_ALONG,    // DOT_INTERLEAVED, where each vector runs along the sum
  CODE_STORE,
  CODE_CLEAN, // makes the tile fit for the state: no NaN, and nothing tiny
  CODE_KEEP,  // CLEAN and STORE
  CODE_GROW,  // KEEPs `a` plus the tile times `b`, in `a`
  CODE_DECAY, // KEEPs `a` times `b` plus the tile, in `a`
  CODE_IF_IN_LANES,
  CODE_ELSE_IN_LANES,
  CODE_DRAW_IN_LANES,
  CODE_END,
  CODE_COUNT,
} Opcode;

// How an operand is read. A store's may only have MODE_SCALAR or MODE_MASKED.
enum {
  MODE_SCALAR = 1, // one value for a whole vector
  MODE_SHARED = 2, // the same for the whole tile
  MODE_MASKED = 2,
  MODES = 4,
};

// Vector t of the tile is at bases[base] + offset + t * stride.
typedef struct {
  int32_t offset, stride;
  uint16_t base;
  uint8_t mode;
} Operand;

// A base that a loop sets from another, and moves after each trip.
typedef struct {
  uint16_t base, parent;
  int32_t step;
} Cursor;

typedef void Handler(void); // its true type is the machine's own

typedef struct {
  Handler *handler;
  Operand a, b;
  Operand mask; // all bits set in the lanes that count; also where a fault is noted
  union {
    int32_t steps[2]; // of a and b along the extra axis, in bytes
    struct {
      int32_t jump, cursor_count; // a loop's Cursors are at `a`
    };
  };
  int32_t count;      // the extra axis's length, a loop's trips, or the index of a field
  int32_t divergence; // what a fault here means
  uint8_t length;     // of the tile
  bool is_reversed;   // the operand is the first input, and the tile the second
  uint16_t counter;   // of a loop
} Instruction;

enum {
  NEST_MAX = AXES_MAX + 1,
  BASES_MAX = REGION_COUNT + NEST_MAX * (INPUTS_MAX * TREE_SIZE_MAX + 2),
  COUNTERS_MAX = RULE_NESTING_MAX + NEST_MAX,
};

typedef struct {
  // For each lane, INT32_MAX less its least divergence, or 0. It is only set if `has_fault` is.
  _Alignas(STATE_ALIGNMENT) int32_t faults[AGENT_LANES];
  bool has_fault;
  const Layout *layout; // these two are for OP_GIVEN
  const GivenNetwork *given;
  char *bases[BASES_MAX]; // one for each Region, and then the cursors
  int32_t counters[COUNTERS_MAX];
} Machine;

typedef struct {
  // Gives the handler that is fastest for the instruction's length and modes.
  Handler *(*handler_for)(int opcode, const Instruction *instruction);
  // `machine` needs its bases, and `has_fault` false.
  void (*run)(const Instruction *tape, Machine *machine);
  int vector_floats;
} MachineKernels;

SIMD_DECLARE(const MachineKernels, machine_kernels);
