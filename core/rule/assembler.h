// The assembler's parts: assemble.c writes the branches and loops, kernel.c tiles one tree, and
// tape.c gives both their memory.
#pragma once

#include "rule/assemble.h"

enum { FREE_BLOCKS_MAX = 64, LANE_ROW_BYTES = AGENT_LANES * sizeof(float) };

typedef struct {
  Assembly *assembly;
  Pool *pool;
  Target target;
  Tape tape;
  int open_loops;
  struct {
    size_t offset, size;
  } free_blocks[FREE_BLOCKS_MAX];
  size_t free_count;
  Buffer **to_free; // for each position, the buffers that are last used there
} Assembler;

// Returns the instruction's place on the tape.
size_t append_instruction(Assembler *assembler, int opcode, Instruction instruction);
size_t open_loop(Assembler *assembler, int32_t trips);
void close_loop(Assembler *assembler, size_t opening, const Cursor *cursors, size_t count);

// A buffer's offset in its region. It gets one when it is first asked for.
size_t place_buffer(Assembler *assembler, Buffer *buffer);
size_t take_scratch(Assembler *assembler, size_t size);
void give_back_scratch(Assembler *assembler, size_t offset, size_t size);
// The offset among the constants of a mask with `count` lanes set, and the rest of the vector
// clear.
size_t tail_mask(Assembler *assembler, int32_t count);

static inline size_t lane_mask_offset(int arm_depth) {
  return (size_t)arm_depth * LANE_ROW_BYTES;
}

void assemble_tree_along(Assembler *assembler, const Node *root, int vector_axis);
